//! Buffers with memory of their own.

use std::fmt;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator};
use gpu_allocator::{AllocationError, MemoryLocation};

use super::memory_types::choose_memory_type;
use super::{DeviceHandles, Purpose};
use crate::TransferError;

#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) handle: vk::Buffer,
    pub(crate) size: u64,
    pub(crate) allocation: Allocation,
}

#[derive(Clone)]
pub(crate) struct BufferMaker {
    device: ash::Device,
    memory_types: Vec<vk::MemoryType>,
    limits: SizeLimits,
}

/// Vulkan leaves it undefined what a size beyond these does.
#[derive(Clone, Copy)]
struct SizeLimits {
    largest_buffer: u64,
    largest_heap: u64,
}

impl SizeLimits {
    fn check(self, size: u64) -> Result<(), TransferError> {
        if size > self.largest_heap {
            Err(TransferError::OutOfMemory)
        } else if size > self.largest_buffer {
            Err(TransferError::BufferTooLarge {
                requested: size,
                largest: self.largest_buffer,
            })
        } else {
            Ok(())
        }
    }
}

impl fmt::Debug for BufferMaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.device.handle().fmt(f)
    }
}

impl BufferMaker {
    /// # Safety
    ///
    /// The handles are valid for as long as this is used, and every allocator that it is given is
    /// one and the same, of that device.
    pub(crate) unsafe fn new(handles: DeviceHandles<'_>) -> Self {
        // SAFETY: the caller's contract.
        let memory = unsafe {
            (handles.instance).get_physical_device_memory_properties(handles.physical_device)
        };
        Self {
            device: handles.device.clone(),
            memory_types: memory.memory_types_as_slice().to_vec(),
            limits: SizeLimits {
                // SAFETY: the caller's contract.
                largest_buffer: unsafe { handles.max_buffer_bytes() },
                largest_heap: (memory.memory_heaps_as_slice().iter())
                    .fold(0, |most, heap| most.max(heap.size)),
            },
        }
    }

    /// The memory is a dedicated allocation: these buffers are large and long-lived, and a small
    /// cap should not cost one of the allocator's large blocks.
    pub(crate) fn create(
        &self,
        allocator: &mut Allocator,
        purpose: Purpose,
        size: u64,
        usage: vk::BufferUsageFlags,
    ) -> Result<Buffer, TransferError> {
        self.limits.check(size)?;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        let mut buffer = Buffer {
            // SAFETY: the device is valid, and the options that gave the size were checked.
            handle: unsafe { self.device.create_buffer(&info, None)? },
            size,
            allocation: Allocation::default(),
        };
        match self.bind(allocator, purpose, &mut buffer) {
            Ok(()) => Ok(buffer),
            Err(error) => {
                // SAFETY: nothing has used the buffer.
                unsafe { self.destroy(allocator, buffer) };
                Err(error)
            }
        }
    }

    fn bind(
        &self,
        allocator: &mut Allocator,
        purpose: Purpose,
        buffer: &mut Buffer,
    ) -> Result<(), TransferError> {
        // SAFETY: the buffer is this device's.
        let needs = unsafe { self.device.get_buffer_memory_requirements(buffer.handle) };
        let chosen = choose_memory_type(&self.memory_types, needs.memory_type_bits, purpose)
            .ok_or(AllocationError::NoCompatibleMemoryTypeFound)?;
        buffer.allocation = allocator.allocate(&AllocationCreateDesc {
            name: match purpose {
                Purpose::Staging => "voxweir staging ring",
                Purpose::Page | Purpose::HostPage => "voxweir megabuffer page",
            },
            requirements: needs.memory_type_bits(1 << chosen),
            location: MemoryLocation::Unknown,
            linear: true,
            allocation_scheme: AllocationScheme::DedicatedBuffer(buffer.handle),
        })?;
        let memory = &buffer.allocation;
        // SAFETY: the memory was allocated for this buffer.
        unsafe {
            (self.device).bind_buffer_memory(buffer.handle, memory.memory(), memory.offset())?
        };
        Ok(())
    }

    /// # Safety
    ///
    /// Neither the device nor the host will use the buffer again.
    pub(crate) unsafe fn destroy(&self, allocator: &mut Allocator, buffer: Buffer) {
        // SAFETY: the caller's contract.
        unsafe { self.device.destroy_buffer(buffer.handle, None) };
        // This fails only for another allocator's memory, which `new` rules out.
        let _ = allocator.free(buffer.allocation);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_that_fits_the_heap_may_still_be_too_large() {
        const GIB: u64 = 1 << 30;
        let limits = SizeLimits {
            largest_buffer: GIB,
            largest_heap: 8 * GIB,
        };
        assert_eq!(limits.check(GIB), Ok(()));
        assert_eq!(
            limits.check(GIB + 1).unwrap_err().to_string(),
            "cannot make a buffer of 1073741825 bytes; this device's limit is 1073741824"
        );
        assert_eq!(limits.check(9 * GIB), Err(TransferError::OutOfMemory));
    }
}
