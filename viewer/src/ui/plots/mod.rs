//! The plots: which are shown, their present values, and their buttons.

mod canvas;
mod charts;

use canvas::{Canvas, Scale, color_of};
use charts::{Charts, Subject};
use egui::{Align, Context, RichText, Ui};
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::view::{Arrows, Choice, Plot};
use reprise_formats::units::Dimension;
use reprise_sim::analysis::plots::{self, Chart, Style};

use super::theme::COMPARED_COLOR;
use super::widgets::{choice, slider};
use super::{Request, UiContext};
use crate::text::{capitalised, short};

const HEIGHT: f32 = 84.0;
/// Of more series, only the first are named above the plot.
const MAX_NAMED: usize = 8;

#[derive(Default)]
pub struct Plots {
    /// Those that suit the scene, for a view that lists none.
    suitable: Option<Vec<Plot>>,
    enlarged: Option<Subject>,
    has_linear_distance: bool,
    charts: Charts,
}

impl Plots {
    pub fn reset_workers(&mut self) {
        self.charts = Charts::default();
    }

    pub fn start_frame(&mut self, cx: &UiContext) {
        let (frame, recording) = (cx.scene.frame(), cx.playback.recording());
        self.suitable.get_or_insert_with(|| {
            plots::suitable(&frame.rules, &frame.bodies, recording.inputs())
        });
        self.charts.start_frame(cx);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        let mut chosen = cx.scene.view.plots.clone().or(self.suitable.clone()).unwrap_or_default();
        ui.horizontal(|ui| {
            ui.menu_button("Choose plots", |ui| {
                for &(word, plot) in Plot::WORDS {
                    let mut is_chosen = chosen.contains(&plot);
                    let of = if plots::is_of_body(plot) { " of the selected body" } else { "" };
                    if ui.checkbox(&mut is_chosen, capitalised(word) + of).changed() {
                        chosen.retain(|&other| other != plot);
                        chosen.splice(0..0, is_chosen.then_some(plot));
                        cx.scene.view.plots = Some(chosen.clone());
                    }
                }
            });
            choice(ui, "Arrows (V)", &mut cx.scene.view.arrows, 76.0);
        });
        let view = &mut cx.scene.view;
        if view.arrows != Arrows::Off
            && ui.add(slider(&mut view.arrow_scale, 0.1..=10.0).text("Arrow length")).changed()
        {
            view.arrow_scale = view.arrow_scale.clamp(1e-6, 1e6);
        }
        for &plot in &chosen {
            if cx.scene.selected.is_some() || !plots::is_of_body(plot) {
                ui.scope(|ui| self.show_one(ui, cx, Subject::Plot(plot), false));
            }
        }
        if cx.scene.selected.is_none() && chosen.into_iter().any(plots::is_of_body) {
            ui.weak("Click a body to plot its motion.");
        }
    }

    pub fn show_distance(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        let Some(parting) = cx.comparison.as_ref().map(|other| &other.parting) else { return };
        let Some(found) = parting.latest() else {
            return drop(
                ui.weak(parting.error().map_or("Comparing ...".into(), ToString::to_string)),
            );
        };
        let reached = found.distance.series[0].points.last().map_or(0.0, |point| point[0]);
        let time =
            cx.scene.view.units.value(PercentG(found.time.unwrap_or(reached)), Dimension::TIME);
        let verdict = if found.time.is_some() { "They part at" } else { "They are the same up to" };
        ui.colored_label(COMPARED_COLOR, format!("{verdict} t = {time}"));
        ui.scope(|ui| self.show_one(ui, cx, Subject::Distance, false));
    }

    pub fn show_enlarged(&mut self, context: &Context, cx: &mut UiContext) {
        let Some(subject) = self.enlarged else { return };
        let (area, mut is_open) = (context.available_rect().shrink(24.0), true);
        let window = egui::Window::new("Plot").collapsible(false).open(&mut is_open);
        let size = egui::vec2(area.width().min(620.0), area.height().min(400.0) - 30.0);
        window
            .default_pos(area.min)
            .default_size(size)
            .show(context, |ui| self.show_one(ui, cx, subject, true));
        self.enlarged.take_if(|_| !is_open);
    }

