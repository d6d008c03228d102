//! The voxel pass: all of the renderer but its device and its window.

mod meshes;
mod options;
mod target;
mod views;

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::Allocator;
use tracing::trace_span;
use voxweir_materials::Materials;
use voxweir_transfer::Queue;
use voxweir_voxel::BlockRegistry;

pub use self::options::PassOptions;
pub use self::target::PassTarget;
pub(crate) use self::target::is_srgb;
pub use self::views::CulledView;
use self::views::Listings;
use crate::figures::Figures;
use crate::fuse::Fuse;
use crate::gpu::{self, Device, Stage, Uploads};
use crate::palette::Palette;
use crate::streaming::Streamer;
use crate::{Actor, Model, ModelId, PlainBox, RenderError};

/// The tables start with room for a long view, since growing them costs a frame page faults.
const USUAL_MESHES: usize = 8192;

/// Streams meshes to your Vulkan device, and records their draws into your command buffers.
///
/// It borrows the device, the allocator and the graphics queue, and owns only a dedicated transfer queue, if you give
/// it one. It stays on the thread that made it, and starts one more, which copies meshes into the staging ring.
///
/// | In each frame | Call | Where |
/// |---|---|---|
/// | 1. Swap in the meshes that have arrived, and upload more | [`begin_frame`](Self::begin_frame) | After waiting for the oldest frame in flight |
/// | 2. Draw the shadow maps that are out of date | [`cast_shadows`](Self::cast_shadows) | Outside rendering |
/// | 3. Cull each view | [`cull`](Self::cull) | Outside rendering |
/// | 4. Draw each view, with your own draws between | [`draw_opaque`](Self::draw_opaque), [`draw_sky`](Self::draw_sky), [`draw_translucent`](Self::draw_translucent) | Inside your dynamic rendering |
///
/// [`View::scenery`](crate::View::scenery) gives the matrices, the fog and the light for your own draws. The `in_your_frame`
/// example of `voxweir-examples` is a whole application.
///
/// After a call fails for any reason but its own invalid arguments, every later one gives the same error. End with
/// [`shutdown`](Self::shutdown). A pass that is only dropped leaks its Vulkan objects, since it cannot wait for them.
pub struct VoxelPass {
    streamer: Streamer<Uploads>,
    uploads: Uploads,
    listings: Listings,
    stage: Stage,
    palette: Palette,
    figures: Figures,
    options: PassOptions,
    /// How many frames have begun.
    frames: u64,
    peak_megabuffer_bytes: u64,
    fuse: Fuse,
    is_finished: bool,
    device: Rc<Device>,
}

impl VoxelPass {
    /// Turns on what a pass needs, and what it uses if the device has it, among the features that you will make
    /// your device with. It turns nothing off that the device has.
    ///
    /// # Errors
    /// If the device lacks Vulkan 1.3, or arrays of storage buffers.
    ///
    /// # Safety
    /// The physical device belongs to the instance, which was made for Vulkan 1.3.
    pub unsafe fn enable_features(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        core: &mut vk::PhysicalDeviceFeatures,
        vulkan_12: &mut vk::PhysicalDeviceVulkan12Features<'_>,
        vulkan_13: &mut vk::PhysicalDeviceVulkan13Features<'_>,
    ) -> Result<(), RenderError> {
        // SAFETY: passed on to the caller.
        unsafe { gpu::enable_features(instance, physical_device, core, vulkan_12, vulkan_13) }
    }

