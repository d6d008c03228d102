//! What the plot shows.

use super::Sample;
use crate::memory::mib;
use crate::timing::milliseconds;

type Colour = [u8; 3];

// These stay apart for readers who cannot tell red from green.
const BLUE: Colour = [0, 114, 178];
const SKY: Colour = [120, 190, 235];
const ORANGE: Colour = [230, 145, 0];
const GREEN: Colour = [0, 158, 115];
const RED: Colour = [213, 74, 0];
const GREY: Colour = [130, 138, 148];

pub(super) struct Panel {
    pub(super) title: &'static str,
    pub(super) unit: &'static str,
    /// The first is filled, and the others are lines over it.
    pub(super) series: &'static [Series],
}

pub(super) struct Series {
    pub(super) name: &'static str,
    pub(super) colour: Colour,
    pub(super) read: fn(&Sample) -> Option<f64>,
}

const fn series(name: &'static str, colour: Colour, read: fn(&Sample) -> Option<f64>) -> Series {
    Series { name, colour, read }
}

pub(super) const PANELS: &[Panel] = &[
    Panel {
        title: "Main thread",
        unit: "ms a frame",
        series: &[
            series("wall time", SKY, |it| Some(milliseconds(it.time.wall))),
            series("CPU time", BLUE, |it| Some(milliseconds(it.time.cpu))),
        ],
    },
    Panel {
        title: "Frame interval",
        unit: "ms",
        series: &[series("start to start", BLUE, |it| {
            it.time.interval.map(milliseconds)
        })],
    },
    Panel {
        title: "View",
        unit: "chunks",
        series: &[
            series("missing", RED, |it| Some(it.gauges.missing() as f64)),
            series("wanted", GREY, |it| Some(it.gauges.world.in_view as f64)),
        ],
    },
    Panel {
        title: "Queue depths",
        unit: "waiting or running",
        series: &[
            series("workers", BLUE, |it| Some(it.gauges.pool_depth() as f64)),
            series("disk", ORANGE, |it| Some(it.gauges.io_depth() as f64)),
            series("uploads", GREEN, |it| {
                Some(it.gauges.renderer.pending_meshes as f64)
            }),
        ],
    },
    Panel {
        title: "Uploads",
        unit: "MiB",
        series: &[
            series("shown in the frame", GREEN, |it| {
                Some(mib(it.uploaded_bytes))
            }),
            series("in the staging ring", ORANGE, |it| {
                Some(mib(it.gauges.renderer.staging_used_bytes))
            }),
        ],
    },
    Panel {
        title: "Memory",
        unit: "MiB",
        series: &[
            series("megabuffer", GREEN, |it| {
                Some(mib(it.gauges.renderer.megabuffer_bytes))
            }),
            series("view in RAM", BLUE, |it| Some(mib(it.gauges.ram_bytes()))),
            series("whole process", GREY, |it| it.process_bytes.map(mib)),
        ],
    },
];
