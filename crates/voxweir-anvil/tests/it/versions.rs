//! What the game's versions and the editors write differently.

use voxweir_anvil::{AnvilWorld, Decoder, Dimension, Level, OpenOptions, StoredChunk};
use voxweir_voxel::BlockPos;

use crate::decode;
use crate::nbt::{Tag, clutter, compound, text};
use crate::saving::{chunk, filled, level, regions, saved, section, spawning_at, state, stored};

fn name_of(entry: Tag) -> String {
    let chunk = decode(&chunk([0, 0], vec![section(0, vec![entry], &[])]));
    chunk.unwrap().unwrap().sections()[0]
        .block([0; 3])
        .name()
        .into()
}

#[test]
fn only_finished_chunks_are_read() {
    let is_read = |status: &str, former: Option<&str>| {
        let mut chunk = chunk([0, 0], vec![filled(0, "stone")]).with("Status", text(status));
        if let Some(former) = former {
            chunk = chunk.with(
                "below_zero_retrogen",
                compound([("target_status", text(former))]),
            );
        }
        let answers = [0, 4, 5].map(|by| decode(&chunk.clone().rotated(by)).unwrap().is_some());
        assert_eq!(answers, [answers[0]; 3], "the order of the fields matters");
        answers[0]
    };
    for status in ["full", "minecraft:full", "fullchunk", "postprocessed"] {
        assert!(is_read(status, None), "{status}");
    }
    for status in [
        "empty",
        "decorated",
        "minecraft:initialize_light",
        "spawn",
        "heightmaps",
        "mod:full",
    ] {
        assert!(!is_read(status, None), "{status}");
    }
    assert!(
        is_read("empty", Some("heightmaps"))
            && is_read("minecraft:biomes", Some("minecraft:spawn"))
    );
    assert!(!is_read("empty", Some("minecraft:features")));
    let without_status = chunk([0, 0], Vec::new()).with("Status", Tag::Byte(0));
    assert!(decode(&without_status).unwrap().is_none());
}

#[test]
fn names_get_a_namespace_and_sorted_keys() {
    assert_eq!(
        name_of(state("Oak_Log[Axis=X]")),
        "minecraft:oak_log[axis=x]"
    );
    assert_eq!(
        name_of(state("create:belt[b=2,B=3,a=1]")),
        "create:belt[a=1,b=2]"
    );
    assert_eq!(
        name_of(state("stone").with("Properties", compound([]))),
        "minecraft:stone"
    );
    assert_eq!(name_of(state("cave_air")), "air");
    assert_eq!(name_of(state("mod:air")), "mod:air");
    assert_eq!(name_of(state("minecraft:grass")), "minecraft:grass");
}

#[test]
fn what_an_entry_leaves_out_is_the_default_only_from_26_3_on() {
    let log = || text("minecraft:oak_log");
    for entry in [log(), compound([("", log())]), compound([("id", log())])] {
        assert_eq!(name_of(entry), "minecraft:oak_log[axis=y]");
    }
    let top = compound([
        ("id", text("oak_slab")),
        ("properties", compound([("type", text("top"))])),
    ]);
    assert_eq!(
        name_of(top),
        "minecraft:oak_slab[type=top,waterlogged=false]"
    );
    assert_eq!(name_of(text("mod:log")), "mod:log");
    assert_eq!(name_of(state("oak_log")), "minecraft:oak_log");
}

#[test]
fn the_halves_of_old_doors_and_tall_plants_complete_each_other() {
    // Each is x, y, an id and its data. The door crosses from one section to the next.
    let blocks = [
        (0, 15, 64, 1),
        (0, 16, 64, 9),
        (1, 3, 175, 4),
        (1, 4, 175, 10),
        (2, 4, 175, 10),
        (3, 3, 175, 5),
        (3, 4, 175, 10),
    ];
    let section = |height: usize| {
        let (mut ids, mut data) = (vec![0; 4096], vec![0; 2048]);
        for (x, y, id, own) in blocks.into_iter().filter(|block| block.1 / 16 == height) {
            ids[x + y % 16 * 256] = id;
            data[(x + y % 16 * 256) / 2] |= own << (x % 2 * 4);
        }
        compound([
            ("Y", Tag::Byte(height as i8)),
            ("Blocks", Tag::Bytes(ids)),
            ("Data", Tag::Bytes(data)),
        ])
    };
    let level = compound([("Sections", Tag::List(vec![section(0), section(1)]))]);
    let chunk = decode(&compound([("Level", level)])).unwrap().unwrap();
    let name = |x, y| chunk.block(BlockPos::new(x, y, 0)).unwrap().name();
    let door = |half| {
        format!("minecraft:oak_door[facing=south,half={half},hinge=right,open=false,powered=false]")
    };
    assert_eq!([name(0, 15), name(0, 16)], [door("lower"), door("upper")]);
    assert_eq!(name(1, 4), "minecraft:rose_bush[half=upper]");
    assert_eq!(name(3, 4), "minecraft:peony[half=upper]");
    assert!(name(2, 4).ends_with("[half=upper]"));
    assert_eq!((chunk.data_version(), chunk.position()), (None, None));
}

