//! Admits uploads to the open batch, or to a lane's backlog.

use voxweir_ring::{Committed, Region, Ring, Slice};

use super::batch::Route;
use super::lane::LaneSpace;
use super::pieces::{Cutter, Piece};
use super::stream::{Backlog, Shape, Source, Stream};
use super::{Batch, ImageCopy, Span};
use crate::destination::ANY_TEXEL_ALIGNMENT;
use crate::ticket::Awaits;
use crate::{
    BufferDestination, Busy, Destination, InvalidUpload, Lane, Ticket, TransferOptions, UploadError,
};

/// Suits any texel, and keeps two workers' slices off one cache line.
const SLICE_ALIGNMENT: usize = 2 * ANY_TEXEL_ALIGNMENT;
/// Copy engines are slower from odd addresses.
const BUFFER_ALIGNMENT: usize = 16;
const LANES: [Lane; 2] = [Lane::Urgent, Lane::Normal];

/// Where the normal lane's ring ends and the urgent lane's starts, so that an aligned offset in
/// either ring is as aligned in the staging buffer.
pub(crate) fn split_staging(staging_bytes: usize) -> usize {
    staging_bytes / 4 * 3 / SLICE_ALIGNMENT * SLICE_ALIGNMENT
}

/// Which queue does the copies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Routing {
    Shared,
    Dedicated { granularity: [u32; 3] },
}

/// What became of a committed slice.
#[derive(Debug)]
pub(crate) enum Staged {
    InBatch(Ticket),
    /// It must land after a split upload, which could never finish while this held up the ring.
    /// The caller copies the region out, and enqueues it in this lane.
    MustWait(Lane, Region),
}

#[derive(Debug)]
pub(crate) struct Planner {
    pub(crate) batch: Batch,
    pub(crate) spaces: [LaneSpace; 2],
    pub(crate) backlogs: [Backlog; 2],
    routing: Routing,
    last_stream: u64,
    pub(crate) accepted_bytes: u64,
}

impl Planner {
    /// The rings are the normal lane's and the urgent lane's, one after the other in one buffer.
    pub(crate) fn new(
        [normal, urgent]: [Ring; 2],
        routing: Routing,
        options: &TransferOptions,
    ) -> Self {
        let urgent_base = normal.capacity();
        Self {
            batch: Batch::first(matches!(routing, Routing::Dedicated { .. })),
            spaces: [
                LaneSpace::new(normal, 0, options.max_bytes_per_frame),
                LaneSpace::new(urgent, urgent_base, options.max_urgent_bytes_per_frame),
            ],
            backlogs: [Backlog::new(options), Backlog::new(options)],
            routing,
            last_stream: 0,
            accepted_bytes: 0,
        }
    }

    #[inline]
    pub(crate) fn has_backlog(&self) -> bool {
        !self.backlogs.iter().all(Backlog::is_empty)
    }

    #[inline]
    fn is_behind_stream(&self, span: Span) -> bool {
        self.has_backlog() && (self.backlogs.iter()).any(|backlog| backlog.blocks(span, u64::MAX))
    }

    pub(crate) fn lent_slices(&self) -> usize {
        self.spaces.iter().map(|s| s.ring.lent_slices()).sum()
    }

    #[inline]
    pub(crate) fn upload(
        &mut self,
        to: &Destination,
        bytes: &[u8],
        lane: Lane,
    ) -> Result<Ticket, UploadError> {
        let span = to.check(bytes.len())?;
        if bytes.is_empty() {
            return Ok(Ticket::READY);
        }
        if bytes.len() > self.spaces[lane as usize].largest_piece() || self.is_behind_stream(span) {
            return self.upload_through_backlog(to, bytes, lane);
        }
        let space = &mut self.spaces[lane as usize];
        space.check_budget(bytes.len())?;
        space.check_not_draining()?;
        let alignment = match to {
            Destination::Buffer(_) if self.batch.copies.is_continued_by(span) => 1,
            Destination::Buffer(_) => BUFFER_ALIGNMENT,
            Destination::Image(_) => ANY_TEXEL_ALIGNMENT,
        };
        let region = space.ring.push(bytes, alignment, self.batch.number);
        let from = space.charge(region.map_err(|_| Busy::Ring)?);
        Ok(self.add_whole(to, span, from, bytes.len()))
    }

