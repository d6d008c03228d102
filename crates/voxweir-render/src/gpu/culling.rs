//! Recording the culling of one view. shaders/culling.wgsl has the kernels.
//!
//! The occluders are the nearest chunks of the very same frame, drawn at the view's own size and samples. So what
//! they hide is hidden in the picture too, whatever has or has not arrived, and no frame depends on the last.

use std::rc::Rc;

use ash::vk;

use super::commands::{Commands, Usage};
use super::constants::FrameConstants;
use super::device::Device;
use super::drawing::{Crowd, Drawing};
use super::layouts::{Binding, EXTRA, Resource, VIEW};
use super::listing::{DRAW_BYTES, Listing, MOST_TILES};
use super::memory::Image;
use super::pipelines::{Kind, Style};
use super::stage::{Shot, Stage};
use crate::{Backdrop, PassTarget, RenderError};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
const THREADS_A_GROUP: u32 = 64;

/// The depth of the nearest chunks.
pub(super) struct Occluders {
    target: PassTarget,
    binding: Binding,
    depth: Image,
}

impl Stage {
    /// Records the culling of a view, and returns what draws it.
    ///
    /// # Safety
    /// `commands` is recording outside a pass, and is submitted in this frame. The listing is not yet used in it.
    pub(crate) unsafe fn cull(
        &mut self,
        commands: Commands<'_>,
        listing: &mut Listing,
        shot: &Shot<'_>,
    ) -> Result<Drawing, RenderError> {
        let Shot {
            view, lens, target, ..
        } = *shot;
        let maps = &self.maps[self.current_maps];
        let cascades = if view.shadows {
            &maps.cascades[..]
        } else {
            &[]
        };
        let mut constants = FrameConstants::new(lens, &self.plan)
            .with_look(view, target, shot.eye_colour)
            .with_shadows(lens.eye, cascades, maps.side);
        let is_occluding = view.cull_occluded
            && (self.device.limits.sampled_image_depth_sample_counts).contains(target.samples);
        let (tile_side, [across, down]) = tiles_of(target.size);
        if is_occluding {
            self.fit_occluders(listing, target)?;
            let culling = &mut constants.culling;
            (culling.size, culling.tile_side, culling.tiles_across) =
                (target.size, tile_side, across);
        }
        let listed = listing.fill(self, constants, true)?;
        let has_sky = matches!(view.backdrop, Backdrop::Sky { .. });
        let drawing = self.drawing(listed, lens, target, has_sky, self.crowd.clone())?;
        let meshes = self.sizes.meshes as u32;
        let mut kernel = |name| self.pipelines.kernel(name);
        let [choose, count, place] = [kernel(c"choose")?, kernel(c"count")?, kernel(c"place")?];

        // SAFETY: passed on to the caller. Each step follows a barrier against the one before.
        unsafe {
            self.maps[self.current_maps].lay_out(commands);
            commands.order(
                Usage::DRAW.or(Usage::COMPUTE),
                Usage::WRITE.or(Usage::COMPUTE),
            );
            clear(commands, &drawing);
            commands.order(Usage::WRITE, Usage::COMPUTE.or(Usage::DRAW));
            self.bind_for_kernels(commands, VIEW, listed.set);
            dispatch(commands, choose, meshes);
            if let Some(occluders) = listing.occluders.as_ref().filter(|_| is_occluding) {
                self.find_tiles(commands, occluders, &drawing, across * down)?;
            }
            commands.order(Usage::COMPUTE, Usage::COMPUTE);
            dispatch(commands, count, meshes);
            commands.order(Usage::COMPUTE, Usage::COMPUTE);
            dispatch(commands, place, meshes);
            commands.order(Usage::COMPUTE, Usage::DRAW.or(Usage::HOST));
        }
        Ok(drawing)
    }

