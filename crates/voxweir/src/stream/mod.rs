//! A world joined to a renderer: the frame that every graphical command runs.

mod bodies;
mod caps;
mod company;
mod gauges;
mod options;
mod pack_textures;
mod shot;
mod stopwatch;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tracing::trace_span;
use voxweir_materials::MaterialSet;
use voxweir_mesh::{GreedyMesher, QuadMesh, SwapGroup};
use voxweir_render::{Camera, FrameReport, RenderError, Renderer, RendererOptions};
use voxweir_runtime::{EditQueue, Frame, MeshSink, Opened, Sight, Source, gaze_of};
use voxweir_voxel::{ChunkKey, Extent};
use voxweir_world::{EditError, StreamError};

use self::caps::Caps;
use self::company::Company;
pub(crate) use self::gauges::Gauges;
use self::options::{MessageCount, renderer_options};
use self::pack_textures::PackTextures;
pub(crate) use self::shot::Drawing;
use self::shot::{Look, Shot};
pub(crate) use self::stopwatch::Stopwatch;
use crate::cli::{self, GraphicsOptions};
use crate::damage::DamageLog;
use crate::distances::{self, DeviceDefaults, Distances};
use crate::rescue::Origin;
use crate::simulation::{Impacts, Limits, Link, SimulationThread};
use crate::source::{self, AppWorld};
use crate::tint::Tint;
use crate::{looks, memory, output, profiling};

/// The main thread's time in a frame for handing edits to the world, and for the world's own work.
const EDIT_TIME: Duration = Duration::from_micros(500);
const WORLD_TIME: Duration = Duration::from_millis(3);

/// Each may cost a chunk's copy and several meshes.
const IMPACTS_A_FRAME: usize = 16;

/// What happened in one frame.
pub(crate) struct FrameOutcome {
    pub(crate) report: FrameReport,
    /// Why an edit was not made.
    pub(crate) rejection: Option<EditError>,
    /// Failures of storage, which are logged and do not end the run.
    pub(crate) storage_errors: Vec<StreamError>,
    /// What a memory cap has just cost the view, or news of the server. It has been logged.
    pub(crate) warning: Option<String>,
}

pub(crate) struct Stream {
    pub(crate) world: AppWorld,
    pub(crate) origin: Origin,
    /// If the world is on a server, edits go to this in place of `editor`.
    pub(crate) company: Option<Company>,
    pub(crate) renderer: Renderer,
    /// The blocks that can be built with, beside the world's own.
    pub(crate) offered: MaterialSet,
    pack_textures: Option<PackTextures>,
    pub(crate) damage: DamageLog,
    pub(crate) starting_camera: Camera,
    /// What that is when no camera is given or remembered.
    pub(crate) default_camera: Camera,
    pub(crate) editor: EditQueue,
    pub(crate) impacts: Impacts,
    /// An edited chunk to watch for. It is cleared when its new mesh goes to the renderer.
    pub(crate) awaited_edit: Option<ChunkKey>,
    /// This end of the simulation, if there is one.
    pub(crate) bodies: Option<Link>,
    simulation: Option<SimulationThread>,
    extent: Extent,
    /// The extent less any outlying edits.
    main_part: Extent,
    distances: Distances,
    pub(crate) caps: Caps,
    pub(crate) tint: Tint,
    simulation_limits: Limits,
    /// The last failure of storage that was logged. Autosaves would repeat it every few seconds.
    last_warning: String,
    look: Look,
    is_lit: bool,
    validation_messages: MessageCount,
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
        let offered = looks::for_world(opened.blocks_mut(), graphics.blocks.as_deref())?;
        let validation_messages = MessageCount::new();
        let mut renderer = make_renderer(renderer_options(graphics, validation_messages.clone()))?;
        for failure in renderer.devices_passed_over() {
            let name = renderer.device_name();
            output::log(format_args!("warning: {failure}; using {name}"));
        }
        let defaults = DeviceDefaults::for_device(renderer.is_software());
        let size = graphics.size.unwrap_or(defaults.size);
        renderer.resize(size)?;
        let defaults = defaults.at_size(size);
        if !graphics.no_textures {
            renderer.set_materials(&offered.bake()?, opened.blocks())?;
        }

        let packs = opened.packs().filter(|_| !graphics.no_textures);
        let pack_textures = packs
            .map(|packs| PackTextures::new(packs, &offered))
            .transpose()?;

        let [extent, main_part] = source::extents(&mut opened);
        let (view, detail) = (graphics.view_distance, graphics.detail_distance);
        let is_vox = opened.is_scene();
        let distances = match (opened.source().generator(), extent) {
            (Source::Heightmap(_) | Source::Remote(_), Extent::Bounded(bounds)) if !is_vox => {
                Distances::for_landscape(view, detail, bounds, defaults)
            }
            _ => Distances::choose(view, detail, extent, defaults),
        };
        let default_camera = source::starting_camera(&opened, main_part, size);
        let starting_camera = graphics.camera.unwrap_or(default_camera);

