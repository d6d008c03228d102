//! Random worlds of every version and compression, against the function that made them.

use std::collections::HashMap;

use proptest::prelude::*;
use voxweir_anvil::{Biomes, vanilla};
use voxweir_voxel::{BaseWorld, Block, BlockId, BlockPos, Chunk, ChunkKey, VoxelPos};

use crate::nbt::{Tag, clutter, compound, packed, text};
use crate::saving::{self, bits_for, container, filled, section, slab_of, state, stored};
use crate::{Names, load, opened, seeded};

const BIOME_IDS: [i32; 5] = [1, 2, 4, 6, 21];

/// One of the game's chunks, whose every block is a hash of its place.
#[derive(Clone, Debug)]
struct Plan {
    version: i32,
    compression: u8,
    /// The palette's length for each of the sections from 0 to 2, which is zero if it is absent.
    entries: [usize; 3],
    biomes: usize,
    /// Blocks are the same in runs of this many.
    run: usize,
    seed: usize,
}

fn plan() -> impl Strategy<Value = Plan> {
    use proptest::sample::select;

    let entries = select(vec![0, 0, 1, 1, 2, 3, 4, 7, 16, 17, 33, 65, 129, 257]);
    (
        select(vec![1343, 1631, 2230, 2566, 2840, 3953, 5010]),
        select(vec![1, 2, 3, 4, 129, 130, 131, 132]),
        [entries.clone(), entries.clone(), entries],
        1..=BIOME_IDS.len(),
        select(vec![1, 16, 700]),
        0..1000usize,
    )
        .prop_map(|(version, compression, entries, biomes, run, seed)| Plan {
            version,
            compression,
            entries,
            biomes,
            run,
            seed,
        })
}

impl Plan {
    fn pick(&self, place: usize, among: usize) -> usize {
        ((place + self.seed).wrapping_mul(2_654_435_761) >> 7) % among
    }

    fn index(&self, section: usize, block: usize) -> usize {
        self.pick((section * 4096 + block) / self.run, self.entries[section])
    }

    fn number(&self, entry: usize) -> (u16, u8) {
        let id = [0, 1, 35, 700 + entry as u16 / 80, 4095][entry % 5];
        (id, (entry / 5 % 16) as u8)
    }

    fn saved_name(&self, entry: usize) -> String {
        match entry {
            1 => {
                ["minecraft:air", "minecraft:cave_air", "minecraft:void_air"][self.seed % 3].into()
            }
            2 => "minecraft:stone".into(),
            _ => format!("mod:ore[depth={},kind={entry}]", self.seed % 2),
        }
    }

    fn name(&self, entry: usize) -> String {
        match (self.version, self.number(entry)) {
            (1343, (0, _)) => "air".into(),
            (1343, (id, data)) => vanilla::numeric_block(id, data),
            _ if entry == 1 => "air".into(),
            _ => self.saved_name(entry),
        }
    }

    /// Before 1.15 a biome reaches from the bottom to the top.
    fn biome(&self, [x, y, z]: [usize; 3]) -> usize {
        let y = if self.version < 2203 { 0 } else { y };
        self.pick(x / 4 + 4 * (z / 4) + 16 * (y / 4), self.biomes)
    }

