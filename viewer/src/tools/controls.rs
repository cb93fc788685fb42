//! The mouse and the keys, as the scene sees them in one frame. Places are in points.

use std::collections::{HashSet, VecDeque};

use macroquad::math::DVec2;
pub use macroquad::miniquad::KeyCode;
use macroquad::miniquad::{EventHandler, KeyMods, MouseButton};

/// What the window system reports for one notch of the wheel.
pub const WHEEL_PER_NOTCH: f32 = if cfg!(target_os = "macos") {
    10.0
} else if cfg!(windows) {
    120.0
} else {
    1.0
};

/// The keys that are known by name. Any other is known by the character that it types.
const NAMED_KEYS: [KeyCode; 12] = {
    use KeyCode::*;
    [Space, Enter, KpEnter, Backspace, Tab, Escape, Home, End, PageUp, PageDown, F1, F12]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    /// In lower case. It is the same on every layout, whichever keys it takes to type.
    Char(char),
    Named(KeyCode),
}

/// A press that moves farther than this is a drag.
const DRAG_THRESHOLD: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Button {
    pub is_down: bool,
    pub was_pressed: bool,
    pub was_released: bool,
    /// Released without having been dragged.
    pub was_clicked: bool,
    pub pressed_at: DVec2,
    pub is_dragged: bool,
}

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

#[derive(Debug, Default)]
pub struct Controls {
    pub pointer: DVec2,
    /// How far the pointer went in this frame.
    pub motion: DVec2,
    /// Whether no panel is under the pointer.
    pub is_over_scene: bool,
    pub left: Button,
    pub right: Button,
    pub middle: Button,
    pub shift: bool,
    pub ctrl: bool,
    /// A button or a key went down, over a panel too, and no drag was going on.
    pub begins_gesture: bool,
    /// Since the last frame.
    pub seconds: f64,
    /// In order, each with whether it is the repeat of a key that is held.
    pub keys: Vec<(Key, bool)>,
    held: HashSet<KeyCode>,
    wheel: f64,
    is_claimed: bool,
}

impl Controls {
    /// The same frame, with nothing pressed and the pointer off the scene.
    pub fn idle(&self) -> Self {
        Self { seconds: self.seconds, pointer: self.pointer, ..Self::default() }
    }

    /// Starts a frame. However slow frames are, a press and a release each get one of their own, so
    /// that a gesture sees the pointer where it was then.
    pub fn take(
        &mut self,
        queue: &mut EventQueue,
        is_scene: impl Fn(DVec2) -> bool,
        is_typing: bool,
    ) {
        for button in [&mut self.left, &mut self.right, &mut self.middle] {
            (button.was_pressed, button.was_released, button.was_clicked) = (false, false, false);
        }
        (self.motion, self.wheel, self.is_claimed) = (DVec2::ZERO, 0.0, false);
        self.keys.clear();
        self.begins_gesture = false;
        self.ctrl = self.is_held(KeyCode::LeftControl) || self.is_held(KeyCode::RightControl);
        while let Some(event) = queue.events.pop_front() {
            let is_press = matches!(
                event,
                WindowEvent::Pressed(_)
                    | WindowEvent::KeyDown(_, _, false)
                    | WindowEvent::Typed(_, _, false)
            );
            self.begins_gesture |= is_press && !self.left.is_down && !self.right.is_down;
            match event {
                WindowEvent::Moved(to) => self.move_to(to),
                WindowEvent::Scrolled(notches) if is_scene(self.pointer) => self.wheel += notches,
                WindowEvent::Pressed(button) if is_scene(self.pointer) => {
                    let pressed_at = self.pointer;
                    *self.button(button) = Button {
                        is_down: true,
                        was_pressed: true,
                        pressed_at,
                        ..Button::default()
                    };
                    self.motion = DVec2::ZERO;
                    break;
                }
                WindowEvent::Released(button) if self.button(button).is_down => {
                    let button = self.button(button);
                    (button.is_down, button.was_released) = (false, true);
                    button.was_clicked = !button.is_dragged;
                    break;
                }
                WindowEvent::KeyDown(key, modifiers, is_repeat) if !is_typing => {
                    self.held.insert(key);
                    if NAMED_KEYS.contains(&key) {
                        self.keys.push((Key::Named(key), is_repeat));
                        self.ctrl = is_command(modifiers);
                        break;
                    }
                }
                WindowEvent::Typed(character, modifiers, is_repeat) if !is_typing => {
                    self.keys.push((Key::Char(character), is_repeat));
                    self.ctrl = is_command(modifiers);
                    break;
                }
                WindowEvent::KeyUp(key) => drop(self.held.remove(&key)),
                _ => {}
            }
        }
        // Repeats that slow frames cannot keep up with would go on long after the key is let go.
        queue.events.retain(|event| {
            !matches!(event, WindowEvent::KeyDown(_, _, true) | WindowEvent::Typed(_, _, true))
        });
        self.shift = self.is_held(KeyCode::LeftShift) || self.is_held(KeyCode::RightShift);
        self.is_over_scene = is_scene(self.pointer);
    }

    pub fn was_pressed(&self, key: Key) -> bool {
        self.keys.contains(&(key, false))
    }

    /// Whether a letter was typed with Ctrl, or on macOS with Command.
    pub fn is_shortcut(&self, letter: char) -> bool {
        self.ctrl && self.was_pressed(Key::Char(letter))
    }

    pub fn is_held(&self, key: KeyCode) -> bool {
        self.held.contains(&key)
    }

    /// Notches away from the user. It resets them, so that a tool and the camera do not both act.
    pub fn take_wheel(&mut self) -> f64 {
        std::mem::take(&mut self.wheel)
    }

    /// Where the drag that is going on began, or else the pointer.
    pub fn drag_start(&self) -> DVec2 {
        let dragged = [self.left, self.right, self.middle]
            .into_iter()
            .find(|it| it.is_down || it.was_released);
        dragged.map_or(self.pointer, |button| button.pressed_at)
    }

    /// Keeps the camera and the selection from using the buttons in this frame.
    pub fn claim_pointer(&mut self) {
        self.is_claimed = true;
    }

    pub fn is_claimed(&self) -> bool {
        self.is_claimed
    }

    fn move_to(&mut self, place: DVec2) {
        self.motion += place - self.pointer;
        self.pointer = place;
        for button in [&mut self.left, &mut self.right, &mut self.middle] {
            button.is_dragged |=
                button.is_down && place.distance(button.pressed_at) > DRAG_THRESHOLD;
        }
    }

    fn button(&mut self, button: MouseButton) -> &mut Button {
        match button {
            MouseButton::Left => &mut self.left,
            MouseButton::Right => &mut self.right,
            MouseButton::Middle | MouseButton::Unknown => &mut self.middle,
        }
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
        self.last_key = Some(key);
        if std::mem::take(&mut self.awaits_key) {
            self.type_last_key(modifiers, is_repeat);
        }
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, is_repeat: bool) {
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
