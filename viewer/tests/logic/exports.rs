use std::path::Path;
use std::process::Command;

use super::record;

const PAIR: &str = "
    run.duration = 1
    species = [{ name = 'a b', color = '#ff0000' }, { name = 'c' }]
    body = [{ radius = 1, velocity = [4, 0, 0] }, { species = 'c', radius = 1, position = [0, 9, 0] }]";

/// The exit code and the message, with no display and no other programs.
fn viewer(folder: &Path, words: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_viewer"));
    let output = command
        .args(words.split(' '))
        .current_dir(folder)
        .env_clear()
        .env("PATH", folder)
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn an_obj_needs_no_display() {
    let (folder, _) = record(PAIR);
    assert_eq!(
        viewer(folder.path(), "run.bin --at 0.5 --obj out.obj --obj-style points"),
        (Some(0), String::new())
    );
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        read("out.obj").contains("usemtl a%20b\nv 2.0 0.0 0.0\np 1\ng a%20b_lines\nl 1 1\no c\n"),
        "{}",
        read("out.obj")
    );
    assert!(read("out.mtl").contains("newmtl a%20b\nKd 1.0000 0.0000 0.0000"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "there is always a display")]
fn a_failure_is_one_message_and_damages_no_file() {
    let (folder, path) = record(PAIR);
    std::fs::write(folder.path().join("pair.toml"), PAIR).unwrap();
    std::fs::write(folder.path().join("notes.txt"), "precious").unwrap();
    let before = std::fs::read(&path).unwrap();
    for (words, message) in [
        ("run.bin", "no display"),
        ("pair.toml -o run.bin", "no display"),
        ("run.bin --screenshot notes.txt", "no display"),
        ("run.bin --video out.mp4", "needs ffmpeg"),
        ("run.bin --obj run.bin", "is a recording"),
        ("pair.toml -o pair.toml --force", "is the input"),
        ("run.bin --obj notes.txt --screenshot ./notes.txt", "a file of its own"),
        ("run.bin --at 5 --obj notes.txt", "no t = 5"),
        ("run.bin --view pair.toml", "no [view]"),
        ("run.bin --slice 1", "4 dimensions"),
        ("notes.txt", "not a Reprise recording"),
        ("missing.bin", "missing.bin"),
        ("pair.toml --obj out.obj", "sim run"),
    ] {
        let (code, stderr) = viewer(folder.path(), words);
        assert!(
            code == Some(1) && stderr.contains(message) && stderr.lines().count() == 1,
            "{words}: {stderr}"
        );
    }
    assert!(
        std::fs::read(&path).unwrap() == before
            && std::fs::read(folder.path().join("notes.txt")).unwrap() == b"precious"
    );
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_the_earlier_files() {
    let (folder, _) = record(PAIR);
    assert_eq!(viewer(folder.path(), "run.bin --obj out.obj").0, Some(0));
    let read =
        || ["out.obj", "out.mtl"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    let before = read();
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run.bin --at 1 --obj out.obj";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_viewer")]).current_dir(&folder);
    assert_eq!(shell.output().unwrap().status.code(), Some(1));
    assert!(read() == before && folder.path().read_dir().unwrap().count() == 3);
}