    fn biome_name(biome: usize) -> &'static str {
        vanilla::numeric_biome(BIOME_IDS[biome]).unwrap()
    }

    fn section(&self, y: usize) -> Tag {
        let mut section = compound([("Y", Tag::Byte(y as i8)), ("other", clutter())]);
        if self.version > 2800 {
            let cell =
                |at: usize| self.biome([at % 4 * 4, y * 16 + at / 16 * 4, at / 4 % 4 * 4]) as u16;
            let palette = (0..self.biomes)
                .map(|it| text(Self::biome_name(it)))
                .collect();
            section = section.with(
                "biomes",
                container(palette, &Vec::from_iter((0..64).map(cell)), 1),
            );
        }
        let Some(&entries @ 1..) = self.entries.get(y) else {
            return section;
        };
        let indices = Vec::from_iter((0..4096).map(|block| self.index(y, block) as u16));
        let palette =
            (0..entries).map(
                |entry| match (state(&self.saved_name(entry)), self.version) {
                    (Tag::Compound(fields), 5010) => match &fields[..] {
                        [(_, name)] => compound([("", name.clone())]),
                        _ => compound([
                            ("id", fields[1].1.clone()),
                            ("properties", fields[0].1.clone()),
                        ]),
                    },
                    (entry, _) => entry,
                },
            );
        match self.version {
            1343 => {
                let numbers = Vec::from_iter(indices.iter().map(|&it| self.number(it.into())));
                let nibbles = |of: fn(&(u16, u8)) -> u8| {
                    Tag::Bytes(
                        numbers
                            .chunks(2)
                            .map(|two| of(&two[0]) + 16 * of(&two[1]))
                            .collect(),
                    )
                };
                section
                    .with(
                        "Blocks",
                        Tag::Bytes(numbers.iter().map(|it| it.0 as u8).collect()),
                    )
                    .with("Add", nibbles(|it| (it.0 / 256) as u8))
                    .with("Data", nibbles(|it| it.1))
            }
            ..2800 => section.with("Palette", Tag::List(palette.collect())).with(
                "BlockStates",
                packed(&indices, bits_for(entries).max(4), self.version > 2500),
            ),
            _ => section.with("block_states", container(palette.collect(), &indices, 4)),
        }
    }

    fn chunk(&self, [x, z]: [i32; 2]) -> Tag {
        let sections = Tag::List([3, 0, 1, 2].map(|y| self.section(y)).into());
        let mut level = compound([
            ("xPos", Tag::Int(x)),
            ("zPos", Tag::Int(z)),
            ("other", clutter()),
        ]);
        let flat = (0..256).map(|at| BIOME_IDS[self.biome([at % 16, 0, at / 16])]);
        let deep =
            (0..1024).map(|at| BIOME_IDS[self.biome([at % 4 * 4, at / 16 * 4, at / 4 % 4 * 4])]);
        level = match self.version {
            1343 => level.with("Biomes", Tag::Bytes(flat.map(|id| id as u8).collect())),
            1631 => level
                .with("Status", text("postprocessed"))
                .with("Biomes", Tag::Ints(flat.collect())),
            ..2800 => level
                .with("Status", text("full"))
                .with("Biomes", Tag::Ints(deep.collect())),
            _ => level.with("Status", text("minecraft:full")),
        };
        let root = match self.version {
            ..2844 => compound([("Level", level.with("Sections", sections))]),
            _ => level.with("sections", sections),
        };
        root.with("DataVersion", Tag::Int(self.version))
            .rotated(self.seed)
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_block_and_biome_is_where_it_was_saved(
        column in [-20..20i32, -20..20i32],
        plans in proptest::array::uniform4(proptest::option::weighted(0.8, plan())),
    ) {
        let place = |quarter: usize| [2 * column[0] + quarter as i32 % 2, 2 * column[1] + quarter as i32 / 2];
        let chunks = (0..4).filter_map(|quarter| {
            let plan = plans[quarter].as_ref()?;
            Some(stored(place(quarter), plan.compression, &plan.chunk(place(quarter))))
        });
        let (world, _folder) = opened(&saving::world(&Vec::from_iter(chunks)));
        let (names, mut ids) = (Names::default(), HashMap::new());
        for key in [0, 1].map(|y| ChunkKey::new(0, [column[0], y, column[1]])) {
            let chunk = load(&world, key, &names).unwrap();
            let biomes = Biomes::of(&chunk);
            let biome_names = [0, 1, 2, 3, 4].map(Plan::biome_name);
            let mut last = None;
            for voxel in VoxelPos::all() {
                let [x, y, z] = voxel.to_array();
                let (quarter, y) = (x / 16 + z / 16 * 2, y + key.origin().y as usize);
                let plan = plans[quarter].as_ref();
                let entry = plan
                    .filter(|plan| plan.entries.get(y / 16) > Some(&0))
                    .map(|plan| (quarter, plan.index(y / 16, x % 16 + z % 16 * 16 + y % 16 * 256)));
                let expected = match (entry, last) {
                    (None, _) => Some(BlockId::AIR),
                    (Some(entry), Some((known, id))) if known == entry => id,
                    (Some(entry), _) => *ids.entry(entry).or_insert_with(|| {
                        names.0.lock().unwrap().find(&plan.unwrap().name(entry.1))
                    }),
                };
                last = entry.map(|entry| (entry, expected));
                assert_eq!(Some(chunk.get(voxel)), expected, "{voxel:?}");
                let biome = plan.map(|plan| biome_names[plan.biome([x % 16, y, z % 16])]);
                assert_eq!(biomes.as_ref().and_then(|it| it.at(voxel)), biome);
            }
        }
        for (quarter, plan) in plans.iter().enumerate() {
            let chunk = world.game_chunk(place(quarter)).unwrap();
            let biome = chunk.as_ref().and_then(|it| it.biome(BlockPos::new(-3, 37, 6)));
            prop_assert_eq!(biome, plan.as_ref().map(|it| Plan::biome_name(it.biome([13, 37, 6]))));
        }
        prop_assert_eq!(world.damage(), []);
    }
}

#[test]
fn indices_of_every_width_and_both_packings_are_read() {
    for (bits, is_padded) in (1..=12).flat_map(|bits| [(bits, false), (bits, true)]) {
        let entries = (1 << (bits - 1)) + 1;
        let indices = Vec::from_iter((0..4096u32).map(|at| (at * 2731 % entries) as u16));
        let blocks = compound([
            ("palette", Tag::List(vec![state("stone"); entries as usize])),
            ("data", packed(&indices, bits, is_padded)),
        ]);
        let chunk = saving::chunk([0, 0], vec![filled(0, "air").with("block_states", blocks)]);
        let chunk = chunk.with("DataVersion", Tag::Int(if is_padded { 2529 } else { 2528 }));
        let chunk = crate::decode(&chunk).unwrap().unwrap();
        let read = (0..4096).map(|block| chunk.sections()[0].indices().get(block) as u16);
        assert!(read.eq(indices), "{bits} bits, padded: {is_padded}");
    }
}

