//! Walls that cannot be, and OBJ files as programs save them.

use crate::support::wall_scene::cube;
use crate::support::{start, try_start};

#[track_caller]
fn assert_refused(text: &str, words: &str) {
    let message = try_start(text).err().expect(text).to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_broken_mesh_is_refused_with_its_line() {
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    for (rest, words) in [
        ("", "has no faces"),
        ("f 1 2", "data:4: a face needs three corners"),
        ("f 1 2 7", "a face names a vertex that the file does not have"),
        ("f 1 2 0", "a face names a vertex that the file does not have"),
        ("f 1 2 x", "data:4: a face needs whole numbers"),
        ("v 1 2\nf 1 2 3", "data:4: a vertex needs three numbers"),
        ("v 1,5 2 3\nf 1 2 3", "data:4: a vertex needs three numbers"),
        ("v nan 0 0\nf 1 2 4", "data:5: the face has a corner that is not between"),
        ("v 2 0 0\nf 1 2 3\nf 1 2 4", "data:6: the face is flat"),
        ("f 1 2 2", "data:4: the face is flat"),
        ("f 1 2 3\nl 1 2", "data:5: a wall takes only faces"),
    ] {
        assert_refused(&format!("[[wall]]\ndata = '''{corners}{rest}'''"), words);
    }
}

#[test]
fn a_wall_of_an_impossible_shape_is_refused() {
    for (dimensions, wall, words) in [
        (3, "points = [[0, 0, 0], [1, 1, 1], [2, 2, 2]]", "the polygon is flat"),
        (3, "points = [[0, 0, 0], [1, 0, 0], [1, 1, 0.5], [0, 1, 0]]", "must lie in one plane"),
        (3, "points = [[0, 0, 0], [2, 0, 0], [0.5, 0.5, 0], [0, 2, 0]]", "convex"),
        (3, "points = [[0, 0, 0], [1, 1, 0], [1, 0, 0], [0, 1, 0]]", "convex"),
        (3, "path = 'missing.obj'", "missing.obj"),
        (3, "scale = 2", "needs points"),
        (2, "points = [[0, 0]]", "2 points or more"),
        (2, "points = [[0, 0], [0, 0]]", "the same as the point before it"),
        (2, "path = 'a.obj'", "in 2D a wall has points"),
        (4, "points = [[0, 0], [1, 1]]", "needs 2 or 3 dimensions"),
    ] {
        assert_refused(&format!("dimensions = {dimensions}\n[[wall]]\n{wall}"), words);
    }
}

#[test]
fn a_body_that_starts_in_a_wall_is_refused_by_name() {
    let wall = "dimensions = 2\nwall = [{ name = 'gate', points = [[0, -1], [0, 1]] }]";
    for body in ["position = [0.2, 0], radius = 0.5", "position = [0, 0.5]"] {
        let text = format!("{wall}\nbody = [{{ name = 'ball', {body} }}]");
        assert_refused(&text, "\"ball\"");
        assert_refused(&text, "starts in wall \"gate\"");
    }
}

#[test]
fn a_mesh_is_the_same_however_it_was_saved() {
    let (clean, folder) = (cube(1), tempfile::tempdir().unwrap());
    let with_normals = clean.replace("f -4 -3 -2", "vt 0 0\nvn 0 0 1\nf -4/1/1 -3/1/1 -2/1/1");
    let variants = [
        clean.clone(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\t").to_uppercase(),
        format!("\u{feff}# A cube\nmtllib none.mtl\no cube\n\n{}", clean.replace('\n', " # x\n\n")),
        clean.replace("f -4 -3 -2\nf -4 -2 -1", "usemtl a\ns off\ng side\nf -4 -3 -2 -1"),
        with_normals,
    ];
    let hashes = variants.map(|text| {
        let path = folder.path().join("my cube.obj");
        std::fs::write(&path, text).unwrap();
        let mut run = start(&format!(
            "wall = [{{ path = {:?} }}]\nbody = [{{ velocity = [1, 0.3, 0.7], radius = 0.1 }}]",
            path.display().to_string()
        ));
        run.advance(9.0).unwrap();
        assert!(run.snapshot().bounces[0] > 10);
        run.state_hash()
    });
    assert!(hashes.iter().all(|&hash| hash == hashes[0]), "{hashes:?}");
}
