//! The textures of resource packs, made on a thread of their own as a world names its blocks.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use voxweir_anvil::vanilla;
use voxweir_materials::{MaterialSet, Materials};
use voxweir_pack::{Packs, Report};
use voxweir_render::Renderer;
use voxweir_scheduler::{
    Cancelled, Context, Kind, Request, Scheduler, SchedulerOptions, Threads, Worker,
};
use voxweir_voxel::{Block, BlockRegistry};

use crate::output;
use crate::source::AppWorld;

/// While a world streams it names new blocks all the time, and a frame waits for each upload.
const PERIOD: Duration = Duration::from_secs(1);

const MOST_PROBLEMS_NAMED: usize = 20;

pub(super) struct PackTextures {
    painter: Scheduler<Painting>,
    /// How many blocks the renderer has textures for.
    painted: usize,
    is_painting: bool,
    due: Instant,
    /// The bad files that have been named.
    problems: HashSet<String>,
}

struct Painting {
    blocks: Vec<Block>,
    made: Option<Result<(Materials, Report)>>,
}

#[derive(Clone)]
struct Painter {
    packs: Packs,
    own: MaterialSet,
}

impl Worker<Painting> for Painter {
    fn run(&mut self, job: &mut Painting, _: &Context<'_>) -> Result<(), Cancelled> {
        let (mut set, tint) = (self.own.clone(), |block: &Block, _| {
            vanilla::texture_tint(block.name())
        });
        let report = self.packs.add_materials(&mut set, &job.blocks, tint);
        job.made = Some(set.bake().map(|it| (it, report)).map_err(Into::into));
        Ok(())
    }
}

impl PackTextures {
    pub(super) fn new(packs: &Packs, own: &MaterialSet) -> Result<Self> {
        let (packs, own) = (packs.clone(), own.clone());
        let painter = Painter { packs, own };
        Ok(Self {
            painter: Scheduler::new(SchedulerOptions::new(Threads::Workers(1)), || {
                painter.clone()
            })?,
            painted: 0,
            is_painting: false,
            due: Instant::now(),
            problems: HashSet::new(),
        })
    }

    pub(super) fn are_current(&self, blocks: &BlockRegistry) -> bool {
        self.painted == blocks.as_slice().len()
    }

    /// Call this in each frame.
    pub(super) fn follow(&mut self, world: &AppWorld, renderer: &mut Renderer) -> Result<()> {
        let is_due = || world.stats().is_complete || Instant::now() >= self.due;
        if !self.is_painting && !self.are_current(world.blocks()) && is_due() {
            let (blocks, made) = (world.blocks().as_slice().to_vec(), None);
            let submitted =
                (self.painter).submit(Request::new(Kind::GENERATE), Painting { blocks, made });
            self.is_painting = submitted.is_ok();
        }
        self.painter.exchange();
        let Some(finished) = self.painter.pop_finished() else {
            return Ok(());
        };
        let Painting { blocks, made } = finished.job;
        let (materials, report) =
            made.context("making the packs' textures has failed, as shown above")??;
        renderer.set_materials(&materials, world.blocks())?;
        (self.painted, self.is_painting) = (blocks.len(), false);
        self.due = Instant::now() + PERIOD;
        for problem in report.problems() {
            if self.problems.len() < MOST_PROBLEMS_NAMED
                && self.problems.insert(problem.to_string())
            {
                output::log(format_args!("warning: {problem}"));
            }
        }
        Ok(())
    }
}
