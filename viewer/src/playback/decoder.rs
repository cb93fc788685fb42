//! Stored frames, with the rules and the names that go with them.

use std::sync::Arc;

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::{Names, Snapshot};

use crate::error::{Error, Result};
use crate::scene::frame::Frame;

#[derive(Default)]
pub struct Decoder {
    frames: FrameDecoder,
    rules: Option<(u64, Arc<Rules>)>,
    names: Arc<Names>,
}

impl Decoder {
    pub fn read(&mut self, reader: &Reader, number: usize) -> Result<Frame> {
        let mut bodies = Snapshot::default();
        self.frames.read(reader, number, &mut bodies)?;
        // Bodies can be shown without their names and totals, if those are damaged.
        if let Some(names) = reader.names().ok().filter(|names| names.len() != self.names.len()) {
            self.names = Arc::new(names.clone());
        }
        Ok(Frame {
            bodies: Arc::new(bodies),
            rules: self.rules(reader, number)?,
            names: Arc::clone(&self.names),
            stats: reader.stats(number).ok(),
            accelerations: None,
            is_exact: false,
            engine_state: Arc::default(),
        })
    }

    /// The first frame that can be read.
    pub fn first(&mut self, reader: &Reader) -> Result<Frame> {
        let path = reader.path().display();
        if reader.is_event_log() {
            return Err(Error::Message(format!(
                "{path} holds only events; open the recording that `sim run -o` wrote"
            )));
        }
        if reader.frame_count() == 0 {
            return Err(Error::Message(format!("{path} ends before its first frame")));
        }
        self.read(reader, 0).or_else(|error| {
            (1..reader.frame_count()).find_map(|number| self.read(reader, number).ok()).ok_or(error)
        })
    }

    fn rules(&mut self, reader: &Reader, frame: usize) -> Result<Arc<Rules>> {
        let number = reader.rules_number_at(frame);
        let rules = match self.rules.take().filter(|(held, _)| *held == number) {
            Some((_, rules)) => rules,
            None => Arc::new(reader.rules_at(frame)?),
        };
        self.rules = Some((number, Arc::clone(&rules)));
        Ok(rules)
    }
}
