//! The transfer queue and the megabuffer, as a store for meshes.

use std::rc::Rc;

use ash::vk;
use voxweir_mesh::Quad;
use voxweir_transfer::{
    DeviceHandles, Lane, Megabuffer, MegabufferError, MegabufferOptions, MegabufferRange, Ticket,
    Transfer, TransferError, TransferOptions, TransferStats,
};

use super::device::Device;
use crate::error::OrRenderError;
use crate::scene::Placement;
use crate::streaming::{MeshStore, Occupancy, Refusal};
use crate::{RenderError, RendererOptions, UploadMode};

/// The largest storage buffer that every device can bind. A draw call ends where the page changes,
/// so pages are as large as they can be.
const LARGEST_PAGE_BYTES: u64 = 128 << 20;
const QUAD_BYTES: u64 = size_of::<Quad>() as u64;

/// A mesh's quads, in the megabuffer or on their way there.
pub(crate) struct Upload {
    range: MegabufferRange,
    ticket: Ticket,
}

pub(crate) struct Uploads {
    transfer: Transfer,
    /// `None` once shut down.
    megabuffer: Option<Megabuffer>,
    device: Rc<Device>,
}

impl Uploads {
    pub(crate) fn new(device: &Rc<Device>, options: &RendererOptions) -> Result<Self, RenderError> {
        let narrow = |bytes| usize::try_from(bytes).unwrap_or(usize::MAX);
        let mut transfer_options = TransferOptions::default();
        transfer_options.staging_bytes = narrow(options.staging_bytes);
        transfer_options.max_bytes_per_frame = narrow(options.max_upload_bytes_per_frame);
        transfer_options.max_urgent_bytes_per_frame = narrow(options.max_upload_bytes_per_frame);
        let handles = DeviceHandles::new(&device.instance.raw, device.physical, &device.raw);
        // SAFETY: the queues and the allocator are the device's, which has the features that are
        // needed and outlives `self`.
        let transfer = unsafe {
            Transfer::new(
                handles,
                &device.graphics.borrow(),
                device.dedicated.take(),
                &mut device.allocator.borrow_mut(),
                transfer_options,
            )
        };
        let mut uploads = Self {
            transfer: transfer.or_render_error()?,
            megabuffer: None,
            device: Rc::clone(device),
        };

        let pages = options.max_megabuffer_bytes.div_ceil(LARGEST_PAGE_BYTES);
        let mut megabuffer_options = MegabufferOptions::default();
        megabuffer_options.page_bytes =
            options.max_megabuffer_bytes / pages / QUAD_BYTES * QUAD_BYTES;
        megabuffer_options.max_bytes = megabuffer_options.page_bytes * pages;
        megabuffer_options.alignment = QUAD_BYTES;
        // SAFETY: it is used only with this transfer and this allocator, and destroyed after them.
        let megabuffer = unsafe { Megabuffer::new(&uploads.transfer, megabuffer_options) };
        let megabuffer = uploads.megabuffer.insert(megabuffer.or_render_error()?);
        // Most views fit in the first page, and making it would hold up a frame.
        let made = megabuffer.preallocate(&uploads.transfer, &mut device.allocator.borrow_mut(), 1);
        match made {
            Ok(()) => Ok(uploads),
            Err(MegabufferError::Device(error)) => Err(translate(error)),
            Err(other) => Err(RenderError::Driver(other.to_string())),
        }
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

    /// Acquires the copies that have completed. It never waits.
    pub(crate) fn begin_frame(&mut self) -> Result<(), RenderError> {
        self.transfer
            .begin_frame(&mut self.device.graphics.borrow_mut())
            .or_render_error()?;
        if let Some(megabuffer) = &mut self.megabuffer {
            megabuffer.reclaim(&self.transfer);
        }
        Ok(())
    }

    /// Submits this frame's copies. It never waits.
    pub(crate) fn submit(&mut self) -> Result<(), RenderError> {
        self.transfer
            .submit(&mut self.device.graphics.borrow_mut())
            .or_render_error()
    }

    pub(super) fn pages(&self) -> impl Iterator<Item = vk::Buffer> {
        self.megabuffer
            .iter()
            .flat_map(Megabuffer::pages)
            .map(|page| page.buffer())
    }

    /// Waits for both queues, and frees everything.
    pub(crate) fn shutdown(&mut self) -> Result<(), RenderError> {
        let mut allocator = self.device.allocator.borrow_mut();
        let result = self
            .transfer
            .shutdown(&mut self.device.graphics.borrow_mut(), &mut allocator);
        if let Some(mut megabuffer) = self.megabuffer.take() {
            // SAFETY: the transfer has shut down, so no work uses the pages.
            unsafe { megabuffer.destroy(&mut allocator) };
        }
        result.or_render_error()
    }
}

impl Drop for Uploads {
    fn drop(&mut self) {
        // `Renderer::shutdown` is for those who want the error.
        let _ = self.shutdown();
    }
}

impl MeshStore for Uploads {
    type Upload = Upload;

    fn upload(&mut self, quads: &[Quad], is_urgent: bool) -> Result<Upload, Refusal> {
        let megabuffer = self.megabuffer.as_mut().ok_or(Refusal::NoRoom)?;
        let lane = if is_urgent {
            Lane::Urgent
        } else {
            Lane::Normal
        };
        let allocator = &mut self.device.allocator.borrow_mut();
        match megabuffer.upload(
            &mut self.transfer,
            allocator,
            bytemuck::cast_slice(quads),
            lane,
        ) {
            Ok((range, ticket)) => Ok(Upload { range, ticket }),
            Err(MegabufferError::Busy(_)) => Err(Refusal::Busy),
            Err(MegabufferError::Device(error)) => Err(Refusal::Failed(translate(error))),
            Err(_) => Err(Refusal::NoRoom),
        }
    }

    fn is_ready(&self, upload: &Upload) -> bool {
        self.transfer.is_ready(upload.ticket)
    }

    fn placement(&self, upload: &Upload) -> Placement {
        Placement {
            page: upload.range.page() as u32,
            first_quad: (upload.range.offset() / QUAD_BYTES) as u32,
        }
    }

    fn free(&mut self, upload: Upload) {
        if let Some(megabuffer) = &mut self.megabuffer {
            megabuffer.free(&mut self.transfer, upload.range);
        }
    }

    fn occupancy(&self) -> Occupancy {
        self.megabuffer
            .as_ref()
            .map(Megabuffer::stats)
            .map_or_else(Occupancy::default, |stats| Occupancy {
                used: stats.used_bytes,
                retiring: stats.retiring_bytes,
                cap: stats.max_bytes,
            })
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
