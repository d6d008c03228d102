//! The ledger of which family owns each part of each buffer and image.

mod owners;
mod region;

use std::collections::HashMap;

use ash::vk;

pub(crate) use self::owners::Access;
use self::owners::{Fault, Owners};
use self::region::{ImageShape, Region};
use crate::family::Family;
use crate::log;

/// Faults after this many are counted but not printed.
const MOST_REPORTS: u64 = 20;

/// A driver reuses the handles of destroyed objects. These numbers it cannot.
type Serial = u64;

/// What a recorded command will do when it runs.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    resource: Serial,
    access: Access,
    region: Region,
}

#[derive(Debug)]
struct Resource {
    label: String,
    /// `None` if it is shared concurrently.
    owners: Option<Owners>,
}

#[derive(Debug, Default)]
pub(crate) struct Counts {
    pub(crate) releases: u64,
    pub(crate) acquires: u64,
    pub(crate) unmatched_releases: u64,
    pub(crate) unmatched_acquires: u64,
    pub(crate) unowned: u64,
    pub(crate) uses_after_destroy: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    buffer_sizes: HashMap<vk::Buffer, (Serial, u64)>,
    image_shapes: HashMap<vk::Image, (Serial, ImageShape)>,
    resources: HashMap<Serial, Resource>,
    next_serial: Serial,
    pub(crate) counts: Counts,
}

impl Ledger {
    pub(crate) fn add_buffer(&mut self, buffer: vk::Buffer, info: &vk::BufferCreateInfo<'_>) {
        let serial = self.add(format!("buffer {buffer:?} bytes"), info.sharing_mode);
        self.buffer_sizes.insert(buffer, (serial, info.size));
    }

    pub(crate) fn add_image(&mut self, image: vk::Image, info: &vk::ImageCreateInfo<'_>) {
        let serial = self.add(format!("image {image:?} subresources"), info.sharing_mode);
        let shape = ImageShape {
            format: info.format,
            levels: info.mip_levels,
            layers: info.array_layers,
        };
        self.image_shapes.insert(image, (serial, shape));
    }

    pub(crate) fn remove_buffer(&mut self, buffer: vk::Buffer) {
        if let Some((serial, _)) = self.buffer_sizes.remove(&buffer) {
            self.remove(serial);
        }
    }

    pub(crate) fn remove_image(&mut self, image: vk::Image) {
        if let Some((serial, _)) = self.image_shapes.remove(&image) {
            self.remove(serial);
        }
    }

    /// Forgets what the application leaked, and counts the releases that it left open.
    pub(crate) fn remove_all(&mut self) {
        for serial in self.resources.keys().copied().collect::<Vec<_>>() {
            self.remove(serial);
        }
    }

    pub(crate) fn buffer_operation(
        &self,
        buffer: vk::Buffer,
        access: Access,
        offset: u64,
        size: u64,
    ) -> Option<Operation> {
        let &(resource, buffer_size) = self.buffer_sizes.get(&buffer)?;
        let region = Region::of_bytes(offset..offset.saturating_add(size).min(buffer_size));
        Some(Operation {
            resource,
            access,
            region,
        })
    }

    /// `None` for a swapchain's images, which the ledger never sees created.
    pub(crate) fn image_operation(
        &self,
        image: vk::Image,
        access: Access,
        range: vk::ImageSubresourceRange,
        layouts: Option<[vk::ImageLayout; 2]>,
    ) -> Option<Operation> {
        let &(resource, shape) = self.image_shapes.get(&image)?;
        Some(Operation {
            resource,
            access,
            region: Region::of_subresources(shape, range, layouts),
        })
    }

    pub(crate) fn image_format(&self, image: vk::Image) -> Option<vk::Format> {
        self.image_shapes.get(&image).map(|(_, shape)| shape.format)
    }

    /// Whether every buffer and image that `operations` touch still exists.
    pub(crate) fn holds_all_of(&self, operations: &[Operation]) -> bool {
        operations
            .iter()
            .all(|operation| self.resources.contains_key(&operation.resource))
    }

    /// Carries out `operations` as `family` runs them.
    pub(crate) fn replay(&mut self, family: Family, operations: &[Operation]) {
        for Operation {
            resource,
            access,
            region,
        } in operations
        {
            if let Some(Resource {
                label,
                owners: Some(owners),
            }) = self.resources.get_mut(resource)
            {
                self.counts.releases += u64::from(*access == Access::Release);
                self.counts.acquires += u64::from(*access == Access::Acquire);
                owners.apply(family, *access, region, &mut self.counts.reporter(label));
            }
        }
    }

    fn add(&mut self, label: String, sharing: vk::SharingMode) -> Serial {
        let owners = (sharing == vk::SharingMode::EXCLUSIVE).then(Owners::default);
        self.next_serial += 1;
        self.resources
            .insert(self.next_serial, Resource { label, owners });
        self.next_serial
    }

    fn remove(&mut self, serial: Serial) {
        if let Some(Resource {
            label,
            owners: Some(owners),
        }) = self.resources.remove(&serial)
        {
            owners.close(&mut self.counts.reporter(&label));
        }
    }
}

impl Counts {
    /// Unmatched releases are left out: Vulkan allows one if the contents are then rewritten.
    pub(crate) fn errors(&self) -> u64 {
        self.unmatched_acquires + self.unowned + self.uses_after_destroy
    }

    fn reporter(&mut self, label: &str) -> impl FnMut(Fault, Family, &Region) {
        move |fault, family, region| {
            let (count, what) = match fault {
                Fault::UnmatchedRelease => (
                    &mut self.unmatched_releases,
                    "warning: release never acquired",
                ),
                Fault::UnmatchedAcquire => (
                    &mut self.unmatched_acquires,
                    "ERROR: acquire with no matching release",
                ),
                Fault::Unowned => (
                    &mut self.unowned,
                    "ERROR: use or release of a range not owned",
                ),
            };
            *count += 1;
            if self.errors() + self.unmatched_releases <= MOST_REPORTS {
                log(format_args!(
                    "{what}: {label} {:?} family {family:?}",
                    region.ranges()
                ));
            }
        }
    }
}
