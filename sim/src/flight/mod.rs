//! Exact flight: bodies move on lines or parabolas from one event to the next.

mod broad_phase;
mod event_loop;
mod event_queue;
mod obstacles;
mod predict;
mod predictor;
mod respond;
mod scan;
mod stall;

use fearless_simd::Level;

use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::gravity::Surroundings;
use crate::observer::Progress;
use crate::world::World;
use event_loop::Course;

/// All that flight keeps between events. It is a cache: no result depends on it.
pub(crate) struct Flight<const D: usize> {
    level: Level,
    /// Made when it is first needed after an input.
    course: Option<Course<D>>,
    /// Lent by gravity for one step, for the ledger of its mergers.
    pub surroundings: Option<Surroundings<D>>,
}

impl<const D: usize> Flight<D> {
    pub fn new(level: Level) -> Self {
        Self { level, course: None, surroundings: None }
    }

    /// Call when bodies or rules have changed in any way.
    pub fn forget(&mut self) {
        self.course = None;
    }

    /// Call when only velocities have changed.
    pub fn forget_plans(&mut self) {
        if let Some(course) = &mut self.course {
            course.end = None;
        }
    }

    /// Runs the events up to and at `until`, and leaves `world.time` at the last of them.
    /// `next_kick` is infinite if there are no kicks.
    pub fn run(
        &mut self,
        world: &mut World<D>,
        until: f64,
        next_kick: f64,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let course = self.course.get_or_insert_with(|| Course::new(world, self.level));
        let progress = if course.planner.has_events() {
            course.run(world, until, next_kick, self.surroundings.as_ref(), sink)
        } else {
            Ok(Progress::Reached)
        };
        world.bodies.drop_removed_rows();
        // Without collisions nothing else would reclaim empty slots, and kicks are fastest in id order.
        if course.planner.collisions.is_none() && !world.bodies.is_in_id_order() {
            world.bodies.arrange_by(|_, traits| traits.id);
            course.end = None;
        }
        progress
    }
}
