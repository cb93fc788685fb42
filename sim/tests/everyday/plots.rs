//! The viewer's plots, against closed forms.

use std::f64::consts::{PI, TAU};

use reprise_formats::recording::Reader;
use reprise_formats::scenario::view::{Plot, Units};
use reprise_sim::analysis::plots::{Chart, History, orbit, speeds, suitable, write_history};
use reprise_sim::{BodyId, starters};

use crate::files::{grow, live, machine, record};
use crate::support::{assert_near, gas, start};

const FIRST: Option<BodyId> = Some(BodyId(0));

fn chart(reader: &Reader, plot: Plot, body: Option<BodyId>) -> Chart {
    History::new(plot, &machine()).update(reader, body, None, || true).unwrap().0
}

/// The lowest and the highest value in a range of time.
fn extremes(points: &[[f64; 2]], [from, to]: [f64; 2]) -> [f64; 2] {
    let mut values: Vec<f64> =
        points.iter().filter(|it| (from..=to).contains(&it[0])).map(|it| it[1]).collect();
    values.sort_by(f64::total_cmp);
    [values[0], values[values.len() - 1]]
}

#[test]
fn every_shot_keeps_its_peak_among_many_frames_and_between_few() {
    // Each shot is over in a thousandth of the run.
    let shot = |number: u32| {
        let (time, speed) = (f64::from(number) * 20.0 + 0.33, 1.0 + f64::from(number) / 10.0);
        format!("{{ time = {time}, action = 'set_body', body = 0, velocity = [{speed}, 0] }}")
    };
    for interval in [0.01, 50.0] {
        let (_folder, reader) = record(&format!(
            "dimensions = 2\nrun = {{ duration = 200, dt = 0.001 }}\nrecord.interval = {interval}
             friction.deceleration = 10\nbody = [{{}}]\ninput = [{}]",
            (0..10).map(shot).collect::<Vec<_>>().join(", ")
        ));
        let kinetic = &chart(&reader, Plot::Energy, None).series[0].points;
        assert!(kinetic.len() <= 3000);
        for number in (0..10).map(f64::from) {
            // Friction has had one step to act.
            let speed = 1.0 + number / 10.0 - 0.01;
            let [_, peak] = extremes(kinetic, [20.0 * number, 20.0 * number + 1.0]);
            assert_near(peak, speed * speed / 2.0, 1e-9);
        }
    }
}

#[test]
fn a_shot_that_repeats_between_frames_peaks_each_time() {
    let (_folder, reader) = record(
        "dimensions = 2\nrun = { duration = 1000, dt = 0.01 }\nrecord.interval = 500
         friction.deceleration = 10\nbody = [{}]
         input = [{ time = 7.77, every = 100, action = 'set_body', body = 0, velocity = [1.1, 0] }]",
    );
    let kinetic = &chart(&reader, Plot::Energy, None).series[0].points;
    assert_eq!(kinetic.iter().filter(|point| (point[1] - 0.5).abs() < 1e-9).count(), 10);
}

#[test]
fn a_range_of_time_has_the_frames_that_reach_its_ends_and_no_others() {
    let (_folder, reader) =
        record("dimensions = 2\nrun.duration = 960\nrecord.interval = 4\nbody = [{}]");
    let mut history = History::new(Plot::Counts, &machine());
    let mut times = |range| {
        let (chart, _) = history.update(&reader, None, Some(range), || true).unwrap();
        chart.series[0].points.iter().map(|point| point[0]).collect::<Vec<_>>()
    };
    assert_eq!(times([0.0, 9.0]), [0., 4., 8., 12.]);
    assert_eq!(times([5.0, 8.0]), [4., 8.]);
}

