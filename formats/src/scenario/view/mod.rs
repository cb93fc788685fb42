//! The `[view]` table: how the viewer opens. It has no effect on a run.

mod declare;

pub use declare::Choice;
use declare::{ToValue, UNSET, choices, settings, to_values};
use toml::{Table, Value};

use super::fault::{Checked, Fault};
use super::key::Key;
use super::values::{
    Keys, body_ref, choice, expected, flag, fraction, list, name, non_negative, number,
    number_that, positive, rgb, table,
};
use super::{BodyRef, ScenarioError, color};
use crate::limits::MAX_KEY_FRAMES;

choices! {
    Tool "tool" {
        Select = "select", Spawn = "spawn", Throw = "throw", Cue = "cue", Brush = "brush",
        Wall = "wall", Erase = "erase", Ruler = "ruler"
    }
    Arrows "arrows" { Off = "off", Velocity = "velocity", Force = "force", Both = "both" }
    Plot "plot" {
        Position = "position", Velocity = "velocity", Acceleration = "acceleration",
        Orbit = "orbit", Speeds = "speeds", Temperature = "temperature", Pressure = "pressure",
        Energy = "energy", Momentum = "momentum", Counts = "counts"
    }
    Panel "panel" { Rules = "rules", Plots = "plots", Look = "look", Events = "events" }
    ColorBy "color" { Species = "species", Speed = "speed", Mass = "mass", Bounces = "bounces" }
    Shading "shading" { Phong = "phong", Flat = "flat", Random = "random", Glow = "glow" }
    Sky "sky" {
        Night = "night", Stars = "stars", Black = "black", Day = "day", Sunset = "sunset",
        White = "white"
    }
    Effect "effect" {
        None = "none", Blur = "blur", Edges = "edges", Inversion = "inversion",
        Greyscale = "greyscale", Bloom = "bloom"
    }
    MeshMode "mesh" {
        Off = "off", Forces = "forces", Wireframe = "wireframe", Surfaces = "surfaces"
    }
}

settings! {
    /// What is `None` here the viewer derives from the scene.
    View, KEYS {
        /// Time of the run for each second on the clock.
        speed: Option<f64> = None, positive;
        caption: Option<String> = None, name;
        tool: Tool = Tool::Select, Tool::read;
        cue: Option<BodyRef> = None, body_ref;
        color: ColorBy = ColorBy::Species, ColorBy::read;
        shading: Shading = Shading::Phong, Shading::read;
        scale: f64 = 1.0, positive;
        sky: Sky = Sky::Night, Sky::read;
        effect: Effect = Effect::None, Effect::read;
        trails: bool = false, flag;
        /// In time of the run.
        trail_length: Option<f64> = None, positive;
        /// Draws the conic that each body is on.
        orbits: bool = false, flag;
        /// Beyond about this distance from the origin, distances are drawn on a logarithmic scale.
        compress_beyond: Option<f64> = None, positive;
        mesh: MeshMode = MeshMode::Off, MeshMode::read;
        shadows: bool = true, flag;
        /// Of `[[wall]]`s in space. 0 hides them, also in a plane.
        wall_opacity: f64 = 0.4, fraction;
        /// Azimuth and elevation, in degrees.
        sun: [f64; 2] = [-30.0, 45.0], sun;
        sun_color: [u8; 3] = [255, 250, 240], rgb;
        boundary: bool = true, flag;
        floor: Floor = Floor::Hidden, floor;
        /// Draws a box in 2D as a billiard table, with its zones as pockets.
        table: bool = false, flag;
        labels: bool = false, flag;
        follow: Option<BodyRef> = None, body_ref;
        slice: Option<f64> = None, number;
        slice_width: Option<f64> = None, positive;
        arrows: Arrows = Arrows::Off, Arrows::read;
        arrow_scale: f64 = 1.0, positive;
        plots: Option<Vec<Plot>> = None, plots;
        /// The sections of the side panel that are open. With none, the panel is hidden.
        panels: Option<Vec<Panel>> = None, panels;
        units: Units = Units::default(), Units::read;
        camera: Viewpoint = Viewpoint::default(), Viewpoint::read;
        camera_path: Vec<KeyFrame> = Vec::new(), camera_path;
    }
}

