use reprise_formats::recording::Reader;
use reprise_formats::scenario::Action;
use reprise_formats::snapshot::{Happening, RemovalCause};

use crate::ROLL;
use crate::desktop::Desktop;

pub const MAGENTA: &str = "species = [{ name = 'ball', color = '#ff00ff' }]";

pub fn play(scenario: &str) -> Desktop {
    let mut desktop = Desktop::new();
    desktop.write("game.toml", scenario);
    desktop.open("game.toml --size 1000x700");
    desktop.wait_for_message("Recording to game-session.bin");
    desktop
}

pub fn actions(reader: &Reader) -> Vec<Action> {
    reader
        .scenario()
        .unwrap()
        .inputs
        .iter()
        .filter(|input| input.interactive)
        .map(|input| input.action.clone())
        .collect()
}

fn happenings(reader: &Reader) -> Vec<Happening> {
    reader.events(0.0, f64::MAX).map(|event| event.unwrap().what).collect()
}

pub fn wait_for_event(desktop: &Desktop, test: fn(&Happening) -> bool) {
    let reader = || Reader::open(&desktop.path("game-session.bin")).unwrap();
    desktop.wait_for("an event", || happenings(&reader()).into_iter().find(test));
}

#[test]
fn bodies_are_added_while_paused_and_launched_into_a_merger() {
    let mut desktop = play(&format!(
        "dimensions = 2\nrun.dt = 0.01\ngravity = {{}}\ncollisions.mode = 'merge'\n{MAGENTA}
         body = [{{ radius = 1 }}]\nview = {{ tool = 'spawn', shading = 'flat', speed = 1 }}"
    ));
    let [x, y] = desktop.ball(|_| true);
    desktop.move_to([x, y - 220.0]);
    desktop.xdo("key space click 4 click 4");
    desktop.click([x, y - 220.0]);
    desktop.drag(3, [x - 250.0, y], [150, 0]);
    desktop.xdo("key space");
    wait_for_event(&desktop, |what| matches!(what, Happening::Merge { .. }));
    desktop.quit();

    let reader = desktop.verified("game-session.bin");
    let [Action::SpawnBody(added), Action::SpawnBody(launched)] = &actions(&reader)[..] else {
        panic!("{:?}", actions(&reader))
    };
    assert!(
        added.position[1] > 3.0
            && added.velocity == [0.0; 4]
            && (added.radius.unwrap() - 1.3225).abs() < 1e-9,
        "{added:?}"
    );
    assert!(launched.position[0] < -3.0 && launched.velocity[0] > 2.0, "{launched:?}");
    let inputs = &reader.scenario().unwrap().inputs;
    assert_eq!(inputs[0].time, inputs[1].time);
}

#[test]
fn a_ball_is_grabbed_and_thrown() {
    let mut desktop = play(&format!(
        "dimensions = 2\nboundary = {{ size = 10, restitution = 0.7 }}\nfield.acceleration = [0, -9.8]\n{MAGENTA}
         body = [{{ radius = 0.5, position = [-3, -4.5] }}]\nview = {{ tool = 'throw', shading = 'flat', speed = 1 }}"
    ));
    desktop.drag(1, desktop.ball(|_| true), [150, -300]);
    wait_for_event(&desktop, |what| matches!(what, Happening::Wall { .. }));
    desktop.quit();

    let actions = actions(&desktop.verified("game-session.bin"));
    let [
        Action::Hold(_),
        moves @ ..,
        Action::Release(_),
        Action::SetBody { velocity: Some([vx, vy, ..]), .. },
    ] = &actions[..]
    else {
        panic!("{actions:?}")
    };
    assert!(
        (1..=11).contains(&moves.len()) && *vx > 0.0 && (vy / vx - 2.0).abs() < 0.1,
        "{actions:?}"
    );
}

