//! What `render` and `fly` say about a run. The field names are the JSON keys.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use crate::digger::Edits;
use crate::output;
use crate::stream::Stream;
use crate::timing::{FrameTimes, Percentiles};

const MIB: f64 = (1 << 20) as f64;

#[derive(Serialize)]
pub(crate) struct Report {
    device: String,
    upload: String,
    main_cpu_ms: Percentiles,
    main_wall_ms: Percentiles,
    frame_interval_ms: Percentiles,
    chunks: Chunks,
    degraded: bool,
    quads: u64,
    faces: u64,
    upload_bytes: u64,
    gpu_mib: f64,
    peak_rss_mib: Option<f64>,
    seconds_to_full_view: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) edits: Option<Edits>,
}

#[derive(Serialize)]
struct Chunks {
    generated: u64,
    meshed: u64,
    uploaded: u64,
    resident: usize,
    missing: u64,
}

impl Report {
    pub(crate) fn new(stream: &Stream, times: FrameTimes) -> Self {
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
                uploaded: renderer.meshes_uploaded,
                resident: world.resident,
                missing: stream.missing(),
            },
            degraded: stream.is_degraded(),
            quads: renderer.resident_quads,
            faces: renderer.resident_faces,
            upload_bytes: renderer.bytes_uploaded,
            gpu_mib: renderer.peak_megabuffer_bytes as f64 / MIB,
            peak_rss_mib: peak_rss_mib(),
            edits: None,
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

/// Known only where the system has `/proc`. `getrusage` would count the parent's peak too.
fn peak_rss_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kib: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kib / 1024.0)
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
            self.upload_bytes as f64 / MIB,
            self.gpu_mib
        )?;
        if let Some(peak) = self.peak_rss_mib {
            write!(out, ", {peak:.0} MiB in the process")?;
        }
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
        Ok(())
    }
}
