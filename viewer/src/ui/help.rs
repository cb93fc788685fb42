//! The list of controls.

use egui::{Align2, Context, Grid, ScrollArea};

use crate::IS_IN_BROWSER;

/// Of the first column and the gap after it.
const KEYS_WIDTH: f32 = 170.0;

const FINGERS: [(&str, &str); 2] = [
    ("One finger", "As the mouse: orbit, scrub, or use the tool"),
    ("Two fingers", "Pan and zoom"),
];

const CONTROLS: [(&str, &str); 20] = [
    ("Space, Enter", "Play or pause"),
    ("Backspace", "Play backwards"),
    ("- and +", "Slower and faster"),
    (", and .", "A frame back and on"),
    ("[ and ]", "The previous and the next event"),
    ("Home, End", "The start and the end"),
    ("On the track", "Drag to scrub, wheel to zoom, right drag to pan, Shift-drag to loop"),
    ("Drag, middle drag, wheel", "Orbit (pan in 2D), pan, zoom"),
    ("Click, Esc", "Inspect a body, and let it go"),
    ("C", "Fit the scene"),
    ("Tab", "Fly: W A S D, Space up, Shift down, mouse to look"),
    ("M, L, T, V", "Mesh, shading, trails, arrows"),
    ("Arrow keys", "Move the sun"),
    ("0 to 5", "No effect, blur, edges, inversion, greyscale, bloom"),
    ("R, P, B", "Random matrix, random positions, border on or off"),
    ("Ctrl+C, Ctrl+V", "Copy the matrix; paste a matrix or a link"),
    ("Ctrl+Z", "Undo the last gesture, in a new take"),
    ("Ctrl+Enter", "Continue from here, without the later gestures"),
    ("Page Up, Page Down", "The previous and the next take"),
    ("K, N", "Compare: ghost, side by side, off; butterfly"),
];

const ON_DESKTOP: [(&str, &str); 3] = [
    ("O, F12", "OBJ snapshot, screenshot"),
    ("Ctrl+O, Ctrl+S", "Open a file; keep a temporary session"),
    ("F, ?, Ctrl+Q", "Panels, help, quit"),
];

/// F12 and Ctrl+Q are the browser's.
const IN_BROWSER: [(&str, &str); 3] = [
    ("O", "OBJ snapshot"),
    ("Ctrl+O, Ctrl+S", "Open a file; download the recording"),
    ("F, ?", "Panels, help"),
];

pub fn show(context: &Context, is_open: &mut bool) {
    let room = context.screen_rect().size() - egui::vec2(50.0, 90.0);
    let window = egui::Window::new("Controls").collapsible(false).resizable(false).open(is_open);
    let window = window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).default_size(room).max_size(room);
    window.show(context, |ui| {
        let (first, last) =
            if IS_IN_BROWSER { (&FINGERS[..], IN_BROWSER) } else { (&[][..], ON_DESKTOP) };
        let grid = Grid::new("controls").striped(true).min_row_height(17.0).spacing([16.0, 4.0]);
        ScrollArea::vertical().show(ui, |ui| {
            grid.max_col_width((room.x - KEYS_WIDTH).clamp(100.0, 420.0)).show(ui, |ui| {
                for &(keys, effect) in first.iter().chain(&CONTROLS).chain(&last) {
                    ui.strong(keys);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
    });
}