#[test]
fn a_gas_has_its_known_pressure_and_a_momentum_that_reads_as_zero() {
    let (_folder, reader) = record(&format!(
        "run.duration = 20\nrecord.events = false\n{}",
        gas(500, 0.3, "lattice", 1.0)
    ));
    let momentum = chart(&reader, Plot::Momentum, None);
    let values: Vec<f64> =
        momentum.series.iter().flat_map(|it| &it.points).map(|it| it[1]).collect();
    assert!(values.iter().any(|&value| value != 0.0), "there is round-off to hide");
    assert!(values.iter().all(|&value| momentum.rounded(value) == 0.0));
    // A single body's momentum still shows.
    assert!(momentum.rounded(1.0) == 1.0 && momentum.least_reach < 10.0);

    let [measured, ideal] = &chart(&reader, Plot::Pressure, None).series[..] else { panic!() };
    let mean = |points: &[[f64; 2]]| {
        points[100..].iter().map(|it| it[1]).sum::<f64>() / (points.len() - 100) as f64
    };
    assert_near(mean(&ideal.points), 0.3 * 6.0 / PI, 1e-9);
    // Carnahan and Starling.
    assert_near(mean(&measured.points) / mean(&ideal.points), 1.363 / 0.343, 0.06);
}

#[test]
fn hot_and_cold_meet_in_the_middle_and_are_saved_with_units() {
    let (_folder, reader) = record(
        "dimensions = 2\nrun.duration = 40\nrecord = { interval = 0.01, events = false }
         boundary.size = 20\ncollisions = {}\nspecies = [{ name = '=hot' }, { name = 'cold' }]
         body = [{ fixed = true, radius = 1 }]
         group = [
             { species = '=hot', count = 150, radius = 0.25, temperature = 9 },
             { species = 'cold', count = 150, radius = 0.25, mass = 3, temperature = 1 },
         ]",
    );
    let [hot, cold] = &chart(&reader, Plot::Temperature, None).series[..] else { panic!() };
    for (series, first) in [(hot, 9.0), (cold, 1.0)] {
        assert_near(series.points[0][1], first, 1e-12);
        let [low, high] = extremes(&series.points, [20.0, 40.0]);
        assert_near(low.midpoint(high), 5.0, 0.3);
    }

    let unit = |name: &str| Some(name.to_owned());
    let (units, mut csv) =
        (Units { length: unit("m"), time: unit("s"), mass: unit("kg") }, Vec::new());
    write_history(&reader, Plot::Temperature, (None, None), &units, &machine(), &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert_eq!(csv.lines().next(), Some("time (s),'=hot (J),cold (J)"));
    assert!(csv.lines().count() == 4002 && hot.points.len() < 4001);
    for line in csv.lines().skip(1) {
        assert_near(line.split(',').skip(1).map(|it| it.parse::<f64>().unwrap()).sum(), 10.0, 1e-9);
    }
}

#[test]
fn thermal_speeds_follow_maxwell_in_each_dimension_and_equal_ones_do_not() {
    let chi_squared = |text: &str| {
        let simulation = start(text);
        let chart = speeds(&simulation.snapshot(), simulation.rules()).unwrap();
        let [counted, expected] =
            [0, 1].map(|index| chart.series[index].points.iter().map(|it| it[1]));
        assert_eq!(counted.clone().sum::<f64>(), 20_000.0);
        assert_near(expected.clone().sum(), 20_000.0, 20.0);
        let terms: Vec<f64> = counted
            .zip(expected)
            .filter(|it| it.1 > 10.0)
            .map(|(n, e)| (n - e) * (n - e) / e)
            .collect();
        terms.iter().sum::<f64>() / terms.len() as f64
    };
    let group = "boundary.size = 1\n[[group]]\ncount = 20000";
    for dimensions in 2..=4 {
        let fit = chi_squared(&format!(
            "dimensions = {dimensions}\n{group}\nmass = 2.5\ntemperature = 3"
        ));
        assert!(fit < 2.5, "{fit} for each bin in {dimensions} dimensions");
    }
    assert!(chi_squared(&format!("{group}\nvelocity = [1, 0, 0]")) > 100.0);
}

#[test]
fn a_bounce_is_plotted_on_both_sides_however_few_the_frames() {
    let (_folder, reader) = record(
        "dimensions = 2\nrun.duration = 2\nrecord.interval = 2\nfield.acceleration = [0, -9.8]
         boundary = { size = 10, restitution = 0.5 }\nbody = [{ radius = 0.1 }]",
    );
    let [position, velocity, acceleration] = [Plot::Position, Plot::Velocity, Plot::Acceleration]
        .map(|plot| extremes(&chart(&reader, plot, FIRST).series[1].points, [0.0, 1.5]));
    assert_near(position[0], -4.9, 1e-12);
    assert_near(velocity[0], -9.8, 1e-12);
    assert_near(velocity[1], 4.9, 1e-12);
    assert_eq!(acceleration, [-9.8; 2]);
}

#[test]
fn an_orbit_that_is_as_long_as_a_frame_is_not_plotted_as_standing_still() {
    let (_folder, reader) = record(&format!(
        "dimensions = 2\nrun = {{ duration = {}, integrator = 'adaptive' }}\nrecord.interval = {TAU}
         gravity = {{}}\nbody = [{{ mass = 0, position = [1, 0], velocity = [0, 1] }}, {{}}]",
        150.0 * TAU
    ));
    let [low, high] =
        extremes(&chart(&reader, Plot::Position, FIRST).series[0].points, [0.0, 20.0]);
    assert!(low < -0.99 && high > 0.99, "{low} {high}");
}

#[test]
fn an_orbit_is_keplers_ellipse_round_the_body_that_holds_it() {
    let simulation = start(
        "run.dt = 0.1\ngravity.g = 2\nbody = [
             { mass = 1000 },
             { mass = 1, orbit = { primary = 0, a = 400, e = 0.5, periapsis = 90, anomaly = 70 } },
             { mass = 0.01, orbit = { primary = 1, a = 20 } },
             { mass = 0, orbit = { primary = 0, q = 50, e = 1.5, anomaly = 30 } },
         ]",
    );
    let of = |id| orbit(&simulation.snapshot(), simulation.rules(), BodyId(id));
    let (planet, primary) = of(1).unwrap();
    assert_eq!((primary, of(2).unwrap().1, of(0).is_none()), (BodyId(0), BodyId(1), true));
    // The other focus is at 2 a e from the star, opposite the periapsis.
    for &[x, y] in &planet.series[0].points {
        assert_near(libm::hypot(x, y) + libm::hypot(x, y + 400.0), 800.0, 1e-9);
    }
    let period = TAU * (400.0f64 * 400.0 * 400.0 / 2002.0).sqrt();
    planet
        .notes
        .iter()
        .zip([400.0, 0.5, period])
        .for_each(|(note, expected)| assert_near(note.1, expected, 1e-9));
    let (comet, _) = of(3).unwrap();
    assert_eq!((planet.notes.len(), comet.notes.len()), (3, 2));
    comet.series[0]
        .points
        .iter()
        .for_each(|&[x, y]| assert_near(libm::hypot(x, y) + 1.5 * x, 125.0, 1e-9));
}

