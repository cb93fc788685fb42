use crate::ROLL;
use crate::desktop::{Desktop, is_magenta};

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
    desktop.drag(1, [300.0, 680.0], [200, 0]);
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
        let ball = desktop.ball(|[x, _]| (x - 200.0 * scale).abs() < 2.0);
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
