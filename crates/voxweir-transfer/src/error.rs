//! Why a call failed.

use std::fmt;

use ash::vk;
use gpu_allocator::AllocationError;

/// A failure of the device, or of the way it was set up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TransferError {
    /// The device is gone. Every later call says the same; shutting down still frees everything.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// Device or host memory ran out. Nothing was lost, and the call may be repeated.
    #[error("the Vulkan device is out of memory")]
    OutOfMemory,
    /// The staging memory or a page is larger than [one buffer](crate::DeviceHandles::max_buffer_bytes)
    /// can be.
    #[error("cannot make a buffer of {requested} bytes; this device's limit is {largest}")]
    #[non_exhaustive]
    BufferTooLarge {
        /// The bytes asked for.
        requested: u64,
        /// The device's limit.
        largest: u64,
    },
    /// An option is outside its documented range.
    #[error("invalid options: {0}")]
    InvalidOptions(&'static str),
    /// The queue passed as the graphics queue is not the one that the transfer was made with.
    #[error("this is not the graphics queue that the transfer was made with")]
    WrongQueue,
    /// Staging slices have to be uploaded or dropped before this call can finish.
    #[error("staging slices are still lent out ({0}); upload or drop them first")]
    SlicesLent(usize),
    /// The transfer was shut down, or the megabuffer destroyed.
    #[error("used after being shut down")]
    ShutDown,
    /// The allocator failed for a reason other than a lack of memory.
    #[error("the allocator failed: {0}")]
    Allocator(String),
    /// Any other Vulkan error.
    #[error("Vulkan failed with {0:?}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for TransferError {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory
            }
            other => Self::Vulkan(other),
        }
    }
}

impl From<AllocationError> for TransferError {
    fn from(error: AllocationError) -> Self {
        match error {
            AllocationError::OutOfMemory => Self::OutOfMemory,
            other => Self::Allocator(other.to_string()),
        }
    }
}

/// Why a lane takes no more for now. It says nothing about the other lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Busy {
    /// The upload would pass the lane's byte budget for this frame.
    #[error("the lane's byte budget for this frame is spent")]
    Budget,
    /// The lane's ring has no room until earlier copies complete.
    #[error("the lane's staging ring is full until earlier copies complete")]
    Ring,
    /// The lane has as many split uploads waiting as it may, or a scattered slice overlaps one.
    #[error("the lane's backlog of split uploads is full")]
    Backlog,
}

/// What is wrong with an upload that no later frame would accept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidUpload {
    /// The bytes are not as many as the image region holds.
    #[error("the image region holds {expected} bytes, but {given} were given")]
    #[non_exhaustive]
    WrongLength {
        /// The region's size, tightly packed.
        expected: u64,
        /// The number of bytes given.
        given: u64,
    },
    /// The region reaches past its mip level, the level does not exist, or an offset overflows.
    #[error("the region lies outside its destination")]
    OutOfBounds,
    /// The region cuts through a compressed block.
    #[error("the image region does not start and end on texel blocks")]
    SplitBlock,
    /// No Vulkan format has such a block.
    #[error("a texel block needs a width, a height, and a size that divides 96 bytes")]
    TexelBlock,
    /// An image cannot be left in `UNDEFINED` or `PREINITIALIZED`.
    #[error("an image cannot be left in an undefined layout")]
    Layout,
    /// A slice is copied in one piece, so it must fit both the lane's ring and its budget.
    #[error("a slice of {requested} bytes can never fit; this lane lends at most {largest}")]
    #[non_exhaustive]
    NeverFits {
        /// The bytes asked for.
        requested: usize,
        /// The largest slice of this lane.
        largest: usize,
    },
    /// The slice was reserved somewhere else.
    #[error("the slice was not reserved from this transfer")]
    ForeignSlice,
    /// The parts of a scattered slice do not add up to its length.
    #[error("the parts do not add up to the slice's length")]
    WrongParts,
}

/// Why an upload was not accepted. Nothing of it will reach the destination.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UploadError {
    /// Try again in a later frame.
    #[error(transparent)]
    Busy(#[from] Busy),
    /// The upload itself is wrong.
    #[error(transparent)]
    Invalid(#[from] InvalidUpload),
    /// The device is lost, or the transfer shut down.
    #[error(transparent)]
    Device(#[from] TransferError),
}

/// An upload that was not accepted, with the value that it was given.
#[derive(thiserror::Error)]
#[error("{error}")]
pub struct RefusedError<T> {
    pub(crate) error: UploadError,
    pub(crate) value: T,
}

impl<T> RefusedError<T> {
    /// Why it was refused.
    pub fn reason(&self) -> &UploadError {
        &self.error
    }

    /// The value, untouched.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> From<RefusedError<T>> for UploadError {
    fn from(refused: RefusedError<T>) -> Self {
        refused.error
    }
}

impl<T> fmt::Debug for RefusedError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("RefusedError").field("error", &self.error)).finish_non_exhaustive()
    }
}

/// Why a megabuffer gave no range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MegabufferError {
    /// It is at its cap, with no free run long enough. Draw less, and free what is not drawn.
    #[error("the megabuffer is at its cap of {max_bytes} bytes, with no room for {requested} more")]
    #[non_exhaustive]
    Full {
        /// The bytes asked for.
        requested: u64,
        /// The cap.
        max_bytes: u64,
    },
    /// A range lies within one page, so this one never fits.
    #[error("{requested} bytes can never fit a megabuffer whose largest range is {largest}")]
    #[non_exhaustive]
    TooLarge {
        /// The bytes asked for.
        requested: u64,
        /// The most that an empty page grants.
        largest: u64,
    },
    /// A range has at least one byte.
    #[error("a megabuffer range cannot be empty")]
    Empty,
    /// The upload has to wait for a later frame.
    #[error(transparent)]
    Busy(#[from] Busy),
    /// The upload itself is wrong.
    #[error(transparent)]
    Invalid(#[from] InvalidUpload),
    /// A new page could not be made, or the device is lost.
    #[error(transparent)]
    Device(#[from] TransferError),
}

impl From<UploadError> for MegabufferError {
    fn from(error: UploadError) -> Self {
        match error {
            UploadError::Busy(busy) => busy.into(),
            UploadError::Invalid(invalid) => invalid.into(),
            UploadError::Device(error) => error.into(),
        }
    }
}
