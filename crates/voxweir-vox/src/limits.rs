//! The most that [`read`](crate::read) accepts. They bound its time and its memory.
//!
//! A later version may raise them, and will not lower them.

use crate::ReadError;

/// The length of a file. Check it with [`check_file_size`] before reading one into memory.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The voxels of all visible instances together, counted before overlaps are resolved.
pub const MAX_VOXELS: u64 = 1 << 26;

/// The 32³ chunks that hold any voxel. A world pays for each, however little is in it.
pub const MAX_CHUNKS: usize = 1 << 15;

/// The models, layers, scene nodes and group members in a file, all together.
pub const MAX_RECORDS: usize = 1 << 20;

/// The nodes of the scene when a shared node counts once for each use, hidden or not.
pub const MAX_EXPANDED_NODES: u64 = 1 << 20;

/// The nodes on a path from the root. Each nested group takes two.
pub const MAX_DEPTH: usize = 1024;

/// The size that a model may declare along an axis. Its voxels can only reach the first 256.
pub const MAX_MODEL_SIZE: i32 = 2048;

/// Refuses a file by its length alone.
///
/// # Errors
/// If it is longer than [`MAX_FILE_BYTES`].
pub fn check_file_size(bytes: u64) -> Result<(), ReadError> {
    if bytes > MAX_FILE_BYTES {
        return Err(ReadError::FileTooLarge { bytes });
    }
    Ok(())
}
