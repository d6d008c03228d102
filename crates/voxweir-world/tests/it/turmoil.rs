//! Viewers that come, go and teleport, among edits, flushes and failures, at every size of cap.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use voxweir_mesh::Neighbourhood;
use voxweir_voxel::{BlockBox, BlockId, BlockPos, ChunkKey};
use voxweir_world::{Budget, Edit, Viewer};

use crate::fixture::*;
use crate::screen::*;

#[derive(Clone, Debug)]
enum Action {
    Look(usize, Option<Viewer>),
    Nudge(f64),
    Frames {
        count: usize,
        jobs: usize,
        is_hurried: bool,
    },
    Place([i32; 3], u16),
    Fill([i32; 3], u16),
    Undo,
    Flush,
    Break(usize),
    Mend,
}

fn any_viewer() -> impl Strategy<Value = Viewer> {
    let x = prop_oneof![5 => -150.0..150.0, 1 => Just(5000.0)];
    let distances = select(vec![
        (0.0, 0.0),
        (50.0, 50.0),
        (150.0, 20.0),
        (500.0, 0.0),
        (500.0, 40.0),
        (500.0, 90.0),
    ]);
    (
        [x.boxed(), (-80.0..80.0).boxed(), (-150.0..150.0).boxed()],
        distances,
        0..6,
    )
        .prop_map(|(at, (view, detail), sort)| match sort {
            0 => Viewer::new(at, detail).unwrap().without_meshes(),
            _ => Viewer::new(at, view)
                .unwrap()
                .with_detail_distance(detail)
                .unwrap(),
        })
}

fn any_action() -> impl Strategy<Value = Action> {
    let across = || select(vec![-129, -64, -1, 0, 16, 63, 128]);
    let place = move || {
        (
            across(),
            select(vec![-128, -33, -16, -1, 0, 32, 64]),
            across(),
        )
    };
    prop_oneof![
        12 => (0..3usize, prop::option::weighted(0.7, any_viewer())).prop_map(|(index, it)| Action::Look(index, it)),
        6 => (-40.0..40.0).prop_map(Action::Nudge),
        40 => (1..12usize, select(vec![0, 1, 7, 60, 1000]), prop::bool::weighted(0.3))
            .prop_map(|(count, jobs, is_hurried)| Action::Frames { count, jobs, is_hurried }),
        12 => (place(), 0..3u16).prop_map(|(at, block)| Action::Place(at.into(), block)),
        2 => (place(), 0..3u16).prop_map(|(at, block)| Action::Fill(at.into(), block)),
        1 => Just(Action::Undo),
        3 => Just(Action::Flush),
        2 => (0..4usize).prop_map(Action::Break),
        3 => Just(Action::Mend),
    ]
}

