//! Variations on a matrix of particle life.

use crate::math::{Key, Purpose, Random, greater};

/// The most that a mutation adds to an entry or takes from it.
const MUTATION: f64 = 0.2;

/// The matrix with every entry changed a little, in hundredths. A symmetric one stays so, and an
/// entry does not leave the range from -1 to 1.
pub fn mutated(rows: &[Vec<f64>], seed: u64) -> Vec<Vec<f64>> {
    let mut random = Random::new(Key::Input { seed, serial: 0 }, Purpose::Matrix);
    let pairs = || (0..rows.len()).flat_map(|a| (0..rows.len()).map(move |b| (a, b)));
    let is_symmetric = pairs().all(|(a, b)| rows[a][b] == rows[b][a]);
    let mut changed = rows.to_vec();
    for (a, b) in pairs() {
        let (old, limit) = (rows[a][b], greater(1.0, rows[a][b].abs()));
        let new = ((old + random.between(-MUTATION, MUTATION)) * 100.0).round() / 100.0;
        changed[a][b] =
            if is_symmetric && b < a { changed[b][a] } else { new.clamp(-limit, limit) };
    }
    changed
}
