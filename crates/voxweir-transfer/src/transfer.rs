//! A transfer's life: set-up, frames and shutdown.

use ash::vk;
use gpu_allocator::vulkan::Allocator;
use voxweir_ring::Ring;

use crate::gpu::{Buffer, BufferMaker, Flight, Purpose};
use crate::options::require;
use crate::plan::{Planner, Routing, split_staging};
use crate::{Checkpoint, DeviceHandles, Queue, TransferError, TransferOptions};

/// Uploads to buffers and images, on a dedicated transfer queue or on the graphics queue.
///
/// Each frame, call [`begin_frame`](Self::begin_frame), make uploads, and call
/// [`submit`](Self::submit). Neither blocks. End with [`shutdown`](Self::shutdown): dropping a
/// transfer without it leaks its Vulkan objects, since freeing them takes the allocator and a wait.
#[derive(Debug)]
pub struct Transfer {
    pub(crate) planner: Planner,
    pub(crate) flight: Flight,
    pub(crate) maker: BufferMaker,
    /// `None` once shut down.
    staging: Option<Buffer>,
    /// What every call answers, once the device is lost or the transfer is shut down.
    ended: Option<TransferError>,
    copy_regions: u64,
}

/// A snapshot of a transfer, for overlays and tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TransferStats {
    /// The size of both lanes' rings.
    pub staging_bytes: u64,
    /// How much of that is occupied, padding included.
    pub staging_used_bytes: u64,
    /// What unfinished split uploads hold on the heap.
    pub backlog_bytes: u64,
    /// Batches that are submitted but not yet ready.
    pub batches_in_flight: u64,
    /// Batches submitted so far.
    pub batches: u64,
    /// The bytes of all uploads accepted so far.
    pub uploaded_bytes: u64,
    /// Copy regions submitted so far, after merging and splitting.
    pub copy_regions: u64,
}

impl Transfer {
    /// Sets up uploads on `dedicated`, or on `graphics` if that is `None`.
    ///
    /// # Errors
    ///
    /// If the options are invalid, the staging memory is more than one buffer can hold, `dedicated`
    /// is of the graphics family, or memory runs out. Nothing is leaked.
    ///
    /// # Safety
    ///
    /// - The handles are as [`DeviceHandles::new`] describes, and the queues and the allocator are that
    ///   device's. All stay valid until [`shutdown`](Self::shutdown) has freed the staging memory,
    ///   or else for as long as the transfer or a slice of it is used.
    /// - `shutdown` is given this same allocator.
    pub unsafe fn new(
        handles: DeviceHandles<'_>,
        graphics: &Queue,
        dedicated: Option<Queue>,
        allocator: &mut Allocator,
        options: TransferOptions,
    ) -> Result<Self, TransferError> {
        options.check()?;
        let routing = match &dedicated {
            None => Routing::Shared,
            // SAFETY: the caller's contract.
            Some(queue) => unsafe { dedicated_routing(handles, graphics, queue)? },
        };
        // SAFETY: the caller's contract.
        let (maker, mut flight) = unsafe {
            let flight = Flight::new(handles.device, graphics, dedicated)?;
            (BufferMaker::new(handles), flight)
        };
        let (size, usage) = (options.staging_bytes, vk::BufferUsageFlags::TRANSFER_SRC);
        let staging = (maker.create(allocator, Purpose::Staging, size as u64, usage))
            // SAFETY: nothing has been submitted.
            .inspect_err(|_| unsafe { flight.destroy() })?;
        let Some(start) = staging.allocation.mapped_ptr() else {
            // SAFETY: nothing has used either.
            unsafe {
                flight.destroy();
                maker.destroy(allocator, staging);
            }
            return Err(vk::Result::ERROR_MEMORY_MAP_FAILED.into());
        };
        let split = split_staging(size);
        // SAFETY: the two parts of the mapping are disjoint, and stay mapped until `shutdown` has
        // seen that no slice is lent. The counter is `Flight::last_batch_read`, and bytes are only
        // ever staged for the open batch, which is above it.
        let rings = unsafe {
            [
                Ring::from_raw_parts(start.cast(), split),
                Ring::from_raw_parts(start.cast::<u8>().add(split), size - split),
            ]
        };
        Ok(Self {
            planner: Planner::new(rings, routing, &options),
            flight,
            maker,
            staging: Some(staging),
            ended: None,
            copy_regions: 0,
        })
    }

    /// Whether copies run on a queue of their own.
    pub fn is_dedicated(&self) -> bool {
        self.flight.is_dedicated()
    }

    #[inline]
    pub(crate) fn check_alive(&self) -> Result<(), TransferError> {
        self.ended.clone().map_or(Ok(()), Err)
    }

    fn note<T>(&mut self, result: Result<T, vk::Result>) -> Result<T, TransferError> {
        if let Err(vk::Result::ERROR_DEVICE_LOST) = result {
            self.ended = Some(TransferError::DeviceLost);
        }
        Ok(result?)
    }

    /// Starts a frame, without blocking: makes the uploads that have completed ready, reclaims
    /// staging space, and renews the budgets.
    ///
    /// Everything submitted to `graphics` before this call counts as earlier frames.
    ///
    /// # Errors
    ///
    /// If the device is lost or out of memory. After the latter, the next call catches up.
    pub fn begin_frame(&mut self, graphics: &mut Queue) -> Result<(), TransferError> {
        self.check_alive()?;
        self.flight.check_queue(graphics)?;
        let advanced = self.flight.advance(graphics);
        self.note(advanced)?;
        self.planner.begin_frame(self.flight.last_batch_read());
        Ok(())
    }

