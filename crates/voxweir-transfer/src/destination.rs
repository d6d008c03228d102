//! Where an upload goes.

use std::ops::Range;

use ash::vk::{self, Handle};

use crate::InvalidUpload;
use crate::plan::Span;

/// Every format's block size divides this, and so does the 4 that a transfer-only queue asks for.
pub(crate) const ANY_TEXEL_ALIGNMENT: usize = 96;

/// A buffer or an image to upload to.
///
/// # Safety
///
/// The methods that take a destination are `unsafe`, and all ask the same:
///
/// - It is a resource of the transfer's device, bound to memory, with exclusive sharing and
///   `TRANSFER_DST` usage. It is described truly, and the upload lies within it.
/// - It lives until a [checkpoint](crate::Transfer::checkpoint) taken after the upload is ready or
///   abandoned has passed, or until the transfer is flushed or shut down.
/// - From the call until the ticket is [ready](crate::Transfer::is_ready), only the transfer's own
///   uploads touch the bytes or subresources written. Earlier use of them has finished on the
///   device. [`Image::update`] is exempt, for use on the graphics queue.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Destination {
    /// Part of a buffer.
    Buffer(BufferDestination),
    /// Part of an image.
    Image(ImageDestination),
}

impl From<BufferDestination> for Destination {
    #[inline]
    fn from(buffer: BufferDestination) -> Self {
        Self::Buffer(buffer)
    }
}

impl From<ImageDestination> for Destination {
    #[inline]
    fn from(image: ImageDestination) -> Self {
        Self::Image(image)
    }
}

impl Destination {
    /// Checks that `len` bytes can go here, and says what they would cover.
    #[inline]
    pub(crate) fn check(&self, len: usize) -> Result<Span, InvalidUpload> {
        match self {
            Self::Buffer(to) => match to.offset.checked_add(len as u64) {
                Some(end) => Ok(Span::new(to.buffer.as_raw(), to.offset..end)),
                None => Err(InvalidUpload::OutOfBounds),
            },
            Self::Image(to) => to.check(len as u64).map(|()| to.span()),
        }
    }
}

/// The bytes of a buffer from some offset on. There is no alignment rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferDestination {
    pub(crate) buffer: vk::Buffer,
    pub(crate) offset: u64,
}

impl BufferDestination {
    /// Names the bytes of `buffer` that start at `offset`.
    #[inline]
    pub fn new(buffer: vk::Buffer, offset: u64) -> Self {
        Self { buffer, offset }
    }
}

/// The unit in which a format stores texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelBlock {
    pub(crate) bytes: u32,
    pub(crate) texels: [u32; 3],
}

impl TexelBlock {
    /// One texel of `bytes` bytes: 4 for `R8G8B8A8_UNORM`.
    pub const fn uncompressed(bytes: u32) -> Self {
        Self::compressed(bytes, 1, 1)
    }

    /// A rectangle of texels in `bytes` bytes: 16, 4 and 4 for `BC7_UNORM_BLOCK`.
    pub const fn compressed(bytes: u32, width: u32, height: u32) -> Self {
        Self {
            bytes,
            texels: [width, height, 1],
        }
    }
}

/// What uploads need to know of an image with a single-plane colour format.
///
/// Source bytes are tightly packed blocks: along a row, then by row, by depth slice, and by layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub(crate) handle: vk::Image,
    extent: [u32; 3],
    pub(crate) block: TexelBlock,
}

impl Image {
    /// Describes an image whose mip level 0 has `extent` texels.
    pub fn new(handle: vk::Image, extent: vk::Extent3D, block: TexelBlock) -> Self {
        Self {
            handle,
            extent: [extent.width, extent.height, extent.depth],
            block,
        }
    }

