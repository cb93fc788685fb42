//! The scenarios that `sim new` prints and the viewer offers.

pub use reprise_formats::scenario::{Import, Imported};

use reprise_formats::spelling;

use crate::error::Error;

pub struct Starter {
    pub name: &'static str,
    /// The heading that a gallery shows it under.
    pub group: &'static str,
    /// Commented TOML, whose first line says what it is.
    pub text: &'static str,
}

impl Starter {
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }
}

macro_rules! starters {
    ($($group:literal: $($name:literal),*;)*) => {
        &[$($(Starter {
            name: $name,
            group: $group,
            text: include_str!(concat!("../scenarios/", $name, ".toml")),
        }),*),*]
    };
}

pub const STARTERS: &[Starter] = starters![
    "Particle life": "life-3d", "life-2d", "life-snakes", "life-chasers", "life-4d";
    "Balls and games": "billiards", "bouncing-ball", "empty", "ramp", "cradle", "smash-up", "pi";
    "Gravity": "galaxy-collision", "solar-system", "figure-eight", "accretion", "planetesimals",
        "packed-planets", "kirkwood-gaps", "rubble-pile";
    "Grains and gases": "galton-board", "hourglass", "funnel", "granular-pile", "hot-and-cold",
        "hard-sphere-gas", "jamming";
];

pub fn find(name: &str) -> Option<&'static Starter> {
    STARTERS.iter().find(|starter| starter.name.eq_ignore_ascii_case(name))
}

/// Like [`find`], with an error that helps to choose.
pub fn named(name: &str) -> Result<&'static Starter, Error> {
    let names = STARTERS.iter().map(|starter| starter.name);
    find(name).ok_or_else(|| Error::Refused(spelling::unknown("starter", name, names)))
}
