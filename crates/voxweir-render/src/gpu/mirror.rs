//! Copies of the scene's tables, for the kernels to read.

use std::rc::Rc;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::device::Device;
use super::memory::Buffer;
use crate::RenderError;
use crate::scene::Tracked;

/// One copy of a table for each frame in flight. A frame writes only what has changed since its copy's last turn.
pub(super) struct Mirror {
    /// By slot: the copy, and the items that changed in that slot's last frame.
    copies: Vec<(Buffer, Vec<u32>)>,
}

impl Mirror {
    pub(super) fn new(
        device: &Rc<Device>,
        slots: usize,
        bytes: usize,
    ) -> Result<Self, RenderError> {
        let copy = |_| {
            let mut buffer = copy_of(device, bytes)?;
            // No frame should pay for the first use of its pages.
            buffer.write(0, &vec![0_u8; bytes]);
            Ok((buffer, Vec::new()))
        };
        Ok(Self {
            copies: (0..slots).map(copy).collect::<Result<_, _>>()?,
        })
    }

    /// The slots take strict turns, and the device has finished with this one.
    pub(super) fn update<T: Pod>(
        &mut self,
        device: &Rc<Device>,
        slot: usize,
        table: &mut Tracked<T>,
    ) -> Result<(), RenderError> {
        self.copies[slot].1.clear();
        std::mem::swap(&mut self.copies[slot].1, &mut table.changed);
        if size_of_val(&**table) > self.copies[slot].0.size {
            self.copies[slot].0 = copy_of(device, 2 * size_of_val(&**table))?;
            self.copies[slot].0.write(0, table);
            return Ok(());
        }
        for turn in 0..self.copies.len() {
            let changed = std::mem::take(&mut self.copies[turn].1);
            for index in changed.iter().map(|&index| index as usize) {
                self.copies[slot]
                    .0
                    .write(index * size_of::<T>(), &table[index..=index]);
            }
            self.copies[turn].1 = changed;
        }
        Ok(())
    }

    pub(super) fn buffer(&self, slot: usize) -> vk::Buffer {
        *self.copies[slot].0.raw
    }
}

fn copy_of(device: &Rc<Device>, bytes: usize) -> Result<Buffer, RenderError> {
    Buffer::growing(
        device,
        bytes,
        vk::BufferUsageFlags::empty(),
        MemoryLocation::CpuToGpu,
    )
}
