//! How far the sky falls around the full-detail leaves, which their light needs.
//!
//! A column of chunks is kept while it or one beside it has a leaf. It is shaded from the top down to beneath
//! the lowest of those leaves, and holds the chunks for that only until it has passed them.

mod column;
mod late_groups;

use std::collections::VecDeque;
use std::mem;

use hashbrown::HashMap;
use voxweir_light::{Lighter, SkyHeights, Surroundings};
use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockBox, BlockRegistry, ChunkKey};

use self::column::Column;
use self::late_groups::LateGroups;
use super::Requests;
use super::loading::{Hold, Loading};
use crate::haste::Haste;
use crate::sync::Arc;

/// The x and z of a column of chunks.
type Place = [i32; 2];

/// In the order of [`Surroundings::keys`].
pub(super) type Heights<'a> = [&'a Arc<SkyHeights>; 9];

pub(super) struct Sky {
    pub(super) lighter: Arc<Lighter>,
    open: Arc<SkyHeights>,
    columns: HashMap<Place, Column>,
    /// Columns that may be able to go further down. Those that edits have changed come first.
    due: VecDeque<Place>,
    edited: Vec<Place>,
    /// Chunks that were held for columns which have gone.
    to_release: Vec<ChunkKey>,
    /// Leaves that have waited for a column, and may go on.
    pub(super) woken: Vec<ChunkKey>,
    /// Leaves that were lit with heights which have changed since.
    pub(super) outdated: Vec<ChunkKey>,
    late_groups: LateGroups,
    bytes: usize,
}

impl Sky {
    pub(super) fn new(blocks: &BlockRegistry) -> Self {
        Self {
            lighter: Arc::new(Lighter::new(blocks)),
            open: Arc::new(SkyHeights::open()),
            columns: HashMap::new(),
            due: VecDeque::new(),
            edited: Vec::new(),
            to_release: Vec::new(),
            woken: Vec::new(),
            outdated: Vec::new(),
            late_groups: LateGroups::default(),
            bytes: 0,
        }
    }

    /// Returns whether a block now treats light differently, so that every leaf must be lit again.
    pub(super) fn follow_blocks(&mut self, blocks: &BlockRegistry) -> bool {
        let mut lighter = Lighter::clone(&self.lighter);
        let is_stale = lighter.update(blocks);
        self.lighter = Arc::new(lighter);
        if is_stale {
            let mut places = Vec::from_iter(self.columns.keys().copied());
            places.sort_unstable();
            (places.into_iter()).for_each(|place| self.forget_from(place, i32::MAX - 1));
        }
        is_stale
    }

    pub(super) fn add_leaf(&mut self, key: ChunkKey, haste: Haste) {
        let [x, y, z] = key.coords();
        let leaves = &mut self.columns.entry([x, z]).or_default().leaves;
        let (is_first, is_lowest) = (leaves.is_empty(), leaves.iter().all(|&other| y < other));
        leaves.push(y);
        for place in around([x, z]).into_iter().filter(|_| is_lowest) {
            let column = self.columns.entry(place).or_default();
            column.users += u8::from(is_first);
            if !column.sky.is_shaded_to(y - 1) {
                column.haste = column.haste.max(haste);
                self.due.extend(column.make_due().then_some(place));
            }
        }
    }

    pub(super) fn remove_leaf(&mut self, key: ChunkKey) {
        let [x, y, z] = key.coords();
        let leaves = &mut self.column([x, z]).leaves;
        leaves.retain(|&other| other != y);
        let (is_last, was_lowest) = (leaves.is_empty(), leaves.iter().all(|&other| y < other));
        for place in around([x, z]).into_iter().filter(|_| was_lowest) {
            let column = self.column(place);
            column.users -= u8::from(is_last);
            if column.users > 0 {
                // It may no longer need to go as far down.
                let is_due = column.awaited().is_some() && column.make_due();
                self.due.extend(is_due.then_some(place));
            } else {
                let mut column = self.columns.remove(&place).expect("it was just seen");
                self.bytes -= column.sky.heap_bytes();
                (self.outdated).extend(self.late_groups.leave(column.late_group, Vec::new()));
                (self.to_release).extend(column.let_go().map(|y| chunk_at(place, y)));
            }
        }
    }

    fn column(&mut self, place: Place) -> &mut Column {
        (self.columns.get_mut(&place)).expect("the columns around a leaf are kept")
    }

