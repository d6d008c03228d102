//! The highest block over any column of chunks.

use voxweir_voxel::{CHUNK_SIZE, ChunkKey, MAX_LEVEL};

use super::surface::Surface;

/// A chunk that is fewer pixels wide than this is measured when asked for, and has no table.
const FEWEST_PIXELS: u32 = 4;

#[derive(Clone)]
struct Table {
    columns: usize,
    /// `None` over nothing but voids.
    tops: Vec<Option<u16>>,
}

/// A pyramid of exact maxima.
#[derive(Clone)]
pub(super) struct Ceiling {
    first_level: u8,
    /// One for each level from the first.
    tables: Vec<Table>,
}

fn width_at(level: u8) -> u32 {
    (CHUNK_SIZE as u32) << level
}

impl Ceiling {
    pub(super) fn new(surface: &Surface) -> Self {
        let is_fine = |&level: &u8| width_at(level) < FEWEST_PIXELS * surface.scale();
        let first_level = (0..MAX_LEVEL).take_while(is_fine).count() as u8;
        let width = width_at(first_level);
        let [xs, zs] = surface
            .last()
            .map(|last| (0..last + 1).step_by(width as usize));
        let corners = zs.flat_map(|z| xs.clone().map(move |x| [x, z]));
        let finest = Table {
            columns: xs.len(),
            tops: corners.map(|at| surface.highest(at, width)).collect(),
        };
        let tables = std::iter::successors(Some(finest), |table| Some(table.halved()));
        Self {
            first_level,
            tables: tables.take((first_level..=MAX_LEVEL).len()).collect(),
        }
    }

    /// The y of the highest block in a key's column, if it has any.
    pub(super) fn over(&self, surface: &Surface, key: ChunkKey) -> Option<u16> {
        let (width, [x, _, z]) = (width_at(key.level()), key.coords());
        let inside = |axis: usize, chunk: i32| {
            let chunk = u32::try_from(chunk).ok()?;
            (chunk <= surface.last()[axis] / width).then_some(chunk)
        };
        let (x, z) = (inside(0, x)?, inside(1, z)?);
        match key.level().checked_sub(self.first_level) {
            Some(number) => {
                let table = &self.tables[usize::from(number)];
                table.tops[z as usize * table.columns + x as usize]
            }
            None => surface.highest([x * width, z * width], width),
        }
    }

    /// The y of the world's highest block.
    pub(super) fn peak(&self) -> u16 {
        let coarsest = self.tables.last().into_iter().flat_map(|table| &table.tops);
        coarsest.flatten().copied().fold(0, u16::max)
    }
}

impl Table {
    fn halved(&self) -> Self {
        let columns = self.columns.div_ceil(2);
        let mut tops = vec![None; columns * (self.tops.len() / self.columns).div_ceil(2)];
        for (z, row) in self.tops.chunks(self.columns).enumerate() {
            for (x, &top) in row.iter().enumerate() {
                let parent = &mut tops[z / 2 * columns + x / 2];
                *parent = top.max(*parent);
            }
        }
        Self { columns, tops }
    }
}
