//! The panels around the scene.

mod events;
pub mod hud;
mod inspector;
mod lanes;
mod look;
mod matrix;
mod matrix_tools;
pub mod menu;
mod plots;
mod readouts;
mod rules;
mod species;
mod takes;
mod track;
mod transport;
mod walls;
mod widgets;

use egui_macroquad::egui::{self, CollapsingHeader, Context, Rect, RichText, Ui};
use reprise_formats::scenario::view::{Choice, Plot, Tool};
use reprise_sim::Machine;
use reprise_sim::analysis::plots::Chart;
use reprise_sim::analysis::timeline_summary::{TimelineSummary, summarize};

use crate::comparison::{Comparison, Layout};
use crate::export::obj::Style;
use crate::history::path_length::PathLengthTracker;
use crate::live::Live;
use crate::messages::Messages;
use crate::playback::Playback;
use crate::playback::revision::RecordingRevision;
use crate::render::layers::Layers;
use crate::scene::scene_view::SceneView;
use crate::takes::{Command, Takes};
use crate::tools::Tools;
use crate::tools::controls::WHEEL_PER_NOTCH;
use crate::worker::BackgroundValue;

const SIDE_WIDTH: f32 = 290.0;
/// A narrower window starts without the side panel.
const NARROW: f32 = 760.0;

/// What a button or a key asks of the application.
#[derive(Clone, Debug)]
pub enum Request {
    Obj(Style),
    Screenshot,
    SaveView,
    LoadView,
    SaveScenario {
        has_current_bodies: bool,
    },
    /// With a word for the name of its file.
    SaveChart(&'static str, Chart),
    SaveHistory(Plot),
    Starters,
    PlayAgain,
}

/// What the panels read and change.
pub struct UiContext<'a> {
    pub scene: &'a mut SceneView,
    pub playback: &'a mut Playback,
    pub messages: &'a mut Messages,
    pub live: &'a mut Live,
    pub takes: &'a mut Takes,
    pub comparison: Option<&'a mut Comparison>,
    pub layout: &'a mut Layout,
    pub tools: &'a mut Tools,
    pub layers: &'a Layers,
    pub requests: &'a mut Vec<Request>,
}

pub struct Panels {
    pub are_shown: bool,
    pub has_help: bool,
    /// The file that "Load view" reads.
    pub view_path: String,
    has_side: Option<bool>,
    sliders: widgets::PendingEdit,
    summary: BackgroundValue<(RecordingRevision, [f64; 2]), TimelineSummary>,
    nearby_events: events::NearbyEvents,
    plots: plots::Plots,
    matrices: matrix_tools::MatrixHistory,
    path_length: PathLengthTracker,
    seconds_per_frame: f64,
}

impl Panels {
    pub fn new(machine: &Machine) -> Self {
        Self {
            are_shown: true,
            has_help: false,
            view_path: String::new(),
            has_side: None,
            sliders: widgets::PendingEdit::default(),
            summary: BackgroundValue::new(|(recording, range): (RecordingRevision, _)| {
                summarize(recording.reader(), range)
            }),
            nearby_events: events::nearby_events(),
            plots: plots::Plots::default(),
            matrices: matrix_tools::MatrixHistory::default(),
            path_length: PathLengthTracker::new(machine),
            seconds_per_frame: 1.0 / 60.0,
        }
    }

    pub fn reset_workers(&mut self, machine: &Machine) {
        let Self { summary, nearby_events, path_length, .. } = Self::new(machine);
        (self.summary, self.nearby_events, self.path_length) =
            (summary, nearby_events, path_length);
        self.plots.reset_workers();
    }

