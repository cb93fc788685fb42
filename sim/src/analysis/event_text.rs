//! Events in words, such as "red 3 potted in bottom right".

use std::collections::BTreeMap;

use reprise_formats::export::report::PercentG;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::{Action, BodyRef, Input, Rules};
use reprise_formats::snapshot::{BodyId, Event, Happening, RemovalCause, Snapshot, SpeciesId};
use toml::Value;

/// More bodies than this are forgotten, and looked up again.
const MAX_KNOWN: usize = 10_000;

/// Describes the events of one recording. Their bodies, walls and zones may be long gone, so it
/// looks them up in the frames around each.
#[derive(Default)]
pub struct EventDescriber {
    decoder: FrameDecoder,
    /// The frame that was decoded last.
    bodies: Snapshot,
    species: BTreeMap<BodyId, SpeciesId>,
    rules: Option<(u64, Rules)>,
}

impl EventDescriber {
    pub fn describe(&mut self, reader: &Reader, event: &Event) -> String {
        let time = event.time;
        let [a, b] = event.what.bodies().map(|id| Some(self.title(reader, id?, time)));
        let (a, b) = (a.unwrap_or_default(), b.unwrap_or_default());
        match event.what {
            Happening::Collision { .. } => format!("{a} and {b} collided"),
            Happening::Wall { .. } => format!("{a} hit the boundary"),
            Happening::MeshWall { wall, .. } => {
                let rules = self.rules_for(reader, time, "wall");
                let name = rules.and_then(|it| it.walls.get(wall as usize)?.name.as_deref());
                format!("{a} hit {}", name.unwrap_or("a wall"))
            }
            Happening::Merge { .. } => format!("{a} absorbed {b}"),
            Happening::Remove { cause: RemovalCause::Zone(zone), .. } => {
                let rules = self.rules_for(reader, time, "zone");
                let name = rules.and_then(|it| it.zones.get(zone as usize)?.name.as_deref());
                match rules.is_some_and(|it| it.species.iter().any(|kind| kind.points != 0.0)) {
                    true => format!("{a} potted in {}", name.unwrap_or("a pocket")),
                    false => format!("{a} fell into {}", name.unwrap_or("a zone")),
                }
            }
            Happening::Remove { cause: RemovalCause::Attractor(_), .. } => {
                format!("{a} fell into an attractor")
            }
            Happening::Remove { cause: RemovalCause::Wall, .. } => {
                format!("{a} left through the boundary")
            }
            Happening::Remove { cause: RemovalCause::BounceLimit, .. } => {
                format!("{a} made its last bounce")
            }
            Happening::Remove { .. } => format!("{a} was removed"),
            Happening::Spawn { .. } => format!("{a} appeared"),
            Happening::Rest { .. } => format!("{a} settled on a wall"),
            Happening::Input { number } => match inputs_of(reader).get(number as usize) {
                Some(input) => self.action(reader, &input.action, time),
                None => format!("input {number}"),
            },
            _ => event.what.kind().name().into(),
        }
    }

    fn action(&mut self, reader: &Reader, action: &Action, time: f64) -> String {
        let mut title = |body: &BodyRef| match body {
            BodyRef::Name(name) => name.clone(),
            BodyRef::Id(id) => self.title(reader, *id, time),
        };
        match action {
            Action::SpawnBody(_) => "add a body".into(),
            Action::SpawnGroup(group) if group.count == 1 => "add a body".into(),
            Action::SpawnGroup(group) => format!("add {} bodies", group.count),
            Action::RemoveBody(body) => format!("remove {}", title(body)),
            Action::RemoveSpecies { species, count: None } => format!("remove all {species}"),
            Action::RemoveSpecies { species, count: Some(count) } => {
                format!("remove {count} {species}")
            }
            Action::SetBody { body, position, velocity, mass, radius } => {
                let given =
                    [position.is_some(), velocity.is_some(), mass.is_some(), radius.is_some()];
                let names = ["position", "velocity", "mass", "radius"].into_iter().zip(given);
                let names: Vec<&str> = names.filter_map(|(name, is)| is.then_some(name)).collect();
                format!("set the {} of {}", names.join(" and "), title(body))
            }
            Action::SetMass { species, mass } => {
                format!("set the mass of all {species} to {}", PercentG(*mass))
            }
            Action::Hold(body) => format!("hold {}", title(body)),
            Action::Release(body) => format!("let go of {}", title(body)),
            Action::Scatter => "scatter the bodies".into(),
            Action::Perturb { distance, .. } => format!("nudge all by {}", PercentG(*distance)),
            Action::AddSpecies(species) => format!("add the species {}", species.name),
            Action::Set { key, value } => setting(&key.replace('.', " "), value),
            Action::Configure(_) => "change the method".into(),
        }
    }

