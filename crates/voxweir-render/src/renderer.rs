//! The renderer, and the steps of its frame.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use tracing::trace_span;
use voxweir_materials::Materials;
use voxweir_mesh::{QuadMesh, SwapGroup};
use voxweir_voxel::{BlockRegistry, ChunkKey};

use crate::boxes::{Boxes, PlainBox};
use crate::gpu::{Choice, Device, Instance, OffscreenFormat, Painter, Uploads, Window};
use crate::palette::Palette;
use crate::streaming::{MeshStore, Streamer};
use crate::{
    DrawHooks, FrameReport, Picture, RenderError, RenderStats, RendererOptions, UploadMode, View,
    VulkanHandles,
};

/// The renderer asks for enough bytes to keep this many frames busy.
const FRAMES_OF_BACKLOG: u64 = 2;
/// It stops asking once this many frames' worth of bytes wait for room in the megabuffer.
const FRAMES_OF_BLOCKED_BACKLOG: u64 = 16;

/// The tables start with room for a long view, since growing them costs a frame page faults.
const USUAL_MESHES: usize = 8192;

/// Streams meshes to a Vulkan device, and draws them. It stays on the thread that made it, and
/// starts one more, which copies meshes into the staging ring.
///
/// After a frame fails for any reason but an invalid view, every later frame gives the same error.
pub struct Renderer {
    // The painter waits for its frames when dropped, so it goes before what they use.
    pub(crate) painter: Painter,
    uploads: Uploads,
    device: Rc<Device>,
    passed_over: Vec<String>,
    streamer: Streamer<Uploads>,
    boxes: Boxes,
    palette: Palette,
    size: [u32; 2],
    bytes_per_frame: u64,
    max_changes_per_frame: usize,
    peak_megabuffer_bytes: u64,
    failure: Option<RenderError>,
}

impl Renderer {
    /// A renderer with no window, on the best device. See [`read_picture`](Self::read_picture).
    ///
    /// # Errors
    /// If there is no loader, driver or suitable device, or the options ask for what the device
    /// lacks, or memory runs out.
    pub fn headless(options: RendererOptions) -> Result<Self, RenderError> {
        Self::new(None, options, OffscreenFormat::UNORM)
    }

    /// A renderer that draws in a window, on the best device that can make a swapchain for it. It
    /// keeps `window`, which is usually an `Arc` or an `Rc`, until it has finished with it.
    ///
    /// # Errors
    /// As for [`headless`](Self::headless), or if Vulkan cannot draw in the window.
    pub fn windowed(
        window: impl HasWindowHandle + HasDisplayHandle + 'static,
        options: RendererOptions,
    ) -> Result<Self, RenderError> {
        Self::new(Some(Box::new(window)), options, OffscreenFormat::UNORM)
    }

    pub(crate) fn new(
        window: Option<Box<dyn Window>>,
        mut options: RendererOptions,
        format: OffscreenFormat,
    ) -> Result<Self, RenderError> {
        options.check()?;
        let instance = Rc::new(Instance::new(window, options.validation.take())?);
        let Choice {
            device,
            passed_over,
        } = Choice::make(&instance, &options)?;
        device.check_size(options.size)?;
        Ok(Self {
            painter: Painter::new(&device, &options, format)?,
            uploads: Uploads::new(&device, &options)?,
            device,
            passed_over,
            streamer: Streamer::with_capacity(USUAL_MESHES),
            boxes: Boxes::default(),
            palette: Palette::default(),
            size: options.size,
            bytes_per_frame: options
                .max_upload_bytes_per_frame
                .min(options.staging_bytes),
            max_changes_per_frame: options.max_changes_per_frame,
            peak_megabuffer_bytes: 0,
            failure: None,
        })
    }

    /// The device's name, as its driver gives it.
    pub fn device_name(&self) -> &str {
        &self.device.name
    }

    /// A line for each better device that was tried first and failed, with its name and the cause.
    /// Tell the user, since the one in use may be much slower.
    pub fn devices_passed_over(&self) -> &[String] {
        &self.passed_over
    }

