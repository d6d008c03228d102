//! A program's own bytes for one chunk.

use std::fmt;
use std::sync::Arc;

/// Bytes that travel with a [`Chunk`](crate::Chunk), such as its biomes. A clone shares them.
///
/// They mean nothing to these crates. Edits to the chunk's blocks leave them as they are, a mesher
/// can read them, and a save keeps them with the chunk. Nothing renumbers a block id inside them.
/// They come from a base world. What a game changes as it runs is [`GameData`](crate::GameData).
///
/// ```
/// use voxweir_voxel::{Attachment, BlockId, Chunk, VoxelPos};
///
/// let biomes = Attachment::new([3, 3, 7, 7])?;
/// let mut chunk = Chunk::AIR.with_attachment(Some(biomes));
/// chunk.set(VoxelPos::new(1, 2, 3), BlockId::new(1));
/// assert_eq!(chunk.attachment(), Some(&[3, 3, 7, 7][..]));
/// # Ok::<(), voxweir_voxel::AttachmentTooLarge>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Attachment(Arc<Bytes>);

/// The length sits behind the pointer, so that a chunk stays two words long.
#[derive(PartialEq, Eq)]
struct Bytes(Box<[u8]>);

/// An [`Attachment`] would be longer than [`Attachment::MAX_BYTES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a chunk's attachment holds at most {} bytes, and this one has {bytes}",
    Attachment::MAX_BYTES
)]
#[non_exhaustive]
pub struct AttachmentTooLarge {
    /// The length that was asked for.
    pub bytes: usize,
}

impl Attachment {
    /// The most bytes that an attachment holds: 64 KiB, which is two for each voxel.
    pub const MAX_BYTES: usize = 64 * 1024;

    /// Takes some bytes. An empty attachment is allowed, and differs from none.
    ///
    /// # Errors
    /// If there are more than [`MAX_BYTES`](Self::MAX_BYTES).
    pub fn new(bytes: impl Into<Box<[u8]>>) -> Result<Self, AttachmentTooLarge> {
        let bytes = bytes.into();
        if bytes.len() > Self::MAX_BYTES {
            return Err(AttachmentTooLarge { bytes: bytes.len() });
        }
        Ok(Self(Arc::new(Bytes(bytes))))
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.0
    }

    /// The bytes that it holds on the heap, whether or not a clone shares them.
    pub fn heap_bytes(&self) -> usize {
        let reference_counts = 2 * size_of::<usize>();
        reference_counts + size_of::<Bytes>() + self.as_bytes().len()
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Attachment({} bytes)", self.as_bytes().len())
    }
}
