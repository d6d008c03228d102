//! Holds the view to `--gpu-mib` and `--ram-mib`, and tells the user what that costs.

use anyhow::{Result, anyhow};

use super::Gauges;
use crate::governor::{Governor, NothingLeft, Pressure};
use crate::output;
use crate::sight::{Loss, Sight};

/// The share of the megabuffer that a view may settle at. A swap holds its old and its new meshes
/// at once, and the rest is for that.
const MEGABUFFER_SHARE: f64 = 0.7;

/// A view counts as settled while no more than one chunk in this many is missing, so that a camera
/// on the move can be.
const STRAGGLERS: usize = 50;

pub(crate) struct Caps {
    governor: Governor,
    /// The bytes of RAM that a view may settle at.
    pub(crate) ram_allowance: Option<u64>,
    /// The greatest loss that the user has been told of.
    told: Option<Loss>,
    has_too_many_chunks: bool,
}

impl Caps {
    pub(super) fn new(ram_allowance: Option<u64>) -> Self {
        Self {
            governor: Governor::default(),
            ram_allowance,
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
    fn pressure(&self, gauges: &Gauges) -> (Pressure, &'static str) {
        let Gauges {
            world, renderer, ..
        } = gauges;
        let allowance = renderer.max_megabuffer_bytes as f64 * MEGABUFFER_SHARE;
        let gpu = renderer.wanted_megabuffer_bytes as f64 / allowance;
        let ram =
            (self.ram_allowance).map_or(0.0, |bytes| gauges.ram_bytes() as f64 / bytes as f64);
        let is_gpu = renderer.at_cap || gpu >= ram;
        let pressure = Pressure {
            load: gpu.max(ram),
            is_stuck: renderer.at_cap,
            is_settled: world.is_planned && world.missing <= world.in_view / STRAGGLERS,
        };
        (pressure, if is_gpu { "--gpu-mib" } else { "--ram-mib" })
    }
}
