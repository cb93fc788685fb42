//! The text report: every body after every event.

use std::fmt::{self, Display};
use std::io::{self, Write};

use super::Scene;
use crate::printable::is_control;
use crate::scenario::Shape;
use crate::snapshot::{BodyId, Event, Happening, Names, Snapshot};

pub fn write_start(out: &mut impl Write, scene: Scene) -> io::Result<()> {
    writeln!(out, "Here are the initial conditions.")?;
    match scene.rules.boundary.as_ref().map(|boundary| boundary.region.shape) {
        Some(Shape::Sphere { radius }) => writeln!(out, "universe radius {radius:?}")?,
        Some(Shape::Box { size }) => {
            writeln!(out, "universe size {}", Tuple(&size[..scene.bodies.dimensions]))?;
        }
        None => writeln!(out, "universe open")?,
    }
    if let Some(limit) = scene.rules.collisions.and_then(|collisions| collisions.max_bounces) {
        writeln!(out, "max collisions {limit}")?;
    }
    write_bodies(out, scene.bodies, scene.names)?;
    writeln!(out, "Here are the events.\n")
}

/// `after` gives the state after the event, where the report shows it.
pub fn write_event(
    out: &mut impl Write,
    event: &Event,
    names: &Names,
    after: impl FnOnce() -> Snapshot,
) -> io::Result<()> {
    let name = |id| Name(id, names);
    let what = match event.what {
        Happening::Remove { body, .. } => return writeln!(out, "disappear {}\n", name(body)),
        Happening::Collision { a, b } => format!("colliding {} {}", name(a), name(b)),
        Happening::Wall { body } | Happening::MeshWall { body, .. } => {
            format!("reflecting {}", name(body))
        }
        Happening::Pressure => return Ok(()),
        Happening::Merge { survivor, absorbed, .. } => {
            format!("merging {} {}", name(survivor), name(absorbed))
        }
        Happening::Spawn { body } => format!("appearing {}", name(body)),
        Happening::Rest { body } => format!("resting {}", name(body)),
        Happening::Input { number } => format!("input {number}"),
    };
    writeln!(out, "time of events: {}\n{what}", PercentG(event.time))?;
    write_bodies(out, &after(), names)
}

fn write_bodies(out: &mut impl Write, bodies: &Snapshot, names: &Names) -> io::Result<()> {
    let (mut energy, mut momentum) = (0.0, vec![0.0; bodies.dimensions]);
    for row in 0..bodies.len() {
        let (mass, velocity) = (bodies.masses[row], bodies.velocity(row).unwrap_or_default());
        writeln!(
            out,
            "{} m={} r={} p={} v={} bounces={}",
            Name(bodies.ids[row], names),
            PercentG(mass),
            PercentG(bodies.radii[row]),
            Tuple(bodies.position(row)),
            Tuple(velocity),
            bodies.bounces[row],
        )?;
        energy += 0.5 * mass * velocity.iter().map(|v| v * v).sum::<f64>();
        momentum.iter_mut().zip(velocity).for_each(|(sum, v)| *sum += mass * v);
    }
    writeln!(out, "energy: {}\nmomentum: {}\n", PercentG(energy), Tuple(&momentum))
}

/// A body's name on one line, or its id.
struct Name<'a>(BodyId, &'a Names);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.1.get(&self.0) {
            Some(name) if name.contains(is_control) => write!(f, "{name:?}"),
            Some(name) => f.write_str(name),
            None => write!(f, "{}", self.0.0),
        }
    }
}

struct Tuple<'a>(&'a [f64]);

impl Display for Tuple<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (axis, &number) in self.0.iter().enumerate() {
            write!(f, "{}{}", if axis == 0 { '(' } else { ',' }, PercentG(number))?;
        }
        f.write_str(")")
    }
}

/// A number as C's `%g` prints it: six significant digits, without trailing zeros.
pub struct PercentG(pub f64);

impl Display for PercentG {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fn trimmed(digits: &str) -> &str {
            if digits.contains('.') {
                digits.trim_end_matches('0').trim_end_matches('.')
            } else {
                digits
            }
        }
        let scientific = format!("{:.5e}", self.0);
        let Some((digits, exponent)) = scientific.split_once('e') else {
            return f.pad(&scientific);
        };
        match exponent.parse::<i32>().map_err(|_| fmt::Error)? {
            exponent @ -4..=5 => f.pad(trimmed(&format!("{:.*}", (5 - exponent) as usize, self.0))),
            exponent => f.pad(&format!("{}e{exponent:+03}", trimmed(digits))),
        }
    }
}
