//! What `render` and `fly` say about a run. The field names are the JSON keys.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use voxweir_render::{Camera, FrameReport};
use voxweir_runtime::Sight;

use crate::digger::Edits;
use crate::memory::{self, mib};
use crate::output;
use crate::stream::Stream;
use crate::timing::{FrameTimes, Percentiles};
use crate::why::Why;

#[derive(Serialize)]
pub(crate) struct Report {
    device: String,
    upload: String,
    main_cpu_ms: Percentiles,
    main_wall_ms: Percentiles,
    frame_interval_ms: Percentiles,
    chunks: Chunks,
    degraded: bool,
    #[serde(flatten)]
    sight: Sight,
    quads: u64,
    faces: u64,
    pub(crate) drawn_quads: u64,
    upload_bytes: u64,
    gpu_mib: f64,
    peak_rss_mib: Option<f64>,
    seconds_to_full_view: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) edits: Option<Edits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) why: Option<Why>,
}

#[derive(Serialize)]
struct Chunks {
    generated: u64,
    meshed: u64,
    uploaded: u64,
    resident: usize,
    missing: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    damaged: Option<u64>,
}

impl Report {
    pub(crate) fn new(
        stream: &Stream,
        camera: Camera,
        last_frame: FrameReport,
        times: FrameTimes,
    ) -> Self {
        let (world, renderer) = (stream.world.stats(), stream.renderer.stats());
        Self {
            device: stream.renderer.device_name().to_owned(),
            upload: stream.renderer.upload_mode().to_string(),
            main_cpu_ms: times.cpu.percentiles(),
            main_wall_ms: times.wall.percentiles(),
            frame_interval_ms: times.interval.percentiles(),
            chunks: Chunks {
                generated: world.generated,
                meshed: world.meshed,
                uploaded: renderer.uploaded_meshes,
                resident: world.resident,
                missing: stream.gauges().missing(),
                damaged: stream.damage.count(),
            },
            degraded: stream.caps.has_degraded(),
            sight: stream.sight_in_use(camera),
            quads: renderer.resident_quads,
            faces: renderer.resident_faces,
            drawn_quads: last_frame.visible_quads,
            upload_bytes: renderer.uploaded_bytes,
            gpu_mib: mib(renderer.peak_megabuffer_bytes),
            peak_rss_mib: memory::peak_process_bytes().map(mib),
            edits: None,
            why: None,
            seconds_to_full_view: stream.time_to_full_view.map(|time| time.as_secs_f64()),
        }
    }

    pub(crate) fn print(&self, as_json: bool) -> Result<()> {
        if as_json {
            output::print(serde_json::to_string_pretty(self)?)
        } else {
            output::print(self)
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "device          {}, {} transfer queue",
            self.device, self.upload
        )?;
        for (name, Percentiles { p50, p99, max }) in [
            ("main CPU", self.main_cpu_ms),
            ("main wall", self.main_wall_ms),
            ("frame interval", self.frame_interval_ms),
        ] {
            writeln!(
                out,
                "{name:<16}p50 {p50:.2} ms, p99 {p99:.2} ms, max {max:.2} ms"
            )?;
        }
        let Chunks {
            generated,
            meshed,
            uploaded,
            resident,
            missing,
            damaged: _,
        } = self.chunks;
        writeln!(
            out,
            "chunks in all   {generated} generated, {meshed} meshed, {uploaded} uploaded"
        )?;
        writeln!(
            out,
            "at the end      {resident} chunks resident, {missing} missing, {} quads",
            self.quads
        )?;
        write!(
            out,
            "memory          {:.1} MiB uploaded, {:.1} MiB of megabuffer",
            mib(self.upload_bytes),
            self.gpu_mib
        )?;
        if let Some(peak) = self.peak_rss_mib {
            write!(out, ", {peak:.0} MiB in the process")?;
        }
        write!(out, "\ndistances       {}", self.sight)?;
        match self.seconds_to_full_view {
            Some(seconds) => write!(out, "\nfull view       after {seconds:.2} s")?,
            None => write!(out, "\nfull view       never")?,
        }
        if self.degraded {
            write!(out, ", reduced by a memory cap")?;
        }
        if let Some(Edits {
            shown,
            frames: Percentiles { p50, p99, max },
        }) = self.edits
        {
            write!(
                out,
                "\nedit to picture p50 {p50}, p99 {p99}, max {max} frames, over {shown} edits"
            )?;
        }
        if let Some(why) = &self.why {
            write!(out, "\nwhy             {why}")?;
        }
        Ok(())
    }
}
