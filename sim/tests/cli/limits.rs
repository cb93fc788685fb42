//! Runs that would fill the disk or the memory, or never end.

use std::io::{BufRead, BufReader};

use super::{Folder, text};

const BALL: &str = "run.duration = 1\nboundary.size = 10\nbody = [{ velocity = [1, 0.3, 0.2] }]";

#[test]
fn check_and_run_warn_of_a_huge_recording() {
    let folder = Folder::new();
    folder.write("ball.toml", BALL);
    for (scenario, warning) in [
        ("ball.toml --set record.interval=1.1e-8", "the frames will take about 26.8 GB"),
        ("ball.toml --set record.checkpoint_interval=1e-7", "the checkpoints will take about 3."),
        ("gas.toml --set run.duration=1e8 --set record.interval=1e3", "event log will be huge"),
    ] {
        folder.fails(&format!("check {scenario}"), 0, warning);
        let run = format!("run {scenario} -o huge.bin --force");
        let (mut child, mut said) = (folder.command(&run).spawn().unwrap(), String::new());
        BufReader::new(child.stderr.take().unwrap()).read_line(&mut said).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(said.starts_with("sim: warning: ") && said.contains(warning), "{said}");
    }
    // No more than one frame or checkpoint comes in a step.
    let stepped = "run ball.toml -o ball.bin --set friction.half_life=1 --set run.dt=0.1 \
                   --set record.interval=1.1e-8 --set record.checkpoint_interval=1e-90";
    let output = folder.pipe(stepped, "");
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
}

#[test]
fn a_run_that_could_not_end_is_refused() {
    let folder = Folder::new();
    folder.write("ball.toml", BALL);
    folder.write(
        "orbit.toml",
        "run = { duration = 1, integrator = 'adaptive' }\ngravity = {}
         body = [{}, { position = [1, 0, 0], velocity = [0, 1, 0] }]",
    );
    let tiny = "ball.toml --set record.checkpoint_interval=1e-90";
    let settles = "--set run.duration=none --set collisions.max_bounces=3";
    for (scenario, message) in [
        (tiny, "record.checkpoint_interval gives 1.0e90 checkpoints"),
        (&format!("{tiny} {settles}"), "record.checkpoint_interval gives"),
        ("orbit.toml --set run.tolerance=1e-90", "run.tolerance must be at least 1e-50"),
    ] {
        folder.fails(&format!("check {scenario}"), 1, message);
        folder.fails(&format!("run {scenario} -o run.bin"), 1, message);
        assert!(!folder.path("run.bin").exists());
    }
    folder.sim("run orbit.toml --set run.tolerance=1e-30 -o run.bin");
}

#[test]
#[cfg(target_os = "linux")]
fn a_lack_of_memory_is_an_error() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o gas.bin");
    let before = folder.read("gas.bin");
    folder.write("tables.toml", "run.duration = 1\n".to_owned() + &"[[body]]\n".repeat(1_000_000));
    folder.write("crowd.toml", format!("{BALL}\ngroup = [{{ count = 5000000 }}]"));
    let spawn = "input = [{ time = 0, action = 'spawn', count = 50000000 }]";
    folder.write("spawn.toml", format!("{BALL}\n{spawn}"));
    for (arguments, message) in [
        ("crowd.toml -o gas.bin", "not enough memory for 5000001 bodies"),
        ("tables.toml -o gas.bin", "tables.toml: there is not enough memory"),
        ("spawn.toml -o spawn.bin", "not enough memory: "),
    ] {
        let output =
            folder.shell(&format!("ulimit -v 400000; exec \"$0\" run {arguments} --threads 1"));
        let said = text(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(message), "{arguments}: {said}");
    }
    assert!(folder.read("gas.bin") == before);
    folder.sim("verify spawn.bin --quick");
}
