//! Hands the copying of streamed meshes into the staging ring to a thread.
//!
//! A *parcel* is the meshes that go in one slice of the ring. It is open while it gathers them,
//! is filled by the packer between two frames, and is then uploaded.

use std::collections::VecDeque;

use voxweir_mesh::QuadMesh;
use voxweir_transfer::{
    BufferDestination, Committed, Lane, Packer, Ticket, Transfer, TransferError, UploadError,
};

/// A frame copies this much itself, which is cheaper than waking the packer, and a frame sooner. In a
/// flood the packer is woken anyway, so it copies all.
const UNPACKED_BYTES_A_FRAME: usize = 16 << 10;

/// A ring that empties starts again from its first byte, but one that always has a slice lent never
/// empties. So a parcel waits a frame after this many bytes, and few of the ring's pages are touched.
const BYTES_BETWEEN_PAUSES: usize = 6 << 20;

struct Quads(QuadMesh);

impl AsRef<[u8]> for Quads {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes_with_light()
    }
}

/// How a mesh that nobody is waiting for gets into the ring.
pub(super) enum Route {
    /// The frame's own thread copies it.
    Direct,
    Parcel,
    /// It must wait for the next frame, or for the open parcel to go.
    Later,
}

pub(super) struct Parcels {
    /// `None` if the system refused a thread, or once shut down. Every route is then direct.
    packer: Option<Packer<Quads>>,
    /// The most bytes in a parcel, and the most that a frame takes unless they are one mesh.
    largest: usize,
    bytes_this_frame: usize,
    bytes_last_frame: usize,
    bytes_since_pause: usize,
    /// The open parcel. Parcels are numbered from 1.
    number: u64,
    meshes: Vec<Quads>,
    parts: Vec<(BufferDestination, usize)>,
    bytes: usize,
    /// The parcel before it, until that is uploaded.
    sent_parts: Vec<(BufferDestination, usize)>,
    packed: Option<Committed>,
    /// Of the parcels after `ready`, in order.
    tickets: VecDeque<Ticket>,
    ready: u64,
}

impl Parcels {
    /// `largest` is within the normal lane's budget and ring.
    pub(super) fn new(largest: usize) -> Self {
        Self {
            packer: Packer::new().ok(),
            largest,
            bytes_this_frame: 0,
            bytes_last_frame: 0,
            bytes_since_pause: 0,
            number: 1,
            meshes: Vec::new(),
            parts: Vec::new(),
            bytes: 0,
            sent_parts: Vec::new(),
            packed: None,
            tickets: VecDeque::new(),
            ready: 0,
        }
    }

    #[inline]
    pub(super) fn route(&mut self, bytes: usize) -> Route {
        self.bytes_this_frame += bytes;
        let is_direct = self.packer.is_none()
            || bytes > self.largest
            || self.bytes_this_frame.max(self.bytes_last_frame) <= UNPACKED_BYTES_A_FRAME;
        if self.bytes_this_frame > self.largest.max(bytes) {
            Route::Later
        } else if is_direct && self.meshes.is_empty() {
            Route::Direct
        } else if self.bytes + bytes <= self.largest {
            Route::Parcel
        } else {
            Route::Later
        }
    }

    /// Adds a mesh to the open parcel, and returns that parcel's number.
    #[inline]
    pub(super) fn add(&mut self, mesh: QuadMesh, to: BufferDestination) -> u64 {
        self.bytes += mesh.as_bytes_with_light().len();
        self.parts.push((to, mesh.as_bytes_with_light().len()));
        self.meshes.push(Quads(mesh));
        self.number
    }

    pub(super) fn is_ready(&self, parcel: u64) -> bool {
        parcel <= self.ready
    }

    /// The bytes of the open parcel, which have no place in the ring yet.
    pub(super) fn unstaged_bytes(&self) -> u64 {
        self.bytes as u64
    }

    /// Uploads the parcel that the packer has filled, if it has, and gives its meshes to `spend`.
    ///
    /// # Safety
    /// Each mesh's destination is allocated and unused until its parcel is ready.
    pub(super) unsafe fn receive(
        &mut self,
        transfer: &mut Transfer,
        spend: impl FnMut(QuadMesh),
    ) -> Result<(), TransferError> {
        self.bytes_last_frame = std::mem::take(&mut self.bytes_this_frame);
        while (self.tickets.pop_front_if(|it| transfer.is_ready(*it))).is_some() {
            self.ready += 1;
        }
        if let Some((committed, mut meshes)) = self.packer.as_mut().and_then(Packer::take) {
            self.packed = Some(committed);
            meshes.drain(..).map(|it| it.0).for_each(spend);
            if self.meshes.is_empty() {
                self.meshes = meshes;
            }
        }
        let Some(committed) = self.packed.take() else {
            return Ok(());
        };
        // SAFETY: passed on to the caller.
        match unsafe { transfer.scatter_staged(&self.sent_parts, committed) } {
            Ok(ticket) => {
                self.tickets.push_back(ticket);
                self.sent_parts.clear();
                Ok(())
            }
            Err(refused) => {
                let reason = refused.reason().clone();
                self.packed = Some(refused.into_inner());
                unless_busy(reason)
            }
        }
    }

    /// Gives the open parcel to the packer, if that is free and the ring has room.
    pub(super) fn send(&mut self, transfer: &mut Transfer) -> Result<(), TransferError> {
        let is_due = !self.meshes.is_empty() && self.sent_parts.is_empty();
        let Some(packer) = self.packer.as_mut().filter(|_| is_due) else {
            return Ok(());
        };
        if transfer.stats().staging_used_bytes == 0 {
            self.bytes_since_pause = 0;
        } else if self.bytes_since_pause >= BYTES_BETWEEN_PAUSES {
            self.bytes_since_pause = 0;
            return Ok(());
        }
        match transfer.reserve(self.bytes, Lane::Normal) {
            Ok(slice) => packer.start(slice, std::mem::take(&mut self.meshes)),
            Err(error) => return unless_busy(error),
        }
        std::mem::swap(&mut self.parts, &mut self.sent_parts);
        self.bytes_since_pause += std::mem::take(&mut self.bytes);
        self.number += 1;
        Ok(())
    }

    /// Ends the thread, and gives the ring its slice back.
    pub(super) fn shutdown(&mut self) {
        (self.packer, self.packed) = (None, None);
    }
}

fn unless_busy(error: UploadError) -> Result<(), TransferError> {
    match error {
        UploadError::Busy(_) => Ok(()),
        UploadError::Device(error) => Err(error),
        other => unreachable!("a parcel fits its lane and its destinations, but {other}"),
    }
}
