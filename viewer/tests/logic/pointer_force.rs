use reprise_viewer::state::ViewerState;
use reprise_viewer::takes::Command;
use reprise_viewer::tools::controls::Controls;
use reprise_viewer::tools::pointer_force::{Mode, PointerForce, without_force};
use tempfile::TempDir;

use super::eventually;
use super::gestures::start;
use super::takes::finish_and_verify;

/// Updates both as the window does, until a test passes.
fn play_until(
    state: &mut ViewerState,
    force: &mut PointerForce,
    is_done: impl Fn(&ViewerState) -> bool,
) {
    eventually(|| {
        force.update(
            &state.scene,
            &Controls::default(),
            &mut state.live.inputs(&mut state.playback),
        );
        if state.update(0.001, false) {
            force.switch_recording();
        }
        is_done(state).then_some(())
    });
}

fn attractors(state: &ViewerState) -> usize {
    state.scene.frame().rules.attractors.len()
}

fn mode(state: &mut ViewerState, force: &PointerForce) -> Mode {
    force.mode(&state.scene, &state.live.inputs(&mut state.playback))
}

/// A session in a periodic box of size 1, with the camera inside it and repelling.
fn repelling(folder: &TempDir) -> (ViewerState, PointerForce) {
    let (mut state, mut force) = (start(folder), PointerForce::default());
    state.scene.camera.zoom(20.0, state.scene.camera.viewport.center());
    force.choose(Mode::Repel, &mut state.live.inputs(&mut state.playback));
    play_until(&mut state, &mut force, |state| attractors(state) == 1);
    (state, force)
}

#[test]
fn going_back_to_where_it_was_on_shows_it_on_and_it_can_be_put_off() {
    let folder = TempDir::new().unwrap();
    let (mut state, mut force) = repelling(&folder);
    let while_on = state.scene.frame().time() + 0.3;
    play_until(&mut state, &mut force, |state| state.scene.frame().time() > while_on + 0.3);
    force.choose(Mode::Off, &mut state.live.inputs(&mut state.playback));
    play_until(&mut state, &mut force, |it| {
        attractors(it) == 0 && it.playback.recording().end_time() > while_on
    });

    state.playback.timeline.stop_at(while_on);
    play_until(&mut state, &mut force, |state| attractors(state) == 1);
    state.takes.push(Command::ContinueFromHere);
    play_until(&mut state, &mut force, |it| {
        it.takes.tree().takes().len() == 2 && it.scene.frame().time() > while_on + 1.0
    });
    assert_eq!((mode(&mut state, &force), attractors(&state)), (Mode::Repel, 1));
    assert!(without_force(&state.scene, None).rules.attractors.is_empty());
    force.choose(Mode::Off, &mut state.live.inputs(&mut state.playback));
    play_until(&mut state, &mut force, |state| attractors(state) == 0);
    finish_and_verify(&mut state);
}

#[test]
fn a_camera_outside_a_periodic_box_repels_nothing() {
    let folder = TempDir::new().unwrap();
    let (mut state, mut force) = repelling(&folder);
    let middle = state.scene.camera.viewport.center();
    for (factor, expected) in [(0.05, 0), (20.0, 1)] {
        state.scene.camera.zoom(factor, middle);
        play_until(&mut state, &mut force, |state| attractors(state) == expected);
        assert_eq!(mode(&mut state, &force), Mode::Repel);
    }
    // Its moves are no gestures, so one undo goes back to before it was put on.
    state.takes.push(Command::Undo);
    play_until(&mut state, &mut force, |state| state.takes.tree().takes().len() == 2);
    assert_eq!((mode(&mut state, &force), attractors(&state)), (Mode::Off, 0));
    assert!(!state.live.can_undo(&state.playback));
    finish_and_verify(&mut state);
}
