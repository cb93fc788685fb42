//! Files that are cut, flipped, forged or from the future.

use std::io::{Seek, SeekFrom, Write};

use reprise_formats::recording::container::{HEADER_BYTES, Header, Kind, OPTIONAL, PREAMBLE_BYTES};
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_sim::replay::{Replay, verify};
use reprise_sim::session::{Fork, Output, Session};
use reprise_sim::{Scenario, Snapshot};

use super::{Shelf, machine};

const SCENE: &str = "
    dimensions = 2
    run.duration = 0.9
    record = { interval = 0.1, checkpoint_interval = 0.7 }
    boundary.size = 1
    collisions = {}
    body = [{ name = 'a', radius = 0.1, position = [-0.3, 0], velocity = [2, 0.3] },
            { name = 'b', radius = 0.1, position = [0.3, 0.1] }]";

/// Ten frames.
fn small(shelf: &Shelf) -> Vec<u8> {
    assert_eq!(shelf.record("small", &Scenario::parse(SCENE).unwrap()).frame_count(), 10);
    shelf.bytes("small")
}

fn records(bytes: &[u8]) -> Vec<(usize, Header)> {
    let at = |offset: usize| Some((offset, Header::parse(&bytes[offset..])?));
    std::iter::successors(at(PREAMBLE_BYTES as usize), |(offset, header)| {
        at(offset + header.record_bytes() as usize)
    })
    .collect()
}

fn find(bytes: &[u8], kind: Kind, number: u64) -> (usize, Header) {
    records(bytes)
        .into_iter()
        .find(|(_, header)| header.kind() == Some(kind) && header.number == number)
        .unwrap()
}

fn frames(reader: &Reader) -> Vec<Result<Snapshot, String>> {
    let mut decoder = FrameDecoder::default();
    let read = |frame| {
        let mut bodies = Snapshot::default();
        decoder.read(reader, frame, &mut bodies).map(|()| bodies).map_err(|error| error.to_string())
    };
    (0..reader.frame_count()).map(read).collect()
}

#[test]
fn every_truncation_opens_with_its_whole_frames_or_is_refused() {
    let bytes = small(&Shelf::new());
    let whole = frames(&Reader::from_bytes(bytes.clone()).unwrap());
    let ends = records(&bytes)
        .into_iter()
        .map(|(offset, header)| (offset + header.record_bytes() as usize, header.kind()));
    let frame_ends: Vec<usize> =
        ends.filter(|(_, kind)| *kind == Some(Kind::Frame)).map(|(end, _)| end).collect();
    for length in 0..bytes.len() {
        let expected = frame_ends.iter().filter(|&&end| end <= length).count();
        match Reader::from_bytes(bytes[..length].to_vec()) {
            Ok(reader) => {
                assert!(!reader.is_complete() && reader.check().is_empty(), "{length}");
                assert_eq!(frames(&reader), whole[..expected], "{length}");
            }
            Err(error) => assert_eq!(expected, 0, "{length}: {error}"),
        }
    }
}

#[test]
fn every_flipped_bit_is_caught_and_no_wrong_frame_is_read() {
    let bytes = small(&Shelf::new());
    let whole = frames(&Reader::from_bytes(bytes.clone()).unwrap());
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        if let Ok(reader) = Reader::from_bytes(flipped) {
            assert!(!reader.check().is_empty(), "bit {bit}");
            assert!(
                frames(&reader)
                    .iter()
                    .zip(&whole)
                    .all(|(read, whole)| read.is_err() || read == whole),
                "bit {bit}"
            );
        }
    }
}

#[test]
fn damage_is_named_and_ends_at_the_next_key_frame() {
    let mut bytes = small(&Shelf::new());
    let (offset, _) = find(&bytes, Kind::Frame, 5);
    bytes[offset + HEADER_BYTES + 3] ^= 4;
    let reader = Reader::from_bytes(bytes).unwrap();
    let read = frames(&reader);
    assert!(
        read[5].as_ref().unwrap_err().contains(&format!("frame 5 is damaged at offset {offset}")),
        "{:?}",
        read[5]
    );
    assert!(read[..5].iter().chain(&read[7..]).all(Result::is_ok));
    assert_eq!(Replay::at(&reader, 0.5, &machine()).unwrap().simulation().snapshot().len(), 2);
}

#[test]
fn a_length_or_count_beyond_the_file_costs_nothing() {
    let bytes = small(&Shelf::new());
    for (offset, header) in records(&bytes) {
        for forged in [
            Header { length: 1 << 60, ..header },
            Header { count: u32::MAX, ..header },
            Header { number: 1 << 60, ..header },
        ] {
            let mut bytes = bytes.clone();
            bytes[offset..][..HEADER_BYTES].copy_from_slice(&forged.to_bytes());
            if let Ok(reader) = Reader::from_bytes(bytes) {
                assert!(frames(&reader).len() <= 10 && reader.events(0.0, 1.0).count() < 20);
                assert!(!reader.check().is_empty() || !reader.is_complete(), "{forged:?}");
            }
        }
    }
}

