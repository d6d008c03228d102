//! Turns a draw list into a picture.

use std::rc::Rc;
use std::time::{Duration, Instant};

use ash::vk;
use gpu_allocator::MemoryLocation;
use voxweir_materials::Materials;

use super::canvas::Canvas;
use super::constants::FrameConstants;
use super::device::Device;
use super::frames::Frames;
use super::layouts::{Layouts, PageBindings};
use super::memory::HostBuffer;
use super::output::{OffscreenFormat, Output, Target};
use super::overlay::OverlayPass;
use super::pass::Pass;
use super::pipelines::{Pipelines, Style};
use super::tables::Tables;
use super::textures::Textures;
use super::uploads::Uploads;
use crate::boxes::BoxInstance;
use crate::palette::Palette;
use crate::scene::{DrawList, MAX_QUADS_PER_DRAW, Memory};
use crate::{Backdrop, DrawHooks, Picture, RenderError, RendererOptions, View};

/// A frame calls [`begin_frame`](Self::begin_frame), maybe [`acquire`](Self::acquire), then
/// [`fill`](Self::fill), and [`paint`](Self::paint) if it acquired a target.
pub(crate) struct Painter {
    device: Rc<Device>,
    pub(super) output: Output,
    frames: Frames,
    canvas: Option<(([u32; 2], Style), Canvas)>,
    pipelines: Vec<(Style, Pipelines)>,
    /// By memory.
    pages: [Vec<PageBindings>; 2],
    /// How many overflows had been destroyed when the pages were bound.
    overflows_destroyed: u64,
    textures: Option<Rc<Textures>>,
    /// With the revision of the palette that they were made from.
    tables: Option<(u64, Rc<Tables>)>,
    layouts: Layouts,
    quad_indices: HostBuffer,
    antialiasing: bool,
    draws_per_indirect_call: u32,
    /// How long this frame has waited for earlier graphics work and for the window.
    pub(crate) waited: Duration,
}

