//! Choosing the size of shells. It affects only speed.

use crate::flight::broad_phase::lattice::Lattice;
use crate::flight::broad_phase::survey::Survey;
use crate::math::greater;
use crate::world::{Boundary, ball_volume};

/// A shell is at least this many times as wide as its body.
pub(super) const MIN_SHELL_RATIO: f64 = 1.1;

/// Shells come in this many sizes, each twice the last. The largest spans a 16th of the lattice.
pub(super) const TIERS: usize = 18;

/// The target length of a list. Longer lists cost more at every event, and shorter ones must be
/// renewed more often.
pub(super) struct ListSize {
    pub neighbors: usize,
    /// Words in a body's record.
    pub stride: usize,
}

impl ListSize {
    pub fn new<const D: usize>() -> Self {
        match D {
            2 => Self { neighbors: 7, stride: 16 },
            3 => Self { neighbors: 12, stride: 24 },
            _ => Self { neighbors: 26, stride: 48 },
        }
    }
}

/// The radius of the usual shell, and how many tiers lie below it for small fixed bodies. It gives
/// the average body about this many neighbours.
pub(super) fn usual_shell<const D: usize>(
    survey: &Survey<D>,
    boundary: &Boundary<D>,
    neighbors: usize,
) -> (f64, usize) {
    let least = [
        // Room for the largest body to double before it outgrows the last tier.
        4.0 * MIN_SHELL_RATIO * survey.largest_radius / f64::from(1u32 << TIERS),
        Lattice::least_unit(boundary),
        // Where all are points at rest.
        1e-3 * survey.spacing,
    ];
    let least = least.into_iter().fold(0.0, greater);
    let by_spacing = survey.side_for(neighbors as f64 / ball_volume::<D>(2.0));
    let usual = greater(greater(least, by_spacing), tightest_shell(survey));
    let is_halved = survey
        .fixed_radius
        .is_some_and(|radius| 0.5 * usual > greater(least, MIN_SHELL_RATIO * radius));
    (usual, usize::from(is_halved))
}

pub(super) fn tightest_shell<const D: usize>(survey: &Survey<D>) -> f64 {
    1.001 * MIN_SHELL_RATIO * survey.typical_radius
}
