//! The web page with a run in it, as one file.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use clap::ValueEnum;
use reprise_formats::limits::MAX_EMBEDDED_BYTES;
use reprise_formats::platform::{self, File};
use reprise_formats::scenario::view::View;
use reprise_sim::Scenario;
use toml::{Table, Value};

use crate::comparison::Layout;
use crate::error::{Error, Result};
use crate::playback::revision::RecordingRevision;
use crate::state::ViewerState;

/// The page has the files between these, each as a line with its name and a line with its bytes.
/// Both are in base 64, so nothing of the user's can be taken for HTML.
const BEFORE_FILES: &str = "<script id=\"files\" type=\"text/plain\">";
const AFTER_FILES: &str = "</script>";

/// The name of the last of those files, which says how to show the others.
const PRESENTATION: &str = ".presentation";

/// A page, without the files that it may have had.
pub struct Page {
    before: String,
    after: String,
}

impl Page {
    /// The one that this viewer was built with, or is.
    pub fn own() -> Result<Self> {
        #[cfg(target_family = "wasm")]
        let text = &crate::browser::script::page();
        #[cfg(not(target_family = "wasm"))]
        let text = include_str!(concat!(env!("OUT_DIR"), "/reprise.html"));
        Self::parse(text).ok_or(Error::Message(
            "this viewer was built without the web page; run viewer/web/build, and then build the \
             viewer again or give it --page target/web/reprise.html"
                .into(),
        ))
    }

    pub fn load(path: &Path) -> Result<Self> {
        let failed =
            |reason: String| Error::Message(format!("cannot use {}: {reason}", path.display()));
        let bytes = platform::read(path).map_err(|error| failed(error.to_string()))?;
        let page = str::from_utf8(&bytes).ok().and_then(Self::parse);
        page.ok_or_else(|| failed("it is not the page that viewer/web/build makes".into()))
    }

    fn parse(text: &str) -> Option<Self> {
        let (before, rest) = text.split_once(BEFORE_FILES)?;
        Some(Self { before: before.into(), after: rest.split_once(AFTER_FILES)?.1.into() })
    }

    /// It plays one recording, or compares two.
    pub fn write_recordings(
        &self,
        path: &Path,
        recordings: &[RecordingRevision],
        presentation: &Presentation,
    ) -> Result<()> {
        let mut files: Vec<(Cow<str>, Box<dyn Read>)> = Vec::new();
        for recording in recordings {
            let mut name = recording.path().file_name().unwrap_or_default().to_string_lossy();
            if name == PRESENTATION || files.iter().any(|(other, _)| *other == name) {
                name = format!("other-{name}").into();
            }
            let file = File::open(recording.path()).map_err(|error| Error::writing(path, error))?;
            files.push((name, Box::new(file.take(recording.byte_count()))));
        }
        files.push((PRESENTATION.into(), Box::new(io::Cursor::new(presentation.to_toml()))));
        self.write(path, files, recordings.iter().map(RecordingRevision::byte_count).sum())
    }

    /// It runs a scenario live.
    pub fn write_scenario(&self, path: &Path, scenario: &Scenario, name: &str) -> Result<()> {
        let text = scenario.to_toml();
        self.write(path, vec![(name.into(), Box::new(text.as_bytes()))], text.len() as u64)
    }

    fn write(
        &self,
        path: &Path,
        files: Vec<(Cow<str>, Box<dyn Read + '_>)>,
        bytes: u64,
    ) -> Result<()> {
        if bytes > MAX_EMBEDDED_BYTES {
            let [size, limit] = [bytes, MAX_EMBEDDED_BYTES].map(|it| it.div_ceil(1_000_000));
            let reason = format!(
                "the run has {size} MB, and a page holds {limit} MB; record fewer frames or events"
            );
            return Err(Error::writing(path, reason));
        }
        super::write_file(path, |out| {
            write!(out, "{}{BEFORE_FILES}", self.before)?;
            for (name, mut content) in files {
                writeln!(out, "{}", STANDARD.encode(&*name))?;
                let mut encoder = EncoderWriter::new(&mut *out, &STANDARD);
                io::copy(&mut content, &mut encoder)?;
                writeln!(encoder.finish()?)?;
            }
            write!(out, "{AFTER_FILES}{}", self.after)
        })
    }
}

/// How a page first shows its recordings.
#[derive(Debug, PartialEq)]
pub struct Presentation {
    view: View,
    layout: Layout,
    /// Paused there, and not playing from the start.
    at: Option<f64>,
}

impl Presentation {
    pub fn of(state: &ViewerState, at: Option<f64>) -> Self {
        Self { view: state.current_view(), layout: state.layout, at }
    }

    /// Takes it from among the files of a page, if it is there.
    pub fn take_from(paths: &mut Vec<std::path::PathBuf>) -> Result<Option<Self>> {
        let Some(path) = paths.pop_if(|path| path.ends_with(PRESENTATION)) else { return Ok(None) };
        let read = || {
            let table: Table = platform::read_to_string(&path).ok()?.parse().ok()?;
            Some(Self {
                view: View::from_table(table.get("view")?.as_table()?).ok()?,
                layout: Layout::from_str(table.get("compare")?.as_str()?, true).ok()?,
                at: table.get("at").and_then(Value::as_float).filter(|time| time.is_finite()),
            })
        };
        read()
            .map(Some)
            .ok_or(Error::Message("this page is damaged: its view cannot be read".into()))
    }

    pub fn apply(self, state: &mut ViewerState) {
        state.set_view(self.view);
        state.layout = self.layout;
        self.at.into_iter().for_each(|time| state.playback.timeline.stop_at(time));
    }

    fn to_toml(&self) -> String {
        let mut table = Table::from_iter(self.at.map(|time| ("at".into(), time.into())));
        table.insert("compare".into(), format!("{:?}", self.layout).into());
        table.insert("view".into(), self.view.to_table().into());
        table.to_string()
    }
}
