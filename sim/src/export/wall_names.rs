//! The names of the walls that events give by number.

use reprise_formats::recording::{Reader, RecordingError};
use reprise_formats::scenario::{Rules, Scenario};
use reprise_formats::snapshot::{Event, Happening};

/// Follows a run's events, since an input that removes a wall renumbers the later ones.
pub(super) struct WallNames<'a> {
    scenario: &'a Scenario,
    rules: Rules,
}

impl<'a> WallNames<'a> {
    /// For the events that follow a state with these rules.
    pub fn new(scenario: &'a Scenario, rules: &Rules) -> Self {
        Self { scenario, rules: rules.clone() }
    }

    /// For the recorded events from `time` on.
    pub fn before(reader: &'a Reader, time: f64) -> Result<Self, RecordingError> {
        let scenario = reader.scenario()?;
        let mut names = Self::new(scenario, &scenario.rules);
        if scenario.inputs.iter().any(|input| input.time <= time && input.action.changes_walls()) {
            let earlier = reader.events(0.0, time).flatten();
            earlier.filter(|event| event.time < time).for_each(|event| names.follow(&event));
        }
        Ok(names)
    }

    /// Call for every event of an input.
    pub fn follow(&mut self, event: &Event) {
        let Happening::Input { number } = event.what else { return };
        let input = self.scenario.inputs.get(number as usize);
        if let Some(walls) =
            input.and_then(|it| self.rules.walls_after(&it.action, self.scenario.dimensions))
        {
            self.rules.walls = walls;
        }
    }

    pub fn of(&self, event: &Event) -> Option<&str> {
        let Happening::MeshWall { wall, .. } = event.what else { return None };
        self.rules.walls.get(wall as usize)?.name.as_deref()
    }
}
