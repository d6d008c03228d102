//! Sizes, budgets and lanes.

use ash::vk;

use crate::TransferError;

/// Which ring and budget an upload uses.
///
/// Each lane has its own, so a flood in one can neither starve the other nor make it wait for
/// staging space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lane {
    /// Streaming that can wait.
    #[default]
    Normal,
    /// What the user is waiting to see, such as the result of an edit.
    Urgent,
}

/// How much a [`Transfer`](crate::Transfer) may hold, and do in a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TransferOptions {
    /// All the staging memory, of which a quarter is the urgent lane's. It never grows.
    /// 64 MiB by default, and at least 4 KiB.
    pub staging_bytes: usize,
    /// The most that the normal lane stages in a frame. 16 MiB by default, and at least 256.
    pub max_bytes_per_frame: usize,
    /// The most that the urgent lane stages in a frame. 4 MiB by default, and at least 256.
    pub max_urgent_bytes_per_frame: usize,
    /// The most that each lane's split uploads hold on the heap while they wait. An empty backlog
    /// takes one upload of any size, and one that is stuck takes the slices already lent from its
    /// ring. 256 MiB by default.
    pub max_backlog_bytes: usize,
    /// The most split uploads that wait in each lane. 1,024 by default, and at least 1.
    pub max_backlog_uploads: usize,
}

impl Default for TransferOptions {
    fn default() -> Self {
        Self {
            staging_bytes: voxweir_ring::DEFAULT_CAPACITY,
            max_bytes_per_frame: 16 << 20,
            max_urgent_bytes_per_frame: 4 << 20,
            max_backlog_bytes: 256 << 20,
            max_backlog_uploads: 1024,
        }
    }
}

impl TransferOptions {
    pub(crate) fn check(&self) -> Result<(), TransferError> {
        require(
            self.staging_bytes >= 4096,
            "staging_bytes must be at least 4096",
        )?;
        require(
            self.max_bytes_per_frame
                .min(self.max_urgent_bytes_per_frame)
                >= 256,
            "max_bytes_per_frame and max_urgent_bytes_per_frame must be at least 256",
        )?;
        require(
            self.max_backlog_uploads >= 1,
            "max_backlog_uploads must be at least 1",
        )
    }
}

/// Where a [`Megabuffer`](crate::Megabuffer) keeps its pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PageMemory {
    /// The device's own memory.
    #[default]
    Device,
    /// The host's memory, for what the device's has no room for. A discrete GPU reads it over the
    /// bus, which is several times slower. On other devices the two may be the same.
    Host,
}

/// The shape of a [`Megabuffer`](crate::Megabuffer).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MegabufferOptions {
    /// The size of a page: 64 MiB by default, and under 4 GiB. Only 128 MiB is sure to be bindable
    /// as one storage buffer.
    pub page_bytes: u64,
    /// The most that all pages add up to; the last one is cut short to fit. 1 GiB by default.
    pub max_bytes: u64,
    /// What every range's offset is a multiple of. It need not be a power of two, so it can be a
    /// vertex stride. 16 by default.
    pub alignment: u64,
    /// How the pages are used. `STORAGE_BUFFER` by default; `TRANSFER_DST` is always added.
    pub usage: vk::BufferUsageFlags,
    /// Where the pages are kept. In the device's memory by default.
    pub memory: PageMemory,
}

impl Default for MegabufferOptions {
    fn default() -> Self {
        Self {
            page_bytes: 64 << 20,
            max_bytes: 1 << 30,
            alignment: 16,
            usage: vk::BufferUsageFlags::STORAGE_BUFFER,
            memory: PageMemory::Device,
        }
    }
}

impl MegabufferOptions {
    pub(crate) fn check(&self) -> Result<(), TransferError> {
        require(self.alignment >= 1, "alignment must be at least 1")?;
        require(
            self.page_bytes.min(self.max_bytes) >= self.alignment,
            "page_bytes and max_bytes must be at least the alignment",
        )?;
        require(self.page_bytes < 1 << 32, "page_bytes must be under 4 GiB")
    }
}

pub(crate) fn require(condition: bool, rule: &'static str) -> Result<(), TransferError> {
    condition
        .then_some(())
        .ok_or(TransferError::InvalidOptions(rule))
}
