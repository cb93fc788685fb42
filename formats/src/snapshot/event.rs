//! The things that happen at an instant.

use super::{BodyId, Point};
use crate::spelling;

/// Something that happened, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Event {
    /// The exact instant.
    pub time: f64,
    /// What happened.
    pub what: Happening,
}

/// What happened in an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Happening {
    /// Two bodies bounced off each other.
    Collision {
        /// The lower id.
        a: BodyId,
        /// The higher id.
        b: BodyId,
    },
    /// A body bounced off the boundary.
    Wall {
        /// The body.
        body: BodyId,
    },
    /// A body bounced off a `[[wall]]`. Its kind is [`EventKind::Wall`] too.
    MeshWall {
        /// The body.
        body: BodyId,
        /// Its place in the list of walls at that time, from 0.
        wall: u32,
    },
    /// Two bodies became one.
    Merge {
        /// The body that goes on.
        survivor: BodyId,
        /// The body that is gone.
        absorbed: BodyId,
        /// Their centre of mass.
        position: Point,
        /// The masses of the survivor and the absorbed body, before they merged.
        masses: [f64; 2],
        /// Their relative speed.
        speed: f64,
    },
    /// A body left the run.
    Remove {
        /// The body.
        body: BodyId,
        /// Why.
        cause: RemovalCause,
    },
    /// A body entered the run.
    Spawn {
        /// The body.
        body: BodyId,
    },
    /// A body came to rest on a wall.
    Rest {
        /// The body.
        body: BodyId,
    },
    /// An input was applied.
    Input {
        /// Its position among all the inputs of the run.
        number: u32,
    },
    /// The pressure passed `growth.until_pressure`, and growth ended.
    Pressure,
}

/// Why a body was removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum RemovalCause {
    /// It reached `max_bounces`.
    BounceLimit,
    /// It touched a removing wall.
    Wall,
    /// It touched the zone with this number.
    Zone(u32),
    /// It touched the attractor with this number.
    Attractor(u32),
    /// An input removed it.
    Input,
}

/// A [`Happening`] without its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// [`Happening::Collision`].
    Collision,
    /// [`Happening::Wall`] or [`Happening::MeshWall`].
    Wall,
    /// [`Happening::Merge`].
    Merge,
    /// [`Happening::Remove`].
    Remove,
    /// [`Happening::Spawn`].
    Spawn,
    /// [`Happening::Rest`].
    Rest,
    /// [`Happening::Input`].
    Input,
    /// [`Happening::Pressure`]. It ends a recording, but is not among its events, and an observer
    /// gets it only by asking for this kind.
    Pressure,
}

impl EventKind {
    /// Those that a recording can hold.
    #[doc(hidden)]
    pub const ALL: [Self; 7] = [
        Self::Collision,
        Self::Wall,
        Self::Merge,
        Self::Remove,
        Self::Spawn,
        Self::Rest,
        Self::Input,
    ];

    /// The one of [`Self::ALL`] with this name in any letter case, or a message that helps to choose.
    #[doc(hidden)]
    pub fn named(word: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(word));
        found.ok_or_else(|| spelling::unknown("kind of event", word, Self::ALL.map(Self::name)))
    }

    /// The word for it in scenarios and exports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Collision => "collision",
            Self::Wall => "wall",
            Self::Merge => "merge",
            Self::Remove => "remove",
            Self::Spawn => "spawn",
            Self::Rest => "rest",
            Self::Input => "input",
            Self::Pressure => "pressure",
        }
    }
}

/// A set of [`EventKind`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventKinds(u32);

impl EventKinds {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << EventKind::ALL.len()) - 1);

    #[inline]
    pub fn contains(self, kind: EventKind) -> bool {
        self.0 & (1 << kind as u8) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = EventKind> {
        EventKind::ALL.into_iter().filter(move |&kind| self.contains(kind))
    }

    #[must_use]
    pub fn with(self, kind: EventKind) -> Self {
        Self(self.0 | 1 << kind as u8)
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<EventKind> for EventKinds {
    fn from_iter<I: IntoIterator<Item = EventKind>>(kinds: I) -> Self {
        kinds.into_iter().fold(Self::NONE, Self::with)
    }
}

impl Happening {
    /// Its kind, without the details.
    #[inline]
    pub fn kind(&self) -> EventKind {
        match self {
            Self::Collision { .. } => EventKind::Collision,
            Self::Wall { .. } | Self::MeshWall { .. } => EventKind::Wall,
            Self::Merge { .. } => EventKind::Merge,
            Self::Remove { .. } => EventKind::Remove,
            Self::Spawn { .. } => EventKind::Spawn,
            Self::Rest { .. } => EventKind::Rest,
            Self::Input { .. } => EventKind::Input,
            Self::Pressure => EventKind::Pressure,
        }
    }

    /// The bodies involved: the columns `a` and `b` of `sim events`.
    #[inline]
    pub fn bodies(&self) -> [Option<BodyId>; 2] {
        match *self {
            Self::Collision { a, b } | Self::Merge { survivor: a, absorbed: b, .. } => {
                [Some(a), Some(b)]
            }
            Self::Wall { body }
            | Self::MeshWall { body, .. }
            | Self::Remove { body, .. }
            | Self::Spawn { body }
            | Self::Rest { body } => [Some(body), None],
            Self::Input { .. } | Self::Pressure => [None, None],
        }
    }
}
