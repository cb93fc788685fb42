//! What the arrows on the bodies stand for, and at what scale.

use macroquad::math::DVec3;
use reprise_formats::scenario::view::Arrows;
use reprise_formats::units::Dimension;

use super::bounds::Bounds;
use super::frame::{Frame, length, quantile, round_up, sample_rows, to_world};

/// A scale gives way once most of the longer arrows are this many times too long.
const MAX_EXCESS: f64 = 4.0;
/// What takes longer than this many seconds to cross the scene gets only a short arrow.
const SLOWEST_CROSSING: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vector {
    Velocity,
    /// Mass times acceleration. A bounce takes no time, so it has none.
    Force,
}

impl Vector {
    pub const ALL: [Self; 2] = [Self::Velocity, Self::Force];

    pub fn is_among(self, arrows: Arrows) -> bool {
        arrows == Arrows::Both || arrows == [Arrows::Velocity, Arrows::Force][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["velocity", "net force"][self as usize]
    }

    pub fn dimension(self) -> Dimension {
        [Dimension::VELOCITY, Dimension::FORCE][self as usize]
    }

    pub fn color(self) -> [u8; 3] {
        [[70, 215, 110], [255, 150, 40]][self as usize]
    }

    /// None if the frame does not have it.
    pub fn of(self, frame: &Frame, row: usize) -> Option<DVec3> {
        Some(match self {
            Self::Velocity => to_world(frame.bodies.velocity(row)?),
            Self::Force => {
                to_world(frame.accelerations.as_ref()?.get(row)?) * frame.bodies.masses[row]
            }
        })
    }
}

/// The value of each vector that an arrow of the usual length stands for. They are set when the
/// arrows come on and then hold still, so that lengths can be compared over time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ArrowScales([Option<f64>; 2]);

impl ArrowScales {
    pub fn of(self, vector: Vector) -> Option<f64> {
        self.0[vector as usize]
    }

    /// `speed` is the time of the run for each second.
    pub(super) fn update(&mut self, frame: &Frame, arrows: Arrows, bounds: Bounds, speed: f64) {
        for (vector, scale) in Vector::ALL.into_iter().zip(&mut self.0) {
            if !vector.is_among(arrows) {
                *scale = None;
                continue;
            }
            let slowest = bounds.size() / (SLOWEST_CROSSING * speed);
            let rows = || sample_rows(frame.bodies.len(), 500);
            let is_notable = |&(row, size): &(usize, f64)| match vector {
                Vector::Velocity => size > 1e-3 * slowest,
                Vector::Force => size > frame.bodies.masses[row] * 1e-3 * slowest / speed,
            };
            let sizes = rows().filter_map(|row| Some((row, vector.of(frame, row)?.length())));
            let mut sizes: Vec<f64> = sizes.filter(is_notable).map(|(_, size)| size).collect();
            let Some(large) = quantile(&mut sizes, 0.9) else { continue };
            // What starts from rest under a field soon falls this fast.
            let falling =
                frame.rules.field.map_or(0.0, |it| (0.5 * length(&it) * bounds.size()).sqrt());
            let least = if vector == Vector::Velocity { falling.max(slowest) } else { 0.0 };
            if scale.is_none_or(|scale| large > MAX_EXCESS * scale) {
                *scale = Some(round_up(large.max(least)));
            }
        }
    }
}
