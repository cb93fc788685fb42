//! Sliders for the walls that there are, and for the next one to be drawn.

use egui::{RichText, Ui};
use reprise_formats::scenario::MeshWall;

use super::widgets::{PendingEdit, slider};
use crate::annotations::rgb;
use crate::live::InputSender;
use crate::tools::life::set;
use crate::tools::wall::{WallTool, key_of};

/// Of more walls, the newest have sliders.
const MAX_SHOWN: usize = 6;

pub fn show_next(ui: &mut Ui, tool: &mut WallTool) {
    ui.strong("The next wall");
    ui.add(slider(&mut tool.restitution, 0.0..=1.0).text("Restitution"));
    ui.add(slider(&mut tool.friction, 0.0..=1.0).text("Friction"));
    ui.separator();
}

pub fn show_all(
    ui: &mut Ui,
    walls: &[MeshWall],
    inputs: &mut InputSender,
    pending: &mut PendingEdit,
) {
    let earlier = walls.len().saturating_sub(MAX_SHOWN);
    // A thermal wall has no use for either.
    for (number, wall) in
        walls.iter().enumerate().skip(earlier).filter(|it| it.1.temperature.is_none())
    {
        ui.label(RichText::new(wall.describe(number)).color(rgb(wall.color)));
        for (key, label, value) in [
            ("restitution", "Restitution", wall.restitution),
            ("friction", "Friction", wall.friction),
        ] {
            let key = format!("{}.{key}", key_of(wall, number));
            let widget = |value: &mut f64| ui.add(slider(value, 0.0..=1.0).text(label));
            if let Some(edit) = pending.edit(&key, value, widget) {
                inputs.adjust(&key, set(&key, edit.value), edit.is_last);
            }
        }
    }
    if earlier > 0 {
        ui.weak(format!("The {earlier} earlier walls have no sliders."));
    }
}
