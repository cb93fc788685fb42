//! Small parts that several panels use.

use std::hash::Hash;
use std::ops::RangeInclusive;

use egui::text::{CCursor, CCursorRange};
use egui::{
    Button, Color32, Response, RichText, TextEdit, TextStyle, TextWrapMode, Ui, WidgetText,
};
use reprise_formats::limits::MAX_MAGNITUDE;
use reprise_formats::scenario::Rules;
use reprise_formats::scenario::view::Choice;

use super::theme::{ACCENT, STRONG_TEXT, WEAK_TEXT};
use crate::annotations::rgb;
use crate::messages::Messages;
use crate::text::{capitalised, short};

/// egui's own selected button loses its round corners.
pub fn toggle_button(text: impl Into<WidgetText>, is_on: bool) -> Button<'static> {
    if is_on { Button::new(text.into().color(STRONG_TEXT)).fill(ACCENT) } else { Button::new(text) }
}

/// A button of a bar, which has a frame only under the pointer or while it is on.
pub fn flat_button(ui: &mut Ui, text: impl Into<WidgetText>, is_on: bool) -> Response {
    ui.scope(|ui| {
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        ui.add(toggle_button(text, is_on).min_size(egui::vec2(28.0, 26.0)))
    })
    .inner
}

/// The button that a page or a question is for.
pub fn main_button(text: impl Into<String>) -> Button<'static> {
    Button::new(RichText::new(text).color(STRONG_TEXT)).fill(ACCENT).min_size(egui::vec2(0.0, 26.0))
}

/// Points right while its section is closed, and down while it is open.
pub fn section_arrow(ui: &mut Ui, openness: f32, response: &Response) {
    let turn = egui::emath::Rot2::from_angle(openness * std::f32::consts::FRAC_PI_2);
    let points = [[-2.0, -4.0], [2.0, 0.0], [-2.0, 4.0]]
        .map(|it| response.rect.center() + turn * egui::Vec2::from(it));
    ui.painter().line(points.into(), egui::Stroke::new(1.4, WEAK_TEXT));
}

/// The heading of a group of controls.
pub fn caption(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(1.0).color(WEAK_TEXT)
}

/// Text that is cut short, or left out, where the line ends. If it wrapped, the panel's height
/// would change with it.
pub fn rest_of_line(ui: &mut Ui, text: RichText) -> Option<Response> {
    let room = ui.available_size_before_wrap().x - ui.spacing().item_spacing.x;
    (room > 20.0).then(|| {
        let line = WidgetText::from(text).into_galley(
            ui,
            Some(TextWrapMode::Truncate),
            room,
            TextStyle::Body,
        );
        ui.label(line)
    })
}

pub fn choice<T: Choice>(ui: &mut Ui, label: &str, value: &mut T, width: f32) {
    egui::ComboBox::from_label(label)
        .width(width)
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

/// A line of text to type over. Returns what was typed, once that is entered and is something else.
pub fn text_field(ui: &mut Ui, id: impl Hash, current: &str, width: f32) -> Option<String> {
    let id = ui.id().with(id);
    // What it held when the typing began, since the value may change in the meantime.
    let draft = ui.data_mut(|data| data.remove_temp::<[String; 2]>(id));
    let [before, mut text] = draft.unwrap_or([current.into(), current.into()]);
    let field = TextEdit::singleline(&mut text).id(id).desired_width(width).char_limit(200);
    let mut output = field.margin(egui::vec2(3.0, 1.0)).show(ui);
    if output.response.gained_focus() || output.response.clicked() && before == text {
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        output.state.cursor.set_char_range(Some(all));
        output.state.store(ui.ctx(), id);
    }
    if output.response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, [before, text]));
        return None;
    }
    let is_called_off = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (text != before && !is_called_off).then(|| text.trim().into())
}

/// A number to type over. What is no number gets a message.
pub fn number_field(
    ui: &mut Ui,
    id: impl Hash,
    value: f64,
    width: f32,
    messages: &mut Messages,
) -> Option<f64> {
    let text = text_field(ui, id, &short(value), width)?;
    let number =
        text.replace('−', "-").parse().ok().filter(|number: &f64| number.abs() <= MAX_MAGNITUDE);
    if number.is_none() {
        messages.warn(format!("{text:?} is not a number such as 1.5 or 2e-3, up to 1e100"));
    }
    number
}

/// Like [`number_field`], for a mass or a length.
pub fn amount_field(
    ui: &mut Ui,
    id: impl Hash,
    value: f64,
    width: f32,
    messages: &mut Messages,
) -> Option<f64> {
    let number = number_field(ui, id, value, width, messages)?;
    if number < 0.0 {
        messages.warn(format!("this must be 0 or more, not {number}"));
    }
    (number >= 0.0).then_some(number)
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
