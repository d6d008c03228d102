//! The light that meshes carry, against a flood fill of the whole world.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_light::{ChunkLight, Light};
use voxweir_mesh::{GreedyMesher, MeshChange, Quad, QuadMesh, SwapGroup};
use voxweir_voxel::*;
use voxweir_world::{Budget, ChunkStage, Edit, Viewer, World};

use crate::fixture::{Probe, STONE, seeded, stepped};
use crate::lit_land::{CHECKED, Fill, Land, TORCH, flood, play, registry, step};
use crate::plain_flood::is_closed;

type Game = crate::lit_land::Game<GreedyMesher>;

fn looking_from(eye: [f64; 3], distance: f64) -> Game {
    let mut game = Game::new();
    game.viewers = vec![Viewer::new(eye, distance).unwrap()];
    game.settle();
    game
}

/// The voxels whose light a shader blends for some face.
fn shown_voxels(mesh: &QuadMesh) -> BTreeSet<[i32; 3]> {
    let mut voxels = BTreeSet::new();
    for quad in mesh.quads() {
        let [u, v] = Quad::axes(quad.face());
        for (a, b) in (-1..=quad.width() as i32)
            .flat_map(|a| (-1..=quad.height() as i32).map(move |b| (a, b)))
        {
            let mut voxel = quad.position().to_array().map(|c| c as i32);
            voxel[quad.face().axis()] += quad.face().normal()[quad.face().axis()];
            (voxel[u], voxel[v]) = (voxel[u] + a, voxel[v] + b);
            voxels.insert(voxel);
        }
    }
    let shapes = mesh.shape_quads().iter();
    voxels.extend(shapes.map(|it| it.position().to_array().map(|c| c as i32)));
    voxels
}

/// The light in front of a block's top, as its chunk's mesh has it.
fn shown_above(game: &Game, block: [i32; 3]) -> Light {
    let mesh = &game.screen[&ChunkKey::containing(block.into(), 0)];
    let [x, y, z] = block.map(|c| c.rem_euclid(32));
    assert!(shown_voxels(mesh).contains(&[x, y + 1, z]), "{block:?}");
    ChunkLight::from_mesh_words(mesh.light()).sample([x, y + 1, z])
}

fn keys(groups: &[SwapGroup<QuadMesh>]) -> Vec<Vec<[i32; 3]>> {
    let keys = |group: &SwapGroup<_>| {
        group
            .iter()
            .map(MeshChange::key)
            .map(ChunkKey::coords)
            .collect()
    };
    groups.iter().map(keys).collect()
}

/// Meshes may lag behind the edits, so only a complete view is compared.
fn compare(game: &mut Game, fills: &[Fill], waits: bool) {
    if !waits {
        return;
    }
    game.viewers.truncate(1);
    game.viewers.push(Viewer::new([0.0; 3], 20.0).unwrap());
    for round in 0.. {
        game.frame(usize::MAX);
        let stats = game.world.stats();
        if stats.is_complete && stats.pending == 0 {
            break;
        }
        assert!(round < 100_000, "the view never completed: {stats:?}");
        game.world.wait(Duration::from_millis(100));
    }
    let checked = BlockBox::new([-CHECKED; 3].into(), [CHECKED; 3].into());
    let (expected, mut compared) = (flood(fills), 0);
    for (key, mesh) in game
        .screen
        .iter()
        .filter(|it| checked.intersection(it.0.bounds()).is_some())
    {
        let light = ChunkLight::from_mesh_words(mesh.light());
        for voxel in shown_voxels(mesh) {
            let at = key.origin().offset(voxel);
            let block = game
                .world
                .block(at)
                .and_then(|it| game.world.blocks().get(it));
            if checked.contains(at) && !is_closed(block.unwrap()) {
                assert_eq!(light.sample(voxel), expected.get(at), "at {at} in {key}");
                compared += 1;
            }
        }
    }
    assert!(compared > 300, "only {compared} voxels show");
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 50, ..seeded(24) })]

    #[test]
    fn it_equals_a_flood_fill_whatever_the_edits_the_loading_and_the_threads(
        steps in prop::collection::vec(step(), 10..40),
        threads in prop::sample::select(&[0, 0, 1, 3][..]),
    ) {
        play(steps, threads, stepped(), compare);
    }
}

