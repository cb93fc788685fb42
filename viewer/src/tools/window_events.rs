//! The window's events, made alike on every system and keyboard layout.

use std::collections::VecDeque;

use macroquad::math::DVec2;
use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton};

/// What the window system reports for one notch of the wheel.
pub const WHEEL_PER_NOTCH: f32 = if cfg!(target_os = "macos") {
    10.0
} else if cfg!(any(windows, target_family = "wasm")) {
    120.0
} else {
    1.0
};

#[derive(Clone, Copy, Debug)]
pub enum WindowEvent {
    Moved(DVec2),
    Pressed(MouseButton),
    Released(MouseButton),
    Scrolled(f64),
    KeyDown(KeyCode, KeyMods, bool),
    KeyUp(KeyCode),
    Typed(char, KeyMods, bool),
}

/// The window's events, until a frame takes them.
#[derive(Default)]
pub struct EventQueue {
    pub pixels_per_point: f64,
    pub events: VecDeque<WindowEvent>,
    last_key: Option<KeyCode>,
    /// Its modifiers, and whether it repeated. In a browser, its character comes without them.
    last_press: (KeyMods, bool),
    /// A letter of another alphabet has been typed, and its key is not known yet.
    awaits_key: bool,
}

impl EventQueue {
    /// A layout without Latin letters, such as Russian, has them as the codes of its keys.
    fn type_last_key(&mut self, modifiers: KeyMods, is_repeat: bool) {
        let code = self.last_key.and_then(|key| char::from_u32(key as u32));
        let letter = code.filter(char::is_ascii_uppercase).map(|it| it.to_ascii_lowercase());
        self.events.extend(letter.map(|letter| WindowEvent::Typed(letter, modifiers, is_repeat)));
    }
}

/// Windows reports AltGr, which types `[` on a German layout, as Ctrl and Alt.
pub fn is_command(modifiers: KeyMods) -> bool {
    (modifiers.ctrl && !modifiers.alt) || modifiers.logo
}

impl EventHandler for EventQueue {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        let place = DVec2::new(x.into(), y.into()) / self.pixels_per_point;
        self.events.push_back(WindowEvent::Moved(place));
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        self.events.push_back(WindowEvent::Scrolled((y / WHEEL_PER_NOTCH).into()));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if button != MouseButton::Unknown {
            self.mouse_motion_event(x, y);
            self.events.push_back(WindowEvent::Pressed(button));
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _: f32, _: f32) {
        if button != MouseButton::Unknown {
            self.events.push_back(WindowEvent::Released(button));
        }
    }

    fn key_down_event(&mut self, key: KeyCode, modifiers: KeyMods, is_repeat: bool) {
        self.events.push_back(WindowEvent::KeyDown(key, modifiers, is_repeat));
        (self.last_key, self.last_press) = (Some(key), (modifiers, is_repeat));
        if std::mem::take(&mut self.awaits_key) {
            self.type_last_key(modifiers, is_repeat);
        }
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, is_repeat: bool) {
        let (modifiers, is_repeat) =
            if crate::IS_IN_BROWSER { self.last_press } else { (modifiers, is_repeat) };
        let character = match character {
            // What Windows and macOS type for Ctrl and a letter.
            '\u{1}'..='\u{1a}' if modifiers.ctrl => char::from(b'a' + character as u8 - 1),
            _ => character.to_ascii_lowercase(),
        };
        if character.is_ascii_graphic() {
            self.events.push_back(WindowEvent::Typed(character, modifiers, is_repeat));
        } else if character.is_alphabetic() && cfg!(target_os = "linux") {
            // X11 tells of the character first, and the others of the key.
            self.awaits_key = true;
        } else if character.is_alphabetic() {
            self.type_last_key(modifiers, is_repeat);
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.events.push_back(WindowEvent::KeyUp(key));
    }
}
