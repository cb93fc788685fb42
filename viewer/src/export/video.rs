//! Video, through ffmpeg.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::error::{Error, Result};

pub struct Encoder {
    ffmpeg: Child,
    path: PathBuf,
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
        // The prefix keeps a name with a dash or a colon from being an option or a protocol.
        let mut output = OsString::from("file:");
        output.push(path);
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
        Ok(Self { ffmpeg, path: path.to_owned() })
    }

    /// Returns false if ffmpeg has given up; [`Self::finish`] then says so.
    pub fn write(&mut self, pixels: &[u8]) -> bool {
        self.ffmpeg.stdin.as_mut().is_some_and(|pipe| pipe.write_all(pixels).is_ok())
    }

    pub fn finish(mut self) -> Result<()> {
        match self.ffmpeg.wait() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(Error::writing(&self.path, format!("ffmpeg failed, with {status}"))),
            Err(error) => Err(Error::writing(&self.path, error)),
        }
    }
}

fn failed_to_start(error: &std::io::Error) -> Error {
    Error::Message(match error.kind() {
        ErrorKind::NotFound => {
            "a video needs ffmpeg, which is not installed or not on the PATH".into()
        }
        _ => format!("cannot start ffmpeg: {error}"),
    })
}
