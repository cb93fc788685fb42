//! The tools that suit the scene, down the left side.

use egui::{Align2, FontId, Response, ScrollArea, Sense, Ui, vec2};
use egui_phosphor::regular as icons;
use reprise_formats::scenario::view::{Choice, Tool};

use super::UiContext;
use super::theme::{ACCENT, HOVERED, RADIUS, STRONG_TEXT, TEXT, WEAK_TEXT};
use crate::scene::scene_view::SceneView;
use crate::takes::Command;
use crate::text::capitalised;
use crate::tools::suitable::suitable;

pub const WIDTH: f32 = 60.0;
const BUTTON_HEIGHT: f32 = 40.0;

pub struct ToolBar {
    suitable: Vec<Tool>,
    shows_all: bool,
}

impl ToolBar {
    pub fn new(scene: &SceneView) -> Self {
        Self { suitable: suitable(scene), shows_all: false }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::vertical().show(ui, |ui| {
            for &(word, tool) in Tool::WORDS {
                let is_chosen = tool == cx.scene.view.tool;
                if (is_chosen || self.shows_all || self.suitable.contains(&tool))
                    && button(ui, icon(tool), &capitalised(word), is_chosen)
                        .on_hover_text(hint(tool))
                        .clicked()
                {
                    cx.scene.view.tool = tool;
                    cx.tools.end_gesture(&mut cx.live.inputs(cx.playback));
                }
            }
            let (rect, more) =
                ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::click());
            let color = if more.hovered() { STRONG_TEXT } else { WEAK_TEXT };
            let text = if self.shows_all { "fewer" } else { "more" };
            ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(10.5),
                color,
            );
            self.shows_all ^=
                more.on_hover_text("The tools that this scene has little use for").clicked();
            ui.separator();
            commands(ui, cx);
        });
    }
}

fn commands(ui: &mut Ui, cx: &mut UiContext) {
    let undo = ui.add_enabled_ui(cx.live.can_undo(cx.playback), |ui| {
        button(ui, icons::ARROW_U_UP_LEFT, "Undo", false)
    });
    if undo.inner.on_hover_text("Go on without the last gesture, in a new take (Ctrl+Z)").clicked()
    {
        cx.takes.push(Command::Undo);
    }
    let hint = "Nudge every body a little, and run on with and without the nudge (N)";
    if button(ui, icons::BUTTERFLY, "Butterfly", false).on_hover_text(hint).clicked() {
        cx.takes.push(Command::Butterfly);
    }
    if button(ui, icons::CORNERS_OUT, "Fit", false)
        .on_hover_text("Show the whole scene (C)")
        .clicked()
    {
        cx.scene.fit();
    }
}

fn button(ui: &mut Ui, icon: &str, label: &str, is_on: bool) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), BUTTON_HEIGHT), Sense::click());
    if is_on || response.hovered() {
        ui.painter().rect_filled(rect, RADIUS, if is_on { ACCENT } else { HOVERED });
    }
    let color = if is_on { STRONG_TEXT } else { TEXT };
    for (text, size, y) in [(icon, 18.0, 14.0), (label, 10.5, 31.0)] {
        let place = rect.center_top() + vec2(0.0, y);
        ui.painter().text(place, Align2::CENTER_CENTER, text, FontId::proportional(size), color);
    }
    response
}

fn icon(tool: Tool) -> &'static str {
    match tool {
        Tool::Select => icons::CURSOR,
        Tool::Spawn => icons::PLUS_CIRCLE,
        Tool::Throw => icons::HAND_GRABBING,
        Tool::Cue => icons::CROSSHAIR,
        Tool::Brush => icons::PAINT_BRUSH,
        Tool::Wall => icons::LINE_SEGMENT,
        Tool::Erase => icons::ERASER,
        Tool::Ruler => icons::RULER,
    }
}

pub fn hint(tool: Tool) -> &'static str {
    match tool {
        Tool::Select => {
            "Click a body to inspect it. Drag to move the camera, and turn the wheel to zoom."
        }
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
