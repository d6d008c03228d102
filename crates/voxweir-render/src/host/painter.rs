//! Runs a pass on a device of our own, and turns a view into a picture.

use std::rc::Rc;
use std::time::{Duration, Instant};

use ash::vk;
use gpu_allocator::vulkan::Allocator;
use tracing::trace_span;
use voxweir_transfer::Queue;

use super::canvas::Canvas;
use super::device::OwnDevice;
use super::frames::{FRAMES_IN_FLIGHT, Frames};
use super::handles::{OverlayPass, ScenePass};
use super::output::{OffscreenFormat, Output, Target};
use crate::gpu::Commands;
use crate::{
    Backdrop, CulledView, DrawHooks, FrameReport, PassOptions, PassTarget, Picture, RenderError,
    RendererOptions, View, VoxelPass,
};

/// How much of a frame's work the device is given. The number is how many command buffers that takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Work {
    /// The commands are only recorded.
    Rehearse = 0,
    Cull = 1,
    Draw = 2,
}

pub(crate) struct Painter {
    pub(crate) pass: VoxelPass,
    pub(super) output: Output,
    frames: Frames,
    /// For rehearsals, and for pictures.
    canvases: [Option<Canvas>; 2],
    /// By slot: the view that a window's frame drew, until its counts are read.
    uncounted: [Option<CulledView>; FRAMES_IN_FLIGHT],
    has_rehearsed: bool,
    antialiasing: bool,
    /// How long this frame has waited for the device and for the window.
    waited: Duration,
    pub(crate) device: Rc<OwnDevice>,
}

impl Painter {
    pub(crate) fn new(
        device: Rc<OwnDevice>,
        options: &RendererOptions,
        format: OffscreenFormat,
    ) -> Result<Self, RenderError> {
        let frames = Frames::new(&device)?;
        let pass_options = PassOptions {
            frames_in_flight: FRAMES_IN_FLIGHT,
            ..options.for_pass()
        };
        let dedicated = device.dedicated.take();
        // SAFETY: the queues and the allocator are the device's, and the painter drops the pass first.
        let pass = unsafe {
            let (graphics, allocator) = (
                &mut device.graphics.borrow_mut(),
                &mut device.allocator.borrow_mut(),
            );
            VoxelPass::on(&device, graphics, dedicated, allocator, pass_options)
        }?;
        Ok(Self {
            pass,
            output: Output::new(&device, format),
            frames,
            canvases: Default::default(),
            uncounted: Default::default(),
            has_rehearsed: false,
            antialiasing: options.antialiasing.unwrap_or(!device.is_software),
            waited: Duration::ZERO,
            device,
        })
    }

    /// Calls the pass with what it borrows.
    pub(crate) fn with_pass<T>(
        &mut self,
        call: impl FnOnce(&mut VoxelPass, &mut Queue, &mut Allocator) -> T,
    ) -> T {
        let device = &self.device;
        call(
            &mut self.pass,
            &mut device.graphics.borrow_mut(),
            &mut device.allocator.borrow_mut(),
        )
    }

    /// Runs one frame of a valid view.
    pub(crate) fn frame(
        &mut self,
        view: &View,
        size: [u32; 2],
        work: Work,
        mut hooks: DrawHooks<'_>,
    ) -> Result<FrameReport, RenderError> {
        self.waited = Duration::ZERO;
        self.waiting(|painter| painter.frames.advance())?;
        // SAFETY: the frame that last used the slot has finished.
        let earlier = (self.uncounted[self.frames.slot].take())
            .map(|view| unsafe { self.pass.report(&view) });
        // SAFETY: the same, and what the pass recorded was either submitted or is forgotten below.
        self.with_pass(|pass, graphics, allocator| unsafe {
            pass.begin_frame(graphics, allocator)
        })?;

        let target = match work {
            _ if size.contains(&0) => None,
            Work::Rehearse => self.output.rehearsal()?,
            Work::Cull => None,
            Work::Draw => self.waiting(|painter| painter.output.acquire(size, &painter.frames))?,
        };
        let mut report = FrameReport::default();
        if target.is_some() || (work == Work::Cull && !size.contains(&0)) {
            let before_present = hooks.before_present.take();
            let culled = trace_span!("record")
                .in_scope(|| self.record(view, size, target.as_ref(), work, hooks))?;
            let presentation = target.and_then(|target| target.presentation);
            // SAFETY: the commands have been recorded, and nothing that they use goes before the queue is waited for.
            let culling = unsafe {
                (self.frames).submit(work as usize, presentation.map(|(_, drawn)| drawn))
            }?;
            if let (Some(target), Some(_)) = (&target, presentation) {
                before_present.into_iter().for_each(|hook| hook());
                report = earlier.unwrap_or_default();
                // SAFETY: the frame has been submitted.
                report.is_presented =
                    self.waiting(|painter| unsafe { painter.output.present(target) })?;
                self.uncounted[self.frames.slot] = Some(culled);
            } else if work != Work::Rehearse {
                self.waiting(|painter| painter.frames.wait_for(culling))?;
                // SAFETY: the culling has finished.
                report = unsafe { self.pass.report(&culled) };
            }
            report.is_drawn = work == Work::Draw;
        }
        report.graphics_wait = self.waited;
        Ok(report)
    }

