use crate::ROLL;
use crate::desktop::{Desktop, SIDE_PANEL, TOOL_BAR, is_magenta};

fn is_play_head(pixel: [u8; 3]) -> bool {
    pixel == [255, 214, 90]
}

#[test]
fn keys_and_the_track_move_through_time() {
    let mut desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    desktop.open("run.bin --at 0 --size 1000x700");
    let [start, _] = desktop.ball(|_| true);
    let radius =
        (desktop.screen().find(is_magenta).unwrap().1 as f64 / std::f64::consts::PI).sqrt();
    let expect = |moved: f64| desktop.ball(|[x, _]| ((x - start) / radius - moved).abs() < 0.15);
    for (keys, moved) in
        [("period period", 2.0), ("comma", 1.0), ("bracketright", 7.0), ("Home", 0.0), ("End", 6.0)]
    {
        desktop.xdo(&format!("key {keys}"));
        expect(moved);
    }
    desktop.drag(1, [300.0, 661.0], [200, 0]);
    let ball = expect(4.0);

    let before = desktop.screen().find(is_play_head).unwrap().1;
    desktop.click(ball);
    desktop.wait_for("a ring", || {
        desktop.screen().find(is_play_head).filter(|&(_, count)| count > before + 100)
    });
    desktop.xdo("key o F12");
    desktop.wait_for_message("Saved run-snapshot.obj");
    desktop.wait_for_message("Saved run-screenshot.png");
    assert!(
        std::fs::read_to_string(desktop.path("run-snapshot.obj")).unwrap().contains("\no ball\n")
    );
    assert!(desktop.png("run-screenshot.png").find(is_magenta).is_some());

    desktop.xdo("key space");
    expect(6.0);
    desktop.quit();
    assert!(!desktop.path("run-fork.bin").exists());
}

#[test]
fn a_small_window_and_a_dense_display_show_the_scene() {
    let mut desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    let mut panel_pixels = Vec::new();
    for (dots, size) in [(96, "400x300"), (192, "800x600")] {
        desktop.write("resources", format!("Xft.dpi: {dots}\n"));
        assert!(desktop.command("xrdb", "-nocpp resources").status().unwrap().success());
        desktop.open(&format!("run.bin --at 3 --size {size}"));
        let scale = f64::from(dots / 96);
        let ball = desktop.ball(|[x, _]| (x - 230.0 * scale).abs() < 2.0);
        let before = desktop.screen().find(is_play_head).unwrap().1;
        panel_pixels.push(desktop.screen().find(|pixel| pixel == [22, 24, 31]).unwrap().1 as f64);
        desktop.click(ball);
        desktop.wait_for("a ring", || {
            desktop.screen().find(is_play_head).filter(|&(_, count)| count > before + 20)
        });
        desktop.quit();
    }
    assert!((3.5..4.7).contains(&(panel_pixels[1] / panel_pixels[0])), "{panel_pixels:?}");
}

#[test]
fn a_dense_display_gets_a_window_that_fits_it_and_has_the_side_panel() {
    let mut desktop = Desktop::with_screen([2200, 1400]);
    desktop.record("run.bin", ROLL);
    desktop.write("resources", "Xft.dpi: 192\n");
    desktop.output_of("xrdb", "-nocpp resources");
    desktop.open("run.bin --at 3");
    // The window takes 92% of the screen, and the ball is midway between the bars at its sides.
    let middle = (2024 + 2 * TOOL_BAR - 2 * (1000 - SIDE_PANEL)) as f64 / 2.0;
    desktop.wait_for("the ball", || {
        desktop.screen().find(is_magenta).filter(|([x, _], _)| (x - middle).abs() < 2.0)
    });
    desktop.quit();
}

#[test]
fn nothing_covers_the_scene_in_a_small_window() {
    let mut desktop = Desktop::new();
    // It has a caption, a legend, a score, a tool's hint and a message, and a body that fills the view.
    desktop.write(
        "game.toml",
        "dimensions = 2\nspecies = [{ name = 'a', color = '#ff00ff' }, { name = 'b' }]\nbody = [{ radius = 9 }]
         view = { caption = 'Try this.', tool = 'cue', cue = 'gone', shading = 'flat', camera.span = 1, panels = ['look'] }",
    );
    desktop.open("game.toml --size 800x600");
    desktop.xdo("key r");
    desktop.wait_for_message("There is no matrix");
    desktop.xdo("sleep 0.5");
    let scene = desktop.screen().columns(TOOL_BAR + 1..800 - (1000 - SIDE_PANEL) - 1);
    let rows: Vec<_> = scene.pixels.chunks(scene.width).filter(|row| is_magenta(row[0])).collect();
    assert!(rows.len() > 360 && rows.concat().into_iter().all(is_magenta), "{}", rows.len());
    desktop.quit();
}

#[test]
fn keys_work_on_german_and_french_layouts() {
    // X11's codes of the keys that type `]`, `[`, `+`, `3` and `?`. 108 is AltGr and 50 is Shift.
    for (layout, [next, previous, faster, inversion, help]) in [
        ("de", ["108+18", "108+17", "35", "12", "50+20"]),
        ("fr", ["108+20", "108+14", "50+21", "50+12", "50+58"]),
    ] {
        let mut desktop = Desktop::new();
        let turn = "input = [{ time = 1, action = 'set_body', body = 0, velocity = [1, 0] }]";
        desktop.record("run.bin", &format!("{ROLL}\n{turn}"));
        desktop.open("run.bin --at 3 --size 1000x700");
        // Xvfb takes the layout of a keyboard when that is first used.
        desktop.xdo("key Escape");
        desktop.output_of("setxkbmap", layout);
        desktop.quit();
        desktop.open("run.bin --at 3 --size 1000x700");
        let [start, _] = desktop.ball(|_| true);
        desktop.xdo(&format!("key {next}"));
        desktop.ball(|[x, _]| x > start + 150.0);
        desktop.xdo(&format!("key {previous}"));
        desktop.ball(|[x, _]| x < start - 50.0);

        let white =
            || desktop.screen().find(|pixel| pixel.iter().all(|&it| it > 215)).map_or(0, |it| it.1);
        desktop.xdo(&format!("key {faster} {inversion}"));
        desktop.wait_for("inversion", || (white() > 300_000).then_some(()));
        desktop.xdo(&format!("key {help}"));
        desktop.wait_for("the help", || (white() < 200_000).then_some(()));
        desktop.click([840.0, 20.0]);
        desktop.click([860.0, 261.0]);
        desktop.wait_for_message("Saved run-view.toml");
        assert!(
            std::fs::read_to_string(desktop.path("run-view.toml"))
                .unwrap()
                .contains("\nspeed = 2.0\n")
        );
        desktop.quit();
    }
}