    /// Draws the occluders, and finds the farthest of them in each tile.
    ///
    /// # Safety
    /// As for [`cull`](Self::cull), which has chosen the chunks in the frustum.
    unsafe fn find_tiles(
        &mut self,
        commands: Commands<'_>,
        occluders: &Occluders,
        seen: &Drawing,
        tiles: u32,
    ) -> Result<(), RenderError> {
        let (target, attachment) = (occluders.target, occluders.depth.attachment());
        let mut drawing = Drawing {
            target,
            crowd: Crowd::default(),
            ..*seen
        };
        let style = Style::new(&target, false, self.has_textures());
        drawing.pipelines[Kind::Opaque as usize] = self.pipelines.drawing(style, Kind::Opaque)?;
        let list = self.pipelines.kernel(c"list_occluders")?;
        let find = if target.is_antialiased() {
            c"find_tiles_of_samples"
        } else {
            c"find_tiles"
        };
        let find = self.pipelines.kernel(find)?;
        let (image, depth) = (attachment.image, vk::ImageAspectFlags::DEPTH);
        // SAFETY: passed on to the caller.
        unsafe {
            commands.order(Usage::COMPUTE, Usage::COMPUTE);
            dispatch(commands, list, self.sizes.meshes as u32);
            commands.order(Usage::COMPUTE, Usage::DRAW);
            commands.change(image, depth, Usage::COMPUTE.discarded(), Usage::DEPTH);
            commands.begin_depth(
                attachment.view,
                target.size,
                f32::from(!seen.is_depth_reversed),
            );
            drawing.occluders(commands);
            commands.end();
            commands.change(image, depth, Usage::DEPTH, Usage::COMPUTE);
            commands.order(
                Usage::DRAW.or(Usage::COMPUTE),
                Usage::WRITE.or(Usage::COMPUTE),
            );
            if clear_draws(commands, seen) {
                commands.order(Usage::WRITE, Usage::COMPUTE.or(Usage::DRAW));
            }
            self.bind_for_kernels(commands, EXTRA, occluders.binding.set);
            dispatch(commands, find, tiles);
        }
        Ok(())
    }

    fn fit_occluders(
        &mut self,
        listing: &mut Listing,
        seen: &PassTarget,
    ) -> Result<(), RenderError> {
        let device: &Rc<Device> = &self.device;
        let target =
            PassTarget::depth_only(device.depth_format, seen.size).with_samples(seen.samples);
        if listing
            .occluders
            .as_ref()
            .is_none_or(|it| it.target != target)
        {
            let usage =
                vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
            let depth = Image::new(
                device,
                target.size,
                target.depth_format,
                target.samples,
                usage,
            )?;
            // SAFETY: the set has this one image, which is kept beside it.
            let binding = unsafe {
                (self.pipelines.layouts.occluders).bind(&[Resource::Image(depth.attachment().view)])
            }?;
            self.retire(listing.occluders.replace(Occluders {
                target,
                binding,
                depth,
            }));
        }
        Ok(())
    }

    /// # Safety
    /// `commands` is recording, and the set has the layout of that number.
    pub(super) unsafe fn bind_for_kernels(
        &self,
        commands: Commands<'_>,
        number: u32,
        set: vk::DescriptorSet,
    ) {
        let layout = *self.pipelines.layouts.culling;
        // SAFETY: passed on to the caller.
        unsafe {
            (commands.device).cmd_bind_descriptor_sets(
                commands.raw,
                COMPUTE,
                layout,
                number,
                &[set],
                &[],
            )
        }
    }
}

/// A tile's side in pixels, and how many there are across and down.
fn tiles_of(size: [u32; 2]) -> (u32, [u32; 2]) {
    let tiles = |side| (side, size.map(|pixels: u32| pixels.div_ceil(side)));
    ((4..)
        .map(tiles)
        .find(|(_, [across, down])| across * down <= MOST_TILES))
    .expect("one tile can cover all")
}

/// Readies a listing for its kernels.
///
/// # Safety
/// `commands` is recording outside a pass, and earlier uses of the listing are ordered before this.
pub(super) unsafe fn clear(commands: Commands<'_>, drawing: &Drawing) {
    let listed = drawing.listed;
    // SAFETY: passed on to the caller.
    unsafe {
        (commands.device).cmd_fill_buffer(commands.raw, listed.work, 0, listed.work_bytes, 0);
        clear_draws(commands, drawing);
    }
}

/// Returns whether they needed it.
///
/// # Safety
/// As for [`clear`].
unsafe fn clear_draws(commands: Commands<'_>, drawing: &Drawing) -> bool {
    let bytes = u64::from(drawing.listed.most_draws.iter().sum::<u32>()) * DRAW_BYTES as u64;
    let is_needed = !drawing.is_counted && bytes > 0;
    if is_needed {
        // SAFETY: passed on to the caller.
        unsafe {
            (commands.device).cmd_fill_buffer(commands.raw, drawing.listed.draws, 0, bytes, 0)
        };
    }
    is_needed
}

/// # Safety
/// `commands` is recording outside a pass, with the kernel's sets bound.
pub(super) unsafe fn dispatch(commands: Commands<'_>, kernel: vk::Pipeline, threads: u32) {
    let groups = threads.div_ceil(THREADS_A_GROUP).max(1);
    // SAFETY: passed on to the caller.
    unsafe {
        commands
            .device
            .cmd_bind_pipeline(commands.raw, COMPUTE, kernel);
        commands.device.cmd_dispatch(commands.raw, groups, 1, 1);
    }
}
