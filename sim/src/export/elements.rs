//! The columns of orbital elements in an export.

use reprise_formats::export::Scene;
use reprise_formats::export::bodies::ExtraColumns;
use reprise_formats::snapshot::Snapshot;

use super::request::Export;
use super::selection::ids_of;
use crate::analysis::elements::Primary;
use crate::error::Error;

/// The primary that an export asks for, if any, in an exact state with all its bodies.
pub(super) fn primary_in(export: &Export, scene: Scene) -> Result<Option<Primary>, Error> {
    let row_of = |name: &String| {
        let row = ids_of(name, scene.names)?.into_iter().find_map(|id| scene.bodies.row_of(id));
        let absent = || format!("body {name} does not exist at t = {}", scene.bodies.time);
        row.ok_or_else(|| Error::Refused(absent()))
    };
    let rows = export.primary.iter().map(row_of).collect::<Result<Vec<_>, _>>()?;
    (!rows.is_empty()).then(|| Primary::new(scene.bodies, &rows, scene.rules)).transpose()
}

pub(super) fn names(export: &Export) -> &'static [&'static str] {
    if export.primary.is_empty() { &[] } else { &Primary::COLUMNS }
}

/// Calls `write` with the columns that an export asks for. Without a primary their cells are empty.
pub(super) fn with_columns<T>(
    export: &Export,
    primary: Option<&Primary>,
    bodies: &Snapshot,
    write: impl FnOnce(Option<ExtraColumns>) -> T,
) -> T {
    let of_row = |row| Some(primary?.elements(bodies, row)?.to_vec());
    write(Some(ExtraColumns { columns: names(export), of_row: &of_row }))
}
