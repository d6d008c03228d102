//! Pictures of real terrain, with and without the culling of what is hidden.

use voxweir_mesh::{MeshChange, SwapGroup};
use voxweir_render::{Camera, View};
use voxweir_voxel::{BlockId, BlockPos, ChunkKey};

use crate::land::{Land, keys};
use crate::rig::{Rig, flat_view};
use crate::scenery::scramble;

/// Returns how many chunks were left out as caves, and how many as behind others.
fn compare(rig: &mut Rig, at: BlockPos, pitch: f64) -> [u64; 2] {
    let eye = at.to_array().map(|c| f64::from(c) + 0.5);
    let mut camera = Camera::new(eye, f64::from(scramble(at.to_array()) % 360), pitch);
    camera.field_of_view = 110.0;
    rig.settle();
    let mut draw = |culling| {
        let mut view: View = flat_view(camera);
        [view.cull_caves, view.cull_occluded] = culling;
        (rig.draw(&view).unwrap(), rig.read_picture().unwrap())
    };
    let (all, expected) = draw([false; 2]);
    assert_eq!(all.occluded_chunks, 0);
    [[true, false], [false, true]].map(|culling| {
        let (culled, picture) = draw(culling);
        assert!(picture == expected, "{camera:?}, {culling:?}");
        assert_eq!(
            culled.visible_chunks + culled.occluded_chunks,
            all.visible_chunks
        );
        assert!(culled.visible_quads + culled.occluded_quads >= all.visible_quads);
        culled.occluded_chunks
    })
}

/// Returns the lesser of the two totals.
fn compare_all(rig: &mut Rig, places: &[BlockPos], pitches: [f64; 2]) -> u64 {
    let views = places.iter().zip(pitches.into_iter().cycle());
    let counts: Vec<_> = views.map(|(&at, pitch)| compare(rig, at, pitch)).collect();
    let total = |kind: usize| counts.iter().map(|it| it[kind]).sum::<u64>();
    total(0).min(total(1))
}

#[test]
fn culling_caves_and_what_is_behind_others_never_changes_the_picture() {
    let mut land = Land::new(1);
    let rig = &mut Rig::with_blocks(&land.blocks, |_| {}).unwrap();
    rig.enqueue(SwapGroup::new(land.all_meshes()));
    let sky = land.places(true, [40, 127], 10);
    let caves = land.places(true, [-70, -20], 10);
    assert!(compare_all(rig, &sky, [-35.0, -80.0]) > 30);
    assert!(compare_all(rig, &caves, [0.0, 45.0]) > 30);
    let rock = land.places(false, [-100, 0], 4);
    compare_all(rig, &rock, [0.0, -30.0]);
    compare(rig, BlockPos::new(100, 120, 0), -60.0);

    // A shaft from the sky to a cave, seen from both ends.
    let (foot, mouth) = (caves[0], BlockPos::new(caves[0].x, 126, caves[0].z));
    let closed = compare(rig, mouth, -90.0)[0];
    for (y, across) in (foot.y..128).flat_map(|y| (0..144).map(move |across| (y, across))) {
        let at = BlockPos::new(foot.x + across % 12 - 6, y, foot.z + across / 12 - 6);
        let chunk = land.chunks.get_mut(&ChunkKey::containing(at, 0)).unwrap();
        chunk.set(at.in_chunk(), BlockId::AIR);
    }
    rig.enqueue(SwapGroup::new(land.meshes(keys(0, 0))));
    assert!(compare(rig, mouth, -90.0)[0] < closed);
    compare(rig, foot, 90.0);

    // Chunks that have not arrived leave holes, through which caves do show.
    let holes = keys(0, 0).filter(|key| scramble(key.coords()).is_multiple_of(6));
    rig.enqueue(holes.map(|key| MeshChange::Remove { key }).collect());
    compare_all(rig, &sky[..4], [-35.0, -80.0]);
    compare_all(rig, &caves[..4], [0.0, 45.0]);
}
