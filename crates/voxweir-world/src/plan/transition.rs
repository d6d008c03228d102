//! The way from what is drawn to what is wanted: which leaves replace which, and the seams that
//! each must close so that no crack opens, whichever swaps have happened.

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::{ChunkKey, Face, FaceSet};

use super::cut::{Cut, Leaf};
use super::stand_ins::StandIns;
use super::{Swap, Want};
use crate::chunk_map::ChunkMap;
use crate::haste::{Haste, Sight, rank};
use crate::octree_set::OctreeSet;

/// Replacements are gathered into waves, each of which is one swap. Where two waves meet, there are
/// walls that a later plan takes away again, so a large wave saves meshing. A small one shows
/// sooner. So the first has about this many meshes, and each of the next twice the last one's.
const FIRST_WAVE: usize = 192;

/// The largest has a sixty-fourth of the leaves, within these bounds. A frame takes in a wave whole.
const WAVES_A_VIEW: usize = 64;
const LARGEST_WAVE: [usize; 2] = [384, 1024];

/// Names a wave from one plan to the next. A wave takes in no newcomer, or in a fast flight it
/// might never be whole.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Wave {
    /// The waves that one plan forms with one haste go in order, so only the earlier of two needs walls.
    series: u32,
    number: u32,
}

impl Wave {
    fn is_no_later_than(self, other: Self) -> bool {
        self.series == other.series && self.number <= other.number
    }
}

pub(super) struct Entry {
    pub(super) key: ChunkKey,
    pub(super) want: Want,
    /// The wave that draws it or replaces it.
    wave: Option<Wave>,
    /// Its place in the last transition, if it was a leaf there.
    before: Option<u32>,
    is_replaced: bool,
}

/// Every leaf: those of the view, their stand-ins, and those that are drawn until replaced.
#[derive(Default)]
pub(super) struct Transition {
    /// The stand-ins come first, and then the view, nearest first.
    entries: Vec<Entry>,
    index: ChunkMap<u32>,
    /// The roots of the replacements that lost their waves, by taking in a newcomer.
    put_off: HashSet<ChunkKey>,
    /// It wraps after years of flight, when no wave of the same series is left.
    next_series: u32,
}

/// What a plan aims to have drawn.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub(super) view: &'a Cut,
    pub(super) stand_ins: &'a StandIns,
    pub(super) sights: &'a [Sight],
    /// Whether a coarse chunk covers ground sooner than the finer ones would.
    pub(super) is_coarse_quick: bool,
}

impl Entry {
    pub(super) fn is_new(&self) -> bool {
        self.before.is_none()
    }

    /// Whether a swap has taken it away since its plan was made.
    pub(super) fn is_replaced(&self) -> bool {
        self.is_replaced
    }
}

impl Goal<'_> {
    /// Whether a leaf of the goal is this chunk or overlaps it.
    pub(super) fn fills(self, key: ChunkKey) -> bool {
        self.view.is_leaf(key)
            || self.view.split(key).is_some_and(|split| split.leaves > 0)
            || key.ancestors().any(|key| self.view.is_leaf(key))
    }
}

fn column_of(key: ChunkKey) -> (u8, i32, i32) {
    let [x, _, z] = key.coords();
    (key.level(), x, z)
}

/// The smallest swap: all that is drawn within one chunk, for all that is wanted there.
struct Replacement {
    root: ChunkKey,
    /// Indices of entries.
    new: Vec<usize>,
    wave: Option<Wave>,
}

impl Transition {
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn get(&self, key: ChunkKey) -> Option<&Entry> {
        (self.index.get(key)).map(|&index| &self.entries[index as usize])
    }

    fn place_of(&self, key: ChunkKey) -> usize {
        *self.index.get(key).expect("it is a leaf") as usize
    }

    /// What each entry of the last transition has become in this one, if it is still a leaf.
    pub(super) fn successors(&self, last: &Self) -> Vec<Option<&Entry>> {
        let mut successors = vec![None; last.entries.len()];
        for entry in &self.entries {
            if let Some(before) = entry.before {
                successors[before as usize] = Some(entry);
            }
        }
        successors
    }

