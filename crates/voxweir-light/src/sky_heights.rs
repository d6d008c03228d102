//! How far down full sky light falls.

use std::fmt;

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

    #[inline(always)]
    pub(crate) fn row(&self, z: usize) -> [i32; CHUNK_SIZE] {
        let bytes = match &self.rows {
            Packed::Narrow(rows) => &rows[z],
            Packed::Wide(rows) => return rows[z],
        };
        let mut row = [0; CHUNK_SIZE];
        for (height, &byte) in row.iter_mut().zip(bytes) {
            *height = self.widened(byte);
        }
        row
    }

    /// `lowest` and `highest` are those of the rows.
    #[inline(always)]
    pub(crate) fn replace(&mut self, rows: &Rows<i32>, lowest: i32, highest: i32) {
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
            own => *own = Packed::Wide(Box::new(*rows)),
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
