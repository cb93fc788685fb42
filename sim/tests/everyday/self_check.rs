//! A run says when it should not be trusted, and is silent otherwise.

use reprise_sim::{BodyId, Concern, Machine, Observer, Output, Recording, Scenario, Session};
use reprise_sim::{Subscription, Warning};

use crate::rest::{cooling_gas, ring};
use crate::support::{assert_near, events_until, ledger_total, start, try_start};

/// Collects warnings, and interrupts a run that crawls.
#[derive(Default)]
struct Warnings(Vec<Warning>);

impl Observer for Warnings {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        self.0.push(warning.clone());
    }

    fn keep_going(&mut self, _: f64) -> bool {
        !matches!(self.0.last(), Some(Warning::Suspect { concern: Concern::Crawl, .. }))
    }
}

fn warnings(text: &str, until: f64) -> Vec<Warning> {
    let mut warnings = Warnings::default();
    start(text).advance_with(until, &mut warnings).unwrap();
    warnings.0
}

/// Checks that this is the only warning, and returns its time and bodies.
#[track_caller]
fn only(warnings: &[Warning], expected: Concern, words: &str) -> (f64, Vec<u32>) {
    let [Warning::Suspect { concern, time, bodies, reason, .. }] = warnings else {
        panic!("{warnings:?}")
    };
    assert!(*concern == expected && reason.contains(words), "{warnings:?}");
    (*time, bodies.iter().map(|&BodyId(id)| id).collect())
}

/// Two Earths that pass at three times their contact distance.
fn flyby(run: &str) -> String {
    format!(
        "run = {{ duration = 0.4, {run} }}
         gravity.g = 'au-year-sun'
         body = [{{ mass = 3e-6 }}, {{ mass = 3e-6, position = [-0.02, 0.0022, 0], velocity = [0.2, 0, 0] }}]"
    )
}

fn comet(dt: f64) -> String {
    format!(
        "run.dt = {dt}
         gravity = {{}}
         collisions.mode = 'merge'
         body = [{{ radius = 0.005 }}, {{ mass = 0, orbit = {{ primary = 0, a = 1, e = 0.9951, anomaly = 180 }} }}]"
    )
}

#[test]
fn a_step_too_long_for_a_flyby_is_named_by_every_fixed_integrator() {
    for integrator in ["euler", "leapfrog", "yoshida4"] {
        let scene = |dt: f64| flyby(&format!("dt = {dt}, integrator = '{integrator}'"));
        let (time, bodies) = only(&warnings(&scene(0.004), 0.4), Concern::LongStep, "run.dt");
        assert_eq!(bodies, [0, 1]);
        assert_near(time, 0.08, 0.02);
        assert_eq!(warnings(&scene(2e-5), 0.4), []);
    }
}

#[test]
fn the_step_that_is_advised_is_short_enough() {
    let said = warnings(&flyby("dt = 0.004"), 0.4)[0].to_string();
    let advised = said.split("under ").nth(1).unwrap().split(',').next().unwrap();
    let mut run = start(&flyby(&format!("dt = {advised}")));
    let energy = ledger_total(&mut run);
    run.advance(0.4).unwrap();
    assert_eq!(run.warnings(), []);
    assert_near(ledger_total(&mut run) / energy, 1.0, 1e-6);
}

#[test]
fn a_test_particle_that_is_stepped_past_its_star_is_named_at_any_phase_of_the_steps() {
    for dt in (0..8).map(|step| 1e-3 + 1.3e-7 * f64::from(step) * 3.0) {
        let (time, bodies) = only(&warnings(&comet(dt), 4.0), Concern::LongStep, "too long");
        assert_eq!(bodies, [0, 1]);
        assert_near(time, std::f64::consts::PI, 0.01);
    }
    let mut resolved = start(&comet(1e-5));
    resolved.advance(4.0).unwrap();
    assert_eq!((resolved.warnings(), resolved.snapshot().len()), (&[][..], 1));
}

