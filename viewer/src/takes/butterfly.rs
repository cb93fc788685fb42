//! The butterfly effect: two takes that differ only by a nudge.

use reprise_sim::session::gestures::{ForkPoint, perturbing_has_side_effects};

use super::steps::Step;
use super::{Shown, Takes};
use crate::scene::scene_view::SceneView;

/// Far under a pixel, and yet it grows to be seen in a few seconds of a chaotic scene.
const NUDGE_IN_SIZES: f64 = 1e-6;

impl Takes {
    /// How far a butterfly moves each body.
    pub fn nudge_in(&self, scene: &SceneView) -> f64 {
        let decade = (NUDGE_IN_SIZES * scene.initial_bounds().size()).log10().floor();
        self.nudge.or(format!("1e{decade}").parse().ok()).unwrap_or(NUDGE_IN_SIZES)
    }

    pub(super) fn plan_butterfly(&self, shown: &mut Shown) -> Result<Vec<Step>, &'static str> {
        let (frame, recording) = (shown.playback.frame(), shown.playback.recording());
        let (time, is_live) = (frame.time(), shown.live.is_live(shown.playback));
        let scenario = recording.scenario().ok_or("This recording's scenario is damaged")?;
        if frame.bodies.fixed.iter().all(|&is_fixed| is_fixed) {
            return Err("There is no free body to nudge");
        }
        let distance = self.nudge_in(shown.scene);
        let nudge = |seed| Step::Nudge { distance, seed };
        let here = if is_live { ForkPoint::AfterGesturesAt(time) } else { ForkPoint::At(time) };
        let has_later_gestures = scenario.inputs.iter().any(|it| it.interactive && it.time >= time);
        let mut steps = vec![Step::StopComparing];
        if perturbing_has_side_effects(scenario, &frame.rules, time) {
            steps.extend([
                Step::Fork(here, Some("nudged otherwise")),
                nudge(Some(scenario.seed.wrapping_add(1))),
                Step::Fork(ForkPoint::BeforeLastGesture, Some("nudged")),
            ]);
        } else {
            // The take to compare with must be able to run on, and have no gesture that the other lacks.
            if !shown.live.has_engine() || (has_later_gestures && !is_live) {
                steps.push(Step::Fork(here, Some("not nudged")));
            }
            steps.push(Step::Fork(here, Some("nudged")));
        }
        steps.extend([nudge(None), Step::CompareWithParent, Step::Play]);
        shown.playback.timeline.is_playing = false;
        Ok(steps)
    }
}