#[test]
fn a_torch_lights_the_next_chunk_in_the_group_of_its_edit_and_no_mesh_that_is_the_same_goes_out() {
    let mut game = looking_from([100.0, 10.0, 100.0], 70.0);
    let before = game.screen.clone();
    game.world.set_block([100, 8, 112].into(), TORCH).unwrap();
    let groups = [(); 2].map(|()| game.frame(usize::MAX)).concat();
    assert!(groups[0].is_urgent());
    assert_eq!(keys(&groups), [[[2, 0, 3], [3, 0, 3]]]);
    assert_eq!(shown_above(&game, [95, 7, 112]), Light::new(15, [9, 6, 1]));
    assert!(game.settle().is_empty());

    game.world.edit(Edit::Undo).unwrap();
    game.settle();
    assert!(game.screen == before);
}

#[test]
fn a_roof_far_above_shades_the_ground_in_one_group_and_does_so_in_the_next_run() {
    let probe = Arc::<Probe>::default();
    let open = || {
        let mut game = Game::open(Some(201), &probe, stepped());
        game.viewers = vec![Viewer::new([128.0, 10.0, 128.0], 60.0).unwrap()];
        game.settle();
        game
    };
    let mut game = open();
    game.fill([126, 5_000_000, 110], [130, 5_000_000, 114], STONE);
    assert_eq!(keys(&game.settle()), [[[3, 0, 3], [4, 0, 3]]]);
    assert_eq!(shown_above(&game, [128, 7, 112]).sky(), 12);
    game.world.shutdown().unwrap();

    // A roof that cannot be read holds up no mesh, and shades once it can be.
    probe.break_reads.store(true, SeqCst);
    let mut game = open();
    assert_eq!(shown_above(&game, [128, 7, 112]).sky(), 15);
    probe.break_reads.store(false, SeqCst);
    game.world.retry_failed();
    game.settle();
    assert_eq!(shown_above(&game, [128, 7, 112]).sky(), 12);

    game.fill([126, 5_000_000, 110], [130, 5_000_000, 114], BlockId::AIR);
    game.settle();
    assert_eq!(shown_above(&game, [128, 7, 112]).sky(), 15);
}

#[test]
fn a_shaft_lets_the_sky_down_to_a_view_that_is_far_beneath_it() {
    let mut game = looking_from([100.0, -500.0, 100.0], 40.0);
    game.fill([100, -500, 100], [100, 6, 100], BlockId::AIR);
    game.settle();
    assert_eq!(shown_above(&game, [100, -501, 100]), Light::DARK);
    game.world
        .set_block([100, 7, 100].into(), BlockId::AIR)
        .unwrap();
    game.settle();
    assert_eq!(shown_above(&game, [100, -501, 100]), Light::OPEN_SKY);
    game.world.edit(Edit::Undo).unwrap();
    game.settle();
    assert_eq!(shown_above(&game, [100, -501, 100]), Light::DARK);
}

#[test]
fn a_leaf_says_that_it_waits_for_the_sky_and_nothing_stays_when_the_viewer_goes() {
    let mut game = Game::open(None, &Arc::default(), stepped());
    game.settle();
    let idle = game.world.stats().overhead_bytes;
    game.viewers = vec![Viewer::new([0.0; 3], 10.0).unwrap()];
    let has_waited = (0..400).filter(|_| {
        game.frame(1);
        game.world.stage(ChunkKey::new(0, [0; 3])) == ChunkStage::AwaitingSky
    });
    assert!(has_waited.count() > 0);
    game.viewers.clear();
    game.settle();
    assert!(game.screen.is_empty());
    assert_eq!(game.world.stats().overhead_bytes, idle);
}

#[test]
fn light_goes_and_comes_back_as_the_viewers_ask() {
    let mut game = looking_from([0.0; 3], 40.0);
    let lit = game.screen.clone();
    assert!(lit.values().any(|mesh| !mesh.light().is_empty()));
    game.viewers[0] = game.viewers[0].with_light(false);
    game.settle();
    assert!(game.screen.keys().eq(lit.keys()));
    assert!(game.screen.values().all(|mesh| mesh.light().is_empty()));
    game.viewers[0] = game.viewers[0].with_light(true);
    game.settle();
    assert!(game.screen == lit);
}

