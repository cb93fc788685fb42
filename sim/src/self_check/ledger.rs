//! How far `kinetic + potential + dissipated` drifts from its first value.

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Integrator, Scenario, Segments};
use reprise_formats::snapshot::Stats;

use crate::math::greater;
use crate::warning::{Concern, Warning};

/// The relative drift that is worth a warning.
const LIMIT: f64 = 0.01;

/// The share of the kinetic energy that stands in for a total that is near zero by chance.
const KINETIC_SHARE: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LedgerCheck {
    first: Option<f64>,
    scale: f64,
    /// The largest relative drift so far. None while no frame has had a ledger.
    pub error: Option<f64>,
    /// When the drift passed the limit, and what it was then.
    excess: Option<[f64; 2]>,
}

impl LedgerCheck {
    /// The check over a recording's frames. Damaged ones are passed over.
    pub fn of(reader: &Reader) -> Self {
        let mut check = Self::default();
        (0..reader.frame_count())
            .flat_map(|frame| reader.stats(frame))
            .for_each(|stats| check.add(&stats));
        check
    }

    pub fn add(&mut self, stats: &Stats) {
        let (Some(potential), Some(dissipated)) = (stats.potential, stats.dissipated) else {
            // The work that life does is not booked, so the ledger starts afresh after it.
            self.first = None;
            return;
        };
        if self.scale == 0.0 && stats.kinetic == 0.0 && potential == 0.0 {
            // What came and went between frames leaves round-off, and nothing to measure it by.
            self.first.get_or_insert(dissipated);
            self.error.get_or_insert(0.0);
            return;
        }
        let total = stats.kinetic + potential + dissipated;
        let first = *self.first.get_or_insert(total);
        let scales = [first.abs(), dissipated.abs(), KINETIC_SHARE * stats.kinetic];
        self.scale = scales.into_iter().fold(self.scale, greater);
        let drift = (total - first).abs();
        let error =
            if drift == 0.0 { 0.0 } else { drift / greater(self.scale, KINETIC_SHARE * drift) };
        self.error = Some(greater(self.error.unwrap_or(0.0), error));
        if error > LIMIT {
            self.excess.get_or_insert([stats.time, error]);
        }
    }

    /// The warning for a whole recording.
    pub fn warning_of(reader: &Reader) -> Option<Warning> {
        Self::of(reader).warning(reader.scenario().ok()?)
    }

    pub fn warning(&self, scenario: &Scenario) -> Option<Warning> {
        let [time, error] = self.excess?;
        let remedy = match (
            Segments::of(scenario).before(time).run.integrator,
            scenario.rules.gravity,
        ) {
            (Integrator::Adaptive, _) => "a smaller run.tolerance",
            (Integrator::Hybrid, _) => "a smaller run.dt or run.tolerance",
            (_, Some(_)) => {
                "a smaller run.dt, more gravity.softening, or under the tree a smaller gravity.theta"
            }
            (_, None) => "a smaller run.dt",
        };
        let reason = format!(
            "the energy is off by {:.1}%, beyond what contacts, friction and inputs account for; \
             use {remedy}",
            100.0 * error
        );
        Some(Warning::suspect(Concern::EnergyDrift, time, [], reason))
    }
}
