//! Base worlds that are slow, fail, say "not yet", name their own blocks or have no coarse form.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use voxweir_voxel::*;
use voxweir_world::{Budget, ChunkStage, Edit, NoMesher, StreamError, Threads, Viewer, World};

use crate::archive::*;
use crate::fixture::{Probe, stepped, viewer};

const GROUND: BlockPos = BlockPos::new(5, -27, 5);

fn stepped_survey(controls: &Arc<Controls>) -> Survey {
    Survey::new(controls, &Arc::default(), stepped())
}

/// It sees all the land, at levels 1 to 3.
fn from_afar() -> [Viewer; 1] {
    let viewer = Viewer::new([-170.0, 0.0, -140.0], 2000.0).unwrap();
    [viewer.with_detail_distance(40.0).unwrap()]
}

/// The block that stands for a cube: of its eight halves, the last of the most opaque, counting along x,
/// then z, then y.
fn summary(at: BlockPos, level: u8, name_at: &impl Fn(BlockPos) -> &'static str) -> &'static str {
    let Some(finer) = level.checked_sub(1) else {
        return name_at(at);
    };
    let half = |i: i32| at.offset([i & 1, i >> 2, i >> 1 & 1].map(|c| c << finer));
    let rank = |name: &&str| {
        ["air", "water"]
            .iter()
            .position(|it| it == name)
            .unwrap_or(2)
    };
    let halves = (0..8).map(|i| summary(half(i), finer, name_at));
    halves.max_by_key(rank).unwrap()
}

fn assert_shows(survey: &Survey, name_at: impl Fn(BlockPos) -> &'static str) {
    assert!((1..=3).all(|level| survey.screen.keys().any(|key| key.level() == level)));
    for (&key, mesh) in &survey.screen {
        let chunk = survey.world.copy_of_chunk(key).unwrap();
        for voxel in VoxelPos::all().step_by(37) {
            let expected = summary(key.block_at(voxel), key.level(), &name_at);
            assert_eq!(
                survey.name_of(chunk.get(voxel)),
                expected,
                "{voxel:?} of {key}"
            );
        }
        let diagonal = (0..32).map(|i| survey.name_of(chunk.get(VoxelPos::new(i, i, i))));
        assert!(diagonal.eq(&mesh.names), "{key} is stale");
    }
}

#[test]
fn levels_are_built_from_full_detail_and_follow_its_edits() {
    let controls = Arc::new(Controls::default());
    let mut survey = stepped_survey(&controls);
    survey.complete(&from_afar());
    let name_at = |at| controls.name_at(at).unwrap_or("air");
    assert_shows(&survey, name_at);

    let pit = BlockBox::new([-90, -32, -70].into(), [50, -1, -20].into());
    let tower = BlockBox::new([60, -9, 60].into(), [77, 90, 71].into());
    for (blocks, block) in [(pit, BlockId::AIR), (tower, survey.brick)] {
        survey.world.edit(Edit::Box { blocks, block }).unwrap();
    }
    survey.complete(&from_afar());
    assert!(survey.screen.keys().any(|key| key.coords()[1] == 0));
    assert_shows(&survey, |at| match at {
        _ if tower.contains(at) => "brick",
        _ if pit.contains(at) => "air",
        _ => name_at(at),
    });
}

#[test]
fn built_levels_are_cached_with_their_blocks_until_the_bases_stamp_changes() {
    let (controls, probe) = (Arc::new(Controls::default()), Arc::new(Probe::default()));
    let chunks_read = || {
        controls.chunks_asked.store(0, SeqCst);
        let mut survey = Survey::new(&controls, &probe, stepped());
        survey.complete(&from_afar());
        assert_shows(&survey, |at| controls.name_at(at).unwrap_or("air"));
        let water = survey.world.blocks().find("water").unwrap();
        assert_eq!(survey.world.blocks().opacity(water), Opacity::Translucent);
        controls.chunks_asked.load(SeqCst)
    };
    assert!(chunks_read() >= 64);
    assert_eq!(chunks_read(), 0);
    controls.revision.store(3, SeqCst);
    assert!((32..64).contains(&chunks_read()));
}

#[test]
fn caching_levels_keeps_nothing_of_the_finer_ones_and_an_edit_reads_only_the_chunks_beside_it() {
    let (controls, probe) = (Arc::new(Controls::default()), Arc::new(Probe::default()));
    let open = || {
        let mut survey = Survey::new(&controls, &probe, stepped());
        survey.complete(&from_afar());
        survey
    };
    let mut survey = open();
    let overhead = survey.world.stats().overhead_bytes;

    controls.chunks_asked.store(0, SeqCst);
    let (blocks, block) = (
        BlockBox::new([96, -9, 96].into(), [111, -1, 111].into()),
        survey.brick,
    );
    survey.world.edit(Edit::Box { blocks, block }).unwrap();
    survey.complete(&from_afar());
    assert_shows(&survey, |at| match blocks.contains(at) {
        true => "brick",
        false => controls.name_at(at).unwrap_or("air"),
    });
    assert_eq!(controls.chunks_asked.load(SeqCst), 4);
    drop(survey);
    assert!(overhead < 2 * open().world.stats().overhead_bytes);
}

#[test]
fn levels_that_were_made_for_a_view_that_never_finished_are_not_cached_without_a_later_edit() {
    let (controls, probe) = (Arc::new(Controls::default()), Arc::new(Probe::default()));
    *controls.late_chunk.lock().unwrap() = Some(ChunkKey::new(0, [3, -1, 3]));
    let mut survey = Survey::new(&controls, &probe, stepped());
    let blocks = BlockBox::new([0, -9, 0].into(), [15, -1, 15].into());
    let area = survey.world.load_area_at_level(blocks, 2).unwrap();
    (0..20).for_each(|_| survey.frame(&[]));
    survey.world.release_area(area);
    (0..20).for_each(|_| survey.frame(&[]));
    let block = survey.brick;
    survey.world.edit(Edit::Box { blocks, block }).unwrap();
    (0..20).for_each(|_| survey.frame(&[]));
    survey.world.shutdown().unwrap();
    assert!(!probe.views.lock().unwrap().is_empty());

    *controls.late_chunk.lock().unwrap() = None;
    let mut survey = Survey::new(&controls, &probe, stepped());
    let area = survey.world.load_area_at_level(blocks, 1).unwrap();
    survey.run_until(&[], |it| it.world.is_area_ready(area));
    let chunk = survey.world.chunk(ChunkKey::new(1, [0, -1, 0])).unwrap();
    assert_eq!(survey.name_of(chunk.get(VoxelPos::new(0, 31, 0))), "brick");
}

/// Air, but for a row of chunks that all fail.
struct Rift;

impl BaseWorld for Rift {
    type Region = ();

    fn known_top(&self) -> i32 {
        64
    }

    fn load_region(&self, _: ChunkKey, _: &dyn BlockNames) -> Result<(), BaseError> {
        Ok(())
    }

    fn load_chunk(&self, key: ChunkKey, (): &(), _: &dyn BlockNames) -> Result<Chunk, BaseError> {
        match key.coords() {
            [_, 0, 0] => Err(BaseError::failed("it is damaged")),
            _ => Ok(Chunk::AIR),
        }
    }
}

#[test]
fn light_that_failures_hold_up_is_not_awaited_however_many_chunks_ask_for_it() {
    let mut world = World::new(Rift, NoMesher, BlockRegistry::new(), stepped()).unwrap();
    let mut is_awaited = || {
        drop(world.update(&[], Budget::UNLIMITED));
        while world.step() {}
        assert!((0..70).all(|x| world.light([32 * x, 0, 0].into()).is_none()));
        world.is_light_awaited()
    };
    assert!(is_awaited());
    assert!((0..20).any(|_| !is_awaited()));
}

#[test]
fn a_failed_chunk_keeps_only_the_levels_above_it_out_of_the_cache() {
    let (controls, probe) = (Arc::new(Controls::default()), Arc::new(Probe::default()));
    let broken = ChunkKey::new(0, [-3, -1, -3]);
    let reads_and_failures = |broken: Option<ChunkKey>| {
        *controls.broken_chunk.lock().unwrap() = broken;
        controls.chunks_asked.store(0, SeqCst);
        let mut survey = Survey::new(&controls, &probe, stepped());
        survey.complete(&from_afar());
        let is_lost = |at| broken.is_some_and(|it| it.bounds().contains(at));
        assert_shows(&survey, |at| {
            (controls.name_at(at).filter(|_| !is_lost(at))).unwrap_or("air")
        });
        let failures = std::iter::from_fn(|| survey.world.pop_error()).count();
        (controls.chunks_asked.load(SeqCst), failures)
    };
    assert!(matches!(reads_and_failures(Some(broken)), (64.., 1)));
    assert!(matches!(reads_and_failures(Some(broken)), (1..=16, 1)));
    assert!(matches!(reads_and_failures(None), (1..=16, 0)));
    assert_eq!(reads_and_failures(None), (0, 0));
}

#[test]
fn named_blocks_and_attachments_reach_the_mesher_and_the_storage() {
    let (controls, probe) = (Arc::new(Controls::like_a_generator()), Arc::default());
    let mut survey = Survey::new(&controls, &probe, stepped());
    let viewers = [viewer(0.0, 0.0, 400.0).with_detail_distance(20.0).unwrap()];
    survey.complete(&viewers);
    assert_eq!(survey.name_of(survey.world.block(GROUND).unwrap()), "slate");

    let key = ChunkKey::containing(GROUND, 0);
    for key in [key, key.offset([3, 0, 3])] {
        let (blocks, block) = (key.bounds(), survey.brick);
        survey.world.edit(Edit::Box { blocks, block }).unwrap();
    }
    survey.complete(&viewers);
    assert_eq!(survey.screen[&key].names, ["brick"; 32]);
    assert!(survey.screen.keys().any(|key| key.level() > 0));
    for (&key, mesh) in &survey.screen {
        assert_eq!(mesh.attachment, biome(key));
    }
    survey.world.flush().unwrap();
    let stored = probe.stored.lock().unwrap().read(key).unwrap().unwrap();
    assert_eq!(stored.attachment(), Some(&biome(key)[..]));
}

#[test]
fn what_the_base_has_not_answered_is_unknown_and_is_asked_for_less_and_less() {
    for controls in [Controls::default(), Controls::like_a_generator()].map(Arc::new) {
        controls.says_not_yet.store(true, SeqCst);
        let mut survey = stepped_survey(&controls);
        let viewers = [viewer(0.0, 0.0, 400.0).with_detail_distance(20.0).unwrap()];
        let dug = GROUND.offset([100, 0, 100]);
        survey.world.set_block(dug, survey.brick).unwrap();
        (0..40).for_each(|_| survey.frame(&viewers));
        let (stats, asked) = (survey.world.stats(), controls.chunks_asked.load(SeqCst));
        assert_eq!(
            (stats.is_complete, stats.failed, stats.pending),
            (false, 0, 1)
        );
        assert_eq!((survey.world.block(GROUND), survey.screen.len()), (None, 0));
        assert_eq!(survey.world.stage_at(GROUND).1, ChunkStage::AwaitingBase);
        assert_eq!(survey.world.pop_error(), None);
        (0..32).for_each(|_| survey.frame(&viewers));
        assert!((1..=asked / 2).contains(&(controls.chunks_asked.load(SeqCst) - asked)));

        controls.says_not_yet.store(false, SeqCst);
        survey.complete(&viewers);
        survey.world.flush().unwrap();
        assert!(survey.world.block(GROUND).is_some() && survey.screen.len() > 10);

        // A coarse chunk that is being made again also needs the base.
        let far = ChunkKey::containing(dug, 1);
        let before = survey.world.copy_of_chunk(far).unwrap();
        survey.world.load_area(far.bounds()).unwrap();
        survey.complete(&viewers);
        controls.says_not_yet.store(true, SeqCst);
        let (blocks, block) = (far.bounds().intersection(land()).unwrap(), survey.brick);
        survey.world.edit(Edit::Box { blocks, block }).unwrap();
        (0..10).for_each(|_| survey.frame(&viewers));
        controls.says_not_yet.store(false, SeqCst);
        survey.complete(&viewers);
        assert_ne!(survey.world.copy_of_chunk(far).unwrap(), before);
    }
}

#[test]
fn a_flush_waits_for_an_answer_only_so_long_and_keeps_the_edit() {
    for threads in [Threads::Stepped, Threads::Workers(1)] {
        let (controls, mut options) = (Arc::new(Controls::default()), stepped());
        (options.threads, options.base_patience) = (threads, Duration::ZERO);
        controls.says_not_yet.store(true, SeqCst);
        let mut survey = Survey::new(&controls, &Arc::default(), options);
        survey.world.set_block(GROUND, survey.brick).unwrap();
        let elsewhere = GROUND.offset([64, 0, 64]);
        let area = survey
            .world
            .load_area(BlockBox::new(elsewhere, elsewhere))
            .unwrap();
        let cause = survey.world.flush().unwrap_err().cause.unwrap();
        survey.frame(&[]);
        assert_eq!(
            survey.world.stats().failed,
            1,
            "the area's chunk was given up too"
        );
        assert!(matches!(cause.downcast_ref(), Some(BaseError::NotYet)));

        controls.says_not_yet.store(false, SeqCst);
        survey.world.flush().unwrap();
        survey.complete(&[viewer(0.0, 0.0, 20.0)]);
        assert_eq!(survey.world.block(GROUND), Some(survey.brick));
        assert!(survey.world.is_area_ready(area));
    }
}

#[test]
fn a_shutdown_that_outlasts_the_patience_loses_nothing_while_the_base_keeps_answering() {
    let (controls, probe) = (Arc::new(Controls::default()), Arc::new(Probe::default()));
    controls.hesitates.store(true, SeqCst);
    let mut options = stepped();
    // One chunk at a time, each after three polls of 16 ms: three seconds in all.
    (options.max_unsaved_chunks, options.base_patience) = (1, Duration::from_secs(1));
    let mut survey = Survey::new(&controls, &probe, options);
    let (blocks, block) = (land(), survey.brick);
    survey.world.edit(Edit::Box { blocks, block }).unwrap();
    assert_eq!(survey.world.shutdown(), Ok(()));
    assert_eq!(probe.writes.load(SeqCst), 64);
}

#[test]
fn coarse_work_ends_when_its_view_has_gone_and_starts_afresh_when_that_returns() {
    for frames in [1, 2, 20] {
        let controls = Arc::new(Controls::default());
        controls.says_not_yet.store(true, SeqCst);
        let mut survey = stepped_survey(&controls);
        (0..frames).for_each(|_| survey.frame(&from_afar()));
        survey.run_until(&[], |survey| {
            let stats = survey.world.stats();
            stats.is_complete && stats.requests + stats.overhead_bytes == 0
        });
        controls.says_not_yet.store(false, SeqCst);
        survey.complete(&from_afar());
        assert_shows(&survey, |at| controls.name_at(at).unwrap_or("air"));
    }
}

#[test]
fn a_failure_reaches_the_caller_typed_and_a_retry_mends_every_level() {
    let controls = Arc::new(Controls::default());
    controls.is_broken.store(true, SeqCst);
    let mut survey = stepped_survey(&controls);
    survey
        .world
        .load_area(BlockBox::new(GROUND, GROUND))
        .unwrap();
    survey.complete(&from_afar());
    assert_eq!(survey.world.block(GROUND), None);
    let error = survey.world.pop_error().unwrap();
    assert!(matches!(&error, StreamError::Generate { cause, .. } if cause == "no such file"));
    let typed = error.downcast_ref::<io::Error>().map(io::Error::kind);
    assert_eq!(typed, Some(io::ErrorKind::NotFound));

    controls.is_broken.store(false, SeqCst);
    survey.world.retry_failed();
    survey.complete(&from_afar());
    assert_shows(&survey, |at| controls.name_at(at).unwrap_or("air"));
}

#[test]
fn an_edit_shows_while_the_base_holds_every_thread_that_it_can_get() {
    for controls in [Controls::default(), Controls::like_a_generator()].map(Arc::new) {
        let mut options = stepped();
        (options.threads, options.max_requests) = (Threads::Workers(2), 16);
        let mut survey = Survey::new(&controls, &Arc::default(), options);
        survey.complete(&[viewer(0.0, 0.0, 20.0)]);
        controls.set_blocking(true);
        let wider = [viewer(0.0, 0.0, 200.0)];
        survey.run_until(&wider, |_| controls.blocked() == 2);

        // These edits wait for more chunks than the workers have room for.
        for z in [-128, -96, 96] {
            let (blocks, block) = (
                BlockBox::new([-128, -9, z].into(), [127, -9, z].into()),
                survey.brick,
            );
            survey.world.edit(Edit::Box { blocks, block }).unwrap();
        }
        (0..5).for_each(|_| survey.frame(&wider));

        // The first is beside chunks that wait for the base, and the second is in the air above them.
        for at in [[31, -1, 31], [31, 31, 31]].map(BlockPos::from) {
            survey.world.set_block(at, survey.brick).unwrap();
            survey.run_until(&wider, |survey| {
                let mesh = survey.screen.get(&ChunkKey::containing(at, 0));
                mesh.is_some_and(|mesh| mesh.names[31] == "brick")
            });
        }
        assert_eq!(controls.blocked(), 2);
        controls.set_blocking(false);
        survey.complete(&wider);
    }
}

#[test]
fn a_panic_on_the_streamer_or_the_planner_is_reported_and_edits_are_still_saved() {
    for is_in_planner in [false, true] {
        let (controls, probe) = (Arc::new(Controls::default()), Arc::new(Probe::default()));
        let mut options = stepped();
        options.threads = Threads::Workers(1);
        let mut survey = Survey::new(&controls, &probe, options);
        survey.complete(&[viewer(0.0, 0.0, 20.0)]);
        let switches = [
            &controls.panics_when_asked_of_regions,
            &controls.panics_when_asked_of_air,
        ];
        switches[usize::from(is_in_planner)].store(true, SeqCst);
        let error = loop {
            survey.frame(&[viewer(0.0, 0.0, 100.0)]);
            match survey.world.pop_error() {
                Some(error) => break error,
                None => survey.world.wait(Duration::from_secs(1)),
            }
        };
        assert!(matches!(error, StreamError::Plan { cause, .. } if cause.ends_with("today")));
        switches[1].store(false, SeqCst);

        survey.world.set_block(GROUND, survey.brick).unwrap();
        survey.world.flush().unwrap();
        assert_eq!(probe.writes.load(SeqCst), 1);
        // With no streamer, a chunk that is not loaded never will be, and a flush does not wait for it.
        (survey
            .world
            .set_block(GROUND.offset([100, 0, 100]), survey.brick))
        .unwrap();
        assert_eq!(survey.world.shutdown().is_ok(), is_in_planner);
    }
}
