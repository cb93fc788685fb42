use reprise_formats::scenario::Action;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use crate::ROLL;
use crate::desktop::Desktop;
use crate::live::actions;

const SESSIONS: &str = "data/reprise/sessions";
const GALLERY: [f64; 2] = [45.0, 20.0];
const CELLS: [f64; 2] = [500.0, 100.0];
const BILLIARDS: [f64; 2] = [310.0, 590.0];
const KEEP: [f64; 2] = [774.0, 20.0];
const RECOVER: [f64; 2] = [46.0, 228.0];
const FIRST_RECENT: [f64; 2] = [50.0, 194.0];
/// In the question on leaving.
const DISCARD: [f64; 2] = [460.0, 394.0];

fn is_cloth([red, green, blue]: [u8; 3]) -> bool {
    red < 40 && green > 90 && (60..110).contains(&blue)
}

fn wait_for_table(desktop: &Desktop) {
    desktop.wait_for("the table", || desktop.screen().find(is_cloth).filter(|it| it.1 > 100_000));
}

fn billiards() -> Desktop {
    let mut desktop = Desktop::new();
    desktop.open("--size 1000x700");
    desktop.click(BILLIARDS);
    wait_for_table(&desktop);
    desktop
}

/// Offers a file as a file manager does, by XDND, and waits until it has been taken.
fn drop_file(desktop: &Desktop, uri: &str) -> Result<(), Box<dyn std::error::Error>> {
    let (x11, screen) = x11rb::connect(Some(&desktop.display))?;
    let atom = |name: &str| x11.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let (root, source) = (x11.setup().roots[screen].root, x11.generate_id()?);
    x11.create_window(
        0,
        source,
        root,
        0,
        0,
        1,
        1,
        0,
        WindowClass::INPUT_ONLY,
        0,
        &CreateWindowAux::new(),
    )?;
    x11.set_selection_owner(source, atom("XdndSelection"), 0u32)?;
    let window = String::from_utf8(desktop.output_of("xdotool", "search --name ^Reprise$"))?
        .trim()
        .parse()?;
    let proxy =
        x11.get_property(false, window, atom("XdndProxy"), AtomEnum::WINDOW, 0, 1)?.reply()?;
    let proxy = proxy.value32().and_then(|mut it| it.next()).ok_or("no proxy")?;
    let send = |kind, data| {
        x11.send_event(
            false,
            proxy,
            EventMask::NO_EVENT,
            ClientMessageEvent::new(32, window, atom(kind), data),
        )
    };
    send("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0])?;
    send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")])?;
    loop {
        x11.flush()?;
        match desktop.wait_for("an answer", || x11.poll_for_event().unwrap()) {
            Event::ClientMessage(it) if it.type_ == atom("XdndStatus") => {
                drop(send("XdndDrop", [source, 0, 0, 0, 0])?)
            }
            Event::ClientMessage(it) if it.type_ == atom("XdndFinished") => return Ok(()),
            Event::SelectionRequest(it) if it.target == atom("text/uri-list") => {
                let (requestor, selection, target, property) =
                    (it.requestor, it.selection, it.target, it.property);
                x11.change_property8(
                    PropMode::REPLACE,
                    requestor,
                    property,
                    target,
                    format!("{uri}\r\n").as_bytes(),
                )?;
                let (response_type, sequence, time) = (SELECTION_NOTIFY_EVENT, 0, it.time);
                let notice = SelectionNotifyEvent {
                    response_type,
                    sequence,
                    time,
                    requestor,
                    selection,
                    target,
                    property,
                };
                x11.send_event(false, requestor, EventMask::NO_EVENT, notice)?;
            }
            _ => {}
        }
    }
}

#[test]
fn browsing_leaves_no_file_and_each_scene_opens_its_own_panels() {
    let mut desktop = billiards();
    desktop.click([980.0, 20.0]);
    desktop.click(GALLERY);
    desktop.click(CELLS);
    desktop.wait_for("the matrix", || {
        desktop
            .screen()
            .columns(706..1000)
            .find(|it| it[0] > 150 && it[1] < 70)
            .filter(|it| it.1 > 600)
    });
    desktop.wait_for("one session", || (desktop.names_in(SESSIONS, "").len() == 1).then_some(()));
    desktop.quit();
    assert_eq!([desktop.names_in("", ".bin"), desktop.names_in(SESSIONS, "")], [[""; 0]; 2]);
}

#[test]
fn a_session_is_kept_and_then_among_the_recent_files() {
    let mut desktop = billiards();
    desktop.xdo("key p");
    desktop.click(KEEP);
    desktop.wait_for_message("Kept as billiards-session.bin");
    desktop.xdo("sleep 0.5 key p sleep 0.5");
    desktop.quit();
    assert_eq!(
        actions(&desktop.verified("billiards-session.bin")),
        [Action::Scatter, Action::Scatter]
    );
    assert_eq!(desktop.names_in(SESSIONS, ""), [""; 0]);

    desktop.open("--size 1000x700");
    desktop.click(FIRST_RECENT);
    wait_for_table(&desktop);
    desktop.quit();
    assert_eq!(desktop.names_in("", ".bin"), ["billiards-session.bin"]);
}

#[test]
fn leaving_a_session_that_was_played_in_asks_first() {
    let mut desktop = billiards();
    desktop.xdo("key p sleep 0.5 key ctrl+q sleep 1 key Escape sleep 1 key ctrl+q sleep 1");
    desktop.click(DISCARD);
    assert!(desktop.wait_for_exit().success());
    assert_eq!([desktop.names_in("", ".bin"), desktop.names_in(SESSIONS, "")], [[""; 0]; 2]);
}

#[test]
fn a_crash_loses_nothing() {
    let mut desktop = billiards();
    desktop.xdo("key p sleep 1 key ctrl+z");
    desktop.wait_for_message("Undone");
    desktop.xdo("sleep 0.5 key b sleep 1");
    desktop.kill();

    desktop.open("--size 1000x700");
    desktop.click(RECOVER);
    wait_for_table(&desktop);
    desktop.xdo("key ctrl+q sleep 1 key Return");
    assert!(desktop.wait_for_exit().success());
    assert_eq!(actions(&desktop.verified("billiards-session.bin")), [Action::Scatter]);
    assert!(matches!(
        actions(&desktop.verified("billiards-session-fork.bin"))[..],
        [Action::Set { .. }]
    ));
    assert_eq!(desktop.names_in(SESSIONS, ""), [""; 0]);
}

#[test]
fn files_are_picked_and_dropped_and_a_bad_one_is_a_message() {
    let mut desktop = Desktop::new();
    desktop.record("run.bin", ROLL);
    desktop.write("notes.txt", "Dear diary");
    desktop.write("my game.toml", reprise_sim::starters::find("billiards").unwrap().text);
    desktop.open("--size 1000x700");
    desktop.xdo("key ctrl+o sleep 1 type --delay 100 run");
    desktop.xdo("sleep 0.5 key Down sleep 0.5 key Return");
    desktop.ball(|_| true);

    let uri = |name: &str| format!("file://{}", desktop.path(name).display());
    drop_file(&desktop, &uri("notes.txt")).unwrap();
    desktop.wait_for_message("not a Reprise recording");
    drop_file(&desktop, &uri("my%20game.toml")).unwrap();
    wait_for_table(&desktop);
    desktop.quit();
    assert_eq!(desktop.names_in("", ".bin"), ["run.bin"]);
}
