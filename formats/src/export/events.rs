//! The rows of `sim events`.

use std::io::{self, Write};

use super::columns::ColumnTypes;
use super::table::{Cell, Table, columns, vector_cells, vector_columns};
use crate::snapshot::{Event, Happening, Names, RemovalCause, Sample};

pub const TYPES: ColumnTypes =
    ColumnTypes { counts: &["a", "b", "input"], texts: &["kind", "a_name", "b_name", "cause"] };

/// With `is_exact`, there are columns for both bodies' motion.
pub fn header(dimensions: usize, is_exact: bool) -> Vec<String> {
    let mut header = columns("time,kind,a,b,a_name,b_name");
    header.extend(vector_columns("", dimensions));
    header.extend(columns("a_mass,b_mass,speed,cause,input"));
    if is_exact {
        for prefix in ["a_v", "b_", "b_v"] {
            header.extend(vector_columns(prefix, dimensions));
        }
    }
    header
}

/// One row under [`header`]. `state` fills the exact columns, and `wall` names the wall that was hit.
pub fn write(
    table: &mut Table<impl Write>,
    event: &Event,
    state: Option<&dyn Sample>,
    (names, wall): (&Names, Option<&str>),
    dimensions: usize,
) -> io::Result<()> {
    let ids = event.what.bodies();
    let [a, b] = ids.map(|id| state?.body(id?));
    let mut cells = vec![Cell::Number(event.time), Cell::Text(event.what.kind().name())];
    cells.extend(ids.map(|id| id.map_or(Cell::Empty, |id| Cell::Count(id.0.into()))));
    let [a_name, b_name] = ids.map(|id| Some(names.get(&id?)?.as_str()));
    cells.extend([a_name, b_name.or(wall)].map(|name| name.map_or(Cell::Empty, Cell::Text)));
    if let Happening::Merge { position, masses, speed, .. } = event.what {
        cells.extend(vector_cells(Some(&position), dimensions));
        cells.extend([masses[0], masses[1], speed].map(Cell::Number));
    } else {
        cells.extend(vector_cells(a.as_ref().map(|a| a.position(0)), dimensions));
        cells.extend([&a, &b].map(|body| Cell::from(body.as_ref().map(|body| body.masses[0]))));
        cells.push(Cell::Empty);
    }
    let cause = match event.what {
        Happening::Remove { cause, .. } => Some(cause_word(cause)),
        Happening::MeshWall { wall, .. } => Some(format!("wall.{wall}")),
        _ => None,
    };
    cells.push(cause.as_deref().map_or(Cell::Empty, Cell::Text));
    cells.push(match event.what {
        Happening::Input { number } => Cell::Count(number.into()),
        _ => Cell::Empty,
    });
    if state.is_some() {
        let (a, b) = (a.as_ref(), b.as_ref());
        for vector in
            [a.and_then(|a| a.velocity(0)), b.map(|b| b.position(0)), b.and_then(|b| b.velocity(0))]
        {
            cells.extend(vector_cells(vector, dimensions));
        }
    }
    table.row(cells)
}

/// Zones and attractors go by their dotted keys.
pub fn cause_word(cause: RemovalCause) -> String {
    match cause {
        RemovalCause::BounceLimit => "max_bounces".into(),
        RemovalCause::Wall => "wall".into(),
        RemovalCause::Zone(number) => format!("zone.{number}"),
        RemovalCause::Attractor(number) => format!("attractor.{number}"),
        RemovalCause::Input => "input".into(),
    }
}
