use reprise_formats::recording::container::{HEADER_BYTES, Header, Kind};

use super::{Folder, number, text};

fn header(csv: &str) -> &str {
    csv.lines().next().unwrap()
}

#[test]
fn columns_follow_the_dimension() {
    let folder = Folder::new();
    for (dimensions, axes, velocities, totals) in [
        (2, "x,y", "vx,vy", "px,py,lz"),
        (3, "x,y,z", "vx,vy,vz", "px,py,pz,lx,ly,lz"),
        (4, "x,y,z,w", "vx,vy,vz,vw", "px,py,pz,pw,lx,ly,lz"),
    ] {
        folder.write("s.toml", format!("dimensions = {dimensions}\nrun.duration = 1\n[[body]]"));
        folder.sim("run s.toml -o s.bin");
        assert_eq!(
            header(&folder.sim("export s.bin --at end")),
            format!("id,name,species,mass,radius,{axes},{velocities},bounces")
        );
        assert_eq!(header(&folder.sim("export s.bin")), format!("time,id,species,radius,{axes}"));
        assert_eq!(
            header(&folder.sim("export s.bin --exact")),
            format!("time,id,species,radius,{axes},{velocities}")
        );
        assert_eq!(
            header(&folder.sim("stats s.bin")),
            format!("time,bodies,kinetic,potential,dissipated,{totals},collisions,pressure,score")
        );
        assert!(
            folder.sim("events s.bin").starts_with(&format!("time,kind,a,b,a_name,b_name,{axes},"))
        );
    }
}

#[test]
fn awkward_names_stay_text_and_every_bit_survives_a_round_trip() {
    let folder = Folder::new();
    for dimensions in 2..=4 {
        let rules = format!(
            "dimensions = {dimensions}\nrun.duration = 1\nboundary.size = 9\nspecies = [{{ name = '=red, or \"not\"' }}]\n"
        );
        let names = r#"["=1+1", "a,b", "say \"hi\"", "two\nlines", "-", " é #1 ", "'quoted", "100%", "@x"]"#;
        let names: toml::Value = names.parse().unwrap();
        let bodies: String = names
            .as_array()
            .unwrap()
            .iter()
            .map(|name| format!("[[body]]\nname = {name}\n"))
            .collect();
        folder.write("s.toml", format!("{rules}{bodies}[[body]]\nfixed = true\n[[group]]\ncount = 30\nmass = [1, 2]\ntemperature = 99"));
        folder.sim("run s.toml -o s.bin");
        let state = folder.sim("export s.bin --at end");
        assert!(state.contains("\n0,'=1+1,\"'=red, or"), "{state}");
        for file in ["state.csv", "state.xyz", "state.toml"] {
            folder.sim(&format!("export s.bin --at end -o {file}"));
            folder
                .write("again.toml", format!("{rules}[[group]]\nlayout = 'file'\npath = '{file}'"));
            folder.sim(&format!(
                "run {} -o again.bin",
                if file == "state.toml" { file } else { "again.toml" }
            ));
            assert_eq!(folder.sim("export again.bin --at 0"), state, "{file} in {dimensions}D");
        }
        let obj = folder.sim("export s.bin --at 0 --format obj");
        assert!(obj.contains("\no %3Dred%2C%20or%20%22not%22\n"));
    }
}

#[test]
fn frames_are_chosen_by_time_stride_and_body() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o gas.bin");
    let rows = folder.rows("export gas.bin --from 0.3 --to 0.7 --every 2 --body one --body 5");
    let kept: Vec<(f64, f64)> =
        rows.iter().map(|row| (number(row, "time"), number(row, "id"))).collect();
    assert_eq!(kept, [(0.3, 0.0), (0.3, 5.0), (0.5, 0.0), (0.5, 5.0), (0.7, 0.0), (0.7, 5.0)]);
    let (frame, state) = (
        folder.rows("export gas.bin --exact --from 0.5 --to 0.5"),
        folder.rows("export gas.bin --at 0.5"),
    );
    assert!(
        frame.len() == 101
            && frame
                .iter()
                .zip(state)
                .all(|(frame, state)| frame["x"] == state["x"] && frame["vz"] == state["vz"])
    );
}

#[test]
fn unwrapping_gives_the_straight_path() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o free.bin --set collisions=none");
    assert_eq!(number(&folder.rows("export free.bin --at 1")[0], "x"), 1.0);
    assert_eq!(number(&folder.rows("export free.bin --at 1 --unwrap")[0], "x"), 9.0);
    let path = folder.rows("export free.bin --unwrap --body one");
    assert!(
        path.len() == 11
            && path.iter().all(|row| (number(row, "x") - 9.0 * number(row, "time")).abs() < 1e-3)
    );
}

#[test]
fn elements_give_back_the_orbit_that_was_asked_for() {
    let folder = Folder::new();
    let orbit = "a = 2, e = 0.3, inclination = 20, node = 40, periapsis = 60";
    let rules = "run = { duration = 3, integrator = 'adaptive' }\ngravity = {}";
    folder.write("s.toml", format!("{rules}\nbody = [{{ name = 'sun' }}, {{ mass = 0.1, orbit = {{ primary = 'sun', {orbit} }} }}]"));
    folder.sim("run s.toml -o s.bin");
    let rows = folder.rows("export s.bin --at end --elements sun");
    assert_eq!(rows[0]["a"], "");
    for (column, value) in orbit.split(", ").filter_map(|pair| pair.split_once(" = ")) {
        assert!(
            (number(&rows[1], column) - value.parse::<f64>().unwrap()).abs() < 1e-9,
            "{column}"
        );
    }
}

