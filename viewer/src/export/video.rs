//! Video, through ffmpeg.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use reprise_formats::platform::{self, File, TempDir};

use crate::error::{Error, Result};

pub struct Encoder {
    ffmpeg: Child,
    path: PathBuf,
    /// ffmpeg empties its output first, so the successor of an earlier video is made in here.
    scratch: Option<TempDir>,
}

impl Encoder {
    /// Fails if there is no ffmpeg, and writes nothing.
    pub fn probe() -> Result<()> {
        Command::new("ffmpeg")
            .arg("-version")
            .output()
            .map(drop)
            .map_err(|error| failed_to_start(&error))
    }

    pub fn start(path: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self> {
        super::check_target(path)?;
        let scratch = (platform::is_file(path) && !platform::is_stream(path)).then(TempDir::new);
        let scratch = scratch.transpose().map_err(|error| Error::writing(path, error))?;
        // The prefix keeps a name with a dash or a colon from being an option or a protocol.
        let mut output = OsString::from("file:");
        output.push(scratch.as_ref().map_or(path.to_owned(), |folder| inside(folder, path)));
        let ffmpeg = Command::new("ffmpeg")
            .args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb24"])
            .args([
                "-video_size",
                &format!("{width}x{height}"),
                "-framerate",
                &fps.to_string(),
                "-i",
                "pipe:0",
            ])
            // Players expect 4:2:0, which needs even sides.
            .args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p"])
            .arg(output)
            .stdin(Stdio::piped())
            .spawn()
            .map_err(|error| failed_to_start(&error))?;
        Ok(Self { ffmpeg, path: path.to_owned(), scratch })
    }

    /// Returns false if ffmpeg has given up; [`Self::finish`] then says so.
    pub fn write(&mut self, pixels: &[u8]) -> bool {
        self.ffmpeg.stdin.as_mut().is_some_and(|pipe| pipe.write_all(pixels).is_ok())
    }

    pub fn finish(mut self) -> Result<()> {
        match self.ffmpeg.wait() {
            Ok(status) if status.success() => self.scratch.map_or(Ok(()), |folder| {
                let video = inside(&folder, &self.path);
                super::write_file(&self.path, |out| {
                    io::copy(&mut File::open(video)?, out).map(drop)
                })
            }),
            Ok(status) => Err(Error::writing(&self.path, format!("ffmpeg failed, with {status}"))),
            Err(error) => Err(Error::writing(&self.path, error)),
        }
    }
}

/// The name stays, as ffmpeg takes the format from it.
fn inside(folder: &TempDir, path: &Path) -> PathBuf {
    folder.path().join(path.file_name().unwrap_or_default())
}

fn failed_to_start(error: &io::Error) -> Error {
    Error::Message(match error.kind() {
        ErrorKind::NotFound => {
            "a video needs ffmpeg, which is not installed or not on the PATH".into()
        }
        _ => format!("cannot start ffmpeg: {error}"),
    })
}
