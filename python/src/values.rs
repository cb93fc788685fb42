//! Python's dicts, lists and arrays as the values of a scenario, and back.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyMemoryError, PyNotImplementedError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PySequence, PyString,
};
use reprise_formats::platform::has_memory_for;
use reprise_formats::scenario::{Content, Document, override_text};
use reprise_formats::snapshot::Names;
use reprise_sim::Input;
use toml::{Table, Value};

use crate::report::refusal;

/// As for a file. It also ends a dict that holds itself.
const MAX_DEPTH: usize = 80;

/// Where a value is, for messages.
#[derive(Clone, Copy)]
struct Place<'a> {
    step: Step<'a>,
    parent: Option<&'a Place<'a>>,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Place<'a> {
    fn new(step: Step<'a>, parent: Option<&'a Self>) -> Self {
        Self { step, parent, depth: parent.map_or(1, |parent| parent.depth + 1) }
    }

    fn dotted(&self) -> String {
        let own = match self.step {
            Step::Key(key) => key.to_owned(),
            Step::Index(index) => index.to_string(),
        };
        self.parent.map(|parent| format!("{}.{own}", parent.dotted())).unwrap_or(own)
    }

    fn refusal(&self, predicate: &str) -> PyErr {
        refusal(format!("{} {predicate}", self.dotted()))
    }
}

/// A path, or a dict with the keys of a file.
pub fn document(scenario: &Bound<'_, PyAny>, directory: PathBuf) -> PyResult<Document> {
    let content = match (scenario.cast::<PyMapping>(), scenario.extract()) {
        (Ok(keys), _) => Content::Table(table(keys, None)?),
        (_, Ok(path)) => Content::File(path),
        _ => return Err(wrong_type("a scenario is a path or a dict", scenario)),
    };
    Ok(Document { content, directory })
}

/// `KEY=VALUE` for each dotted key of a dict.
pub fn assignments(set: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<String>> {
    let assignment = |(key, value): (String, Bound<'_, PyAny>)| {
        Ok(format!("{key}={}", override_text(setting(&key, &value)?.as_ref())))
    };
    dotted_items("set", set)?.into_iter().map(assignment).collect()
}

/// The items of the argument with this name.
pub fn dotted_items<'py>(
    name: &str,
    dict: Option<&Bound<'py, PyAny>>,
) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
    let Some(dict) = dict else { return Ok(Vec::new()) };
    let wanted = || wrong_type(&format!("{name} is a dict with dotted keys"), dict);
    items(dict.cast::<PyMapping>().map_err(|_| wanted())?, None)
}

/// The value for a dotted key. Nothing takes the key away.
pub fn setting(key: &str, object: &Bound<'_, PyAny>) -> PyResult<Option<Value>> {
    (!object.is_none()).then(|| value(object, &Place::new(Step::Key(key), None))).transpose()
}

/// An input with the keys of an `[[input]]` table.
pub fn input(action: &str, keys: &Bound<'_, PyMapping>) -> PyResult<Input> {
    if keys.contains("action")? {
        return Err(refusal("input.action is given twice"));
    }
    let keys = table(keys, Some(&Place::new(Step::Key("input"), None)))?;
    Ok(keys.into_iter().fold(Input::new(action), |input, (key, value)| input.with(&key, value)))
}

/// An argument that came in a group of them. If pyo3 read it there, its message would name our
/// struct, and leave out the reason.
pub fn argument<'py, T: FromPyObjectOwned<'py>>(
    name: &str,
    object: &Bound<'py, PyAny>,
) -> PyResult<T> {
    object.extract::<T>().map_err(|error| {
        let (py, error): (_, PyErr) = (object.py(), error.into());
        let message = format!("{name}: {}", error.value(py));
        if error.is_instance_of::<PyTypeError>(py) {
            PyTypeError::new_err(message)
        } else {
            refusal(message)
        }
    })
}

pub fn wrong_type(wanted: &str, found: &Bound<'_, PyAny>) -> PyErr {
    match found.get_type().name() {
        Ok(name) => PyTypeError::new_err(format!("{wanted}, not {name}")),
        Err(error) => error,
    }
}

fn items<'py>(
    dict: &Bound<'py, PyMapping>,
    place: Option<&Place>,
) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
    let item = |pair: Bound<'py, PyAny>| {
        let (key, value): (Bound<'py, PyAny>, _) = pair.extract()?;
        let owner = || place.map_or("a dict".to_owned(), Place::dotted);
        let no_text = |_| refusal(format!("{} has the key {key:?}, which is not text", owner()));
        Ok((key.extract().map_err(no_text)?, value))
    };
    dict.items()?.iter().map(item).collect()
}

