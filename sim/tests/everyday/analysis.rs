//! Scrubbing, path lengths, forecasts and timeline summaries, against closed forms.

use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::{Action, BodyRef};
use reprise_sim::analysis::forecast::{ForecastRequest, from_frames, run_ahead};
use reprise_sim::analysis::path_length::{Distance, PathLength};
use reprise_sim::analysis::timeline_summary::{events_around, summarize};
use reprise_sim::replay::{Replay, Seeker};
use reprise_sim::{BodyId, Event};

use crate::files::{grow, live, machine, record};
use crate::support::{assert_near, gas, start};

const BALL: BodyId = BodyId(0);

/// A ball of speed 1 that hits a wall at t = 0.4, 1.2, 2.0 and so on.
fn bouncing(duration: f64, interval: f64) -> String {
    format!(
        "dimensions = 2\nrun.duration = {duration}\nrecord.interval = {interval}
         boundary.size = 1\nbody = [{{ radius = 0.1, velocity = [1, 0] }}]"
    )
}

fn set_velocity(x: f64) -> Action {
    let (body, velocity) = (BodyRef::Id(BALL), Some([x, 0.0, 0.0, 0.0]));
    Action::SetBody { body, position: None, velocity, mass: None, radius: None }
}

fn replayed_path(reader: &Reader) -> PathLength {
    PathLength::new(BALL, Some(Replay::start(reader, 0.0, &machine()).unwrap()))
}

fn distance(path: &mut PathLength, reader: &Reader, time: f64) -> Distance {
    let simulation = Replay::at(reader, time, &machine()).unwrap().into_simulation();
    let waypoint = path.waypoint_at(reader, time, || true).unwrap();
    waypoint.distance_to(simulation.sample(), simulation.rules().periods()).unwrap()
}

#[test]
fn a_seeker_goes_back_from_its_copies_to_the_same_bits() {
    let scenario = gas(256, 0.3, "lattice", 1.0) + "\nrun.duration = 40\nrecord.interval = 0.5";
    let (_folder, reader) = record(&scenario);
    let mut seeker = Seeker::new(&machine(), 256);
    for time in [39.7, 38.2, 3.3, 20.0, 0.0, 40.0] {
        let found = seeker.seek(&reader, time, &mut ()).unwrap().unwrap().state_hash();
        assert_eq!(found, Replay::at(&reader, time, &machine()).unwrap().simulation().state_hash());
    }
    let mut replayed: Vec<Event> = Vec::new();
    seeker.seek(&reader, 39.0, &mut replayed).unwrap();
    assert!(replayed.len() as u64 <= reader.event_count() / 2, "{}", replayed.len());
}

#[test]
fn a_seeker_applies_each_input_of_a_growing_recording_once() {
    let (_folder, mut session) = live(&bouncing(9.0, 1.0));
    let mut seeker = Seeker::new(&machine(), 1);
    for frame in 1..6 {
        let time = f64::from(frame);
        let reader = grow(&mut session, time);
        let found = seeker.seek(&reader, time, &mut ()).unwrap().unwrap().state_hash();
        assert_eq!(found, session.simulation().state_hash());
        session.push_input(Action::Scatter, false).unwrap();
    }
}

#[test]
fn a_replayed_path_has_its_corners_and_a_stored_one_cuts_them() {
    let (_folder, reader) = record(&bouncing(3.0, 1.0));
    let mut path = replayed_path(&reader);
    assert!(path.waypoint_at(&reader, 2.5, || false).is_none());
    for time in [2.5, 0.3, 1.3, 3.0] {
        let Distance { total, by_axis } = distance(&mut path, &reader, time);
        assert_near(total, time, 1e-12);
        assert_eq!(by_axis, [total, 0.0, 0.0, 0.0]);
    }
    // The frames have x = 0, -0.2 and 0.4.
    assert_near(distance(&mut PathLength::new(BALL, None), &reader, 2.0).total, 0.8, 1e-4);
}

#[test]
fn a_path_goes_on_through_periodic_walls() {
    let (_folder, reader) = record(
        "dimensions = 2\nrun.duration = 2\nrecord.interval = 0.1
         boundary = { size = 1, walls = 'periodic' }\nbody = [{ velocity = [3, -4] }]",
    );
    for mut path in [replayed_path(&reader), PathLength::new(BALL, None)] {
        let Distance { total, by_axis } = distance(&mut path, &reader, 1.95);
        for (found, speed) in [(total, 5.0), (by_axis[0], 3.0), (by_axis[1], 4.0)] {
            assert_near(found, speed * 1.95, 1e-4);
        }
    }
}

