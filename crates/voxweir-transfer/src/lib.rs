//! Vulkan uploads that never stall a frame, for any engine built on `ash` and `gpu-allocator`.
//!
//! [`Transfer`] stages bytes in a ring, copies them to buffers and images on a dedicated transfer
//! queue, and hands the results to the graphics queue. Each upload has a [`Ticket`] to poll.
//! [`Megabuffer`] packs many small buffers, such as meshes, into a few device-local pages.
//! [`Packer`] is a thread that does the copying into the ring.
//!
//! The versions of [`ash`] and [`gpu_allocator`] that it takes are re-exported.
//!
//! # Trade-offs
//!
//! - An upload is ready a frame or more after it is made. In return, graphics only ever waits for
//!   copies that have already completed. Data that this very frame needs, such as its uniforms,
//!   belongs in a mapped buffer.
//! - Memory and time are bounded. Where wgpu's `StagingBelt` allocates another buffer, this says
//!   [`Busy`], and the caller tries again next frame.
//! - The engine keeps its device, queues and allocator, and records no barrier of ours. The price
//!   is one small submit to the graphics queue in frames that acquire or free something.
//! - It needs Vulkan 1.3, with `timelineSemaphore` and `synchronization2` turned on. Destinations
//!   have exclusive sharing, and images have a colour format with one plane.
//!
//! # Mechanism
//!
//! A frame's uploads form a batch. [`Transfer::submit`] sorts its copies, merges adjacent ones,
//! cuts out bytes that later uploads overwrite, and records two command buffers from one list: the
//! copies with their release barriers, and the matching acquire barriers. The first goes to the
//! transfer queue at once. [`Transfer::begin_frame`] polls a timeline semaphore, and submits the
//! second for each batch that has completed; its tickets are then ready.
//!
//! An upload larger than a lane's ring or budget is split over frames, and released once, after the
//! last piece. What a transfer-only queue cannot do is recorded after the acquires instead: an
//! update to an image in use, or a mip level that the queue's granularity will not split.
//! Overlapping uploads land in the order they were made, whatever their size, lane or queue.
//!
//! With no dedicated queue, the copies go to the graphics queue, behind the same API.
//!
//! # Example
//!
//! ```
//! use voxweir_transfer::{
//!     DeviceHandles, Lane, Megabuffer, MegabufferOptions, Queue, Transfer, TransferOptions,
//! };
//!
//! # let gpu = voxweir_vulkan_fixture::Gpu::validated();
//! # let (instance, physical_device, device) = (&gpu.instance, gpu.physical_device, &gpu.device);
//! # let (graphics_queue, graphics_family) = (gpu.graphics.handle, gpu.graphics.family);
//! # let transfer_queue = gpu.transfer.map(|queue| (queue.handle, queue.family));
//! # let allocator = &mut *gpu.allocator();
//! // The device was made with a queue of the family from `choose_transfer_family`, if any.
//! let handles = DeviceHandles::new(instance, physical_device, device);
//! let mut graphics = unsafe { Queue::new(graphics_queue, graphics_family) };
//! let dedicated = transfer_queue.map(|(queue, family)| unsafe { Queue::new(queue, family) });
//! let options = TransferOptions::default();
//! let mut transfer = unsafe { Transfer::new(handles, &graphics, dedicated, allocator, options)? };
//! let mut meshes = unsafe { Megabuffer::new(&transfer, MegabufferOptions::default())? };
//!
//! let (mesh, ticket) = meshes.upload(&mut transfer, allocator, &[1; 4096], Lane::Normal)?;
//!
//! while !transfer.is_ready(ticket) {
//!     transfer.begin_frame(&mut graphics)?;
//!     // Swap in what is ready, free what it replaces, and upload more.
//!     transfer.submit(&mut graphics)?;
//!     // Record the frame, and submit it to `graphics.handle()`.
//! }
//! // Frames may now draw from `mesh.buffer()` at `mesh.offset()`.
//! meshes.free(&mut transfer, mesh);
//!
//! transfer.shutdown(&mut graphics, allocator)?;
//! unsafe { meshes.destroy(allocator) };
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod destination;
mod error;
mod family;
mod gpu;
mod megabuffer;
mod options;
mod packer;
mod plan;
mod sync;
mod ticket;
mod transfer;
mod uploads;

pub use ash;
pub use gpu_allocator;
pub use voxweir_ring as ring;

pub use destination::{BufferDestination, Destination, Image, ImageDestination, TexelBlock};
pub use error::{Busy, InvalidUpload, MegabufferError, RefusedError, TransferError, UploadError};
pub use family::choose_transfer_family;
pub use gpu::{DeviceHandles, Queue};
pub use megabuffer::{Megabuffer, MegabufferRange, MegabufferStats, Page};
pub use options::{Lane, MegabufferOptions, PageMemory, TransferOptions};
pub use packer::Packer;
pub use ticket::{Checkpoint, Ticket};
pub use transfer::{Transfer, TransferStats};
pub use voxweir_ring::{Committed, Slice};
