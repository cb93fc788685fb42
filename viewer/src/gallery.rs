//! What the gallery shows: a card for each starter, recent files, and sessions that a crash left.

use std::path::PathBuf;

use reprise_formats::scenario::view::View;
use reprise_sim::starters::{self, Starter};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use crate::temporary::{self, Leftover};
use crate::{load, recent};

macro_rules! groups {
    ($($group:literal: $($name:literal),*;)*) => {
        &[$($(($group, $name, include_bytes!(concat!("../pictures/", $name, ".jpg")))),*),*]
    };
}

/// Each starter's group, name and picture, which `viewer/pictures/make` renders.
const ENTRIES: &[(&str, &str, &[u8])] = groups![
    "Particle life": "life-3d", "life-2d", "life-snakes", "life-chasers", "life-4d";
    "Balls and games": "billiards", "bouncing-ball", "empty", "ramp", "cradle", "smash-up", "pi";
    "Gravity": "galaxy-collision", "solar-system", "figure-eight", "accretion", "planetesimals",
        "packed-planets", "kirkwood-gaps", "rubble-pile";
    "Grains and gases": "galton-board", "hourglass", "funnel", "granular-pile", "hot-and-cold",
        "hard-sphere-gas", "jamming";
];

pub struct Card {
    pub starter: &'static Starter,
    pub group: &'static str,
    pub title: String,
    pub caption: Option<String>,
    /// Its size, and rows of red, green and blue.
    pub picture: Option<([usize; 2], Vec<u8>)>,
}

/// What the user has had open before.
#[derive(Default)]
pub struct UserFiles {
    pub leftovers: Vec<Leftover>,
    pub recent: Vec<PathBuf>,
}

pub fn cards() -> Vec<Card> {
    let card = |&(group, name, jpeg)| {
        let starter = starters::find(name)?;
        let scenario = load::scenario_text(starter.text).ok()?;
        let caption = View::from_table(&scenario.view).ok()?.caption;
        Some(Card { starter, group, title: scenario.name, caption, picture: decoded(jpeg) })
    };
    ENTRIES.iter().filter_map(card).collect()
}

fn decoded(jpeg: &[u8]) -> Option<([usize; 2], Vec<u8>)> {
    let mut decoder = JpegDecoder::new(ZCursor::new(jpeg));
    let pixels = decoder.decode().ok()?;
    Some((decoder.dimensions()?.into(), pixels))
}

impl UserFiles {
    pub fn find() -> Self {
        Self { leftovers: temporary::leftovers(), recent: recent::files() }
    }
}
