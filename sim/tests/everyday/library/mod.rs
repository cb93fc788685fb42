//! The public interface, used as a program would: with nothing that `cargo doc` hides.

mod exports;
mod sessions;
mod simulations;

use reprise_sim::{Machine, Observer, Scenario, Subscription, Warning};

/// `a` hits `b` at t = 1, which reaches the wall at t = 3.5 and hits `a` again at t = 6.
const BALLS: &str = "
    dimensions = 2
    run.duration = 8
    record.interval = 1
    boundary.size = 10
    collisions = {}
    body = [{ name = 'a', radius = 0.5, velocity = [1, 0] },
            { name = 'b', radius = 0.5, position = [2, 0] }]";

/// Its second input names a body that the first has removed, and repeats.
const REFUSED: [&str; 2] = [
    "input.0={ time = 1, action = 'remove', body = 'b' }",
    "input.1={ time = 2, every = 1, action = 'hold', body = 'b' }",
];

fn machine() -> Machine {
    Machine::new(Some(1)).unwrap()
}

fn balls(settings: &[&str]) -> Scenario {
    let mut scenario = Scenario::parse(BALLS).unwrap();
    scenario.set(settings).unwrap();
    scenario
}

/// Keeps the warnings, and interrupts at a time.
struct Listener {
    warnings: Vec<Warning>,
    until: f64,
}

impl Listener {
    fn until(until: f64) -> Self {
        Self { warnings: Vec::new(), until }
    }
}

impl Observer for Listener {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        self.warnings.push(warning.clone());
    }

    fn keep_going(&mut self, time: f64) -> bool {
        time < self.until
    }
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl ToString>, message: &str) {
    let said = outcome.err().expect(message).to_string();
    assert!(said.contains(message), "{said}");
}