settings! {
    #[derive(Copy)]
    Viewpoint, CAMERA_KEYS {
        target: Option<[f64; 3]> = None, target;
        /// The height of the picture at the target.
        span: Option<f64> = None, positive;
        /// In degrees.
        yaw: Option<f64> = None, number;
        pitch: Option<f64> = None, latitude;
    }
}

settings! {
    /// What the scenario's numbers are in. They label values, and convert nothing.
    #[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
    Units, UNIT_KEYS {
        length: Option<String> = None, name;
        time: Option<String> = None, name;
        mass: Option<String> = None, name;
    }
}

/// Where the camera is at a time. What it leaves out is as in the key frame before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeyFrame {
    pub time: f64,
    pub camera: Viewpoint,
}

/// The keys of a view file, to lay over another view. They have been checked.
#[derive(Clone, Debug)]
pub struct ViewChanges(pub(super) Table);

impl ViewChanges {
    pub fn apply_to(&self, view: &View) -> View {
        view.clone().changed_by(&self.0.clone().into()).expect("the keys have been checked")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Floor {
    Hidden,
    /// In a colour that suits the sky.
    Plain,
    Colored([u8; 3]),
}

impl View {
    pub fn from_table(table: &Table) -> Result<Self, ScenarioError> {
        Ok(Self::read(&table.clone().into()).map_err(|fault| fault.at("view"))?)
    }
}

/// The table itself, if it is a valid view.
pub(super) fn checked(value: &Value) -> Checked<Table> {
    View::read(value)?;
    table(value).cloned()
}

to_values! {
    f64 => |number| *number,
    bool => |flag| *flag,
    [f64; 2] => |numbers| numbers.to_vec(),
    [f64; 3] => |numbers| numbers.to_vec(),
    [u8; 3] => |rgb| color::to_hex(*rgb),
    BodyRef => |body| body.to_toml(),
    String => |text| text.as_str(),
    Vec<KeyFrame> => |path| path.iter().map(|key| key.to_table()).collect::<Vec<_>>(),
    Floor => |floor| match *floor {
        Floor::Colored(rgb) => Value::from(color::to_hex(rgb)),
        floor => Value::from(floor == Floor::Plain),
    },
}

impl KeyFrame {
    fn read(value: &Value) -> Checked<Self> {
        let keys = Keys::of_table(table(value)?, &[&[Key::value("time")], CAMERA_KEYS])?;
        let mut camera = table(value)?.clone();
        camera.remove("time");
        Ok(Self {
            time: keys.required("time", non_negative)?,
            camera: Viewpoint::read(&camera.into())?,
        })
    }

    fn to_table(self) -> Table {
        [("time".into(), self.time.into())].into_iter().chain(self.camera.to_table()).collect()
    }
}

fn camera_path(value: &Value) -> Checked<Vec<KeyFrame>> {
    if let Some(count) = value.as_array().map(Vec::len).filter(|&count| count > MAX_KEY_FRAMES) {
        return Err(Fault::value(format!("has {count} key frames; the limit is {MAX_KEY_FRAMES}")));
    }
    let path = list(value, KeyFrame::read)?;
    match (1..path.len()).find(|&index| path[index].time <= path[index - 1].time) {
        Some(index) => Err(Fault::value("must be later than the one before").at("time").at(index)),
        None => Ok(path),
    }
}

fn floor(value: &Value) -> Checked<Floor> {
    match value {
        Value::Boolean(true) => Ok(Floor::Plain),
        Value::Boolean(false) => Ok(Floor::Hidden),
        Value::String(_) => rgb(value).map(Floor::Colored),
        _ => Err(expected("true, false or a colour", value)),
    }
}

fn plots(value: &Value) -> Checked<Vec<Plot>> {
    distinct(value, Plot::read)
}

fn panels(value: &Value) -> Checked<Vec<Panel>> {
    distinct(value, Panel::read)
}

fn distinct<T: Choice>(value: &Value, read: fn(&Value) -> Checked<T>) -> Checked<Vec<T>> {
    let items = list(value, read)?;
    match (1..items.len()).find(|&index| items[..index].contains(&items[index])) {
        Some(index) => Err(Fault::value("is listed twice").at(index)),
        None => Ok(items),
    }
}

fn latitude(value: &Value) -> Checked<f64> {
    number_that(value, "from -90 to 90 degrees", |angle| angle.abs() <= 90.0)
}

fn sun(value: &Value) -> Checked<[f64; 2]> {
    match value.as_array().map(Vec::as_slice) {
        Some([azimuth, elevation]) => Ok([number(azimuth)?, latitude(elevation)?]),
        _ => Err(expected("[azimuth, elevation] in degrees", value)),
    }
}

fn target(value: &Value) -> Checked<[f64; 3]> {
    match list(value, number)?[..] {
        [x, y] => Ok([x, y, 0.0]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err(expected("[x, y] or [x, y, z]", value)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Scenario;

    #[test]
    fn every_key_is_saved_as_it_was_read() {
        let table: Table = r##"
            speed = 2.0
            caption = "Try this."
            tool = "cue"
            cue = "white"
            color = "mass"
            shading = "glow"
            scale = 3.0
            sky = "stars"
            effect = "bloom"
            trails = true
            trail_length = 4.0
            orbits = true
            compress_beyond = 1.5
            mesh = "forces"
            shadows = false
            wall_opacity = 1.0
            sun = [10.0, 20.0]
            sun_color = "#ff8000"
            boundary = false
            floor = "#0a0b0c"
            table = true
            labels = true
            follow = 7
            slice = -1.0
            slice_width = 0.5
            arrows = "both"
            arrow_scale = 2.0
            plots = ["speeds", "temperature"]
            panels = ["rules", "look"]
            units = { length = "m", time = "s", mass = "kg" }
            camera = { target = [1.0, 2.0, 3.0], span = 4.0, yaw = 5.0, pitch = 6.0 }
            camera_path = [{ time = 0.0, yaw = 0.0 }, { time = 10.0, span = 2.0, yaw = 90.0 }]"##
            .parse()
            .unwrap();
        assert!(table.keys().eq(super::super::key::names(KEYS)));
        assert_eq!(View::from_table(&table).unwrap().to_table(), table);
        assert_eq!(View::default().to_table(), Table::new());

        let views = [View::from_table(&table).unwrap(), View::default()];
        for [saved, other] in [[0, 1], [1, 0]].map(|pair| pair.map(|index| &views[index])) {
            assert_eq!(&ViewChanges(saved.to_whole_table()).apply_to(other), saved);
        }
    }

    #[test]
    fn changes_leave_the_other_keys_as_they_are() {
        let table = |text: &str| text.parse::<Table>().unwrap();
        let view =
            table("sky = 'stars'\ntrails = true\nfollow = 7\ncamera = { span = 4, yaw = 5 }");
        let changes =
            ViewChanges(table("trails = false\nfollow = false\nscale = 2\ncamera.yaw = 9"));
        assert_eq!(
            changes.apply_to(&View::from_table(&view).unwrap()).to_table(),
            table("scale = 2.0\nsky = 'stars'\ncamera = { span = 4.0, yaw = 9.0 }")
        );
    }

    #[test]
    fn a_mistake_is_refused_with_its_line() {
        for (line, message) in [
            ("trials = true", "scenario:2: unknown key \"trials\"; did you mean \"trails\"?"),
            ("sky = \"star\"", "scenario:2: unknown sky \"star\"; did you mean \"stars\"?"),
            ("plots = ['speed']", "scenario:2: unknown plot \"speed\"; did you mean \"speeds\"?"),
            ("plots = ['orbit', 'Orbit']", "scenario:2: view.plots.1 is listed twice"),
            ("scale = false", "scenario:2: view.scale must be a number, not false"),
            ("camera_path = [{ yaw = 1 }]", "scenario:2: view.camera_path.0.time is missing"),
            (
                "camera_path = [{ time = 1 }, { time = 1 }]",
                "scenario:2: view.camera_path.1.time must be later than the one before",
            ),
            ("scale = 0", "scenario:2: view.scale must be above 0, not 0"),
            (
                "camera = { pitch = 91 }",
                "scenario:2: view.camera.pitch must be from -90 to 90 degrees, not 91",
            ),
        ] {
            let error = Scenario::parse(&format!("[view]\n{line}")).unwrap_err();
            assert_eq!(error.to_string(), message);
        }
    }
}
