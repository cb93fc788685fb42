//! Dotted keys, for `--set` and for the `set` input.

use reprise_formats::scenario::{Action, Matrix, Rules, Scenario, Shape, Wall};

use crate::scenario::EVERY_KEY;

fn with(text: &str, overrides: &[&str]) -> Result<Scenario, String> {
    let overrides: Vec<String> = overrides.iter().map(|&text| text.into()).collect();
    Scenario::parse_with(text, &overrides).map_err(|error| error.to_string())
}

fn during_run(assignment: &str) -> Result<Rules, String> {
    let scenario = Scenario::parse(EVERY_KEY).unwrap();
    let Ok(Action::Set { key, value }) = Action::from_assignment(assignment) else { panic!() };
    scenario.rules.with_setting(&key, &value, &scenario.run, 3).map_err(|error| error.to_string())
}

#[test]
fn overrides_reach_keys_by_name_number_and_axis() {
    let overrides = [
        "group.0.count=1e3",
        "body.sun.position.y = 7",
        "life.matrix.red.blue=0.75",
        "life.beta.1.red=0.5",
        "boundary.walls.z=remove",
        "collisions.max_bounces=none",
        "zone.corner=none",
        "name=none",
    ];
    let scenario = with(EVERY_KEY, &overrides).unwrap();
    assert_eq!((scenario.name.as_str(), scenario.groups[0].count), ("none", 1000));
    assert_eq!(scenario.bodies[0].position, [1.0, 7.0, 3.0, 0.0]);
    let Rules { life, boundary, collisions, zones, .. } = scenario.rules;
    let life = life.unwrap();
    assert_eq!(life.matrix, Matrix::Rows(vec![vec![1.0, 0.75], vec![0.2, 0.5]]));
    assert_eq!([life.beta.get(1, 0), life.beta.get(0, 1)], [0.5, 0.25]);
    assert_eq!(boundary.unwrap().walls[..3], [Wall::Reflect, Wall::Remove, Wall::Remove]);
    assert_eq!((collisions.unwrap().max_bounces, zones.len()), (None, 0));
}

#[test]
fn overrides_create_what_the_text_leaves_out() {
    let overrides =
        ["boundary.size=4", "boundary.size.x=8", "field.acceleration.y=-1", "body.0.mass=2"];
    let scenario = with("dimensions = 2", &overrides).unwrap();
    let shape = scenario.rules.boundary.unwrap().region.shape;
    assert_eq!(shape, Shape::Box { size: [8.0, 4.0, 0.0, 0.0] });
    assert_eq!(scenario.rules.field, Some([0.0, -1.0, 0.0, 0.0]));
    assert_eq!(scenario.bodies[0].mass, Some(2.0));
}

#[test]
fn an_entry_of_a_generated_matrix_is_set_at_the_start() {
    let text = "run.dt = 1\n[life]\n[[species]]\nname = 'a.b'";
    let scenario = with(text, &["life.matrix.\"a.b\".0=1"]).unwrap();
    assert!(matches!(scenario.inputs[..], [ref input] if input.time == 0.0));
    assert!(with(text, &["life.matrix.c.0=1"]).unwrap_err().starts_with("life.matrix.c.0=1: "));
}

#[test]
fn a_bad_override_is_blamed_and_not_the_file() {
    for (assignment, reason) in [
        ("life.strenght=1", "unknown key \"strenght\"; did you mean \"strength\"?"),
        ("lfie.strength=1", "unknown key \"lfie\"; did you mean \"life\"?"),
        ("gravty=none", "unknown key \"gravty\"; did you mean \"gravity\"?"),
        (
            "life.matrix.red.bleu=1",
            "unknown entry of life.matrix.0 \"bleu\"; did you mean \"blue\"?",
        ),
        ("group.9.count=1", "there is no group.9: group has 5 entries, counted from 0"),
        ("group.count=1", "group is a list: say which entry, as in group.0.count"),
        ("seed.a=1", "seed has no part \"a\""),
        ("run.dt=fast", "run.dt must be a number, not the text \"fast\""),
        ("run.dt", "expected KEY=VALUE, such as run.duration=10"),
    ] {
        assert_eq!(with(EVERY_KEY, &[assignment]).unwrap_err(), format!("{assignment}: {reason}"));
    }
}

#[test]
fn the_set_input_adds_changes_and_removes() {
    let added = during_run("attractor.1={ position = [0, 0, 0], strength = -1 }").unwrap();
    assert_eq!(added.attractors[1].reach, f64::INFINITY);
    assert!(during_run("attractor.0=none").unwrap().attractors.is_empty());
    assert_eq!(during_run("boundary=none").unwrap().boundary, None);
    assert_eq!(during_run("species.red.color=#123").unwrap().species[0].color, [0x11, 0x22, 0x33]);
    assert_eq!(during_run("life.matrix=chains").unwrap().life.unwrap().matrix, Matrix::Chains);
}

#[test]
fn the_set_input_refuses_what_cannot_change() {
    for (assignment, reason) in [
        ("seed=1", "cannot change during a run"),
        ("group.0.count=1", "cannot change during a run"),
        ("species.red.name=pink", "cannot be renamed"),
        ("boundary.walls=periodic", "cannot be combined with gravity"),
        ("life.beta=1", "life.beta must be above 0 and below 1"),
    ] {
        let message = during_run(assignment).unwrap_err();
        assert!(message.contains(reason), "{message}");
    }
}
