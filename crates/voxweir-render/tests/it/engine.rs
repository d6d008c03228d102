//! An application that owns its device, and lends it to a pass.

use voxweir_render::ash::vk::{self, Format, ImageAspectFlags as Aspect, ImageLayout as Layout};
use voxweir_render::transfer::Queue;
use voxweir_render::{Backdrop, FrameReport, PassOptions, PassTarget, View, VoxelPass};
use voxweir_voxel::BlockRegistry;
use voxweir_vulkan_fixture::Gpu;

pub(crate) const COLOUR: Format = Format::R8G8B8A8_UNORM;
pub(crate) const DEPTH: Format = Format::D32_SFLOAT;

pub(crate) struct Engine {
    pub(crate) pass: VoxelPass,
    graphics: Queue,
    gpu: Gpu,
}

/// What a frame drew, in rows from the top left.
pub(crate) struct Frame {
    /// The bytes of the colour attachment's pixels, if it has one, and otherwise of the depth's.
    pub(crate) bytes: Vec<u8>,
    pub(crate) width: usize,
    pub(crate) reports: Vec<FrameReport>,
}

impl Frame {
    /// Those in a target's rectangle, if they have four bytes each.
    pub(crate) fn pixels(&self, target: &PassTarget) -> Vec<[u8; 4]> {
        let ([x, y], [width, height]) = (
            target.offset.map(usize::from),
            target.size.map(|c| c as usize),
        );
        let rows = self
            .bytes
            .as_chunks()
            .0
            .chunks(self.width)
            .skip(y)
            .take(height);
        rows.flat_map(|row| &row[x..][..width]).copied().collect()
    }
}

impl Engine {
    pub(crate) fn new(blocks: &BlockRegistry, options: PassOptions) -> Self {
        // SAFETY: the instance is for Vulkan 1.3, and the physical device is its own.
        let gpu = Gpu::validated_with(|instance, physical, (core, later, latest)| unsafe {
            VoxelPass::enable_features(instance, physical, core, later, latest).unwrap();
        });
        // SAFETY: all of these are the device's, which has the features and is dropped last.
        let (mut pass, graphics) = unsafe {
            let mut graphics = Queue::new(gpu.graphics.handle, gpu.graphics.family);
            let dedicated = gpu.transfer.map(|it| Queue::new(it.handle, it.family));
            let (physical, allocator) = (gpu.physical_device, &mut gpu.allocator());
            let pass = VoxelPass::new(
                &gpu.instance,
                physical,
                &gpu.device,
                &mut graphics,
                dedicated,
                allocator,
                options,
            );
            (pass.unwrap(), graphics)
        };
        pass.set_blocks(blocks);
        Self {
            pass,
            graphics,
            gpu,
        }
    }

    pub(crate) fn begin_frame(&mut self) {
        // SAFETY: every frame is submitted and waited for.
        unsafe {
            self.pass
                .begin_frame(&mut self.graphics, &mut self.gpu.allocator())
        }
        .unwrap();
    }

    pub(crate) fn settle(&mut self) {
        let start = std::time::Instant::now();
        while self.pass.stats().pending_groups > 0 {
            assert!(start.elapsed().as_secs() < 120, "stuck at {:?}", self.pass);
            self.begin_frame();
        }
    }

    pub(crate) fn frame(&mut self, views: &[(View, PassTarget)]) -> Frame {
        self.begin_frame();
        self.draw(views)
    }

