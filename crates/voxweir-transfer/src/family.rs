//! Choosing the queue family, before the device is made.

use ash::vk::{self, QueueFlags};

/// Picks the family for a dedicated transfer queue, or `None` to share the graphics queue.
///
/// A transfer-only family, which is a copy engine, comes first, and the finer its image granularity
/// the better. Next comes a compute family without graphics. Video and optical-flow families are
/// never chosen.
pub fn choose_transfer_family(families: &[vk::QueueFamilyProperties]) -> Option<u32> {
    let unwanted = QueueFlags::GRAPHICS
        | QueueFlags::VIDEO_DECODE_KHR
        | QueueFlags::VIDEO_ENCODE_KHR
        | QueueFlags::OPTICAL_FLOW_NV;
    // A compute family can transfer even if it does not say so.
    let wanted = QueueFlags::TRANSFER | QueueFlags::COMPUTE;
    (0..)
        .zip(families)
        .filter(|(_, family)| {
            let flags = family.queue_flags;
            family.queue_count > 0 && flags.intersects(wanted) && !flags.intersects(unwanted)
        })
        .min_by_key(|(_, family)| {
            let granularity = family.min_image_transfer_granularity.width;
            let computes = family.queue_flags.contains(QueueFlags::COMPUTE);
            (computes, granularity == 0, granularity)
        })
        .map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    const G: u32 = QueueFlags::GRAPHICS.as_raw();
    const C: u32 = QueueFlags::COMPUTE.as_raw();
    const T: u32 = QueueFlags::TRANSFER.as_raw();
    const SPARSE: u32 = QueueFlags::SPARSE_BINDING.as_raw();
    const DECODE: u32 = QueueFlags::VIDEO_DECODE_KHR.as_raw();
    const ENCODE: u32 = QueueFlags::VIDEO_ENCODE_KHR.as_raw();
    const FLOW: u32 = QueueFlags::OPTICAL_FLOW_NV.as_raw();

    /// Each row is flags, queue count and granularity.
    fn choose(rows: &[(u32, u32, u32)]) -> Option<u32> {
        let family = |&(flags, queue_count, side)| vk::QueueFamilyProperties {
            queue_flags: QueueFlags::from_raw(flags),
            queue_count,
            timestamp_valid_bits: 64,
            min_image_transfer_granularity: vk::Extent3D {
                width: side,
                height: side,
                depth: side,
            },
        };
        choose_transfer_family(&rows.iter().map(family).collect::<Vec<_>>())
    }

    #[test]
    fn nvidia_gets_its_copy_engine_in_any_order() {
        let mut rows = [
            (G | C | T | SPARSE, 16, 1),
            (T | SPARSE, 2, 1),
            (C | T | SPARSE, 8, 1),
            (T | SPARSE | DECODE, 1, 1),
            (T | SPARSE | ENCODE, 1, 1),
            (T | SPARSE | FLOW, 1, 1),
        ];
        assert_eq!(choose(&rows), Some(1));
        rows.reverse();
        assert_eq!(choose(&rows), Some(4));
    }

    #[test]
    fn amd_gets_its_copy_engine_or_else_compute() {
        let (graphics, compute) = ((G | C | T | SPARSE, 1, 1), (C | T | SPARSE, 4, 1));
        assert_eq!(choose(&[graphics, compute, (T | SPARSE, 2, 16)]), Some(2));
        assert_eq!(choose(&[graphics, compute, (SPARSE, 1, 1)]), Some(1));
        assert_eq!(choose(&[graphics, (C, 4, 1)]), Some(1));
    }

    #[test]
    fn intel_and_moltenvk_share_the_graphics_queue() {
        assert_eq!(choose(&[(G | C | T, 1, 1), (DECODE | T, 2, 1)]), None);
        assert_eq!(choose(&[(G | C | T, 1, 1); 4]), None);
    }

    #[test]
    fn finer_granularity_wins_and_empty_families_lose() {
        assert_eq!(choose(&[(T, 1, 0), (T, 1, 8), (T, 1, 4)]), Some(2));
        assert_eq!(choose(&[(G, 1, 1), (T, 0, 1)]), None);
        assert_eq!(choose(&[]), None);
    }
}
