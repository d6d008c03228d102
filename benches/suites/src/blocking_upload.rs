//! Uploads as a first engine makes them: copy, submit, and wait.

use voxweir_transfer::{BufferDestination, Lane, Queue, Transfer};
use voxweir_vulkan_fixture::{Buffer, Gpu};

use crate::uploads::default_transfer;

const DESTINATION_BYTES: usize = 64 << 20;

/// Copies bytes to the device one upload at a time, each after the last in one buffer.
#[derive(Debug)]
pub struct BlockingUploader<'a> {
    gpu: &'a Gpu,
    transfer: Transfer,
    graphics: Queue,
    destination: Buffer<'a>,
    offset: usize,
}

impl<'a> BlockingUploader<'a> {
    /// Sets up a transfer with the default options.
    pub fn new(gpu: &'a Gpu) -> Self {
        let (transfer, graphics) = default_transfer(gpu);
        Self {
            gpu,
            transfer,
            graphics,
            destination: gpu.buffer(DESTINATION_BYTES),
            offset: 0,
        }
    }

    /// Returns once the device has the bytes.
    ///
    /// # Panics
    ///
    /// If Vulkan refuses.
    pub fn upload(&mut self, bytes: &[u8]) {
        if self.offset + bytes.len() > DESTINATION_BYTES {
            self.offset = 0;
        }
        let to = BufferDestination::new(self.destination.handle, self.offset as u64);
        self.offset += bytes.len();
        (self.transfer.begin_frame(&mut self.graphics)).expect("a frame");
        // SAFETY: only these uploads touch the buffer, which outlives the shutdown.
        unsafe { self.transfer.upload(to, bytes, Lane::Normal) }.expect("room");
        self.transfer.flush(&mut self.graphics).expect("a flush");
    }
}

impl Drop for BlockingUploader<'_> {
    fn drop(&mut self) {
        let allocator = &mut self.gpu.allocator();
        (self.transfer.shutdown(&mut self.graphics, allocator)).expect("a shutdown");
    }
}
