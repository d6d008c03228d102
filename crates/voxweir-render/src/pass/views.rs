//! How a pass records shadows and views.

use std::rc::Rc;

use ash::vk;
use gpu_allocator::vulkan::Allocator;
use tracing::trace_span;

use super::VoxelPass;
use crate::cascades::Cascade;
use crate::gpu::{Commands, Drawing, Listing, Shot, Stage};
use crate::hooks::Tint;
use crate::lens::Lens;
use crate::{FrameReport, PassTarget, RenderError, View};

/// A view whose culling has been [recorded](VoxelPass::cull). It can be drawn until the next frame begins.
#[derive(Clone, Debug)]
pub struct CulledView {
    drawing: Drawing,
    /// Which frame it is of, that frame's slot, and which of its views it is.
    frame: u64,
    slot: usize,
    number: usize,
    /// It tells passes apart.
    owner: Rc<()>,
}

/// The nth view of a frame takes the nth listing, which remembers what it found for the last frame's.
#[derive(Default)]
pub(super) struct Listings {
    views: Vec<Listing>,
    cascades: Vec<Listing>,
    /// How many of each this frame has used.
    used: [usize; 2],
    has_placed_figures: bool,
    owner: Rc<()>,
}

impl Listings {
    pub(super) fn begin_frame(&mut self) {
        (self.used, self.has_placed_figures) = ([0; 2], false);
    }
}

/// The next `count` listings, which are made if need be.
fn take<'a>(
    listings: &'a mut Vec<Listing>,
    used: &mut usize,
    count: usize,
    stage: &Stage,
) -> Result<&'a mut [Listing], RenderError> {
    *used += count;
    while listings.len() < *used {
        listings.push(Listing::new(stage)?);
    }
    Ok(&mut listings[*used - count..*used])
}

impl VoxelPass {
    /// Records the shadow maps around a view whose picture has this size. A map is kept while the camera, the sun, the
    /// meshes and the actors leave it as it was, so at rest this records nothing.
    ///
    /// Every view that is culled afterwards takes its shadows from these maps, as far as they reach. For a second view
    /// somewhere else, cull the first, and then call this again. Each call in a frame keeps maps of its own.
    ///
    /// # Errors
    /// If the view is invalid, or memory runs out.
    ///
    /// # Safety
    /// `commands` is a primary command buffer of the graphics queue's family, which is recording outside rendering.
    /// It changes the buffer's pipelines, bindings and dynamic state.
    ///
    /// # Panics
    /// If no frame has begun.
    pub unsafe fn cast_shadows(
        &mut self,
        commands: vk::CommandBuffer,
        allocator: &mut Allocator,
        view: &View,
        size: [u32; 2],
    ) -> Result<(), RenderError> {
        let _span = trace_span!("cast shadows").entered();
        let (lens, device) = (view.lens(size)?, Rc::clone(&self.device));
        let cascades = Cascade::all_for(view, &lens, device.is_software);
        let side = (self.options.shadow_map_side)
            .unwrap_or_else(|| Cascade::side_for(size, device.is_software));
        self.record(allocator, &lens, |pass| {
            let Listings {
                cascades: listings,
                used: [_, used],
                ..
            } = &mut pass.listings;
            let listings = take(listings, used, cascades.len(), &pass.stage)?;
            let commands = Commands {
                device: &device.raw,
                raw: commands,
            };
            // SAFETY: passed on to the caller, and the listings have just been taken.
            unsafe { pass.stage.cast_shadows(commands, listings, cascades, side) }
        })
    }

    /// Records the culling of a view, which the device does. A frame may have any number of views. Each keeps buffers of
    /// its own for the same view of the next frame, and unless [`cull_occluded`](View::cull_occluded) is off, a depth image.
    ///
    /// The first view in each kind of target makes pipelines, which takes a while.
    ///
    /// # Errors
    /// If the view is invalid, the target is empty or too large, or memory runs out.
    ///
    /// # Safety
    /// `commands` is a primary command buffer of the graphics queue's family, which is recording outside rendering. The
    /// device can draw in the target's formats and samples. It changes the buffer's pipelines, bindings and dynamic state.
    ///
    /// # Panics
    /// If no frame has begun.
    pub unsafe fn cull(
        &mut self,
        commands: vk::CommandBuffer,
        allocator: &mut Allocator,
        view: &View,
        target: &PassTarget,
    ) -> Result<CulledView, RenderError> {
        // SAFETY: passed on to the caller.
        unsafe { self.cull_with(commands, allocator, view, target, None) }
    }

