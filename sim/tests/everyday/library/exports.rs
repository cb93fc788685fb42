use reprise_sim::{BodyId, Error, EventKind, Export, ExportFormat, Progress, Recording, Warning};
use tempfile::{TempDir, tempdir};

use super::{Listener, assert_refused, balls, machine};

fn record(settings: &[&str]) -> (TempDir, Recording) {
    let folder = tempdir().unwrap();
    let recording = Recording::create(folder.path().join("run.bin"), &balls(settings), &machine());
    (folder, recording.unwrap())
}

fn lines(recording: &Recording, export: &Export) -> Result<Vec<String>, Error> {
    let mut text = Vec::new();
    recording.export_to(export, &mut text, &machine(), &mut ())?;
    Ok(String::from_utf8(text).unwrap().lines().map(String::from).collect())
}

#[test]
fn frames_and_events_can_be_chosen() {
    let (_folder, recording) = record(&[]);
    let frames = Export::frames().between(2.0, 5.0).every(2).bodies(["b"]).exact(true);
    assert_eq!(
        lines(&recording, &frames).unwrap(),
        [
            "time,id,species,radius,x,y,vx,vy",
            "2.0,1,default,0.5,3.0,0.0,1.0,0.0",
            "4.0,1,default,0.5,4.0,0.0,-1.0,0.0"
        ]
    );
    let events = Export::events().kinds([EventKind::Collision]).between(2.0, f64::INFINITY);
    let events = lines(&recording, &events.format(ExportFormat::JsonLines)).unwrap();
    assert!(
        matches!(&events[..], [only] if only.starts_with("{\"time\":6.0,\"kind\":\"collision\""))
    );
    assert_eq!(lines(&recording, &Export::state(2.0).bodies([BodyId(0)])).unwrap().len(), 2);
    assert_eq!(lines(&recording, &Export::stats()).unwrap().len(), 10);
}

#[test]
fn a_file_gets_the_format_of_its_extension() {
    let (folder, recording) = record(&[]);
    for (name, start) in [
        ("a.XYZ", "2\nLattice"),
        ("a.obj", "# Reprise\nmtllib a.mtl"),
        ("a.toml", "dimensions = 2"),
        ("a.txt", "id,name"),
    ] {
        let path = folder.path().join(name);
        recording.export(&Export::state(2.0), &path, &machine(), &mut ()).unwrap();
        assert!(std::fs::read_to_string(path).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn an_option_that_would_be_ignored_is_refused_and_the_file_is_kept() {
    let (folder, recording) = record(&[]);
    let path = folder.path().join("notes.csv");
    std::fs::write(&path, "precious").unwrap();
    for (export, message) in [
        (Export::stats().between(0.0, 1.0), "statistics does not take a span"),
        (Export::state(1.0).every(2), "a state does not take a stride"),
        (Export::frames().kinds([EventKind::Wall]), "frames does not take kinds"),
        (Export::events().format(ExportFormat::Xyz), "events does not take that format"),
        (Export::frames().format(ExportFormat::Toml), "starts at one time"),
        (Export::frames().every(0), "1 or more"),
        (Export::frames().between(3.0, 2.0), "cannot start at t = 3"),
        (Export::frames().bodies(["c"]), "no body is named \"c\""),
        (Export::state(1.0).elements("a"), "need a run with [gravity]"),
        (Export::state(9.0), "no t = 9"),
    ] {
        assert_refused(recording.export(&export, &path, &machine(), &mut ()), message);
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), "precious");
}

#[test]
fn an_export_warns_and_can_be_interrupted() {
    let (_folder, recording) = record(&["record.events=['collision']"]);
    for export in
        [Export::frames(), Export::stats(), Export::state(7.0), Export::events().exact(true)]
    {
        let progress =
            recording.export_to(&export, Vec::new(), &machine(), &mut Listener::until(2.0));
        assert_eq!(progress.unwrap(), Progress::Interrupted, "{export:?}");
    }
    let mut listener = Listener::until(f64::MAX);
    for export in [Export::events().kinds([EventKind::Collision]), Export::events()] {
        recording.export_to(&export, Vec::new(), &machine(), &mut listener).unwrap();
    }
    assert_eq!(listener.warnings, [Warning::EventsNotRecorded]);
}

#[test]
fn damage_is_a_warning_for_each_part_and_then_an_error() {
    let (folder, _) = record(&[]);
    let path = folder.path().join("run.bin");
    let mut bytes = std::fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    let mut listener = Listener::until(f64::MAX);
    let outcome = Recording::open(&path).unwrap().verify(&machine(), &mut listener);
    assert!(matches!(outcome, Err(Error::Damaged(damaged)) if damaged == path));
    assert!(
        matches!(&listener.warnings[..], [Warning::Damaged { reason, .. }] if reason.contains("offset"))
    );
}
