//! The list of controls.

use egui::{Align2, Context, Grid, ScrollArea};

const CONTROLS: [(&str, &str); 23] = [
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
    ("Ctrl+C, Ctrl+V", "Copy and paste the matrix"),
    ("Ctrl+Z", "Undo the last gesture, in a new take"),
    ("Ctrl+Enter", "Continue from here, without the later gestures"),
    ("Page Up, Page Down", "The previous and the next take"),
    ("K, N", "Compare: ghost, side by side, off; butterfly"),
    ("O, F12", "OBJ snapshot, screenshot"),
    ("Ctrl+O, Ctrl+S", "Open a file; keep a temporary session"),
    ("F, ?, Ctrl+Q", "Panels, help, quit"),
];

pub fn show(context: &Context, is_open: &mut bool) {
    let room = context.screen_rect().size() - egui::vec2(50.0, 90.0);
    let window = egui::Window::new("Controls").collapsible(false).resizable(false).open(is_open);
    let window = window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).default_size(room).max_size(room);
    window.show(context, |ui| {
        ScrollArea::both().show(ui, |ui| {
            Grid::new("controls").striped(true).min_row_height(17.0).spacing([16.0, 4.0]).show(
                ui,
                |ui| {
                    for (keys, effect) in CONTROLS {
                        ui.strong(keys);
                        ui.label(effect);
                        ui.end_row();
                    }
                },
            );
        });
    });
}
