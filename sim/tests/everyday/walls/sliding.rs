//! Bodies that lie on walls.

use super::assert_all_near;
use crate::support::{assert_near, events_until, ledger_total, start};

const G: f64 = 9.8;
const RADIUS: f64 = 0.25;

/// A ramp that falls from the origin, and a ball that lies 1 down it. In 3D it is turned about the
/// vertical, and the ball crosses the seam of its triangles.
struct Ramp {
    dimensions: usize,
    angle: f64,
    length: f64,
}

impl Ramp {
    /// From components down the slope, off it and across it.
    fn vector(&self, [down, off, across]: [f64; 3]) -> Vec<f64> {
        let (sin, cos) = libm::sincos(self.angle);
        let (level, up) = (down * cos + off * sin, off * cos - down * sin);
        match self.dimensions {
            2 => vec![level, up],
            _ => vec![0.8 * level - 0.6 * across, up, 0.6 * level + 0.8 * across],
        }
    }

    fn scene(&self, friction: f64, velocity: [f64; 3]) -> String {
        let corners = [[0.0, -20.0], [self.length, -20.0], [self.length, 30.0], [0.0, 30.0]];
        let points = corners.map(|[down, across]| self.vector([down, 0.0, across]));
        format!(
            "dimensions = {}\nfield.acceleration = {:?}
             wall = [{{ points = {:?}, restitution = 0.5, friction = {friction} }}]
             body = [{{ position = {:?}, velocity = {:?}, radius = {RADIUS} }}]",
            self.dimensions,
            &[0.0, -G, 0.0][..self.dimensions],
            &points[..2 * self.dimensions - 2],
            self.vector([1.0, RADIUS, 0.0]),
            self.vector(velocity),
        )
    }
}

fn ramps() -> impl Iterator<Item = Ramp> {
    let angles = [0.01, 0.3, std::f64::consts::FRAC_PI_4, 1.3];
    [2, 3]
        .into_iter()
        .flat_map(move |dimensions| angles.map(|angle| Ramp { dimensions, angle, length: 40.0 }))
}

#[test]
fn a_ball_slides_at_g_sin_angle_to_round_off() {
    for ramp in ramps() {
        let (mut run, a) = (start(&ramp.scene(0.0, [0.0; 3])), G * libm::sin(ramp.angle));
        for t in [0.5, 2.5] {
            run.advance(t).unwrap();
            let ball = run.snapshot();
            let position = ramp.vector([1.0 + 0.5 * a * t * t, RADIUS, 0.0]);
            assert_all_near(&ball.positions, &position, 1e-13);
            assert_all_near(&ball.velocities, &ramp.vector([a * t, 0.0, 0.0]), 1e-13);
        }
        assert!(run.work() <= 3, "a slide took {} events", run.work());
    }
}

#[test]
fn friction_slows_a_slide_by_coulombs_law_or_holds_the_ball() {
    for (ramp, friction) in ramps().flat_map(|it| [0.2, 1.1].map(|mu| (Ramp { ..it }, mu))) {
        let (sin, cos) = libm::sincos(ramp.angle);
        let a = if sin > friction * cos { G * (sin - friction * cos) } else { 0.0 };
        let mut run = start(&ramp.scene(friction, [0.0; 3]));
        let energy = ledger_total(&mut run);
        run.advance(2.0).unwrap();
        assert_all_near(
            &run.snapshot().positions,
            &ramp.vector([1.0 + 2.0 * a, RADIUS, 0.0]),
            1e-12,
        );
        assert_near(run.stats().dissipated.unwrap(), friction * G * cos * 2.0 * a, 1e-11);
        assert_near(ledger_total(&mut run), energy, 1e-11);
    }
}

#[test]
fn a_ball_that_is_sent_uphill_stops_and_then_sticks_or_comes_back() {
    let ramp = Ramp { dimensions: 2, angle: 0.4, length: 40.0 };
    let (sin, cos) = libm::sincos(ramp.angle);
    for friction in [0.1, 0.5] {
        let (braking, back) = (G * (sin + friction * cos), G * (sin - friction * cos));
        let (top, since) = (1.0 - 2.0 / braking, 2.0 - 2.0 / braking);
        let down = top + if back > 0.0 { 0.5 * back * since * since } else { 0.0 };
        let mut run = start(&ramp.scene(friction, [-2.0, 0.0, 0.0]));
        run.advance(2.0).unwrap();
        assert_all_near(&run.snapshot().positions, &ramp.vector([down, RADIUS, 0.0]), 1e-12);
    }
}