#[test]
fn a_chunk_is_packed_as_tightly_as_its_blocks_allow() {
    for kinds in [1, 2, 4, 15, 16, 200] {
        let palette = Vec::from_iter((0..kinds).map(|kind| state(&format!("mod:kind_{kind}"))));
        let indices = Vec::from_iter((0..4096).map(|at| at % kinds));
        let chunk = saving::chunk([0, 0], vec![section(1, palette, &indices)]);
        let (world, _folder) = opened(&saving::world(&[stored([0, 0], 3, &chunk)]));
        let names = Names::default();
        let chunk = load(&world, ChunkKey::new(0, [0; 3]), &names).unwrap();
        for (voxel, block) in chunk.non_air() {
            let [x, y, z] = voxel.to_array();
            let kind = (x + 16 * z + 256 * (y - 16)) % usize::from(kinds);
            assert_eq!(names.name(block), format!("mod:kind_{kind}"));
        }
        assert_eq!(chunk.non_air().count(), 4096);
        assert!(chunk.heap_bytes() < chunk.compacted().heap_bytes() + 600);
        assert_eq!(
            load(&world, ChunkKey::new(0, [0, 1, 0]), &names)
                .unwrap()
                .as_uniform(),
            Some(BlockId::AIR)
        );
    }
}

#[test]
fn two_worlds_on_one_base_each_get_their_own_numbers() {
    let (world, _folder) = opened(&saving::world(&[slab_of("stone", [0, 0])]));
    let [first, second] = [(); 2].map(|()| Names::default());
    second
        .0
        .lock()
        .unwrap()
        .register(Block::opaque("own", [0; 3]))
        .unwrap();
    for (names, id) in [(first, 1), (second, 2)] {
        let chunk = load(&world.clone(), ChunkKey::new(0, [0; 3]), &names).unwrap();
        assert_eq!(chunk.get(VoxelPos::new(0, 0, 0)), BlockId::new(id));
    }
    assert!(
        world
            .load_region(ChunkKey::new(1, [0; 3]), &Names::default())
            .is_err()
    );
}

#[test]
fn every_cell_may_have_a_biome_of_its_own() {
    let name = |cell: usize| format!("mod:{cell:0>116}");
    let chunk = |quarter: usize| {
        let section = |y: usize| {
            let palette = (0..64)
                .map(|cell| text(&name(quarter * 128 + y * 64 + cell)))
                .collect();
            filled(y as i8, "stone").with("biomes", container(palette, &Vec::from_iter(0..64), 1))
        };
        let at = [quarter as i32 % 2, quarter as i32 / 2];
        stored(at, 3, &saving::chunk(at, vec![section(0), section(1)]))
    };
    let (world, _folder) = opened(&saving::world(&[0, 1, 2, 3].map(chunk)));
    let chunk = load(&world, ChunkKey::new(0, [0; 3]), &Names::default()).unwrap();
    let biomes = Biomes::of(&chunk).unwrap();
    assert_eq!(biomes.names().len(), Biomes::CELLS);
    assert_eq!(biomes.at(VoxelPos::new(31, 31, 31)), Some(&*name(511)));
    assert_eq!(
        biomes.at(VoxelPos::new(20, 16, 0)),
        Some(&*name(128 + 64 + 1))
    );

    let bytes = chunk.attachment().unwrap();
    assert!(
        (0..bytes.len())
            .step_by(97)
            .all(|end| Biomes::from_bytes(&bytes[..end]).is_none())
    );
    assert_eq!(Biomes::of(&Chunk::AIR), None);
}

/// Saves keep these bytes.
#[test]
fn the_form_of_the_attachment_is_fixed() {
    let swamp = container(vec![text("swamp")], &[], 1);
    let chunk = saving::chunk([0, 0], vec![filled(0, "stone").with("biomes", swamp)]);
    let (world, _folder) = opened(&saving::world(&[stored([0, 0], 3, &chunk)]));
    let chunk = load(&world, ChunkKey::new(0, [0; 3]), &Names::default()).unwrap();
    let mut bytes = b"biomes\x01\x02\x00\x0fminecraft:swamp\x00".to_vec();
    bytes.extend((0..512).map(|cell| u8::from(cell % 8 >= 4 || cell / 8 % 8 >= 4)));
    assert_eq!(chunk.attachment(), Some(&bytes[..]));

    let (biomes, grass) = (Biomes::of(&chunk).unwrap(), vanilla::Tint::Grass);
    let tints = [0, 16].map(|x| biomes.tint(VoxelPos::new(x, 0, 0), grass));
    assert_eq!(
        tints,
        [Some(vanilla::biome_tint("minecraft:swamp", grass)), None]
    );
    *bytes.last_mut().unwrap() = 2;
    assert_eq!(Biomes::from_bytes(&bytes), None);
}
