//! Fewer points for a curve, with none of its peaks lost.

/// The first and the last point, and the lowest and the highest of each of `bins` equal stretches
/// of x, which must ascend.
pub fn thinned(points: &[[f64; 2]], bins: usize) -> Vec<[f64; 2]> {
    let [first, inner @ .., last] = points else { return points.to_vec() };
    if inner.len() <= 2 * bins {
        return points.to_vec();
    }
    let per_unit = bins as f64 / (last[0] - first[0]);
    let bin_of = |point: &[f64; 2]| ((point[0] - first[0]) * per_unit) as usize;
    let mut kept = vec![*first];
    for bin in inner.chunk_by(|a, b| bin_of(a) == bin_of(b)) {
        let by_height = |&a: &usize, &b: &usize| bin[a][1].total_cmp(&bin[b][1]);
        let [low, high] = [(0..bin.len()).min_by(by_height), (0..bin.len()).max_by(by_height)];
        let later = low.max(high).filter(|_| low != high);
        kept.extend([low.min(high), later].into_iter().flatten().map(|index| bin[index]));
    }
    kept.push(*last);
    kept
}
