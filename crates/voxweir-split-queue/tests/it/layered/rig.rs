//! Submits to either queue with exactly the synchronisation that a test asks for.

use std::cell::RefCell;

use ash::prelude::VkResult;
use ash::vk::{self, AccessFlags2, PipelineStageFlags2};
use voxweir_vulkan_fixture::{Buffer, Gpu, LayerCounts, LayerSettings, QueueInfo, layered};

/// Long enough that a busy machine still makes its next few calls before a delayed batch runs.
pub(super) const DELAY_MS: u64 = 1000;

/// The size of every buffer.
pub(super) const SIZE: u64 = 256;

pub(super) struct Rig<'gpu> {
    pub(super) gpu: &'gpu Gpu,
    pub(super) graphics: QueueInfo,
    pub(super) transfer: QueueInfo,
    pools: RefCell<Vec<vk::CommandPool>>,
    semaphores: RefCell<Vec<vk::Semaphore>>,
}

/// A timeline semaphore that goes from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticket(pub(super) vk::Semaphore);

/// Runs `body` in a process of its own, and returns the layer's counts. Validation must stay
/// silent, apart from the messages that `body` takes.
pub(super) fn with_rig(settings: LayerSettings, body: impl FnOnce(&Rig<'_>)) -> LayerCounts {
    with_rig_on(Gpu::validated, settings, body)
}

pub(super) fn with_rig_on(
    create_gpu: fn() -> Gpu,
    settings: LayerSettings,
    body: impl FnOnce(&Rig<'_>),
) -> LayerCounts {
    let mut counts = layered(&[settings], |_| {
        let gpu = &create_gpu();
        let (graphics, transfer) = (gpu.graphics, gpu.transfer.expect("a transfer-only family"));
        body(&Rig {
            gpu,
            graphics,
            transfer,
            pools: RefCell::default(),
            semaphores: RefCell::default(),
        });
    });
    counts.remove(0)
}

pub(super) fn slow_transfer() -> LayerSettings {
    LayerSettings {
        transfer_delay_ms: DELAY_MS,
        ..LayerSettings::default()
    }
}

pub(super) fn slow_graphics() -> LayerSettings {
    LayerSettings {
        graphics_delay_ms: DELAY_MS,
        ..LayerSettings::default()
    }
}

/// Unmatched releases, unmatched acquires, and uses by a family that is not the owner.
pub(super) fn faults(counts: &LayerCounts) -> [u64; 3] {
    ["unmatched_releases", "unmatched_acquires", "unowned"].map(|name| counts.get(name))
}

impl<'gpu> Rig<'gpu> {
    pub(super) fn buffer_of(&self, byte: u8) -> Buffer<'gpu> {
        let mut buffer = self.gpu.buffer(SIZE as usize);
        buffer.bytes_mut().fill(byte);
        buffer
    }

    /// A ticket that nothing has signalled.
    pub(super) fn ticket(&self) -> Ticket {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        Ticket(self.semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind)))
    }

    pub(super) fn semaphore(&self, info: &vk::SemaphoreCreateInfo<'_>) -> vk::Semaphore {
        // SAFETY: the device is alive, and `drop` destroys the semaphore.
        let semaphore = unsafe { self.gpu.device.create_semaphore(info, None) }.unwrap();
        self.semaphores.borrow_mut().push(semaphore);
        semaphore
    }

    pub(super) fn record(
        &self,
        queue: QueueInfo,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> vk::CommandBuffer {
        let device = &self.gpu.device;
        // SAFETY: the pool is new, and `drop` destroys it.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(queue.family);
            let pool = device.create_command_pool(&info, None).unwrap();
            self.pools.borrow_mut().push(pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let commands = device
                .allocate_command_buffers(&info.command_buffer_count(1))
                .unwrap()[0];
            device
                .begin_command_buffer(commands, &Default::default())
                .unwrap();
            record(commands);
            device.end_command_buffer(commands).unwrap();
            commands
        }
    }

    pub(super) fn submit(
        &self,
        queue: QueueInfo,
        after: Option<Ticket>,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> VkResult<Ticket> {
        let done = self.ticket();
        let info_of = |Ticket(semaphore)| {
            let info = vk::SemaphoreSubmitInfo::default()
                .semaphore(semaphore)
                .value(1);
            info.stage_mask(PipelineStageFlags2::ALL_COMMANDS)
        };
        let (wait, signal) = (after.map(info_of), [info_of(done)]);
        let commands = self.record(queue, record);
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signal);
        // SAFETY: only this thread uses the queue.
        unsafe {
            self.gpu
                .device
                .queue_submit2(queue.handle, &[info], vk::Fence::null())
        }?;
        Ok(done)
    }

    pub(super) fn wait(&self, ticket: Ticket, nanoseconds: u64) -> VkResult<()> {
        let semaphores = [ticket.0];
        let info = vk::SemaphoreWaitInfo::default()
            .semaphores(&semaphores)
            .values(&[1]);
        // SAFETY: the semaphore lives as long as the rig.
        unsafe { self.gpu.device.wait_semaphores(&info, nanoseconds) }
    }

    pub(super) fn wait_idle(&self) -> VkResult<()> {
        // SAFETY: only this thread uses the queues.
        unsafe { self.gpu.device.device_wait_idle() }
    }

    pub(super) fn copy(&self, commands: vk::CommandBuffer, from: &Buffer<'_>, to: &Buffer<'_>) {
        let whole = vk::BufferCopy::default().size(SIZE);
        // SAFETY: `commands` is recording, and every buffer has this size.
        unsafe {
            self.gpu
                .device
                .cmd_copy_buffer(commands, from.handle, to.handle, &[whole])
        };
    }

    /// Either half of handing `buffer` from the transfer family to graphics.
    pub(super) fn hand_over(&self, commands: vk::CommandBuffer, buffer: &Buffer<'_>) {
        let barrier = [vk::BufferMemoryBarrier2::default()
            .src_stage_mask(PipelineStageFlags2::ALL_TRANSFER)
            .src_access_mask(AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(PipelineStageFlags2::ALL_TRANSFER)
            .dst_access_mask(AccessFlags2::TRANSFER_READ)
            .src_queue_family_index(self.transfer.family)
            .dst_queue_family_index(self.graphics.family)
            .buffer(buffer.handle)
            .size(SIZE)];
        let dependency = vk::DependencyInfo::default().buffer_memory_barriers(&barrier);
        // SAFETY: `commands` is recording.
        unsafe { self.gpu.device.cmd_pipeline_barrier2(commands, &dependency) };
    }

    /// Checks that validation has said `phrase`, and forgets all that it has said.
    #[track_caller]
    pub(super) fn expect_complaint(&self, phrase: &str) {
        let messages = self.gpu.take_validation_messages();
        assert!(
            messages.iter().any(|text| text.contains(phrase)),
            "no {phrase} in {messages:#?}"
        );
    }
}

impl Drop for Rig<'_> {
    fn drop(&mut self) {
        // A lost device is as idle as it will get.
        let _ = self.wait_idle();
        let device = &self.gpu.device;
        // SAFETY: nothing is running.
        unsafe {
            self.pools
                .take()
                .into_iter()
                .for_each(|pool| device.destroy_command_pool(pool, None));
            self.semaphores
                .take()
                .into_iter()
                .for_each(|own| device.destroy_semaphore(own, None));
        }
    }
}
