//! The indirect commands of one frame.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::I64Vec3;
use voxweir_mesh::Layer;
use voxweir_voxel::{CHUNK_SIZE, Face, MAX_LEVEL};

use super::Drawable;
use crate::Camera;

/// As many quads as 16-bit indices can reach.
pub(crate) const MAX_QUADS_PER_DRAW: u32 = 1 << 14;

/// The shader adds a corner's offset to a chunk's origin in 32 bits.
const FARTHEST_ORIGIN: i64 = i32::MAX as i64 - ((CHUNK_SIZE as i64) << MAX_LEVEL);

/// Laid out as `VkDrawIndexedIndirectCommand`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DrawCommand {
    pub(crate) index_count: u32,
    instance_count: u32,
    first_index: u32,
    /// Four times the first quad's number in its page.
    pub(crate) vertex_offset: i32,
    /// Which of the list's chunks it draws.
    pub(crate) first_instance: u32,
}

/// What the vertex shader knows of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ChunkInstance {
    /// In blocks from the eye's block.
    origin: [i32; 3],
    /// The level in the low seven bits, and the rest as `TINTED` in shaders/quads.wgsl explains.
    level_and_tint: u32,
}

impl ChunkInstance {
    pub(super) fn tint(&mut self, [red, green, blue]: [u8; 3]) {
        self.level_and_tint |= u32::from_le_bytes([0x80, red, green, blue]);
    }
}

/// Consecutive commands that draw from one page of the megabuffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Batch {
    pub(crate) page: u32,
    pub(crate) commands: Range<usize>,
}

/// Commands are in drawing order, never sorted by page: where two quads tie in depth, the order
/// decides the pixel, and a picture must not depend on where meshes were allocated.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct DrawList {
    commands: Vec<DrawCommand>,
    chunks: Vec<ChunkInstance>,
    /// One list for each layer.
    batches: [Vec<Batch>; 2],
    quads: u64,
}

impl DrawList {
    pub(crate) fn commands(&self) -> &[DrawCommand] {
        &self.commands
    }

    pub(crate) fn chunks(&self) -> &[ChunkInstance] {
        &self.chunks
    }

    pub(super) fn chunks_mut(&mut self) -> &mut [ChunkInstance] {
        &mut self.chunks
    }

    /// From front to back, so that hidden pixels are not shaded.
    pub(crate) fn opaque(&self) -> &[Batch] {
        &self.batches[Layer::Opaque as usize]
    }

    /// From back to front, as blending needs.
    pub(crate) fn translucent(&self) -> &[Batch] {
        &self.batches[Layer::Translucent as usize]
    }

    pub(crate) fn quads(&self) -> u64 {
        self.quads
    }

    pub(super) fn rebuild<'a>(
        &mut self,
        camera: &Camera,
        front_to_back: impl DoubleEndedIterator<Item = &'a Drawable> + ExactSizeIterator + Clone,
    ) {
        self.commands.clear();
        self.chunks.clear();
        self.batches.iter_mut().for_each(Vec::clear);
        self.quads = 0;
        let eye = I64Vec3::from(camera.block());
        let farthest = I64Vec3::splat(FARTHEST_ORIGIN);
        for (instance, drawable) in front_to_back.clone().enumerate() {
            self.chunks.push(ChunkInstance {
                origin: (drawable.origin() - eye)
                    .clamp(-farthest, farthest)
                    .as_ivec3()
                    .into(),
                level_and_tint: drawable.key.level().into(),
            });
            self.push_opaque(eye, instance, drawable);
        }
        for (instance, drawable) in front_to_back.enumerate().rev() {
            self.push(
                Layer::Translucent,
                instance,
                drawable,
                drawable.shape.layer(Layer::Translucent),
            );
        }
    }

    /// Leaves out the facings whose every quad faces away, and joins those that lie side by side.
    fn push_opaque(&mut self, eye: I64Vec3, instance: usize, drawable: &Drawable) {
        let [low, high] = drawable.bounds();
        let mut run = 0..0;
        for face in Face::ALL {
            let axis = face.axis();
            let faces_eye = if face.is_positive() {
                eye[axis] >= low[axis]
            } else {
                eye[axis] < high[axis]
            };
            let quads = drawable.shape.facing(Layer::Opaque, face);
            if faces_eye && quads.start == run.end {
                run.end = quads.end;
            } else if faces_eye {
                self.push(
                    Layer::Opaque,
                    instance,
                    drawable,
                    std::mem::replace(&mut run, quads),
                );
            }
        }
        self.push(Layer::Opaque, instance, drawable, run);
    }

    #[inline]
    fn push(&mut self, layer: Layer, instance: usize, drawable: &Drawable, mut quads: Range<u32>) {
        let page = drawable.placement.page;
        while !quads.is_empty() {
            let count = (quads.end - quads.start).min(MAX_QUADS_PER_DRAW);
            let index = self.commands.len();
            match self.batches[layer as usize].last_mut() {
                Some(batch) if batch.page == page => batch.commands.end += 1,
                _ => self.batches[layer as usize].push(Batch {
                    page,
                    commands: index..index + 1,
                }),
            }
            self.commands.push(DrawCommand {
                index_count: count * 6,
                instance_count: 1,
                first_index: 0,
                vertex_offset: (drawable.placement.first_quad + quads.start) as i32 * 4,
                first_instance: instance as u32,
            });
            self.quads += u64::from(count);
            quads.start += count;
        }
    }
}
