use super::{Folder, repository, text};

const THREE: &str = "20 1 0 0 0 0 0 1 one\n2 5 0 1 100 0 0 0 two\n3 1 2 -1 -2 0 0 0 three\n";

#[test]
fn the_smash_up_reports_its_simultaneous_collisions_in_order() {
    let folder = Folder::new();
    folder.write("s.toml", folder.sim("new smash-up"));
    folder.sim("run s.toml -o s.bin");
    assert_eq!(
        folder.sim("report s.bin"),
        std::fs::read_to_string(repository("fixtures/reports/smash-up.txt")).unwrap()
    );
}

#[test]
fn input_as_people_type_it_gives_the_same_report_as_its_recording() {
    let folder = Folder::new();
    let clean = text(&folder.pipe("balls 120 5 -o three.bin", THREE).stdout);
    assert!(
        clean.contains("colliding one two\n") && clean.ends_with("disappear one\n\n"),
        "{clean}"
    );
    assert_eq!(folder.sim("report three.bin"), clean);
    let untidy = format!("\u{feff}\r\n{}\r\n", THREE.replace(' ', " \t").replace('\n', "\r\n\r\n"));
    assert_eq!(text(&folder.pipe("balls 120 5", &untidy).stdout), clean);
}

#[test]
fn bad_input_exits_with_1_and_prints_no_report() {
    for (arguments, input, message) in [
        ("120 5", "20 1 0 0 0 0 0 one", ":1:"),
        ("120 5", "20 1 0 0 0 0 0 1 a\n2 5 x 1 9 0 0 0 b", ":2:"),
        ("120 5", "20 1 500 0 0 0 0 1 one", "outside"),
        ("120 5", "1 1 0 0 0 0 0 1 a\n1 1 1 0 0 0 0 1 b", "overlapped"),
        ("-1 5", THREE, "RADIUS"),
        ("120 many", THREE, "MAX_BOUNCES"),
    ] {
        let output = Folder::new().pipe(&format!("balls {arguments}"), input);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(text(&output.stderr).contains(message), "{}", text(&output.stderr));
    }
}

#[test]
fn numbers_print_as_percent_g_does() {
    let numbers = [0.0, 100000.0, 999999.5, 0.0001, 0.00001234567, -2.5, 1e100, 123456.7];
    let printed =
        numbers.map(|number| reprise_formats::export::report::PercentG(number).to_string());
    assert_eq!(
        printed,
        ["0", "100000", "1e+06", "0.0001", "1.23457e-05", "-2.5", "1e+100", "123457"]
    );
}
