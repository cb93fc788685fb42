//! The OBJ snapshot.

use std::io::{self, Write};
use std::path::Path;

use macroquad::math::Vec3;
use reprise_formats::export::obj::{Ball, Obj, write_materials};
use reprise_formats::scenario::view::{MeshMode, View};

use crate::error::{Error, Result};
use crate::scene::frame::Frame;
use crate::scene::projection::BodyProjection;
use crate::scene::{force_lines, surface};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Style {
    /// A sphere for each body, with a group for each species
    Spheres,
    /// Closed surfaces round clusters
    Surfaces,
    /// A vertex for each body
    Points,
}

impl Style {
    pub fn of(view: &View) -> Self {
        if view.mesh == MeshMode::Surfaces { Self::Surfaces } else { Self::Spheres }
    }
}

/// The walls, the bodies as they are drawn but at true distances, and with `has_forces` the force lines.
pub fn write(
    path: &Path,
    frame: &Frame,
    projection: &BodyProjection,
    style: Style,
    has_forces: bool,
) -> Result<()> {
    let projection = &BodyProjection { compress_beyond: None, ..*projection };
    let materials = super::write_file(path, |out| {
        let (name, materials) = write_materials(path, std::slice::from_ref(&frame.rules))?.unzip();
        let mut obj = Obj::new(out, name.as_deref())?;
        write_bodies(&mut obj, frame, projection, style)?;
        if has_forces {
            obj.lines(
                "forces",
                force_lines::force_lines(frame, projection)
                    .iter()
                    .map(|line| [line.from.into(), line.to.into()]),
            )?;
        }
        Ok(materials)
    })?;
    materials
        .map_or(Ok(()), |draft| draft.commit().map(drop))
        .map_err(|error| Error::writing(path, error))
}

fn write_bodies(
    obj: &mut Obj<impl Write>,
    frame: &Frame,
    projection: &BodyProjection,
    style: Style,
) -> io::Result<()> {
    let ball = |row| {
        projection.ball(&frame.bodies, row).map(|ball| Ball {
            row,
            center: ball.center.into(),
            radius: ball.radius,
        })
    };
    let mut balls: Vec<_> = (0..frame.bodies.len()).filter_map(ball).collect();
    obj.walls("", frame.scene(), &balls)?;
    match style {
        Style::Spheres => obj.spheres("", frame.scene(), &mut balls),
        Style::Points => obj.points(frame.scene(), &mut balls),
        Style::Surfaces => surface::surfaces(frame, projection).iter().try_for_each(|mesh| {
            obj.surface(
                &frame.rules.species[mesh.species.index()].name,
                mesh.positions
                    .iter()
                    .map(|&at| (mesh.origin + Vec3::from(at).as_dvec3() * mesh.unit).into()),
                mesh.normals.iter().map(|normal| normal.map(f64::from)),
                &mesh.indices,
            )
        }),
    }
}
