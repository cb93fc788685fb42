//! The buttons that replace the whole matrix, and the matrices that there have been.

use egui::{Mesh, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use reprise_sim::analysis::life_matrix::mutated;

use super::matrix::color_of;
use super::theme::PLAY_HEAD_COLOR;
use crate::live::InputSender;
use crate::messages::Messages;
use crate::scene::scene_view::SceneView;
use crate::tools::life::{copy_matrix, generate_matrix, matrix_of, paste_matrix, set};

/// Two rows of them fit the panel.
const MAX_KEPT: usize = 18;
const THUMBNAIL_SIDE: f32 = 26.0;
/// A thumbnail shows only the first species of a larger matrix.
const MAX_CELLS_A_SIDE: usize = 13;

/// The matrices that the window has shown, in any take, from the oldest.
#[derive(Default)]
pub struct MatrixHistory {
    matrices: Vec<Vec<Vec<f64>>>,
    /// The cell in which the newest differs from the one before, if that is all.
    edited_cell: Option<usize>,
    mutations: u64,
}

impl MatrixHistory {
    pub fn note(&mut self, scene: &SceneView) {
        let Some(rows) = matrix_of(scene).filter(|rows| !self.matrices.contains(rows)) else {
            return;
        };
        let last = self.matrices.last().filter(|last| last.len() == rows.len());
        let pairs = last.into_iter().flatten().flatten().zip(rows.iter().flatten());
        let changed: Vec<usize> =
            pairs.enumerate().filter(|(_, (a, b))| a != b).map(|it| it.0).collect();
        let cell = if let [cell] = changed[..] { Some(cell) } else { None };
        // All the values that a dragged cell goes through are one change.
        if std::mem::replace(&mut self.edited_cell, cell) == cell && cell.is_some() {
            self.matrices.pop();
        }
        self.matrices.push(rows.clone());
        self.matrices.drain(..self.matrices.len().saturating_sub(MAX_KEPT));
    }
}

pub fn show(
    ui: &mut Ui,
    scene: &SceneView,
    inputs: &mut InputSender,
    messages: &mut Messages,
    history: &mut MatrixHistory,
) {
    let Some(rows) = matrix_of(scene) else { return };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (generator, label, hint) in [
            ("random", "Random (R)", "A random matrix"),
            ("symmetric", "Symmetric", "A random matrix in which each pair feels the same"),
            ("chains", "Chains", "Each species is drawn to itself and to its two neighbours"),
        ] {
            if ui.button(label).on_hover_text(hint).clicked() {
                generate_matrix(generator, scene, inputs, messages);
            }
        }
        if ui.button("Mutate").on_hover_text("Change every entry a little").clicked() {
            history.mutations += 1;
            let seed = scene.frame().time().to_bits() ^ history.mutations;
            inputs.act(set("life.matrix", mutated(rows, seed)));
        }
        if ui.button("Copy").on_hover_text("As a scenario has it (Ctrl+C)").clicked() {
            copy_matrix(scene, messages);
        }
        if ui.button("Paste").on_hover_text("From a scenario or a spreadsheet (Ctrl+V)").clicked() {
            match crate::IS_IN_BROWSER {
                true => messages.info("A browser gives its clipboard only to Ctrl+V"),
                false => paste_matrix(scene, inputs, messages),
            }
        }
    });
    let fitting: Vec<_> = history.matrices.iter().filter(|it| it.len() == rows.len()).collect();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = Vec2::splat(4.0);
        for &earlier in fitting.iter().filter(|_| fitting.len() > 1) {
            let (rect, response) =
                ui.allocate_exact_size(Vec2::splat(THUMBNAIL_SIDE), Sense::click());
            thumbnail(ui, rect, earlier);
            if earlier == rows {
                ui.painter().rect_stroke(
                    rect,
                    1.0,
                    Stroke::new(1.5, PLAY_HEAD_COLOR),
                    StrokeKind::Outside,
                );
            } else if response.on_hover_text("Bring this matrix back").clicked() {
                inputs.act(set("life.matrix", earlier.clone()));
            }
        }
    });
}

fn thumbnail(ui: &Ui, rect: Rect, rows: &[Vec<f64>]) {
    let (count, mut mesh) = (rows.len().min(MAX_CELLS_A_SIDE), Mesh::default());
    let side = rect.width() / count as f32;
    for (row, column) in (0..count).flat_map(|row| (0..count).map(move |column| (row, column))) {
        let cell = Rect::from_min_size(
            rect.min + vec2(column as f32, row as f32) * side,
            Vec2::splat(side),
        );
        mesh.add_colored_rect(cell, color_of(rows[row][column]).gamma_multiply(0.85));
    }
    ui.painter().add(mesh);
}
