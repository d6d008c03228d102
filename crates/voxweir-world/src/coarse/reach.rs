//! Which coarse chunks an edit can change.

use hashbrown::HashSet;
use voxweir_voxel::{ChunkKey, MAX_LEVEL};

/// How many voxels away a change to the level below can change a voxel.
pub(super) const REACH: i32 = 4;

/// The edited chunks, and every coarse chunk that may differ from the generator's because of one.
///
/// A server and a client that has its generator each keep one, to tell which chunks must be sent.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    reached: HashSet<ChunkKey>,
    /// The coarse chunks that hold an edited one.
    ancestors: HashSet<ChunkKey>,
}

impl Reach {
    /// Whether the chunk has been edited, or is a coarse one that an edit may show in.
    pub fn contains(&self, key: ChunkKey) -> bool {
        self.reached.contains(&key)
    }

    /// The coarser chunks that can change when this one does, finest first.
    pub fn of(key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
        reached_from(key)
    }

    /// Adds a full-detail chunk.
    pub fn note_edited(&mut self, key: ChunkKey) {
        if self.contains(key) {
            return;
        }
        // Two chunks with one ancestor reach the same chunks from two levels above it.
        let new = key.ancestors().take_while(|&it| self.ancestors.insert(it));
        let last_level = new.count() + 2;
        let reached = reached_from(key).take_while(|it| usize::from(it.level()) <= last_level);
        self.reached.extend(reached.chain([key]));
    }
}

/// The coarser chunks that can change when this one does, finest first.
///
/// Over all the levels below, the reach adds up to less than twice [`REACH`], which is a quarter of a
/// chunk. So they are the chunks that touch the quarter which holds this one.
pub(super) fn reached_from(key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
    (key.level() + 1..=MAX_LEVEL).flat_map(move |level| {
        let up = level - key.level();
        let to_quarter = up.saturating_sub(2);
        let [xs, ys, zs] = key.coords().map(|coordinate| {
            let quarter = coordinate >> to_quarter;
            let around = [quarter.saturating_sub(1), quarter.saturating_add(1)];
            let [low, high] = around.map(|quarter| quarter >> (up - to_quarter));
            low..=high
        });
        let columns = xs.flat_map(move |x| zs.clone().map(move |z| (x, z)));
        columns.flat_map(move |(x, z)| ys.clone().map(move |y| ChunkKey::new(level, [x, y, z])))
    })
}

/// The converse of [`reached_from`]: the chunks that hold every full-detail one which reaches this.
pub(super) fn reaching(key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
    let down = key.level().min(2);
    let first = ChunkKey::new(key.level() - down, key.coords().map(|it| it << down));
    let side = (1 << down) + 2;
    let steps = (0..side * side * side).map(move |i| [i % side, i / side % side, i / side / side]);
    steps.map(move |step| first.offset(step.map(|it| it - 1)))
}

/// The chunks of the level below that a coarse chunk is made from: its children and those around them.
pub(crate) fn sources_of(key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
    let first = key.children().map(|children| children[0]);
    first.into_iter().flat_map(|first| {
        // A column at a time, because its chunks share a region.
        (0..64).map(move |i| first.offset([i / 16 - 1, i % 4 - 1, i / 4 % 4 - 1]))
    })
}
