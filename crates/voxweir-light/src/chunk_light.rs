//! A chunk's light, as plain words.

use std::borrow::Cow;
use std::{fmt, mem};

use crate::{Light, MAX_LIGHT};

/// Red, green, blue and sky.
pub(crate) const CHANNELS: usize = 4;
pub(crate) const SKY: usize = 3;

/// The number of bricks along each axis.
pub(crate) const BRICKS: usize = 9;
pub(crate) const TABLE_WORDS: usize = BRICKS * BRICKS;
pub(crate) const BRICK_WORDS: usize = 8;

const ROW_MASK: u32 = (1 << BRICKS) - 1;

/// The light of a chunk and of a border of one voxel, which smooth shading needs. The default is dark.
///
/// It is either [uniform](Self::as_uniform), which takes no memory, or [words](Self::words) that a
/// shader can read from a storage buffer. They hold bricks of 4³ voxels, and only where light varies.
///
/// # Layout
///
/// Voxel (x, y, z) is in brick `(x + 1, y + 1, z + 1) / 4`, so there are 9³ bricks.
///
/// | Words | Bits | Meaning |
/// |---|---|---|
/// | 0 to 3: red, green, blue and sky | 0–3 | An amount to take from the channel's every value, stopping at 0 |
/// | | 4–31 | Where the channel's table starts, or 0 if its every value is 15. Channels may share one. |
/// | A table's 81, at `z + 9 * y` for a row of bricks | 0–8 | By x, whether the brick is stored |
/// | | 9–17 | By x, whether a brick that is not stored is all 15 rather than all 0 |
/// | | 18–31 | How many bricks lie between the table's end and the row's stored ones |
/// | A brick's 8 | | Four bits a voxel, from the lowest up, in the order `x + 4 * y + 16 * z` |
///
/// # Closed blocks
///
/// A block that light cannot enter has no sky light. But where no open block around it lacks full
/// sky light, it may read as 15, so that sunlit ground needs no bricks. To blend the voxels in front
/// of a face, a shader should replace each 0 by the value straight in front: walls then neither
/// darken the face nor let light through. A lighter can be made
/// [exact](crate::Lighter::with_exact_closed_blocks) instead.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ChunkLight {
    /// It counts only if there are no words.
    pub(crate) uniform: Light,
    pub(crate) words: Vec<u32>,
}

impl ChunkLight {
    /// The same light everywhere.
    pub const fn uniform(light: Light) -> Self {
        Self {
            uniform: light,
            words: Vec::new(),
        }
    }

    /// The light of every voxel, if there are no [words](Self::words).
    #[inline]
    pub fn as_uniform(&self) -> Option<Light> {
        self.words.is_empty().then_some(self.uniform)
    }

    /// The words of the [layout](Self#layout), or none if the light is uniform.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The form in which a mesh carries it: no words under the open sky, the first four of the
    /// [layout](Self#layout) for any other uniform light, and otherwise all.
    pub fn to_mesh_words(&self) -> Cow<'_, [u32]> {
        match self.as_uniform() {
            None | Some(Light::OPEN_SKY) => Cow::Borrowed(&self.words),
            Some(light) => {
                let levels = light.block().into_iter().chain([light.sky()]);
                levels.map(|level| header(0, MAX_LIGHT - level)).collect()
            }
        }
    }

    /// The reverse of [`to_mesh_words`](Self::to_mesh_words). If the words came from anywhere else,
    /// [`sample`](Self::sample) may panic.
    pub fn from_mesh_words(words: &[u32]) -> Self {
        let mut light = Self {
            uniform: Light::OPEN_SKY,
            words: words.to_vec(),
        };
        light.drop_words_if_uniform();
        light
    }

    fn drop_words_if_uniform(&mut self) {
        if self.words.len() == CHANNELS {
            self.uniform = self.sample([0; 3]);
            self.words.clear();
        } else if !self.words.is_empty() {
            self.uniform = Light::DARK;
        }
    }

    /// The light at a voxel, counted from the chunk's lowest, as a shader reads it.
    ///
    /// # Panics
    /// If a coordinate is outside `-1..=32`.
    #[inline]
    pub fn sample(&self, voxel: [i32; 3]) -> Light {
        assert!(
            voxel.iter().all(|c| (-1..=32).contains(c)),
            "a chunk's light reaches one voxel past the chunk"
        );
        self.as_uniform().unwrap_or_else(|| {
            let voxel = voxel.map(|c| (c + 1) as usize);
            let level = |channel| self.level(channel, voxel);
            Light::new(level(SKY), [0, 1, 2].map(level))
        })
    }

    #[inline]
    fn level(&self, channel: usize, [x, y, z]: [usize; 3]) -> u8 {
        let (table, dimming) = split_header(self.words[channel]);
        if table == 0 {
            return MAX_LIGHT - dimming;
        }
        let row = Row::from_word(self.words[table + z / 4 + BRICKS * (y / 4)]);
        let level = match row.brick(table, x / 4) {
            Some(brick) => {
                let place = x % 4 + 4 * (y % 4) + 16 * (z % 4);
                (self.words[brick + place / 8] >> (place % 8 * 4)) as u8 & MAX_LIGHT
            }
            None => MAX_LIGHT * (row.full >> (x / 4) & 1) as u8,
        };
        level.saturating_sub(dimming)
    }

    /// Drops the bricks that hold no voxel of these boxes, each given by its lowest and highest voxel.
    /// They may then read as anything. A renderer needs only the voxels in front of a mesh's faces, and one
    /// more all round.
    pub fn keep_only(&mut self, boxes: impl IntoIterator<Item = [[i32; 3]; 2]>) {
        if self.words.is_empty() {
            return;
        }
        let mut wanted = [0; TABLE_WORDS];
        boxes.into_iter().for_each(|corners| {
            let [[x0, y0, z0], [x1, y1, z1]] =
                corners.map(|corner| corner.map(|c| (c.clamp(-1, 32) + 1) as usize / 4));
            let row = ROW_MASK << x0 & ROW_MASK >> (BRICKS - 1 - x1);
            // Nearly every box is at most two bricks wide, and then takes no branch.
            if y1.wrapping_sub(y0) | z1.wrapping_sub(z0) <= 1 {
                for (y, z) in [(y0, z0), (y0, z1), (y1, z0), (y1, z1)] {
                    wanted[z + BRICKS * y] |= row;
                }
            } else {
                for (y, z) in (y0..=y1).flat_map(|y| (z0..=z1).map(move |z| (y, z))) {
                    wanted[z + BRICKS * y] |= row;
                }
            }
        });
        let room = Vec::with_capacity(self.words.len());
        let old = mem::replace(&mut self.words, room);
        self.words.extend(&old[..CHANNELS]);
        for channel in 0..CHANNELS {
            let (table, dimming) = split_header(old[channel]);
            let first = old.iter().position(|&it| split_header(it).0 == table);
            let rows = || (old[table..].iter().map(|&it| Row::from_word(it))).zip(&wanted);
            self.words[channel] = match first.filter(|&first| first < channel) {
                _ if table == 0 => old[channel],
                _ if rows().all(|(row, wanted)| wanted & (row.stored | row.full) == 0) => {
                    header(0, MAX_LIGHT)
                }
                _ if rows().all(|(row, wanted)| wanted & (row.stored | !row.full) == 0) => {
                    header(0, dimming)
                }
                Some(first) => header(split_header(self.words[first]).0, dimming),
                None => header(self.copy_table(&old, table, &wanted), dimming),
            };
        }
        self.drop_words_if_uniform();
    }

    fn copy_table(&mut self, old: &[u32], table: usize, wanted: &[u32; TABLE_WORDS]) -> usize {
        let mut writer = TableWriter::new(&mut self.words);
        for (place, wanted) in wanted.iter().enumerate() {
            let row = Row::from_word(old[table + place]);
            writer.write_row(place, row.stored & wanted, row.full, |x| {
                let brick = row.brick(table, x).unwrap_or_default();
                std::array::from_fn(|word| old[brick + word])
            });
        }
        writer.table
    }

    /// The bytes that it holds on the heap. A clone holds no more than its words.
    pub fn heap_bytes(&self) -> usize {
        self.words.capacity() * size_of::<u32>()
    }
}