    /// Draws all the views in one rendering. They share their formats, samples, backdrop and direction of depth.
    pub(crate) fn draw(&mut self, views: &[(View, PassTarget)]) -> Frame {
        let (pass, gpu, (view, target)) = (&mut self.pass, &self.gpu, views[0]);
        let end = |axis: usize| {
            views
                .iter()
                .map(|(_, it)| u32::from(it.offset[axis]) + it.size[axis])
                .max()
        };
        let extent = vk::Extent2D {
            width: end(0).unwrap(),
            height: end(1).unwrap(),
        };
        let stencil = target
            .stencil_format
            .map_or(Aspect::empty(), |_| Aspect::STENCIL);
        let one = vk::SampleCountFlags::TYPE_1;
        let mut images = vec![Picture::new(
            gpu,
            target.depth_format,
            Aspect::DEPTH | stencil,
            target.samples,
            extent,
        )];
        for (format, samples) in target
            .colour_format
            .into_iter()
            .flat_map(|it| [(it, target.samples), (it, one)])
        {
            images.push(Picture::new(gpu, format, Aspect::COLOR, samples, extent));
        }
        let attachment = |picture: &Picture<'_>| {
            vk::RenderingAttachmentInfo::default()
                .image_view(picture.view)
                .image_layout(Layout::GENERAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)
        };
        let (mut depth, mut colour) = (
            attachment(&images[0]),
            images.last().filter(|_| images.len() > 1).map(attachment),
        );
        let far = f32::from(!view.scenery(target.size).unwrap().is_depth_reversed);
        depth.clear_value.depth_stencil = vk::ClearDepthStencilValue::default().depth(far);
        if let Some(colour) = &mut colour {
            let [red, green, blue] = if let Backdrop::Flat(it) = view.backdrop {
                it
            } else {
                [0; 3]
            };
            colour.clear_value.color.float32 =
                [red, green, blue, 255].map(|it| f32::from(it) / 255.0);
            if target.samples != one {
                *colour = (colour
                    .image_view(images[1].view)
                    .resolve_image_view(images[2].view))
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_layout(Layout::GENERAL);
            }
        }
        let mut rendering = vk::RenderingInfo::default()
            .render_area(extent.into())
            .layer_count(1)
            .color_attachments(colour.as_slice())
            .depth_attachment(&depth);
        if target.stencil_format.is_some() {
            rendering = rendering.stencil_attachment(&depth);
        }
        let pixel_bytes = if target.colour_format == Some(Format::R32G32B32A32_SFLOAT) {
            16
        } else {
            4
        };
        let mut read = gpu.buffer((extent.width * extent.height) as usize * pixel_bytes);
        let mut culled = Vec::new();
        // SAFETY: the commands follow the pass's table of steps, and are waited for.
        gpu.run(gpu.graphics, |commands| unsafe {
            let allocator = &mut gpu.allocator();
            for (view, target) in views {
                pass.cast_shadows(commands, allocator, view, target.size)
                    .unwrap();
                culled.push(pass.cull(commands, allocator, view, target).unwrap());
            }
            images
                .iter()
                .for_each(|it| it.wait(commands, Layout::UNDEFINED));
            gpu.device.cmd_begin_rendering(commands, &rendering);
            for view in &culled {
                pass.draw_opaque(commands, view);
                pass.draw_sky(commands, view);
                pass.draw_translucent(commands, view);
            }
            gpu.device.cmd_end_rendering(commands);
            let last = images.last().unwrap();
            last.wait(commands, Layout::GENERAL);
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(last.range.aspect_mask)
                .layer_count(1);
            let region = vk::BufferImageCopy::default()
                .image_subresource(layers)
                .image_extent(extent.into());
            (gpu.device).cmd_copy_image_to_buffer(
                commands,
                last.image.handle,
                Layout::GENERAL,
                read.handle,
                &[region],
            );
        });
        Frame {
            bytes: read.bytes_mut().to_vec(),
            width: extent.width as usize,
            // SAFETY: the commands have finished.
            reports: culled
                .iter()
                .map(|view| unsafe { pass.report(view) })
                .collect(),
        }
    }

    /// The fixture then fails the test if validation has spoken, or any memory is left.
    pub(crate) fn shutdown(mut self) {
        (self
            .pass
            .shutdown(&mut self.graphics, &mut self.gpu.allocator()))
        .unwrap();
    }
}

struct Picture<'gpu> {
    view: vk::ImageView,
    range: vk::ImageSubresourceRange,
    image: voxweir_vulkan_fixture::Image<'gpu>,
    gpu: &'gpu Gpu,
}

impl<'gpu> Picture<'gpu> {
    fn new(
        gpu: &'gpu Gpu,
        format: Format,
        aspect: Aspect,
        samples: vk::SampleCountFlags,
        extent: vk::Extent2D,
    ) -> Self {
        let usage = match aspect {
            Aspect::COLOR => vk::ImageUsageFlags::COLOR_ATTACHMENT,
            _ => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(samples)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC);
        let image = gpu.image(&info);
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(1)
            .layer_count(1);
        let info = vk::ImageViewCreateInfo::default()
            .image(image.handle)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(range);
        // SAFETY: validation checks the view.
        let view = unsafe { gpu.device.create_image_view(&info, None) }.unwrap();
        Self {
            view,
            range,
            image,
            gpu,
        }
    }

    /// Orders all its earlier uses before all later ones, and leaves it in the general layout.
    fn wait(&self, commands: vk::CommandBuffer, from: Layout) {
        let (stages, accesses) = (
            vk::PipelineStageFlags2::ALL_COMMANDS,
            vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE,
        );
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(stages)
            .src_access_mask(accesses)
            .dst_stage_mask(stages)
            .dst_access_mask(accesses)
            .old_layout(from)
            .new_layout(Layout::GENERAL)
            .image(self.image.handle)
            .subresource_range(self.range)];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the commands are recording outside a rendering.
        unsafe { self.gpu.device.cmd_pipeline_barrier2(commands, &info) }
    }
}

impl Drop for Picture<'_> {
    fn drop(&mut self) {
        // SAFETY: every frame is waited for.
        unsafe { self.gpu.device.destroy_image_view(self.view, None) }
    }
}
