//! Base worlds that are slow, fail, say "not yet", name their own blocks or have no coarse form.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use voxweir_voxel::*;
use voxweir_world::{ChunkStage, Edit, StreamError, Threads, Viewer};

use crate::archive::*;
use crate::fixture::{Probe, stepped, viewer};

const GROUND: BlockPos = BlockPos::new(5, -27, 5);

fn stepped_site(controls: &Arc<Controls>) -> Site {
    Site::new(controls, &Arc::default(), stepped())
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

fn assert_shows(site: &Site, name_at: impl Fn(BlockPos) -> &'static str) {
    assert!((1..=3).all(|level| site.screen.keys().any(|key| key.level() == level)));
    for (&key, mesh) in &site.screen {
        let chunk = site.world.copy_of_chunk(key).unwrap();
        for voxel in VoxelPos::all().step_by(37) {
            let expected = summary(key.block_at(voxel), key.level(), &name_at);
            assert_eq!(
                site.name_of(chunk.get(voxel)),
                expected,
                "{voxel:?} of {key}"
            );
        }
        let diagonal = (0..32).map(|i| site.name_of(chunk.get(VoxelPos::new(i, i, i))));
        assert!(diagonal.eq(&mesh.names), "{key} is stale");
    }
}

#[test]
fn levels_are_built_from_full_detail_and_follow_its_edits() {
    let controls = Arc::new(Controls::default());
    let mut site = stepped_site(&controls);
    site.complete(&from_afar());
    let name_at = |at| controls.name_at(at).unwrap_or("air");
    assert_shows(&site, name_at);

    let pit = BlockBox::new([-90, -32, -70].into(), [50, -1, -20].into());
    let tower = BlockBox::new([60, -9, 60].into(), [77, 90, 71].into());
    for (blocks, block) in [(pit, BlockId::AIR), (tower, site.brick)] {
        site.world.edit(Edit::Box { blocks, block }).unwrap();
    }
    site.complete(&from_afar());
    assert!(site.screen.keys().any(|key| key.coords()[1] == 0));
    assert_shows(&site, |at| match at {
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
        let mut site = Site::new(&controls, &probe, stepped());
        site.complete(&from_afar());
        assert_shows(&site, |at| controls.name_at(at).unwrap_or("air"));
        let water = site.world.blocks().find("water").unwrap();
        assert_eq!(site.world.blocks().opacity(water), Opacity::Translucent);
        controls.chunks_asked.load(SeqCst)
    };
    assert!(chunks_read() >= 64);
    assert_eq!(chunks_read(), 0);
    controls.revision.store(3, SeqCst);
    assert!((32..64).contains(&chunks_read()));
}

#[test]
fn named_blocks_and_attachments_reach_the_mesher_and_the_storage() {
    let (controls, probe) = (Arc::new(Controls::like_a_generator()), Arc::default());
    let mut site = Site::new(&controls, &probe, stepped());
    let viewers = [viewer(0.0, 0.0, 400.0).with_detail_distance(20.0).unwrap()];
    site.complete(&viewers);
    assert_eq!(site.name_of(site.world.block(GROUND).unwrap()), "slate");

    let key = ChunkKey::containing(GROUND, 0);
    for key in [key, key.offset([3, 0, 3])] {
        let (blocks, block) = (key.bounds(), site.brick);
        site.world.edit(Edit::Box { blocks, block }).unwrap();
    }
    site.complete(&viewers);
    assert_eq!(site.screen[&key].names, ["brick"; 32]);
    assert!(site.screen.keys().any(|key| key.level() > 0));
    for (&key, mesh) in &site.screen {
        assert_eq!(mesh.attachment, biome(key));
    }
    site.world.flush().unwrap();
    let stored = probe.stored.lock().unwrap().read(key).unwrap().unwrap();
    assert_eq!(stored.attachment(), Some(&biome(key)[..]));
}

#[test]
fn what_the_base_has_not_answered_is_unknown_and_is_asked_for_less_and_less() {
    for controls in [Controls::default(), Controls::like_a_generator()].map(Arc::new) {
        controls.says_not_yet.store(true, SeqCst);
        let mut site = stepped_site(&controls);
        let viewers = [viewer(0.0, 0.0, 400.0).with_detail_distance(20.0).unwrap()];
        let dug = GROUND.offset([100, 0, 100]);
        site.world.set_block(dug, site.brick).unwrap();
        (0..40).for_each(|_| site.frame(&viewers));
        let (stats, asked) = (site.world.stats(), controls.chunks_asked.load(SeqCst));
        assert_eq!(
            (stats.is_complete, stats.failed, stats.pending),
            (false, 0, 1)
        );
        assert_eq!((site.world.block(GROUND), site.screen.len()), (None, 0));
        assert_eq!(site.world.stage_at(GROUND).1, ChunkStage::AwaitingBase);
        assert_eq!(site.world.pop_error(), None);
        (0..32).for_each(|_| site.frame(&viewers));
        assert!((1..=asked / 2).contains(&(controls.chunks_asked.load(SeqCst) - asked)));

        controls.says_not_yet.store(false, SeqCst);
        site.complete(&viewers);
        site.world.flush().unwrap();
        assert!(site.world.block(GROUND).is_some() && site.screen.len() > 10);

        // A coarse chunk that is being made again also needs the base.
        let far = ChunkKey::containing(dug, 1);
        let before = site.world.copy_of_chunk(far).unwrap();
        site.world.load_area(far.bounds()).unwrap();
        site.complete(&viewers);
        controls.says_not_yet.store(true, SeqCst);
        let (blocks, block) = (far.bounds().intersection(land()).unwrap(), site.brick);
        site.world.edit(Edit::Box { blocks, block }).unwrap();
        (0..10).for_each(|_| site.frame(&viewers));
        controls.says_not_yet.store(false, SeqCst);
        site.complete(&viewers);
        assert_ne!(site.world.copy_of_chunk(far).unwrap(), before);
    }
}

#[test]
fn a_flush_waits_for_an_answer_only_so_long_and_keeps_the_edit() {
    for threads in [Threads::Stepped, Threads::Workers(1)] {
        let (controls, mut options) = (Arc::new(Controls::default()), stepped());
        (options.threads, options.base_patience) = (threads, Duration::ZERO);
        controls.says_not_yet.store(true, SeqCst);
        let mut site = Site::new(&controls, &Arc::default(), options);
        site.world.set_block(GROUND, site.brick).unwrap();
        let cause = site.world.flush().unwrap_err().cause.unwrap();
        assert!(matches!(cause.downcast_ref(), Some(BaseError::NotYet)));

        controls.says_not_yet.store(false, SeqCst);
        site.world.flush().unwrap();
        site.complete(&[viewer(0.0, 0.0, 20.0)]);
        assert_eq!(site.world.block(GROUND), Some(site.brick));
    }
}

#[test]
fn a_failure_reaches_the_caller_typed_and_a_retry_mends_every_level() {
    let controls = Arc::new(Controls::default());
    controls.is_broken.store(true, SeqCst);
    let mut site = stepped_site(&controls);
    site.world.load_area(BlockBox::new(GROUND, GROUND)).unwrap();
    site.complete(&from_afar());
    assert_eq!(site.world.block(GROUND), None);
    let error = site.world.pop_error().unwrap();
    assert!(matches!(&error, StreamError::Generate { cause, .. } if cause == "no such file"));
    let typed = error.downcast_ref::<io::Error>().map(io::Error::kind);
    assert_eq!(typed, Some(io::ErrorKind::NotFound));

    controls.is_broken.store(false, SeqCst);
    site.world.retry_failed();
    site.complete(&from_afar());
    assert_shows(&site, |at| controls.name_at(at).unwrap_or("air"));
}

#[test]
fn an_edit_shows_while_the_base_holds_every_thread_that_it_can_get() {
    for controls in [Controls::default(), Controls::like_a_generator()].map(Arc::new) {
        let mut options = stepped();
        options.threads = Threads::Workers(2);
        let mut site = Site::new(&controls, &Arc::default(), options);
        site.complete(&[viewer(0.0, 0.0, 20.0)]);
        controls.set_blocking(true);
        let wider = [viewer(0.0, 0.0, 200.0)];
        site.run_until(&wider, |_| controls.blocked() == 2);

        // The first is beside chunks that wait for the base, and the second is in the air above them.
        for at in [[31, -1, 31], [31, 31, 31]].map(BlockPos::from) {
            site.world.set_block(at, site.brick).unwrap();
            site.run_until(&wider, |site| {
                let mesh = site.screen.get(&ChunkKey::containing(at, 0));
                mesh.is_some_and(|mesh| mesh.names[31] == "brick")
            });
        }
        assert_eq!(controls.blocked(), 2);
        controls.set_blocking(false);
        site.complete(&wider);
    }
}

#[test]
fn a_panic_on_the_streamer_or_the_planner_is_reported_and_edits_are_still_saved() {
    for is_in_planner in [false, true] {
        let (controls, probe) = (Arc::new(Controls::default()), Arc::new(Probe::default()));
        let mut options = stepped();
        options.threads = Threads::Workers(1);
        let mut site = Site::new(&controls, &probe, options);
        site.complete(&[viewer(0.0, 0.0, 20.0)]);
        let switches = [
            &controls.panics_when_asked_of_regions,
            &controls.panics_when_asked_of_air,
        ];
        switches[usize::from(is_in_planner)].store(true, SeqCst);
        let error = loop {
            site.frame(&[viewer(0.0, 0.0, 100.0)]);
            match site.world.pop_error() {
                Some(error) => break error,
                None => site.world.wait(Duration::from_secs(1)),
            }
        };
        assert!(matches!(error, StreamError::Plan { cause, .. } if cause.ends_with("today")));
        switches[1].store(false, SeqCst);

        site.world.set_block(GROUND, site.brick).unwrap();
        site.world.flush().unwrap();
        assert_eq!(probe.writes.load(SeqCst), 1);
        // With no streamer, a chunk that is not loaded never will be, and a flush does not wait for it.
        (site
            .world
            .set_block(GROUND.offset([100, 0, 100]), site.brick))
        .unwrap();
        assert_eq!(site.world.shutdown().is_ok(), is_in_planner);
    }
}