    /// A pass with no meshes. `dedicated` is a queue of the family from
    /// [`choose_transfer_family`](voxweir_transfer::choose_transfer_family). Without one, uploads go to `graphics`.
    ///
    /// # Errors
    /// If the device is unsuitable, the options ask for what it lacks, or memory runs out.
    ///
    /// # Safety
    /// - The device was made from this instance and physical device, after [`enable_features`](Self::enable_features).
    ///   It outlives the pass.
    /// - The queues and the allocator are the device's, and `graphics` can compute too.
    /// - Every later call that takes a queue or an allocator is given these same two.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        graphics: &mut Queue,
        dedicated: Option<Queue>,
        allocator: &mut Allocator,
        options: PassOptions,
    ) -> Result<Self, RenderError> {
        // SAFETY: passed on to the caller.
        unsafe {
            let device = Rc::new(Device::new(instance, physical_device, device)?);
            Self::on(&device, graphics, dedicated, allocator, options)
        }
    }

    /// # Safety
    /// As for [`new`](Self::new).
    pub(crate) unsafe fn on(
        device: &Rc<Device>,
        graphics: &mut Queue,
        dedicated: Option<Queue>,
        allocator: &mut Allocator,
        options: PassOptions,
    ) -> Result<Self, RenderError> {
        options.check()?;
        device.lend(allocator, || {
            Ok(Self {
                stage: Stage::new(device, &options, USUAL_MESHES)?,
                // SAFETY: passed on to the caller. Nothing can fail after this.
                uploads: unsafe { Uploads::new(device, graphics, dedicated, &options) }?,
                streamer: Streamer::with_capacity(USUAL_MESHES),
                listings: Listings::default(),
                palette: Palette::default(),
                figures: Figures::default(),
                options,
                frames: 0,
                peak_megabuffer_bytes: 0,
                fuse: Fuse::default(),
                is_finished: false,
                device: Rc::clone(device),
            })
        })
    }

    /// Whether the device is a CPU, which wants a shorter view and a smaller picture.
    pub fn is_software(&self) -> bool {
        self.device.is_software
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
        graphics: &mut Queue,
        allocator: &mut Allocator,
        materials: &Materials,
        blocks: &BlockRegistry,
    ) -> Result<(), RenderError> {
        self.device.check_layers(materials.layers())?;
        self.step(allocator, |pass| {
            pass.stage
                .set_materials(materials, &mut pass.uploads, graphics)
        })?;
        self.palette.set_materials(materials.clone());
        self.set_blocks(blocks);
        Ok(())
    }

    /// Replaces the boxes that every view draws, in one instanced draw that is not culled. A box
    /// is left out if it is not finite, has no volume, or is about 2^31 blocks from the eye or more.
    ///
    /// Once a frame has culled a view or cast shadows, its boxes and actors stay as they are until the next.
    pub fn set_boxes(&mut self, boxes: impl IntoIterator<Item = PlainBox>) {
        self.figures.set_boxes(boxes);
    }

    /// Uploads a model for [actors](Self::set_actors) to show. It waits for the upload, so call it while a game loads.
    ///
    /// # Errors
    /// If the model is invalid, the device is lost or memory runs out.
    pub fn add_model(
        &mut self,
        graphics: &mut Queue,
        allocator: &mut Allocator,
        model: &Model,
    ) -> Result<ModelId, RenderError> {
        model.check()?;
        self.step(allocator, |pass| {
            pass.stage.add_model(model, &mut pass.uploads, graphics)
        })
    }

    /// Frees a model, once the frames that show it have finished. Its actors are left out from the next frame on.
    pub fn remove_model(&mut self, model: ModelId) {
        self.stage.remove_model(model);
        self.figures.invalidate();
    }

    /// Replaces the actors that every view draws, in one instanced draw for each model. They take shadows, and
    /// cast them within a few hundred blocks of the camera. They are not culled, and are left out as
    /// [boxes](Self::set_boxes) are, or if their model has been removed.
    pub fn set_actors(&mut self, actors: impl IntoIterator<Item = Actor>) {
        self.figures.set_actors(actors);
    }

    /// Starts a frame: swaps in the meshes that have arrived, and stages and submits more. It never waits. Call it
    /// in frames that draw nothing too, so that uploads go on.
    ///
    /// # Errors
    /// If the device is lost or memory runs out.
    ///
    /// # Safety
    /// All the commands that the pass has recorded so far have been submitted to `graphics`, in the order of their
    /// recording. Those that it recorded [`frames_in_flight`](PassOptions::frames_in_flight) frames before this one have finished.
    pub unsafe fn begin_frame(
        &mut self,
        graphics: &mut Queue,
        allocator: &mut Allocator,
    ) -> Result<(), RenderError> {
        let _span = trace_span!("stream meshes").entered();
        self.frames += 1;
        self.listings.begin_frame();
        self.step(allocator, |pass| {
            pass.stream(graphics)?;
            trace_span!("copy the scene's changes").in_scope(|| {
                pass.stage
                    .begin_frame(&mut pass.streamer.scene, &pass.uploads)
            })
        })
    }

    /// Runs a step that may allocate, unless an earlier one failed.
    fn step<T>(
        &mut self,
        allocator: &mut Allocator,
        step: impl FnOnce(&mut Self) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        self.fuse.start()?;
        let result = Rc::clone(&self.device).lend(allocator, || step(self));
        self.fuse.finish(result)
    }

    /// Waits for both queues, and frees everything. No command buffer that the pass has recorded into may be
    /// submitted afterwards.
    ///
    /// # Errors
    /// If the device is lost or memory runs out. Everything is freed all the same.
    pub fn shutdown(
        mut self,
        graphics: &mut Queue,
        allocator: &mut Allocator,
    ) -> Result<(), RenderError> {
        let result = self.finish(graphics, allocator);
        Rc::clone(&self.device).lend(allocator, || drop(self));
        result
    }

    /// Waits for both queues. The pass can then only be dropped.
    pub(crate) fn finish(
        &mut self,
        graphics: &mut Queue,
        allocator: &mut Allocator,
    ) -> Result<(), RenderError> {
        self.is_finished = true;
        self.device
            .lend(allocator, || self.uploads.shutdown(graphics))
    }
}

impl Drop for VoxelPass {
    fn drop(&mut self) {
        if !self.is_finished {
            self.device.is_abandoned.set(true);
        }
    }
}

impl fmt::Debug for VoxelPass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("VoxelPass")
            .field("device", &self.device.name)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
