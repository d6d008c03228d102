//! Buffers and images that free themselves, and one-off commands.

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use crate::{Gpu, QueueInfo};

/// An exclusive, host-visible buffer for copies in both directions.
#[derive(Debug)]
pub struct Buffer<'gpu> {
    /// The buffer.
    pub handle: vk::Buffer,
    len: usize,
    memory: Memory<'gpu>,
}

/// A device-local image.
#[derive(Debug)]
pub struct Image<'gpu> {
    /// The image.
    pub handle: vk::Image,
    memory: Memory<'gpu>,
}

#[derive(Debug)]
struct Memory<'gpu> {
    gpu: &'gpu Gpu,
    allocation: Allocation,
}

impl Gpu {
    fn memory(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        allocation_scheme: AllocationScheme,
    ) -> Memory<'_> {
        let allocation = self.allocator().allocate(&AllocationCreateDesc {
            name: "test resource",
            requirements,
            location,
            linear: true,
            allocation_scheme,
        });
        Memory {
            gpu: self,
            allocation: allocation.expect("memory for a test resource"),
        }
    }

    /// Creates a buffer of `len` zero bytes. Drop it only once the device has finished with it.
    ///
    /// # Panics
    ///
    /// If Vulkan refuses.
    pub fn buffer(&self, len: usize) -> Buffer<'_> {
        let info = vk::BufferCreateInfo::default()
            .size(len as u64)
            .usage(vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST);
        // SAFETY: the memory is made for this buffer.
        let mut buffer = unsafe {
            let handle = self.device.create_buffer(&info, None).expect("a buffer");
            let memory = self.memory(
                self.device.get_buffer_memory_requirements(handle),
                MemoryLocation::GpuToCpu,
                AllocationScheme::DedicatedBuffer(handle),
            );
            (self.device)
                .bind_buffer_memory(handle, memory.allocation.memory(), 0)
                .expect("a bound buffer");
            Buffer {
                handle,
                len,
                memory,
            }
        };
        buffer.bytes_mut().fill(0);
        buffer
    }

    /// Creates an image. Drop it only once the device has finished with it.
    ///
    /// # Panics
    ///
    /// If Vulkan refuses.
    pub fn image(&self, info: &vk::ImageCreateInfo<'_>) -> Image<'_> {
        // SAFETY: validation checks `info`, and the memory is made for this image.
        unsafe {
            let handle = self.device.create_image(info, None).expect("an image");
            let memory = self.memory(
                self.device.get_image_memory_requirements(handle),
                MemoryLocation::GpuOnly,
                AllocationScheme::DedicatedImage(handle),
            );
            (self.device)
                .bind_image_memory(handle, memory.allocation.memory(), 0)
                .expect("a bound image");
            Image { handle, memory }
        }
    }

    /// Submits what `record` records, followed by a barrier for the host, and waits for it.
    ///
    /// # Panics
    ///
    /// If Vulkan refuses.
    pub fn run(&self, queue: QueueInfo, record: impl FnOnce(vk::CommandBuffer)) {
        self.start(queue, record)();
    }

    /// Like [`run`](Self::run), but the wait is left to the function that this returns.
    ///
    /// # Panics
    ///
    /// If Vulkan refuses.
    pub fn start(
        &self,
        queue: QueueInfo,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Box<dyn FnOnce() + '_> {
        let device = &self.device;
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        // SAFETY: `Gpu` is not `Sync`, so no other thread uses the queue. The pool and the fence
        // are destroyed only after the wait.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(queue.family);
            let pool = device.create_command_pool(&info, None).expect("a pool");
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).expect("commands");
            (device.begin_command_buffer(commands[0], &Default::default())).expect("a begin");
            record(commands[0]);
            let dependency = vk::DependencyInfo::default().memory_barriers(&to_host);
            device.cmd_pipeline_barrier2(commands[0], &dependency);
            device.end_command_buffer(commands[0]).expect("an end");

            let fence = (device.create_fence(&Default::default(), None)).expect("a fence");
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            (device.queue_submit(queue.handle, &[submit], fence)).expect("a submit");
            Box::new(move || {
                (device.wait_for_fences(&[fence], true, u64::MAX)).expect("a wait");
                device.destroy_fence(fence, None);
                device.destroy_command_pool(pool, None);
            })
        }
    }
}

impl Buffer<'_> {
    /// The mapped bytes.
    ///
    /// # Panics
    ///
    /// If the memory is not mapped, which a host-visible allocation always is.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("mapped")[..self.len]
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: validation and the split-queue layer both report a buffer that is still in use.
        unsafe { self.memory.gpu.device.destroy_buffer(self.handle, None) };
    }
}

impl Drop for Image<'_> {
    fn drop(&mut self) {
        // SAFETY: validation reports an image that is still in use.
        unsafe { self.memory.gpu.device.destroy_image(self.handle, None) };
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        (self.gpu.allocator().free(allocation)).expect("the allocation is this allocator's");
    }
}
