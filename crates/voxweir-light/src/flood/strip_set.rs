//! Sets of the window's strips.

use std::ops::{BitAnd, BitOr, Not};

use fearless_simd::{mask8x64, prelude::*, u8x64, u64x8};

use super::window::{Bits, STACKS, WIDTH, has_voxels, in_byte_order, occupied_rows};

/// A bit for each strip, by its number. So a byte is a layer, and a word is eight.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct StripSet(pub(super) [u64; 8]);

/// The strips of a word that are in the first stack.
const FIRST_STACK: u64 = u64::MAX / 0xff;

/// The stacks in each of three chunks along z. The same bits are the words in each of three along y.
const CHUNK_STACKS: [u8; 3] = [0x03, 0x3c, 0xc0];

/// By a bit for each word, every third bit for the chunks along y that those words lie in.
static CHUNKS_OF_WORDS: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 3 * table.len() {
        let (words, up) = (index / 3, index % 3);
        table[words] |= ((words as u8 & CHUNK_STACKS[up] != 0) as u8) << (3 * up);
        index += 1;
    }
    table
};

/// For each row of three chunks along x, the strips that cross it. z runs fastest, then y.
pub(super) const CROSSING: &[StripSet; 9] = &{
    let (mut sets, mut row) = ([StripSet([0; 8]); 9], 0);
    while row < sets.len() {
        let (first, last) = [(0, 15), (16, 47), (48, 63)][row / 3];
        sets[row] = StripSet::block(CHUNK_STACKS[row % 3], first, last);
        row += 1;
    }
    sets
};

impl StripSet {
    /// The strips of some stacks, given by a bit each, from layer `first` to layer `last`.
    pub(super) const fn block(stacks: u8, first: usize, last: usize) -> Self {
        let (mut words, mut y) = ([0; 8], first);
        while y <= last {
            words[y / 8] |= (stacks as u64) << (y % 8 * STACKS);
            y += 1;
        }
        Self(words)
    }

    /// The strips of each stack from its own y upward.
    #[inline(always)]
    pub(super) fn from_heights<S: Simd>(simd: S, heights: [u8; STACKS]) -> Self {
        let heights: u8x64<S> = u64x8::splat(simd, u64::from_ne_bytes(heights)).bitcast();
        let (mut words, ys) = ([0; 8], u8x64::from_fn(simd, |strip| (strip / STACKS) as u8));
        for (index, word) in words.iter_mut().enumerate() {
            *word = heights.simd_le(ys + 8 * index as u8).to_bitmask();
        }
        Self(words)
    }

    /// Every strip of some layers, given by a bit each.
    #[inline(always)]
    pub(super) fn from_layers<S: Simd>(simd: S, layers: u64) -> Self {
        let none = u8x64::splat(simd, 0);
        let bytes = mask8x64::from_bitmask(simd, layers).select(!none, none);
        Self(in_byte_order(bytes.bitcast()).to_array())
    }

    /// A bit for each layer that has any strip.
    #[inline(always)]
    pub(super) fn layers<S: Simd>(&self, simd: S) -> u64 {
        let bytes: u8x64<S> = in_byte_order(self.load(simd)).bitcast();
        !bytes.simd_eq(0).to_bitmask()
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn is_empty<S: Simd>(&self, simd: S) -> bool {
        !has_voxels(self.load(simd))
    }

    /// The places of the words that have any strip.
    #[inline(always)]
    pub(super) fn words<S: Simd>(&self, simd: S) -> Bits {
        Bits(occupied_rows(self.load(simd)))
    }

    /// The strips' numbers, lowest first.
    #[inline(always)]
    pub(super) fn iter<S: Simd>(&self, simd: S) -> Strips<'_> {
        Strips {
            set: self,
            words: self.words(simd),
            word: 0,
            bits: Bits(0),
        }
    }

    /// The places in [`CROSSING`] of the rows of chunks that these strips cross.
    #[inline(always)]
    pub(super) fn rows_of_chunks<S: Simd>(&self, simd: S) -> Bits {
        let mut rows = 0;
        for (along, stacks) in CHUNK_STACKS.into_iter().enumerate() {
            let words = occupied_rows(self.load(simd) & (FIRST_STACK * u64::from(stacks)));
            rows |= u64::from(CHUNKS_OF_WORDS[words as usize]) << along;
        }
        Bits(rows)
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, strip: usize) {
        self.0[strip / WIDTH % 8] |= 1 << (strip % WIDTH);
    }

    /// The strips just above and just below these.
    #[inline(always)]
    pub(super) fn above_and_below<S: Simd>(&self, simd: S) -> Self {
        let (own, none) = (self.load(simd), u64x8::splat(simd, 0));
        let across_words = none.slide::<7>(own) >> 56 | own.slide::<1>(none) << 56;
        Self((own << 8 | own >> 8 | across_words).to_array())
    }

    /// These strips and those that touch them.
    #[inline(always)]
    pub(super) fn grown<S: Simd>(&self, simd: S) -> Self {
        let own = self.load(simd);
        let beside = own << 1 & !FIRST_STACK | (own & !FIRST_STACK) >> 1;
        Self((own | beside).to_array()) | self.above_and_below(simd)
    }
}

impl BitAnd for StripSet {
    type Output = Self;

    #[inline(always)]
    fn bitand(mut self, other: Self) -> Self {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own &= other;
        }
        self
    }
}

impl BitOr for StripSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl Not for StripSet {
    type Output = Self;

    #[inline(always)]
    fn not(mut self) -> Self {
        for word in &mut self.0 {
            *word = !*word;
        }
        self
    }
}

pub(super) struct Strips<'a> {
    set: &'a StripSet,
    words: Bits,
    word: usize,
    bits: Bits,
}

impl Iterator for Strips<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.bits.0 == 0 {
            self.word = self.words.next()? % 8;
            self.bits = Bits(self.set.0[self.word]);
        }
        Some(WIDTH * self.word + self.bits.next()?)
    }
}
