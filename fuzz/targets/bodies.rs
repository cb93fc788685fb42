//! A list of bodies is refused, or else has finite positions.
#![no_main]

use reprise_formats::import::{Format, parse};
use reprise_formats::scenario::Scenario;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, dimensions) = (String::from_utf8_lossy(bytes), 2 + bytes.len() % 3);
    for format in [Format::Csv, Format::Xyz] {
        let bodies = parse(&text, format, dimensions, "fuzz").unwrap_or_default();
        assert!(bodies.iter().flat_map(|body| body.position).all(f64::is_finite));
    }
    let _ = Scenario::balls(bytes, 100.0, 5);
});
