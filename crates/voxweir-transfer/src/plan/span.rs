//! The parts of resources that uploads contend for.

use std::ops::Range;

/// Bytes of a buffer, or subresources of an image.
///
/// A buffer and an image may have equal handles. Taking them for one resource only ever makes an
/// upload wait when it need not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub(crate) resource: u64,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

impl Span {
    #[inline]
    pub(crate) fn new(resource: u64, range: Range<u64>) -> Self {
        Self {
            resource,
            start: range.start,
            end: range.end,
        }
    }

    #[inline]
    pub(crate) fn len(self) -> u64 {
        self.end - self.start
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.resource == other.resource && self.start < other.end && other.start < self.end
    }

    #[inline]
    fn ends_before(self, other: Self) -> bool {
        (self.resource, self.end) <= (other.resource, other.start)
    }
}

/// Sorted spans that neither overlap nor touch.
#[derive(Debug, Default)]
pub(crate) struct SpanSet(Vec<Span>);

impl SpanSet {
    pub(crate) fn as_slice(&self) -> &[Span] {
        &self.0
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Becomes the union of `spans`.
    pub(crate) fn assign(&mut self, spans: impl Iterator<Item = Span>) {
        self.0.clear();
        self.0.extend(spans);
        self.0.sort_unstable();
        self.0.dedup_by(|next, kept| {
            let joins = next.resource == kept.resource && next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
    }

    pub(crate) fn insert(&mut self, mut span: Span) {
        let spans = &mut self.0;
        let first = spans.partition_point(|s| (s.resource, s.end) < (span.resource, span.start));
        let end = spans.partition_point(|s| (s.resource, s.start) <= (span.resource, span.end));
        for joined in spans.drain(first..end) {
            span.start = span.start.min(joined.start);
            span.end = span.end.max(joined.end);
        }
        spans.insert(first, span);
    }

    pub(crate) fn overlaps(&self, span: Span) -> bool {
        let first = self.0.partition_point(|s| s.ends_before(span));
        self.0.get(first).is_some_and(|s| s.overlaps(span))
    }

    pub(crate) fn intersects(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = (self.as_slice(), other.as_slice());
        while let ([a, our_rest @ ..], [b, their_rest @ ..]) = (ours, theirs) {
            if a.ends_before(*b) {
                ours = our_rest;
            } else if b.ends_before(*a) {
                theirs = their_rest;
            } else {
                return true;
            }
        }
        false
    }
}
