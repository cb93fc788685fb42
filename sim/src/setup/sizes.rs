//! The species, masses and radii of a group's bodies.

use reprise_formats::import::ListedBody;
use reprise_formats::scenario::{Group, Rules};
use reprise_formats::snapshot::SpeciesId;

use super::body::{Size, species_id};
use crate::math::{Key, Purpose, Random};
use crate::world::ball_volume;

/// Gives each body of a group its species, mass and radius.
pub(super) struct SizeSampler<'a> {
    group: &'a Group,
    species: Vec<SpeciesId>,
    key: Key,
    random: Random,
    /// For a packing: what radii are multiplied by, and that of a body without one.
    scale: Option<[f64; 2]>,
}

impl<'a> SizeSampler<'a> {
    pub fn new(rules: &Rules, group: &'a Group, key: Key) -> Result<Self, String> {
        let species = if group.species.is_empty() {
            (0..rules.species.len()).map(|index| SpeciesId(index as u8)).collect()
        } else {
            group.species.iter().map(|name| species_id(rules, name)).collect::<Result<_, _>>()?
        };
        Ok(Self { group, species, key, random: Random::new(key, Purpose::Sizes), scale: None })
    }

    /// Makes the bodies' volumes add up to this. If none has a radius, all get the same.
    pub fn scale_to_fill<const D: usize>(
        &mut self,
        rules: &Rules,
        volume: f64,
    ) -> Result<(), String> {
        let (mut trial, mut sum) = (Self::new(rules, self.group, self.key)?, 0.0);
        for index in 0..self.group.count {
            sum += ball_volume::<D>(trial.sample(rules, index, &ListedBody::default())?.2);
        }
        let unscaled =
            if sum > 0.0 { sum } else { ball_volume::<D>(1.0) * self.group.count as f64 };
        let factor = libm::pow(volume / unscaled, 1.0 / D as f64);
        self.scale = Some([factor, if sum > 0.0 { 0.0 } else { factor }]);
        Ok(())
    }

    pub fn sample(
        &mut self,
        rules: &Rules,
        index: usize,
        listed: &ListedBody,
    ) -> Result<(SpeciesId, f64, f64), String> {
        let species = match &listed.species {
            Some(name) => species_id(rules, name)?,
            None => self.species[index % self.species.len()],
        };
        let mut draw = |[low, high]: [f64; 2]| self.random.between(low, high);
        let size = Size {
            mass: listed.mass.or(self.group.mass.map(&mut draw)),
            radius: listed.radius.or(self.group.radius.map(&mut draw)),
            density: self.group.density,
        };
        let kind = &rules.species[species.index()];
        let (mut mass, mut radius) = size.resolve(kind);
        if let Some([factor, unsized_radius]) = self.scale {
            // A mass that follows from a density follows the new radius.
            radius = radius * factor + unsized_radius;
            (mass, _) = Size { radius: Some(radius), ..size }.resolve(kind);
        }
        Ok((species, mass, radius))
    }
}
