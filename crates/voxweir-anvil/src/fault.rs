//! What can be wrong with the bytes of a chunk, a region or `level.dat`.

use crate::limits::{MAX_NBT_BYTES, MAX_NBT_DEPTH};

/// What is wrong with a chunk, a whole region or `level.dat`. Each message is a clause about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The region is not empty, and is shorter than its header.
    #[error("the file ends inside its header")]
    HeaderCutShort,
    /// The region's entry in a zip does not inflate to its stated length and checksum.
    #[error("its entry in the zip does not inflate to the stated length and checksum")]
    BadZipEntry,
    /// The system would not open the region, as for a broken link or a lack of permission.
    #[error("it cannot be opened: {0}")]
    Unopenable(std::io::ErrorKind),
    /// The header puts the chunk inside the header, or the chunk's length is zero.
    #[error("the region's header points to no chunk")]
    BadLocation,
    /// The region ends before the chunk does.
    #[error("the file ends before the chunk does")]
    CutShort,
    /// The chunk is kept in a `.mcc` file, which is not there.
    #[error("it is kept in a .mcc file beside the region, and that file is missing")]
    ExternalFileMissing,
    /// Its compression is not gzip, zlib, LZ4 or none. A mod's own is 127.
    #[error("its compression is of type {0}, which is not gzip, zlib, LZ4 or none")]
    UnknownCompression(u8),
    /// The compressed bytes end early, make no sense or fail their checksum.
    #[error("its compressed bytes are corrupt")]
    BadCompression,
    /// It has more than [`MAX_NBT_BYTES`], before inflating or after.
    #[error("it takes more than the limit of {} MiB", MAX_NBT_BYTES >> 20)]
    TooLarge,
    /// Its NBT nests deeper than [`MAX_NBT_DEPTH`].
    #[error("its NBT nests more than {MAX_NBT_DEPTH} deep")]
    TooDeep,
    /// Its NBT ends early, or has an unknown tag or a negative length.
    #[error("its NBT is malformed")]
    BadNbt,
    /// It is sound NBT of another kind, as in the regions of `entities` and `poi`.
    #[error("it holds other data than blocks, as the regions in `entities` and `poi` do")]
    NotBlocks,
    /// Its NBT is sound, and its content makes no sense or is past a [limit](crate::limits).
    #[error("{0}")]
    BadContent(Flaw),
    /// Another chunk of a lone region file says that it is in the same place.
    #[error("another chunk of the file is in the same place")]
    SamePlace,
    /// Some of its blocks are outside [`AnvilWorld::heights`](crate::AnvilWorld::heights). The others load.
    #[error("it has blocks above or below the heights of the dimension's other chunks")]
    OutsideHeights,
}

/// What makes no sense in NBT that is itself sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum Flaw {
    #[error("its position is past the coordinate limit")]
    Position,
    #[error("a section has no height, or one past the limit")]
    SectionHeight,
    #[error("it has more sections than the limit")]
    TooManySections,
    #[error("its palettes have more entries than the limit")]
    TooManyStates,
    #[error("a palette has an entry that is no block state")]
    State,
    #[error("a section's blocks have the wrong length")]
    BlocksLength,
    #[error("a block is past the end of its palette")]
    Index,
    #[error("it has no `Data` compound")]
    NoLevelData,
}

impl From<Flaw> for Fault {
    fn from(flaw: Flaw) -> Self {
        Self::BadContent(flaw)
    }
}
