//! Tables that are ready before the first frame.

use std::mem::MaybeUninit;

/// An empty vector whose pages are already mapped, so that no frame pays for their first use.
pub(crate) fn mapped<T>(capacity: usize) -> Vec<T> {
    // Without the hint, the compiler would ask for zeroed memory, which is not mapped until used.
    let mut table = std::hint::black_box(Vec::with_capacity(capacity));
    table.spare_capacity_mut().fill_with(MaybeUninit::zeroed);
    std::hint::black_box(table)
}
