//! Where a first view starts.

use crate::nbt::text;
use crate::opened;
use crate::saving::{
    Stored, chunk, filled, level, regions, section, slab_of, spawning_at, state, stored,
};

fn start(spawn: [i32; 3], chunks: &[Stored]) -> Option<[i32; 3]> {
    let (world, _folder) =
        opened(&[regions("region", chunks), vec![level(spawning_at(spawn))]].concat());
    let start = world.start().map(Into::into);
    assert_eq!(world.damage_count(), 0);
    start
}

#[test]
fn it_is_the_spawn_point_if_blocks_are_there_or_beside_it() {
    let chunks = [slab_of("stone", [-1, 0])];
    assert_eq!(start([-3, 70, 4], &chunks), Some([-3, 70, 4]));
    assert_eq!(start([3, 70, 4], &chunks), Some([3, 70, 4]));
    assert_eq!(start([-3, 2, 4], &chunks), Some([-3, 16, 4]));
}

#[test]
fn otherwise_it_is_on_the_nearest_region_s_blocks() {
    let mut indices = [0; 4096];
    indices[3 + 16 * 9 + 256 * 5] = 1;
    let lonely = section(-2, vec![state("air"), state("glass")], &indices);
    let chunks = [
        stored(
            [0, 0],
            2,
            &chunk(
                [0, 0],
                vec![section(0, vec![state("air"), state("stone")], &[0; 4096])],
            ),
        ),
        stored(
            [1, 0],
            2,
            &chunk([1, 0], vec![filled(0, "stone")]).with("Status", text("carvers")),
        ),
        ([2, 0], 2, vec![0; 9]),
        stored([100, -1], 2, &chunk([100, -1], vec![lonely])),
        slab_of("stone", [-900, 0]),
    ];
    assert_eq!(start([0, 64, 0], &chunks), Some([1603, -26, -7]));
    assert_eq!(start([0, 64, 0], &chunks[..3]), None);
}

#[test]
fn it_is_under_a_roof_of_bedrock_if_there_is_room() {
    let sections = vec![
        filled(1, "netherrack"),
        filled(6, "netherrack"),
        filled(7, "bedrock"),
    ];
    assert_eq!(
        start([900, 0, 0], &[stored([0, 0], 2, &chunk([0, 0], sections))]),
        Some([8, 32, 8])
    );
    assert_eq!(
        start([900, 0, 0], &[slab_of("bedrock", [0, 0])]),
        Some([8, 16, 8])
    );
}
