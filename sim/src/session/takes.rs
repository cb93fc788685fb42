//! A recording and its forks, as a tree of named takes. Each is a whole recording of its own.

use std::path::{Path, PathBuf};

use reprise_formats::platform;
use reprise_formats::recording::Reader;
use reprise_formats::take_list::{self, Entry};

use crate::error::Error;
use crate::math::lesser;

const FIRST_NAME: &str = "Take 1";

#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    pub path: PathBuf,
    pub name: String,
    pub parent: Option<PathBuf>,
    /// The time at which it leaves its parent.
    pub start: f64,
    pub end: f64,
}

/// Each take is followed by its descendants. A change is in memory until [`Self::save`].
#[derive(Clone, Debug, Default)]
pub struct TakeTree {
    takes: Vec<Take>,
    removed: Vec<PathBuf>,
}

impl TakeTree {
    /// The takes that share a past with a recording, and what there is to say of the others.
    pub fn open(reader: &Reader) -> (Self, Vec<String>) {
        let (path, mut warnings) = (reader.path(), Vec::new());
        let entries = take_list::load(&take_list::path_for(path));
        let entries = entries.map_err(|reason| warnings.push(reason)).unwrap_or_default();
        let open = |entry: &Entry| Reader::open(&path.with_file_name(&entry.file)).ok();
        let readers: Vec<Option<Reader>> = entries.iter().map(open).collect();
        let mut listed = Vec::new();
        for (entry, own) in entries.iter().zip(&readers) {
            let Some(own) = own else { continue };
            let mut link = nearest_ancestor(entry, &entries, &readers);
            if let Some((parent, _)) = link.take_if(|(parent, at)| !shares_past(own, parent, *at))
                && (parent.path() == path || own.path() == path)
            {
                let parent = parent.path().display();
                warnings.push(format!(
                    "{} is no longer a take of {parent}: one of them now holds another run",
                    own.path().display()
                ));
            }
            listed.push(Take {
                path: own.path().into(),
                name: entry.name.clone(),
                parent: link.map(|(parent, _)| parent.path().into()),
                start: link.map_or(0.0, |(_, time)| time),
                end: own.end_time(),
            });
        }
        let find = |path: &Path| listed.iter().find(|take| take.path == path);
        let lineage = std::iter::successors(find(path), |take| find(take.parent.as_ref()?));
        // A list that was edited by hand may go round in a circle.
        let root = lineage.take(listed.len()).last().cloned().unwrap_or(Take {
            path: path.into(),
            name: FIRST_NAME.into(),
            parent: None,
            start: 0.0,
            end: reader.end_time(),
        });
        let (mut tree, mut waiting) = (Self::default(), vec![Take { parent: None, ..root }]);
        while let Some(take) = waiting.pop() {
            if tree.get(&take.path).is_none() {
                let children = listed.iter().filter(|it| it.parent.as_ref() == Some(&take.path));
                waiting.extend(children.rev().cloned());
                tree.takes.push(take);
            }
        }
        (tree, warnings)
    }

    /// Adds the tree of another recording, unless that is among these takes. Returns its path here.
    pub fn include(&mut self, reader: &Reader, warnings: &mut Vec<String>) -> PathBuf {
        let known = self.takes.iter().find(|it| platform::is_same_file(&it.path, reader.path()));
        if let Some(take) = known {
            return take.path.clone();
        }
        let (other, more) = Self::open(reader);
        warnings.extend(more);
        self.takes.extend(other.takes);
        reader.path().into()
    }

    pub fn takes(&self) -> &[Take] {
        &self.takes
    }

    pub fn get(&self, path: &Path) -> Option<&Take> {
        self.position(path).map(|index| &self.takes[index])
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        self.takes.iter().position(|take| take.path == path)
    }

    /// Its name, and its file too if another take has the same name.
    pub fn title(&self, path: &Path) -> String {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        match self.get(path).map(|take| &take.name) {
            Some(name) if self.takes.iter().filter(|it| it.name == *name).count() == 1 => {
                name.clone()
            }
            Some(name) if name != FIRST_NAME => format!("{name} ({file})"),
            _ => file.into(),
        }
    }

