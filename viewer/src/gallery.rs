//! What the gallery shows: a card for each starter, recent files, and sessions that a crash left.

use std::path::PathBuf;

use reprise_formats::scenario::view::View;
use reprise_sim::starters::{STARTERS, Starter};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use crate::temporary::{self, Leftover};
use crate::{load, recent};

macro_rules! pictures {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../pictures/", $name, ".jpg")))),*]
    };
}

/// `viewer/pictures/make` renders them.
const PICTURES: &[(&str, &[u8])] = pictures![
    "accretion",
    "billiards",
    "bouncing-ball",
    "cradle",
    "empty",
    "figure-eight",
    "funnel",
    "galaxy-collision",
    "galton-board",
    "granular-pile",
    "hard-sphere-gas",
    "hot-and-cold",
    "hourglass",
    "jamming",
    "kirkwood-gaps",
    "life-2d",
    "life-3d",
    "life-4d",
    "life-chasers",
    "life-snakes",
    "packed-planets",
    "pi",
    "planetesimals",
    "ramp",
    "rubble-pile",
    "smash-up",
    "solar-system"
];

pub struct Card {
    pub starter: &'static Starter,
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
    let card = |starter: &'static Starter| {
        let scenario = load::scenario_text(starter.text).ok();
        Card {
            starter,
            caption: scenario.as_ref().and_then(|it| View::from_table(&it.view).ok()?.caption),
            title: scenario.map_or(starter.name.into(), |scenario| scenario.name),
            picture: picture_of(starter),
        }
    };
    STARTERS.iter().map(card).collect()
}

fn picture_of(starter: &Starter) -> Option<([usize; 2], Vec<u8>)> {
    let (_, jpeg) = PICTURES.iter().find(|(name, _)| *name == starter.name)?;
    let mut decoder = JpegDecoder::new(ZCursor::new(jpeg));
    let pixels = decoder.decode().ok()?;
    Some((decoder.dimensions()?.into(), pixels))
}

impl UserFiles {
    pub fn find() -> Self {
        Self { leftovers: temporary::leftovers(), recent: recent::files() }
    }
}
