//! A map from chunk keys that keeps neighbours together.
//!
//! Streaming works on chunks that lie side by side, and other threads push its tables out of the cache
//! between two rounds. A hash map would scatter those chunks, at a cache miss each. Here one small hash map
//! finds a *brick* of 4 by 4 by 4 keys, and values lie in about the order of their arrival. No large
//! table is ever rehashed.

use std::hint::black_box;
use std::mem;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_mesh::Neighbourhood;
use voxweir_voxel::ChunkKey;

const CELLS: usize = 64;

/// How many keys [`ChunkMap::prefetch`] takes.
const PREFETCHED: usize = 32;

/// The first brick and the first value are always empty, and stand for any that is missing.
const NOWHERE: u32 = 0;

pub(crate) struct ChunkMap<T> {
    /// A brick's name is the level of its keys, and their coordinates divided by four.
    by_name: HashMap<ChunkKey, Tally>,
    /// The place in `values` of each key.
    bricks: Vec<[u32; CELLS]>,
    values: Vec<Option<T>>,
    unused_bricks: Vec<u32>,
    unused_places: Vec<u32>,
}

struct Tally {
    brick: u32,
    keys: u32,
}

/// The name of a key's brick, and its cell there.
#[inline]
fn locate(key: ChunkKey) -> (ChunkKey, usize) {
    let name = ChunkKey::new(key.level(), key.coords().map(|c| c >> 2));
    (name, cell_of(key.coords()))
}

/// Chunks come and go a column at a time, so a column's cells are adjacent.
#[inline]
fn cell_of([x, y, z]: [i32; 3]) -> usize {
    ((z & 3) << 4 | (x & 3) << 2 | y & 3) as usize
}

impl<T> Default for ChunkMap<T> {
    fn default() -> Self {
        Self {
            by_name: HashMap::new(),
            bricks: vec![[NOWHERE; CELLS]],
            values: vec![None],
            unused_bricks: Vec::new(),
            unused_places: Vec::new(),
        }
    }
}

impl<T> ChunkMap<T> {
    pub(crate) fn len(&self) -> usize {
        self.values.len() - 1 - self.unused_places.len()
    }

    pub(crate) fn clear(&mut self) {
        self.by_name.clear();
        self.bricks.truncate(1);
        self.values.truncate(1);
        self.unused_bricks.clear();
        self.unused_places.clear();
    }

    #[inline]
    fn brick(&self, name: ChunkKey) -> &[u32; CELLS] {
        &self.bricks[self.by_name.get(&name).map_or(NOWHERE, |it| it.brick) as usize]
    }

    #[inline]
    fn place(&self, key: ChunkKey) -> usize {
        let (name, cell) = locate(key);
        self.brick(name)[cell] as usize
    }

    #[inline]
    pub(crate) fn contains(&self, key: ChunkKey) -> bool {
        self.place(key) != NOWHERE as usize
    }

    #[inline]
    pub(crate) fn get(&self, key: ChunkKey) -> Option<&T> {
        self.values[self.place(key)].as_ref()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: ChunkKey) -> Option<&mut T> {
        let place = self.place(key);
        self.values[place].as_mut()
    }

    /// Brings the values of the first few keys into the cache, in loops that are short enough for their
    /// misses to overlap.
    pub(crate) fn prefetch(&self, keys: impl Iterator<Item = ChunkKey>) {
        let mut cells = [&NOWHERE; PREFETCHED];
        for (slot, (name, cell)) in cells.iter_mut().zip(keys.map(locate)) {
            *slot = &self.brick(name)[cell];
        }
        let places = black_box(cells.map(|place| *place as usize));
        black_box(places.map(|place| self.values[place].is_some()));
    }

    /// It finds each brick once, which is at most eight look-ups for the 27 keys.
    #[inline]
    fn places_around(&self, key: ChunkKey) -> [u32; 27] {
        let (level, centre) = (key.level(), key.coords());
        let low = centre.map(|c| (c - 1) >> 2);
        let mut bricks = [None; 8];
        Neighbourhood::OFFSETS.map(|offset| {
            let coords = [0, 1, 2].map(|axis| centre[axis] + offset[axis]);
            let name = coords.map(|c| c >> 2);
            let corner = (name[0] - low[0]) | (name[1] - low[1]) << 1 | (name[2] - low[2]) << 2;
            let brick = bricks[corner as usize % 8]
                .get_or_insert_with(|| self.brick(ChunkKey::new(level, name)));
            brick[cell_of(coords)]
        })
    }

    /// The values of a key and the 26 around it, in the order of [`Neighbourhood::OFFSETS`].
    #[inline]
    pub(crate) fn around(&self, key: ChunkKey) -> [Option<&T>; 27] {
        (self.places_around(key)).map(|place| self.values[place as usize].as_ref())
    }

