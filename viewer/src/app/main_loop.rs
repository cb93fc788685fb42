//! The window's loop, and which scene is in it.

use std::path::Path;
use std::time::Duration;

use egui_macroquad::egui::{self, Context};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::input::{is_quit_requested, prevent_quit, set_cursor_grab};
use macroquad::math::DVec2;
use macroquad::miniquad::window::dpi_scale;
use macroquad::window::next_frame;
use reprise_formats::platform::{self, Instant};
use reprise_sim::session::Output;
use reprise_sim::{Machine, Scenario};

use super::player::Player;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::load;
use crate::messages::Messages;
use crate::paths::unused_path;
use crate::render::Renderer;
use crate::state::ViewerState;
use crate::tools::controls::{EventQueue, KeyCode, WindowEvent};
use crate::ui::{self, Request, hud, menu};

/// Where the display does not limit the frame rate, this does.
const SHORTEST_FRAME: Duration = Duration::from_millis(6);
/// After a stall, the play head does not leap further than this many seconds.
const LONGEST_FRAME: f64 = 0.25;

/// A scene that a job is reading or building.
pub struct Opening {
    name: String,
    job: Job<Result<Player>>,
    /// It was named on the command line, so a failure ends the program.
    is_required: bool,
}

impl Opening {
    pub fn required(path: &Path, open: impl FnOnce() -> Result<Player> + Send + 'static) -> Self {
        Self { name: path.display().to_string(), job: Job::spawn(open), is_required: true }
    }
}

struct App {
    player: Option<Player>,
    /// It replaces `player` once it is ready.
    opening: Option<Opening>,
    /// Replaced players that are still finishing their files.
    closing: Vec<Job<Result<()>>>,
    machine: Machine,
    renderer: Renderer,
    queue: EventQueue,
    has_menu: bool,
    /// A text field has the keys.
    is_typing: bool,
    /// For when there is no player to show them.
    messages: Messages,
}

/// Runs until the user quits. With nothing to open, it offers the starters.
pub async fn run(opening: Option<Opening>, machine: Machine) -> Result<()> {
    load::mark_window_thread();
    let renderer = Renderer::new()?;
    let (player, closing, queue, messages) = Default::default();
    let mut app = App {
        player,
        opening,
        closing,
        machine,
        renderer,
        queue,
        has_menu: false,
        is_typing: false,
        messages,
    };
    let (subscriber, mut last, mut is_grabbed) =
        (register_input_subscriber(), Instant::now(), false);
    egui_macroquad::cfg(ui::set_style);
    prevent_quit();
    while !is_quit_requested() {
        platform::sleep(SHORTEST_FRAME.saturating_sub(last.elapsed()));
        let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
        app.queue.pixels_per_point = dpi_scale().into();
        repeat_all_miniquad_input(&mut app.queue, subscriber);
        app.receive_jobs()?;
        if !app.frame(seconds.min(LONGEST_FRAME)) {
            break;
        }
        let is_flying =
            app.player.as_ref().is_some_and(|player| player.state.scene.camera.is_flying);
        if std::mem::replace(&mut is_grabbed, is_flying) != is_flying {
            set_cursor_grab(is_flying);
        }
        next_frame().await;
    }
    // A scene that is still opening is abandoned: it has recorded nothing of the user's.
    let finished = app.player.map_or(Ok(()), Player::finish);
    app.closing.into_iter().map(Job::wait).fold(finished, Result::and)
}

/// A live session in a new file, named after `name`, in the working directory.
pub fn new_session(name: &Path) -> Output {
    Output {
        path: unused_path(name.file_name().unwrap_or_default().as_ref(), "session", "bin"),
        force: false,
    }
}

