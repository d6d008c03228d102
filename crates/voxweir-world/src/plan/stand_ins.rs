//! Coarse chunks that are drawn first, where the view would otherwise stay empty or very coarse
//! until thousands of meshes were ready.

use hashbrown::HashSet;
use voxweir_voxel::{ChunkKey, Face, FaceSet};

use super::cut::{Cut, Leaf};
use crate::octree_set::OctreeSet;

/// Stand-ins in empty space are what a viewer with this detail distance would see.
const DETAIL_DISTANCE: f64 = 24.0;

/// Finer stand-ins would save too little.
const FINEST_LEVEL: u8 = 2;

/// A stand-in takes the place of more leaves than this.
const FEWEST_LEAVES: usize = 4;

/// Empty space gets stand-ins if it holds more than one leaf of the view in this many, as at the
/// start and after a teleport. The rim that a flight uncovers is coarse already.
const EMPTY_SHARE: usize = 8;

/// A drawn chunk over more leaves than this is first replaced by its grandchildren. So is one whose
/// replacement has been put off by a change of plan, since those stay the same as the viewer moves.
const MOST_LEAVES_IN_ONE_STEP: usize = 1024;

#[derive(Default)]
pub(super) struct StandIns {
    keys: OctreeSet,
    leaves: Vec<Leaf>,
}

impl StandIns {
    /// The stand-ins that follow `self` on the way from what is drawn to `view`.
    pub(super) fn next(&self, view: &Cut, drawn: &OctreeSet, put_off: &HashSet<ChunkKey>) -> Self {
        let mut search = Search {
            view,
            drawn,
            put_off,
            last: &self.keys,
            in_empty_space: Vec::new(),
            under_drawn: Vec::new(),
        };
        view.roots().iter().for_each(|&root| search.visit(root));
        let covered = |&key: &ChunkKey| view.split(key).map_or(0, |split| split.leaves);
        let uncovered: usize = search.in_empty_space.iter().map(covered).sum();
        if uncovered * EMPTY_SHARE <= view.leaves().len() {
            search.in_empty_space.retain(|&key| self.keys.contains(key));
        }

        let keys = [search.in_empty_space, search.under_drawn].concat();
        let mut next = Self::default();
        keys.iter().for_each(|&key| _ = next.keys.insert(key));
        let leaf = |&key: &ChunkKey| {
            let is_seam = |face: &Face| {
                let beside = key.neighbour(*face);
                !next.keys.contains(beside)
                    && (view.is_at_another_level(beside) || next.covers(beside))
            };
            Some(Leaf {
                key,
                seams: Face::ALL.into_iter().filter(is_seam).collect(),
                distance_squared: view.split(key)?.distance_squared,
            })
        };
        next.leaves = keys.iter().filter_map(leaf).collect();
        next
    }

    pub(super) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    pub(super) fn contains(&self, key: ChunkKey) -> bool {
        self.keys.contains(key)
    }

    /// Whether a coarser stand-in is over this chunk.
    pub(super) fn covers(&self, key: ChunkKey) -> bool {
        self.keys.ancestor(key).is_some()
    }

    /// The faces of a leaf of the view that meet a coarser stand-in.
    pub(super) fn seams_of(&self, key: ChunkKey) -> FaceSet {
        let is_seam = |face: &Face| self.covers(key.neighbour(*face));
        Face::ALL.into_iter().filter(is_seam).collect()
    }
}

struct Search<'a> {
    view: &'a Cut,
    drawn: &'a OctreeSet,
    put_off: &'a HashSet<ChunkKey>,
    last: &'a OctreeSet,
    in_empty_space: Vec<ChunkKey>,
    under_drawn: Vec<ChunkKey>,
}

impl Search<'_> {
    fn visit(&mut self, key: ChunkKey) {
        let split = self.view.split(key);
        let Some(split) = split.filter(|split| split.leaves > FEWEST_LEAVES) else {
            return;
        };
        let reach = DETAIL_DISTANCE * f64::from(key.voxel_width()) / 2.0;
        let is_fine_enough = key.level() <= FINEST_LEVEL || split.distance_squared > reach * reach;
        if self.drawn.contains(key) {
            let is_under_way = self.last.contains_at_or_below(key) && !self.last.contains(key);
            if split.leaves > MOST_LEAVES_IN_ONE_STEP || self.put_off.contains(&key) || is_under_way
            {
                let finer: Vec<_> = if key.level() > FINEST_LEVEL {
                    children(key).flat_map(children).collect()
                } else {
                    children(key).collect()
                };
                let is_split =
                    |key: &ChunkKey| self.view.split(*key).is_some_and(|it| it.leaves > 0);
                self.under_drawn.extend(finer.into_iter().filter(is_split));
            }
        } else if is_fine_enough && !self.drawn.contains_at_or_below(key) {
            self.in_empty_space.push(key);
        } else if key.level() > FINEST_LEVEL {
            children(key).for_each(|child| self.visit(child));
        }
    }
}

fn children(key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
    key.children().into_iter().flatten()
}
