//! Takes indices out of an array of big-endian longs, from the low bits up.

use super::section::{Indices, SECTION_VOLUME};
use crate::Flaw;

type Long = [u8; 8];

/// The data version of 20w17a, from which on no index crosses from one long to the next.
const FIRST_PADDED: i32 = 2529;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Packing {
    bits: usize,
    is_padded: bool,
}

impl Packing {
    /// The packing that gives `count` indices this many longs. The game's own width is tried first, and then
    /// any other that can tell the palette's entries apart, since some editors and servers choose their own.
    pub(super) fn find(
        count: usize,
        longs: usize,
        entries: usize,
        fewest_bits: usize,
        version: Option<i32>,
    ) -> Option<Self> {
        let needed = entries.next_power_of_two().ilog2().max(1) as usize;
        let paddings: &[bool] = match version {
            Some(FIRST_PADDED..) => &[true],
            Some(_) => &[false],
            None => &[true, false],
        };
        let widths = std::iter::once(needed.max(fewest_bits)).chain(needed..=16);
        widths
            .flat_map(|bits| (paddings.iter()).map(move |&is_padded| Self { bits, is_padded }))
            .find(|packing| packing.longs_for(count) == longs)
    }

    fn longs_for(self, count: usize) -> usize {
        match self.is_padded {
            true => count.div_ceil(64 / self.bits),
            false => (count * self.bits).div_ceil(64),
        }
    }

    /// Unpacks at any width.
    pub(super) fn unpack(self, longs: &[Long], indices: &mut [u16]) {
        let mask = (1 << self.bits) - 1;
        let mut longs = longs.iter().map(|&long| u64::from_be_bytes(long));
        let (mut pending, mut pending_bits) = (0u128, 0);
        for index in indices {
            if pending_bits < self.bits {
                if self.is_padded {
                    (pending, pending_bits) = (0, 0);
                }
                pending |= u128::from(longs.next().unwrap_or(0)) << pending_bits;
                pending_bits += 64;
            }
            *index = (pending & mask) as u16;
            pending >>= self.bits;
            pending_bits -= self.bits;
        }
    }
}

/// A section's indices into a palette of this many entries.
pub(super) fn section(
    longs: &[Long],
    entries: usize,
    version: Option<i32>,
) -> Result<Indices, Flaw> {
    if entries == 1 {
        return Ok(Indices::Uniform);
    }
    let packing = Packing::find(SECTION_VOLUME, longs.len(), entries, 4, version);
    let packing = packing.ok_or(Flaw::BlocksLength)?;
    let narrow = match (packing.bits, packing.is_padded) {
        (4, _) => nibbles(longs),
        (5, true) => padded::<5>(longs),
        (6, true) => padded::<6>(longs),
        (7, true) => padded::<7>(longs),
        _ => {
            let mut wide = [0; SECTION_VOLUME];
            packing.unpack(longs, &mut wide);
            check(wide.iter().fold(0, |a, &b| a.max(b)), entries)?;
            return Ok(Indices::from_wide(&wide, entries));
        }
    };
    check(narrow.iter().fold(0, |a, &b| a.max(b)).into(), entries)?;
    Ok(Indices::Narrow(narrow))
}

fn check(highest: u16, entries: usize) -> Result<(), Flaw> {
    (usize::from(highest) < entries)
        .then_some(())
        .ok_or(Flaw::Index)
}

/// It takes two passes, so that each compiles to vector instructions.
fn nibbles(longs: &[Long]) -> Box<[u8; SECTION_VOLUME]> {
    let mut ordered = [[0; 8]; SECTION_VOLUME / 16];
    for (ordered, &long) in ordered.iter_mut().zip(longs) {
        *ordered = u64::from_be_bytes(long).to_le_bytes();
    }
    let pairs = ordered.as_flattened().iter().map(|&byte| {
        let byte = u16::from(byte);
        ((byte | byte << 4) & 0x0f0f).to_le_bytes()
    });
    boxed(pairs.collect::<Vec<_>>().into_flattened())
}

fn padded<const BITS: usize>(longs: &[Long]) -> Box<[u8; SECTION_VOLUME]> {
    let per_long = 64 / BITS;
    // Each long writes sixteen bytes, and the next overwrites those that were not its to write.
    let mut indices = [0; SECTION_VOLUME + 16];
    for (at, &long) in (0..SECTION_VOLUME).step_by(per_long).zip(longs) {
        let long = u64::from_be_bytes(long);
        indices[at..at + 8].copy_from_slice(&spread::<BITS>(long));
        indices[at + 8..at + 16].copy_from_slice(&spread::<BITS>(long >> (8 * BITS)));
    }
    boxed(indices[..SECTION_VOLUME].to_vec())
}

/// Gives each of the lowest eight indices a byte, by moving them apart in fours, in twos and singly.
#[inline]
fn spread<const BITS: usize>(mut long: u64) -> [u8; 8] {
    for (group, lanes) in [(4, 1), (2, 1 | 1 << 32), (1, 0x0001_0001_0001_0001)] {
        let mask = ((1u64 << (group * BITS)) - 1) * lanes;
        long = long & mask | (long >> (group * BITS) & mask) << (group * 8);
    }
    long.to_le_bytes()
}

fn boxed(indices: Vec<u8>) -> Box<[u8; SECTION_VOLUME]> {
    indices.try_into().expect("there is one for each block")
}
