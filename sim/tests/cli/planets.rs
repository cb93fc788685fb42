//! The commands for a study of planets: stops, distances and elements.

use super::{Folder, number, rows, text};

const BINARY: &str = "
    run = { duration = 40, integrator = 'adaptive' }
    record = { interval = 4, precision = 0.01 }
    gravity = {}
    body = [{ name = 'alpha' },
            { name = 'beta', mass = 0.5, orbit = { primary = 'alpha', a = 1, e = 0.3 } },
            { name = 'planet', mass = 0, orbit = { primary = ['alpha', 'beta'], q = 90, e = 0.1 } }]
    input = [{ time = 30, action = 'remove', body = 'alpha' }]";

#[test]
fn a_stop_is_in_the_description_and_in_a_sweep_s_summary() {
    let folder = Folder::new();
    folder.write("s.toml", BINARY);
    folder.sim("run s.toml --set run.stop=remove -o a.bin --events log.bin");
    assert!(folder.info("a.bin")["stopped_by"] == "remove");
    assert!(folder.info("log.bin")["stopped_by"] == "remove");
    assert!(folder.sim("info a.bin").ends_with("stopped by       remove\n"));
    folder.fails("resume a.bin --duration 50", 1, "`sim fork --at end`");
    folder.sim("fork a.bin --at end -o b.bin");
    assert!(folder.info("b.bin")["stopped_by"].is_null());

    for duration in [40, 50] {
        let set = format!("--set run.stop=remove --set run.duration={duration}");
        folder.sim(&format!("sweep s.toml {set} --vary input.0.time=30,60 -o sweep"));
        let summary = rows(&text(&folder.read("sweep/summary.csv")));
        let ends = summary.iter().map(|row| (&*row["stopped_by"], &*row["final_bodies"]));
        assert!(ends.eq([("remove", "2"), ("", "3")]));
        let times = summary.iter().map(|row| number(row, "time"));
        assert!(times.eq([30f64.next_up(), duration.into()]));
    }
}

#[test]
fn the_distance_of_a_perturbed_fork_is_a_row_a_frame() {
    let folder = Folder::new();
    folder.write("s.toml", BINARY);
    folder.sim("run s.toml -o a.bin");
    folder.sim("fork a.bin --at 8 --perturb 1e-10 --seed 3 -o b.bin");
    let output = folder.pipe("diff a.bin b.bin --format csv", "");
    let csv = text(&output.stdout);
    assert!(output.status.code() == Some(1) && csv.starts_with("time,distance\n"));
    assert_eq!(rows(&csv).len(), 11);
    for row in rows(&csv) {
        let distance = number(&row, "distance");
        assert!((distance > 0.0) == (number(&row, "time") > 8.0) && distance < 1e-7);
    }
    assert!(
        folder.rows("diff a.bin a.bin --format csv").iter().all(|row| row["distance"] == "0.0")
    );
    assert!(text(&folder.pipe("diff a.bin b.bin", "").stdout).ends_with("no e-folding time.\n"));
    folder.fails("fork a.bin --at 8 --perturb 0 -o c.bin", 2, "above 0");
    folder.fails("fork a.bin --at 8 --seed 1 -o c.bin", 2, "--perturb");
}

#[test]
fn frames_have_exact_elements_while_their_primary_exists() {
    let folder = Folder::new();
    folder.write("s.toml", BINARY);
    folder.sim("run s.toml -o a.bin");
    let orbit = folder.rows("export a.bin --elements alpha --body beta --every 2");
    assert_eq!(orbit.len(), 6);
    for row in &orbit[..4] {
        assert!((number(row, "a") - 1.0).abs() < 1e-13 && (number(row, "e") - 0.3).abs() < 1e-13);
    }
    assert!(orbit[4..].iter().all(|row| row["a"].is_empty()));

    let about_both = "export a.bin --elements alpha --elements beta";
    let first = folder.rows(&format!("{about_both} --to 0"));
    assert!(first[1]["a"].is_empty() && (number(&first[2], "a") - 100.0).abs() < 1e-11);
    let [frame, state] =
        ["--from 8 --to 8", "--at 8"].map(|it| folder.rows(&format!("{about_both} {it}")));
    assert_eq!(frame[2]["anomaly"], state[2]["anomaly"]);
    folder.fails("export a.bin --elements alpha --from 35", 1, "does not exist at t = 36");
    folder.fails("export a.bin --elements alpha --elements 0", 1, "a body twice");
    folder.fails("export a.bin --elements alpha --format xyz", 1, "CSV only");
}
