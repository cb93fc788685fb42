//! Choosing times and bodies.

use std::ops::Range;

use reprise_formats::recording::Reader;
use reprise_formats::snapshot::{BodyId, Event, Names, Snapshot};

use super::request::Export;
use crate::analysis::{earliest_meant, latest_meant};
use crate::error::Error;

pub(super) struct Selection {
    pub from: f64,
    pub to: f64,
    /// Ascending, or `None` for all.
    ids: Option<Vec<BodyId>>,
}

impl Selection {
    pub fn new(export: &Export, reader: &Reader) -> Result<Self, Error> {
        let (from, to) = export.span.unwrap_or((0.0, f64::INFINITY));
        if from.is_nan() || to.is_nan() || from > to {
            return Err(Error::Refused(format!(
                "a span cannot start at t = {from} and end at t = {to}"
            )));
        }
        let ids = export.bodies.as_ref().map(|bodies| {
            let mut ids = Vec::new();
            for body in bodies {
                ids.extend(ids_of(body, reader.names()?)?);
            }
            ids.sort_unstable();
            ids.dedup();
            Ok::<_, Error>(ids)
        });
        Ok(Self { from: earliest_meant(from), to: latest_meant(to), ids: ids.transpose()? })
    }

    pub fn frames(&self, reader: &Reader) -> Range<usize> {
        reader.frames_before(self.from)..reader.frame_at(self.to).map_or(0, |last| last + 1)
    }

    pub fn has_event(&self, event: &Event) -> bool {
        let involves =
            |ids: &Vec<BodyId>| event.what.bodies().iter().flatten().any(|id| ids.contains(id));
        (self.from..=self.to).contains(&event.time) && self.ids.as_ref().is_none_or(involves)
    }

    pub fn keep_bodies(&self, bodies: &mut Snapshot) {
        if let Some(ids) = &self.ids {
            let all = std::mem::take(bodies);
            bodies.reset(all.time, all.dimensions);
            ids.iter().filter_map(|&id| all.row_of(id)).for_each(|row| bodies.push_row(&all, row));
        }
    }
}

/// The ids that a name or a number stands for. A name has several if its body respawned.
pub(super) fn ids_of(body: &str, names: &Names) -> Result<Vec<BodyId>, Error> {
    let named: Vec<BodyId> =
        names.iter().filter(|(_, name)| *name == body).map(|(&id, _)| id).collect();
    match body.parse() {
        _ if !named.is_empty() => Ok(named),
        Ok(id) => Ok(vec![BodyId(id)]),
        Err(_) => Err(Error::Refused(format!("no body is named {body:?}"))),
    }
}
