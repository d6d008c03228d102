//! Draws egui's triangles in the renderer's overlay pass.

use anyhow::{Context, Result};
use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, TextureId};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer};
use voxweir_render::ash::vk;
use voxweir_render::{OverlayPass, VulkanHandles};

pub(crate) struct Painter {
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    /// A new font atlas, kept until a frame draws.
    atlas: Option<ImageDelta>,
    /// Made in the first pass, which tells the format.
    renderer: Option<(Renderer<DefaultAllocator>, vk::Format)>,
    /// It keeps the device alive, so it is dropped last.
    vulkan: VulkanHandles,
}

fn render_mode(format: vk::Format) -> RenderMode {
    RenderMode::DynamicRendering(DynamicRendering {
        color_attachment_format: format,
        depth_attachment_format: None,
        stencil_attachment_format: None,
    })
}

impl Painter {
    pub(crate) fn new(vulkan: VulkanHandles) -> Self {
        Self {
            primitives: Vec::new(),
            pixels_per_point: 1.0,
            atlas: None,
            renderer: None,
            vulkan,
        }
    }

    pub(crate) fn prepare(
        &mut self,
        primitives: Vec<ClippedPrimitive>,
        new_atlas: Option<ImageDelta>,
        pixels_per_point: f32,
    ) {
        (self.primitives, self.pixels_per_point) = (primitives, pixels_per_point);
        self.atlas = new_atlas.or(self.atlas.take());
    }

    pub(crate) fn paint(&mut self, pass: &OverlayPass<'_>) -> Result<()> {
        self.try_paint(pass)
            .context("cannot draw the overlay; use --overlay none")
    }

    fn try_paint(&mut self, pass: &OverlayPass<'_>) -> Result<()> {
        let vulkan = &self.vulkan;
        let (renderer, format) = match &mut self.renderer {
            Some(made) => made,
            none => {
                let options = Options {
                    in_flight_frames: vulkan.frames_in_flight(),
                    srgb_framebuffer: pass.is_srgb(),
                    ..Options::default()
                };
                let renderer = Renderer::with_default_allocator(
                    vulkan.instance(),
                    vulkan.physical_device(),
                    vulkan.device().clone(),
                    render_mode(pass.format()),
                    options,
                )?;
                none.insert((renderer, pass.format()))
            }
        };
        if std::mem::replace(format, pass.format()) != pass.format() {
            vulkan.wait_for_graphics()?;
            renderer.set_render_mode(render_mode(pass.format()))?;
        }
        if let Some(atlas) = self.atlas.take() {
            vulkan.wait_for_graphics()?;
            let (queue, pool) = (vulkan.graphics_queue(), vulkan.command_pool());
            renderer.set_texture(queue, pool, TextureId::default(), &atlas)?;
        }
        let [width, height] = pass.size();
        let (commands, size) = (pass.command_buffer(), vk::Extent2D { width, height });
        Ok(renderer.cmd_draw(commands, size, self.pixels_per_point, &self.primitives)?)
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.vulkan.wait_for_graphics();
    }
}
