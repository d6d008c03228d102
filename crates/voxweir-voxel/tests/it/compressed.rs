use proptest::prelude::*;
use voxweir_voxel::{Attachment, BlockId, Chunk, ChunkData, VoxelPos};

use crate::chunk::striped;

fn any_chunk() -> impl Strategy<Value = Chunk> {
    let kinds = prop::sample::select(vec![1, 2, 4, 16, 256, 300]);
    let run = prop::sample::select(vec![1, 7, 1024, 3000, 20_000]);
    let edits = prop::collection::vec((0..32usize, 0..32usize, 0..32usize), 0..20);
    let bytes = prop::option::of(prop::collection::vec(any::<u8>(), 0..9));
    (kinds, run, edits, bytes).prop_map(|(kinds, run, edits, bytes)| {
        let mut chunk = Chunk::from_fn(|at| BlockId::new((at.index() / run % kinds) as u16));
        for (x, y, z) in edits {
            chunk.set(VoxelPos::new(x, y, z), BlockId::new((x % kinds) as u16));
        }
        chunk.with_attachment(bytes.map(|bytes| Attachment::new(bytes).unwrap()))
    })
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    #[test]
    fn a_chunk_comes_back_over_any_other(chunk in any_chunk(), mut target in any_chunk()) {
        let compressed = chunk.compress();
        compressed.decompress_into(&mut target);
        prop_assert_eq!(&target, &chunk);
        prop_assert!(compressed.heap_bytes() <= chunk.heap_bytes() * 104 / 100);
        for block in [0, 1, 3, 17, 299, 400].map(BlockId::new) {
            prop_assert_eq!(compressed.may_hold(block), chunk.may_hold(block));
            prop_assert!(chunk.may_hold(block) || !chunk.to_blocks().contains(&block));
        }
    }
}

#[test]
fn a_palette_rules_out_other_blocks() {
    for kinds in [1, 2, 256] {
        assert!(!striped(kinds).may_hold(BlockId::new(kinds as u16)));
    }
}

#[test]
fn decompressing_reuses_a_target_of_the_same_width() {
    let address = |chunk: &Chunk| match chunk.data() {
        ChunkData::Indexed { indices, .. } => indices.as_ptr(),
        _ => unreachable!(),
    };
    let mut target = striped(5);
    let before = address(&target);
    striped(16).compress().decompress_into(&mut target);
    assert_eq!((address(&target), &target), (before, &striped(16)));
}
