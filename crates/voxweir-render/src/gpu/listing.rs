//! The buffers in which the device lists the draws of one view or one cascade.

use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags as Flags};
use gpu_allocator::MemoryLocation;

use super::constants::FrameConstants;
use super::culling::Occluders;
use super::device::Device;
use super::layouts::{Binding, Resource};
use super::memory::Buffer;
use super::stage::Stage;
use crate::RenderError;
use crate::scene::{MAX_QUADS_PER_DRAW, Note, Survey};

/// Of `Draw` in shaders/chunks.wgsl, and of the indirect command that it starts with.
pub(super) const DRAW_BYTES: usize = 44;
pub(super) const COMMAND_BYTES: usize = size_of::<vk::DrawIndexedIndirectCommand>();

/// Of `Work` in shaders/culling.wgsl. It starts with four counts of draws, the last of which is the occluders'.
pub(super) const OCCLUDER_COUNTER: usize = 3;
pub(super) const MOST_TILES: u32 = 16_384;
const FIXED_WORK_BYTES: usize = 4 * (8 + 64 + MOST_TILES as usize);
const WORK_BYTES_A_BRICK: usize = 4 * 3 * 73;

/// The host's input is the uniforms, the table of caves, the sorted records, the roots and the notes.
const CAVES_BYTE: usize = 1024;
const SORTED_BYTE: usize = 16 << 10;
const _: () = assert!(size_of::<FrameConstants>() <= CAVES_BYTE);

/// Buffers start with this size, so that few frames have to grow one.
const LEAST_BYTES: usize = 256 << 10;

pub(crate) struct Listing {
    pub(crate) survey: Survey,
    /// Frames take turns with these two, since they run one after another.
    pub(super) draws: Buffer,
    pub(super) work: Buffer,
    pub(super) occluders: Option<Occluders>,
    slots: Vec<Slot>,
}

/// What the host writes or reads, for one frame in flight.
struct Slot {
    input: Buffer,
    report: Buffer,
    binding: Binding,
    /// The device's generation when the binding was written, and which shadow maps it has.
    bound: (u64, usize),
    /// Of the survey in `input`.
    survey_revision: Option<u64>,
}

/// Where a listing's draws are in this frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Listed {
    pub(super) set: vk::DescriptorSet,
    pub(super) draws: vk::Buffer,
    pub(super) work: vk::Buffer,
    /// How much of it must be cleared first.
    pub(super) work_bytes: u64,
    /// By layer.
    pub(super) first_draws: [u32; 3],
    pub(super) most_draws: [u32; 3],
}

impl Listing {
    pub(crate) fn new(stage: &Stage) -> Result<Self, RenderError> {
        let device = &stage.device;
        let slot = |_| {
            Ok(Slot {
                input: input_buffer(device, 2 * SORTED_BYTE)?,
                report: Buffer::growing(device, 20, Flags::empty(), MemoryLocation::GpuToCpu)?,
                binding: stage.pipelines.layouts.view.allocate()?,
                bound: (0, 0),
                survey_revision: None,
            })
        };
        Ok(Self {
            survey: Survey::default(),
            draws: output_buffer(device, LEAST_BYTES)?,
            work: output_buffer(device, LEAST_BYTES)?,
            occluders: None,
            slots: (0..stage.slots()).map(slot).collect::<Result<_, _>>()?,
        })
    }

