//! The shadow maps, and recording those that are out of date.
//!
//! A map holds the faces that look away from the light. A ray from a shaded point meets such a face first, so they
//! are enough. They are fewer than the lit faces, and no lit face is there to shade itself.

use std::rc::Rc;

use ash::vk;

use super::commands::{Commands, Usage};
use super::constants::FrameConstants;
use super::culling::{clear, dispatch};
use super::device::Device;
use super::drawing::Crowd;
use super::layouts::VIEW;
use super::listing::Listing;
use super::memory::Image;
use super::owned::Owned;
use super::stage::Stage;
use crate::cascades::Cascade;
use crate::{PassTarget, RenderError};

const DEPTH: vk::ImageAspectFlags = vk::ImageAspectFlags::DEPTH;

/// Boxes and actors cast shadows in cascades up to this radius. The wider ones can then be kept while they move.
const WIDEST_WITH_FIGURES: f64 = 400.0;

/// All that a map depends on: its place, and the revisions of the scene, the palette and the figures.
type Contents = (Cascade, [u64; 3]);

pub(super) struct ShadowMaps {
    /// The cascades that were last recorded.
    pub(super) cascades: Vec<Cascade>,
    pub(super) side: u32,
    layers: Vec<(Owned<vk::ImageView>, Option<Contents>)>,
    array: Image,
    /// Whether commands have given the array a layout.
    is_laid_out: bool,
}

impl ShadowMaps {
    pub(super) fn new(device: &Rc<Device>, side: u32, layers: u32) -> Result<Self, RenderError> {
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(device.depth_format)
            .extent(vk::Extent3D {
                width: side,
                height: side,
                depth: 1,
            })
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let view = |image, kind, first, count| {
            let range = vk::ImageSubresourceRange::default()
                .aspect_mask(DEPTH)
                .level_count(1)
                .base_array_layer(first)
                .layer_count(count);
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(kind)
                .format(device.depth_format)
                .subresource_range(range);
            // SAFETY: the image has these layers, and its memory.
            unsafe { Owned::new(device, &info) }
        };
        // SAFETY: the side is within the device's limit.
        let array = unsafe {
            Image::described(device, &image, |raw| {
                view(raw, vk::ImageViewType::TYPE_2D_ARRAY, 0, layers)
            })?
        };
        let layer = |index| {
            Ok((
                view(
                    array.attachment().image,
                    vk::ImageViewType::TYPE_2D,
                    index,
                    1,
                )?,
                None,
            ))
        };
        Ok(Self {
            cascades: Vec::new(),
            side,
            layers: (0..layers).map(layer).collect::<Result<_, _>>()?,
            array,
            is_laid_out: false,
        })
    }

    pub(super) fn view(&self) -> vk::ImageView {
        self.array.attachment().view
    }

    /// Lets shaders bind the maps, even if none has been drawn.
    ///
    /// # Safety
    /// `commands` is recording outside a pass.
    pub(super) unsafe fn lay_out(&mut self, commands: Commands<'_>) {
        if !std::mem::replace(&mut self.is_laid_out, true) {
            // SAFETY: passed on to the caller.
            unsafe {
                commands.change(
                    self.array.attachment().image,
                    DEPTH,
                    Usage::SAMPLE.discarded(),
                    Usage::SAMPLE,
                )
            }
        }
    }
}

impl Stage {
    /// For when commands were recorded, and never submitted.
    pub(crate) fn forget_shadows(&mut self) {
        for maps in &mut self.maps {
            maps.cascades.clear();
            maps.layers.iter_mut().for_each(|layer| layer.1 = None);
            maps.is_laid_out = false;
        }
    }

    /// Records the maps that would differ from those of the same call in the last frame, and makes them the current ones.
    ///
    /// # Safety
    /// `commands` is recording outside a pass, and is submitted in this frame. There is a listing for each
    /// cascade, which is not yet used in this frame.
    pub(crate) unsafe fn cast_shadows(
        &mut self,
        commands: Commands<'_>,
        listings: &mut [Listing],
        cascades: Vec<Cascade>,
        side: u32,
    ) -> Result<(), RenderError> {
        let side = side
            .clamp(64, 1 << self.device.limits.max_image_dimension2_d.ilog2())
            .next_power_of_two();
        let own = self.casts_so_far;
        if own == self.maps.len() {
            self.maps.push(ShadowMaps::new(&self.device, 1, 1)?);
        }
        (self.current_maps, self.casts_so_far) = (own, own + 1);
        let maps = &mut self.maps[own];
        if !cascades.is_empty() && (maps.side != side || maps.layers.len() < cascades.len()) {
            let new = ShadowMaps::new(&self.device, side, cascades.len() as u32)?;
            let old = std::mem::replace(maps, new);
            self.retire(old);
        }
        let target = PassTarget::depth_only(self.device.depth_format, [side; 2]);
        let mut stale = Vec::new();
        for (index, (&cascade, listing)) in cascades.iter().zip(listings).enumerate() {
            let (mut revisions, mut crowd) = (self.revisions, self.crowd.clone());
            if cascade.radius > WIDEST_WITH_FIGURES {
                (revisions[2], crowd) = (0, Crowd::default());
            }
            if self.maps[own].layers[index].1.replace((cascade, revisions))
                == Some((cascade, revisions))
            {
                continue;
            }
            let lens = cascade.lens(side);
            let mut constants = FrameConstants::new(&lens, &self.plan);
            constants.culling.viewpoint = constants.culling.viewpoint.map(|c| -c);
            let listed = listing.fill(self, constants, false)?;
            let mut drawing = self.drawing(listed, &lens, &target, false, crowd)?;
            drawing.is_clockwise = !drawing.is_clockwise;
            stale.push((*self.maps[own].layers[index].0, drawing));
        }
        self.maps[own].cascades = cascades;
        if stale.is_empty() {
            return Ok(());
        }

        let (kernel, image) = (
            self.pipelines.kernel(c"list_casters")?,
            self.maps[own].array.attachment().image,
        );
        // SAFETY: passed on to the caller. Each step follows a barrier against the one before.
        unsafe {
            self.maps[own].lay_out(commands);
            commands.order(
                Usage::DRAW.or(Usage::COMPUTE),
                Usage::WRITE.or(Usage::COMPUTE),
            );
            stale
                .iter()
                .for_each(|(_, drawing)| clear(commands, drawing));
            commands.order(Usage::WRITE, Usage::COMPUTE.or(Usage::DRAW));
            for (_, drawing) in &stale {
                self.bind_for_kernels(commands, VIEW, drawing.listed.set);
                dispatch(commands, kernel, self.sizes.meshes as u32);
            }
            commands.order(Usage::COMPUTE, Usage::DRAW);
            commands.change(image, DEPTH, Usage::SAMPLE, Usage::DEPTH);
            for (layer, drawing) in &stale {
                commands.begin_depth(*layer, target.size, 0.0);
                drawing.opaque(commands);
                commands.end();
            }
            commands.change(image, DEPTH, Usage::DEPTH, Usage::SAMPLE);
        }
        Ok(())
    }
}
