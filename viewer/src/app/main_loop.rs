//! The window's loop: input, panels and drawing, once a frame.

use egui::Context;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::input::{is_quit_requested, prevent_quit, set_cursor_grab};
use macroquad::math::DVec2;
use macroquad::miniquad::window::dpi_scale;
use macroquad::window::next_frame;
use reprise_formats::link::is_link;
use reprise_formats::platform::Instant;
use reprise_sim::Machine;

use super::egui_window::EguiWindow;
use super::navigation::{Destination, Navigator};
use super::opening::{Opening, Source};
use crate::error::Result;
use crate::render::Renderer;
use crate::tools::controls::{Controls, Key, KeyCode};
use crate::tools::window_events::EventQueue;
use crate::ui::Request;
use crate::{IS_IN_BROWSER, clipboard, load, worker};

/// After a stall, the play head does not leap further than this many seconds.
const LONGEST_FRAME: f64 = 0.25;

struct App {
    navigator: Navigator,
    renderer: Renderer,
    film_renderer: Option<Renderer>,
    queue: EventQueue,
    controls: Controls,
    /// A text field has the keys.
    is_typing: bool,
}

/// Runs until the user quits. With nothing to open, it shows the gallery. `before_frame` brings what
/// the desktop or the page has for it.
pub async fn run(
    opening: Option<Opening>,
    machine: Machine,
    mut before_frame: impl FnMut(&mut Navigator),
) -> Result<()> {
    load::mark_window_thread();
    let (navigator, renderer) = (Navigator::new(opening, machine), Renderer::new()?);
    let (film_renderer, queue, controls, is_typing) = Default::default();
    let mut app = App { navigator, renderer, film_renderer, queue, controls, is_typing };
    let subscriber = register_input_subscriber();
    let (mut last, mut is_grabbed) = (Instant::now(), false);
    let mut egui = EguiWindow::open();
    prevent_quit();
    while !app.navigator.is_quitting() {
        before_frame(&mut app.navigator);
        let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
        app.queue.pixels_per_point = dpi_scale().into();
        repeat_all_miniquad_input(&mut app.queue, subscriber);
        app.navigator.receive_jobs()?;
        if is_quit_requested() {
            app.navigator.go_to(Destination::Quit);
        }
        worker::take_failures().into_iter().for_each(|error| app.navigator.warn(error));
        app.frame(&mut egui, seconds);
        clipboard::flush();
        let is_flying = app.is_flying();
        if std::mem::replace(&mut is_grabbed, is_flying) != is_flying {
            set_cursor_grab(is_flying);
        }
        // What this frame has asked for starts now, and not a frame later.
        #[cfg(target_family = "wasm")]
        crate::browser::tasks::take_turns();
        next_frame().await;
    }
    app.navigator.finish().await
}

impl App {
    fn is_flying(&mut self) -> bool {
        !self.navigator.is_blocked()
            && self.navigator.shown().is_some_and(|player| player.state.scene.camera.is_flying)
    }

    fn frame(&mut self, window: &mut EguiWindow, seconds: f64) {
        self.navigator.advance_film(&mut self.film_renderer);
        let mut seconds = Some(seconds);
        window.run(|context| {
            seconds.take().into_iter().for_each(|seconds| self.handle_input(context, seconds));
            self.navigator.show(context);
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
        let pixels_per_point = dpi_scale().into();
        if let Some(player) = self.navigator.shown() {
            player.draw(&mut self.renderer, pixels_per_point, self.controls.seconds);
        }
        window.draw();

        let requests = self.navigator.player.as_mut().map(|it| std::mem::take(&mut it.requests));
        for request in requests.into_iter().flatten() {
            if let Some((request, player)) =
                self.navigator.handle(request).zip(self.navigator.shown())
            {
                let outcome = player.handle(request, &mut self.renderer, pixels_per_point);
                outcome.unwrap_or_else(|error| self.navigator.warn(error));
            }
        }
    }

    fn handle_input(&mut self, context: &Context, seconds: f64) {
        let (is_flying, is_blocked) = (self.is_flying(), self.navigator.is_blocked());
        let Self { navigator, controls, .. } = self;
        let area = navigator.shown().filter(|_| !is_blocked).map(|player| player.state.area());
        let is_scene = |place: DVec2| {
            let layer = context.layer_id_at(egui::pos2(place.x as f32, place.y as f32));
            is_flying
                || (area.is_some_and(|area| area.contains(place))
                    && layer.is_none_or(|layer| layer.order == egui::Order::Background))
        };
        controls.seconds = seconds.min(LONGEST_FRAME);
        controls.take(&mut self.queue, is_scene, self.is_typing);
        let pasted = controls.is_shortcut('v').then(clipboard::text);
        if let Some(link) = pasted.filter(|text| is_link(text) && !is_blocked) {
            controls.keys.clear();
            navigator.go_to(Destination::Scene(Source::Link(link)));
        } else if controls.is_shortcut('q') && !IS_IN_BROWSER {
            navigator.go_to(Destination::Quit);
        } else if controls.is_shortcut('o') && !is_blocked {
            navigator.handle(Request::Open);
        } else if controls.was_pressed(Key::Named(KeyCode::Escape)) && !is_blocked {
            navigator.close_gallery();
        }
        if let Some(player) = &mut navigator.player {
            let mut idle = controls.idle();
            player.update(if area.is_some() { controls } else { &mut idle }, seconds);
        }
        if is_flying {
            context.set_cursor_icon(egui::CursorIcon::None);
        }
    }
}
