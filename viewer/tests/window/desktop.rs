//! A display of one test's own, with the viewer on it, and a mouse and keys.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use reprise_formats::recording::Reader;
use reprise_sim::{Machine, Recording, Scenario};
use tempfile::TempDir;

/// Software rendering is slow enough with one window at a time.
static DISPLAY_LOCK: Mutex<()> = Mutex::new(());

pub struct Image {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

/// Where the side panel begins, in a window that fills the screen.
pub const SIDE_PANEL: usize = 706;
/// Where the tool bar ends.
pub const TOOL_BAR: usize = 60;

/// The place of a button in the tool bar, counting from the top.
pub fn tool(number: u8) -> [f64; 2] {
    [30.0, 66.0 + 41.0 * f64::from(number)]
}

impl Image {
    pub fn columns(&self, range: Range<usize>) -> Self {
        let rows = self.pixels.chunks(self.width).flat_map(|row| &row[range.clone()]);
        Self { width: range.len(), pixels: rows.copied().collect() }
    }

    /// The middle and the number of the pixels that pass a test.
    pub fn find(&self, test: fn([u8; 3]) -> bool) -> Option<([f64; 2], usize)> {
        let places: Vec<usize> =
            (0..self.pixels.len()).filter(|&place| test(self.pixels[place])).collect();
        let mean = |of: &dyn Fn(usize) -> usize| {
            places.iter().map(|&place| of(place) as f64 + 0.5).sum::<f64>() / places.len() as f64
        };
        (!places.is_empty()).then(|| {
            ([mean(&|place| place % self.width), mean(&|place| place / self.width)], places.len())
        })
    }
}

pub fn is_magenta([red, green, blue]: [u8; 3]) -> bool {
    red > 60 && blue > 60 && green < 25 && red.abs_diff(blue) < 16
}

pub struct Desktop {
    folder: TempDir,
    pub display: String,
    size: [usize; 2],
    server: Child,
    viewer: Option<Child>,
    stderr: Arc<Mutex<String>>,
    _lock: MutexGuard<'static, ()>,
}

impl Desktop {
    pub fn new() -> Self {
        Self::with_screen([1000, 700])
    }

    pub fn with_screen(size @ [width, height]: [usize; 2]) -> Self {
        let _lock = DISPLAY_LOCK.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let folder = TempDir::new().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args(
                format!("-displayfd 1 -nolisten tcp -noreset -screen 0 {width}x{height}x24 -fbdir")
                    .split(' '),
            )
            .arg(folder.path());
        let mut server = server
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("these tests need Xvfb");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self {
            folder,
            display: format!(":{}", number.trim()),
            size,
            server,
            viewer: None,
            stderr: Arc::default(),
            _lock,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The names in one of its folders that end in a certain way.
    pub fn names_in(&self, folder: &str, ending: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|name| name.ends_with(ending)).collect();
        names.sort();
        names
    }

    /// Runs a program, and returns what it prints.
    pub fn output_of(&self, program: &str, words: &str) -> Vec<u8> {
        let output = self.command(program, words).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn record(&self, name: &str, scenario: &str) {
        Recording::create(
            self.path(name),
            &Scenario::parse(scenario).unwrap(),
            &Machine::new(Some(1)).unwrap(),
        )
        .unwrap();
    }

    /// Checks a recording as `sim verify` does.
    pub fn verified(&self, name: &str) -> Reader {
        let reader = Reader::open(&self.path(name)).unwrap();
        assert!(reader.check().is_empty() && reader.is_complete());
        reprise_sim::replay::verify(&reader, &Machine::new(Some(2)).unwrap(), &mut ()).unwrap();
        reader
    }

    pub fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split(' ')).current_dir(&self.folder).env("DISPLAY", &self.display);
        command.env("XDG_DATA_HOME", self.path("data"));
        command
    }

    /// Runs the viewer to its end, and returns its messages.
    pub fn export(&self, words: &str) -> String {
        let output = self.command(env!("CARGO_BIN_EXE_viewer"), words).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into();
        assert!(output.status.success(), "{stderr}");
        stderr
    }