impl Painter {
    pub(crate) fn new(
        device: &Rc<Device>,
        options: &RendererOptions,
        format: OffscreenFormat,
    ) -> Result<Self, RenderError> {
        let indices: Vec<[u16; 6]> = (0..MAX_QUADS_PER_DRAW as u16)
            .map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner))
            .collect();
        let usage = vk::BufferUsageFlags::INDEX_BUFFER;
        let mut quad_indices = HostBuffer::new(
            device,
            size_of_val(&*indices),
            usage,
            MemoryLocation::CpuToGpu,
        )?;
        quad_indices.write(0, &indices);
        let layouts = Layouts::new(device)?;
        Ok(Self {
            device: Rc::clone(device),
            output: Output::new(device, format),
            frames: Frames::new(device)?,
            canvas: None,
            pipelines: Vec::new(),
            pages: Default::default(),
            overflows_destroyed: 0,
            textures: None,
            tables: None,
            layouts,
            quad_indices,
            antialiasing: options.antialiasing.unwrap_or(!device.is_software),
            draws_per_indirect_call: device
                .draws_per_indirect_call
                .min(options.max_draws_per_indirect_call),
            waited: Duration::ZERO,
        })
    }

    /// Blocks until the textures are on the device. The palette must then take the same materials.
    pub(crate) fn set_materials(
        &mut self,
        materials: &Materials,
        uploads: &mut Uploads,
    ) -> Result<(), RenderError> {
        (self.textures, self.tables) = (None, None);
        if !materials.is_empty() {
            let textures = Rc::new(Textures::new(&self.device, materials)?);
            uploads.fill(&textures)?;
            self.textures = Some(textures);
        }
        Ok(())
    }

    pub(crate) fn begin_frame(&mut self) -> Result<(), RenderError> {
        self.waited = Duration::ZERO;
        self.waiting(|painter| painter.frames.wait_for_slot())
    }

    pub(crate) fn acquire(&mut self, size: [u32; 2]) -> Result<Option<Target>, RenderError> {
        self.waiting(|painter| painter.output.acquire(size, &painter.frames))
    }

    pub(crate) fn fill(
        &mut self,
        list: &DrawList,
        boxes: &[BoxInstance],
        palette: &Palette,
    ) -> Result<(), RenderError> {
        let tables = match &mut self.tables {
            Some((revision, tables)) if *revision == palette.revision => &*tables,
            slot => {
                let tables =
                    Tables::new(&self.device, &self.layouts, palette, self.textures.clone())?;
                &slot.insert((palette.revision, Rc::new(tables))).1
            }
        };
        self.frames.fill(list, boxes, tables, &self.layouts)
    }

    /// `list` is the one last filled, and points only at ready meshes of `uploads`. Returns
    /// whether a window took the picture.
    pub(crate) fn paint(
        &mut self,
        target: &Target,
        view: &View,
        list: &DrawList,
        palette: &Palette,
        uploads: &Uploads,
        hooks: DrawHooks<'_>,
    ) -> Result<bool, RenderError> {
        self.bind_pages(uploads)?;
        let (has_sky, clear) = match view.backdrop {
            Backdrop::Sky { .. } => (true, [0; 3]),
            Backdrop::Flat(colour) => (false, colour),
        };
        // Every device supports four samples.
        let is_antialiased = has_sky && self.antialiasing;
        let samples = if is_antialiased {
            vk::SampleCountFlags::TYPE_4
        } else {
            vk::SampleCountFlags::TYPE_1
        };
        let style = Style {
            format: target.format,
            samples,
            has_sky,
            has_textures: self.textures.is_some(),
        };
        let pipelines = self.prepare_pipelines(style)?;
        let canvas = match &mut self.canvas {
            Some((made_for, canvas)) if *made_for == (target.size, style) => canvas,
            slot => {
                let start = Instant::now();
                self.device.wait_for_graphics()?;
                self.waited += start.elapsed();
                *slot = None;
                &slot
                    .insert((
                        (target.size, style),
                        Canvas::new(&self.device, target.size, style)?,
                    ))
                    .1
            }
        };

        let device = &self.device.raw;
        let constants = FrameConstants::new(
            view,
            target.size,
            palette.filling(view.eye_block),
            is_antialiased,
        );
        // SAFETY: the slot is idle and filled, the canvas and pipelines match the target, and
        // nothing that the commands use is dropped before the queue has been waited for.
        unsafe {
            self.frames.submit(
                target.presentation.map(|(_, drawn)| drawn),
                |commands, slot| {
                    let pass = Pass {
                        device,
                        commands,
                        layout: self.layouts.pipeline(style.has_textures),
                        quad_indices: *self.quad_indices.raw,
                        pages: &self.pages,
                        slot,
                        list,
                        draws_per_indirect_call: self.draws_per_indirect_call,
                    };
                    canvas.begin(device, commands, target, clear);
                    pass.record(&self.pipelines[pipelines].1, &constants);
                    if let Some(overlay) = hooks.overlay {
                        Canvas::begin_overlay(device, commands, target);
                        overlay(&OverlayPass {
                            device,
                            commands,
                            target,
                        });
                    }
                    Canvas::end(device, commands, target);
                },
            )?;
        }
        if let (Some(hook), Some(_)) = (hooks.before_present, target.presentation) {
            hook();
        }
        // SAFETY: the frame has been submitted.
        self.waiting(|painter| unsafe { painter.output.present(target) })
    }

    pub(crate) fn read_picture(&mut self) -> Result<Option<Picture>, RenderError> {
        self.output.read_picture(&mut self.frames)
    }

    fn bind_pages(&mut self, uploads: &Uploads) -> Result<(), RenderError> {
        if self.overflows_destroyed != uploads.overflows_destroyed {
            self.overflows_destroyed = uploads.overflows_destroyed;
            // The frames that used these bindings finished before their pages were destroyed.
            self.pages[Memory::Overflow as usize].clear();
        }
        for memory in [Memory::Device, Memory::Overflow] {
            let bound = &mut self.pages[memory as usize];
            for page in uploads.pages(memory).skip(bound.len()) {
                // SAFETY: pages are small enough, and are destroyed only once no work uses them.
                bound.push(unsafe { self.layouts.bind_page(&self.device, page) }?);
            }
        }
        Ok(())
    }

    fn prepare_pipelines(&mut self, style: Style) -> Result<usize, RenderError> {
        if let Some(index) = self
            .pipelines
            .iter()
            .position(|(made_for, _)| *made_for == style)
        {
            return Ok(index);
        }
        self.pipelines
            .push((style, Pipelines::new(&self.device, &self.layouts, style)?));
        Ok(self.pipelines.len() - 1)
    }

    fn waiting<T>(&mut self, wait: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = wait(self);
        self.waited += start.elapsed();
        result
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        // Only a lost device fails this, and then nothing is in use.
        let _ = self.device.wait_for_graphics();
    }
}
