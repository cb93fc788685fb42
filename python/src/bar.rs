//! Draws the library's progress bars on a Python stream, which may be that of a notebook.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressDrawTarget, TermLike};
use pyo3::prelude::*;

const MAX_WIDTH: u16 = 100;
const DRAWS_A_SECOND: u8 = 10;

/// A bar with the stream that shows it.
pub struct Display {
    bar: ProgressBar,
    line: Line,
    stream: Py<PyAny>,
}

impl Display {
    pub fn new(bar: &ProgressBar, stream: &Bound<'_, PyAny>) -> PyResult<Self> {
        let size = stream.py().import("shutil")?.call_method0("get_terminal_size")?;
        // A full line would wrap on some terminals.
        let width = size.getattr("columns")?.extract::<usize>()?.clamp(2, MAX_WIDTH.into()) - 1;
        let line = Line { width: width as u16, waiting: Arc::default() };
        let target = ProgressDrawTarget::term_like_with_hz(Box::new(line.clone()), DRAWS_A_SECOND);
        bar.set_draw_target(target);
        Ok(Self { bar: bar.clone(), line, stream: stream.clone().unbind() })
    }

    /// Writes what the bar has drawn. It cannot do that itself: it would swallow an exception from
    /// the stream, and that may be Ctrl-C.
    pub fn flush(&self, py: Python<'_>) -> PyResult<()> {
        let text = std::mem::take(&mut *self.line.waiting());
        if !text.is_empty() {
            self.stream.call_method1(py, "write", (text,))?;
            self.stream.call_method0(py, "flush")?;
        }
        Ok(())
    }

    /// Takes the bar away while something else is printed.
    pub fn suspend(&self, py: Python<'_>, print: impl FnOnce() -> PyResult<()>) -> PyResult<()> {
        self.bar.suspend(|| self.flush(py).and_then(|()| print()))
    }

    pub fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.bar.finish_and_clear();
        self.flush(py)
    }
}

/// A terminal of one line. It moves by carriage returns alone, as notebooks know no other way.
#[derive(Clone, Debug)]
struct Line {
    width: u16,
    waiting: Arc<Mutex<String>>,
}

impl Line {
    fn waiting(&self) -> MutexGuard<'_, String> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl TermLike for Line {
    fn width(&self) -> u16 {
        self.width
    }

    fn height(&self) -> u16 {
        1
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.waiting().push_str(text);
        Ok(())
    }

    fn write_line(&self, text: &str) -> io::Result<()> {
        self.write_str(&format!("{text}\n"))
    }

    fn clear_line(&self) -> io::Result<()> {
        self.write_str(&format!("\r{}\r", " ".repeat(self.width.into())))
    }

    fn move_cursor_up(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_down(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_right(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn move_cursor_left(&self, _: usize) -> io::Result<()> {
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        Ok(())
    }
}
