//! The transfer queue and the megabuffers, as a store for meshes.

use std::rc::Rc;

use ash::vk;
use voxweir_mesh::QuadMesh;
use voxweir_transfer::{
    BufferDestination, DeviceHandles, Lane, Megabuffer, MegabufferError, MegabufferOptions,
    MegabufferRange, MegabufferStats, PageMemory, Queue, Ticket, Transfer, TransferError,
    TransferOptions, TransferStats, UploadError,
};

use super::device::Device;
use super::pages::{PagePlan, QUAD_BYTES};
use super::parcels::{Parcels, Route};
use super::textures::Textures;
use crate::error::OrRenderError;
use crate::scene::{Memory, Page, Placement};
use crate::streaming::{Haste, MeshStore, Occupancy, Refusal};
use crate::{PassOptions, RenderError, UploadMode};

/// A mesh's quads, in a megabuffer or on their way there.
pub(crate) struct Upload {
    range: MegabufferRange,
    memory: Memory,
}

/// What a mesh's arrival is known by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arrival {
    Ticket(Ticket),
    Parcel(u64),
}

pub(crate) struct Uploads {
    transfer: Transfer,
    parcels: Parcels,
    /// By memory. The overflow exists only while it holds something, and neither does once shut down.
    megabuffers: [Option<Megabuffer>; 2],
    /// Overflows that have emptied, and for how many more frames a descriptor set may refer to each.
    leaving: Vec<(usize, Megabuffer)>,
    frames_in_flight: usize,
    plan: PagePlan,
    /// Textures whose upload failed, and which the transfer may still write to.
    unfilled: Option<Rc<Textures>>,
    device: Rc<Device>,
}

impl Uploads {
    /// It must be [shut down](Self::shutdown).
    ///
    /// # Safety
    /// The queues are the device's. Every call that takes a queue is given the same one.
    pub(crate) unsafe fn new(
        device: &Rc<Device>,
        graphics: &mut Queue,
        dedicated: Option<Queue>,
        options: &PassOptions,
    ) -> Result<Self, RenderError> {
        let narrow = |bytes| usize::try_from(bytes).unwrap_or(usize::MAX);
        let mut transfer_options = TransferOptions::default();
        transfer_options.staging_bytes = narrow(options.staging_bytes);
        transfer_options.max_bytes_per_frame = narrow(options.max_upload_bytes_per_frame);
        transfer_options.max_urgent_bytes_per_frame = narrow(options.max_upload_bytes_per_frame);
        let handles = DeviceHandles::new(&device.instance, device.physical, &device.raw);
        // SAFETY: the queues and the allocator are the device's, which has the features that are
        // needed and outlives `self`.
        let transfer = device.with_allocator(|allocator| unsafe {
            Transfer::new(handles, graphics, dedicated, allocator, transfer_options)
        });
        let mut uploads = Self {
            transfer: transfer.or_render_error()?,
            // The normal lane has three quarters of the staging memory, and two parcels fit in that.
            parcels: Parcels::new(narrow(
                (options.max_upload_bytes_per_frame).min(options.staging_bytes / 3),
            )),
            megabuffers: [None, None],
            leaving: Vec::new(),
            frames_in_flight: options.frames_in_flight.max(1),
            plan: device.page_plan(options),
            unfilled: None,
            device: Rc::clone(device),
        };
        if let Err(error) = uploads.make_first_page() {
            // The first error is the one that matters.
            let _ = uploads.shutdown(graphics);
            return Err(error);
        }
        Ok(uploads)
    }

    /// Most views fit in the first page, and making it would hold up a frame.
    fn make_first_page(&mut self) -> Result<(), RenderError> {
        let megabuffer = self.megabuffer(Memory::Device)?;
        let megabuffer = self.megabuffers[Memory::Device as usize].insert(megabuffer);
        match (self.device).with_allocator(|it| megabuffer.preallocate(&self.transfer, it, 1)) {
            Ok(()) => Ok(()),
            Err(MegabufferError::Device(error)) => Err(translate(error)),
            Err(other) => Err(RenderError::Driver(other.to_string())),
        }
    }