    fn show_one(&mut self, ui: &mut Ui, cx: &mut UiContext, subject: Subject, is_large: bool) {
        let (content, units) = (self.charts.content(cx, subject), cx.scene.view.units.clone());
        let mut title = capitalised(subject.word());
        if let Some(primary) =
            self.charts.primary().filter(|_| subject == Subject::Plot(Plot::Orbit))
        {
            title += &format!(" round {}", cx.scene.frame().title_of(primary));
        }
        let (chart, values) = match content {
            Ok(content) => content,
            Err(reason) => {
                return drop(ui.horizontal_wrapped(|ui| [ui.label(title), ui.weak(reason)]));
            }
        };
        ui.horizontal(|ui| {
            let quantity = match subject {
                Subject::Plot(Plot::Temperature) => "Temperature, as kT",
                Subject::Plot(Plot::Speeds) => "Bodies at each speed",
                _ => &title,
            };
            ui.label(RichText::new(units.heading(quantity, chart.y.dimension)).strong());
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                self.buttons(ui, cx, subject, &chart, is_large);
            });
        });
        ui.spacing_mut().interact_size.y = 10.0;
        ui.horizontal_wrapped(|ui| {
            let small = |text: String| RichText::new(text).size(if is_large { 13.0 } else { 10.5 });
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let drawn = chart.series.iter().enumerate().filter(|(_, it)| !it.points.is_empty());
            for (index, series) in
                drawn.filter(|_| subject != Subject::Plot(Plot::Orbit)).take(MAX_NAMED)
            {
                let value =
                    values.as_ref().and_then(|it| it.get(index)).filter(|it| it.is_finite());
                let value =
                    value.map_or(String::new(), |&it| format!(": {}", short(chart.rounded(it))));
                let dashes = if series.style == Style::Dashed { "- - " } else { "" };
                ui.label(
                    small(format!("{dashes}{}{value}", series.name)).color(color_of(series, index)),
                );
            }
            for &(axis, value) in &chart.notes {
                ui.label(small(format!(
                    "{}: {}",
                    axis.name,
                    units.value(short(value), axis.dimension)
                )));
            }
        });
        let (scale, height) = match subject {
            Subject::Plot(Plot::Orbit) => (Scale::Square, 2.0 * HEIGHT),
            Subject::Plot(Plot::Speeds) => (Scale::Linear, 1.4 * HEIGHT),
            Subject::Distance if !self.has_linear_distance => (Scale::Logarithmic, 1.4 * HEIGHT),
            _ => (Scale::Linear, HEIGHT),
        };
        let height = if is_large { (ui.available_height() - 24.0).max(HEIGHT) } else { height };
        let (timeline, mut times) = (&cx.playback.timeline, cx.playback.timeline.visible());
        // Before the takes part there is nothing to see.
        if subject == Subject::Distance && timeline.zoomed().is_none() {
            let parting = cx.comparison.as_ref().and_then(|other| other.parting.latest()?.time);
            let start = parting.filter(|&time| time < times[1]).unwrap_or(0.0);
            times[0] = (start - 0.05 * (times[1] - start)).max(0.0);
        }
        ui.add_space(2.0);
        Canvas { chart: &chart, units: &units, scale, times, height, is_large }.show(
            ui,
            subject.word(),
            &mut cx.playback.timeline,
        );
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        cx: &mut UiContext,
        subject: Subject,
        chart: &Chart,
        is_large: bool,
    ) {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.add_space(6.0);
        if ui.small_button("CSV").on_hover_text("Save its numbers in a new file").clicked() {
            cx.requests.push(match subject {
                Subject::Plot(plot) if plots::is_over_time(plot) => Request::SaveHistory(plot),
                _ => Request::SaveChart(subject.word(), chart.clone()),
            });
        }
        if !is_large && ui.small_button("Enlarge").clicked() {
            self.enlarged = Some(subject);
        }
        if subject == Subject::Distance {
            let other = if self.has_linear_distance { "Log" } else { "Linear" };
            self.has_linear_distance ^= ui.small_button(other).clicked();
        }
        if !self.charts.is_whole(cx, subject) {
            ui.add(egui::Spinner::new().size(11.0)).on_hover_text("Still being worked out");
        }
    }
}
