//! The transfer queue on a real device, under validation.
//!
//! With the split-queue layer every test takes the dedicated path and checks the layer's counts;
//! without it, the shared path. Modules named `layered` need the layer.

mod buffers;
mod faults;
mod heap;
mod images;
mod lanes;
mod megabuffer;
mod packing;
mod random_buffers;
mod random_images;
mod refusals;
mod rig;
mod texture;

/// An engine can keep these wherever it keeps its other resources.
const _: () = {
    use voxweir_transfer::{Committed, Megabuffer, MegabufferRange, Queue, Slice, Transfer};
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(
        Transfer,
        Queue,
        Megabuffer,
        MegabufferRange,
        Slice,
        Committed,
    )>();
};
