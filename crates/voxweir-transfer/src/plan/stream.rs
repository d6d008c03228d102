//! Uploads that wait on the heap, and are staged a piece at a time.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;

use super::batch::Route;
use super::lane::LaneSpace;
use super::pieces::Cutter;
use super::{Batch, ImageCopy, Span};
use crate::destination::ANY_TEXEL_ALIGNMENT;
use crate::{Busy, ImageDestination, TransferOptions};

/// A piece of a buffer upload is worth a copy region of its own from this size up.
const SMALLEST_BUFFER_PIECE: usize = 4096;

pub(crate) type Source = Box<dyn AsRef<[u8]> + Send + Sync>;

#[derive(Debug)]
pub(crate) enum Shape {
    Buffer,
    Image(ImageDestination, Route, Cutter),
}

pub(crate) struct Stream {
    /// Rises across both lanes, in the order the uploads were made.
    pub(crate) id: u64,
    pub(crate) span: Span,
    shape: Shape,
    /// `None` once abandoned.
    source: Option<Source>,
    len: usize,
    staged: usize,
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stream {}: {} of {}", self.id, self.staged, self.len)
    }
}

impl Stream {
    pub(crate) fn new(id: u64, span: Span, shape: Shape, source: Source, len: usize) -> Self {
        Self {
            id,
            span,
            shape,
            source: Some(source),
            len,
            staged: 0,
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.source.is_none() || self.staged == self.len
    }

    pub(crate) fn is_to_buffer(&self) -> bool {
        matches!(self.shape, Shape::Buffer)
    }

    pub(crate) fn has_started(&self) -> bool {
        self.staged > 0
    }

    /// Whether starting with a piece of `room` bytes has to wait for the next batch. A split upload
    /// keeps its whole span until its last piece, so this batch must not release any of it.
    pub(crate) fn clashes_with(&self, batch: &Batch, room: usize) -> bool {
        match self.shape {
            Shape::Buffer => room < self.len && batch.releases_buffer(self.span),
            Shape::Image(..) => batch.touches_image(self.span),
        }
    }

    pub(crate) fn smallest_piece(&self, space: &LaneSpace) -> usize {
        match &self.shape {
            Shape::Buffer => (self.len - self.staged)
                .min(SMALLEST_BUFFER_PIECE)
                .min(space.largest_piece()),
            Shape::Image(to, _, cutter) => cutter.smallest(to).byte_len(to),
        }
    }

    /// Stages the next piece. `room` is enough for the smallest, and `space` has that much free.
    pub(crate) fn stage(&mut self, room: usize, space: &mut LaneSpace, batch: &mut Batch) {
        let Some(source) = &self.source else { return };
        let bytes = (**source).as_ref();
        let start = self.staged;
        match &mut self.shape {
            Shape::Buffer => {
                self.staged += room.min(self.len - start);
                let run = std::iter::once(start..self.staged);
                let from = gather(bytes, run, self.staged - start, space, batch);
                let [first, end] = [start, self.staged].map(|at| self.span.start + at as u64);
                batch.copy_to_buffer(from, Span::new(self.span.resource, first..end));
                if self.staged == self.len {
                    batch.finish_buffer(self.span);
                }
            }
            Shape::Image(to, route, cutter) => {
                let piece = cutter.cut(to, room);
                self.staged += piece.byte_len(to);
                let from = gather(bytes, piece.rows(to), self.staged - start, space, batch);
                let copy = ImageCopy {
                    to: *to,
                    region: piece.region(to, from),
                    is_first: start == 0,
                    is_last: self.staged == self.len,
                };
                batch.copy_to_image(*route, copy);
            }
        }
    }
}

/// Packs `runs`, `len` bytes in all, into the ring. Returns their offset in the staging buffer.
fn gather(
    bytes: &[u8],
    runs: impl Iterator<Item = Range<usize>>,
    len: usize,
    space: &mut LaneSpace,
    batch: &Batch,
) -> u64 {
    let slice = space.ring.reserve(len, ANY_TEXEL_ALIGNMENT);
    let mut slice = slice.expect("the piece was cut to the free space");
    for run in runs {
        slice.append(&bytes[run]).expect("the runs add up to `len`");
    }
    let region = space.ring.submit(slice.commit(), batch.number);
    space.charge(region)
}

/// One lane's streams, which are staged strictly in order.
#[derive(Debug)]
pub(crate) struct Backlog {
    streams: VecDeque<Stream>,
    /// The sources' total length.
    bytes: usize,
    max_bytes: usize,
    max_streams: usize,
}

impl Backlog {
    pub(crate) fn new(options: &TransferOptions) -> Self {
        Self {
            streams: VecDeque::new(),
            bytes: 0,
            max_bytes: options.max_backlog_bytes,
            max_streams: options.max_backlog_uploads,
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.streams.is_empty()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn check_room(&self, len: usize) -> Result<(), Busy> {
        let fits = self.streams.len() < self.max_streams
            && (self.bytes == 0 || self.bytes.saturating_add(len) <= self.max_bytes);
        fits.then_some(()).ok_or(Busy::Backlog)
    }

    pub(crate) fn push(&mut self, stream: Stream) {
        self.bytes += stream.len;
        self.streams.push_back(stream);
    }

    pub(crate) fn front_mut(&mut self) -> Option<&mut Stream> {
        self.streams.front_mut()
    }

    pub(crate) fn pop(&mut self) {
        if let Some(stream) = self.streams.pop_front().filter(|s| s.source.is_some()) {
            self.bytes -= stream.len;
        }
    }

    /// Whether a stream older than `id` has yet to write some of `span`.
    pub(crate) fn blocks(&self, span: Span, id: u64) -> bool {
        (self.streams.iter().take_while(|stream| stream.id < id))
            .any(|stream| stream.span.overlaps(span) && !stream.is_over())
    }

    /// The streams keep their places, so that the lane's tickets still become ready in order.
    pub(crate) fn abandon(&mut self, mut is_chosen: impl FnMut(&Stream) -> bool) {
        for stream in self.streams.iter_mut().filter(|stream| is_chosen(stream)) {
            if stream.source.take().is_some() {
                self.bytes -= stream.len;
            }
        }
    }
}
