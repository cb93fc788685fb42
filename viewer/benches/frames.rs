//! The window thread's own work for a frame, with its panels and no graphics card; the memory to scrub; and the
//! wait for a new take.
//!
//!     cargo bench --bench frames -- 100000
//!
//! The recording is made by a child process, so that the peak memory is the viewer's alone.

#[path = "../../sim/benches/support/memory.rs"]
mod memory;

use std::time::{Duration, Instant};

use egui::{Context, Pos2, RawInput, Rect, vec2};
use reprise_formats::scenario::view::{Arrows, ColorBy};
use reprise_sim::session::Output;
use reprise_sim::{Machine, Recording, Scenario};
use reprise_viewer::app::player::Player;
use reprise_viewer::error::Result;
use reprise_viewer::job::block_on;
use reprise_viewer::load;
use reprise_viewer::load::ScenarioSource;
use reprise_viewer::playback::source::Motion;
use reprise_viewer::render::instances::{self, BallInstance};
use reprise_viewer::scene::colors::Palette;
use reprise_viewer::state::ViewerState;
use reprise_viewer::takes::Command;
use reprise_viewer::tools::controls::Controls;
use reprise_viewer::ui::theme;

const FRAME: Duration = Duration::from_micros(16_667);

fn scenario(count: usize) -> Result<Scenario> {
    let radius = (60.0 / count as f64 * 3.0 / (4.0 * std::f64::consts::PI)).cbrt();
    load::scenario_text(&format!(
        "run = {{ duration = 1.6, dt = 0.02 }}\nrecord.interval = 0.02\nfriction.half_life = 0.04
         boundary = {{ size = 1, walls = 'periodic' }}\nlife = {{ radius = {radius}, matrix = 'random' }}
         species = [{{ name = 'a' }}, {{ name = 'b' }}, {{ name = 'c' }}]\ngroup = [{{ count = {count} }}]"
    ))
}

/// Runs 240 frames as the window does, and prints the time that one took.
fn play(mut state: ViewerState, balls: &mut Vec<BallInstance>, what: &str) -> Player {
    (state.playback.timeline.speed, state.playback.timeline.is_playing) = (0.4, true);
    let (mut player, context, mut costs) = (Player::new(state), Context::default(), Vec::new());
    theme::apply(&context);
    let mut controls = Controls::default();
    controls.seconds = FRAME.as_secs_f64();
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 720.0)));
    for _ in 0..240 {
        let start = Instant::now();
        player.update(&mut controls, FRAME.as_secs_f64());
        let input = RawInput { screen_rect, ..RawInput::default() };
        let output = context.run(input, |context| player.show_panels(context, None));
        std::hint::black_box(context.tessellate(output.shapes, output.pixels_per_point));
        let (pictures, is_changed) = player.prepare();
        for picture in pictures {
            for (scene, layers) in
                [(picture.scene, picture.layers)].into_iter().chain(picture.ghost)
            {
                instances::bodies(scene, &layers.palette, balls);
            }
        }
        costs.extend(is_changed.then(|| start.elapsed()));
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }
    costs.sort();
    let [median, high] = [50, 95].map(|percent| costs[costs.len() * percent / 100]);
    println!("{what}: median {median:.1?} a frame, 95% under {high:.1?}");
    player
}

fn main() -> Result<()> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let count = arguments.first().and_then(|count| count.parse().ok()).unwrap_or(100_000);
    if let Some(path) = arguments.get(1) {
        return Ok(Recording::create(path, &scenario(count)?, &Machine::new(None)?).map(drop)?);
    }
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("run.bin");
    let child = std::env::current_exe().and_then(|this| {
        std::process::Command::new(this).arg(count.to_string()).arg(&path).status()
    });
    assert!(child.is_ok_and(|status| status.success()));

    let (open, mut balls) = (|| ViewerState::open(&path, None, &Machine::new(None)?), Vec::new());
    let mut state = play(open()?, &mut balls, &format!("{count} bodies, playing")).state;
    state.playback.timeline.is_playing = false;

    for (time, motion) in [1.5, 0.3, 0.91, 0.05, 1.2]
        .map(|time| (time, Motion::Filming(1.0)))
        .into_iter()
        .chain([(0.1, Motion::Paused)])
    {
        state.playback.timeline.seek(time);
        state.wait_for_frame(motion);
        instances::bodies(
            &state.scene,
            &Palette::new(state.scene.frame(), &state.scene.view),
            &mut balls,
        );
    }
    println!(
        "after scrubbing and an exact replay: peak {:.0} MB",
        memory::peak_bytes().unwrap_or(f64::NAN) / 1e6
    );

    state.playback.timeline.seek(0.8);
    state.wait_for_frame(Motion::Paused);
    for (command, what) in [
        (Command::Butterfly, "a butterfly"),
        (Command::Undo, "an undo"),
        (Command::Step(true), "a switch"),
    ] {
        let start = Instant::now();
        state.takes.push(command);
        while state.takes.is_busy() || state.live.is_opening() {
            state.update(0.0, false);
            std::thread::sleep(Duration::from_millis(1));
        }
        state.playback.timeline.is_playing = false;
        println!("{what} takes {:.2?}", start.elapsed());
    }
    block_on(state.finish())?;

    let copy = folder.path().join("copy.bin");
    std::fs::copy(&path, &copy).expect("the folder has room");
    let mut state = open()?;
    state.compare_with(&copy)?;
    block_on(play(state, &mut balls, "with a ghost").finish())?;

    let mut state = open()?;
    let view = &mut state.scene.view;
    (view.color, view.trails, view.arrows) = (ColorBy::Speed, true, Arrows::Velocity);
    block_on(play(state, &mut balls, "with colours by speed, trails and arrows").finish())?;

    let (scenario, output) = (scenario(count)?, Output::new(folder.path().join("live.bin")));
    block_on(
        play(
            block_on(ViewerState::start_live(
                ScenarioSource::Parsed(scenario.into()),
                &output,
                &Machine::new(None)?,
            ))?,
            &mut balls,
            "live",
        )
        .finish(),
    )
}
