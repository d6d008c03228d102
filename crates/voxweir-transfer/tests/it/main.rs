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
mod random_buffers;
mod random_images;
mod refusals;
mod rig;
mod texture;