    /// With no target, it records the culling alone.
    fn record(
        &mut self,
        view: &View,
        size: [u32; 2],
        target: Option<&Target>,
        work: Work,
        hooks: DrawHooks<'_>,
    ) -> Result<CulledView, RenderError> {
        let is_rehearsal = work == Work::Rehearse;
        if std::mem::replace(&mut self.has_rehearsed, is_rehearsal) && !is_rehearsal {
            self.pass.forget_recording();
        }
        let (clear, samples) = match view.backdrop {
            // Every device supports four samples.
            Backdrop::Sky { .. } if self.antialiasing => ([0; 3], vk::SampleCountFlags::TYPE_4),
            Backdrop::Sky { .. } => ([0; 3], vk::SampleCountFlags::TYPE_1),
            Backdrop::Flat(colour) => (colour, vk::SampleCountFlags::TYPE_1),
        };
        let size = target
            .filter(|_| !is_rehearsal)
            .map_or(size, |target| target.size);
        let seen = PassTarget::new(self.output.format(), self.device.depth_format, size)
            .with_samples(samples);
        if let Some(target) = target {
            self.fit_canvas(
                usize::from(!is_rehearsal),
                PassTarget {
                    size: target.size,
                    ..seen
                },
            )?;
        }

        let (device, pass) = (&self.device.raw, &mut self.pass);
        // SAFETY: the slot is idle, and the canvas and the target match what the view is culled for. The culling
        // does not read the shadow maps, so it may run first.
        unsafe {
            let [culling, raw] = self.frames.start_recording()?;
            let mut allocator = self.device.allocator.borrow_mut();
            if target.is_some() {
                pass.cast_shadows(raw, &mut allocator, view, size)?;
            }
            let culled = pass.cull_with(culling, &mut allocator, view, &seen, hooks.tint)?;
            drop(allocator);
            let (Some(target), Some(canvas)) = (target, &self.canvases[usize::from(!is_rehearsal)])
            else {
                return Ok(culled);
            };
            let commands = Commands { device, raw };
            canvas.begin(
                commands,
                target,
                clear,
                f32::from(!view.projection.is_depth_reversed()),
            );
            pass.draw_opaque(raw, &culled);
            if let Some(hook) = hooks.scene {
                hook(&ScenePass {
                    device,
                    commands: raw,
                    target: seen,
                    scenery: view.scenery(size)?,
                });
            }
            pass.draw_sky(raw, &culled);
            pass.draw_translucent(raw, &culled);
            if let Some(hook) = hooks.overlay {
                canvas.begin_overlay(commands, target);
                hook(&OverlayPass {
                    device,
                    commands: raw,
                    target,
                });
            }
            Canvas::end(commands, target);
            Ok(culled)
        }
    }

    fn fit_canvas(&mut self, index: usize, wanted: PassTarget) -> Result<(), RenderError> {
        if self.canvases[index]
            .as_ref()
            .is_none_or(|canvas| canvas.made_for != wanted)
        {
            self.waiting(|painter| painter.device.wait_for_graphics())?;
            self.canvases[index] = None;
            self.canvases[index] = Some(Canvas::new(&self.device, wanted)?);
        }
        Ok(())
    }

    pub(crate) fn read_picture(&mut self) -> Result<Option<Picture>, RenderError> {
        self.output.read_picture(&mut self.frames)
    }

    /// Waits for both queues. The painter can then only be dropped.
    pub(crate) fn finish(&mut self) -> Result<(), RenderError> {
        // The pass does not wait for a present.
        let waited = self.device.wait_for_graphics();
        self.with_pass(VoxelPass::finish).and(waited)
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
        // `Renderer::shutdown` is for those who want the error.
        let _ = self.finish();
    }
}
