//! A scenario is refused, or else is written as text that reads back the same.
#![no_main]

use reprise_formats::scenario::Scenario;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(scenario) = Scenario::parse(text) {
        assert_eq!(Scenario::parse(&scenario.to_toml()).expect("it reads back"), scenario);
    }
});
