//! Holds the view to `--gpu-mib` and `--ram-mib`, and tells the user what that costs.

use anyhow::{Result, anyhow};

use super::Gauges;
use crate::governor::{Governor, NothingLeft, Pressure};
use crate::output;
use crate::sight::{Loss, Sight};

/// The share of the megabuffer that a view may settle at. A swap holds its old and its new meshes
/// at once, and the rest is for that.
const MEGABUFFER_SHARE: f64 = 0.7;

/// A view that fits counts as settled while no more than one chunk in this many is missing, so that
/// it can grow under a moving camera. One that does not fit may be waiting for just those chunks.
const STRAGGLERS: usize = 50;

/// A step is taken to cost this many meshes for each chunk in view.
const MESHES_A_STEP: f64 = 0.5;
/// Or this many frames, while so much waits at the cap that the renderer takes no more meshes.
const BLOCKED_FRAMES_A_STEP: f64 = 120.0;

pub(crate) struct Caps {
    governor: Governor,
    /// The bytes of RAM that a view may settle at.
    pub(crate) ram_allowance: Option<u64>,
    /// The greatest loss that the user has been told of.
    told: Option<Loss>,
    has_too_many_chunks: bool,
    meshed_so_far: u64,
}

impl Caps {
    pub(super) fn new(ram_allowance: Option<u64>) -> Self {
        Self {
            governor: Governor::default(),
            ram_allowance,
            told: None,
            has_too_many_chunks: false,
            meshed_so_far: 0,
        }
    }

    pub(super) fn limit(&self) -> Sight {
        self.governor.limit()
    }

    /// What the view is losing now.
    pub(crate) fn loss(&self) -> Option<Loss> {
        self.governor.loss()
    }

    /// Whether a cap has ever reduced the view.
    pub(crate) fn has_degraded(&self) -> bool {
        self.told.is_some() || self.has_too_many_chunks
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.governor.is_at_rest()
    }

    pub(super) fn note_new_distances(&mut self) {
        self.governor.forget_failures();
    }

    /// Returns a warning, once for each kind of loss. It has been logged.
    pub(super) fn follow(&mut self, gauges: &Gauges, allowed: Sight) -> Result<Option<String>> {
        let (pressure, flag) = self.pressure(gauges);
        let loss = self
            .governor
            .follow(pressure, allowed)
            .map_err(|NothingLeft| {
                anyhow!("the chunks at the camera do not fit in memory; raise {flag}")
            })?;
        let warning = if let Some(new) = loss.filter(|_| loss > self.told) {
            self.told = loss;
            format!("the view does not fit in memory, so {new}; raise {flag}")
        } else if gauges.world.reach < 1.0 && !self.has_too_many_chunks {
            self.has_too_many_chunks = true;
            "the distances take in too many chunks, so they are reduced; lower --detail-distance"
                .to_owned()
        } else {
            return Ok(None);
        };
        output::log(format_args!("warning: {warning}"));
        Ok(Some(warning))
    }

    /// With the flag of the tighter cap.
    fn pressure(&mut self, gauges: &Gauges) -> (Pressure, &'static str) {
        let Gauges {
            world, renderer, ..
        } = gauges;
        let allowance = renderer.max_megabuffer_bytes as f64 * MEGABUFFER_SHARE;
        let gpu = renderer.wanted_megabuffer_bytes as f64 / allowance;
        let ram =
            (self.ram_allowance).map_or(0.0, |bytes| gauges.ram_bytes() as f64 / bytes as f64);
        let is_gpu = renderer.is_at_cap || gpu >= ram;
        let load = gpu.max(ram);
        let fits = load <= 1.0 && !renderer.is_at_cap;
        let stragglers = if fits { world.in_view / STRAGGLERS } else { 0 };
        let meshed = world.meshed - std::mem::replace(&mut self.meshed_so_far, world.meshed);
        let is_blocked = renderer.is_at_cap && gauges.upload_room == 0;
        let pressure = Pressure {
            load,
            is_stuck: renderer.is_at_cap,
            is_settled: world.is_planned && world.missing <= stragglers,
            progress: meshed as f64 / (MESHES_A_STEP * world.in_view.max(1) as f64)
                + f64::from(is_blocked) / BLOCKED_FRAMES_A_STEP,
        };
        (pressure, if is_gpu { "--gpu-mib" } else { "--ram-mib" })
    }
}
