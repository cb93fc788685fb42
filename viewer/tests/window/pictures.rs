use crate::ROLL;
use crate::desktop::{Desktop, is_magenta};

#[test]
fn a_screenshot_has_the_ball_where_it_is_and_as_large() {
    let desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    desktop.export("run.bin --at 5.5 --screenshot a.png --size 400x240");
    let ([x, y], area) = desktop.png("a.png").find(is_magenta).unwrap();
    assert!(
        (x - 250.0).abs() < 0.5 && (y - 120.0).abs() < 0.5 && area.abs_diff(1257) < 90,
        "{x} {y} {area}"
    );
}

#[test]
fn a_wall_is_drawn_where_it_is_and_shades_what_lies_under_it() {
    let desktop = Desktop::new();
    // The roof is out of the picture, between the sun and the magenta floor, until it is removed.
    desktop.record(
        "run.bin",
        "run.duration = 2\nbody = [{ position = [0, -1, 0] }]
         input = [{ time = 1, action = 'set', key = 'wall.roof', value = 'none' }]
         view = { sky = 'black', sun = [0, 90], wall_opacity = 1, camera = { target = [0, 0, 0], span = 4, yaw = 0, pitch = 45 } }
         wall = [
             { points = [[0.2, 0, -0.5], [1.2, 0, -0.5], [1.2, 0, 0.5], [0.2, 0, 0.5]], color = '#ff00ff' },
             { name = 'roof', points = [[0, 9, -1], [2, 9, -1], [2, 9, 1], [0, 9, 1]] },
         ]",
    );
    let [shaded, lit] = [0.5, 1.5].map(|time| {
        desktop.export(&format!("run.bin --at {time} --screenshot a.png --size 400x240"));
        desktop.png("a.png")
    });
    // A unit is 60 pixels, and the square is foreshortened by 45 degrees.
    let ([x, y], area) = lit.find(is_magenta).unwrap();
    assert!(
        (x - 242.0).abs() < 2.0 && (y - 120.0).abs() < 4.0 && area.abs_diff(2546) < 300,
        "{x} {y} {area}"
    );
    let [shaded, lit] = [shaded, lit].map(|image| image.pixels[120 * 400 + 242][0]);
    assert!(
        f64::from(shaded) < 0.8 * f64::from(lit),
        "{shaded} in the shade, and {lit} in the sun"
    );
}

#[test]
fn every_look_gives_another_picture() {
    let desktop = Desktop::new();
    desktop.record(
        "run.bin",
        "run = { duration = 1, dt = 0.05 }\nboundary.size = 4\ngravity.g = 0.01
         group = [{ count = 40, radius = 0.3, mass = [1, 2], temperature = 1 }]",
    );
    let looks = [
        ("shading", "'phong' 'flat' 'random' 'glow'"),
        ("sky", "'stars' 'black' 'day' 'sunset' 'white'"),
        ("effect", "'blur' 'edges' 'inversion' 'greyscale' 'bloom'"),
        ("mesh", "'forces' 'wireframe' 'surfaces'"),
        ("color", "'speed' 'mass' 'bounces'"),
        ("arrows", "'velocity' 'force' 'both'"),
        ("shadows", "false"),
        ("trails", "true"),
        ("floor", "true"),
        ("boundary", "false"),
        ("scale", "2"),
        ("sun", "[90,0]"),
        ("sun_color", "'#ff8000'"),
        ("follow", "3"),
    ];
    let mut pictures = Vec::new();
    for (key, value) in
        looks.iter().flat_map(|(key, values)| values.split(' ').map(move |value| (key, value)))
    {
        desktop.write("view.toml", format!("view = {{ {key} = {value} }}"));
        desktop.export("run.bin --at 1 --view view.toml --screenshot a.png --size 160x120");
        let picture = desktop.png("a.png").pixels;
        assert!(!pictures.contains(&picture), "{key} = {value}");
        pictures.push(picture);
    }
}

