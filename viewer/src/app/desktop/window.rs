//! Opening the window, or saying why there is none.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use macroquad::Window;
use macroquad::miniquad::conf::Platform;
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
            #[cfg(target_os = "linux")]
            if size.is_none() {
                scale_to_display();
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

/// X11 takes a window's size in pixels, however dense the display is.
#[cfg(target_os = "linux")]
fn scale_to_display() {
    use macroquad::miniquad::window::{dpi_scale, set_window_size};
    use x11rb::connection::Connection;

    const MAX_SHARE_OF_SCREEN: f32 = 0.92;
    let Some((x11, number)) = (dpi_scale() > 1.0).then(|| x11rb::connect(None).ok()).flatten()
    else {
        return;
    };
    let screen = &x11.setup().roots[number];
    let room = [screen.width_in_pixels, screen.height_in_pixels]
        .map(|side| MAX_SHARE_OF_SCREEN * f32::from(side));
    let [width, height] = [0, 1].map(|axis| {
        DEFAULT_SIZE[axis].max((DEFAULT_SIZE[axis] as f32 * dpi_scale()).min(room[axis]) as u32)
    });
    set_window_size(width, height);
}
