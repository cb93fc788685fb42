//! The view or the whole scene, as TOML.

use std::io::Write;
use std::path::Path;

use reprise_formats::export::restart::restart;
use reprise_formats::scenario::view::View;
use reprise_formats::scenario::{Action, Group, Layout, Scenario, Species};

use crate::error::{Error, Result};
use crate::playback::revision::RecordingRevision;
use crate::scene::frame::Frame;

pub fn write_view(path: &Path, view: &View) -> Result<()> {
    write(
        path,
        &toml::Table::from_iter([("view".into(), view.to_whole_table().into())]).to_string(),
    )
}

/// The current rules and view, with the current bodies or else with those of the start.
pub fn write_scenario(
    path: &Path,
    recording: &RecordingRevision,
    frame: &Frame,
    view: &View,
    has_current_bodies: bool,
) -> Result<()> {
    let original = &Scenario { view: view.to_table(), ..recording.reader().scenario()?.clone() };
    let scenario = match has_current_bodies {
        true if !frame.is_exact => {
            return Err(Error::Message("pause until the frame is exact, then save again".into()));
        }
        true => restart(original, frame.scene(), &frame.engine_state).scenario,
        false => with_current_rules(original, frame),
    };
    let scenario = scenario.validated()?;
    write(path, &scenario.to_toml())
}

fn with_current_rules(original: &Scenario, frame: &Frame) -> Scenario {
    let mut scenario = Scenario { rules: (*frame.rules).clone(), ..original.clone() };
    // A run's rules no longer have it, as it acts only on the bodies at the start.
    if let Some((now, first)) = scenario.rules.gravity.as_mut().zip(original.rules.gravity) {
        now.center = first.center;
    }
    scenario.inputs.retain(|input| {
        let is_in_rules =
            input.time <= frame.time() && matches!(input.action, Action::AddSpecies(_));
        !input.interactive && !is_in_rules
    });
    // In particle life, the counts are settings too.
    if let [group @ Group { layout: Layout::Uniform, .. }, ..] = &original.groups[..]
        && frame.rules.life.is_some()
        && original.bodies.is_empty()
        && original.groups.iter().map(|group| group.count).sum::<usize>() != frame.bodies.len()
    {
        let counts =
            frame.rules.species.iter().zip(frame.species_counts()).filter(|(_, count)| *count > 0);
        let of_species = |(species, count): (&Species, usize)| Group {
            count,
            species: vec![species.name.clone()],
            region: group.region.filter(|_| frame.rules.boundary.is_none()),
            ..group.clone()
        };
        scenario.groups = counts.map(of_species).collect();
    }
    scenario
}

fn write(path: &Path, text: &str) -> Result<()> {
    super::write_file(path, |out| out.write_all(text.as_bytes()))
}
