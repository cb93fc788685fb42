//! Groups that list their bodies in arrays.

use reprise_formats::scenario::Scenario;

const START: &str = "dimensions = 2\nspecies = [{ name = 'a' }, { name = 'b' }]\n[[group]]\n";
const POSITIONS: &str = "positions = [[0.1, -0.0], [2, 3]]\n";

#[test]
fn arrays_give_the_bodies_of_a_file_and_are_stored_as_one() {
    let arrays = "velocities = [[0, 0], [4, 5]]\nmasses = [6, 7]\nradii = [0.5, 0]
        names = ['total', '=x']\nspecies = [1, 'a']\nfixed = [true, false]";
    let file = r#"layout = "file"
        data = """x,y,vx,vy,mass,radius,species,name,fixed
        0.1,-0.0,0,0,6,0.5,b,first,true
        2,3,4,5,7,0,a,second,false""""#;
    let file = Scenario::parse(&format!("{START}{file}")).unwrap().to_toml();
    let scenario = Scenario::parse(&format!("{START}{POSITIONS}{arrays}")).unwrap();
    assert_eq!(scenario.to_toml(), file.replace("first", "total").replace("second", "'=x"));
    assert_eq!(Scenario::parse(&scenario.to_toml()).unwrap(), scenario);
}

#[test]
fn keys_that_contradict_the_arrays_are_refused() {
    for (keys, message) in [
        ("count = 2", "group.0.count cannot be given with positions"),
        ("layout = 'lattice'", "group.0.layout cannot be given with positions"),
        ("packing = 0.3", "group.0.packing cannot be given with positions"),
        ("masses = [1, 2]\nmass = 1", "group.0.mass cannot be given together with masses"),
        ("radii = [1, 2]\nradius = 1", "group.0.radius cannot be given together with radii"),
        ("velocities = [[0, 0], [0, 1]]\ntemperature = 1", "group.0.temperature cannot be given"),
        ("velocities = [[0, 0], [0, 1]]\nfixed = true", "group.0.velocities.1 must be zero"),
        ("velocities = [[1, 0], [0, 1]]\nfixed = [false, true]", "velocities.1 must be zero"),
        ("velocity = [1, 0]\nfixed = true", "group.0.velocity must be zero"),
        ("names = ['one']", "group.0.names must be a list of 2, one for each position"),
        ("species = [0, 2]", "group.0.species.1 must be a name, or a number of a species up to 1"),
        ("species = ['a', 'c']", "unknown species \"c\""),
    ] {
        let said = Scenario::parse(&format!("{START}{POSITIONS}{keys}")).unwrap_err().to_string();
        assert!(said.contains(message), "{said}");
    }
    let said = Scenario::parse(&format!("{START}count = 2\nmasses = [1, 2]")).unwrap_err();
    assert!(said.to_string().contains("group.0.masses needs positions"), "{said}");
}
