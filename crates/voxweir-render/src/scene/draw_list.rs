//! The indirect commands of one frame.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec3};
use voxweir_voxel::{CHUNK_SIZE, MAX_LEVEL};

use super::{Details, Drawable, Page};
use crate::tables::mapped;

/// As many quads as 16-bit indices can reach.
pub(crate) const MAX_QUADS_PER_DRAW: u32 = 1 << 14;

/// A frame sorts no more translucent faces than this. Farther chunks keep their meshes' order.
const MAX_SORTED_RECORDS: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Layer {
    Opaque,
    CutOut,
    Translucent,
}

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
    fn new(instance: u32, first_quad: u32, quads: Range<u32>) -> Self {
        Self {
            index_count: (quads.end - quads.start) * 6,
            instance_count: 1,
            first_index: 0,
            vertex_offset: (first_quad + quads.start) as i32 * 4,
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
    /// The level in the low seven bits, and the rest as `TINTED` in shaders/corners.wgsl explains.
    level_and_tint: u32,
    pub(crate) light_and_seams: u32,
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
    /// Whether only the light is in that page, and the records are the list's own [sorted](DrawList::sorted) ones.
    pub(crate) is_sorted: bool,
    pub(crate) commands: Range<usize>,
}

/// Commands are in drawing order, never sorted by page: where two quads tie in depth, the order
/// decides the pixel, and a picture must not depend on where meshes were allocated.
#[derive(Debug, Default)]
pub(crate) struct DrawList {
    commands: Vec<DrawCommand>,
    chunks: Vec<ChunkInstance>,
    /// One list for each layer.
    batches: [Vec<Batch>; 3],
    /// The chunks that have translucent quads.
    translucent_chunks: Vec<u32>,
    /// The chunks that have details, from front to back.
    detailed_chunks: Vec<u32>,
    sorted: Vec<[u32; 2]>,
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

    /// Cut-outs and opaque shapes, also from front to back.
    pub(crate) fn cut_out(&self) -> &[Batch] {
        &self.batches[Layer::CutOut as usize]
    }

    /// Translucent records that have been put in order for the eye.
    pub(crate) fn sorted(&self) -> &[[u32; 2]] {
        &self.sorted
    }

    /// From back to front, as blending needs.
    pub(crate) fn translucent(&self) -> &[Batch] {
        &self.batches[Layer::Translucent as usize]
    }

    pub(crate) fn quads(&self) -> u64 {
        self.quads
    }

    /// `chunk` gives each of `count` chunks, from front to back, and `details` those of one that has any.
    pub(super) fn rebuild<'a>(
        &mut self,
        position: DVec3,
        count: usize,
        chunk: impl Fn(usize) -> &'a Drawable,
        details: impl Fn(usize) -> &'a Details,
    ) {
        let eye = position.floor().as_i64vec3();
        self.detailed_chunks.clear();
        self.sorted.clear();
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
                light_and_seams: drawable.light_and_seams(),
            });
            let runs = drawable.opaque_facing(-origin);
            if drawable.has_details {
                self.push_plain(instance, drawable, details(instance as usize), runs);
            } else {
                self.push_opaque(instance, drawable, runs);
            }
            self.translucent_chunks[translucent] = instance;
            translucent += usize::from(!drawable.translucent().is_empty());
        }
        let (mut room, mut first_unsorted) = (MAX_SORTED_RECORDS, u32::MAX);
        for index in 0..self.detailed_chunks.len() {
            let instance = self.detailed_chunks[index];
            let details = details(instance as usize);
            for run in details.cut_out.clone() {
                self.push(Layer::CutOut, instance, chunk(instance as usize), run);
            }
            match room.checked_sub(details.sorter.as_ref().map_or(0, |it| it.len())) {
                Some(left) => room = left,
                None => first_unsorted = first_unsorted.min(instance),
            }
        }
        for index in (0..translucent).rev() {
            let instance = self.translucent_chunks[index];
            let drawable = chunk(instance as usize);
            if !drawable.has_details {
                self.push(
                    Layer::Translucent,
                    instance,
                    drawable,
                    drawable.translucent(),
                );
                continue;
            }
            let details = details(instance as usize);
            if let Some(sorter) = details
                .sorter
                .as_ref()
                .filter(|_| instance < first_unsorted)
            {
                let (start, eye) = (self.sorted.len(), position - drawable.origin().as_dvec3());
                sorter.sort(eye.as_vec3().into(), &mut self.sorted);
                let records = start as u32..self.sorted.len() as u32;
                self.push_from(Layer::Translucent, instance, (drawable.page, None), records);
            } else {
                for run in details.translucent.clone() {
                    self.push(Layer::Translucent, instance, drawable, run);
                }
            }
        }
    }

    /// Takes the cut-outs out of each axis's run.
    #[cold]
    fn push_plain(
        &mut self,
        instance: u32,
        drawable: &Drawable,
        details: &Details,
        runs: [Range<u32>; 3],
    ) {
        self.detailed_chunks.push(instance);
        for (face, plain) in details.plain.iter().enumerate() {
            let run = &runs[face / 2];
            let shared = plain.start.max(run.start)..plain.end.min(run.end);
            self.push(Layer::Opaque, instance, drawable, shared);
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
            commands[count] = DrawCommand::new(instance, drawable.first_quad, start..run.end);
            count += usize::from(ends_here & (start < run.end));
            start = std::hint::select_unpredictable(ends_here, next, start);
            self.quads += u64::from(run.end - run.start);
        }
        self.commands.truncate(first + count);
        self.extend_batch(Layer::Opaque, (drawable.page, false), first);
    }

    #[inline]
    fn push(&mut self, layer: Layer, instance: u32, drawable: &Drawable, quads: Range<u32>) {
        self.push_from(
            layer,
            instance,
            (drawable.page, Some(drawable.first_quad)),
            quads,
        );
    }

    /// With no first quad, the records are among the sorted ones.
    #[inline]
    fn push_from(
        &mut self,
        layer: Layer,
        instance: u32,
        (page, first_quad): (Page, Option<u32>),
        mut quads: Range<u32>,
    ) {
        let first = self.commands.len();
        self.quads += quads.len() as u64;
        while !quads.is_empty() {
            let end = quads.end.min(quads.start + MAX_QUADS_PER_DRAW);
            (self.commands).push(DrawCommand::new(
                instance,
                first_quad.unwrap_or(0),
                quads.start..end,
            ));
            quads.start = end;
        }
        self.extend_batch(layer, (page, first_quad.is_none()), first);
    }

    /// Notes that the commands from `first` on draw from this page.
    #[inline]
    fn extend_batch(&mut self, layer: Layer, (page, is_sorted): (Page, bool), first: usize) {
        let (batches, commands) = (
            &mut self.batches[layer as usize],
            first..self.commands.len(),
        );
        match batches.last_mut() {
            Some(batch) if (batch.page, batch.is_sorted) == (page, is_sorted) => {
                batch.commands.end = commands.end
            }
            _ if commands.is_empty() => {}
            _ => batches.push(Batch {
                page,
                is_sorted,
                commands,
            }),
        }
    }
}
