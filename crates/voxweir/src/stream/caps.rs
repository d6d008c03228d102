//! Holds the view to `--gpu-mib` and `--ram-mib`, and tells the user what that costs.

use anyhow::{Result, anyhow};
use voxweir_render::Renderer;
use voxweir_runtime::{Cap, Loss, MemoryGovernor, RamCap, Sight};
use voxweir_world::WorldStats;

use crate::output;

pub(crate) struct Caps {
    pub(super) governor: MemoryGovernor,
    /// The greatest loss that the user has been told of.
    told: Option<Loss>,
    has_too_many_chunks: bool,
}

impl Caps {
    pub(super) fn new(ram_cap: Option<RamCap>) -> Self {
        Self {
            governor: MemoryGovernor::new(ram_cap),
            told: None,
            has_too_many_chunks: false,
        }
    }

    pub(super) fn limit(&self) -> Sight {
        self.governor.limit()
    }

    /// What the view is losing now.
    pub(crate) fn loss(&self) -> Option<Loss> {
        self.governor.loss()
    }

    /// The bytes of RAM that a view may settle at.
    pub(crate) fn ram_allowance(&self) -> Option<u64> {
        self.governor.ram_cap().map(RamCap::view_allowance)
    }

    /// Whether a cap has ever reduced the view.
    pub(crate) fn has_degraded(&self) -> bool {
        self.told.is_some() || self.has_too_many_chunks
    }

    /// Returns a warning, once for each kind of loss. It has been logged.
    pub(super) fn follow(
        &mut self,
        world: &WorldStats,
        renderer: &Renderer,
        in_use: Sight,
    ) -> Result<Option<String>> {
        let reduction = (self.governor.follow(world, renderer, in_use))
            .map_err(|error| anyhow!("{error}; raise {}", flag(error.cap)))?;
        let warning = if let Some(new) = reduction.filter(|it| Some(it.loss) > self.told) {
            self.told = Some(new.loss);
            let (loss, flag) = (new.loss, flag(new.cap));
            format!("the view does not fit in memory, so {loss}; raise {flag}")
        } else if world.reach < 1.0 && !self.has_too_many_chunks {
            self.has_too_many_chunks = true;
            "the distances take in too many chunks, so they are reduced; lower --detail-distance"
                .to_owned()
        } else {
            return Ok(None);
        };
        output::log(format_args!("warning: {warning}"));
        Ok(Some(warning))
    }
}

fn flag(cap: Cap) -> &'static str {
    match cap {
        Cap::Device => "--gpu-mib",
        Cap::Ram => "--ram-mib",
    }
}
