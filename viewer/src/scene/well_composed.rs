//! Making a sampled solid well composed: no two parts of it, or of the space around it,
//! touch only along an edge or at a corner. Its surface net is then a manifold.

/// A sample that is added to the solid lies this far inside it, so that its surface hardly grows.
const BARELY_INSIDE: f32 = -0.01;

/// Adds samples to the solid, which is where `field` is negative. It never outgrows its bounding
/// box, so an empty margin of two samples stays empty.
pub fn repair(field: &mut [f32], [width, height, _]: [usize; 3]) {
    let offsets: [usize; 8] =
        std::array::from_fn(|it| (it & 1) + (it >> 1 & 1) * width + (it >> 2) * width * height);
    let to_fill: [Option<usize>; 256] = std::array::from_fn(corner_to_fill);
    let corner_of = |field: &[f32], cell: usize| {
        let is_inside = |corner: usize| usize::from(field[cell + offsets[corner]] < 0.0) << corner;
        to_fill[(0..8).map(is_inside).sum::<usize>()]
    };
    let mut cells: Vec<usize> =
        (0..field.len() - offsets[7]).filter(|&cell| corner_of(field, cell).is_some()).collect();
    while let Some(cell) = cells.pop() {
        if let Some(corner) = corner_of(field, cell) {
            let sample = cell + offsets[corner];
            field[sample] = BARELY_INSIDE;
            cells.extend(offsets.map(|offset| sample - offset));
        }
    }
}

/// For a cell with these corners inside, one that mends it. Bit `axis` of a corner is its side.
fn corner_to_fill(inside: usize) -> Option<usize> {
    let has = |corner: usize| inside >> corner & 1 == 1;
    (0..8).filter(|&corner| !has(corner)).find(|&corner| {
        let is_checkered =
            |[a, b]: [usize; 2]| has(corner ^ a) && has(corner ^ b) && !has(corner ^ a ^ b);
        let ends = |corner: usize| 1 << corner | 1 << (corner ^ 7);
        [[1, 2], [2, 4], [4, 1]].into_iter().any(is_checkered)
            || inside == 255 ^ ends(corner)
            || inside == ends(corner ^ 1)
    })
}
