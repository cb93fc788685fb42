//! The rows of `sim stats`.

use super::columns::ColumnTypes;
use super::table::{Cell, columns, vector_cells, vector_columns};
use crate::import::escape::to_word;
use crate::snapshot::Stats;

pub const TYPES: ColumnTypes = ColumnTypes { counts: &["bodies", "collisions"], texts: &[] };

/// Where the angular momentum starts: a plane has only `lz`.
fn first_plane(dimensions: usize) -> usize {
    if dimensions == 2 { 2 } else { 0 }
}

pub fn header(dimensions: usize) -> Vec<String> {
    let mut header = columns("time,bodies,kinetic,potential,dissipated");
    header.extend(vector_columns("p", dimensions));
    header.extend(vector_columns("l", 3).skip(first_plane(dimensions)));
    header.extend(columns("collisions,pressure,score"));
    header
}

/// The heading of the force per area on the walls, or on the one with this label.
pub fn wall_column(label: Option<String>) -> String {
    label.map_or_else(
        || "wall_pressure".to_owned(),
        |label| format!("wall_pressure_{}", to_word(&label)),
    )
}

/// The pressure is the mean since `earlier`.
pub fn row(stats: &Stats, earlier: &Stats, dimensions: usize) -> Vec<Cell<'static>> {
    let mut cells = vec![
        Cell::Number(stats.time),
        Cell::Count(stats.bodies),
        Cell::Number(stats.kinetic),
        stats.potential.into(),
        stats.dissipated.into(),
    ];
    cells.extend(vector_cells(Some(&stats.momentum), dimensions));
    cells.extend(vector_cells(Some(&stats.angular_momentum), 3).skip(first_plane(dimensions)));
    cells.extend([
        Cell::Count(stats.collisions),
        stats.pressure_since(earlier, dimensions).into(),
        Cell::Number(stats.score),
    ]);
    cells
}
