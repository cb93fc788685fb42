//! Making a link to a run, and replaying one.

use std::fmt;
use std::time::Duration;

use reprise_formats::export::report::PercentG;
use reprise_formats::link::Link;
use reprise_formats::scenario::view::View;
use reprise_sim::session::Output;
use reprise_sim::session::link::{LinkReplay, link_to};
use reprise_sim::{Machine, Observer, Subscription};

use crate::channel::Port;
use crate::error::{Error, Result};
use crate::isolate;
use crate::messages::Messages;
use crate::playback::revision::RecordingRevision;
use crate::worker::time_limit;

/// How often a replay reports its progress, and looks whether it is still wanted.
const TIME_SLICE: Duration = Duration::from_millis(100);

/// The address that a link gets where the page has none: on a desktop, or in a notebook.
pub const NO_ADDRESS: &str = "reprise.html";

/// From the `#` on, with this view in place of the scenario's. None if it would be too long.
pub async fn fragment(
    recording: RecordingRevision,
    view: &View,
    machine: &Machine,
) -> Result<Option<String>> {
    let make = |(recording, view): (RecordingRevision, String), _: &Machine| {
        let mut link = link_to(recording.reader())?;
        link.scenario.view =
            view.parse().map_err(|it: toml::de::Error| Error::Message(it.to_string()))?;
        Ok(link.to_fragment())
    };
    isolate::call(make, (recording, view.to_table().to_string()), machine).await
}

/// What came of replaying a link.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Verdict {
    expected: u64,
    found: u64,
    end: f64,
    physics: u32,
}

impl Verdict {
    pub fn is_match(&self) -> bool {
        self.expected == self.found
    }

    pub fn report(&self, messages: &mut Messages) {
        if self.is_match() { messages.info(self) } else { messages.warn(self) }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { expected, found, physics, .. }, end) = (self, PercentG(self.end));
        if self.is_match() {
            write!(
                out,
                "The link's hash matches: {found:016x} at t = {end}, physics version {physics}"
            )
        } else {
            write!(
                out,
                "the link's hash does not match, so this is not the run that was shared: at t = {end} \
                 the link has {expected:016x} and the replay has {found:016x}"
            )
        }
    }
}

/// Records a link's run. `progress` gets the share that is done, and closing it cancels the replay.
pub async fn replay(
    link: String,
    output: Output,
    progress: Port<(), f64>,
    machine: &Machine,
) -> Result<Verdict> {
    isolate::run(
        |((link, output), progress), machine| {
            replay_in_slices(link, output, progress, machine.clone())
        },
        (link, output),
        progress,
        machine,
    )
    .await
}

async fn replay_in_slices(
    link: String,
    output: Output,
    progress: Port<(), f64>,
    machine: Machine,
) -> Result<Verdict> {
    let link = Link::parse(&link).map_err(Error::Message)?;
    let mut replay = LinkReplay::start(&link, &output, &machine)?;
    while progress.closed().is_none() {
        if let Some(found) = replay.advance(&mut While(time_limit(TIME_SLICE)))? {
            let physics = link.scenario.run.physics().number();
            return Ok(Verdict { expected: link.hash, found, end: link.end, physics });
        }
        progress.replace_update(replay.share_done());
        progress.wait(Some(Duration::ZERO)).await;
    }
    Err(reprise_sim::Error::Cancelled.into())
}

struct While<F>(F);

impl<F: Fn() -> bool + Send> Observer for While<F> {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, _: f64) -> bool {
        self.0()
    }
}
