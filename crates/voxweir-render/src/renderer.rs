//! A voxel pass with a device and a window of its own.

use std::fmt;
use std::rc::Rc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use voxweir_materials::Materials;
use voxweir_mesh::{QuadMesh, SwapGroup};
use voxweir_voxel::{BlockRegistry, ChunkKey};

#[cfg(doc)]
use crate::VoxelPass;
use crate::fuse::Fuse;
use crate::host::{Choice, Instance, OffscreenFormat, Painter, Window, Work};
use crate::{
    Actor, DrawHooks, FrameReport, Model, ModelId, Picture, PlainBox, RenderError, RenderStats,
    RendererOptions, UploadMode, View, VulkanHandles,
};

/// Streams meshes to a Vulkan device of its own, and draws them in a window or to a picture. It is a thin owner of a
/// [`VoxelPass`], whose methods of the same names say more. It stays on the thread that made it, and starts one more,
/// which copies meshes into the staging ring.
///
/// After a frame fails for any reason but an invalid view, every later frame gives the same error.
pub struct Renderer {
    pub(crate) painter: Painter,
    passed_over: Vec<String>,
    size: [u32; 2],
    fuse: Fuse,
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
        options.for_pass().check()?;
        let instance = Rc::new(Instance::new(window, options.validation.take())?);
        let Choice {
            device,
            passed_over,
        } = Choice::make(&instance, &options)?;
        device.check_size(options.size)?;
        Ok(Self {
            painter: Painter::new(device, &options, format)?,
            passed_over,
            size: options.size,
            fuse: Fuse::default(),
        })
    }

    /// The device's name, as its driver gives it.
    pub fn device_name(&self) -> &str {
        &self.painter.device.name
    }

    /// A line for each better device that was tried first and failed, with its name and the cause.
    /// Tell the user, since the one in use may be much slower.
    pub fn devices_passed_over(&self) -> &[String] {
        &self.passed_over
    }

    /// The Vulkan device, for a [scene hook](DrawHooks::with_scene) or an [overlay](DrawHooks::with_overlay).
    pub fn vulkan(&self) -> VulkanHandles {
        VulkanHandles(Rc::clone(&self.painter.device))
    }

    /// Whether the device is a CPU, which wants a shorter view and a smaller picture.
    pub fn is_software(&self) -> bool {
        self.painter.device.is_software
    }

    /// Which queue copies meshes to the device.
    pub fn upload_mode(&self) -> UploadMode {
        self.painter.pass.upload_mode()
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
        self.painter.device.check_size(size)?;
        self.size = size;
        Ok(())
    }

    /// Learns the colours and shapes of the blocks that the registry has gained or changed since the last call.
    pub fn set_blocks(&mut self, blocks: &BlockRegistry) {
        self.painter.pass.set_blocks(blocks);
    }

    /// Gives blocks their textures, by name, from the next frame on. It waits for the upload.
    ///
    /// # Errors
    /// As for [`VoxelPass::set_materials`].
    pub fn set_materials(
        &mut self,
        materials: &Materials,
        blocks: &BlockRegistry,
    ) -> Result<(), RenderError> {
        self.painter.device.check_layers(materials.layers())?;
        self.unless_failed(|it| {
            it.with_pass(|pass, queue, allocator| {
                pass.set_materials(queue, allocator, materials, blocks)
            })
        })
    }

    /// Replaces the boxes that every frame draws.
    pub fn set_boxes(&mut self, boxes: impl IntoIterator<Item = PlainBox>) {
        self.painter.pass.set_boxes(boxes);
    }

    /// Uploads a model for [actors](Self::set_actors) to show. It waits for the upload.
    ///
    /// # Errors
    /// As for [`VoxelPass::add_model`].
    pub fn add_model(&mut self, model: &Model) -> Result<ModelId, RenderError> {
        model.check()?;
        self.unless_failed(|it| {
            it.with_pass(|pass, queue, allocator| pass.add_model(queue, allocator, model))
        })
    }

    /// Frees a model. Its actors are left out from the next frame on.
    pub fn remove_model(&mut self, model: ModelId) {
        self.painter.pass.remove_model(model);
    }

    /// Replaces the actors that every frame draws.
    pub fn set_actors(&mut self, actors: impl IntoIterator<Item = Actor>) {
        self.painter.pass.set_actors(actors);
    }

    /// How many more bytes of quads the renderer wants now. Keeping to this bounds its backlog.
    pub fn upload_room(&self) -> usize {
        self.painter.pass.upload_room()
    }

    /// Takes changes that will all show in the same frame, once their meshes have arrived. [`VoxelPass::enqueue`]
    /// says what happens at the megabuffer's cap.
    pub fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
        self.painter.pass.enqueue(group);
    }

    /// The meshes that are no longer needed, emptied, so that a mesher can fill their buffers again.
    pub fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
        self.painter.pass.drain_spent_meshes()
    }

    /// Whether a mesh for this chunk has been swapped in.
    pub fn is_drawable(&self, key: ChunkKey) -> bool {
        self.painter.pass.is_drawable(key)
    }

    /// The chunks whose meshes have been swapped in, in no set order.
    pub fn drawable_keys(&self) -> impl Iterator<Item = ChunkKey> {
        self.painter.pass.drawable_keys()
    }

    /// Whether a change to this chunk has been enqueued and does not show yet.
    pub fn is_changing(&self, key: ChunkKey) -> bool {
        self.painter.pass.is_changing(key)
    }

    /// Runs one frame: swaps in the meshes that have arrived, stages and submits more, culls,
    /// draws and presents. It never waits for the transfer queue.
    ///
    /// # Errors
    /// If the view is invalid, the device or the window is lost, or memory runs out.
    pub fn draw(&mut self, view: &View) -> Result<FrameReport, RenderError> {
        self.draw_with(view, DrawHooks::new())
    }

    /// Does all that [`draw`](Self::draw) does, with a tint on the chunks, or your own draws in the scene or over it.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn draw_with(
        &mut self,
        view: &View,
        hooks: DrawHooks<'_>,
    ) -> Result<FrameReport, RenderError> {
        self.frame(view, Work::Draw, hooks)
    }

    /// Does all that [`draw`](Self::draw) does on this thread, but gives the device only the uploads. Without a window it
    /// even records the commands, so one call while a game loads makes the pipelines that the view needs.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn frame_without_drawing(&mut self, view: &View) -> Result<FrameReport, RenderError> {
        self.frame(view, Work::Rehearse, DrawHooks::new())
    }

    /// Runs a frame that draws nothing, but waits for the device to cull, and so has its own counts.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn count(&mut self, view: &View) -> Result<FrameReport, RenderError> {
        self.frame(view, Work::Cull, DrawHooks::new())
    }

    fn frame(
        &mut self,
        view: &View,
        work: Work,
        hooks: DrawHooks<'_>,
    ) -> Result<FrameReport, RenderError> {
        let size = self.size;
        view.lens(size)?;
        self.unless_failed(|painter| painter.frame(view, size, work, hooks))
    }

    fn unless_failed<T>(
        &mut self,
        step: impl FnOnce(&mut Painter) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        self.fuse.start()?;
        self.fuse.finish(step(&mut self.painter))
    }

    /// The state of streaming.
    pub fn stats(&self) -> RenderStats {
        self.painter.pass.stats()
    }

    /// Waits for the last frame that was drawn, and copies its picture from the device.
    ///
    /// # Errors
    /// If the renderer has a window or has drawn nothing, the device is lost, or memory runs out.
    pub fn read_picture(&mut self) -> Result<Picture, RenderError> {
        self.unless_failed(Painter::read_picture)?
            .ok_or(RenderError::NoPicture)
    }

    /// Waits for the device, and frees everything. Dropping the renderer does the same.
    ///
    /// # Errors
    /// If the device is lost or memory runs out. Everything is freed all the same.
    pub fn shutdown(mut self) -> Result<(), RenderError> {
        self.painter.finish()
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
    use crate::testing::{mesh_of, validation_turn};
    use crate::{Backdrop, Camera, Validation};

    #[test]
    fn an_srgb_target_shows_the_same_colours() {
        let _turn = validation_turn();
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
