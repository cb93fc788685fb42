//! Combinations of keys that have no valid meaning.

use std::collections::BTreeSet;

use super::choices::{INTEGRATORS, word_for};
use super::configure::{self, at_most, check_tolerance};
use super::fault::{Checked, Fault};
use super::{
    Action, Body, BodyRef, Group, Input, Integrator, Layout, Matrix, Rules, Run, Scenario,
    Segments, Shape, Wall, change, integrator,
};
use crate::import::ListedBody;
use crate::limits::{
    MAX_BODIES, MAX_CHECKPOINTS, MAX_FRAMES, MAX_REPEATS, MAX_STEPS, MAX_WALL_PERIODS,
};
use crate::snapshot::AXES;

/// Checks a scenario as a whole, tries its scripted inputs, and drops a `dt` that nothing needs.
pub(super) fn scenario(scenario: &mut Scenario) -> Checked<()> {
    if scenario.run.integrator == Integrator::Adaptive {
        scenario.run.dt = None;
    }
    rules(&scenario.rules, &scenario.run, scenario.dimensions)?;
    configure::check_count(scenario)?;
    let mut dry_run = DryRun::new(scenario);
    for (index, body) in scenario.bodies.iter().enumerate() {
        dry_run.body(body).map_err(|fault| fault.at(index).at("body"))?;
    }
    let mut total = scenario.bodies.len();
    for (index, group) in scenario.groups.iter().enumerate() {
        dry_run.group(group).map_err(|fault| fault.at(index).at("group"))?;
        total += group.count;
        if total > MAX_BODIES {
            let predicate = format!("takes the scene past the limit of {MAX_BODIES} bodies");
            return Err(Fault::value(predicate).at(index).at("group"));
        }
    }
    let has_stepped_force = dry_run.inputs()?;
    if !has_stepped_force {
        scenario.run.dt = None;
    }
    configure::resolve(scenario, has_stepped_force)?;
    let duration = scenario.run.duration.unwrap_or(0.0);
    at_most(duration, scenario.run.dt, MAX_STEPS, "steps").map_err(|f| f.under("run.dt"))?;
    at_most(duration, scenario.record.interval, MAX_FRAMES, "frames")
        .map_err(|fault| fault.under("record.interval"))
}

/// Refuses settings with which a run would never end. Recordings may hold them, and must still open.
pub(super) fn new_run(scenario: &Scenario) -> Checked<()> {
    let Scenario { run, record, rules, inputs, .. } = scenario;
    // A run without a duration must at least reach its second frame.
    let span = run.duration.or(record.interval).unwrap_or(0.0);
    let spacing = record
        .checkpoint_interval
        .map(|interval| run.dt.filter(|&dt| dt > interval).unwrap_or(interval));
    at_most(span, spacing, MAX_CHECKPOINTS, "checkpoints")
        .map_err(|fault| fault.under("record.checkpoint_interval"))?;

    let sets_gravity =
        |input: &Input| matches!(&input.action, Action::Set { key, .. } if key.contains("gravity"));
    let has_steps = run.integrator.has_adaptive_steps()
        && run.duration != Some(0.0)
        && (rules.has_point_forces() || inputs.iter().any(sets_gravity));
    if has_steps { check_tolerance(run.tolerance) } else { Ok(()) }
}

/// Checks that the rules suit each other and the run.
pub(super) fn rules(rules: &Rules, run: &Run, dimensions: usize) -> Checked<()> {
    let walls = rules.boundary_walls(dimensions);
    integrator::suits(run.integrator, rules, walls)?;
    if rules.gravity.is_some() && walls.contains(&Wall::Periodic) {
        let message = "periodic walls cannot be combined with gravity, whose reach has no end";
        return Err(Fault::sentence(message).under("boundary.walls"));
    }
    if rules.collisions.is_some_and(|collisions| collisions.sleep) && !rules.has_bounces() {
        let message = "only bodies that bounce can sleep, and these merge";
        return Err(Fault::sentence(message).under("collisions.sleep"));
    }
    life_fits_period(rules, walls)?;
    walls_fit_period(rules)?;
    growth(rules, walls)?;
    thermostat(rules, run)?;
    match rules.stepped_forces().next() {
        Some(table) if run.dt.is_none() && run.integrator != Integrator::Adaptive => {
            let message =
                format!("[{table}] acts in steps, so the run needs run.dt from its start");
            Err(Fault::sentence(message).at(table))
        }
        _ => Ok(()),
    }
}

