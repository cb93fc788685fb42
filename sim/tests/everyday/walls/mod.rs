//! `[[wall]]` tables, against closed forms.

mod bounces;
mod inputs;
mod refusals;
mod sliding;

use reprise_formats::snapshot::Happening;
use reprise_sim::Event;

/// The number of the wall of each bounce off a `[[wall]]`.
fn walls_hit(events: &[Event]) -> Vec<u32> {
    let wall = |event: &Event| match event.what {
        Happening::MeshWall { wall, .. } => Some(wall),
        _ => None,
    };
    events.iter().filter_map(wall).collect()
}

#[track_caller]
fn assert_all_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(
        is_near && actual.len() == expected.len(),
        "{actual:?} is not within {tolerance} of {expected:?}"
    );
}
