//! Reading and writing scenarios.

use proptest::prelude::*;
use reprise_formats::scenario::{Input, Integrator, Rules, Scenario};

pub const EVERY_KEY: &str = include_str!("every_key.toml");

fn refusal(text: &str) -> String {
    Scenario::parse(text).expect_err(text).to_string()
}

#[test]
fn a_scenario_with_every_key_survives_a_round_trip() {
    // These cannot be combined with all the others.
    let heated = Scenario::parse(
        "boundary = { size = 1, temperature = 2 }\ncollisions = {}
         thermostat = { temperature = 2, rate = 3 }\ngroup = [{ count = 20, packing = 0.1 }]
         growth = { rate = 0.1, until_packing = 0.5, until_pressure = 100 }",
    )
    .unwrap();
    assert_eq!(format!("{:?}", Scenario::parse(&heated.to_toml()).unwrap()), format!("{heated:?}"));

    let scenario = Scenario::parse(EVERY_KEY).unwrap();
    let text = scenario.to_toml();
    let again = Scenario::parse(&text).unwrap();
    // Debug output tells -0.0 from 0.0.
    assert_eq!(format!("{again:?}"), format!("{scenario:?}"));
    assert_eq!(again.to_toml(), text);
    assert_eq!(scenario.groups[4].listed()[0].name.as_deref(), Some("=a,\"b"));

    assert_eq!(Rules::parse(&scenario.rules.to_toml(3), 3).unwrap(), scenario.rules);
    let inputs: String = scenario.inputs.iter().map(|input| input.to_toml(3)).collect();
    assert_eq!(Input::parse_list(&inputs, 3).unwrap(), scenario.inputs);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_float_and_name_come_back_exactly(x in any::<f64>(), name in "(?s).{1,12}") {
        prop_assume!(x.abs() <= 1e100);
        let mut scenario = Scenario::parse("[[body]]").unwrap();
        scenario.bodies[0].velocity[1] = x;
        scenario.bodies[0].name = Some(name.clone());
        let body = Scenario::parse(&scenario.to_toml()).unwrap().bodies.remove(0);
        prop_assert_eq!((body.velocity[1].to_bits(), body.name), (x.to_bits(), Some(name)));
    }
}

#[test]
fn an_empty_scenario_has_the_defaults() {
    let scenario = Scenario::parse("").unwrap();
    assert_eq!((scenario.dimensions, scenario.seed), (3, 0));
    assert_eq!(scenario.run.integrator, Integrator::Leapfrog);
    assert!(scenario.rules.species_names().eq(["default"]));
    let life = Scenario::parse("run.dt = 1\n[life]").unwrap();
    assert_eq!(life.run.integrator, Integrator::Euler);
}

