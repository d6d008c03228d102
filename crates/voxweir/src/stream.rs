//! A world joined to a renderer: the frame that every graphical command runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use voxweir_mesh::GreedyMesher;
use voxweir_render::{
    Backdrop, Camera, FrameReport, RenderError, Renderer, RendererOptions, UploadChoice,
    Validation, View,
};
use voxweir_voxel::{BlockId, Extent};
use voxweir_world::{Budget, World};

use crate::cli::{self, GraphicsOptions, Upload};
use crate::distances::{DeviceDefaults, Distances};
use crate::source::{self, Access, Opened, Source};
use crate::{memory, output};

/// The main thread's time for the world, in a frame.
const WORLD_TIME: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Drawing {
    Rasterise,
    /// Everything but rasterising.
    Skip,
}

pub(crate) struct Stream {
    pub(crate) world: World<Source, GreedyMesher>,
    pub(crate) renderer: Renderer,
    pub(crate) starting_camera: Camera,
    extent: Extent,
    distances: Distances,
    background: Option<[u8; 3]>,
    validation_messages: Arc<AtomicUsize>,
    started: Instant,
    pub(crate) time_to_full_view: Option<Duration>,
    pub(crate) is_degraded: bool,
}

impl Stream {
    /// Opens the world first, so that a bad file is reported whether or not there is a device.
    pub(crate) fn headless(world: &cli::WorldOptions, graphics: &GraphicsOptions) -> Result<Self> {
        let opened = source::open(world, Access::Read)?;
        Self::new(opened, world, graphics, Renderer::headless)
    }

    pub(crate) fn new(
        mut opened: Opened,
        world: &cli::WorldOptions,
        graphics: &GraphicsOptions,
        make_renderer: impl FnOnce(RendererOptions) -> Result<Renderer, RenderError>,
    ) -> Result<Self> {
        let validation_messages = Arc::default();
        let mut renderer =
            make_renderer(renderer_options(graphics, Arc::clone(&validation_messages)))?;
        let defaults = DeviceDefaults::for_device(renderer.is_software());
        let size = graphics.size.unwrap_or(defaults.size);
        renderer.resize(size)?;

        let extent = opened.extent();
        Ok(Self {
            distances: Distances::choose(
                graphics.view_distance,
                graphics.detail_distance,
                extent,
                defaults,
            )?,
            starting_camera: graphics
                .camera
                .unwrap_or_else(|| opened.source.starting_camera(extent, size)),
            world: opened.into_world(memory::world_options(world))?,
            renderer,
            extent,
            background: graphics.background,
            validation_messages,
            started: Instant::now(),
            time_to_full_view: None,
            is_degraded: false,
        })
    }

    /// Runs one frame. `seconds` is the time that animates the water.
    pub(crate) fn frame(
        &mut self,
        camera: Camera,
        seconds: f64,
        drawing: Drawing,
    ) -> Result<FrameReport> {
        let viewer = self.distances.viewer(camera.position)?;
        let budget = Budget::new(WORLD_TIME, self.renderer.upload_room());
        for group in self.world.update(&[viewer], budget) {
            self.renderer.enqueue(group);
        }
        if let Some(error) = self.world.pop_error() {
            return Err(error.into());
        }

        self.renderer.set_blocks(self.world.blocks());
        let view = self.view(camera, seconds);
        let report = match drawing {
            Drawing::Rasterise => self.renderer.draw(&view)?,
            Drawing::Skip => self.renderer.frame_without_drawing(&view)?,
        };
        for mesh in self.renderer.drain_spent_meshes() {
            self.world.recycle(mesh);
        }

        self.fit_memory(camera)?;
        if self.time_to_full_view.is_none() && self.is_complete() {
            self.time_to_full_view = Some(self.started.elapsed());
        }
        Ok(report)
    }

    pub(crate) fn view(&self, camera: Camera, seconds: f64) -> View {
        let fog_distance = self
            .distances
            .view()
            .map(|distance| distance * self.world.stats().reach);
        let mut view = View::new(camera);
        view.backdrop = self
            .background
            .map_or(Backdrop::Sky { fog_distance }, Backdrop::Flat);
        view.seconds = seconds;
        view.eye_block = self
            .world
            .block(camera.position.map(|c| c.floor() as i32).into())
            .unwrap_or(BlockId::AIR);
        view
    }

    /// At the megabuffer's cap, draws less. Each step is given time to free its memory.
    fn fit_memory(&mut self, camera: Camera) -> Result<()> {
        let world = self.world.stats();
        if self.renderer.stats().at_cap && world.is_planned {
            let shrunk = self.distances.shrunk(camera.position, self.extent);
            self.distances = shrunk.context(
                "the chunks at the camera do not fit in the megabuffer; raise --gpu-mib",
            )?;
            self.degrade(
                "the megabuffer is full, so the view is reduced; raise --gpu-mib to see further",
            );
        } else if world.reach < 1.0 {
            self.degrade("the distances take in too many chunks, so they are reduced; lower --detail-distance");
        }
        Ok(())
    }

    fn degrade(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.is_degraded, true) {
            output::log(format_args!("warning: {reason}"));
        }
    }

    /// Whether every wanted mesh can be drawn.
    pub(crate) fn is_complete(&self) -> bool {
        self.world.stats().is_complete && self.renderer.stats().pending_groups == 0
    }

    /// The chunks that are wanted and cannot be drawn yet.
    pub(crate) fn missing(&self) -> u64 {
        self.world.stats().missing as u64 + self.renderer.stats().pending_meshes
    }

    pub(crate) fn shutdown(self) -> Result<()> {
        self.world.shutdown()?;
        self.renderer.shutdown()?;
        let messages = self.validation_messages.load(Ordering::Relaxed);
        ensure!(
            messages == 0,
            "Vulkan's validation layer reported {messages} problems, shown above; please report them"
        );
        Ok(())
    }
}

fn renderer_options(
    graphics: &GraphicsOptions,
    validation_messages: Arc<AtomicUsize>,
) -> RendererOptions {
    let mut options = RendererOptions::default();
    options.size = graphics.size.unwrap_or(DeviceDefaults::GPU.size);
    options.upload = match graphics.upload {
        Upload::Auto => UploadChoice::Auto,
        Upload::Dedicated => UploadChoice::Dedicated,
        Upload::Shared => UploadChoice::Shared,
    };
    options.staging_bytes = graphics.staging_mib << 20;
    options.megabuffer_cap_bytes = graphics.gpu_mib << 20;
    let hook = move |message: &str| {
        validation_messages.fetch_add(1, Ordering::Relaxed);
        output::log(format_args!("validation: {message}"));
    };
    // A layer that the environment loads would otherwise print among the results.
    options.validation = Some(if graphics.validate {
        Validation::require(hook)
    } else {
        Validation::listen(hook)
    });
    options
}
