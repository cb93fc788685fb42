//! What is drawn: the bodies and the rules at one instant.

use std::sync::Arc;

use macroquad::math::DVec3;
use reprise_formats::export::Scene;
use reprise_formats::export::restart::EngineState;
use reprise_formats::limits::MAX_SPECIES;
use reprise_formats::scenario::{BodyRef, Rules};
use reprise_formats::snapshot::{BodyId, Names, Point, Snapshot, Stats};
use reprise_sim::Simulation;
use reprise_sim::analysis::event_text::unnamed_title;

#[derive(Clone, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Frame {
    pub bodies: Arc<Snapshot>,
    #[cfg_attr(target_family = "wasm", serde(with = "crate::browser::messages::shared"))]
    pub rules: Arc<Rules>,
    #[cfg_attr(target_family = "wasm", serde(with = "crate::browser::messages::shared"))]
    pub names: Arc<Names>,
    /// As of this instant or of the stored frame before it.
    pub stats: Option<Stats>,
    /// A row for each body. Worked out only while they are shown.
    pub accelerations: Option<Arc<Vec<Point>>>,
    /// Whether it comes from the engine, and not from stored frames.
    pub is_exact: bool,
    /// Known only in an exact frame.
    pub engine_state: Arc<EngineState>,
}

impl Frame {
    /// The engine's current state. It shares what has not changed since the `last` frame.
    pub fn exact(simulation: &Simulation, last: &Self) -> Self {
        fn shared<T: Clone + PartialEq>(old: &Arc<T>, new: &T) -> Arc<T> {
            if **old == *new { Arc::clone(old) } else { Arc::new(new.clone()) }
        }
        Self {
            bodies: Arc::new(simulation.snapshot()),
            rules: shared(&last.rules, simulation.rules()),
            names: shared(&last.names, simulation.names()),
            stats: None,
            accelerations: None,
            is_exact: true,
            engine_state: Arc::new(simulation.state_for_restart()),
        }
    }

    pub fn scene(&self) -> Scene<'_> {
        Scene { bodies: &self.bodies, rules: &self.rules, names: &self.names }
    }

    pub fn species_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; MAX_SPECIES];
        self.bodies.species.iter().for_each(|species| counts[species.index()] += 1);
        counts.truncate(self.rules.species.len());
        counts
    }

    pub fn time(&self) -> f64 {
        self.bodies.time
    }

    pub fn id_of(&self, body: &BodyRef) -> Option<BodyId> {
        match body {
            BodyRef::Id(id) => Some(*id),
            // A name can pass from a body that is gone to a new one.
            BodyRef::Name(wanted) => {
                let named = || self.names.iter().filter(|(_, name)| *name == wanted);
                let existing = named().find(|(id, _)| self.bodies.row_of(**id).is_some());
                existing.or_else(|| named().next()).map(|(id, _)| *id)
            }
        }
    }

    /// A body's name, or else its species and its id.
    pub fn title_of(&self, id: BodyId) -> String {
        let species = self.bodies.row_of(id).map(|row| self.bodies.species[row]);
        self.names.get(&id).cloned().unwrap_or_else(|| unnamed_title(&self.rules, id, species))
    }

    pub fn position_of(&self, id: BodyId) -> Option<DVec3> {
        self.bodies.row_of(id).map(|row| to_world(self.bodies.position(row)))
    }
}

/// The x, y and z of a vector of any dimension.
#[inline]
pub fn to_world(vector: &[f64]) -> DVec3 {
    DVec3::new(vector[0], vector[1], vector.get(2).copied().unwrap_or(0.0))
}

#[inline]
pub fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|component| component * component).sum::<f64>().sqrt()
}

/// Up to `most` rows, evenly spread. The golden ratio avoids the period of species dealt in turn.
pub fn sample_rows(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let spread = move |index| ((index as f64 * 0.618_033_988_749_895).fract() * count as f64) as _;
    (0..count.min(most)).map(move |index| if count <= most { index } else { spread(index) })
}

/// Whether a body is among about one in `stride`, a power of two. It stays so as others come and go.
pub fn is_sampled(id: BodyId, stride: u32) -> bool {
    (id.0.wrapping_mul(0x9e37_79b1) >> 8) & (stride - 1) == 0
}

/// The least of 1, 2 and 5 times a power of ten that is not below `value`.
pub fn round_up(value: f64) -> f64 {
    let decade = 10f64.powf(value.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|step| step * decade);
    steps.find(|&step| step >= value).unwrap_or(10.0 * decade)
}

/// The value that `fraction` of the values are below.
pub fn quantile(values: &mut [f64], fraction: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * fraction).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}