/// At the friction that just holds it, a body that is sent across a slope ends with half its speed,
/// straight down (Irodov, Problems in General Physics, 1.106).
#[test]
fn a_slide_across_a_slope_turns_as_coulomb_friction_turns_it() {
    let ramp = Ramp { dimensions: 3, angle: 0.5, length: 200.0 };
    let mut run = start(&ramp.scene(libm::tan(ramp.angle), [0.0, 0.0, 3.0]));
    run.advance(10.0).unwrap();
    assert_all_near(&run.snapshot().velocities, &ramp.vector([1.5, 0.0, 0.0]), 1e-3);
}

#[test]
fn a_fast_ball_leaves_the_end_of_a_ramp_on_a_parabola() {
    for dimensions in [2, 3] {
        let ramp = Ramp { dimensions, angle: 0.5, length: 5.0 };
        let (sin, cos) = libm::sincos(ramp.angle);
        let flight = 2.0 - (8.0 / (G * sin)).sqrt();
        let mut run = start(&ramp.scene(0.0, [0.0; 3]));
        run.advance(2.0).unwrap();
        let position = [1.0 + 2.0 * G * sin, RADIUS - 0.5 * G * cos * flight * flight, 0.0];
        assert_all_near(&run.snapshot().positions, &ramp.vector(position), 1e-9);
    }
}

#[test]
fn a_slow_ball_goes_round_the_edge_of_a_table_and_falls() {
    let mut run = start(
        "dimensions = 2\nfield.acceleration = [0, -9.8]
         wall = [{ points = [[-1, 0], [0, 0]], restitution = 0 }]
         body = [{ position = [-0.01, 0.25], velocity = [0.1, 0], radius = 0.25 }]",
    );
    run.advance(3.0).unwrap();
    // It leaves the edge where cos = (2 + v^2 / (g r)) / 3, with the speed sqrt(g r cos).
    let cos = (2.0 + 0.01 / (G * RADIUS)) / 3.0;
    assert_near(run.snapshot().velocities[0] / (cos * (G * RADIUS * cos).sqrt()), 1.0, 0.05);
}

#[test]
fn a_dropped_ball_comes_to_rest_in_a_groove_or_a_bowl_and_costs_nothing() {
    let scenes = [
        ("[[-2, 2], [0, 0], [2, 2]]", "points", vec![0.7, 3.0], vec![0.0, -G]),
        (
            "'''v 0 0 0\nv 2 2 2\nv -2 2 2\nv -2 2 -2\nv 2 2 -2
             f 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2'''",
            "data",
            vec![0.7, 3.0, 0.2],
            vec![0.0, -G, 0.0],
        ),
    ];
    for (shape, key, position, field) in scenes {
        let mut run = start(&format!(
            "dimensions = {}\nfield.acceleration = {field:?}
             body = [{{ position = {position:?}, radius = {RADIUS} }}]
             [[wall]]\nrestitution = 0.5\n{key} = {shape}",
            field.len()
        ));
        let energy = ledger_total(&mut run);
        run.advance(30.0).unwrap();
        let (work, bottom) = (run.work(), [0.0, RADIUS * std::f64::consts::SQRT_2, 0.0]);
        assert_eq!(events_until(&mut run, 100.0).len(), 0, "{key}");
        assert_eq!(run.work(), work);
        assert_all_near(&run.snapshot().positions, &bottom[..field.len()], 1e-9);
        assert_near(ledger_total(&mut run), energy, 1e-11);
    }
}

#[test]
fn a_ball_slides_for_ever_on_a_floor_that_repeats() {
    let mut run = start(
        "boundary = { size = 4, walls = 'periodic' }\nfield.acceleration = [0, -9.8, 0]
         wall = [{ points = [[-2, 0, -2], [2, 0, -2], [2, 0, 2], [-2, 0, 2]], restitution = 0.5 }]
         body = [{ position = [0, 0.25, 0], velocity = [1, 0, 0.37], radius = 0.25 }]",
    );
    run.advance(101.0).unwrap();
    let ball = run.snapshot();
    assert_all_near(&ball.positions, &[1.0, RADIUS, 0.37 * 101.0 - 36.0], 1e-10);
    assert_eq!((ball.images, ball.bounces), (vec![25, 0, 9], vec![0]));
}

#[test]
fn drag_gives_a_sliding_ball_its_terminal_speed() {
    let ramp = Ramp { dimensions: 3, angle: 0.3, length: 40.0 };
    let mut run = start(&format!(
        "run = {{ dt = 0.001, integrator = 'leapfrog' }}\nfriction.half_life = 0.1\n{}",
        ramp.scene(0.1, [0.0; 3])
    ));
    run.advance(3.0).unwrap();
    let (sin, cos) = libm::sincos(ramp.angle);
    let speed = G * (sin - 0.1 * cos) * 0.1 / std::f64::consts::LN_2;
    assert_all_near(&run.snapshot().velocities, &ramp.vector([speed, 0.0, 0.0]), 1e-5);
}
