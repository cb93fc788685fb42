//! Warnings for inputs that are applied, but do less than they seem to ask for.

use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::Input;

use crate::warning::{Concern, Warning};
use crate::world::World;

/// An input is applied at most once in a step.
pub(crate) fn dropped_repeats(
    input: &Input,
    number: u32,
    dt: Option<f64>,
    now: f64,
) -> Option<Warning> {
    let (every, dt) = (input.every?, dt?);
    let repeats = input.until.is_none_or(|until| input.time + every <= until);
    (repeats && every < dt * (1.0 - 1e-9)).then(|| {
        let (every, dt) = (PercentG(every), PercentG(dt));
        let reason = format!(
            "input {number} repeats every {every}, but is applied only once in each step of {dt}, \
             so the other repeats are dropped; use a longer every, or a shorter run.dt"
        );
        Warning::suspect(Concern::DroppedRepeats, now, [], reason)
    })
}

/// Each species' mass, radius and density, which only new bodies take.
#[derive(Default)]
pub(crate) struct SpeciesSizes(Vec<[Option<f64>; 3]>);

impl SpeciesSizes {
    pub fn of<const D: usize>(world: &World<D>) -> Self {
        Self(world.rules.species.iter().map(|it| [it.mass, it.radius, it.density]).collect())
    }

    /// Warns if input `number` has since changed those of a species that has bodies.
    pub fn unchanged_bodies<const D: usize>(
        self,
        world: &World<D>,
        number: u32,
    ) -> Option<Warning> {
        let mut pairs = self.0.into_iter().zip(Self::of(world).0).enumerate();
        pairs.find_map(|(index, (before, after))| {
            let changed = (0..3).find(|&key| before[key] != after[key])?;
            let count = world.bodies.iter().filter(|(_, it)| it.species.index() == index).count();
            let reason = format!(
                "input {number} sets the {} of species {:?}, which only new bodies take: the \
                 {count} that exist are unchanged; the action \"set_body\" changes a body, and \
                 \"set_mass\" a whole species",
                ["mass", "radius", "density"][changed],
                world.rules.species[index].name,
            );
            (count > 0).then(|| Warning::suspect(Concern::BodiesUnchanged, world.time, [], reason))
        })
    }
}
