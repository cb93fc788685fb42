//! What is written over the scene: names, the legend, the score and messages.

use egui_macroquad::egui::{
    self, Align2, Color32, Context, FontId, Painter, Rect, Shape, pos2, vec2,
};
use reprise_formats::scenario::view::{Choice, Tool};

use super::widgets::{capitalised, rgb, short};
use super::{Request, UiContext, menu};
use crate::messages::Messages;
use crate::scene::colors::{Palette, foreground, is_light, ramp};
use crate::state::ViewerState;
use crate::tools::cue::Game;

const MARGIN: f32 = 12.0;
const MAX_LABELS: usize = 200;
const MAX_IN_LEGEND: usize = 16;

pub fn show(context: &Context, scene: Rect, cx: &mut UiContext) {
    let state = &*cx.state;
    let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(scene);
    let [red, green, blue, _] = foreground(state.view.sky, 255);
    let color = Color32::from_rgb(red, green, blue);
    if state.view.labels {
        names(&painter, state, color);
    }
    legend(&painter, scene, state, &cx.layers.palette, color);
    let hint = match state.view.tool {
        _ if state.camera.is_flying => "Flying: W A S D, Space, Shift and the mouse. Tab ends it.",
        Tool::Select => "",
        tool => menu::tool_hint(tool),
    };
    let hint = painter.layout(
        hint.into(),
        FontId::proportional(12.0),
        color.gamma_multiply(0.7),
        (0.22 * scene.width()).max(140.0),
    );
    if !hint.is_empty() {
        let rect = Align2::LEFT_BOTTOM
            .anchor_size(scene.left_bottom() + vec2(MARGIN, -MARGIN), hint.size());
        painter.add(backdrop(rect, state));
        painter.galley(rect.min, hint, color);
    }
    if state.view.tool == Tool::Cue {
        score(context, &painter, scene, cx, color);
    }
    messages(context, scene, &cx.state.messages);
}

/// Keeps text readable over bodies.
fn backdrop(rect: Rect, state: &ViewerState) -> Shape {
    let fill = if is_light(state.view.sky) {
        Color32::from_white_alpha(170)
    } else {
        Color32::from_rgba_unmultiplied(10, 12, 20, 200)
    };
    Shape::rect_filled(rect.expand(5.0), 4.0, fill)
}

fn names(painter: &Painter, state: &ViewerState, color: Color32) {
    let mut taken: Vec<Rect> = Vec::new();
    let named = state.frame.names.iter().filter_map(|(&id, name)| Some((name, state.ball_of(id)?)));
    for (name, ball) in named.take(MAX_LABELS) {
        let Some(place) = state.camera.project(ball.center) else { continue };
        let offset = (0.75 * ball.radius / state.camera.units_per_point(ball.center)) as f32 + 4.0;
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(12.0), color);
        let rect = Align2::LEFT_BOTTOM
            .anchor_size(pos2(place.x as f32 + offset, place.y as f32 - offset), text.size());
        if !taken.iter().any(|other| other.intersects(rect)) {
            taken.push(rect);
            painter.galley(rect.min, text, color);
        }
    }
}

fn legend(painter: &Painter, scene: Rect, state: &ViewerState, palette: &Palette, color: Color32) {
    let corner = scene.left_top() + vec2(MARGIN, MARGIN);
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
            for (line, species) in state.frame.rules.species.iter().take(MAX_IN_LEGEND).enumerate()
            {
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
            write(vec2(0.0, 0.0), Align2::LEFT_TOP, &(capitalised(scale.by.word()) + suffix));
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
    painter.set(behind, backdrop(covered, state));
}

fn score(context: &Context, painter: &Painter, scene: Rect, cx: &mut UiContext, color: Color32) {
    let game = Game::of(cx.state);
    let corner = scene.right_top() + vec2(-MARGIN, MARGIN);
    painter.text(
        corner,
        Align2::RIGHT_TOP,
        format!("Score {}", game.score),
        FontId::proportional(24.0),
        color,
    );
    let state = match cx.tools.cue.power {
        Some(power) => format!("Power {:.0}%", 100.0 * power),
        None if game.can_shoot => "Your shot".into(),
        None => "Rolling".into(),
    };
    let lines = format!("Shots {}\nBalls left {}\n{state}", game.shots, game.balls_left);
    painter.text(
        corner + vec2(0.0, 32.0),
        Align2::RIGHT_TOP,
        lines,
        FontId::proportional(14.0),
        color,
    );
    if game.balls_left == 0 && cx.state.initial_count > 1 {
        let window = egui::Window::new("Table cleared").collapsible(false).resizable(false);
        window.pivot(Align2::CENTER_CENTER).fixed_pos(scene.center()).show(context, |ui| {
            ui.heading(format!("{} points in {} shots", game.score, game.shots));
            cx.requests.extend(ui.button("Play again").clicked().then_some(Request::PlayAgain));
        });
        cx.state.messages.info_once(format!("Table cleared: {} points", game.score));
    }
}

pub fn messages(context: &Context, scene: Rect, messages: &Messages) {
    let painter =
        context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, "messages".into()));
    let mut bottom = scene.bottom() - MARGIN;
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
            0.8 * scene.width(),
        );
        let rect =
            Align2::CENTER_BOTTOM.anchor_size(pos2(scene.center().x, bottom - 5.0), text.size());
        painter.rect_filled(rect.expand2(vec2(9.0, 5.0)), 5.0, fill);
        painter.galley(rect.min, text, Color32::WHITE);
        bottom = rect.top() - 10.0;
    }
}
