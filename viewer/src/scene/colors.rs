//! The colour of each body, and what it means.

use reprise_formats::scenario::view::{ColorBy, Effect, Shading, Sky, View};
use reprise_formats::snapshot::Snapshot;

use super::frame::{Frame, length, quantile, sample_rows};
use super::geometry::Color;

/// From low to high. The lightness rises all the way, and even the low end shows on black.
const RAMP: [[u8; 3]; 5] =
    [[58, 76, 200], [150, 70, 205], [232, 80, 130], [252, 155, 60], [252, 244, 165]];

/// Of a fixed body, where the others are coloured by a scale.
pub const FIXED_COLOR: [u8; 3] = [130, 136, 150];

#[derive(Clone, Debug, PartialEq)]
pub enum Palette {
    Species(Vec<[u8; 3]>),
    Random,
    Scale(Scale),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub by: ColorBy,
    pub low: f64,
    pub high: f64,
    pub is_logarithmic: bool,
}

impl Default for Palette {
    fn default() -> Self {
        Self::Species(Vec::new())
    }
}

impl Palette {
    pub fn new(frame: &Frame, view: &View) -> Self {
        match view.color {
            _ if view.shading == Shading::Random => Self::Random,
            ColorBy::Species => {
                Self::Species(frame.rules.species.iter().map(|species| species.color).collect())
            }
            by => Self::Scale(Scale::new(&frame.bodies, by)),
        }
    }

    #[inline]
    pub fn color(&self, bodies: &Snapshot, row: usize) -> [u8; 3] {
        match self {
            Self::Species(colors) => {
                colors.get(bodies.species[row].index()).copied().unwrap_or([255; 3])
            }
            Self::Random => {
                let [.., red, green, blue] = (u64::from(bodies.ids[row].0) + 1)
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    .to_le_bytes();
                [red, green, blue].map(|channel| 60 + channel / 4 * 3)
            }
            Self::Scale(scale) => scale.share_of(bodies, row).map_or(FIXED_COLOR, ramp),
        }
    }
}

impl Scale {
    /// The ends are round numbers, so that they do not change with every frame.
    fn new(bodies: &Snapshot, by: ColorBy) -> Self {
        let free = sample_rows(bodies.len(), 2000).filter(|&row| !bodies.fixed[row]);
        let mut values: Vec<f64> = free.map(|row| value(bodies, row, by)).collect();
        let top = if by == ColorBy::Speed { 0.97 } else { 1.0 };
        let [low, high] = [0.0, top].map(|share| quantile(&mut values, share).unwrap_or(0.0));
        let is_logarithmic = by == ColorBy::Mass && low > 0.0 && high > 10.0 * low;
        let decade = |value: f64| 10f64.powf(value.log10().floor());
        let round_up = |value| {
            [1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0]
                .map(|step| step * decade(value))
                .into_iter()
                .find(|&round| round >= value)
        };
        let high = round_up(high).filter(|&high| high > 0.0).unwrap_or(1.0);
        Self { by, low: if is_logarithmic { decade(low) } else { 0.0 }, high, is_logarithmic }
    }

    /// From 0 at the low end to 1 at the high. A fixed body is not on the scale.
    #[inline(always)]
    pub fn share_of(&self, bodies: &Snapshot, row: usize) -> Option<f32> {
        let value = value(bodies, row, self.by);
        (!bodies.fixed[row]).then_some(match self.is_logarithmic {
            true => ((value / self.low) as f32).ln() / ((self.high / self.low) as f32).ln(),
            false => (value / self.high) as f32,
        })
    }
}

#[inline(always)]
fn value(bodies: &Snapshot, row: usize, by: ColorBy) -> f64 {
    match by {
        ColorBy::Speed => bodies.velocity(row).map_or(0.0, length),
        ColorBy::Mass => bodies.masses[row],
        ColorBy::Bounces | ColorBy::Species => bodies.bounces[row] as f64,
    }
}

/// The colour for a share from 0 to 1.
#[inline]
pub fn ramp(share: f32) -> [u8; 3] {
    let along = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let step = (along as usize).min(RAMP.len() - 2);
    let [low, high] = [RAMP[step], RAMP[step + 1]].map(|color| color.map(f32::from));
    [0, 1, 2].map(|channel| {
        (low[channel] + (high[channel] - low[channel]) * (along - step as f32)) as u8
    })
}

pub fn is_light(sky: Sky) -> bool {
    matches!(sky, Sky::Day | Sky::White)
}

/// A colour for lines that shows against the sky.
pub fn foreground(sky: Sky, opacity: u8) -> Color {
    if is_light(sky) { [30, 36, 50, opacity] } else { [205, 215, 240, opacity] }
}

/// What an effect makes of a colour, as in effect.glsl.
pub fn after_effect(color: [u8; 3], effect: Effect) -> [u8; 3] {
    let [red, green, blue] = color.map(f32::from);
    match effect {
        Effect::Inversion => color.map(|channel| 255 - channel),
        Effect::Greyscale => [(0.299 * red + 0.587 * green + 0.114 * blue).round() as u8; 3],
        _ => color,
    }
}

/// Whether the sky is light once the effect has been applied.
pub fn looks_light(view: &View) -> bool {
    view.effect != Effect::Edges && is_light(view.sky) != (view.effect == Effect::Inversion)
}
