//! The web page: its canvas, and the files and links that the browser brings.
#![allow(unsafe_code, reason = "exports have no safe form")]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use macroquad::Window;
use macroquad::miniquad::conf::{Platform, WebGLVersion};
use macroquad::window::Conf;
use reprise_formats::limits::MAX_BROWSER_BYTES;
use reprise_formats::platform::{self, File, Instant};
use reprise_sim::Machine;
use reprise_sim::session::{Output, Session};

use super::main_loop;
use super::navigation::{Destination, Navigator};
use super::opening::Source;
use super::player::Player;
use crate::browser::blobs::download;
use crate::browser::{script, tasks};
use crate::error::{Error, Result};
use crate::temporary::TemporaryFolder;
use crate::text::file_size;
use crate::{isolate, load, messages};

/// Files that came together.
struct Upload {
    folder: TemporaryFolder,
    paths: Vec<PathBuf>,
}

enum Arrival {
    Files(Upload),
    View(Upload),
    Link(String),
    Failure(Error),
}

thread_local! {
    /// The one that the script is reading.
    static UPLOAD: RefCell<Option<Result<Upload>>> = const { RefCell::new(None) };
    static ARRIVALS: RefCell<VecDeque<Arrival>> = const { RefCell::new(VecDeque::new()) };
}

pub fn main() {
    let platform = Platform { webgl_version: WebGLVersion::WebGL2, ..Platform::default() };
    Window::from_config(Conf { high_dpi: true, platform, ..Conf::default() }, async {
        // After the window has opened, which sets a panic hook of its own.
        script::connect();
        if let Err(error) = main_loop::run(None, Machine::on_demand(None), before_frame).await {
            script::fail(&error.to_string());
        }
    });
}

fn before_frame(navigator: &mut Navigator) {
    tasks::take_turns();
    script::set_unsaved(navigator.player.as_ref().is_some_and(Player::has_unkept_gestures));
    if navigator.is_blocked() {
        return;
    }
    match ARRIVALS.with_borrow_mut(VecDeque::pop_front) {
        Some(Arrival::Files(Upload { folder, paths })) => navigator.open_files(paths, Some(folder)),
        Some(Arrival::View(Upload { folder, mut paths })) => {
            if let Some((player, path)) = navigator.player.as_mut().zip(paths.pop()) {
                player.load_view(path, Some(folder));
            }
        }
        Some(Arrival::Link(link)) => navigator.go_to(Destination::Scene(Source::Link(link))),
        Some(Arrival::Failure(error)) => navigator.warn(error),
        None => {}
    }
}

fn arrive(arrival: Arrival) {
    ARRIVALS.with_borrow_mut(|arrivals| arrivals.push_back(arrival));
}

#[unsafe(no_mangle)]
extern "C" fn reprise_open_link() {
    arrive(Arrival::Link(script::pop_text()));
}

#[unsafe(no_mangle)]
extern "C" fn reprise_warn() {
    UPLOAD.set(None);
    arrive(Arrival::Failure(Error::Message(script::pop_text())));
}

/// Returns whether files of this many bytes together are worth reading.
#[unsafe(no_mangle)]
extern "C" fn reprise_begin_files(bytes: f64) -> bool {
    let upload = if bytes > MAX_BROWSER_BYTES as f64 {
        let size = file_size(bytes as u64);
        Err(Error::Message(format!("cannot open {size}: {}", platform::out_of_room())))
    } else {
        TemporaryFolder::create().map(|folder| Upload { folder, paths: Vec::new() })
    };
    let is_begun = upload.is_ok();
    UPLOAD.set(Some(upload));
    is_begun
}

/// Takes a name, for a file that is empty so far.
#[unsafe(no_mangle)]
extern "C" fn reprise_add_file() {
    let name = PathBuf::from(script::pop_text());
    change_upload(|Upload { folder, paths }| {
        let path = folder.path().join(name.file_name().unwrap_or("file".as_ref()));
        if paths.contains(&path) {
            return Err(Error::Message(format!("two of the files are called {}", name.display())));
        }
        File::create(&path).map_err(|error| Error::writing(&path, error))?;
        paths.push(path);
        Ok(())
    });
}

/// Takes more bytes of that file.
#[unsafe(no_mangle)]
extern "C" fn reprise_extend_file() {
    let bytes = script::pop_bytes();
    change_upload(|upload| {
        let Some(path) = upload.paths.last() else { return Ok(()) };
        let append =
            |mut file: File| file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&bytes));
        File::open(path).and_then(append).map_err(|error| Error::writing(path, error))
    });
}

fn change_upload(change: impl FnOnce(&mut Upload) -> Result<()>) {
    let changed = |mut upload| change(&mut upload).map(|()| upload);
    UPLOAD.set(UPLOAD.take().map(|upload| upload.and_then(changed)));
}

#[unsafe(no_mangle)]
extern "C" fn reprise_open_files(is_view: bool) {
    let arrival = if is_view { Arrival::View } else { Arrival::Files };
    UPLOAD
        .take()
        .into_iter()
        .for_each(|upload| arrive(upload.map_or_else(Arrival::Failure, arrival)));
}

/// Runs the first of the files to its end, as `sim run` does, and downloads the recording. The
/// checks and the benchmark call this.
#[unsafe(no_mangle)]
extern "C" fn reprise_record_files() {
    let upload = UPLOAD.take();
    let record = async move || {
        let Upload { folder, paths } =
            upload.ok_or(Error::Message("there are no files".into()))??;
        let (scenario, output) =
            (paths.first().cloned().unwrap_or_default(), folder.path().join("run.bin"));
        let machine = Machine::on_demand(None);
        let seconds = isolate::call(
            |(from, to), machine| timed_run(&from, &to, machine),
            (scenario, output.clone()),
            &machine,
        )
        .await?;
        messages::log(&format!("Recorded in {seconds} s"));
        download(&output, u64::MAX).await.map_err(|error| Error::writing(&output, error))
    };
    tasks::spawn(async { record().await.unwrap_or_else(|error| arrive(Arrival::Failure(error))) });
}

fn timed_run(scenario: &Path, output: &Path, machine: &Machine) -> Result<f64> {
    let start = Instant::now();
    Session::start(&load::scenario_file(scenario, &[])?.0, &Output::new(output), machine)?
        .run(&mut ())?;
    Ok(start.elapsed().as_secs_f64())
}
