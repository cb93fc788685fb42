//! Draws a chart, with its axes and its zero line.

use egui::{Align2, Color32, FontId, TextStyle, Ui, vec2};
use egui_plot::{
    AxisHints, Bar, BarChart, GridInput, GridMark, HLine, Line, LineStyle, Plot, PlotBounds,
    PlotUi, Points, VLine,
};
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::view::Units;
use reprise_sim::analysis::plots::{Axis, Chart, Series, Style, thinned};

use crate::annotations::rgb;
use crate::playback::timeline::Timeline;
use crate::scene::frame::round_up;
use crate::text::short;
use crate::ui::theme::PLAY_HEAD_COLOR;

const COLORS: [Color32; 4] = [
    Color32::from_rgb(255, 140, 100),
    Color32::from_rgb(100, 205, 140),
    Color32::from_rgb(110, 170, 255),
    Color32::from_rgb(205, 140, 255),
];
const AXIS_WIDTH: f32 = 40.0;
/// The name of the x axis goes under its numbers.
const NAME_HEIGHT: f32 = 5.0;
/// Where egui_plot begins to fade grid lines in, in points between them.
const FAINTEST_GRID: f32 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    /// Of y. Values of 0 are left out.
    Logarithmic,
    /// A unit is as long in x as in y.
    Square,
}

pub struct Canvas<'a> {
    pub chart: &'a Chart,
    pub units: &'a Units,
    pub scale: Scale,
    /// What a chart over time shows.
    pub times: [f64; 2],
    pub height: f32,
    pub is_large: bool,
}

pub fn color_of(series: &Series, index: usize) -> Color32 {
    series.color.map_or(COLORS[index % COLORS.len()], rgb)
}

impl Canvas<'_> {
    /// On a chart over time, a click moves the play head.
    pub fn show(&self, ui: &mut Ui, id: &str, timeline: &mut Timeline) {
        let (chart, is_over_time) = (self.chart, self.chart.x == Axis::TIME);
        let (font, width) = (
            FontId::proportional(if self.is_large { 13.0 } else { 10.0 }),
            ui.available_width() - 6.0,
        );
        ui.style_mut().text_styles.insert(TextStyle::Body, font.clone());
        let curves: Vec<_> = chart.series.iter().map(|series| self.curve(series, width)).collect();
        let (room, is_log) =
            (if self.is_large { 2.0 } else { 1.0 }, self.scale == Scale::Logarithmic);
        let axis = |hints: AxisHints<'static>, is_log, gap: &'static str| {
            hints.label_spacing(0.0..=1.0).formatter(move |mark, _| tick_label(mark, is_log) + gap)
        };
        let thickness = if self.is_large { 1.4 } else { 1.0 } * AXIS_WIDTH;
        let plot = Plot::new(id)
            .width(width)
            .height(self.height)
            .custom_x_axes(vec![axis(AxisHints::new_x(), false, "")])
            .custom_y_axes(vec![axis(AxisHints::new_y(), is_log, " ").min_thickness(thickness)])
            .grid_spacing(FAINTEST_GRID..=4000.0)
            .x_grid_spacer(move |input| ticks(&input, 38.0 * room, 0.0))
            .y_grid_spacer(move |input| ticks(&input, 15.0 * room, if is_log { 1.0 } else { 0.0 }))
            .label_formatter(|_, point| {
                let y = if is_log { 10f64.powf(point.y) } else { point.y };
                let [x, y] = [(chart.x, point.x), (chart.y, y)].map(|(axis, value)| {
                    format!("{} {}", axis.name, self.units.value(short(value), axis.dimension))
                });
                format!("{x}\n{y}")
            });
        let plot =
            plot.allow_zoom(false).allow_drag(false).allow_scroll(false).allow_boxed_zoom(false);
        let aspect = f64::from((width - thickness) / (self.height - 14.0));
        let bounds = self.bounds(&curves, is_over_time.then_some(self.times), aspect);
        let drawn = plot.show(ui, |plot| {
            plot.set_plot_bounds(bounds);
            if !is_log {
                plot.hline(
                    HLine::new(0.0).color(Color32::from_gray(130)).width(1.0).allow_hover(false),
                );
            }
            for (index, (series, points)) in chart.series.iter().zip(curves).enumerate().rev() {
                draw(plot, series.style, points, color_of(series, index));
            }
            if is_over_time {
                plot.vline(VLine::new(timeline.time()).color(PLAY_HEAD_COLOR).allow_hover(false));
                let is_pressed =
                    plot.response().is_pointer_button_down_on() || plot.response().clicked();
                if let Some(point) = plot.pointer_coordinate().filter(|_| is_pressed) {
                    timeline.stop_at(point.x);
                }
            }
        });
        let (under, name) = (
            drawn.transform.frame().center_bottom(),
            self.units.heading(chart.x.name, chart.x.dimension),
        );
        let weak = ui.visuals().weak_text_color();
        ui.painter().text(
            under + vec2(0.0, 1.15 * font.size),
            Align2::CENTER_TOP,
            name,
            font,
            weak,
        );
        ui.add_space(if self.is_large { 3.0 } else { 1.0 } * NAME_HEIGHT);
    }

    /// As it is drawn: no finer than the screen, and with the scale applied.
    fn curve(&self, series: &Series, width: f32) -> Vec<[f64; 2]> {
        let all = &series.points;
        let mut points = if self.chart.x == Axis::TIME {
            // One point beyond each end carries the line to the edge.
            let [first, last] = self.times.map(|time| all.partition_point(|it| it[0] < time));
            thinned(&all[first.saturating_sub(1)..all.len().min(last + 1)], width as usize)
        } else {
            all.clone()
        };
        if self.scale == Scale::Logarithmic {
            points.iter_mut().for_each(|point| point[1] = point[1].log10());
        }
        points.retain(|point| point[1].is_finite());
        points
    }

    /// A linear y always has 0 in view, so that a constant with round-off in it looks constant.
    fn bounds(&self, curves: &[Vec<[f64; 2]>], times: Option<[f64; 2]>, aspect: f64) -> PlotBounds {
        let extent = |axis: usize, start: [f64; 2]| {
            let values = curves.iter().flatten().map(|point| point[axis]);
            values.fold(start, |[low, high], value| [low.min(value), high.max(value)])
        };
        let (mut x, mut y) = (times.unwrap_or_else(|| extent(0, [0.0; 2])), extent(1, [0.0; 2]));
        let reach = self.chart.least_reach;
        match self.scale {
            Scale::Linear if y[1].max(-y[0]) < reach => {
                y = [if times.is_some() { -reach } else { 0.0 }, reach]
            }
            Scale::Linear => {}
            Scale::Logarithmic => {
                let [low, high] = extent(1, [f64::INFINITY, f64::NEG_INFINITY]);
                y = if low <= high {
                    [low.floor(), high.ceil().max(low.floor() + 1.0)]
                } else {
                    [-1.0, 0.0]
                };
            }
            Scale::Square => {
                let half = (y[1] - y[0]).max((x[1] - x[0]) / aspect) * 0.55;
                let [middle_x, middle_y] = [x, y].map(|[low, high]| low.midpoint(high));
                return PlotBounds::from_min_max(
                    [middle_x - half * aspect, middle_y - half],
                    [middle_x + half * aspect, middle_y + half],
                );
            }
        }
        for [low, high] in [&mut x, &mut y] {
            *high = if *high > *low { *high } else { *low + 1.0 };
        }
        let margin = 0.07 * (y[1] - y[0]);
        PlotBounds::from_min_max([x[0], y[0] - margin], [x[1], y[1] + margin])
    }
}

