use macroquad::miniquad::{EventHandler, KeyMods};
use reprise_viewer::tools::controls::{Controls, Key, KeyCode};
use reprise_viewer::tools::window_events::EventQueue;

/// What the scene gets from one press, and whether that is with Ctrl.
fn press(key: KeyCode, character: char, [ctrl, alt]: [bool; 2]) -> Vec<(Key, bool)> {
    let (mut queue, mut controls) = (EventQueue::default(), Controls::default());
    let modifiers = KeyMods { ctrl, alt, ..KeyMods::default() };
    if cfg!(target_os = "linux") {
        queue.char_event(character, modifiers, false);
    }
    queue.key_down_event(key, modifiers, false);
    if !cfg!(target_os = "linux") {
        queue.char_event(character, modifiers, false);
    }
    let frame = |_| {
        controls.take(&mut queue, |_| true, false);
        controls.keys.iter().map(|&(key, _)| (key, controls.ctrl)).collect::<Vec<_>>()
    };
    (0..3).flat_map(frame).collect()
}

#[test]
fn a_key_is_known_by_what_it_types() {
    const PLAIN: [bool; 2] = [false; 2];
    for (key, character, modifiers, expected) in [
        // German: the keys of ß, 8 with AltGr as Windows reports it, and Ctrl+Z as Windows types it.
        (KeyCode::Unknown, '?', PLAIN, Some((Key::Char('?'), false))),
        (KeyCode::Key8, '[', [true, true], Some((Key::Char('['), false))),
        (KeyCode::Y, '\u{1a}', [true, false], Some((Key::Char('z'), true))),
        // French: the key of 2, with and without Shift.
        (KeyCode::Key2, '2', PLAIN, Some((Key::Char('2'), false))),
        (KeyCode::Key2, 'é', PLAIN, None),
        // Russian, Caps Lock, and a key with a name.
        (KeyCode::T, 'е', PLAIN, Some((Key::Char('t'), false))),
        (KeyCode::T, 'T', PLAIN, Some((Key::Char('t'), false))),
        (KeyCode::Space, ' ', PLAIN, Some((Key::Named(KeyCode::Space), false))),
    ] {
        assert_eq!(press(key, character, modifiers), Vec::from_iter(expected), "{character:?}");
    }
}
