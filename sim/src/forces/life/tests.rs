//! The solver against the reference, while bodies and rules change between steps.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use reprise_formats::scenario::{
    Boundary, ByPair, Life, Matrix, Region, Rules, Shape, Species, Wall,
};
use reprise_formats::snapshot::{Point, Snapshot, SpeciesId};

use super::LifeSolver;
use crate::machine::{Machine, Neighbors, SimdLevel};
use crate::math::Vector;
use crate::world::{NewBody, World};

#[path = "../../../tests/reference/life.rs"]
mod reference;

struct TestRng(ChaCha8Rng);

impl TestRng {
    fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    fn rows(&mut self, species: usize, low: f64, high: f64) -> Vec<Vec<f64>> {
        (0..species).map(|_| (0..species).map(|_| self.between(low, high)).collect()).collect()
    }

    /// A box of about unit size. The radius may be half of it exactly.
    fn rules(&mut self, species: usize) -> Rules {
        let radius = self.pick(&[1e-4, 0.03, 0.125, 0.2, 0.5]);
        let (same_beta, by_pair) =
            (self.pick(&[0.0, 0.3, 0.3, 0.9, 1.0]), self.rows(species, 0.1, 0.6));
        let life = Life {
            radius: match self.pick(&[true, false]) {
                true => ByPair::Same(radius),
                false => ByPair::Rows(self.rows(species, 0.2 * radius, radius)),
            },
            beta: if self.pick(&[true, false]) {
                ByPair::Same(same_beta)
            } else {
                ByPair::Rows(by_pair)
            },
            strength: self.pick(&[1.0, 0.37, -20.0, 1e-30]),
            matrix: Matrix::Rows(self.rows(species, -1.5, 1.5)),
        };
        let size = [0; 4].map(|_| self.pick(&[1.0, 1.0, 1.3, 1.7]));
        let walls = [0; 4].map(|_| self.pick(&[Wall::Periodic, Wall::Periodic, Wall::Open]));
        let region = Region { center: [self.pick(&[0.0, 0.3]); 4], shape: Shape::Box { size } };
        let boundary =
            Boundary { region, walls, restitution: 1.0, friction: 0.0, temperature: None };
        Rules {
            boundary: self.pick(&[Some(boundary), Some(boundary), None]),
            life: Some(life),
            species: vec![Species::named("any".into(), 0); species],
            ..Rules::default()
        }
    }

    /// Adds a cloud, a dense cluster or coincident bodies, perhaps very far away.
    fn add_cluster<const D: usize>(&mut self, world: &mut World<D>) {
        let count = self.pick(&[1, 17, 70, 200]);
        let spread = self.pick(&[0.0, 1e-6, 0.05, 0.8, 0.8, 0.8, 1e3]);
        let distance = self.pick(&[0.5, 0.5, 0.5, 64.0, 1e7, 1e13, 1e300]);
        let center = Vector::<D>::from_fn(|axis| {
            let far = if world.boundary.period[axis] > 0.0 { 0.5 } else { distance };
            self.pick(&[0.0, far, -far])
        });
        let heaviest = self.pick(&[1.0, 3.0, 50.0]);
        for _ in 0..count {
            let species = SpeciesId(self.between(0.0, world.rules.species.len() as f64) as u8);
            let mass = self.pick(&[0.0, 1.0, 1.0, 0.7, heaviest]);
            let position = center + Vector::from_fn(|_| self.between(-spread, spread));
            let fixed = self.pick(&[false, false, true]);
            world.add(NewBody { fixed, ..NewBody::point(species, mass, position) });
        }
    }

    fn world<const D: usize>(&mut self) -> World<D> {
        let species = self.pick(&[1, 2, 5, 17, 256]);
        let mut world = World::new(self.rules(species));
        (0..3).for_each(|_| self.add_cluster(&mut world));
        world
    }

