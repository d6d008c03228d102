//! Edits of every shape, against a plain map of blocks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_voxel::{BlockBox, BlockId, BlockPos, COORDINATE_LIMIT, ChunkKey, Ray, RayCast};
use voxweir_world::{Budget, Edit, EditError, Threads};

use crate::fixture::*;

type Blocks = BTreeMap<BlockPos, BlockId>;

/// The edits in effect and those that have been undone, each as the blocks that it sets.
#[derive(Default)]
struct Reference {
    done: Vec<Blocks>,
    undone: Vec<Blocks>,
    /// How many of those in effect are from before the world was last opened.
    forgotten: usize,
}

impl Reference {
    fn block(&self, at: BlockPos) -> BlockId {
        self.done
            .iter()
            .rev()
            .find_map(|blocks| blocks.get(&at).copied())
            .unwrap_or_else(|| slab_block(at))
    }

    fn edit(&mut self, edit: &Edit) -> Result<(), EditError> {
        let blocks = match edit.clone() {
            Edit::Undo if self.done.len() == self.forgotten => {
                return Err(EditError::NothingToUndo);
            }
            Edit::Undo => {
                self.undone.extend(self.done.pop());
                return Ok(());
            }
            Edit::Redo => {
                self.done
                    .push(self.undone.pop().ok_or(EditError::NothingToRedo)?);
                return Ok(());
            }
            Edit::Set { position, block } => Blocks::from([(position, block)]),
            Edit::Box { blocks, block } => watched()
                .filter(|at| blocks.contains(*at))
                .map(|at| (at, block))
                .collect(),
            Edit::Sphere {
                centre,
                radius,
                block,
            } => {
                let square = |at: &BlockPos| {
                    (at.x - centre.x).pow(2) + (at.y - centre.y).pow(2) + (at.z - centre.z).pow(2)
                };
                watched()
                    .filter(|at| square(at) as u32 <= radius * radius)
                    .map(|at| (at, block))
                    .collect()
            }
            Edit::Stamp {
                model,
                offset: [x, y, z],
            } => model
                .iter()
                .map(|(at, block)| (BlockPos::new(at.x + x, at.y + y, at.z + z), block))
                .collect(),
            other => panic!("{other:?} has no reference"),
        };
        self.undone.clear();
        self.done.push(blocks);
        Ok(())
    }
}

/// Every coordinate that the mesher samples in the eight chunks around the origin.
const WATCHED: [i32; 8] = [-33, -32, -16, -1, 0, 16, 31, 32];

fn watched() -> impl Iterator<Item = BlockPos> {
    (0..512).map(|i| [i % 8, i / 8 % 8, i / 64].map(|i| WATCHED[i]).into())
}

#[derive(Clone, Debug)]
enum Action {
    Edit(Edit),
    Frame {
        x: f64,
        jobs: usize,
        is_hurried: bool,
    },
    Save,
    Reopen,
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let position =
        || prop::array::uniform3(prop::sample::select(&WATCHED[..])).prop_map(BlockPos::from);
    let block = || (0..3u16).prop_map(BlockId::new);
    let model = prop::collection::vec((position(), block()), 0..9);
    let offset = prop::array::uniform3(prop::sample::select(vec![-32, 0, 0, 1]));
    prop_oneof![
        8 => (position(), block()).prop_map(|(position, block)| Edit::Set { position, block }),
        1 => (position(), position(), block()).prop_map(|(a, b, block)| Edit::Box { blocks: BlockBox::new(a, b), block }),
        1 => (position(), prop::sample::select(vec![0, 1, 16, 17, 30]), block())
            .prop_map(|(centre, radius, block)| Edit::Sphere { centre, radius, block }),
        1 => (model, offset).prop_map(|(model, offset)| Edit::Stamp { model: Arc::new(model.into_iter().collect()), offset }),
        3 => Just(Edit::Undo),
        2 => Just(Edit::Redo),
    ]
}

fn any_action() -> impl Strategy<Value = Action> {
    let frame = (
        prop::sample::select(vec![0.0, 0.0, 0.0, 130.0, 5000.0]),
        0..30usize,
        any::<bool>(),
    );
    prop_oneof![
        30 => any_edit().prop_map(Action::Edit),
        60 => frame.prop_map(|(x, jobs, is_hurried)| Action::Frame { x, jobs, is_hurried }),
        3 => Just(Action::Save),
        1 => Just(Action::Reopen),
    ]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn no_edit_is_lost_and_every_mesh_ends_current(
        actions in prop::collection::vec(any_action(), 0..150),
        threads in prop::sample::select(vec![Threads::Stepped, Threads::Stepped, Threads::Workers(2)]),
        max_requests in prop::sample::select(vec![4, 100_000]),
        is_cramped: bool,
    ) {
        let mut options = stepped();
        (options.threads, options.max_requests) = (threads, max_requests);
        if is_cramped {
            (options.max_unsaved_chunks, options.max_pending_edit_bytes) = (3, 500);
            options.max_undo_bytes = 100_000;
        }
        let mut scene = Scene::new(options.clone());
        let mut reference = Reference::default();
        let mut viewers = [viewer(0.0, 0.0, 50.0)];
        for action in actions {
            match action {
                Action::Edit(edit) => {
                    prop_assert_eq!(reference.edit(&edit), scene.edit(&viewers, edit));
                    prop_assert!(watched().all(|at| scene.world.block(at).is_none_or(|it| it == reference.block(at))));
                }
                Action::Frame { x, jobs, is_hurried } => {
                    viewers = [viewer(x, 0.0, 50.0)];
                    scene.frame(&viewers, if is_hurried { Budget::new(Duration::ZERO, 0) } else { Budget::UNLIMITED }, jobs);
                }
                Action::Save => _ = scene.world.save(),
                Action::Reopen => {
                    scene.world.shutdown().unwrap();
                    scene = Scene::with_probe(options.clone(), scene.probe);
                    (reference.forgotten, reference.undone) = (reference.done.len(), Vec::new());
                }
            }
        }
        scene.complete(&[viewer(0.0, 0.0, 70.0)]);
        for at in watched() {
            let (key, block) = (ChunkKey::containing(at, 0), reference.block(at));
            prop_assert_eq!(scene.world.block(at), Some(block));
            prop_assert!(block.is_air() || scene.screen.contains_key(&key));
        }
        for (key, mesh) in scene.screen.iter().filter(|(key, _)| key.coords().iter().all(|c| (-1..1).contains(c))) {
            let origin = key.origin().to_array();
            let blocks = sample(|voxel| reference.block(std::array::from_fn(|axis| origin[axis] + voxel[axis]).into()));
            prop_assert_eq!(&mesh.blocks, &blocks, "{} is stale", key);
        }
        let bytes: usize = scene.world.resident_chunks().map(|(_, chunk)| chunk.heap_bytes()).sum();
        prop_assert_eq!(scene.world.stats().resident_bytes, bytes);
        scene.world.flush().unwrap();
        scene.complete(&[]);
        prop_assert_eq!((scene.world.stats().resident, scene.world.stats().unsaved), (0, 0));
    }
}

