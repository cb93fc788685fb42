//! A scenario that is a named pipe is being read for as long as the test likes.

use reprise_sim::session::link::link_to;

use crate::ROLL;
use crate::desktop::Desktop;

fn open_pipe() -> Desktop {
    let mut desktop = Desktop::new();
    assert!(desktop.command("mkfifo", "slow.toml").status().unwrap().success());
    desktop.open("slow.toml --size 1000x700");
    desktop
}

#[test]
fn the_window_keeps_drawing_while_a_scene_opens() {
    let mut desktop = open_pipe();
    let before = desktop.screen().pixels;
    desktop.wait_for("a turn of the spinner", || (desktop.screen().pixels != before).then_some(()));
    desktop.write("slow.toml", ROLL);
    desktop.wait_for_message("Recording to slow-session.bin");
    desktop.ball(|_| true);
    desktop.quit();
    desktop.verified("slow-session.bin");
}

#[test]
fn it_can_be_quit_while_a_scene_opens() {
    let mut desktop = open_pipe();
    desktop.quit();
    assert!(!desktop.path("slow-session.bin").exists());
}

#[test]
fn a_file_that_turns_out_bad_ends_the_program() {
    let mut desktop = open_pipe();
    desktop.write("slow.toml", "dimensions = 7");
    assert_eq!(desktop.wait_for_exit().code(), Some(1));
    desktop.wait_for_message("viewer: slow.toml");
}

#[test]
fn a_link_is_replayed_and_plays() {
    let mut desktop = Desktop::new();
    desktop.record("roll.bin", ROLL);
    let link = link_to(&desktop.verified("roll.bin")).unwrap();
    desktop.open(&format!("reprise.html{} --size 1000x700", link.to_fragment().unwrap()));
    desktop.wait_for_message(&format!("hash matches: {:016x}", link.hash));
    let [start, _] = desktop.ball(|_| true);
    desktop.ball(|[x, _]| x > start + 30.0);
    desktop.quit();
    assert_eq!(desktop.names_in(".", ".bin"), ["roll.bin"]);
}
