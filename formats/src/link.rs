//! A run as the fragment of a link. docs/format.md describes it.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::limits::{MAX_LINK_BYTES, MAX_LINK_CHARACTERS};
use crate::scenario::{Physics, Scenario};

/// What every fragment starts with, before the version of its layout.
const MARK: &str = "#reprise=";
const VERSION: u32 = 1;

/// All that it takes to have a run again, and to know that it is the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// With its inputs and its physics version.
    pub scenario: Scenario,
    pub end: f64,
    /// Of the state at `end`.
    pub hash: u64,
}

/// Whether a text is meant as a link to a run, sound or not.
pub fn is_link(text: &str) -> bool {
    text.contains(MARK)
}

impl Link {
    /// From the `#` on. None if it would be too long.
    pub fn to_fragment(&self) -> Option<String> {
        let text =
            Some(self.scenario.to_stored()).filter(|it| it.len() as u64 <= MAX_LINK_BYTES)?;
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
        let packed = packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).ok()?;
        let (physics, run) = (self.scenario.run.physics(), URL_SAFE_NO_PAD.encode(packed));
        // The hash is last, so that a link that was cut short lacks it.
        let Self { end, hash, .. } = self;
        let fragment =
            format!("{MARK}{VERSION}&physics={physics}&run={run}&end={end:?}&hash={hash:016x}");
        (fragment.len() <= MAX_LINK_CHARACTERS).then_some(fragment)
    }

    /// Reads a whole link, or its fragment. It never opens a file, whatever the scenario says.
    pub fn parse(link: &str) -> Result<Self, String> {
        let damaged = |reason: &str| format!("this link is damaged: {reason}");
        let (_, fragment) = link.split_once(MARK).ok_or("this is no link to a run of Reprise")?;
        // Mail wraps long lines, and text that is copied from a page may keep its entities.
        let fragment = fragment.split_whitespace().collect::<String>().replace("&amp;", "&");
        let mut fields = fragment.split('&');
        match fields.next().and_then(|version| version.parse().ok()) {
            Some(VERSION) => {}
            Some(_) => return Err("this link is from a newer release of Reprise".into()),
            None => return Err(damaged("it has no version")),
        }
        let field = |name| fields.clone().find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
        let hash = field("hash").and_then(|it| u64::from_str_radix(it.get(..16)?, 16).ok());
        let hash = hash.ok_or_else(|| damaged("its end is missing; copy the whole of it"))?;
        let end = field("end").and_then(|it| it.parse().ok());
        let end = end.filter(|end: &f64| end.is_finite() && *end >= 0.0);
        let end = end.ok_or_else(|| damaged("it has no end time"))?;
        let physics = field("physics").and_then(|it| it.parse().ok()).filter(|&it| it > 0);
        let physics =
            Physics::from_number(physics.ok_or_else(|| damaged("it has no physics version"))?);
        if !physics.is_known() {
            let newest = Physics::NEWEST;
            return Err(format!(
                "this link needs physics version {physics}, and this release has versions up to {newest}"
            ));
        }
        let text =
            field("run").and_then(unpack).ok_or_else(|| damaged("a part is missing or changed"))?;
        if text.len() as u64 > MAX_LINK_BYTES {
            let limit = MAX_LINK_BYTES / 1_000_000;
            return Err(format!("this link unpacks to more than {limit} MB, which is the limit"));
        }
        let text = String::from_utf8(text).map_err(|_| damaged("its scenario is not text"))?;
        let scenario = Scenario::from_stored(&text, physics);
        let scenario =
            scenario.map_err(|error| format!("this link's scenario is refused: {error}"))?;
        Ok(Self { scenario, end, hash })
    }
}

/// It stops one byte past the limit.
fn unpack(run: &str) -> Option<Vec<u8>> {
    let (packed, mut text) = (URL_SAFE_NO_PAD.decode(run).ok()?, Vec::new());
    ZlibDecoder::new(&packed[..]).take(MAX_LINK_BYTES + 1).read_to_end(&mut text).ok()?;
    Some(text)
}
