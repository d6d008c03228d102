//! Streams textures, with their mip levels, into an `ash` application that owns its device, and
//! then reads them back on its own queue to check every texel.
//!
//! Run it with `cargo run -p voxweir-transfer --example stream_textures`. It needs no window.

use std::error::Error;
use std::time::Duration;

use voxweir_transfer::ash::{self, vk};
use voxweir_transfer::gpu_allocator::MemoryLocation;
use voxweir_transfer::gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use voxweir_transfer::{
    DeviceHandles, Image, Lane, Queue, TexelBlock, Transfer, TransferOptions,
    choose_transfer_family,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TEXTURES: u8 = 4;
const MIP_LEVELS: u32 = 11;
const LAYOUT: vk::ImageLayout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
const EXTENT: vk::Extent3D = vk::Extent3D {
    width: 1024,
    height: 1024,
    depth: 1,
};

fn main() -> Result<()> {
    // SAFETY: the loader is the system's own.
    let entry = unsafe { ash::Entry::load()? };
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: the create info is complete.
    let instance = unsafe { entry.create_instance(&info, None)? };
    // SAFETY: the instance is alive.
    let physical_devices = unsafe { instance.enumerate_physical_devices()? };
    let physical_device = *physical_devices.first().ok_or("no Vulkan device")?;
    let (device, mut graphics, dedicated) = create_device(&instance, physical_device)?;
    let mut allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.clone(),
        device: device.clone(),
        physical_device,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: Default::default(),
    })?;

    // A ring smaller than one texture, to show uploads being split.
    let mut options = TransferOptions::default();
    options.staging_bytes = 2 << 20;
    let handles = DeviceHandles::new(&instance, physical_device, &device);
    // SAFETY: everything is this device's, and outlives the shutdown.
    let mut transfer =
        unsafe { Transfer::new(handles, &graphics, dedicated, &mut allocator, options)? };
    println!("dedicated transfer queue: {}", transfer.is_dedicated());

    let textures = (0..TEXTURES).map(|_| create_texture(&device, &mut allocator));
    let textures = textures.collect::<Result<Vec<_>>>()?;

    // Coarse levels go first, so that every texture has something to show early on.
    let mut waiting = Vec::new();
    for level in (0..MIP_LEVELS).rev() {
        for (index, (handle, _)) in (0..TEXTURES).zip(&textures) {
            let image = Image::new(*handle, EXTENT, TexelBlock::uncompressed(4));
            let to = image.replace(level, 0..1, LAYOUT);
            // SAFETY: the image is as described, is not in use, and outlives the shutdown.
            let ticket = unsafe { transfer.stream(to, texels(index, level), Lane::Normal)? };
            waiting.push((ticket, index, level));
        }
    }

    let mut frame = 0;
    while !waiting.is_empty() {
        frame += 1;
        transfer.begin_frame(&mut graphics)?;
        for (_, index, level) in waiting.extract_if(.., |it| transfer.is_ready(it.0)) {
            // A renderer would lower this texture's minimum level of detail here.
            if level <= 1 {
                println!("frame {frame}: texture {index} can be sampled down to level {level}");
            }
        }
        transfer.submit(&mut graphics)?;
        // This stands in for drawing a frame on `graphics.handle()`.
        std::thread::sleep(Duration::from_millis(4));
    }
    println!("{:#?}", transfer.stats());

    for (index, (image, _)) in (0..TEXTURES).zip(&textures) {
        let expected: Vec<u8> = (0..MIP_LEVELS)
            .flat_map(|level| texels(index, level))
            .collect();
        let found = read_back(
            &device,
            &mut graphics,
            &mut allocator,
            *image,
            expected.len(),
        )?;
        assert!(found == expected, "texture {index} is not what was sent");
    }
    println!("every texel of every level is right");

    transfer.shutdown(&mut graphics, &mut allocator)?;
    // SAFETY: the shutdown left both queues idle, and children go before their parents.
    unsafe {
        for (image, memory) in textures {
            device.destroy_image(image, None);
            allocator.free(memory)?;
        }
        drop(allocator);
        device.destroy_device(None);
        instance.destroy_instance(None);
    }
    Ok(())
}

/// Stands in for a decoded file. No two texels of any texture or level are alike.
fn texels(texture: u8, level: u32) -> Vec<u8> {
    let count = (EXTENT.width >> level) * (EXTENT.height >> level);
    let first = u32::from(texture) << 28 | level << 24;
    (first..first + count).flat_map(u32::to_le_bytes).collect()
}

