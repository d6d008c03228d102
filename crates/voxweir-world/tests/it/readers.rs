//! What other threads read of a world, and what they do to it.

use proptest::prelude::*;
use voxweir_rewind::TimePoint;
use voxweir_voxel::{BlockBox, BlockId, BlockPos, ChunkKey, Face, Sweep, SweepCast};
use voxweir_world::{Budget, Edit, Event};

use crate::fixture::*;

/// One block in each of some chunks of stone and of air.
fn probes() -> Vec<BlockPos> {
    (0..12)
        .map(|i| BlockPos::new(i / 2 * 64, i % 2 - 1, 0))
        .collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_reader_sees_at_each_time_point_what_the_world_knew_then(
        frames in prop::collection::vec((0..6, 0..30_usize, 0..3_u16, 0..12_usize, any::<bool>()), 1..60),
        joins_at in 0..20_usize,
    ) {
        let (mut scene, probes) = (Scene::new(stepped()), probes());
        let (mut reader, mut known) = (None, Vec::new());
        for (frame, &(place, edited, block, jobs, saves)) in frames.iter().enumerate() {
            if frame == joins_at {
                reader = Some(scene.world.reader());
            }
            if let Some(&position) = probes.get(edited) {
                scene.world.set_block(position, BlockId::new(block)).unwrap();
            }
            if saves {
                scene.world.save();
            }
            let x = f64::from((place / 4 + frame as i32 / 12) * 64);
            scene.frame(&[viewer(x, 0.0, 40.0).without_meshes()], Budget::UNLIMITED, jobs * 3);
            let time = TimePoint::new(frame as u64);
            scene.world.commit(time).unwrap();
            let blocks: Vec<_> = probes.iter().map(|&at| scene.world.block(at)).collect();
            known.extend(reader.is_some().then_some((time, blocks)));
        }
        for (time, blocks) in known {
            let reader = reader.as_mut().unwrap();
            reader.subscriber().pull(time).unwrap();
            let read: Vec<_> = probes.iter().map(|&at| reader.block(at)).collect();
            prop_assert_eq!(read, blocks);
        }
    }
}

#[test]
fn a_commit_holds_what_changed_and_nothing_once_the_readers_are_gone() {
    let (mut scene, viewers) = (Scene::new(stepped()), [viewer(0.0, 0.0, 200.0)]);
    scene.complete(&viewers);
    assert_eq!(scene.world.commit(0.into()), Ok(0));
    let reader = scene.world.reader();
    assert_eq!(reader.block(BlockPos::new(0, 99, 0)), None);
    assert_eq!(scene.world.commit(1.into()), Ok(scene.resident().len()));
    scene.complete(&viewers);
    assert_eq!(scene.world.commit(2.into()), Ok(0));
    assert!(scene.world.commit(2.into()).is_err());

    let below = BlockPos::new(0, -9, 0);
    scene.world.set_block(below, BRICK).unwrap();
    assert_eq!(scene.world.commit(3.into()), Ok(1));
    drop(reader);
    scene.world.set_block(below, STONE).unwrap();
    assert_eq!(scene.world.commit(4.into()), Ok(0));
}

#[test]
fn a_box_lands_on_loaded_ground_and_stops_above_the_rest() {
    let mut scene = Scene::new(stepped());
    let fall = Sweep::new([0.0, 50.0, 0.0], [1.0, 51.0, 1.0], [0.0, -100.0, 0.0]).unwrap();
    let cast = |scene: &Scene| scene.world.cast_sweep(fall, |block| !block.is_air());
    assert_eq!(cast(&scene), SweepCast::Unknown(BlockPos::new(0, -1, 0)));
    scene.complete(&[viewer(0.0, 0.0, 20.0)]);
    assert!(
        matches!(cast(&scene), SweepCast::Hit(hit) if (hit.fraction, hit.face) == (0.5, Face::PosY))
    );
}

