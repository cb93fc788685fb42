//! The generators of the life matrix.

use reprise_formats::scenario::{Life, Matrix, Rules};

use crate::math::Random;

/// Replaces a generator by its rows.
pub(crate) fn generate(rules: &mut Rules, random: &mut Random) {
    let species = rules.species.len();
    let Some(Life { matrix, .. }) = &mut rules.life else { return };
    let mut rows = vec![vec![0.0; species]; species];
    match matrix {
        Matrix::Rows(_) => return,
        Matrix::Random | Matrix::Symmetric => {
            for newest in 0..species {
                draw_row_and_column(&mut rows, newest, *matrix == Matrix::Symmetric, random);
            }
        }
        // Each species attracts itself strongly and its two neighbours in the list weakly, and
        // repels the rest.
        Matrix::Chains => {
            for (row, entries) in rows.iter_mut().enumerate() {
                entries.fill(-1.0);
                entries[(row + 1) % species] = 0.2;
                entries[(row + species - 1) % species] = 0.2;
                entries[row] = 1.0;
            }
        }
    }
    *matrix = Matrix::Rows(rows);
}

/// Gives a species that was just added random attractions. A symmetric matrix stays so.
pub(crate) fn draw_newest(rules: &mut Rules, random: &mut Random) {
    if let Some(Life { matrix: Matrix::Rows(rows), .. }) = &mut rules.life {
        let newest = rows.len() - 1;
        let is_symmetric =
            newest > 1 && (0..newest).all(|a| (0..a).all(|b| rows[a][b] == rows[b][a]));
        draw_row_and_column(rows, newest, is_symmetric, random);
    }
}

/// Draws the entries between one species and those up to it, so that listing one more species
/// leaves the attractions of the others as they were.
fn draw_row_and_column(
    rows: &mut [Vec<f64>],
    species: usize,
    is_symmetric: bool,
    random: &mut Random,
) {
    for other in 0..=species {
        let [out, back] = [random.between(-1.0, 1.0), random.between(-1.0, 1.0)];
        rows[species][other] = out;
        rows[other][species] = if is_symmetric { out } else { back };
    }
}
