//! egui in the window: its input, and its drawing.

use egui::{Context, OutputCommand};
use egui_miniquad::EguiMq;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::window::dpi_scale;
use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton};

use crate::clipboard;
use crate::render::gl::with_context;
use crate::tools::window_events::{WHEEL_PER_NOTCH, is_command};
use crate::ui::theme;

pub struct EguiWindow {
    egui: EguiMq,
    subscriber: usize,
}

impl EguiWindow {
    pub fn open() -> Self {
        let egui = with_context(EguiMq::new);
        theme::apply(egui.egui_ctx());
        Self { egui, subscriber: register_input_subscriber() }
    }

    /// Lays out a frame, which egui may do twice. `show` must not draw.
    pub fn run(&mut self, mut show: impl FnMut(&Context)) {
        repeat_all_miniquad_input(self, self.subscriber);
        with_context(|gl| {
            self.egui.run(gl, |_, context| {
                context.set_pixels_per_point(dpi_scale());
                show(context);
                for command in context.output(|output| output.commands.clone()) {
                    if let OutputCommand::CopyText(text) = command {
                        clipboard::copy(text);
                    }
                }
            })
        });
    }

    pub fn draw(&mut self) {
        with_context(|gl| self.egui.draw(gl));
    }
}

/// X11 reports the modifiers as they were before a key went down or up. egui keeps what it last
/// heard, and would take Shift for held only once it had been let go.
fn after(key: KeyCode, is_down: bool, mut modifiers: KeyMods) -> KeyMods {
    match key {
        KeyCode::LeftShift | KeyCode::RightShift => modifiers.shift = is_down,
        KeyCode::LeftControl | KeyCode::RightControl => modifiers.ctrl = is_down,
        KeyCode::LeftSuper | KeyCode::RightSuper => modifiers.logo = is_down,
        KeyCode::LeftAlt => modifiers.alt = is_down,
        _ => {}
    }
    KeyMods { ctrl: modifiers.ctrl && is_command(modifiers), ..modifiers }
}

impl EventHandler for EguiWindow {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.egui.mouse_motion_event(x, y);
    }

    fn mouse_wheel_event(&mut self, x: f32, y: f32) {
        self.egui.mouse_wheel_event(x / WHEEL_PER_NOTCH, y / WHEEL_PER_NOTCH);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.egui.mouse_button_down_event(button, x, y);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.egui.mouse_button_up_event(button, x, y);
    }

    fn char_event(&mut self, character: char, _: KeyMods, _: bool) {
        self.egui.char_event(character);
    }

    fn key_down_event(&mut self, key: KeyCode, modifiers: KeyMods, _: bool) {
        self.egui.key_down_event(key, after(key, true, modifiers));
    }

    fn key_up_event(&mut self, key: KeyCode, modifiers: KeyMods) {
        self.egui.key_up_event(key, after(key, false, modifiers));
    }
}
