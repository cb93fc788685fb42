//! What to export, and in which format.

use std::path::Path;

use reprise_formats::snapshot::{EventKind, EventKinds};
use reprise_formats::spelling;

use crate::error::Error;
use crate::warning::Warning;

/// The formats of an [`Export`]. The manual's page on commands gives their columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// For everything. The default.
    Csv,
    /// Extended XYZ, for frames and states.
    Xyz,
    /// Wavefront OBJ, for frames and states. A file gets its materials in an `.mtl` beside it.
    Obj,
    /// For a state: a scenario that starts from it.
    Toml,
    /// A JSON object on each line, for events.
    JsonLines,
    /// GSD in the schema of HOOMD-blue, for frames and states in two or three dimensions.
    Gsd,
}

impl ExportFormat {
    const EXTENSIONS: [(&str, Self); 7] = [
        ("csv", Self::Csv),
        ("xyz", Self::Xyz),
        ("extxyz", Self::Xyz),
        ("gsd", Self::Gsd),
        ("obj", Self::Obj),
        ("toml", Self::Toml),
        ("jsonl", Self::JsonLines),
    ];

    /// The format with this extension, in any letter case.
    #[doc(hidden)]
    pub fn named(word: &str) -> Result<Self, Error> {
        let found = Self::EXTENSIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let unknown = || spelling::unknown("format", word, Self::EXTENSIONS.map(|(name, _)| name));
        found.map(|&(_, format)| format).ok_or_else(|| Error::Refused(unknown()))
    }

    /// The format that a file's extension names.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?).ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Frames,
    State(f64),
    Events,
    Stats,
}

/// A part of a recording to write, for [`Recording::export`](crate::Recording::export). An option
/// that has no meaning for the content is an error.
#[derive(Clone, Debug)]
pub struct Export {
    pub(super) content: Content,
    format: Option<ExportFormat>,
    pub(super) span: Option<(f64, f64)>,
    pub(super) every: usize,
    pub(super) bodies: Option<Vec<String>>,
    pub(super) kinds: Option<EventKinds>,
    pub(super) is_exact: bool,
    pub(super) is_unwrapped: bool,
    pub(super) primary: Vec<String>,
    pub(super) has_walls: bool,
}

impl Export {
    fn of(content: Content) -> Self {
        Self {
            content,
            format: None,
            span: None,
            every: 1,
            bodies: None,
            kinds: None,
            is_exact: false,
            is_unwrapped: false,
            primary: Vec::new(),
            has_walls: false,
        }
    }

    /// The stored frames.
    pub fn frames() -> Self {
        Self::of(Content::Frames)
    }

    /// The exact state at `time`, by replay.
    pub fn state(time: f64) -> Self {
        Self::of(Content::State(time))
    }

    /// The recorded events.
    pub fn events() -> Self {
        Self::of(Content::Events)
    }

    /// Energy, momentum, pressure and score, a row a frame.
    pub fn stats() -> Self {
        Self::of(Content::Stats)
    }

    /// Default: the one that the file's extension names, else CSV.
    #[must_use]
    pub fn format(self, format: ExportFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Keeps the frames or events between two times, both included. `to` may be infinite.
    #[must_use]
    pub fn between(self, from: f64, to: f64) -> Self {
        Self { span: Some((from, to)), ..self }
    }

    /// Keeps every `stride`th frame.
    #[must_use]
    pub fn every(self, stride: usize) -> Self {
        Self { every: stride, ..self }
    }

    /// Keeps only these bodies, by name or id, or the events that involve one of them.
    #[must_use]
    pub fn bodies(self, bodies: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { bodies: Some(bodies.into_iter().map(|body| body.to_string()).collect()), ..self }
    }

    /// Keeps only events of these kinds.
    #[must_use]
    pub fn kinds(self, kinds: impl IntoIterator<Item = EventKind>) -> Self {
        Self { kinds: Some(kinds.into_iter().collect()), ..self }
    }

    /// With `true`, replays the run. Frames then have exact positions and velocities. Events have
    /// those of their bodies, and include the kinds that were not recorded.
    #[must_use]
    pub fn exact(self, is_exact: bool) -> Self {
        Self { is_exact, ..self }
    }

    /// With `true`, undoes the wrapping at periodic walls. A scenario is always wrapped.
    #[must_use]
    pub fn unwrapped(self, is_unwrapped: bool) -> Self {
        Self { is_unwrapped, ..self }
    }

    /// Adds orbital elements about this body, by name or id, to a state or to frames in CSV. With
    /// several calls they are about the barycentre. Frames are then replayed, as with [`Self::exact`].
    #[must_use]
    pub fn elements(mut self, primary: impl ToString) -> Self {
        self.primary.push(primary.to_string());
        self
    }

    /// With `true`, adds the force per area on the walls to the statistics, by replay.
    #[must_use]
    pub fn walls(self, has_walls: bool) -> Self {
        Self { has_walls, ..self }
    }

    /// Elements need the exact state: a frame's rounded one would give them few right digits.
    pub(super) fn replays_frames(&self) -> bool {
        self.is_exact || !self.primary.is_empty()
    }

    /// Warns if CSV, which is the default, goes into a file that is named as something else.
    pub(super) fn misleading_extension(
        &self,
        path: &Path,
        format: ExportFormat,
    ) -> Option<Warning> {
        let is_default = self.format.is_none() && ExportFormat::of_path(path) != Some(format);
        Warning::of_extension(path, "CSV").filter(|_| is_default)
    }

    /// The format to write to `path`, if it and all the options suit the content.
    pub(super) fn checked_format(&self, path: Option<&Path>) -> Result<ExportFormat, Error> {
        use ExportFormat::{Csv, Gsd, JsonLines, Obj, Toml, Xyz};
        let (content, formats): (_, &[_]) = match self.content {
            Content::Frames => ("frames", &[Csv, Xyz, Gsd, Obj, Toml]),
            Content::State(_) => ("a state", &[Csv, Xyz, Gsd, Obj, Toml]),
            Content::Events => ("events", &[Csv, JsonLines]),
            Content::Stats => ("statistics", &[Csv]),
        };
        let by_extension = path.and_then(ExportFormat::of_path).filter(|it| formats.contains(it));
        let format = self.format.or(by_extension).unwrap_or(Csv);
        let is_frames = self.content == Content::Frames;
        let (is_state, is_events) =
            (matches!(self.content, Content::State(_)), self.content == Content::Events);
        let options = [
            (!formats.contains(&format), false, "that format"),
            (self.span.is_some(), is_frames || is_events, "a span of time"),
            (self.every != 1, is_frames, "a stride"),
            (self.bodies.is_some(), self.content != Content::Stats, "a choice of bodies"),
            (self.kinds.is_some(), is_events, "kinds of event"),
            (self.is_unwrapped, is_frames || is_state, "unwrapping"),
            (!self.primary.is_empty(), is_frames || is_state, "orbital elements"),
            (self.has_walls, self.content == Content::Stats, "the force on walls"),
        ];
        let reason = if let Some((.., option)) =
            options.iter().find(|(is_given, suits, _)| *is_given && !suits)
        {
            format!("an export of {content} does not take {option}")
        } else if self.every == 0 {
            "the stride between frames must be 1 or more".to_owned()
        } else if !self.primary.is_empty() && format != Csv {
            "orbital elements are columns of CSV only".to_owned()
        } else if is_frames && format == Toml {
            "a scenario starts at one time, so it is made from a state, not from frames".to_owned()
        } else {
            return Ok(format);
        };
        Err(Error::Refused(reason))
    }
}
