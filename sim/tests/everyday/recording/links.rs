//! A link gives its run again.

use reprise_formats::link::Link;
use reprise_formats::recording::Reader;
use reprise_sim::replay::verify;
use reprise_sim::session::link::{LinkReplay, link_to};
use reprise_sim::{Input, Observer, Scenario, Session, Subscription};

use super::{Shelf, files_in, fixture_folder, last_hash, machine};

struct Impatient;

impl Observer for Impatient {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, _: f64) -> bool {
        false
    }
}

/// It is interrupted as often as it can be.
fn replayed(link: &str, shelf: &Shelf) -> Reader {
    let link = Link::parse(link).unwrap();
    let mut replay = LinkReplay::start(&link, &shelf.output("replayed"), &machine()).unwrap();
    let hash = std::iter::repeat_with(|| replay.advance(&mut Impatient).unwrap()).find_map(|it| it);
    assert_eq!(hash, Some(link.hash));
    let reader = Reader::open(&shelf.path("replayed")).unwrap();
    verify(&reader, &machine(), &mut ()).unwrap();
    reader
}

fn assert_link_replays(reader: &Reader) {
    let shelf = Shelf::new();
    let again = replayed(&link_to(reader).unwrap().to_fragment().unwrap(), &shelf);
    let ending = |it: &Reader| (it.physics(), it.end_time(), last_hash(it));
    assert_eq!(ending(&again), ending(reader), "{}", reader.path().display());
}

#[test]
fn every_stored_recording_replays_from_its_link() {
    for folder in ["recordings/v1", "recordings/physics-2"] {
        for path in files_in(&fixture_folder(folder), "bin") {
            let reader = Reader::open(&path).unwrap();
            match reader.is_event_log() {
                true => assert!(link_to(&reader).is_err()),
                false => assert_link_replays(&reader),
            }
        }
    }
}

#[test]
fn the_stored_links_replay() {
    for path in files_in(&fixture_folder("links"), "txt") {
        replayed(&std::fs::read_to_string(path).unwrap(), &Shelf::new());
    }
}

#[test]
fn a_run_that_an_event_or_rest_has_ended_replays_from_its_link() {
    let balls = "boundary.size = 9
        body = [{ radius = 1, position = [-2, 0, 0], velocity = [1, 0.1, 0] }, { radius = 1, position = [2, 0, 0] }]";
    for ending in [
        "collisions.mode = 'merge'\nrun = { duration = 9, stop = ['merge'] }",
        "collisions = {}\nrun = { duration = 9, dt = 0.3, stop = ['collision'] }",
        "collisions.max_bounces = 3",
    ] {
        let (shelf, scenario) =
            (Shelf::new(), Scenario::parse(&format!("{balls}\n{ending}")).unwrap());
        assert_link_replays(&shelf.record("run", &scenario));
    }
}

#[test]
fn a_live_session_is_whole_each_time_that_it_is_completed_and_goes_on() {
    let scenario = "run.duration = 1\nboundary.size = 9\nbody = [{ radius = 1 }]";
    let (shelf, scenario) = (Shelf::new(), Scenario::parse(scenario).unwrap());
    let mut session = Session::live(&scenario, &shelf.output("live"), &machine()).unwrap();
    let mut lengths = Vec::new();
    for time in [0.7, 2.0, 2.0, 30.0] {
        session.advance(time, &mut ()).unwrap();
        session
            .apply(
                &Input::new("set_body").with("body", 0).with("velocity", [time, 1.0, 0.0]),
                &mut (),
            )
            .unwrap();
        session.complete_so_far().unwrap();
        lengths.push(shelf.bytes("live").len() as u64);
    }
    for (done, length) in lengths.into_iter().enumerate() {
        let reader = Reader::open_until(&shelf.path("live"), length).unwrap();
        assert!(reader.is_complete());
        assert_eq!(reader.scenario().unwrap().inputs.len(), done + 1);
        verify(&reader, &machine(), &mut ()).unwrap();
        assert_link_replays(&reader);
    }
}
