//! How the megabuffers are cut into pages.
//!
//! The device chooses the draws and their order, so no draw call can end where a page does. The shaders have all
//! the pages at once instead, as an array, and a device allows only so many.

use voxweir_mesh::Quad;

pub(super) const QUAD_BYTES: u64 = size_of::<Quad>() as u64;

/// The largest storage buffer that every device can bind.
const LARGEST_PAGE_BYTES: u64 = 128 << 20;

/// A light's address has seven bits for its page.
const LONGEST_ARRAY: u32 = 128;

/// The vertex shader's other storage buffers.
const TABLES: u32 = 3;

/// Both arrays are by [`Memory`](crate::scene::Memory).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PagePlan {
    pub(super) page_bytes: [u64; 2],
    pub(super) most_pages: [u32; 2],
}

impl PagePlan {
    /// A shader may have `storage_buffers`, which is at least eight.
    pub(super) fn new(cap: u64, storage_buffers: u32) -> Self {
        let room = (storage_buffers - TABLES).min(LONGEST_ARRAY) - 1;
        let most = (room + 1) * 3 / 4;
        let cap = cap.min(u64::from(most) * LARGEST_PAGE_BYTES);
        let pages = cap.div_ceil(LARGEST_PAGE_BYTES) as u32;
        let page_bytes = cap / u64::from(pages) / QUAD_BYTES * QUAD_BYTES;
        Self {
            page_bytes: [page_bytes, (page_bytes * 8).min(LARGEST_PAGE_BYTES)],
            most_pages: [pages, (2 * pages + 2).min(room - pages)],
        }
    }

    /// The first of the array is a view's own buffer.
    pub(super) fn array_length(&self) -> u32 {
        1 + self.most_pages[0] + self.most_pages[1]
    }

    /// As `Frame::pages` in shaders/frame.wgsl explains.
    pub(super) fn for_shaders(&self) -> [u32; 3] {
        let [device, overflow] = self.page_bytes.map(|bytes| (bytes / 4 - 1) as u32);
        [device, overflow, self.most_pages[0]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_fit_any_device_and_hold_the_cap_where_they_can() {
        let granted = |mib: u64, storage_buffers| {
            let plan = PagePlan::new(mib << 20, storage_buffers);
            assert!(plan.array_length() + TABLES <= storage_buffers);
            assert!(plan.array_length() <= LONGEST_ARRAY && plan.most_pages[1] > 0);
            (plan.page_bytes[0] * u64::from(plan.most_pages[0])).div_ceil(1 << 20)
        };
        assert_eq!(
            [1, 130, 1024, 4096].map(|mib| granted(mib, 32)),
            [1, 130, 1024, 2688]
        );
        assert_eq!(
            [4096, 1 << 30].map(|mib| granted(mib, 1 << 20)),
            [4096, 12_288]
        );
        assert_eq!(granted(1024, 8), 384);
    }
}