    pub(super) fn put_off(&self) -> &HashSet<ChunkKey> {
        &self.put_off
    }

    pub(super) fn note_drawn(&mut self, key: ChunkKey) {
        let place = self.place_of(key);
        let entry = &mut self.entries[place];
        (entry.want, entry.wave) = (entry.want.once_drawn(), None);
    }

    /// The entry stays in the list, so that the next plan can release what it needed.
    pub(super) fn note_replaced(&mut self, key: ChunkKey) {
        if let Some(place) = self.index.remove(key) {
            self.entries[place as usize].is_replaced = true;
        }
    }

    /// Makes this the transition that follows `last`. The goal must fill every drawn chunk.
    pub(super) fn rebuild(&mut self, last: &Self, goal: Goal<'_>, drawn: &OctreeSet) -> Vec<Swap> {
        self.entries.clear();
        self.index.clear();
        self.put_off.clear();
        self.next_series = last.next_series;
        let mut replacements = self.add_goal(last, goal, drawn);
        for entry in &last.entries {
            if !self.index.contains(entry.key) && drawn.contains(entry.key) {
                self.push(last, entry.key, entry.want.seams, false);
            }
        }
        self.sort_by_readiness(&mut replacements, goal.sights);
        let mut swaps = self.form_waves(&mut replacements, drawn);
        for swap in &mut swaps {
            self.close_seams(swap, drawn);
        }
        swaps
    }

    fn push(&mut self, last: &Self, key: ChunkKey, seams: FaceSet, is_in_view: bool) -> usize {
        let want = Want {
            seams,
            is_in_view,
            is_free: false,
            is_deferred: false,
            haste: Haste::Normal,
        };
        self.index.insert(key, self.entries.len() as u32);
        self.entries.push(Entry {
            key,
            want,
            wave: None,
            before: last.index.get(key).copied(),
            is_replaced: false,
        });
        self.entries.len() - 1
    }

    /// Adds the leaves of the goal, and those of the view that wait behind its stand-ins.
    fn add_goal(&mut self, last: &Self, goal: Goal<'_>, drawn: &OctreeSet) -> Vec<Replacement> {
        let Goal {
            view, stand_ins, ..
        } = goal;
        let mut replacements = Vec::new();
        let mut by_root = HashMap::new();
        for &Leaf { key, seams, .. } in stand_ins.leaves().iter().chain(view.leaves()) {
            let is_in_view = !stand_ins.contains(key);
            if stand_ins.covers(key) {
                let index = self.push(last, key, seams, is_in_view);
                self.entries[index].want.is_deferred = true;
                continue;
            }
            let index = self.push(last, key, seams.union(stand_ins.seams_of(key)), is_in_view);
            let Entry { want, before, .. } = &mut self.entries[index];
            let before = before.map(|place| &last.entries[place as usize]);
            let meets_another_level = |face| !drawn.across_seam(key, face).is_empty();
            if drawn.contains(key) {
                let had = before.map_or(FaceSet::EMPTY, |entry| entry.want.seams);
                let faces = Face::ALL.into_iter();
                let dropped = faces.filter(|&face| had.contains(face) && !seams.contains(face));
                let kept = dropped.filter(|&face| meets_another_level(face));
                want.seams = want.seams.union(kept.collect());
                continue;
            }
            let coarser = drawn.ancestor(key);
            if !is_in_view || coarser.is_none() && key.level() > 0 && goal.is_coarse_quick {
                want.haste = Haste::Early;
            }
            want.is_free = coarser.is_none()
                && !drawn.contains_at_or_below(key)
                && !Face::ALL.into_iter().any(meets_another_level);
            if !want.is_free {
                let (root, wave) = (coarser.unwrap_or(key), before.and_then(|it| it.wave));
                let number = *by_root.entry(root).or_insert_with(|| {
                    let new = Vec::new();
                    replacements.push(Replacement { root, new, wave });
                    replacements.len() - 1
                });
                let replacement = &mut replacements[number];
                replacement.new.push(index);
                replacement.wave.take_if(|old| Some(*old) != wave);
            }
        }
        let was_in_a_wave = |root| last.get(root).is_some_and(|entry| entry.wave.is_some());
        let without_wave = replacements.iter().filter(|it| it.wave.is_none());
        let roots = without_wave.map(|replacement| replacement.root);
        self.put_off
            .extend(roots.filter(|&root| was_in_a_wave(root)));
        replacements
    }

