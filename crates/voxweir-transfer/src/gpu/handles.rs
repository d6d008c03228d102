//! What a transfer borrows from the engine.

use std::fmt;

use ash::vk;

/// The engine's device, and where it came from.
#[derive(Clone, Copy)]
pub struct DeviceHandles<'a> {
    pub(crate) instance: &'a ash::Instance,
    pub(crate) physical_device: vk::PhysicalDevice,
    pub(crate) device: &'a ash::Device,
}

impl<'a> DeviceHandles<'a> {
    /// The instance is for Vulkan 1.3 or later. The device was made from `physical_device`, with
    /// `timelineSemaphore` and `synchronization2` turned on.
    pub fn new(
        instance: &'a ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &'a ash::Device,
    ) -> Self {
        Self {
            instance,
            physical_device,
            device,
        }
    }

    /// The size of the largest buffer that the device can make and give memory to: the lesser of
    /// `maxBufferSize` and `maxMemoryAllocationSize`. Vulkan guarantees 1 GiB.
    ///
    /// # Safety
    ///
    /// The handles are as [`new`](Self::new) describes.
    pub unsafe fn max_buffer_bytes(&self) -> u64 {
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut allocations)
            .push_next(&mut buffers);
        // SAFETY: the caller's contract. Both structures are part of Vulkan 1.3.
        unsafe {
            (self.instance).get_physical_device_properties2(self.physical_device, &mut properties)
        };
        (buffers.max_buffer_size).min(allocations.max_memory_allocation_size)
    }
}

impl fmt::Debug for DeviceHandles<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceHandles")
            .field("device", &self.device.handle())
            .finish_non_exhaustive()
    }
}

/// The right to use a Vulkan queue.
///
/// Vulkan lets one thread at a time use a queue. Whoever submits needs `&mut Queue`, so the borrow
/// checker sees to that; put it in a mutex to share it between threads.
///
/// ```compile_fail,E0596
/// fn submit(transfer: &mut voxweir_transfer::Transfer, graphics: &voxweir_transfer::Queue) {
///     let _ = transfer.submit(&mut *graphics);
/// }
/// ```
///
/// ```
/// fn submit(transfer: &mut voxweir_transfer::Transfer, graphics: &mut voxweir_transfer::Queue) {
///     let _ = transfer.submit(&mut *graphics);
/// }
/// ```
#[derive(Debug)]
pub struct Queue {
    pub(crate) handle: vk::Queue,
    family: u32,
}

impl Queue {
    /// Wraps a queue of the given family.
    ///
    /// # Safety
    ///
    /// `handle` is such a queue. Nothing else uses it, or waits for its whole device to go idle,
    /// during a call that is given this value or is made on a transfer that owns it.
    pub unsafe fn new(handle: vk::Queue, family: u32) -> Self {
        Self { handle, family }
    }

    /// The handle, for the engine's own submits and presents.
    pub fn handle(&mut self) -> vk::Queue {
        self.handle
    }

    /// The index of the queue's family.
    pub fn family(&self) -> u32 {
        self.family
    }
}