    fn title(&mut self, reader: &Reader, id: BodyId, time: f64) -> String {
        if let Some(name) = reader.names().ok().and_then(|names| names.get(&id)) {
            return name.clone();
        }
        let frames = frames_around(reader, time);
        let has_kinds = self.rules(reader, frames[1]).is_some_and(|it| it.species.len() > 1);
        let species =
            if has_kinds { self.species_of(reader, id, frames) } else { Some(SpeciesId(0)) };
        let rules = self.rules(reader, frames[1]);
        rules.map_or(format!("body {id}"), |rules| unnamed_title(rules, id, species))
    }

    /// None for a body that came and went between two frames.
    fn species_of(&mut self, reader: &Reader, id: BodyId, frames: [usize; 2]) -> Option<SpeciesId> {
        let mut frames = frames.into_iter();
        while !self.species.contains_key(&id) {
            if self.species.len() > MAX_KNOWN {
                self.species.clear();
            }
            match self.bodies.row_of(id) {
                Some(row) => drop(self.species.insert(id, self.bodies.species[row])),
                None => self.decoder.read(reader, frames.next()?, &mut self.bodies).ok()?,
            }
        }
        self.species.get(&id).copied()
    }

    /// Those of a frame that has the `table` as it was at `time`: an input renumbers its entries.
    fn rules_for(&mut self, reader: &Reader, time: f64, table: &str) -> Option<&Rules> {
        let is_unchanged_until = |&frame: &usize| {
            let other = reader.frame_time(frame);
            let [from, to] = if other < time { [other, time] } else { [time, other] };
            !inputs_of(reader).iter().any(|input| {
                matches!(&input.action, Action::Set { key, .. } if key.starts_with(table))
                    && input.first_occurrence(from, |it| it).is_some_and(|it| it <= to)
            })
        };
        self.rules(reader, frames_around(reader, time).into_iter().find(is_unchanged_until)?)
    }

    fn rules(&mut self, reader: &Reader, frame: usize) -> Option<&Rules> {
        let number = reader.rules_number_at(frame);
        if self.rules.as_ref().is_none_or(|(held, _)| *held != number) {
            self.rules = reader.rules_at(frame).ok().map(|rules| (number, rules));
        }
        self.rules.as_ref().map(|(_, rules)| rules)
    }
}

/// What a body without a name is called: its species and its id, such as "red 3".
pub fn unnamed_title(rules: &Rules, id: BodyId, species: Option<SpeciesId>) -> String {
    let name = species.and_then(|it| rules.species.get(it.index())).map(|it| it.name.as_str());
    format!("{} {id}", name.filter(|&name| name != "default").unwrap_or("body"))
}

fn setting(key: &str, value: &Value) -> String {
    match value {
        Value::String(word) if word == "none" => format!("take away {key}"),
        Value::String(word) if !word.contains('\n') => format!("set {key} to {word}"),
        Value::Float(number) => format!("set {key} to {}", PercentG(*number)),
        Value::Integer(_) | Value::Boolean(_) => format!("set {key} to {value}"),
        Value::Table(_) if key.starts_with("wall ") => format!("put up {key}"),
        _ => format!("change {key}"),
    }
}

fn inputs_of(reader: &Reader) -> &[Input] {
    reader.scenario().map_or(&[], |scenario| &scenario.inputs)
}

fn frames_around(reader: &Reader, time: f64) -> [usize; 2] {
    let before = reader.frames_before(time).saturating_sub(1);
    let after = reader.frame_at(time).map_or(0, |frame| frame + 1);
    [before, after.min(reader.frame_count().saturating_sub(1))]
}