/// Checks that the rules suit a `[run]` that has just changed.
pub(super) fn new_settings(in_force: &Rules, run: &Run, dimensions: usize) -> Checked<()> {
    let lacks_dt = run.dt.is_none() && run.integrator != Integrator::Adaptive;
    match in_force.stepped_forces().next() {
        Some(table) if lacks_dt => Err(Fault::sentence(format!(
            "[{table}] acts in steps, so the integrator {:?} needs run.dt",
            word_for(run.integrator, INTEGRATORS)
        ))),
        _ => rules(in_force, run, dimensions).map_err(|fault| Fault::sentence(fault.describe())),
    }
}

fn life_fits_period(rules: &Rules, walls: &[Wall]) -> Checked<()> {
    let shape = rules.boundary.map(|boundary| boundary.region.shape);
    let (Some(life), Some(Shape::Box { size })) = (&rules.life, shape) else { return Ok(()) };
    let radius = life.radius.largest();
    match (0..walls.len()).find(|&axis| walls[axis] == Wall::Periodic && radius > size[axis] / 2.0)
    {
        Some(axis) => Err(Fault::value(format!(
            "{radius:?} is over half the periodic box, whose size along {} is {:?}",
            AXES[axis], size[axis]
        ))
        .under("life.radius")),
        None => Ok(()),
    }
}

fn walls_fit_period(rules: &Rules) -> Checked<()> {
    let (periods, Some(boundary)) = (rules.periods(), rules.boundary) else { return Ok(()) };
    for axis in (0..3).filter(|&axis| periods[axis] > 0.0) {
        let reach = 0.5 * MAX_WALL_PERIODS * periods[axis];
        let is_far =
            |vertex: &[f64; 3]| (vertex[axis] - boundary.region.center[axis]).abs() > reach;
        if let Some(number) = rules.walls.iter().position(|it| it.vertices().iter().any(is_far)) {
            return Err(Fault::value(format!(
                "reaches over {reach:?} from the centre along {}; walls repeat with the periodic \
                 box, so one box is enough",
                AXES[axis]
            ))
            .at(number)
            .at("wall"));
        }
    }
    Ok(())
}

fn growth(rules: &Rules, walls: &[Wall]) -> Checked<()> {
    let Some(growth) = rules.growth else { return Ok(()) };
    let has_limit = growth.until_packing.or(growth.until_pressure).is_some();
    let message = if !rules.has_bounces() {
        "[growth] needs bodies that bounce: [collisions] with the mode \"bounce\""
    } else if rules.collisions.is_some_and(|collisions| collisions.sleep) {
        "[growth] cannot be combined with collisions.sleep"
    } else if rules.species.iter().any(|species| species.respawn.is_some()) {
        "[growth] cannot be combined with a species that respawns"
    } else if has_limit && (walls.is_empty() || walls.contains(&Wall::Open)) {
        "until_packing and until_pressure need the volume of a closed [boundary]"
    } else {
        return Ok(());
    };
    Err(Fault::sentence(message).at("growth"))
}

fn thermostat(rules: &Rules, run: &Run) -> Checked<()> {
    let Some(thermostat) = rules.thermostat else { return Ok(()) };
    if rules.collisions.is_some_and(|collisions| collisions.sleep) {
        let message = "[thermostat] cannot be combined with collisions.sleep";
        return Err(Fault::sentence(message).at("thermostat"));
    }
    at_most(
        run.duration.unwrap_or(1.0),
        Some(1.0 / thermostat.rate),
        MAX_REPEATS,
        "velocities a body",
    )
    .map_err(|fault| fault.under("thermostat.rate"))
}