#[test]
fn undo_and_redo_pass_over_an_unrecorded_edit() {
    let (inside, outside) = (BlockPos::new(0, -1, 0), BlockPos::new(31, -1, 0));
    // A change to few of a chunk's voxels and one to many are recorded differently.
    for corner in [BlockPos::new(2, -2, 2), BlockPos::new(20, -20, 20)] {
        let (mut scene, viewers) = (Scene::new(stepped()), [viewer(0.0, 0.0, 20.0)]);
        scene.complete(&viewers);
        let (blocks, block) = (BlockBox::new(inside, corner), BRICK);
        scene.world.edit(Edit::Box { blocks, block }).unwrap();
        let undo_bytes = scene.world.stats().undo_bytes;
        let dig = |position| Edit::Set {
            position,
            block: BlockId::AIR,
        };
        scene.world.edit_unrecorded(dig(outside)).unwrap();
        assert_eq!(scene.world.stats().undo_bytes, undo_bytes);

        let both = |scene: &Scene| [inside, outside].map(|at| scene.world.block(at).unwrap());
        scene.edit(&viewers, Edit::Undo).unwrap();
        assert_eq!(both(&scene), [STONE, BlockId::AIR]);
        scene.world.edit_unrecorded(dig(inside)).unwrap();
        scene.edit(&viewers, Edit::Redo).unwrap();
        assert_eq!(both(&scene), [BRICK, BlockId::AIR]);
    }
}

#[test]
fn a_large_edit_is_no_unload_and_makes_no_ground_unknown() {
    let model = (-90..90).flat_map(|x| [-70, 0, 70].map(|z| (BlockPos::new(x, -1, z), BRICK)));
    let (model, offset) = (std::sync::Arc::new(model.collect()), [0; 3]);
    let (centre, radius, block) = (BlockPos::new(0, 20, 0), 70, BRICK);
    let edits = [
        Edit::Sphere {
            centre,
            radius,
            block,
        },
        Edit::Stamp { model, offset },
    ];
    for edit in edits {
        let (mut scene, viewers) = (
            Scene::new(stepped()),
            [viewer(0.0, 0.0, 200.0).without_meshes()],
        );
        scene.complete(&viewers);
        let (mut reader, mut events) = (scene.world.reader(), scene.world.event_reader());
        let (keys, ground) = (scene.resident(), BlockPos::new(63, -1, 63));
        assert!(edit.chunks().unwrap().len() > 8);
        scene.world.edit(edit).unwrap();
        let mut time = 0;
        while scene.world.stats().pending > 0 {
            time += 1;
            scene.world.commit(time.into()).unwrap();
            reader.subscriber().pull(time.into()).unwrap();
            let view = reader.subscriber().view();
            assert!(
                keys.iter()
                    .all(|key| view.get(key).is_some_and(|it| it.get().is_some()))
            );
            for (at, expected) in [(ground, STONE), (BlockPos::new(-40, -1, 0), BRICK)] {
                let chunk = reader.chunk(ChunkKey::containing(at, 0)).unwrap();
                let read = [
                    scene.world.block(at),
                    reader.block(at),
                    Some(chunk.get(at.in_chunk())),
                ];
                assert_eq!(read, [Some(expected); 3]);
            }
            scene.frame(&viewers, Budget::new(std::time::Duration::ZERO, 0), 4);
        }
        assert!(time > 8, "the edit was spread over frames");
        let events = scene.world.events(&mut events);
        assert!(
            !events
                .iter()
                .any(|it| matches!(it, Event::ChunkUnloaded(_)))
        );
    }
}

#[test]
fn a_block_built_in_the_sky_stays_known_if_it_is_saved_before_it_is_planned() {
    for viewer in [
        viewer(0.0, 0.0, 200.0),
        viewer(0.0, 0.0, 200.0).without_meshes(),
    ] {
        let mut scene = Scene::new(stepped());
        scene.complete(&[viewer]);
        let mut events = scene.world.event_reader();
        for (jobs, x) in (1..4).zip([0, 32, -32]) {
            let at = BlockPos::new(x, 70, 0);
            scene.world.set_block(at, BRICK).unwrap();
            for _ in 0..30 {
                scene.world.save();
                scene.frame(&[viewer], Budget::UNLIMITED, jobs);
                assert_eq!(scene.world.block(at), Some(BRICK));
            }
        }
        let far = BlockPos::new(5000, 70, 0);
        scene.world.set_block(far, BRICK).unwrap();
        scene.world.flush().unwrap();
        scene.complete(&[viewer]);
        let unloaded = |event| match event {
            Event::ChunkUnloaded(key) => Some(key),
            _ => None,
        };
        let events = scene.world.events(&mut events).into_iter();
        assert_eq!(
            Vec::from_iter(events.filter_map(unloaded)),
            [ChunkKey::containing(far, 0)]
        );
    }
}
