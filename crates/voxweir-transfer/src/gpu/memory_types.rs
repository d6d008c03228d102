//! Choosing a memory type, as a pure function of the device's table.

use ash::vk::{self, MemoryPropertyFlags as Flags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Written by the host and read once by a copy. Vulkan offers every buffer a coherent type, so
    /// there is never anything to flush.
    Staging,
    /// Written by copies and read by draws, and never by the host.
    Page,
    /// A page that keeps out of the device's own memory, where the two differ.
    HostPage,
}

/// Picks the best of the types whose bits are set in `allowed`.
pub(crate) fn choose_memory_type(
    types: &[vk::MemoryType],
    allowed: u32,
    purpose: Purpose,
) -> Option<u32> {
    // Memory that is both device-local and host-visible is often a window of only 256 MiB, and
    // cached memory makes the device snoop. The earlier a flag is listed, the more it is shunned.
    let (required, shunned) = match purpose {
        Purpose::Staging | Purpose::HostPage => (
            Flags::HOST_VISIBLE | Flags::HOST_COHERENT,
            [Flags::DEVICE_LOCAL, Flags::HOST_CACHED],
        ),
        Purpose::Page => (
            Flags::DEVICE_LOCAL,
            [Flags::HOST_VISIBLE, Flags::HOST_CACHED],
        ),
    };
    // These need features that the device may not have been made with.
    let forbidden = Flags::PROTECTED | Flags::LAZILY_ALLOCATED | Flags::DEVICE_COHERENT_AMD;
    (0..)
        .zip(types.iter().map(|memory| memory.property_flags))
        .filter(|&(index, flags)| {
            allowed >> index & 1 == 1 && flags.contains(required) && !flags.intersects(forbidden)
        })
        .min_by_key(|(_, flags)| shunned.map(|flag| flags.contains(flag)))
        .map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOCAL: u32 = Flags::DEVICE_LOCAL.as_raw();
    const VISIBLE: u32 = Flags::HOST_VISIBLE.as_raw();
    const HOST: u32 = VISIBLE | Flags::HOST_COHERENT.as_raw();
    const CACHED: u32 = Flags::HOST_CACHED.as_raw();
    const AMD: u32 = Flags::DEVICE_COHERENT_AMD.as_raw();
    const LAZY: u32 = Flags::LAZILY_ALLOCATED.as_raw();

    /// The types for staging and for pages.
    fn choose(table: &[u32], allowed: u32) -> [Option<u32>; 2] {
        let memory = |&flags| vk::MemoryType::default().property_flags(Flags::from_raw(flags));
        let types: Vec<_> = table.iter().map(memory).collect();
        [Purpose::Staging, Purpose::Page].map(|to| choose_memory_type(&types, allowed, to))
    }

    #[test]
    fn discrete_gpus_keep_both_out_of_the_mappable_window() {
        let nvidia = [0, LOCAL, HOST, HOST | CACHED, LOCAL | HOST];
        assert_eq!(choose(&nvidia, !0), [Some(2), Some(1)]);
        let amd = [
            LOCAL | AMD,
            HOST | AMD,
            LOCAL | HOST,
            LOCAL,
            HOST | CACHED,
            HOST,
        ];
        assert_eq!(choose(&amd, !0), [Some(5), Some(3)]);
    }

    #[test]
    fn unified_memory_still_stages_in_a_coherent_type() {
        let intel = [LOCAL, LOCAL | VISIBLE | CACHED, LOCAL | HOST];
        assert_eq!(choose(&intel, !0), [Some(2), Some(0)]);
        let moltenvk = [
            LOCAL,
            LOCAL | HOST | CACHED,
            LOCAL | VISIBLE | CACHED,
            LOCAL | LAZY,
        ];
        assert_eq!(choose(&moltenvk, !0), [Some(1), Some(0)]);
        assert_eq!(choose(&[LOCAL | HOST | CACHED], !0), [Some(0), Some(0)]);
    }

    #[test]
    fn only_allowed_types_are_chosen() {
        let table = [LOCAL, HOST, LOCAL | HOST];
        assert_eq!(choose(&table, 0b100), [Some(2), Some(2)]);
        assert_eq!(choose(&table, 0b001), [None, Some(0)]);
    }
}