        let base = opened.base().clone();
        let has_sky = base.arrival().is_none_or(|it| it.has_sky);
        let company = opened
            .take_remote()
            .map(|remote| Company::new(remote, &mut renderer))
            .transpose()?;
        let mut impacts = Impacts::new();
        impacts.are_dropped = company.is_some();
        let (streamed, save) =
            opened.into_world_and_save(GreedyMesher::new(), memory::world_options(world))?;
        let mut stream = Self {
            distances,
            caps: Caps::new(memory::ram_cap(world)),
            tint: graphics.tint,
            simulation_limits: memory::simulation_limits(world),
            starting_camera,
            default_camera,
            world: streamed,
            pack_textures,
            damage: DamageLog::of(&base),
            origin: Origin::new(base, save),
            renderer,
            offered,
            editor: EditQueue::default(),
            company,
            impacts,
            awaited_edit: None,
            bodies: None,
            simulation: None,
            extent,
            main_part,
            last_warning: String::new(),
            look: Look::new(graphics, is_vox, has_sky),
            is_lit: !graphics.no_light,
            validation_messages,
            started: Instant::now(),
            time_to_full_view: None,
        };
        // The renderer makes its pipelines now, rather than in the first frame.
        stream.draw(starting_camera, 0.0, Drawing::Skip, || {})?;
        stream.started = Instant::now();
        Ok(stream)
    }

    /// Runs one frame. `seconds` is the time that animates the water and the textures.
    pub(crate) fn frame(
        &mut self,
        camera: Camera,
        seconds: f64,
        drawing: Drawing<'_>,
    ) -> Result<FrameOutcome> {
        self.frame_with(camera, seconds, drawing, || {})
    }

    /// As [`frame`](Self::frame), with a call just before a picture goes to the window.
    pub(crate) fn frame_with(
        &mut self,
        camera: Camera,
        seconds: f64,
        drawing: Drawing<'_>,
        before_present: impl FnOnce(),
    ) -> Result<FrameOutcome> {
        let span = trace_span!("frame").entered();
        let rejection = trace_span!("flush edits").in_scope(|| self.flush_edits());
        let detail_distance = self.sight_in_use(camera).detail_distance;
        let follow = |it: &mut Company| {
            it.follow(&mut self.world, &mut self.renderer, camera, detail_distance)
        };
        let news = self.company.as_mut().map(follow).transpose()?.flatten();
        let shot = self.shot(camera, seconds);
        let viewer = self.distances.viewer(camera.position, self.caps.limit())?;
        let viewer = viewer.with_gaze(gaze_of(camera, self.renderer.size()));
        let viewers = [viewer.with_light(viewer.is_lit() && self.is_lit)];
        let mut watch_for_edit = |group: &SwapGroup<QuadMesh>| {
            self.awaited_edit.take_if(|key| {
                group.is_urgent() && group.iter().any(|change| change.key() == *key)
            });
        };
        let frame = (Frame::new(&viewers).with_time(WORLD_TIME)).with_watcher(&mut watch_for_edit);
        let report = frame.run(&mut self.world, &mut self.renderer, |world, renderer| {
            if let Some(link) = &mut self.bodies {
                let _span = trace_span!("trade with the simulation").entered();
                link.commit(world);
                if let Some(boxes) = link.pull_boxes() {
                    renderer.set_boxes(boxes);
                }
            }
            trace_span!("render").in_scope(|| shot.draw(world, renderer, drawing, before_present))
        })?;
        let storage_errors = self.take_storage_errors()?;
        self.damage.follow();
        if let Some(textures) = &mut self.pack_textures {
            textures.follow(&self.world, &mut self.renderer)?;
        }
        (self.simulation.iter()).try_for_each(SimulationThread::check)?;

        let in_use = self.sight_in_use(camera);
        let warning = (self.caps).follow(&self.world.stats(), &self.renderer, in_use)?;
        if self.time_to_full_view.is_none() && self.is_complete() {
            self.time_to_full_view = Some(self.started.elapsed());
        }
        drop(span);
        profiling::end_frame();
        Ok(FrameOutcome {
            report,
            rejection,
            storage_errors,
            warning: warning.or(news),
        })
    }

    fn flush_edits(&mut self) -> Option<EditError> {
        let flushed = self.editor.flush(&mut self.world, EDIT_TIME);
        self.impacts.flush(&mut self.world, IMPACTS_A_FRAME);
        flushed.err().map(|rejection| rejection.reason)
    }

    /// Draws the world as the last frame left it.
    pub(crate) fn draw(
        &mut self,
        camera: Camera,
        seconds: f64,
        drawing: Drawing<'_>,
        before_present: impl FnOnce(),
    ) -> Result<FrameReport> {
        self.renderer.set_blocks(self.world.blocks());
        let shot = self.shot(camera, seconds);
        shot.draw(&self.world, &mut self.renderer, drawing, before_present)
    }

    /// Any other failure is a bug in the generator or the mesher, and ends the run.
    fn take_storage_errors(&mut self) -> Result<Vec<StreamError>> {
        let errors: Vec<_> = std::iter::from_fn(|| self.world.pop_error()).collect();
        for error in &errors {
            let warning = match error {
                StreamError::Write { cause, .. } => format!("the edits are not saved yet: {cause}"),
                StreamError::Read { .. } => format!("{error}; run `voxweir verify`"),
                StreamError::Move { .. }
                | StreamError::WriteWorldData { .. }
                | StreamError::Undo { .. } => error.to_string(),
                StreamError::Generate { .. } if self.company.is_some() => error.to_string(),
                StreamError::Generate { cause, .. } if self.origin.is_read_in_place() => {
                    cause.clone()
                }
                _ => return Err(error.clone().into()),
            };
            if warning != self.last_warning {
                output::log(format_args!("warning: {warning}"));
                self.last_warning = warning;
            }
        }
        Ok(errors)
    }

    fn shot(&self, camera: Camera, seconds: f64) -> Shot {
        let sight = self.distances.at(camera.position).within(self.caps.limit());
        Shot {
            camera,
            seconds,
            view_distance: self.distances.view(self.caps.limit()),
            detail_distance: Some(sight.detail_distance).filter(|&it| it < sight.view_distance),
            shadow_distance: matches!(self.extent, Extent::Bounded(_))
                .then(|| self.sight_in_use(camera).view_distance),
            look: self.look,
            tint: self.tint,
        }
    }

    /// What is asked for, as far as it fits in memory and reaches any of the world.
    pub(crate) fn sight_in_use(&self, camera: Camera) -> Sight {
        let allowed = self.distances.at(camera.position).within(self.caps.limit());
        distances::in_use(allowed, camera.position, self.extent)
    }

    /// Asks for other distances, and returns them. `change` is given the present ones, and how far they reach.
    pub(crate) fn change_distances(
        &mut self,
        camera: Camera,
        change: impl FnOnce(Distances, Sight) -> Distances,
    ) -> Sight {
        let wanted = self.distances.at(camera.position);
        let in_use = distances::in_use(wanted, camera.position, self.extent);
        self.distances = change(self.distances, in_use);
        self.caps.governor.forget_failures();
        self.distances.at(camera.position)
    }

    /// Whether every edit so far is in storage.
    pub(crate) fn is_saved(&self) -> bool {
        let world = self.world.stats();
        self.editor.is_empty() && world.pending + world.unsaved == 0
    }

    /// Gives the world some of the edits that wait, outside a frame.
    pub(crate) fn offer_edits(&mut self) {
        if let Err(rejection) = self.editor.flush(&mut self.world, EDIT_TIME) {
            output::log(format_args!("warning: {}", rejection.reason));
        }
    }

    /// Whether every wanted mesh can be drawn, and no cap is about to change what is wanted.
    pub(crate) fn is_complete(&self) -> bool {
        self.world.stats().is_complete
            && self.renderer.stats().pending_groups == 0
            && self.caps.governor.is_at_rest()
            && self.company.iter().all(|it| it.client().is_current())
            && (self.pack_textures.iter()).all(|it| it.are_current(self.world.blocks()))
    }

    pub(crate) fn gauges(&self) -> Gauges {
        Gauges {
            world: self.world.stats(),
            depths: self.world.scheduler_stats(),
            renderer: self.renderer.stats(),
            meshes: self.renderer.memory(),
        }
    }

    /// The camera, in the form that `--camera` takes, and how far streaming has got.
    pub(crate) fn describe(&self, camera: Camera) -> String {
        let ([x, y, z], yaw, pitch) = (camera.position, camera.yaw, camera.pitch);
        let view = match (self.is_complete(), self.gauges().missing()) {
            (false, 0) => "updating".to_owned(),
            (false, missing) => format!("loading {missing} chunks"),
            (true, _) if self.caps.loss().is_some() => "view reduced by a memory cap".to_owned(),
            (true, _) => "view complete".to_owned(),
        };
        format!("{x:.0},{y:.0},{z:.0},{yaw:.0},{pitch:.0} | {view}")
    }

    /// Edits that the world has not accepted yet are dropped.
    pub(crate) fn shutdown(self) -> Result<()> {
        self.world.shutdown()?;
        self.damage.warn_of_total();
        drop(self.origin);
        self.renderer.shutdown()?;
        let messages = self.validation_messages.get();
        ensure!(
            messages == 0,
            "Vulkan's validation layer reported {messages} problems, shown above; please report them"
        );
        Ok(())
    }
}
