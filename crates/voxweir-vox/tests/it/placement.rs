use voxweir_vox::Rules;
use voxweir_voxel::{BlockPos, BlockRegistry};

use crate::file::*;
use crate::{cells, positions};

#[test]
fn z_up_becomes_y_up_about_the_middle_of_the_model() {
    let file = file(150, &[model([4, 5, 7], &[[3, 0, 6, 1]])]);
    let model = voxweir_vox::read(&file, &mut BlockRegistry::new()).unwrap();
    let blocks: Vec<_> = model.iter().map(|(position, _)| position).collect();
    assert_eq!(blocks, [BlockPos::new(1, 3, 1)]);
}

#[test]
fn a_mirror_turns_the_cube_and_not_its_corner() {
    let mirrored = transform(0, &[], 1, -1, &[&[("_r", "20")]]);
    assert_eq!(
        positions(&file(150, &[dot(1), mirrored, shape(1, 0)])),
        [[-1, 0, 0]]
    );
}

#[test]
fn without_a_scene_only_the_first_model_shows() {
    assert_eq!(
        cells(&file(150, &[dot(1), dot(2), reds()])),
        [([0; 3], [1, 0, 0])].into()
    );
}

#[test]
fn an_empty_scene_is_an_empty_model() {
    assert!(cells(&file(150, &[moved(0, 1, "0 0 0"), group(1, &[], &[])])).is_empty());
}

#[test]
fn the_version_decides_which_overlapping_instance_shows() {
    let chunks = [
        dot(1),
        dot(2),
        reds(),
        group(0, &[], &[1, 2]),
        shape(1, 0),
        shape(2, 1),
    ];
    assert_eq!(cells(&file(150, &chunks))[&[0; 3]], [2, 0, 0]);
    assert_eq!(cells(&file(200, &chunks))[&[0; 3]], [1, 0, 0]);
}

#[test]
fn within_a_model_the_last_sound_voxel_shows() {
    let voxels = [[0, 0, 0, 1], [0, 0, 0, 2], [0, 0, 0, 0]];
    for version in [150, 200] {
        let file = file(version, &[model([1; 3], &voxels), reds()]);
        assert_eq!(cells(&file), [([0; 3], [2, 0, 0])].into());
    }
}

#[test]
fn voxels_past_their_model_s_size_are_kept_except_under_version_1() {
    let voxels = [[0, 0, 3, 1], [0, 0, 4, 2], [255, 9, 0, 3]];
    let file = file(150, &[model([4; 3], &voxels)]);
    assert_eq!(positions(&file), [[-2, -2, 1], [-2, -2, 2], [253, 7, -2]]);

    let (rules, mut blocks) = (Rules::from_number(1).unwrap(), BlockRegistry::new());
    let model = voxweir_vox::read_with(rules, &file, &mut blocks).unwrap();
    let kept: Vec<_> = model.iter().map(|(position, _)| position).collect();
    assert_eq!(kept, [BlockPos::new(-2, 1, 1)]);
    assert_eq!(blocks.as_slice().len(), 2, "a dropped voxel has no colour");
}

#[test]
fn empty_shapes_and_unused_nodes_are_no_error() {
    let chunks = [
        dot(1),
        group(0, &[], &[1, 2]),
        shape(1, 0),
        animated_shape(2, &[], &[]),
        animated_shape(3, &[], &[]),
        shape(4, 99),
        transform(5, &[], 99, -1, &[]),
        transform(6, &[], 1, -1, &[&[("_r", "0")]]),
    ];
    assert_eq!(positions(&file(150, &chunks)), [[0; 3]]);
}

#[test]
fn a_node_shows_its_earliest_keyframe() {
    let frames: [Pairs<'_>; 3] = [
        &[("_f", "10"), ("_t", "1 0 0")],
        &[("_f", "9"), ("_t", "2 0 0")],
        &[("_f", "9"), ("_t", "3 0 0")],
    ];
    let shape = animated_shape(1, &[], &[(0, &[("_f", "4")]), (1, &[])]);
    let file = file(
        150,
        &[
            dot(1),
            dot(2),
            reds(),
            transform(0, &[], 1, -1, &frames),
            shape,
        ],
    );
    assert_eq!(cells(&file), [([2, 0, 0], [2, 0, 0])].into());
}

#[test]
fn names_may_be_in_any_encoding() {
    let named: Pairs<'_> = &[("_name", "????"), ("????", ""), ("_hidden", "1")];
    let chunks = [
        dot(1),
        layer(3, named),
        group(0, &named[..2], &[1, 2]),
        transform(1, &named[..2], 3, 3, &[&[]]),
        transform(2, &named[..2], 3, 4, &[&[("_t", "0 8 0")]]),
        shape(3, 0),
    ];
    let not_utf8 = |byte| if byte == b'?' { 0xfe } else { byte };
    let garbled = chunks.map(|chunk| chunk.into_iter().map(not_utf8).collect());
    assert_eq!(positions(&file(150, &garbled)), [[0, 8, 0]]);
}

#[test]
fn unknown_chunks_padding_and_an_understated_length_are_tolerated() {
    let expected = cells(&file(150, &sample()));
    let mut chunks = sample();
    chunks.insert(1, chunk(b"IMAP", &[7; 256]));
    chunks.insert(3, [&b"WHAT"[..], &integers(&[1, 2]), b"abc"].concat());
    let mut file = file(150, &chunks);
    file.extend([0; 5]);
    assert_eq!(cells(&file), expected);
    file[16..20].fill(0);
    assert_eq!(cells(&file), expected);
}