/// What the mesher would make of a chunk now.
fn fresh_samples(scene: &Scene, key: ChunkKey) -> Vec<BlockId> {
    sample(|voxel| {
        let chunk = scene
            .world
            .copy_of_chunk(key.offset(voxel.map(|c| c.div_euclid(32))));
        chunk
            .expect("the chunks around a leaf are loaded")
            .get(BlockPos::from(voxel).in_chunk())
    })
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_picture_stays_sound_then_is_exact_and_then_nothing_is_left(
        actions in prop::collection::vec(any_action(), 0..80),
        max_requests in select(vec![1, 6, 100_000, 100_000, 100_000]),
        max_chunks_in_view in select(vec![0, 60, 100_000, 100_000, 100_000]),
        hysteresis in select(vec![0.0, 32.0]),
        (is_deep, skips_air, may_break, has_anchor) in any::<(bool, bool, bool, bool)>(),
    ) {
        let mut options = stepped();
        options.hysteresis = hysteresis;
        options.max_requests = max_requests;
        options.max_chunks_in_view = max_chunks_in_view;
        let (mut scene, mut screen) = (Scene::new(options), Screen::default());
        let probe = scene.probe.clone();
        probe.is_deep.store(is_deep, SeqCst);
        probe.skips_air.store(skips_air, SeqCst);
        let switches = [&probe.break_regions, &probe.break_chunks, &probe.break_reads, &probe.break_meshes];
        // The last one never moves, so the ground around it is always in view.
        let mut seats = [None, None, None, has_anchor.then(|| viewer(0.0, 0.0, 200.0).with_detail_distance(0.0).unwrap())];
        let keeps_ground = has_anchor && !skips_air && max_chunks_in_view > 60;
        let (mut may_crack, mut covered) = (false, Vec::new());
        for action in actions {
            match action {
                Action::Look(index, viewer) => seats[index] = viewer,
                Action::Nudge(by) => seats[0] = seats[0].map(|it| {
                    let [x, y, z] = it.position();
                    let moved = Viewer::new([x + by, y, z], it.view_distance()).unwrap();
                    moved.with_detail_distance(it.detail_distance()).unwrap()
                }),
                Action::Frames { count, jobs, is_hurried } => for _ in 0..count {
                    let viewers: Vec<_> = seats.into_iter().flatten().collect();
                    let budget = if is_hurried { Budget::new(Duration::ZERO, 0) } else { Budget::UNLIMITED };
                    let groups = scene.frame(&viewers, budget, jobs);
                    if keeps_ground && !may_crack && !groups.is_empty() {
                        let drawn = scene.drawn();
                        let now: Vec<_> = columns(128).filter(|&(x, z)| !covering(&drawn, x, z).is_empty()).collect();
                        prop_assert!(covered.iter().all(|column| now.contains(column)), "ground was lost");
                        covered = now;
                    }
                    if !may_crack {
                        screen.apply(groups);
                    }
                },
                Action::Place(at, block) => _ = scene.world.set_block(at.into(), BlockId::new(block)),
                Action::Fill(at, block) => {
                    let blocks = BlockBox::new(at.into(), at.map(|c| c + 33).into());
                    _ = scene.world.edit(Edit::Box { blocks, block: BlockId::new(block) });
                }
                Action::Undo => _ = scene.world.edit(Edit::Undo),
                Action::Flush => _ = scene.world.flush(),
                Action::Break(index) => {
                    switches[index].store(may_break, SeqCst);
                    // A leaf that cannot be meshed holds up no swap.
                    may_crack |= may_break && index == 3;
                }
                Action::Mend => {
                    switches.iter().for_each(|switch| switch.store(false, SeqCst));
                    scene.world.retry_failed();
                }
            }
        }

        switches.iter().for_each(|switch| switch.store(false, SeqCst));
        let viewers: Vec<_> = seats.into_iter().flatten().collect();
        for _ in 0..2 {
            scene.world.retry_failed();
            let groups = scene.complete(&viewers);
            if !may_crack {
                screen.apply(groups);
            }
        }
        let mut meshes = 0;
        for key in scene.world.chunks_in_view() {
            let fresh = Some(fresh_samples(&scene, key)).filter(|blocks| !(skips_air && is_faceless(blocks)));
            prop_assert!(scene.screen.get(&key).map(|mesh| &mesh.blocks) == fresh.as_ref(), "{} is stale", key);
            meshes += usize::from(fresh.is_some());
        }
        prop_assert_eq!((scene.screen.len(), scene.world.stats().missing), (meshes, 0));
        let seams = scene.screen.iter().map(|(&key, mesh)| (key, mesh.seams));
        let screen = Screen(seams.collect());
        screen.0.keys().for_each(|&key| screen.check(key));

        prop_assert_eq!(scene.world.flush(), Ok(()));
        // The first has the views that were cached on the way, and the second has none.
        for _ in 0..2 {
            let mut reopened = Scene::with_probe(stepped(), probe.clone());
            reopened.complete(&viewers);
            let around = |key: ChunkKey| Neighbourhood::OFFSETS.map(|offset| key.offset(offset));
            let mut keys = scene.resident();
            keys.extend(scene.world.chunks_in_view().flat_map(around));
            for key in keys {
                let chunk = scene.world.copy_of_chunk(key).unwrap();
                prop_assert!(reopened.world.copy_of_chunk(key).is_none_or(|fresh| fresh == chunk), "{} is stale", key);
            }
            drop(reopened);
            probe.views.lock().unwrap().clear();
        }
        scene.complete(&[]);
        let stats = scene.world.stats();
        prop_assert_eq!([scene.screen.len(), stats.in_view, stats.resident, stats.resident_bytes, stats.overhead_bytes], [0; 5]);
    }
}

#[test]
fn a_wall_stays_until_the_chunk_beside_it_has_left_the_view() {
    let mut options = stepped();
    options.hysteresis = 0.0;
    // The plan's steps then come one at a time, with meshes between them.
    options.max_requests = 1;
    options.max_chunks_in_view = 60;
    let (mut scene, mut screen) = (Scene::new(options), Screen::default());
    let viewers = [(106.76, 150.0, 20.0), (-20.94, 500.0, 90.0)].map(|(z, view, detail)| {
        let viewer = Viewer::new([0.0, 0.0, z], view).unwrap();
        viewer.with_detail_distance(detail).unwrap()
    });
    screen.apply(scene.frame(&viewers[..1], Budget::UNLIMITED, 0));
    screen.apply(scene.complete(&viewers));
}