    fn megabuffer(&self, memory: Memory) -> Result<Megabuffer, RenderError> {
        let mut options = MegabufferOptions::default();
        options.page_bytes = self.plan.page_bytes[memory as usize];
        options.max_bytes = options.page_bytes * u64::from(self.plan.most_pages[memory as usize]);
        options.alignment = QUAD_BYTES;
        options.memory = [PageMemory::Device, PageMemory::Host][memory as usize];
        // SAFETY: it is used only with this transfer and this allocator, and is destroyed only when
        // the device has finished with it.
        unsafe { Megabuffer::new(&self.transfer, options) }.or_render_error()
    }

    #[inline]
    fn stats(&self, memory: Memory) -> MegabufferStats {
        let megabuffer = self.megabuffers[memory as usize].as_ref();
        megabuffer.map(Megabuffer::stats).unwrap_or_default()
    }

    pub(crate) fn overflow_bytes(&self) -> u64 {
        let stats = self.stats(Memory::Overflow);
        stats.used_bytes + stats.retiring_bytes
    }

    pub(crate) fn mode(&self) -> UploadMode {
        if self.transfer.is_dedicated() {
            UploadMode::Dedicated
        } else {
            UploadMode::Shared
        }
    }

    pub(crate) fn transfer_stats(&self) -> TransferStats {
        self.transfer.stats()
    }

    /// The bytes that have been accepted, and have yet to reach the staging ring.
    pub(crate) fn unstaged_bytes(&self) -> u64 {
        self.parcels.unstaged_bytes() + self.transfer.stats().backlog_bytes
    }

    /// Acquires the copies that have completed, and gives back the meshes that it took and no
    /// longer needs. It never waits.
    pub(crate) fn begin_frame(
        &mut self,
        graphics: &mut Queue,
        spend: impl FnMut(QuadMesh),
    ) -> Result<(), RenderError> {
        self.transfer.begin_frame(graphics).or_render_error()?;
        // SAFETY: the ranges are new, and the streamer neither draws nor frees them before they are ready.
        unsafe { self.parcels.receive(&mut self.transfer, spend) }.or_render_error()?;
        for megabuffer in self.megabuffers.iter_mut().flatten() {
            megabuffer.reclaim(&self.transfer);
        }
        let has_left = |(frames, _): &mut (usize, _)| {
            *frames -= 1;
            *frames == 0
        };
        for (_, mut overflow) in self.leaving.extract_if(.., has_left) {
            // SAFETY: every range has retired, and the frames that had the pages bound have finished.
            (self.device).with_allocator(|allocator| unsafe { overflow.destroy(allocator) });
        }
        if self.overflow_bytes() == 0
            && let Some(overflow) = self.megabuffers[Memory::Overflow as usize].take()
        {
            self.leaving.push((self.frames_in_flight, overflow));
            self.device.note_new_resource();
        }
        Ok(())
    }

    /// Submits this frame's copies. It never waits.
    pub(crate) fn submit(&mut self, graphics: &mut Queue) -> Result<(), RenderError> {
        self.transfer.submit(graphics).or_render_error()?;
        self.parcels.send(&mut self.transfer).or_render_error()
    }

    /// Uploads every texel of new textures, and waits until they are ready.
    pub(super) fn fill(
        &mut self,
        graphics: &mut Queue,
        textures: &Rc<Textures>,
    ) -> Result<(), RenderError> {
        self.unfilled = Some(Rc::clone(textures));
        for (to, texels) in textures.levels() {
            // SAFETY: nothing uses the image yet, and it is kept until a flush or the shutdown.
            // The packer holds no slice of the urgent lane's ring, so that one always has room.
            unsafe { self.transfer.stream(to, texels, Lane::Urgent) }.map_err(|refused| {
                match refused.reason().clone() {
                    UploadError::Device(error) => translate(error),
                    other => RenderError::Driver(other.to_string()),
                }
            })?;
            self.transfer.flush(graphics).or_render_error()?;
        }
        self.unfilled = None;
        Ok(())
    }

    pub(super) fn pages(&self, memory: Memory) -> impl Iterator<Item = vk::Buffer> {
        self.megabuffers[memory as usize]
            .iter()
            .flat_map(Megabuffer::pages)
            .map(|page| page.buffer())
    }

