//! A film that is being made beside the window's scene, from a copy of that.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::Result;
use crate::export::film::Film;
use crate::export::image::OffscreenView;
use crate::export::video::Encoder;
use crate::job::Job;
use crate::paths::unused_path;
use crate::render::Renderer;
use crate::state::ViewerState;
use crate::ui::film::FilmOrder;
use crate::worker::time_limit;

/// How long the film has in each frame of the window.
const TIME_SLICE: Duration = Duration::from_millis(60);

pub struct Filming {
    path: PathBuf,
    stage: Stage,
    progress: [u64; 2],
}

enum Stage {
    Opening(Job<Result<Film>>),
    Rendering(Box<Film>),
    Finishing(Encoder),
}

pub enum Step {
    GoesOn(Filming),
    Saved(PathBuf),
}

impl Filming {
    /// Into a new file in the working directory.
    pub fn start(state: &ViewerState, order: FilmOrder) -> Self {
        let (recording, machine) =
            (state.playback.recording().path().to_owned(), state.playback.machine().clone());
        let (other, layout) =
            (state.comparison.as_ref().map(|it| it.path().to_owned()), state.layout);
        let (view, camera) = (state.scene.view.clone(), state.scene.camera);
        let path = unused_path(
            recording.file_name().unwrap_or_default().as_ref(),
            "film",
            order.extension,
        );
        let (progress, target) = ([0, order.settings.frame_count().unwrap_or(1)], path.clone());
        let job = Job::spawn(move || {
            Encoder::probe()?;
            let mut copy = ViewerState::open(&recording, None, &machine)?;
            other.map_or(Ok(()), |other| copy.compare_with(&other))?;
            (copy.scene.view, copy.scene.camera, copy.layout) = (view, camera, layout);
            Film::start(
                OffscreenView::new(copy, order.size, order.annotations),
                &target,
                order.settings,
            )
        });
        Self { path, stage: Stage::Opening(job), progress }
    }

    /// The frames that are done, and all of them.
    pub fn progress(&self) -> [u64; 2] {
        self.progress
    }

    pub fn advance(mut self, renderer: &mut Renderer) -> Result<Step> {
        self.stage = match self.stage {
            Stage::Opening(job) if job.is_finished() => Stage::Rendering(job.wait()?.into()),
            Stage::Opening(job) => Stage::Opening(job),
            Stage::Rendering(mut film) => {
                let outcome = film.advance(renderer, time_limit(TIME_SLICE));
                self.progress = film.progress();
                match outcome {
                    Ok(false) => Stage::Rendering(film),
                    Ok(true) => Stage::Finishing(film.into_encoder()),
                    Err(error) => return Err(error).inspect_err(|_| film.into_encoder().cancel()),
                }
            }
            Stage::Finishing(mut encoder) => match encoder.close() {
                true => return encoder.finish().map(|()| Step::Saved(self.path)),
                false => Stage::Finishing(encoder),
            },
        };
        Ok(Step::GoesOn(self))
    }

    /// Waits until ffmpeg has stopped, and its file is gone.
    pub fn cancel(self) {
        match self.stage {
            Stage::Opening(job) => {
                job.wait().into_iter().for_each(|film| film.into_encoder().cancel())
            }
            Stage::Rendering(film) => film.into_encoder().cancel(),
            Stage::Finishing(encoder) => encoder.cancel(),
        }
    }
}