    /// Anything that may happen between two steps.
    fn perturb<const D: usize>(&mut self, world: &mut World<D>) {
        let slot =
            world.bodies.rows()[self.between(0.0, world.bodies.len() as f64) as usize] as usize;
        match self.between(0.0, 14.0) as u32 {
            0 => self.add_cluster(world),
            1 => world.set_rules(self.rules(world.rules.species.len())),
            2 if world.bodies.len() > 1 => world.bodies.remove(slot),
            3 => world.bodies.properties[slot].mass = self.between(0.0, 100.0),
            4 => world.bodies.arrange_by(|_, _| self.0.next_u32()),
            // A jump by a power of two leaves the low bits of a site as they were.
            5 => world.bodies.motion[slot].position[0] += self.pick(&[0.4, 1024.0]),
            _ => {}
        }
        world.bodies.drop_removed_rows();
        let radius = world.rules.life.as_ref().unwrap().radius.largest();
        let (drift, jitter) = (self.pick(&[0.0, 0.0, 0.2]), self.pick(&[0.01, 0.1, 0.5]) * radius);
        for motion in &mut world.bodies.motion {
            motion.position += Vector::from_fn(|_| drift + self.between(-jitter, jitter));
            world.boundary.wrap(&mut motion.position, &mut [0; D]);
        }
    }
}

fn expected<const D: usize>(world: &World<D>) -> Vec<Point> {
    let mut snapshot = Snapshot::default();
    snapshot.dimensions = D;
    for (motion, properties) in world.bodies.iter() {
        snapshot.ids.push(properties.id);
        snapshot.species.push(properties.species);
        snapshot.masses.push(properties.mass);
        snapshot.positions.extend(motion.position.0);
    }
    reference::accelerations(&world.rules, &snapshot)
}

/// Keeps one solver for each machine through several random scenes.
pub(super) fn assert_equal_to_reference<const D: usize>(machines: &[Machine], scenes: u64) {
    let mut solvers: Vec<_> = machines.iter().map(|m| LifeSolver::<D>::new(m).unwrap()).collect();
    let mut pushed = 0;
    for seed in 0..scenes {
        let mut rng = TestRng::new(seed * 10 + D as u64);
        let mut world = rng.world::<D>();
        for step in 0..6 {
            let (expected, life) = (expected(&world), world.rules.life.as_ref().unwrap());
            pushed += expected.iter().filter(|acceleration| acceleration[0] != 0.0).count();
            for (machine, solver) in machines.iter().zip(&mut solvers) {
                let mut found = vec![Vector([f64::NAN; D]); world.bodies.len()];
                machine.install(|| solver.set_accelerations(&world, life, &mut found)).unwrap();
                for (row, (found, expected)) in found.iter().zip(&expected).enumerate() {
                    let (found_bits, bits) =
                        (found.to_point().map(f64::to_bits), expected.map(f64::to_bits));
                    assert!(
                        found_bits == bits,
                        "seed {seed}, step {step}, row {row}: {found:?} for {expected:?} on {machine:?}"
                    );
                }
            }
            rng.perturb(&mut world);
        }
    }
    assert!(pushed as u64 > 100 * scenes, "the scenes have too few forces to test anything");
}

/// Both searches at every SIMD level that this CPU has, on 1, 2 and 7 threads in turn.
fn machines() -> Vec<Machine> {
    let levels = [SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Avx512];
    (levels.into_iter().flat_map(|level| [(level, Neighbors::Kdtree), (level, Neighbors::Grid)]))
        .zip([1, 2, 7].into_iter().cycle())
        .filter_map(|((level, neighbors), threads)| {
            Machine::new(Some(threads)).unwrap().with_neighbors(neighbors).with_simd(level).ok()
        })
        .collect()
}

#[test]
fn equals_the_reference_in_two_dimensions() {
    assert_equal_to_reference::<2>(&machines(), 30);
}

#[test]
fn equals_the_reference_in_three_dimensions() {
    assert_equal_to_reference::<3>(&machines(), 30);
}

#[test]
fn equals_the_reference_in_four_dimensions() {
    assert_equal_to_reference::<4>(&machines(), 30);
}
