//! The frames in flight, and their command buffers.

use std::rc::Rc;

use ash::vk;

use super::device::OwnDevice;
use crate::RenderError;
use crate::error::OrRenderError;
use crate::gpu::Owned;

pub(super) const FRAMES_IN_FLIGHT: usize = 2;

/// What one frame in flight uses.
struct Slot {
    /// The culling is apart from the drawing, so that the host can wait for it alone.
    commands: [vk::CommandBuffer; 2],
    pool: Owned<vk::CommandPool>,
    acquired: Owned<vk::Semaphore>,
    /// The number of the last batch that it submitted.
    last_batch: u64,
}

pub(super) struct Frames {
    slots: Vec<Slot>,
    pub(super) slot: usize,
    /// Counts the batches that have finished.
    finished: Owned<vk::Semaphore>,
    batches: u64,
    device: Rc<OwnDevice>,
}

impl Frames {
    pub(super) fn new(device: &Rc<OwnDevice>) -> Result<Self, RenderError> {
        let mut timeline =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        Ok(Self {
            slots: (0..FRAMES_IN_FLIGHT)
                .map(|_| Slot::new(device))
                .collect::<Result<_, _>>()?,
            slot: 0,
            // SAFETY: timeline semaphores are enabled.
            finished: unsafe { Owned::new(device, &info) }?,
            batches: 0,
            device: Rc::clone(device),
        })
    }

    /// Moves on to the next slot, and waits for the frame that last used it.
    pub(super) fn advance(&mut self) -> Result<(), RenderError> {
        self.slot = (self.slot + 1) % FRAMES_IN_FLIGHT;
        self.wait_for(self.slots[self.slot].last_batch)
    }

    /// The batch is one that [`submit`](Self::submit) has returned.
    pub(super) fn wait_for(&self, batch: u64) -> Result<(), RenderError> {
        let (semaphores, values) = ([*self.finished], [batch]);
        let info = vk::SemaphoreWaitInfo::default()
            .semaphores(&semaphores)
            .values(&values);
        // SAFETY: the semaphore is a timeline, and work that reaches this value has been submitted.
        unsafe { self.device.raw.wait_semaphores(&info, u64::MAX) }.or_render_error()
    }

    pub(super) fn acquired_semaphore(&self) -> vk::Semaphore {
        *self.slots[self.slot].acquired
    }

    /// Begins the slot's two command buffers.
    ///
    /// # Safety
    /// The slot is idle.
    pub(super) unsafe fn start_recording(&mut self) -> Result<[vk::CommandBuffer; 2], RenderError> {
        let (device, slot) = (&self.device.raw, &self.slots[self.slot]);
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: passed on to the caller.
        unsafe {
            (device.reset_command_pool(*slot.pool, vk::CommandPoolResetFlags::empty()))
                .or_render_error()?;
            for commands in slot.commands {
                device
                    .begin_command_buffer(commands, &begin)
                    .or_render_error()?;
            }
        }
        Ok(slot.commands)
    }

    /// Ends both command buffers, submits the first `count` of them, and returns the number of the first's batch.
    /// With `drawn`, the second waits for the window's image and then signals that semaphore.
    ///
    /// # Safety
    /// [`start_recording`](Self::start_recording) came first, and the commands are valid and their objects outlive the work.
    pub(super) unsafe fn submit(
        &mut self,
        count: usize,
        drawn: Option<vk::Semaphore>,
    ) -> Result<u64, RenderError> {
        let (device, slot) = (&self.device.raw, &mut self.slots[self.slot]);
        let after_everything = |semaphore| {
            vk::SemaphoreSubmitInfo::default()
                .semaphore(semaphore)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let wait = after_everything(*slot.acquired)
            .stage_mask(vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT);
        let (waits, first) = (drawn.map(|_| wait), self.batches + 1);
        let signals = [
            after_everything(*self.finished).value(first),
            after_everything(*self.finished).value(first + 1),
            after_everything(drawn.unwrap_or_default()),
        ];
        let commands =
            (slot.commands).map(|it| vk::CommandBufferSubmitInfo::default().command_buffer(it));
        let batches = [
            vk::SubmitInfo2::default()
                .command_buffer_infos(&commands[..1])
                .signal_semaphore_infos(&signals[..1]),
            vk::SubmitInfo2::default()
                .wait_semaphore_infos(waits.as_slice())
                .command_buffer_infos(&commands[1..])
                .signal_semaphore_infos(&signals[1..2 + usize::from(drawn.is_some())]),
        ];
        // SAFETY: passed on to the caller, and the borrow keeps everyone else off the queue.
        unsafe {
            for commands in slot.commands {
                device.end_command_buffer(commands).or_render_error()?;
            }
            if count > 0 {
                let mut queue = self.device.graphics.borrow_mut();
                (device.queue_submit2(queue.handle(), &batches[..count], vk::Fence::null()))
                    .or_render_error()?;
                self.batches += count as u64;
                slot.last_batch = self.batches;
            }
        }
        Ok(first)
    }
}

impl Slot {
    fn new(device: &OwnDevice) -> Result<Self, RenderError> {
        let pool_info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.graphics.borrow().family());
        // SAFETY: the family is the device's.
        unsafe {
            let pool = Owned::<vk::CommandPool>::new(device, &pool_info)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(2);
            let commands = device
                .raw
                .allocate_command_buffers(&info)
                .or_render_error()?;
            Ok(Self {
                commands: [commands[0], commands[1]],
                pool,
                acquired: Owned::new(device, &vk::SemaphoreCreateInfo::default())?,
                last_batch: 0,
            })
        }
    }
}
