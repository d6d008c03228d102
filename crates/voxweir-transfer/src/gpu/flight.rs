//! Batches on their way through the queues.
//!
//! A batch is *submitted*, then *completed* by the queue that copies, then *ready* once its acquires
//! are on the graphics queue, and *settled* once those have run. Batches pass each stage in order.

use std::fmt;

use ash::prelude::VkResult;
use ash::vk;

use super::Queue;
use super::record::{Barriers, Recorder};
use super::timeline::Timeline;
use crate::plan::{Batch, SpanSet};
use crate::{Checkpoint, TransferError};

/// The most batches that are submitted but not settled. Beyond it, the open batch keeps growing.
const SLOTS: usize = 16;

#[derive(Debug, Default)]
struct Slot {
    /// For the graphics queue: the acquires, or the whole batch if the queue is shared.
    graphics_commands: vk::CommandBuffer,
    transfer_commands: vk::CommandBuffer,
    /// What the transfer queue must not write until the graphics commands have run.
    handed_to_graphics: SpanSet,
    graphics_reads_staging: bool,
    last_streams: [u64; 2],
    /// Once ready: the value of the graphics timeline at which it settles.
    marker: u64,
}

pub(crate) struct Flight {
    device: ash::Device,
    graphics: vk::Queue,
    graphics_family: u32,
    dedicated: Option<Queue>,
    pools: Vec<vk::CommandPool>,
    slots: [Slot; SLOTS],
    barriers: Barriers,
    /// Counts batches.
    copies: Timeline,
    /// Counts markers: signals on the graphics queue, which follow all work submitted before them.
    markers: Timeline,
    wants_marker: bool,
    pub(crate) ready: u64,
    pub(crate) ready_streams: [u64; 2],
    settled: u64,
}

impl fmt::Debug for Flight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flight")
            .field("copies", &self.copies)
            .field("ready", &self.ready)
            .field("settled", &self.settled)
            .finish_non_exhaustive()
    }
}

impl Flight {
    /// # Safety
    ///
    /// The queues are the device's, which is valid until [`destroy`](Self::destroy). Nothing but
    /// `destroy` and the getters is called after that.
    pub(crate) unsafe fn new(
        device: &ash::Device,
        graphics: &Queue,
        dedicated: Option<Queue>,
    ) -> VkResult<Self> {
        let mut flight = Self {
            device: device.clone(),
            graphics: graphics.handle,
            graphics_family: graphics.family(),
            dedicated,
            pools: Vec::new(),
            slots: Default::default(),
            barriers: Barriers::default(),
            copies: Timeline::default(),
            markers: Timeline::default(),
            wants_marker: false,
            ready: 0,
            ready_streams: [0; 2],
            settled: 0,
        };
        // SAFETY: nothing has been submitted.
        (flight.create_objects()).inspect_err(|_| unsafe { flight.destroy() })?;
        Ok(flight)
    }

    fn create_objects(&mut self) -> VkResult<()> {
        self.copies = Timeline::new(&self.device)?;
        self.markers = Timeline::new(&self.device)?;
        let buffers = self.create_pool(self.graphics_family)?;
        (self.slots.iter_mut().zip(buffers)).for_each(|(slot, it)| slot.graphics_commands = it);
        if let Some(queue) = &self.dedicated {
            let buffers = self.create_pool(queue.family())?;
            (self.slots.iter_mut().zip(buffers)).for_each(|(slot, it)| slot.transfer_commands = it);
        }
        Ok(())
    }

