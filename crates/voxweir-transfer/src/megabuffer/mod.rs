//! Many small buffers in a few large ones.

mod offsets;

use std::collections::VecDeque;

use ash::vk::{self, Handle};
use gpu_allocator::vulkan::Allocator;

use self::offsets::{Offsets, Place};
use crate::gpu::{Buffer, BufferMaker, Purpose};
use crate::plan::Span;
use crate::{
    BufferDestination, Checkpoint, Lane, MegabufferError, MegabufferOptions, PageMemory, Ticket,
    Transfer, TransferError,
};

/// Memory for the device to draw from, handed out in ranges, that grows a page at a time up to a cap.
///
/// A freed range is reused only once the device has finished the frame that freed it, and any
/// upload to it. Pages never move or go away, and each holds at least 65,000 ranges if they fit.
/// End with [`destroy`](Self::destroy); dropping a megabuffer without it leaks its pages.
#[derive(Debug)]
pub struct Megabuffer {
    maker: BufferMaker,
    purpose: Purpose,
    usage: vk::BufferUsageFlags,
    pages: Vec<Buffer>,
    offsets: Offsets,
    /// Oldest first, which is also the order in which the checkpoints pass.
    retiring: VecDeque<(Checkpoint, Place)>,
    stats: MegabufferStats,
    is_destroyed: bool,
}

/// Part of a megabuffer's page. Give it back with [`Megabuffer::free`].
#[derive(Debug)]
#[must_use = "a range that is dropped stays allocated"]
pub struct MegabufferRange {
    place: Place,
    buffer: vk::Buffer,
    size: u64,
}

impl MegabufferRange {
    /// The index of the range's page.
    pub fn page(&self) -> usize {
        self.place.page
    }

    /// The page's buffer.
    pub fn buffer(&self) -> vk::Buffer {
        self.buffer
    }

    /// Where the range starts in its page, in bytes.
    pub fn offset(&self) -> u64 {
        self.place.offset
    }

    /// The bytes that were asked for.
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl From<&MegabufferRange> for crate::Destination {
    fn from(range: &MegabufferRange) -> Self {
        BufferDestination::new(range.buffer, range.place.offset).into()
    }
}

/// One of a megabuffer's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page {
    buffer: vk::Buffer,
    size: u64,
}

impl Page {
    /// The buffer, to bind.
    pub fn buffer(&self) -> vk::Buffer {
        self.buffer
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }
}

/// A snapshot of a megabuffer. Byte counts include alignment padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MegabufferStats {
    /// Ranges that are allocated and not freed.
    pub ranges: u64,
    /// The bytes of those ranges.
    pub used_bytes: u64,
    /// Bytes that are freed, but were not yet reusable at the last allocation, free or reclaim.
    pub retiring_bytes: u64,
    /// The size of all pages so far.
    pub allocated_bytes: u64,
    /// The most that `allocated_bytes` can reach.
    pub max_bytes: u64,
}

impl Megabuffer {
    /// Makes a megabuffer with no pages yet.
    ///
    /// # Errors
    ///
    /// If the options are invalid.
    ///
    /// # Safety
    ///
    /// - Every call is given this same transfer, and one allocator of its device. The device stays
    ///   valid until [`destroy`](Self::destroy), and supports the usage in `options`.
    /// - The device uses a range only on the graphics queue, in work submitted after its upload is
    ///   ready and before the [`Transfer::begin_frame`] that follows its [`free`](Self::free).
    pub unsafe fn new(
        transfer: &Transfer,
        options: MegabufferOptions,
    ) -> Result<Self, TransferError> {
        options.check()?;
        let offsets = Offsets::new(&options);
        Ok(Self {
            maker: transfer.maker.clone(),
            purpose: match options.memory {
                PageMemory::Device => Purpose::Page,
                PageMemory::Host => Purpose::HostPage,
            },
            usage: options.usage | vk::BufferUsageFlags::TRANSFER_DST,
            pages: Vec::new(),
            stats: MegabufferStats {
                max_bytes: offsets.max_bytes(),
                ..MegabufferStats::default()
            },
            offsets,
            retiring: VecDeque::new(),
            is_destroyed: false,
        })
    }

    /// Allocates a range and [uploads](Transfer::upload) `bytes` to it.
    ///
    /// # Errors
    ///
    /// If either step fails. No range is then taken.
    pub fn upload(
        &mut self,
        transfer: &mut Transfer,
        allocator: &mut Allocator,
        bytes: &[u8],
        lane: Lane,
    ) -> Result<(MegabufferRange, Ticket), MegabufferError> {
        let range = self.allocate(transfer, allocator, bytes.len() as u64, 1)?;
        // SAFETY: the range is new, so the device has finished with it, and pages last until
        // `destroy`.
        match unsafe { transfer.upload(&range, bytes, lane) } {
            Ok(ticket) => Ok((range, ticket)),
            Err(error) => {
                self.stats.ranges -= 1;
                self.stats.used_bytes -= range.place.cost;
                self.offsets.give_back(range.place);
                Err(error.into())
            }
        }
    }

