//! The keys that act on a scene.

use reprise_formats::scenario::Action;

use super::Player;
use crate::comparison::Layout;
use crate::export::obj::Style;
use crate::state::ViewerState;
use crate::takes::Command;
use crate::tools::controls::{Key, KeyCode};
use crate::tools::{life, navigate};
use crate::ui::Request;

impl Player {
    pub(super) fn press(&mut self, key: Key, is_repeat: bool, has_ctrl: bool) {
        use Key::{Char, Named};
        let Self {
            state: ViewerState { scene, playback, live, messages, takes, comparison, layout, .. },
            panels,
            requests,
            ..
        } = self;
        if has_ctrl {
            match key {
                _ if is_repeat => {}
                Char('z') => takes.push(Command::Undo),
                Named(KeyCode::Enter | KeyCode::KpEnter) => takes.push(Command::ContinueFromHere),
                Char('s') => requests.push(Request::Keep),
                Char('c') => life::copy_matrix(scene, messages),
                Char('v') => life::paste_matrix(scene, &mut live.inputs(playback), messages),
                _ => {}
            }
            return;
        }
        if key == Char('.') {
            live.step_if_live(playback);
        }
        match key {
            _ if is_repeat => {}
            Char('f') => panels.are_shown = !panels.are_shown,
            Char('?' | '/') | Named(KeyCode::F1) => panels.has_help = !panels.has_help,
            Named(KeyCode::Escape) => panels.has_help = false,
            Char('o') => requests.push(Request::Obj(Style::of(&scene.view))),
            Named(KeyCode::F12) => requests.push(Request::Screenshot),
            Named(KeyCode::PageUp | KeyCode::PageDown) => {
                takes.push(Command::Step(key == Named(KeyCode::PageUp)))
            }
            Char('n') => takes.push(Command::Butterfly),
            Char('k') if comparison.is_none() => {
                *layout = Layout::Ghost;
                takes.push(Command::CompareWithLast);
            }
            Char('k') if *layout == Layout::Ghost => *layout = Layout::Split,
            Char('k') => takes.push(Command::StopComparing),
            Char('r') => {
                life::generate_matrix("random", scene, &mut live.inputs(playback), messages)
            }
            Char('p') => live.inputs(playback).act(Action::Scatter),
            Char('b') => life::toggle_border(scene, &mut live.inputs(playback)),
            _ => {}
        }
        navigate::press(scene, playback, key, is_repeat);
    }
}