impl fmt::Debug for ChunkLight {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_uniform() {
            Some(light) => write!(formatter, "ChunkLight(all {light:?})"),
            None => write!(formatter, "ChunkLight({} words)", self.words.len()),
        }
    }
}

pub(crate) const fn header(table: usize, dimming: u8) -> u32 {
    (table as u32) << 4 | dimming as u32
}

#[inline]
fn split_header(word: u32) -> (usize, u8) {
    ((word >> 4) as usize, word as u8 & MAX_LIGHT)
}

/// One word of a table.
#[derive(Clone, Copy, Default)]
struct Row {
    stored: u32,
    full: u32,
    first: u32,
}

impl Row {
    #[inline]
    fn from_word(word: u32) -> Self {
        Self {
            stored: word & ROW_MASK,
            full: word >> BRICKS & ROW_MASK,
            first: word >> (2 * BRICKS),
        }
    }

    /// Where a brick's words start, if it is stored.
    #[inline]
    fn brick(self, table: usize, x: usize) -> Option<usize> {
        let number = self.first + (self.stored & !(u32::MAX << x)).count_ones();
        (self.stored >> x & 1 == 1).then_some(table + TABLE_WORDS + number as usize * BRICK_WORDS)
    }
}

/// Appends a table, which starts dark, and its bricks.
pub(crate) struct TableWriter<'a> {
    words: &'a mut Vec<u32>,
    pub(crate) table: usize,
    /// The last row that has bricks of its own.
    last: Row,
}

impl<'a> TableWriter<'a> {
    #[inline(always)]
    pub(crate) fn new(words: &'a mut Vec<u32>) -> Self {
        let table = words.len();
        words.extend([0; TABLE_WORDS]);
        let last = Row::default();
        Self { words, table, last }
    }

    #[inline(always)]
    pub(crate) fn has_bricks(&self) -> bool {
        self.last.stored != 0
    }

    /// A row with no bricks.
    #[inline(always)]
    pub(crate) fn write_plain_row(&mut self, place: usize, full: u32) {
        self.words[self.table + place] = full << BRICKS;
    }

    /// A row whose bricks equal the last one's shares them, as all do under a sea.
    #[inline(always)]
    pub(crate) fn write_row(
        &mut self,
        place: usize,
        stored: u32,
        full: u32,
        brick_at: impl Fn(usize) -> [u32; BRICK_WORDS],
    ) {
        let mut first = 0;
        if stored != 0 {
            let (start, mut left) = (self.words.len(), stored);
            while left != 0 {
                let brick = brick_at(left.trailing_zeros() as usize);
                self.words.extend_from_slice(&brick);
                left &= left - 1;
            }
            let (earlier, added) = self.words.split_at(start);
            if stored == self.last.stored && earlier.ends_with(added) {
                self.words.truncate(start);
            } else {
                self.last.stored = stored;
                self.last.first = ((start - self.table - TABLE_WORDS) / BRICK_WORDS) as u32;
            }
            first = self.last.first;
        }
        self.words[self.table + place] = stored | full << BRICKS | first << (2 * BRICKS);
    }
}
