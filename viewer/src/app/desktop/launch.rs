//! From the arguments to a window or an export.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use reprise_formats::link::{Link, is_link};
use reprise_formats::platform::{self, Instant, TempDir};
use reprise_formats::recording::check_not_input;
use reprise_formats::scenario::view::ViewChanges;
use reprise_sim::Machine;
use reprise_sim::session::Output;

use super::arguments::Arguments;
use super::dropped_files::{self, DroppedFiles};
use super::window;
use crate::app::main_loop;
use crate::app::opening::{Opening, is_scenario, new_session};
use crate::app::player::Player;
use crate::channel::channel;
use crate::error::{Error, Result};
use crate::job::{Job, block_on};
use crate::load::ScenarioSource;
use crate::state::ViewerState;
use crate::worker::time_limit;
use crate::{link, load, recent};

/// How long the window waits for the file to be read, so that it does not flash up for a bad one.
const WINDOW_DELAY: Duration = Duration::from_millis(150);

/// Where the display does not limit the frame rate, this does.
const SHORTEST_FRAME: Duration = Duration::from_millis(6);

/// The part of opening a scene that may write files, and so must not run unless there is a window.
type Start = Box<dyn FnOnce() -> Result<Player> + Send>;

impl Arguments {
    pub fn execute(self) -> Result<()> {
        let machine = self.machine.build()?;
        let Some(path) = self.file.clone() else {
            return open_window(self.size, || Ok(None), machine);
        };
        if let Some(link) = path.to_str().filter(|text| is_link(text) && !platform::exists(&path)) {
            return self.open_link(link.into(), machine);
        }
        let (is_export, is_scenario) = (self.is_export(), is_scenario(&path));
        if !is_scenario && (self.output.is_some() || !self.set.is_empty()) {
            return Err(Error::Message("-o and --set are for a scenario, in a .toml file".into()));
        }
        if is_scenario && self.other.is_some() {
            return Err(Error::Message(format!(
                "{} is a scenario, and only recordings are compared; make one with `sim run` first",
                path.display()
            )));
        }
        if is_scenario && (is_export || self.at.is_some()) {
            return self.export_scenario(&path);
        }
        if is_export {
            let state = self.open_recording(&path, &machine)?;
            return self.export(state);
        }
        let read = if is_scenario { Self::read_scenario } else { Self::read_recording };
        let (size, file, workers) = (self.size, path.clone(), machine.clone());
        show(path, size, machine, Job::spawn(move || read(self, &file, workers)))
    }

    fn open_link(self, link: String, machine: Machine) -> Result<()> {
        if !self.set.is_empty() || self.live {
            return Err(Error::Message(
                "--set and --live are not for a link; record it with -o first".into(),
            ));
        }
        // Before there is a window.
        Link::parse(&link).map_err(Error::Message)?;
        let output = self.output.clone().map(|path| Output::new(path).force(self.force));
        if let Some(output) = &output {
            check_not_input(&output.path, self.other.iter().chain(&self.view))?;
            output.probe()?;
        }
        if !self.is_export() {
            let (size, workers) = (self.size, machine.clone());
            let open = move |path: &Path, machine: &Machine| {
                let mut state = self.open_recording(path, machine)?;
                state.playback.timeline.is_playing = self.at.is_none();
                Ok(state)
            };
            return open_window(
                size,
                move || Ok(Some(Opening::of_link(link, output, &workers, open)?.required())),
                machine,
            );
        }
        let folder =
            TempDir::new().map_err(|error| Error::writing("a temporary file".as_ref(), error))?;
        let output = output.unwrap_or_else(|| Output::new(folder.path().join(Opening::LINK_FILE)));
        let ((_progress, port), path) = (channel(), output.path.clone());
        let verdict = block_on(link::replay(link, output, port, &machine))?;
        let mut state = self.open_recording(&path, &machine)?;
        verdict.report(&mut state.messages);
        self.export(state)
    }

