//! Why a texture or a set is refused.

use crate::{Materials, Texture};

/// Why a texture or a set of materials was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MaterialError {
    /// A texture's side is zero, or past [`Texture::MAX_SIDE`].
    #[error("a texture is from 1 to {max} pixels wide, and this one is {0}", max = Texture::MAX_SIDE)]
    Side(usize),
    /// The pixels do not make a whole number of square frames.
    #[error(
        "{pixels} pixels are not a whole number of squares {side} wide; a texture is one square, or a column of them for an animation"
    )]
    NotSquare {
        /// The texture's width.
        side: usize,
        /// How many pixels were given.
        pixels: usize,
    },
    /// An animation has more than [`Texture::MAX_FRAMES`] frames.
    #[error("an animation has at most {max} frames, and this one has {0}", max = Texture::MAX_FRAMES)]
    Frames(usize),
    /// The set has more than [`Materials::MAX_LAYERS`] pictures.
    #[error(
        "a set holds at most {max} textures, counting each frame of an animation, and this one has {0}",
        max = Materials::MAX_LAYERS
    )]
    Layers(usize),
    /// The set's pictures would take more than [`Materials::MAX_BYTES`].
    #[error(
        "{layers} textures, all enlarged to the widest one's {side} pixels, would pass the limit of {max} MiB; use fewer or smaller ones",
        max = Materials::MAX_BYTES >> 20
    )]
    Bytes {
        /// How many pictures there are.
        layers: usize,
        /// The width that they would share.
        side: usize,
    },
    /// The set's materials have more than [`Materials::MAX_SURFACES`] slots between them.
    #[error("a set's materials have at most {max} slots between them", max = Materials::MAX_SURFACES)]
    Surfaces,
}