/// Applies the inputs to the rules alone, so that a mistake in one is found before the run.
struct DryRun<'a> {
    scenario: &'a Scenario,
    segments: Segments,
    run: Run,
    rules: Rules,
    /// Of every body that the scenario or an input brings in.
    names: BTreeSet<&'a str>,
}

impl<'a> DryRun<'a> {
    fn new(scenario: &'a Scenario) -> Self {
        let mut bodies: Vec<&Body> = scenario.bodies.iter().collect();
        let mut groups: Vec<&Group> = scenario.groups.iter().collect();
        for input in &scenario.inputs {
            match &input.action {
                Action::SpawnBody(body) => bodies.push(body),
                Action::SpawnGroup(group) => groups.push(group),
                _ => {}
            }
        }
        let listed = groups.into_iter().flat_map(Group::listed).map(|body| &body.name);
        let names = bodies.into_iter().map(|body| &body.name).chain(listed).flatten();
        let names = names.map(String::as_str).collect();
        let (segments, run) = (Segments::of(scenario), scenario.run);
        let mut dry_run = Self { scenario, segments, run, rules: Rules::default(), names };
        dry_run.set_rules(scenario.rules.clone());
        dry_run
    }

    fn set_rules(&mut self, mut rules: Rules) {
        // Zeros stand in for a generated matrix, so that an input can set its entries.
        let species = rules.species.len();
        if let Some(life) = rules.life.as_mut().filter(|l| !matches!(l.matrix, Matrix::Rows(_))) {
            life.matrix = Matrix::Rows(vec![vec![0.0; species]; species]);
        }
        self.rules = rules;
    }

    /// Returns whether the run ever has a stepped force.
    fn inputs(&mut self) -> Checked<bool> {
        let mut inputs: Vec<(usize, &Input)> = self.scenario.inputs.iter().enumerate().collect();
        inputs.sort_by(|(_, a), (_, b)| a.time.total_cmp(&b.time));
        let mut has_steps = self.rules.has_stepped_force();
        // A live session records refused inputs too, and may have made later scripted ones fail.
        let mut is_scripted = true;
        let may_have_steps = self.segments.iter().any(|segment| segment.clock.is_some());
        for (index, input) in inputs {
            is_scripted &= !input.interactive;
            if let Action::Configure(_) = input.action {
                self.run = self.segments.started_by(index as u32).map_or(self.run, |it| it.run);
            }
            if is_scripted {
                self.input(input).map_err(|fault| fault.at(index).at("input"))?;
            } else if !has_steps && may_have_steps {
                self.input(input).ok();
            }
            has_steps |= self.rules.has_stepped_force();
        }
        Ok(has_steps)
    }

    fn input(&mut self, input: &Input) -> Checked<()> {
        let (run, dimensions) = (self.run, self.scenario.dimensions);
        let end = input.until.or(run.duration).unwrap_or(input.time + 1.0);
        let span = if end > input.time { end } else { input.time };
        at_most(span, input.every, MAX_REPEATS, "repeats").map_err(|fault| fault.at("every"))?;
        match &input.action {
            Action::SpawnBody(body) => self.body(body)?,
            Action::SpawnGroup(group) => self.group(group)?,
            Action::RemoveBody(body)
            | Action::SetBody { body, .. }
            | Action::Hold(body)
            | Action::Release(body) => self.reference(body).map_err(|fault| fault.at("body"))?,
            Action::RemoveSpecies { species, .. } => self.species(species)?,
            Action::SetMass { species, mass } => {
                self.species(species)?;
                self.mass(Some(*mass))?;
            }
            Action::Scatter | Action::Perturb { .. } => {}
            Action::Configure(_) => new_settings(&self.rules, &run, dimensions)?,
            Action::AddSpecies(species) => {
                self.set_rules(change::add_species(&self.rules, species)?)
            }
            Action::Set { key, value } => {
                let changed = setting(&self.rules, key, value, &run, dimensions);
                self.set_rules(changed.map_err(|fault| fault.at("key"))?);
            }
        }
        Ok(())
    }

