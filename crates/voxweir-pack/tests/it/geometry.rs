//! Where each texel of a model ends up, against a reference that follows single points.

use proptest::prelude::*;
use voxweir_pack::voxel::Face;

use crate::files::{Files, RED, element, model};
use crate::seen::Seen;
use crate::{plain, seeded};

type Point = [f32; 3];

const SIDES: [(&str, Point); 6] = [
    ("west", [-1.0, 0.0, 0.0]),
    ("east", [1.0, 0.0, 0.0]),
    ("down", [0.0, -1.0, 0.0]),
    ("up", [0.0, 1.0, 0.0]),
    ("north", [0.0, 0.0, -1.0]),
    ("south", [0.0, 0.0, 1.0]),
];

/// In sixteenths.
fn on_picture(normal: Point, [x, y, z]: Point) -> [f32; 2] {
    match SIDES.iter().find(|it| it.1 == normal).unwrap().0 {
        "west" => [z, 16.0 - y],
        "east" => [16.0 - z, 16.0 - y],
        "down" => [x, 16.0 - z],
        "up" => [x, z],
        "north" => [16.0 - x, 16.0 - y],
        _ => [x, 16.0 - y],
    }
}

/// A quarter about x takes up to north, about y north to east, and about z up to east.
fn turn(mut vector: Point, quarters: [usize; 3]) -> Point {
    let steps: [fn(Point) -> Point; 3] = [
        |[x, y, z]| [x, z, -y],
        |[x, y, z]| [-z, y, x],
        |[x, y, z]| [y, -x, z],
    ];
    for (step, count) in steps.into_iter().zip(quarters) {
        vector = (0..count).fold(vector, |it, _| step(it));
    }
    vector
}

fn turn_point(point: Point, quarters: [usize; 3]) -> Point {
    turn(point.map(|it| it - 8.0), quarters).map(|it| it + 8.0)
}

