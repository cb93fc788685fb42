//! Walls and growth in long runs, against published figures.

use reprise_sim::{EventKind, Machine, Recording, Scenario};

use crate::support::agreement::check_random_scenes;
use crate::support::wall_scene::{cube_mapped, globe, wall_scene};
use crate::support::{assert_near, events_until, start};

#[test]
fn many_random_scenes_with_walls_equal_the_reference() {
    assert!(check_random_scenes(wall_scene, 1000..1500).faces > 5000);
}

#[test]
fn nothing_leaves_a_closed_mesh_in_ten_million_bounces() {
    // With sharp ridges and valleys, and no corner past 1.3.
    let bumpy = cube_mapped(5, |corner @ [x, y, z]| {
        let length = (x * x + y * y + z * z).sqrt();
        corner.map(|it| it / length * (1.0 + 0.3 * libm::sin(40.0 * x + 23.0 * y + 61.0 * z)))
    });
    for (mesh, field, radius, bounces) in [
        (&bumpy, 0.0, 0.0, 10_000_000),
        (&bumpy, -1.0, 0.0, 1_000_000),
        (&bumpy, 0.0, 0.04, 2_000_000),
        (&globe(6), -1.0, 0.04, 1_000_000),
    ] {
        let mut run = start(&format!(
            "field.acceleration = [0, {field}, 0]
             [[group]]\ncount = 100\nradius = {radius}\ntemperature = 1
             region = {{ center = [0, 0, 0], radius = 0.4 }}\n[[wall]]\ndata = '''{mesh}'''"
        ));
        while run.snapshot().bounces.iter().sum::<u64>() < bounces {
            run.advance(run.time() + 500.0).unwrap();
            let is_inside = run.snapshot().positions.iter().all(|x| x.abs() < 1.3);
            assert!(is_inside, "one of radius {radius} is out at {}", run.time());
        }
    }
}

#[test]
fn fast_growth_jams_equal_spheres_at_random_close_packing() {
    let scenario = Scenario::parse(
        "boundary = { size = 12, walls = 'periodic' }\ncollisions = {}
         growth = { rate = 0.3, until_pressure = 1000 }\nrecord = { interval = 1, events = false }
         group = [{ count = 1000, packing = 0.3, temperature = 1 }]",
    );
    let (folder, machine) = (tempfile::tempdir().unwrap(), Machine::new(Some(1)).unwrap());
    let path = folder.path().join("jam.bin");
    let recording = Recording::create(path, &scenario.unwrap(), &machine).unwrap();
    assert_eq!(recording.stopped_by().unwrap(), Some(EventKind::Pressure));
    let radius = recording.state_at(recording.end_time(), &machine).unwrap().radii[0];
    let packing = 1000.0 * 4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius / 1728.0;
    assert_near(packing, 0.64, 0.01);
}

/// The grains of diameter about 1 that leave a flat silo in a unit of time, with g = 1.
fn flow(opening: f64) -> f64 {
    let half = 0.5 * opening;
    let mut run = start(&format!(
        "dimensions = 2\nfield.acceleration = [0, -1]\ncollisions.restitution = 0.7
         boundary = {{ size = [32, 70], center = [0, 32], walls = ['reflect', 'remove'], friction = 0.3, restitution = 0.7 }}
         wall = [{{ points = [[-16, 0], [-{half}, 0]], restitution = 0.7, friction = 0.3 }},
                 {{ points = [[16, 0], [{half}, 0]], restitution = 0.7, friction = 0.3 }}]
         group = [{{ count = 1500, radius = [0.8, 1.2], packing = 0.75, region = {{ center = [0, 24.5], size = [32, 49] }} }}]"
    ));
    let mut times = Vec::new();
    while times.len() < 800 {
        let until = run.time() + 1.0;
        let events = events_until(&mut run, until).into_iter();
        times.extend(events.filter(|it| it.what.kind() == EventKind::Remove).map(|it| it.time));
    }
    600.0 / (times[799] - times[199])
}

/// In two dimensions the flow goes as (opening - k d)^1.5, with k from 1 to 3 (Beverloo, Leniger and
/// van de Velde, Chem. Eng. Sci. 15, 260, 1961).
#[test]
fn a_hoppers_flow_grows_with_beverloos_power() {
    let [narrow, wide] = [5.0, 12.0];
    let power = libm::log(flow(wide) / flow(narrow)) / libm::log((wide - 1.5) / (narrow - 1.5));
    assert_near(power, 1.5, 0.2);
}