#[test]
fn a_step_too_long_for_an_attractor_is_named() {
    let text = "run.dt = 0.01
        attractor = [{ position = [0, 0, 0], strength = 1 }]
        body = [{ position = [1, 0, 0], velocity = [0, 0.1, 0] }]";
    assert_eq!(only(&warnings(text, 2.0), Concern::LongStep, "attractor.0").1, [0]);
}

#[test]
fn a_ledger_that_drifts_is_reported_by_run_resume_and_verify() {
    let (folder, machine) = (tempfile::tempdir().unwrap(), Machine::new(Some(1)).unwrap());
    let path = folder.path().join("run.bin");
    let drifts = |act: &dyn Fn(&mut Warnings)| {
        let mut warnings = Warnings::default();
        act(&mut warnings);
        let is_drift =
            |it: &&Warning| matches!(it, Warning::Suspect { concern: Concern::EnergyDrift, .. });
        warnings.0.iter().filter(is_drift).count()
    };
    for (run, expected) in [("dt = 0.004", 1), ("integrator = 'adaptive'", 0)] {
        let scenario = Scenario::parse(&flyby(run)).unwrap();
        let start = || Session::start(&scenario, &Output::new(&path), &machine).unwrap();
        let resume = || Session::resume(&path, Some(0.5), &machine).unwrap();
        let open = || Recording::open(&path).unwrap();
        assert_eq!(drifts(&|it| _ = start().run(it).unwrap()), expected);
        assert_eq!(drifts(&|it| _ = resume().run(it).unwrap()), expected);
        assert_eq!(drifts(&|it| _ = open().verify(&machine, it).unwrap()), expected);
        assert_near(
            open().energy_error().unwrap(),
            39.0 * expected as f64,
            1e-12 + expected as f64,
        );
    }
}

#[test]
fn a_rest_speed_that_drives_the_motion_is_named() {
    assert_eq!(only(&warnings(&ring(1, 0.5, ""), 40.0), Concern::RestRules, "newest").1, [1, 2]);
    assert_eq!(warnings(&ring(2, 0.5, ""), 40.0), []);
    let mut gas = start(&cooling_gas("collisions = { restitution = 0.9, rest_speed = 2e-3 }"));
    (1..=10).for_each(|frame| gas.advance(100.0 * f64::from(frame)).unwrap());
    assert_eq!(gas.warnings(), []);
    (1..=100).for_each(|frame| gas.advance(1000.0 * f64::from(frame)).unwrap());
    only(gas.warnings(), Concern::RestRules, "lower collisions.rest_speed");
}

#[test]
fn a_rest_speed_that_only_holds_up_a_pile_is_not() {
    let text = "dimensions = 2
        boundary = { size = [6, 30], restitution = 0.3 }
        field.acceleration = [0, -9.8]
        collisions = { restitution = 0.3, rest_speed = 0.2 }
        group = [{ count = 60, radius = [0.4, 0.5] }]";
    let mut pile = start(text);
    (1..=60).for_each(|frame| pile.advance(0.1 * f64::from(frame)).unwrap());
    assert!(pile.work() > 50_000 && pile.warnings().is_empty(), "{:?}", pile.warnings());
}

#[test]
fn circles_jammed_to_twelve_digits_are_named_as_the_cause_of_a_crawl() {
    let circle = |index: i32| {
        let (sin, cos) = libm::sincos(f64::from(index) * std::f64::consts::FRAC_PI_3);
        let position = [cos, sin].map(|x| 2.0 * x * (1.0 + 1e-12));
        format!("{{ radius = 1, position = {position:?}, velocity = [{}, {sin}] }},", 0.3 - cos)
    };
    let text = format!(
        "dimensions = 2
         run.duration = 1
         collisions = {{}}
         boundary = {{ shape = 'sphere', radius = 3.000000000004 }}
         body = [{{ radius = 1 }}, {}]",
        (0..6).map(circle).collect::<String>()
    );
    let (time, bodies) = only(&warnings(&text, 1.0), Concern::Crawl, "jammed");
    assert!(time < 1e-5 && bodies.len() > 1, "{time} {bodies:?}");
}

