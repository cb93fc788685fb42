//! Video, through ffmpeg, which a thread of its own feeds.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use reprise_formats::platform::{self, File, TempDir};

use crate::error::{Error, Result};
use crate::job::Job;

/// A GIF times its frames in hundredths of a second, and browsers take one hundredth for ten.
pub const MAX_GIF_RATE: f64 = 50.0;
const MAX_QUEUED_FRAMES: usize = 2;

/// Players expect 4:2:0, which needs even sides. Left alone, ffmpeg converts by BT.601 and says
/// nothing of it, and players then assume BT.709.
const TO_BT709: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,\
    scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
const BT709_TAGS: &str =
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
/// Formats of pictures, each of which has its own way with colours.
const PICTURES: [&str; 10] =
    ["png", "apng", "bmp", "tif", "tiff", "ppm", "tga", "jpg", "jpeg", "webp"];

pub struct Encoder {
    /// None once the last frame has been sent.
    frames: Option<Sender<Vec<u8>>>,
    shared: Arc<Shared>,
    job: Job<Result<()>>,
}

#[derive(Default)]
struct Shared {
    queued: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Encoder {
    /// Fails if there is no ffmpeg, and writes nothing.
    pub fn probe() -> Result<()> {
        Command::new("ffmpeg").arg("-version").output().map(drop).map_err(failed_to_start)
    }

    pub fn start(path: &Path, size: [u32; 2], fps: f64) -> Result<Self> {
        super::check_target(path)?;
        let scratch = TempDir::new().map_err(|error| Error::writing(path, error))?;
        let ((frames, receiver), shared) = (channel(), Arc::<Shared>::default());
        let encoding = Encoding { path: path.to_owned(), scratch, shared: Arc::clone(&shared) };
        let job = Job::spawn(move || encoding.run(size, fps, receiver));
        Ok(Self { frames: Some(frames), shared, job })
    }

    pub fn has_room(&self) -> bool {
        self.shared.queued.load(Ordering::Relaxed) < MAX_QUEUED_FRAMES
    }

    /// Whether ffmpeg has given up. [`Self::finish`] says why.
    pub fn has_failed(&self) -> bool {
        self.frames.is_some() && self.job.is_finished()
    }

    /// Takes rows of red, green and blue.
    pub fn write(&mut self, pixels: Vec<u8>) {
        self.shared.queued.fetch_add(1, Ordering::Relaxed);
        self.frames.as_ref().map(|frames| frames.send(pixels));
    }

    /// Says that no frame follows. Returns whether [`Self::finish`] would not have to wait.
    pub fn close(&mut self) -> bool {
        self.frames = None;
        self.job.is_finished()
    }

    pub fn finish(mut self) -> Result<()> {
        self.close();
        self.job.wait()
    }

    /// Stops ffmpeg, and leaves the path as it was.
    pub fn cancel(self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
        drop(self.finish());
    }
}

struct Encoding {
    path: PathBuf,
    scratch: TempDir,
    shared: Arc<Shared>,
}

impl Encoding {
    fn run(self, size: [u32; 2], fps: f64, frames: Receiver<Vec<u8>>) -> Result<()> {
        let (path, is_new) = (&self.path, !platform::exists(&self.path));
        // ffmpeg empties its output first, so the successor of an earlier video is made elsewhere.
        // The name stays, as ffmpeg takes the format from it.
        let draft = (platform::is_file(path) && !platform::is_stream(path))
            .then(|| self.scratch.path().join(path.file_name().unwrap_or_default()));
        let encoded = self.encode(draft.as_ref().unwrap_or(path), size, fps, frames);
        if encoded.is_err() && is_new {
            drop(platform::remove_file(path));
        }
        encoded?;
        draft.map_or(Ok(()), |draft| {
            super::write_file(path, |out| io::copy(&mut File::open(draft)?, out).map(drop))
        })
    }

    fn encode(
        &self,
        output: &Path,
        [width, height]: [u32; 2],
        fps: f64,
        frames: Receiver<Vec<u8>>,
    ) -> Result<()> {
        let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let input = format!(
            "-f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {fps} -i pipe:0"
        );
        let mut command = ffmpeg();
        command.args(input.split(' '));
        if !is_gif(output) {
            if !PICTURES.contains(&&*extension) {
                command.args(["-vf", TO_BT709]).args(BT709_TAGS.split(' '));
            }
            return self.execute(command.arg(url(output)), frames);
        }
        // The palette is of the whole film. In one pass, ffmpeg would hold every frame in memory.
        let [lossless, palette] =
            ["frames.nut", "palette.png"].map(|it| url(&self.scratch.path().join(it)));
        command.args(["-c:v", "ffv1"]).arg(&lossless).args(["-vf", "palettegen", "-update", "1"]);
        self.execute(command.arg(&palette), frames)?;
        let mut command = ffmpeg();
        command.arg("-i").arg(lossless).arg("-i").arg(palette);
        self.execute(
            command.args(["-lavfi", "paletteuse=dither=bayer:bayer_scale=4"]).arg(url(output)),
            [],
        )
    }

    fn execute(
        &self,
        command: &mut Command,
        frames: impl IntoIterator<Item = Vec<u8>>,
    ) -> Result<()> {
        let (failed, log) =
            (|error| Error::writing(&self.path, error), self.scratch.path().join(".log"));
        command.stdin(Stdio::piped()).stderr(File::create(&log).map_err(failed)?);
        let mut ffmpeg = command.spawn().map_err(failed_to_start)?;
        self.feed(&mut ffmpeg, frames);
        let status = loop {
            if self.is_cancelled() {
                drop((ffmpeg.kill(), ffmpeg.wait()));
                return Err(Error::writing(&self.path, "it was cancelled"));
            }
            match ffmpeg.try_wait().map_err(failed)? {
                Some(status) => break status,
                None => platform::sleep(Duration::from_millis(5)),
            }
        };
        if status.success() {
            return Ok(());
        }
        let log = String::from_utf8_lossy(&platform::read(log).unwrap_or_default()).into_owned();
        let reason = log.lines().next().map_or(String::new(), |line| format!(": {line}"));
        Err(Error::writing(&self.path, format!("ffmpeg failed, with {status}{reason}")))
    }

    /// Ends early if ffmpeg has given up.
    fn feed(&self, ffmpeg: &mut Child, frames: impl IntoIterator<Item = Vec<u8>>) {
        let Some(mut pipe) = ffmpeg.stdin.take() else { return };
        for pixels in frames {
            if self.is_cancelled() || pipe.write_all(&pixels).is_err() {
                break;
            }
            self.shared.queued.fetch_sub(1, Ordering::Relaxed);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.shared.is_cancelled.load(Ordering::Relaxed)
    }
}

pub fn is_gif(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gif"))
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-loglevel", "error", "-y"]);
    command
}

/// The prefix keeps a name with a dash or a colon from being an option or a protocol.
fn url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

fn failed_to_start(error: io::Error) -> Error {
    Error::Message(match error.kind() {
        ErrorKind::NotFound => {
            "a video needs ffmpeg, which is not installed or not on the PATH".into()
        }
        _ => format!("cannot start ffmpeg: {error}"),
    })
}
