//! Coarse levels on real terrain, whose levels do not agree with one another.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use proptest::prelude::*;
use voxweir_mesh::GreedyMesher;
use voxweir_terrain::Terrain;
use voxweir_voxel::*;
use voxweir_world::{Budget, Edit, Viewer, World};

use crate::fixture::{BRICK, Probe, ProbedStorage, Samples, Scene, seeded, stepped};

type Land = World<Terrain, GreedyMesher>;
type Voxels = BTreeMap<ChunkKey, Chunk>;

/// A forest, with caves beneath it.
const MIDDLE: [i32; 2] = [0, -950];
const LEVELS: std::ops::RangeInclusive<u8> = 1..=5;

fn terrain() -> (Terrain, BlockRegistry) {
    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(0, &mut blocks).unwrap();
    blocks.register(Block::opaque("brick", [0; 3])).unwrap();
    (terrain, blocks)
}

fn open(storage: impl Storage) -> Land {
    let (terrain, blocks) = terrain();
    let mut options = stepped();
    options.hysteresis = 0.0;
    World::with_storage(terrain, GreedyMesher::new(), blocks, storage, options).unwrap()
}

fn near_middle([x, y, z]: [i32; 3]) -> BlockPos {
    let (x, z) = (MIDDLE[0] + x, MIDDLE[1] + z);
    BlockPos::new(x, terrain().0.surface_height(x, z) + y, z)
}

/// A viewer high above the middle, who sees only the ground there, and at this level.
fn looking_at(level: u8) -> [Viewer; 1] {
    let [x, y, z] = near_middle([0, 0, 0]).to_array().map(f64::from);
    let height = 1024.0 * f64::from(1 << level);
    let viewer = Viewer::new([x, y + height, z], height + 1.0).unwrap();
    [viewer.with_detail_distance(1400.0).unwrap()]
}

fn settle(land: &mut Land, viewers: &[Viewer]) {
    for _ in 0..10_000 {
        drop(land.update(viewers, Budget::UNLIMITED));
        while land.step() {}
        if land.stats().is_complete {
            return assert_eq!(land.pop_error(), None);
        }
    }
    panic!("the view never completed: {land:?}");
}

fn apply(land: &mut Land, viewers: &[Viewer], edit: &Edit) {
    while let Err(refused) = land.edit(edit.clone()) {
        assert!(refused.reason.is_temporary(), "{refused}");
        drop(land.update(viewers, Budget::UNLIMITED));
        (0..20).all(|_| land.step());
    }
}

/// The chunks around the middle at a level, with air for those that are known to be.
fn voxels(land: &mut Land, level: u8) -> Voxels {
    settle(land, &looking_at(level));
    let middle = ChunkKey::containing(near_middle([0, 0, 0]), level);
    let around = (0..27).map(|i| middle.offset([i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1]));
    let known: Voxels = around
        .filter_map(|key| Some((key, land.copy_of_chunk(key)?)))
        .collect();
    assert!(
        known.contains_key(&middle) && known.len() >= 18,
        "level {level}"
    );
    known
}

