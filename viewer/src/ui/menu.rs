//! The starters, the help, and the buttons that save files.

use egui_macroquad::egui::{self, Align2, Button, Context, Grid, ScrollArea, TextEdit, Ui};
use reprise_formats::scenario::view::Tool;
use reprise_sim::starters::{STARTERS, Starter};

use super::Request;
use crate::export::obj::Style;

const CONTROLS: [(&str, &str); 22] = [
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
    ("F, ?, Ctrl+Q", "Panels, help, quit"),
];

pub fn tool_hint(tool: Tool) -> &'static str {
    match tool {
        Tool::Select => "Click a body to inspect it.",
        Tool::Spawn => {
            "Click to add a body, or right drag to launch one. The wheel sets its size; with Ctrl it zooms."
        }
        Tool::Throw => "Drag a body, and let go to throw it.",
        Tool::Cue => {
            "Drag back from the cue ball, and let go to shoot. A right click calls it off."
        }
        Tool::Brush => "Drag to add particles. The wheel sets the size; with Ctrl it zooms.",
        Tool::Wall => "Drag to draw a wall. With Shift, its slope is a multiple of 15°.",
        Tool::Erase => "Click a body or a wall to take it away, or drag over several.",
        Tool::Ruler => {
            "Drag to measure. An end on a body moves with it. A click puts the ruler away."
        }
    }
}

fn window<'a>(context: &Context, title: &str) -> egui::Window<'a> {
    let room = context.screen_rect().size() - egui::vec2(30.0, 70.0);
    let window = egui::Window::new(title).collapsible(false).resizable(false);
    window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).default_size(room).max_size(room)
}

pub fn help(context: &Context, is_open: &mut bool) {
    window(context, "Controls").open(is_open).show(context, |ui| {
        ScrollArea::both().show(ui, |ui| {
            Grid::new("controls").striped(true).show(ui, |ui| {
                for (keys, effect) in CONTROLS {
                    ui.strong(keys);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
    });
}

/// Says that a scene is being read or built.
pub fn opening(context: &Context, name: &str) {
    let window = egui::Window::new("opening").title_bar(false).resizable(false);
    window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).show(context, |ui| {
        ui.horizontal(|ui| {
            ui.spinner();
            ui.label(format!("Opening {name} ..."));
        })
    });
}

/// Without `is_open`, it cannot be closed.
pub fn starters(context: &Context, is_open: Option<&mut bool>) -> Option<&'static Starter> {
    let (mut chosen, mut window) = (None, window(context, "Choose a scene to play"));
    if let Some(is_open) = is_open {
        window = window.open(is_open);
    }
    window.show(context, |ui| {
        ScrollArea::both().show(ui, |ui| {
            Grid::new("starters").striped(true).show(ui, |ui| {
                for starter in STARTERS {
                    if ui.add_sized([130.0, 20.0], Button::new(starter.name)).clicked() {
                        chosen = Some(starter);
                    }
                    ui.label(starter.summary());
                    ui.end_row();
                }
            });
        });
    });
    chosen
}

pub fn save(ui: &mut Ui, requests: &mut Vec<Request>, view_path: &mut String) {
    let scenario = |has_current_bodies| Request::SaveScenario { has_current_bodies };
    let rows: [(&str, &[(&str, Request)]); 3] = [
        (
            "OBJ",
            &[
                ("Spheres", Request::Obj(Style::Spheres)),
                ("Surfaces", Request::Obj(Style::Surfaces)),
                ("Points", Request::Obj(Style::Points)),
            ],
        ),
        ("Save as scenario", &[("Settings", scenario(false)), ("With bodies", scenario(true))]),
        ("Picture", &[("Screenshot", Request::Screenshot), ("Save view", Request::SaveView)]),
    ];
    for (title, buttons) in rows {
        ui.horizontal(|ui| {
            ui.label(title);
            requests.extend(
                buttons
                    .iter()
                    .filter(|(label, _)| ui.button(*label).clicked())
                    .map(|(_, request)| request.clone()),
            );
        });
    }
    ui.horizontal(|ui| {
        ui.add(TextEdit::singleline(view_path).hint_text("view.toml").desired_width(180.0));
        requests.extend(ui.button("Load view").clicked().then_some(Request::LoadView));
    });
    ui.weak("For a video: viewer FILE --video out.mp4");
}