impl App {
    /// Returns false to quit.
    fn frame(&mut self, seconds: f64) -> bool {
        let (mut chosen, mut keeps_running) = (None, None);
        egui_macroquad::ui(|context| {
            context.set_pixels_per_point(dpi_scale());
            // egui may lay out a frame twice.
            keeps_running.get_or_insert_with(|| self.handle_input(context, seconds));
            match &mut self.player {
                Some(player) => player.show_panels(context),
                None => drop(
                    egui::CentralPanel::default()
                        .show(context, |ui| hud::messages(context, ui.max_rect(), &self.messages)),
                ),
            }
            if let Some(opening) = &self.opening {
                menu::opening(context, &opening.name);
            } else if self.has_menu || self.player.is_none() {
                chosen = chosen.or(menu::starters(
                    context,
                    self.player.is_some().then_some(&mut self.has_menu),
                ));
            }
            // Tab starts flying. If it also focused a button, Space would press that.
            let focused = context.memory(egui::Memory::focused);
            let is_field =
                focused.is_some_and(|id| egui::TextEdit::load_state(context, id).is_some());
            if context.input(|input| input.key_pressed(egui::Key::Tab))
                && !(self.is_typing && is_field)
            {
                context.memory_mut(egui::Memory::stop_text_input);
            }
            self.is_typing = context.wants_keyboard_input();
        });
        if let Some(player) = &mut self.player {
            player.draw(&mut self.renderer, dpi_scale().into());
        }
        egui_macroquad::draw();

        let requests = self
            .player
            .as_mut()
            .map(|player| std::mem::take(&mut player.requests))
            .unwrap_or_default();
        for request in requests {
            self.handle(request).unwrap_or_else(|error| self.warn(error));
        }
        if let Some(starter) = chosen {
            self.play(starter.name.as_ref(), || load::scenario_text(starter.text));
        }
        keeps_running != Some(false)
    }

    fn handle_input(&mut self, context: &Context, seconds: f64) -> bool {
        let Some(player) = &mut self.player else {
            let is_quit = |event| matches!(event, WindowEvent::KeyDown(KeyCode::Q, with, _) if with.ctrl || with.logo);
            let keeps_running = !self.queue.events.iter().copied().any(is_quit);
            self.queue.keep_only_pointer();
            return keeps_running;
        };
        let (area, is_flying) = (player.state.area(), player.state.scene.camera.is_flying);
        let is_scene = |place: DVec2| {
            let layer = context.layer_id_at(egui::pos2(place.x as f32, place.y as f32));
            is_flying
                || (area.contains(place)
                    && layer.is_none_or(|layer| layer.order == egui::Order::Background))
        };
        player.controls.seconds = seconds;
        player.controls.take(&mut self.queue, is_scene, self.is_typing);
        player.update();
        if is_flying {
            context.set_cursor_icon(egui::CursorIcon::None);
        }
        !(player.controls.ctrl && player.controls.was_pressed(KeyCode::Q))
    }

    fn handle(&mut self, request: Request) -> Result<()> {
        let Some(player) = &mut self.player else { return Ok(()) };
        match request {
            Request::Starters => self.has_menu = !self.has_menu,
            Request::PlayAgain => {
                let recording = player.state.playback.recording().clone();
                let path = recording.path().to_owned();
                self.play(&path, move || {
                    let mut scenario = recording.reader().scenario()?.clone();
                    scenario.inputs.retain(|input| !input.interactive);
                    Ok(scenario)
                });
            }
            _ => player.handle(request, &mut self.renderer, dpi_scale().into())?,
        }
        Ok(())
    }

    /// Starts a live session in a new file, unless another scene is still opening.
    fn play(&mut self, name: &Path, scenario: impl FnOnce() -> Result<Scenario> + Send + 'static) {
        if self.opening.is_none() {
            let (output, machine) = (new_session(name), self.machine.clone());
            let job = Job::spawn(move || {
                ViewerState::start_live(&scenario()?, &output, &machine).map(Player::new)
            });
            self.opening =
                Some(Opening { name: name.display().to_string(), job, is_required: false });
        }
    }

    /// Shows a scene that has finished opening, and reports the jobs that failed.
    fn receive_jobs(&mut self) -> Result<()> {
        if let Some(opening) = self.opening.take_if(|opening| opening.job.is_finished()) {
            match opening.job.wait() {
                Ok(player) => {
                    self.has_menu = false;
                    let replaced = self.player.replace(player);
                    self.closing.extend(replaced.map(|player| Job::spawn(|| player.finish())));
                }
                Err(error) if opening.is_required => return Err(error),
                Err(error) => self.warn(error),
            }
        }
        let closed: Vec<_> = self.closing.extract_if(.., |job| job.is_finished()).collect();
        closed.into_iter().filter_map(|job| job.wait().err()).for_each(|error| self.warn(error));
        Ok(())
    }

    fn warn(&mut self, error: Error) {
        let shown = self.player.as_mut().map(|player| &mut player.state.messages);
        shown.unwrap_or(&mut self.messages).warn(error);
    }
}
