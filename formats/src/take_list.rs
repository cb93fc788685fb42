//! `NAME-takes.toml`, which lists the forks that the viewer made of `NAME.bin`, and their names.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::import::text::read_file;
use crate::limits::MAX_TAKE_LIST_BYTES;
use crate::{platform, printable};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// In the folder of the list.
    pub file: String,
    pub name: String,
    /// The file that it was forked from, and when.
    pub parent: Option<(String, f64)>,
}

/// The name that a recording shares with its forks: its stem without `-fork` or `-fork-2`.
pub fn family_name(recording: &Path) -> String {
    let stem = recording.file_stem().unwrap_or_default().to_string_lossy();
    let is_number = |text: &str| text.strip_prefix('-').is_some_and(|it| it.parse::<u32>().is_ok());
    match stem.rsplit_once("-fork") {
        Some((family, rest)) if rest.is_empty() || is_number(rest) => family.into(),
        _ => stem.into(),
    }
}

pub fn path_for(recording: &Path) -> PathBuf {
    recording.with_file_name(format!("{}-takes.toml", family_name(recording)))
}

/// Empty if there is no such file.
pub fn load(path: &Path) -> Result<Vec<Entry>, String> {
    if !platform::exists(path) {
        return Ok(Vec::new());
    }
    let text = read_file(path, MAX_TAKE_LIST_BYTES)?;
    parse(&text).map_err(|reason| format!("{} is no list of takes: {reason}", path.display()))
}

pub fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let mut root = text.parse::<Table>().map_err(|error| error.message().to_owned())?;
    let takes = root.remove("take").unwrap_or(Value::Array(Vec::new()));
    if let Some(key) = root.keys().next() {
        return Err(format!("it has the key {key:?}"));
    }
    let takes = takes.as_array().ok_or("each take starts with [[take]]")?;
    let read = |(index, take)| {
        entry(take).ok_or(format!(
            "take {index} needs a name and a file in the same folder, and with a parent a time"
        ))
    };
    (1..).zip(takes).map(read).collect()
}

fn entry(take: &Value) -> Option<Entry> {
    // A take can be deleted from the viewer, so a list must not lead out of its folder.
    let file = |key: &str| {
        let file = take.get(key)?.as_str()?;
        (Path::new(file).file_name()? == file).then(|| file.to_owned())
    };
    let time = || {
        let time = take.get("time")?;
        time.as_float().or(time.as_integer().map(|it| it as f64)).filter(|time| *time >= 0.0)
    };
    Some(Entry {
        file: file("file")?,
        name: take.get("name")?.as_str()?.into(),
        parent: if take.get("parent").is_some() { Some((file("parent")?, time()?)) } else { None },
    })
}

/// An empty list removes the file.
pub fn save(path: &Path, entries: &[Entry]) -> Result<(), String> {
    let table = |entry: &Entry| {
        let mut table = Table::new();
        table.insert("file".into(), entry.file.as_str().into());
        table.insert("name".into(), entry.name.as_str().into());
        if let Some((parent, time)) = &entry.parent {
            table.insert("parent".into(), parent.as_str().into());
            table.insert("time".into(), (*time).into());
        }
        Value::Table(table)
    };
    let root =
        Table::from_iter([("take".into(), Value::Array(entries.iter().map(table).collect()))]);
    let outcome = match entries {
        [] if platform::exists(path) => platform::remove_file(path),
        [] => Ok(()),
        _ => platform::write_atomically(path, printable::toml(root.to_string()).as_bytes()),
    };
    outcome.map_err(|error| format!("cannot write {}: {error}", path.display()))
}