#[test]
fn empty_cut_and_damaged_files_show_what_they_can() {
    let desktop = Desktop::new();
    desktop.record(
        "empty.bin",
        "run.duration = 1\nview = { mesh = 'surfaces', trails = true, color = 'mass' }",
    );
    assert_eq!(desktop.export("empty.bin --screenshot a.png --size 64x48"), "");
    desktop.record("run.bin", ROLL);
    let mut bytes = std::fs::read(desktop.path("run.bin")).unwrap();
    desktop.write("cut.bin", &bytes[..bytes.len() * 2 / 3]);
    assert!(
        desktop.export("cut.bin --at end --screenshot a.png --size 64x48").contains("unfinished")
    );
    assert!(desktop.png("a.png").find(is_magenta).is_some());

    use reprise_formats::recording::container::{HEADER_BYTES, Header, Kind};
    let is_frame = |offset: &usize| {
        Header::parse(&bytes[*offset..]).is_some_and(|header| header.kind() == Some(Kind::Frame))
    };
    let offset = (0..bytes.len()).filter(is_frame).nth(3).unwrap();
    bytes[offset + HEADER_BYTES] ^= 1;
    desktop.write("damaged.bin", bytes);
    assert!(
        desktop
            .export("damaged.bin --at 3 --screenshot a.png --size 64x48")
            .contains("frame 3 is damaged")
    );
    assert!(desktop.png("a.png").find(is_magenta).is_some());
}

#[test]
fn a_table_has_a_cloth_rails_and_pockets() {
    let desktop = Desktop::new();
    desktop.record(
        "run.bin",
        "dimensions = 2\nrun.duration = 0\nboundary.size = [2, 1]\nbody = [{ radius = 0.03, position = [-0.5, 0] }]
         zone = [{ position = [1, 0.5], radius = 0.04 }]\nview = { table = true, sky = 'white', camera.span = 2 }",
    );
    desktop.export("run.bin --screenshot a.png --size 800x400");
    // A unit is 200 pixels. The rail reaches 0.12 past the bed, and the pocket 0.07 from its corner.
    let image = desktop.png("a.png");
    let [cloth, rail, pocket, corner, beyond] =
        [[450, 220], [618, 220], [591, 109], [209, 291], [700, 200]]
            .map(|[x, y]| image.pixels[y * 800 + x]);
    let is_green = |[red, green, _]: [u8; 3]| green > 60 && green / 3 > red;
    assert!(
        is_green(cloth) && is_green(corner) && rail[0] > rail[1] && rail[1] > rail[2],
        "{cloth:?} {corner:?} {rail:?}"
    );
    assert!(pocket.iter().all(|&it| it < 25) && beyond == [255; 3], "{pocket:?} {beyond:?}");
}

#[test]
fn a_picture_has_the_text_that_is_asked_for() {
    let desktop = Desktop::new();
    desktop.record("run.bin", &ROLL.replace("'#ff00ff' }", "'#ff00ff' }, { name = 'other' }"));
    let take = |options: &str| {
        desktop.export(&format!("run.bin --at 5 --screenshot a.png --size 400x240{options}"));
        desktop.png("a.png").pixels
    };
    let plain = take("");
    // The ball is at 240, 120, and 20 pixels in radius.
    for (what, columns, rows) in
        [("legend", 0..130, 8..42), ("labels", 260..300, 108..132), ("time", 300..400, 8..42)]
    {
        let pixels = take(&format!(" --show {what}"));
        let changed: Vec<usize> = (0..plain.len()).filter(|&it| pixels[it] != plain[it]).collect();
        assert!(
            changed.iter().all(|it| columns.contains(&(it % 400)) && rows.contains(&(it / 400))),
            "{what}"
        );
        assert!(changed.iter().filter(|&&it| pixels[it][1] > 130).count() > 15, "{what}");
    }
}
