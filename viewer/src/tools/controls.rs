//! The mouse and the keys, as the scene sees them in one frame. Places are in points.

use std::collections::HashSet;

use macroquad::math::DVec2;
pub use macroquad::miniquad::KeyCode;
use macroquad::miniquad::MouseButton;

use super::window_events::{EventQueue, WindowEvent, is_command};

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