fn with_versions(mut bytes: Vec<u8>, format: u32, physics: u32) -> Vec<u8> {
    bytes[8..16].copy_from_slice([format, physics].map(u32::to_le_bytes).as_flattened());
    let crc = crc32fast::hash(&bytes[..16]);
    bytes[16..20].copy_from_slice(&crc.to_le_bytes());
    bytes
}

#[test]
fn a_newer_format_is_refused_by_name_and_other_physics_still_plays() {
    let bytes = small(&Shelf::new());
    let error = Reader::from_bytes(with_versions(bytes.clone(), 99, 1)).err().unwrap();
    assert!(error.to_string().contains("format version 99 is newer"), "{error}");
    let reader = Reader::from_bytes(with_versions(bytes, 1, 99)).unwrap();
    assert!(frames(&reader).iter().all(Result::is_ok));
    assert!(
        verify(&reader, &machine(), &mut ())
            .unwrap_err()
            .to_string()
            .contains("physics version 99")
    );
}

#[test]
fn a_recording_of_unknown_physics_is_never_continued_under_another() {
    let shelf = Shelf::new();
    let bytes = with_versions(small(&shelf), 1, 99);
    std::fs::write(shelf.path("newer"), &bytes).unwrap();
    let (scenario, output) = (Scenario::parse(SCENE).unwrap(), Output::new(shelf.path("newer")));
    for attempt in [
        Session::resume(shelf.path("newer"), Some(2.0), &machine()),
        Session::start_or_resume(&scenario, &output, &machine()),
        Session::fork(shelf.path("newer"), &Fork::at(0.5), &shelf.output("fork"), &machine()),
    ] {
        assert!(attempt.err().unwrap().to_string().contains("physics version 99"));
    }
    assert!(shelf.bytes("newer") == bytes);
    let printed = Reader::from_bytes(bytes).unwrap().scenario().unwrap().to_toml();
    assert!(Scenario::parse(&printed).unwrap_err().to_string().contains("physics is 99"));
}

#[test]
fn a_forged_hash_passes_the_checksums_but_not_a_replay() {
    let mut bytes = small(&Shelf::new());
    let (offset, header) = find(&bytes, Kind::Stats, 4);
    let (payload, crc) = bytes[offset + HEADER_BYTES..].split_at_mut(header.length as usize);
    payload[0] ^= 1;
    crc[..4].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
    let reader = Reader::from_bytes(bytes).unwrap();
    assert!(reader.check().is_empty());
    assert!(verify(&reader, &machine(), &mut ()).unwrap_err().to_string().contains("frame 4"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs sparse files")]
fn records_past_four_gibibytes_are_found() {
    let shelf = Shelf::new();
    let bytes = small(&shelf);
    let (offset, next) = find(&bytes, Kind::Stats, 5);
    let filler = Header { kind: 200, flags: OPTIONAL, length: 5 << 30, number: 0, ..next };
    let mut file = std::fs::File::create(shelf.path("large")).unwrap();
    file.write_all(&[&bytes[..offset], &filler.to_bytes()].concat()).unwrap();
    file.seek(SeekFrom::Start(offset as u64 + filler.record_bytes())).unwrap();
    file.write_all(&bytes[offset..]).unwrap();
    assert_eq!(
        frames(&Reader::open(&shelf.path("large")).unwrap()),
        frames(&Reader::from_bytes(bytes).unwrap())
    );
}

#[test]
fn a_second_writer_is_refused_while_a_reader_follows() {
    let (shelf, scenario) = (Shelf::new(), Scenario::parse(SCENE).unwrap());
    let mut session = Session::start(&scenario, &shelf.output("run"), &machine()).unwrap();
    session.advance(0.25, &mut ()).unwrap();
    let mut reader = Reader::open(&shelf.path("run")).unwrap();
    assert_eq!((reader.frame_count(), reader.is_complete()), (3, false));
    for second in [
        Session::start(&scenario, &shelf.output("run"), &machine()),
        Session::resume(shelf.path("run"), None, &machine()),
    ] {
        assert!(second.err().unwrap().to_string().contains("another process is writing"));
    }
    for inputs in 0..3 {
        assert_eq!(reader.scenario().unwrap().inputs.len(), inputs);
        session.push_input(reprise_formats::scenario::Action::Scatter, false).unwrap();
        assert!(reader.refresh().unwrap());
    }
    session.run(&mut ()).unwrap();
    assert!(reader.refresh().unwrap());
    assert_eq!((reader.frame_count(), reader.is_complete()), (10, true));
}

#[test]
fn interactive_inputs_are_not_overwritten_without_force() {
    let (shelf, scenario) = (Shelf::new(), Scenario::parse(SCENE).unwrap());
    let mut session = Session::live(&scenario, &shelf.output("live"), &machine()).unwrap();
    session.push_input(reprise_formats::scenario::Action::Scatter, false).unwrap();
    session.finish().unwrap();
    drop(session);
    let gentle = Output::new(shelf.path("live"));
    assert!(
        Session::start(&scenario, &gentle, &machine())
            .err()
            .unwrap()
            .to_string()
            .contains("interactive")
    );
    verify(&Reader::open(&gentle.path).unwrap(), &machine(), &mut ()).unwrap();
}
