//! A timeline semaphore, with the values that the host knows of.

use ash::prelude::VkResult;
use ash::vk;

/// Every method takes the device that the semaphore was created on, which is what makes it sound.
#[derive(Debug, Default)]
pub(super) struct Timeline {
    pub(super) semaphore: vk::Semaphore,
    /// The last value that a submit will signal.
    pub(super) submitted: u64,
    /// The last value that the host has seen reached.
    pub(super) completed: u64,
}

impl Timeline {
    pub(super) fn new(device: &ash::Device) -> VkResult<Self> {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        Ok(Self {
            // SAFETY: the device has timeline semaphores turned on.
            semaphore: unsafe { device.create_semaphore(&info, None)? },
            ..Self::default()
        })
    }

    pub(super) fn is_pending(&self) -> bool {
        self.completed < self.submitted
    }

    pub(super) fn poll(&mut self, device: &ash::Device) -> VkResult<()> {
        if self.is_pending() {
            // SAFETY: the semaphore is this device's.
            let value = unsafe { device.get_semaphore_counter_value(self.semaphore)? };
            // Some drivers jump to the greatest value when the device is lost.
            if value > self.submitted {
                return Err(vk::Result::ERROR_DEVICE_LOST);
            }
            self.completed = value;
        }
        Ok(())
    }

    /// Blocks until the next value, which must have been submitted.
    pub(super) fn wait_for_next(&self, device: &ash::Device) -> VkResult<()> {
        let (semaphores, values) = ([self.semaphore], [self.completed + 1]);
        let info = (vk::SemaphoreWaitInfo::default().semaphores(&semaphores)).values(&values);
        // SAFETY: the semaphore is this device's.
        unsafe { device.wait_semaphores(&info, u64::MAX) }
    }

    /// Ownership transfers happen in no particular stage, so only `ALL_COMMANDS` orders them.
    fn at(&self, value: u64) -> vk::SemaphoreSubmitInfo<'static> {
        vk::SemaphoreSubmitInfo::default()
            .semaphore(self.semaphore)
            .value(value)
            .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
    }

    /// Submits `commands` once `other` reaches `wait`, and signals this timeline's next value.
    ///
    /// # Safety
    ///
    /// The caller has the queue to itself, and the commands are valid for it and not pending.
    pub(super) unsafe fn submit(
        &mut self,
        device: &ash::Device,
        queue: vk::Queue,
        commands: &[vk::CommandBufferSubmitInfo<'_>],
        (other, wait): (&Self, u64),
    ) -> VkResult<()> {
        let (waits, signals) = ([other.at(wait)], [self.at(self.submitted + 1)]);
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits[..usize::from(wait > 0)])
            .command_buffer_infos(commands)
            .signal_semaphore_infos(&signals);
        // SAFETY: the caller's contract, and the signalled values only rise.
        unsafe { device.queue_submit2(queue, &[info], vk::Fence::null())? };
        self.submitted += 1;
        Ok(())
    }
}