#[test]
fn counts_follow_a_recording_that_grows_and_gains_a_species() {
    let (_folder, mut session) = live(
        "record.interval = 1\nboundary.size = 9\ngroup = [{ count = 5 }]\ninput = [
             { time = 1.5, action = 'add_species', name = 'new' },
             { time = 2.5, action = 'spawn', species = 'new', count = 2 },
             { time = 2.5, action = 'remove', species = 'default', count = 2 },
         ]",
    );
    let mut history = History::new(Plot::Counts, &machine());
    history.update(&grow(&mut session, 1.0), None, None, || true).unwrap();
    let reader = grow(&mut session, 4.0);
    assert!(!history.update(&reader, None, None, || false).unwrap().1);
    let (chart, is_whole) = history.update(&reader, None, None, || true).unwrap();
    assert!(is_whole);
    assert_eq!(chart.series[0].points, [[0., 5.], [1., 5.], [2., 5.], [3., 3.], [4., 3.]]);
    assert_eq!((&*chart.series[1].name, chart.series[1].points.last()), ("new", Some(&[4.0, 2.0])));
}

#[test]
fn each_starter_opens_with_the_plots_of_its_subject() {
    for (name, wanted, unwanted) in [
        ("hot-and-cold", Plot::Temperature, Plot::Momentum),
        ("bouncing-ball", Plot::Acceleration, Plot::Speeds),
        ("solar-system", Plot::Orbit, Plot::Pressure),
        ("billiards", Plot::Counts, Plot::Orbit),
    ] {
        let simulation = start(starters::find(name).unwrap().text);
        let plots =
            suitable(simulation.rules(), &simulation.snapshot(), &simulation.scenario().inputs);
        assert!(plots.contains(&wanted) && !plots.contains(&unwanted), "{name}: {plots:?}");
    }
}
