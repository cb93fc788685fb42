//! Energy, momentum and count over the visible time. A click moves the play head.

use egui_macroquad::egui::{Color32, RichText, Ui};
use egui_plot::{Line, Plot, PlotPoints, VLine};
use reprise_formats::snapshot::{AXES, Stats};
use reprise_sim::analysis::timeline_summary::TimelineSummary;

use super::widgets::short;
use crate::playback::timeline::Timeline;
use crate::scene::frame::Frame;

const COLORS: [Color32; 4] = [
    Color32::from_rgb(255, 140, 100),
    Color32::from_rgb(100, 205, 140),
    Color32::from_rgb(110, 170, 255),
    Color32::from_rgb(205, 140, 255),
];

type Series<'a> = (&'a str, Box<dyn Fn(&Stats) -> Option<f64>>);

pub fn show(
    ui: &mut Ui,
    frame: &Frame,
    timeline: &mut Timeline,
    summary: Option<&TimelineSummary>,
) {
    let stats = summary.map_or(&[][..], |summary| &summary.stats);
    let mut energy: Vec<Series> = vec![("kinetic", Box::new(|stats| Some(stats.kinetic)))];
    if stats.iter().any(|stats| stats.potential.is_some_and(|energy| energy != 0.0)) {
        energy.push(("potential", Box::new(|stats| stats.potential)));
        energy.push(("sum", Box::new(|stats| Some(stats.kinetic + stats.potential?))));
    }
    plot(ui, frame, timeline, "Energy", stats, &energy);
    let along =
        |axis: usize| -> Series { (AXES[axis], Box::new(move |stats| Some(stats.momentum[axis]))) };
    let momentum: Vec<Series> = (0..frame.bodies.dimensions).map(along).collect();
    plot(ui, frame, timeline, "Momentum", stats, &momentum);
    plot(
        ui,
        frame,
        timeline,
        "Bodies",
        stats,
        &[("", Box::new(|stats| Some(stats.bodies as f64)))],
    );
}

fn plot(
    ui: &mut Ui,
    frame: &Frame,
    timeline: &mut Timeline,
    title: &str,
    stats: &[Stats],
    series: &[Series],
) {
    ui.horizontal_wrapped(|ui| {
        ui.label(title);
        for ((name, value), color) in series.iter().zip(COLORS) {
            let now = frame
                .stats
                .or(stats.last().copied())
                .as_ref()
                .and_then(value)
                .map(short)
                .unwrap_or_default();
            ui.label(RichText::new(format!("{name} {now}")).size(10.5).color(color));
        }
    });
    let [from, to] = timeline.visible();
    let plot =
        Plot::new(title).height(58.0).show_axes(false).show_grid(false).show_x(false).show_y(false);
    let plot = plot.allow_zoom(false).allow_drag(false).allow_scroll(false).allow_boxed_zoom(false);
    plot.include_x(from).include_x(to).include_y(0.0).set_margin_fraction([0.0, 0.1].into()).show(
        ui,
        |plot| {
            for ((_, value), color) in series.iter().zip(COLORS) {
                let points: PlotPoints =
                    stats.iter().filter_map(|stats| Some([stats.time, value(stats)?])).collect();
                plot.line(Line::new(points).color(color));
            }
            plot.vline(VLine::new(timeline.time()).color(Color32::from_rgb(255, 214, 90)));
            let is_pressed =
                plot.response().is_pointer_button_down_on() || plot.response().clicked();
            if let Some(point) = plot.pointer_coordinate().filter(|_| is_pressed) {
                timeline.stop_at(point.x);
            }
        },
    );
}
