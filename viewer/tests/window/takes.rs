use reprise_formats::scenario::Action;

use crate::ROLL;
use crate::desktop::{Desktop, Image, SIDE_PANEL, TOOL_BAR, is_magenta};
use crate::live::{MAGENTA, actions, play};

/// The lanes are just above the status line, and 16 pixels high.
fn lane(from_last: u8) -> [f64; 2] {
    [500.0, 668.0 - 16.0 * f64::from(from_last)]
}

/// The magenta of a ghost's rim, which is paler.
fn is_ghost([red, green, blue]: [u8; 3]) -> bool {
    red > 150 && blue > 150 && (60..125).contains(&green) && red.abs_diff(blue) < 25
}

/// The x of the magenta in each half of the first `width` columns.
fn halves(image: &Image, width: usize) -> [Option<f64>; 2] {
    [0..width / 2, width / 2..width]
        .map(|half| image.columns(half).find(is_magenta).map(|([x, _], _)| x))
}

/// `run.bin`, and `back.bin`, in which the ball turns round at t = 1.
fn two_runs() -> Desktop {
    let desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    let turn = "input = [{ time = 1, action = 'set_body', body = 0, velocity = [-0.25, 0] }]";
    desktop.record("back.bin", &format!("{}\n{turn}", ROLL.replace("= 8", "= 6")));
    desktop
}

#[test]
fn a_throw_is_undone_whole_and_its_take_is_still_there() {
    let mut desktop = play(&format!(
        "dimensions = 2\nboundary.size = 10\nfriction.half_life = 0.01\nrun.dt = 0.01\n{MAGENTA}
         body = [{{ radius = 0.5, position = [-3, 0] }}]\nview = {{ tool = 'throw', shading = 'flat', speed = 1 }}"
    ));
    let [x, _] = desktop.ball(|_| true);
    let is_moved_by = |pixels: f64| move |[now, _]: [f64; 2]| (now - x - pixels).abs() < 30.0;
    desktop.drag(1, desktop.ball(|_| true), [150, 0]);
    desktop.xdo("sleep 0.5");
    desktop.drag(1, desktop.ball(is_moved_by(150.0)), [150, 0]);
    desktop.ball(is_moved_by(300.0));
    desktop.xdo("key space sleep 0.3 key ctrl+z");
    desktop.wait_for_message("Undone. Forked at t = ");
    desktop.ball(is_moved_by(150.0));
    desktop.xdo("key ctrl+z");
    desktop.ball(is_moved_by(0.0));
    desktop.xdo("key ctrl+z");
    desktop.wait_for_message("There is no gesture to undo");

    desktop.click(lane(2));
    desktop.wait_for_message("Showing Take 1");
    desktop.xdo("key End");
    desktop.ball(is_moved_by(300.0));
    desktop.xdo("key Next");
    desktop.wait_for_message("Showing Take 2");
    desktop.ball(is_moved_by(150.0));
    desktop.quit();

    let throws = |name| {
        actions(&desktop.verified(name))
            .iter()
            .filter(|it| matches!(it, Action::Release(_)))
            .count()
    };
    assert_eq!(
        ["game-session.bin", "game-session-fork.bin", "game-session-fork-2.bin"].map(throws),
        [2, 1, 0]
    );
}

#[test]
fn takes_are_named_found_again_and_deleted() {
    let mut desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    desktop.open("run.bin --at 2 --size 1000x700");
    desktop.xdo("key ctrl+Return");
    desktop.wait_for_message("Forked at t = 2 into run-fork.bin");
    desktop.xdo("sleep 0.5 key space");
    // The list of takes is the first thing in the side panel.
    desktop.click([820.0, 106.0]);
    desktop.xdo("type --delay 100 mine");
    desktop.xdo("key Return sleep 0.5");
    desktop.quit();
    assert!(desktop.verified("run-fork.bin").end_time() > 2.0);

    desktop.open("run.bin --at 1 --size 1000x700");
    desktop.click(lane(0));
    desktop.wait_for_message("Showing mine");
    desktop.click([966.0, 106.0]);
    desktop.click([745.0, 150.0]);
    desktop.wait_for_message("Deleted run-fork.bin");
    desktop.quit();
    assert!(!desktop.path("run-fork.bin").exists() && !desktop.path("run-takes.toml").exists());
    desktop.verified("run.bin");
}

