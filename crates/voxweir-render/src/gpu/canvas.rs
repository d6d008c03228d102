//! The attachments of a pass, and the barriers around it.

use std::rc::Rc;

use ash::vk;
use vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::device::Device;
use super::memory::{Image, whole_image};
use super::output::Target;
use super::pipelines::Style;
use super::selection::is_srgb;
use crate::RenderError;

/// The images that a frame needs beside its target. All frames share them, one after another.
pub(super) struct Canvas {
    depth: Image,
    multisampled: Option<Image>,
}

impl Canvas {
    pub(super) fn new(
        device: &Rc<Device>,
        size: [u32; 2],
        style: Style,
    ) -> Result<Self, RenderError> {
        let image = |format, usage| {
            Image::new(
                device,
                size,
                format,
                style.samples,
                usage | vk::ImageUsageFlags::TRANSIENT_ATTACHMENT,
            )
        };
        Ok(Self {
            depth: image(
                device.depth_format,
                vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            )?,
            multisampled: (style.samples != vk::SampleCountFlags::TYPE_1)
                .then(|| image(style.format, vk::ImageUsageFlags::COLOR_ATTACHMENT))
                .transpose()?,
        })
    }

    /// Starts rendering, with the target cleared to an sRGB colour.
    ///
    /// # Safety
    /// `commands` is recording, and the target has this canvas's size and format.
    pub(super) unsafe fn begin(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        target: &Target,
        clear: [u8; 3],
    ) {
        // Old contents are discarded, but the last frame's writes, and any readback, come first.
        let colour_barrier = |image| {
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT | Stage::COPY)
                .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
                .dst_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
                .dst_access_mask(Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE)
                .new_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
                .image(image)
                .subresource_range(whole_image(vk::ImageAspectFlags::COLOR))
        };
        let depth_tests = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
        let depth_barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(depth_tests)
            .src_access_mask(Access::DEPTH_STENCIL_ATTACHMENT_WRITE)
            .dst_stage_mask(depth_tests)
            .dst_access_mask(
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
            )
            .new_layout(Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
            .image(self.depth.attachment().image)
            .subresource_range(whole_image(vk::ImageAspectFlags::DEPTH));
        let multisampled = self.multisampled.as_ref().map(Image::attachment);
        let drawn_in = multisampled.unwrap_or(target.attachment);
        let barriers = [
            depth_barrier,
            colour_barrier(target.attachment.image),
            colour_barrier(drawn_in.image),
        ];
        let barriers = &barriers[..2 + usize::from(multisampled.is_some())];

        let mut colour = vk::RenderingAttachmentInfo::default()
            .image_view(drawn_in.view)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .clear_value(clear_value(clear, target.format))
            .store_op(vk::AttachmentStoreOp::STORE);
        if multisampled.is_some() {
            colour = colour
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(target.attachment.view)
                .resolve_image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL);
        }
        // The default clear value is zero, which is infinitely far.
        let depth = vk::RenderingAttachmentInfo::default()
            .image_view(self.depth.attachment().view)
            .image_layout(Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::DONT_CARE);
        let info = vk::RenderingInfo::default()
            .color_attachments(std::slice::from_ref(&colour))
            .depth_attachment(&depth);
        // SAFETY: passed on to the caller.
        unsafe { begin_rendering(device, commands, target, barriers, info) }
    }

    /// Ends rendering, and starts again on the resolved picture alone.
    ///
    /// # Safety
    /// It follows [`begin`](Self::begin), with the same commands and target.
    pub(super) unsafe fn begin_overlay(
        device: &ash::Device,
        commands: vk::CommandBuffer,
        target: &Target,
    ) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .dst_access_mask(Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE)
            .old_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .new_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .image(target.attachment.image)
            .subresource_range(whole_image(vk::ImageAspectFlags::COLOR))];
        let colour = [vk::RenderingAttachmentInfo::default()
            .image_view(target.attachment.view)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)];
        let info = vk::RenderingInfo::default().color_attachments(&colour);
        // SAFETY: passed on to the caller.
        unsafe {
            device.cmd_end_rendering(commands);
            begin_rendering(device, commands, target, &barriers, info);
        }
    }

    /// Ends rendering, and readies the target to be presented or read back.
    ///
    /// # Safety
    /// It follows [`begin`](Self::begin), with the same commands and target.
    pub(super) unsafe fn end(device: &ash::Device, commands: vk::CommandBuffer, target: &Target) {
        let (layout, stage, access) = match target.presentation {
            Some(_) => (
                Layout::PRESENT_SRC_KHR,
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::NONE,
            ),
            None => (
                Layout::TRANSFER_SRC_OPTIMAL,
                Stage::COPY,
                Access::TRANSFER_READ,
            ),
        };
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(stage)
            .dst_access_mask(access)
            .old_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .new_layout(layout)
            .image(target.attachment.image)
            .subresource_range(whole_image(vk::ImageAspectFlags::COLOR))];
        // SAFETY: passed on to the caller.
        unsafe {
            device.cmd_end_rendering(commands);
            device.cmd_pipeline_barrier2(
                commands,
                &vk::DependencyInfo::default().image_memory_barriers(&barriers),
            );
        }
    }
}

/// # Safety
/// `commands` is recording outside a pass, and the barriers ready the attachments of `info`.
unsafe fn begin_rendering(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    target: &Target,
    barriers: &[vk::ImageMemoryBarrier2<'_>],
    info: vk::RenderingInfo<'_>,
) {
    let [width, height] = target.size;
    let area = vk::Rect2D::from(vk::Extent2D { width, height });
    let viewport = vk::Viewport::default()
        .width(width as f32)
        .height(height as f32)
        .max_depth(1.0);
    // SAFETY: passed on to the caller.
    unsafe {
        device.cmd_pipeline_barrier2(
            commands,
            &vk::DependencyInfo::default().image_memory_barriers(barriers),
        );
        device.cmd_begin_rendering(commands, &info.render_area(area).layer_count(1));
        device.cmd_set_viewport(commands, 0, &[viewport]);
        device.cmd_set_scissor(commands, 0, &[area]);
    }
}

fn clear_value(colour: [u8; 3], format: vk::Format) -> vk::ClearValue {
    let [red, green, blue] = colour.map(|channel| match f32::from(channel) / 255.0 {
        encoded if !is_srgb(format) => encoded,
        encoded if encoded <= 0.04045 => encoded / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    });
    vk::ClearValue {
        color: vk::ClearColorValue {
            float32: [red, green, blue, 1.0],
        },
    }
}
