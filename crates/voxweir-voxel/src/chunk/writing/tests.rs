//! Every set of vector instructions, against a block at a time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::chunk::Window;
use crate::{ChunkData, VoxelPos};

fn levels() -> Vec<Level> {
    #[cfg(target_arch = "x86_64")]
    let between = [
        Level::new().as_sse4_2().map(Level::Sse4_2),
        Level::new().as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let between = [None];
    let ends = [Level::baseline(), Level::new()];
    between.into_iter().flatten().chain(ends).collect()
}

/// Runs of a few kinds of block or of hundreds. Their numbers may share a low byte, or a key on a shelf.
fn any_blocks() -> impl Strategy<Value = Vec<BlockId>> {
    let kinds = prop::sample::select(&[1, 2, 3, 4, 5, 9, 16, 17, 60, 255, 256, 257, 999][..]);
    let spacing = prop::sample::select(&[1_u16, 16, 256, 4099][..]);
    let run = prop::sample::select(&[1, 7, 100, 5000][..]);
    (kinds, spacing, run, 0..3_u16, any::<u32>()).prop_map(|(kinds, spacing, run, first, seed)| {
        let block = |index: u32| {
            let mixed = (index / run).wrapping_add(seed).wrapping_mul(0x9e37_79b1);
            let kind = ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) % kinds;
            BlockId::new((kind as u16).wrapping_mul(spacing).wrapping_add(first))
        };
        (0..CHUNK_VOLUME as u32).map(block).collect()
    })
}

fn any_box() -> impl Strategy<Value = [[usize; 3]; 2]> {
    let end = || prop_oneof![Just(0), Just(CHUNK_SIZE - 1), 0..CHUNK_SIZE];
    [[end(), end()], [end(), end()], [end(), end()]]
        .prop_map(|ends| [ends.map(|[a, b]| a.min(b)), ends.map(|[a, b]| a.max(b))])
}

fn is_inside([low, high]: [[usize; 3]; 2], voxel: VoxelPos) -> bool {
    (0..3).all(|axis| (low[axis]..=high[axis]).contains(&voxel.to_array()[axis]))
}

fn one_by_one(chunk: &Chunk) -> Vec<BlockId> {
    VoxelPos::all().map(|voxel| chunk.get(voxel)).collect()
}

/// In the order in which they first appear.
fn distinct(blocks: &[BlockId]) -> Vec<BlockId> {
    let mut is_seen = vec![false; 1 << 16];
    let is_new = |it: &BlockId| !std::mem::replace(&mut is_seen[usize::from(it.get())], true);
    blocks.iter().copied().filter(is_new).collect()
}

fn palette_of(chunk: &Chunk) -> Option<Vec<BlockId>> {
    match chunk.data() {
        ChunkData::Uniform(block) => Some(vec![block]),
        ChunkData::Indexed { palette, bits, .. } => {
            let fewest = [1, 2, 4, 8].into_iter().find(|it| palette.len() <= 1 << it);
            assert!(palette.len() > 1 && Some(bits) == fewest);
            Some(palette.to_vec())
        }
        ChunkData::Direct(_) => None,
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_palette_is_in_the_order_of_first_appearance(blocks in any_blocks()) {
        let expected = Some(distinct(&blocks)).filter(|it| it.len() <= 256);
        for level in levels() {
            let chunk = Chunk::from_source(level, Source::of_chunk(&blocks));
            prop_assert!(one_by_one(&chunk) == blocks);
            prop_assert_eq!(&palette_of(&chunk), &expected);
        }
    }

    #[test]
    fn an_overlay_changes_just_the_voxels_that_it_reports(
        old in any_blocks(),
        new in any_blocks(),
        corners in any_box(),
        skips_air: bool,
    ) {
        let is_changed = |voxel: &VoxelPos| {
            let (old, new) = (old[voxel.index()], new[voxel.index()]);
            is_inside(corners, *voxel) && old != new && !(skips_air && new.is_air())
        };
        let (changed, mut expected) = (Vec::from_iter(VoxelPos::all().filter(is_changed)), old.clone());
        changed.iter().for_each(|it| expected[it.index()] = new[it.index()]);
        let kinds = Some(distinct(&expected).len()).filter(|&it| it <= 256);

        // The array ends with the box, as a volume's does.
        let [low, high] = corners.map(|[x, y, z]| VoxelPos::new(x, y, z));
        let source = Source {
            first: low.index().wrapping_neg(),
            ..Source::of_chunk(&new[low.index()..=high.index()])
        };
        for level in levels() {
            let mut voxels = VoxelSet::of_box(low, high);
            if skips_air {
                source.remove_air(level, &mut voxels);
            }
            let chunk = Chunk::from_source(level, Source::of_chunk(&old));
            let overlaid = chunk.overlaid_from(level, source, voxels);
            prop_assert_eq!(overlaid.is_none(), changed.is_empty());
            if let Some((chunk, voxels)) = overlaid {
                prop_assert!(one_by_one(&chunk) == expected && voxels.iter().eq(changed.clone()));
                prop_assert_eq!(voxels.len(), changed.len());
                prop_assert_eq!(palette_of(&chunk).map(|it| it.len()), kinds);
            }
        }
    }

    #[test]
    fn a_window_is_read_and_nothing_around_it_is_written(blocks in any_blocks(), corners in any_box()) {
        const BESIDE: BlockId = BlockId::new(u16::MAX);
        let kept = |it: VoxelPos| if is_inside(corners, it) { blocks[it.index()] } else { BESIDE };
        let expected = Vec::from_iter(VoxelPos::all().map(kept));
        let [low, high] = corners.map(|[x, y, z]| VoxelPos::new(x, y, z).index());
        for level in levels() {
            let mut target = vec![BESIDE; high - low + 1];
            let window = Window {
                ranges: std::array::from_fn(|axis| corners[0][axis]..corners[1][axis] + 1),
                target: &mut target,
                first: 0,
                y_stride: CHUNK_SIZE * CHUNK_SIZE,
                z_stride: CHUNK_SIZE,
            };
            Chunk::from_source(level, Source::of_chunk(&blocks)).unpack_into(level, window);
            prop_assert!(target == expected[low..=high]);
        }
    }
}
