//! The starters, from start to end.

use reprise_sim::starters::STARTERS;
use reprise_sim::{Machine, Recording, Scenario};

#[test]
fn no_starter_warns() {
    let (folder, machine) = (tempfile::tempdir().unwrap(), Machine::new(None).unwrap());
    let mut count = 0;
    for starter in STARTERS {
        let scenario = Scenario::parse(starter.text).unwrap();
        // Life alone takes long, and has nothing that the checks look at.
        if scenario.rules.life.is_none() || scenario.rules.collisions.is_some() {
            let recording = Recording::create(folder.path().join("run.bin"), &scenario, &machine);
            assert_eq!(recording.unwrap().warnings(), [], "{}", starter.name);
            count += 1;
        }
    }
    assert!(count >= 14, "{count}");
}
