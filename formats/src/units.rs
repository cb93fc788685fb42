//! The units of derived quantities, from those that `[view]` gives for length, time and mass.

use crate::scenario::view::Units;

/// The powers of mass, length and time in a quantity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Dimension([i8; 3]);

impl Dimension {
    pub const NUMBER: Self = Self([0, 0, 0]);
    pub const MASS: Self = Self([1, 0, 0]);
    pub const LENGTH: Self = Self([0, 1, 0]);
    pub const TIME: Self = Self([0, 0, 1]);
    pub const VELOCITY: Self = Self([0, 1, -1]);
    pub const ACCELERATION: Self = Self([0, 1, -2]);
    pub const MOMENTUM: Self = Self([1, 1, -1]);
    pub const FORCE: Self = Self([1, 1, -2]);
    pub const ENERGY: Self = Self([1, 2, -2]);

    /// Energy for each volume, which in a plane is an area.
    pub const fn pressure(dimensions: usize) -> Self {
        Self([1, 2 - dimensions as i8, -2])
    }
}

const SI_NAMES: [(Dimension, &str); 4] = [
    (Dimension::FORCE, "N"),
    (Dimension::ENERGY, "J"),
    (Dimension::pressure(2), "N/m"),
    (Dimension::pressure(3), "Pa"),
];

impl Units {
    /// Such as `m/s²`. None for a plain number, or if a unit that it needs is not given.
    pub fn of(&self, dimension: Dimension) -> Option<String> {
        let bases = [&self.mass, &self.length, &self.time].map(Option::as_deref);
        let named = SI_NAMES.iter().find(|(named, _)| *named == dimension);
        if let Some((_, name)) = named.filter(|_| bases == ["kg", "m", "s"].map(Some)) {
            return Some((*name).into());
        }
        let factors = |sign: i8| -> Option<Vec<String>> {
            let used = bases.iter().zip(dimension.0).filter(|(_, power)| power.signum() == sign);
            let factor = |(&base, power): (&Option<&str>, i8)| {
                Some(format!("{}{}", base?, if power.abs() == 2 { "²" } else { "" }))
            };
            used.map(factor).collect()
        };
        let above = Some(factors(1)?.join("·")).filter(|text| !text.is_empty())?;
        Some(match &factors(-1)?[..] {
            [] => above,
            [below] => format!("{above}/{below}"),
            below => format!("{above}/({})", below.join("·")),
        })
    }

    /// A number, already in words, with its unit after it.
    pub fn value(&self, number: impl ToString, dimension: Dimension) -> String {
        let number = number.to_string();
        self.of(dimension).map_or(number.clone(), |unit| format!("{number} {unit}"))
    }

    /// The name of a quantity with its unit in brackets.
    pub fn heading(&self, name: &str, dimension: Dimension) -> String {
        self.of(dimension).map_or(name.into(), |unit| format!("{name} ({unit})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_units_follow_from_the_given_ones() {
        let units = |length: &str, time: &str, mass: Option<&str>| Units {
            length: Some(length.into()),
            time: Some(time.into()),
            mass: mass.map(String::from),
        };
        let (si, cgs) = (units("m", "s", Some("kg")), units("cm", "s", Some("g")));
        for (units, dimension, expected) in [
            (&si, Dimension::ACCELERATION, Some("m/s²")),
            (&si, Dimension::MOMENTUM, Some("kg·m/s")),
            (&si, Dimension::ENERGY, Some("J")),
            (&si, Dimension::pressure(3), Some("Pa")),
            (&si, Dimension::NUMBER, None),
            (&cgs, Dimension::ENERGY, Some("g·cm²/s²")),
            (&cgs, Dimension::pressure(4), Some("g/(cm²·s²)")),
            (&units("au", "yr", None), Dimension::VELOCITY, Some("au/yr")),
            (&units("m", "s", None), Dimension::ENERGY, None),
        ] {
            assert_eq!(units.of(dimension).as_deref(), expected);
        }
    }
}
