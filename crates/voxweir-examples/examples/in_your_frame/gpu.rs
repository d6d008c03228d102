//! The application's own device, attachments and frames. An image stands in for a window.

use voxweir_runtime::render::VoxelPass;
use voxweir_runtime::render::ash::vk::{
    self, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage,
};
use voxweir_runtime::render::ash::{Device, Entry, Instance};
use voxweir_runtime::render::gpu_allocator::MemoryLocation;
use voxweir_runtime::render::gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use voxweir_runtime::render::transfer::{Queue, choose_transfer_family};

use crate::Result;

pub(crate) const SIZE: [u32; 2] = [640, 360];
pub(crate) const COLOUR: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub(crate) const DEPTH: vk::Format = vk::Format::D32_SFLOAT;
pub(crate) const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;
pub(crate) const FRAMES_IN_FLIGHT: usize = 3;

const EXTENT: vk::Extent2D = vk::Extent2D {
    width: SIZE[0],
    height: SIZE[1],
};

pub(crate) struct Gpu {
    pub(crate) instance: Instance,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) device: Device,
    pub(crate) graphics: Queue,
    pub(crate) transfer: Option<Queue>,
    pub(crate) allocator: Allocator,
    pool: vk::CommandPool,
    /// The first is the current one.
    frames: Vec<(vk::CommandBuffer, vk::Fence)>,
    /// The depth, the samples, and the picture that they resolve to.
    images: Vec<(vk::Image, vk::ImageView, Aspect)>,
    memory: Vec<Allocation>,
    _entry: Entry,
}

