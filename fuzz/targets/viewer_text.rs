//! A list of takes names no file outside its folder, and a pasted matrix is copied as it was read.
#![no_main]

use reprise_formats::import::matrix;
use reprise_formats::take_list;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for entry in take_list::parse(text).unwrap_or_default() {
        assert!(!entry.file.contains('/') && entry.file != "..");
    }
    if let Ok(rows) = matrix::parse(text, 2) {
        assert_eq!(matrix::parse(&matrix::to_text(&rows), 2), Ok(rows));
    }
});
