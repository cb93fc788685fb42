//! Seeded scenes that mix the features of flight.

use std::fmt::Write;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub struct TestRng(ChaCha8Rng);

impl TestRng {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (f64::from(self.0.next_u32()) / f64::from(u32::MAX))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    pub fn vector(&mut self, dimensions: usize, low: f64, high: f64) -> Vec<f64> {
        (0..dimensions).map(|_| self.between(low, high)).collect()
    }
}

/// A scene in which bodies of radius about 0.4 and speed about 1 meet a few times in a unit of time.
pub fn random_scene(seed: u64) -> String {
    let rng = &mut TestRng::new(seed);
    let dimensions = rng.pick(&[2, 2, 3, 3, 4]);
    let count = rng.pick(&[1, 2, 3, 8, 30, 45, 70]);
    let spacing = rng.between(1.25, 1.9) + if dimensions == 2 { 0.25 } else { 0.0 };
    let side = spacing * libm::pow(f64::from(count), 1.0 / dimensions as f64);
    let origin = rng.pick(&[0.0, 0.0, 0.0, 3.7, 1e4]);
    let center = vec![origin; dimensions];
    let mut text = format!("dimensions = {dimensions}\nseed = {seed}\n");
    // Drawn from a stream of their own, which leaves the rest of each seed's scene alone.
    let extra = &mut TestRng::new(seed + (1 << 32));
    text += extra.pick(&["", "", "", "physics = 1\n"]);
    if extra.chance(0.5) {
        let point = extra.vector(dimensions, origin - 0.5 * side, origin + 0.5 * side);
        text += &format!("species = [{{ name = 'default', respawn = {point:?} }}]\n");
    }
    let rest_speed = extra.pick(&["", "", "", "", ", rest_speed = 0.05"]);
    let mut line = |line: String| writeln!(text, "{line}").unwrap();

    let (mut is_periodic, mut region) = (false, String::new());
    let size = rng.vector(dimensions, side, 1.3 * side);
    let surface = format!(
        "center = {center:?}, restitution = {}, friction = {}",
        rng.pick(&[1.0, 1.0, 0.6, 0.0]),
        rng.pick(&[0.0, 0.3])
    );
    match rng.pick(&["open", "sphere", "box", "box", "periodic", "periodic", "mixed"]) {
        "open" => region = format!(", region = {{ center = {center:?}, size = {size:?} }}"),
        "sphere" => {
            line(format!("boundary = {{ shape = 'sphere', radius = {}, {surface} }}", 0.8 * side))
        }
        kind => {
            let choices: &[&str] = match kind {
                "box" => &["reflect"],
                "periodic" => &["periodic"],
                _ => &["reflect", "periodic", "remove", "open"],
            };
            let walls: Vec<_> = (0..dimensions).map(|_| rng.pick(choices)).collect();
            is_periodic = walls.contains(&"periodic");
            line(format!(
                "boundary = {{ shape = 'box', size = {size:?}, walls = {walls:?}, {surface} }}"
            ));
        }
    }
    let limit = if rng.chance(0.15) { ", max_bounces = 4" } else { "" };
    let collisions = rng.pick(&["bounce", "bounce", "bounce", "bounce", "merge", "none"]);
    match collisions {
        "bounce" => line(format!(
            "collisions = {{ restitution = {}{limit}{rest_speed} }}",
            rng.pick(&[1.0, 1.0, 0.9, 0.5, 0.0])
        )),
        "merge" if count > 3 => line("collisions = { mode = 'merge' }".into()),
        _ => {}
    }
    if rng.chance(0.35) {
        let mut field = vec![0.0; dimensions];
        field[1] = -rng.between(1.0, 6.0);
        field[0] = rng.pick(&[0.0, 0.0, 1.5]);
        line(format!("field = {{ acceleration = {field:?} }}"));
    }
    let near_center =
        |rng: &mut TestRng| rng.vector(dimensions, origin - 0.3 * side, origin + 0.3 * side);
    if rng.chance(0.15) {
        line(format!("zone = [{{ position = {:?}, radius = 0.2 }}]", near_center(rng)));
    }
    if rng.chance(0.35) {
        line(format!("run = {{ dt = 0.05, integrator = '{}' }}", rng.pick(&["euler", "leapfrog"])));
        line(format!(
            "friction = {{ half_life = {}, deceleration = {} }}",
            rng.pick(&[2.0, 50.0]),
            rng.pick(&[0.0, 0.4])
        ));
        if !is_periodic && rng.chance(0.5) {
            line("gravity = { g = 0.3, softening = 0.1, method = 'direct' }".into());
        }
        if rng.chance(0.4) {
            line(format!(
                "attractor = [{{ position = {:?}, strength = 0.5, reach = {}, radius = 0.1 }}]",
                near_center(rng),
                0.45 * side
            ));
        }
        if rng.chance(0.3) {
            line(format!("life = {{ radius = {}, strength = 2, matrix = [[0.7]] }}", 0.45 * side));
        }
    }
    if count >= 30 && rng.chance(0.3) {
        line(format!(
            "body = [{{ position = {center:?}, radius = {}, mass = 20, fixed = {} }}]",
            0.25 * side,
            rng.chance(0.3)
        ));
    }
    let radius = rng.pick(&["0.4", "[0.1, 0.45]"]);
    line(format!(
        "[[group]]\ncount = {count}\nradius = {radius}\nmass = [0.5, 3]\n{}",
        region.trim_start_matches(", ")
    ));
    line(format!("velocity = {:?}", rng.vector(dimensions, -1.0, 1.0)));
    if count > 1 {
        line("temperature = 2".into());
    }
    if count >= 8 && rng.chance(0.3) {
        line(format!(
            "[[group]]\ncount = {}\nradius = 0.15\nfixed = true\n{}",
            count / 4,
            region.trim_start_matches(", ")
        ));
    }
    text
}
