use insta::assert_snapshot;
use proptest::prelude::*;
use voxweir_vox::ReadError;
use voxweir_voxel::BlockRegistry;

use crate::file::*;
use crate::{cells, refusal};

#[test]
fn every_prefix_of_a_file_is_called_truncated() {
    let file = file(150, &sample());
    assert_eq!(cells(&file).len(), 4);
    for length in 0..file.len() {
        assert!(
            matches!(refusal(&file[..length]), ReadError::Truncated { .. }),
            "at {length}"
        );
    }
}

#[test]
fn every_prefix_of_a_chunk_is_called_damaged() {
    let chunks = [
        chunk(b"SIZE", &integers(&[1; 3])),
        chunk(b"XYZI", &integers(&[1, 1 << 24])),
        moved(0, 1, "1 2 3"),
        group(1, HIDDEN, &[2]),
        animated_shape(2, &[], &[(0, &[("_f", "0")])]),
    ];
    assert!(cells(&file(150, &chunks)).is_empty());
    for (cut, whole) in chunks.iter().enumerate() {
        for length in 12..whole.len() {
            let mut chunks = chunks.clone();
            chunks[cut] = chunk(whole.first_chunk().unwrap(), &whole[12..length]);
            assert!(matches!(
                refusal(&file(150, &chunks)),
                ReadError::Damaged { .. }
            ));
        }
    }
}

#[test]
fn each_fault_is_named() {
    let frame = |pair| vec![transform(0, &[], 1, -1, &[&[pair]])];
    let scenes = [
        vec![],
        vec![chunk(b"TDCZ", &[])],
        vec![[&b"MATL"[..], &integers(&[-1, -1])].concat()],
        vec![chunk(b"XYZI", &integers(&[0]))],
        vec![model([1, -1, 1], &[])],
        vec![dot(1), chunk(b"XYZI", &integers(&[i32::MAX]))],
        vec![chunk(b"nGRP", &integers(&[0, 0, -5]))],
        vec![chunk(b"LAYR", &integers(&[0, 1, i32::MAX, 0]))],
        vec![dot(1), chunk(b"RGBA", &[0; 7])],
        frame(("_r", "5")),
        frame(("_t", "1 2")),
        frame(("_t", "1 2 99999999999999999999")),
        frame(("_f", "soon")),
        vec![transform(0, &[], 1, -1, &[])],
        vec![dot(1), shape(1, 0)],
        vec![group(0, &[], &[9])],
        vec![dot(1), shape(0, -1)],
        vec![moved(0, 0, "0 0 0")],
        vec![
            group(0, &[], &[1]),
            group(1, HIDDEN, &[2]),
            moved(2, 1, "0 0 0"),
        ],
    ];
    let mut files = vec![
        b"\x27\0\0\0\x0d\0\0\0".to_vec(),
        b"VOX \x96\0\0\0SIZE".to_vec(),
    ];
    files.extend(scenes.map(|chunks| file(150, &chunks)));
    let messages: Vec<_> = files.iter().map(|file| refusal(file).to_string()).collect();
    assert_snapshot!(messages.join("\n"));
}

proptest! {
    #![proptest_config(crate::seeded(4000))]

    #[test]
    fn a_corrupted_file_is_read_or_cleanly_refused(
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), 0..4u8]), 1..4),
    ) {
        let mut file = file(150, &sample());
        for (place, byte) in changes {
            *place.get_mut(&mut file) = byte;
        }
        match voxweir_vox::read(&file, &mut BlockRegistry::new()) {
            Ok(model) => prop_assert!(model.block_count() <= 4),
            Err(error) => prop_assert_eq!(refusal(&file), error),
        }
    }
}
