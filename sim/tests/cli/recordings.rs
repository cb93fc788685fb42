use reprise_sim::starters::STARTERS;

use super::{Folder, repository, text};

#[test]
fn released_recordings_open_export_and_verify() {
    let folder = Folder::new();
    let mut compared = 0;
    for entry in std::fs::read_dir(repository("fixtures/recordings/v1")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let [stem, part, "csv"] = name.split('.').collect::<Vec<_>>()[..] else { continue };
        std::fs::copy(path.with_file_name(format!("{stem}.bin")), folder.path("old.bin")).unwrap();
        folder.sim("verify old.bin");
        let command = match part {
            "frames" => "export old.bin --every 8",
            "end" => "export old.bin --at end",
            "stats" => "stats old.bin",
            _ => "events old.bin",
        };
        assert!(folder.sim(command) == std::fs::read_to_string(&path).unwrap(), "{name}");
        compared += 1;
    }
    assert!(compared >= 9);
}

#[test]
fn released_recordings_resume_and_fork_under_their_own_versions() {
    let mut continued = 0;
    let folders = [("v1", 1), ("physics-2", 2)].into_iter().flat_map(|(name, physics)| {
        let files = std::fs::read_dir(repository("fixtures/recordings").join(name)).unwrap();
        files.map(move |file| (file.unwrap().path(), physics))
    });
    for (path, physics) in folders {
        let folder = Folder::new();
        if path.extension().unwrap() != "bin" || path.ends_with("events.bin") {
            continue;
        }
        for name in ["old.bin", "longer.bin"] {
            std::fs::copy(&path, folder.path(name)).unwrap();
        }
        let end = folder.info("old.bin")["time"].as_f64().unwrap();
        folder.sim(&format!("resume longer.bin --duration {}", 1.5 * end));
        folder.sim(&format!("fork longer.bin --at end -o fork.bin --duration {}", 2.0 * end));
        folder.write("again.toml", folder.sim("info fork.bin --scenario"));
        folder.sim("run again.toml -o again.bin");
        for name in ["longer.bin", "fork.bin", "again.bin"] {
            folder.sim(&format!("verify {name}"));
            folder.sim(&format!("diff old.bin {name}"));
            assert_eq!(folder.info(name)["physics_version"], physics, "{path:?} {name}");
        }
        assert_eq!(folder.info("fork.bin")["format_version"], 1, "{path:?}");
        assert_eq!(folder.info("again.bin")["state_hash"], folder.info("fork.bin")["state_hash"]);
        continued += 1;
    }
    assert!(continued >= 9);
}

#[test]
fn bodies_named_like_a_header_or_a_total_read_back() {
    let folder = Folder::new();
    for (released, dimensions, list, names) in [
        ("totals", 2, "id,name,x,y\n2,total,3,7\n0,a,1,0\n1,b,2,0", &["a", "b", "total"][..]),
        (
            "header",
            3,
            "id,name,x,y,z,vx,vy,vz\n0,a,1,0,0,0,0,0\n1,plot|x|y|z|m|r,2,0,0,0,0,0",
            &["a", "plot|x|y|z|m|r"],
        ),
    ] {
        folder.write("list.csv", list);
        folder.write(
            "list.toml",
            "run.duration = 1\ngroup = [{ layout = 'file', path = 'list.csv' }]",
        );
        folder.sim(&format!("run list.toml -o new.bin --set dimensions={dimensions}"));
        let released = repository(&format!("fixtures/recordings/v1/{released}.bin"));
        std::fs::copy(released, folder.path("old.bin")).unwrap();
        for name in ["new.bin", "old.bin"] {
            folder.write("again.toml", folder.sim(&format!("info {name} --scenario")));
            folder.sim("run again.toml -o again.bin");
            let bodies = folder.rows("export again.bin --at 0");
            assert!(bodies.iter().map(|row| &row["name"]).eq(names), "{name}: {bodies:?}");
        }
    }
}

#[test]
fn a_fork_parts_from_its_parent_where_it_was_changed() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o a.bin");
    folder.sim("fork a.bin --at 0.45 -o same.bin --duration 2");
    assert!(folder.sim("diff a.bin same.bin").contains("same up to t = 1"));
    folder.write(
        "push.toml",
        "[[input]]\ntime = 0.5\naction = 'set_body'\nbody = 'one'\nvelocity = [0, 1, 0]",
    );
    folder.sim("fork a.bin --at 0.45 -o b.bin --inputs push.toml --set collisions.restitution=1");
    let diff = folder.pipe("diff a.bin b.bin", "");
    assert_eq!(diff.status.code(), Some(1));
    assert!(
        text(&diff.stdout).contains("differ at t = 0.5")
            && text(&diff.stdout).contains("differ: 0 \"one\"\n"),
        "{}",
        text(&diff.stdout)
    );
    folder.write("b.toml", folder.sim("info b.bin --scenario"));
    folder.sim("run b.toml -o again.bin");
    assert_eq!(folder.info("again.bin")["state_hash"], folder.info("b.bin")["state_hash"]);
    folder.fails("fork a.bin --at 0.5 -o c.bin --set seed=1", 1, "cannot change during a run");
    folder.fails("fork a.bin --at 0.5 -o c.bin --set run.dt=0.1", 1, "no force acts in steps");
    assert!(!folder.path("c.bin").exists());
}

#[test]
fn every_starter_goes_through_every_command() {
    let folder = Folder::new();
    for starter in STARTERS {
        folder.write("s.toml", folder.sim(&format!("new {}", starter.name)));
        let scenario = reprise_sim::Scenario::parse(starter.text).unwrap();
        let step = scenario.run.dt.unwrap_or(0.01);
        folder.sim(&format!("run s.toml -o s.bin --set run.duration={step}"));
        for command in [
            format!("check s.toml --set run.duration={step}"),
            format!("resume s.bin --duration {}", 2.0 * step),
            format!("fork s.bin --at {step} -o fork.bin"),
            "diff s.bin fork.bin".into(),
            "verify s.bin".into(),
            "stats s.bin".into(),
            "events s.bin --exact".into(),
            "export s.bin --at end --format xyz".into(),
            format!(
                "export s.bin{} --format obj",
                if starter.name == "empty" { "" } else { " --body 0" }
            ),
        ] {
            folder.sim(&command);
        }
        assert_eq!(folder.info("s.bin")["time"], 2.0 * step, "{}", starter.name);
    }
}
