use std::collections::HashSet;

use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, Face, Model, Turn};

pub(crate) fn all_turns() -> Vec<Turn> {
    let mut turns = vec![Turn::NONE];
    let mut next = 0;
    while let Some(&turn) = turns.get(next) {
        let steps = [
            Turn::clockwise(1),
            Turn::clockwise_from(Face::PosX, 1),
            Turn::MIRROR_X,
        ];
        for turn in steps.map(|step| turn.then(step)) {
            if !turns.contains(&turn) {
                turns.push(turn);
            }
        }
        next += 1;
    }
    turns
}

fn named(name: &str) -> Block {
    Block::opaque(name, [1, 2, 3])
}

#[test]
fn the_turns_are_the_48_symmetries_of_a_cube() {
    let turns = all_turns();
    let images: HashSet<_> = turns.iter().map(|turn| turn.vector([1, 2, 3])).collect();
    assert_eq!((turns.len(), images.len()), (48, 48));
    for turn in turns {
        assert_eq!(turn.then(turn.inverse()), Turn::NONE);
        let [x, y, z] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|axis| turn.vector(axis));
        let minor = |i: usize| y[(i + 1) % 3] * z[(i + 2) % 3] - y[(i + 2) % 3] * z[(i + 1) % 3];
        let determinant: i32 = (0..3).map(|i| x[i] * minor(i)).sum();
        assert_eq!(turn.is_mirror(), determinant < 0);
        for face in Face::ALL {
            assert_eq!(turn.face(face).normal(), turn.vector(face.normal()));
        }
    }
    assert_eq!(Turn::clockwise(-1), Turn::clockwise_from(Face::NegY, 1));
    assert_eq!(
        Turn::clockwise_from(Face::PosZ, 1).face(Face::PosY),
        Face::PosX
    );
}

#[test]
fn a_state_has_one_name_however_it_is_typed() {
    for (typed, kept) in [
        ("Door[Open=TRUE,half=upper]", "door[half=upper,open=true]"),
        (
            "door [ open = true, half = upper, ]",
            "door[half=upper,open=true]",
        ),
        ("minecraft:stone[]", "minecraft:stone"),
        ("tile[3]", "tile[3]"),
        ("tile[b=1,a=2,a=3]", "tile[b=1,a=2,a=3]"),
        ("[b=1,a=2]", "[b=1,a=2]"),
    ] {
        let mut blocks = BlockRegistry::new();
        let id = blocks.register(named(typed)).unwrap();
        assert_eq!(blocks.get(id).unwrap().name(), kept);
        assert_eq!([blocks.find(typed), blocks.find(kept)], [Some(id); 2]);
    }
    let door = named("door[open=true,half=upper]");
    assert_eq!(door.base_name(), "door");
    assert!(door.states().eq([("half", "upper"), ("open", "true")]));
    assert_eq!(named("tile[a=1,a=2]").states().count(), 0);
}

#[test]
fn missing_keys_come_from_the_first_registered_state_whatever_a_save_remembers() {
    let mut blocks = BlockRegistry::new();
    let top = blocks
        .remember(&named("stairs[facing=east,half=top]"))
        .unwrap();
    assert_eq!(blocks.find_state("stairs"), Some(top));
    let [north, east, _] = ["north,half=bottom", "east,half=bottom", "east,half=top"].map(|keys| {
        blocks
            .register(named(&format!("stairs[facing={keys}]")))
            .unwrap()
    });

    assert_eq!(blocks.states_of("Stairs"), [north, east, top]);
    assert_eq!(blocks.find_state("stairs"), Some(north));
    assert_eq!(blocks.find_state("STAIRS[facing=east]"), Some(east));
    assert_eq!(blocks.find_state("stairs[half=top]"), Some(top));
    assert_eq!(blocks.find_state("stairs[facing=up]"), None);
    assert_eq!(blocks.find_state("stairs[colour=red]"), None);
    assert_eq!(blocks.with_state(east, "half", "top"), Some(top));
    assert_eq!(blocks.with_state(north, "half", "top"), None);
}

#[test]
fn turning_and_mirroring_change_minecrafts_keys() {
    let (quarter, x, y, z) = (
        Turn::clockwise(1),
        Turn::MIRROR_X,
        Turn::MIRROR_Y,
        Turn::MIRROR_Z,
    );
    for (turn, from, to) in [
        (quarter, "axis=x", "axis=z"),
        (quarter, "axis=y", "axis=y"),
        (Turn::clockwise_from(Face::PosX, 1), "axis=y", "axis=z"),
        (
            quarter,
            "facing=north,shape=inner_left",
            "facing=east,shape=inner_left",
        ),
        (
            x,
            "facing=north,shape=inner_left",
            "facing=north,shape=inner_right",
        ),
        (
            x,
            "facing=east,shape=outer_right",
            "facing=west,shape=outer_left",
        ),
        (
            y,
            "half=top,shape=outer_right",
            "half=bottom,shape=outer_right",
        ),
        (y, "facing=up,type=bottom", "facing=down,type=top"),
        (z, "half=upper,hinge=left", "half=upper,hinge=right"),
        (
            quarter,
            "east=low,north=tall,south=none,up=true,west=none",
            "east=tall,north=none,south=low,up=true,west=none",
        ),
        (quarter, "rotation=13", "rotation=1"),
        (x, "rotation=3", "rotation=13"),
        (z, "rotation=3", "rotation=5"),
        (y, "rotation=3", "rotation=3"),
        (quarter, "shape=north_south", "shape=east_west"),
        (quarter, "shape=east_west", "shape=north_south"),
        (quarter, "shape=south_east", "shape=south_west"),
        (x, "shape=ascending_east", "shape=ascending_west"),
        (quarter, "orientation=down_east", "orientation=down_south"),
        (x, "colour=east,rotation=99", "colour=east,rotation=99"),
    ] {
        let turned = named(&format!("b[{from}]")).turned(turn);
        assert_eq!(turned.name(), format!("b[{to}]"), "{turn:?}");
        assert_eq!(turned.turned(turn.inverse()).name(), format!("b[{from}]"));
    }
}

#[test]
fn a_turned_model_has_turned_states_or_names_the_one_that_is_missing() {
    let mut blocks = BlockRegistry::new();
    let [stone, north, east] = ["stone", "stairs[facing=north]", "stairs[facing=east]"]
        .map(|name| blocks.register(named(name)).unwrap());
    let model = |list: [([i32; 3], BlockId); 2]| {
        Model::from_iter(list.map(|(at, block)| (BlockPos::from(at), block)))
    };
    let porch = model([([0, 1, -40], stone), ([2, 0, 0], north)]);
    assert_eq!(
        porch.turned(Turn::clockwise(1), &blocks),
        Ok(model([([40, 1, 0], stone), ([0, 0, 2], east)]))
    );
    let error = porch.turned(Turn::MIRROR_Z, &blocks).unwrap_err();
    insta::assert_snapshot!(error, @"cannot turn block `stairs[facing=north]`: there is no block `stairs[facing=south]`");
}
