//! The light and the sky heights that have been made, by column of chunks.

use hashbrown::{HashMap, HashSet};
use voxweir_light::{ChunkLight, SkyHeights};
use voxweir_voxel::ChunkKey;

use super::sky_column::SkyColumn;

/// A column is evicted whole, so this bounds one that stays in use.
const MOST_LIGHTS_A_COLUMN: usize = 128;

#[derive(Default)]
struct Column {
    sky: SkyColumn,
    /// Each with its chunk's y, in that order.
    lights: Vec<(i32, ChunkLight)>,
    last_use: u64,
}

impl Column {
    fn bytes(&self) -> usize {
        let lights = self.lights.iter().map(|(_, light)| light.heap_bytes());
        2 * size_of::<([i32; 2], Self)>()
            + self.sky.heap_bytes()
            + self.lights.capacity() * size_of::<(i32, ChunkLight)>()
            + lights.sum::<usize>()
    }

    fn find(&self, y: i32) -> Result<usize, usize> {
        self.lights.binary_search_by_key(&y, |&(y, _)| y)
    }
}

#[derive(Default)]
pub(crate) struct Cache {
    columns: HashMap<[i32; 2], Column>,
    open_sky: SkyHeights,
    uses: u64,
    bytes: usize,
}

impl Cache {
    #[inline]
    pub(crate) fn get(&mut self, key: ChunkKey) -> Option<&ChunkLight> {
        let [x, y, z] = key.coords();
        let column = self.columns.get_mut(&[x, z])?;
        column.last_use = self.uses;
        Some(&column.lights[column.find(y).ok()?].1)
    }

    pub(super) fn insert(&mut self, key: ChunkKey, light: ChunkLight) {
        let [x, y, z] = key.coords();
        self.change([x, z], |column| {
            if column.lights.len() == MOST_LIGHTS_A_COLUMN {
                let (Ok(place) | Err(place)) = column.find(y);
                let is_low = place < MOST_LIGHTS_A_COLUMN / 2;
                (column.lights).remove(if is_low { MOST_LIGHTS_A_COLUMN - 1 } else { 0 });
            }
            match column.find(y) {
                Ok(place) => column.lights[place].1 = light,
                Err(place) => column.lights.insert(place, (y, light)),
            }
        });
    }

    pub(super) fn heights(&self, place: [i32; 2]) -> &SkyHeights {
        let heights = self.columns.get(&place).and_then(|it| it.sky.heights());
        heights.map_or(&self.open_sky, |it| it)
    }

    pub(super) fn change_sky<R>(
        &mut self,
        place: [i32; 2],
        change: impl FnOnce(&mut SkyColumn) -> R,
    ) -> R {
        self.change(place, |column| change(&mut column.sky))
    }

    fn change<R>(&mut self, place: [i32; 2], change: impl FnOnce(&mut Column) -> R) -> R {
        self.bytes -= self.columns.get(&place).map_or(0, Column::bytes);
        let column = self.columns.entry(place).or_default();
        let result = change(column);
        self.uses += 1;
        column.last_use = self.uses;
        self.bytes += column.bytes();
        result
    }

    /// A chunk lights those around it, and shades all that lie beneath those.
    pub(super) fn forget_what_depends_on(&mut self, key: ChunkKey) {
        let [x, y, z] = key.coords();
        for place in around(key) {
            if let Some(column) = self.columns.get_mut(&place) {
                self.bytes -= column.bytes();
                column.lights.retain(|&(lit, _)| lit > y + 1);
                if place == [x, z] {
                    column.sky.forget_from(y);
                }
                self.bytes += column.bytes();
            }
        }
    }

    /// Past `most_bytes`, evicts the columns that were used longest ago, until a quarter is free. It spares
    /// those around the chunks that are in use.
    pub(super) fn trim<I: Iterator<Item = ChunkKey>>(
        &mut self,
        most_bytes: usize,
        in_use: impl FnOnce() -> I,
    ) {
        if self.bytes <= most_bytes {
            return;
        }
        let spared: HashSet<_> = in_use().flat_map(around).collect();
        let columns = self
            .columns
            .iter()
            .filter(|&(place, _)| !spared.contains(place));
        let mut oldest: Vec<_> = columns.map(|(&place, it)| (it.last_use, place)).collect();
        oldest.sort_unstable();
        for (_, place) in oldest {
            if self.bytes <= most_bytes / 4 * 3 {
                break;
            }
            self.bytes -= self.columns.remove(&place).map_or(0, |it| it.bytes());
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

/// A chunk's column and the eight beside it.
fn around(key: ChunkKey) -> impl Iterator<Item = [i32; 2]> {
    let [x, _, z] = key.coords();
    (0..9).map(move |index| [x + index % 3 - 1, z + index / 3 - 1])
}
