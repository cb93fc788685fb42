//! Which scene is in the window, and the questions on the way from one to the next.

use std::path::PathBuf;

use egui::{CentralPanel, Context};
use reprise_sim::Machine;

use super::filming::{Filming, Step};
use super::opening::{Opening, Source};
use super::player::Player;
use crate::IS_IN_BROWSER;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::messages::Messages;
use crate::render::Renderer;
use crate::temporary::TemporaryFolder;
#[cfg(not(target_family = "wasm"))]
use crate::ui::file_picker::{FilePicker, Purpose};
use crate::ui::gallery::{Choice, Gallery};
use crate::ui::{Request, SharedAs, dialogs, status, theme};

/// Where the user wants to go from the scene that is open.
pub enum Destination {
    Scene(Source),
    Quit,
}

/// What has the user's attention, in front of the scene or the gallery.
enum Dialog {
    #[cfg(not(target_family = "wasm"))]
    Picking(Box<FilePicker>),
    /// What there is to say of the link that was copied, or None if it would be too long.
    Link(Option<String>),
    CancelFilmAndQuit,
    KeepBeforeLeaving(Destination),
    /// Until the session has been kept.
    Keeping(Option<Destination>),
}

pub struct Navigator {
    pub player: Option<Player>,
    /// It replaces `player` once it is ready.
    opening: Option<Opening>,
    /// Replaced players that are still finishing their files, and the like.
    closing: Vec<Job<Result<()>>>,
    gallery: Option<Gallery>,
    is_in_gallery: bool,
    /// The scene waits behind the gallery or a dialog, and will play on.
    is_suspended: bool,
    dialog: Option<Dialog>,
    filming: Option<Filming>,
    machine: Machine,
    /// For when no scene is shown.
    messages: Messages,
    is_quitting: bool,
}

impl Navigator {
    pub fn new(opening: Option<Opening>, machine: Machine) -> Self {
        Self {
            player: None,
            gallery: opening.is_none().then(Gallery::load),
            opening,
            closing: Vec::new(),
            is_in_gallery: false,
            is_suspended: false,
            dialog: None,
            filming: None,
            machine,
            messages: Messages::default(),
            is_quitting: false,
        }
    }

    pub fn is_quitting(&self) -> bool {
        self.is_quitting
    }

    /// The player, unless the gallery is in front of it.
    pub fn shown(&mut self) -> Option<&mut Player> {
        self.player.as_mut().filter(|_| !self.is_in_gallery)
    }

    /// Whether the user must answer or wait, and can do nothing else.
    pub fn is_blocked(&self) -> bool {
        self.dialog.is_some() || self.opening.is_some()
    }

    pub fn show(&mut self, context: &Context) {
        let progress = self.filming.as_ref().map(Filming::progress);
        if let Some(player) = self.shown() {
            player.show_panels(context, progress);
        } else if let Some(gallery) = &mut self.gallery {
            status::warnings(context, &mut self.messages);
            let name = self.player.as_ref().map(Player::title);
            gallery.show(context, name.as_deref()).into_iter().for_each(|it| self.choose(it));
        } else {
            CentralPanel::default().frame(theme::panel_frame(0, 0)).show(context, |_| {});
        }
        if let Some(opening) = &mut self.opening {
            match opening.share_done() {
                None => dialogs::waiting(context, &format!("Opening {}", opening.name)),
                Some(share) if dialogs::progress(context, "Replaying the link", share) => {
                    self.abandon_opening()
                }
                Some(_) => {}
            }
        }
        self.dialog.take().into_iter().for_each(|dialog| self.show_dialog(context, dialog));
        if let Some(player) = &mut self.player {
            let is_playing = &mut player.state.playback.timeline.is_playing;
            if self.is_in_gallery || self.dialog.is_some() {
                self.is_suspended |= std::mem::take(is_playing);
            } else {
                *is_playing |= std::mem::take(&mut self.is_suspended);
            }
        }
    }

