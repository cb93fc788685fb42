//! The text report, of a recording or of a run as it happens.

use std::io::{self, Write};

use reprise_formats::export::{Scene, report};
use reprise_formats::recording::{Output, Reader};
use reprise_formats::scenario::Scenario;
use reprise_formats::snapshot::Names;

use super::event_writer::write_events;
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::{Observer, Progress, Subscription};
use crate::replay::{Replay, check_has_frames};
use crate::session::Session;
use crate::simulation::Simulation;

pub fn of_recording(
    reader: &Reader,
    mut out: impl Write + Send,
    machine: &Machine,
) -> Result<(), Error> {
    check_has_frames(reader)?;
    let mut replay = Replay::before(reader, 0.0, machine)?;
    write_start(&mut out, replay.simulation())?;
    write_rest(out, reader.names()?, Subscription::ALL, |writer| {
        replay.advance_past(reader.end_time(), writer)
    })
}

/// Runs a scenario until no more events can happen, and records it if there is an `output`.
pub fn of_run(
    scenario: &Scenario,
    output: Option<&Output>,
    mut out: impl Write + Send,
    machine: &Machine,
) -> Result<(), Error> {
    let subscription = Subscription { stop_when_settled: true, ..Subscription::ALL };
    if let Some(output) = output {
        let mut session = Session::start(scenario, output, machine)?;
        write_start(&mut out, session.simulation())?;
        let names = session.simulation().names().clone();
        write_rest(out, &names, subscription, |writer| session.run(writer))
    } else {
        let mut simulation = Simulation::new(scenario, machine)?;
        write_start(&mut out, &simulation)?;
        let names = simulation.names().clone();
        write_rest(out, &names, subscription, |writer| simulation.advance_with(f64::MAX, writer))
    }
}

fn write_start(out: &mut impl Write, simulation: &Simulation) -> io::Result<()> {
    let bodies = &simulation.snapshot();
    report::write_start(
        out,
        Scene { bodies, rules: simulation.rules(), names: simulation.names() },
    )?;
    out.flush()
}

fn write_rest(
    mut out: impl Write + Send,
    names: &Names,
    subscription: Subscription,
    run: impl FnOnce(&mut dyn Observer) -> Result<Progress, Error>,
) -> Result<(), Error> {
    write_events(
        subscription,
        &mut (),
        |event, state| report::write_event(&mut out, event, names, || state.snapshot()),
        run,
    )?;
    Ok(out.flush()?)
}
