//! The ways to make an upload, and what can be done with its ticket.

use crate::plan::Staged;
use crate::ticket::Awaits;
use crate::{
    BufferDestination, Committed, Destination, Lane, RefusedError, Slice, Ticket, Transfer,
    UploadError,
};

impl Transfer {
    /// Uploads `bytes`, of any length, which the caller may reuse at once.
    ///
    /// They are copied straight into the lane's ring, with no allocation. Only if they could never
    /// fit its ring or its budget, or overlap a split upload that is still waiting, are they copied
    /// to the heap and [streamed](Self::stream).
    ///
    /// # Errors
    ///
    /// If the lane is busy for now, the bytes do not suit the destination, or the device is lost.
    ///
    /// # Safety
    ///
    /// See [`Destination`].
    #[inline]
    pub unsafe fn upload(
        &mut self,
        to: impl Into<Destination>,
        bytes: &[u8],
        lane: Lane,
    ) -> Result<Ticket, UploadError> {
        self.check_alive()?;
        self.planner.upload(&to.into(), bytes, lane)
    }

    /// Takes `source`, and uploads it in pieces over as many frames as the lane's ring and budget
    /// need. It is dropped once the last piece is staged.
    ///
    /// Split uploads go first for half of each frame's budget, and get what is left of the rest.
    /// `source` must give the same bytes each time it is asked.
    ///
    /// # Errors
    ///
    /// If the lane's backlog is full, the bytes do not suit the destination, or the device is lost.
    ///
    /// # Safety
    ///
    /// See [`Destination`].
    pub unsafe fn stream<Source: AsRef<[u8]> + Send + Sync + 'static>(
        &mut self,
        to: impl Into<Destination>,
        source: Source,
        lane: Lane,
    ) -> Result<Ticket, RefusedError<Source>> {
        let (to, len) = (to.into(), source.as_ref().len());
        let alive = self.check_alive().map_err(UploadError::from);
        match alive.and_then(|()| self.planner.check_stream(&to, len, lane)) {
            Ok(span) => Ok(self.planner.enqueue(&to, span, Box::new(source), len, lane)),
            Err(error) => Err(RefusedError {
                error,
                value: source,
            }),
        }
    }

    /// Lends out staging memory for a worker to fill in place, which saves a copy. Pass the
    /// committed slice to [`upload_staged`](Self::upload_staged), or drop it.
    ///
    /// The lane's ring reclaims nothing past a slice that is still lent, so do not keep it long.
    ///
    /// # Errors
    ///
    /// If the ring is full for now, `len` exceeds the lane's ring or budget, or the device is lost.
    pub fn reserve(&mut self, len: usize, lane: Lane) -> Result<Slice, UploadError> {
        self.check_alive()?;
        self.planner.reserve(len, lane)
    }

    /// Uploads the filled part of a slice from [`reserve`](Self::reserve), and charges it to this
    /// frame's budget. Slices may come back in any order.
    ///
    /// # Errors
    ///
    /// If the lane is busy for now, the slice does not suit the destination, or the device is lost.
    ///
    /// # Safety
    ///
    /// See [`Destination`].
    pub unsafe fn upload_staged(
        &mut self,
        to: impl Into<Destination>,
        committed: Committed,
    ) -> Result<Ticket, RefusedError<Committed>> {
        let to = to.into();
        let alive = self.check_alive().map_err(UploadError::from);
        let checked = match alive.and_then(|()| self.planner.check_committed(&to, &committed)) {
            Ok(checked) => checked,
            Err(error) => {
                let value = committed;
                return Err(RefusedError { error, value });
            }
        };
        Ok(match self.planner.add_committed(&to, checked, committed) {
            Staged::InBatch(ticket) => ticket,
            Staged::MustWait(lane, region) => {
                let reader = self.planner.spaces[lane as usize].ring.reader();
                // SAFETY: the region was just staged in this ring, for a batch yet to be submitted.
                let bytes = Box::new(unsafe { reader.bytes(region) }.to_vec());
                (self.planner).enqueue(&to, checked.0, bytes, region.len(), lane)
            }
        })
    }

    /// Uploads a slice from [`reserve`](Self::reserve) as consecutive parts, each of so many bytes
    /// to a destination of its own, and charges it to this frame's budget. One ticket covers all.
    ///
    /// # Errors
    ///
    /// If the lane is busy for now, the parts do not add up to the slice, or the device is lost. A
    /// part that overlaps a split upload which is still waiting gives [`Backlog`](crate::Busy::Backlog).
    /// Drop the slice then, because that upload may need its room in the ring.
    ///
    /// # Safety
    ///
    /// See [`Destination`].
    pub unsafe fn scatter_staged(
        &mut self,
        parts: &[(BufferDestination, usize)],
        committed: Committed,
    ) -> Result<Ticket, RefusedError<Committed>> {
        let alive = self.check_alive().map_err(UploadError::from);
        match alive.and_then(|()| self.planner.check_parts(parts, &committed)) {
            Ok(lane) => Ok(self.planner.add_parts(parts, lane, committed)),
            Err(error) => Err(RefusedError {
                error,
                value: committed,
            }),
        }
    }

    /// Whether an upload is complete and acquired, so that graphics work submitted from now on may
    /// use it with no further barrier or wait.
    ///
    /// The answer changes only in [`begin_frame`](Self::begin_frame) and [`flush`](Self::flush).
    /// After the device is lost, tickets that were not ready never become so.
    #[inline]
    pub fn is_ready(&self, ticket: Ticket) -> bool {
        match ticket.0 {
            Awaits::Batch(batch) => batch <= self.flight.ready,
            Awaits::Stream(lane, id) => id <= self.flight.ready_streams[lane as usize],
        }
    }

    /// Stages no more of an upload, and drops its source. What is already staged still lands, with
    /// its barriers matched, and the ticket still becomes ready.
    ///
    /// The destination's contents are then undefined. So is the layout of an image that was being
    /// replaced: it has to be replaced again before it is used or updated.
    pub fn abandon(&mut self, ticket: Ticket) {
        if let Awaits::Stream(lane, id) = ticket.0 {
            self.planner.backlogs[lane as usize].abandon(|stream| stream.id == id);
        }
    }
}
