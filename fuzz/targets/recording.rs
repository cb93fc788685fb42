//! Reads all of a recording: as it is, and with its checksums put right.
#![no_main]

use reprise_formats::recording::container::{CRC_BYTES, HEADER_BYTES, Header, PREAMBLE_BYTES};
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::snapshot::Snapshot;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes.to_vec());
    let mut mended = bytes.to_vec();
    mend(&mut mended);
    read(mended);
});

fn mend(bytes: &mut [u8]) -> Option<()> {
    let seal = |part: &mut [u8]| {
        let (content, crc) = part.split_at_mut(part.len() - CRC_BYTES);
        crc.copy_from_slice(&crc32fast::hash(content).to_le_bytes());
    };
    let (preamble, mut rest) = bytes.split_at_mut_checked(PREAMBLE_BYTES as usize)?;
    seal(preamble);
    loop {
        let header = rest.split_off_mut(..HEADER_BYTES)?;
        seal(header);
        let length = usize::try_from(Header::parse(header)?.length).ok()?;
        seal(rest.split_off_mut(..length.checked_add(CRC_BYTES)?)?);
    }
}

fn read(bytes: Vec<u8>) {
    let Ok(reader) = Reader::from_bytes(bytes) else { return };
    let _ = (reader.check(), reader.scenario(), reader.names());
    let (mut decoder, mut bodies) = (FrameDecoder::default(), Snapshot::default());
    for frame in 0..reader.frame_count() {
        let _ = (reader.stats(frame), reader.frame_at(reader.frame_time(frame)));
        if decoder.read(&reader, frame, &mut bodies).is_ok() {
            assert_eq!(bodies.positions.len(), bodies.len() * reader.dimensions());
        }
    }
    let _ = reader.rules_at(reader.frame_count() / 2);
    let _ = (reader.events(0.0, f64::INFINITY).count(), reader.event_before(reader.end_time()));
    for saved in (0..reader.checkpoint_count()).filter_map(|number| reader.checkpoint(number).ok())
    {
        reader.checkpoint_bodies(&saved).for_each(drop);
    }
}
