//! A world, its readers and its events, against a plain array, through edits of every kind.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use proptest::prelude::*;
use voxweir_voxel::{Block, BlockId, ChunkKey, DataOwner};
use voxweir_world::{
    Budget, Edit, EditError, EditId, Event, EventReader, WorldOptions, WorldReader,
};

use crate::fixture::*;
use crate::plain_world::{FURNACES, KEYS, PlainWorld, any_edit, area, watched};

#[derive(Clone, Debug)]
enum Action {
    Edit(Edit),
    Frame(usize),
    Reopen,
}

fn any_action() -> impl Strategy<Value = Action> {
    prop_oneof![
        20 => any_edit().prop_map(Action::Edit),
        8 => Just(Action::Edit(Edit::Undo)),
        5 => Just(Action::Edit(Edit::Redo)),
        14 => (0..40usize).prop_map(Action::Frame),
        1 => Just(Action::Reopen),
    ]
}

struct Followed {
    scene: Scene,
    reader: WorldReader,
    time: u64,
    events: EventReader,
    /// The chunks that the events say are loaded, with the last edit to each.
    loaded: BTreeMap<ChunkKey, Option<EditId>>,
}

impl Followed {
    fn open(options: &WorldOptions, probe: Arc<Probe>, is_held: bool) -> Self {
        let mut scene = Scene::with_probe(options.clone(), probe);
        for name in FURNACES {
            (scene.world.register_block(Block::opaque(name, [0; 3]))).unwrap();
        }
        let (reader, events) = (scene.world.reader(), scene.world.event_reader());
        if is_held {
            scene.world.load_area(area()).unwrap();
            scene.complete(&[]);
        }
        Self {
            scene,
            reader,
            time: 0,
            events,
            loaded: BTreeMap::new(),
        }
    }

    /// Each event must start from what the earlier ones left.
    fn replay_events(&mut self, replica: &mut PlainWorld) {
        for event in self.scene.world.events(&mut self.events) {
            match event {
                Event::BlocksChanged(changes) => {
                    let last = self.loaded.get_mut(&changes.chunk()).expect("it is loaded");
                    assert!(last.replace(changes.edit()) <= Some(changes.edit()));
                    let replayed = changes.iter().map(|change| {
                        let old = std::mem::replace(replica.block(change.position), change.new);
                        assert!(old == change.old && old != change.new);
                    });
                    assert!(replayed.count() > 0);
                }
                Event::DataChanged {
                    owner, old, new, ..
                } => {
                    assert!(replica.data(&owner) == &*old && old != new);
                    replica.set_data(owner, &new);
                }
                Event::ChunkLoaded(key) => assert!(self.loaded.insert(key, None).is_none()),
                Event::ChunkUnloaded(key) => assert!(self.loaded.remove(&key).is_some()),
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(
            BTreeSet::from_iter(self.loaded.keys().copied()),
            self.scene.resident()
        );
    }

    /// Nothing may be stale, and nothing unknown if `is_all_known`.
    fn check(&mut self, plain: &mut PlainWorld, is_all_known: bool) {
        self.time += 1;
        self.scene.world.commit(self.time.into()).unwrap();
        self.reader.subscriber().pull(self.time.into()).unwrap();
        let (world, reader) = (&self.scene.world, &self.reader);
        for at in watched() {
            let (block, data) = (world.block(at), world.block_data(at));
            assert_eq!((block, data), (reader.block(at), reader.block_data(at)));
            assert_eq!(block.is_some(), data.is_some());
            assert!(
                block.map_or(!is_all_known, |block| block == *plain.block(at)),
                "{at}"
            );
            assert!(
                data.is_none_or(|data| data == plain.data(&DataOwner::Block(at))),
                "{at}"
            );
        }
        for key in ChunkKey::covering(area(), 0) {
            let expected = plain.data(&DataOwner::Chunk(key));
            assert!(
                world
                    .chunk_data(key)
                    .map_or(!is_all_known, |data| data == expected),
                "{key}"
            );
        }
        for key in KEYS {
            let expected = plain.data(&DataOwner::World(key.into()));
            assert_eq!(world.world_data(key).unwrap_or_default(), expected);
        }
    }

    fn check_copies(&self, plain: &PlainWorld) {
        let copy = self.scene.world.copy(area()).unwrap();
        assert!(copy.blocks() == plain.blocks);
        for at in watched() {
            assert_eq!(
                copy.block_data(at.offset([32; 3])),
                plain.data(&DataOwner::Block(at))
            );
        }
        assert!(self.reader.copy(area()).unwrap() == copy);
        let mut blocks = vec![BlockId::new(9); plain.blocks.len()];
        self.scene.world.read_blocks(area(), &mut blocks).unwrap();
        assert!(blocks == plain.blocks);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn reads_readers_and_events_all_agree_with_a_plain_array(
        actions in prop::collection::vec(any_action(), 10..60),
        is_held: bool,
        is_cramped: bool,
    ) {
        let mut options = stepped();
        if is_cramped {
            (options.max_unsaved_chunks, options.max_undo_bytes) = (3, 60_000);
        }
        let is_all_known = is_held && !is_cramped;
        let mut followed = Followed::open(&options, Arc::default(), is_held);
        let (mut plain, mut replica) = (PlainWorld::new(), PlainWorld::new());
        let (mut undos, mut redos) = (Vec::new(), Vec::new());
        for action in actions {
            match action {
                Action::Edit(edit) => match (followed.scene.edit(&[], edit.clone()), edit) {
                    (Ok(()), Edit::Undo) => redos.push(std::mem::replace(&mut plain, undos.pop().unwrap())),
                    (Ok(()), Edit::Redo) => undos.push(std::mem::replace(&mut plain, redos.pop().unwrap())),
                    (Ok(()), edit) => {
                        undos.push(plain.clone());
                        redos.clear();
                        plain.edit(&edit);
                    }
                    (Err(EditError::NothingToUndo), _) => prop_assert!(undos.is_empty()),
                    (Err(EditError::NothingToRedo), _) => prop_assert!(redos.is_empty()),
                    (Err(error), _) => panic!("{error}"),
                },
                Action::Frame(jobs) => {
                    if is_all_known && jobs % 4 == 0 && followed.time > 0 {
                        followed.check_copies(&plain);
                    }
                    if jobs % 3 == 0 {
                        followed.scene.world.save();
                    }
                    followed.scene.frame(&[], Budget::UNLIMITED, jobs);
                }
                Action::Reopen => {
                    followed.scene.world.flush().unwrap();
                    followed.replay_events(&mut replica);
                    followed = Followed::open(&options, Arc::clone(&followed.scene.probe), is_held);
                    (undos, redos) = (Vec::new(), Vec::new());
                }
            }
            followed.check(&mut plain, is_all_known);
            followed.replay_events(&mut replica);
        }
        followed.scene.world.flush().unwrap();
        followed.replay_events(&mut replica);
        prop_assert!(replica == plain);

        let mut reopened = Followed::open(&options, Arc::clone(&followed.scene.probe), true);
        reopened.check(&mut plain, true);
        reopened.check_copies(&plain);
        let world = &followed.scene.world;
        let bytes: usize = world.resident_chunks().map(|(_, chunk)| chunk.heap_bytes()).sum();
        prop_assert_eq!(world.stats().resident_bytes, bytes);
    }
}
