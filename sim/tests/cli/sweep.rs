use super::{Folder, number, rows, text};

const SWEEP: &str = "sweep gas.toml --vary collisions.restitution=0.5,1 --vary boundary.size=8,[9,9,10] --seeds 2 --discard 0.3 -o";

#[test]
fn the_summary_is_the_same_however_the_work_is_split() {
    let folder = Folder::new();
    folder.sim(&format!("{SWEEP} alone"));
    for task in ["1", "2", "0"] {
        assert!(!folder.path("array/summary.csv").exists());
        let variables = [
            ("SLURM_ARRAY_TASK_ID", task),
            ("SLURM_ARRAY_TASK_COUNT", "3"),
            ("SLURM_ARRAY_TASK_MAX", "2"),
        ];
        assert!(
            folder.command(&format!("{SWEEP} array")).envs(variables).status().unwrap().success()
        );
    }
    let summary = text(&folder.read("alone/summary.csv"));
    assert_eq!(text(&folder.read("array/summary.csv")), summary);

    let rows = rows(&summary);
    let last = &rows[7];
    assert_eq!(
        (rows.len(), last["boundary.size"].as_str(), last["seed"].as_str()),
        (8, "[9, 9, 10]", "1")
    );
    folder.sim("run gas.toml -o one.bin --set collisions.restitution=1 --set boundary.size=[9,9,10] --set seed=1");
    assert!(folder.read("one.bin") == folder.read(&format!("alone/{}", last["file"])));
    let pressures: Vec<f64> =
        folder.rows("stats one.bin")[4..].iter().map(|row| number(row, "pressure")).collect();
    assert!((number(last, "pressure") - pressures.iter().sum::<f64>() / 7.0).abs() < 1e-12);
}

#[test]
fn running_again_resumes_what_was_cut_and_leaves_the_rest() {
    let folder = Folder::new();
    folder.sim(&format!("{SWEEP} out"));
    let summary = folder.read("out/summary.csv");
    let [cut, finished] = [2, 3].map(|row| format!("out/{}", rows(&text(&summary))[row]["file"]));
    let (whole, modified) =
        (folder.read(&cut), || folder.path(&finished).metadata().unwrap().modified().unwrap());
    let before = modified();
    folder.write(&cut, &whole[..whole.len() / 2]);
    std::fs::remove_file(folder.path("out/summary.csv")).unwrap();
    folder.sim(&format!("{SWEEP} out"));
    assert!(
        folder.read(&cut) == whole
            && modified() == before
            && folder.read("out/summary.csv") == summary
    );
}

#[test]
fn a_failed_run_is_reported_and_the_others_go_on() {
    let folder = Folder::new();
    folder.fails("sweep gas.toml --vary group.0.radius=3,0.5 -o out", 1, "1 of 2 runs failed");
    let rows = rows(&text(&folder.read("out/summary.csv")));
    assert_eq!(
        [rows[0]["error"].is_empty(), rows[1]["error"].is_empty(), rows[1]["hash"].is_empty()],
        [false, true, false]
    );
    folder.fails("sweep gas.toml --vary group.0.raduis=1,2 -o typo", 1, "did you mean");
    assert!(!folder.path("typo").exists());
}

#[test]
fn any_value_makes_a_safe_file_name_and_stays_text() {
    let folder = Folder::new();
    folder.sim(&format!(
        "sweep gas.toml --vary name='../../up','=A1','=a1','{}' -o out",
        "é".repeat(300)
    ));
    let rows = rows(&text(&folder.read("out/summary.csv")));
    assert_eq!(rows[1]["name"], "'=A1");
    assert!(
        rows.len() == 4
            && rows
                .iter()
                .all(|row| !row["file"].contains('/')
                    && folder.path("out").join(&row["file"]).is_file())
    );
    assert!(!rows[1]["file"].eq_ignore_ascii_case(&rows[2]["file"]));
}

#[test]
fn a_share_is_announced_and_can_be_chosen() {
    let folder = Folder::new();
    let sweep = |options: &str| {
        let mut command = folder.command(&format!("sweep gas.toml --seeds 3 -o {options}"));
        let rank = [("SLURM_PROCID", "0"), ("SLURM_STEP_NUM_TASKS", "8")];
        let output = command.envs(rank).output().unwrap();
        assert!(output.status.success());
        text(&output.stderr)
    };
    assert_eq!(
        sweep("out"),
        "sim: taking share 0/8, by SLURM_PROCID: 1 of 3 runs; --share 0/1 takes all\n\
         sim: other shares have runs left; the last to end writes the summary\n"
    );
    assert!(sweep("out --share 1/2").starts_with("sim: taking share 1/2: 1 of 3 runs\n"));
    assert!(!folder.path("out/summary.csv").exists());
    assert_eq!(sweep("out --share 2/3"), "sim: taking share 2/3: 1 of 3 runs\n");
    assert_eq!(sweep("all --share 0/1"), "sim: taking share 0/1: 3 of 3 runs\n");
    assert!(folder.read("out/summary.csv") == folder.read("all/summary.csv"));
    folder.fails("sweep gas.toml -o out --share 2/2", 2, "I from 0 to N - 1");
}
