//! Runs the fast engine beside the reference engine, and checks what must hold in any scene.

use std::ops::{AddAssign, Range};

use reprise_formats::scenario::{CollisionMode, Shape, Wall};
use reprise_formats::snapshot::Happening;
use reprise_sim::{Error, Event, EventKind, Scenario, Simulation};

use super::random_scene::TestRng;
use super::{forcing_machine, ledger_total};
use crate::reference::{Reference, Vector};

/// What the reference engine got right by itself.
#[derive(Debug, Default)]
pub struct Agreed {
    pub events: usize,
    pub respawns: usize,
    pub inputs: usize,
    pub wakings: usize,
    /// Bounces off a `[[wall]]`, and times that a body came to lie on any wall.
    pub faces: usize,
    pub rests: usize,
    /// Windows of domains that held, and that were undone.
    pub windows: u64,
    pub undone: u64,
}

impl AddAssign for Agreed {
    fn add_assign(&mut self, other: Self) {
        self.events += other.events;
        self.respawns += other.respawns;
        self.inputs += other.inputs;
        self.wakings += other.wakings;
        self.faces += other.faces;
        self.rests += other.rests;
        self.windows += other.windows;
        self.undone += other.undone;
    }
}

/// Checks the random scenes with these seeds.
pub fn check_random_scenes(scene: fn(u64) -> String, seeds: Range<u64>) -> Agreed {
    let mut agreed = Agreed::default();
    for seed in seeds {
        let text = scene(seed);
        let machine = forcing_machine(seed);
        let mut simulation = match Simulation::new(&Scenario::parse(&text).expect(&text), &machine)
        {
            // A crowded draw may find no room; the callers' event counts keep that rare.
            Err(Error::Refused(_)) => continue,
            other => other.expect(&text),
        };
        agreed += check_agreement(&mut simulation, 2.0, &mut TestRng::new(!seed), &text);
    }
    agreed
}

/// Advances both engines in uneven strides. The reference goes on by itself, except after a random
/// placement, where it takes over the state.
pub fn check_agreement(
    simulation: &mut Simulation,
    duration: f64,
    rng: &mut TestRng,
    text: &str,
) -> Agreed {
    match simulation.scenario().dimensions {
        2 => check_in::<2>(simulation, duration, rng, text),
        3 => check_in::<3>(simulation, duration, rng, text),
        _ => check_in::<4>(simulation, duration, rng, text),
    }
}

fn check_in<const D: usize>(
    simulation: &mut Simulation,
    duration: f64,
    rng: &mut TestRng,
    text: &str,
) -> Agreed {
    let has_exact_energy = simulation.scenario().run.dt.is_none();
    let energy = has_exact_energy.then(|| ledger_total(simulation));
    let mut reference = Reference::<D>::from(simulation);
    let (mut agreed, work_before) = (Agreed::default(), simulation.work());
    // Piles have far more events than gases, and each costs the reference a test of every pair.
    while simulation.time() < duration && simulation.work() - work_before < 2500 {
        let mut events: Vec<Event> = Vec::new();
        simulation.apply_due_inputs(&mut events).unwrap();
        reference.apply_due_inputs();
        if !reference.is_unsure.get() {
            compare(simulation, &events, &mut reference, text);
            agreed.inputs += events.iter().filter(|it| it.what.kind() == EventKind::Input).count();
        } else if events.is_empty() {
            reference = Reference::from(simulation);
        } else {
            reference = Reference::after_inputs(simulation);
        }
        let until =
            reference.next_stop(simulation.snap(simulation.time() + rng.between(0.03, 0.2)));
        events.clear();
        match simulation.advance_with(until, &mut events) {
            Err(Error::Stopped { reason, .. }) if reason.contains("by merging") => break,
            // Walls may hold a body in a pocket that it outgrows.
            Err(Error::Stopped { reason, .. })
                if (reason.contains("grown too large") || reason.contains("bodies jam"))
                    && !simulation.rules().walls.is_empty() =>
            {
                break;
            }
            other => other.expect(text),
        };
        reference.advance(until);
        assert_eq!(simulation.time(), until);
        if simulation.scenario().inputs.is_empty() {
            check_geometry(simulation, text);
        }
        check_faces(simulation, &reference, text);
        if reference.is_unsure.get() {
            reference = Reference::from(simulation);
            continue;
        }
        compare(simulation, &events, &mut reference, text);
        let count = |kind| events.iter().filter(|event| event.what.kind() == kind).count();
        agreed.events += events.len() - count(EventKind::Rest);
        agreed.respawns += count(EventKind::Spawn);
        agreed.rests += count(EventKind::Rest);
        agreed.faces +=
            events.iter().filter(|event| matches!(event.what, Happening::MeshWall { .. })).count();
        agreed.wakings += std::mem::take(&mut reference.wakings);
    }
    let counts = simulation.domain_counts();
    (agreed.windows, agreed.undone) = (counts.windows, counts.undone);
    if let Some(energy) = energy {
        let (now, scale) =
            (ledger_total(simulation), 1.0 + energy.abs() + simulation.stats().kinetic);
        assert!(
            (now - energy).abs() < 1e-9 * scale,
            "the ledger went from {energy} to {now}\n{text}"
        );
    }
    agreed
}

