//! Getting each plot's chart and present values from the workers.

use reprise_formats::scenario::view::{Choice, Plot};
use reprise_formats::snapshot::BodyId;
use reprise_sim::analysis::plots::{self, Chart, State};

use crate::history::plots::{
    HistoryWorker, InstantRequest, InstantWorker, history_worker, instant_worker,
};
use crate::ui::UiContext;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Plot(Plot),
    /// Between the two takes that are compared.
    Distance,
}

impl Subject {
    pub fn word(self) -> &'static str {
        if let Self::Plot(plot) = self { plot.word() } else { "distance" }
    }
}

/// A chart with the value of each series at the play head, or why there is none.
pub type Content = Result<(Chart, Option<Vec<f64>>), String>;

#[derive(Default)]
pub struct Charts {
    /// Each starts when its plot is first shown, and works only while it is.
    histories: Vec<(Plot, HistoryWorker)>,
    instant: Option<InstantWorker>,
    /// Those that have asked for the values of the play head since the frame began.
    wanted: Vec<Plot>,
}

impl Charts {
    pub fn start_frame(&mut self, cx: &UiContext) {
        let (frame, recording) = (cx.scene.frame(), cx.playback.recording());
        let plots = std::mem::take(&mut self.wanted);
        if !plots.is_empty() {
            let (recording, frame, selected) =
                (recording.clone(), frame.clone(), cx.scene.selected);
            let worker = self.instant.get_or_insert_with(|| instant_worker(cx.playback.machine()));
            worker.update(Some(InstantRequest { recording, frame, plots, selected }));
        }
    }

    /// Of the orbit that is plotted.
    pub fn primary(&self) -> Option<BodyId> {
        Some(self.instant.as_ref()?.latest()?.as_ref().ok()?.orbit.as_ref()?.1)
    }

    pub fn is_whole(&self, cx: &UiContext, subject: Subject) -> bool {
        match subject {
            Subject::Distance => cx.comparison.as_ref().is_none_or(|it| it.parting.is_whole()),
            Subject::Plot(plot) => {
                self.histories.iter().all(|(kind, it)| *kind != plot || it.is_whole())
            }
        }
    }

    pub fn content(&mut self, cx: &UiContext, subject: Subject) -> Content {
        const WAITING: &str = "...";
        let (frame, selected, timeline) =
            (cx.scene.frame(), cx.scene.selected, &cx.playback.timeline);
        let Subject::Plot(plot) = subject else {
            let other = cx.comparison.as_ref().ok_or("No take is being compared")?;
            let chart = other.parting.latest().ok_or(WAITING)?.distance.clone();
            let last = |it: &plots::Series| {
                it.points.iter().rfind(|it| it[0] <= timeline.time()).map(|it| it[1])
            };
            let values = chart.series.iter().map(last).collect();
            return Ok((chart, values));
        };
        let dimensions = frame.bodies.dimensions;
        let lacks_body =
            (plots::is_of_body(plot) && selected.is_none()).then_some("No body is selected");
        plots::why_not(plot, &frame.rules, dimensions).or(lacks_body).map_or(Ok(()), Err)?;
        let is_of_instant =
            matches!(plot, Plot::Speeds | Plot::Orbit | Plot::Temperature | Plot::Pressure);
        if is_of_instant && !self.wanted.contains(&plot) {
            self.wanted.push(plot);
        }
        let instant =
            self.instant.as_ref().and_then(InstantWorker::latest).filter(|_| is_of_instant);
        let instant = instant.map(|it| it.as_ref().map_err(ToString::to_string)).transpose()?;
        let values = match plot {
            Plot::Speeds => {
                return Ok((instant.ok_or(WAITING)?.speeds.clone().ok_or("Nothing moves")?, None));
            }
            Plot::Orbit => {
                let orbit = instant.ok_or(WAITING)?.orbit.as_ref();
                return Ok((orbit.ok_or("This body goes round no other")?.0.clone(), None));
            }
            Plot::Temperature => instant.and_then(|it| it.temperatures.clone()),
            Plot::Pressure => instant.and_then(|it| it.pressures.clone()),
            _ => {
                let (bodies, accelerations) =
                    (Some(&*frame.bodies), frame.accelerations.as_ref().map(|it| &it[..]));
                let state = State {
                    dimensions,
                    bodies,
                    accelerations,
                    stats: frame.stats,
                    earlier_stats: None,
                    selected,
                };
                plots::readings(plot, &state, frame.rules.species.len())
            }
        };
        let index =
            self.histories.iter().position(|(kind, _)| *kind == plot).unwrap_or_else(|| {
                self.histories.push((plot, history_worker(plot, cx.playback.machine())));
                self.histories.len() - 1
            });
        let (worker, body) =
            (&mut self.histories[index].1, selected.filter(|_| plots::is_of_body(plot)));
        worker.update((cx.playback.recording().clone(), body, timeline.zoomed()));
        worker.error().map_or(Ok(()), |error| Err(error.to_string()))?;
        let (chart, _) = worker.latest().filter(|(_, of)| *of == body).ok_or(WAITING)?;
        Ok((chart.clone(), values))
    }
}
