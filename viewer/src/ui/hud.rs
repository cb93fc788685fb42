//! What is written over the scene: names, the legend, the score and messages.

use egui_macroquad::egui::{
    self, Align2, Color32, Context, FontId, Painter, Rect, Shape, pos2, vec2,
};
use reprise_formats::scenario::view::{Choice, ColorBy, Tool};
use reprise_formats::units::Dimension;

use super::widgets::{backdrop, capitalised, rgb, short};
use super::{Request, UiContext, menu, readouts};
use crate::messages::Messages;
use crate::scene::colors::{Palette, foreground, ramp};
use crate::scene::scene_view::SceneView;
use crate::tools::cue::Game;

const MARGIN: f32 = 12.0;
const MAX_LABELS: usize = 200;
const MAX_IN_LEGEND: usize = 16;

pub fn show(context: &Context, area: Rect, cx: &mut UiContext) {
    let scene = &*cx.scene;
    let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(area);
    let [red, green, blue, _] = foreground(scene.view.sky, 255);
    let color = Color32::from_rgb(red, green, blue);
    if scene.view.labels {
        names(&painter, scene, color);
    }
    legend(&painter, area, scene, &cx.layers.palette, color);
    readouts::arrow_scales(&painter, scene, color);
    readouts::measurement(&painter, scene, cx.tools.measured);
    readouts::take_names(&painter, area, cx);
    let hint = match scene.view.tool {
        _ if scene.camera.is_flying => "Flying: W A S D, Space, Shift and the mouse. Tab ends it.",
        Tool::Select => "",
        tool => menu::tool_hint(tool),
    };
    let hint = painter.layout(
        hint.into(),
        FontId::proportional(12.0),
        color.gamma_multiply(0.7),
        (0.22 * area.width()).max(140.0),
    );
    if !hint.is_empty() {
        let rect = Align2::LEFT_BOTTOM
            .anchor_size(area.left_bottom() + vec2(MARGIN, -MARGIN), hint.size());
        painter.add(backdrop(rect, scene));
        painter.galley(rect.min, hint, color);
    }
    if scene.view.tool == Tool::Cue {
        score(context, &painter, area, cx, color);
    }
    messages(context, area, cx.messages);
}

fn names(painter: &Painter, scene: &SceneView, color: Color32) {
    let mut taken: Vec<Rect> = Vec::new();
    let named =
        scene.frame().names.iter().filter_map(|(&id, name)| Some((name, scene.ball_of(id)?)));
    for (name, ball) in named.take(MAX_LABELS) {
        let Some(place) = scene.camera.project(ball.center) else { continue };
        let offset = (0.75 * ball.radius / scene.camera.units_per_point(ball.center)) as f32 + 4.0;
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(12.0), color);
        let rect = Align2::LEFT_BOTTOM
            .anchor_size(pos2(place.x as f32 + offset, place.y as f32 - offset), text.size());
        if !taken.iter().any(|other| other.intersects(rect)) {
            taken.push(rect);
            painter.galley(rect.min, text, color);
        }
    }
}