    #[cold]
    fn upload_through_backlog(
        &mut self,
        to: &Destination,
        bytes: &[u8],
        lane: Lane,
    ) -> Result<Ticket, UploadError> {
        let span = self.check_stream(to, bytes.len(), lane)?;
        Ok(self.enqueue(to, span, Box::new(bytes.to_vec()), bytes.len(), lane))
    }

    #[inline]
    fn add_whole(&mut self, to: &Destination, span: Span, from: u64, len: usize) -> Ticket {
        self.accepted_bytes += len as u64;
        match to {
            Destination::Buffer(_) => {
                self.batch.copy_to_buffer(from, span);
                self.batch.finish_buffer(span);
            }
            Destination::Image(to) => {
                let route = match to.in_use || self.batch.touches_image(span) {
                    true => Route::Ordered,
                    false => Route::Bulk,
                };
                let copy = ImageCopy {
                    to: *to,
                    region: Piece::whole(to).region(to, from),
                    is_first: true,
                    is_last: true,
                };
                self.batch.copy_to_image(route, copy);
            }
        }
        Ticket(Awaits::Batch(self.batch.number))
    }

    pub(crate) fn reserve(&mut self, len: usize, lane: Lane) -> Result<Slice, UploadError> {
        let space = &mut self.spaces[lane as usize];
        let (requested, largest) = (len, space.largest_piece());
        if requested > largest {
            return Err(InvalidUpload::NeverFits { requested, largest }.into());
        }
        space.check_not_draining()?;
        Ok((space.ring.reserve(len, SLICE_ALIGNMENT)).map_err(|_| Busy::Ring)?)
    }

    /// Says whether [`add_committed`](Self::add_committed) may be called, and with what.
    pub(crate) fn check_committed(
        &self,
        to: &Destination,
        committed: &Committed,
    ) -> Result<(Span, Lane), UploadError> {
        let span = to.check(committed.len())?;
        let lane = self.lane_with_budget_for(committed)?;
        let space = &self.spaces[lane as usize];
        // While the ring drains, this may be the very slice that holds the backlog up, so it may
        // pass the cap. No new slices are lent meanwhile, which bounds by how much.
        if !space.is_draining && self.is_behind_stream(span) {
            self.backlogs[lane as usize].check_room(committed.len())?;
        }
        Ok((span, lane))
    }

    fn lane_with_budget_for(&self, committed: &Committed) -> Result<Lane, UploadError> {
        let lane = (LANES.into_iter())
            .find(|&lane| self.spaces[lane as usize].ring.owns(committed))
            .ok_or(InvalidUpload::ForeignSlice)?;
        self.spaces[lane as usize].check_budget(committed.len())?;
        Ok(lane)
    }

    /// Says whether [`add_parts`](Self::add_parts) may be called, and in which lane.
    pub(crate) fn check_parts(
        &self,
        parts: &[(BufferDestination, usize)],
        committed: &Committed,
    ) -> Result<Lane, UploadError> {
        let (mut total, mut is_behind_stream) = (0_usize, false);
        for &(to, len) in parts {
            is_behind_stream |= self.is_behind_stream(Destination::Buffer(to).check(len)?);
            total = total.saturating_add(len);
        }
        if total != committed.len() {
            return Err(InvalidUpload::WrongParts.into());
        }
        let lane = self.lane_with_budget_for(committed)?;
        (!is_behind_stream)
            .then_some(lane)
            .ok_or(Busy::Backlog.into())
    }

    pub(crate) fn add_parts(
        &mut self,
        parts: &[(BufferDestination, usize)],
        lane: Lane,
        committed: Committed,
    ) -> Ticket {
        let (space, mut ticket) = (&mut self.spaces[lane as usize], Ticket::READY);
        if committed.is_empty() {
            return ticket;
        }
        let region = space.ring.submit(committed, self.batch.number);
        let mut from = space.charge(region);
        for &(to, len) in parts.iter().filter(|part| part.1 > 0) {
            let to = Destination::Buffer(to);
            let span = to.check(len).expect("the parts were checked");
            ticket = self.add_whole(&to, span, from, len);
            from += len as u64;
        }
        ticket
    }

