//! Receiving dropped files on X11, by the XDND protocol.
//!
//! miniquad takes only plain paths, where most file managers offer a list of URIs, and it reads each
//! file whole on the window's thread. So its window gets a proxy, which receives the drops for it.

use std::error::Error;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use url::Url;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, PropMode, Window,
    WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

const VERSION: u32 = 5;
/// In units of four bytes.
const MAX_PROPERTY: u32 = 1 << 18;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        XdndAware, XdndProxy, XdndPosition, XdndStatus, XdndDrop, XdndFinished, XdndSelection,
        XdndActionCopy, UTF8_STRING, _NET_WM_NAME, _NET_WM_ICON_NAME, uri_list: b"text/uri-list",
    }
}

/// Gives the window called `first_title` its `title`, and sends what is dropped on it for as long
/// as the program runs.
pub fn serve(
    first_title: &str,
    title: &str,
    drops: &Sender<Vec<PathBuf>>,
) -> Result<(), Box<dyn Error>> {
    let (x11, screen) = x11rb::connect(None)?;
    let (root, atoms) = (x11.setup().roots[screen].root, Atoms::new(&x11)?.reply()?);
    let window = find(&x11, root, atoms._NET_WM_NAME, first_title).ok_or("no window")?;
    for name in [
        atoms._NET_WM_NAME,
        atoms._NET_WM_ICON_NAME,
        AtomEnum::WM_NAME.into(),
        AtomEnum::WM_ICON_NAME.into(),
    ] {
        x11.change_property8(PropMode::REPLACE, window, name, atoms.UTF8_STRING, title.as_bytes())?;
    }
    let proxy = x11.generate_id()?;
    x11.create_window(
        0,
        proxy,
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
    x11.change_property32(PropMode::REPLACE, proxy, atoms.XdndAware, AtomEnum::ATOM, &[VERSION])?;
    for owner in [proxy, window] {
        x11.change_property32(
            PropMode::REPLACE,
            owner,
            atoms.XdndProxy,
            AtomEnum::WINDOW,
            &[proxy],
        )?;
    }
    let reply = |source: Window, kind, data: [u32; 5]| {
        x11.send_event(
            false,
            source,
            EventMask::NO_EVENT,
            ClientMessageEvent::new(32, source, kind, data),
        )
        .map(drop)
    };
    let mut source = 0;
    loop {
        x11.flush()?;
        match x11.wait_for_event()? {
            Event::ClientMessage(message) if message.type_ == atoms.XdndPosition => {
                reply(
                    message.data.as_data32()[0],
                    atoms.XdndStatus,
                    [window, 1, 0, 0, atoms.XdndActionCopy],
                )?;
            }
            Event::ClientMessage(message) if message.type_ == atoms.XdndDrop => {
                let [from, _, time, ..] = message.data.as_data32();
                source = from;
                x11.convert_selection(
                    proxy,
                    atoms.XdndSelection,
                    atoms.uri_list,
                    atoms.XdndSelection,
                    time,
                )?;
            }
            Event::SelectionNotify(_) => {
                let list = x11.get_property(
                    true,
                    proxy,
                    atoms.XdndSelection,
                    AtomEnum::ANY,
                    0,
                    MAX_PROPERTY,
                )?;
                let list = String::from_utf8_lossy(&list.reply()?.value).into_owned();
                drops.send(
                    list.lines()
                        .filter_map(|uri| Url::parse(uri).ok()?.to_file_path().ok())
                        .collect(),
                )?;
                reply(source, atoms.XdndFinished, [window, 1, atoms.XdndActionCopy, 0, 0])?;
            }
            _ => {}
        }
    }
}

/// Searches `window` and all that is in it.
fn find(x11: &impl Connection, window: Window, name: u32, title: &str) -> Option<Window> {
    let own = x11.get_property(false, window, name, AtomEnum::ANY, 0, 64).ok()?.reply().ok()?;
    if own.value == title.as_bytes() {
        return Some(window);
    }
    let children = x11.query_tree(window).ok()?.reply().ok()?.children;
    children.into_iter().rev().find_map(|child| find(x11, child, name, title))
}
