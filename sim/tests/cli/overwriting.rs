//! An output never destroys an input, and a failure never destroys an earlier output.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::{Folder, text};

impl Folder {
    /// Every file at the top, hidden ones included, with its content.
    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let paths = fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap());
        let files = paths.filter(|entry| entry.path().is_file());
        let names = files.map(|entry| entry.file_name().into_string().unwrap());
        names.map(|name| (name.clone(), self.read(&name))).collect()
    }
}

#[test]
fn no_name_of_an_input_is_taken_as_an_output() {
    let folder = Folder::new();
    folder.write("bodies.csv", "x,y,z\n1,2,3\n");
    folder
        .write("file.toml", "run.duration = 1\ngroup = [{ layout = 'file', path = 'bodies.csv' }]");
    folder.write("inputs.toml", "input = [{ time = 0.7, action = 'scatter' }]");
    folder.sim("run gas.toml -o gas.bin");
    for (input, command, message) in [
        ("gas.bin", "fork gas.bin --at 0.5 --force -o", "is the parent"),
        ("gas.bin", "export gas.bin -o", "is a recording"),
        ("gas.bin", "events gas.bin -o", "is a recording"),
        ("gas.bin", "stats gas.bin -o", "is a recording"),
        ("gas.bin", "run gas.toml -o gas.bin --force --events", "a file of its own"),
        ("gas.toml", "run gas.toml --force -o", "is the input gas.toml"),
        ("gas.toml", "run gas.toml -o new.bin --force --events", "is the input gas.toml"),
        ("bodies.csv", "run file.toml --force -o", "is the input bodies.csv"),
        ("inputs.toml", "fork gas.bin --at 0.5 --inputs inputs.toml --force -o", "is the input"),
    ] {
        fs::hard_link(folder.path(input), folder.path("hard")).unwrap();
        symlink(input, folder.path("soft")).unwrap();
        let before = folder.files();
        for name in [input, "hard", "soft"] {
            folder.fails(&format!("{command} {name}"), 1, message);
            assert!(folder.files() == before, "{command} {name}");
        }
        ["hard", "soft"].iter().for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    }

    symlink("new.bin", folder.path("dangling")).unwrap();
    folder.fails("run gas.toml -o new.bin --events dangling", 1, "a file of its own");
    folder.write("summary.csv", folder.read("bodies.csv"));
    folder.fails("sweep file.toml --set group.0.path=summary.csv -o .", 1, "is the input");
}

#[test]
fn a_write_that_fails_leaves_the_earlier_file_and_no_other() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o gas.bin");
    for command in [
        "run gas.toml -o old.bin",
        "fork gas.bin --at 0.5 -o old.bin",
        "export gas.bin -o old.csv",
        "export gas.bin --at 1 -o old.obj",
        "events gas.bin -o old.csv",
        "stats gas.bin -o old.csv",
    ] {
        folder.sim(command);
        let before = folder.files();
        // The second limit has room for the scenario or the materials, and for no more.
        for blocks in [0, 2] {
            let output = folder.shell(&format!("ulimit -f {blocks}; exec \"$0\" {command}"));
            let said = text(&output.stderr);
            assert!(output.status.code() == Some(1) && said.contains("old."), "{command}: {said}");
            assert!(!said.contains("resume") && folder.files() == before, "{command}: {said}");
        }
    }
    let before = folder.files();
    folder.shell("ulimit -f 2; exec \"$0\" export gas.bin -o new.csv");
    assert!(folder.files() == before);
}

#[test]
fn the_advice_after_a_failed_write_works() {
    let folder = Folder::new();
    let run = format!("run gas.toml --set name={}", "x".repeat(1000));
    folder.sim(&format!("{run} -o whole.bin"));
    for (blocks, advice) in [(0, "run it again"), (1, "run it again"), (8, "`sim resume`")] {
        let output = folder.shell(&format!("ulimit -f {blocks}; exec \"$0\" {run} -o cut.bin"));
        assert!(text(&output.stderr).contains(advice), "{}", text(&output.stderr));
        match advice {
            "run it again" => folder.sim(&format!("{run} -o cut.bin")),
            _ => folder.sim("resume cut.bin"),
        };
        assert!(folder.read("cut.bin") == folder.read("whole.bin"));
        fs::remove_file(folder.path("cut.bin")).unwrap();
    }
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o gas.bin");
    for (command, name) in [("run gas.toml", "run"), ("stats gas.bin", "stats")] {
        let link = format!("{name}.link");
        symlink(name, folder.path(&link)).unwrap();
        folder.sim(&format!("{command} -o {link}"));
        let whole = folder.read(name);
        folder.write(name, &whole[..5]);
        fs::set_permissions(folder.path(name), Permissions::from_mode(0o640)).unwrap();
        folder.sim(&format!("{command} -o {link}"));
        assert!(folder.path(&link).is_symlink() && folder.read(name) == whole);
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
    assert_eq!(folder.files().len(), 6);
}

#[test]
fn pipes_and_descriptors_are_written_and_not_replaced() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o gas.bin");
    let stats = folder.sim("stats gas.bin");
    assert_eq!(folder.sim("stats gas.bin -o /dev/stdout"), stats);
    folder.shell("{ echo a; \"$0\" stats gas.bin -o /dev/stdout; echo b; } >> log");
    assert_eq!(text(&folder.read("log")), format!("a\n{stats}b\n"));

    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    for (command, expected) in
        [("stats gas.bin", stats.into_bytes()), ("run gas.toml", folder.read("gas.bin"))]
    {
        let output = folder.shell(&format!("\"$0\" {command} -o pipe & cat pipe; wait $!"));
        assert!(output.status.success() && output.stdout == expected, "{command}");
    }
}

#[test]
fn errors_do_not_replace_the_results_in_a_summary() {
    let folder = Folder::new();
    folder.sim("sweep gas.toml --seeds 2 -o out");
    let summary = folder.read("out/summary.csv");
    let other = "sweep gas.toml --seeds 2 -o out --set collisions.restitution=0.5";
    folder.fails(other, 1, "summary.csv is left as it was");
    assert!(folder.read("out/summary.csv") == summary);
    folder.sim(&format!("{other} --force"));
    assert!(folder.read("out/summary.csv") != summary);
}
