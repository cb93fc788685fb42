//! Bodies as rows: one exact state, or a series of frames.

use std::io::{self, Write};

use super::Scene;
use super::table::{Cell, Table, columns, vector_cells, vector_columns};

/// More columns for a state: their names, and the numbers of a row if it has any.
pub struct ExtraColumns<'a> {
    pub columns: &'a [&'a str],
    pub of_row: &'a dyn Fn(usize) -> Option<Vec<f64>>,
}

/// Everything about each body, in a form that a `file` group reads back to the same bits.
pub fn write_state(out: impl Write, scene: Scene, extra: Option<ExtraColumns>) -> io::Result<()> {
    let (bodies, dimensions) = (scene.bodies, scene.bodies.dimensions);
    let has_fixed = bodies.fixed.contains(&true);
    let mut header = columns("id,name,species,mass,radius");
    header.extend(vector_columns("", dimensions).chain(vector_columns("v", dimensions)));
    header.push("bounces".into());
    header.extend(has_fixed.then(|| "fixed".into()));
    header.extend(extra.iter().flat_map(|extra| extra.columns).map(|&name| name.into()));
    let mut table = Table::csv(out, &header)?;
    let mut cells = Vec::new();
    for row in 0..bodies.len() {
        cells.extend([
            Cell::Count(bodies.ids[row].0.into()),
            Cell::Text(scene.name(row)),
            Cell::Trimmed(scene.species(row)),
            Cell::Number(bodies.masses[row]),
            Cell::Number(bodies.radii[row]),
        ]);
        cells.extend(vector_cells(Some(bodies.position(row)), dimensions));
        cells.extend(vector_cells(bodies.velocity(row), dimensions));
        cells.push(Cell::Count(bodies.bounces[row]));
        cells.extend(has_fixed.then_some(Cell::Count(bodies.fixed[row].into())));
        if let Some(extra) = &extra {
            cells.extend(vector_cells((extra.of_row)(row).as_deref(), extra.columns.len()));
        }
        table.row(cells.drain(..))?;
    }
    table.flush()
}

pub fn frame_columns(dimensions: usize, has_velocities: bool) -> Vec<String> {
    let mut header = columns("time,id,species,radius");
    header.extend(vector_columns("", dimensions));
    header.extend(vector_columns("v", if has_velocities { dimensions } else { 0 }));
    header
}

/// The rows of one frame, under [`frame_columns`].
pub fn write_frame(table: &mut Table<impl Write>, scene: Scene) -> io::Result<()> {
    let bodies = scene.bodies;
    (0..bodies.len()).try_for_each(|row| {
        let start = [
            Cell::Number(bodies.time),
            Cell::Count(bodies.ids[row].0.into()),
            Cell::Trimmed(scene.species(row)),
            Cell::Number(bodies.radii[row]),
        ];
        let motion = bodies.position(row).iter().chain(bodies.velocity(row).unwrap_or_default());
        table.row(start.into_iter().chain(motion.copied().map(Cell::Number)))
    })
}