fn cube(from: i32, to: i32, block: BlockId) -> Edit {
    Edit::Box {
        blocks: BlockBox::new([from; 3].into(), [to; 3].into()),
        block,
    }
}

#[test]
fn chunks_that_a_shape_covers_are_filled_whole() {
    let sphere = Edit::Sphere {
        centre: BlockPos::new(64, 64, 64),
        radius: 112,
        block: BRICK,
    };
    for edit in [cube(0, 127, BRICK), sphere] {
        let mut scene = Scene::new(stepped());
        scene.world.edit(edit).unwrap();
        scene.complete(&[]);
        let inside = |key: &ChunkKey| {
            key.bounds()
                .max()
                .to_array()
                .iter()
                .all(|c| (0..128).contains(c))
        };
        let chunks: Vec<_> = scene
            .world
            .resident_chunks()
            .filter(|(key, _)| inside(key))
            .collect();
        assert_eq!(chunks.len(), 64);
        assert!(
            chunks
                .iter()
                .all(|(_, chunk)| chunk.as_uniform() == Some(BRICK))
        );
    }
}

#[test]
fn edits_show_from_afar_after_a_restart_with_no_full_detail_chunk_loaded() {
    let mut scene = Scene::new(stepped());
    scene
        .world
        .set_block(BlockPos::new(1024, 512, 0), BRICK)
        .unwrap();
    scene.world.shutdown().unwrap();
    let mut scene = Scene::with_probe(stepped(), scene.probe);
    scene.complete(&[viewer(0.0, 0.0, 2000.0).with_detail_distance(40.0).unwrap()]);
    let showing = scene
        .screen
        .iter()
        .filter(|(_, mesh)| mesh.blocks.contains(&BRICK));
    assert!(showing.map(|(key, _)| key).any(|key| key.level() > 3));
    assert_eq!(scene.world.block(BlockPos::new(1024, 512, 0)), None);
}

#[test]
fn an_edit_past_the_cap_is_handed_back_whole_until_there_is_room() {
    let mut options = stepped();
    options.max_pending_edit_bytes = 1;
    let mut scene = Scene::new(options);
    scene.world.edit(cube(-9, 9, STONE)).unwrap();
    let refused = scene.world.edit(cube(-5, 5, BRICK)).unwrap_err();
    assert_eq!(
        (refused.reason, &refused.edit),
        (EditError::Full, &cube(-5, 5, BRICK))
    );
    scene.complete(&[viewer(0.0, 0.0, 20.0)]);
    assert_eq!(scene.world.block(BlockPos::default()), Some(STONE));
    scene.world.edit(refused.edit).unwrap();
    assert_eq!(scene.world.block(BlockPos::default()), Some(BRICK));
}

#[test]
fn an_edit_that_cannot_be_made_is_refused() {
    let mut world = Scene::new(stepped()).world;
    let mut refusal = |edit| world.edit(edit).unwrap_err().to_string();
    let model = Arc::new([(BlockPos::new(5, 0, 0), STONE)].into_iter().collect());
    insta::assert_snapshot!(refusal(Edit::Stamp { model, offset: [i32::MAX, 0, 0] }), @"the edit reaches [2147483652, 0, 0], but block coordinates run to ±1073741824");
    insta::assert_snapshot!(refusal(cube(0, 0, BlockId::new(9))), @"block number 9 is not registered; register it first");
    insta::assert_snapshot!(refusal(cube(-COORDINATE_LIMIT, COORDINATE_LIMIT, STONE)), @"the edit spans more than 68921 chunks of 32³ blocks; make it in parts");
    insta::assert_snapshot!(refusal(Edit::Undo), @"there is nothing to undo");
}

#[test]
fn a_ray_meets_edits_and_stops_at_what_is_not_loaded() {
    let mut scene = Scene::new(stepped());
    scene.complete(&[viewer(0.0, 0.0, 20.0)]);
    scene
        .world
        .set_block(BlockPos::new(0, -1, 0), BlockId::AIR)
        .unwrap();
    let down = |x| {
        scene.world.cast_ray(
            Ray::new([x, 9.0, 0.5], [0.0, -1.0, 0.0]).unwrap(),
            50.0,
            |block| !block.is_air(),
        )
    };
    assert!(matches!(down(0.5), RayCast::Hit(hit) if hit.position.y == -2));
    assert_eq!(down(900.5), RayCast::Unknown(BlockPos::new(900, -1, 0)));
}
