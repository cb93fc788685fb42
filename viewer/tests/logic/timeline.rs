use reprise_viewer::playback::timeline::Timeline;

#[test]
fn it_stops_at_the_end_and_plays_again_from_the_start() {
    let mut timeline = Timeline::new(10.0, 4.0);
    timeline.toggle();
    timeline.advance(1.0);
    assert_eq!(timeline.time(), 4.0);
    timeline.advance(2.0);
    assert_eq!((timeline.time(), timeline.is_playing), (10.0, false));
    timeline.toggle();
    assert_eq!((timeline.time(), timeline.is_playing), (0.0, true));
}

#[test]
fn it_waits_at_the_end_of_a_growing_file() {
    let mut timeline = Timeline::new(1.0, 1.0);
    (timeline.is_growing, timeline.is_playing) = (true, true);
    timeline.advance(5.0);
    timeline.set_end(3.0);
    timeline.advance(0.5);
    assert_eq!(timeline.time(), 1.5);
}

#[test]
fn a_loop_wraps_in_both_directions() {
    let mut timeline = Timeline::new(10.0, 1.0);
    timeline.set_loop_range(Some([6.0, 2.0]));
    timeline.seek(5.0);
    timeline.toggle();
    timeline.advance(2.0);
    assert_eq!(timeline.time(), 3.0);
    timeline.toggle_towards(true);
    timeline.advance(1.5);
    assert_eq!(timeline.time(), 5.5);
}

#[test]
fn zooming_keeps_the_pivot_and_the_view_follows_the_play_head() {
    let mut timeline = Timeline::new(100.0, 1.0);
    timeline.zoom(10.0, 20.0);
    assert_eq!(timeline.visible(), [18.0, 28.0]);
    timeline.seek(99.0);
    assert_eq!(timeline.visible(), [90.0, 100.0]);
    timeline.zoom(1e-3, 95.0);
    assert_eq!(timeline.visible(), [0.0, 100.0]);
}
