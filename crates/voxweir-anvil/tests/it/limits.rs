//! Input that is made to exhaust a reader.

use std::io::Cursor;

use flate2::{Compress, Compression, FlushCompress};
use voxweir_anvil::limits::{MAX_NBT_BYTES, MAX_NBT_DEPTH, MAX_SECTIONS, MAX_STATE_BYTES};
use voxweir_anvil::{Decoder, Fault, Flaw, Level, OpenError, StoredChunk};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::nbt::{Tag, compound, text};
use crate::saving::{self, chunk, filled, section, slab_of, zipped};
use crate::{corner_of, decode, open_file};

/// The fault, and the most heap bytes that finding it took.
fn refusal(compression: u8, bytes: Vec<u8>) -> (Fault, usize) {
    let (stored, mut fault) = (StoredChunk::new(compression, bytes), None);
    let heap = allocation_counter::measure(|| fault = Decoder::new().decode(&stored).err());
    (fault.unwrap(), heap.bytes_max as usize)
}

#[test]
fn inflation_stops_at_the_limit() {
    let mut stream = Compress::new(Compression::default(), false);
    let mut block = Vec::with_capacity(4096);
    stream
        .compress_vec(&[0; 1 << 16], &mut block, FlushCompress::Full)
        .unwrap();
    let gibibyte = [&[0x78, 0x9c], &block.repeat(1 << 14)[..]].concat();
    let (fault, peak) = refusal(2, gibibyte);
    assert!(
        fault == Fault::TooLarge && peak < 2 * MAX_NBT_BYTES + (1 << 20),
        "{fault} in {peak}"
    );

    let lz4 = [&b"LZ4Block\x26\x01\0\0\0"[..], &[0xff; 4], &[0; 5]].concat();
    let (fault, peak) = refusal(4, lz4);
    assert!(fault == Fault::TooLarge && peak < 1 << 20);
}

#[test]
fn a_length_in_nbt_allocates_nothing() {
    for value in [
        &[7, 0, 0][..],
        &[11, 0, 0],
        &[12, 0, 0],
        &[9, 0, 0, 0],
        &[9, 0, 0, 10],
        &[9, 0, 0, 4],
    ] {
        let (fault, peak) = refusal(
            3,
            [&[10, 0, 0], value, &[0x7f, 0xff, 0xff, 0xff, 0]].concat(),
        );
        assert!(fault == Fault::BadNbt && peak < 1 << 20, "{value:?}");
    }
}

#[test]
fn nesting_is_allowed_as_deep_as_the_game_allows_it() {
    let nested = |depth: usize| {
        let wrap = |inner, at: usize| match at % 2 {
            0 => Tag::List(vec![inner]),
            _ => compound([("a", inner)]),
        };
        chunk([0, 0], Vec::new()).with("deep", (1..depth).fold(Tag::Byte(0), wrap))
    };
    assert!(decode(&nested(MAX_NBT_DEPTH)).is_ok());
    assert_eq!(
        decode(&nested(MAX_NBT_DEPTH + 1)).unwrap_err(),
        Fault::TooDeep
    );
    let bottomless = [10, 0, 0].repeat(1 << 20);
    assert_eq!(Level::parse(&bottomless), Err(Fault::TooDeep));
    assert_eq!(refusal(3, bottomless).0, Fault::TooDeep);
}

#[test]
fn sections_palettes_and_names_are_limited() {
    let crowded = compound([("palette", Tag::List(vec![Tag::Byte(0); 70_000]))]);
    for (sections, flaw) in [
        (
            vec![filled(0, "stone"); MAX_SECTIONS + 1],
            Flaw::TooManySections,
        ),
        (
            vec![filled(0, "stone").with("block_states", crowded)],
            Flaw::TooManyStates,
        ),
        (
            vec![section(0, vec![text(&"a".repeat(MAX_STATE_BYTES))], &[])],
            Flaw::State,
        ),
    ] {
        assert_eq!(decode(&chunk([0, 0], sections)).unwrap_err(), flaw.into());
    }
}

#[test]
fn a_path_that_leaves_the_zip_is_refused() {
    for name in [
        "../level.dat",
        "w/../../x",
        "/etc/x",
        "C:\\x",
        "..\\x",
        "\\\\host\\x",
    ] {
        let tree = [saving::world(&[]), vec![(name.into(), Vec::new())]].concat();
        let error = open_file("w.zip", zipped(&tree, CompressionMethod::Stored)).unwrap_err();
        assert!(
            matches!(&error, OpenError::LeavesArchive(own) if own == name),
            "{name}: {error}"
        );
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_symlink("level.dat", "../other", SimpleFileOptions::default())
        .unwrap();
    let error = open_file("w.zip", zip.finish().unwrap().into_inner()).unwrap_err();
    assert!(matches!(error, OpenError::LeavesArchive(_)));
}

#[test]
fn a_zip_entry_is_held_to_its_stated_length() {
    let stating = |length: u32| {
        let mut zip = zipped(
            &saving::world(&[slab_of("stone", [0, 0])]),
            CompressionMethod::Deflated,
        );
        let directory = zip.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
        zip[directory + 24..][..4].copy_from_slice(&length.to_le_bytes());
        open_file("w.zip", zip)
    };
    assert!(matches!(stating(1 << 30), Err(OpenError::EntryTooLarge(_))));
    for length in [8200, 100_000] {
        let (world, _folder) = stating(length).unwrap();
        assert_eq!(corner_of(&world, [0, 0]), "air");
        assert_eq!(world.damage()[0].fault, Fault::BadZipEntry);
    }
}
