//! Checks a GPU against the CPU on hard cases, before any run depends on it.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use reprise_formats::scenario::{Boundary, ByPair, Life, Matrix, Region, Rules, Shape, Wall};
use reprise_formats::snapshot::SpeciesId;

use super::Gpu;
use super::device::Uniforms;
use super::submissions::Stage;
use crate::error::Error;
use crate::forces::life::cpu::Cpu;
use crate::forces::life::neighbors::Lattice;
use crate::machine::Machine;
use crate::math::Vector;
use crate::world::{NewBody, World};

const RADIUS: f64 = 0.25;

pub(super) fn run<const D: usize>(gpu: &mut Gpu<D>, machine: &Machine) -> Result<(), Error> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    check_arithmetic(gpu, &mut random)?;
    check_forces(gpu, machine, &mut random)
}

fn disagreement<const D: usize>(gpu: &Gpu<D>, what: &str) -> Error {
    gpu.device.failure(&format!("it gives other bits than the CPU for {what}"))
}

fn check_arithmetic<const D: usize>(
    gpu: &mut Gpu<D>,
    random: &mut ChaCha8Rng,
) -> Result<(), Error> {
    // Next to powers of two, roots and quotients come closest to halfway between two floats.
    let near_powers = [0x3f80_0000, 0x4000_0000, 0x4080_0000, 0x4b00_0000, 0x5680_0000]
        .into_iter()
        .flat_map(|power: u32| power - 6..power + 6)
        .map(f32::from_bits)
        .filter(|&operand| operand >= 1.0);
    let hard = near_powers.clone().flat_map(|a| near_powers.clone().map(move |b| [a, b]));
    let any = (0..20_000)
        .map(|_| [0; 2].map(|_| f32::from_bits(0x3f80_0000 + random.next_u32() % (46 << 23))));
    let pairs: Vec<[f32; 2]> =
        hard.chain(any).map(|[a, b]| if a < b { [b, a] } else { [a, b] }).collect();
    // Errors of up to 8 units are added to the estimates, to test the corrections on exact hardware
    // too.
    let words: Vec<i32> = (pairs.iter().zip((-8..=8).cycle()))
        .flat_map(|([a, b], error)| [a.to_bits() as i32, b.to_bits() as i32, error])
        .collect();
    gpu.device.reserve(pairs.len())?;
    let uniforms = Uniforms { count: pairs.len() as u32, ..Uniforms::default() };
    let mismatch = gpu.device.run(&uniforms, &words, &[Stage::Probe], |found| {
        pairs.iter().zip(found.chunks(2)).find_map(|(&[a, b], found)| {
            let expected = [b.sqrt(), a / b, a * b - a, (a + b) - a].map(f32::to_bits);
            let wrong = (0..4).find(|&which| found.as_flattened()[which] != expected[which])?;
            Some(["a square root", "a quotient", "a product", "a sum"][wrong])
        })
    })?;
    mismatch.map_or(Ok(()), |what| Err(disagreement(gpu, what)))
}

fn check_forces<const D: usize>(
    gpu: &mut Gpu<D>,
    machine: &Machine,
    random: &mut ChaCha8Rng,
) -> Result<(), Error> {
    let life = Life {
        radius: ByPair::Rows(vec![vec![RADIUS, 0.1], vec![0.21, RADIUS]]),
        beta: ByPair::Rows(vec![vec![0.25, 0.0], vec![0.9, 0.3]]),
        strength: 0.7,
        matrix: Matrix::Rows(vec![vec![1.0, -0.37], vec![1e-42, -1.3]]),
    };
    let world = hard_scene::<D>(random);
    let lattice = Lattice::new(RADIUS, &world.boundary);
    let [mut expected, mut found] = [0; 2].map(|_| vec![Vector::ZERO; world.bodies.len()]);
    Cpu::new(machine).set_accelerations(&world.bodies, &lattice, &life, &mut expected);
    gpu.set_accelerations(&world.bodies, &lattice, &life, &mut found)?;
    if found == expected { Ok(()) } else { Err(disagreement(gpu, "the forces in a test scene")) }
}

/// A cloud across periodic walls with subnormal weights in it, and a row of bodies at one point, a
/// step apart, and a step on either side of beta and of the radius.
fn hard_scene<const D: usize>(random: &mut ChaCha8Rng) -> World<D> {
    let region = Region { center: [0.0; 4], shape: Shape::Box { size: [0.9, 0.5, 0.5, 0.6] } };
    let walls = [Wall::Periodic, Wall::Periodic, Wall::Open, Wall::Periodic];
    let boundary =
        Some(Boundary { region, walls, restitution: 1.0, friction: 0.0, temperature: None });
    let mut world = World::new(Rules { boundary, ..Rules::default() });
    let step = Lattice::new(RADIUS, &world.boundary).step;
    let cloud = (0..600).map(|_| Vector::from_fn(|_| f64::from(random.next_u32() as i32) * 1e-10));
    let row = [0.0, 0.0, 0.25 * RADIUS, RADIUS].into_iter().flat_map(|x| [x - step, x, x + step]);
    let row = row.flat_map(|x| [Vector::from_fn(|axis| if axis == 0 { x } else { 0.0 }); 2]);
    for (number, position) in cloud.chain(row).enumerate() {
        let mass = [1.0, 0.83, 3.1, 1e-41, 0.0][number % 5];
        world.add(NewBody::point(SpeciesId(number as u8 % 2), mass, position));
    }
    world
}
