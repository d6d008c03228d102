use proptest::prelude::*;
use voxweir_voxel::{BlockId, CHUNK_VOLUME, Chunk, VoxelPos};

fn blocks_of(chunk: &Chunk) -> Vec<BlockId> {
    VoxelPos::all().map(|voxel| chunk.get(voxel)).collect()
}

pub(crate) fn striped(kinds: usize) -> Chunk {
    Chunk::from_fn(|voxel| BlockId::new((voxel.index() * 7 / 8 % kinds) as u16))
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn edits_match_a_plain_array(
        kinds in prop::sample::select(vec![1, 2, 3, 4, 5, 16, 17, 255, 256, 257]),
        edits in prop::collection::vec((0..32usize, 0..2usize, 0..2usize, 0..300u16), 0..60),
    ) {
        let mut chunk = striped(kinds);
        let mut model: Vec<_> =
            (0..CHUNK_VOLUME).map(|i| BlockId::new((i * 7 / 8 % kinds) as u16)).collect();
        for (x, y, z, block) in edits {
            let (voxel, block) = (VoxelPos::new(x, y, z), BlockId::new(block));
            let old = std::mem::replace(&mut model[x + 32 * z + 1024 * y], block);
            prop_assert_eq!(chunk.set(voxel, block), old);
        }
        prop_assert_eq!(chunk.non_air().count(), model.iter().filter(|b| !b.is_air()).count());
        prop_assert!(blocks_of(&chunk) == model);
    }

    #[test]
    fn indices_pack_like_the_blocks_they_name(
        palette in prop::collection::vec((0..40u16).prop_map(BlockId::new), 1..=256),
        used in 1..=256usize,
        run in 1..100usize,
    ) {
        let indices = std::array::from_fn(|i| (i / run % used.min(palette.len())) as u8);
        let expected = Chunk::from_fn(|voxel| palette[usize::from(indices[voxel.index()])]);
        let packed = Chunk::from_indices(&palette, &indices);
        prop_assert_eq!(packed.heap_bytes() / 1024, expected.heap_bytes() / 1024);
        prop_assert_eq!(packed, expected);
    }
}

#[test]
fn memory_follows_the_number_of_different_blocks() {
    assert!(size_of::<Chunk>() <= 16);
    assert_eq!(striped(1).heap_bytes(), 0);
    let kib = [2, 4, 5, 16, 17, 256, 257].map(|kinds| striped(kinds).heap_bytes() / 1024);
    assert_eq!(kib, [4, 8, 16, 16, 32, 32, 64]);
}

#[test]
fn equality_ignores_the_packing() {
    let (mut chunk, voxel) = (Chunk::default(), VoxelPos::new(31, 31, 31));
    chunk.set(voxel, BlockId::new(9));
    assert_ne!(chunk, Chunk::default());
    chunk.set(voxel, BlockId::AIR);
    assert_eq!(chunk, Chunk::default());
}
