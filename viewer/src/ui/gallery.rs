//! The first screen: the starters, and the ways to the user's own files.

use std::path::PathBuf;

use egui::text::LayoutJob;
use egui::{
    Align, Button, ColorImage, Context, CornerRadius, CursorIcon, FontId, Image, Label, Layout,
    Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, TextureHandle, Ui, vec2,
};
use egui_phosphor::regular as icons;
use reprise_sim::starters::Starter;

use super::theme::{
    ACCENT_TEXT, BACKGROUND, CONTROL, OUTLINE, PANEL, RADIUS, STRONG_TEXT, TEXT, WARNING_COLOR,
    WEAK_TEXT, panel_frame,
};
use super::widgets::{caption, main_button};
use crate::gallery::{self, Card, UserFiles};
use crate::job::{Job, take_finished};
use crate::temporary::Leftover;
use crate::text::{ago, file_size};

const SIDE_WIDTH: f32 = 204.0;
const MIN_CARD_WIDTH: f32 = 172.0;
/// A phone has two narrower cards in a row.
const TWO_COLUMNS: f32 = 320.0;
const GAP: f32 = 14.0;
const PICTURE_ASPECT: f32 = 1.6;
/// A narrower card has four lines of text, and not three.
const WIDE_CARD: f32 = 190.0;

pub enum Choice {
    Starter(&'static Starter),
    File(PathBuf),
    Browse,
    Recover(Leftover),
    Discard(Leftover),
    Back,
}

pub struct Gallery {
    cards: Vec<(Card, Option<TextureHandle>)>,
    loading: Option<Job<Vec<Card>>>,
    files: UserFiles,
    finding: Option<Job<UserFiles>>,
    /// The one whose Discard has been clicked once.
    to_discard: Option<Leftover>,
}

impl Gallery {
    pub fn load() -> Self {
        let (cards, files, to_discard) = Default::default();
        let (loading, finding) =
            (Some(Job::spawn(gallery::cards)), Some(Job::spawn(UserFiles::find)));
        Self { cards, loading, files, finding, to_discard }
    }

    /// Looks for the user's files again.
    pub fn refresh(&mut self) {
        self.finding = Some(Job::spawn(UserFiles::find));
    }