impl Gpu {
    pub(crate) fn new() -> Result<Self> {
        // SAFETY: the system's loader is trusted, and each object is made from those before it.
        unsafe {
            let entry = Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = entry.create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )?;
            let physical = *(instance.enumerate_physical_devices()?.first())
                .ok_or("there is no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let draws = |it: &vk::QueueFamilyProperties| {
                (it.queue_flags).contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            };
            let graphics = families
                .iter()
                .position(draws)
                .ok_or("the device cannot draw")? as u32;
            let transfer = choose_transfer_family(&families);
            let queue = |family| {
                vk::DeviceQueueCreateInfo::default()
                    .queue_family_index(family)
                    .queue_priorities(&[1.0])
            };
            let queues: Vec<_> = [graphics].into_iter().chain(transfer).map(queue).collect();

            let (mut core, mut vulkan_12, mut vulkan_13) = Default::default();
            VoxelPass::enable_features(
                &instance,
                physical,
                &mut core,
                &mut vulkan_12,
                &mut vulkan_13,
            )?;
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_features(&core)
                .push_next(&mut vulkan_12)
                .push_next(&mut vulkan_13);
            let device = instance.create_device(physical, &info, None)?;

            let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default()
                    .flags(flags)
                    .queue_family_index(graphics),
                None,
            )?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(FRAMES_IN_FLIGHT as u32);
            let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
            let frames = device.allocate_command_buffers(&info)?.into_iter();
            let queue = |family| Queue::new(device.get_device_queue(family, 0), family);
            let mut gpu = Self {
                frames: frames
                    .map(|it| Ok((it, device.create_fence(&signalled, None)?)))
                    .collect::<Result<_>>()?,
                graphics: queue(graphics),
                transfer: transfer.map(queue),
                allocator: Allocator::new(&AllocatorCreateDesc {
                    instance: instance.clone(),
                    device: device.clone(),
                    physical_device: physical,
                    allocation_sizes: Default::default(),
                    debug_settings: Default::default(),
                    buffer_device_address: false,
                })?,
                images: Vec::new(),
                memory: Vec::new(),
                _entry: entry,
                instance,
                physical,
                device,
                pool,
            };
            gpu.add_image(DEPTH, SAMPLES, Usage::DEPTH_STENCIL_ATTACHMENT)?;
            gpu.add_image(COLOUR, SAMPLES, Usage::COLOR_ATTACHMENT)?;
            gpu.add_image(
                COLOUR,
                vk::SampleCountFlags::TYPE_1,
                Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC,
            )?;
            Ok(gpu)
        }
    }

    fn allocate(
        &mut self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let linear = location != MemoryLocation::GpuOnly;
        Ok((self.allocator).allocate(&AllocationCreateDesc {
            name: "the application's",
            requirements,
            location,
            linear,
            allocation_scheme,
        })?)
    }

    fn add_image(
        &mut self,
        format: vk::Format,
        samples: vk::SampleCountFlags,
        usage: Usage,
    ) -> Result<()> {
        let aspect = if format == DEPTH {
            Aspect::DEPTH
        } else {
            Aspect::COLOR
        };
        let info = vk::ImageCreateInfo {
            format,
            samples,
            usage,
            mip_levels: 1,
            array_layers: 1,
            ..Default::default()
        };
        // SAFETY: desktop devices have these formats and samples, and the memory is made for the image.
        unsafe {
            let image = (self.device).create_image(
                &info
                    .image_type(vk::ImageType::TYPE_2D)
                    .extent(EXTENT.into()),
                None,
            )?;
            let memory = self.allocate(
                self.device.get_image_memory_requirements(image),
                MemoryLocation::GpuOnly,
            )?;
            (self.device).bind_image_memory(image, memory.memory(), memory.offset())?;
            let info = vk::ImageViewCreateInfo {
                image,
                format,
                subresource_range: all_of(aspect),
                ..Default::default()
            };
            let view = (self.device)
                .create_image_view(&info.view_type(vk::ImageViewType::TYPE_2D), None)?;
            self.images.push((image, view, aspect));
            self.memory.push(memory);
        }
        Ok(())
    }

    /// Waits for the oldest frame in flight, and starts to record in its place.
    pub(crate) fn begin(&mut self) -> Result<vk::CommandBuffer> {
        self.frames.rotate_left(1);
        let (commands, fence) = self.frames[0];
        // SAFETY: the fence says when the buffer is idle.
        unsafe {
            self.device.wait_for_fences(&[fence], true, u64::MAX)?;
            self.device.reset_fences(&[fence])?;
            (self.device).begin_command_buffer(commands, &Default::default())?;
        }
        Ok(commands)
    }

    /// # Safety
    /// It follows [`begin`](Self::begin), and what was recorded is valid.
    pub(crate) unsafe fn submit(&mut self) -> Result<()> {
        let (commands, fence) = self.frames[0];
        // SAFETY: passed on to the caller.
        unsafe {
            self.device.end_command_buffer(commands)?;
            let batch = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
            Ok((self.device).queue_submit(self.graphics.handle(), &[batch], fence)?)
        }
    }

    /// Orders all earlier work on the images before all later work, and leaves them in the general layout.
    ///
    /// # Safety
    /// `commands` is recording outside rendering.
    unsafe fn barrier(&self, commands: vk::CommandBuffer, old_layout: Layout) {
        let (stages, access) = (
            vk::PipelineStageFlags2::ALL_COMMANDS,
            vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE,
        );
        let barrier = |&(image, _, aspect): &_| vk::ImageMemoryBarrier2 {
            src_stage_mask: stages,
            src_access_mask: access,
            dst_stage_mask: stages,
            dst_access_mask: access,
            old_layout,
            new_layout: Layout::GENERAL,
            image,
            subresource_range: all_of(aspect),
            ..Default::default()
        };
        let barriers: Vec<_> = self.images.iter().map(barrier).collect();
        // SAFETY: passed on to the caller.
        unsafe {
            (self.device).cmd_pipeline_barrier2(
                commands,
                &vk::DependencyInfo::default().image_memory_barriers(&barriers),
            )
        }
    }

    /// Clears the depth to 0, which is far, and the colour to opaque black.
    ///
    /// # Safety
    /// `commands` is recording outside rendering.
    pub(crate) unsafe fn begin_rendering(&self, commands: vk::CommandBuffer) {
        let [depth, mut colour] = [0, 1].map(|index: usize| {
            vk::RenderingAttachmentInfo::default()
                .image_view(self.images[index].1)
                .image_layout(Layout::GENERAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
        });
        colour.clear_value.color.float32 = [0.0, 0.0, 0.0, 1.0];
        let colours = [colour
            .resolve_image_view(self.images[2].1)
            .resolve_image_layout(Layout::GENERAL)
            .resolve_mode(vk::ResolveModeFlags::AVERAGE)];
        let info = vk::RenderingInfo::default()
            .render_area(EXTENT.into())
            .layer_count(1);
        // SAFETY: passed on to the caller.
        unsafe {
            self.barrier(commands, Layout::UNDEFINED);
            (self.device).cmd_begin_rendering(
                commands,
                &info.color_attachments(&colours).depth_attachment(&depth),
            );
        }
    }

    /// # Safety
    /// Rendering has begun, and the rectangle is within the picture.
    pub(crate) unsafe fn clear_depth(
        &self,
        commands: vk::CommandBuffer,
        [x, y]: [u16; 2],
        [width, height]: [u32; 2],
    ) {
        let rect = vk::Rect2D {
            offset: vk::Offset2D {
                x: x.into(),
                y: y.into(),
            },
            extent: vk::Extent2D { width, height },
        };
        let far = vk::ClearAttachment::default().aspect_mask(Aspect::DEPTH);
        // SAFETY: passed on to the caller.
        unsafe {
            (self.device).cmd_clear_attachments(
                commands,
                &[far],
                &[vk::ClearRect::default().rect(rect).layer_count(1)],
            )
        }
    }

    /// # Safety
    /// Rendering has begun.
    pub(crate) unsafe fn end_rendering(&self, commands: vk::CommandBuffer) {
        // SAFETY: passed on to the caller.
        unsafe { self.device.cmd_end_rendering(commands) }
    }

    /// The pixels of the last frame, which drew a picture.
    pub(crate) fn read_picture(&mut self) -> Result<Vec<u8>> {
        let bytes = (SIZE[0] * SIZE[1] * 4) as usize;
        let info = vk::BufferCreateInfo::default()
            .size(bytes as u64)
            .usage(vk::BufferUsageFlags::TRANSFER_DST);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(Aspect::COLOR)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_extent(EXTENT.into());
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        // SAFETY: the buffer holds the picture, and goes only once the copy has finished.
        unsafe {
            let buffer = self.device.create_buffer(&info, None)?;
            let memory = self.allocate(
                self.device.get_buffer_memory_requirements(buffer),
                MemoryLocation::GpuToCpu,
            )?;
            (self.device).bind_buffer_memory(buffer, memory.memory(), memory.offset())?;
            let commands = self.begin()?;
            self.barrier(commands, Layout::GENERAL);
            (self.device).cmd_copy_image_to_buffer(
                commands,
                self.images[2].0,
                Layout::GENERAL,
                buffer,
                &[region],
            );
            let (from, to) = (
                vk::PipelineStageFlags::TRANSFER,
                vk::PipelineStageFlags::HOST,
            );
            (self.device).cmd_pipeline_barrier(
                commands,
                from,
                to,
                Default::default(),
                &[to_host],
                &[],
                &[],
            );
            self.submit()?;
            self.device.queue_wait_idle(self.graphics.handle())?;
            let pixels = memory.mapped_slice().ok_or("the memory is not mapped")?[..bytes].to_vec();
            self.device.destroy_buffer(buffer, None);
            self.allocator.free(memory)?;
            Ok(pixels)
        }
    }

    /// # Safety
    /// No frame is in flight, and all else that was made on the device has gone.
    pub(crate) unsafe fn destroy(mut self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            for (image, view, _) in self.images {
                self.device.destroy_image_view(view, None);
                self.device.destroy_image(image, None);
            }
            (self.frames.into_iter()).for_each(|(_, fence)| self.device.destroy_fence(fence, None));
            (self.memory.into_iter()).try_for_each(|it| self.allocator.free(it))?;
            drop(self.allocator);
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
        Ok(())
    }
}

fn all_of(aspect: Aspect) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(1)
        .layer_count(1)
}