#[test]
fn a_block_that_takes_another_look_lights_the_meshes_around_it_again() {
    let mut blocks = registry();
    let ember = blocks.remember(&Block::invisible("ember")).unwrap();
    let mut game = looking_from([100.0, 10.0, 100.0], 50.0);
    game.world = World::new(Land(Some(201)), GreedyMesher::new(), blocks, stepped()).unwrap();
    game.world.set_block([100, 8, 112].into(), ember).unwrap();
    game.settle();
    let glowing = Block::invisible("ember").with_emission([9, 0, 0]);
    game.world.register_block(glowing).unwrap();
    game.settle();
    assert_eq!(shown_above(&game, [95, 7, 112]), Light::new(15, [4, 0, 0]));
}

#[test]
fn a_torch_is_seen_from_afar_and_a_buried_lamp_is_not() {
    let mut game = Game::new();
    let torch = Block::cut_out("stick", [9; 3]).with_shape(Shape::torch());
    let torch = game
        .world
        .register_block(torch.with_emission([14; 3]))
        .unwrap();
    let lamp = game.world.blocks().find("lamp").unwrap();
    // Each has stone beside it and above that, which would otherwise stand for the cell.
    for (at, block) in [
        ([0, 40, 0], torch),
        ([1, 41, 0], STONE),
        ([16, 40, 0], lamp),
        ([16, 41, 0], STONE),
    ] {
        game.world.set_block(at.into(), block).unwrap();
    }
    let viewer = Viewer::new([300.0, 40.0, 0.0], 400.0).unwrap();
    game.viewers = vec![viewer.with_detail_distance(40.0).unwrap()];
    (0..5).for_each(|_| _ = game.settle());
    let (key, mesh) = (game.screen.iter())
        .find(|it| it.0.bounds().contains([0, 40, 0].into()))
        .unwrap();
    let shows = |block| mesh.quads().iter().any(|quad| quad.block() == block);
    assert!(key.level() >= 2 && shows(torch) && !shows(lamp), "{key}");
}

/// A floor at y = -1,000,000 in an empty world, which says nothing of where its air is. With `true`, the
/// chunks at y = -2 never come.
struct Abyss(bool);

impl BaseWorld for Abyss {
    type Region = ();

    fn load_region(&self, _: ChunkKey, _: &dyn BlockNames) -> Result<(), BaseError> {
        Ok(())
    }

    fn load_chunk(&self, key: ChunkKey, (): &(), _: &dyn BlockNames) -> Result<Chunk, BaseError> {
        match key.coords()[1] {
            -2 if self.0 => Err(BaseError::NotYet),
            -31_251 => Ok(Chunk::uniform(STONE)),
            _ => Ok(Chunk::AIR),
        }
    }
}

/// Returns how many chunks have been generated by the time that the view is complete, if it ever is.
fn look_into(world: &mut World<Abyss, GreedyMesher>, heights: &[f64]) -> Option<u64> {
    let viewers = Vec::from_iter(
        heights
            .iter()
            .map(|&y| Viewer::new([16.0, y, 16.0], 8.0).unwrap()),
    );
    for _ in 0..60 {
        drop(world.update(&viewers, Budget::UNLIMITED));
        while world.step() {}
    }
    (world.stats().is_complete).then(|| world.stats().generated)
}

#[test]
fn a_view_waits_for_no_more_of_the_sky_than_can_shade_it() {
    let open = |base| World::new(base, GreedyMesher::new(), registry(), stepped()).unwrap();
    let generated = look_into(&mut open(Abyss(false)), &[-1e6]);
    assert!(generated.is_some_and(|it| it < 9 * 270), "{generated:?}");

    let mut world = open(Abyss(true));
    assert_eq!(look_into(&mut world, &[100.0, -300.0]), None);
    assert!(look_into(&mut world, &[100.0]).is_some());
}
