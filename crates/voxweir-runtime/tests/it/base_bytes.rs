//! How a save records its base world.

use voxweir_runtime::{Base, OpenError};

const TERRAIN_RECORD: &[u8] = b"\x01\x01\0\0\0\x05\x02\0\0\0\0\0\0";
/// A TIFF of Terrain-RGB, with a height of 300, a scale of 32, and voids at -2.
const TIFF_RECORD: &[u8] = b"\x03\x02\0\0\0\x2c\x01\x20\0\0\0\x01\x01\x02\0\0\0\0\0\0\0\xc0II";

fn rewritten(record: &[u8]) -> Result<Vec<u8>, OpenError> {
    Base::decode(record.to_vec()).map(|base| base.encode())
}

#[test]
fn the_bytes_are_as_specified() {
    for (base, record) in [
        (Base::Empty, &b"\0\x01\0\0\0"[..]),
        (Base::Terrain { seed: 0x0205 }, TERRAIN_RECORD),
        #[cfg(feature = "vox")]
        (
            Base::Vox(voxweir_runtime::VoxFile::new(b"VOX ".to_vec())),
            b"\x02\x03\0\0\0VOX ",
        ),
    ] {
        assert_eq!(base.encode(), record);
        assert_eq!(rewritten(record).unwrap(), record);
    }
    assert_eq!(rewritten(TIFF_RECORD).unwrap(), TIFF_RECORD);
}

#[test]
fn a_record_of_format_1_keeps_its_meaning_when_it_is_written_again() {
    for (old, new) in [
        (&b"\0"[..], &b"\0\x01\0\0\0"[..]),
        (b"terrain 1, seed 517", TERRAIN_RECORD),
        #[cfg(feature = "vox")]
        (b"\x02VOX ", b"\x02\x01\0\0\0VOX "),
        (
            b"\x03\x01\0\0\0\x2c\x01\x20\0\0\0\x01PNG",
            b"\x03\x02\0\0\0\x2c\x01\x20\0\0\0\x01\0\x01\0\0\0\0\0\0\0\0PNG",
        ),
    ] {
        assert_eq!(rewritten(old).unwrap(), new);
    }
}

#[test]
fn an_unknown_kind_version_setting_or_length_is_refused() {
    for kind in (0..4).filter(|&kind| kind != 2 || cfg!(feature = "vox")) {
        let refusal = rewritten(&[kind, 9, 0, 0, 0]);
        assert!(matches!(
            refusal,
            Err(OpenError::UnknownVersion { version: 9, .. })
        ));
    }
    let is_unknown = |record: &[u8]| matches!(rewritten(record), Err(OpenError::UnknownBase));
    assert!(is_unknown(&[200, 1, 0, 0, 0]) && is_unknown(&[0, 1, 0, 0, 0, 0]));
    assert!(is_unknown(b"terrain 1, seed x") && is_unknown(b"terrain 2, seed 7"));
    for setting in 11..14 {
        let mut record = TIFF_RECORD.to_vec();
        record[setting] = 3;
        assert!(is_unknown(&record));
    }
    for (record, fields) in [(TERRAIN_RECORD, 13), (TIFF_RECORD, 22)] {
        assert!((0..fields).all(|length| is_unknown(&record[..length])));
    }
}
