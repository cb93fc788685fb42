use crate::ROLL;
use crate::desktop::{Desktop, is_magenta};

const FILM_PANEL: [f64; 2] = [905.0, 20.0];
const SMALLEST_SIZE: [f64; 2] = [738.0, 99.0];
const ADD_KEY_FRAME: [f64; 2] = [790.0, 197.0];
/// For a 2D scene without key frames. Once a film has begun, Cancel is at this end of it.
const MAKE_THE_FILM: [f64; 2] = [960.0, 346.0];
const TRACK: f64 = 661.0;

/// The middle of the magenta in each frame of a film.
fn places(desktop: &Desktop, name: &str) -> Vec<[f64; 2]> {
    desktop.output_of("ffmpeg", &format!("-v error -i {name} -pix_fmt rgb24 frame%03d.png"));
    let frames = desktop.names_in("", ".png").into_iter();
    frames.map(|frame| desktop.png(&frame).find(is_magenta).unwrap().0).collect()
}

#[test]
fn a_video_has_the_frames_that_were_asked_for() {
    let desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    // The second replaces the first.
    for (fps, expected) in [(5, b"162,10\n"), (6, b"162,12\n")] {
        desktop.export(&format!(
            "run.bin --video=-a:b.mp4 --from 2 --to 6 --speed 2 --fps {fps} --size 161x120"
        ));
        let probe = "-v error -show_entries stream=width,nb_frames -of csv=p=0 file:-a:b.mp4";
        assert_eq!(&desktop.command("ffprobe", probe).output().unwrap().stdout, expected);
    }
}

#[test]
fn a_film_plays_in_the_colours_of_the_scene() {
    let desktop = Desktop::new();
    desktop.record("run.bin", &ROLL.replace("#ff00ff", "#20c040"));
    let middle = |name: &str, filter: &str| {
        desktop.export(&format!("run.bin --video {name} --from 3 --to 3.2 --size 160x120"));
        let words = format!("-v error -i {name} -frames:v 1 {filter} -f rawvideo -pix_fmt rgb24 -");
        desktop.output_of("ffmpeg", &words).as_chunks::<3>().0[60 * 160 + 80]
    };
    // As a player does that takes every film for BT.709, and one that reads the tags.
    for filter in ["-vf scale=in_color_matrix=bt709:flags=accurate_rnd", "-sws_flags accurate_rnd"]
    {
        let color = middle("a.mp4", filter);
        assert!(
            color.iter().zip([32, 192, 64]).all(|(got, wanted)| got.abs_diff(wanted) <= 3),
            "{color:?}"
        );
    }
    let tags = "-v error -show_entries stream=color_space,color_primaries,color_transfer -of csv=p=0 a.mp4";
    assert_eq!(desktop.output_of("ffprobe", tags), b"bt709,bt709,bt709\n");
    assert_eq!(["a.GIF", "a.apng"].map(|name| middle(name, "-vf null")), [[32, 192, 64]; 2]);
}

#[test]
fn a_turntable_goes_round_once() {
    let desktop = Desktop::new();
    desktop.record(
        "run.bin",
        "run.duration = 4\nspecies = [{ name = 'ball', color = '#ff00ff' }]\nbody = [{ radius = 0.4, position = [2, 0, 0] }]
         view = { shading = 'flat', speed = 1, camera = { target = [0, 0, 0], span = 12, yaw = 0, pitch = 90 } }",
    );
    desktop.export("run.bin --video a.gif --turntable --fps 1 --size 240x240");
    let places = places(&desktop, "a.gif");
    assert_eq!(places.len(), 4);
    for ([x, y], [wanted_x, wanted_y]) in
        places.into_iter().zip([[160.0, 120.0], [120.0, 160.0], [80.0, 120.0], [120.0, 80.0]])
    {
        assert!((x - wanted_x).hypot(y - wanted_y) < 1.5, "{x} {y}");
    }
}

#[test]
fn the_window_films_the_loop_through_its_key_frames() {
    let mut desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    desktop.open("run.bin --at 0 --size 1000x700");
    // From t = 2 to 3, while the ball goes from -1 to 0.
    let [from, to] = [255.0, 377.5].map(|x| [x, TRACK]);
    desktop.move_to(from);
    desktop.xdo("keydown shift sleep 0.3 mousedown 1 sleep 0.3");
    desktop.move_to(to);
    desktop.xdo("sleep 0.3 mouseup 1 sleep 0.3 keyup shift");
    [FILM_PANEL, SMALLEST_SIZE, from, ADD_KEY_FRAME, to]
        .into_iter()
        .for_each(|it| desktop.click(it));
    desktop.drag(1, [200.0, 200.0], [0, 150]);
    desktop.click(ADD_KEY_FRAME);
    desktop.click([MAKE_THE_FILM[0], MAKE_THE_FILM[1] + 38.0]);
    desktop.wait_for_message("Saved run-film.mp4");
    desktop.quit();

    // A unit is 30 pixels, and the window's scene was 571 high.
    let places = places(&desktop, "run-film.mp4");
    assert_eq!(places.len(), 30);
    for (frame, [x, y]) in [(0, [290.0, 180.0]), (15, [305.0, 227.3]), (29, [319.0, 274.3])] {
        assert!(
            (places[frame][0] - x).hypot(places[frame][1] - y) < 3.0,
            "{frame}: {:?}",
            places[frame]
        );
    }
}

#[test]
fn a_film_that_is_cancelled_or_quit_leaves_no_file() {
    let mut desktop = Desktop::new();
    desktop.record("run.bin", &ROLL.replace("speed = 1", "speed = 0.01"));
    desktop.open("run.bin --at 0 --size 1000x700");
    desktop.click(FILM_PANEL);
    desktop.click(SMALLEST_SIZE);
    let wait_for_file = |is_there| {
        desktop.wait_for("the film", || {
            (desktop.path("run-film.mp4").exists() == is_there).then_some(())
        })
    };
    for is_there in [true, false, true] {
        desktop.click(MAKE_THE_FILM);
        wait_for_file(is_there);
    }
    desktop.xdo("key ctrl+q sleep 1 key Return");
    assert!(desktop.wait_for_exit().success());
    assert_eq!(desktop.names_in("", ".mp4"), [""; 0]);
}
