//! The track: scrubbing, zooming, the loop, and marks for events and inputs.

use egui::{
    Align2, Color32, FontId, PointerButton, Rect, Response, Sense, Shape, Stroke, Ui, Vec2, pos2,
    vec2,
};
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::view::KeyFrame;
use reprise_formats::snapshot::EventKind;
use reprise_sim::analysis::timeline_summary::TimelineSummary;

use super::theme::{COMPARED_COLOR, PLAY_HEAD_COLOR, STRONG_TEXT};
use crate::playback::timeline::Timeline;
use crate::scene::frame::round_up;

const HEIGHT: f32 = 30.0;
/// The least room, in points, between two labelled times.
const TICK_SPACING: f64 = 80.0;

pub fn color_of(kind: EventKind) -> Color32 {
    match kind {
        EventKind::Collision => Color32::from_rgb(110, 170, 255),
        EventKind::Merge => Color32::from_rgb(255, 160, 80),
        EventKind::Remove => Color32::from_rgb(240, 95, 95),
        EventKind::Spawn => Color32::from_rgb(90, 210, 140),
        EventKind::Input => Color32::from_rgb(205, 140, 255),
        _ => Color32::from_rgb(130, 140, 165),
    }
}

/// What the track shows besides the play head and the loop.
pub struct Marks<'a> {
    pub summary: Option<&'a TimelineSummary>,
    /// The time at which the take that is compared begins to differ.
    pub parting: Option<f64>,
    pub key_frames: &'a [KeyFrame],
}

pub fn show(ui: &mut Ui, timeline: &mut Timeline, marks: Marks) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    let [from, to] = timeline.visible();
    let per_point = (to - from) / f64::from(rect.width());
    let time_at = |x: f32| from + f64::from(x - rect.left()) * per_point;
    if let Some(pointer) = response.hover_pos() {
        timeline.zoom(
            f64::from(ui.input(|input| input.raw_scroll_delta.y) / 160.0).exp(),
            time_at(pointer.x),
        );
    }
    let is_shifted = ui.input(|input| input.modifiers.shift);
    let drag = primary_drag(ui, &response);
    if response.secondary_clicked() {
        timeline.show_all();
    } else if response.dragged_by(PointerButton::Secondary)
        || response.dragged_by(PointerButton::Middle)
    {
        timeline.pan(-f64::from(response.drag_delta().x) * per_point);
    } else if let Some([start, now]) = drag.map(|ends| ends.map(time_at)) {
        if is_shifted {
            timeline.set_loop_range(Some([start, now]))
        } else {
            timeline.stop_at(now.clamp(from, to))
        }
    }
    ui.painter().rect_filled(rect, 3.0, ui.visuals().extreme_bg_color);
    if to > from {
        paint(ui, rect, timeline, marks);
    }
}

/// From and to which x the left button is dragged. egui alone misses a drag that ends in the frame
/// in which it starts to move.
fn primary_drag(ui: &Ui, response: &Response) -> Option<[f32; 2]> {
    let pointer = ui.input(|input| input.pointer.clone());
    let is_pressed = pointer.primary_down() && response.is_pointer_button_down_on();
    let pressed_at = if response.clicked() {
        pointer.latest_pos()
    } else {
        pointer.press_origin().filter(|_| is_pressed)
    };
    let start = ui
        .data_mut(|data| data.remove_temp::<f32>(response.id))
        .or(pressed_at.map(|place| place.x))?;
    if pointer.primary_down() {
        ui.data_mut(|data| data.insert_temp(response.id, start));
    }
    Some([start, pointer.latest_pos()?.x])
}

