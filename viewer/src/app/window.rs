//! Opening the window, or saying why there is none.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use macroquad::Window;
use macroquad::miniquad::conf::Platform;
use macroquad::miniquad::window::{dpi_scale, set_window_size};
use macroquad::window::Conf;

use crate::error::{Error, Result};

static IS_OPEN: AtomicBool = AtomicBool::new(false);

pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// Runs `work` with a window of this size in pixels, or else of the default size in points.
pub fn open(
    size: Option<[u32; 2]>,
    title: String,
    work: impl Future<Output = Result<()>> + 'static,
) -> Result<()> {
    let [window_width, window_height] = size.unwrap_or(DEFAULT_SIZE).map(|side| side as i32);
    let conf = Conf {
        window_title: title,
        window_width,
        window_height,
        high_dpi: true,
        platform: Platform { linux_wm_class: "reprise", ..Platform::default() },
        ..Conf::default()
    };
    let outcome = Rc::new(RefCell::new(None));
    let slot = Rc::clone(&outcome);
    // macroquad's only way to say that it has no display is to panic.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if IS_OPEN.load(Ordering::Relaxed) {
            usual_hook(info);
        }
    }));
    let ran = panic::catch_unwind(AssertUnwindSafe(|| {
        Window::from_config(conf, async move {
            IS_OPEN.store(true, Ordering::Relaxed);
            // X11 takes a size in pixels, however dense the display.
            if cfg!(target_os = "linux") && size.is_none() && dpi_scale() > 1.0 {
                let [width, height] = DEFAULT_SIZE.map(|side| (side as f32 * dpi_scale()) as u32);
                set_window_size(width, height);
            }
            slot.replace(Some(work.await));
        });
    }));
    match ran {
        Err(panic) if IS_OPEN.load(Ordering::Relaxed) => panic::resume_unwind(panic),
        Err(_) => Err(Error::Message(
            "cannot open a window: there is no display with OpenGL. On a server, use xvfb-run; --obj needs no display".into(),
        )),
        Ok(()) => outcome.take().unwrap_or(Ok(())),
    }
}
