//! Following bodies through periodic walls, also where the box is resized.
//!
//! The engine counts each body's crossings, and starts that count anew when an input changes the
//! period. What was counted until then is in no frame, so it takes a replay to that input.

use std::collections::BTreeMap;

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Action, Input, Rules, Scenario, Segments};
use reprise_formats::snapshot::{BodyId, Event, EventKind, Point, Snapshot};

use crate::error::Error;
use crate::input_queue::InputQueue;
use crate::machine::Machine;
use crate::observer::{Observer, Progress, ProgressOnly, StateView, Subscription};
use crate::replay::Replay;

/// The instants at which an input may change a period.
pub(super) struct ResizeTimes(InputQueue);

impl ResizeTimes {
    pub fn since(scenario: &Scenario, time: f64) -> Self {
        fn boundary_value(input: &Input) -> Option<&toml::Value> {
            let Action::Set { key, value } = &input.action else { return None };
            let is_of_surface = key.ends_with("restitution") || key.ends_with("friction");
            (key.contains("boundary") && !is_of_surface).then_some(value)
        }
        let mut values = scenario.inputs.iter().filter_map(boundary_value);
        let is_ever_periodic = scenario.rules.periods() != Point::default()
            || values.any(|value| value.to_string().to_lowercase().contains("periodic"));
        let resizes = scenario
            .inputs
            .iter()
            .filter(|input| is_ever_periodic && boundary_value(input).is_some());
        Self(InputQueue::new(&resizes.cloned().collect::<Vec<_>>(), Segments::of(scenario), time))
    }

    /// The next one, if it is before `time`. The state at an instant is the one before its inputs.
    pub fn next_before(&self, time: f64) -> Option<f64> {
        Some(self.0.next_time()).filter(|&next| next < time)
    }

    pub fn pass(&mut self, time: f64) {
        while self.0.pop_due(time).is_some() {}
    }
}

/// The whole periods that are nearest to a distance. Along an axis that is not periodic, 0.
pub(super) fn whole_periods(distance: f64, period: f64) -> f64 {
    if period > 0.0 { (distance / period).round() * period } else { 0.0 }
}

/// Unwraps the states of one recording, in the order of time.
pub(crate) struct Unwrapper<'a> {
    reader: &'a Reader,
    machine: &'a Machine,
    resizes: ResizeTimes,
    replay: Option<Replay>,
    /// For each body, the distance in crossings that the engine no longer counts.
    offsets: BTreeMap<BodyId, Point>,
}

impl<'a> Unwrapper<'a> {
    pub fn new(reader: &'a Reader, machine: &'a Machine) -> Result<Self, Error> {
        let resizes = ResizeTimes::since(reader.scenario()?, 0.0);
        Ok(Self { reader, machine, resizes, replay: None, offsets: BTreeMap::new() })
    }

    /// Moves each body to where it would be had periodic walls never wrapped it.
    pub fn unwrap(
        &mut self,
        bodies: &mut Snapshot,
        rules: &Rules,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        while let Some(time) = self.resizes.next_before(bodies.time) {
            if self.replay_resize(time, observer)? == Progress::Interrupted {
                return Ok(Progress::Interrupted);
            }
            self.resizes.pass(time);
        }
        reprise_formats::export::unwrap(bodies, rules);
        for (id, position) in bodies.ids.iter().zip(bodies.positions.chunks_mut(bodies.dimensions))
        {
            let offset = self.offsets.get(id).into_iter().flatten();
            position.iter_mut().zip(offset).for_each(|(x, offset)| *x += offset);
        }
        Ok(Progress::Reached)
    }

    fn replay_resize(&mut self, time: f64, observer: &mut dyn Observer) -> Result<Progress, Error> {
        let checkpoints = |time| self.reader.checkpoints_until(time);
        let is_near =
            |replay: &Replay| checkpoints(replay.simulation().time()) == checkpoints(time);
        let replay = match self.replay.take().filter(is_near) {
            Some(replay) => replay,
            None => Replay::start(self.reader, time, self.machine)?,
        };
        let replay = self.replay.insert(replay);
        let progress = replay.advance(time, &mut ProgressOnly(observer))?;
        if progress != Progress::Interrupted {
            let simulation = replay.simulation_mut();
            let (bodies, periods) = (simulation.snapshot(), simulation.rules().periods());
            simulation.apply_due_inputs(&mut Carry {
                bodies,
                periods,
                offsets: &mut self.offsets,
            })?;
        }
        Ok(progress)
    }
}

/// Carries the crossings that each input drops over into the offsets.
struct Carry<'a> {
    /// As they were before the input.
    bodies: Snapshot,
    periods: Point,
    offsets: &'a mut BTreeMap<BodyId, Point>,
}

impl Observer for Carry<'_> {
    fn subscription(&self) -> Subscription {
        Subscription::kinds([EventKind::Input]).with_state()
    }

    fn event(&mut self, _: &Event, state: Option<StateView>) {
        let Some(StateView(state)) = state else { return };
        let (before, after, periods) =
            (&self.bodies, state.snapshot(), state.periods().unwrap_or(self.periods));
        let dimensions = after.dimensions;
        for axis in (0..dimensions).filter(|&axis| periods[axis] != self.periods[axis]) {
            for (row, &id) in after.ids.iter().enumerate() {
                let Some(old_row) = before.row_of(id) else { continue };
                let (old, new) = (old_row * dimensions + axis, row * dimensions + axis);
                let crossed = f64::from(before.images[old]) * self.periods[axis];
                // A body that the new box leaves outside is wrapped into it, uncounted.
                let wrapped =
                    whole_periods(before.positions[old] - after.positions[new], periods[axis]);
                let counted = f64::from(after.images[new]) * periods[axis];
                self.offsets.entry(id).or_default()[axis] += crossed + wrapped - counted;
            }
        }
        (self.bodies, self.periods) = (after, periods);
    }
}