    fn body(&self, body: &Body) -> Checked<()> {
        body.species.iter().try_for_each(|name| self.species(name))?;
        self.mass(body.mass)?;
        let Some(orbit) = &body.orbit else { return Ok(()) };
        self.gravity("an orbit").map_err(|fault| fault.at("orbit"))?;
        self.references(&orbit.primary).map_err(|fault| fault.under("orbit.primary"))
    }

    fn group(&self, group: &Group) -> Checked<()> {
        let listed = group.listed().iter().flat_map(|body| &body.species);
        group.species.iter().chain(listed).try_for_each(|name| self.species(name))?;
        self.mass(group.mass.map(|[_, high]| high))?;
        let lacks_mass =
            |body: &ListedBody| body.is_momentum && !self.rules.gives_mass(group, body);
        if group.listed().iter().any(lacks_mass) {
            return Err(Fault::value(
                "has momenta, which give no velocities without masses; give the group or its \
                 species a mass",
            ));
        }
        let fills = group.packing.is_some()
            || matches!(group.layout, Layout::Uniform | Layout::Lattice { spacing: None });
        match &group.layout {
            _ if fills && group.region.is_none() && self.rules.boundary.is_none() => {
                Err(Fault::value("needs a region, since there is no [boundary] to fill"))
            }
            Layout::Plummer { .. } => self.gravity("a Plummer sphere").map_err(|f| f.at("layout")),
            Layout::Disc { primary, .. } => {
                self.gravity("a disc").map_err(|fault| fault.at("layout"))?;
                self.references(primary).map_err(|fault| fault.at("primary"))
            }
            Layout::Orbits { primary, .. } => {
                self.gravity("a table of orbits").map_err(|fault| fault.at("primary"))?;
                self.references(primary).map_err(|fault| fault.at("primary"))
            }
            _ => Ok(()),
        }
    }

    fn species(&self, name: &str) -> Checked<()> {
        match self.rules.species_id(name) {
            Some(_) => Ok(()),
            None => Err(Fault::unknown("species", name, self.rules.species_names()).at("species")),
        }
    }

    fn mass(&self, mass: Option<f64>) -> Checked<()> {
        if mass == Some(0.0) && self.rules.has_bounces() {
            return Err(Fault::value("must be above 0 where bodies bounce").at("mass"));
        }
        Ok(())
    }

    fn gravity(&self, what: &str) -> Checked<()> {
        self.rules
            .gravity
            .map(drop)
            .ok_or_else(|| Fault::sentence(format!("{what} needs [gravity]")))
    }

    fn references(&self, bodies: &[BodyRef]) -> Checked<()> {
        bodies.iter().try_for_each(|body| self.reference(body))
    }

    fn reference(&self, body: &BodyRef) -> Checked<()> {
        match body {
            BodyRef::Name(name) if !self.names.contains(name.as_str()) => {
                Err(Fault::unknown("body", name, &self.names))
            }
            _ => Ok(()),
        }
    }
}

/// The rules after a `set` input, if they still suit the run.
pub(super) fn setting(
    old: &Rules,
    key: &str,
    value: &toml::Value,
    run: &Run,
    dimensions: usize,
) -> Checked<Rules> {
    change::set(old, key, value, dimensions)
        .and_then(|changed| {
            rules(&changed, run, dimensions)?;
            integrator::allows_input(run, old, &changed, dimensions)?;
            Ok(changed)
        })
        .map_err(|fault| Fault::sentence(format!("cannot set {key}: {}", fault.describe())))
}
