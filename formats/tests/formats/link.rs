use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use reprise_formats::link::Link;
use reprise_formats::scenario::Scenario;

fn sound() -> (Link, String) {
    let scenario = Scenario::parse("physics = 1\nname = 'Ä & #'\nbody = [{}]").unwrap();
    let link = Link { scenario, end: 1e-7 / 3.0, hash: 0xab };
    let fragment = link.to_fragment().unwrap();
    (link, fragment)
}

fn refusal_of(scenario: &str) -> String {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(scenario.as_bytes()).unwrap();
    let run = URL_SAFE_NO_PAD.encode(packer.finish().unwrap());
    Link::parse(&format!("#reprise=1&physics=2&run={run}&end=1&hash=0123456789abcdef")).unwrap_err()
}

#[test]
fn a_link_reads_back_as_mail_and_chat_pass_it_on() {
    let (link, fragment) = sound();
    let wrapped = format!("{}\r\n {}", &fragment[..40], &fragment[40..]);
    for text in [
        fragment.clone(),
        format!(" <https://example.org/a.html?b{fragment}>.\n"),
        wrapped,
        fragment.replace('&', "&amp;"),
    ] {
        assert_eq!(Link::parse(&text).as_ref(), Ok(&link), "{text}");
    }
}

#[test]
fn no_cut_and_no_changed_character_gives_another_scenario() {
    let (link, fragment) = sound();
    let run = fragment.find("run=").unwrap()..fragment.find("&end").unwrap();
    for place in 0..fragment.len() {
        assert!(Link::parse(&fragment[..place]).is_err(), "cut at {place}");
    }
    for place in run {
        let changed = format!("{}A{}", &fragment[..place], &fragment[place + 1..]);
        match Link::parse(&changed) {
            Ok(read) => assert_eq!(read, link),
            Err(reason) => assert!(reason.contains("damaged"), "{reason}"),
        }
    }
}

#[test]
fn newer_links_are_refused_by_name() {
    let refusal = |from, to| Link::parse(&sound().1.replace(from, to)).unwrap_err();
    assert!(refusal("reprise=1", "reprise=2").contains("newer release"));
    assert!(refusal("physics=1", "physics=3").contains("physics version 3"));
}

#[test]
fn a_link_unpacks_to_a_limit() {
    assert!(refusal_of(&" ".repeat(4_000_001)).contains("more than 4 MB"));
    assert!(refusal_of(&(" ".repeat(4_000_000 - 8) + "typo = 1")).contains("typo"));
}

#[test]
fn a_link_cannot_read_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let [bodies, mesh] = ["a.csv", "a.obj"].map(|name| folder.path().join(name));
    std::fs::write(&bodies, "x,y,z\n1,2,3").unwrap();
    std::fs::write(&mesh, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    for scenario in [
        format!("group = [{{ layout = 'file', path = {bodies:?} }}]"),
        format!("wall = [{{ path = {mesh:?} }}]"),
        format!(
            "input = [{{ time = 0, action = 'set', key = 'wall', value = [{{ path = {mesh:?} }}] }}]"
        ),
    ] {
        assert!(Scenario::parse(&scenario).is_ok(), "{scenario}");
        assert!(refusal_of(&scenario).contains("scenario is refused"), "{scenario}");
    }
}
