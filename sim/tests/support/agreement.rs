//! Runs the fast engine beside the reference engine, and checks what must hold in any scene.

use reprise_formats::scenario::{CollisionMode, Rules, Shape, Wall};
use reprise_sim::{Error, Event, Happening, Machine, Scenario, SimdLevel, Simulation, Snapshot};

use super::ledger_total;
use super::random_scene::{TestRng, random_scene};
use crate::reference::Reference;

/// Checks the random scenes with these seeds, and returns how many events they had.
pub fn check_random_scenes(seeds: std::ops::Range<u64>) -> usize {
    let check = |seed| {
        let text = random_scene(seed);
        let simd = [SimdLevel::Auto, SimdLevel::Baseline, SimdLevel::Avx2][seed as usize % 3];
        let machine = Machine::new(Some(1)).unwrap();
        let machine = machine.clone().with_simd(simd).unwrap_or(machine);
        let mut simulation = match Simulation::new(&Scenario::parse(&text).expect(&text), &machine)
        {
            // A crowded draw may find no room; the callers' event counts keep that rare.
            Err(Error::Refused(_)) => return 0,
            other => other.expect(&text),
        };
        check_agreement(&mut simulation, 2.0, &mut TestRng::new(!seed), &text)
    };
    seeds.map(check).sum()
}

/// Advances both engines in uneven strides. The reference takes over again after each input, so
/// what is checked there is that the fast engine keeps nothing stale.
pub fn check_agreement(
    simulation: &mut Simulation,
    duration: f64,
    rng: &mut TestRng,
    text: &str,
) -> usize {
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
) -> usize {
    let mut input_times: Vec<f64> =
        simulation.scenario().inputs.iter().map(|input| simulation.snap(input.time)).collect();
    input_times.sort_by(|a, b| b.total_cmp(a));
    let has_exact_energy = simulation.scenario().run.dt.is_none();
    let energy = has_exact_energy.then(|| ledger_total(simulation));
    let mut reference = Reference::<D>::from(simulation);
    let (mut count, work_before) = (0, simulation.work());
    // Piles have far more events than gases, and each costs the reference a test of every pair.
    while simulation.time() < duration && simulation.work() - work_before < 2500 {
        if input_times.last() == Some(&simulation.time()) {
            input_times.retain(|&time| time != simulation.time());
            simulation.apply_due_inputs(&mut ()).unwrap();
            reference = Reference::from(simulation);
        }
        let stride = simulation.snap(simulation.time() + rng.between(0.03, 0.2));
        let until = input_times.last().copied().filter(|&time| time < stride).unwrap_or(stride);
        let mut events: Vec<Event> = Vec::new();
        match simulation.advance_with(until, &mut events) {
            Err(Error::Stopped { reason, .. }) if reason.contains("by merging") => break,
            other => other.expect(text),
        };
        reference.advance(until);
        let expected = std::mem::take(&mut reference.events);
        let difference = events.iter().zip(&expected).find(|(a, b)| a != b);
        assert!(
            difference.is_none() && events.len() == expected.len(),
            "fast and reference events: {difference:?}\n{text}"
        );
        let snapshot = simulation.snapshot();
        // The text of a float tells -0 from 0, which `==` does not.
        assert!(
            format!("{snapshot:?}") == format!("{:?}", reference.snapshot()),
            "states differ at {until}\n{text}"
        );
        assert_eq!(simulation.time(), until);
        if simulation.scenario().inputs.is_empty() {
            check_geometry(&snapshot, simulation.rules(), text);
        }
        count +=
            events.iter().filter(|event| !matches!(event.what, Happening::Rest { .. })).count();
    }
    if let Some(energy) = energy {
        let (now, scale) =
            (ledger_total(simulation), 1.0 + energy.abs() + simulation.stats().kinetic);
        assert!(
            (now - energy).abs() < 1e-9 * scale,
            "the ledger went from {energy} to {now}\n{text}"
        );
    }
    count
}

/// No overlap and no escape, beyond the 0.1% that slow contacts may take.
pub fn check_geometry(bodies: &Snapshot, rules: &Rules, text: &str) {
    let mode = rules.collisions.map(|collisions| collisions.mode);
    let axes = 0..bodies.dimensions;
    let mut period = [0.0; 4];
    // A merger may reach into a wall.
    if let Some(boundary) = rules.boundary {
        for row in (0..bodies.len()).filter(|_| mode != Some(CollisionMode::Merge)) {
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