    pub(crate) fn add_committed(
        &mut self,
        to: &Destination,
        (span, lane): (Span, Lane),
        committed: Committed,
    ) -> Staged {
        if committed.is_empty() {
            return Staged::InBatch(Ticket::READY);
        }
        let space = &mut self.spaces[lane as usize];
        let region = space.ring.submit(committed, self.batch.number);
        let from = space.charge(region);
        if self.is_behind_stream(span) {
            self.batch.is_awaited = true;
            return Staged::MustWait(lane, region);
        }
        Staged::InBatch(self.add_whole(to, span, from, region.len()))
    }

    /// Says whether [`enqueue`](Self::enqueue) may be called, and with what span.
    pub(crate) fn check_stream(
        &self,
        to: &Destination,
        len: usize,
        lane: Lane,
    ) -> Result<Span, UploadError> {
        let span = to.check(len)?;
        self.backlogs[lane as usize].check_room(len)?;
        Ok(span)
    }

    pub(crate) fn enqueue(
        &mut self,
        to: &Destination,
        span: Span,
        source: Source,
        len: usize,
        lane: Lane,
    ) -> Ticket {
        if len == 0 {
            return Ticket::READY;
        }
        let shape = match *to {
            Destination::Buffer(_) => Shape::Buffer,
            Destination::Image(to) => {
                let cutter = Cutter::new(match self.routing {
                    Routing::Shared => [1; 3],
                    Routing::Dedicated { granularity } => granularity,
                });
                let largest = self.spaces[lane as usize].largest_piece();
                if to.in_use || cutter.smallest(&to).byte_len(&to) > largest {
                    Shape::Image(to, Route::Ordered, Cutter::new([1; 3]))
                } else {
                    Shape::Image(to, Route::Bulk, cutter)
                }
            }
        };
        self.accepted_bytes += len as u64;
        self.last_stream += 1;
        let stream = Stream::new(self.last_stream, span, shape, source, len);
        self.backlogs[lane as usize].push(stream);
        Ticket(Awaits::Stream(lane, self.last_stream))
    }

    /// Starts a frame. Split uploads get half of each lane before newcomers get any, so neither
    /// can starve the other.
    pub(crate) fn begin_frame(&mut self, last_batch_read: u64) {
        for lane in LANES {
            let space = &mut self.spaces[lane as usize];
            space.begin_frame(last_batch_read);
            let free = space.ring.capacity() - space.ring.used();
            let half = space.budget.min(free) / 2;
            self.spaces[lane as usize].is_draining = !self.stage_streams(lane, half);
        }
    }

    /// Gives split uploads whatever the frame's other uploads left.
    pub(crate) fn end_frame(&mut self) {
        for lane in LANES {
            self.stage_streams(lane, usize::MAX);
        }
    }

    /// Stages about `share` bytes of a lane's backlog, or one smallest piece if that is more.
    /// Returns false if there was no room even for that.
    fn stage_streams(&mut self, lane: Lane, share: usize) -> bool {
        let space = &mut self.spaces[lane as usize];
        let [normal, urgent] = &mut self.backlogs;
        let (backlog, other) = match lane {
            Lane::Normal => (normal, urgent),
            Lane::Urgent => (urgent, normal),
        };
        let budget = space.budget;
        while let Some(stream) = backlog.front_mut() {
            if stream.is_over() {
                self.batch.last_streams[lane as usize] = stream.id;
                self.batch.is_awaited = true;
                backlog.pop();
                continue;
            }
            let (spent, smallest) = (budget - space.budget, stream.smallest_piece(space));
            let allowed = match spent {
                0 => share.max(smallest),
                _ => share.saturating_sub(spent),
            };
            let room =
                (space.ring.largest_free(ANY_TEXEL_ALIGNMENT)).min(space.budget.min(allowed));
            if room < smallest {
                return spent > 0;
            }
            if !stream.has_started()
                && (other.blocks(stream.span, stream.id) || stream.clashes_with(&self.batch, room))
            {
                break;
            }
            stream.stage(room, space, &mut self.batch);
        }
        true
    }
}
