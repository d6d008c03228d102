//! Turns buffer copies, in the order they were asked for, into regions that may run in any order.

use std::collections::BinaryHeap;

use ash::vk::{self, Handle};

use super::Span;

#[derive(Clone, Copy, Debug)]
struct Copy {
    to: Span,
    /// The offset in the staging buffer.
    from: u64,
    /// Where copies overlap, the highest wins.
    order: usize,
}

/// The buffer copies of one batch.
#[derive(Debug, Default)]
pub(crate) struct Copies {
    asked: Vec<Copy>,
    regions: Vec<vk::BufferCopy>,
    /// Each destination buffer, and where its regions start.
    buffers: Vec<(u64, usize)>,
    /// The order and index of the copies under the sweep.
    sweep: BinaryHeap<(usize, usize)>,
}

impl Copies {
    pub(crate) fn clear(&mut self) {
        self.asked.clear();
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.asked.iter().map(|copy| copy.to)
    }

    /// Whether `to` starts where the last copy ended, so that the two could become one.
    #[inline]
    pub(crate) fn is_continued_by(&self, to: Span) -> bool {
        (self.asked.last())
            .is_some_and(|last| (last.to.resource, last.to.end) == (to.resource, to.start))
    }

    #[inline]
    pub(crate) fn push(&mut self, from: u64, to: Span) {
        let order = self.asked.len();
        self.asked.push(Copy { to, from, order });
    }

    /// Works out [`regions`](Self::regions). More copies may be pushed afterwards.
    ///
    /// Vulkan forbids one command's regions to overlap. Cutting out the bytes that a later copy
    /// overwrites gives the same result as a barrier between the two, and copies less.
    pub(crate) fn resolve(&mut self) {
        self.regions.clear();
        self.buffers.clear();
        (self.asked).sort_unstable_by_key(|copy| {
            u128::from(copy.to.resource) << 64 | u128::from(copy.to.start)
        });
        let mut first = 0;
        while let Some(&copy) = self.asked.get(first) {
            let (mut cluster, mut end) = (copy.to, first + 1);
            while let Some(next) = self.asked.get(end).filter(|c| c.to.overlaps(cluster)) {
                cluster.end = cluster.end.max(next.to.end);
                end += 1;
            }
            if end == first + 1 {
                self.emit(copy, cluster.start, cluster.end);
            } else {
                self.emit_winners(first, end);
            }
            first = end;
        }
    }

    /// Sweeps over copies that overlap in a chain, and emits the latest one at each byte.
    fn emit_winners(&mut self, mut next: usize, end: usize) {
        let mut at = self.asked[next].to.start;
        loop {
            while next < end && self.asked[next].to.start <= at {
                self.sweep.push((self.asked[next].order, next));
                next += 1;
            }
            let Some(&(_, index)) = self.sweep.peek() else {
                return;
            };
            let winner = self.asked[index];
            if winner.to.end <= at {
                self.sweep.pop();
                continue;
            }
            let challenger = self.asked[next..end].first();
            let until = challenger.map_or(winner.to.end, |c| c.to.start.min(winner.to.end));
            self.emit(winner, at, until);
            at = until;
        }
    }

    /// Emits the part of `copy` that lands on `start..end`.
    #[inline]
    fn emit(&mut self, copy: Copy, start: u64, end: u64) {
        let region = vk::BufferCopy {
            src_offset: copy.from + (start - copy.to.start),
            dst_offset: start,
            size: end - start,
        };
        if (self.buffers.last()).is_none_or(|&(buffer, _)| buffer != copy.to.resource) {
            self.buffers.push((copy.to.resource, self.regions.len()));
        } else if let Some(last) = self.regions.last_mut()
            && last.dst_offset + last.size == region.dst_offset
            && last.src_offset + last.size == region.src_offset
        {
            last.size += region.size;
            return;
        }
        self.regions.push(region);
    }

    /// Each destination buffer with its regions, which are disjoint and sorted.
    pub(crate) fn regions(&self) -> impl Iterator<Item = (vk::Buffer, &[vk::BufferCopy])> {
        let ends =
            (self.buffers.iter().skip(1).map(|&(_, start)| start)).chain([self.regions.len()]);
        (self.buffers.iter().zip(ends)).map(|(&(buffer, start), end)| {
            (vk::Buffer::from_raw(buffer), &self.regions[start..end])
        })
    }

    pub(crate) fn region_count(&self) -> usize {
        self.regions.len()
    }
}
