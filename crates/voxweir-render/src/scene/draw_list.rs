//! The indirect commands of one frame.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::I64Vec3;
use voxweir_mesh::Layer;
use voxweir_voxel::{CHUNK_SIZE, MAX_LEVEL};

use super::{Drawable, Page};
use crate::tables::mapped;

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

impl DrawCommand {
    #[inline]
    fn new(instance: u32, drawable: &Drawable, quads: Range<u32>) -> Self {
        Self {
            index_count: (quads.end - quads.start) * 6,
            instance_count: 1,
            first_index: 0,
            vertex_offset: (drawable.first_quad + quads.start) as i32 * 4,
            first_instance: instance,
        }
    }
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
    pub(crate) page: Page,
    pub(crate) commands: Range<usize>,
}

/// Commands are in drawing order, never sorted by page: where two quads tie in depth, the order
/// decides the pixel, and a picture must not depend on where meshes were allocated.
#[derive(Debug, Default)]
pub(crate) struct DrawList {
    commands: Vec<DrawCommand>,
    chunks: Vec<ChunkInstance>,
    /// One list for each layer.
    batches: [Vec<Batch>; 2],
    /// The chunks that have translucent quads.
    translucent_chunks: Vec<u32>,
    quads: u64,
    /// While this stays the same, so does the list.
    pub(crate) revision: u64,
}

impl DrawList {
    pub(super) fn with_capacity(chunks: usize) -> Self {
        Self {
            commands: mapped(3 * chunks),
            chunks: mapped(chunks),
            translucent_chunks: mapped(chunks),
            ..Self::default()
        }
    }

    pub(crate) fn commands(&self) -> &[DrawCommand] {
        &self.commands
    }

    pub(crate) fn chunks(&self) -> &[ChunkInstance] {
        &self.chunks
    }

    pub(super) fn chunks_mut(&mut self) -> &mut [ChunkInstance] {
        self.revision += 1;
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

    /// `chunk` gives each of `count` chunks, from front to back.
    pub(super) fn rebuild<'a>(
        &mut self,
        eye: I64Vec3,
        count: usize,
        chunk: impl Fn(usize) -> &'a Drawable,
    ) {
        self.revision += 1;
        self.commands.clear();
        self.chunks.clear();
        self.batches.iter_mut().for_each(Vec::clear);
        self.quads = 0;
        self.translucent_chunks.resize(count, 0);
        let mut translucent = 0;
        let farthest = I64Vec3::splat(FARTHEST_ORIGIN);
        for instance in 0..count as u32 {
            let drawable = chunk(instance as usize);
            let origin = drawable.origin() - eye;
            self.chunks.push(ChunkInstance {
                origin: origin.max(-farthest).min(farthest).as_ivec3().into(),
                level_and_tint: drawable.key.level().into(),
            });
            self.push_opaque(instance, drawable, drawable.opaque_facing(-origin));
            self.translucent_chunks[translucent] = instance;
            translucent += usize::from(!drawable.translucent().is_empty());
        }
        for index in (0..translucent).rev() {
            let instance = self.translucent_chunks[index];
            let drawable = chunk(instance as usize);
            self.push(
                Layer::Translucent,
                instance,
                drawable,
                drawable.translucent(),
            );
        }
    }

    /// Joins the runs that lie side by side, and leaves out those that are empty.
    #[inline]
    fn push_opaque(&mut self, instance: u32, drawable: &Drawable, runs: [Range<u32>; 3]) {
        if runs[2].end > MAX_QUADS_PER_DRAW {
            for run in runs {
                self.push(Layer::Opaque, instance, drawable, run);
            }
            return;
        }
        // Which runs join is as good as random, so each is written and then kept or not, with no branch.
        let first = self.commands.len();
        self.commands.extend([DrawCommand::zeroed(); 3]);
        let commands = &mut self.commands[first..];
        let (mut count, mut start) = (0, runs[0].start);
        for (axis, run) in runs.iter().enumerate() {
            let next = runs.get(axis + 1).map_or(u32::MAX, |next| next.start);
            let ends_here = next != run.end;
            commands[count] = DrawCommand::new(instance, drawable, start..run.end);
            count += usize::from(ends_here & (start < run.end));
            start = std::hint::select_unpredictable(ends_here, next, start);
            self.quads += u64::from(run.end - run.start);
        }
        self.commands.truncate(first + count);
        self.extend_batch(Layer::Opaque, drawable.page, first);
    }

    #[inline]
    fn push(&mut self, layer: Layer, instance: u32, drawable: &Drawable, mut quads: Range<u32>) {
        let first = self.commands.len();
        self.quads += quads.len() as u64;
        while !quads.is_empty() {
            let end = quads.end.min(quads.start + MAX_QUADS_PER_DRAW);
            (self.commands).push(DrawCommand::new(instance, drawable, quads.start..end));
            quads.start = end;
        }
        self.extend_batch(layer, drawable.page, first);
    }

    /// Notes that the commands from `first` on draw from this page.
    #[inline]
    fn extend_batch(&mut self, layer: Layer, page: Page, first: usize) {
        let (batches, commands) = (
            &mut self.batches[layer as usize],
            first..self.commands.len(),
        );
        match batches.last_mut() {
            Some(batch) if batch.page == page => batch.commands.end = commands.end,
            _ if commands.is_empty() => {}
            _ => batches.push(Batch { page, commands }),
        }
    }
}
