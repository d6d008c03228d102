use insta::assert_snapshot;
use voxweir_vox::ReadError;
use voxweir_vox::limits::{
    MAX_CHUNKS, MAX_DEPTH, MAX_FILE_BYTES, MAX_MODEL_SIZE, MAX_RECORDS, check_file_size,
};
use voxweir_voxel::{BlockRegistry, COORDINATE_LIMIT};

use crate::file::*;
use crate::{positions, refusal};

/// Groups that each hold the next one twice, which reach node `levels` 2^`levels` times.
fn doublings(levels: i32) -> Vec<u8> {
    (0..levels)
        .flat_map(|id| group(id, &[], &[id + 1; 2]))
        .collect()
}

#[test]
fn a_file_is_refused_by_its_length() {
    assert_eq!(check_file_size(MAX_FILE_BYTES), Ok(()));
    assert_snapshot!(refusal(&vec![0; MAX_FILE_BYTES as usize + 1]), @"the file is too large: 268435457 bytes, and the limit is 256 MiB; split the scene into several files");
}

#[test]
fn a_model_may_not_declare_an_absurd_size() {
    assert!(positions(&file(150, &[model([MAX_MODEL_SIZE; 3], &[])])).is_empty());
    assert_snapshot!(refusal(&file(150, &[model([1, i32::MAX, 1], &[])])), @"a model is too large: 1 x 2147483647 x 1, and the limit is 2048 a side; split it into several models");
}

#[test]
fn nesting_is_followed_to_its_limit_and_no_further() {
    let nested = |depth: usize| {
        let last = depth as i32 - 1;
        let chain = (0..last)
            .flat_map(|id| moved(id, id + 1, "1 0 0"))
            .collect();
        file(150, &[dot(1), chain, shape(last, 0)])
    };
    assert_eq!(
        positions(&nested(MAX_DEPTH)),
        [[MAX_DEPTH as i32 - 1, 0, 0]]
    );
    assert_eq!(refusal(&nested(MAX_DEPTH + 1)), ReadError::TooDeep);
    assert_snapshot!(refusal(&nested(50_000)), @"the scene is nested more than 1024 nodes deep; ungroup some of it");
}

#[test]
fn an_instancing_bomb_is_refused_whatever_its_leaves() {
    let leaves = [
        shape(64, 0),
        shape(64, 1),
        group(64, &[], &[]),
        animated_shape(64, HIDDEN, &[(0, &[])]),
    ];
    for leaf in leaves {
        let file = file(150, &[dot(1), model([1; 3], &[]), doublings(64), leaf]);
        assert_eq!(refusal(&file), ReadError::TooManyInstances);
    }
    assert_snapshot!(ReadError::TooManyInstances, @"the scene has too many instances: they expand past the limit of 1048576 nodes; split the scene into several files");
    assert_eq!(
        positions(&file(150, &[dot(1), doublings(16), shape(16, 0)])),
        [[0; 3]]
    );
}

#[test]
fn a_wide_cycle_is_still_called_a_cycle() {
    let members: Vec<_> = std::iter::repeat_n(1, 5000).chain([0]).collect();
    let file = file(150, &[group(0, &[], &members), group(1, &[], &[])]);
    assert_eq!(refusal(&file), ReadError::Cycle(0));
}

#[test]
fn voxels_count_once_for_each_visible_instance() {
    let heavy = model([1; 3], &[[0, 0, 0, 1]; 65_536]);
    let scene = |leaf| file(150, &[heavy.clone(), doublings(17), leaf]);
    assert_snapshot!(refusal(&scene(shape(17, 0))), @"the scene has too many voxels: 8589934592, and the limit is 67108864; split the scene into several files");
    assert!(positions(&scene(animated_shape(17, HIDDEN, &[(0, &[])]))).is_empty());
}

#[test]
fn records_are_counted_even_if_the_scene_never_uses_them() {
    let file = file(
        150,
        &[group(0, &[], &[]), group(1, &[], &vec![0; MAX_RECORDS])],
    );
    assert_snapshot!(refusal(&file), @"the file has too many models, layers, nodes and group members: the limit is 1048576; split the scene into several files");
}

#[test]
fn voxels_scattered_one_to_a_chunk_are_cheap_up_to_the_limit() {
    let voxels: Vec<_> = (0..512u16)
        .map(|i| {
            [
                (i % 8 * 32) as u8,
                (i / 8 % 8 * 32) as u8,
                (i / 64 * 32) as u8,
                1,
            ]
        })
        .collect();
    let scattered = |copies: i32| {
        let members: Vec<_> = (2..2 + copies).collect();
        let moves = members
            .iter()
            .flat_map(|&id| moved(id, 1, &format!("{} 0 0", id * 512)))
            .collect();
        file(
            150,
            &[
                model([256; 3], &voxels),
                group(0, &[], &members),
                shape(1, 0),
                moves,
            ],
        )
    };
    let most = (MAX_CHUNKS / voxels.len()) as i32;
    let model = voxweir_vox::read(&scattered(most), &mut BlockRegistry::new()).unwrap();
    assert_eq!(model.chunk_keys().len(), MAX_CHUNKS);
    assert!(model.heap_bytes() < 64 * MAX_CHUNKS);
    assert_snapshot!(refusal(&scattered(most + 1)), @"the scene is too scattered: its voxels lie in more than the limit of 32768 chunks; split the scene into several files");
}

#[test]
fn voxels_may_reach_the_coordinate_limit_but_not_pass_it() {
    let at = |[x, y, z]: [i32; 3]| {
        file(
            150,
            &[dot(1), moved(0, 1, &format!("{x} {y} {z}")), shape(1, 0)],
        )
    };
    let limit = COORDINATE_LIMIT;
    // The file's y is the world's −1−z.
    for (corner, outward) in [
        ([limit, limit - 1, limit], 1),
        ([-limit, -limit - 1, -limit], -1),
    ] {
        assert_eq!(positions(&at(corner)), [corner]);
        for axis in 0..3 {
            let mut past = corner;
            past[axis] += outward;
            assert_eq!(refusal(&at(past)), ReadError::PastCoordinateLimit);
        }
    }
    // These sum to 2^32, which 32 bits would wrap to the origin.
    let wrapping = (0..4)
        .flat_map(|id| moved(id, id + 1, "1073741824 0 0"))
        .collect();
    assert_snapshot!(refusal(&file(150, &[dot(1), wrapping, shape(4, 0)])), @"a translation puts a voxel past the coordinate limit of 1073741824; move the scene nearer the origin");
}
