//! The files that are saved from a scene, or loaded into it.

use std::path::PathBuf;

use reprise_formats::scenario::view::{Choice, MeshMode};

use super::Player;
use crate::app::file_jobs::Outcome;
use crate::error::Result;
use crate::export::{image, obj, plot, settings};
use crate::isolate;
use crate::render::Renderer;
use crate::temporary::TemporaryFolder;
use crate::tools::pointer_force;
use crate::ui::Request;

impl Player {
    /// Handles the requests that concern only this scene.
    pub fn handle(
        &mut self,
        request: Request,
        renderer: &mut Renderer,
        pixels_per_point: f64,
    ) -> Result<()> {
        let Self { state, file_jobs, .. } = self;
        let (name, frame, view) =
            (state.playback.recording().path(), state.scene.frame().clone(), state.current_view());
        let machine = state.playback.machine().clone();
        match request {
            Request::Obj(style) => {
                let (projection, has_forces) =
                    (state.scene.projection(), view.mesh == MeshMode::Forces);
                file_jobs.save(name, ["snapshot", "obj"], async move |path| {
                    isolate::call(
                        |(path, frame, projection, style, has_forces), _| {
                            obj::write(&path, &frame, &projection, style, has_forces)
                        },
                        (path, frame, projection, style, has_forces),
                        &machine,
                    )
                    .await
                });
            }
            Request::Screenshot => {
                renderer.render(&state.pictures(&self.layers), pixels_per_point.max(2.0));
                let size = (renderer.size() * pixels_per_point).round().as_uvec2();
                let size = size.to_array().map(|side| side.max(1));
                let pixels = renderer.pixels(size)?;
                file_jobs.save(name, ["screenshot", "png"], async move |path| {
                    image::write_png(&path, size, &pixels)
                });
            }
            Request::SaveView => file_jobs
                .save(name, ["view", "toml"], async move |path| settings::write_view(&path, &view)),
            Request::SaveScenario { has_current_bodies } => {
                let recording = state.playback.recording().clone();
                let frame = pointer_force::without_force(&state.scene, recording.scenario());
                file_jobs.save(name, ["scenario", "toml"], async move |path| {
                    settings::write_scenario(&path, &recording, &frame, &view, has_current_bodies)
                });
            }
            Request::SaveChart(label, chart) => {
                file_jobs.save(name, [label, "csv"], async move |path| {
                    plot::write_chart(&path, &chart, &view.units)
                })
            }
            Request::SaveHistory(kind) => {
                let recording = state.playback.recording().clone();
                let choice = (state.scene.selected, state.playback.timeline.zoomed());
                file_jobs.save(name, [kind.word(), "csv"], async move |path| {
                    isolate::call(
                        |(path, recording, kind, choice, units), machine| {
                            plot::write_history(&path, &recording, kind, choice, &units, machine)
                        },
                        (path, recording, kind, choice, view.units),
                        &machine,
                    )
                    .await
                });
            }
            Request::Share(form) => self.share(form),
            _ => {}
        }
        Ok(())
    }

    pub fn load_view(&mut self, path: PathBuf, folder: Option<TemporaryFolder>) {
        self.file_jobs.load_view(path, folder);
    }

    pub(super) fn report(&mut self, outcome: Result<Outcome>) {
        match outcome {
            Ok(Outcome::Done) => {}
            Ok(Outcome::Saved(path)) => {
                self.state.messages.info(format!("Saved {}", path.display()))
            }
            Ok(Outcome::LoadedView(changes)) => self.state.change_view(&changes),
            Ok(Outcome::Linked(fragment)) => self.copy_link(fragment),
            Err(error) => self.state.messages.warn(error),
        }
    }
}