#[test]
fn exact_events_add_the_motion_and_find_what_was_not_recorded() {
    let folder = Folder::new();
    folder.sim("run gas.toml -o gas.bin --events events.bin");
    folder.sim("run gas.toml -o silent.bin --set record.events=false");
    assert_eq!(folder.sim("events events.bin"), folder.sim("events gas.bin"));
    assert_eq!(folder.rows("events silent.bin").len(), 0);
    let filter = "--body one --kind collision --from 0.1 --to 0.9";
    let (stored, exact) = (
        folder.rows(&format!("events gas.bin {filter}")),
        folder.rows(&format!("events silent.bin --exact {filter}")),
    );
    assert!(stored.len() > 2 && stored.len() == exact.len());
    for (stored, exact) in stored.iter().zip(&exact) {
        assert_eq!(
            (&stored["time"], &stored["b"], exact["a_name"].as_str()),
            (&exact["time"], &exact["b"], "one")
        );
        let apart =
            ["x", "y", "z"].map(|axis| number(exact, axis) - number(exact, &format!("b_{axis}")));
        assert!(
            (apart.map(|d| d - 8.0 * (d / 8.0).round()).iter().map(|d| d * d).sum::<f64>() - 1.0)
                .abs()
                < 1e-9
        );
    }
}

#[test]
fn json_lines_have_nulls_causes_and_where_a_body_left() {
    let folder = Folder::new();
    folder.write("s.toml", "run.duration = 9\nzone = [{ position = [5, 0, 0], radius = 1 }]\nbody = [{ name = '=a', velocity = [1, 0, 0] }]");
    folder.sim("run s.toml -o s.bin");
    let event: serde_json::Value =
        serde_json::from_str(&folder.sim("events s.bin --format jsonl --exact")).unwrap();
    let picked = serde_json::Value::from(
        ["time", "kind", "a", "b", "a_name", "cause", "x"].map(|key| event[key].clone()).to_vec(),
    );
    assert_eq!(picked.to_string(), r#"[4.0,"remove",0,null,"=a","zone.0",4.0]"#);
}

#[test]
fn a_damaged_frame_is_reported_and_the_others_are_exported() {
    let folder = Folder::new();
    folder.sim(
        "run gas.toml -o gas.bin --set record.events=false --set record.checkpoint_interval=9",
    );
    let mut bytes = folder.read("gas.bin");
    let is_frame = |offset: &usize| {
        Header::parse(&bytes[*offset..]).is_some_and(|header| header.kind() == Some(Kind::Frame))
    };
    let offset = (0..bytes.len()).filter(is_frame).nth(5).unwrap();
    bytes[offset + HEADER_BYTES] ^= 1;
    folder.write("gas.bin", bytes);
    folder.fails("verify gas.bin --quick", 1, "damaged at offset");
    let output = folder.pipe("export gas.bin --body one", "");
    let times: Vec<f64> =
        super::rows(&text(&output.stdout)).iter().map(|row| number(row, "time")).collect();
    assert_eq!((output.status.code(), times[0], times[times.len() - 1]), (Some(1), 0.0, 1.0));
}

#[test]
fn unwrapping_goes_on_across_a_resize() {
    let folder = Folder::new();
    // The second body crosses between a frame and the resize, and a small box leaves it outside.
    let scene = "dimensions = 2\nrun.duration = 40
        record = { interval = 10, checkpoint_interval = 7 }
        boundary = { size = 10, walls = 'periodic' }
        body = [{ velocity = [1, 0] }, { position = [-4.5, 1], velocity = [-1.5, 0.3] }]";
    let set = |time: &str, key: &str, value: &str| {
        format!("{{ time = {time}, action = 'set', key = 'boundary.{key}', value = {value} }}")
    };
    for inputs in [
        vec![set("21", "size", "10.01")],
        vec![set("20", "size", "3"), set("23", "size", "[17, 3]")],
        vec![set("21", "size", "3"), set("21", "size", "10")],
        vec![set("1, every = 4", "size", "7"), set("2, every = 4", "size", "9")],
        vec![set("11", "walls", "'open'"), set("33", "walls", "'periodic'")],
    ] {
        folder.write("resize.toml", format!("{scene}\ninput = [{}]", inputs.join(",")));
        folder.sim("run resize.toml -o run.bin");
        for (options, count) in [("", 10), (" --exact", 10), (" --from 30", 4), (" --at 37", 2)] {
            let rows = folder.rows(&format!("export run.bin --unwrap{options}"));
            assert_eq!(rows.len(), count);
            for row in rows {
                let t = if row.contains_key("time") { number(&row, "time") } else { 37.0 };
                let [x, y] =
                    if row["id"] == "0" { [t, 0.0] } else { [-4.5 - 1.5 * t, 1.0 + 0.3 * t] };
                let error = (number(&row, "x") - x).abs() + (number(&row, "y") - y).abs();
                assert!(error < 2e-4, "{inputs:?}{options}: {row:?}");
            }
        }
    }
}
