//! States and tables as numpy arrays.

use numpy::ndarray::Array2;
use numpy::{Element, PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};
use reprise_formats::export::columns::{Column, Columns};
use reprise_sim::Snapshot;

/// Call before making an array: the crate `numpy` panics if its own import fails or is interrupted.
/// It is not imported at the start, which would slow that of the programs.
pub fn numpy(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static NUMPY: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let import = || py.import("numpy").map(Bound::unbind);
    Ok(NUMPY.get_or_try_init(py, import)?.bind(py))
}

/// The fields of a `Frame`, in order. Whole numbers are all `int64`, so that their sums cannot wrap.
pub fn frame(py: Python<'_>, bodies: Snapshot) -> PyResult<Bound<'_, PyTuple>> {
    numpy(py)?;
    let shape = (bodies.len(), bodies.dimensions);
    let has_velocities = bodies.velocities.len() == bodies.positions.len();
    let images: Vec<i64> = bodies.images.into_iter().map(i64::from).collect();
    (
        bodies.time,
        PyArray1::from_iter(py, bodies.ids.iter().map(|id| i64::from(id.0))),
        PyArray1::from_iter(py, bodies.species.iter().map(|species| i64::from(species.0))),
        PyArray1::from_vec(py, bodies.masses),
        PyArray1::from_vec(py, bodies.radii),
        vectors(py, shape, bodies.positions),
        has_velocities.then(|| vectors(py, shape, bodies.velocities)),
        vectors(py, shape, images),
        PyArray1::from_vec(py, bodies.fixed),
        PyArray1::from_vec(py, signed(bodies.bounces)),
    )
        .into_pyobject(py)
}

fn vectors<T: Element>(
    py: Python<'_>,
    shape: (usize, usize),
    flat: Vec<T>,
) -> Bound<'_, PyArray2<T>> {
    let array = Array2::from_shape_vec(shape, flat).expect("each body has a whole vector");
    PyArray2::from_owned_array(py, array)
}

/// An empty cell becomes -1.
fn signed(counts: Vec<u64>) -> Vec<i64> {
    counts.into_iter().map(u64::cast_signed).collect()
}

/// A dict of arrays. Equal texts are one object, so a long name costs no more than a short one.
pub fn table(py: Python<'_>, columns: Columns) -> PyResult<Bound<'_, PyDict>> {
    let (numpy, dict) = (numpy(py)?, PyDict::new(py));
    for (name, column) in columns.0 {
        let array = match column {
            Column::Numbers(rows) => PyArray1::from_vec(py, rows).into_any(),
            // A seed takes all 64 bits.
            Column::Counts(rows) if name == "seed" => PyArray1::from_vec(py, rows).into_any(),
            Column::Counts(rows) => PyArray1::from_vec(py, signed(rows)).into_any(),
            Column::Texts { codes, rows } => {
                let mut texts = vec![String::new(); codes.len()];
                codes.into_iter().for_each(|(text, code)| texts[code as usize] = text);
                numpy.call_method1("array", (texts, "O"))?.get_item(PyArray1::from_vec(py, rows))?
            }
        };
        dict.set_item(name, array)?;
    }
    Ok(dict)
}