#[test]
fn a_path_goes_on_across_a_resize_and_whole_periods_between_frames() {
    let resized = |size: f64| {
        record(&format!(
            "dimensions = 2\nrun.duration = 40\nrecord.interval = 10
             boundary = {{ size = 10, walls = 'periodic' }}\nbody = [{{ velocity = [1, 0] }}]
             input = [{{ time = 27, action = 'set', key = 'boundary.size', value = {size} }}]"
        ))
    };
    for size in [10.01, 3.0] {
        let (_folder, reader) = resized(size);
        let mut path = replayed_path(&reader);
        for time in [40.0, 19.0, 27.0, 28.0] {
            assert_near(distance(&mut path, &reader, time).total, time, 1e-12);
        }
    }
    let (_folder, reader) = resized(10.01);
    assert_near(distance(&mut PathLength::new(BALL, None), &reader, 40.0).total, 40.0, 1e-3);
}

#[test]
fn a_path_stays_exact_after_an_input_to_a_growing_recording() {
    let (_folder, mut session) = live(&bouncing(9.0, 1.0));
    let reader = grow(&mut session, 1.5);
    let mut path = replayed_path(&reader);
    assert_near(distance(&mut path, &reader, 1.0).total, 1.0, 1e-12);
    session.push_input(set_velocity(2.0), false).unwrap();
    let reader = grow(&mut session, 5.0);
    assert_near(distance(&mut path, &reader, 5.0).total, 1.5 + 2.0 * 3.5, 1e-12);
}

#[test]
fn a_forecast_bounces_and_a_shot_ends_after_its_first_collision() {
    let table = start(
        "dimensions = 2\nboundary.size = 10\ncollisions = {}
         body = [{ radius = 0.5 }, { radius = 0.5, position = [3, 0] }]",
    );
    let request = |speed, is_shot| ForecastRequest {
        body: Some(BALL),
        actions: vec![set_velocity(speed)],
        horizon: 5.0,
        is_shot,
    };
    let away = run_ahead(table.branch().unwrap(), &request(-1.0, false), || true);
    assert!(away.contact.is_none() && away.path.contains(&[-4.5, 0.0, 0.0, 0.0]));
    assert_near(away.path.last().unwrap()[0], -4.0, 1e-12);

    let shot = run_ahead(table.branch().unwrap(), &request(1.0, true), || true);
    assert_near(shot.contact.unwrap()[0], 2.0, 1e-12);
    assert_near(shot.path.last().unwrap()[0], 2.0, 1e-12);
    // The struck ball goes on for a twentieth of the horizon, to within one interval.
    assert_near(shot.struck_path.last().unwrap()[0], 3.25, 5.0 / 160.0);

    assert!(run_ahead(table, &request(1.0, false), || false).path.len() <= 1);
}

#[test]
fn a_forecast_from_frames_has_those_within_the_horizon() {
    let (_folder, reader) = record(&bouncing(4.0, 1.0));
    let request =
        ForecastRequest { body: Some(BALL), actions: Vec::new(), horizon: 2.0, is_shot: false };
    let path = from_frames(&reader, &mut FrameDecoder::default(), 0.5, &request, || true).path;
    assert_eq!(
        path.iter().map(|point| (point[0] * 1e3).round()).collect::<Vec<_>>(),
        [-200., 400.]
    );
}

#[test]
fn a_summary_has_few_events_as_marks_and_many_as_a_density() {
    // There are five bounces in each frame, and from t = 480 on ten.
    let faster = "\ninput = [{ time = 480, action = 'set_body', body = 0, velocity = [2, 0] }]";
    let (_folder, reader) = record(&(bouncing(960.0, 4.0) + faster));
    let near = summarize(&reader, [0.0, 8.0]);
    assert!(near.density.is_empty() && near.input_times.is_empty());
    assert_eq!(near.marks.len(), 10);

    let all = summarize(&reader, [0.0, 960.0]);
    assert!(all.marks.is_empty());
    assert_eq!(all.input_times, [480.0]);
    // The input is the eleventh event of its bin.
    let counts: Vec<f32> = all.density.iter().map(|share| (11.0 * share).round()).collect();
    assert_eq!(counts, [&[5.0; 120][..], &[11.0], &[10.0; 119]].concat());
}

#[test]
fn the_events_around_a_time_are_six_on_each_side() {
    let (_folder, reader) = record(&bouncing(100.0, 4.0));
    for body in [None, Some(BALL)] {
        let events = events_around(&reader, 40.0, body);
        assert_eq!(events.len(), 12);
        for (event, bounce) in events.iter().zip(44..) {
            assert_near(event.time, 0.4 + 0.8 * f64::from(bounce), 1e-9);
        }
    }
    assert!(events_around(&reader, 40.0, Some(BodyId(1))).is_empty());
}
