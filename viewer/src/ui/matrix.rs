//! The matrix of particle life, as coloured cells to drag.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, vec2};
use reprise_formats::scenario::{Life, Species};

use super::widgets::PendingEdit;
use crate::annotations::rgb;
use crate::live::InputSender;
use crate::text::tenths;
use crate::tools::life::set;

const CHANGE_PER_POINT: f64 = 0.01;
const CHANGE_PER_CLICK: f64 = 0.1;
/// A larger matrix shows only its first species.
const MAX_SHOWN: usize = 32;

pub fn show(
    ui: &mut Ui,
    inputs: &mut InputSender,
    pending: &mut PendingEdit,
    species: &[Species],
    counts: &[usize],
    life: &Life,
) {
    // A species whose bodies have all been removed has no effect.
    let present = species.iter().enumerate().filter(|&(index, _)| counts[index] > 0);
    let shown: Vec<(usize, &Species)> = present.take(MAX_SHOWN).collect();
    let side = (ui.available_width() / (shown.len() + 1) as f32).min(30.0);
    let (whole, _) =
        ui.allocate_exact_size(vec2(side, side) * (shown.len() + 1) as f32, Sense::hover());
    let cell = |row: usize, column: usize| {
        Rect::from_min_size(whole.min + vec2(column as f32, row as f32) * side, vec2(side, side))
    };
    for (down, &(row, subject)) in (1..).zip(&shown) {
        for heading in [cell(down, 0), cell(0, down)] {
            ui.painter().circle_filled(heading.center(), 0.25 * side, rgb(subject.color));
        }
        for (across, &(column, source)) in (1..).zip(&shown) {
            let (rect, key) = (cell(down, across), format!("life.matrix.{row}.{column}"));
            let widget = |value: &mut f64| {
                let response = ui.interact(rect, ui.id().with(&key), Sense::click_and_drag());
                let (drag, clicks) = (
                    response.drag_delta(),
                    f64::from(response.clicked()) - f64::from(response.secondary_clicked()),
                );
                let change =
                    f64::from(drag.x - drag.y) * CHANGE_PER_POINT + clicks * CHANGE_PER_CLICK;
                if change != 0.0 {
                    *value = ((*value + change).clamp(-1.0, 1.0) * 100.0).round() / 100.0 + 0.0;
                }
                paint(ui, rect, *value);
                response.on_hover_text(format!(
                    "How much {} is drawn to {}: {value:.2}\nDrag, or click for more and right-click for less",
                    subject.name, source.name
                ))
            };
            if let Some(edit) = pending.edit(&key, life.attraction(row, column), widget) {
                inputs.adjust(&key, set(&key, edit.value), edit.is_last);
            }
        }
    }
}

/// Blue attracts and red repels, as with the force lines.
pub fn color_of(value: f64) -> Color32 {
    let full =
        if value > 0.0 { Color32::from_rgb(40, 140, 235) } else { Color32::from_rgb(225, 65, 60) };
    Color32::from_gray(38).lerp_to_gamma(full, value.abs().min(1.0) as f32)
}

fn paint(ui: &Ui, rect: Rect, value: f64) {
    ui.painter().rect_filled(rect.shrink(0.04 * rect.width()), 2.0, color_of(value));
    if rect.width() >= 24.0 {
        ui.painter().text(
            rect.center(),
            Align2::CENTER_CENTER,
            tenths(value),
            FontId::proportional(10.5),
            Color32::WHITE,
        );
    }
}