/// Each texel tells its place.
fn with_map(model: String, variant: &str) -> Seen {
    let files = Files::new()
        .blockstate(
            "thing",
            format!(r#"{{"variants": {{"": {{"model": "block/it" {variant}}}}}}}"#),
        )
        .model("it", model)
        .picture("map", [16, 16], |x, y| [16 * x as u8, 16 * y as u8, 0, 255]);
    Seen::clean(&files.packs(), &plain("thing"))
}

fn texel([u, v]: [f32; 2]) -> Option<[u8; 4]> {
    Some([16 * u as u8, 16 * v as u8, 0, 255])
}

fn boxes() -> impl Strategy<Value = ([i32; 3], [i32; 3])> {
    let any = (prop::array::uniform3(0..8), prop::array::uniform3(8..17));
    prop_oneof![Just(([0; 3], [16; 3])), any]
}

/// The middle of a texel on one side of a box.
fn point_on((from, to): ([i32; 3], [i32; 3]), normal: Point, pick: [i32; 3]) -> Point {
    [0, 1, 2].map(|axis| match normal[axis] {
        0.0 => (from[axis] + pick[axis] % (to[axis] - from[axis])) as f32 + 0.5,
        1.0 => to[axis] as f32,
        _ => from[axis] as f32,
    })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_texel_turns_with_its_model_unless_it_is_locked(
        cuboid in boxes(),
        quarters in prop::array::uniform3(0..4_usize),
        is_locked: bool,
        pick in prop::array::uniform3(0..16),
    ) {
        let [x, y, z] = quarters.map(|it| 90 * it);
        let variant = format!(r#", "x": {x}, "y": {y}, "z": {z}, "uvlock": {is_locked}"#);
        let seen = with_map(model("block/map", &[element(cuboid.0, cuboid.1, "")]), &variant);
        prop_assert_eq!(seen.block.is_opaque_cube(), cuboid == ([0; 3], [16; 3]));
        for (_, normal) in SIDES {
            let point = point_on(cuboid, normal, pick);
            let (moved, way) = (turn_point(point, quarters), turn(normal, quarters));
            let uv = if is_locked { on_picture(way, moved) } else { on_picture(normal, point) };
            prop_assert_eq!(seen.at(moved.map(|it| it / 16.0), way), texel(uv));
        }
    }

    #[test]
    fn a_face_shows_its_rectangle_turned_clockwise(
        height in prop::sample::select(vec![12, 16]),
        us in prop::sample::select(vec![[0, 16], [16, 0], [4, 12], [8, 0]]),
        vs in prop::sample::select(vec![[0, 16], [16, 0], [8, 16]]),
        quarters in 0..4,
        spin in 0..4_usize,
        [x, z] in prop::array::uniform2(0..16),
    ) {
        let keys = format!(r#""uv": {:?}, "rotation": {},"#, [us[0], vs[0], us[1], vs[1]], 90 * quarters);
        let text = model("block/map", &[element([0; 3], [16, height, 16], &keys)]);
        let seen = with_map(text, &format!(r#", "y": {}"#, 90 * spin));
        prop_assert_eq!(seen.block.is_opaque_cube(), height == 16);
        let point = [x as f32 + 0.5, height as f32, z as f32 + 0.5];
        // After a quarter, the picture's top lies along the face's right edge.
        let [s, t] = (0..quarters).fold([point[0], point[2]], |[s, t], _| [t, 16.0 - s]);
        let along = |[low, high]: [i32; 2], at: f32| low as f32 + (high - low) as f32 * at / 16.0;
        let moved = turn_point(point, [0, spin, 0]).map(|it| it / 16.0);
        prop_assert_eq!(seen.at(moved, [0.0, 1.0, 0.0]), texel([along(us, s), along(vs, t)]));
    }

    #[test]
    fn an_element_rotates_about_its_origin(
        axis in 0..3_usize,
        angle in prop::sample::select(vec![-45.0_f32, -22.5, 10.0, 22.5, 45.0]),
        rescales: bool,
        origin in prop::array::uniform3(4..12),
        pick in prop::array::uniform3(0..16),
    ) {
        let (cuboid, name) = (([2, 3, 4], [13, 12, 10]), ["x", "y", "z"][axis]);
        let rotation = format!(
            r#"{{"rotation": {{"origin": {origin:?}, "axis": "{name}", "angle": {angle}, "rescale": {rescales}}},"#
        );
        let text = element(cuboid.0, cuboid.1, "").replacen('{', &rotation, 1);
        let seen = with_map(model("block/map", &[text]), "");
        let (sin, cos) = angle.to_radians().sin_cos();
        let rotate = |[x, y, z]: Point, k: f32| match axis {
            0 => [x, k * (y * cos - z * sin), k * (y * sin + z * cos)],
            1 => [k * (x * cos + z * sin), y, k * (z * cos - x * sin)],
            _ => [k * (x * cos - y * sin), k * (x * sin + y * cos), z],
        };
        for (_, normal) in SIDES {
            let point = point_on(cuboid, normal, pick);
            let arm = [0, 1, 2].map(|it| point[it] - origin[it] as f32);
            let arm = rotate(arm, if rescales { 1.0 / cos } else { 1.0 });
            let moved = [0, 1, 2].map(|it| (arm[it] + origin[it] as f32) / 16.0);
            prop_assert_eq!(seen.at(moved, rotate(normal, 1.0)), texel(on_picture(normal, point)));
        }
    }
}

#[test]
fn three_angles_apply_about_x_first() {
    let text = element([2, 3, 4], [13, 12, 10], "");
    let rotated = text.replacen(
        '{',
        r#"{"rotation": {"origin": [8, 8, 8], "x": -90, "y": -90},"#,
        1,
    );
    let turned = with_map(model("block/map", &[text]), r#", "x": 90, "y": 90"#);
    assert_eq!(
        with_map(model("block/map", &[rotated]), "").block,
        turned.block
    );
}

#[test]
fn a_cullface_turns_with_its_model_and_a_flat_box_has_two_faces() {
    let sheet = element([0, 0, 3], [16, 16, 3], r#""cullface": "north","#);
    let files = Files::new()
        .blockstate(
            "thing",
            r#"{"variants": {"": {"model": "block/it", "y": 90}}}"#,
        )
        .model(
            "it",
            model(
                "block/red",
                &[sheet.replacen('{', r#"{"shade": false,"#, 1)],
            ),
        )
        .colour("red", RED);
    let block = files.packs().block(&plain("thing"));
    let faces = block.shape().faces().iter();
    let faces = faces.map(|it| (it.culling_side(), it.is_shaded(), it.corners()[0][0]));
    assert_eq!(
        Vec::from_iter(faces),
        [(Some(Face::PosX), false, 13.0 / 16.0); 2]
    );
}