    /// Starts the viewer, and waits for its first picture.
    pub fn open(&mut self, words: &str) {
        let mut viewer = self
            .command(env!("CARGO_BIN_EXE_viewer"), words)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (lines, stderr) =
            (BufReader::new(viewer.stderr.take().unwrap()).lines(), Arc::clone(&self.stderr));
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| *stderr.lock().unwrap() += &(line + "\n"))
        });
        self.viewer = Some(viewer);
        self.wait_for("a picture", || self.screen().find(|pixel| pixel == [22, 24, 31]));
        // Keys go where the pointer is, and over a panel no tool draws at it. The panels take a few
        // frames to find their sizes.
        self.xdo("mousemove 390 4 sleep 1");
    }

    pub fn xdo(&self, words: &str) {
        assert!(self.command("xdotool", words).status().unwrap().success());
    }

    pub fn move_to(&self, [x, y]: [f64; 2]) {
        self.xdo(&format!("mousemove {x:.0} {y:.0}"));
    }

    pub fn click(&self, place: [f64; 2]) {
        self.move_to(place);
        self.xdo("sleep 0.2 mousedown 1 sleep 0.2 mouseup 1 sleep 0.2");
    }

    /// The button is let go while the pointer still moves.
    pub fn drag(&self, button: u8, from: [f64; 2], by: [i32; 2]) {
        self.move_to(from);
        let step = format!(" sleep 0.04 mousemove_relative -- {} {}", by[0] / 10, by[1] / 10);
        self.xdo(&format!(
            "sleep 0.3 mousedown {button} sleep 0.3{} mouseup {button}",
            step.repeat(10)
        ));
    }

    pub fn quit(&mut self) {
        self.xdo("key ctrl+q");
        assert!(self.wait_for_exit().success(), "{}", self.stderr.lock().unwrap());
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let viewer = Mutex::new(self.viewer.take().unwrap());
        self.wait_for("the exit", || viewer.lock().unwrap().try_wait().unwrap())
    }

    pub fn kill(&mut self) {
        for mut viewer in self.viewer.take().into_iter() {
            let _ = (viewer.kill(), viewer.wait());
        }
    }

    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, probe: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = probe() {
                return found;
            }
            assert!(
                start.elapsed() < Duration::from_secs(40),
                "{what} did not come:\n{}",
                self.stderr.lock().unwrap()
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    pub fn wait_for_message(&self, message: &str) {
        self.wait_for(message, || self.stderr.lock().unwrap().contains(message).then_some(()));
    }

    /// Waits until the magenta body is at a place that passes a test. The side panel and the start
    /// of the legend are not looked at, since they have the colours of the species.
    #[track_caller]
    pub fn ball(&self, test: impl Fn([f64; 2]) -> bool) -> [f64; 2] {
        const LEFT: usize = TOOL_BAR + 24;
        self.wait_for("the ball", || {
            let ([x, y], _) = self.screen().columns(LEFT..SIDE_PANEL).find(is_magenta)?;
            Some([x + LEFT as f64, y]).filter(|&place| test(place))
        })
    }

    /// Xvfb keeps its screen in a file, whose last bytes are the pixels.
    pub fn screen(&self) -> Image {
        let dump = std::fs::read(self.path("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - 4 * self.size[0] * self.size[1]..]
            .chunks(4)
            .map(|pixel| [pixel[2], pixel[1], pixel[0]]);
        Image { width: self.size[0], pixels: pixels.collect() }
    }

    pub fn png(&self, name: &str) -> Image {
        let mut png =
            png::Decoder::new(BufReader::new(std::fs::File::open(self.path(name)).unwrap()))
                .read_info()
                .unwrap();
        let mut bytes = vec![0; png.output_buffer_size().unwrap()];
        let width = png.next_frame(&mut bytes).unwrap().width as usize;
        Image { width, pixels: bytes.as_chunks().0.to_vec() }
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.kill();
        let _ = (self.server.kill(), self.server.wait());
    }
}
