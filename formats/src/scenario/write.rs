//! From the scenario's types to TOML tables that read back the same.

use toml::{Table, Value};

use super::choices::{COLLISION_MODES, GRAVITY_METHODS, INTEGRATORS, WALLS, word_for};
use super::{
    Action, Anomaly, Attractor, Body, BodyRef, Boundary, ByPair, Collisions, Friction, Gravity,
    Group, Growth, Input, Layout, Life, Matrix, MeshWall, Orbit, OrbitSize, Physics, Record,
    Region, Rules, Run, Scenario, Shape, Species, Thermostat, WallShape, Zone, color,
};
use crate::import;
use crate::snapshot::{EventKind, EventKinds, Point};

/// How the meshes of walls are written.
#[derive(Clone, Copy)]
pub(super) enum Meshes {
    Whole,
    /// For a reader that has them already.
    ByKey,
}

/// A table under construction, in a scene of some dimension.
struct TableBuilder {
    table: Table,
    dimensions: usize,
}

impl TableBuilder {
    fn new(dimensions: usize) -> Self {
        Self { table: Table::new(), dimensions }
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.table.insert(key.to_owned(), value.into());
        self
    }

    fn maybe(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    fn vector(self, key: &str, point: impl Into<Option<Point>>) -> Self {
        let components = point.into().map(|point| point[..self.dimensions].to_vec());
        self.maybe(key, components)
    }

    /// Leaves out a vector of zeros, unless one of them is a negative zero.
    fn vector_unless_zero(self, key: &str, point: Point) -> Self {
        self.vector(key, Some(point).filter(|point| point.map(f64::to_bits) != [0; 4]))
    }

    fn table<T>(self, key: &str, item: Option<&T>, write: fn(Self, &T) -> Self) -> Self {
        let table = item.map(|item| write(Self::new(self.dimensions), item).table);
        self.maybe(key, table)
    }

    fn tables<T>(self, key: &str, items: &[T], write: impl Fn(Self, &T) -> Self) -> Self {
        let tables: Vec<Table> =
            items.iter().map(|item| write(Self::new(self.dimensions), item).table).collect();
        self.maybe(key, (!items.is_empty()).then_some(tables))
    }
}

pub(super) fn scenario_table(scenario: &Scenario) -> Table {
    TableBuilder { table: settings_table(scenario), dimensions: scenario.dimensions }
        .tables("body", &scenario.bodies, body)
        .tables("group", &scenario.groups, group)
        .tables("input", &scenario.inputs, input)
        .table
}

/// All but the bodies, groups and inputs.
pub(super) fn settings_table(scenario: &Scenario) -> Table {
    let head = TableBuilder::new(scenario.dimensions)
        .maybe("name", Some(scenario.name.as_str()).filter(|name| !name.is_empty()))
        .with("dimensions", scenario.dimensions as i64)
        .with("seed", seed_value(scenario.seed))
        .maybe("physics", scenario.run.physics.map(Physics::number))
        .table("run", Some(&scenario.run), run)
        .table("record", Some(&scenario.record), record);
    rules(head, &scenario.rules, Meshes::Whole)
        .maybe("view", Some(scenario.view.clone()).filter(|view| !view.is_empty()))
        .table
}

pub(super) fn rules_table(value: &Rules, dimensions: usize, meshes: Meshes) -> Table {
    rules(TableBuilder::new(dimensions), value, meshes).table
}

pub(super) fn inputs_table(values: &[Input], dimensions: usize) -> Table {
    TableBuilder::new(dimensions).tables("input", values, input).table
}

pub(super) fn body_table(value: &Body, dimensions: usize) -> Table {
    body(TableBuilder::new(dimensions), value).table
}

pub(super) fn group_table(value: &Group, dimensions: usize) -> Table {
    group(TableBuilder::new(dimensions), value).table
}

/// TOML's integers end at 2^63.
fn seed_value(seed: u64) -> Value {
    i64::try_from(seed).map_or_else(|_| seed.to_string().into(), Value::from)
}

fn run(out: TableBuilder, run: &Run) -> TableBuilder {
    let has_tolerance =
        run.integrator.has_adaptive_steps() || run.tolerance != Run::default().tolerance;
    let stop: Vec<_> = run.stop.iter().map(EventKind::name).collect();
    out.maybe("duration", run.duration)
        .maybe("dt", run.dt)
        .with("integrator", word_for(run.integrator, INTEGRATORS))
        .maybe("tolerance", has_tolerance.then_some(run.tolerance))
        .maybe("stop", (!stop.is_empty()).then_some(stop))
        .maybe("inputs_before", (run.inputs_before > 0).then_some(run.inputs_before as i64))
}

fn record(out: TableBuilder, record: &Record) -> TableBuilder {
    let kept = record.events.iter().filter(|&kind| kind != EventKind::Input);
    let kept: Vec<_> = kept.map(EventKind::name).collect();
    let events = match record.events {
        EventKinds::ALL => Value::from(true),
        _ if kept.is_empty() => Value::from(false),
        _ => Value::from(kept),
    };
    out.maybe("interval", record.interval)
        .maybe("precision", record.precision)
        .with("velocities", record.velocities)
        .with("events", events)
        .maybe("checkpoint_interval", record.checkpoint_interval)
}

fn rules(out: TableBuilder, rules: &Rules, meshes: Meshes) -> TableBuilder {
    let has_friction = rules.friction != Friction::default();
    out.table("boundary", rules.boundary.as_ref(), boundary)
        .table("collisions", rules.collisions.as_ref(), collisions)
        .table("field", rules.field.as_ref(), |out, field| out.vector("acceleration", *field))
        .table("friction", has_friction.then_some(&rules.friction), friction)
        .table("gravity", rules.gravity.as_ref(), gravity)
        .table("life", rules.life.as_ref(), life)
        .table("growth", rules.growth.as_ref(), growth)
        .table("thermostat", rules.thermostat.as_ref(), thermostat)
        .tables("wall", &rules.walls, |out, it| wall(out, it, meshes))
        .tables("species", &rules.species, species)
        .tables("attractor", &rules.attractors, attractor)
        .tables("zone", &rules.zones, zone)
}

fn region(out: TableBuilder, region: &Region) -> TableBuilder {
    match region.shape {
        Shape::Box { size } => out.vector("size", size),
        Shape::Sphere { radius } => out.with("radius", radius),
    }
    .vector("center", region.center)
}

fn boundary(out: TableBuilder, boundary: &Boundary) -> TableBuilder {
    let walls: Vec<_> =
        boundary.walls[..out.dimensions].iter().map(|&wall| word_for(wall, WALLS)).collect();
    let is_same = walls.iter().all(|&wall| wall == walls[0]);
    let is_box = matches!(boundary.region.shape, Shape::Box { .. });
    region(out.with("shape", if is_box { "box" } else { "sphere" }), &boundary.region)
        .with("walls", if is_same { Value::from(walls[0]) } else { Value::from(walls) })
        .with("restitution", boundary.restitution)
        .with("friction", boundary.friction)
        .maybe("temperature", boundary.temperature)
}

fn wall(out: TableBuilder, wall: &MeshWall, meshes: Meshes) -> TableBuilder {
    let (key, shape) = match (&wall.shape, meshes) {
        (WallShape::Line(points) | WallShape::Polygon(points), _) => {
            let point = |point: &[f64; 3]| point[..out.dimensions.min(3)].to_vec();
            ("points", Value::from(points.iter().map(point).collect::<Vec<_>>()))
        }
        (WallShape::Mesh(mesh), Meshes::Whole) => ("data", import::obj::to_stored(mesh).into()),
        (WallShape::Mesh(mesh), Meshes::ByKey) => ("data", mesh.key().into()),
    };
    out.maybe("name", wall.name.as_deref())
        .maybe("scale", Some(wall.scale).filter(|&scale| scale != 1.0))
        .vector_unless_zero("position", wall.position)
        .with("restitution", wall.restitution)
        .with("friction", wall.friction)
        .maybe("temperature", wall.temperature)
        .with("color", color::to_hex(wall.color))
        .with(key, shape)
}

fn growth(out: TableBuilder, growth: &Growth) -> TableBuilder {
    out.with("rate", growth.rate)
        .maybe("until_packing", growth.until_packing)
        .maybe("until_pressure", growth.until_pressure)
}

fn thermostat(out: TableBuilder, thermostat: &Thermostat) -> TableBuilder {
    out.with("temperature", thermostat.temperature).with("rate", thermostat.rate)
}

fn collisions(out: TableBuilder, collisions: &Collisions) -> TableBuilder {
    out.with("mode", word_for(collisions.mode, COLLISION_MODES))
        .with("restitution", collisions.restitution)
        .maybe(
            "max_bounces",
            collisions.max_bounces.map(|limit| i64::try_from(limit).unwrap_or(i64::MAX)),
        )
        .maybe("rest_speed", collisions.rest_speed)
        .maybe("between_tracers", (!collisions.between_tracers).then_some(false))
        .maybe("sleep", collisions.sleep.then_some(true))
}

fn friction(out: TableBuilder, friction: &Friction) -> TableBuilder {
    out.maybe("half_life", friction.half_life).with("deceleration", friction.deceleration)
}

fn gravity(out: TableBuilder, gravity: &Gravity) -> TableBuilder {
    out.with("g", gravity.g)
        .with("softening", gravity.softening)
        .with("method", word_for(gravity.method, GRAVITY_METHODS))
        .with("theta", gravity.theta)
        .maybe("center", gravity.center.then_some(true))
}

fn life(out: TableBuilder, life: &Life) -> TableBuilder {
    let by_pair = |values: &ByPair| match values {
        ByPair::Same(value) => Value::from(*value),
        ByPair::Rows(rows) => Value::from(rows.clone()),
    };
    let matrix = match &life.matrix {
        Matrix::Rows(rows) => Value::from(rows.clone()),
        Matrix::Random => Value::from("random"),
        Matrix::Symmetric => Value::from("symmetric"),
        Matrix::Chains => Value::from("chains"),
    };
    out.with("radius", by_pair(&life.radius))
        .with("beta", by_pair(&life.beta))
        .with("strength", life.strength)
        .with("matrix", matrix)
}

fn species(out: TableBuilder, species: &Species) -> TableBuilder {
    out.with("name", species.name.as_str())
        .with("color", color::to_hex(species.color))
        .maybe("mass", species.mass)
        .maybe("radius", species.radius)
        .maybe("density", species.density)
        .maybe("points", Some(species.points).filter(|&points| points != 0.0))
        .vector("respawn", species.respawn)
}

fn attractor(out: TableBuilder, attractor: &Attractor) -> TableBuilder {
    out.vector("position", attractor.position)
        .with("strength", attractor.strength)
        .maybe("reach", Some(attractor.reach).filter(|reach| reach.is_finite()))
        .with("radius", attractor.radius)
}

fn zone(out: TableBuilder, zone: &Zone) -> TableBuilder {
    out.maybe("name", zone.name.as_deref())
        .vector("position", zone.position)
        .with("radius", zone.radius)
}

fn body(out: TableBuilder, body: &Body) -> TableBuilder {
    out.maybe("name", body.name.as_deref())
        .maybe("species", body.species.as_deref())
        .maybe("mass", body.mass)
        .maybe("radius", body.radius)
        .maybe("density", body.density)
        .vector("position", body.orbit.is_none().then_some(body.position))
        .vector_unless_zero("velocity", body.velocity)
        .maybe("fixed", body.fixed.then_some(true))
        .maybe("held", body.held.then_some(true))
        .maybe("bounces", (body.bounces > 0).then_some(body.bounces as i64))
        .table("orbit", body.orbit.as_ref(), orbit)
}

fn orbit(out: TableBuilder, orbit: &Orbit) -> TableBuilder {
    let (size_key, size) = match orbit.size {
        OrbitSize::SemiMajorAxis(a) => ("a", a),
        OrbitSize::PeriapsisDistance(q) => ("q", q),
    };
    let (anomaly_key, anomaly) = match orbit.anomaly {
        Anomaly::True(angle) => ("anomaly", angle),
        Anomaly::Mean(angle) => ("mean_anomaly", angle),
    };
    out.with("primary", primary_value(&orbit.primary))
        .with(size_key, size)
        .with("e", orbit.e)
        .with("inclination", orbit.inclination)
        .with("node", orbit.node)
        .with("periapsis", orbit.periapsis)
        .with(anomaly_key, anomaly)
}

fn primary_value(bodies: &[BodyRef]) -> Value {
    match bodies {
        [body] => body.to_toml(),
        _ => Value::Array(bodies.iter().map(BodyRef::to_toml).collect()),
    }
}

fn group(out: TableBuilder, group: &Group) -> TableBuilder {
    let range = |[low, high]: [f64; 2]| {
        if low == high { Value::from(low) } else { Value::from(vec![low, high]) }
    };
    let counted =
        |out: TableBuilder, layout| out.with("layout", layout).with("count", group.count as i64);
    let out = match &group.layout {
        Layout::Uniform => counted(out, "uniform"),
        Layout::Lattice { spacing } => counted(out, "lattice").maybe("spacing", *spacing),
        Layout::Plummer { scale } => counted(out, "plummer").with("scale", *scale),
        Layout::Disc { primary, inner, outer, e_rms, i_rms } => counted(out, "disc")
            .with("primary", primary_value(primary))
            .with("inner", *inner)
            .with("outer", *outer)
            .with("e_rms", *e_rms)
            .with("i_rms", *i_rms),
        Layout::File { bodies } => {
            let data = import::to_stored(bodies, out.dimensions);
            out.with("layout", "file").with("data", data)
        }
        Layout::Orbits { bodies, primary } => {
            let data = import::to_stored(bodies, out.dimensions);
            out.with("layout", "file").with("primary", primary_value(primary)).with("data", data)
        }
    };
    out.maybe("species", Some(group.species.clone()).filter(|names| !names.is_empty()))
        .maybe("mass", group.mass.map(range))
        .maybe("radius", group.radius.map(range))
        .maybe("density", group.density)
        .maybe("temperature", group.temperature)
        .maybe("packing", group.packing)
        .vector_unless_zero("velocity", group.velocity)
        .maybe("fixed", group.fixed.then_some(true))
        .table("region", group.region.as_ref(), region)
}

fn input(out: TableBuilder, input: &Input) -> TableBuilder {
    let out = out
        .with("time", input.time)
        .maybe("every", input.every)
        .maybe("until", input.until)
        .maybe("interactive", input.interactive.then_some(true))
        .maybe("same_gesture", input.same_gesture.then_some(true))
        .maybe("demo", input.demo.then_some(true));
    let action = |word: &str| out.with("action", word);
    match &input.action {
        Action::SpawnBody(new) => body(action("spawn"), new),
        Action::SpawnGroup(new) => group(action("spawn"), new),
        Action::RemoveBody(body) => action("remove").with("body", body.to_toml()),
        Action::RemoveSpecies { species, count } => action("remove")
            .with("species", species.as_str())
            .maybe("count", count.map(|count| count as i64)),
        Action::SetBody { body, position, velocity, mass, radius } => action("set_body")
            .with("body", body.to_toml())
            .vector("position", *position)
            .vector("velocity", *velocity)
            .maybe("mass", *mass)
            .maybe("radius", *radius),
        Action::SetMass { species, mass } => {
            action("set_mass").with("species", species.as_str()).with("mass", *mass)
        }
        Action::Hold(body) => action("hold").with("body", body.to_toml()),
        Action::Release(body) => action("release").with("body", body.to_toml()),
        Action::Scatter => action("scatter"),
        Action::Perturb { distance, seed } => {
            action("perturb").with("distance", *distance).maybe("seed", seed.map(seed_value))
        }
        Action::Configure(change) => {
            let given = |keys: &Table| (!keys.is_empty()).then(|| keys.clone());
            action("configure")
                .maybe("run", given(&change.run))
                .maybe("record", given(&change.record))
        }
        Action::AddSpecies(new) => species(action("add_species"), new),
        Action::Set { key, value } => {
            action("set").with("key", key.as_str()).with("value", value.clone())
        }
    }
}
