//! Bodies as rows: one exact state, or a series of frames.

use std::io::{self, Write};

use super::Scene;
use super::columns::ColumnTypes;
use super::table::{Cell, Sink, Table, columns, vector_cells, vector_columns};

const TYPES: ColumnTypes =
    ColumnTypes { counts: &["id", "bounces", "fixed"], texts: &["name", "species"] };

/// More columns: their names, and the numbers of a row if it has any.
#[derive(Clone, Copy)]
pub struct ExtraColumns<'a> {
    pub columns: &'a [&'a str],
    pub of_row: &'a dyn Fn(usize) -> Option<Vec<f64>>,
}

impl ExtraColumns<'_> {
    fn append_to(self, cells: &mut Vec<Cell>, row: usize) {
        cells.extend(vector_cells((self.of_row)(row).as_deref(), self.columns.len()));
    }
}

/// Everything about each body, in a form that a `file` group reads back to the same bits.
pub fn write_state(
    sink: Sink<impl Write>,
    scene: Scene,
    extra: Option<ExtraColumns>,
) -> io::Result<()> {
    let (bodies, dimensions) = (scene.bodies, scene.bodies.dimensions);
    let has_fixed = bodies.fixed.contains(&true);
    let mut header = columns("id,name,species,mass,radius");
    header.extend(vector_columns("", dimensions).chain(vector_columns("v", dimensions)));
    header.push("bounces".into());
    header.extend(has_fixed.then(|| "fixed".into()));
    header.extend(extra.iter().flat_map(|extra| extra.columns).map(|&name| name.into()));
    let mut table = Table::new(sink, &header, TYPES)?;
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
        extra.inspect(|extra| extra.append_to(&mut cells, row));
        table.row(cells.drain(..))?;
    }
    table.flush()
}

/// A series of frames, a row for each body in each.
pub struct FrameTable<'m, W: Write> {
    table: Table<'m, W>,
    /// The columns of velocities: none, or one for each axis.
    velocities: usize,
}

impl<'m, W: Write> FrameTable<'m, W> {
    /// Writes the header.
    pub fn new(
        sink: Sink<'m, W>,
        dimensions: usize,
        has_velocities: bool,
        extra: &[&str],
    ) -> io::Result<Self> {
        let velocities = if has_velocities { dimensions } else { 0 };
        let mut header = columns("time,id,species,radius");
        header.extend(vector_columns("", dimensions).chain(vector_columns("v", velocities)));
        header.extend(extra.iter().map(|&name| name.into()));
        Ok(Self { table: Table::new(sink, &header, TYPES)?, velocities })
    }

    /// The rows of one frame. Velocities that it lacks are empty cells.
    pub fn write(&mut self, scene: Scene, extra: Option<ExtraColumns>) -> io::Result<()> {
        let (bodies, mut cells) = (scene.bodies, Vec::new());
        (0..bodies.len()).try_for_each(|row| {
            cells.extend([
                Cell::Number(bodies.time),
                Cell::Count(bodies.ids[row].0.into()),
                Cell::Trimmed(scene.species(row)),
                Cell::Number(bodies.radii[row]),
            ]);
            cells.extend(vector_cells(Some(bodies.position(row)), bodies.dimensions));
            cells.extend(vector_cells(bodies.velocity(row), self.velocities));
            extra.inspect(|extra| extra.append_to(&mut cells, row));
            self.table.row(cells.drain(..))
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.table.flush()
    }
}
