use voxweir_voxel::{Attachment, BlockId, Chunk, Renumbering, VoxelPos};

use crate::chunk::striped;

const BIOMES: &[u8] = b"swamp";

fn with_biomes(chunk: Chunk) -> Chunk {
    chunk.with_attachment(Some(Attachment::new(BIOMES).unwrap()))
}

#[test]
fn an_attachment_outlasts_every_repacking() {
    let mut chunk = with_biomes(Chunk::AIR);
    let reversed: Renumbering = (0..300).rev().map(BlockId::new).collect();
    for number in 0..300 {
        chunk.set(
            VoxelPos::new(number % 32, number / 32, 0),
            BlockId::new(number as u16),
        );
        assert_eq!(chunk.attachment(), Some(BIOMES), "{number}");
        if [0, 1, 20, 299].contains(&number) {
            let copies = [
                chunk.clone(),
                chunk.compacted(),
                chunk.map_blocks(|_| BlockId::AIR),
                reversed.apply(&chunk).unwrap().into_owned(),
            ];
            for copy in copies {
                assert_eq!(copy.attachment(), Some(BIOMES), "{number}");
            }
        }
    }
}

#[test]
fn an_attachment_counts_in_equality_and_memory() {
    let air: &'static Chunk = &Chunk::AIR;
    for bare in [air.clone(), striped(3), striped(257)] {
        let mut chunk = with_biomes(bare.clone());
        assert_eq!(chunk, with_biomes(bare.clone()));
        assert_ne!(chunk, bare);
        assert_ne!(bare.clone().with_attachment(Attachment::new([]).ok()), bare);
        let before = chunk.heap_bytes();
        assert_eq!(chunk.take_attachment().unwrap().as_bytes(), BIOMES);
        assert!(before >= chunk.heap_bytes() + BIOMES.len());
        assert_eq!(chunk, bare);
    }
}

#[test]
fn an_attachment_has_a_size_limit() {
    assert!(Attachment::new(vec![0; Attachment::MAX_BYTES]).is_ok());
    let error = Attachment::new(vec![0; Attachment::MAX_BYTES + 1]).unwrap_err();
    insta::assert_snapshot!(error, @"a chunk's attachment holds at most 65536 bytes, and this one has 65537");
}
