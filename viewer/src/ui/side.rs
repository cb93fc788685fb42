//! The sections of the side panel.

use egui::{CollapsingHeader, RichText, Ui};
use reprise_formats::scenario::view::{Panel, Tool};
use reprise_sim::Machine;

use super::theme::STRONG_TEXT;
use super::{
    UiContext, events, inspector, look, matrix_tools, plots, rules, takes, walls, widgets,
};
use crate::history::path_length::PathLengthTracker;
use crate::scene::scene_view::SceneView;

pub struct Sections {
    pub plots: plots::Plots,
    pub matrices: matrix_tools::MatrixHistory,
    /// At first.
    open: Vec<Panel>,
    sliders: widgets::PendingEdit,
    nearby_events: events::NearbyEvents,
    path_length: PathLengthTracker,
}

impl Sections {
    pub fn new(scene: &SceneView, machine: &Machine) -> Self {
        Self {
            open: scene
                .view
                .panels
                .clone()
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| suitable(scene)),
            plots: plots::Plots::default(),
            matrices: matrix_tools::MatrixHistory::default(),
            sliders: widgets::PendingEdit::default(),
            nearby_events: events::nearby_events(machine),
            path_length: PathLengthTracker::new(machine),
        }
    }

    pub fn reset_workers(&mut self, machine: &Machine) {
        (self.nearby_events, self.path_length) =
            (events::nearby_events(machine), PathLengthTracker::new(machine));
        self.plots.reset_workers();
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        ui.spacing_mut().slider_width = 104.0;
        let distance =
            self.path_length.distance(cx.playback.recording(), cx.scene.frame(), cx.scene.selected);
        // With an id of its own for a session of several, it opens when the second take is made.
        let has_takes = cx.takes.tree().takes().len() > 1;
        let takes = |ui: &mut Ui, cx: &mut UiContext, plots: &mut plots::Plots| {
            ui.push_id(has_takes, |ui| {
                section(ui, "Takes", has_takes, |ui| {
                    takes::show(ui, cx);
                    plots.show_distance(ui, cx);
                })
            });
        };
        if has_takes {
            takes(ui, cx, &mut self.plots);
        }
        if let Some(id) = cx.scene.selected {
            section(ui, "Body", true, |ui| inspector::show(ui, cx, id, distance));
        }
        if cx.scene.frame().bodies.dimensions == 4 {
            section(ui, "Slice", true, |ui| look::show_slice(ui, cx.scene));
        }
        if matches!(cx.scene.view.tool, Tool::Spawn | Tool::Brush)
            && cx.scene.frame().rules.species.len() > 1
        {
            widgets::species_choice(ui, &cx.scene.frame().rules, &mut cx.tools.species);
        }
        if cx.scene.view.tool == Tool::Wall {
            walls::show_next(ui, &mut cx.tools.wall);
        }
        let is_open = |panel| self.open.contains(&panel);
        section(ui, "Rules", is_open(Panel::Rules), |ui| {
            rules::show(ui, cx, &mut self.sliders, &mut self.matrices)
        });
        section(ui, "Plots", is_open(Panel::Plots), |ui| self.plots.show(ui, cx));
        section(ui, "Look", is_open(Panel::Look), |ui| look::show(ui, cx.scene));
        section(ui, "Events", is_open(Panel::Events), |ui| {
            events::show(ui, cx, &mut self.nearby_events)
        });
        if !has_takes {
            takes(ui, cx, &mut self.plots);
        }
    }
}

fn suitable(scene: &SceneView) -> Vec<Panel> {
    match scene.frame().rules.life {
        Some(_) if scene.view.plots.is_none() => vec![Panel::Rules],
        None if scene.initial_count() > 0 => vec![Panel::Plots, Panel::Events],
        _ => vec![Panel::Rules, Panel::Plots],
    }
}

fn section(ui: &mut Ui, title: &str, starts_open: bool, content: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).size(14.0).color(STRONG_TEXT))
        .default_open(starts_open)
        .icon(widgets::section_arrow)
        .show_unindented(ui, content);
    ui.separator();
}
