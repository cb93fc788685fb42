use super::{Folder, rows, text};

const FLYBY: &str = "
    run = { duration = 0.4, dt = 0.004 }
    gravity.g = 'au-year-sun'
    body = [{ name = 'a', mass = 3e-6 },
            { name = 'b', mass = 3e-6, position = [-0.02, 0.0022, 0], velocity = [0.2, 0, 0] }]";

#[test]
fn a_wrong_run_says_so_once_and_its_error_is_in_info_and_the_summary() {
    let folder = Folder::new();
    folder.write("flyby.toml", FLYBY);
    for command in [
        "run flyby.toml -o a.bin",
        "verify a.bin",
        "sweep flyby.toml --vary run.dt=0.004,1e-5 -o out",
    ] {
        let output = folder.pipe(command, "");
        let said = text(&output.stderr);
        assert!(output.status.success(), "{said}");
        for words in ["the energy is off by", r#"encounter of body 0 ("a") and body 1 ("b")"#] {
            let lines =
                said.lines().filter(|it| it.starts_with("sim: warning: ") && it.contains(words));
            assert_eq!(lines.count(), 1, "{command}: {said}");
        }
    }
    let error = folder.info("a.bin")["energy_error"].as_f64().unwrap();
    let summary = rows(&text(&folder.read("out/summary.csv")));
    let errors: Vec<f64> = summary.iter().map(|row| row["energy_error"].parse().unwrap()).collect();
    assert!(error > 30.0 && errors[0] == error && errors[1] < 0.01, "{error} {errors:?}");
}

#[test]
fn a_run_with_life_has_no_energy_error() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o a.bin --set run.dt=0.1 --set life.radius=1");
    assert!(folder.info("a.bin")["energy_error"].is_null());
}
