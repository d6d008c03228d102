//! A world joined to a renderer: the frame that every graphical command runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use voxweir_mesh::{GreedyMesher, MeshChange};
use voxweir_render::{
    Backdrop, Camera, FrameReport, RenderError, Renderer, RendererOptions, UploadChoice,
    Validation, View,
};
use voxweir_voxel::{BlockId, ChunkKey, Extent};
use voxweir_world::{Budget, EditError, StreamError, World};

use crate::cli::{self, GraphicsOptions, Upload};
use crate::distances::{DeviceDefaults, Distances};
use crate::editing::Editor;
use crate::governor::Governor;
use crate::simulation::{Link, Scene, SimulationThread, Simulator, run_in_lockstep};
use crate::source::{Opened, Source};
use crate::{memory, output};

/// The main thread's time in a frame for handing edits to the world, and for the world's own work.
const EDIT_TIME: Duration = Duration::from_micros(500);
const WORLD_TIME: Duration = Duration::from_millis(3);

/// Each may cost a chunk's copy and several meshes.
const IMPACTS_A_FRAME: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Drawing {
    Rasterise,
    /// Everything but rasterising.
    Skip,
}

/// What happened in one frame.
pub(crate) struct Frame {
    pub(crate) report: FrameReport,
    /// Why an edit was not made.
    pub(crate) rejection: Option<EditError>,
    /// Failures of storage, which are logged and do not end the run.
    pub(crate) storage_errors: Vec<StreamError>,
    /// The chunks whose edited meshes went to the renderer.
    pub(crate) edited_chunks: Vec<ChunkKey>,
}

pub(crate) struct Stream {
    pub(crate) world: World<Source, GreedyMesher>,
    pub(crate) renderer: Renderer,
    pub(crate) starting_camera: Camera,
    pub(crate) editor: Editor,
    /// Whether the world has been offered any edit.
    pub(crate) has_edits: bool,
    /// This end of the simulation, if there is one.
    pub(crate) bodies: Option<Link>,
    simulation: Option<SimulationThread>,
    extent: Extent,
    governor: Governor,
    /// The last failure of storage that was logged. Autosaves would repeat it every few seconds.
    last_warning: String,
    background: Option<[u8; 3]>,
    validation_messages: Arc<AtomicUsize>,
    started: Instant,
    pub(crate) time_to_full_view: Option<Duration>,
}