    /// # Safety
    /// As for [`cull`](Self::cull).
    pub(crate) unsafe fn cull_with(
        &mut self,
        commands: vk::CommandBuffer,
        allocator: &mut Allocator,
        view: &View,
        target: &PassTarget,
        tint: Option<Tint<'_>>,
    ) -> Result<CulledView, RenderError> {
        let _span = trace_span!("cull").entered();
        let (lens, device) = (view.lens(target.size)?, Rc::clone(&self.device));
        device.check_size(target.size)?;
        if target.size.contains(&0) {
            return Err(RenderError::InvalidView(
                "the target must have at least one pixel",
            ));
        }
        self.record(allocator, &lens, |pass| {
            let Listings {
                views,
                used: [used, _],
                owner,
                ..
            } = &mut pass.listings;
            let listing = &mut take(views, used, 1, &pass.stage)?[0];
            let is_streaming = pass.streamer.pending_groups() > 0;
            let scene = &mut pass.streamer.scene;
            trace_span!("survey").in_scope(|| {
                scene.survey(&mut listing.survey, &lens, view.cull_caves, is_streaming)
            });
            if let Some(tint) = tint {
                scene.tint(&mut listing.survey, &lens, tint);
            }
            let shot = Shot {
                view,
                lens: &lens,
                target,
                eye_colour: pass.palette.filling(view.eye_block),
            };
            let commands = Commands {
                device: &device.raw,
                raw: commands,
            };
            Ok(CulledView {
                // SAFETY: passed on to the caller, and the listing has just been taken.
                drawing: unsafe { pass.stage.cull(commands, listing, &shot) }?,
                frame: pass.frames,
                slot: pass.stage.slot,
                number: *used - 1,
                owner: Rc::clone(owner),
            })
        })
    }

    /// Runs a step that records, with the stage dressed for it.
    fn record<T>(
        &mut self,
        allocator: &mut Allocator,
        lens: &Lens,
        step: impl FnOnce(&mut Self) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        assert!(self.frames > 0, "call `begin_frame` first");
        self.step(allocator, |pass| {
            let is_first = !std::mem::replace(&mut pass.listings.has_placed_figures, true);
            if is_first {
                pass.figures.pose(lens.eye_block());
            }
            (pass.stage).dress(&pass.palette, is_first.then_some(&pass.figures))?;
            step(pass)
        })
    }

    /// Draws the boxes, the actors, the opaque faces and the cut-outs. In a [depth-only](PassTarget::depth_only) target,
    /// this is all that is drawn.
    ///
    /// It sets the viewport and the scissor to the target's rectangle, and changes the buffer's pipeline, its bindings,
    /// its front face and its depth comparison.
    ///
    /// # Safety
    /// `commands` follows the view's culling on the graphics queue. Dynamic rendering has begun in it, with attachments
    /// that the view's target describes.
    ///
    /// # Panics
    /// If the view is from another pass or an earlier frame.
    pub unsafe fn draw_opaque(&self, commands: vk::CommandBuffer, view: &CulledView) {
        // SAFETY: passed on to the caller.
        unsafe { view.drawing.opaque(self.commands_for(commands, view)) }
    }

    /// Draws the sky where the depth is still as it was cleared. With a [flat](crate::Backdrop::Flat) backdrop it draws
    /// nothing, and your clear colour shows. Leave it out if you have a sky of your own.
    ///
    /// # Safety
    /// As for [`draw_opaque`](Self::draw_opaque).
    ///
    /// # Panics
    /// As for [`draw_opaque`](Self::draw_opaque).
    pub unsafe fn draw_sky(&self, commands: vk::CommandBuffer, view: &CulledView) {
        // SAFETY: passed on to the caller.
        unsafe { view.drawing.sky(self.commands_for(commands, view)) }
    }

    /// Blends water, glass and the like over what has been drawn, from back to front. It writes no depth.
    ///
    /// # Safety
    /// As for [`draw_opaque`](Self::draw_opaque).
    ///
    /// # Panics
    /// As for [`draw_opaque`](Self::draw_opaque).
    pub unsafe fn draw_translucent(&self, commands: vk::CommandBuffer, view: &CulledView) {
        // SAFETY: passed on to the caller.
        unsafe { view.drawing.translucent(self.commands_for(commands, view)) }
    }

    fn commands_for(&self, raw: vk::CommandBuffer, view: &CulledView) -> Commands<'_> {
        self.assert_recent(view, 1);
        Commands {
            device: &self.device.raw,
            raw,
        }
    }

    fn assert_recent(&self, view: &CulledView, frames: usize) {
        assert!(
            Rc::ptr_eq(&view.owner, &self.listings.owner),
            "the view is from another pass"
        );
        assert!(
            self.frames - view.frame < frames as u64,
            "the view is from too early a frame"
        );
    }

    /// The counts of what a view's culling kept and left out. The report's other fields are zero.
    ///
    /// # Safety
    /// The commands that culled it have finished, and the host has waited for them.
    ///
    /// # Panics
    /// If the view is from another pass, or [`frames_in_flight`](crate::PassOptions::frames_in_flight) frames have begun since.
    pub unsafe fn report(&self, view: &CulledView) -> FrameReport {
        self.assert_recent(view, self.stage.slots());
        let [
            visible_chunks,
            visible_quads,
            occluded_chunks,
            occluded_quads,
            draws,
        ] = self.listings.views[view.number]
            .report(view.slot)
            .map(u64::from);
        FrameReport {
            visible_chunks,
            visible_quads,
            occluded_chunks,
            occluded_quads,
            draws,
            ..FrameReport::default()
        }
    }

    /// For when the commands of the last frames were never submitted.
    pub(crate) fn forget_recording(&mut self) {
        self.stage.forget_shadows();
    }
}