    fn create_pool(&mut self, family: u32) -> VkResult<Vec<vk::CommandBuffer>> {
        use vk::CommandPoolCreateFlags as Flags;
        let info = vk::CommandPoolCreateInfo::default()
            .flags(Flags::TRANSIENT | Flags::RESET_COMMAND_BUFFER)
            .queue_family_index(family);
        // SAFETY: the device has a queue of this family.
        let pool = unsafe { self.device.create_command_pool(&info, None)? };
        self.pools.push(pool);
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool)
            .command_buffer_count(SLOTS as u32);
        // SAFETY: nothing else knows of the pool.
        unsafe { self.device.allocate_command_buffers(&info) }
    }

    pub(crate) fn is_dedicated(&self) -> bool {
        self.dedicated.is_some()
    }

    pub(crate) fn check_queue(&self, graphics: &Queue) -> Result<(), TransferError> {
        (graphics.handle == self.graphics)
            .then_some(())
            .ok_or(TransferError::WrongQueue)
    }

    pub(crate) fn submitted(&self) -> u64 {
        self.copies.submitted
    }

    fn slot(&self, batch: u64) -> &Slot {
        &self.slots[batch as usize % SLOTS]
    }

    /// Submits `batch`, unless it has to be held back for now. Returns whether it did.
    ///
    /// # Safety
    ///
    /// The batch's sources lie in `staging`, and its destinations keep to their contract.
    pub(crate) unsafe fn submit(
        &mut self,
        batch: &mut Batch,
        staging: vk::Buffer,
        graphics: &mut Queue,
    ) -> VkResult<bool> {
        if batch.number - self.settled > SLOTS as u64 {
            return Ok(false);
        }
        batch.resolve();
        let Some(marker) = self.marker_to_follow(batch) else {
            return Ok(false);
        };
        let (device, barriers) = (&self.device, &mut self.barriers);
        let slot = &mut self.slots[batch.number as usize % SLOTS];
        // SAFETY: the caller's contract. The slot's last batch has settled, so its command buffers
        // are not pending, and both queues are borrowed mutably.
        unsafe {
            let recorder =
                Recorder::begin(device, slot.graphics_commands, staging, batch, barriers)?;
            let (queue, commands) = match &mut self.dedicated {
                None => {
                    recorder.shared()?;
                    (graphics, slot.graphics_commands)
                }
                Some(transfer) => {
                    let families = [transfer.family(), self.graphics_family];
                    recorder.acquires(families)?;
                    Recorder::begin(device, slot.transfer_commands, staging, batch, barriers)?
                        .copies_and_releases(families)?;
                    slot.handed_to_graphics.assign(batch.handed_to_graphics());
                    slot.graphics_reads_staging = !batch.ordered_images.is_empty();
                    (transfer, slot.transfer_commands)
                }
            };
            let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
            (self.copies).submit(device, queue.handle(), &commands, (&self.markers, marker))?;
        }
        slot.last_streams = batch.last_streams;
        Ok(true)
    }

    /// The marker that a batch's copies wait for, or `None` if that has yet to be submitted.
    ///
    /// It is usually one that has been reached, and orders the reuse of freed ranges. But writing
    /// over a range between its release and its acquire would break the pair, so a batch that
    /// overlaps an unsettled one follows that one's acquires.
    fn marker_to_follow(&self, batch: &Batch) -> Option<u64> {
        let clash = (self.settled + 1..batch.number)
            .rfind(|&earlier| (self.slot(earlier).handed_to_graphics).intersects(&batch.written));
        match clash {
            None => Some(self.markers.completed),
            Some(earlier) => (earlier <= self.ready).then(|| self.slot(earlier).marker),
        }
    }

    /// Polls both timelines, makes completed batches ready, and marks the end of a frame.
    pub(crate) fn advance(&mut self, graphics: &mut Queue) -> VkResult<()> {
        self.copies.poll(&self.device)?;
        self.markers.poll(&self.device)?;
        let completed = self.copies.completed;
        let mut acquires = [vk::CommandBufferSubmitInfo::default(); SLOTS];
        let mut count = 0;
        for slot in (self.ready + 1..=completed).map(|batch| self.slot(batch)) {
            // Nothing is handed over on a shared queue, or in the middle of a split upload.
            if !slot.handed_to_graphics.as_slice().is_empty() {
                acquires[count].command_buffer = slot.graphics_commands;
                count += 1;
            }
        }
        if count > 0 || self.wants_marker {
            // The value has been reached, so this wait orders memory and holds nothing up.
            let wait = (&self.copies, if count > 0 { completed } else { 0 });
            // SAFETY: the queue is borrowed mutably, and each batch's acquires are submitted once.
            unsafe {
                (self.markers).submit(&self.device, graphics.handle(), &acquires[..count], wait)?;
            }
            self.wants_marker = false;
        }
        for batch in self.ready + 1..=completed {
            let slot = &mut self.slots[batch as usize % SLOTS];
            slot.marker = if count > 0 { self.markers.submitted } else { 0 };
            (self.ready, self.ready_streams) = (batch, slot.last_streams);
        }
        while self.settled < self.ready
            && self.slot(self.settled + 1).marker <= self.markers.completed
        {
            self.settled += 1;
        }
        Ok(())
    }

    /// The last batch whose staging space neither queue will read again.
    pub(crate) fn last_batch_read(&self) -> u64 {
        (self.settled + 1..=self.ready)
            .find(|&batch| self.slot(batch).graphics_reads_staging)
            .map_or(self.ready, |batch| batch - 1)
    }

    pub(crate) fn checkpoint(&mut self, batch: u64) -> Checkpoint {
        self.wants_marker = true;
        let marker = self.markers.submitted + 1;
        Checkpoint { marker, batch }
    }

    pub(crate) fn has_passed(&self, checkpoint: Checkpoint) -> bool {
        checkpoint.marker <= self.markers.completed && checkpoint.batch <= self.settled
    }

    /// Blocks until `advance` has something new to see. Returns false if nothing is in flight.
    pub(crate) fn wait_for_progress(&self) -> VkResult<bool> {
        match [&self.copies, &self.markers]
            .into_iter()
            .find(|it| it.is_pending())
        {
            Some(timeline) => timeline.wait_for_next(&self.device).map(|()| true),
            None => Ok(false),
        }
    }

    /// Blocks until both queues are idle.
    pub(crate) fn wait_idle(&mut self, graphics: &mut Queue) -> VkResult<()> {
        // SAFETY: the queue is borrowed mutably.
        let wait = |queue: &mut Queue| unsafe { self.device.queue_wait_idle(queue.handle()) };
        let transfer = self.dedicated.as_mut().map_or(Ok(()), wait);
        wait(graphics).and(transfer)
    }

    /// # Safety
    ///
    /// Both queues have finished this flight's work, or the device is lost.
    pub(crate) unsafe fn destroy(&mut self) {
        // SAFETY: the caller's contract. Destroying a null handle does nothing.
        unsafe {
            for pool in self.pools.drain(..) {
                self.device.destroy_command_pool(pool, None);
            }
            for timeline in [&mut self.copies, &mut self.markers] {
                (self.device).destroy_semaphore(std::mem::take(&mut timeline.semaphore), None);
            }
        }
    }
}