    /// Carries out what concerns more than the scene. Returns any other request.
    pub fn handle(&mut self, request: Request) -> Option<Request> {
        match (request, &mut self.player) {
            #[cfg(target_family = "wasm")]
            (request @ (Request::Open | Request::LoadView), _) => {
                crate::browser::script::pick_files(matches!(request, Request::LoadView));
            }
            #[cfg(not(target_family = "wasm"))]
            (Request::Open, _) => self.dialog = Some(Dialog::Picking(FilePicker::to_open().into())),
            #[cfg(not(target_family = "wasm"))]
            (Request::LoadView, _) => {
                self.dialog = Some(Dialog::Picking(FilePicker::to_load_view().into()))
            }
            #[cfg(not(target_family = "wasm"))]
            (Request::KeepAs, Some(player)) => {
                self.dialog =
                    Some(Dialog::Picking(FilePicker::to_keep(&player.path_to_keep()).into()));
            }
            (Request::ReportLink(report), _) if self.dialog.is_none() => {
                self.dialog = Some(Dialog::Link(report))
            }
            (Request::Keep, _) => self.keep(None, None),
            (Request::Gallery, _) => {
                self.is_in_gallery = true;
                match &mut self.gallery {
                    Some(gallery) => gallery.refresh(),
                    None => self.gallery = Some(Gallery::load()),
                }
            }
            (Request::PlayAgain, Some(player)) => {
                let (recording, is_temporary) =
                    (player.state.playback.recording().path().into(), player.is_temporary());
                self.go_to(Destination::Scene(Source::Again { recording, is_temporary }));
            }
            (Request::Film(order), Some(player)) => {
                player.state.playback.timeline.is_playing = false;
                self.filming.get_or_insert_with(|| Filming::start(&player.state, order));
            }
            (Request::CancelFilm, _) => {
                self.cancel_film();
                self.messages().info("The film was cancelled");
            }
            (request, _) => return Some(request),
        }
        None
    }

    pub fn open_files(&mut self, paths: Vec<PathBuf>, folder: Option<TemporaryFolder>) {
        match Source::of_files(paths, folder) {
            Ok(source) => self.go_to(Destination::Scene(source)),
            Err(error) => self.warn(error),
        }
    }

    /// Asks first, if something of the user's would be lost.
    pub fn go_to(&mut self, destination: Destination) {
        match (&destination, &mut self.dialog) {
            (Destination::Quit, Some(Dialog::Keeping(next))) => *next = Some(destination),
            (Destination::Quit, _) if self.filming.is_some() => {
                self.dialog = Some(Dialog::CancelFilmAndQuit)
            }
            _ if self.player.as_ref().is_some_and(Player::has_unkept_gestures)
                && self.opening.is_none() =>
            {
                self.dialog = Some(Dialog::KeepBeforeLeaving(destination));
            }
            _ => self.leave_for(destination),
        }
    }

    pub fn close_gallery(&mut self) {
        self.is_in_gallery = false;
    }

    /// Shows a scene that has finished opening, and reports the jobs that failed.
    pub fn receive_jobs(&mut self) -> Result<()> {
        if let Some(opening) = self.opening.take_if(|opening| opening.is_finished()) {
            let is_required = opening.is_required;
            match opening.finish() {
                Ok(player) => {
                    (self.is_in_gallery, self.is_suspended) = (false, false);
                    let replaced = self.player.replace(player);
                    self.closing.extend(
                        replaced.map(|player| Job::spawn_async(async || player.finish().await)),
                    );
                }
                Err(error) if is_required => return Err(error),
                Err(error) => self.warn(error),
            }
        }
        for job in self.closing.extract_if(.., |job| job.is_finished()).collect::<Vec<_>>() {
            job.wait().unwrap_or_else(|error| self.warn(error));
            self.gallery.iter_mut().for_each(Gallery::refresh);
        }
        Ok(())
    }

    /// The film has a renderer of its own, which is made when the first is.
    pub fn advance_film(&mut self, renderer: &mut Option<Renderer>) {
        let Some(filming) = self.filming.take() else { return };
        let step = match renderer.take().map_or_else(Renderer::new, Ok) {
            Ok(made) => filming.advance(renderer.insert(made)),
            Err(error) => Err(error).inspect_err(|_| filming.cancel()),
        };
        match step {
            Ok(Step::GoesOn(filming)) => self.filming = Some(filming),
            Ok(Step::Saved(path)) => self.messages().info(format!("Saved {}", path.display())),
            Err(error) => self.warn(error),
        }
    }

    pub fn warn(&mut self, error: Error) {
        self.messages().warn(error);
    }

    /// Waits for the files that are being written.
    pub async fn finish(mut self) -> Result<()> {
        self.cancel_film();
        self.opening.into_iter().for_each(Opening::abandon);
        let mut outcome = match self.player {
            Some(player) => player.finish().await,
            None => Ok(()),
        };
        for job in self.closing {
            outcome = outcome.and(job.result().await);
        }
        outcome
    }