fn compare<const D: usize>(
    simulation: &Simulation,
    events: &[Event],
    reference: &mut Reference<D>,
    text: &str,
) {
    let expected = std::mem::take(&mut reference.events);
    let difference = events.iter().zip(&expected).find(|(a, b)| a != b);
    assert!(
        difference.is_none() && events.len() == expected.len(),
        "fast and reference events: {difference:?}\n{text}"
    );
    // The text of a float tells -0 from 0, which `==` does not.
    assert!(
        format!("{:?}", simulation.snapshot()) == format!("{:?}", reference.snapshot()),
        "states differ at {}\n{text}",
        simulation.time()
    );
}

/// No body reaches into a `[[wall]]`.
fn check_faces<const D: usize>(simulation: &Simulation, reference: &Reference<D>, text: &str) {
    let bodies = simulation.snapshot();
    for row in (0..bodies.len()).filter(|&row| !bodies.fixed[row] && bodies.radii[row] > 0.0) {
        let position = Vector::from_slice(bodies.position(row));
        let overlaps = reference.toward_faces(position, (1.0 - 1e-7) * bodies.radii[row]);
        let (id, time) = (bodies.ids[row], bodies.time);
        assert!(overlaps.is_empty(), "body {id} is in a wall at {time}: {overlaps:?}\n{text}");
    }
}

/// No overlap and no escape, beyond the 0.1% that slow contacts may take.
pub fn check_geometry(simulation: &Simulation, text: &str) {
    let (bodies, rules) = (simulation.snapshot(), simulation.rules());
    let mode = rules.collisions.map(|collisions| collisions.mode);
    // A fixed body may grow into a wall, and in physics version 1 any may.
    let merges = mode == Some(CollisionMode::Merge);
    let keeps_old_walls = !simulation.scenario().run.physics().keeps_mergers_inside_walls();
    let axes = 0..bodies.dimensions;
    let mut period = [0.0; 4];
    if let Some(boundary) = rules.boundary {
        for row in
            (0..bodies.len()).filter(|&row| !(merges && (bodies.fixed[row] || keeps_old_walls)))
        {
            let offset =
                |axis: usize| (bodies.position(row)[axis] - boundary.region.center[axis]).abs();
            let excess = |axis: usize| match boundary.region.shape {
                Shape::Box { size } => offset(axis) + bodies.radii[row] - size[axis] / 2.0,
                Shape::Sphere { radius } => {
                    axes.clone().map(|axis| offset(axis) * offset(axis)).sum::<f64>().sqrt()
                        + bodies.radii[row]
                        - radius
                }
            };
            let mut solid = axes.clone().filter(|&axis| boundary.walls[axis].is_solid());
            assert!(
                solid.all(|axis| excess(axis) < 1e-8),
                "body {} is outside\n{text}",
                bodies.ids[row]
            );
        }
        if let Shape::Box { size } = boundary.region.shape {
            period = std::array::from_fn(|axis| {
                if boundary.walls[axis] == Wall::Periodic { size[axis] } else { 0.0 }
            });
        }
    }
    for (i, j) in
        (0..bodies.len()).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|_| mode.is_some())
    {
        let along = |axis: usize| {
            let d = bodies.position(i)[axis] - bodies.position(j)[axis];
            if period[axis] > 0.0 { d - (d / period[axis]).round() * period[axis] } else { d }
        };
        let distance = axes.clone().map(|axis| along(axis) * along(axis)).sum::<f64>().sqrt();
        let is_clear = distance >= 0.99899 * (bodies.radii[i] + bodies.radii[j])
            || (bodies.fixed[i] && bodies.fixed[j]);
        assert!(
            is_clear,
            "bodies {} and {} overlap at {}\n{text}",
            bodies.ids[i], bodies.ids[j], bodies.time
        );
    }
}
