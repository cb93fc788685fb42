//! Softened gravity: `a_i = g * sum m_j d / (|d|^2 + eps^2)^1.5`, and the potential to match.

mod direct;
mod particle;
mod probe;
mod tree;

use fearless_simd::Level;
use rayon::prelude::*;
use reprise_formats::scenario::{Gravity, GravityMethod};

use direct::Direct;
use particle::Particle;
pub(crate) use probe::{potential_energy_of, potential_lost_by_merging};
use tree::Tree;
pub(crate) use tree::TreeSnapshot;

use crate::error::Error;
use crate::machine::Machine;
use crate::math::Vector;
use crate::world::World;

/// Up to this many bodies with mass, `auto` means the direct sum.
const MOST_DIRECT_SOURCES: usize = 1024;
/// Fewer rows are not worth copying on another thread.
const ROWS_PER_TASK: usize = 8192;

/// The attraction between two unit masses: the law that the solvers below sum over all pairs.
pub(crate) fn unit_pair_force(gravity: &Gravity, distance: f64) -> f64 {
    let squared = distance * distance + gravity.softening * gravity.softening;
    gravity.g * distance / (squared * squared.sqrt())
}

/// Memory kept from step to step. No result depends on it.
pub(crate) struct GravitySolver<const D: usize> {
    level: Level,
    /// By row.
    particles: Vec<Particle<D>>,
    /// The rows that have mass.
    sources: Vec<u32>,
    unit_accelerations: Vec<Vector<D>>,
    potential_terms: Vec<f64>,
    tree: Tree<D>,
    has_tree_accelerations: bool,
}

impl<const D: usize> GravitySolver<D> {
    pub fn new(machine: &Machine) -> Self {
        Self {
            level: machine.level,
            particles: Vec::new(),
            sources: Vec::new(),
            unit_accelerations: Vec::new(),
            potential_terms: Vec::new(),
            tree: Tree::new(machine.level),
            has_tree_accelerations: false,
        }
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// Computes each row's [`Self::unit_acceleration`].
    pub fn compute(&mut self, world: &World<D>, gravity: &Gravity) {
        self.load(world);
        self.has_tree_accelerations = self.uses_tree(world, gravity);
        if self.has_tree_accelerations {
            self.tree.build(&self.particles, &self.sources, gravity.theta);
            self.tree.compute_accelerations(&self.particles, gravity.softening);
        } else {
            let Self { level, particles, sources, unit_accelerations, .. } = self;
            unit_accelerations.resize(particles.len(), Vector::ZERO);
            Direct { level: *level, particles, sources, softening: gravity.softening }
                .accelerations(unit_accelerations);
        }
    }

    /// A row's acceleration for `g = 1`.
    #[inline(always)]
    pub fn unit_acceleration(&self, row: usize) -> Vector<D> {
        if self.has_tree_accelerations {
            self.tree.acceleration(row)
        } else {
            self.unit_accelerations[row]
        }
    }

    /// The potential energy of all pairs, except coincident ones without softening.
    pub fn potential_energy(&mut self, world: &World<D>, gravity: &Gravity) -> f64 {
        self.load(world);
        let potential_sum = if self.uses_tree(world, gravity) {
            self.tree.build(&self.particles, &self.sources, gravity.theta);
            self.tree.potential_sum(&self.particles, gravity.softening)
        } else {
            let Self { level, particles, sources, potential_terms, .. } = self;
            Direct { level: *level, particles, sources, softening: gravity.softening }
                .potential_sum(potential_terms)
        };
        0.0 - gravity.g * potential_sum
    }

    /// The tree of the last accelerations, if there was one and bodies can merge. It is moved out,
    /// so that sampling the energy in the middle of a flight cannot change it.
    pub fn take_snapshot(&mut self, world: &World<D>) -> Option<TreeSnapshot<D>> {
        (world.has_mergers() && self.uses_tree(world, &world.rules.gravity?))
            .then(|| self.tree.take_snapshot(world))
    }

    /// Reuses the memory of a snapshot that is no longer needed.
    pub fn recycle(&mut self, tree_snapshot: Option<TreeSnapshot<D>>) {
        if let Some(tree_snapshot) = tree_snapshot {
            self.tree.recycle(tree_snapshot);
        }
    }

    fn uses_tree(&self, world: &World<D>, gravity: &Gravity) -> bool {
        match gravity.method {
            GravityMethod::Auto => {
                self.sources.len() > MOST_DIRECT_SOURCES && !world.sums_gravity_directly
            }
            GravityMethod::Direct => false,
            GravityMethod::Tree => true,
        }
    }

    fn load(&mut self, world: &World<D>) {
        self.particles.resize(world.bodies.len(), Particle::NONE);
        let fill = |(task, particles): (usize, &mut [Particle<D>])| {
            let mut sources = 0;
            for (particle, row) in particles.iter_mut().zip(task * ROWS_PER_TASK..) {
                *particle = Particle::in_slot(world, world.bodies.rows()[row] as usize);
                sources += usize::from(particle.mass > 0.0);
            }
            sources
        };
        let count = self.particles.len();
        let source_count = if count <= ROWS_PER_TASK {
            fill((0, &mut self.particles))
        } else {
            let tasks = self.particles.par_chunks_mut(ROWS_PER_TASK).enumerate();
            tasks.map(fill).reduce(|| 0, |a, b| a + b)
        };
        // The sources are distinct and ascending, so `count` of them below `count` are all the
        // rows.
        let was_all = self.sources.len() == count && self.sources.last() < Some(&(count as u32));
        if source_count < count || !was_all {
            self.sources.clear();
            let rows = 0..count as u32;
            self.sources.extend(rows.filter(|&row| self.particles[row as usize].mass > 0.0));
        }
    }

    #[cold]
    pub fn explain_infinite_acceleration(&self, world: &World<D>, row: usize) -> Error {
        let reason = Particle::explain_infinite_acceleration(world, &self.particles, row);
        Error::Stopped { time: world.time, reason }
    }
}