    /// Submits the uploads made so far, without blocking.
    ///
    /// They are left for a later call while 16 batches are in flight, or while they overlap an
    /// upload that is on the transfer queue.
    ///
    /// # Errors
    ///
    /// If the device is lost or out of memory. After the latter, the next call submits them.
    pub fn submit(&mut self, graphics: &mut Queue) -> Result<(), TransferError> {
        self.check_alive()?;
        self.flight.check_queue(graphics)?;
        self.planner.end_frame();
        let batch = &mut self.planner.batch;
        let Some(staging) = self.staging.as_ref().filter(|_| batch.is_awaited) else {
            return Ok(());
        };
        // SAFETY: the planner's rings are `staging`, and the methods that take destinations are
        // unsafe.
        let submitted = unsafe { self.flight.submit(batch, staging.handle, graphics) };
        if submitted == Ok(true) {
            let images = batch.bulk_images.len() + batch.ordered_images.len();
            self.copy_regions += (batch.copies.region_count() + images) as u64;
            batch.start_next();
        }
        self.note(submitted).map(drop)
    }

    /// Blocks until every upload is ready and every checkpoint has passed, as for a loading screen.
    /// It counts as the start of a frame, and takes as many budgets as it needs.
    ///
    /// # Errors
    ///
    /// As for [`submit`](Self::submit); or if lent slices leave a split upload no room.
    pub fn flush(&mut self, graphics: &mut Queue) -> Result<(), TransferError> {
        loop {
            self.begin_frame(graphics)?;
            self.submit(graphics)?;
            let waited = self.flight.wait_for_progress();
            if !self.note(waited)? {
                if !self.planner.has_backlog() {
                    return Ok(());
                }
                match self.planner.lent_slices() {
                    0 => {} // The slice that was in the way has just been dropped.
                    lent => return Err(TransferError::SlicesLent(lent)),
                }
            }
        }
    }

    /// Marks the end of the current frame. Once it [has passed](Self::has_passed), the device has
    /// finished all graphics work submitted before the next [`begin_frame`](Self::begin_frame), and
    /// every upload made so far, except split ones that are neither ready nor abandoned.
    ///
    /// That is when a resource which is no longer drawn can be destroyed or reused.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.flight.checkpoint(self.planner.batch.last_awaited())
    }

    /// Whether a checkpoint had passed when the current frame began.
    pub fn has_passed(&self, checkpoint: Checkpoint) -> bool {
        self.flight.has_passed(checkpoint)
    }

    /// Reports how full and how busy the transfer is.
    pub fn stats(&self) -> TransferStats {
        let rings = || self.planner.spaces.iter().map(|space| &space.ring);
        TransferStats {
            staging_bytes: rings().map(|ring| ring.capacity() as u64).sum(),
            staging_used_bytes: rings().map(|ring| ring.used() as u64).sum(),
            backlog_bytes: self
                .planner
                .backlogs
                .iter()
                .map(|it| it.bytes() as u64)
                .sum(),
            batches_in_flight: self.flight.submitted() - self.flight.ready,
            batches: self.flight.submitted(),
            uploaded_bytes: self.planner.accepted_bytes,
            copy_regions: self.copy_regions,
        }
    }

    /// Abandons unfinished split uploads, lands the rest, waits for both queues to go idle, and
    /// frees everything. It borrows the transfer, because it can refuse. Calling it again does nothing.
    ///
    /// # Errors
    ///
    /// [`SlicesLent`](TransferError::SlicesLent) and [`WrongQueue`](TransferError::WrongQueue) mean
    /// that nothing was done. After any other error, everything has still been freed.
    pub fn shutdown(
        &mut self,
        graphics: &mut Queue,
        allocator: &mut Allocator,
    ) -> Result<(), TransferError> {
        if self.staging.is_none() {
            return Ok(());
        }
        self.flight.check_queue(graphics)?;
        match self.planner.lent_slices() {
            0 => {}
            lent => return Err(TransferError::SlicesLent(lent)),
        }
        (self.planner.backlogs.iter_mut()).for_each(|backlog| backlog.abandon(|_| true));
        // A second try, so that a passing lack of memory leaves no release without its acquire.
        let flushed = self.flush(graphics).or_else(|_| self.flush(graphics));
        let idle = (self.flight.wait_idle(graphics)).or_else(|_| self.flight.wait_idle(graphics));
        self.ended = Some(TransferError::ShutDown);
        if let Some(staging) = self.staging.take() {
            // SAFETY: the queues are idle or lost, no slice is lent, and `ended` stops later calls.
            unsafe {
                self.flight.destroy();
                self.maker.destroy(allocator, staging);
            }
        }
        flushed.and(idle.map_err(TransferError::from))
    }
}

/// # Safety
///
/// The handles are valid.
unsafe fn dedicated_routing(
    handles: DeviceHandles<'_>,
    graphics: &Queue,
    dedicated: &Queue,
) -> Result<Routing, TransferError> {
    require(
        dedicated.family() != graphics.family(),
        "the dedicated queue must not be of the graphics family",
    )?;
    // SAFETY: the caller's contract.
    let families = unsafe {
        (handles.instance).get_physical_device_queue_family_properties(handles.physical_device)
    };
    let family = (families.get(dedicated.family() as usize)).ok_or(
        TransferError::InvalidOptions("the dedicated queue's family does not exist"),
    )?;
    let sides = family.min_image_transfer_granularity;
    Ok(Routing::Dedicated {
        granularity: [sides.width, sides.height, sides.depth],
    })
}
