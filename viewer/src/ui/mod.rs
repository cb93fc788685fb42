//! The panels round the scene.

mod events;
pub mod hud;
mod inspector;
mod look;
mod matrix;
pub mod menu;
mod plots;
mod rules;
mod track;
mod transport;
mod widgets;

use egui_macroquad::egui::{self, CollapsingHeader, Context, Rect, RichText, Ui};
use reprise_formats::scenario::view::{Choice, Tool};
use reprise_formats::snapshot::{BodyId, Event};

use crate::controls::WHEEL_PER_NOTCH;
use crate::export::obj::Style;
use crate::history::journey::Journey;
use crate::history::survey::{Survey, events_around, survey};
use crate::live::Live;
use crate::playback::edition::Edition;
use crate::render::picture::Picture;
use crate::stage::Stage;
use crate::tools::Tools;
use crate::worker::Derived;

const SIDE_WIDTH: f32 = 290.0;
/// A narrower window starts without the side panel.
const NARROW: f32 = 760.0;

/// What a button or a key asks of the application.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Obj(Style),
    Screenshot,
    SaveView,
    LoadView,
    SaveScenario { has_present_bodies: bool },
    Starters,
    PlayAgain,
}

/// What the panels work on.
pub struct Desk<'a> {
    pub stage: &'a mut Stage,
    pub live: &'a mut Live,
    pub tools: &'a mut Tools,
    pub picture: &'a Picture,
    pub requests: &'a mut Vec<Request>,
}

pub struct Panels {
    pub are_shown: bool,
    pub has_help: bool,
    /// The file that "Load view" reads.
    pub view_path: String,
    has_side: Option<bool>,
    sliders: widgets::Drafts,
    survey: Derived<(Edition, [f64; 2]), Survey>,
    nearby_events: Derived<(Edition, f64, Option<BodyId>), Vec<Event>>,
    journey: Journey,
    seconds_per_frame: f64,
}

impl Panels {
    pub fn new(stage: &Stage) -> Self {
        Self {
            are_shown: true,
            has_help: false,
            view_path: String::new(),
            has_side: None,
            sliders: widgets::Drafts::default(),
            survey: Derived::new(|(Edition(reader), range)| survey(&reader, range)),
            nearby_events: Derived::new(|(Edition(reader), time, body)| {
                events_around(&reader, time, body)
            }),
            journey: Journey::new(&stage.machine),
            seconds_per_frame: 1.0 / 60.0,
        }
    }

    pub fn forget_recording(&mut self, stage: &Stage) {
        let Self { survey, nearby_events, journey, .. } = Self::new(stage);
        (self.survey, self.nearby_events, self.journey) = (survey, nearby_events, journey);
    }

    /// Returns the part of the window that is left for the scene.
    pub fn show(&mut self, context: &Context, desk: &mut Desk) -> Rect {
        self.seconds_per_frame += 0.1 * (desk.stage.controls.seconds - self.seconds_per_frame);
        if self.are_shown {
            self.survey.follow(Some((desk.stage.edition(), desk.stage.timeline.visible())));
            let has_side = self.has_side.unwrap_or(context.screen_rect().width() >= NARROW);
            egui::TopBottomPanel::top("tools").show(context, |ui| self.top(ui, desk, has_side));
            egui::TopBottomPanel::bottom("time").show(context, |ui| {
                transport::show(ui, desk, self.seconds_per_frame);
                track::show(ui, &mut desk.stage.timeline, self.survey.latest());
            });
            if has_side {
                let panel = egui::SidePanel::right("side").resizable(false).exact_width(SIDE_WIDTH);
                panel.show(context, |ui| {
                    egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.side(ui, desk))
                });
            }
        }
        let scene = context.available_rect();
        hud::show(context, scene, desk);
        menu::help(context, &mut self.has_help);
        scene
    }

    fn top(&mut self, ui: &mut Ui, desk: &mut Desk, has_side: bool) {
        ui.horizontal_wrapped(|ui| {
            let before = desk.stage.view.tool;
            for &(word, tool) in Tool::WORDS {
                ui.selectable_value(&mut desk.stage.view.tool, tool, widgets::capitalised(word))
                    .on_hover_text(menu::tool_hint(tool));
            }
            if desk.stage.view.tool != before {
                desk.tools.drop_gesture(desk.stage, desk.live);
            }
            ui.separator();
            if ui.button("Fit").on_hover_text("Show the whole scene (C)").clicked() {
                desk.stage.fit();
            }
            desk.requests.extend(ui.button("Starters").clicked().then_some(Request::Starters));
            ui.toggle_value(&mut self.has_help, "Help");
            if ui.selectable_label(has_side, "Settings").clicked() {
                self.has_side = Some(!has_side);
            }
            ui.separator();
            let (reader, path) = (desk.stage.reader(), desk.stage.reader().path().display());
            ui.label(
                RichText::new(reader.scenario().map_or("", |scenario| &scenario.name)).strong(),
            );
            ui.weak(if desk.live.has_engine() {
                format!("recording to {path}")
            } else {
                path.to_string()
            });
        });
    }

    fn side(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.spacing_mut().slider_width = 120.0;
        let distance = self.journey.distance(desk.stage);
        if let Some(id) = desk.stage.selected {
            section(ui, "Body", true, |ui| inspector::show(ui, desk.stage, id, distance));
        }
        if matches!(desk.stage.view.tool, Tool::Spawn | Tool::Brush)
            && desk.stage.frame.rules.species.len() > 1
        {
            widgets::species_choice(ui, &desk.stage.frame.rules, &mut desk.tools.species);
        }
        let is_life = desk.stage.frame.rules.life.is_some();
        section(ui, "Rules", is_life && desk.live.has_engine(), |ui| {
            rules::show(ui, desk, &mut self.sliders)
        });
        section(ui, "Plots", !is_life, |ui| plots::show(ui, desk.stage, self.survey.latest()));
        section(ui, "Look", is_life, |ui| look::show(ui, desk.stage));
        section(ui, "Events", !is_life, |ui| {
            let stage = &mut *desk.stage;
            self.nearby_events.follow(Some((
                stage.edition(),
                stage.timeline.time(),
                stage.selected,
            )));
            events::show(ui, stage, self.nearby_events.latest().map_or(&[], Vec::as_slice));
        });
        section(ui, "Save", false, |ui| menu::save(ui, desk.requests, &mut self.view_path));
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
