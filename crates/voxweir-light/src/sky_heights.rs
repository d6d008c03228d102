//! How far down full sky light falls.

use std::fmt;

use fearless_simd::{prelude::*, u8x32};
use voxweir_voxel::{CHUNK_SIZE, ChunkKey};

/// Indexed by z, then x.
pub(crate) type Rows<T> = [[T; CHUNK_SIZE]; CHUNK_SIZE];

/// A world keeps thousands of these, so the heights take a byte each wherever they fit one.
#[derive(Clone, PartialEq, Eq)]
enum Packed {
    /// A byte of 0 is open, and 255 is the highest.
    Narrow(Box<Rows<u8>>),
    Wide(Box<Rows<i32>>),
}

/// For each column of blocks in a column of chunks, the y of the lowest block that has full sky light.
///
/// Start from [`open`](Self::open), and give [`Lighter::shade`](crate::Lighter::shade) the column's
/// chunks in any order. A chunk's light needs only those from the chunk beneath it upward. Going from
/// the top down, stop once the rest [cannot matter](Self::can_be_raised_by).
#[derive(Clone, PartialEq, Eq)]
pub struct SkyHeights {
    rows: Packed,
    pub(crate) lowest: i32,
    pub(crate) highest: i32,
}

impl SkyHeights {
    /// The heights of a column that nothing shades, which are all `i32::MIN`.
    pub fn open() -> Self {
        Self {
            rows: Packed::Narrow(Box::default()),
            lowest: i32::MIN,
            highest: i32::MIN,
        }
    }

    /// The height at a place within the chunks.
    ///
    /// # Panics
    /// If a coordinate is [`CHUNK_SIZE`] or more.
    #[inline]
    pub fn get(&self, x: usize, z: usize) -> i32 {
        match &self.rows {
            Packed::Narrow(rows) => self.widened(rows[z][x]),
            Packed::Wide(rows) => rows[z][x],
        }
    }

    #[inline(always)]
    fn widened(&self, byte: u8) -> i32 {
        let shaded = self.highest.wrapping_sub((!byte).into());
        if byte == 0 { i32::MIN } else { shaded }
    }

    /// How far the heights of eight rows from `8 * quarter` on are above `bottom`, from 0 to 255.
    #[inline(always)]
    pub(crate) fn rows_above<S: Simd>(
        &self,
        simd: S,
        quarter: usize,
        bottom: i32,
    ) -> [u8x32<S>; 8] {
        let mut above = [u8x32::splat(simd, 0); 8];
        let rows = match &self.rows {
            Packed::Narrow(rows) => &rows.as_chunks::<8>().0[quarter],
            Packed::Wide(rows) => {
                for (above, row) in above.iter_mut().zip(&rows.as_chunks::<8>().0[quarter]) {
                    *above = u8x32::load_array(simd, wide_row_above(row, bottom));
                }
                return above;
            }
        };
        // A byte of 255 is the highest, so this is what each byte lacks.
        let excess = self.highest.saturating_sub(bottom).clamp(0, 510) - 255;
        let amount = u8x32::splat(simd, excess.unsigned_abs() as u8);
        for (above, row) in above.iter_mut().zip(rows) {
            let bytes = u8x32::load_array_ref(simd, row);
            *above = if excess <= 0 {
                bytes.saturating_sub(amount)
            } else {
                bytes.simd_eq(0).select(bytes, bytes.saturating_add(amount))
            };
        }
        above
    }

    /// Raises each height to `base` plus its count, unless that is 0. `most` is the greatest count.
    #[inline(always)]
    pub(crate) fn raise<S: Simd>(&mut self, simd: S, base: i32, counts: &Rows<u8>, most: u8) {
        let highest = self.highest.max(base + i32::from(most));
        // Bytes count down from the highest. So the old ones stay right only if that stays, or all are open.
        let stays = highest == self.highest || self.highest == i32::MIN;
        match (&mut self.rows, u8::try_from(highest.abs_diff(base))) {
            (Packed::Narrow(rows), Ok(depth)) if stays => {
                let mut least = u8x32::splat(simd, u8::MAX);
                for (row, counts) in rows.iter_mut().zip(counts) {
                    let counts = u8x32::load_array_ref(simd, counts);
                    let own = counts.simd_eq(0).select(counts, counts + !depth);
                    let raised = own.max(u8x32::load_array_ref(simd, row));
                    raised.store_array(row);
                    least = least.min(raised);
                }
                self.highest = highest;
                self.lowest = self.widened(least.reduce_min());
            }
            _ => self.raise_and_repack(base, counts),
        }
    }

    #[inline(never)]
    fn raise_and_repack(&mut self, base: i32, counts: &Rows<u8>) {
        let mut rows = match &self.rows {
            Packed::Narrow(rows) => rows.map(|row| row.map(|byte| self.widened(byte))),
            Packed::Wide(rows) => **rows,
        };
        let (mut lowest, mut highest) = (i32::MAX, i32::MIN);
        for (height, &count) in rows
            .as_flattened_mut()
            .iter_mut()
            .zip(counts.as_flattened())
        {
            let own = if count == 0 {
                i32::MIN
            } else {
                base + i32::from(count)
            };
            *height = own.max(*height);
            (lowest, highest) = (lowest.min(*height), highest.max(*height));
        }
        (self.lowest, self.highest) = (lowest, highest);
        let (mut bytes, mut fits) = (Rows::<u8>::default(), true);
        for (byte, &height) in bytes.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
            let (is_open, depth) = (height == i32::MIN, highest.wrapping_sub(height) as u32);
            fits &= is_open | (depth < 255);
            *byte = if is_open { 0 } else { !depth as u8 };
        }
        match &mut self.rows {
            Packed::Narrow(own) if fits => **own = bytes,
            own if fits => *own = Packed::Narrow(Box::new(bytes)),
            own => *own = Packed::Wide(Box::new(rows)),
        }
    }

    /// The least of the heights.
    pub fn lowest(&self) -> i32 {
        self.lowest
    }

    /// The greatest of the heights.
    pub fn highest(&self) -> i32 {
        self.highest
    }

    /// Whether full sky light still falls into this chunk of the column. If not, neither the chunk nor
    /// any beneath it can change the heights.
    pub fn can_be_raised_by(&self, key: ChunkKey) -> bool {
        self.lowest <= key.bounds().max().y
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        match &self.rows {
            Packed::Narrow(rows) => size_of_val(&**rows),
            Packed::Wide(rows) => size_of_val(&**rows),
        }
    }
}

#[inline(never)]
fn wide_row_above(row: &[i32; CHUNK_SIZE], bottom: i32) -> [u8; CHUNK_SIZE] {
    let top = bottom.saturating_add(u8::MAX.into());
    row.map(|height| (height.max(bottom).min(top) - bottom) as u8)
}

impl Default for SkyHeights {
    fn default() -> Self {
        Self::open()
    }
}

impl fmt::Debug for SkyHeights {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SkyHeights({}..={})", self.lowest, self.highest)
    }
}