fn draw(plot: &mut PlotUi, style: Style, points: Vec<[f64; 2]>, color: Color32) {
    match style {
        Style::Line => plot.line(Line::new(points).color(color).width(1.3)),
        Style::Dashed => {
            plot.line(Line::new(points).color(color).width(1.5).style(LineStyle::dashed_dense()))
        }
        Style::Markers => plot.points(Points::new(points).color(color).radius(4.0)),
        Style::Bars => {
            let width = points.first().map_or(0.0, |first| 2.0 * first[0]);
            let bar = |[x, y]: [f64; 2]| {
                Bar::new(x, y).width(0.9 * width).fill(color.gamma_multiply(0.45))
            };
            let bars = BarChart::new(points.into_iter().map(bar).collect());
            plot.bar_chart(bars.allow_hover(false));
        }
    }
}

/// Round numbers that are at least `room` points and `least` apart.
fn ticks(input: &GridInput, room: f64, least: f64) -> Vec<GridMark> {
    let step_size = round_up((input.base_step_size * room / f64::from(FAINTEST_GRID)).max(least));
    let [first, last] = [input.bounds.0, input.bounds.1].map(|end| end / step_size);
    let numbers = (first.ceil() as i64..=last.floor() as i64).take(100);
    numbers.map(|number| GridMark { value: number as f64 * step_size, step_size }).collect()
}

fn tick_label(mark: GridMark, is_logarithmic: bool) -> String {
    let decimals = -mark.step_size.log10().floor();
    match mark.value {
        value if is_logarithmic => PercentG(10f64.powf(value)).to_string(),
        // Six digits do not tell the ticks of a magnified timeline apart.
        value if decimals > 0.0 && value.abs() > 1e4 * mark.step_size => {
            format!("{value:.0$}", decimals as usize)
        }
        value => PercentG(value + 0.0).to_string(),
    }
}