    /// The heights around a leaf, or else the first column that it must wait for.
    pub(super) fn heights(&self, key: ChunkKey) -> Result<Heights<'_>, Place> {
        let [x, y, z] = key.coords();
        let mut heights = [&self.open; 9];
        for (place, heights) in around([x, z]).into_iter().zip(&mut heights) {
            let sky = &self.columns[&place].sky;
            if !sky.is_shaded_to(y - 1) {
                return Err(place);
            }
            *heights = sky.heights().unwrap_or(&self.open);
        }
        Ok(heights)
    }

    /// The same for an edit that cannot wait. A column that is not ready gives the heights that it last had, or
    /// else those of the leaf's own.
    pub(super) fn likely_heights(&self, key: ChunkKey) -> Heights<'_> {
        let [x, y, z] = key.coords();
        let best = |place| {
            let column: &Column = &self.columns[&place];
            match column.sky.is_shaded_to(y - 1) {
                true => Some(column.sky.heights().unwrap_or(&self.open)),
                false => column.before_edits.as_ref(),
            }
        };
        let own = best([x, z]).unwrap_or(&self.open);
        around([x, z]).map(|place| best(place).unwrap_or(own))
    }

    /// Whether every column around a leaf that is not ready is being shaded again after an edit.
    pub(super) fn awaits_only_edits(&self, key: ChunkKey) -> bool {
        let [x, y, z] = key.coords();
        let mut columns = around([x, z])
            .into_iter()
            .map(|place| &self.columns[&place]);
        columns.all(|column| column.sky.is_shaded_to(y - 1) || column.late_group.is_some())
    }

    /// The leaf is [woken](Self::woken) once the column has got far enough down for it.
    pub(super) fn wait(&mut self, key: ChunkKey, place: Place, haste: Haste) {
        let column = self.column(place);
        if !column.waiters.contains(&key) {
            column.waiters.push(key);
        }
        if haste > column.haste {
            column.haste = haste;
            let is_new = column.make_due();
            self.due.extend(is_new.then_some(place));
        }
    }

    /// A full-detail chunk has loaded or failed.
    pub(super) fn note_arrived(&mut self, key: ChunkKey) {
        let [x, y, z] = key.coords();
        if let Some(column) = self.columns.get_mut(&[x, z])
            && column.awaited() == Some(y)
        {
            self.due.extend(column.make_due().then_some([x, z]));
        }
    }

    /// A full-detail chunk has other voxels than it had, or than it was taken to have.
    pub(super) fn note_changed(&mut self, key: ChunkKey) {
        let [x, y, z] = key.coords();
        self.forget_from([x, z], y);
    }

    fn forget_from(&mut self, place: Place, y: i32) {
        let Some(column) = self.columns.get_mut(&place) else {
            return;
        };
        if column.sky.has_passed(y) {
            let heights = column.sky.heights().unwrap_or(&self.open);
            (column.before_edits).get_or_insert_with(|| Arc::clone(heights));
            self.bytes -= column.sky.heap_bytes();
            column.sky.forget_from(y);
            self.bytes += column.sky.heap_bytes();
        } else if column.awaited().is_none() {
            return;
        }
        // The chunks that it holds may no longer be the next ones that can cast shade.
        column.is_way_known = false;
        self.edited.push(place);
    }

    /// Takes every column that edits have changed as far down as it can go, and up to `most` others. Returns
    /// whether there were any.
    pub(super) fn shade<G: BaseWorld, M: Mesher>(
        &mut self,
        most: usize,
        loading: &mut Loading<G>,
        requests: &mut Requests<G, M>,
    ) -> bool {
        let has_released = !self.to_release.is_empty();
        for key in self.to_release.drain(..) {
            loading.release(key, Hold::Sky, requests);
        }
        let mut places = mem::take(&mut self.edited);
        places.sort_unstable();
        places.dedup();
        let edited = places.len();
        places.extend(self.due.drain(..most.min(self.due.len())));
        for (index, &place) in places.iter().enumerate() {
            let leaves = self.leaves_around(place);
            let Some(lowest) = leaves.map(|key| key.coords()[1]).min() else {
                continue;
            };
            let Some(column) = self.columns.get_mut(&place) else {
                continue;
            };
            column.is_due &= index < edited;
            self.bytes -= column.sky.heap_bytes();
            let lowest = chunk_at(place, lowest - 1);
            let is_done = column.shade_down_to(lowest, &self.lighter, loading, requests);
            self.bytes += column.sky.heap_bytes();
            let can_go_on =
                |key: &mut ChunkKey| is_done || column.sky.is_shaded_to(key.coords()[1] - 1);
            self.woken.extend(column.waiters.extract_if(.., can_go_on));
            if is_done {
                let changed = column.take_change(lowest, &self.open);
                let group = column.late_group.take();
                let leaves = changed.map_or_else(Vec::new, |it| self.reached_by(it, place));
                self.outdated.extend(self.late_groups.leave(group, leaves));
            } else if column.before_edits.is_some() {
                (column.late_group).get_or_insert_with(|| self.late_groups.join());
            }
        }
        self.late_groups.close();
        has_released || !places.is_empty()
    }

    /// The leaves whose light depends on the sky light of these blocks of a column.
    fn reached_by(&self, changed: BlockBox, place: Place) -> Vec<ChunkKey> {
        let reach = Surroundings::REACH as i32;
        let [low, high] = [(changed.min(), -reach), (changed.max(), reach)]
            .map(|(corner, step)| corner.to_array().map(|c| c.saturating_add(step)));
        let reached = BlockBox::new(low.into(), high.into());
        let leaves = self.leaves_around(place);
        Vec::from_iter(leaves.filter(|key| reached.intersection(key.bounds()).is_some()))
    }

    fn leaves_around(&self, place: Place) -> impl Iterator<Item = ChunkKey> {
        around(place).into_iter().flat_map(|place| {
            let leaves = self.columns.get(&place).map_or(&[][..], |it| &it.leaves);
            leaves.iter().map(move |&y| chunk_at(place, y))
        })
    }

    pub(super) fn is_idle(&self) -> bool {
        self.due.is_empty()
            && self.edited.is_empty()
            && self.to_release.is_empty()
            && self.outdated.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes + self.columns.len() * 2 * size_of::<(Place, Column)>()
    }
}

fn chunk_at([x, z]: Place, y: i32) -> ChunkKey {
    ChunkKey::new(0, [x, y, z])
}

fn around([x, z]: Place) -> [Place; 9] {
    std::array::from_fn(|index| [x + index as i32 % 3 - 1, z + index as i32 / 3 - 1])
}