fn paint(ui: &Ui, rect: Rect, timeline: &Timeline, Marks { summary, parting, key_frames }: Marks) {
    let (painter, [from, to]) = (ui.painter_at(rect.expand2(vec2(5.0, 0.0))), timeline.visible());
    let x_of = |time: f64| {
        rect.left() + ((time - from) / (to - from)).clamp(-0.1, 1.1) as f32 * rect.width()
    };
    let span = |[from, to]: [f64; 2], top: f32| {
        Rect::from_x_y_ranges(x_of(from)..=x_of(to), top..=rect.bottom()).intersect(rect)
    };
    painter.rect_filled(
        span([from, timeline.time()], rect.top()),
        3.0,
        Color32::from_rgb(26, 32, 50),
    );
    if let Some(range) = timeline.loop_range() {
        painter.rect_filled(span(range, rect.top()), 0.0, PLAY_HEAD_COLOR.gamma_multiply(0.15));
    }
    if timeline.end() < to {
        painter.rect_filled(span([timeline.end(), to], rect.top()), 0.0, ui.visuals().panel_fill);
    }
    let spacing = round_up(TICK_SPACING * (to - from) / f64::from(rect.width()));
    for tick in (from / spacing).ceil() as u64..=(to / spacing) as u64 {
        let (time, weak) = (tick as f64 * spacing, ui.visuals().weak_text_color());
        let decimals = (-spacing.log10().floor()).max(0.0) as usize;
        let label = if decimals > 0 && time > 1e-4 {
            format!("{time:.decimals$}")
        } else {
            PercentG(time).to_string()
        };
        painter.vline(x_of(time), rect.top()..=rect.top() + 12.0, Stroke::new(1.0, weak));
        let label = painter.layout_no_wrap(label, FontId::proportional(10.0), weak);
        if x_of(time) + 10.0 + label.size().x < rect.right() {
            painter.galley(pos2(x_of(time) + 4.0, rect.top() + 1.0), label, weak);
        }
    }
    if let Some(summary) = summary {
        let bin = (summary.range[1] - summary.range[0]) / summary.density.len() as f64;
        for (index, share) in summary.density.iter().enumerate() {
            let start = summary.range[0] + index as f64 * bin;
            let bar = span([start, start + bin], rect.bottom() - 16.0 * share.sqrt());
            painter.add(Shape::mesh({
                let mut mesh = egui::Mesh::default();
                mesh.add_colored_rect(bar, Color32::from_rgb(62, 96, 160));
                mesh
            }));
        }
        let marks = summary.marks.iter().map(|event| (event.time, event.what.kind()));
        for (time, kind) in
            marks.chain(summary.input_times.iter().map(|&time| (time, EventKind::Input)))
        {
            let height = if kind == EventKind::Input { 20.0 } else { 13.0 };
            painter.vline(
                x_of(time),
                rect.bottom() - height..=rect.bottom(),
                Stroke::new(1.5, color_of(kind)),
            );
        }
    }
    if let Some(x) = parting.map(x_of) {
        painter.vline(x, rect.y_range(), Stroke::new(1.5, COMPARED_COLOR));
        let (side, gap) = if x > rect.center().x {
            (Align2::RIGHT_BOTTOM, -4.0)
        } else {
            (Align2::LEFT_BOTTOM, 4.0)
        };
        painter.text(
            pos2(x + gap, rect.bottom() - 8.0),
            side,
            "they part",
            FontId::proportional(10.5),
            COMPARED_COLOR,
        );
    }
    for key in key_frames {
        let center = pos2(x_of(key.time), rect.center().y + 3.0);
        let corners = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|way| center + 5.0 * way);
        painter.add(Shape::convex_polygon(corners.into(), STRONG_TEXT, Stroke::NONE));
    }
    let x = x_of(timeline.time());
    painter.vline(x, rect.y_range(), Stroke::new(2.0, PLAY_HEAD_COLOR));
    let tip = vec![pos2(x - 5.0, rect.top()), pos2(x + 5.0, rect.top()), pos2(x, rect.top() + 7.0)];
    painter.add(Shape::convex_polygon(tip, PLAY_HEAD_COLOR, Stroke::NONE));
}
