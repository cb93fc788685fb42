//! A body's `orbit`.

use toml::Value;

use crate::scenario::fault::{Checked, Fault};
use crate::scenario::key::Key;
use crate::scenario::values::{Keys, non_negative, number, positive, primary};
use crate::scenario::{Anomaly, Orbit, OrbitSize};

pub(super) const ORBIT_KEYS: &[Key] = &[
    Key::value("primary"),
    Key::value("a").optional(),
    Key::value("q").optional(),
    Key::value("e"),
    Key::value("inclination"),
    Key::value("node"),
    Key::value("periapsis"),
    Key::value("anomaly").optional(),
    Key::value("mean_anomaly").optional(),
];

pub(super) fn orbit(value: &Value, dimensions: usize) -> Checked<Orbit> {
    let keys = Keys::of(value, ORBIT_KEYS)?;
    let orbit = Orbit {
        primary: keys.required("primary", primary)?,
        size: size(keys)?,
        e: keys.or("e", 0.0, non_negative)?,
        inclination: keys.or("inclination", 0.0, number)?,
        node: keys.or("node", 0.0, number)?,
        periapsis: keys.or("periapsis", 0.0, number)?,
        anomaly: anomaly(keys)?,
    };
    if orbit.size.periapsis_distance(orbit.e) <= 0.0 {
        return Err(Fault::value(
            "needs a > 0 and e < 1 for an ellipse, or a < 0 and e > 1 for a hyperbola; a parabola \
             takes q in place of a",
        ));
    }
    if let Anomaly::True(anomaly) = orbit.anomaly
        && 1.0 + orbit.e * libm::cos(anomaly.to_radians()) <= 0.0
    {
        let predicate = if orbit.e == 1.0 {
            "is at infinity on the parabola"
        } else {
            "is beyond the asymptotes of the hyperbola"
        };
        return Err(Fault::value(predicate).at("anomaly"));
    }
    if dimensions == 2 && orbit.inclination % 180.0 != 0.0 {
        return Err(Fault::value("must be 0 or 180 in two dimensions").at("inclination"));
    }
    Ok(orbit)
}

fn size(keys: Keys) -> Checked<OrbitSize> {
    match (keys.optional("a", number)?, keys.optional("q", positive)?) {
        (Some(a), None) => Ok(OrbitSize::SemiMajorAxis(a)),
        (None, Some(q)) => Ok(OrbitSize::PeriapsisDistance(q)),
        (Some(_), Some(_)) => Err(Fault::value("cannot be given together with a").at("q")),
        (None, None) => Err(Fault::value("is missing; give it, or q in its place").at("a")),
    }
}

fn anomaly(keys: Keys) -> Checked<Anomaly> {
    let Some(mean) = keys.optional("mean_anomaly", number)? else {
        return keys.or("anomaly", 0.0, number).map(Anomaly::True);
    };
    keys.refuse(["anomaly"], "cannot be given together with mean_anomaly")?;
    Ok(Anomaly::Mean(mean))
}
