//! The most that a pack may ask for. Whatever passes one of these is refused, and named.

/// The most entries in an archive.
pub const MAX_ENTRIES: usize = 1 << 18;
/// The most bytes in an archive's list of entries.
pub const MAX_DIRECTORY_BYTES: usize = 32 << 20;
/// The most overlays in a pack.
pub const MAX_OVERLAYS: usize = 64;
/// The most bytes in a JSON file, once inflated.
pub const MAX_JSON_BYTES: usize = 2 << 20;
/// The most values in a JSON file.
pub const MAX_JSON_VALUES: usize = 1 << 16;
/// The deepest that JSON may nest.
pub const MAX_JSON_DEPTH: usize = 64;
/// The most bytes in a PNG file.
pub const MAX_PNG_BYTES: usize = 32 << 20;
/// The most pixels in a picture, with all of its frames.
pub const MAX_PIXELS: usize = 1 << 24;
/// The most models in a chain of parents, and the most steps in a chain of texture references.
pub const MAX_CHAIN: usize = 32;
/// The most parts of a multipart blockstate that one state may use.
pub const MAX_PARTS: usize = 128;
/// The most bytes that one block's files may take together, once inflated and decoded.
pub const MAX_BLOCK_BYTES: usize = 256 << 20;
/// The most problems that a [`Report`](crate::Report) lists.
pub const MAX_PROBLEMS: usize = 1000;