    /// Makes room for all that the scene can take, and writes this frame's input. A frame does this once at most.
    /// A listing that is not `is_ordered` needs only the start of its work.
    pub(super) fn fill(
        &mut self,
        stage: &mut Stage,
        mut constants: FrameConstants,
        is_ordered: bool,
    ) -> Result<Listed, RenderError> {
        let (device, sizes) = (Rc::clone(&stage.device), stage.sizes);
        // A mesh that was enqueued since the frame began may have added a root, which the device does not have yet.
        (self.survey.roots).retain(|&root| (root as usize) < sizes.bricks);
        let [opaque, cut_out, translucent] = sizes.most_draws;
        // Sorting cuts faces, so a mesh can have more records than it was counted for.
        let translucent = translucent + self.survey.sorted.len() as u32 / MAX_QUADS_PER_DRAW;
        let first_draws = [0, opaque, opaque + cut_out];
        let draw_bytes = (opaque + cut_out + translucent) as usize * DRAW_BYTES;
        let work_bytes = match is_ordered {
            true => FIXED_WORK_BYTES + 4 * (sizes.meshes + 1) + WORK_BYTES_A_BRICK * sizes.bricks,
            false => 4 * OCCLUDER_COUNTER,
        };
        for (buffer, bytes) in [(&mut self.draws, draw_bytes), (&mut self.work, work_bytes)] {
            if bytes > buffer.size {
                stage.retire(std::mem::replace(buffer, output_buffer(&device, bytes)?));
            }
        }

        let (survey, slot) = (&self.survey, &mut self.slots[stage.slot]);
        let roots_byte = SORTED_BYTE + size_of_val(&*survey.sorted);
        let notes_byte = roots_byte + size_of_val(&*survey.roots);
        let input_bytes = notes_byte + size_of_val(&*survey.notes);
        if input_bytes > slot.input.size {
            (slot.input, slot.survey_revision) = (input_buffer(&device, input_bytes)?, None);
        }
        if slot.survey_revision.replace(survey.revision) != Some(survey.revision) {
            slot.input.write(CAVES_BYTE, &survey.caves);
            slot.input.write(SORTED_BYTE, &survey.sorted);
            slot.input.write(roots_byte, &survey.roots);
            for (byte, note) in (notes_byte..).step_by(size_of::<Note>()).zip(&survey.notes) {
                let first = if note.sorted[1] > 0 {
                    SORTED_BYTE as u32 / 8
                } else {
                    0
                };
                slot.input.write(
                    byte,
                    &[Note {
                        sorted: note.sorted.map(|record| first + record),
                        ..*note
                    }],
                );
            }
        }
        let culling = &mut constants.culling;
        (culling.meshes, culling.first_draws) = (sizes.meshes as u32, first_draws);
        culling.has_first_instance = (stage.draws_per_call > 0).into();
        (culling.roots, culling.notes) = (survey.roots.len() as u32, survey.notes.len() as u32);
        (culling.cave_octants, culling.first_root) =
            (survey.cave_octants.into(), roots_byte as u32 / 4);
        slot.input.write(0, &[constants]);

        let bound = (device.generation.get(), stage.current_maps);
        if std::mem::replace(&mut slot.bound, bound) != bound {
            let input = *slot.input.raw;
            let mut resources = vec![
                Resource::Start(input, CAVES_BYTE as u64),
                Resource::Buffer(input),
            ];
            resources.extend(stage.shared_resources());
            resources.extend(
                [input, *self.draws.raw, *self.work.raw, *slot.report.raw].map(Resource::Buffer),
            );
            // SAFETY: the slot is idle. These are the bindings of the shaders' set 1, and each is retired, not dropped.
            unsafe {
                stage
                    .pipelines
                    .layouts
                    .view
                    .write(&slot.binding, &resources)
            };
        }
        Ok(Listed {
            set: slot.binding.set,
            draws: *self.draws.raw,
            work: *self.work.raw,
            work_bytes: work_bytes as u64,
            first_draws,
            most_draws: [opaque, cut_out, translucent],
        })
    }

    /// The visible chunks and quads, the occluded ones, and the draws, once the slot's culling has finished.
    pub(crate) fn report(&self, slot: usize) -> [u32; 5] {
        bytemuck::pod_read_unaligned(&self.slots[slot].report.bytes()[..20])
    }
}

fn input_buffer(device: &Rc<Device>, bytes: usize) -> Result<Buffer, RenderError> {
    Buffer::growing(
        device,
        bytes,
        Flags::UNIFORM_BUFFER,
        MemoryLocation::CpuToGpu,
    )
}

fn output_buffer(device: &Rc<Device>, bytes: usize) -> Result<Buffer, RenderError> {
    let usage = Flags::INDIRECT_BUFFER | Flags::VERTEX_BUFFER | Flags::TRANSFER_DST;
    Buffer::growing(device, bytes, usage, MemoryLocation::GpuOnly)
}