    /// All of one mip level, for some layers that are not in use. Their old contents and layout do
    /// not matter; they are in `layout` once the upload is ready.
    pub fn replace(
        &self,
        mip_level: u32,
        layers: Range<u32>,
        layout: vk::ImageLayout,
    ) -> ImageDestination {
        ImageDestination {
            image: *self,
            mip_level,
            layers: [layers.start, layers.end],
            offset: [0; 3],
            extent: self.level_extent(mip_level),
            layout,
            in_use: false,
        }
    }

    /// A box of texels in layers that the graphics queue owns, and may go on using, in `layout`.
    /// The rest of their contents is kept.
    ///
    /// The copy runs on the graphics queue, between frames. Frames before it is ready see the old
    /// texels or the new, or some of each if it is split. The layers may also be ones that an
    /// earlier [`replace`](Self::replace), ready or not, leaves in `layout`.
    pub fn update(
        &self,
        mip_level: u32,
        layers: Range<u32>,
        offset: [u32; 3],
        extent: [u32; 3],
        layout: vk::ImageLayout,
    ) -> ImageDestination {
        ImageDestination {
            offset,
            extent,
            in_use: true,
            ..self.replace(mip_level, layers, layout)
        }
    }

    fn level_extent(&self, mip_level: u32) -> [u32; 3] {
        (self.extent).map(|side| side.checked_shr(mip_level).unwrap_or(0).max(1))
    }
}

/// Part of an image, from [`Image::replace`] or [`Image::update`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDestination {
    pub(crate) image: Image,
    pub(crate) mip_level: u32,
    /// The first layer, and one past the last.
    pub(crate) layers: [u32; 2],
    pub(crate) offset: [u32; 3],
    pub(crate) extent: [u32; 3],
    pub(crate) layout: vk::ImageLayout,
    pub(crate) in_use: bool,
}

impl ImageDestination {
    /// The number of bytes that an upload here must have.
    pub fn byte_len(&self) -> u64 {
        let block_bytes = u64::from(self.image.block.bytes);
        (self.blocks().into_iter()).fold(block_bytes, |len, side| len.saturating_mul(side.into()))
    }

    /// The size in blocks along x, y and z, and in layers.
    pub(crate) fn blocks(&self) -> [u32; 4] {
        let side = |axis: usize| self.extent[axis].div_ceil(self.image.block.texels[axis].max(1));
        let layers = self.layers[1].saturating_sub(self.layers[0]);
        [side(0), side(1), side(2), layers]
    }

    /// Layouts and ownership belong to whole subresources, so those are what uploads contend for.
    pub(crate) fn span(&self) -> Span {
        let [start, end] =
            (self.layers).map(|layer| u64::from(self.mip_level) << 32 | u64::from(layer));
        Span::new(self.image.handle.as_raw(), start..end)
    }

    fn check(&self, given: u64) -> Result<(), InvalidUpload> {
        let block = self.image.block;
        if block.texels.contains(&0) || !(ANY_TEXEL_ALIGNMENT as u32).is_multiple_of(block.bytes) {
            return Err(InvalidUpload::TexelBlock);
        }
        if [vk::ImageLayout::UNDEFINED, vk::ImageLayout::PREINITIALIZED].contains(&self.layout) {
            return Err(InvalidUpload::Layout);
        }
        let longest_side = self.image.extent.into_iter().max().unwrap_or(0);
        if (longest_side.checked_ilog2()).is_none_or(|last_level| self.mip_level > last_level) {
            return Err(InvalidUpload::OutOfBounds);
        }
        for (axis, side) in (0..).zip(self.image.level_extent(self.mip_level)) {
            let (start, step) = (self.offset[axis], block.texels[axis]);
            let end = (start.checked_add(self.extent[axis]))
                .filter(|&end| end <= side)
                .ok_or(InvalidUpload::OutOfBounds)?;
            if !start.is_multiple_of(step) || !(end.is_multiple_of(step) || end == side) {
                return Err(InvalidUpload::SplitBlock);
            }
        }
        match self.byte_len() {
            expected if expected == given => Ok(()),
            expected => Err(InvalidUpload::WrongLength { expected, given }),
        }
    }
}
