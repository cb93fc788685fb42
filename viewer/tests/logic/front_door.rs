use std::path::Path;

use reprise_formats::recording::Reader;
use reprise_formats::scenario::Action;
use reprise_formats::scenario::view::{Sky, Tool};
use reprise_sim::{Recording, starters};
use reprise_viewer::job::block_on;
use reprise_viewer::state::ViewerState;
use reprise_viewer::takes::Command;
use reprise_viewer::tools::Tools;
use reprise_viewer::tools::suitable::suitable;
use reprise_viewer::{gallery, load};

use super::{live, machine, play_until, record};

const BALL: &str = "boundary.size = 10\nrecord.interval = 0.1\nbody = [{ radius = 1, velocity = [1, 2, 3] }]\nview.speed = 20";

fn carry_out(state: &mut ViewerState, command: Command) {
    state.takes.push(command);
    play_until(state, |state| {
        !state.takes.is_busy() && !state.live.is_opening() && state.playback.follows_engine()
    });
}

fn play_on(state: &mut ViewerState) {
    let until = state.scene.frame().time() + 1.0;
    play_until(state, |state| state.scene.frame().time() > until);
}

fn verified(path: &Path) -> Reader {
    Recording::open(path).unwrap().verify(&machine(), &mut ()).unwrap();
    Reader::open(path).unwrap()
}

#[test]
fn every_starter_has_a_title_a_picture_and_a_line_to_try() {
    let cards = gallery::cards();
    for starter in starters::STARTERS {
        assert_eq!(
            cards.iter().filter(|card| card.starter.name == starter.name).count(),
            1,
            "{}",
            starter.name
        );
    }
    for gallery::Card { starter, title, caption, picture, .. } in cards {
        let (size, pixels) = picture.expect(starter.name);
        assert!(size == [384, 240] && pixels.iter().any(|&it| it > 150), "{}", starter.name);
        // More would take a second line at 800x600.
        assert!(
            title.starts_with(char::is_uppercase) && caption.unwrap().len() <= 56,
            "{}",
            starter.name
        );
    }
}

#[test]
fn a_scene_opens_with_its_own_tools_and_adds_its_commonest_species() {
    use Tool::*;
    for (name, tools, species) in [
        ("billiards", &[Select, Cue, Ruler][..], "red"),
        ("life-2d", &[Select, Brush, Ruler], "red"),
        ("planetesimals", &[Select, Spawn, Throw, Erase, Ruler], "rock"),
        ("empty", &[Select, Spawn, Throw, Wall, Erase, Ruler], "orange"),
    ] {
        let (_folder, mut state) = live(starters::find(name).unwrap().text);
        let added =
            &state.scene.frame().rules.species[Tools::new(&state.scene, &machine()).species];
        assert_eq!((&suitable(&state.scene)[..], &*added.name), (tools, species), "{name}");
        block_on(state.finish()).unwrap();
    }
}

#[test]
fn the_player_breaks_and_a_batch_run_breaks_by_itself() {
    let text = starters::find("billiards").unwrap().text;
    let ((_live_folder, mut state), (_folder, batch)) = (live(text), record(text));
    state.playback.timeline.is_playing = true;
    play_on(&mut state);
    assert!(state.scene.frame().bodies.velocities.iter().all(|&it| it == 0.0));
    assert!(verified(&batch).events(0.0, 2.0).count() > 15);
    block_on(state.finish()).unwrap();
}

#[test]
fn a_view_file_changes_only_its_own_keys() {
    let (folder, path) = record(
        "run.duration = 1\nview = { sky = 'day', speed = 3, camera = { span = 7, yaw = 5 } }",
    );
    let file = folder.path().join("view.toml");
    std::fs::write(&file, "[view]\ntrails = true\ncamera.yaw = 50").unwrap();
    let changes = load::view(&file).unwrap();
    let [given, mut loaded] =
        [Some(&changes), None].map(|it| ViewerState::open(&path, it, &machine()).unwrap());
    loaded.change_view(&changes);
    for ViewerState { scene, playback, .. } in [given, loaded] {
        assert_eq!(
            (scene.view.sky, scene.view.trails, playback.timeline.speed),
            (Sky::Day, true, 3.0)
        );
        assert_eq!((scene.camera.span, scene.camera.yaw), (7.0, 50.0));
    }
}

#[test]
fn a_kept_session_goes_on_in_its_new_files_with_all_its_takes() {
    let ((old, mut state), new) = (live(BALL), tempfile::tempdir().unwrap());
    state.playback.timeline.is_playing = true;
    play_on(&mut state);
    state.live.inputs(&mut state.playback).act(Action::Scatter);
    play_on(&mut state);
    carry_out(&mut state, Command::Undo);
    carry_out(&mut state, Command::CompareWithLast);
    state.takes.rename(&old.path().join("run-fork.bin"), "mine");

    let [first, fork] = ["game.bin", "game-fork.bin"].map(|name| new.path().join(name));
    carry_out(&mut state, Command::Keep(first.clone()));
    drop(old);
    assert_eq!(state.comparison.as_ref().unwrap().path(), first);
    let kept_at = state.scene.frame().time();
    play_on(&mut state);
    block_on(state.finish()).unwrap();

    assert!(
        verified(&first).scenario().unwrap().inputs.len() == 1
            && verified(&fork).end_time() > kept_at + 1.0
    );
    let reopened = ViewerState::open(&first, None, &machine()).unwrap();
    assert_eq!(reopened.takes.tree().title(&fork), "mine");
}

#[test]
fn a_session_that_cannot_be_kept_goes_on_where_it_is() {
    let (folder, mut state) = live(BALL);
    state.playback.timeline.is_playing = true;
    std::fs::write(folder.path().join("notes.txt"), "precious").unwrap();
    for name in ["notes.txt", "missing/game.bin"] {
        carry_out(&mut state, Command::Keep(folder.path().join(name)));
        assert!(state.messages.current().any(|it| it.is_warning && it.text.contains(name)));
        play_on(&mut state);
    }
    block_on(state.finish()).unwrap();
    assert_eq!(std::fs::read(folder.path().join("notes.txt")).unwrap(), b"precious");
    assert!(verified(&folder.path().join("run.bin")).end_time() > 2.0);
}
