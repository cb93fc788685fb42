use reprise_formats::scenario::{Action, BodyRef};
use reprise_formats::snapshot::Happening;
use reprise_sim::Machine;
use reprise_sim::replay::Replay;

use crate::desktop::tool;
use crate::live::{MAGENTA, actions, play, wait_for_event};

// In a box with a few balls.
const SELECT: u8 = 0;
const SPAWN: u8 = 1;
const ERASE: u8 = 4;

#[test]
fn a_ball_slides_down_a_ramp_that_is_drawn_and_falls_once_it_is_erased() {
    let mut desktop = play(
        "dimensions = 2\nboundary = { size = [16, 10], restitution = 0 }\nfield.acceleration = [0, -9.8]
         species = [{ name = 'ball', radius = 0.25 }]\nview = { tool = 'wall', speed = 1 }",
    );
    desktop.xdo("keydown shift");
    desktop.drag(1, [120.0, 200.0], [400, 220]);
    desktop.xdo("keyup shift");
    desktop.click(tool(SPAWN));
    desktop.click([150.0, 170.0]);
    wait_for_event(&desktop, |what| matches!(what, Happening::Wall { .. }));
    desktop.click(tool(ERASE));
    desktop.click([320.0, 315.0]);
    desktop.quit();

    let reader = desktop.verified("game-session.bin");
    let [Action::Set { key: drawn, .. }, Action::SpawnBody(_), Action::Set { key, value }] =
        &actions(&reader)[..]
    else {
        panic!("{:?}", actions(&reader))
    };
    assert_eq!((&**drawn, &**key, value.as_str()), ("wall.drawn 1", "wall.drawn 1", Some("none")));
    let mut events = reader.events(0.0, f64::MAX).flatten();
    let landing = events
        .find(|it| matches!(it.what, Happening::MeshWall { .. } | Happening::Rest { .. }))
        .unwrap();
    let mut replay =
        Replay::at(&reader, landing.time + 0.2, &Machine::new(Some(1)).unwrap()).unwrap();
    // Shift has made the slope 30 degrees.
    let [x, y, ..] = replay.simulation_mut().accelerations().unwrap()[0];
    assert!((x.hypot(y) - 4.9).abs() < 1e-9, "{x} {y}");
}

#[test]
fn a_body_takes_typed_values_and_is_erased() {
    let mut desktop = play(&format!(
        "dimensions = 2\nboundary.size = 10\n{MAGENTA}\nbody = [{{ radius = 1 }}]
         view = {{ tool = 'ruler', shading = 'flat', speed = 1 }}"
    ));
    desktop.xdo("key space");
    desktop.click(tool(SELECT));
    desktop.click(desktop.ball(|_| true));
    // Tab goes from the mass to the radius, and on through the position to the velocity.
    desktop.click([790.0, 106.0]);
    for text in ["2.5", "0.5", "", "", "x", "-3"] {
        desktop.xdo(&format!("type --delay 100 -- {text}"));
        desktop.xdo(if text == "-3" { "key Return sleep 0.4" } else { "key Tab sleep 0.4" });
    }
    desktop.wait_for_message("\"x\" is not a number");
    desktop.click(tool(ERASE));
    desktop.click(desktop.ball(|_| true));
    desktop.quit();

    let body = BodyRef::Id(reprise_sim::BodyId(0));
    let set = |mass, radius, velocity| Action::SetBody {
        body: body.clone(),
        position: None,
        velocity,
        mass,
        radius,
    };
    assert_eq!(
        actions(&desktop.verified("game-session.bin")),
        [
            set(Some(2.5), None, None),
            set(None, Some(0.5), None),
            set(None, None, Some([0.0, -3.0, 0.0, 0.0])),
            Action::RemoveBody(body.clone())
        ]
    );
}

#[test]
fn a_matrix_is_copied_and_pasted_back() {
    let mut desktop = play(
        "dimensions = 2\nrun.dt = 0.02\nboundary.size = 1\nlife.matrix = [[0.125, 1], [0, -0.5]]
         species = [{ name = 'a' }, { name = 'b' }]\ngroup = [{ count = 20 }]",
    );
    // Held as long as a hand holds them.
    desktop.xdo("keydown ctrl keydown c sleep 0.3 keyup c keyup ctrl");
    desktop.wait_for_message("Copied the matrix");
    desktop.xdo("key r sleep 0.5 key ctrl+v sleep 0.5");
    desktop.quit();
    let reader = desktop.verified("game-session.bin");
    let life = |frame| reader.rules_at(frame).unwrap().life;
    assert!(
        actions(&reader).len() == 2 && life(reader.frame_count() - 1) == life(0),
        "{:?}",
        actions(&reader)
    );
}
