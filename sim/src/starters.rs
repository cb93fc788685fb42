//! The scenarios that `sim new` prints and the viewer offers.

pub use reprise_formats::scenario::{Import, Imported};

use reprise_formats::spelling;

use crate::error::Error;

pub struct Starter {
    pub name: &'static str,
    /// Commented TOML, whose first line says what it is.
    pub text: &'static str,
}

impl Starter {
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }
}

macro_rules! starters {
    ($($name:literal,)*) => {
        &[$(Starter { name: $name, text: include_str!(concat!("../scenarios/", $name, ".toml")) }),*]
    };
}

pub const STARTERS: &[Starter] = starters![
    // Collisions
    "smash-up",
    "bouncing-ball",
    "billiards",
    "cradle",
    "galton-board",
    "granular-pile",
    "ramp",
    "empty",
    "hourglass",
    "funnel",
    "hard-sphere-gas",
    "hot-and-cold",
    "jamming",
    "pi",
    // Gravity
    "accretion",
    "figure-eight",
    "solar-system",
    "packed-planets",
    "planetesimals",
    "kirkwood-gaps",
    "galaxy-collision",
    "rubble-pile",
    // Particle life
    "life-2d",
    "life-snakes",
    "life-chasers",
    "life-3d",
    "life-4d",
];

pub fn find(name: &str) -> Option<&'static Starter> {
    STARTERS.iter().find(|starter| starter.name.eq_ignore_ascii_case(name))
}

/// Like [`find`], with an error that helps to choose.
pub fn named(name: &str) -> Result<&'static Starter, Error> {
    let names = STARTERS.iter().map(|starter| starter.name);
    find(name).ok_or_else(|| Error::Refused(spelling::unknown("starter", name, names)))
}