    /// Returns the part of the window that is left for the scene.
    pub fn show(&mut self, context: &Context, cx: &mut UiContext, seconds: f64) -> Rect {
        self.seconds_per_frame += 0.1 * (seconds - self.seconds_per_frame);
        self.matrices.note(cx.scene);
        if self.are_shown {
            self.plots.start_frame(cx);
            self.summary
                .update(Some((cx.playback.recording().clone(), cx.playback.timeline.visible())));
            let has_side = self.has_side.unwrap_or(context.screen_rect().width() >= NARROW);
            egui::TopBottomPanel::top("tools").show(context, |ui| self.top(ui, cx, has_side));
            egui::TopBottomPanel::bottom("time").show(context, |ui| {
                transport::show(ui, cx, self.seconds_per_frame);
                let parting = cx.comparison.as_ref().and_then(|other| other.parting.latest()?.time);
                track::show(ui, &mut cx.playback.timeline, self.summary.latest(), parting);
                lanes::show(ui, cx);
            });
            if has_side {
                let panel = egui::SidePanel::right("side").resizable(false).exact_width(SIDE_WIDTH);
                panel.show(context, |ui| {
                    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.side(ui, cx))
                });
            }
            self.plots.show_enlarged(context, cx);
        }
        let area = context.available_rect();
        hud::show(context, area, cx);
        menu::help(context, &mut self.has_help);
        area
    }

    fn top(&mut self, ui: &mut Ui, cx: &mut UiContext, has_side: bool) {
        ui.horizontal_wrapped(|ui| {
            let before = cx.scene.view.tool;
            for &(word, tool) in Tool::WORDS {
                ui.selectable_value(&mut cx.scene.view.tool, tool, widgets::capitalised(word))
                    .on_hover_text(menu::tool_hint(tool));
            }
            if cx.scene.view.tool != before {
                cx.tools.end_gesture(&mut cx.live.inputs(cx.playback));
            }
            ui.separator();
            let undo = ui.add_enabled(cx.live.can_undo(cx.playback), egui::Button::new("Undo"));
            if undo
                .on_hover_text("Go on without the last gesture, in a new take (Ctrl+Z)")
                .clicked()
            {
                cx.takes.push(Command::Undo);
            }
            let hint = "Nudge every body a little, and run on with and without the nudge (N)";
            if ui.button("Butterfly").on_hover_text(hint).clicked() {
                cx.takes.push(Command::Butterfly);
            }
            ui.separator();
            if ui.button("Fit").on_hover_text("Show the whole scene (C)").clicked() {
                cx.scene.fit();
            }
            cx.requests.extend(ui.button("Starters").clicked().then_some(Request::Starters));
            ui.toggle_value(&mut self.has_help, "Help");
            if ui.selectable_label(has_side, "Settings").clicked() {
                self.has_side = Some(!has_side);
            }
            ui.separator();
            let (recording, path) =
                (cx.playback.recording(), cx.playback.recording().path().display());
            let name = RichText::new(recording.scenario().map_or("", |scenario| &scenario.name));
            widgets::rest_of_line(ui, name.strong());
            let path = if cx.live.has_engine() {
                format!("recording to {path}")
            } else {
                path.to_string()
            };
            widgets::rest_of_line(ui, RichText::new(path).weak());
        });
    }

    fn side(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        ui.spacing_mut().slider_width = 120.0;
        let distance =
            self.path_length.distance(cx.playback.recording(), cx.scene.frame(), cx.scene.selected);
        // With an id of its own for a session of several, it opens when the second take is made.
        let has_takes = cx.takes.tree().takes().len() > 1;
        ui.push_id(has_takes, |ui| {
            section(ui, "Takes", has_takes, |ui| {
                takes::show(ui, cx);
                self.plots.show_distance(ui, cx);
            })
        });
        if let Some(id) = cx.scene.selected {
            section(ui, "Body", true, |ui| inspector::show(ui, cx, id, distance));
        }
        if matches!(cx.scene.view.tool, Tool::Spawn | Tool::Brush)
            && cx.scene.frame().rules.species.len() > 1
        {
            widgets::species_choice(ui, &cx.scene.frame().rules, &mut cx.tools.species);
        }
        if cx.scene.view.tool == Tool::Wall {
            walls::show_next(ui, &mut cx.tools.wall);
        }
        let is_life = cx.scene.frame().rules.life.is_some();
        let is_open = (is_life || cx.scene.initial_count() == 0) && cx.live.has_engine();
        section(ui, "Rules", is_open, |ui| {
            rules::show(ui, cx, &mut self.sliders, &mut self.matrices)
        });
        let is_open = !is_life || cx.scene.view.plots.is_some();
        section(ui, "Plots", is_open, |ui| self.plots.show(ui, cx));
        section(ui, "Look", is_life, |ui| look::show(ui, cx.scene));
        section(ui, "Events", !is_life, |ui| events::show(ui, cx, &mut self.nearby_events));
        section(ui, "Save", false, |ui| menu::save(ui, cx.requests, &mut self.view_path));
    }
}

fn section(ui: &mut Ui, title: &str, starts_open: bool, content: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong())
        .default_open(starts_open)
        .show_unindented(ui, content);
    ui.separator();
}

pub fn set_style(context: &Context) {
    let mut visuals = egui::Visuals::dark();
    visuals.panel_fill = egui::Color32::from_rgb(22, 24, 31);
    visuals.window_fill = visuals.panel_fill;
    visuals.extreme_bg_color = egui::Color32::from_rgb(12, 13, 18);
    visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(185);
    visuals.selection.bg_fill = egui::Color32::from_rgb(48, 88, 170);
    visuals.slider_trailing_fill = true;
    context.set_visuals(visuals);
    context.style_mut(|style| style.interaction.selectable_labels = false);
    context.options_mut(|options| {
        // egui-macroquad divides the wheel by 90.
        options.line_scroll_speed = 40.0 * 90.0 / WHEEL_PER_NOTCH;
        options.zoom_with_keyboard = false;
    });
}