    /// Puts replacements in the order in which the workers will finish them, so that few meshes wait for an earlier wave.
    ///
    /// Those above one another stay together. Ground lies level, so a border between them would need the most walls.
    fn sort_by_readiness(&self, replacements: &mut [Replacement], sights: &[Sight]) {
        let mut columns = HashMap::new();
        for Replacement { root, new, .. } in &*replacements {
            let ranks = new.iter().map(|&at| rank(self.entries[at].key, sights));
            let last = columns.entry(column_of(*root)).or_insert(0.0);
            *last = ranks.fold(*last, f64::max);
        }
        // No rank is negative, so their bits are in their order.
        replacements.sort_by_cached_key(|it| {
            let column = column_of(it.root);
            (columns[&column].to_bits(), column)
        });
    }

    /// Gives each replacement a wave, and returns a swap for each wave.
    fn form_waves(&mut self, replacements: &mut [Replacement], drawn: &OctreeSet) -> Vec<Swap> {
        let [least, most] = LARGEST_WAVE;
        let largest = (self.entries.len() / WAVES_A_VIEW).clamp(least, most);
        for haste in [Haste::Early, Haste::Normal] {
            let (mut size, mut taken) = (FIRST_WAVE, 0);
            let mut next = Wave {
                series: self.next_series,
                number: 0,
            };
            self.next_series = self.next_series.wrapping_add(1);
            let mut last_column = None;
            for Replacement { root, new, wave } in &mut *replacements {
                // A stand-in comes before any leaf of the view, and lends the rest its haste.
                if self.entries[new[0]].want.haste != haste {
                    continue;
                }
                new.iter()
                    .for_each(|&index| self.entries[index].want.haste = haste);
                if wave.is_some() {
                    continue;
                }
                let is_new_column = last_column.replace(column_of(*root)) != Some(column_of(*root));
                if taken >= size && is_new_column || taken > 0 && taken + new.len() > most {
                    next.number += 1;
                    (size, taken) = (largest.min(2 * size), 0);
                }
                *wave = Some(next);
                taken += new.len();
            }
        }

        replacements.sort_by_key(|replacement| replacement.wave);
        let waves = replacements.chunk_by(|a, b| a.wave == b.wave);
        waves.map(|members| self.swap_of(members, drawn)).collect()
    }

    fn swap_of(&mut self, members: &[Replacement], drawn: &OctreeSet) -> Swap {
        let mut swap = Swap::default();
        for Replacement { root, new, wave } in members {
            swap.series = wave.map_or(0, |wave| wave.series);
            for key in drawn.at_or_below(*root) {
                let place = self.place_of(key);
                self.entries[place].wave = *wave;
                swap.old.push(key);
            }
            for &index in new {
                self.entries[index].wave = *wave;
                swap.new.push(self.entries[index].key);
            }
        }
        swap
    }

    /// Walls both sides wherever a new leaf meets a drawn one of another level that may outlast the swap.
    fn close_seams(&mut self, swap: &mut Swap, drawn: &OctreeSet) {
        for &key in &swap.new {
            let index = self.place_of(key);
            for face in Face::ALL {
                for beside in drawn.across_seam(key, face) {
                    let other = self.place_of(beside);
                    let waves = self.entries[other].wave.zip(self.entries[index].wave);
                    if !waves.is_some_and(|(theirs, ours)| theirs.is_no_later_than(ours)) {
                        for (index, face) in [(index, face), (other, face.opposite())] {
                            let want = &mut self.entries[index].want;
                            want.seams = want.seams.with(face);
                        }
                        swap.beside.push(beside);
                    }
                }
            }
        }
        swap.beside.sort_unstable();
        swap.beside.dedup();
    }
}
