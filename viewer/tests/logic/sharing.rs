use std::path::Path;
use std::process::{Command, Output};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reprise_formats::recording::Reader;
use reprise_formats::scenario::Action;
use reprise_viewer::app::opening::Opening;
use reprise_viewer::app::player::Player;
use reprise_viewer::export::page::Presentation;
use reprise_viewer::job::block_on;
use reprise_viewer::link;
use reprise_viewer::state::ViewerState;

use super::{eventually, live, machine, record};

const PAGE: &str = "<p><script id=\"files\" type=\"text/plain\"></script><p>";
const BALL: &str = "run.duration = 2\nboundary.size = 9\nbody = [{ velocity = [1, 0, 0] }]";

fn viewer(folder: &Path, words: &[&str]) -> (bool, String) {
    let Output { status, stderr, .. } = Command::new(env!("CARGO_BIN_EXE_viewer"))
        .args(words)
        .current_dir(folder)
        .output()
        .unwrap();
    (status.success(), String::from_utf8(stderr).unwrap())
}

/// The names and contents of the files in a page, which must hold nothing else that is new.
fn files_in(page: &Path) -> Vec<Vec<u8>> {
    let (text, (before, after)) =
        (std::fs::read_to_string(page).unwrap(), PAGE.split_at(PAGE.find("</").unwrap()));
    let lines = text.strip_prefix(before).unwrap().strip_suffix(after).unwrap().lines();
    lines.map(|line| STANDARD.decode(line).unwrap()).collect()
}

#[test]
fn a_page_holds_its_recordings_and_their_view_as_data() {
    let ((folder, path), (_other_folder, other)) =
        (record(&format!("view.caption = '</script>'\n{BALL}")), record(BALL));
    let (folder, out) = (folder.path(), folder.path().join("out.html"));
    std::fs::write(folder.join("page.html"), PAGE).unwrap();
    let words = ["run.bin", other.to_str().unwrap(), "--compare=split", "--at=1.5", "--speed=7"];
    assert!(viewer(folder, &[&words[..], &["--html=out.html", "--page=page.html"]].concat()).0);
    let files = files_in(&out);
    assert_eq!([&files[0][..], &files[2]], [&b"run.bin"[..], b"other-run.bin"]);
    assert!(files[1] == std::fs::read(path).unwrap() && files[3] == std::fs::read(other).unwrap());
    let presentation = String::from_utf8_lossy(&files[5]);
    for part in ["at = 1.5", "Split", "speed = 7", "</script>"] {
        assert!(presentation.contains(part), "{presentation}");
    }

    // A page with a run in it serves as well, and a scenario is run live.
    std::fs::write(folder.join("ball.toml"), BALL).unwrap();
    assert!(
        viewer(folder, &["ball.toml", "--set=seed=4", "--html=live.html", "--page=out.html"]).0
    );
    let files = files_in(&folder.join("live.html"));
    assert!(files.len() == 2 && String::from_utf8_lossy(&files[1]).contains("seed = 4"));
}

#[test]
fn the_first_picture_of_a_page_is_at_the_time_that_it_was_given() {
    let ((_folder, path), (_other_folder, other)) = (record(BALL), record(BALL));
    for is_compared in [false, true] {
        let mut state = ViewerState::open(&path, None, &machine()).unwrap();
        if is_compared {
            state.compare_with(&other).unwrap();
        }
        Presentation::of(&state, Some(1.5)).apply(&mut state);
        let opening = Opening::new(&path, None, async || Ok(Player::new(state)));
        let state = opening.finish().unwrap().state;
        assert_eq!(state.scene.frame().time(), 1.5);
        assert_eq!(state.comparison.map(|it| it.frame().time()), is_compared.then_some(1.5));
    }
}

#[test]
fn a_page_replaces_nothing_that_it_is_made_from() {
    let (folder, _) = record(BALL);
    std::fs::write(folder.path().join("page.html"), PAGE).unwrap();
    for (html, page, reason) in [
        ("run.bin", "page.html", "it is a recording"),
        ("page.html", "page.html", "page.html"),
        ("out.html", "run.bin", "not the page"),
    ] {
        let (is_done, said) = viewer(folder.path(), &["run.bin", "--html", html, "--page", page]);
        assert!(!is_done && said.contains(reason), "{said}");
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("page.html")).unwrap(), PAGE);
}

#[test]
fn a_link_has_the_gesture_of_a_paused_session_and_the_desktop_says_whether_it_matches() {
    let (folder, mut state) = live(BALL);
    state.live.inputs(&mut state.playback).act(Action::Scatter);
    let recording = eventually(|| {
        state.update(0.0, false);
        state.live.whole_recording(&state.playback)
    });
    let link =
        block_on(link::fragment(recording, &state.current_view(), &machine())).unwrap().unwrap();
    block_on(state.finish()).unwrap();

    let (is_done, said) = viewer(
        folder.path(),
        &[&format!("https://example.org/{link}"), "-o=again.bin", "--obj=a.obj"],
    );
    assert!(
        is_done && said.contains(&format!("hash matches: {}", &link[link.len() - 16..])),
        "{said}"
    );
    let [again, first] =
        ["again.bin", "run.bin"].map(|it| Reader::open(&folder.path().join(it)).unwrap());
    let last_hash = |it: &Reader| it.state_hash(it.frame_count() - 1).unwrap();
    assert!(
        last_hash(&again) == last_hash(&first) && last_hash(&first) != first.state_hash(0).unwrap()
    );

    let other = format!("{}{:016x}", &link[..link.len() - 16], 1);
    assert!(
        viewer(folder.path(), &[&other, "--obj=a.obj"])
            .1
            .contains("warning: the link's hash does not match")
    );
    let (is_done, said) = viewer(folder.path(), &[&link[..link.len() - 20]]);
    assert!(!is_done && said.contains("link is damaged"), "{said}");
}
