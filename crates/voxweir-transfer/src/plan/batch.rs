//! The uploads that are staged but not yet submitted.

use ash::vk;

use super::copies::Copies;
use super::{Span, SpanSet};
use crate::ImageDestination;

/// One piece of an image upload.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageCopy {
    pub(crate) to: ImageDestination,
    pub(crate) region: vk::BufferImageCopy,
    pub(crate) is_first: bool,
    pub(crate) is_last: bool,
}

/// Which part of a batch an image upload joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// With the buffer copies, on the transfer queue if there is one. No two of these overlap.
    Bulk,
    /// After those, one at a time, and always on the graphics queue.
    Ordered,
}

/// The open batch. Its vectors keep their capacity from one batch to the next.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    /// The value that the copy timeline takes when this batch completes.
    pub(crate) number: u64,
    /// Whether a ticket, or staging space, waits for this batch.
    pub(crate) is_awaited: bool,
    pub(crate) copies: Copies,
    pub(crate) bulk_images: Vec<ImageCopy>,
    pub(crate) ordered_images: Vec<ImageCopy>,
    /// For each lane, the last split upload that ends in this batch or an earlier one.
    pub(crate) last_streams: [u64; 2],
    /// Whether buffer ranges have to change hands, as they do with a dedicated queue.
    hands_over: bool,
    finished_buffers: Vec<Span>,
    image_spans: SpanSet,
    /// After `resolve`: the buffer ranges to release and acquire.
    pub(crate) releases: SpanSet,
    /// After `resolve`: what the transfer queue writes.
    pub(crate) written: SpanSet,
}

impl Batch {
    pub(crate) fn first(hands_over: bool) -> Self {
        Self {
            number: 1,
            hands_over,
            ..Self::default()
        }
    }

    /// Becomes the next batch, once this one has been submitted.
    pub(crate) fn start_next(&mut self) {
        self.number += 1;
        self.is_awaited = false;
        self.copies.clear();
        self.bulk_images.clear();
        self.ordered_images.clear();
        self.finished_buffers.clear();
        self.image_spans.clear();
    }

    /// The last batch that holds anything staged so far.
    pub(crate) fn last_awaited(&self) -> u64 {
        self.number - u64::from(!self.is_awaited)
    }

    #[inline]
    pub(crate) fn copy_to_buffer(&mut self, from: u64, to: Span) {
        self.is_awaited = true;
        self.copies.push(from, to);
    }

    /// Notes that all of a buffer upload has been staged, in this batch or earlier ones.
    #[inline]
    pub(crate) fn finish_buffer(&mut self, span: Span) {
        if self.hands_over {
            self.finished_buffers.push(span);
        }
    }

    pub(crate) fn copy_to_image(&mut self, route: Route, copy: ImageCopy) {
        self.is_awaited = true;
        self.image_spans.insert(copy.to.span());
        match route {
            Route::Bulk => self.bulk_images.push(copy),
            Route::Ordered => self.ordered_images.push(copy),
        }
    }

    pub(crate) fn touches_image(&self, span: Span) -> bool {
        self.image_spans.overlaps(span)
    }

    pub(crate) fn releases_buffer(&self, span: Span) -> bool {
        self.finished_buffers.iter().any(|s| s.overlaps(span))
    }

    /// Prepares for recording. If the batch is then held back, it can go on growing.
    pub(crate) fn resolve(&mut self) {
        self.copies.resolve();
        if self.hands_over {
            self.releases.assign(self.finished_buffers.iter().copied());
            let images = self.bulk_images.iter().map(|copy| copy.to.span());
            self.written.assign(self.copies.spans().chain(images));
        }
    }

    /// After `resolve`: what the graphics queue acquires or writes for this batch.
    pub(crate) fn handed_to_graphics(&self) -> impl Iterator<Item = Span> {
        let released = self.bulk_images.iter().filter(|copy| copy.is_last);
        let images = (released.chain(&self.ordered_images)).map(|copy| copy.to.span());
        self.releases.as_slice().iter().copied().chain(images)
    }
}