    fn read_scenario(self, path: &Path, machine: Machine) -> Result<Start> {
        let (view, (scenario, files)) = (self.load_view()?, load::scenario_file(path, &self.set)?);
        let output = self
            .output
            .clone()
            .map_or_else(|| new_session(path), |path| Output::new(path).force(self.force));
        check_not_input(&output.path, files.iter().chain(&self.view))?;
        output.probe()?;
        let path = path.to_owned();
        Ok(Box::new(move || {
            let mut state = block_on(ViewerState::start_live(
                ScenarioSource::Parsed(scenario.into()),
                &output,
                &machine,
            ))
            .map_err(|error| error.in_scenario(&path))?;
            view.iter().for_each(|changes| state.change_view(changes));
            self.adjust(&mut state)?;
            recent::add(&path);
            Ok(Player::new(state))
        }))
    }

    fn read_recording(self, path: &Path, machine: Machine) -> Result<Start> {
        let mut state = self.open_recording(path, &machine)?;
        Ok(Box::new(move || {
            state.playback.timeline.is_playing = self.at.is_none();
            if self.live {
                state.live.continue_from_end(&mut state.playback);
            } else {
                state.warn_if_unfinished();
                state.start_review();
            }
            recent::add(state.playback.recording().path());
            Ok(Player::new(state))
        }))
    }

    fn open_recording(&self, path: &Path, machine: &Machine) -> Result<ViewerState> {
        let mut state = ViewerState::open(path, self.load_view()?.as_ref(), machine)?;
        self.other.as_ref().map_or(Ok(()), |other| state.compare_with(other))?;
        state.layout = self.compare.unwrap_or(state.layout);
        self.adjust(&mut state)?;
        Ok(state)
    }

    pub(super) fn load_view(&self) -> Result<Option<ViewChanges>> {
        self.view.as_deref().map(load::view).transpose()
    }

    fn adjust(&self, state: &mut ViewerState) -> Result<()> {
        if self.slice.is_some() && state.playback.recording().dimensions() != 4 {
            return Err(Error::Message("--slice is for a run in 4 dimensions".into()));
        }
        state.scene.view.slice = self.slice.or(state.scene.view.slice);
        state.playback.timeline.speed = self.speed.unwrap_or(state.playback.timeline.speed);
        if let Some(at) = self.at {
            let time = state.time_of(at)?;
            state.playback.timeline.seek(time);
        }
        Ok(())
    }
}

/// Opens the window, without waiting long for `reading`.
fn show(
    path: PathBuf,
    size: Option<[u32; 2]>,
    machine: Machine,
    reading: Job<Result<Start>>,
) -> Result<()> {
    let keep_waiting = time_limit(WINDOW_DELAY);
    while !reading.is_finished() && keep_waiting() {
        platform::sleep(Duration::from_millis(1));
    }
    let read: Box<dyn FnOnce() -> Result<Start> + Send> = if reading.is_finished() {
        let start = reading.wait()?;
        Box::new(|| Ok(start))
    } else {
        Box::new(|| reading.wait())
    };
    let unstarted = Rc::new(Cell::new(Some(read)));
    let read = Rc::clone(&unstarted);
    let opening = move || {
        Ok(read.take().map(|read| Opening::new(&path, None, async || read()?()).required()))
    };
    let outcome = open_window(size, opening, machine);
    // If there is no display and the file is bad too, the file is what to report.
    unstarted.take().map(|read| read()).transpose()?;
    outcome
}

/// `opening` is called only once there is a window.
fn open_window(
    size: Option<[u32; 2]>,
    opening: impl FnOnce() -> Result<Option<Opening>> + 'static,
    machine: Machine,
) -> Result<()> {
    window::open(size, dropped_files::first_title(), async move {
        let (mut dropped, mut last) = (DroppedFiles::listen(), Instant::now());
        main_loop::run(opening()?, machine, |navigator| {
            platform::sleep(SHORTEST_FRAME.saturating_sub(last.elapsed()));
            last = Instant::now();
            if let Some(paths) = dropped.take().filter(|_| !navigator.is_blocked()) {
                navigator.open_files(paths, None);
            }
        })
        .await
    })
}
