//! The side panel that makes a film.

use egui::{Button, Checkbox, ProgressBar, ScrollArea, Ui, vec2};
use egui_phosphor::regular as icons;
use reprise_formats::units::Dimension;

use super::widgets::{caption, main_button, toggle_button};
use super::{Request, UiContext};
use crate::annotations::Annotation;
use crate::export::film::FilmSettings;
use crate::text::short;

const SIZES: [([u32; 2], &str); 5] = [
    ([640, 360], "360p"),
    ([1280, 720], "720p"),
    ([1920, 1080], "1080p"),
    ([3840, 2160], "4K"),
    ([1080, 1080], "Square"),
];
/// A GIF times its frames in hundredths of a second, which these divide.
const GIF_RATES: [(f64, &str); 3] = [(10.0, "10"), (25.0, "25"), (50.0, "50")];
const VIDEO_RATES: [(f64, &str); 3] = [(24.0, "24"), (30.0, "30"), (60.0, "60")];

/// A film that the user has asked for.
#[derive(Clone, Debug)]
pub struct FilmOrder {
    pub extension: &'static str,
    pub size: [u32; 2],
    pub annotations: Vec<Annotation>,
    pub settings: FilmSettings,
}

pub struct FilmPanel(FilmOrder);

impl Default for FilmPanel {
    fn default() -> Self {
        let settings = FilmSettings { range: [0.0; 2], speed: 1.0, fps: 30.0, is_turntable: false };
        Self(FilmOrder { extension: "mp4", size: SIZES[1].0, annotations: Vec::new(), settings })
    }
}

impl FilmPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        let order = &mut self.0;
        ui.label(caption("File"));
        if options(ui, &mut order.extension, &[("mp4", "MP4 video"), ("gif", "GIF")]) {
            (order.size, order.settings.fps) = if order.extension == "gif" {
                (SIZES[0].0, GIF_RATES[1].0)
            } else {
                (SIZES[1].0, VIDEO_RATES[1].0)
            };
        }
        options(ui, &mut order.size, &SIZES);
        ui.horizontal(|ui| {
            options(
                ui,
                &mut order.settings.fps,
                if order.extension == "gif" { &GIF_RATES } else { &VIDEO_RATES },
            );
            ui.weak("frames a second");
        });
        ui.horizontal(|ui| {
            for (annotation, text) in [
                (Annotation::Legend, "Legend"),
                (Annotation::Labels, "Labels"),
                (Annotation::Time, "Time"),
            ] {
                let mut is_on = order.annotations.contains(&annotation);
                if ui.checkbox(&mut is_on, text).changed() {
                    order.annotations.retain(|&other| other != annotation);
                    order.annotations.extend(is_on.then_some(annotation));
                }
            }
        });
        ui.separator();
        ui.label(caption("Camera"));
        if !cx.scene.camera.is_flat {
            ui.checkbox(&mut order.settings.is_turntable, "Turntable: once round the scene");
        }
        key_frames(ui, cx);
        ui.separator();
        ui.label(caption("Length"));
        let can_start = length(ui, cx, &mut order.settings);
        ui.add_space(6.0);
        match cx.film_progress {
            Some([done, count]) => {
                let text = if done < count {
                    format!("Frame {done} of {count}")
                } else {
                    "Finishing".into()
                };
                ui.horizontal(|ui| {
                    let bar =
                        ProgressBar::new(done as f32 / count as f32).text(text).corner_radius(4);
                    ui.add(bar.desired_width(ui.available_width() - 70.0).desired_height(26.0));
                    let cancel = ui.add(Button::new("Cancel").min_size(vec2(62.0, 26.0)));
                    cx.requests.extend(cancel.clicked().then_some(Request::CancelFilm));
                });
            }
            None => {
                let button = main_button(format!("{}  Make the film", icons::FILM_STRIP));
                let start = ui.add_enabled_ui(can_start, |ui| {
                    ui.add_sized([ui.available_width(), 28.0], button)
                });
                cx.requests.extend(start.inner.clicked().then(|| Request::Film(order.clone())));
            }
        }
    }
}

/// Returns whether another has been chosen.
fn options<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    let before = *value;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for &(option, text) in options {
            if ui.add(toggle_button(text, *value == option)).clicked() {
                *value = option;
            }
        }
    });
    *value != before
}

fn key_frames(ui: &mut Ui, UiContext { scene, playback, messages, .. }: &mut UiContext) {
    let hint = "The camera will be as it is now, at this time";
    if ui.button(format!("{}  Add a key frame", icons::DIAMOND)).on_hover_text(hint).clicked()
        && !scene.add_key_frame()
    {
        messages.warn("the camera path has as many key frames as it can");
    }
    if scene.view.camera_path.is_empty() {
        ui.weak("Pause, set the camera and add one. Then do the same at another time.");
        return;
    }
    let (count, mut removed) = (scene.view.camera_path.len(), None);
    ScrollArea::vertical().max_height(96.0).auto_shrink([false, true]).show_rows(
        ui,
        20.0,
        count,
        |ui, rows| {
            for index in rows {
                let time = scene.view.camera_path[index].time;
                ui.horizontal(|ui| {
                    let text =
                        format!("t = {}", scene.view.units.value(short(time), Dimension::TIME));
                    let button = toggle_button(text, scene.frame().time() == time);
                    if ui.add(button.min_size(vec2(110.0, 0.0))).on_hover_text("Go there").clicked()
                    {
                        playback.timeline.stop_at(time);
                        scene.is_on_path = true;
                    }
                    if ui.button(icons::TRASH).on_hover_text("Remove this key frame").clicked() {
                        removed = Some(index);
                    }
                });
            }
        },
    );
    removed.map(|index| scene.view.camera_path.remove(index));
    ui.add(Checkbox::new(&mut scene.is_on_path, "Preview in the window"));
}

/// Takes the range and the speed from the timeline. Returns whether there is anything to film.
fn length(ui: &mut Ui, cx: &UiContext, settings: &mut FilmSettings) -> bool {
    let (timeline, units) = (&cx.playback.timeline, &cx.scene.view.units);
    let other = cx.comparison.as_ref().map(|other| other.playback.recording().end_time());
    let end = cx.playback.recording().end_time().min(other.unwrap_or(f64::INFINITY));
    let [from, to] = timeline.loop_range().unwrap_or([0.0, end]).map(|time| time.min(end));
    (settings.range, settings.speed) = ([from, to], timeline.speed);
    let what = if timeline.loop_range().is_some() { "The loop" } else { "The whole run" };
    ui.label(format!(
        "{what}, from {} to {}",
        short(from),
        units.value(short(to), Dimension::TIME)
    ));
    let count = settings.frame_count().filter(|_| from < to);
    ui.weak(match count {
        Some(count) => format!(
            "{:.1} s at the present speed. Shift-drag on the track to film a part.",
            count as f64 / settings.fps
        ),
        None if from < to => "That is too long at the present speed.".into(),
        None => "There is nothing to film yet.".into(),
    });
    count.is_some()
}
