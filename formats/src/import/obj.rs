//! Triangle meshes, from Wavefront OBJ and from the text that a scenario stores.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use tobj::{LoadError, LoadOptions};

use super::text;
use crate::limits::{MAX_FACES, MAX_MAGNITUDE, MAX_MESH_FILE_BYTES};
use crate::mesh::{Mesh, Vertex, triangulate};

pub(crate) fn load(path: &Path) -> Result<Mesh, String> {
    parse(&text::read_file(path, MAX_MESH_FILE_BYTES)?, &path.display().to_string())
}

/// Reads the faces of an OBJ file. An error starts with `origin`, and the line if it has one.
pub(crate) fn parse(text: &str, origin: &str) -> Result<Mesh, String> {
    // Only shapes matter to a wall. The other lines are left empty, which keeps their numbers.
    let (mut shapes, mut face_lines) = (String::new(), Vec::new());
    for (number, line) in text::lines(text) {
        let line = line.split('#').next().unwrap_or_default().to_ascii_lowercase();
        let mut words = line.split_whitespace();
        match words.next() {
            Some("v") => shapes += &line,
            Some("f") if words.count() >= 3 => {
                face_lines.push(number);
                shapes += &line;
            }
            Some("f") => return Err(format!("{origin}:{number}: a face needs three corners")),
            Some("l" | "p" | "curv" | "surf") => {
                return Err(format!(
                    "{origin}:{number}: a wall takes only faces, not lines, points or curves"
                ));
            }
            _ => {}
        }
        if face_lines.len() > MAX_FACES {
            return Err(too_many(origin));
        }
        shapes.push('\n');
    }
    let mut unread = shapes.as_bytes();
    let no_materials = |_: &Path| Err(LoadError::OpenFileFailed);
    let loaded = tobj::load_obj_buf(&mut unread, &LoadOptions::default(), no_materials);
    let (models, _) = loaded.map_err(|error| {
        let line = text::line_at(&shapes, shapes.len() - unread.len()) - 1;
        match error {
            LoadError::FaceVertexOutOfBounds => {
                format!("{origin}: a face names a vertex that the file does not have")
            }
            LoadError::FaceParseError => format!("{origin}:{line}: a face needs whole numbers"),
            _ => format!("{origin}:{line}: a vertex needs three numbers"),
        }
    })?;

    let (mut triangles, mut face_lines) = (Vec::new(), face_lines.into_iter());
    for tobj::Mesh { positions, indices, face_arities, .. } in models.iter().map(|it| &it.mesh) {
        let mut corners = indices.iter().map(|&index| positions.as_chunks().0[index as usize]);
        // The list of arities is empty if all are 3.
        for arity in face_arities.iter().copied().chain(std::iter::repeat(3)) {
            let polygon: Vec<Vertex> = corners.by_ref().take(arity as usize).collect();
            if polygon.is_empty() {
                break;
            }
            let line = face_lines.next().unwrap_or_default();
            let refusal = |predicate| format!("{origin}:{line}: the face {predicate}");
            if !polygon.as_flattened().iter().all(|x| x.abs() <= MAX_MAGNITUDE) {
                return Err(refusal("has a corner that is not between -1e100 and 1e100"));
            }
            triangles.extend(triangulate(&polygon).map_err(refusal)?);
        }
    }
    match triangles.len() {
        0 => Err(format!("{origin} has no faces; is it a Wavefront OBJ file?")),
        count if count > MAX_FACES => Err(too_many(origin)),
        _ => Ok(Mesh::new(triangles)),
    }
}

fn too_many(origin: &str) -> String {
    format!("{origin} has more than the limit of {MAX_FACES} triangles")
}

/// OBJ text with the digits that read back to the same bits.
pub(crate) fn to_stored(mesh: &Mesh) -> String {
    let (mut numbers, mut vertices, mut faces) = (BTreeMap::new(), String::new(), String::new());
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|[x, y, z]| {
            let next = numbers.len() + 1;
            *numbers.entry([x, y, z].map(f64::to_bits)).or_insert_with(|| {
                writeln!(vertices, "v {x:?} {y:?} {z:?}").expect("writing to memory cannot fail");
                next
            })
        });
        writeln!(faces, "f {a} {b} {c}").expect("writing to memory cannot fail");
    }
    vertices + &faces
}

/// Reads what [`to_stored`] wrote, and nothing else.
pub(crate) fn from_stored(text: &str) -> Option<Mesh> {
    let (mut vertices, mut triangles) = (Vec::<Vertex>::new(), Vec::new());
    for line in text.lines() {
        let mut words = line.split(' ');
        let (kind, [a, b, c]) = (words.next()?, [words.next()?, words.next()?, words.next()?]);
        let coordinate = |word: &str| word.parse().ok().filter(|x: &f64| x.abs() <= MAX_MAGNITUDE);
        let corner =
            |word: &str| vertices.get(word.parse::<usize>().ok()?.checked_sub(1)?).copied();
        match (kind, words.next()) {
            ("v", None) => vertices.push([coordinate(a)?, coordinate(b)?, coordinate(c)?]),
            ("f", None) => triangles.push([corner(a)?, corner(b)?, corner(c)?]),
            _ => return None,
        }
    }
    (1..=MAX_FACES).contains(&triangles.len()).then(|| Mesh::new(triangles))
}
