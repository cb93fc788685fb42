//! Giving the run so far to somebody else: as a link, a page or a recording.

use super::Player;
use crate::app::file_jobs::Outcome;
use crate::clipboard;
use crate::export::page::{Page, Presentation};
use crate::link::{self, NO_ADDRESS, Verdict};
use crate::playback::revision::RecordingRevision;
use crate::text::file_size;
use crate::ui::{Request, SharedAs};

#[derive(Default)]
pub(super) struct Sharing {
    /// These wait for the engine to complete its recording.
    pub waiting: Vec<SharedAs>,
    /// Whether the user has acted since the run was last downloaded or copied as a link.
    pub has_new_gestures: bool,
    /// If the run came from a link.
    pub verdict: Option<Verdict>,
}

impl Player {
    pub fn with_verdict(mut self, verdict: Verdict) -> Self {
        self.sharing.verdict = Some(verdict);
        self
    }

    pub(super) fn share(&mut self, form: SharedAs) {
        self.tools.end_gesture(&mut self.state.live.inputs(&mut self.state.playback));
        self.sharing.waiting.push(form);
    }

    pub(super) fn update_sharing(&mut self) {
        let Self { state, sharing, .. } = self;
        sharing.has_new_gestures |= state.live.take_new_gesture();
        if !sharing.waiting.is_empty()
            && let Some(recording) = state.live.whole_recording(&state.playback)
        {
            for form in std::mem::take(&mut sharing.waiting) {
                self.start_sharing(form, recording.clone());
            }
        }
    }

    fn start_sharing(&mut self, form: SharedAs, recording: RecordingRevision) {
        let path = recording.path().to_owned();
        // A link may yet turn out too long, and a page too large.
        self.sharing.has_new_gestures &= matches!(form, SharedAs::Link | SharedAs::Page);
        match form {
            SharedAs::Link => {
                let (view, machine) =
                    (self.state.current_view(), self.state.playback.machine().clone());
                self.file_jobs.start(async move || {
                    link::fragment(recording, &view, &machine).await.map(Outcome::Linked)
                });
            }
            SharedAs::Page => {
                let mut recordings = self.state.recordings();
                recordings[0] = recording;
                let presentation = Presentation::of(&self.state, None);
                self.file_jobs.save(&path, ["page", "html"], async move |path| {
                    Page::own()?.write_recordings(&path, &recordings, &presentation)
                });
            }
            #[cfg(target_family = "wasm")]
            SharedAs::Download => self.file_jobs.start(async move || {
                match crate::browser::blobs::download(&path, recording.byte_count()).await {
                    Ok(()) => Ok(Outcome::Saved(path)),
                    Err(error) => Err(crate::error::Error::writing(&path, error)),
                }
            }),
        }
    }

    pub(super) fn copy_link(&mut self, fragment: Option<String>) {
        let Some(fragment) = fragment else {
            self.state.messages.info("This run is too long for a link");
            return self.requests.push(Request::ReportLink(None));
        };
        #[cfg(target_family = "wasm")]
        let address = crate::browser::script::address();
        #[cfg(not(target_family = "wasm"))]
        let address = None::<String>;
        let reach = if address.as_ref().is_some_and(|it| it.starts_with("http")) {
            "Whoever opens it replays this run exactly, and can fork it."
        } else {
            "This viewer has no address on the web, so its reader pastes the link into a Reprise of their own. That replays this run exactly."
        };
        let link = format!("{}{fragment}", address.as_deref().unwrap_or(NO_ADDRESS));
        let size = file_size((link.len() as u64).max(1000));
        self.requests.push(Request::ReportLink(Some(format!("It has {size}. {reach}"))));
        clipboard::copy(link);
        self.sharing.has_new_gestures = false;
    }
}
