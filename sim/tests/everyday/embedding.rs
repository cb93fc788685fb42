//! What the Python package asks of a machine: short calls on its own thread, and cancellation.

use std::thread::{self, ThreadId};

use reprise_sim::{Cancellation, Error, Machine, Observer, Scenario, Simulation, Subscription};

fn gas(count: usize) -> Scenario {
    Scenario::parse(&format!(
        "run.dt = 0.01\nfriction.half_life = 9\nboundary.size = 12\ncollisions = {{}}
         group = [{{ count = {count}, radius = 0.5, temperature = 1 }}]"
    ))
    .unwrap()
}

/// Calls a function after each step, and never interrupts.
struct EachStep<F>(F);

impl<F: FnMut(f64) + Send> Observer for EachStep<F> {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, time: f64) -> bool {
        self.0(time);
        true
    }
}

/// The thread that advanced it, and its hash.
fn advance(scenario: &Scenario, machine: &Machine) -> (ThreadId, u64) {
    let (mut simulation, mut thread) = (Simulation::new(scenario, machine).unwrap(), None);
    simulation.advance_with(1.0, &mut EachStep(|_| thread = Some(thread::current().id()))).unwrap();
    (thread.unwrap(), simulation.state_hash())
}

#[test]
fn only_a_small_scene_or_a_single_thread_stays_on_the_calling_thread() {
    for (count, threads, stays) in [(10, 2, true), (400, 2, false), (400, 1, true)] {
        let (thread, hash) = advance(&gas(count), &Machine::on_demand(Some(threads)));
        assert_eq!(thread == thread::current().id(), stays);
        assert_eq!(hash, advance(&gas(count), &Machine::new(Some(2)).unwrap()).1);
    }
}

#[test]
fn a_cancelled_simulation_fails_and_later_goes_on_to_the_same_state() {
    let (scenario, cancellation) = (gas(100), Cancellation::default());
    let machine = Machine::new(Some(1)).unwrap().with_cancellation(cancellation.clone());
    let mut simulation = Simulation::new(&scenario, &machine).unwrap();
    let outcome = simulation.advance_with(1.0, &mut EachStep(|time| cancellation.set(time > 0.5)));
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert!((0.5..0.52).contains(&simulation.time()));
    assert!(matches!(Simulation::new(&scenario, &machine), Err(Error::Cancelled)));

    cancellation.set(false);
    simulation.advance(1.0).unwrap();
    assert_eq!(simulation.state_hash(), advance(&scenario, &machine).1);
}
