//! How edits reach the screen: together, and without waiting for the digging to stop.

use std::time::Duration;

use proptest::prelude::*;
use voxweir_mesh::Neighbourhood;
use voxweir_voxel::{BlockId, BlockPos, ChunkKey};
use voxweir_world::Budget;

use crate::fixture::*;

/// What a drawn chunk took the block at a position to be, if it sampled that.
fn as_seen_by(scene: &Scene, key: ChunkKey, at: BlockPos) -> Option<BlockId> {
    let index = |axis: usize| {
        SAMPLED
            .iter()
            .position(|c| key.origin().to_array()[axis] + c == at.to_array()[axis])
    };
    Some(scene.screen.get(&key)?.blocks[index(0)? + 5 * index(1)? + 25 * index(2)?])
}

proptest! {
    #![proptest_config(seeded(64))]

    /// The edits are on the faces, edges and corner of the eight chunks that meet at the origin,
    /// four of which start as air that is never loaded.
    #[test]
    fn chunks_on_screen_always_agree_about_their_borders(
        frames in prop::collection::vec(
            (prop::array::uniform3(prop::sample::select(vec![-1, 0, 16])), 0..3u16, 0..4usize, 0..6usize),
            1..40,
        ),
        starts_complete: bool,
    ) {
        let mut scene = Scene::new(stepped());
        let viewers = [viewer(0.0, 0.0, 60.0)];
        if starts_complete {
            scene.complete(&viewers);
        }
        let mut edited = Vec::new();
        for (at, block, frames, jobs) in frames {
            edited.push(BlockPos::from(at));
            scene.world.set_block(at.into(), BlockId::new(block)).unwrap();
            for _ in 0..frames {
                scene.frame(&viewers, Budget::new(Duration::ZERO, 1 << 20), jobs);
                for &at in &edited {
                    let owner = ChunkKey::containing(at, 0);
                    let seen = Neighbourhood::OFFSETS.map(|offset| as_seen_by(&scene, owner.offset(offset), at));
                    let is_new_to_the_view = !scene.screen.contains_key(&owner) && at.y >= 0;
                    let drawn = if is_new_to_the_view && starts_complete { Some(BlockId::AIR) } else { seen[13] };
                    prop_assert!(drawn.is_none() || seen.iter().all(|it| it.is_none() || *it == drawn), "{} {:?}", at, seen);
                }
            }
        }
    }
}

#[test]
fn an_edit_on_a_border_changes_both_sides_in_one_urgent_group() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 80.0)];
    scene.complete(&viewers);
    for (at, chunks) in [([16, -16, 16], 1), ([31, -16, 16], 2), ([0, -16, 0], 4)] {
        scene.world.set_block(at.into(), BRICK).unwrap();
        let groups = scene.complete(&viewers);
        assert_eq!(
            groups
                .iter()
                .map(|group| (group.len(), group.is_urgent()))
                .collect::<Vec<_>>(),
            [(chunks, true)]
        );
    }
}

#[test]
fn an_edit_at_any_moment_of_a_chunks_first_meshing_shows() {
    for frames_before in 0..12 {
        let mut scene = Scene::new(stepped());
        let (viewers, at) = ([viewer(16.0, 16.0, 12.0)], BlockPos::new(16, -16, 16));
        (0..frames_before).for_each(|_| _ = scene.frame(&viewers, Budget::UNLIMITED, usize::MAX));
        scene.world.set_block(at, BRICK).unwrap();
        scene.complete(&viewers);
        assert_eq!(
            as_seen_by(&scene, ChunkKey::containing(at, 0), at),
            Some(BRICK)
        );
    }
}

#[test]
fn editing_in_every_frame_still_shows_progress() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 80.0)];
    scene.complete(&viewers);
    let mut groups = 0;
    for frame in 0..40 {
        scene
            .world
            .set_block(BlockPos::new(0, -16, 0), [BRICK, STONE][frame % 2])
            .unwrap();
        groups += scene.frame(&viewers, Budget::UNLIMITED, 1).len();
    }
    assert!(
        groups >= 7,
        "only {groups} groups of four meshes came out of 40 jobs"
    );
}

#[test]
fn a_block_in_open_air_does_not_hold_up_other_edits_while_it_reaches_the_coarse_levels() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 80.0)];
    scene.complete(&viewers);
    scene
        .world
        .set_block(BlockPos::new(16, 16, 16), BRICK)
        .unwrap();
    let shown = (0..40).filter(|frame| {
        let block = [BRICK, STONE][frame % 2];
        scene
            .world
            .set_block(BlockPos::new(16, -16, 16), block)
            .unwrap();
        !scene
            .frame(&viewers, Budget::UNLIMITED, usize::MAX)
            .is_empty()
    });
    let shown = shown.count();
    assert!(shown >= 18, "only {shown} of 40 frames showed an edit");
}

#[test]
fn meshes_do_not_pile_up_while_edits_are_flushed_with_no_update() {
    let (mut scene, viewers) = (Scene::new(stepped()), [viewer(0.0, 0.0, 40.0)]);
    scene.complete(&viewers);
    let at = BlockPos::new(16, -16, 16);
    for block in [BRICK, STONE].into_iter().cycle().take(41) {
        scene.world.set_block(at, block).unwrap();
        scene.world.flush().unwrap();
    }
    assert!(scene.complete(&viewers).len() <= 5);
    assert_eq!(
        as_seen_by(&scene, ChunkKey::containing(at, 0), at),
        Some(BRICK)
    );
}
