//! The `[view]` table: how the viewer opens. It has no effect on a run.

use toml::{Table, Value};

use super::choices::word_for;
use super::fault::Checked;
use super::values::{
    Keys, choice, expected, flag, list, name, number, number_that, positive, text, whole,
};
use super::{BodyRef, ScenarioError, color};
use crate::snapshot::BodyId;

/// A setting that is one of a few words.
pub trait Choice: Copy + PartialEq + 'static {
    /// The default comes first.
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        word_for(self, Self::WORDS)
    }

    /// The following choice, and after the last the first.
    fn next(self) -> Self {
        let mut from_here = Self::WORDS.iter().skip_while(|(_, other)| *other != self);
        from_here.nth(1).unwrap_or(&Self::WORDS[0]).1
    }
}

macro_rules! choices {
    ($($name:ident { $($variant:ident = $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl Choice for $name {
            const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }
    )*};
}

choices! {
    Tool { Select = "select", Spawn = "spawn", Throw = "throw", Cue = "cue", Brush = "brush" }
    ColorBy { Species = "species", Speed = "speed", Mass = "mass", Bounces = "bounces" }
    Shading { Phong = "phong", Flat = "flat", Random = "random", Glow = "glow" }
    Sky {
        Night = "night", Stars = "stars", Black = "black", Day = "day", Sunset = "sunset",
        White = "white"
    }
    Effect {
        None = "none", Blur = "blur", Edges = "edges", Inversion = "inversion",
        Greyscale = "greyscale", Bloom = "bloom"
    }
    MeshMode { Off = "off", Forces = "forces", Wireframe = "wireframe", Surfaces = "surfaces" }
}

/// What is `None` here the viewer derives from the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// Time of the run for each second on the clock.
    pub speed: Option<f64>,
    pub tool: Tool,
    pub cue: Option<BodyRef>,
    pub color: ColorBy,
    pub shading: Shading,
    pub scale: f64,
    pub sky: Sky,
    pub effect: Effect,
    pub trails: bool,
    /// In time of the run.
    pub trail_length: Option<f64>,
    pub mesh: MeshMode,
    pub shadows: bool,
    /// Azimuth and elevation, in degrees.
    pub sun: [f64; 2],
    pub sun_color: [u8; 3],
    pub boundary: bool,
    pub floor: Floor,
    pub labels: bool,
    pub follow: Option<BodyRef>,
    pub slice: Option<f64>,
    pub slice_width: Option<f64>,
    pub camera: Viewpoint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Floor {
    Hidden,
    /// In a colour that suits the sky.
    Plain,
    Colored([u8; 3]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    pub target: Option<[f64; 3]>,
    /// The height of the picture at the target.
    pub span: Option<f64>,
    /// In degrees.
    pub yaw: Option<f64>,
    pub pitch: Option<f64>,
}

const KEYS: &str = "speed tool cue color shading scale sky effect trails trail_length mesh shadows \
    sun sun_color boundary floor labels follow slice slice_width camera";

impl Default for View {
    fn default() -> Self {
        read(&Table::new().into()).expect("every key has a default")
    }
}

impl View {
    pub fn from_table(table: &Table) -> Result<Self, ScenarioError> {
        Ok(read(&table.clone().into()).map_err(|fault| fault.at("view"))?)
    }

    /// The keys that differ from their defaults.
    pub fn to_table(&self) -> Table {
        let defaults = Self::default().all_keys();
        self.all_keys()
            .into_iter()
            .filter(|(key, value)| defaults.get(key) != Some(value))
            .collect()
    }

    fn all_keys(&self) -> Table {
        let body = |body: &BodyRef| match body {
            BodyRef::Name(name) => Value::from(name.as_str()),
            BodyRef::Id(id) => id.0.into(),
        };
        let hex = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}").into();
        let floor = match self.floor {
            Floor::Colored(color) => hex(color),
            floor => Value::from(floor == Floor::Plain),
        };
        let camera = table_of([
            ("target", self.camera.target.map(|target| target.to_vec().into())),
            ("span", self.camera.span.map(Value::from)),
            ("yaw", self.camera.yaw.map(Value::from)),
            ("pitch", self.camera.pitch.map(Value::from)),
        ]);
        table_of([
            ("speed", self.speed.map(Value::from)),
            ("tool", Some(self.tool.word().into())),
            ("cue", self.cue.as_ref().map(body)),
            ("color", Some(self.color.word().into())),
            ("shading", Some(self.shading.word().into())),
            ("scale", Some(self.scale.into())),
            ("sky", Some(self.sky.word().into())),
            ("effect", Some(self.effect.word().into())),
            ("trails", Some(self.trails.into())),
            ("trail_length", self.trail_length.map(Value::from)),
            ("mesh", Some(self.mesh.word().into())),
            ("shadows", Some(self.shadows.into())),
            ("sun", Some(self.sun.to_vec().into())),
            ("sun_color", Some(hex(self.sun_color))),
            ("boundary", Some(self.boundary.into())),
            ("floor", Some(floor)),
            ("labels", Some(self.labels.into())),
            ("follow", self.follow.as_ref().map(body)),
            ("slice", self.slice.map(Value::from)),
            ("slice_width", self.slice_width.map(Value::from)),
            ("camera", Some(camera.into())),
        ])
    }
}

fn table_of<const N: usize>(entries: [(&str, Option<Value>); N]) -> Table {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// The table itself, if it is a valid view.
pub(super) fn checked(value: &Value) -> Checked<Table> {
    read(value)?;
    super::values::table(value).cloned()
}

pub(super) fn read(value: &Value) -> Checked<View> {
    let keys = Keys::of(value, &KEYS.split(' ').collect::<Vec<_>>())?;
    Ok(View {
        speed: keys.optional("speed", positive)?,
        tool: word(keys, "tool")?,
        cue: keys.optional("cue", body)?,
        color: word(keys, "color")?,
        shading: word(keys, "shading")?,
        scale: keys.or("scale", 1.0, positive)?,
        sky: word(keys, "sky")?,
        effect: word(keys, "effect")?,
        trails: keys.or("trails", false, flag)?,
        trail_length: keys.optional("trail_length", positive)?,
        mesh: word(keys, "mesh")?,
        shadows: keys.or("shadows", true, flag)?,
        sun: keys.or("sun", [-30.0, 45.0], sun)?,
        sun_color: keys.or("sun_color", [255, 250, 240], rgb)?,
        boundary: keys.or("boundary", true, flag)?,
        floor: keys.or("floor", Floor::Hidden, floor)?,
        labels: keys.or("labels", false, flag)?,
        follow: keys.optional("follow", body)?,
        slice: keys.optional("slice", number)?,
        slice_width: keys.optional("slice_width", positive)?,
        camera: keys.or("camera", Viewpoint::default(), viewpoint)?,
    })
}

fn word<T: Choice>(keys: Keys, key: &str) -> Checked<T> {
    keys.or(key, T::WORDS[0].1, |value| choice(value, key, T::WORDS))
}

fn body(value: &Value) -> Checked<BodyRef> {
    match value {
        Value::String(_) => name(value).map(BodyRef::Name),
        Value::Integer(_) => Ok(BodyRef::Id(BodyId(whole(value, 0, u32::MAX.into())? as u32))),
        _ => Err(expected("the name or the id of a body", value)),
    }
}

fn rgb(value: &Value) -> Checked<[u8; 3]> {
    color::parse(text(value)?).ok_or_else(|| expected("a colour such as \"#e5484d\"", value))
}

fn floor(value: &Value) -> Checked<Floor> {
    match value {
        Value::Boolean(true) => Ok(Floor::Plain),
        Value::Boolean(false) => Ok(Floor::Hidden),
        Value::String(_) => rgb(value).map(Floor::Colored),
        _ => Err(expected("true, false or a colour", value)),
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

fn viewpoint(value: &Value) -> Checked<Viewpoint> {
    let keys = Keys::of(value, &["target", "span", "yaw", "pitch"])?;
    let target = |value| match list(value, number)?[..] {
        [x, y] => Ok([x, y, 0.0]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err(expected("[x, y] or [x, y, z]", value)),
    };
    Ok(Viewpoint {
        target: keys.optional("target", target)?,
        span: keys.optional("span", positive)?,
        yaw: keys.optional("yaw", number)?,
        pitch: keys.optional("pitch", latitude)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Scenario;

    #[test]
    fn every_key_is_saved_as_it_was_read() {
        let table: Table = r##"
            speed = 2.0
            tool = "cue"
            cue = "white"
            color = "mass"
            shading = "glow"
            scale = 3.0
            sky = "stars"
            effect = "bloom"
            trails = true
            trail_length = 4.0
            mesh = "forces"
            shadows = false
            sun = [10.0, 20.0]
            sun_color = "#ff8000"
            boundary = false
            floor = "#0a0b0c"
            labels = true
            follow = 7
            slice = -1.0
            slice_width = 0.5
            camera = { target = [1.0, 2.0, 3.0], span = 4.0, yaw = 5.0, pitch = 6.0 }"##
            .parse()
            .unwrap();
        assert!(table.keys().eq(KEYS.split(' ')));
        assert_eq!(View::from_table(&table).unwrap().to_table(), table);
        assert_eq!(View::default().to_table(), Table::new());
    }

    #[test]
    fn a_mistake_is_refused_with_its_line() {
        for (line, message) in [
            ("trials = true", "scenario:2: unknown key \"trials\"; did you mean \"trails\"?"),
            ("sky = \"star\"", "scenario:2: unknown sky \"star\"; did you mean \"stars\"?"),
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