/// The voxels that differ from the generator's, each by its lowest block.
fn changes(voxels: &Voxels) -> Vec<(BlockPos, BlockId)> {
    let terrain = terrain().0;
    let mut changes = Vec::new();
    for (&key, chunk) in voxels {
        let base = terrain.generate(key, &terrain.generate_region(terrain.region_of(key)));
        let changed = VoxelPos::all().filter(|&voxel| chunk.get(voxel) != base.get(voxel));
        changes.extend(changed.map(|voxel| (key.block_at(voxel), chunk.get(voxel))));
    }
    changes
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let place = || (-40..40, -25..25, -40..40).prop_map(|at| near_middle(at.into()));
    let brick = terrain().1.find("brick").unwrap();
    let block =
        move || prop::sample::select(vec![BlockId::AIR, BlockId::AIR, brick, BlockId::new(1)]);
    prop_oneof![
        (place(), block()).prop_map(|(position, block)| Edit::Set { position, block }),
        (place(), place(), block()).prop_map(|(a, b, block)| Edit::Box {
            blocks: BlockBox::new(a, b),
            block
        }),
        (place(), 1..24u32, block()).prop_map(|(centre, radius, block)| Edit::Sphere {
            centre,
            radius,
            block
        }),
    ]
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn the_voxels_follow_the_blocks_whatever_their_history(
        edits in prop::collection::vec((any_edit(), any::<bool>()), 1..5),
        level in LEVELS,
    ) {
        // One world is watched while it is edited, with detours that are undone.
        let mut watched = open(MemoryStorage::default());
        let viewers = looking_at(level);
        settle(&mut watched, &viewers);
        let mut plain = open(MemoryStorage::default());
        for (edit, is_kept) in &edits {
            apply(&mut watched, &viewers, edit);
            if *is_kept {
                apply(&mut plain, &[], edit);
            } else {
                settle(&mut watched, &viewers);
                apply(&mut watched, &viewers, &Edit::Undo);
            }
        }
        settle(&mut plain, &[]);
        let (expected, found) = (voxels(&mut plain, level), voxels(&mut watched, level));
        prop_assert!(expected.iter().all(|(key, chunk)| found.get(key) == Some(chunk)));

        for _ in edits.iter().filter(|(_, is_kept)| *is_kept) {
            apply(&mut watched, &viewers, &Edit::Undo);
        }
        prop_assert_eq!(changes(&voxels(&mut watched, level)), []);
    }
}

#[test]
fn a_cleared_box_is_empty_at_every_level_and_the_land_around_it_is_as_it_was() {
    let [x, y, z] = near_middle([0, 0, 0]).to_array();
    let blocks = BlockBox::new(
        [x - 101, y - 59, z - 99].into(),
        [x + 97, y + 150, z + 103].into(),
    );
    let mut land = open(MemoryStorage::default());
    let block = BlockId::AIR;
    apply(&mut land, &[], &Edit::Box { blocks, block });
    for level in LEVELS {
        let voxels = voxels(&mut land, level);
        let margin = |by: i32| {
            let by = by << level;
            BlockBox::new(blocks.min().offset([-by; 3]), blocks.max().offset([by; 3]))
        };
        for (key, chunk) in &voxels {
            let mut left = chunk.non_air().map(|(voxel, _)| key.block_at(voxel));
            assert_eq!(
                left.find(|&at| margin(-1).contains(at)),
                None,
                "level {level}"
            );
        }
        let changes = changes(&voxels);
        let outside = changes.iter().find(|(at, _)| !margin(3).contains(*at));
        assert!(
            !changes.is_empty() && outside.is_none(),
            "{outside:?} at level {level}"
        );
    }
}

#[test]
fn a_torch_leaves_its_cell_to_the_ground_and_a_slab_fills_one() {
    let mut land = open(MemoryStorage::default());
    let [torch, slab] =
        [("a", Shape::torch()), ("b", Shape::slab(Face::NegY))].map(|(name, shape)| {
            land.register_block(Block::opaque(name, [9; 3]).with_shape(shape))
                .unwrap()
        });
    // Torches take the upper half of some cells in the rock.
    let [x, y, z] = near_middle([0, -20, 0]).to_array();
    let blocks = BlockBox::new([x, y | 1, z].into(), [x + 9, y | 1, z + 9].into());
    let rock = BlockBox::new(blocks.min().offset([0, -1, 0]), blocks.max());
    let (position, brick) = (
        near_middle([0, 30, 0]),
        land.blocks().find("brick").unwrap(),
    );
    apply(
        &mut land,
        &[],
        &Edit::Box {
            blocks: rock,
            block: brick,
        },
    );
    apply(
        &mut land,
        &[],
        &Edit::Box {
            blocks,
            block: torch,
        },
    );
    apply(
        &mut land,
        &[],
        &Edit::Set {
            position,
            block: slab,
        },
    );
    let shown = Vec::from_iter(changes(&voxels(&mut land, 1)).into_iter().map(|it| it.1));
    assert_eq!(
        [brick, slab, torch].map(|it| shown.contains(&it)),
        [true, true, false]
    );
}

