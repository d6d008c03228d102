//! A hash of a map's entries that two machines can compare.

use std::hash::{Hash, Hasher};

/// Hashes entries in order. Its results are pinned by a test: peers on different versions of this
/// crate must agree.
pub(crate) fn checksum(entries: impl Iterator<Item = impl Hash>) -> u64 {
    let mut hasher = PortableHasher(0x243f_6a88_85a3_08d3);
    let count = entries.map(|entry| entry.hash(&mut hasher)).count();
    hasher.write_usize(count);
    hasher.finish()
}

/// Has no random seed, and takes integers by value, so that neither byte order nor the width of
/// `usize` matters.
struct PortableHasher(u64);

macro_rules! widen {
    ($($method:ident: $input:ty),+) => {$(
        #[inline]
        fn $method(&mut self, input: $input) {
            self.write_u64(input as u64);
        }
    )+};
}

impl Hasher for PortableHasher {
    widen!(write_u8: u8, write_u16: u16, write_u32: u32, write_usize: usize, write_isize: isize);

    /// Each step can be inverted, so a difference in one word always reaches the result.
    #[inline]
    fn write_u64(&mut self, input: u64) {
        let mixed = (self.0 ^ input).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        self.0 = mixed ^ mixed >> 29;
    }

    #[inline]
    fn write_u128(&mut self, input: u128) {
        self.write_u64(input as u64);
        self.write_u64((input >> 64) as u64);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        for word in words {
            self.write_u64(u64::from_le_bytes(*word));
        }
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        last[7] = rest.len() as u8;
        self.write_u64(u64::from_le_bytes(last));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