#[test]
fn biomes_that_make_no_sense_do_not_cost_the_blocks() {
    let biomes = compound([("palette", Tag::List(vec![text("plains"), text("desert")]))]);
    let chunk = chunk([0, 0], vec![filled(0, "stone").with("biomes", biomes)]);
    let chunk = decode(&chunk).unwrap().unwrap();
    assert!(chunk.block(BlockPos::default()).is_some());
    assert_eq!(chunk.biome(BlockPos::default()), None);
}

#[test]
fn absent_sky_light_comes_from_above_and_absent_block_light_is_dark() {
    let graded = Tag::Bytes((0..2048).map(|at| (at / 128) as u8 | 0x70).collect());
    let only_light = compound([("Y", Tag::Byte(2)), ("SkyLight", graded.clone())]);
    let lit = chunk(
        [0, 0],
        vec![filled(-1, "stone").with("BlockLight", graded), only_light],
    );
    let light = |chunk: &Tag| {
        Decoder::new()
            .decode_light(&StoredChunk::new(3, chunk.to_bytes()))
            .unwrap()
            .unwrap()
    };
    assert!(!light(&lit).is_trusted());
    let lit = lit.with("isLightOn", Tag::Byte(1));
    let (light, at) = (light(&lit), |x, y| BlockPos::new(x, y, 5));
    assert!(light.is_trusted() && light.has_sky_light());
    assert_eq!(
        [48, 37, 31, -40].map(|y| light.sky(at(-16, y))),
        [15, 5, 0, 0]
    );
    assert_eq!([48, 37, 31].map(|y| light.sky(at(1, y))), [15, 7, 7]);
    assert_eq!(
        [0, -1, -13, -17].map(|y| light.block(at(0, y))),
        [0, 15, 3, 0]
    );

    let nether = regions(
        "DIM-1/region",
        &[stored([0, 0], 2, &chunk([0, 0], vec![filled(0, "stone")]))],
    );
    let folder = saved(&[nether, vec![level(compound([]))]].concat());
    let world = AnvilWorld::open_with(folder.path(), &OpenOptions::default()).unwrap();
    assert_eq!(
        world.stored_light([0, 0]).unwrap().unwrap().sky(at(0, 200)),
        0
    );
    assert!(world.stored_light([1, 0]).unwrap().is_none());
}

#[test]
fn both_forms_of_the_spawn_point_are_read() {
    // Java writes a letter past U+FFFF as two surrogates.
    let name = [
        "§lIsle\n §7".as_bytes(),
        &[0xed, 0xa0, 0xbc, 0xed, 0xbc, 0xb4],
    ]
    .concat();
    let old = spawning_at([1, -2, 3])
        .with("Player", clutter())
        .with("SpawnAngle", Tag::Float(90.0))
        .with("LevelName", Tag::Text(name))
        .with("Version", compound([("Name", text("1.21"))]));
    let old = Level::parse(&level(old).1).unwrap();
    assert_eq!(
        (old.spawn, old.spawn_yaw),
        (Some(BlockPos::new(1, -2, 3)), 90.0)
    );
    assert_eq!(
        (old.name.unwrap(), old.game_version.unwrap()),
        ("Isle 🌴".into(), "1.21".into())
    );

    let spawn = compound([
        ("pos", Tag::Ints(vec![4, 5, -6])),
        ("dimension", text("minecraft:the_end")),
    ]);
    let new = Level::parse(&compound([("Data", compound([("spawn", spawn)]))]).to_bytes()).unwrap();
    assert_eq!(
        (new.spawn, new.spawn_dimension),
        (Some(BlockPos::new(4, 5, -6)), Dimension::End)
    );
    assert_eq!(
        Level::parse(&level(spawning_at([i32::MAX, 0, 0])).1)
            .unwrap()
            .spawn,
        None
    );
}
