//! Why a world was not opened, or a chunk was not read.

use std::io;
use std::path::{Path, PathBuf};

use crate::limits::{MAX_HEIGHT, MAX_ZIPPED_REGION_BYTES};
use crate::{Dimension, Fault};

/// Why a world was not opened. Each message is one line, and leaves the world's own path to the caller.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The system refused to read a file or a folder.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or the folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// It has no `level.dat`, and is no region.
    #[error(
        "not a Minecraft world: give a folder with level.dat, that file, a .zip of the folder, or a .mca region"
    )]
    NotAWorld,
    /// It is from Bedrock Edition, which keeps its chunks in LevelDB.
    #[error(
        "this is a Minecraft Bedrock Edition world, and only Java Edition worlds can be read; convert it to Java first"
    )]
    Bedrock,
    /// Its regions are `.mcr` files.
    #[error(
        "this world is in the McRegion format of Minecraft 1.1 and before; open it once in 1.2 or later to convert it"
    )]
    McRegion,
    /// `level.dat` makes no sense, and there is no sound `level.dat_old`.
    #[error("level.dat is damaged: {0}; restore it from a backup, or open one .mca region")]
    Level(Fault),
    /// A lone region has no header, or holds no blocks.
    #[error("the region cannot be read: {0}")]
    Region(Fault),
    /// The world has no region in the dimension that was asked for.
    #[error("the world has no dimension `{wanted}`; it has {}", list(present))]
    #[non_exhaustive]
    NoSuchDimension {
        /// What was asked for.
        wanted: Dimension,
        /// Those that have regions.
        present: Vec<Dimension>,
    },
    /// [`OpenOptions::heights`](crate::OpenOptions::heights) is empty, or past [`MAX_HEIGHT`].
    #[error("the heights must be a range that is not empty, within {MAX_HEIGHT} blocks of zero")]
    Heights,
    /// The zip is damaged or encrypted, or is compressed otherwise than by deflate.
    #[error("the zip cannot be read: {0}; unpack it, and open the folder")]
    Zip(String),
    /// An entry of the zip is an absolute path, climbs with `..`, or is a link in place of a world's file.
    #[error("the zip's entry {0:?} leads outside the archive; zip the world's folder again")]
    LeavesArchive(String),
    /// An entry of the zip says that it inflates to more than [`MAX_ZIPPED_REGION_BYTES`].
    #[error(
        "the zip's entry {0:?} inflates to more than the limit of {limit} MiB; if you trust it, unpack it and open the folder",
        limit = MAX_ZIPPED_REGION_BYTES >> 20
    )]
    EntryTooLarge(String),
    /// The zip holds worlds side by side, of which these are two.
    #[error("the zip holds several worlds, such as {0:?} and {1:?}; unpack it, and open one")]
    SeveralWorlds(PathBuf, PathBuf),
}

impl OpenError {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.into();
        |cause| Self::Io { path, cause }
    }
}

fn list(dimensions: &[Dimension]) -> String {
    let names: Vec<_> = dimensions.iter().map(|it| format!("`{it}`")).collect();
    if names.is_empty() {
        return "no regions at all".into();
    }
    names.join(", ")
}

/// Why a chunk was not read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The system refused to read its file.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its bytes, or its region's, make no sense.
    #[error(transparent)]
    Damaged(#[from] Fault),
    /// It changed each time that it was read. Try again later.
    #[error("another program is writing the chunk")]
    BeingWritten,
}
