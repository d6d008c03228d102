//! Recording the draws that the device has listed.

use std::rc::Rc;

use ash::vk;

use super::commands::Commands;
use super::layouts::{EXTRA, TABLES};
use super::listing::{DRAW_BYTES, Listed, OCCLUDER_COUNTER};
use super::models::Cast;
use super::pipelines::Kind;
use crate::PassTarget;

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
const INDICES_PER_BOX: u32 = 6 * 6;

/// The boxes and the actors of one frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    pub(super) instances: vk::Buffer,
    pub(super) box_count: u32,
    pub(super) casts: Rc<[Cast]>,
}

/// Everything that the draws of one view refer to.
///
/// Each method that records is unsafe in the same way: this was made in the current frame, its culling comes
/// earlier on the queue, and rendering has begun in attachments that suit its target.
#[derive(Clone, Debug)]
pub(crate) struct Drawing {
    pub(super) target: PassTarget,
    pub(super) listed: Listed,
    pub(super) crowd: Crowd,
    /// By kind. What has none is not drawn.
    pub(super) pipelines: [Option<vk::Pipeline>; 6],
    pub(super) layout: vk::PipelineLayout,
    pub(super) tables: vk::DescriptorSet,
    pub(super) quad_indices: vk::Buffer,
    pub(super) is_depth_reversed: bool,
    pub(super) is_clockwise: bool,
    /// As [`PassOptions::max_draws_per_indirect_call`](crate::PassOptions), within the device's limit.
    pub(super) draws_per_call: u32,
    /// Whether a call can take its number of draws from a buffer. Otherwise the unused draws must be zeros.
    pub(super) is_counted: bool,
}

impl Drawing {
    /// The boxes and the actors, and then the chunks from front to back, so that hidden pixels are not shaded.
    pub(crate) unsafe fn opaque(&self, commands: Commands<'_>) {
        let (device, raw, crowd) = (commands.device, commands.raw, &self.crowd);
        // SAFETY: passed on to the caller.
        unsafe {
            self.start(commands);
            if crowd.box_count > 0 && self.bind(commands, Kind::Boxes) {
                device.cmd_bind_vertex_buffers(raw, 0, &[crowd.instances], &[0]);
                device.cmd_draw_indexed(raw, INDICES_PER_BOX, crowd.box_count, 0, 0, 0);
            }
            if !crowd.casts.is_empty() && self.bind(commands, Kind::Actors) {
                for cast in &*crowd.casts {
                    device.cmd_bind_descriptor_sets(
                        raw,
                        GRAPHICS,
                        self.layout,
                        EXTRA,
                        &[cast.skin],
                        &[],
                    );
                    device.cmd_bind_vertex_buffers(
                        raw,
                        0,
                        &[crowd.instances, cast.buffer],
                        &[0; 2],
                    );
                    device.cmd_bind_index_buffer(
                        raw,
                        cast.buffer,
                        cast.first_index_byte,
                        vk::IndexType::UINT32,
                    );
                    let (first, count) = (cast.instances.start, cast.instances.len() as u32);
                    device.cmd_draw_indexed(raw, cast.index_count, count, 0, 0, first);
                }
                device.cmd_bind_index_buffer(raw, self.quad_indices, 0, vk::IndexType::UINT16);
            }
            self.layer(commands, Kind::Opaque, Kind::Opaque as usize);
            self.layer(commands, Kind::CutOut, Kind::CutOut as usize);
        }
    }

    /// The occluders are listed where the opaque layer later is.
    pub(super) unsafe fn occluders(&self, commands: Commands<'_>) {
        // SAFETY: passed on to the caller.
        unsafe {
            self.start(commands);
            self.layer(commands, Kind::Opaque, OCCLUDER_COUNTER);
        }
    }

    /// The sky lies exactly at the far depth, so it is shaded only where nothing has been drawn.
    pub(crate) unsafe fn sky(&self, commands: Commands<'_>) {
        use vk::CompareOp as Op;
        let at_least_as_near = if self.is_depth_reversed {
            Op::GREATER_OR_EQUAL
        } else {
            Op::LESS_OR_EQUAL
        };
        // SAFETY: passed on to the caller.
        unsafe {
            if self.bind(commands, Kind::Sky) {
                self.start(commands);
                commands
                    .device
                    .cmd_set_depth_compare_op(commands.raw, at_least_as_near);
                commands.device.cmd_draw(commands.raw, 3, 1, 0, 0);
            }
        }
    }

    /// From back to front, as blending needs.
    pub(crate) unsafe fn translucent(&self, commands: Commands<'_>) {
        // SAFETY: passed on to the caller.
        unsafe {
            self.start(commands);
            self.layer(commands, Kind::Translucent, Kind::Translucent as usize);
        }
    }

    /// Sets all the state, since the caller's own draws may have come between.
    unsafe fn start(&self, commands: Commands<'_>) {
        let (device, raw) = (commands.device, commands.raw);
        let nearer = if self.is_depth_reversed {
            vk::CompareOp::GREATER
        } else {
            vk::CompareOp::LESS
        };
        let front = if self.is_clockwise {
            vk::FrontFace::CLOCKWISE
        } else {
            vk::FrontFace::COUNTER_CLOCKWISE
        };
        // SAFETY: passed on to the caller.
        unsafe {
            commands.frame(&self.target);
            device.cmd_set_depth_compare_op(raw, nearer);
            device.cmd_set_front_face(raw, front);
            let sets = [self.tables, self.listed.set];
            device.cmd_bind_descriptor_sets(raw, GRAPHICS, self.layout, TABLES, &sets, &[]);
            device.cmd_bind_index_buffer(raw, self.quad_indices, 0, vk::IndexType::UINT16);
        }
    }

    /// Returns whether that kind of thing is drawn.
    unsafe fn bind(&self, commands: Commands<'_>, kind: Kind) -> bool {
        let pipeline = self.pipelines[kind as usize];
        // SAFETY: passed on to the caller.
        pipeline
            .inspect(|&it| unsafe {
                commands
                    .device
                    .cmd_bind_pipeline(commands.raw, GRAPHICS, it)
            })
            .is_some()
    }

    /// `kind` is one of the three layers of a chunk, and `counter` says which of the work's counts is its.
    unsafe fn layer(&self, commands: Commands<'_>, kind: Kind, counter: usize) {
        const STRIDE: u32 = DRAW_BYTES as u32;
        let (device, raw, Listed { draws, work, .. }) =
            (commands.device, commands.raw, self.listed);
        let (first, most) = (
            self.listed.first_draws[kind as usize],
            self.listed.most_draws[kind as usize],
        );
        let byte_of = |draw: u32| u64::from(draw) * u64::from(STRIDE);
        // SAFETY: passed on to the caller; no call holds more draws than the device allows.
        unsafe {
            if most == 0 || !self.bind(commands, kind) {
                return;
            }
            device.cmd_bind_vertex_buffers(raw, 0, &[draws], &[0]);
            if self.is_counted {
                let count = 4 * counter as u64;
                return device.cmd_draw_indexed_indirect_count(
                    raw,
                    draws,
                    byte_of(first),
                    work,
                    count,
                    most,
                    STRIDE,
                );
            }
            let per_call = self.draws_per_call.max(1);
            for draw in (first..first + most).step_by(per_call as usize) {
                if self.draws_per_call == 0 {
                    device.cmd_bind_vertex_buffers(raw, 0, &[draws], &[byte_of(draw)]);
                }
                let count = per_call.min(first + most - draw);
                device.cmd_draw_indexed_indirect(raw, draws, byte_of(draw), count, STRIDE);
            }
        }
    }
}
