//! What the tests share.

use std::thread;
use std::time::Duration;

use ash::vk;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use voxweir_transfer::{
    BufferDestination, Destination, DeviceHandles, Lane, Queue, Ticket, Transfer, TransferError,
    TransferOptions, UploadError,
};
use voxweir_vulkan_fixture::{
    Buffer, Gpu, LayerCounts, LayerSettings, QueueInfo, isolated, split_queue_is_loaded,
};

/// The lanes' rings under [`small`].
pub(crate) const NORMAL_RING: usize = 12 << 10;
pub(crate) const URGENT_RING: usize = 4 << 10;

pub(crate) fn small() -> TransferOptions {
    let mut options = TransferOptions::default();
    options.staging_bytes = NORMAL_RING + URGENT_RING;
    options
}

pub(crate) fn either_queue_delayed() -> [LayerSettings; 3] {
    [(0, 0), (2, 0), (0, 2)].map(|(transfer_delay_ms, graphics_delay_ms)| LayerSettings {
        transfer_delay_ms,
        graphics_delay_ms,
        ..LayerSettings::default()
    })
}

/// A validated device, for tests that have several batches in flight.
///
/// Older validation layers, Debian 12's among them, take a timeline semaphore for a binary one and
/// do not see the host poll it. They pair waits with the wrong signals, and report hazards between
/// submits that newer ones do not. Only that check is excused, only for them, and only with two
/// queues. A test of a single batch needs no excuse: see [`on_strict_device`].
pub(crate) fn device() -> Gpu {
    let gpu = Gpu::validated();
    if gpu.transfer.is_some() && gpu.validation_version() < vk::make_api_version(0, 1, 4, 0) {
        gpu.excuse_validation_messages("vkQueueSubmit: Hazard");
        gpu.excuse_validation_messages("vkQueueSubmit2: Hazard");
    }
    gpu
}

/// Runs `body` on a device for each of `settings`. Validation must be silent, and the layer, if it
/// is there, must find every barrier matched.
pub(crate) fn on_devices(settings: &[LayerSettings], body: impl FnOnce(&Gpu)) -> Vec<LayerCounts> {
    let counts = isolated(settings, |_| body(&device()));
    counts.iter().for_each(LayerCounts::assert_clean);
    counts
}

pub(crate) fn on_device(body: impl FnOnce(&Gpu)) -> Option<LayerCounts> {
    on_devices(&[LayerSettings::default()], body).pop()
}

/// Like [`on_device`], with nothing excused, so that any validation layer checks that graphics waits
/// for the copies.
pub(crate) fn on_strict_device(body: impl FnOnce(&Gpu)) -> Option<LayerCounts> {
    let counts = isolated(&[LayerSettings::default()], |_| body(&Gpu::validated())).pop();
    counts.inspect(LayerCounts::assert_clean)
}

pub(crate) fn for_random<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let mut runner = TestRunner::new(Config {
        cases,
        max_shrink_iters: 100,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap();
}

/// Bytes with no short period, so that a misplaced piece shows.
pub(crate) fn pattern(seed: usize, len: usize) -> Vec<u8> {
    let mut state = seed as u64;
    let mut next = || {
        state = state
            .wrapping_mul(0x5851_f42d_4c95_7f2d)
            .wrapping_add(0x1405_7b7e_f767_814f);
        (state >> 56) as u8
    };
    (0..len).map(|_| next()).collect()
}

pub(crate) fn at(buffer: &Buffer<'_>, offset: usize) -> Destination {
    BufferDestination::new(buffer.handle, offset as u64).into()
}

/// The three ways to make an upload.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Way {
    Copy,
    Stream,
    InPlace,
}

pub(crate) const WAYS: [Way; 3] = [Way::Copy, Way::Stream, Way::InPlace];

/// A transfer that shuts down when dropped. Declare destinations first, so that they outlive it.
pub(crate) struct Rig<'gpu> {
    pub(crate) gpu: &'gpu Gpu,
    pub(crate) transfer: Transfer,
    pub(crate) graphics: Queue,
}

impl<'gpu> Rig<'gpu> {
    pub(crate) fn new(gpu: &'gpu Gpu, options: &TransferOptions) -> Self {
        let rig = Self::on(gpu, gpu.transfer, options).unwrap();
        assert!(rig.transfer.is_dedicated() || !split_queue_is_loaded());
        assert_eq!(rig.transfer.is_dedicated(), gpu.transfer.is_some());
        rig
    }

    pub(crate) fn on(
        gpu: &'gpu Gpu,
        dedicated: Option<QueueInfo>,
        options: &TransferOptions,
    ) -> Result<Self, TransferError> {
        let handles = DeviceHandles::new(&gpu.instance, gpu.physical_device, &gpu.device);
        // SAFETY: everything is this device's, which the rig borrows, and stays on one thread.
        unsafe {
            let graphics = Queue::new(gpu.graphics.handle, gpu.graphics.family);
            let dedicated = dedicated.map(|queue| Queue::new(queue.handle, queue.family));
            let allocator = &mut gpu.allocator();
            let transfer =
                Transfer::new(handles, &graphics, dedicated, allocator, options.clone())?;
            Ok(Self {
                gpu,
                transfer,
                graphics,
            })
        }
    }

