use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use voxweir_voxel::*;

use crate::seeded;

fn positions(blocks: BlockBox) -> impl Iterator<Item = BlockPos> {
    let [width, height, depth] = blocks.size().map(|length| length as i32);
    let offset = move |i| [i % width, i / width / depth, i / width % depth];
    (0..width * height * depth).map(move |i| blocks.min().offset(offset(i)))
}

/// Every third row holds one block.
fn speckled(kinds: usize) -> Chunk {
    let number = |index: usize| {
        if (index / 32).is_multiple_of(3) {
            index / 32
        } else {
            index * 7 / 3
        }
    };
    let mut chunk = Chunk::from_fn(|voxel| BlockId::new((number(voxel.index()) % kinds) as u16));
    chunk.set_chunk_data(kinds.to_string()).unwrap();
    for voxel in VoxelPos::all().step_by(97) {
        chunk
            .set_block_data(voxel, voxel.index().to_string())
            .unwrap();
    }
    chunk
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_box_reads_as_its_blocks_do_one_by_one(
        corners in prop::array::uniform2(prop::array::uniform3(select(vec![-32, -20, -1, 0, 7, 31]))),
        kinds in prop::array::uniform8(select(vec![1, 2, 3, 16, 17, 300])),
    ) {
        let blocks = BlockBox::new(corners[0].into(), corners[1].into());
        let chunks = kinds.map(speckled);
        let volume = Volume::read(blocks, |key| Some(&chunks[key.octant()]))?;
        for (at, (from, block)) in positions(blocks).zip(positions(volume.bounds()).zip(volume.blocks())) {
            let key = ChunkKey::containing(at, 0);
            let chunk = &chunks[key.octant()];
            prop_assert_eq!(*block, chunk.get(at.in_chunk()));
            prop_assert_eq!(volume.block_data(from), chunk.block_data(at.in_chunk()));
            let is_corner = at == key.origin() && blocks.contains(at.offset([31; 3]));
            prop_assert_eq!(volume.chunk_data(from).map(|it| &**it), is_corner.then(|| chunk.chunk_data()));
        }
        prop_assert_eq!(Some(volume.highest_block()), volume.blocks().iter().copied().max());
    }

    #[test]
    fn a_turn_moves_each_block_with_its_data_and_its_state(
        size in prop::array::uniform3(1..6u32),
        steps in prop::collection::vec(0..4usize, 0..7),
    ) {
        let mut registry = BlockRegistry::new();
        for side in ["west", "east", "down", "up", "north", "south"] {
            registry.register(Block::opaque(&format!("piston[facing={side}]"), [0; 3]))?;
        }
        let mut volume = Volume::new(size)?;
        for (number, at) in positions(volume.bounds()).enumerate() {
            volume.set(at, BlockId::new(number as u16 % 7));
            volume.set_block_data(at, number.to_string())?;
        }
        let simple = |step| Face::ALL.get(2 * step).map_or(Turn::MIRROR_X, |&side| Turn::clockwise_from(side, 1));
        let turn = steps.into_iter().map(simple).fold(Turn::NONE, Turn::then);
        let turned = volume.turned(turn, &registry)?;

        // Sorting the turned positions puts them in the order of the new array.
        let by_place = positions(volume.bounds()).map(|at| {
            let [x, y, z] = turn.vector(at.to_array());
            ([y, z, x], at)
        });
        let sources = BTreeMap::from_iter(by_place).into_values();
        prop_assert_eq!(turned.size(), turn.vector(size.map(|it| it as i32)).map(i32::unsigned_abs));
        for (from, to) in sources.zip(positions(turned.bounds())) {
            let facing = usize::from(volume.get(from).get()).checked_sub(1).map(|side| turn.face(Face::ALL[side]));
            prop_assert_eq!(usize::from(turned.get(to).get()), facing.map_or(0, |side| side.index() + 1));
            prop_assert_eq!(turned.block_data(to), volume.block_data(from));
        }
    }
}

#[test]
fn a_chunks_data_turns_with_its_blocks() {
    let mut volume = Volume::new([40, 32, 64]).unwrap();
    volume.set_chunk_data([8, 0, 0].into(), "claim").unwrap();
    let turned = volume
        .turned(Turn::clockwise(1), &BlockRegistry::new())
        .unwrap();
    let corners = Vec::from_iter(turned.chunks_with_data().map(|it| it.0));
    assert_eq!(corners, [BlockPos::new(32, 0, 8)]);
}

