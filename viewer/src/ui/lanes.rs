//! The tree of takes under the track: a lane for each, from where it leaves its parent to its end.

use egui::{Align2, Color32, FontId, Rect, ScrollArea, Sense, Stroke, Ui, pos2, vec2};

use super::UiContext;
use super::theme::{COMPARED_COLOR, PLAY_HEAD_COLOR};
use crate::takes::Command;

const LANE_HEIGHT: f32 = 16.0;
/// More lanes than this scroll.
const MAX_LANES: f32 = 5.5;
const OTHER_COLOR: Color32 = Color32::from_rgb(126, 136, 160);

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let count = cx.takes.tree().takes().len() as f32;
    if count > 1.0 {
        let height = LANE_HEIGHT * count.min(MAX_LANES);
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| lanes(ui, cx, count));
    }
}

fn lanes(ui: &mut Ui, cx: &mut UiContext, count: f32) {
    let (whole, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), LANE_HEIGHT * count), Sense::hover());
    let (tree, [from, to]) = (cx.takes.tree(), cx.playback.timeline.visible());
    let x_of = |time: f64| {
        let share = if to > from { (time - from) / (to - from) } else { 0.0 };
        whole.left() + 1.0 + share.clamp(0.0, 1.0) as f32 * (whole.width() - 2.0)
    };
    let lane = |index: usize| {
        Rect::from_min_size(
            whole.min + vec2(0.0, LANE_HEIGHT * index as f32),
            vec2(whole.width(), LANE_HEIGHT),
        )
    };
    let shown = cx.playback.recording().path();
    let compared = cx.comparison.as_ref().map(|other| other.path());
    let (painter, mut command) = (ui.painter().clone(), None);
    for (index, take) in tree.takes().iter().enumerate() {
        let (rect, path) = (lane(index), &*take.path);
        let response = ui.interact(rect, ui.id().with(path), Sense::click());
        let color = match path {
            _ if path == shown => PLAY_HEAD_COLOR,
            _ if Some(path) == compared => COMPARED_COLOR,
            _ => OTHER_COLOR,
        };
        if response.hovered() {
            painter.rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
        }
        // A lane that has just become the one shown is scrolled into view, once.
        if path == shown
            && ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(ui.id(), 0), index))
                != index
        {
            ui.scroll_to_rect(rect, None);
        }
        let ([start, end], y) = ([take.start, take.end].map(x_of), rect.bottom() - 2.5);
        if let Some(parent) = take
            .parent
            .as_ref()
            .and_then(|it| tree.position(it))
            .filter(|_| (from..=to).contains(&take.start))
        {
            let above = lane(parent).bottom() - 2.5;
            painter.vline(start, above..=y, Stroke::new(1.0, color));
            painter.circle_filled(pos2(start, above), 2.5, color);
        }
        painter.hline(start..=end.max(start + 3.0), y, Stroke::new(2.5, color));
        let name = painter.layout_no_wrap(tree.title(path), FontId::proportional(11.0), color);
        let (align, gap) = match start + name.size().x + 5.0 < whole.right() {
            true => (Align2::LEFT_BOTTOM, 5.0),
            false => (Align2::RIGHT_BOTTOM, -5.0),
        };
        painter.galley(align.anchor_size(pos2(start + gap, y - 1.0), name.size()).min, name, color);
        if response.clicked() {
            command = Some(Command::SwitchTo(path.into()));
        } else if response.secondary_clicked() {
            let is_compared = Some(path) == compared;
            command = Some(if is_compared {
                Command::StopComparing
            } else {
                Command::CompareWith(path.into())
            });
        }
        response.on_hover_text_at_pointer(
            "Click to switch to this take, or right-click to compare with it",
        );
    }
    painter.vline(
        x_of(cx.playback.timeline.time()),
        whole.y_range(),
        Stroke::new(1.0, PLAY_HEAD_COLOR.gamma_multiply(0.4)),
    );
    command.into_iter().for_each(|command| cx.takes.push(command));
}