/// Returns the device, its graphics queue, and its transfer queue if it has one.
fn create_device(
    instance: &ash::Instance,
    physical_device: vk::PhysicalDevice,
) -> Result<(ash::Device, Queue, Option<Queue>)> {
    // SAFETY: the physical device is this instance's.
    let families = unsafe { instance.get_physical_device_queue_family_properties(physical_device) };
    let draws = |it: &vk::QueueFamilyProperties| it.queue_flags.contains(vk::QueueFlags::GRAPHICS);
    let graphics_family = families.iter().position(draws).ok_or("no graphics queue")? as u32;
    let transfer_family = choose_transfer_family(&families);

    let one_queue = vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0]);
    let mut queues = vec![one_queue.queue_family_index(graphics_family)];
    queues.extend(transfer_family.map(|family| one_queue.queue_family_index(family)));
    let mut timelines =
        vk::PhysicalDeviceTimelineSemaphoreFeatures::default().timeline_semaphore(true);
    let mut barriers = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
    let info = (vk::DeviceCreateInfo::default().queue_create_infos(&queues))
        .push_next(&mut timelines)
        .push_next(&mut barriers);
    // SAFETY: the device gets one queue of each family, and only these values will use them.
    unsafe {
        let device = instance.create_device(physical_device, &info, None)?;
        let queue = |family| Queue::new(device.get_device_queue(family, 0), family);
        let (graphics, dedicated) = (queue(graphics_family), transfer_family.map(queue));
        Ok((device, graphics, dedicated))
    }
}

fn create_texture(
    device: &ash::Device,
    allocator: &mut Allocator,
) -> Result<(vk::Image, Allocation)> {
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(vk::Format::R8G8B8A8_SRGB)
        .extent(EXTENT)
        .mip_levels(MIP_LEVELS)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(
            vk::ImageUsageFlags::SAMPLED
                | vk::ImageUsageFlags::TRANSFER_SRC
                | vk::ImageUsageFlags::TRANSFER_DST,
        );
    // SAFETY: every device supports this image, and the memory is made for it.
    unsafe {
        let image = device.create_image(&info, None)?;
        let memory = allocator.allocate(&AllocationCreateDesc {
            name: "texture",
            requirements: device.get_image_memory_requirements(image),
            location: MemoryLocation::GpuOnly,
            linear: false,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        device.bind_image_memory(image, memory.memory(), memory.offset())?;
        Ok((image, memory))
    }
}

/// Copies every level to the host. Its one barrier is the engine's own change of layout: a ready
/// upload needs no wait and no acquire.
fn read_back(
    device: &ash::Device,
    graphics: &mut Queue,
    allocator: &mut Allocator,
    image: vk::Image,
    len: usize,
) -> Result<Vec<u8>> {
    let (colour, layout) = (
        vk::ImageAspectFlags::COLOR,
        vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
    );
    let levels = vk::ImageSubresourceRange::default()
        .aspect_mask(colour)
        .level_count(MIP_LEVELS);
    let before = [vk::ImageMemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .dst_stage_mask(vk::PipelineStageFlags2::COPY)
        .dst_access_mask(vk::AccessFlags2::TRANSFER_READ)
        .old_layout(LAYOUT)
        .new_layout(layout)
        .image(image)
        .subresource_range(levels.layer_count(1))];
    let after = [vk::MemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::COPY)
        .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::HOST)
        .dst_access_mask(vk::AccessFlags2::HOST_READ)];
    let (mut regions, mut offset) = (Vec::new(), 0);
    for level in 0..MIP_LEVELS {
        let extent = EXTENT
            .width(EXTENT.width >> level)
            .height(EXTENT.height >> level);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(colour)
            .layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers.mip_level(level));
        regions.push(region.buffer_offset(offset).image_extent(extent));
        offset += u64::from(extent.width * extent.height * 4);
    }
    let buffer = vk::BufferCreateInfo::default()
        .size(len as u64)
        .usage(vk::BufferUsageFlags::TRANSFER_DST);
    let pool = vk::CommandPoolCreateInfo::default().queue_family_index(graphics.family());
    // SAFETY: the image's uploads are ready, and the queue is idle before anything is destroyed.
    unsafe {
        let buffer = device.create_buffer(&buffer, None)?;
        let memory = allocator.allocate(&AllocationCreateDesc {
            name: "readback",
            requirements: device.get_buffer_memory_requirements(buffer),
            location: MemoryLocation::GpuToCpu,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        device.bind_buffer_memory(buffer, memory.memory(), memory.offset())?;
        let pool = device.create_command_pool(&pool, None)?;
        let one = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool)
            .command_buffer_count(1);
        let commands = device.allocate_command_buffers(&one)?;
        let barriers = vk::DependencyInfo::default();
        device.begin_command_buffer(commands[0], &Default::default())?;
        device.cmd_pipeline_barrier2(commands[0], &barriers.image_memory_barriers(&before));
        device.cmd_copy_image_to_buffer(commands[0], image, layout, buffer, &regions);
        device.cmd_pipeline_barrier2(commands[0], &barriers.memory_barriers(&after));
        device.end_command_buffer(commands[0])?;
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        device.queue_submit(graphics.handle(), &[submit], vk::Fence::null())?;
        device.queue_wait_idle(graphics.handle())?;

        let bytes = memory.mapped_slice().ok_or("the memory is not mapped")?[..len].to_vec();
        device.destroy_command_pool(pool, None);
        device.destroy_buffer(buffer, None);
        allocator.free(memory)?;
        Ok(bytes)
    }
}
