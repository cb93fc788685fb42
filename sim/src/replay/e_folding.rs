//! The time in which the distance between two runs grows by a factor of e.

use libm::log;

use super::distance::Distance;
use crate::math::{greater, lesser};

/// The share of the range of the distance's logarithm that the fit leaves out at each end. The first
/// part is spent turning into the direction that grows fastest, and the last nears saturation.
const MARGIN: f64 = 0.2;

const LEAST_FRAMES: usize = 5;

/// The least growth within the fit, in factors of e.
const LEAST_E_FOLDINGS: f64 = 3.0;

/// Regular runs part as the time or its square. Exponential growth must be steeper than this power.
const STEEPEST_POWER: f64 = 3.0;

/// The share of the variance that the fit must explain. One close encounter is a jump, not a rate.
const LEAST_R_SQUARED: f64 = 0.8;

/// Whether the distance between two runs grows exponentially, and how fast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EFolding {
    /// It does. For a small perturbation, this estimates the Lyapunov time.
    #[non_exhaustive]
    Exponential {
        /// The e-folding time.
        time: f64,
        /// The first and the last time in the fit.
        span: [f64; 2],
    },
    /// A power of the time explains the growth as well, or it is slight or uneven.
    NotExponential,
    /// Too few frames lie between the start of the growth and its end.
    TooFewFrames,
}

impl EFolding {
    /// From the distances at frames, in order. The runs part at `start`.
    pub(super) fn fit(start: f64, distances: &[Distance]) -> Self {
        let apart = distances.iter().filter(|row| row.rms > 0.0 && row.time > start);
        let points: Vec<[f64; 2]> = apart.map(|row| [row.time, log(row.rms)]).collect();
        let logs = || points.iter().map(|&[_, log]| log);
        let (low, high) = (logs().fold(f64::MAX, lesser), logs().fold(f64::MIN, greater));
        if distances.len() < LEAST_FRAMES {
            return Self::TooFewFrames;
        }
        if points.is_empty() || (1.0 - 2.0 * MARGIN) * (high - low) < LEAST_E_FOLDINGS {
            return Self::NotExponential;
        }
        // Counting frames finds where a level is crossed, whatever peaks there are at periapses.
        let below = |share: f64| logs().filter(|&log| log < low + share * (high - low)).count();
        let stretch = &points[below(MARGIN)..below(1.0 - MARGIN)];
        if stretch.len() < LEAST_FRAMES {
            return Self::TooFewFrames;
        }
        let (rate, r_squared) = regression(stretch, |time| time - start);
        let (power, _) = regression(stretch, |time| log(time - start));
        let span = [stretch[0][0], stretch[stretch.len() - 1][0]];
        if power > STEEPEST_POWER
            && r_squared >= LEAST_R_SQUARED
            && rate * (span[1] - span[0]) >= LEAST_E_FOLDINGS
        {
            Self::Exponential { time: 1.0 / rate, span }
        } else {
            Self::NotExponential
        }
    }
}

/// The least-squares slope of y against a function of x, and the share of the variance it explains.
fn regression(points: &[[f64; 2]], of_x: impl Fn(f64) -> f64) -> (f64, f64) {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&[x, y]| of(of_x(x), y)).sum::<f64>() / points.len() as f64
    };
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let covariance = mean(&|x, y| (x - mean_x) * (y - mean_y));
    let slope = covariance / mean(&|x, _| (x - mean_x) * (x - mean_x));
    (slope, slope * covariance / mean(&|_, y| (y - mean_y) * (y - mean_y)))
}