#[test]
fn a_shot_pots_the_last_ball_and_a_moving_cue_ball_cannot_be_struck() {
    let mut desktop = play(
        "dimensions = 2\nrun.dt = 0.005\nboundary.size = 1\ncollisions = {}\nfriction.deceleration = 0.002
         species = [{ name = 'white', color = '#ff00ff', radius = 0.03 }, { name = 'red', radius = 0.03, points = 10 }]
         body = [{ name = 'white', position = [-0.1, 0.3] }, { species = 'red', position = [0.1, 0.3], mass = 1.1 }]
         zone = [{ position = [0.5, 0.3], radius = 0.1 }]
         view = { tool = 'cue', cue = 'white', shading = 'flat', speed = 1 }",
    );
    let [x, y] = desktop.ball(|_| true);
    desktop.drag(1, [x, y], [-150, 0]);
    desktop.wait_for_message("Table cleared: 10 points");
    desktop.xdo("key space sleep 0.5");
    desktop.drag(1, desktop.ball(|_| true), [-100, 0]);
    desktop.quit();

    let reader = desktop.verified("game-session.bin");
    let potted = Happening::Remove { body: reprise_sim::BodyId(1), cause: RemovalCause::Zone(0) };
    assert!(
        actions(&reader).len() == 1 && happenings(&reader).contains(&potted),
        "{:?}",
        actions(&reader)
    );
}

#[test]
fn life_is_changed_with_keys_the_brush_and_the_matrix() {
    let mut desktop = play(
        "dimensions = 2\nrun.dt = 0.02\nboundary = { size = 1, walls = 'periodic' }\nfriction.half_life = 0.04
         life = { radius = 0.1, matrix = [[0, 1], [0, 0]] }\nspecies = [{ name = 'a' }, { name = 'b' }]
         group = [{ count = 300 }]\nview = { tool = 'brush', speed = 1 }",
    );
    let (cell, _) =
        desktop.wait_for("the matrix", || desktop.screen().find(|pixel| pixel == [40, 140, 235]));
    desktop.drag(1, cell, [-50, 0]);
    desktop.click([300.0, 300.0]);
    desktop.xdo("key r p b sleep 1");
    desktop.quit();

    let reader = desktop.verified("game-session.bin");
    let word = |action: &Action| match action {
        Action::Set { key, .. } => key.clone(),
        Action::SpawnGroup(_) => "spawn".into(),
        other => format!("{other:?}"),
    };
    let mut words: Vec<String> = actions(&reader).iter().map(word).collect();
    words.dedup();
    assert_eq!(words, ["life.matrix.0.1", "spawn", "life.matrix", "Scatter", "boundary.walls"]);
    let drags =
        reader.scenario().unwrap().inputs.iter().filter(|input| word(&input.action) == words[0]);
    assert!(drags.map(|input| input.time).is_sorted_by(|a, b| a < b));
}

#[test]
fn acting_in_the_past_forks_and_leaves_the_original_whole() {
    let mut desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    let before = std::fs::read(desktop.path("run.bin")).unwrap();
    desktop.open("run.bin --at 2.5 --size 1000x700");
    desktop.ball(|[x, _]| x > 345.0);
    desktop.xdo("key p");
    desktop.wait_for_message("Forked at t = 2.5 into run-fork.bin");
    desktop.xdo("key space sleep 1 key space Home period sleep 1 key b");
    desktop.wait_for_message("Forked at t = 1 into run-fork-2.bin");
    desktop.quit();

    assert!(std::fs::read(desktop.path("run.bin")).unwrap() == before);
    assert_eq!(actions(&desktop.verified("run-fork.bin")), [Action::Scatter]);
    assert!(matches!(actions(&desktop.verified("run-fork-2.bin"))[..], [Action::Set { .. }]));
}

#[test]
fn a_killed_session_keeps_its_inputs_and_continues() {
    let mut desktop = play(&ROLL.replace("record.interval = 1", ""));
    desktop.xdo("key p");
    wait_for_event(&desktop, |what| matches!(what, Happening::Input { .. }));
    desktop.kill();
    let killed_at = Reader::open(&desktop.path("game-session.bin")).unwrap().end_time();

    desktop.open("game-session.bin --live --size 1000x700");
    desktop.wait_for_message("Continuing game-session.bin");
    desktop.xdo("sleep 1");
    desktop.quit();
    let reader = desktop.verified("game-session.bin");
    assert!(actions(&reader) == [Action::Scatter] && reader.end_time() > killed_at);
}
