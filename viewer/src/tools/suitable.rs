//! Which tools a scene has a use for.

use reprise_formats::scenario::view::{Choice, Tool};
use reprise_sim::replay::SMALL_SCENE;

use crate::scene::scene_view::SceneView;

/// With fewer bodies, they are added one at a time.
const CROWD: usize = 100;

/// The tool that the scene opens with is always among them.
pub fn suitable(scene: &SceneView) -> Vec<Tool> {
    let (rules, bodies, first) = (&scene.frame().rules, &scene.frame().bodies, scene.view.tool);
    let (is_life, is_game) = (rules.life.is_some(), scene.view.cue.is_some() || first == Tool::Cue);
    // Among thousands, a single body can be neither picked out nor missed.
    let has_individuals = !is_life && bodies.len() <= SMALL_SCENE;
    let suits = |tool: Tool| match tool {
        Tool::Select | Tool::Ruler => true,
        Tool::Cue => is_game,
        _ if is_game => false,
        Tool::Spawn => !is_life,
        Tool::Throw => has_individuals,
        Tool::Brush => is_life || (bodies.len() >= CROWD && scene.camera.is_flat),
        Tool::Wall => {
            let is_bounded = rules.periods() == [0.0; 4] && rules.gravity.is_none() && !is_life;
            !rules.walls.is_empty() || (is_bounded && bodies.dimensions < 4)
        }
        Tool::Erase => has_individuals || !rules.walls.is_empty(),
    };
    Tool::WORDS.iter().map(|&(_, tool)| tool).filter(|&tool| tool == first || suits(tool)).collect()
}
