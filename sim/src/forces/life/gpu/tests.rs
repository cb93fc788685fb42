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
    crate::setup::build(&scenario).unwrap().0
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
