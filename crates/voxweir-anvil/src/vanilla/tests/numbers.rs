use super::*;

#[test]
fn ids_and_data_give_states() {
    for (id, data, expected) in [
        (0, 5, "air"),
        (1, 3, "diorite"),
        (1, 15, "stone"),
        (9, 2, "water[level=2]"),
        (35, 14, "red_wool"),
        (43, 4, "brick_slab[type=double,waterlogged=false]"),
        (50, 2, "wall_torch[facing=west]"),
        (62, 5, "furnace[facing=east,lit=true]"),
        (75, 5, "redstone_torch[lit=false]"),
        (85, 0, "oak_fence[waterlogged=false]"),
        (97, 3, "infested_mossy_stone_bricks"),
        (126, 13, "dark_oak_slab[type=top,waterlogged=false]"),
        (162, 9, "dark_oak_log[axis=z]"),
        (175, 4, "rose_bush[half=lower]"),
        (218, 1, "observer[facing=up,powered=false]"),
        (250, 3, "black_glazed_terracotta[facing=east]"),
        (
            53,
            6,
            "oak_stairs[facing=south,half=top,shape=straight,waterlogged=false]",
        ),
        (
            64,
            5,
            "oak_door[facing=south,half=lower,hinge=left,open=true,powered=false]",
        ),
    ] {
        assert_eq!(numeric_block(id, data), format!("minecraft:{expected}"));
    }
    assert_eq!(numeric_block(600, 2), "legacy:id_600[data=2]");
    assert_eq!(numeric_block(253, 16), "legacy:id_253[data=0]");
}

#[test]
fn every_old_block_is_one_that_the_rules_know() {
    for id in (0..=252).chain([255]) {
        for data in 0..16 {
            let name = numeric_block(id, data);
            let own = Block::invisible(&name);
            assert_eq!(own.name(), name);
            let default = default_state(own.base_name()).unwrap_or_else(|| panic!("{name}"));
            let default = Block::invisible(&default);
            assert!(own.states().all(|(key, _)| default.state(key).is_some()));
        }
    }
}

#[test]
fn biomes_have_their_newest_names() {
    assert_eq!(numeric_biome(1), Some("minecraft:plains"));
    assert_eq!(numeric_biome(134), Some("minecraft:swamp"));
    assert!((0..=50).all(|id| numeric_biome(id).is_some()));
    assert_eq!([-1, 51, 255].map(numeric_biome), [None; 3]);
}
