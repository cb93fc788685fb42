//! The faces of a scene's walls, with each shared edge and corner listed once.

use reprise_formats::scenario::MeshWall;

use super::Vector;
use super::face::{Face, Feature, PARALLEL, across};

/// In the order of the walls, and of their segments or triangles.
pub(crate) fn faces_of<const D: usize>(walls: &[MeshWall]) -> Vec<Face<D>> {
    let mut faces = Vec::new();
    for (number, wall) in (0..).zip(walls) {
        let pieces = wall.segments().into_iter().map(|[a, b]| [a, b, b]).chain(wall.triangles());
        // Adding zero makes -0 the same corner as 0.
        let corner = |vertex: [f64; 3]| Vector::from_fn(|axis| vertex[axis % 3] + 0.0);
        faces.extend(pieces.map(|corners| Face::new(corners.map(corner), number)));
    }
    let place = |&(face, corner): &(usize, usize)| faces[face].corners[corner].0.map(f64::to_bits);
    let mut corners: Vec<_> =
        (0..faces.len()).flat_map(|face| (0..D).map(move |corner| (face, corner))).collect();
    corners.sort_by_cached_key(place);
    let (mut vertices, mut owners) = (vec![[0; 3]; faces.len()], Vec::new());
    for shared in corners.chunk_by(|a, b| place(a) == place(b)) {
        shared.iter().for_each(|&(face, corner)| vertices[face][corner] = owners.len());
        owners.push(shared[0]);
    }

    // A border runs from a corner to the next. That of a segment is the corner alone.
    let ends = |&(face, corner): &(usize, usize)| {
        let [from, to] = [corner, (corner + D - 2) % 3].map(|corner| vertices[face][corner]);
        [from.min(to), from.max(to)]
    };
    corners.sort_by_cached_key(|border| (ends(border), *border));
    for shared in corners.chunk_by(|a, b| ends(a) == ends(b)) {
        if matches!(*shared, [a, b] if is_seam(&faces, a, b)) {
            continue;
        }
        let (face, corner) = shared[0];
        if D == 3 {
            faces[face].features |= 1 << Feature::edge(corner).0;
        }
        for (face, corner) in ends(&shared[0]).map(|vertex| owners[vertex]) {
            faces[face].features |= 1 << Feature::corner(corner).0;
        }
    }
    faces
}

/// Whether one face goes on in the plane of the other, beyond the border that they share.
fn is_seam<const D: usize>(faces: &[Face<D>], a: (usize, usize), b: (usize, usize)) -> bool {
    let inward = |(face, corner): (usize, usize)| {
        let at = |step: usize| faces[face].corners[(corner + step) % D];
        let side = at(1) - at(0);
        if D == 2 { side } else { across(at(2) - at(0), side / side.norm()) }
    };
    across(faces[a.0].normal, faces[b.0].normal).norm() <= PARALLEL
        && inward(a).dot(inward(b)) < 0.0
}