    /// Adds a fork under a new name, with a remark such as "nudged" after it.
    pub fn add(&mut self, path: &Path, parent: &Path, start: f64, remark: Option<&str>) {
        // Its file may have been deleted by other means, and its name is then free.
        self.remove(path);
        // What a take had before its own start, it has from its parent.
        let mut lineage =
            std::iter::successors(self.get(parent), |it| self.get(it.parent.as_ref()?));
        let parent = lineage.find(|it| it.start <= start || it.parent.is_none());
        let parent = parent.map(|take| take.path.clone());
        let number = |take: &Take| take.name.strip_prefix("Take ")?.split(',').next()?.parse().ok();
        let last = self.takes.iter().filter_map(number).fold(self.takes.len() as u32, u32::max);
        let remark = remark.map_or(String::new(), |remark| format!(", {remark}"));
        let name = format!("Take {}{remark}", u64::from(last) + 1);
        let is_below = |take: &Take| {
            std::iter::successors(Some(take), |it| self.get(it.parent.as_ref()?))
                .any(|it| Some(&it.path) == parent.as_ref())
        };
        let place = self.takes.iter().rposition(is_below).map_or(self.takes.len(), |it| it + 1);
        self.removed.retain(|removed| removed != path);
        self.takes.insert(place, Take { path: path.into(), name, parent, start, end: start });
    }

    pub fn rename(&mut self, path: &Path, name: &str) {
        self.position(path).into_iter().for_each(|index| self.takes[index].name = name.into());
    }

    pub fn set_end(&mut self, path: &Path, end: f64) {
        self.position(path).into_iter().for_each(|index| self.takes[index].end = end);
    }

    /// The same takes in other files, which are given in their order.
    pub fn moved_to(&self, paths: &[PathBuf]) -> Self {
        let moved = |path: &PathBuf| Some(paths[self.position(path)?].clone());
        let take = |(take, path): (&Take, &PathBuf)| Take {
            path: path.clone(),
            parent: take.parent.as_ref().and_then(moved),
            ..take.clone()
        };
        Self { takes: self.takes.iter().zip(paths).map(take).collect(), removed: Vec::new() }
    }

    /// Takes a fork out of the tree. Its own forks pass to its parent.
    pub fn remove(&mut self, path: &Path) {
        let Some(index) = self.position(path) else { return };
        let gone = self.takes.remove(index);
        for child in self.takes.iter_mut().filter(|it| it.parent.as_deref() == Some(path)) {
            (child.parent, child.start) = (gone.parent.clone(), lesser(child.start, gone.start));
        }
        self.removed.push(gone.path);
    }

    /// Writes the list that a recording belongs in. Takes that others have listed there stay.
    pub fn save(&self, recording: &Path) -> Result<(), Error> {
        let list = take_list::path_for(recording);
        let file = |path: &Path| {
            let name = path.file_name().and_then(|name| name.to_str()).map(String::from);
            name.ok_or_else(|| format!("cannot list {}: its name is not UTF-8", path.display()))
        };
        let attempt = || {
            let mut entries = take_list::load(&list)?;
            entries.retain(|entry| !self.removed.contains(&list.with_file_name(&entry.file)));
            for take in self.takes.iter().filter(|it| take_list::path_for(&it.path) == list) {
                let parent = take.parent.as_deref().map(file).transpose()?;
                let (file, name) = (file(&take.path)?, take.name.clone());
                let entry = Entry { file, name, parent: parent.map(|it| (it, take.start)) };
                match entries.iter_mut().find(|other| other.file == entry.file) {
                    Some(other) => *other = entry,
                    None => entries.push(entry),
                }
            }
            let says_nothing =
                entries.iter().all(|it| it.parent.is_none() && it.name == FIRST_NAME);
            take_list::save(&list, if says_nothing { &[] } else { &entries })
        };
        attempt().map_err(Error::Refused)
    }
}

/// The nearest ancestor whose file still opens, and the time up to which they share a past.
fn nearest_ancestor<'a>(
    entry: &Entry,
    entries: &[Entry],
    readers: &'a [Option<Reader>],
) -> Option<(&'a Reader, f64)> {
    let (mut link, mut shared) = (entry.parent.as_ref(), f64::INFINITY);
    for _ in entries {
        let (file, time) = link?;
        let index = entries.iter().position(|other| other.file == *file)?;
        shared = lesser(shared, *time);
        if let Some(reader) = &readers[index] {
            return Some((reader, shared));
        }
        link = entries[index].parent.as_ref();
    }
    None
}

/// A file may have been replaced since it was listed.
fn shares_past(fork: &Reader, parent: &Reader, time: f64) -> bool {
    let past = |reader: &Reader, time: f64| {
        let frame = reader.frame_at(time)?;
        Some((reader.frame_time(frame), reader.state_hash(frame).ok()?, reader.rules_at(0).ok()?))
    };
    let last_shared = fork.frame_time(fork.frames_before(time).saturating_sub(1));
    past(fork, last_shared).is_some_and(|own| Some(own) == past(parent, last_shared))
}
