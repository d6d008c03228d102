use voxweir_voxel::{Face, Shape, Turn};

use super::*;

const LEVEL: (&str, &str) = ("facing", "north east south west");

/// The least and the greatest of some points, in sixteenths.
fn bounds(points: impl Iterator<Item = [f32; 3]> + Clone) -> [i32; 6] {
    std::array::from_fn(|at| {
        let lengths = (points.clone()).map(|point| (16.0 * point[at % 3]).round() as i32);
        if at < 3 { lengths.min() } else { lengths.max() }.unwrap_or(0)
    })
}

fn collides(shape: &Shape) -> [i32; 6] {
    bounds(shape.colliders().iter().flat_map(|it| [it.min(), it.max()]))
}

fn shows(shape: &Shape) -> [i32; 6] {
    bounds(shape.faces().iter().flat_map(|it| it.corners()))
}

#[test]
fn colliders_are_where_the_game_has_them() {
    for (name, expected) in [
        ("oak_door[facing=east]", [0, 0, 0, 3, 16, 16]),
        ("oak_door[facing=east,open=true]", [0, 0, 0, 16, 16, 3]),
        ("iron_trapdoor[half=top]", [0, 13, 0, 16, 16, 16]),
        ("oak_fence[north=true,east=false]", [6, 0, 0, 10, 24, 10]),
        ("oak_fence_gate[facing=west]", [6, 0, 0, 10, 24, 16]),
        ("oak_fence_gate[open=true]", [0; 6]),
        (
            "cobblestone_wall[east=true,up=false]",
            [5, 0, 5, 16, 24, 11],
        ),
        ("glass_pane[south=true]", [7, 0, 7, 9, 16, 16]),
        ("chest[facing=north,type=left]", [1, 0, 1, 16, 14, 15]),
        ("snow[layers=3]", [0, 0, 0, 16, 4, 16]),
        ("cake[bites=2]", [5, 0, 1, 15, 8, 15]),
        ("amethyst_cluster[facing=down]", [3, 9, 3, 13, 16, 13]),
        ("wheat[age=7]", [0; 6]),
        ("mod:odd_step[type=top]", [0, 8, 0, 16, 16, 16]),
    ] {
        assert_eq!(collides(block(name).shape()), expected, "{name}");
    }
}

/// The reference is `Block::turned`, which turns a name and a finished shape by rules of its own.
#[test]
fn a_turned_state_has_the_turned_shape() {
    let open = ("open", "true false");
    let mount = ("face", "floor wall ceiling");
    let any_way = ("facing", "north east south west up down");
    let sides = |values| ["north", "east", "south", "west"].map(|key| (key, values));
    let rails = "north_south east_west ascending_north ascending_east ascending_south \
                 ascending_west south_east south_west north_west north_east";
    let mut states = [
        states_of("oak_door", &[LEVEL, open, ("hinge", "left right")]),
        states_of("oak_trapdoor", &[LEVEL, open, ("half", "top bottom")]),
        states_of("oak_fence_gate", &[LEVEL, open]),
        states_of("oak_stairs", &[LEVEL, ("shape", "straight outer_left")]),
        states_of("red_bed", &[LEVEL, ("part", "head foot")]),
        states_of("chest", &[LEVEL, ("type", "single left right")]),
        states_of("lever", &[LEVEL, mount]),
        states_of("grindstone", &[LEVEL, mount]),
        states_of("piston_head", &[any_way]),
        states_of("end_rod", &[any_way]),
        states_of("red_banner", &[("rotation", "0 1 2 3 6 11 15")]),
        states_of("rail", &[("shape", rails)]),
        states_of("brick_wall", &sides("none low tall")),
        states_of("iron_bars", &sides("true false")),
        states_of("vine", &sides("true false"))[..15].to_vec(),
    ]
    .concat();
    for name in "ladder wall_torch oak_wall_sign anvil cocoa hopper bell lectern".split(' ') {
        states.extend(states_of(name, &[LEVEL]));
    }
    for state in states {
        let turned = state.turned(Turn::clockwise(1));
        for measure in [collides, shows] {
            let own = measure(block(turned.name()).shape());
            assert_eq!(own, measure(turned.shape()), "{}", turned.name());
        }
    }
}

#[test]
fn a_fence_with_no_sides_in_its_name_joins_by_itself() {
    let fence = block(&numeric_block(85, 0));
    assert!(fence.joins(Face::PosX, &block("stone")));
    assert!(fence.joins(Face::PosX, &block("oak_fence_gate[facing=north]")));
    assert!(!fence.joins(Face::PosX, &block("oak_fence_gate[facing=east]")));
    for id in [101, 102, 139] {
        let own = block(&numeric_block(id, 0));
        assert!(own.joins(Face::NegZ, &own), "{}", own.name());
    }
    assert!(!block("oak_fence[east=false]").joins(Face::PosX, &block("stone")));
}

#[test]
fn fluids_sink_and_crops_rise() {
    let height = |level| {
        block(&format!("water[level={level}]"))
            .shape()
            .fluid_height()
    };
    assert_eq!([0, 8, 15].map(height), [Some(14); 3]);
    assert!((0..7).all(|level| height(level) > height(level + 1)));
    let top = |age| shows(block(&format!("wheat[age={age}]")).shape())[4];
    assert!((0..7).all(|age| top(age) < top(age + 1)));
}
