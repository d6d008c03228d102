//! The same frames through wgpu, with its optional checks off and one chunk that holds a frame.

use std::time::Duration;

use voxweir_benches::uploads::{Gpu, ScatteredUploads, ThreadTime};
use wgpu::util::StagingBelt;
use wgpu::{BufferUsages, PollType};

pub(crate) struct Belt<'a> {
    uploads: &'a ScatteredUploads,
    device: wgpu::Device,
    queue: wgpu::Queue,
    belt: StagingBelt,
    destination: wgpu::Buffer,
    frames: usize,
}

impl<'a> Belt<'a> {
    /// Opens the physical device that `gpu` is on.
    pub(crate) fn new(gpu: &Gpu, uploads: &'a ScatteredUploads) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        // SAFETY: the physical device is that instance's.
        let ours = unsafe { (gpu.instance).get_physical_device_properties(gpu.physical_device) };
        let adapter = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN))
            .into_iter()
            .find(|adapter| {
                let info = adapter.get_info();
                (info.vendor, info.device) == (ours.vendor_id, ours.device_id)
            })
            .expect("wgpu sees the same device");
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Default::default())).expect("a wgpu device");
        let size = uploads.destination_len() as u64;
        let destination = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        Self {
            uploads,
            belt: StagingBelt::new(device.clone(), size),
            device,
            queue,
            destination,
            frames: 0,
        }
    }

    pub(crate) fn time_frame(&mut self) -> Duration {
        let start = ThreadTime::now();
        // This is where the belt gets its chunk back, as `begin_frame` is for the ring.
        self.device.poll(PollType::Poll).expect("a poll");
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (offset, bytes) in self.uploads.frame(self.frames) {
            let size = wgpu::BufferSize::new(bytes.len() as u64).expect("some bytes");
            (self.belt)
                .write_buffer(&mut encoder, &self.destination, offset, size)
                .copy_from_slice(bytes);
        }
        self.belt.finish();
        self.queue.submit([encoder.finish()]);
        self.belt.recall();
        let elapsed = start.elapsed();
        self.frames += 1;

        // Waiting through wgpu would also do the next frame's reclaiming, off the clock.
        // SAFETY: nothing is destroyed, and no other thread uses the queue.
        unsafe {
            let device = self.device.as_hal::<wgpu::hal::api::Vulkan>();
            (device
                .expect("a Vulkan device")
                .raw_device()
                .device_wait_idle())
            .expect("idleness");
        }
        elapsed
    }

    pub(crate) fn check(&self) {
        let mapped = |result: Result<_, _>| result.expect("a mapping");
        self.destination.map_async(wgpu::MapMode::Read, .., mapped);
        (self.device.poll(PollType::wait_indefinitely())).expect("a wait");
        let landed = self.destination.get_mapped_range(..).expect("a view");
        assert!(*landed == self.uploads.expected(), "wrong bytes landed");
    }
}