    pub(crate) fn try_upload(
        &mut self,
        way: Way,
        to: Destination,
        bytes: &[u8],
        lane: Lane,
    ) -> Result<Ticket, UploadError> {
        let transfer = &mut self.transfer;
        // SAFETY: destinations outlive the rig, and tests read them only once ready, waiting for
        // the read to finish. Validation and the layer check as much.
        unsafe {
            match way {
                Way::Copy => transfer.upload(to, bytes, lane),
                Way::Stream => {
                    (transfer.stream(to, bytes.to_vec(), lane)).map_err(UploadError::from)
                }
                Way::InPlace => {
                    let mut slice = transfer.reserve(bytes.len(), lane)?;
                    slice.append(bytes).unwrap();
                    (transfer.upload_staged(to, slice.commit())).map_err(UploadError::from)
                }
            }
        }
    }

    /// Runs frames until the upload is accepted. What is too large for a slice is copied.
    pub(crate) fn upload(&mut self, way: Way, to: Destination, bytes: &[u8], lane: Lane) -> Ticket {
        let ring = [NORMAL_RING, URGENT_RING][lane as usize];
        let way = match way {
            Way::InPlace if bytes.len() > ring => Way::Copy,
            way => way,
        };
        self.frames_until(|rig| match rig.try_upload(way, to, bytes, lane) {
            Err(UploadError::Busy(_)) => None,
            other => Some(other.unwrap()),
        })
    }

    /// Ends one frame and begins the next.
    pub(crate) fn frame(&mut self) {
        self.transfer.submit(&mut self.graphics).unwrap();
        self.transfer.begin_frame(&mut self.graphics).unwrap();
    }

    pub(crate) fn frames_until<T>(&mut self, mut done: impl FnMut(&mut Self) -> Option<T>) -> T {
        for _ in 0..100_000 {
            if let Some(value) = done(self) {
                return value;
            }
            thread::sleep(Duration::from_micros(300));
            self.frame();
        }
        panic!("no progress: {:?}", self.transfer.stats());
    }

    pub(crate) fn wait_for(&mut self, ticket: Ticket) {
        self.frames_until(|rig| rig.transfer.is_ready(ticket).then_some(()));
    }

    pub(crate) fn flush(&mut self) {
        self.transfer.flush(&mut self.graphics).unwrap();
    }

    pub(crate) fn shutdown(&mut self) -> Result<(), TransferError> {
        (self.transfer).shutdown(&mut self.graphics, &mut self.gpu.allocator())
    }

    /// The queue that does the copies.
    pub(crate) fn copy_queue(&self) -> QueueInfo {
        self.gpu.transfer.unwrap_or(self.gpu.graphics)
    }
}

impl Drop for Rig<'_> {
    fn drop(&mut self) {
        let outcome = self.shutdown();
        assert!(outcome.is_ok() || thread::panicking(), "{outcome:?}");
    }
}

/// Stands in for a frame that draws from a buffer: it reads on the graphics queue, with no barrier
/// or wait of its own. The result waits for the bytes.
pub(crate) fn start_reading(
    gpu: &Gpu,
    buffer: vk::Buffer,
    offset: u64,
    len: usize,
) -> impl FnOnce() -> Vec<u8> {
    let mut copy = gpu.buffer(len);
    let region = vk::BufferCopy::default()
        .src_offset(offset)
        .size(len as u64);
    let wait = gpu.start(gpu.graphics, |commands| {
        // SAFETY: validation checks the region.
        unsafe { (gpu.device).cmd_copy_buffer(commands, buffer, copy.handle, &[region]) };
    });
    move || {
        wait();
        copy.bytes_mut().to_vec()
    }
}

pub(crate) fn read(gpu: &Gpu, buffer: &Buffer<'_>, offset: usize, len: usize) -> Vec<u8> {
    start_reading(gpu, buffer.handle, offset as u64, len)()
}

/// Holds a queue up until it is dropped, so that a test need not race the device.
pub(crate) struct Gate<'gpu> {
    gpu: &'gpu Gpu,
    queue: vk::Queue,
    semaphore: vk::Semaphore,
}

impl<'gpu> Gate<'gpu> {
    pub(crate) fn close(gpu: &'gpu Gpu, queue: QueueInfo) -> Self {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: a timeline may be waited for before it is signalled.
        unsafe {
            let semaphore = gpu.device.create_semaphore(&info, None).unwrap();
            let waits = [vk::SemaphoreSubmitInfo::default()
                .semaphore(semaphore)
                .value(1)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
            let submit = vk::SubmitInfo2::default().wait_semaphore_infos(&waits);
            let queue = queue.handle;
            (gpu.device
                .queue_submit2(queue, &[submit], vk::Fence::null()))
            .unwrap();
            Self {
                gpu,
                queue,
                semaphore,
            }
        }
    }
}

impl Drop for Gate<'_> {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        let signal = (vk::SemaphoreSignalInfo::default().semaphore(self.semaphore)).value(1);
        // SAFETY: the semaphore is destroyed once the queue has gone past it.
        unsafe {
            device.signal_semaphore(&signal).unwrap();
            device.queue_wait_idle(self.queue).unwrap();
            device.destroy_semaphore(self.semaphore, None);
        }
    }
}
