//! New requests on their way to the process thread, packed so that few bytes cross between cores.

use std::num::NonZeroU64;

use crate::class::Class;
use crate::id::Lease;
use crate::pages::Pages;
use crate::ranking::Bounds;
use crate::{Request, RequestId};

/// What every request has.
struct Head<J> {
    min: [f64; 3],
    class: Class,
    has_tail: bool,
    job: J,
}

/// What a request needs only if it is more than a point, or has a key.
struct Tail {
    max: [f64; 3],
    io_key: Option<NonZeroU64>,
}

impl<J> Head<J> {
    /// The head of a request. Its tail, if it needs one, goes on the end of `tails`.
    #[inline(always)]
    fn split(request: Request, job: J, tails: &mut Pages<Tail>) -> Self {
        let Request {
            bounds: Bounds { min, max },
            class,
            io_key,
        } = request;
        // Comparing bits, unlike comparing floats, folds away after `Request::at`.
        let is_point = (0..3).all(|axis| min[axis].to_bits() == max[axis].to_bits());
        let has_tail = !is_point || io_key.is_some();
        if has_tail {
            tails.push(Tail { max, io_key });
        }
        Self {
            min,
            class,
            has_tail,
            job,
        }
    }
}

pub(crate) struct Submissions<J> {
    heads: Pages<Head<J>>,
    tails: Pages<Tail>,
    /// These give each of `heads` its id, in turn.
    leases: Pages<Lease>,
    /// What is left of the last lease popped, in the holder that drains.
    lease: Lease,
    /// A request among `heads`, and one of its prerequisites.
    waits: Pages<(RequestId, RequestId)>,
}

impl<J> Default for Submissions<J> {
    fn default() -> Self {
        Self {
            heads: Pages::default(),
            tails: Pages::default(),
            leases: Pages::default(),
            lease: Lease::default(),
            waits: Pages::default(),
        }
    }
}

impl<J> Submissions<J> {
    pub(crate) fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.heads.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, request: Request, job: J) {
        self.heads.push(Head::split(request, job, &mut self.tails));
    }

    #[inline(always)]
    pub(crate) fn extend(&mut self, requests: impl ExactSizeIterator<Item = (Request, J)>) {
        let tails = &mut self.tails;
        (self.heads).extend(requests.map(|(request, job)| Head::split(request, job, tails)));
    }

    #[inline]
    pub(crate) fn push_lease(&mut self, lease: Lease) {
        self.leases.push(lease);
    }

    #[inline(always)]
    pub(crate) fn drain(&mut self, mut take: impl FnMut(RequestId, Request, J)) {
        self.heads.drain(
            #[inline(always)]
            |head| {
                if self.lease.slots == 0 {
                    self.lease = self.leases.pop().unwrap_or_default();
                }
                let id = self.lease.pop().expect("each request has a lease");
                let Head { min, class, .. } = head;
                let request = |max, io_key| Request {
                    bounds: Bounds { min, max },
                    class,
                    io_key,
                };
                // With a call of its own, a point stays in registers and its box folds away.
                if head.has_tail
                    && let Some(Tail { max, io_key }) = self.tails.pop()
                {
                    take(id, request(max, io_key), head.job);
                } else {
                    take(id, request(min, None), head.job);
                }
            },
        );
    }

    pub(crate) fn push_wait(&mut self, id: RequestId, prerequisite: RequestId) {
        self.waits.push((id, prerequisite));
    }

    pub(crate) fn drain_waits(&mut self, mut take: impl FnMut(RequestId, RequestId)) {
        self.waits
            .drain(|(id, prerequisite)| take(id, prerequisite));
    }

    pub(crate) fn take_from(&mut self, source: &mut Self) {
        self.heads.take_from(&mut source.heads);
        self.tails.take_from(&mut source.tails);
        self.leases.take_from(&mut source.leases);
        self.waits.take_from(&mut source.waits);
    }
}
