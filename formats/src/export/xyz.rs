//! Extended XYZ, as OVITO and ASE read it.

use std::io::{self, Write};

use super::{Scene, in_3d};
use crate::import::escape::to_word;
use crate::scenario::Shape;

/// One frame. ASE wants a chemical symbol in `species`, so that is the dummy `X`, and the species'
/// name is in `type`.
pub fn write_frame(out: &mut impl Write, scene: Scene) -> io::Result<()> {
    let bodies = scene.bodies;
    let (is_4d, has_velocities) = (bodies.dimensions == 4, !bodies.velocities.is_empty());
    writeln!(out, "{}", bodies.len())?;
    write_cell(out, scene)?;
    write!(out, "Properties=species:S:1:pos:R:3{}", if is_4d { ":w:R:1" } else { "" })?;
    if has_velocities {
        write!(out, ":velo:R:3{}", if is_4d { ":vw:R:1" } else { "" })?;
    }
    let rest = "id:I:1:type:S:1:name:S:1:mass:R:1:radius:R:1:bounces:I:1:fixed:I:1";
    writeln!(out, ":{rest} Time={:?}", bodies.time)?;
    for row in 0..bodies.len() {
        write!(out, "X")?;
        for vector in [Some(bodies.position(row)), bodies.velocity(row)].into_iter().flatten() {
            for number in in_3d(vector).iter().chain(vector.get(3)) {
                write!(out, " {number:?}")?;
            }
        }
        writeln!(
            out,
            " {} {} {} {:?} {:?} {} {}",
            bodies.ids[row].0,
            to_word(scene.species(row)),
            to_word(scene.name(row)),
            bodies.masses[row],
            bodies.radii[row],
            bodies.bounces[row],
            u8::from(bodies.fixed[row]),
        )?;
    }
    Ok(())
}

/// The boundary's box, or the box round its sphere. A plane gets a thickness of 1.
fn write_cell(out: &mut impl Write, scene: Scene) -> io::Result<()> {
    let Some(boundary) = &scene.rules.boundary else { return Ok(()) };
    let mut size = match boundary.region.shape {
        Shape::Box { size } => size,
        Shape::Sphere { radius } => [2.0 * radius; 4],
    };
    if scene.bodies.dimensions == 2 {
        size[2] = 1.0;
    }
    let [x, y, z] = in_3d(&size);
    write!(out, "Lattice=\"{x:?} 0.0 0.0 0.0 {y:?} 0.0 0.0 0.0 {z:?}\" ")?;
    let [x, y, z] = [0, 1, 2].map(|axis| boundary.region.center[axis] - size[axis] / 2.0);
    write!(out, "Origin=\"{x:?} {y:?} {z:?}\" ")?;
    let [x, y, z] =
        in_3d(&scene.rules.periods()).map(|period| if period > 0.0 { 'T' } else { 'F' });
    write!(out, "pbc=\"{x} {y} {z}\" ")
}