    fn abandon_opening(&mut self) {
        self.opening.take().into_iter().for_each(Opening::abandon);
        if self.player.is_none() {
            self.gallery.get_or_insert_with(Gallery::load);
        }
    }

    fn messages(&mut self) -> &mut Messages {
        let shown = self.player.as_mut().filter(|_| !self.is_in_gallery);
        shown.map_or(&mut self.messages, |player| &mut player.state.messages)
    }

    fn choose(&mut self, choice: Choice) {
        match choice {
            _ if self.is_blocked() => {}
            Choice::Starter(starter) => self.go_to(Destination::Scene(Source::Starter(starter))),
            Choice::File(path) => self.open_files(vec![path], None),
            Choice::Recover(leftover) => self.go_to(Destination::Scene(Source::Leftover(leftover))),
            Choice::Discard(leftover) => {
                self.closing.push(Job::spawn(move || TemporaryFolder::of(&leftover)?.delete()));
            }
            Choice::Browse => drop(self.handle(Request::Open)),
            Choice::Back => self.close_gallery(),
        }
    }

    fn leave_for(&mut self, destination: Destination) {
        match destination {
            Destination::Quit => self.is_quitting = true,
            Destination::Scene(source) => match Opening::start(source, &self.machine) {
                Ok(opening) => self.opening = Some(opening),
                Err(error) => self.warn(error),
            },
        }
    }

    fn keep(&mut self, path: Option<PathBuf>, next: Option<Destination>) {
        if let Some(player) = self.player.as_mut().filter(|player| player.is_temporary()) {
            player.keep(path.unwrap_or_else(|| player.path_to_keep()));
            self.dialog = Some(Dialog::Keeping(next));
        }
    }

    fn cancel_film(&mut self) {
        let cancel = |filming: Filming| {
            Job::spawn(move || {
                filming.cancel();
                Ok(())
            })
        };
        self.closing.extend(self.filming.take().map(cancel));
    }

    /// Puts the dialog back, unless it has been answered.
    fn show_dialog(&mut self, context: &Context, dialog: Dialog) {
        match dialog {
            #[cfg(not(target_family = "wasm"))]
            Dialog::Picking(mut picker) => match (picker.show(context), picker.purpose) {
                (None, _) => self.dialog = Some(Dialog::Picking(picker)),
                (Some(None), _) => {}
                (Some(Some(path)), Purpose::Open) => self.open_files(vec![path], None),
                (Some(Some(path)), Purpose::Keep) => self.keep(Some(path), None),
                (Some(Some(path)), Purpose::LoadView) => {
                    self.player.iter_mut().for_each(|it| it.load_view(path.clone(), None))
                }
            },
            Dialog::Link(report) => match dialogs::link(context, report.as_deref()) {
                None => self.dialog = Some(Dialog::Link(report)),
                Some(wants_page) => {
                    let requests =
                        self.player.as_mut().filter(|_| wants_page).map(|it| &mut it.requests);
                    requests.into_iter().for_each(|it| it.push(Request::Share(SharedAs::Page)));
                }
            },
            Dialog::CancelFilmAndQuit => {
                let text = "It will be cancelled if you quit now.";
                match dialogs::question(
                    context,
                    "A film is being made",
                    text,
                    &["Quit", "Go on filming"],
                ) {
                    None if self.filming.is_some() => self.dialog = Some(dialog),
                    Some(1) => {}
                    _ => {
                        self.cancel_film();
                        self.go_to(Destination::Quit);
                    }
                }
            }
            Dialog::KeepBeforeLeaving(destination) => {
                let Some(player) = &self.player else { return };
                match dialogs::keep(context, &player.title(), &player.path_to_keep()) {
                    None => self.dialog = Some(Dialog::KeepBeforeLeaving(destination)),
                    Some(0) => self.keep(None, Some(destination)),
                    Some(1) => self.leave_for(destination),
                    Some(_) => {}
                }
            }
            Dialog::Keeping(next) => match &self.player {
                Some(player) if player.is_being_kept() => {
                    dialogs::waiting(context, "Keeping the session");
                    self.dialog = Some(Dialog::Keeping(next));
                }
                // It has failed, and the scene says why.
                Some(player) if player.is_temporary() && !IS_IN_BROWSER => self.close_gallery(),
                _ => next.into_iter().for_each(|destination| self.leave_for(destination)),
            },
        }
    }
}