    /// Allocates `size` bytes, to be filled through any of the transfer's methods. The offset is a
    /// multiple of both `alignment` and the options' alignment; 0 means the same as 1.
    ///
    /// # Errors
    ///
    /// If the megabuffer is at its cap, the size is 0 or exceeds a page, or a page cannot be made.
    pub fn allocate(
        &mut self,
        transfer: &Transfer,
        allocator: &mut Allocator,
        size: u64,
        alignment: u64,
    ) -> Result<MegabufferRange, MegabufferError> {
        self.check_alive(transfer)?;
        let request = self.offsets.request(size, alignment)?;
        self.reclaim(transfer);
        let (offsets, make_page) = self.offsets_and_page_maker(allocator);
        let place = offsets.take_or_grow(request, make_page)?;
        self.stats.ranges += 1;
        self.stats.used_bytes += place.cost;
        Ok(MegabufferRange {
            place,
            buffer: self.pages[place.page].handle,
            size,
        })
    }

    /// Makes pages now, until they hold `bytes` or the cap is reached. Otherwise each is made in the
    /// frame that first needs it, which can take the driver milliseconds.
    ///
    /// # Errors
    ///
    /// If a page cannot be made.
    pub fn preallocate(
        &mut self,
        transfer: &Transfer,
        allocator: &mut Allocator,
        bytes: u64,
    ) -> Result<(), MegabufferError> {
        self.check_alive(transfer)?;
        let smallest = self.offsets.request(1, 1)?;
        while self.stats.allocated_bytes < bytes.min(self.stats.max_bytes) {
            let (offsets, make_page) = self.offsets_and_page_maker(allocator);
            offsets.grow(smallest, make_page)?;
        }
        Ok(())
    }

    fn check_alive(&self, transfer: &Transfer) -> Result<(), TransferError> {
        transfer.check_alive()?;
        if self.is_destroyed {
            return Err(TransferError::ShutDown);
        }
        Ok(())
    }

    fn offsets_and_page_maker(
        &mut self,
        allocator: &mut Allocator,
    ) -> (&mut Offsets, impl FnMut(u64) -> Result<(), TransferError>) {
        (&mut self.offsets, |bytes| {
            let page = (self.maker).create(allocator, self.purpose, bytes, self.usage)?;
            self.pages.push(page);
            self.stats.allocated_bytes += bytes;
            Ok(())
        })
    }

    /// Frees a range, ready or not, and abandons any upload to it. The current frame may still draw
    /// it.
    ///
    /// # Panics
    ///
    /// If the range is another megabuffer's.
    pub fn free(&mut self, transfer: &mut Transfer, range: MegabufferRange) {
        if self.is_destroyed {
            return;
        }
        let page = self.pages.get(range.page()).map(|page| page.handle);
        assert!(page == Some(range.buffer), "another megabuffer's range");
        let span = Span::new(
            range.buffer.as_raw(),
            range.offset()..range.offset() + range.size,
        );
        for backlog in &mut transfer.planner.backlogs {
            backlog.abandon(|stream| stream.is_to_buffer() && stream.span.overlaps(span));
        }
        self.reclaim(transfer);
        self.stats.ranges -= 1;
        self.stats.used_bytes -= range.place.cost;
        self.stats.retiring_bytes += range.place.cost;
        self.retiring
            .push_back((transfer.checkpoint(), range.place));
    }

    /// Takes back the freed ranges that the device has finished with. Allocating and freeing do
    /// this too, so it is needed only to bring [`stats`](Self::stats) up to date.
    pub fn reclaim(&mut self, transfer: &Transfer) {
        while let Some((_, place)) = self
            .retiring
            .pop_front_if(|(at, _)| transfer.has_passed(*at))
        {
            self.stats.retiring_bytes -= place.cost;
            self.offsets.give_back(place);
        }
    }

    /// The pages so far, in the order of their indices.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = Page> {
        self.pages.iter().map(|page| Page {
            buffer: page.handle,
            size: page.size,
        })
    }

    /// The number of pages at the cap.
    pub fn max_pages(&self) -> usize {
        self.offsets.max_pages()
    }

    /// Reports how full the megabuffer is.
    pub fn stats(&self) -> MegabufferStats {
        self.stats
    }

    /// Frees the pages. Ranges need not be freed first. Calling it again does nothing.
    ///
    /// # Safety
    ///
    /// The device has finished with the pages and no upload to them is waiting, as after
    /// [`Transfer::shutdown`].
    pub unsafe fn destroy(&mut self, allocator: &mut Allocator) {
        self.is_destroyed = true;
        self.retiring.clear();
        self.stats = MegabufferStats::default();
        for page in self.pages.drain(..) {
            // SAFETY: the caller's contract.
            unsafe { self.maker.destroy(allocator, page) };
        }
    }
}
