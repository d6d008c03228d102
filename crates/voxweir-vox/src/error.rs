//! Why a file was refused.

use voxweir_voxel::{COORDINATE_LIMIT, RegistryError};

use crate::limits::{
    MAX_CHUNKS, MAX_DEPTH, MAX_EXPANDED_NODES, MAX_FILE_BYTES, MAX_MODEL_SIZE, MAX_RECORDS,
    MAX_VOXELS,
};

const RESAVE: &str = "save it again from MagicaVoxel";
const SPLIT: &str = "split the scene into several files";

/// Why a `.vox` file was not read. Each message is one line, with the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It lacks the format's signature. Slab6 and others use the same extension.
    #[error(
        "not a MagicaVoxel file: it does not start with `VOX ` and a MAIN chunk; convert it to MagicaVoxel's format"
    )]
    NotMagicaVoxel,
    /// It holds its voxels in Teardown's own compressed chunks.
    #[error(
        "the voxels are in Teardown's compressed TDCZ chunks, which are not supported; export the file without compression"
    )]
    TeardownCompression,
    /// It ends before its header or one of its chunks does.
    #[error(
        "the file is truncated: it has {length} bytes and needs at least {needed}; fetch or save it again"
    )]
    #[non_exhaustive]
    Truncated {
        /// The bytes that it has.
        length: u64,
        /// The bytes that it promises.
        needed: u64,
    },
    /// A chunk's content makes no sense.
    #[error("the {} chunk at byte {offset} is damaged: {cause}; {RESAVE}", tag.escape_ascii())]
    #[non_exhaustive]
    Damaged {
        /// The chunk's four-letter name.
        tag: [u8; 4],
        /// Where the chunk starts in the file.
        offset: usize,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The scene uses a node that the file lacks. The root is node 0.
    #[error("the scene uses node {0}, which is not in the file; {RESAVE}")]
    MissingNode(i32),
    /// The scene shows a model that the file lacks.
    #[error("the scene shows model {0}, which is not in the file; {RESAVE}")]
    MissingModel(i32),
    /// A node lies beneath itself.
    #[error("the scene graph has a cycle: node {0} contains itself; {RESAVE}")]
    Cycle(i32),
    /// Past [`MAX_DEPTH`].
    #[error("the scene is nested more than {MAX_DEPTH} nodes deep; ungroup some of it")]
    TooDeep,
    /// Past [`MAX_FILE_BYTES`].
    #[error("the file is too large: {bytes} bytes, and the limit is {} MiB; {SPLIT}", MAX_FILE_BYTES >> 20)]
    #[non_exhaustive]
    FileTooLarge {
        /// Its length.
        bytes: u64,
    },
    /// Past [`MAX_MODEL_SIZE`].
    #[error("a model is too large: {} x {} x {}, and the limit is {MAX_MODEL_SIZE} a side; split it into several models", size[0], size[1], size[2])]
    #[non_exhaustive]
    ModelTooLarge {
        /// The size that it declares, in the file's axes.
        size: [i32; 3],
    },
    /// Past [`MAX_RECORDS`].
    #[error(
        "the file has too many models, layers, nodes and group members: the limit is {MAX_RECORDS}; {SPLIT}"
    )]
    TooManyRecords,
    /// Past [`MAX_EXPANDED_NODES`].
    #[error(
        "the scene has too many instances: they expand past the limit of {MAX_EXPANDED_NODES} nodes; {SPLIT}"
    )]
    TooManyInstances,
    /// Past [`MAX_VOXELS`].
    #[error("the scene has too many voxels: {count}, and the limit is {MAX_VOXELS}; {SPLIT}")]
    #[non_exhaustive]
    TooManyVoxels {
        /// The voxels of all its visible instances.
        count: u64,
    },
    /// Past [`MAX_CHUNKS`].
    #[error(
        "the scene is too scattered: its voxels lie in more than the limit of {MAX_CHUNKS} chunks; {SPLIT}"
    )]
    TooManyChunks,
    /// A voxel would lie past [`COORDINATE_LIMIT`].
    #[error(
        "a translation puts a voxel past the coordinate limit of {COORDINATE_LIMIT}; move the scene nearer the origin"
    )]
    PastCoordinateLimit,
    /// The registry cannot take one of the colours.
    #[error(transparent)]
    Registry(#[from] RegistryError),
}
