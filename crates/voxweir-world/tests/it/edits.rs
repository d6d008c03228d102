//! Edits, and their way to storage and back.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_voxel::{BlockId, BlockPos, ChunkKey};
use voxweir_world::{Budget, EditError, Threads};

use crate::fixture::*;

#[derive(Clone, Debug)]
enum Action {
    Set(BlockPos, BlockId),
    Frame {
        x: f64,
        jobs: usize,
        is_hurried: bool,
    },
    Save,
    Reopen,
}

fn any_action() -> impl Strategy<Value = Action> {
    let coordinate = (-1..1, prop::sample::select(vec![0, 16, 31]))
        .prop_map(|(chunk, voxel)| chunk * 32 + voxel);
    let frame = (
        prop::sample::select(vec![0.0, 0.0, 0.0, 130.0, 5000.0]),
        0..12usize,
        any::<bool>(),
    );
    prop_oneof![
        30 => (prop::array::uniform3(coordinate), 0..3u16).prop_map(|(at, block)| Action::Set(at.into(), BlockId::new(block))),
        60 => frame.prop_map(|(x, jobs, is_hurried)| Action::Frame { x, jobs, is_hurried }),
        3 => Just(Action::Save),
        1 => Just(Action::Reopen),
    ]
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn no_edit_is_lost_and_every_mesh_ends_current(
        actions in prop::collection::vec(any_action(), 0..250),
        threads in prop::sample::select(vec![Threads::Stepped, Threads::Stepped, Threads::Workers(2)]),
        max_requests in prop::sample::select(vec![4, 100_000]),
    ) {
        let mut options = stepped();
        (options.threads, options.max_requests) = (threads, max_requests);
        let mut scene = Scene::new(options.clone());
        let mut model = BTreeMap::new();
        let expected = |model: &BTreeMap<_, _>, at| model.get(&at).copied().unwrap_or_else(|| slab_block(at));
        for action in actions {
            match action {
                Action::Set(at, block) => {
                    prop_assert!(scene.world.block(at).is_none_or(|block| block == expected(&model, at)));
                    scene.world.set_block(at, block).unwrap();
                    model.insert(at, block);
                }
                Action::Frame { x, jobs, is_hurried } => {
                    let budget = if is_hurried { Budget::new(Duration::ZERO, 0) } else { Budget::UNLIMITED };
                    scene.frame(&[viewer(x, 0.0, 50.0)], budget, jobs);
                }
                Action::Save => scene.world.save(),
                Action::Reopen => {
                    let probe = Arc::clone(&scene.probe);
                    drop(scene);
                    scene = Scene::with_probe(options.clone(), probe);
                }
            }
        }
        scene.complete(&[viewer(0.0, 0.0, 50.0)]);
        for (&at, &block) in &model {
            prop_assert_eq!(scene.world.block(at), Some(block));
            prop_assert!(block.is_air() || scene.screen.contains_key(&ChunkKey::containing(at, 0)));
        }
        for (key, mesh) in &scene.screen {
            let origin = key.origin().to_array();
            let blocks = sample(|voxel| expected(&model, std::array::from_fn(|axis| origin[axis] + voxel[axis]).into()));
            prop_assert_eq!(&mesh.blocks, &blocks, "{} is stale", key);
        }
        scene.complete(&[]);
        prop_assert_eq!((scene.world.stats().resident, scene.world.stats().unsaved), (0, 0));
    }
}

#[test]
fn an_edit_on_a_border_changes_both_sides_in_one_urgent_group() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 80.0)];
    scene.complete(&viewers);
    for (at, chunks) in [([16, -16, 16], 1), ([31, -16, 16], 2), ([0, -16, 0], 4)] {
        scene.world.set_block(at.into(), BRICK).unwrap();
        let groups: Vec<_> = (0..10)
            .flat_map(|_| scene.frame(&viewers, Budget::UNLIMITED, 1))
            .collect();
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
fn a_newer_write_replaces_one_that_has_not_started() {
    let mut scene = Scene::new(stepped());
    let (viewers, at) = ([viewer(0.0, 0.0, 40.0)], BlockPos::new(5, -5, 5));
    scene.complete(&viewers);
    for block in [BlockId::AIR, STONE, BRICK] {
        scene.world.set_block(at, block).unwrap();
        scene.world.save();
        scene.frame(&viewers, Budget::UNLIMITED, 0);
    }
    scene.complete(&[]);
    assert_eq!(scene.probe.writes.load(SeqCst), 1);
    scene.complete(&viewers);
    assert_eq!(scene.world.block(at), Some(BRICK));
}

#[test]
fn edits_past_a_cap_are_refused_until_there_is_room() {
    for (max_pending_edits, max_unsaved_chunks) in [(2, 100), (100, 2)] {
        let mut options = stepped();
        (options.max_pending_edits, options.max_unsaved_chunks) =
            (max_pending_edits, max_unsaved_chunks);
        let mut scene = Scene::new(options);
        let set = |scene: &mut Scene, chunk: i32| {
            scene
                .world
                .set_block(BlockPos::new(chunk * 32, -5, 0), BRICK)
        };
        assert_eq!(
            [0, 1, 2].map(|chunk| set(&mut scene, chunk)),
            [Ok(()), Ok(()), Err(EditError::Full)]
        );
        scene.run_down(&[]);
        assert_eq!(set(&mut scene, 2), Ok(()));
        scene.world.shutdown().unwrap();
        assert_eq!(scene.probe.writes.load(SeqCst), 3);
    }
}

#[test]
fn an_edit_that_is_not_of_this_world_is_refused() {
    let mut world = Scene::new(stepped()).world;
    insta::assert_snapshot!(world.set_block(BlockPos::new(i32::MAX, 0, 0), STONE).unwrap_err(), @"cannot edit (2147483647, 0, 0): block coordinates run to ±1073741824");
    insta::assert_snapshot!(world.set_block(BlockPos::default(), BlockId::new(9)).unwrap_err(), @"block number 9 is not registered; register it first");
}