#[test]
fn one_block_changes_at_most_a_voxel_or_two_of_each_level() {
    let brick = terrain().1.find("brick").unwrap();
    let mut land = open(MemoryStorage::default());
    let places = [
        [-20, 0, 3],
        [-9, 1, 17],
        [0, 5, 0],
        [11, 0, -14],
        [22, 30, 8],
    ];
    for (place, block) in places
        .into_iter()
        .zip([brick, BlockId::AIR].into_iter().cycle())
    {
        land.set_block(near_middle(place), block).unwrap();
    }
    for level in LEVELS {
        let changes = changes(&voxels(&mut land, level));
        assert!(
            (1..=2 * places.len()).contains(&changes.len()),
            "{changes:?}"
        );
    }
}

#[test]
fn coarse_chunks_that_a_storage_holds_are_not_believed() {
    let (mut storage, blocks) = (MemoryStorage::default(), terrain().1);
    let key = ChunkKey::containing(near_middle([0, 0, 0]), 2);
    storage.write(&[(key, &Chunk::AIR)], &blocks).unwrap();
    assert_eq!(changes(&voxels(&mut open(storage), 2)), []);
}

#[test]
fn no_coarse_chunk_is_made_or_stored_that_no_viewer_asks_for() {
    let mut scene = Scene::new(stepped());
    let blocks = BlockBox::new([-70; 3].into(), [70; 3].into());
    let block = BlockId::new(2);
    scene.world.edit(Edit::Box { blocks, block }).unwrap();
    scene.complete(&[Viewer::new([0.0; 3], 100.0).unwrap().without_meshes()]);
    scene.world.flush().unwrap();
    let mut keys = scene.probe.stored.lock().unwrap().keys().unwrap();
    assert_eq!(keys.len(), 6 * 6 * 6);
    keys.extend(scene.probe.generated.lock().unwrap().iter());
    assert!(keys.iter().all(|key| key.level() == 0));
}

#[test]
fn an_edit_shows_from_afar_though_its_chunk_was_on_its_way_or_had_failed() {
    let at = BlockPos::new(0, 512, 0);
    let far = Viewer::new([0.0, 512.0, 400.0], 500.0).unwrap();
    let far = [far.with_detail_distance(20.0).unwrap()];
    for has_failed in [false, true] {
        let mut scene = Scene::new(stepped());
        scene.world.set_block(at, BRICK).unwrap();
        scene.world.flush().unwrap();
        scene.probe.break_reads.store(has_failed, SeqCst);
        // After one frame the view is planned, and the next asks for its chunks as the area's is read.
        for _ in 0..if has_failed { 100 } else { 1 } {
            scene.frame(&far, Budget::UNLIMITED, usize::MAX);
        }
        scene.probe.break_reads.store(false, SeqCst);
        scene.world.load_area(BlockBox::new(at, at)).unwrap();
        scene.complete(&far);
        let shows = |mesh: &Samples| mesh.blocks.contains(&BRICK);
        assert!(scene.screen.values().any(shows), "{has_failed}");
    }
}

#[test]
fn a_cached_view_spares_reading_its_edits_until_one_that_reaches_it_changes() {
    let probe = Arc::new(Probe::default());
    let run = |edit: Option<Edit>| {
        let mut land = open(ProbedStorage(Arc::clone(&probe)));
        if let Some(edit) = edit {
            // It has no viewer, so it leaves the views as they are.
            apply(&mut land, &[], &edit);
            land.shutdown().unwrap();
            land = open(ProbedStorage(Arc::clone(&probe)));
        }
        probe.reads.store(0, SeqCst);
        (voxels(&mut land, 3), probe.reads.load(SeqCst))
    };
    let dig = |at, radius| Edit::Sphere {
        centre: near_middle(at),
        radius,
        block: BlockId::AIR,
    };
    let (first, all_reads) = run(Some(dig([0, 0, 0], 70)));
    let (again, reads) = run(None);
    assert!(
        again == first && all_reads > 40 && reads == 0,
        "{all_reads}, then {reads}"
    );

    let (changed, reads) = run(Some(dig([90, 0, 0], 12)));
    assert!(
        changed != first && (1..all_reads).contains(&reads),
        "{reads}"
    );
    probe.views.lock().unwrap().clear();
    assert!(run(None).0 == changed);
}
