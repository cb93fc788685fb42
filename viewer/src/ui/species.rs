//! A row for each species of particle life: its colour, count and mass.

use egui::{Button, Grid, Label, RichText, Slider, Ui};
use egui_phosphor::regular as icons;
use reprise_formats::limits::MAX_SPECIES;
use reprise_formats::scenario::{Action, Group, Region, Shape, Species};

use super::widgets::{PendingEdit, amount_field};
use crate::annotations::rgb;
use crate::live::InputSender;
use crate::messages::Messages;
use crate::scene::scene_view::SceneView;
use crate::tools::life::set;

/// Of more species, only the first have rows.
const MAX_ROWS: usize = 32;

pub fn show(
    ui: &mut Ui,
    scene: &SceneView,
    counts: &[usize],
    inputs: &mut InputSender,
    pending: &mut PendingEdit,
    messages: &mut Messages,
) {
    let (rules, bodies) = (&scene.frame().rules, &scene.frame().bodies);
    let usual = scene.initial_count().max(1000) / rules.species.len().max(1);
    ui.spacing_mut().slider_width = 58.0;
    Grid::new("species").spacing([4.0, 2.0]).min_col_width(0.0).show(ui, |ui| {
        ["", "", "count", "mass"].into_iter().for_each(|heading| drop(ui.weak(heading)));
        ui.end_row();
        for (index, (species, &count)) in
            rules.species.iter().zip(counts).enumerate().take(MAX_ROWS)
        {
            color(ui, index, species, inputs);
            ui.scope(|ui| {
                ui.set_width(48.0);
                ui.add(
                    Label::new(RichText::new(&species.name).color(rgb(species.color))).truncate(),
                );
            });
            let widget = |value: &mut f64| {
                ui.add(Slider::new(value, 0.0..=(4 * usual).max(count) as f64).integer())
            };
            // A count takes effect when the slider is let go, since each change adds to the last.
            let edit = pending
                .edit(&format!("count {index}"), count as f64, widget)
                .filter(|edit| edit.is_last);
            let remove = |count| Action::RemoveSpecies { species: species.name.clone(), count };
            match edit.map_or(count, |edit| edit.value as usize) {
                wanted if wanted > count => inputs.act(spawn(scene, species, wanted - count)),
                wanted if wanted < count => inputs.act(remove(Some(count - wanted))),
                _ => {}
            }
            let first =
                (count > 0).then(|| bodies.species.iter().position(|it| it.index() == index));
            let mass =
                first.flatten().map(|row| bodies.masses[row]).or(species.mass).unwrap_or(1.0);
            if let Some(mass) = amount_field(ui, ("mass", index), mass, 32.0, messages) {
                inputs.act(Action::SetMass { species: species.name.clone(), mass });
            }
            let hint = "Remove this species. Its count brings it back.";
            if ui.add_enabled(count > 0, Button::new(icons::TRASH)).on_hover_text(hint).clicked() {
                inputs.act(remove(None));
            }
            ui.end_row();
        }
    });
    if rules.species.len() < MAX_SPECIES && ui.button("Add a species").clicked() {
        let names = (rules.species.len() + 1..).map(|number| format!("species {number}"));
        let name =
            names.into_iter().find(|name| rules.species_id(name).is_none()).unwrap_or_default();
        let unlike = |index| Species::named(name.clone(), index);
        let is_new = |new: &Species| rules.species.iter().all(|old| old.color != new.color);
        let species =
            (rules.species.len()..2 * MAX_SPECIES).map(unlike).find(is_new).unwrap_or(unlike(0));
        inputs.act(Action::AddSpecies(species.clone()));
        inputs.act(spawn(scene, &species, usual));
    }
}

/// The colour becomes an input when the button is let go.
fn color(ui: &mut Ui, index: usize, species: &Species, inputs: &mut InputSender) {
    let id = ui.id().with(("color", index));
    let draft = ui.data_mut(|data| data.remove_temp::<[u8; 3]>(id));
    let mut color = draft.unwrap_or(species.color);
    let picker = ui.scope(|ui| {
        ui.spacing_mut().interact_size.x = 18.0;
        ui.color_edit_button_srgb(&mut color)
    });
    if !picker.inner.changed() && draft.is_none() {
        return;
    }
    if ui.input(|input| input.pointer.any_down()) {
        return ui.data_mut(|data| data.insert_temp(id, color));
    }
    let [red, green, blue] = color;
    inputs.act(set(&format!("species.{index}.color"), format!("#{red:02x}{green:02x}{blue:02x}")));
}

fn spawn(scene: &SceneView, species: &Species, count: usize) -> Action {
    let bounds = scene.initial_bounds();
    let (center, shape) =
        (((bounds.low + bounds.high) / 2.0).into(), Shape::Sphere { radius: bounds.radius() });
    let region = scene.frame().rules.boundary.is_none().then_some(Region { center, shape });
    Action::SpawnGroup(Group {
        count,
        species: vec![species.name.clone()],
        region,
        ..Group::default()
    })
}
