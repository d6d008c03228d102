//! Barriers, and the start of a pass, in few words.

use ash::vk;
use vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use crate::PassTarget;

/// A way in which commands use a buffer or an image.
#[derive(Clone, Copy)]
pub(crate) struct Usage(Stage, Access, Layout);

const fn stages(one: Stage, other: Stage) -> Stage {
    Stage::from_raw(one.as_raw() | other.as_raw())
}

const fn accesses(one: Access, other: Access) -> Access {
    Access::from_raw(one.as_raw() | other.as_raw())
}

impl Usage {
    pub(crate) const COLOUR: Self = Self(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        accesses(
            Access::COLOR_ATTACHMENT_READ,
            Access::COLOR_ATTACHMENT_WRITE,
        ),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub(crate) const DEPTH: Self = Self(
        stages(Stage::EARLY_FRAGMENT_TESTS, Stage::LATE_FRAGMENT_TESTS),
        accesses(
            Access::DEPTH_STENCIL_ATTACHMENT_READ,
            Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
        ),
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
    pub(crate) const PRESENT: Self = Self(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        Access::NONE,
        Layout::PRESENT_SRC_KHR,
    );
    pub(crate) const COPY_FROM: Self = Self(
        Stage::COPY,
        Access::TRANSFER_READ,
        Layout::TRANSFER_SRC_OPTIMAL,
    );
    pub(crate) const WRITE: Self = Self(
        Stage::ALL_TRANSFER,
        Access::TRANSFER_WRITE,
        Layout::UNDEFINED,
    );
    pub(crate) const HOST: Self = Self(Stage::HOST, Access::HOST_READ, Layout::UNDEFINED);
    pub(super) const SAMPLE: Self = Self(
        Stage::FRAGMENT_SHADER,
        Access::SHADER_READ,
        Layout::SHADER_READ_ONLY_OPTIMAL,
    );
    pub(super) const COMPUTE: Self = Self(
        Stage::COMPUTE_SHADER,
        accesses(Access::SHADER_READ, Access::SHADER_WRITE),
        Layout::SHADER_READ_ONLY_OPTIMAL,
    );
    pub(super) const DRAW: Self = Self(
        stages(Stage::DRAW_INDIRECT, Stage::VERTEX_ATTRIBUTE_INPUT),
        accesses(Access::INDIRECT_COMMAND_READ, Access::VERTEX_ATTRIBUTE_READ),
        Layout::UNDEFINED,
    );

    /// Either of the two.
    pub(crate) const fn or(self, other: Self) -> Self {
        Self(stages(self.0, other.0), accesses(self.1, other.1), self.2)
    }

    /// As the earlier of two usages of an image: what it left there is not needed.
    pub(crate) const fn discarded(self) -> Self {
        Self(self.0, self.1, Layout::UNDEFINED)
    }
}

/// A command buffer that is recording, and its device.
///
/// Every method is unsafe in the same way: Vulkan must allow its command where the buffer stands, and what
/// the command refers to must outlive the work.
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub(crate) device: &'a ash::Device,
    pub(crate) raw: vk::CommandBuffer,
}

impl Commands<'_> {
    /// Orders two usages of any buffers.
    pub(crate) unsafe fn order(self, earlier: Usage, later: Usage) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(earlier.0)
            .src_access_mask(earlier.1)
            .dst_stage_mask(later.0)
            .dst_access_mask(later.1)];
        let info = vk::DependencyInfo::default().memory_barriers(&barriers);
        // SAFETY: passed on to the caller.
        unsafe { self.device.cmd_pipeline_barrier2(self.raw, &info) }
    }

    /// Orders two usages of all of an image, and changes its layout.
    pub(crate) unsafe fn change(
        self,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        earlier: Usage,
        later: Usage,
    ) {
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(1)
            .layer_count(vk::REMAINING_ARRAY_LAYERS);
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(earlier.0)
            .src_access_mask(earlier.1)
            .old_layout(earlier.2)
            .dst_stage_mask(later.0)
            .dst_access_mask(later.1)
            .new_layout(later.2)
            .image(image)
            .subresource_range(whole)];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: passed on to the caller.
        unsafe { self.device.cmd_pipeline_barrier2(self.raw, &info) }
    }

    /// Starts rendering to a depth image alone, which is cleared to `far`.
    pub(super) unsafe fn begin_depth(self, view: vk::ImageView, size: [u32; 2], far: f32) {
        let mut depth = vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(Usage::DEPTH.2)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE);
        depth.clear_value.depth_stencil = vk::ClearDepthStencilValue::default().depth(far);
        // SAFETY: passed on to the caller.
        unsafe { self.begin(vk::RenderingInfo::default().depth_attachment(&depth), size) }
    }

    /// Starts rendering to all of some attachments of this size.
    pub(crate) unsafe fn begin(self, info: vk::RenderingInfo<'_>, [width, height]: [u32; 2]) {
        let info = info
            .render_area(vk::Extent2D { width, height }.into())
            .layer_count(1);
        // SAFETY: passed on to the caller.
        unsafe { self.device.cmd_begin_rendering(self.raw, &info) }
    }

    pub(crate) unsafe fn end(self) {
        // SAFETY: passed on to the caller.
        unsafe { self.device.cmd_end_rendering(self.raw) }
    }

    /// Sets the viewport and the scissor to the target's rectangle.
    pub(crate) unsafe fn frame(self, target: &PassTarget) {
        let ([x, y], [width, height]) = (target.offset.map(i32::from), target.size);
        let area = vk::Rect2D {
            offset: vk::Offset2D { x, y },
            extent: vk::Extent2D { width, height },
        };
        let viewport = vk::Viewport::default()
            .x(x as f32)
            .y(y as f32)
            .width(width as f32)
            .height(height as f32)
            .max_depth(1.0);
        // SAFETY: passed on to the caller.
        unsafe {
            self.device.cmd_set_viewport(self.raw, 0, &[viewport]);
            self.device.cmd_set_scissor(self.raw, 0, &[area]);
        }
    }
}
