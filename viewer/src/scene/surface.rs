//! Smooth surfaces round clusters: where each species' blurred density crosses a level.

use fast_surface_nets::ndshape::{RuntimeShape, Shape};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use macroquad::math::{DVec3, UVec3, Vec3};
use reprise_formats::snapshot::SpeciesId;

use super::bounds::Bounds;
use super::frame::Frame;
use super::geometry::Mesh;
use super::projection::{Ball, BodyProjection};
use super::well_composed;

/// Cells along the longest side, in space and in a plane.
const CELLS: [f64; 2] = [110.0, 320.0];
/// A body's blur reaches twice its radius, and between these numbers of cells.
const MIN_REACH: f64 = 2.2;
const MAX_REACH: f64 = 12.0;
/// The density half way out in a blur, so that a lone body keeps its size.
const LONE_LEVEL: f32 = 0.42;
/// Among many bodies, a cluster is where the density is this many times the mean.
const CONTRAST: f32 = 4.0;

/// A watertight mesh for each species that has a cluster.
pub fn surfaces(frame: &Frame, projection: &BodyProjection) -> Vec<Mesh> {
    let (bodies, bounds) = (&*frame.bodies, Bounds::of(frame));
    let unit = bounds.size() / CELLS[usize::from(bodies.dimensions == 2)];
    let reach = |ball: &Ball| (2.0 * ball.radius / unit).clamp(MIN_REACH, MAX_REACH);
    let mut by_species = vec![Vec::new(); frame.rules.species.len()];
    for row in 0..bodies.len() {
        let inside =
            |ball: &Ball| (ball.center - bounds.center()).abs().cmple(bounds.half() + unit).all();
        if let Some(balls) = by_species.get_mut(bodies.species[row].index()) {
            balls.extend(projection.ball(bodies, row).filter(inside));
        }
    }
    let mesh = |(species, balls): (usize, &Vec<Ball>)| {
        // The margin stays empty, which closes every surface.
        let margin = balls.iter().map(reach).reduce(f64::max)?.ceil() + 3.0;
        let origin = bounds.low.truncate() - margin * unit;
        let size = (2.0 * (bounds.half() / unit + margin)).ceil().as_uvec3() + 1;
        let shape = RuntimeShape::<u32, 3>::new(size.into());
        let mut density = vec![0.0; shape.usize()];
        for ball in balls {
            splat(&mut density, &shape, (ball.center - origin) / unit, reach(ball));
        }
        let inner = (2.0 * bounds.half() / unit).max(DVec3::splat(MIN_REACH));
        let mean = density.iter().sum::<f32>() / (inner.x * inner.y * inner.z) as f32;
        let peak = density.iter().copied().fold(0.0, f32::max);
        let level = (CONTRAST * mean).min(0.5 * peak).max(LONE_LEVEL);
        density.iter_mut().for_each(|value| *value = level - *value);
        well_composed::repair(&mut density, size.to_array().map(|side| side as usize));
        let mut net = SurfaceNetsBuffer::default();
        surface_nets(&density, &shape, [0; 3], (size - 1).into(), &mut net);
        let normals = net
            .normals
            .iter()
            .map(|&normal| Vec3::from(normal).try_normalize().unwrap_or(Vec3::Y).into())
            .collect();
        let SurfaceNetsBuffer { positions, indices, .. } = net;
        Some(Mesh { species: SpeciesId(species as u8), origin, unit, positions, normals, indices })
    };
    by_species.iter().enumerate().filter_map(mesh).filter(|mesh| !mesh.indices.is_empty()).collect()
}

/// Adds `(1 - (distance / reach)^2)^3`.
fn splat(density: &mut [f32], shape: &RuntimeShape<u32, 3>, center: DVec3, reach: f64) {
    let (low, high) = ((center - reach).ceil().as_uvec3(), (center + reach).as_uvec3());
    let (center, per_reach) = (center.as_vec3(), (reach * reach).recip() as f32);
    for z in low.z..=high.z {
        for y in low.y..=high.y {
            for x in low.x..=high.x {
                let nearness =
                    1.0 - UVec3::new(x, y, z).as_vec3().distance_squared(center) * per_reach;
                density[shape.linearize([x, y, z]) as usize] += nearness.max(0.0).powi(3);
            }
        }
    }
}
