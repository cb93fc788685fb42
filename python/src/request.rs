//! What to take from a recording, for a table or a file.

use pyo3::prelude::*;
use reprise_sim::{EventKind, Export, ExportFormat};

use crate::report::{exception, refusal};

/// Each method gives a narrower request. The library refuses those that do not go together.
#[pyclass(frozen, module = "reprise_sim._native")]
pub struct Request(pub Export);

#[pymethods]
impl Request {
    /// The stored frames, or the exact state at a time.
    #[staticmethod]
    fn bodies(at: Option<f64>, every: i64, exact: bool, unwrap: bool) -> Self {
        let every = usize::try_from(every).unwrap_or(0);
        Self(
            at.map_or_else(Export::frames, Export::state)
                .every(every)
                .exact(exact)
                .unwrapped(unwrap),
        )
    }

    #[staticmethod]
    fn events(kinds: Option<Vec<String>>, exact: bool) -> PyResult<Self> {
        let export = Export::events().exact(exact);
        let Some(kinds) = kinds else { return Ok(Self(export)) };
        let kinds: Result<Vec<_>, _> = kinds.iter().map(|word| EventKind::named(word)).collect();
        Ok(Self(export.kinds(kinds.map_err(refusal)?)))
    }

    #[staticmethod]
    fn stats(walls: bool) -> Self {
        Self(Export::stats().walls(walls))
    }

    fn within(&self, bodies: Option<Vec<String>>, start: Option<f64>, stop: Option<f64>) -> Self {
        let export = bodies.into_iter().fold(self.0.clone(), Export::bodies);
        Self(match (start, stop) {
            (None, None) => export,
            _ => export.between(start.unwrap_or(0.0), stop.unwrap_or(f64::INFINITY)),
        })
    }

    fn elements(&self, primary: Vec<String>) -> PyResult<Self> {
        if primary.is_empty() {
            return Err(refusal("orbital elements need at least one body to be about"));
        }
        Ok(Self(primary.into_iter().fold(self.0.clone(), Export::elements)))
    }

    fn format(&self, name: &str) -> PyResult<Self> {
        Ok(Self(self.0.clone().format(ExportFormat::named(name).map_err(exception)?)))
    }
}
