use std::collections::{HashMap, HashSet};
use std::f64::consts::TAU;

use egui::{Color32, Pos2, Rect, pos2, vec2};
use reprise_formats::scenario::view::{Effect, Tool};
use reprise_formats::snapshot::BodyId;
use reprise_sim::starters;
use reprise_viewer::annotations::labels::{Anchor, place};
use reprise_viewer::annotations::legend::{Symbol, entries};
use reprise_viewer::job::block_on;
use reprise_viewer::playback::source::Motion;
use reprise_viewer::render::layers::Layers;
use reprise_viewer::scene::camera::Viewport;
use reprise_viewer::scene::surface::surfaces;
use reprise_viewer::state::ViewerState;
use reprise_viewer::text::tenths;
use reprise_viewer::ui::status::FrameRate;

use super::{eventually, live, machine, play_until, state_at};

/// A planet on a circle of radius 1, with a year of 2 pi.
const CIRCLE: &str = "run = { duration = 20, integrator = 'adaptive' }\nrecord.interval = 10\ngravity.g = 1
    body = [{ mass = 1, fixed = true }, { mass = 1e-9, position = [1, 0, 0], velocity = [0, 1, 0] }]";

fn layers_of(state: &mut ViewerState) -> Layers {
    let mut layers = Layers::new(&state.scene, &machine());
    eventually(|| {
        state.update_layers(&mut layers);
        layers.is_current().then_some(())
    });
    layers
}

/// The length of all the lines, which must lie on the circle.
#[track_caller]
fn length_on_circle(layers: &Layers) -> f64 {
    for line in layers.lines() {
        assert!((line.from.midpoint(line.to).length() - 1.0).abs() < 1e-3, "{line:?}");
    }
    layers.lines().map(|line| line.from.distance(line.to)).sum()
}

#[test]
fn a_live_trail_is_smooth_however_few_frames_are_drawn() {
    let (_folder, mut state) =
        live(&format!("{CIRCLE}\nview = {{ trails = true, trail_length = 3, speed = 5 }}"));
    state.playback.timeline.is_playing = true;
    // Only the last frame is drawn, and the file has none but its first.
    play_until(&mut state, |state| state.scene.frame().time() > 4.0);
    assert!((length_on_circle(&layers_of(&mut state)) - 3.0).abs() < 0.02);
    block_on(state.finish()).unwrap();
}

#[test]
fn a_played_trail_is_ready_for_a_slow_frame() {
    let (_folder, mut state) =
        state_at(&format!("{CIRCLE}\nview = {{ trails = true, trail_length = 3 }}"), 5.0);
    state.playback.timeline.is_playing = true;
    let mut layers = layers_of(&mut state);
    state.playback.timeline.seek(7.0);
    state.wait_for_frame(Motion::Paused);
    state.update_layers(&mut layers);
    assert!((length_on_circle(&layers) - 3.0).abs() < 0.02);
}

#[test]
fn an_orbit_is_the_whole_conic() {
    let (_folder, mut state) = state_at(&format!("{CIRCLE}\nview.orbits = true"), 1.0);
    assert!((length_on_circle(&layers_of(&mut state)) - TAU).abs() < 1e-2);
}

#[test]
fn cluster_surfaces_are_watertight() {
    for (dimensions, count) in [(3, 30_000), (2, 6000)] {
        let scenario = format!(
            "dimensions = {dimensions}\nrun.duration = 0\nboundary.size = 1\ngroup = [{{ count = {count} }}]"
        );
        let (_folder, state) = state_at(&scenario, 0.0);
        let mesh = &surfaces(state.scene.frame(), &state.scene.projection())[0];
        // Round each vertex, the side of each triangle that is opposite it.
        let mut fans = vec![HashMap::new(); mesh.positions.len()];
        for &[a, b, c] in mesh.indices.as_chunks().0 {
            for [vertex, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
                assert_eq!(
                    fans[vertex as usize].insert(from, to),
                    None,
                    "an edge has over two faces"
                );
            }
        }
        assert!(fans.len() > 10_000, "{}", fans.len());
        for fan in &fans {
            let first = *fan.keys().next().unwrap();
            let round =
                std::iter::successors(Some(fan[&first]), |at| (*at != first).then(|| fan[at]));
            assert_eq!(round.count(), fan.len(), "two surfaces meet at a vertex");
        }
        let places: HashSet<_> = mesh.positions.iter().map(|at| at.map(f32::to_bits)).collect();
        assert_eq!(places.len(), mesh.positions.len());
    }
}

#[test]
fn the_sun_is_the_largest_and_every_planet_is_in_view() {
    let (_folder, mut state) = live(starters::find("solar-system").unwrap().text);
    for (width, height) in [(926.0, 530.0), (446.0, 410.0)] {
        state.set_area(Viewport::of_size(width, height));
        let (scene, camera) = (&state.scene, &state.scene.camera);
        let on_screen = |id| {
            let ball = scene.ball_of(BodyId(id)).unwrap();
            (
                camera.project(ball.center).unwrap(),
                ball.radius / camera.units_per_point(ball.center),
            )
        };
        let (sun, sun_radius) = on_screen(0);
        for (place, radius) in (1..9).map(on_screen) {
            assert!(
                camera.viewport.contains(place)
                    && radius < sun_radius
                    && place.distance(sun) > sun_radius + radius
            );
        }
    }
    // The ruler measures true distances, so it must show them.
    state.scene.view.tool = Tool::Ruler;
    state.update(0.0, false);
    assert!((state.scene.ball_of(BodyId(8)).unwrap().center.length() - 30.1).abs() < 0.1);
    block_on(state.finish()).unwrap();
}

#[test]
fn names_in_a_crowd_keep_apart_and_in_the_picture() {
    let area = Rect::from_min_size(Pos2::ZERO, vec2(400.0, 300.0));
    let crowd = [[200, 150], [206, 152], [195, 141], [210, 140], [188, 158], [398, 2], [3, 298]];
    let anchors = crowd.map(|[x, y]| Anchor {
        center: pos2(x as f32, y as f32),
        radius: 3.0,
        size: vec2(50.0, 14.0),
    });
    let rects: Vec<Rect> = place(&anchors, area).into_iter().map(Option::unwrap).collect();
    for (index, rect) in rects.iter().enumerate() {
        assert!(area.contains_rect(*rect) && !anchors.iter().any(|it| rect.contains(it.center)));
        assert!(!rects[..index].iter().any(|other| other.intersects(*rect)));
    }
}

#[test]
fn the_legend_has_the_colours_that_an_effect_leaves() {
    let scenario =
        "run.duration = 0\nspecies = [{ name = 'a', color = '#ff2000' }, { name = 'b' }]";
    let (_folder, mut state) = state_at(scenario, 0.0);
    for (effect, [red, green, blue]) in [
        (Effect::None, [255, 32, 0]),
        (Effect::Inversion, [0, 223, 255]),
        (Effect::Greyscale, [95; 3]),
    ] {
        state.scene.view.effect = effect;
        let layers = layers_of(&mut state);
        assert_eq!(
            entries(&state.scene, &layers)[0].1,
            Symbol::Dot(Color32::from_rgb(red, green, blue))
        );
    }
}

#[test]
fn numbers_read_as_they_are() {
    assert_eq!([-0.04, -0.06, 0.96].map(tenths), ["0.0", "-0.1", "1.0"]);
    for (seconds, text) in [(1.0 / 60.0, "60 fps"), (2.0, "0.5 fps")] {
        let mut rate = FrameRate::default();
        (0..40).for_each(|_| rate.count(seconds));
        assert_eq!(rate.text().unwrap(), text);
    }
}