    /// Changes the values of a key and the 26 around it, in that same order. A value that `change`
    /// returns is inserted.
    #[inline]
    pub(crate) fn change_around(
        &mut self,
        key: ChunkKey,
        mut change: impl FnMut(ChunkKey, Option<&mut T>) -> Option<T>,
    ) {
        for (offset, place) in Neighbourhood::OFFSETS
            .into_iter()
            .zip(self.places_around(key))
        {
            let key = key.offset(offset);
            if let Some(new) = change(key, self.values[place as usize].as_mut()) {
                self.insert(key, new);
            }
        }
    }

    /// Changes the values of a key and the 26 around it, and removes those that `keep` refuses.
    #[inline]
    pub(crate) fn retain_around(
        &mut self,
        key: ChunkKey,
        mut keep: impl FnMut(ChunkKey, &mut T) -> bool,
    ) {
        for (offset, place) in Neighbourhood::OFFSETS
            .into_iter()
            .zip(self.places_around(key))
        {
            let key = key.offset(offset);
            if (self.values[place as usize].as_mut()).is_some_and(|value| !keep(key, value)) {
                self.remove(key);
            }
        }
    }

    /// Returns the value that the key had.
    #[inline]
    pub(crate) fn insert(&mut self, key: ChunkKey, value: T) -> Option<T> {
        let (name, cell) = locate(key);
        let tally = self.by_name.entry(name).or_insert_with(|| Tally {
            brick: take_unused(&mut self.unused_bricks, &mut self.bricks, [NOWHERE; CELLS]),
            keys: 0,
        });
        let place = &mut self.bricks[tally.brick as usize][cell];
        if *place != NOWHERE {
            return self.values[*place as usize].replace(value);
        }
        tally.keys += 1;
        *place = take_unused(&mut self.unused_places, &mut self.values, None);
        // The place is empty, and finding that out in order to drop it would cost a cache miss.
        mem::forget(self.values[*place as usize].replace(value));
        None
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: ChunkKey) -> Option<T> {
        let (name, cell) = locate(key);
        let Entry::Occupied(mut tally) = self.by_name.entry(name) else {
            return None;
        };
        let place = mem::replace(&mut self.bricks[tally.get().brick as usize][cell], NOWHERE);
        let value = self.values[place as usize].take()?;
        self.unused_places.push(place);
        tally.get_mut().keys -= 1;
        if tally.get().keys == 0 {
            self.unused_bricks.push(tally.remove().brick);
        }
        Some(value)
    }

    /// In no set order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ChunkKey, &T)> {
        self.by_name.iter().flat_map(move |(name, tally)| {
            let first = ChunkKey::new(name.level(), name.coords().map(|c| c << 2));
            let cells = (0..).zip(&self.bricks[tally.brick as usize]);
            cells.filter_map(move |(cell, &place)| {
                let value = self.values[place as usize].as_ref()?;
                Some((first.offset([cell >> 2 & 3, cell & 3, cell >> 4]), value))
            })
        })
    }
}

/// The index of an item that is `empty`.
#[inline]
fn take_unused<T>(unused: &mut Vec<u32>, items: &mut Vec<T>, empty: T) -> u32 {
    unused.pop().unwrap_or_else(|| {
        items.push(empty);
        items.len() as u32 - 1
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn keys() -> impl Strategy<Value = ChunkKey> {
        (0..2u8, [-5..2, -2..2, 2..6]).prop_map(|(level, coords)| ChunkKey::new(level, coords))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_agrees_with_an_ordered_map(
            steps in prop::collection::vec((keys(), 0..64u32), 0..400),
        ) {
            let (mut map, mut model) = (ChunkMap::default(), BTreeMap::new());
            for (key, action) in steps {
                let beside = Neighbourhood::OFFSETS.map(|offset| key.offset(offset));
                match action {
                    0 => {
                        map.clear();
                        model.clear();
                    }
                    1 => {
                        map.change_around(key, |_, value| {
                            value.map(|value| *value += 1).is_none().then_some(0)
                        });
                        for key in beside {
                            model.entry(key).and_modify(|it| *it += 1).or_insert(0);
                        }
                    }
                    2 => {
                        map.retain_around(key, |_, value| *value % 2 == 0);
                        model.retain(|key, value| !beside.contains(key) || *value % 2 == 0);
                    }
                    3..24 => prop_assert_eq!(map.insert(key, action), model.insert(key, action)),
                    _ => prop_assert_eq!(map.remove(key), model.remove(&key)),
                }
                prop_assert_eq!(map.len(), model.len());
                prop_assert_eq!(map.contains(key), model.contains_key(&key));
                prop_assert_eq!(map.around(key), beside.map(|key| model.get(&key)));
            }
            prop_assert_eq!(BTreeMap::from_iter(map.iter().map(|(key, it)| (key, *it))), model);
        }
    }
}
