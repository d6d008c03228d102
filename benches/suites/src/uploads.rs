//! A frame of scattered uploads, and a transfer that makes them.

use std::time::Duration;

pub use cpu_time::ThreadTime;
use voxweir_transfer::{BufferDestination, DeviceHandles, Lane, Queue, Transfer, TransferOptions};
use voxweir_vulkan_fixture::Buffer;
pub use voxweir_vulkan_fixture::Gpu;

/// The uploads in one frame.
pub const UPLOADS_A_FRAME: usize = 256;

/// Uploads of one size, in shuffled order, with gaps between them so that none can merge.
#[derive(Debug)]
pub struct ScatteredUploads {
    size: usize,
    source: Vec<u8>,
    offsets: Vec<u64>,
}

impl ScatteredUploads {
    const GAP: usize = 256;
    /// Sources overlap, so that they differ and yet stay in cache, as a mesh just built would.
    const SOURCE_STEP: usize = 64;

    /// Makes a frame of uploads of `size` bytes.
    pub fn new(size: usize) -> Self {
        let scramble = |index: usize| {
            let product = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (product ^ product >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
        };
        let mut slots: Vec<usize> = (0..UPLOADS_A_FRAME).collect();
        slots.sort_by_key(|&slot| scramble(slot));
        let source_len = size + UPLOADS_A_FRAME * Self::SOURCE_STEP;
        Self {
            size,
            source: (0..source_len).map(|at| scramble(at) as u8).collect(),
            offsets: (slots.iter().map(|slot| (slot * (size + Self::GAP)) as u64)).collect(),
        }
    }

    /// The size of the buffer that they go to.
    pub fn destination_len(&self) -> usize {
        UPLOADS_A_FRAME * (self.size + Self::GAP)
    }

    /// Each upload's offset in the destination, and its bytes. The order differs from frame to
    /// frame, or the branch predictor would learn how to sort it.
    pub fn frame(&self, frame: usize) -> impl Iterator<Item = (u64, &[u8])> {
        let (stride, shift) = (2 * frame + 1, frame / 128 * 37);
        (0..UPLOADS_A_FRAME).map(move |turn| {
            let index = (turn * stride + shift) % UPLOADS_A_FRAME;
            let bytes = &self.source[index * Self::SOURCE_STEP..][..self.size];
            (self.offsets[index], bytes)
        })
    }

    /// What a zeroed destination holds after any frame.
    pub fn expected(&self) -> Vec<u8> {
        let mut destination = vec![0; self.destination_len()];
        for (offset, bytes) in self.frame(0) {
            destination[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        destination
    }
}

/// Makes a transfer with the default options, on a dedicated queue if the device has one.
///
/// # Panics
///
/// If Vulkan refuses.
pub fn default_transfer(gpu: &Gpu) -> (Transfer, Queue) {
    let handles = DeviceHandles::new(&gpu.instance, gpu.physical_device, &gpu.device);
    let options = TransferOptions::default();
    // SAFETY: everything is this device's, and the benchmarks use it from one thread.
    unsafe {
        let graphics = Queue::new(gpu.graphics.handle, gpu.graphics.family);
        let dedicated = (gpu.transfer).map(|queue| Queue::new(queue.handle, queue.family));
        let transfer = Transfer::new(handles, &graphics, dedicated, &mut gpu.allocator(), options);
        (transfer.expect("a transfer"), graphics)
    }
}

/// A transfer and a destination, for timing frames of [`ScatteredUploads`].
#[derive(Debug)]
pub struct Uploader<'a> {
    gpu: &'a Gpu,
    uploads: &'a ScatteredUploads,
    transfer: Transfer,
    graphics: Queue,
    /// Frames take turns, so that none overwrites a range that is still changing queues.
    destinations: [Buffer<'a>; 3],
    frames: usize,
}

impl<'a> Uploader<'a> {
    /// Sets up a transfer with the default options.
    pub fn new(gpu: &'a Gpu, uploads: &'a ScatteredUploads) -> Self {
        let (transfer, graphics) = default_transfer(gpu);
        Self {
            gpu,
            uploads,
            transfer,
            graphics,
            destinations: [(); 3].map(|()| gpu.buffer(uploads.destination_len())),
            frames: 0,
        }
    }

    /// The size of the ring that the uploads pass through.
    pub fn ring_bytes(&self) -> usize {
        self.transfer.stats().staging_bytes as usize / 4 * 3
    }

    /// Times one frame on a device that keeps up, so the ring is empty and starts again at 0.
    pub fn time_frame(&mut self) -> Duration {
        self.time([Self::begin_frame, Self::stage, Self::submit])
    }

    /// Times one frame that is staged before the last one is reclaimed, so the ring is never empty
    /// and the uploads go all the way round it.
    pub fn time_frame_round_the_ring(&mut self) -> Duration {
        self.time([Self::stage, Self::begin_frame, Self::submit])
    }

    /// The device's own copying is waited for, but not timed. The clock is this thread's, since a
    /// software driver's thread may take its core in the middle of a submit.
    fn time(&mut self, steps: [fn(&mut Self); 3]) -> Duration {
        let start = ThreadTime::now();
        steps.iter().for_each(|step| step(self));
        let elapsed = start.elapsed();
        // SAFETY: no other thread uses the queues.
        unsafe { self.gpu.device.device_wait_idle() }.expect("an idle device");
        elapsed
    }

    fn begin_frame(&mut self) {
        (self.transfer.begin_frame(&mut self.graphics)).expect("a frame");
    }

    fn stage(&mut self) {
        let buffer = self.destinations[self.frames % 3].handle;
        for (offset, bytes) in self.uploads.frame(self.frames) {
            let to = BufferDestination::new(buffer, offset);
            // SAFETY: only these uploads touch the buffer, which outlives the shutdown.
            unsafe { self.transfer.upload(to, bytes, Lane::Normal) }.expect("room");
        }
        self.frames += 1;
    }

    fn submit(&mut self) {
        self.transfer.submit(&mut self.graphics).expect("a submit");
    }

    /// Checks that each frame so far was submitted as a batch of its own, and that the bytes landed.
    ///
    /// # Panics
    ///
    /// If not.
    pub fn check(&mut self) {
        assert_eq!(self.transfer.stats().batches, self.frames as u64);
        self.transfer.flush(&mut self.graphics).expect("a flush");
        self.gpu.run(self.gpu.graphics, |_| ());
        let expected = self.uploads.expected();
        for destination in self.destinations.iter_mut().take(self.frames) {
            assert!(destination.bytes_mut() == expected, "wrong bytes landed");
        }
    }
}

impl Drop for Uploader<'_> {
    fn drop(&mut self) {
        let allocator = &mut self.gpu.allocator();
        (self.transfer.shutdown(&mut self.graphics, allocator)).expect("a shutdown");
    }
}
