use voxweir_voxel::{
    Block, Face, FaceSet, Half, Shape, ShapeBox, ShapeBuilder, ShapeError, ShapeFace, StairsCorner,
};

use crate::states::all_turns;

const AROUND: [(Face, &str); 4] = [
    (Face::NegZ, "north"),
    (Face::PosX, "east"),
    (Face::PosZ, "south"),
    (Face::NegX, "west"),
];

/// Every state, under Minecraft's names.
pub(crate) fn all_stairs() -> Vec<Block> {
    let mut all = Vec::new();
    for (facing, towards) in AROUND {
        for (half, level) in [(Half::Bottom, "bottom"), (Half::Top, "top")] {
            for (corner, bend) in [
                (StairsCorner::Straight, "straight"),
                (StairsCorner::InnerLeft, "inner_left"),
                (StairsCorner::InnerRight, "inner_right"),
                (StairsCorner::OuterLeft, "outer_left"),
                (StairsCorner::OuterRight, "outer_right"),
            ] {
                let name = format!("stairs[facing={towards},half={level},shape={bend}]");
                all.push(
                    Block::opaque(&name, [9; 3]).with_shape(Shape::stairs(facing, half, corner)),
                );
            }
        }
    }
    all
}

/// Which eighths of the block the colliders fill, with x running fastest and y slowest.
fn eighths(shape: &Shape) -> String {
    let is_filled = |index: usize| {
        let middle = [index & 1, index >> 2, index >> 1 & 1].map(|c| 0.25 + 0.5 * c as f32);
        let holds = |it: &ShapeBox| (0..3).all(|i| (it.min()[i]..it.max()[i]).contains(&middle[i]));
        shape.colliders().iter().any(holds)
    };
    (0..8)
        .map(|index| if is_filled(index) { '#' } else { '.' })
        .collect()
}

#[test]
fn stairs_rise_toward_their_facing_and_turn_as_their_names_do() {
    let east = |corner| eighths(&Shape::stairs(Face::PosX, Half::Bottom, corner));
    assert_eq!(east(StairsCorner::Straight), "####.#.#");
    assert_eq!(east(StairsCorner::OuterLeft), "####.#..");
    assert_eq!(east(StairsCorner::InnerRight), "####.###");

    let all = all_stairs();
    for turn in all_turns()
        .into_iter()
        .filter(|it| it.face(Face::PosY).axis() == 1)
    {
        for turned in all.iter().map(|stairs| stairs.turned(turn)) {
            let named = all.iter().find(|it| it.name() == turned.name()).unwrap();
            assert_eq!(eighths(turned.shape()), eighths(named.shape()));
            assert_eq!(turned.light_stopping_sides(), named.light_stopping_sides());
        }
    }
}

#[test]
fn a_turn_keeps_faces_looking_outward_and_can_be_undone() {
    for shape in [Shape::wall_torch(Face::PosX), Shape::cross(), Shape::pane()] {
        for turn in all_turns() {
            let turned = shape.turned(turn);
            assert_eq!(turned.turned(turn.inverse()), shape);
            for (before, after) in shape.faces().iter().zip(turned.faces()) {
                let normal = |face: &ShapeFace| face.normal().map(|c| (c * 100.0).round() as i32);
                assert_eq!(turn.vector(normal(before)), normal(after));
                assert!(
                    after.normal()[after.facing().axis()]
                        * after.facing().normal()[after.facing().axis()] as f32
                        > 0.7
                );
            }
        }
    }
    let torch = Shape::wall_torch(Face::PosX);
    let middle_x = |side: Face| {
        torch.faces()[side.index()]
            .corners()
            .iter()
            .map(|at| at[0])
            .sum::<f32>()
            / 4.0
    };
    assert_eq!(middle_x(Face::NegY), 1.0 / 16.0);
    assert!(middle_x(Face::PosY) > 0.25);
}

#[test]
fn light_is_stopped_by_full_opaque_sides_alone() {
    let stone = || Block::opaque("stone", [9; 3]);
    let glass = || Block::translucent("glass", [9; 4]);
    let stairs = Shape::stairs(Face::PosX, Half::Top, StairsCorner::Straight);
    let inner = Shape::stairs(Face::PosX, Half::Bottom, StairsCorner::InnerLeft);
    for (block, opacity, sides) in [
        (stone(), 15, &Face::ALL[..]),
        (stone().with_light_opacity(3), 3, &Face::ALL),
        (
            stone().with_shape(Shape::slab(Face::NegZ)),
            0,
            &[Face::NegZ],
        ),
        (
            stone().with_shape(stairs.clone()),
            0,
            &[Face::PosX, Face::PosY],
        ),
        (
            stone().with_shape(inner),
            0,
            &[Face::PosX, Face::NegY, Face::NegZ],
        ),
        (stone().with_shape(Shape::fence()), 0, &[]),
        (stone().with_shape(Shape::fluid(14)), 1, &[]),
        (glass(), 1, &[]),
        (glass().with_shape(stairs), 0, &[]),
        (Block::cut_out("leaves", [9; 3]), 0, &[]),
        (Block::invisible("barrier"), 0, &[]),
    ] {
        assert_eq!(block.light_opacity(), opacity, "{block:?}");
        assert_eq!(
            block.light_stopping_sides(),
            FaceSet::from_iter(sides.iter().copied())
        );
        assert_eq!(block.is_opaque_cube(), sides.len() == 6);
    }
}

#[test]
fn only_bulky_shapes_are_cubes_from_afar() {
    let (slab, stairs) = (Shape::slab(Face::PosY), all_stairs().remove(3));
    assert!(slab.is_cube_from_afar() && stairs.shape().is_cube_from_afar());
    let thin = [
        Shape::cross(),
        Shape::torch(),
        Shape::fence(),
        Shape::pane(),
    ];
    assert!(!thin.iter().any(Shape::is_cube_from_afar));
}

#[test]
fn a_shape_out_of_range_is_refused() {
    let whole = ShapeBuilder::new().solid(ShapeBox::WHOLE);
    assert_eq!(whole.clone().build(), Ok(Shape::cube()));
    for bad in [2.01, -1.01, f32::NAN, f32::INFINITY, -1e30] {
        let corners = [[0.0; 3], [1.0, 0.0, 0.0], [bad; 3], [0.0, 1.0, 0.0]];
        for face in [
            ShapeFace::new(corners),
            ShapeBox::WHOLE.face(Face::PosY).with_uv([bad; 4]),
        ] {
            assert_eq!(
                whole.clone().face(face).build(),
                Err(ShapeError::FaceOutOfRange(6))
            );
        }
    }
    for top in [0.0, 1.51, f32::NAN] {
        let collider = ShapeBox::new([0.0; 3], [1.0, top, 1.0]);
        assert_eq!(
            whole.clone().collider(collider).build(),
            Err(ShapeError::ColliderOutOfRange(1))
        );
    }
    let crowded = ShapeBuilder::new().faces([ShapeBox::WHOLE.face(Face::PosY); 1025]);
    assert_eq!(crowded.build(), Err(ShapeError::TooManyParts(1025)));
}
