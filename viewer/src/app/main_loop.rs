//! The window's loop, and which scene is in it.

use std::path::Path;
use std::time::{Duration, Instant};

use egui_macroquad::egui::{self, Context};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::input::{is_quit_requested, prevent_quit, set_cursor_grab};
use macroquad::math::DVec2;
use macroquad::miniquad::window::dpi_scale;
use macroquad::window::next_frame;
use reprise_sim::session::Output;
use reprise_sim::{Machine, Scenario};

use super::player::Player;
use crate::controls::{EventQueue, KeyCode, WindowEvent};
use crate::error::Result;
use crate::live::Live;
use crate::messages::Messages;
use crate::paths::unused_path;
use crate::render::Renderer;
use crate::ui::{self, Request, hud, menu};

/// Where the display does not pace the frames, this does.
const SHORTEST_FRAME: Duration = Duration::from_millis(6);
/// After a stall, the play head does not leap further than this many seconds.
const LONGEST_FRAME: f64 = 0.25;

struct App {
    player: Option<Player>,
    machine: Machine,
    renderer: Renderer,
    queue: EventQueue,
    has_menu: bool,
    /// For when there is no stage to show them.
    messages: Messages,
}

/// Runs until the user quits. Without a player, it offers the starters.
pub async fn run(start: impl FnOnce() -> Result<Option<Player>>, machine: Machine) -> Result<()> {
    let renderer = Renderer::new()?;
    let (queue, messages) = Default::default();
    let mut app = App { player: start()?, machine, renderer, queue, has_menu: false, messages };
    let (subscriber, mut last, mut is_grabbed) =
        (register_input_subscriber(), Instant::now(), false);
    egui_macroquad::cfg(ui::set_style);
    prevent_quit();
    while !is_quit_requested() {
        std::thread::sleep(SHORTEST_FRAME.saturating_sub(last.elapsed()));
        let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
        app.queue.pixels_per_point = dpi_scale().into();
        repeat_all_miniquad_input(&mut app.queue, subscriber);
        if !app.frame(seconds.min(LONGEST_FRAME)) {
            break;
        }
        let is_flying = app.player.as_ref().is_some_and(|player| player.state.camera.is_flying);
        if std::mem::replace(&mut is_grabbed, is_flying) != is_flying {
            set_cursor_grab(is_flying);
        }
        next_frame().await;
    }
    app.player.map_or(Ok(()), Player::finish)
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
            if self.has_menu || self.player.is_none() {
                chosen = chosen.or(menu::starters(
                    context,
                    self.player.is_some().then_some(&mut self.has_menu),
                ));
            }
            // Tab flies. A focus on some button would have Space press it.
            if context.input(|input| input.key_pressed(egui::Key::Tab)) {
                context.memory_mut(egui::Memory::stop_text_input);
            }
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
        let mut outcomes: Vec<Result<()>> =
            requests.into_iter().map(|request| self.handle(request)).collect();
        outcomes.extend(
            chosen.map(|starter| self.play(&Scenario::parse(starter.text)?, starter.name.as_ref())),
        );
        let messages =
            self.player.as_mut().map_or(&mut self.messages, |player| &mut player.state.messages);
        outcomes.into_iter().filter_map(Result::err).for_each(|error| messages.warn(error));
        keeps_running != Some(false)
    }

    fn handle_input(&mut self, context: &Context, seconds: f64) -> bool {
        let Some(player) = &mut self.player else {
            let is_quit = |event| matches!(event, WindowEvent::KeyDown(KeyCode::Q, with, _) if with.ctrl || with.logo);
            return !self.queue.events.drain(..).any(is_quit);
        };
        let (viewport, is_flying) = (player.state.camera.viewport, player.state.camera.is_flying);
        let is_scene = |place: DVec2| {
            let layer = context.layer_id_at(egui::pos2(place.x as f32, place.y as f32));
            let is_inside = place.cmpge(viewport.corner).all()
                && place.cmplt(viewport.corner + viewport.size).all();
            is_flying
                || (is_inside && layer.is_none_or(|layer| layer.order == egui::Order::Background))
        };
        let is_typing = context.wants_keyboard_input()
            && !context.input(|input| input.key_pressed(egui::Key::Tab));
        player.state.controls.seconds = seconds;
        player.state.controls.take(&mut self.queue, is_scene, is_typing);
        player.update();
        if is_flying {
            context.set_cursor_icon(egui::CursorIcon::None);
        }
        !(player.state.controls.ctrl && player.state.controls.was_pressed(KeyCode::Q))
    }

    fn handle(&mut self, request: Request) -> Result<()> {
        let Some(player) = &mut self.player else { return Ok(()) };
        match request {
            Request::Starters => self.has_menu = !self.has_menu,
            Request::PlayAgain => {
                let reader = player.state.reader().clone();
                let mut scenario = reader.scenario()?.clone();
                scenario.inputs.retain(|input| !input.interactive);
                self.play(&scenario, reader.path())?;
            }
            _ => player.handle(request, &mut self.renderer, dpi_scale().into())?,
        }
        Ok(())
    }

    fn play(&mut self, scenario: &Scenario, name: &Path) -> Result<()> {
        let (live, state) = Live::start(scenario, &new_session(name), &self.machine)?;
        self.has_menu = false;
        self.player.replace(Player::new(state, live)).map_or(Ok(()), Player::finish)
    }
}
