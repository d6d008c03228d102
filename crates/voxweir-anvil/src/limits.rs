//! The most that this crate accepts. They bound the time and the memory that one chunk or one file can take.
//!
//! A later version may raise them, and will not lower them.

/// The bytes of one chunk or of `level.dat`, before inflating and after.
pub const MAX_NBT_BYTES: usize = 32 << 20;

/// How deeply lists and compounds nest. The game has the same limit.
pub const MAX_NBT_DEPTH: usize = 512;

/// The sections that one chunk lists. The game's tallest world has 256, with those that hold only light.
pub const MAX_SECTIONS: usize = 512;

/// The entries of all a chunk's palettes together.
pub const MAX_PALETTE_ENTRIES: usize = 1 << 16;

/// The bytes that one block state takes in a palette.
pub const MAX_STATE_BYTES: usize = 2048;

/// The bytes of a region inside a zip, which has to be inflated whole.
pub const MAX_ZIPPED_REGION_BYTES: u64 = 256 << 20;

/// Every block's y is less than this, and no less than its negative. The game stops at half of it.
pub const MAX_HEIGHT: i32 = 4096;
