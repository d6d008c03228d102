//! Each commit that a storage is given holds the edits up to some point, and no part of a later one.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use voxweir_voxel::*;
use voxweir_world::{Budget, Edit, NoMesher, SaveStatus, Viewer, World};

use crate::fixture::{seeded, stepped};

/// Edits are rows of blocks along x, which is this many chunks long.
const CHUNKS: i32 = 24;

/// For each chunk, the number of the last edit to reach it.
type State = Vec<u16>;

#[derive(Default)]
struct Disk {
    commits: Vec<State>,
    fails_writes: bool,
    fails_reads: bool,
    cannot_stage: bool,
}

/// One of the storages that a world is moved between.
struct Recorder(Arc<Mutex<Disk>>, BTreeMap<ChunkKey, Chunk>);

impl Recorder {
    fn take(&mut self, chunks: &[(ChunkKey, &Chunk)]) -> Result<(), StorageError> {
        if self.0.lock().unwrap().fails_writes {
            return Err(StorageError::new("no write today"));
        }
        let chunks = chunks.iter().map(|&(key, chunk)| (key, chunk.clone()));
        self.1.extend(chunks);
        Ok(())
    }
}

impl Storage for Recorder {
    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        Ok(self.1.keys().copied().collect())
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        let disk = self.0.lock().unwrap();
        let chunk = (!disk.fails_reads).then(|| self.1.get(&key).cloned());
        chunk.ok_or(StorageError::new("no read today"))
    }

    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        _: &BlockRegistry,
    ) -> Result<(), StorageError> {
        match self.0.lock().unwrap().cannot_stage {
            true => Err(StorageError::new(CannotStageError)),
            false => Ok(()),
        }?;
        self.take(chunks)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        _: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.take(chunks)?;
        let mut disk = self.0.lock().unwrap();
        let chunk = |x| self.1.get(&ChunkKey::new(0, [x, 0, 0]));
        let number = |x| chunk(x).map_or(0, |it| it.get(VoxelPos::new(0, 0, 0)).get());
        let state = (0..CHUNKS).map(number).collect();
        disk.commits.push(state);
        Ok(())
    }
}

#[derive(Clone, Debug)]
enum Action {
    Fill(i32, i32),
    Frame { jobs: usize, looks_at: Option<f64> },
    Save,
    Move,
    FailWrites(bool),
    FailReads(bool),
}

fn any_action() -> impl Strategy<Value = Action> {
    let length = select(vec![1, 1, 2, 7, CHUNKS]);
    let looks_at = prop::option::of(select(vec![0.0, 300.0]));
    prop_oneof![
        30 => (0..CHUNKS, length).prop_map(|(from, length)| Action::Fill(from, CHUNKS.min(from + length))),
        80 => (0..12usize, looks_at).prop_map(|(jobs, looks_at)| Action::Frame { jobs, looks_at }),
        10 => Just(Action::Save),
        2 => Just(Action::Move),
        2 => prop::bool::weighted(0.3).prop_map(Action::FailWrites),
        2 => prop::bool::weighted(0.3).prop_map(Action::FailReads),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_commit_is_a_prefix_of_the_edits_and_covers_the_tickets_that_are_saved(
        actions in prop::collection::vec(any_action(), 0..250),
        max_unsaved_chunks in select(vec![1, 2, 5, 12, 4096]),
        autosave in select(vec![None, None, Some(Duration::ZERO)]),
        cannot_stage in prop::bool::weighted(0.3),
    ) {
        let mut options = stepped();
        (options.max_unsaved_chunks, options.autosave) = (max_unsaved_chunks, autosave);
        let disk = Arc::new(Mutex::new(Disk { cannot_stage, ..Disk::default() }));
        let storage = || Recorder(Arc::clone(&disk), BTreeMap::new());
        let mut world = World::with_storage(EmptyGenerator, NoMesher, BlockRegistry::new(), storage(), options)?;
        let (mut states, mut tickets) = (vec![vec![0; CHUNKS as usize]], Vec::new());
        let mut committed = 0;
        for action in actions {
            match action {
                Action::Fill(from, to) => {
                    let number = states.len() as u16;
                    let block = world.register_block(Block::of_colour([0, 0, number as u8]))?;
                    let blocks = BlockBox::new([32 * from, 0, 0].into(), [32 * to - 1, 0, 0].into());
                    if world.edit(Edit::Box { blocks, block }).is_ok() {
                        let mut state = states[states.len() - 1].clone();
                        state[from as usize..to as usize].fill(number);
                        states.push(state);
                    }
                }
                Action::Frame { jobs, looks_at } => {
                    let viewer = looks_at.map(|x| Viewer::new([x, 0.0, 0.0], 100.0).unwrap().without_meshes());
                    drop(world.update(viewer.as_slice(), Budget::UNLIMITED));
                    (0..jobs).all(|_| world.step());
                }
                Action::Save => tickets.push((world.save(), states.len() - 1)),
                Action::Move => {
                    let new = storage();
                    world.move_storage(|| Ok(new))?;
                }
                Action::FailWrites(fails) => disk.lock().unwrap().fails_writes = fails,
                Action::FailReads(fails) => disk.lock().unwrap().fails_reads = fails,
            }
            for commit in disk.lock().unwrap().commits.drain(..) {
                let edits = states.iter().position(|state| *state == commit);
                prop_assert!(edits >= Some(committed), "{:?} is no later prefix", commit);
                committed = edits.unwrap();
            }
            for &(ticket, edits) in &tickets {
                prop_assert!(world.save_status(ticket) != SaveStatus::Saved || edits <= committed);
            }
            prop_assert!(world.stats().unsaved <= max_unsaved_chunks);
        }
        let mut mended = disk.lock().unwrap();
        (mended.fails_reads, mended.fails_writes) = (false, false);
        drop(mended);
        world.shutdown()?;
        let last = disk.lock().unwrap().commits.pop();
        prop_assert_eq!(last.as_ref().or(states.get(committed)), states.last());
    }
}

#[test]
fn a_move_in_the_middle_of_an_edit_is_announced_once_the_new_storage_has_committed_it() {
    let mut options = stepped();
    options.max_unsaved_chunks = 2;
    let [old, new] = [(); 2].map(|()| Arc::<Mutex<Disk>>::default());
    let [first, second] = [&old, &new].map(|disk| Recorder(Arc::clone(disk), BTreeMap::new()));
    let mut world = World::with_storage(
        EmptyGenerator,
        NoMesher,
        BlockRegistry::new(),
        first,
        options,
    )
    .unwrap();
    let block = world.register_block(Block::of_colour([1; 3])).unwrap();
    let blocks = BlockBox::new([0; 3].into(), [32 * CHUNKS - 1, 0, 0].into());
    world.edit(Edit::Box { blocks, block }).unwrap();
    let mut second = Some(second);
    for frame in 0..1000 {
        if let Some(second) = second.take_if(|_| frame == 20) {
            world.move_storage(|| Ok(second)).unwrap();
        }
        drop(world.update(&[], Budget::UNLIMITED));
        if world.pop_notice().is_some() {
            break;
        }
        world.step();
    }
    assert_eq!(old.lock().unwrap().commits, [[0; 0]; 0]);
    assert_eq!(new.lock().unwrap().commits, [[1; CHUNKS as usize]]);
}
