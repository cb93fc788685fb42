//! A run that is split into domains has the events, the state and the ledger of one thread.

use reprise_sim::{
    DomainCounts, Event, Machine, Observer, Progress, Simulation, StateView, Subscription, Tuning,
};

use crate::support::agreement::check_agreement;
use crate::support::random_scene::TestRng;
use crate::support::{events_until, gas, start, start_on};

fn machine(domains: usize, halo_scale: f64) -> Machine {
    let tuning = Tuning { domains: Some(domains), halo_scale: Some(halo_scale), broad_phase: None };
    Machine::new(Some(2)).unwrap().with_tuning(tuning)
}

/// All that a recording would hold, bit for bit.
fn stored(simulation: &Simulation) -> String {
    let bodies = simulation.stored_bodies(0..simulation.sample().body_count());
    format!("{:?} {bodies:?} {:?}", simulation.checkpoint(), simulation.warnings())
}

fn check(text: &str, duration: f64, machine: &Machine) -> DomainCounts {
    let (mut alone, mut split) = (start(text), start_on(text, machine));
    for time in [0.01, 0.37, 0.371, 1.0].map(|share| share * duration) {
        assert!(events_until(&mut alone, time) == events_until(&mut split, time), "{time}\n{text}");
        assert!(stored(&alone) == stored(&split), "{time}\n{text}");
    }
    split.domain_counts()
}

const DISCS: &str =
    "dimensions = 2\n[[group]]\ncount = 3000\nradius = [0.3, 0.6]\nmass = [1, 4]\ntemperature = 2";

fn scenes() -> Vec<String> {
    let discs = |rules: &str| format!("{rules}\n{DISCS}");
    vec![
        gas(4000, 0.2, "uniform", 1.0),
        gas(4000, 0.01, "uniform", 1.0).replace("temperature = 1", "temperature = 100"),
        discs(
            "collisions.restitution = 0.8\nboundary = { size = 80, restitution = 0.7, friction = 0.2 }",
        ),
        discs(
            "physics = 1\ncollisions.restitution = 0.7\nboundary = { shape = 'sphere', radius = 45 }",
        ),
        discs(
            "collisions = { restitution = 0.9, rest_speed = 0.3 }\nfield.acceleration = [0.5, -2]
               boundary = { size = 90, walls = ['periodic', 'reflect'], restitution = 0.1 }",
        ),
        discs("collisions = {}\nboundary = { size = 80, walls = 'periodic' }")
            + "\nvelocity = [70, -20]",
        discs("collisions = {}\nboundary.size = 90")
            + "\n[[group]]\ncount = 300\nradius = 0.4\nfixed = true",
        discs("collisions = {}") + "\nregion = { center = [0, 0], radius = 45 }",
        discs("collisions.restitution = 0.9\nboundary.size = 80")
            + "\n[[input]]\ntime = 0.5\nevery = 0.7\naction = 'spawn'\nradius = 0.5\nvelocity = [5, 0]",
    ]
}

#[test]
fn domains_give_the_bytes_of_one_thread() {
    for (text, domains) in scenes().iter().zip([2, 3, 4, 6, 16].into_iter().cycle()) {
        let counts = check(text, 2.0, &machine(domains, 1.0));
        assert!(counts.windows > 10 && counts.windows > 4 * counts.undone, "{counts:?}\n{text}");
    }
}

#[test]
fn windows_with_too_narrow_halos_are_undone() {
    for text in scenes() {
        let [narrower, narrow] = [0.08, 0.25].map(|scale| check(&text, 0.8, &machine(4, scale)));
        assert!(narrower.undone > 0 && narrow.windows > 0, "{narrower:?} {narrow:?}\n{text}");
    }
}

#[test]
fn shocks_that_cross_a_lattice_in_one_instant_keep_their_order() {
    // Rows of touching discs, struck at the end with the highest ids.
    let text = "dimensions = 2\ncollisions = {}\nboundary.size = 60
        [[group]]\nlayout = 'lattice'\nspacing = 1\ncount = 900\nradius = 0.5
        region = { center = [0, 0], size = [29, 29] }
        [[group]]\nlayout = 'lattice'\nspacing = 1\ncount = 30\nradius = 0.5\nvelocity = [-4, 0]
        region = { center = [17.5, 0], size = [0, 29] }";
    assert!(check(text, 9.0, &machine(4, 1.0)).undone > 0);
}

#[test]
fn domains_equal_the_reference() {
    let text = "dimensions = 2\ncollisions.restitution = 0.8
        boundary = { size = [60, 6], walls = ['periodic', 'reflect'] }
        group = [{ count = 150, radius = [0.3, 0.5], temperature = 1 }]";
    for (halo_scale, least_undone) in [(1.0, 0), (0.1, 3)] {
        let simulation = &mut start_on(text, &machine(3, halo_scale));
        let agreed = check_agreement(simulation, 3.0, &mut TestRng::new(1), text);
        assert!(
            agreed.events > 300 && agreed.windows > 10 && agreed.undone >= least_undone,
            "{agreed:?}"
        );
    }
}

struct Impatient(Vec<Event>);

impl Observer for Impatient {
    fn subscription(&self) -> Subscription {
        Subscription::ALL
    }

    fn event(&mut self, event: &Event, _: Option<StateView>) {
        self.0.push(*event);
    }

    fn keep_going(&mut self, _: f64) -> bool {
        false
    }
}

#[test]
fn an_interrupted_run_in_domains_shows_the_exact_state_and_goes_on() {
    let text = gas(2000, 0.2, "uniform", 0.9);
    let (mut alone, mut split) = (start(&text), start_on(&text, &machine(2, 1.0)));
    let (mut log, mut expected, mut interruptions) = (Impatient(Vec::new()), Vec::new(), 0);
    while split.advance_with(1.0, &mut log).unwrap() == Progress::Interrupted {
        expected.extend(events_until(&mut alone, split.time()));
        assert_eq!(alone.state_hash(), split.state_hash());
        interruptions += 1;
    }
    expected.extend(events_until(&mut alone, 1.0));
    assert!(interruptions > 5 && log.0 == expected && stored(&alone) == stored(&split));
}
