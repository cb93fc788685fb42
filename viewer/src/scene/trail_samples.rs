//! The places that trails go through.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use macroquad::math::DVec3;
use reprise_formats::snapshot::{BodyId, Snapshot};

use super::frame::{is_sampled, to_world};
use super::scene_view::SceneView;

/// In a larger scene, about this many bodies have a trail.
const MAX_TRAILS: usize = 1200;
const MAX_SEGMENTS: usize = 36_000;
const MAX_SEGMENTS_EACH: usize = 400;

/// Which bodies have trails, and at what times they are sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Sampling {
    /// How much of the past a trail shows.
    pub length: f64,
    pub spacing: f64,
    /// One body in this many, which is a power of two so that the choice seldom changes.
    pub stride: u32,
}

impl Sampling {
    /// None without trails.
    pub fn of(scene: &SceneView) -> Option<Self> {
        let (count, length) =
            (scene.frame().bodies.len().next_power_of_two(), scene.trail_length());
        let stride = count.div_ceil(MAX_TRAILS).next_power_of_two();
        let spacing = length / (MAX_SEGMENTS * stride / count).min(MAX_SEGMENTS_EACH) as f64;
        scene.view.trails.then_some(Self { length, spacing, stride: stride as u32 })
    }

    /// The multiples of the spacing from the last at or before `from`, up to `to`.
    pub fn ticks(&self, from: f64, to: f64) -> RangeInclusive<u64> {
        (from / self.spacing) as u64..=(to / self.spacing) as u64
    }

    pub fn sample(&self, bodies: &Snapshot) -> Arc<Sample> {
        let rows = (0..bodies.len())
            .filter(|&row| is_sampled(bodies.ids[row], self.stride) && !bodies.fixed[row]);
        let places = rows.map(|row| (bodies.ids[row], to_world(bodies.position(row)))).collect();
        Arc::new(Sample { time: bodies.time, places })
    }
}

/// Some of the bodies at one time, in id order.
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Sample {
    pub time: f64,
    pub places: Vec<(BodyId, DVec3)>,
}

/// From the oldest.
#[derive(Clone, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Samples(
    #[cfg_attr(target_family = "wasm", serde(with = "crate::browser::messages::each_shared"))]
    pub  VecDeque<Arc<Sample>>,
);