fn table(dict: &Bound<'_, PyMapping>, place: Option<&Place>) -> PyResult<Table> {
    let entry = |(key, object): (String, Bound<'_, PyAny>)| {
        let value = value(&object, &Place::new(Step::Key(&key), place))?;
        Ok((key, value))
    };
    items(dict, place)?.into_iter().map(entry).collect()
}

fn value(object: &Bound<'_, PyAny>, place: &Place) -> PyResult<Value> {
    let py = object.py();
    if let Ok(number) = object.cast::<PyFloat>() {
        return Ok(number.value().into());
    }
    if place.depth > MAX_DEPTH {
        return Err(place.refusal(&format!("is nested deeper than the limit of {MAX_DEPTH}")));
    }
    let is_bytes = || object.is_instance_of::<PyBytes>() || object.is_instance_of::<PyByteArray>();
    if let Ok(flag) = object.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if object.is_instance_of::<PyInt>() {
        integer(object, place)
    } else if object.is_instance_of::<PyString>() {
        let text = object.extract::<String>();
        text.map(Value::from).map_err(|_| place.refusal("is text that UTF-8 cannot hold"))
    } else if object.is_none() && place.step == Step::Key("value") {
        Ok(override_text(None).into())
    } else if object.is_none() {
        Err(place.refusal("is None; give it a value, or leave it out"))
    } else if let Some(list) = object.cast::<PySequence>().ok().filter(|_| !is_bytes()) {
        let mut values = Vec::with_capacity(checked_count(list.len()?, place)?);
        for (index, item) in list.try_iter()?.enumerate() {
            values.push(value(&item?, &Place::new(Step::Index(index), Some(place)))?);
        }
        py.check_signals().map(|()| values.into())
    } else if let Ok(dict) = object.cast::<PyMapping>() {
        table(dict, Some(place)).map(Value::from)
    } else if object.hasattr("__array__")? {
        // This keeps the mask of a masked array, and an array with units refuses to become a list.
        let array = py.import("numpy")?.call_method1("asanyarray", (object,))?;
        checked_count(array.getattr("size")?.extract()?, place)?;
        let plain = array.call_method0("tolist").map_err(|error| {
            let is_refusal = error.is_instance_of::<PyNotImplementedError>(py);
            if is_refusal { unfit(object, place) } else { error }
        })?;
        if plain.hasattr("__array__")? { Err(unfit(&plain, place)) } else { value(&plain, place) }
    } else if object.hasattr("__fspath__")? {
        value(&object.call_method0("__fspath__")?, place)
    } else {
        Err(unfit(object, place))
    }
}

fn unfit(object: &Bound<'_, PyAny>, place: &Place) -> PyErr {
    match object.get_type().name() {
        Ok(name) => place.refusal(&format!("is of type {name}, which a scenario cannot hold")),
        Err(error) => error,
    }
}

/// TOML's integers end at 2^63. A larger seed is digits, and any other number is read as a float.
fn integer(object: &Bound<'_, PyAny>, place: &Place) -> PyResult<Value> {
    match object.extract::<i64>() {
        Ok(number) => Ok(number.into()),
        Err(_) if place.step == Step::Key("seed") => Ok(object.str()?.to_string().into()),
        Err(_) => {
            object.extract::<f64>().map(Value::from).map_err(|_| place.refusal("is too large"))
        }
    }
}

/// A range or a broadcast array can be far larger than the memory that it takes.
fn checked_count(count: usize, place: &Place) -> PyResult<usize> {
    const FEW: usize = 1 << 16;
    if count < FEW || has_memory_for((count as u64).saturating_mul(2 * size_of::<Value>() as u64)) {
        return Ok(count);
    }
    let name = place.dotted();
    Err(PyMemoryError::new_err(format!(
        "there is not enough memory for the {count} entries of {name}"
    )))
}

/// The ids that have a name, with it.
pub fn names(names: &Names) -> Vec<(u32, String)> {
    names.iter().map(|(id, name)| (id.0, name.clone())).collect()
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::String(text) => text.into_bound_py_any(py),
        Value::Integer(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Boolean(flag) => flag.into_bound_py_any(py),
        Value::Datetime(time) => time.to_string().into_bound_py_any(py),
        Value::Array(items) => {
            let items: PyResult<Vec<_>> = items.iter().map(|item| to_python(py, item)).collect();
            PyList::new(py, items?).map(Bound::into_any)
        }
        Value::Table(table) => {
            let dict = PyDict::new(py);
            for (key, value) in table {
                dict.set_item(key, to_python(py, value)?)?;
            }
            Ok(dict.into_any())
        }
    }
}
