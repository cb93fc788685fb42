//! These need a GPU or a software driver, so `.ci/checks/gpu` runs them with `--ignored`.

use reprise_formats::scenario::Scenario;

use super::super::tests::assert_equal_to_reference;
use super::super::{LifeSolver, Processor};
use super::Gpu;
use crate::error::Error;
use crate::machine::{Device, Machine};
use crate::math::Vector;
use crate::world::World;

fn machine(device: Device) -> Machine {
    Machine::new(Some(2)).unwrap().with_device(device)
}

/// Two clusters, half a radius apart. Each body has more neighbours than one pass takes, and a sum
/// that needs more than 32 bits.
fn clusters() -> World<2> {
    let cluster =
        |x| format!("[[group]]\ncount = 4500\nregion = {{ center = [{x}, 0], size = 1e-3 }}\n");
    let rules = "dimensions = 2\n[run]\ndt = 1\n[life]\nradius = 1.9\nmatrix = [[1]]\n";
    let scenario = Scenario::parse(&(rules.to_owned() + &cluster(0.0) + &cluster(1.2))).unwrap();
    crate::setup::build(&scenario, &Default::default()).unwrap().0
}

fn accelerations(solver: &mut LifeSolver<2>, world: &World<2>) -> Result<Vec<Vector<2>>, Error> {
    let mut accelerations = vec![Vector::ZERO; world.bodies.len()];
    solver.set_accelerations(world, world.rules.life.as_ref().unwrap(), &mut accelerations)?;
    Ok(accelerations)
}

fn gpu_of(solver: &LifeSolver<2>) -> &Gpu<2> {
    let Processor::Gpu(gpu) = &solver.0 else { panic!("the solver is on the CPU") };
    gpu
}

#[test]
#[ignore = "needs a GPU"]
fn equals_the_reference() {
    let machines = [machine(Device::Gpu)];
    assert_equal_to_reference::<2>(&machines, 30);
    assert_equal_to_reference::<3>(&machines, 30);
    assert_equal_to_reference::<4>(&machines, 30);
}

#[test]
#[ignore = "needs a GPU"]
fn a_dense_cluster_takes_several_passes_and_does_not_overflow() {
    let [on_cpu, on_gpu] = [Device::Cpu, Device::Gpu].map(|device| {
        accelerations(&mut LifeSolver::new(&machine(device)).unwrap(), &clusters()).unwrap()
    });
    assert!(on_cpu[0][0] > 4000.0 && on_cpu == on_gpu);
}

#[test]
#[ignore = "needs a GPU"]
fn a_lost_device_is_an_error_that_says_how_to_go_on() {
    let mut solver = LifeSolver::new(&machine(Device::Gpu)).unwrap();
    gpu_of(&solver).device.lose();
    for _ in 0..2 {
        let message = accelerations(&mut solver, &clusters()).unwrap_err().to_string();
        assert!(
            message.contains("was lost") && message.contains("continue on the CPU"),
            "{message}"
        );
    }
}

/// More bodies than one submission takes, with a dense cluster that takes several passes.
#[test]
#[ignore = "needs a GPU"]
fn a_scene_that_is_split_into_submissions_gives_the_same_bits() {
    let text = "dimensions = 2
        run.dt = 1
        boundary = { size = 400, walls = 'periodic' }
        life = { radius = 1, matrix = [[1]] }
        group = [{ count = 280000 }, { count = 4200, region = { size = 0.5 } }]";
    let world =
        crate::setup::build(&Scenario::parse(text).unwrap(), &Default::default()).unwrap().0;
    let [mut on_cpu, mut on_gpu] =
        [Device::Cpu, Device::Gpu].map(|device| LifeSolver::new(&machine(device)).unwrap());
    // The small scene follows, in the same buffers.
    for world in [world, clusters()] {
        let expected = accelerations(&mut on_cpu, &world).unwrap();
        assert!(expected.iter().filter(|&&it| it != Vector::ZERO).count() > expected.len() / 2);
        assert!(accelerations(&mut on_gpu, &world).unwrap() == expected);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn more_bodies_than_the_stated_limit_are_refused() {
    let machine = machine(Device::Cpu).with_gpu("0").unwrap();
    let limit = machine.gpu().unwrap().max_bodies;
    assert!(LifeSolver::<2>::for_bodies(limit, &machine).is_ok());
    let message = LifeSolver::<2>::for_bodies(limit + 1, &machine).err().unwrap().to_string();
    assert!(message.contains(&format!("holds at most {limit} bodies")), "{message}");
}
