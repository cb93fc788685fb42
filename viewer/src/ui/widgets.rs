//! Small parts that several panels use.

use std::ops::RangeInclusive;

use egui_macroquad::egui::{self, Color32, Response, RichText, Ui};
use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::Rules;
use reprise_formats::scenario::view::Choice;

pub fn rgb([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// A number with four significant digits.
pub fn short(number: f64) -> String {
    PercentG(format!("{number:.3e}").parse::<f64>().unwrap_or(number) + 0.0).to_string()
}

pub fn choice<T: Choice>(ui: &mut Ui, label: &str, value: &mut T) {
    egui::ComboBox::from_label(label)
        .width(120.0)
        .selected_text(capitalised(value.word()))
        .show_ui(ui, |ui| {
            for &(word, option) in T::WORDS {
                ui.selectable_value(value, option, capitalised(word));
            }
        });
}

pub fn species_choice(ui: &mut Ui, rules: &Rules, chosen: &mut usize) {
    ui.horizontal_wrapped(|ui| {
        ui.label("Add");
        for (index, species) in rules.species.iter().enumerate() {
            let name = RichText::new(&species.name);
            let name =
                if *chosen == index { name.strong() } else { name.color(rgb(species.color)) };
            ui.selectable_value(chosen, index, name);
        }
    });
    ui.separator();
}

/// It leaves a value that is outside its range alone until it is moved.
pub fn slider(value: &mut f64, range: RangeInclusive<f64>) -> egui::Slider<'_> {
    let is_wide = *range.start() > 0.0 && range.end() / range.start() > 20.0;
    egui::Slider::new(value, range)
        .logarithmic(is_wide)
        .clamping(egui::SliderClamping::Never)
        .custom_formatter(|number, _| short(number))
}

/// The value that is being edited, which the engine's frames lag behind.
#[derive(Default)]
pub struct PendingEdit(Option<(String, f64)>);

/// A new value, and whether the gesture ends with it.
pub struct Edit {
    pub value: f64,
    pub is_last: bool,
}

impl PendingEdit {
    pub fn edit(
        &mut self,
        key: &str,
        actual: f64,
        widget: impl FnOnce(&mut f64) -> Response,
    ) -> Option<Edit> {
        let draft = self.0.take_if(|(edited, _)| edited == key).map(|(_, value)| value);
        let mut value = draft.unwrap_or(actual);
        let response = widget(&mut value);
        let is_changed = value != draft.unwrap_or(actual);
        if !is_changed && draft.is_none() {
            return None;
        }
        // Half of a number that is being typed is no value to act on.
        let is_typing = response.has_focus();
        let is_last = !is_typing && !response.is_pointer_button_down_on();
        if !is_last {
            self.0 = Some((key.into(), value));
        }
        (is_last || (is_changed && !is_typing)).then_some(Edit { value, is_last })
    }
}