    /// The Vulkan device, for an [overlay](DrawHooks::with_overlay).
    pub fn vulkan(&self) -> VulkanHandles {
        VulkanHandles(Rc::clone(&self.device))
    }

    /// Whether the device is a CPU, which wants a shorter view and a smaller picture.
    pub fn is_software(&self) -> bool {
        self.device.is_software
    }

    /// Which queue copies meshes to the device.
    pub fn upload_mode(&self) -> UploadMode {
        self.uploads.mode()
    }

    /// The width and height last asked for.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Sets the size of the frames to come. While it is zero, as in a minimised window, they do
    /// everything but draw.
    ///
    /// # Errors
    /// If the size is past the device's limit. The old size then stays.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), RenderError> {
        self.device.check_size(size)?;
        self.size = size;
        Ok(())
    }

    /// Learns the colours and shapes of the blocks that the registry has gained or changed since the
    /// last call. It must be the same registry each time, or a copy. A block that it has not learnt is magenta.
    pub fn set_blocks(&mut self, blocks: &BlockRegistry) {
        if self.palette.catch_up(blocks) {
            self.streamer.scene.shapes = Arc::clone(&self.palette.shapes);
        }
    }

    /// Gives blocks their textures, by name, from the next frame on. A block with no material keeps
    /// its flat colour, and [`Materials::default`] takes all textures away. No mesh has to be made again.
    ///
    /// It waits for the upload, so call it while a game loads rather than in each frame. `blocks` is
    /// as for [`set_blocks`](Self::set_blocks).
    ///
    /// # Errors
    /// If the device allows fewer textures, and then the old materials stay. Also if the device is lost
    /// or memory runs out.
    pub fn set_materials(
        &mut self,
        materials: &Materials,
        blocks: &BlockRegistry,
    ) -> Result<(), RenderError> {
        self.device.check_layers(materials.layers())?;
        self.unless_failed(|it| it.painter.set_materials(materials, &mut it.uploads))?;
        self.palette.set_materials(materials.clone());
        self.set_blocks(blocks);
        Ok(())
    }

    /// Replaces the boxes that every frame draws, in one instanced draw that is not culled. A box
    /// is left out if it is not finite, has no volume, or is over 2^31 blocks from the eye.
    pub fn set_boxes(&mut self, boxes: impl IntoIterator<Item = PlainBox>) {
        self.boxes.replace(boxes);
    }

    /// How many more bytes of quads the renderer wants now. Keeping to this bounds its backlog.
    /// Removals cost nothing, and should never be held back.
    pub fn upload_room(&self) -> usize {
        let room = |frames: u64| {
            (frames.saturating_mul(self.bytes_per_frame))
                .saturating_sub(self.streamer.totals().unstaged_bytes)
        };
        // At the cap it takes more, so that the smaller meshes that would make room can come.
        let room = if self.streamer.is_jammed() {
            room(FRAMES_OF_BLOCKED_BACKLOG).min(self.bytes_per_frame)
        } else {
            room(FRAMES_OF_BACKLOG)
        };
        usize::try_from(room).unwrap_or(usize::MAX)
    }

    /// Takes changes that will all show in the same frame, once their meshes have arrived, in the
    /// order that [`SwapGroup`] lays down.
    ///
    /// # At the megabuffer's cap
    ///
    /// Ordinary groups that add bytes stop at 7/8 of the cap. A group that would pass that waits,
    /// with those behind it, while the old meshes stay drawn and [`RenderStats::is_at_cap`] says so.
    /// Enqueue removals or smaller meshes, and all that waited shows at once.
    ///
    /// A group is never split, and never shows out of order. If its meshes do not fit beside those
    /// that they replace, the rest are drawn from host memory until the old ones have been freed.
    /// [`RenderStats::overflow_bytes`] counts that memory, which is given back afterwards.
    pub fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
        self.streamer.enqueue(group);
    }

    /// The meshes that are no longer needed, emptied, so that a mesher can fill their buffers again. Up to
    /// 1,024 are kept between calls.
    pub fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
        self.streamer.spent.drain()
    }

    /// Whether a mesh for this chunk has been swapped in.
    pub fn is_drawable(&self, key: ChunkKey) -> bool {
        self.streamer.scene.shown(key).is_some()
    }

    /// The chunks whose meshes have been swapped in, in no set order.
    pub fn drawable_keys(&self) -> impl Iterator<Item = ChunkKey> {
        self.streamer.scene.keys()
    }

    /// Whether a change to this chunk has been enqueued and does not show yet.
    pub fn is_changing(&self, key: ChunkKey) -> bool {
        self.streamer.is_changing(key)
    }

    /// Runs one frame: swaps in the meshes that have arrived, stages and submits more, culls,
    /// draws and presents. It never waits for the transfer queue.
    ///
    /// # Errors
    /// If the view is invalid, the device or the window is lost, or memory runs out.
    pub fn draw(&mut self, view: &View) -> Result<FrameReport, RenderError> {
        self.draw_with(view, DrawHooks::new())
    }

    /// Does all that [`draw`](Self::draw) does, with a tint on the chunks or an overlay on the picture.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn draw_with(
        &mut self,
        view: &View,
        hooks: DrawHooks<'_>,
    ) -> Result<FrameReport, RenderError> {
        self.frame(view, self.size, hooks)
    }

    /// Does all that [`draw`](Self::draw) does, down to filling the indirect commands, but draws nothing.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn frame_without_drawing(&mut self, view: &View) -> Result<FrameReport, RenderError> {
        self.frame(view, [0; 2], DrawHooks::new())
    }

    fn frame(
        &mut self,
        view: &View,
        drawn_size: [u32; 2],
        hooks: DrawHooks<'_>,
    ) -> Result<FrameReport, RenderError> {
        view.check()?;
        self.unless_failed(|renderer| {
            renderer.painter.begin_frame()?;
            trace_span!("stream meshes").in_scope(|| renderer.stream())?;
            renderer.cull_and_paint(view, drawn_size, hooks)
        })
    }

    fn unless_failed<T>(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        // A hook that panics leaves a frame half recorded, and this in place.
        self.failure = Some(RenderError::Interrupted);
        let result = step(self);
        self.failure = result.as_ref().err().cloned();
        result
    }

    fn stream(&mut self) -> Result<(), RenderError> {
        let spend = |mesh| self.streamer.spent.keep(Some(mesh));
        trace_span!("acquire copies").in_scope(|| self.uploads.begin_frame(spend))?;
        let (streamer, most) = (&mut self.streamer, self.max_changes_per_frame);
        trace_span!("swap").in_scope(|| streamer.swap(&mut self.uploads, most));
        trace_span!("stage").in_scope(|| streamer.stage(&mut self.uploads, most))?;
        self.peak_megabuffer_bytes = self.peak_megabuffer_bytes.max(self.megabuffer_bytes());
        trace_span!("submit copies").in_scope(|| self.uploads.submit())
    }

    fn cull_and_paint(
        &mut self,
        view: &View,
        drawn_size: [u32; 2],
        mut hooks: DrawHooks<'_>,
    ) -> Result<FrameReport, RenderError> {
        let target = self.painter.acquire(drawn_size)?;
        let size = target.map_or(self.size, |target| target.size);
        let is_streaming = self.streamer.pending_groups() > 0;
        let scene = &mut self.streamer.scene;
        trace_span!("cull").in_scope(|| scene.cull(view, size, is_streaming));
        if let Some(tint) = hooks.tint.take() {
            scene.tint(tint);
        }
        let _span = trace_span!("paint").entered();
        let (list, palette, uploads) = (scene.list(), &self.palette, &self.uploads);
        (self.painter).fill(list, self.boxes.instances(&view.camera), palette)?;
        let is_presented = match &target {
            Some(target) => (self.painter).paint(target, view, list, palette, uploads, hooks)?,
            None => false,
        };
        Ok(FrameReport {
            graphics_wait: self.painter.waited,
            is_drawn: target.is_some(),
            is_presented,
            visible_chunks: list.chunks().len() as u64,
            visible_quads: list.quads(),
            occluded_chunks: scene.occluded().0,
            occluded_quads: scene.occluded().1,
            draws: list.commands().len() as u64,
        })
    }

    fn megabuffer_bytes(&self) -> u64 {
        let occupancy = self.uploads.occupancy();
        occupancy.used + occupancy.retiring
    }

    /// The state of streaming.
    pub fn stats(&self) -> RenderStats {
        let totals = self.streamer.totals();
        let transfer = self.uploads.transfer_stats();
        RenderStats {
            max_megabuffer_bytes: self.uploads.occupancy().cap,
            staging_bytes: transfer.staging_bytes,
            staging_used_bytes: transfer.staging_used_bytes,
            batches_in_flight: transfer.batches_in_flight,
            unstaged_bytes: totals.unstaged_bytes + self.uploads.unstaged_bytes(),
            uploaded_meshes: self.streamer.uploaded_meshes,
            uploaded_bytes: self.streamer.uploaded_bytes(),
            wanted_megabuffer_bytes: totals.wanted_bytes,
            overflowed_meshes: self.streamer.overflowed_meshes(),
            overflow_bytes: self.uploads.overflow_bytes(),
            reorderings: 0,
            resident_meshes: self.streamer.scene.meshes,
            resident_quads: self.streamer.scene.quads,
            resident_faces: self.streamer.scene.faces,
            megabuffer_bytes: self.megabuffer_bytes(),
            peak_megabuffer_bytes: self.peak_megabuffer_bytes,
            pending_meshes: totals.pending_meshes,
            pending_groups: self.streamer.pending_groups(),
            is_at_cap: self.streamer.is_at_cap(self.uploads.occupancy()),
        }
    }

    /// Waits for the last frame that was drawn, and copies its picture from the device.
    ///
    /// # Errors
    /// If the renderer has a window or has drawn nothing, the device is lost, or memory runs out.
    pub fn read_picture(&mut self) -> Result<Picture, RenderError> {
        self.unless_failed(|renderer| renderer.painter.read_picture())?
            .ok_or(RenderError::NoPicture)
    }

    /// Waits for the device, and frees everything. Dropping the renderer does the same.
    ///
    /// # Errors
    /// If the device is lost or memory runs out. Everything is freed all the same.
    pub fn shutdown(mut self) -> Result<(), RenderError> {
        self.uploads.shutdown()
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Renderer")
            .field("device", &self.device_name())
            .field("size", &self.size)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use voxweir_mesh::MeshChange;

    use super::*;
    use crate::testing::mesh_of;
    use crate::{Backdrop, Camera, Validation};

    #[test]
    fn an_srgb_target_shows_the_same_colours() {
        voxweir_vulkan_fixture::wait_for_validation();
        let pictures = [OffscreenFormat::UNORM, OffscreenFormat::SRGB].map(|format| {
            let validation = Validation::require(|message| panic!("validation said: {message}"));
            let options = RendererOptions {
                size: [48, 32],
                validation: Some(validation),
                ..RendererOptions::default()
            };
            let mut renderer = Renderer::new(None, options, format).unwrap();
            renderer.enqueue(
                MeshChange::Set {
                    key: ChunkKey::new(0, [0; 3]),
                    mesh: mesh_of(96, 1),
                }
                .into(),
            );
            let mut view = View::new(Camera::new([16.0, 16.0, 40.0], 0.0, 0.0));
            while renderer.stats().pending_groups > 0 {
                renderer.frame_without_drawing(&view).unwrap();
            }
            [view.backdrop, Backdrop::Flat([3, 100, 200])].map(|backdrop| {
                view.backdrop = backdrop;
                renderer.draw(&view).unwrap();
                renderer.read_picture().unwrap()
            })
        });
        for (plain, encoded) in pictures[0].iter().zip(&pictures[1]) {
            assert!(
                plain.pixels().iter().any(|pixel| pixel[1] < 10),
                "the quads show"
            );
            assert!(
                plain
                    .as_bytes()
                    .iter()
                    .zip(encoded.as_bytes())
                    .all(|(a, b)| a.abs_diff(*b) <= 1)
            );
        }
        assert!(pictures[1][1].pixels().contains(&[3, 100, 200, 255]));
    }
}