#[test]
fn a_tight_binary_is_named_as_the_cause_of_a_crawl() {
    let text = "run.integrator = 'adaptive'
        gravity = {}
        body = [{ position = [5, 0, 0] }, {}, { orbit = { primary = 1, a = 1e-7 } }]";
    assert_eq!(only(&warnings(text, 1.0), Concern::Crawl, "more steps").1, [1, 2]);
}

#[test]
fn a_body_wedged_between_walls_is_named() {
    let slit = |width: f64| {
        format!(
            "boundary = {{ size = [{width}, 8, 8], walls = ['reflect', 'periodic', 'periodic'] }}
             body = [{{ radius = 0.2 }}, {{ radius = 0.5, velocity = [1, 1, 0] }}]"
        )
    };
    assert_eq!(only(&warnings(&slit(1.0), 1.0), Concern::Wedged, "along x"), (0.0, vec![1]));
    assert_eq!(warnings(&slit(1.001), 1.0), []);
}

#[test]
fn a_sun_that_drifts_into_the_wall_is_named_and_centering_keeps_it_in_place() {
    let system = |center: bool| {
        format!(
            "run.dt = 0.1
             gravity = {{ g = 'au-year-sun', center = {center} }}
             boundary = {{ shape = 'sphere', radius = 10, walls = 'remove' }}
             body = [{{ mass = 1 }}, {{ mass = 1e-2, orbit = {{ primary = 0, a = 5.2 }} }}]"
        )
    };
    assert_eq!(only(&warnings(&system(false), 5e3), Concern::HeaviestRemoved, "center").1, [0]);
    let mut centered = start(&system(true));
    assert_near(centered.snapshot().position(0)[0], -0.052 / 1.01, 1e-15);
    assert_eq!(events_until(&mut centered, 5e3), []);
    centered.stats().momentum.into_iter().for_each(|part| assert_near(part, 0.0, 1e-13));
}

#[test]
fn centering_is_refused_where_it_has_no_meaning() {
    for (bodies, words) in [
        ("{ fixed = true }", "is fixed"),
        ("{ held = true }", "held"),
        ("{ mass = 0 }", "no body has mass"),
    ] {
        let text = format!("run.dt = 1\ngravity.center = true\nbody = [{bodies}]");
        let message = try_start(&text).err().unwrap().to_string();
        assert!(message.contains("gravity.center") && message.contains(words), "{message}");
    }
    let later = "run.dt = 1\ngravity = {}
        input = [{ time = 1, action = 'set', key = 'gravity.center', value = true }]";
    assert!(warnings(later, 2.0)[0].to_string().contains("only at the start"));
}

#[test]
fn inputs_that_do_less_than_they_seem_to_are_named() {
    let species = |name: &str| {
        format!(
            "species = [{{ name = 'a' }}, {{ name = 'b' }}]
             body = [{{}}]
             input = [{{ time = 1, action = 'set', key = 'species.{name}.radius', value = 0.6 }}]"
        )
    };
    only(&warnings(&species("a"), 2.0), Concern::BodiesUnchanged, "radius of species \"a\"");
    assert_eq!(warnings(&species("b"), 2.0), []);
    let repeats = |every: f64| {
        format!(
            "run.dt = 0.1\nfriction.half_life = 1
             input = [{{ time = 0, every = {every}, action = 'spawn' }}]"
        )
    };
    only(&warnings(&repeats(0.01), 1.0), Concern::DroppedRepeats, "every 0.01");
    assert_eq!(warnings(&repeats(0.1), 1.0), []);
}

#[test]
fn energy_that_comes_and_goes_again_leaves_an_empty_ledger() {
    let mut run = start(
        "zone = [{ position = [1, 0, 0], radius = 0.9 }]
         input = [{ time = 0, action = 'spawn', mass = 9.9e-26, velocity = [2000.0000000000002, 1000.0000000000001, 0] }]",
    );
    assert_eq!(events_until(&mut run, 1.0).len(), 3);
    assert_eq!(run.stats().dissipated, Some(0.0));
}
