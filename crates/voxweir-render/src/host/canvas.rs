//! The attachments of a picture, and the barriers around it.

use ash::vk::{self, ImageLayout as Layout};

use super::device::OwnDevice;
use super::output::Target;
use crate::gpu::{Commands, Image, Usage};
use crate::pass::is_srgb;
use crate::{PassTarget, RenderError};

const COLOUR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

/// The images that a frame needs beside its target. All frames share them, one after another.
pub(super) struct Canvas {
    pub(super) made_for: PassTarget,
    depth: Image,
    multisampled: Option<Image>,
}

impl Canvas {
    pub(super) fn new(device: &OwnDevice, made_for: PassTarget) -> Result<Self, RenderError> {
        let image = |format, usage| {
            let usage = usage | vk::ImageUsageFlags::TRANSIENT_ATTACHMENT;
            device.allocating(|| Image::new(device, made_for.size, format, made_for.samples, usage))
        };
        Ok(Self {
            made_for,
            depth: image(
                made_for.depth_format,
                vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            )?,
            multisampled: (made_for.colour_format.filter(|_| made_for.is_antialiased()))
                .map(|format| image(format, vk::ImageUsageFlags::COLOR_ATTACHMENT))
                .transpose()?,
        })
    }

    /// Starts rendering, with the target cleared to an sRGB colour, and the depth to `far`.
    ///
    /// # Safety
    /// `commands` is recording, and the target has this canvas's size and format.
    pub(super) unsafe fn begin(
        &self,
        commands: Commands<'_>,
        target: &Target,
        clear: [u8; 3],
        far: f32,
    ) {
        let multisampled = self.multisampled.as_ref().map(Image::attachment);
        let drawn_in = multisampled.unwrap_or(target.attachment);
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
        let mut depth = vk::RenderingAttachmentInfo::default()
            .image_view(self.depth.attachment().view)
            .image_layout(Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::DONT_CARE);
        depth.clear_value.depth_stencil = vk::ClearDepthStencilValue::default().depth(far);
        let info = vk::RenderingInfo::default()
            .color_attachments(std::slice::from_ref(&colour))
            .depth_attachment(&depth);
        // SAFETY: passed on to the caller.
        unsafe {
            // Old contents are discarded, but the last frame's writes, and any readback, come first.
            let (image, aspect) = (self.depth.attachment().image, vk::ImageAspectFlags::DEPTH);
            commands.change(image, aspect, Usage::DEPTH.discarded(), Usage::DEPTH);
            let earlier = Usage::COLOUR.or(Usage::COPY_FROM).discarded();
            for attachment in [target.attachment].into_iter().chain(multisampled) {
                commands.change(attachment.image, COLOUR, earlier, Usage::COLOUR);
            }
            commands.begin(info, target.size);
        }
    }

    /// Ends rendering, and starts again on the resolved picture alone.
    ///
    /// # Safety
    /// It follows [`begin`](Self::begin), with the same commands and target.
    pub(super) unsafe fn begin_overlay(&self, commands: Commands<'_>, target: &Target) {
        let colour = [vk::RenderingAttachmentInfo::default()
            .image_view(target.attachment.view)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)];
        // SAFETY: passed on to the caller.
        unsafe {
            commands.end();
            commands.change(
                target.attachment.image,
                COLOUR,
                Usage::COLOUR,
                Usage::COLOUR,
            );
            commands.begin(
                vk::RenderingInfo::default().color_attachments(&colour),
                target.size,
            );
            commands.frame(&self.made_for);
        }
    }

    /// Ends rendering, and readies the target to be presented or read back.
    ///
    /// # Safety
    /// It follows [`begin`](Self::begin), with the same commands and target.
    pub(super) unsafe fn end(commands: Commands<'_>, target: &Target) {
        let next = target
            .presentation
            .map_or(Usage::COPY_FROM, |_| Usage::PRESENT);
        // SAFETY: passed on to the caller.
        unsafe {
            commands.end();
            commands.change(target.attachment.image, COLOUR, Usage::COLOUR, next);
        }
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