#[test]
fn a_box_that_cannot_be_read_is_refused_and_the_array_is_left_alone() {
    let two_chunks = BlockBox::new([0; 3].into(), [32, 0, 0].into());
    let first = |key: ChunkKey| (key.coords() == [0; 3]).then_some(Chunk::AIR);
    let mut array = [BlockId::new(5); 33];
    let refusals = [
        read_blocks(two_chunks, &mut array, first).unwrap_err(),
        read_blocks(two_chunks, &mut array[1..], first).unwrap_err(),
        Volume::read(BlockBox::LIMIT, first).unwrap_err(),
        Volume::new([4, 0, 4]).unwrap_err(),
    ];
    assert_eq!(array, [BlockId::new(5); 33]);
    insta::assert_snapshot!(refusals.map(|it| it.to_string()).join("\n"), @r"
    chunk (1, 0, 0) of level 0 is not loaded; load the box first
    the box has 33 blocks, and the array has 32
    a volume holds from 1 to 268435456 blocks, and this one is 2147483649 by 2147483649 by 2147483649
    a volume holds from 1 to 268435456 blocks, and this one is 4 by 0 by 4
    ");
}

#[test]
fn game_data_outlasts_every_repacking_and_counts_in_equality_and_memory() {
    for kinds in [1, 2, 300] {
        let (mut chunk, mut decompressed) = (speckled(kinds), Chunk::AIR);
        chunk.set(VoxelPos::new(1, 1, 1), BlockId::new(999));
        chunk.compress().decompress_into(&mut decompressed);
        let attached = chunk.clone().with_attachment(Attachment::new([1]).ok());
        for copy in [
            chunk.compacted(),
            chunk.map_blocks(|it| it),
            decompressed,
            attached.with_attachment(None),
        ] {
            assert!(copy == chunk && copy.blocks_with_data().count() == 338);
        }
        let bare = chunk.bare();
        assert!(bare != chunk && bare.has_same_blocks(&chunk));
        assert!(chunk.heap_bytes() > bare.heap_bytes() + 338);
        chunk.set_chunk_data([]).unwrap();
        VoxelPos::all().for_each(|voxel| _ = chunk.set_block_data(voxel, []).unwrap());
        assert_eq!(chunk, bare);
    }
}

#[test]
fn a_replacement_keeps_the_states_that_the_new_name_leaves_open() {
    let mut registry = BlockRegistry::new();
    let names = [
        "oak[facing=east,half=top]",
        "oak[facing=west,half=bottom]",
        "stone[facing=east,half=bottom]",
        "stone[facing=east,half=top]",
        "stone[facing=west,half=bottom]",
        "stone[facing=west,half=top]",
        "glass",
    ];
    for name in names {
        registry.register(Block::opaque(name, [0; 3])).unwrap();
    }
    let pairs = |from, to| {
        let pairs = registry.replacements(from, to).into_iter();
        Vec::from_iter(pairs.map(|(old, new)| (old.get(), new.get())))
    };
    assert_eq!(pairs("oak", "stone"), [(1, 4), (2, 5)]);
    assert_eq!(pairs("OAK", "stone[half=top]"), [(1, 4), (2, 6)]);
    assert_eq!(pairs("oak[facing=west]", "air"), [(2, 0)]);
    assert_eq!(pairs("glass", "stone"), [(7, 3)]);
    assert_eq!(pairs("oak", "cheese"), []);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_volume_is_laid_over_a_chunk_wherever_it_reaches(
        size in prop::array::uniform3(1..48_u32),
        corner in prop::array::uniform3(-34..16),
        kinds in 1..20_usize,
        skips_air: bool,
    ) {
        let (mut volume, corner) = (Volume::new(size).unwrap(), BlockPos::from(corner));
        for (index, block) in volume.blocks_mut().iter_mut().enumerate() {
            *block = BlockId::new((index * index / 7 % kinds) as u16);
        }
        let old = Chunk::from_fn(|voxel| BlockId::new(voxel.index() as u16 / 50 % 3));
        let expected = Chunk::from_fn(|voxel| {
            let at = corner.offset(voxel.to_array().map(|c| c as i32));
            let block = volume.bounds().contains(at).then(|| volume.get(at));
            block.filter(|it| !(skips_air && it.is_air())).unwrap_or(old.get(voxel))
        });
        let laid = match skips_air {
            true => volume.laid_over_without_air(&old, corner),
            false => volume.laid_over(&old, corner),
        };
        let (new, changed) = laid.unwrap_or((old.clone(), VoxelSet::new()));
        prop_assert!(VoxelPos::all().all(|it| changed.contains(it) == (old.get(it) != new.get(it))));
        prop_assert_eq!(new, expected);
    }
}

#[test]
fn a_chunk_is_packed_from_the_middle_of_a_volume() {
    let (mut volume, corner) = (Volume::new([40, 35, 33]).unwrap(), BlockPos::new(8, 2, 1));
    for (index, block) in volume.blocks_mut().iter_mut().enumerate() {
        *block = BlockId::new(index as u16 % 11);
    }
    let block_at = |voxel: VoxelPos| volume.get(corner.offset(voxel.to_array().map(|c| c as i32)));
    assert_eq!(volume.to_chunk(corner), Chunk::from_fn(block_at));
    assert_eq!(volume.laid_over(&Chunk::AIR, [i32::MIN; 3].into()), None);
}
