//! Orbital elements, as a body's `orbit` or a row of a table gives them.

/// Gauss's constant: the square root of `g` in astronomical units, days and solar masses.
pub(crate) const GAUSS: f64 = 0.017_202_098_95;

/// An orbit and a place on it. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct OrbitalElements {
    pub size: OrbitSize,
    pub e: f64,
    pub inclination: f64,
    pub node: f64,
    pub periapsis: f64,
    pub anomaly: Anomaly,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum OrbitSize {
    /// `a`, which is negative for a hyperbola.
    SemiMajorAxis(f64),
    /// `q`, which a parabola has too.
    PeriapsisDistance(f64),
}

impl OrbitSize {
    pub fn periapsis_distance(self, e: f64) -> f64 {
        match self {
            Self::SemiMajorAxis(a) => a * (1.0 - e),
            Self::PeriapsisDistance(q) => q,
        }
    }
}

/// Where a body is on its orbit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Anomaly {
    True(f64),
    Mean(f64),
}

impl OrbitalElements {
    /// Refuses elements that place no body. The error is the element at fault, if it is one alone,
    /// and a sentence without its subject.
    pub(crate) fn check(&self, dimensions: usize) -> Result<(), (Option<&str>, &str)> {
        if self.e < 0.0 {
            return Err((Some("e"), "must be 0 or more"));
        }
        if self.size.periapsis_distance(self.e) <= 0.0 {
            let predicate = "needs a > 0 and e < 1 for an ellipse, or a < 0 and e > 1 for a \
                hyperbola; a parabola takes q in place of a";
            return Err(match self.size {
                OrbitSize::SemiMajorAxis(_) => (None, predicate),
                OrbitSize::PeriapsisDistance(_) => (Some("q"), "must be above 0"),
            });
        }
        if let Anomaly::True(anomaly) = self.anomaly
            && 1.0 + self.e * libm::cos(anomaly.to_radians()) <= 0.0
        {
            let predicate = if self.e == 1.0 {
                "is at infinity on the parabola"
            } else {
                "is beyond the asymptotes of the hyperbola"
            };
            return Err((Some("anomaly"), predicate));
        }
        if dimensions == 2 && self.inclination % 180.0 != 0.0 {
            return Err((Some("inclination"), "must be 0 or 180 in two dimensions"));
        }
        Ok(())
    }
}