#[test]
fn two_recordings_share_a_play_head_as_a_ghost_and_side_by_side() {
    let mut desktop = two_runs();
    desktop.open("run.bin back.bin --at 5 --size 1000x700");
    // The balls are at 2 and at -3, and the scene is left of the side panel.
    let ghost = || desktop.screen().find(is_ghost).filter(|it| it.1 > 200).map(|([x, _], _)| x);
    let ([own, _], other) =
        (desktop.ball(|[x, _]| x > 430.0), desktop.wait_for("the ghost", ghost));
    assert!(((own - 383.0) / (383.0 - other) - 2.0 / 3.0).abs() < 0.05, "{own} {other}");

    desktop.xdo("key k");
    let sides = || halves(&desktop.screen().columns(TOOL_BAR..SIDE_PANEL), SIDE_PANEL - TOOL_BAR);
    let apart = || sides().into_iter().reduce(|a, b| Some(a? - b?)).flatten();
    desktop.wait_for("both sides", || apart().filter(|&pixels| pixels > 150.0));
    desktop.xdo("key Home");
    desktop.wait_for("the same start", || apart().filter(|pixels| pixels.abs() < 3.0));
    desktop.xdo("key k");
    desktop.wait_for("one scene", || sides()[1].is_none().then_some(()));
    desktop.move_to(lane(0));
    desktop.xdo("sleep 0.3 click 3");
    desktop.wait_for_message("Comparing with back.bin");
    desktop.quit();
}

#[test]
fn pictures_and_films_have_both_takes() {
    let desktop = two_runs();
    desktop.export("run.bin back.bin --at 5 --screenshot a.png --size 400x240");
    let [own, ghost] =
        [is_magenta, is_ghost].map(|test| desktop.png("a.png").find(test).unwrap().0[0]);
    assert!((own - 240.0).abs() < 1.0 && (ghost - 140.0).abs() < 1.0, "{own} {ghost}");

    // The film ends with the shorter run. In its last frame the balls are at 2.5 and -3.125.
    desktop.export("run.bin back.bin --compare split --video f%02d.png --fps 2 --size 800x240");
    let [left, right] = halves(&desktop.png("f12.png"), 800).map(Option::unwrap);
    assert!((left - 250.0).abs() < 2.0 && (right - 137.5).abs() < 2.0, "{left} {right}");
    assert!(!desktop.path("f13.png").exists());
}

#[test]
fn the_butterfly_button_runs_both_and_saves_their_distance() {
    let mut desktop = play(
        "dimensions = 2\nboundary.size = 10\ncollisions = {}\nrecord.interval = 0.1
         group = [{ count = 40, radius = 0.4, temperature = 1 }]\nview.speed = 4",
    );
    desktop.click([30.0, 378.0]);
    desktop.wait_for_message("Comparing with Take 1");
    let frames = || {
        reprise_formats::recording::Reader::open(&desktop.path("game-session.bin"))
            .unwrap()
            .frame_count()
    };
    let at_first = frames();
    desktop.wait_for("the first take to run on", || (frames() > at_first + 120).then_some(()));
    desktop.click([964.0, 198.0]);
    desktop.wait_for_message("Saved game-session-fork-distance.csv");
    desktop.quit();

    assert!(actions(&desktop.verified("game-session.bin")).is_empty());
    assert!(matches!(
        actions(&desktop.verified("game-session-fork.bin"))[..],
        [Action::Perturb { distance: 1e-5, .. }]
    ));
    let csv = std::fs::read_to_string(desktop.path("game-session-fork-distance.csv")).unwrap();
    let rms =
        csv.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().parse::<f64>().unwrap());
    let apart: Vec<f64> = rms.filter(|&rms| rms > 0.0).collect();
    assert!((apart[0] - 1e-5).abs() < 1e-7 && apart[apart.len() - 1] > 0.1, "{csv}");
}
