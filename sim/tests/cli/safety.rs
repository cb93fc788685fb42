use std::io::Read;
use std::process::Command;
use std::time::Duration;

use super::{Folder, rows, text};

const LONG: &str = "--set run.duration=1e6 --set record.interval=1";

#[test]
fn a_signal_leaves_a_file_that_resumes() {
    for signal in ["-INT", "-TERM", "-KILL"] {
        let folder = Folder::new();
        let child = folder.command(&format!("run gas.toml -o cut.bin {LONG}")).spawn().unwrap();
        while folder.path("cut.bin").metadata().map_or(true, |file| file.len() < 100_000) {
            std::thread::sleep(Duration::from_millis(2));
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        let said = text(&child.wait_with_output().unwrap().stderr);
        assert!(signal == "-KILL" || said.contains("`sim resume` continues"), "{said}");
        folder.fails("run gas.toml -o cut.bin", 1, "--force");

        let end = folder.info("cut.bin")["time"].as_f64().unwrap() + 5.0;
        folder.sim(&format!("resume cut.bin --duration {end}"));
        folder.sim(&format!("run gas.toml -o whole.bin --set run.duration={end}"));
        assert_eq!(folder.info("cut.bin")["state_hash"], folder.info("whole.bin")["state_hash"]);
        folder.sim("verify cut.bin");
    }
}

#[test]
fn a_full_disk_is_an_error_and_what_was_written_resumes() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o whole.bin");
    let output = folder.shell("ulimit -f 24; exec \"$0\" run gas.toml -o cut.bin");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("cannot write"), "{}", text(&output.stderr));
    assert_eq!(folder.info("cut.bin")["complete"], false);
    folder.sim("run gas.toml -o cut.bin --resume");
    assert!(folder.read("cut.bin") == folder.read("whole.bin"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o gas.bin --set run.duration=30");
    for command in [
        "export gas.bin",
        "events gas.bin --exact",
        "events gas.bin --format jsonl",
        "report gas.bin",
    ] {
        let mut child = folder.command(command).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), text(&output.stderr)),
            (Some(0), String::new()),
            "{command}"
        );
    }
}

#[test]
fn continuing_a_damaged_recording_says_so() {
    let folder = Folder::new();
    let scenario = "gas.toml --set record.checkpoint_interval=0.2";
    folder.sim(&format!("sweep {scenario} -o out"));
    let file = format!("out/{}", rows(&text(&folder.read("out/summary.csv")))[0]["file"]);
    let mut bytes = folder.read(&file);
    let hash = folder.info(&file)["state_hash"].clone();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    for command in [
        format!("resume {file}"),
        format!("run {scenario} -o {file} --resume"),
        format!("sweep {scenario} -o out"),
    ] {
        for length in [bytes.len() - 100, bytes.len()] {
            folder.write(&file, &bytes[..length]);
            folder.fails(&command, 0, "is damaged at offset");
            assert_eq!(folder.info(&file)["state_hash"], hash);
        }
    }
}
