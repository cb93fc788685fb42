//! Users' words in messages and exports.

use std::process::Output;

use super::{Folder, text};

/// Clears the screen, sets the title, returns the cursor, and reverses the line.
const NOISY: &str = "a\u{1b}[2J\u{1b}]0;b\u{7}\u{9b}31m\r\u{7f}\u{202e}c";

fn toml_string(name: &str) -> String {
    toml::Value::from(name).to_string()
}

#[track_caller]
fn assert_tame(output: &Output, command: &str) {
    let said = text(&output.stdout) + &text(&output.stderr);
    let is_raw = |it: char| it != '\n' && (it.is_control() || it == '\u{202e}');
    assert!(!said.is_empty() && !said.contains(is_raw), "{command:?}: {said:?}");
}

#[test]
fn no_output_repeats_a_control_character() {
    let folder = Folder::new();
    // Without an ASCII control character, a TOML writer sees no need for escapes.
    for raw in [NOISY, "\"\u{9b}31m\\"] {
        let name = toml_string(raw);
        let scene = format!(
            "name = {name}\nrun.duration = 2\nboundary.size = 2\nspecies = [{{ name = {name} }}]
            body = [{{ name = {name}, velocity = [1, 0, 0] }}]
            input = [{{ time = 1.5, every = 0.25, action = 'remove', body = {name} }}]"
        );
        folder.write("s.toml", &scene);
        for command in [
            "run s.toml -o s.bin",
            "check s.toml",
            "info s.bin",
            "info s.bin --json",
            "info s.bin --scenario",
            "report s.bin",
            "events s.bin",
            "events s.bin --format jsonl",
            "export s.bin",
            "export s.bin --at 0",
            "export s.bin --at 0 --format xyz",
            "export s.bin --at 0 --format obj",
            "export s.bin --at 0 --format toml",
        ] {
            let output = folder.pipe(command, "");
            assert!(output.status.success(), "{command}");
            assert_tame(&output, command);
        }
        assert_eq!(folder.info("s.bin")["name"], raw);

        folder.write("key.toml", format!("{name} = 1"));
        folder.write("syntax.toml", raw);
        folder.write("file.toml", format!("group = [{{ layout = 'file', path = {name} }}]"));
        for command in [
            "check key.toml",
            "check syntax.toml",
            "check file.toml",
            "check s.toml --set body.0.species=other",
            "check s.toml --set ?=1",
            "check ?",
            "info ?",
            "new ?",
            "sweep s.toml --vary run.dt=1,? -o out --force",
            "?",
            "info s.bin --?",
            "check s.toml --threads ?",
        ] {
            let output = folder.pipe(&command.replace('?', raw), "");
            assert!(!output.status.success(), "{command}");
            assert_tame(&output, command);
        }
    }
    if cfg!(unix) {
        folder.write(NOISY, folder.read("s.bin"));
        assert_tame(&folder.pipe(&format!("verify {NOISY} --quick"), ""), "verify");
    }
}

