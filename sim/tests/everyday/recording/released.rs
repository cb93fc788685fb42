//! The recordings in `fixtures/`, which every later release must read.

use reprise_formats::recording::container::{Header, Kind, PREAMBLE_BYTES};

use super::{files_in, fixture_folder};

#[test]
fn the_fixtures_of_version_1_have_every_kind_of_record() {
    let mut missing = Kind::ALL.to_vec();
    for path in files_in(&fixture_folder("recordings/v1"), "bin") {
        let (bytes, mut offset) = (std::fs::read(path).unwrap(), PREAMBLE_BYTES as usize);
        while let Some(header) = bytes.get(offset..).and_then(Header::parse) {
            missing.retain(|&kind| Some(kind) != header.kind());
            offset += header.record_bytes() as usize;
        }
    }
    assert_eq!(missing, []);
}
