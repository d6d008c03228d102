//! A map of full-detail chunks that keeps those above one another together.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::ChunkKey;

const HEIGHT: usize = 4;

/// Chunks come and go a column at a time, and by the next frame other threads have pushed the table out
/// of the cache. So one entry for a stack of chunks saves most of the misses.
pub(crate) struct Stacks<T> {
    stacks: HashMap<ChunkKey, [Option<T>; HEIGHT]>,
    /// How many stacks the table has been sized for.
    room: usize,
}

/// The key that names a chunk's stack, and its place there.
fn locate(key: ChunkKey) -> (ChunkKey, usize) {
    let place = key.coords()[1].rem_euclid(HEIGHT as i32);
    (key.offset([0, -place, 0]), place as usize)
}

impl<T> Default for Stacks<T> {
    fn default() -> Self {
        Self {
            stacks: HashMap::new(),
            room: 0,
        }
    }
}

impl<T> Stacks<T> {
    /// Sizes the table before it fills. Doubling one that holds a whole view takes milliseconds, and
    /// enlarging an empty one next to nothing.
    pub(crate) fn make_room_for(&mut self, chunks: usize) {
        // A stack holds two or three, and a table that is half empty never doubles for its tombstones.
        if chunks * 3 / 4 > self.room {
            self.room = chunks;
            self.stacks
                .reserve(chunks.saturating_sub(self.stacks.len()));
        }
    }

    pub(crate) fn get(&self, key: ChunkKey) -> Option<&T> {
        let (stack, place) = locate(key);
        self.stacks.get(&stack)?[place].as_ref()
    }

    pub(crate) fn insert(&mut self, key: ChunkKey, value: T) {
        let (stack, place) = locate(key);
        self.stacks.entry(stack).or_default()[place] = Some(value);
    }

    pub(crate) fn remove(&mut self, key: ChunkKey) -> Option<T> {
        let (stack, place) = locate(key);
        let Entry::Occupied(mut stack) = self.stacks.entry(stack) else {
            return None;
        };
        let value = stack.get_mut()[place].take();
        if stack.get().iter().all(Option::is_none) {
            stack.remove();
        }
        value
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (ChunkKey, &T)> {
        self.stacks.iter().flat_map(|(key, stack)| {
            let values = (0..).zip(stack);
            values.filter_map(|(place, it)| Some((key.offset([0, place, 0]), it.as_ref()?)))
        })
    }
}
