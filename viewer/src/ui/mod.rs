//! The panels around the scene.

pub mod dialogs;
mod events;
#[cfg(not(target_family = "wasm"))]
pub mod file_picker;
pub mod film;
pub mod gallery;
mod help;
mod inspector;
mod lanes;
mod look;
mod matrix;
mod matrix_tools;
mod on_scene;
mod plots;
mod rules;
mod side;
mod species;
pub mod status;
mod strips;
mod takes;
pub mod theme;
mod tool_bar;
mod top_bar;
mod track;
mod transport;
mod walls;
mod widgets;

use std::sync::atomic::{AtomicU64, Ordering};

use egui::{Context, Rect, ScrollArea, SidePanel, TopBottomPanel, Ui};
use reprise_formats::scenario::view::Plot;
use reprise_sim::Machine;
use reprise_sim::analysis::plots::Chart;
use reprise_sim::analysis::timeline_summary::{TimelineSummary, summarize};
use theme::panel_frame;

use crate::comparison::{Comparison, Layout};
use crate::export::obj::Style;
use crate::link::Verdict;
use crate::live::Live;
use crate::messages::Messages;
use crate::playback::Playback;
use crate::playback::revision::RecordingRevision;
use crate::render::layers::Layers;
use crate::scene::scene_view::SceneView;
use crate::takes::Takes;
use crate::tools::Tools;
use crate::worker::BackgroundValue;

const SIDE_WIDTH: f32 = 294.0;
/// A narrower window starts without the side panel, and has it below the scene. 1280 pixels at 200%
/// are enough.
const NARROW: f32 = 640.0;

/// What a button or a key asks of the application.
#[derive(Clone, Debug)]
pub enum Request {
    Obj(Style),
    Screenshot,
    SaveView,
    LoadView,
    SaveScenario {
        has_current_bodies: bool,
    },
    /// With a word for the name of its file.
    SaveChart(&'static str, Chart),
    SaveHistory(Plot),
    Film(film::FilmOrder),
    CancelFilm,
    Share(SharedAs),
    /// What there is to say of the link that was copied, or None if it would be too long.
    ReportLink(Option<String>),
    Keep,
    KeepAs,
    Gallery,
    Open,
    PlayAgain,
}

#[derive(Clone, Copy, Debug)]
pub enum SharedAs {
    Link,
    /// One HTML file.
    Page,
    /// The recording itself.
    #[cfg(target_family = "wasm")]
    Download,
}

/// What the panels read and change.
pub struct UiContext<'a> {
    pub scene: &'a mut SceneView,
    pub playback: &'a mut Playback,
    pub messages: &'a mut Messages,
    pub live: &'a mut Live,
    pub takes: &'a mut Takes,
    pub comparison: Option<&'a mut Comparison>,
    pub layout: &'a mut Layout,
    pub tools: &'a mut Tools,
    pub layers: &'a Layers,
    pub requests: &'a mut Vec<Request>,
    /// The size of the session, while that is temporary.
    pub temporary_bytes: Option<u64>,
    /// The frames that are done and all of them, while a film is being made.
    pub film_progress: Option<[u64; 2]>,
    /// If the run came from a link.
    pub verdict: Option<Verdict>,
}

/// What the side panel holds.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Side {
    Settings,
    Film,
}

type SummaryWorker = BackgroundValue<(RecordingRevision, [f64; 2]), TimelineSummary>;

pub struct Panels {
    pub are_shown: bool,
    pub has_help: bool,
    pub frame_rate: status::FrameRate,
    /// egui remembers by id which sections are open, and each scene has its own.
    id: u64,
    /// Once the view or the user has chosen.
    side: Option<Option<Side>>,
    tool_bar: tool_bar::ToolBar,
    sections: side::Sections,
    film: film::FilmPanel,
    summary: SummaryWorker,
}