#[test]
fn any_name_of_a_body_or_a_species_survives_every_export() {
    let folder = Folder::new();
    let header = "a\nid|name|species|mass|radius|x|y|z|vx|vy|vz|bounces|fixed\n";
    let names = [
        NOISY, header, " ", " a ", "\ta\t", "a\r\n", "\0", "'", "''", "'=a", "=\u{1b}", "-\u{1b}",
        "-%1B", "'a%1Bb", "'%20a", "%41", "-", "\"", "'''", "a;b", "# c", "7", "1e3", "none", "x",
        "\u{feff}", "\u{a0}", "\u{85}", "\\u001b", "total",
    ];
    let mut inputs = String::new();
    for (row, name) in names.iter().enumerate() {
        // The last x is the sum of the others, as in a row of totals.
        let x = if row + 1 == names.len() { row } else { 1 };
        let name = toml_string(name);
        inputs += &format!(
            "{{ time = 0, action = 'add_species', name = {name} }},
            {{ time = 0, action = 'spawn', name = {name}, species = {name}, position = [{x}, 0, 0] }},"
        );
    }
    folder.write("s.toml", format!("run.duration = 1\ninput = [{inputs}]"));
    folder.sim("run s.toml -o s.bin");
    folder.sim("verify s.bin");
    for file in ["state.csv", "state.xyz", "state.toml"] {
        folder.sim(&format!("export s.bin --at end -o {file}"));
        let group = format!("run.duration = 1\ngroup = [{{ layout = 'file', path = '{file}' }}]");
        folder.write("group.toml", group);
        let scenario = if file == "state.toml" { file } else { "group.toml" };
        folder.sim(&format!("run {scenario} -o first.bin"));
        folder.write("again.toml", folder.sim("info first.bin --scenario"));
        folder.sim("run again.toml -o again.bin");
        let recording = reprise_sim::Recording::open(folder.path("again.bin")).unwrap();
        let frame = recording.frame(0).unwrap();
        assert_eq!(frame.len(), names.len(), "{file}");
        for ((id, species), name) in frame.ids.into_iter().zip(frame.species).zip(names) {
            assert_eq!(recording.body_name(id).unwrap(), Some(name), "{file}");
            assert_eq!(recording.species_name(species).unwrap().unwrap(), name, "{file}");
        }
    }
}

#[test]
fn only_a_word_that_is_near_is_offered() {
    let folder = Folder::new();
    let said = |command: &str| text(&folder.pipe(command, "").stderr);
    for (command, offer) in [
        ("check gas.toml --set run.integrator=yoshida", "did you mean \"yoshida4\"?"),
        ("check gas.toml --set body.0.vel=1", "did you mean \"velocity\"?"),
        ("new biliards", "did you mean \"billiards\"?"),
        ("chekc", "'check'"),
        ("check gas.toml --thread 1", "'--threads'"),
        ("check gas.toml --neighbors gird", "similar value exists: 'grid'"),
    ] {
        assert!(said(command).contains(offer), "{}", said(command));
    }
    for (command, rest) in [
        ("check gas.toml --set run.integrator=whfast", "the choices are: euler, leapfrog"),
        ("check gas.toml --set body.0.species=argon", "the choices are: default"),
        ("check gas.toml --set body.0.charge=1", "the choices are: name"),
        ("new pool", "the choices are: smash-up"),
        ("start", "unrecognized"),
        ("check gas.toml --steps 1", "unexpected"),
    ] {
        let said = said(command);
        assert!(
            said.contains(rest) && !said.contains("mean") && !said.contains("similar"),
            "{said}"
        );
    }
}

#[test]
fn an_error_from_building_a_scene_names_its_file() {
    let folder = Folder::new();
    for (scene, cause) in [
        (
            "run.duration = 1\ncollisions = {}\nbody = [{ radius = 1 }, { radius = 1 }]",
            "overlapped",
        ),
        ("run = { duration = 1, dt = 1 }\ngravity = {}\nbody = [{}, {}]", "body 0"),
    ] {
        folder.write("bad.toml", scene);
        for command in ["check bad.toml", "run bad.toml -o a.bin", "sweep bad.toml -o out"] {
            folder.fails(command, 1, "bad.toml: ");
            folder.fails(command, 1, cause);
        }
    }
    folder.write("endless.toml", "");
    folder.fails("run endless.toml -o a.bin", 1, "endless.toml: the run needs an end");

    folder.sim("run gas.toml -o gas.bin");
    for input in [
        "time = 0.7, action = 'hold', body = 'nobody'",
        "time = 0.1, action = 'scatter'",
        "time = 0.5, action = 'set', key = 'boundary.size', value = 0.5",
    ] {
        folder.write("more.toml", format!("input = [{{ {input} }}]"));
        folder.fails("fork gas.bin --at 0.5 --inputs more.toml -o b.bin", 1, "sim: more.toml: ");
    }
    folder.write("more.toml", "input = [{ time = 0.7, action = 'scatter' }]");
    let wrong_setting = "fork gas.bin --at 0.5 --inputs more.toml --set boundary.size=-1 -o b.bin";
    folder.fails(wrong_setting, 1, "sim: cannot set boundary.size");
}
