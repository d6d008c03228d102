//! What a transfer borrows from the engine.

use std::fmt;

use ash::vk;

/// The engine's device, and where it came from.
#[derive(Clone, Copy)]
pub struct DeviceHandles<'a> {
    /// The instance, made for Vulkan 1.3 or later.
    pub instance: &'a ash::Instance,
    /// The physical device that `device` was made from.
    pub physical_device: vk::PhysicalDevice,
    /// The device, with `timelineSemaphore` and `synchronization2` turned on.
    pub device: &'a ash::Device,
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