impl Stream {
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
        let (view, detail) = (graphics.view_distance, graphics.detail_distance);
        let distances = match (&opened.source, extent) {
            (Source::Heightmap(_), Extent::Bounded(bounds)) => {
                Distances::for_landscape(view, detail, bounds, defaults)?
            }
            _ => Distances::choose(view, detail, extent, defaults)?,
        };
        Ok(Self {
            governor: Governor::new(distances, extent, memory::chunk_allowance(world)),
            starting_camera: graphics
                .camera
                .unwrap_or_else(|| opened.source.starting_camera(extent, size)),
            world: opened.into_world(memory::world_options(world))?,
            renderer,
            editor: Editor::new(),
            has_edits: false,
            bodies: None,
            simulation: None,
            extent,
            last_warning: String::new(),
            background: graphics.background,
            validation_messages,
            started: Instant::now(),
            time_to_full_view: None,
        })
    }

    /// Drops bodies, which then run on a thread of their own. Call this once at most.
    pub(crate) fn start_simulation(&mut self, count: u32) -> Result<()> {
        let (simulator, link) = self.drop_bodies(count);
        self.simulation = Some(SimulationThread::start(simulator)?);
        self.bodies = Some(link);
        Ok(())
    }

    /// Drops bodies before the first frame, and leaves them where they are after so many steps.
    pub(crate) fn pose_bodies(&mut self, count: u32, steps: u32) -> Result<()> {
        let (mut simulator, mut link) = self.drop_bodies(count);
        let ends = (&mut simulator, &mut link);
        run_in_lockstep(ends, &mut self.world, &mut self.editor, steps)?;
        self.bodies = Some(link);
        Ok(())
    }

    fn drop_bodies(&mut self, count: u32) -> (Simulator, Link) {
        let blocks = self.world.blocks();
        let scene = Scene::new(count, self.extent, self.starting_camera, blocks);
        Simulator::new(scene, &mut self.world, &self.editor)
    }

    /// Runs one frame. `seconds` is the time that animates the water.
    pub(crate) fn frame(
        &mut self,
        camera: Camera,
        seconds: f64,
        drawing: Drawing,
    ) -> Result<Frame> {
        self.has_edits |= !self.editor.is_empty();
        let rejection = self
            .editor
            .flush(&mut self.world, EDIT_TIME)
            .err()
            .map(|it| it.reason);
        self.editor.flush_impacts(&mut self.world, IMPACTS_A_FRAME);

        let viewer = self.governor.distances.viewer(camera.position)?;
        let budget = Budget::new(WORLD_TIME, self.renderer.upload_room());
        let mut edited_chunks = Vec::new();
        for group in self.world.update(&[viewer], budget) {
            if group.is_urgent() {
                edited_chunks.extend(group.iter().map(MeshChange::key));
            }
            self.renderer.enqueue(group);
        }
        let storage_errors = self.take_storage_errors()?;
        self.exchange_with_simulation()?;

        self.renderer.set_blocks(self.world.blocks());
        let view = self.view(camera, seconds);
        let report = match drawing {
            Drawing::Rasterise => self.renderer.draw(&view)?,
            Drawing::Skip => self.renderer.frame_without_drawing(&view)?,
        };
        for mesh in self.renderer.drain_spent_meshes() {
            self.world.recycle(mesh);
        }

        self.governor
            .fit(camera.position, &self.world.stats(), &self.renderer.stats())?;
        if self.time_to_full_view.is_none() && self.is_complete() {
            self.time_to_full_view = Some(self.started.elapsed());
        }
        Ok(Frame {
            report,
            rejection,
            storage_errors,
            edited_chunks,
        })
    }

    fn exchange_with_simulation(&mut self) -> Result<()> {
        if let Some(link) = &mut self.bodies {
            link.commit(&mut self.world);
            if let Some(boxes) = link.pull_boxes() {
                self.renderer.set_boxes(boxes);
            }
        }
        self.simulation.iter().try_for_each(SimulationThread::check)
    }

    /// Any other failure is a bug in the generator or the mesher, and ends the run.
    fn take_storage_errors(&mut self) -> Result<Vec<StreamError>> {
        let errors: Vec<_> = std::iter::from_fn(|| self.world.pop_error()).collect();
        for error in &errors {
            let warning = match error {
                StreamError::Write(_, cause) => format!("the edits are not saved yet: {cause}"),
                StreamError::Read(..) | StreamError::Move(_) => error.to_string(),
                _ => return Err(error.clone().into()),
            };
            if warning != self.last_warning {
                output::log(format_args!("warning: {warning}"));
                self.last_warning = warning;
            }
        }
        Ok(errors)
    }

    pub(crate) fn view(&self, camera: Camera, seconds: f64) -> View {
        let fog_distance = self
            .governor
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

    pub(crate) fn is_degraded(&self) -> bool {
        self.governor.is_degraded
    }

    /// Whether every edit so far is in storage.
    pub(crate) fn is_saved(&self) -> bool {
        let world = self.world.stats();
        self.editor.is_empty() && world.pending + world.unsaved == 0
    }

    /// Blocks until every edit that the world will take is in storage.
    pub(crate) fn flush(&mut self) -> Result<()> {
        loop {
            self.has_edits |= !self.editor.is_empty();
            if let Err(rejection) = self.editor.flush(&mut self.world, EDIT_TIME) {
                output::log(format_args!("warning: {}", rejection.reason));
            }
            self.world.flush()?;
            if self.editor.is_empty() {
                return Ok(());
            }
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

    pub(crate) fn shutdown(mut self) -> Result<()> {
        self.flush()?;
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
