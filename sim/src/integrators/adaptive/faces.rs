//! Where a curved path meets a face, an edge or a corner of a `[[wall]]`.

use super::path::{Path, Surface};
use crate::geometry::{Face, Feature, Sphere, across};
use crate::math::{Vector, greater};

/// The first fraction of the step, up to `limit`. `sphere` is the body at the start of the step.
pub(super) fn first_contact_with<const D: usize>(
    path: &Path<D>,
    sphere: &Sphere<D>,
    (face, feature): (&Face<D>, Feature),
    limit: f64,
) -> Option<f64> {
    let [from, to, _] = face.corners_of(feature);
    let (speed, relative) = (path.speed_bound(), *path - Path::point(from));
    // The round-off grows with the way that a step covers.
    let sphere = Sphere { coordinates: sphere.coordinates + speed, ..*sphere };
    let (reach, margin) = (sphere.reach(), sphere.margin());
    // How far the path is from the feature's shape, where it does not touch it.
    let clearance = |fraction: f64, is_over: bool, foot: &dyn Fn(Vector<D>) -> Vector<D>| {
        let position = path.position(fraction);
        let distance = (foot(position) - position).norm();
        if is_over { 0.0 } else { greater(distance - reach, greater(1e-6 * reach, 0.25 * margin)) }
    };
    if feature == Feature::INTERIOR {
        let on_side = |side: f64| {
            let as_height = |vector: Vector<D>| {
                Vector::from_fn(|axis| if axis == 0 { side * face.normal.dot(vector) } else { 0.0 })
            };
            let gap = relative.mapped(as_height)
                - Path::point(Vector::from_fn(|axis| [reach, 0.0][axis.min(1)]));
            gap.first_contact_with_part(
                Surface::Plane { axis: 0, sign: 1.0 },
                limit,
                speed,
                |fraction| {
                    let position = path.position(fraction);
                    let is_over =
                        side * face.height(position) > 0.0 && face.covers(position, margin);
                    clearance(fraction, is_over, &|position| face.nearest(position))
                },
            )
        };
        return [1.0, -1.0].into_iter().filter_map(on_side).min_by(f64::total_cmp);
    }
    let length = (to - from).norm();
    let axis = if length > 0.0 { (to - from) / length } else { Vector::ZERO };
    let around = relative.mapped(|vector| across(vector, axis));
    around.first_contact_with_part(Surface::Outside(reach), limit, speed, |fraction| {
        let is_over = (-margin..=length + margin).contains(&axis.dot(relative.position(fraction)));
        clearance(fraction, is_over, &|position| face.foot(feature, position))
    })
}
