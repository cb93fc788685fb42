//! The scenario of `sim balls`.

use std::io::Read;

use toml::{Table, Value};

use super::{Body, Scenario, ScenarioError, check, read};
use crate::import::{self, Format, ListedBody, text};
use crate::limits::MAX_BODY_FILE_BYTES;

impl Scenario {
    /// Elastic balls in a sphere, from lines of mass, radius, position, velocity and name.
    #[doc(hidden)]
    pub fn balls(lines: impl Read, radius: f64, max_bounces: u64) -> Result<Self, ScenarioError> {
        let one = |key: &str, value: Value| Value::from(Table::from_iter([(key.into(), value)]));
        let max_bounces = i64::try_from(max_bounces).unwrap_or(i64::MAX);
        let root = Table::from_iter([
            ("boundary".into(), one("radius", radius.into())),
            ("collisions".into(), one("max_bounces", max_bounces.into())),
        ]);
        let empty = read::scenario(&root, read::Origin::Stored)?;
        let listed = text::read(lines, "standard input", MAX_BODY_FILE_BYTES)
            .and_then(|text| import::parse(&text, Format::Balls, 3, "standard input"))
            .map_err(ScenarioError)?;
        let body = |ListedBody { name, mass, radius, position, velocity, .. }| Body {
            name,
            mass,
            radius,
            position,
            velocity,
            ..Body::default()
        };
        let mut scenario = Self { bodies: listed.into_iter().map(body).collect(), ..empty };
        check::scenario(&mut scenario)?;
        Ok(scenario)
    }
}
