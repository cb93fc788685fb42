//! The inner loop for at most eight planets and no encounter, which keeps them in registers. It is
//! made of the map's own parts, so it gives the same bits.

use fearless_simd::dispatch;

use super::Settings;
use super::barycenter::Barycenter;
use super::encounters::is_calm;
use super::kepler::drift_block;
use super::obstacles::Obstacles;
use super::orbits::{Block, Star};
use super::perturbation::{pull_on_star, within_block};
use crate::world::World;

/// Takes steps from number `first` on, until number `last` or one that has an encounter. The first
/// has none. Returns the number that it reached.
#[inline(never)]
pub(super) fn take_steps<const D: usize>(
    world: &World<D>,
    (planets, star): (&mut Block<D>, Star),
    barycenter: Option<&Barycenter<D>>,
    [first, last]: [u64; 2],
    Settings { level, clock, .. }: Settings,
) -> u64 {
    let (mut steps, dt) = (first, clock.dt);
    dispatch!(level, simd => {
        let mut copy = *planets;
        let block = &mut copy;
        loop {
            drift_block(simd, block, star, 0.5 * dt, dt);
            let perturbation = within_block(simd, block, pull_on_star(simd, block, star));
            block.kick(simd, perturbation, 0.5 * dt);
            steps += 1;
            let (sources, time) = (std::slice::from_ref(block), clock.time_after(steps));
            let obstacles = Obstacles::new(simd, world, (sources, star), barycenter, [time, dt]);
            if steps == last || !is_calm(simd, block, star, dt, &obstacles) {
                break;
            }
        }
        *planets = copy;
        steps
    })
}
