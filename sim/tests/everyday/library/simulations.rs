use reprise_sim::{
    BodyId, Event, EventKind, Happening, Input, Observer, Progress, Scenario, Simulation,
    StateView, Subscription, Warning,
};

use super::{Listener, REFUSED, assert_refused, balls, machine};

const ORBIT: &str = "run.dt = 0.01\ngravity = {}\nbody = [{}, { position = [1, 0, 0] }]";

fn start(scenario: &Scenario) -> Simulation {
    Simulation::new(scenario, &machine()).unwrap()
}

#[test]
fn settings_change_together_or_not_at_all() {
    let mut scenario = balls(&[]);
    assert_refused(scenario.set(["seed=4", "gravity.g=1"]), "needs run.dt");
    assert_refused(scenario.set(["seed=4", "body.a.mas=2"]), "did you mean \"mass\"?");
    assert_eq!(scenario, balls(&[]));
    let settings = ["gravity.g=1", "run.dt=0.01", "body.b.position.y=3", "collisions=none"];
    scenario.set(settings).unwrap();
    assert_eq!(scenario, Scenario::parse_with(super::BALLS, &settings.map(String::from)).unwrap());
    assert_eq!(start(&scenario).snapshot().position(1), [2.0, 3.0]);
}

#[test]
fn a_scenario_that_was_changed_in_code_is_checked() {
    type Change = fn(&mut Scenario);
    let changes: [(Change, &str); 8] = [
        (|it| it.run.dt = None, "needs run.dt"),
        (|it| it.run.dt = Some(0.0), "run.dt must be above 0"),
        (|it| it.run.duration = Some(f64::NAN), "run.duration must be a number between"),
        (|it| it.bodies[1].mass = Some(-1.0), "body.1.mass must be 0 or more"),
        (|it| it.bodies[1].velocity[3] = 1.0, "body.1 has a vector with more than 3 components"),
        (|it| it.bodies[0].species = Some("blue".into()), "unknown species \"blue\""),
        (|it| it.dimensions = 9, "dimensions must be 2, 3 or 4"),
        (|it| drop(it.view.insert("skye".into(), "day".into())), "did you mean \"sky\"?"),
    ];
    for (change, message) in changes {
        let mut scenario = Scenario::parse(ORBIT).unwrap();
        change(&mut scenario);
        assert_refused(Simulation::new(&scenario, &machine()), message);
    }
}

#[test]
fn an_observer_gets_its_kinds_of_event_with_the_state() {
    struct Speeds(Vec<(f64, f64)>);
    impl Observer for Speeds {
        fn subscription(&self) -> Subscription {
            Subscription::kinds([EventKind::Collision]).with_state()
        }
        fn event(&mut self, event: &Event, state: Option<StateView>) {
            let a = state.unwrap().body(BodyId(0)).unwrap();
            assert_eq!(a.position(0), state.unwrap().snapshot().position(0));
            self.0.push((event.time, a.velocity(0).unwrap()[0]));
        }
    }
    let mut speeds = Speeds(Vec::new());
    assert_eq!(start(&balls(&[])).advance_with(8.0, &mut speeds).unwrap(), Progress::Reached);
    assert_eq!(speeds.0, [(1.0, 0.0), (6.0, -1.0)]);
}

#[test]
fn an_interrupted_run_goes_on_to_the_same_state() {
    let scenario = Scenario::parse(ORBIT).unwrap();
    let (mut straight, mut stopped) = (start(&scenario), start(&scenario));
    let progress = stopped.advance_with(0.5, &mut Listener::until(0.2)).unwrap();
    assert_eq!((progress, stopped.time()), (Progress::Interrupted, 0.2));
    straight.advance(0.5).unwrap();
    stopped.advance(0.5).unwrap();
    assert_eq!(stopped.state_hash(), straight.state_hash());
}

#[test]
fn an_input_after_an_interruption_waits_for_the_end_of_the_step() {
    let gas = "run.dt = 50\nfriction.half_life = 1e9\nboundary.size = 10\ncollisions = {}
        group = [{ count = 300, radius = 0.5, temperature = 1 }]";
    let mut stopped = start(&Scenario::parse(gas).unwrap());
    stopped.advance_with(100.0, &mut Listener::until(0.0)).unwrap();
    assert!(stopped.time() < 50.0, "the step has too few events to be interrupted");
    stopped.apply(&Input::new("remove").with("body", 0), &mut ()).unwrap();
    assert_eq!((stopped.time(), stopped.snapshot().len()), (50.0, 299));
}

#[test]
fn applied_and_scheduled_inputs_equal_scripted_ones() {
    let mut scripted = start(&balls(&[
        "input.0={ time = 0.5, action = 'spawn', position = [0, 3], velocity = [0, 1] }",
        "input.1={ time = 2, every = 2, action = 'set_body', body = 2, velocity = [1, 0] }",
        "input.2={ time = 3, action = 'set', key = 'boundary.restitution', value = 0.5 }",
    ]));
    let (mut steered, mut events) = (start(&balls(&[])), Vec::new());
    steered.advance(0.5).unwrap();
    let spawn = Input::new("spawn").with("position", [0, 3]).with("velocity", [0.0, 1.0]);
    steered.apply(&spawn, &mut events).unwrap();
    assert_eq!(events[1].what, Happening::Spawn { body: BodyId(2) });
    let push = Input::new("set_body").with("body", 2).with("velocity", [1, 0]).with("every", 2);
    assert_eq!(steered.schedule(2.0, &push).unwrap(), 1);
    steered.schedule(3.0, &Input::set("boundary.restitution", 0.5)).unwrap();
    scripted.advance(8.0).unwrap();
    steered.advance(8.0).unwrap();
    assert_eq!(steered.snapshot(), scripted.snapshot());
    assert_eq!(steered.warnings(), []);
}

#[test]
fn a_bad_input_is_an_error_and_changes_nothing() {
    let mut simulation = start(&balls(&[]));
    simulation.advance(2.0).unwrap();
    let (before, hold) = (simulation.state_hash(), Input::new("hold").with("body", "a"));
    for (input, message) in [
        (Input::new("spwan"), "did you mean \"spawn\"?"),
        (Input::new("hold").with("body", "c"), "\"c\""),
        (Input::new("spawn").with("position", [1, 2, 3]), "input.position must be a list of 2"),
        (Input::new("spawn").with("mass", f64::NAN), "input.mass must be a number"),
        (Input::new("spawn").with("mass", None::<f64>), "input.mass"),
        (Input::set("gravity.g", 1), "needs run.dt"),
        (hold.clone().with("time", 3), "input.time"),
        (hold.clone().with("every", 1), "cannot repeat"),
    ] {
        assert_refused(simulation.apply(&input, &mut ()), message);
    }
    assert_refused(simulation.schedule(1.0, &hold), "too late");
    assert_eq!(simulation.state_hash(), before);
}

#[test]
fn a_refused_scripted_input_is_a_warning() {
    let (mut alone, mut listener) = (start(&balls(&REFUSED)), Listener::until(f64::MAX));
    alone.advance(4.5).unwrap();
    assert!(matches!(alone.warnings(), [Warning::InputRefused { number: 1, time: 2.0, .. }]));
    start(&balls(&REFUSED)).advance_with(4.5, &mut listener).unwrap();
    assert_eq!((listener.warnings.len(), &listener.warnings[..1]), (3, alone.warnings()));
}
