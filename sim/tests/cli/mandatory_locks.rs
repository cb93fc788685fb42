//! File systems on which a lock also keeps readers out.

use std::fs::{File, hard_link};
use std::process::{Command, Output};
use std::time::Duration;

use super::{Folder, repository, text};

struct Share(Folder);

impl Share {
    fn new() -> Self {
        let (folder, source) = (Folder::new(), repository("sim/tests/cli/mandatory_locks.c"));
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "-o"]).arg(folder.path("locks.so")).arg(source);
        assert!(compiler.status().unwrap().success());
        Self(folder)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.0.command(words);
        command.env("LD_PRELOAD", "./locks.so");
        command
    }

    fn sim(&self, words: &str) -> Output {
        self.command(words).output().unwrap()
    }
}

#[test]
fn every_command_reads_what_it_has_locked() {
    let share = Share::new();
    for command in [
        "run gas.toml -o gas.bin --events log.bin",
        "run gas.toml -o gas.bin --events log.bin",
        "resume gas.bin --duration 2",
        "fork gas.bin --at 1 -o fork.bin",
        "fork gas.bin --at 1 -o fork.bin",
        "verify fork.bin",
        "sweep gas.toml --seeds 2 -o out",
        "sweep gas.toml --seeds 2 -o out",
    ] {
        let output = share.sim(command);
        assert!(output.status.success(), "{command}: {}", text(&output.stderr));
    }

    // A lock on the whole file keeps readers out here, and writers everywhere.
    let file = File::open(share.0.path("gas.bin")).unwrap();
    file.lock().unwrap();
    assert!(text(&share.sim("info gas.bin").stderr).contains("Permission denied"));
    share.0.fails("resume gas.bin", 1, "another process is writing");
}

#[test]
fn a_reader_follows_a_writer_and_a_second_writer_is_refused() {
    let share = Share::new();
    // With an earlier file, the lock has to pass to its successor.
    share.0.sim("run gas.toml -o live.bin");
    let endless = "run gas.toml -o live.bin --set run.duration=1e6 --set record.interval=1";
    let mut writer = share.command(endless).spawn().unwrap();
    while share.0.info("live.bin")["complete"] == true && writer.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    hard_link(share.0.path("live.bin"), share.0.path("link.bin")).unwrap();
    let reader = share.sim("stats live.bin");
    let others = ["run gas.toml -o live.bin --force", "resume link.bin --duration 0"];
    let others = others.map(|command| text(&share.sim(command).stderr));
    writer.kill().unwrap();
    writer.wait().unwrap();
    assert!(reader.status.success(), "{}", text(&reader.stderr));
    assert!(others.iter().all(|said| said.contains("another process is writing")), "{others:?}");
}