    /// `scene` is the name of the one that is open behind it.
    pub fn show(&mut self, context: &Context, scene: Option<&str>) -> Option<Choice> {
        take_finished(&mut self.finding).into_iter().for_each(|files| self.files = files);
        for mut card in take_finished(&mut self.loading).into_iter().flatten() {
            let image =
                card.picture.take().map(|(size, pixels)| ColorImage::from_rgb(size, &pixels));
            let texture =
                image.map(|it| context.load_texture(card.starter.name, it, Default::default()));
            self.cards.push((card, texture));
        }
        let mut choice = None;
        let is_narrow =
            context.screen_rect().width() < SIDE_WIDTH + 2.0 * (MIN_CARD_WIDTH + GAP) + 40.0;
        if !is_narrow {
            let side = egui::SidePanel::left("files").resizable(false).exact_width(SIDE_WIDTH);
            side.frame(panel_frame(16, 16)).show(context, |ui| {
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.side(ui, scene, &mut choice))
            });
        }
        egui::CentralPanel::default().frame(egui::Frame::new().fill(BACKGROUND)).show(
            context,
            |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    if is_narrow {
                        panel_frame(16, 12).show(ui, |ui| self.side(ui, scene, &mut choice));
                    }
                    egui::Frame::new()
                        .inner_margin(if is_narrow { 12 } else { 20 })
                        .show(ui, |ui| self.starters(ui, &mut choice))
                })
            },
        );
        choice
    }

    fn side(&mut self, ui: &mut Ui, scene: Option<&str>, choice: &mut Option<Choice>) {
        ui.label(RichText::new("Reprise").size(28.0).color(STRONG_TEXT));
        ui.colored_label(WEAK_TEXT, "Play with physics, and have any instant of it again.");
        ui.add_space(12.0);
        let size = [ui.available_width(), 30.0];
        let open = ui.add_sized(size, main_button(format!("{}  Open a file…", icons::FOLDER_OPEN)));
        if open.on_hover_text("A recording or a scenario (Ctrl+O)").clicked() {
            *choice = Some(Choice::Browse);
        }
        ui.vertical_centered(|ui| {
            ui.label(RichText::new("or drop one here, or paste a link").size(11.5).color(WEAK_TEXT))
        });
        if let Some(name) = scene {
            ui.add_space(6.0);
            let back = Button::new(format!("{}  {name}", icons::ARROW_LEFT)).truncate();
            if ui.add_sized(size, back).on_hover_text("Back to the scene (Esc)").clicked() {
                *choice = Some(Choice::Back);
            }
        }
        if !self.files.leftovers.is_empty() {
            ui.add_space(14.0);
            ui.label(caption("Interrupted sessions").color(WARNING_COLOR));
        }
        for leftover in &self.files.leftovers {
            ui.add(Label::new(&leftover.name).truncate());
            ui.label(
                RichText::new(format!("{}, {}", file_size(leftover.bytes), ago(leftover.age)))
                    .small()
                    .weak(),
            );
            ui.horizontal(|ui| {
                if ui.button("Recover").clicked() {
                    *choice = Some(Choice::Recover(leftover.clone()));
                }
                let is_asked = self.to_discard.as_ref() == Some(leftover);
                if ui.button(if is_asked { "For good?" } else { "Discard" }).clicked() {
                    self.to_discard = (!is_asked).then(|| leftover.clone());
                    *choice = is_asked.then(|| Choice::Discard(leftover.clone()));
                }
            });
            ui.add_space(4.0);
        }
        if crate::IS_IN_BROWSER {
            return;
        }
        ui.add_space(14.0);
        ui.label(caption("Recent"));
        if self.files.recent.is_empty() {
            ui.colored_label(WEAK_TEXT, "Files that you open or keep will be here.");
        }
        ui.visuals_mut().widgets.inactive.weak_bg_fill = PANEL;
        ui.with_layout(Layout::top_down_justified(Align::LEFT), |ui| {
            for path in &self.files.recent {
                let name = path.file_name().unwrap_or_default().display().to_string();
                if ui
                    .add(Button::new(name).truncate())
                    .on_hover_text(path.display().to_string())
                    .clicked()
                {
                    *choice = Some(Choice::File(path.clone()));
                }
            }
        });
    }

    fn starters(&self, ui: &mut Ui, choice: &mut Option<Choice>) {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        let columns = ((ui.available_width() + GAP) / (MIN_CARD_WIDTH + GAP))
            .floor()
            .clamp(if ui.available_width() < TWO_COLUMNS { 1.0 } else { 2.0 }, 8.0);
        let width = ((ui.available_width() + GAP) / columns - GAP).floor();
        for group in self.cards.chunk_by(|a, b| a.0.group == b.0.group) {
            ui.label(RichText::new(group[0].0.group).heading().color(STRONG_TEXT));
            ui.add_space(-5.0);
            for row in group.chunks(columns as usize) {
                ui.horizontal(|ui| {
                    for (content, texture) in row {
                        if card(ui, content, texture.as_ref(), width) {
                            *choice = Some(Choice::Starter(content.starter));
                        }
                    }
                });
            }
            ui.add_space(6.0);
        }
    }
}

/// Returns whether it was clicked. Under the pointer, it says what to try in place of what it is.
fn card(ui: &mut Ui, card: &Card, texture: Option<&TextureHandle>, width: f32) -> bool {
    let lines = if width < WIDE_CARD { 4 } else { 3 };
    let picture = vec2(width, (width / PICTURE_ASPECT).round());
    let (rect, response) =
        ui.allocate_exact_size(picture + vec2(0.0, 40.0 + 13.0 * lines as f32), Sense::click());
    let (painter, radius, is_hovered) = (ui.painter(), RADIUS + 3, response.hovered());
    painter.rect_filled(rect, radius, if is_hovered { CONTROL } else { PANEL });
    if let Some(texture) = texture {
        let corners = CornerRadius { nw: radius, ne: radius, sw: 0, se: 0 };
        Image::new(texture)
            .corner_radius(corners)
            .paint_at(ui, Rect::from_min_size(rect.min, picture));
    }
    let outline =
        if is_hovered { Stroke::new(1.5, ACCENT_TEXT) } else { Stroke::new(1.0, OUTLINE) };
    painter.rect_stroke(rect, radius, outline, StrokeKind::Inside);
    let about = match card.caption.as_ref().filter(|_| is_hovered) {
        Some(caption) => (format!("Try this: {caption}"), TEXT),
        None => (card.starter.summary().into(), WEAK_TEXT),
    };
    for ((text, color), size, rows, y) in
        [((card.title.clone(), STRONG_TEXT), 14.0, 1, 8.0), (about, 11.5, lines, 29.0)]
    {
        let mut job = LayoutJob::simple(text, FontId::proportional(size), color, width - 20.0);
        job.wrap.max_rows = rows;
        painter.galley(rect.min + vec2(10.0, picture.y + y), painter.layout_job(job), color);
    }
    response.on_hover_cursor(CursorIcon::PointingHand).clicked()
}
