use reprise_formats::recording::Reader;
use reprise_formats::scenario::Action;
use reprise_sim::Scenario;
use reprise_sim::replay::verify;
use reprise_sim::session::Output;
use reprise_viewer::export::settings::write_scenario;
use reprise_viewer::job::block_on;
use reprise_viewer::live::queue::{Gesture, GestureQueue};
use reprise_viewer::load::ScenarioSource;
use reprise_viewer::state::ViewerState;
use reprise_viewer::tools::life::{set, toggle_border};
use tempfile::TempDir;

use super::{machine, play_until};

const LIFE: &str = "
    run.dt = 0.02
    boundary = { size = 1, walls = 'periodic' }
    life = { radius = 0.1, matrix = 'random' }
    group = [{ count = 200 }]
    view.speed = 20";

#[test]
fn a_drag_makes_one_input_a_step_and_keeps_its_place_in_the_order() {
    let drag = |value: f64, is_last| Gesture::Adjust {
        what: "beta".into(),
        action: set("life.beta", value),
        is_last,
    };
    let mut queue = GestureQueue::default();
    [0.1, 0.2].into_iter().for_each(|value| queue.push(drag(value, false)));
    assert_eq!(queue.pop(1.0, true), None);
    assert_eq!(queue.pop(1.0, false), Some((set("life.beta", 0.2), false)));
    let follow = Gesture::Follow(set("attractor", "none"));
    [drag(0.3, false), drag(0.4, true), Gesture::Begin, follow, Gesture::Once(Action::Scatter)]
        .into_iter()
        .for_each(|gesture| queue.push(gesture));
    assert_eq!(queue.pop(1.0, false), None);
    assert_eq!(
        [(); 4].map(|()| queue.pop(2.0, false)),
        [
            Some((set("life.beta", 0.4), true)),
            Some((set("attractor", "none"), true)),
            Some((Action::Scatter, false)),
            None
        ]
    );
}

pub fn start(folder: &TempDir) -> ViewerState {
    let output = Output::new(folder.path().join("life.bin"));
    let scenario = Scenario::parse(LIFE).unwrap();
    let mut state = block_on(ViewerState::start_live(
        ScenarioSource::Parsed(scenario.into()),
        &output,
        &machine(),
    ))
    .unwrap();
    play_until(&mut state, |state| state.scene.frame().time() > 0.5);
    state
}

#[test]
fn a_refused_value_is_a_message_and_the_session_goes_on() {
    let folder = TempDir::new().unwrap();
    let mut state = start(&folder);
    state.live.inputs(&mut state.playback).act(set("life.radius", 0.9));
    play_until(&mut state, |state| state.messages.current().any(|message| message.is_warning));

    for period in [0.0, 1.0] {
        toggle_border(&state.scene, &mut state.live.inputs(&mut state.playback));
        play_until(&mut state, |state| state.scene.frame().rules.periods()[0] == period);
    }
    block_on(state.live.finish()).unwrap();
    verify(&Reader::open(&folder.path().join("life.bin")).unwrap(), &machine(), &mut ()).unwrap();
}

#[test]
fn a_saved_scenario_has_the_present_settings() {
    let folder = TempDir::new().unwrap();
    let mut state = start(&folder);
    state.live.inputs(&mut state.playback).act(set("life.matrix.0.0", 0.25));
    state
        .live
        .inputs(&mut state.playback)
        .act(Action::RemoveSpecies { species: "default".into(), count: Some(50) });
    play_until(&mut state, |state| state.scene.frame().bodies.len() == 150);
    for has_current_bodies in [false, true] {
        let path = folder.path().join("shared.toml");
        write_scenario(
            &path,
            state.playback.recording(),
            state.scene.frame(),
            &state.current_view(),
            has_current_bodies,
        )
        .unwrap();
        let saved = Scenario::load(&path, &[]).unwrap();
        let bodies = reprise_sim::Simulation::new(&saved, &machine()).unwrap().snapshot();
        assert_eq!(
            (saved.rules.life.unwrap().attraction(0, 0), bodies.len(), saved.inputs.len()),
            (0.25, 150, 0)
        );
        assert_eq!(bodies.positions == state.scene.frame().bodies.positions, has_current_bodies);
    }
    block_on(state.live.finish()).unwrap();
}

#[test]
fn a_saved_scenario_is_centered_only_if_it_has_the_first_bodies() {
    let text = "run = { duration = 1, dt = 0.1 }
        gravity.center = true
        body = [{}, { mass = 0.5, orbit = { primary = 0, a = 4 } }]";
    let (folder, state) = super::state_at(text, 0.5);
    for has_current_bodies in [false, true] {
        let (path, view) = (folder.path().join("saved.toml"), state.current_view());
        let (recording, frame) = (state.playback.recording(), state.scene.frame());
        write_scenario(&path, recording, frame, &view, has_current_bodies).unwrap();
        let saved = Scenario::load(&path, &[]).unwrap();
        assert_eq!(saved.rules.gravity.unwrap().center, !has_current_bodies);
    }
}