fn legend(painter: &Painter, area: Rect, scene: &SceneView, palette: &Palette, color: Color32) {
    let corner = area.left_top() + vec2(MARGIN, MARGIN);
    let (behind, mut covered) = (painter.add(Shape::Noop), Rect::from_min_max(corner, corner));
    let mut write = |offset, align, text: &str| {
        covered = covered.union(painter.text(
            corner + offset,
            align,
            text,
            FontId::proportional(12.0),
            color,
        ));
    };
    match palette {
        Palette::Species(colors) if colors.len() > 1 => {
            // In particle life, a species is removed by removing its bodies.
            let (rules, counts) = (
                &scene.frame().rules,
                scene.frame().rules.life.as_ref().map(|_| scene.frame().species_counts()),
            );
            let present = rules
                .species
                .iter()
                .enumerate()
                .filter(|(index, _)| counts.as_ref().is_none_or(|it| it[*index] > 0));
            for (line, (_, species)) in present.take(MAX_IN_LEGEND).enumerate() {
                let y = 6.0 + 17.0 * line as f32;
                painter.circle_filled(corner + vec2(5.0, y), 5.0, rgb(species.color));
                let points = if species.points == 0.0 {
                    String::new()
                } else {
                    format!("  {:+}", species.points)
                };
                write(vec2(16.0, y), Align2::LEFT_CENTER, &format!("{}{points}", species.name));
            }
        }
        Palette::Scale(scale) => {
            let suffix = if scale.is_logarithmic { " (log)" } else { "" };
            let dimension = match scale.by {
                ColorBy::Speed => Dimension::VELOCITY,
                ColorBy::Mass => Dimension::MASS,
                _ => Dimension::NUMBER,
            };
            let heading = scene.view.units.heading(&capitalised(scale.by.word()), dimension);
            write(vec2(0.0, 0.0), Align2::LEFT_TOP, &(heading + suffix));
            for step in 0..60 {
                let slice =
                    Rect::from_min_size(corner + vec2(2.0 * step as f32, 18.0), vec2(2.5, 9.0));
                painter.rect_filled(slice, 0.0, rgb(ramp(step as f32 / 59.0)));
            }
            write(vec2(0.0, 30.0), Align2::LEFT_TOP, &short(scale.low));
            write(vec2(120.0, 30.0), Align2::RIGHT_TOP, &short(scale.high));
        }
        _ => return,
    }
    painter.set(behind, backdrop(covered, scene));
}

fn score(context: &Context, painter: &Painter, area: Rect, cx: &mut UiContext, color: Color32) {
    let game = Game::of(cx.scene, cx.playback.recording());
    let corner = area.right_top() + vec2(-MARGIN, MARGIN);
    painter.text(
        corner,
        Align2::RIGHT_TOP,
        format!("Score {}", game.score),
        FontId::proportional(24.0),
        color,
    );
    let status = match cx.tools.cue.power {
        Some(power) => format!("Power {:.0}%", 100.0 * power),
        None if game.can_shoot => "Your shot".into(),
        None => "Rolling".into(),
    };
    let lines = format!("Shots {}\nBalls left {}\n{status}", game.shots, game.balls_left);
    painter.text(
        corner + vec2(0.0, 32.0),
        Align2::RIGHT_TOP,
        lines,
        FontId::proportional(14.0),
        color,
    );
    if game.balls_left == 0 && cx.scene.initial_count() > 1 {
        let window = egui::Window::new("Table cleared").collapsible(false).resizable(false);
        window.pivot(Align2::CENTER_CENTER).fixed_pos(area.center()).show(context, |ui| {
            ui.heading(format!("{} points in {} shots", game.score, game.shots));
            cx.requests.extend(ui.button("Play again").clicked().then_some(Request::PlayAgain));
        });
        cx.messages.info_once(format!("Table cleared: {} points", game.score));
    }
}

pub fn messages(context: &Context, area: Rect, messages: &Messages) {
    let painter =
        context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, "messages".into()));
    let mut bottom = area.bottom() - MARGIN;
    for message in messages.current() {
        let fill = if message.is_warning {
            Color32::from_rgb(120, 52, 36)
        } else {
            Color32::from_rgb(38, 48, 74)
        };
        let text = painter.layout(
            message.text.clone(),
            FontId::proportional(13.0),
            Color32::WHITE,
            0.8 * area.width(),
        );
        let rect =
            Align2::CENTER_BOTTOM.anchor_size(pos2(area.center().x, bottom - 5.0), text.size());
        painter.rect_filled(rect.expand2(vec2(9.0, 5.0)), 5.0, fill);
        painter.galley(rect.min, text, Color32::WHITE);
        bottom = rect.top() - 10.0;
    }
}