fn summary_worker() -> SummaryWorker {
    BackgroundValue::new(|(recording, range): (RecordingRevision, _)| {
        summarize(recording.reader(), range)
    })
}

impl Panels {
    pub fn new(scene: &SceneView, machine: &Machine) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            are_shown: true,
            has_help: false,
            frame_rate: status::FrameRate::default(),
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            side: scene.view.panels.as_ref().is_some_and(Vec::is_empty).then_some(None),
            tool_bar: tool_bar::ToolBar::new(scene),
            sections: side::Sections::new(scene, machine),
            film: film::FilmPanel::default(),
            summary: summary_worker(),
        }
    }

    pub fn reset_workers(&mut self, machine: &Machine) {
        self.summary = summary_worker();
        self.sections.reset_workers(machine);
    }

    /// Returns the part of the window that is left for the scene.
    pub fn show(&mut self, context: &Context, cx: &mut UiContext) -> Rect {
        self.sections.matrices.note(cx.scene);
        if self.are_shown {
            self.sections.plots.start_frame(cx);
            self.bars(context, cx);
            self.sections.plots.show_enlarged(context, cx);
        }
        strips::show(context, cx, self.are_shown);
        status::warnings(context, cx.messages);
        let area = context.available_rect();
        on_scene::show(context, area, cx, self.are_shown);
        help::show(context, &mut self.has_help);
        area
    }

    fn bars(&mut self, context: &Context, cx: &mut UiContext) {
        let screen = context.screen_rect().size();
        let usual = (screen.x >= NARROW).then_some(Side::Settings);
        let before = self.side.unwrap_or(usual);
        let mut side = before;
        let top = TopBottomPanel::top("top").exact_height(top_bar::HEIGHT).frame(panel_frame(6, 0));
        top.show(context, |ui| top_bar::show(ui, cx, &mut side, &mut self.has_help));
        if side != before {
            self.side = Some(side);
        }
        let status = TopBottomPanel::bottom("status").exact_height(status::HEIGHT);
        status
            .frame(panel_frame(10, 0))
            .show_separator_line(false)
            .show(context, |ui| status::show(ui, cx, &self.frame_rate));
        self.summary
            .update(Some((cx.playback.recording().clone(), cx.playback.timeline.visible())));
        let mut frame = panel_frame(10, 5);
        frame.inner_margin.bottom = 0;
        TopBottomPanel::bottom("time").frame(frame).show(context, |ui| {
            transport::show(ui, cx);
            let marks = track::Marks {
                summary: self.summary.latest(),
                parting: cx.comparison.as_ref().and_then(|other| other.parting.latest()?.time),
                key_frames: &cx.scene.view.camera_path,
            };
            track::show(ui, &mut cx.playback.timeline, marks);
            lanes::show(ui, cx);
        });
        let content = |panels: &mut Self, ui: &mut Ui, cx: &mut UiContext, side| {
            ui.push_id((panels.id, side), |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    panel_frame(11, 8).show(ui, |ui| match side {
                        Side::Settings => panels.sections.show(ui, cx),
                        Side::Film => panels.film.show(ui, cx),
                    })
                })
            });
        };
        let is_upright = screen.x < NARROW.min(screen.y);
        if let Some(side) = side.filter(|_| is_upright) {
            let panel = TopBottomPanel::bottom("sheet")
                .exact_height(0.45 * context.available_rect().height());
            panel.frame(panel_frame(0, 0)).show(context, |ui| content(self, ui, cx, side));
        }
        let tools = SidePanel::left("tools").resizable(false).exact_width(tool_bar::WIDTH);
        tools.frame(panel_frame(5, 6)).show(context, |ui| self.tool_bar.show(ui, cx));
        if let Some(side) = side.filter(|_| !is_upright) {
            let panel = SidePanel::right("side").resizable(false).exact_width(SIDE_WIDTH);
            panel.frame(panel_frame(0, 0)).show(context, |ui| content(self, ui, cx, side));
        }
    }
}