#[test]
fn an_error_names_the_file_the_line_and_the_nearest_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my orbit é.toml");
    std::fs::write(&path, "\u{feff}[[body]]\r\nmass = 1\r\n\r\n[[body]]\r\nraduis = 2\r\n")
        .unwrap();
    assert_eq!(
        Scenario::load(&path, &[]).unwrap_err().to_string(),
        format!("{}:5: unknown key \"raduis\"; did you mean \"radius\"?", path.display())
    );
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let input = |rest: &str| format!("[[body]]\nname = 'ball'\n[[input]]\ntime = 1\n{rest}");
    let cases: &[(&str, &str)] = &[
        ("\n[collision]", "2: unknown key \"collision\"; did you mean \"collisions\"?"),
        ("[run]\nDuration = 1", "2: unknown key \"Duration\"; did you mean \"duration\"?"),
        ("[run]\nduration = '10'", "2: run.duration must be a number, not the text \"10\""),
        ("[run]\nduration = 1,5", "2: "),
        ("[run]\ndt = 0", "2: run.dt must be above 0, not 0"),
        ("[run]\ndt = nan", "2: run.dt must be a number between"),
        ("[run]\nintegrator = 'leapfrg'", "2: unknown integrator \"leapfrg\"; did you mean"),
        ("dimensions = 5", "1: dimensions must be a whole number from 2 to 4, not 5"),
        ("[body]\nmass = 1", "1: body is a list of tables: start each with [[body]]"),
        ("[[body]]\nposition = [1, 2]", "2: body.0.position must be a list of 3 numbers"),
        ("[[body]]\nspecies = 'defualt'", "2: unknown species \"defualt\"; did you mean"),
        ("[[body]]\nfixed = true\nvelocity = [1, 0, 0]", "3: body.0.velocity must be zero"),
        ("[collisions]\n[[body]]\nmass = 0", "3: body.0.mass must be above 0 where bodies bounce"),
        ("[collisions]\nrestitution = 1.5", "2: collisions.restitution must be from 0 to 1"),
        ("\n[[zone]]\nradius = 1", "2: zone.0.position is missing"),
        ("[[group]]\ncount = 5", "1: group.0 needs a region"),
        ("[[group]]\ncount = 1e9", "2: group.0.count must be a whole number from 0 to 100000000"),
        ("[[group]]\ncount = 5\nscale = 1", "3: group.0.scale is for layout = \"plummer\""),
        ("[[group]]\ncount = 5\nlayout = 'plummer'", "3: a Plummer sphere needs [gravity]"),
        ("[[group]]\nlayout = 'file'\npath = 'no.csv'", "3: cannot read no.csv"),
        ("[[species]]\nname = 'a'\n[[species]]\nname = 'a'", "4: species.1.name \"a\" is taken"),
        ("[boundary]\nradius = 1\nwalls = 'periodic'", "3: boundary.walls of a sphere must be"),
        ("\n[gravity]", "2: [gravity] acts in steps, so the run needs run.dt"),
        ("run.dt = 1\n[life]\nmatrix = [[1, 2]]", "3: life.matrix.0 must be a list of 1"),
        ("[gravity]\n[boundary]\nsize = 1\nwalls = 'periodic'", "4: periodic walls cannot be"),
        ("[life]\nradius = 0.6\n[boundary]\nsize = 1\nwalls = 'periodic'", "2: life.radius 0.6 is"),
        ("run.integrator = 'yoshida4'\n[collisions]", "2: the integrator \"yoshida4\" takes only"),
        ("run.duration = 1\nrecord.interval = 1e-9", "2: record.interval gives 1.0e9 frames"),
        (
            &input("action = 'hold'\nbody = 'bal'"),
            "6: unknown body \"bal\"; did you mean \"ball\"?",
        ),
        (&input("acton = 'hold'"), "5: unknown key \"acton\"; did you mean \"action\"?"),
        (&input("action = 'set'\nkey = 'feild'\nvalue = 1"), "6: cannot set feild: unknown key"),
        (&input("action = 'set'\nkey = 'run.dt'\nvalue = 1"), "6: cannot set run.dt: it cannot"),
        (&input("action = 'set'\nkey = 'friction.half_life'\nvalue = 1"), "6: cannot set friction"),
    ];
    for (text, start) in cases {
        let message = refusal(text);
        assert!(message.starts_with(&format!("scenario:{start}")), "{text}\n{message}");
    }
}

#[test]
fn dt_is_kept_exactly_when_the_run_has_steps() {
    let dt = |rest: &str| Scenario::parse(&format!("[run]\ndt = 0.5\n{rest}")).unwrap().run.dt;
    let drag = "[[input]]\ntime = 1\naction = 'set'\nkey = 'friction.half_life'\nvalue = 1";
    assert_eq!(dt("[collisions]\n[field]\nacceleration = [0, -1, 0]"), None);
    assert_eq!(dt("[friction]\ndeceleration = 0"), None);
    assert_eq!(dt("integrator = 'adaptive'\n[gravity]"), None);
    assert_eq!(dt("[gravity]"), Some(0.5));
    assert_eq!(dt(drag), Some(0.5));
}

#[test]
fn a_refused_input_of_a_live_session_still_parses() {
    let input = "[[input]]\ntime = 1\ninteractive = true\naction = 'set'\nkey = 'x'\nvalue = 1";
    assert_eq!(Scenario::parse(input).unwrap().inputs.len(), 1);
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(refusal(&"[[species]]\n".repeat(257)).contains("the limit is 256"));
    assert!(refusal(&format!("name = '{}'", "a".repeat(1025))).contains("limit of 1024 bytes"));
    assert!(refusal(&format!("view.a = {}", "[".repeat(100_000))).starts_with("scenario:1: "));
    assert!(refusal(&format!("[view{}]", ".a".repeat(100_000))).starts_with("scenario:1: "));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    let message = Scenario::load(file.path(), &[]).unwrap_err().to_string();
    assert!(message.ends_with("is larger than the limit of 256 MiB"), "{message}");
}
