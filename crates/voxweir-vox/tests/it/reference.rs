//! Random scenes, against a plain placement that moves each voxel's centre through matrices.

use proptest::prelude::*;

use crate::file::*;
use crate::{Cells, cells};

const HIDDEN_LAYER: i32 = 2;

#[derive(Clone, Debug)]
enum Node {
    Shape(usize),
    Group(Vec<Node>),
    Hidden(Box<Node>),
    Transform {
        rotation: u8,
        translation: [i32; 3],
        layer: i32,
        child: Box<Node>,
    },
}

type Grid = ([i32; 3], Vec<[u8; 4]>);

fn grids() -> impl Strategy<Value = [Grid; 3]> {
    let voxel = (0..6u8, 0..6u8, 0..6u8, 0..9u8).prop_map(<[u8; 4]>::from);
    prop::array::uniform3((
        prop::array::uniform3(3..7),
        prop::collection::vec(voxel, 0..60),
    ))
}

fn scene() -> impl Strategy<Value = Node> {
    (0..3usize).prop_map(Node::Shape).prop_recursive(6, 40, 4, |inner| {
        let axes = prop::sample::select(&[1u8, 2, 4, 6, 8, 9][..]);
        let transform = (axes, 0..8u8, prop::array::uniform3(-4..5), -1..7, inner.clone());
        prop_oneof![
            6 => prop::collection::vec(inner.clone(), 0..5).prop_map(Node::Group),
            1 => inner.prop_map(|node| Node::Hidden(Box::new(node))),
            8 => transform.prop_map(|(axes, signs, translation, layer, child)| {
                Node::Transform { rotation: axes | signs << 4, translation, layer, child: Box::new(child) }
            }),
        ]
    })
}

/// Each instance's voxels, as a centre and a colour index, depth first.
fn instances(node: &Node, grids: &[Grid]) -> Vec<Vec<([f64; 3], u8)>> {
    match node {
        Node::Shape(model) => {
            let (size, voxels) = &grids[*model];
            let is_solid = |voxel: &&[u8; 4]| voxel[3] != 0;
            let centre = |voxel: &[u8; 4]| {
                (
                    [0, 1, 2].map(|i| f64::from(voxel[i]) + 0.5 - f64::from(size[i] / 2)),
                    voxel[3],
                )
            };
            vec![voxels.iter().filter(is_solid).map(centre).collect()]
        }
        Node::Group(members) => members
            .iter()
            .flat_map(|member| instances(member, grids))
            .collect(),
        Node::Hidden(_)
        | Node::Transform {
            layer: HIDDEN_LAYER,
            ..
        } => Vec::new(),
        Node::Transform {
            rotation,
            translation,
            child,
            ..
        } => {
            let mut matrix = [[0.0; 3]; 3];
            let (first, second) = (rotation & 3, rotation >> 2 & 3);
            for (row, column) in [first, second, 3 - first - second].into_iter().enumerate() {
                matrix[row][usize::from(column)] =
                    if rotation & 16 << row == 0 { 1.0 } else { -1.0 };
            }
            let mut placed = instances(child, grids);
            for (centre, _) in placed.iter_mut().flatten() {
                let product = |row: usize| (0..3).map(|i| matrix[row][i] * centre[i]).sum::<f64>();
                *centre = [0, 1, 2].map(|row| product(row) + f64::from(translation[row]));
            }
            placed
        }
    }
}

/// Appends a node and all beneath it, and returns its number.
fn write(node: &Node, attributes: Pairs<'_>, chunks: &mut Vec<Vec<u8>>) -> i32 {
    if let Node::Hidden(node) = node {
        return write(node, HIDDEN, chunks);
    }
    let slot = chunks.len();
    let id = slot as i32 * 7;
    chunks.push(Vec::new());
    chunks[slot] = match node {
        Node::Shape(model) => animated_shape(id, attributes, &[(*model as i32, &[])]),
        Node::Group(members) => {
            let members: Vec<_> = members
                .iter()
                .map(|member| write(member, &[], chunks))
                .collect();
            group(id, attributes, &members)
        }
        Node::Transform {
            rotation,
            translation: [x, y, z],
            layer,
            child,
        } => {
            let frame = [
                ("_t", &format!("{x} {y} {z}")[..]),
                ("_r", &rotation.to_string()),
            ];
            transform(id, attributes, write(child, &[], chunks), *layer, &[&frame])
        }
        Node::Hidden(_) => unreachable!(),
    };
    id
}

proptest! {
    #![proptest_config(crate::seeded(600))]

    #[test]
    fn any_scene_in_any_chunk_order_matches_the_reference(
        grids in grids(),
        scene in scene(),
        version in prop::sample::select(&[150, 200][..]),
        shuffle: u32,
    ) {
        let mut chunks = Vec::new();
        write(&scene, &[], &mut chunks);
        chunks.extend([layer(5, &[]), layer(HIDDEN_LAYER, HIDDEN), layer(0, &[("_hidden", "0")]), reds()]);
        for i in 1..chunks.len() {
            chunks.swap(i, shuffle as usize % (i + 1));
        }
        let at = shuffle as usize % chunks.len();
        chunks.splice(at..at, grids.iter().map(|(size, voxels)| model(*size, voxels)));

        let mut placed = instances(&scene, &grids);
        if version == 200 {
            placed.reverse();
        }
        let mut expected = Cells::new();
        for (centre, index) in placed.concat() {
            expected.insert(centre.map(|c| c.floor() as i32), [index, 0, 0]);
        }
        prop_assert_eq!(cells(&file(version, &chunks)), expected);
    }
}