    /// Waits for both queues, and frees everything.
    pub(crate) fn shutdown(&mut self, graphics: &mut Queue) -> Result<(), RenderError> {
        self.parcels.shutdown();
        self.device.with_allocator(|allocator| {
            let result = self.transfer.shutdown(graphics, allocator);
            let leaving = self.leaving.drain(..).map(|(_, overflow)| overflow);
            for mut megabuffer in
                (self.megabuffers.iter_mut().filter_map(Option::take)).chain(leaving)
            {
                // SAFETY: the transfer has shut down, so no work uses the pages.
                unsafe { megabuffer.destroy(allocator) };
            }
            result.or_render_error()
        })
    }
}

impl MeshStore for Uploads {
    type Range = Upload;
    type Ticket = Arrival;

    #[inline]
    fn upload(
        &mut self,
        mesh: &mut QuadMesh,
        memory: Memory,
        haste: Haste,
    ) -> Result<(Upload, Arrival), Refusal> {
        if memory == Memory::Overflow && self.megabuffers[memory as usize].is_none() {
            let overflow = self.megabuffer(memory);
            self.megabuffers[memory as usize] = Some(overflow.map_err(Refusal::Failed)?);
        }
        let megabuffer = (self.megabuffers[memory as usize].as_mut()).ok_or(Refusal::NoRoom)?;
        let bytes = mesh.as_bytes_with_light();
        let (route, lane) = match haste {
            Haste::Relaxed => (self.parcels.route(bytes.len()), Lane::Normal),
            Haste::Prompt => (Route::Direct, Lane::Normal),
            Haste::Urgent => (Route::Direct, Lane::Urgent),
        };
        let uploaded = match route {
            Route::Direct => (self
                .device
                .with_allocator(|it| megabuffer.upload(&mut self.transfer, it, bytes, lane)))
            .map(|(range, ticket)| (range, Arrival::Ticket(ticket))),
            Route::Parcel => {
                let range = (self.device).with_allocator(|it| {
                    megabuffer.allocate(&self.transfer, it, bytes.len() as u64, 1)
                });
                range.map(|range| {
                    let to = BufferDestination::new(range.buffer(), range.offset());
                    let mut taken = std::mem::take(mesh);
                    mesh.empty_and_carry(taken.take_passages());
                    (range, Arrival::Parcel(self.parcels.add(taken, to)))
                })
            }
            Route::Later => return Err(Refusal::Busy),
        };
        match uploaded {
            Ok((range, arrival)) => Ok((Upload { range, memory }, arrival)),
            Err(MegabufferError::Busy(_)) => Err(Refusal::Busy),
            Err(MegabufferError::Device(error)) => Err(Refusal::Failed(translate(error))),
            Err(_) => Err(Refusal::NoRoom),
        }
    }

    #[inline]
    fn is_ready(&self, arrival: Arrival) -> bool {
        match arrival {
            Arrival::Ticket(ticket) => self.transfer.is_ready(ticket),
            Arrival::Parcel(number) => self.parcels.is_ready(number),
        }
    }

    #[inline]
    fn placement(&self, upload: &Upload) -> Placement {
        Placement {
            page: Page::new(upload.memory, upload.range.page()),
            first_quad: (upload.range.offset() / QUAD_BYTES) as u32,
        }
    }

    #[inline]
    fn free(&mut self, upload: Upload) {
        if let Some(megabuffer) = &mut self.megabuffers[upload.memory as usize] {
            megabuffer.free(&mut self.transfer, upload.range);
        }
    }

    #[inline]
    fn occupancy(&self) -> Occupancy {
        let stats = self.stats(Memory::Device);
        Occupancy {
            used: stats.used_bytes,
            retiring: stats.retiring_bytes,
            cap: stats.max_bytes,
            // An empty page grants at least this much in one piece.
            largest_mesh: self.plan.page_bytes[Memory::Device as usize] / 9 * 8,
        }
    }
}

fn translate(error: TransferError) -> RenderError {
    match error {
        TransferError::DeviceLost => RenderError::DeviceLost,
        TransferError::OutOfMemory => RenderError::OutOfMemory,
        TransferError::BufferTooLarge {
            requested, largest, ..
        } => RenderError::BufferPastLimit {
            bytes: requested,
            limit: largest,
        },
        other => RenderError::Driver(other.to_string()),
    }
}

impl<T> OrRenderError<T> for Result<T, TransferError> {
    fn or_render_error(self) -> Result<T, RenderError> {
        self.map_err(translate)
    }
}
