//! `VK_LAYER_TEST_split_queue` gives a one-queue driver, such as lavapipe, a second and
//! transfer-only queue family, so that a dedicated upload path can be tested without a GPU.
//!
//! `cargo xtask layered -- COMMAND` runs any command under it. It must be loaded below the Khronos
//! validation layer, which then sees two families as well.
//!
//! # Mechanism
//!
//! Each virtual queue is a FIFO with a thread of its own. The thread hands a batch to the one real
//! queue only once the batch's semaphore waits are satisfied and its delay has passed. The real
//! queue therefore never blocks, and either virtual queue can overtake the other.
//!
//! Copies and barriers are noted as they are recorded, and replayed in the order in which they
//! execute against a ledger of which family owns each buffer range and image subresource. A buffer
//! range changes family by a release and its acquire, or by being overwritten. An image subresource
//! changes family by a release and its acquire, or by a transition from the undefined layout.
//!
//! # Settings
//!
//! These are read from the environment when a device is created, and the last one at each query of
//! the queue families. N counts from 1; unset or 0 is off.
//!
//! | Variable | Effect |
//! |---|---|
//! | `SPLITQ_TRANSFER_DELAY_MS` | Latency added to every transfer batch |
//! | `SPLITQ_GRAPHICS_DELAY_MS` | Latency added to every graphics batch |
//! | `SPLITQ_LOST_AT_SUBMIT=N` | The Nth submit loses the device, for good |
//! | `SPLITQ_OOM_AT_SUBMIT=N` | The Nth submit is out of device memory, once |
//! | `SPLITQ_OOM_AT_ALLOC=N` | The Nth allocation is out of device memory, once |
//! | `SPLITQ_GRANULARITY=N` | The transfer family's image granularity; 1 if unset, and 0 is legal |
//!
//! # The summary
//!
//! Destroying a device prints `splitq: summary` and these counts on standard error.
//!
//! | Count | Meaning |
//! |---|---|
//! | `graphics_submits`, `transfer_submits` | Submit calls that succeeded |
//! | `graphics_bytes`, `transfer_bytes` | Bytes copied from or to a buffer |
//! | `releases`, `acquires` | Halves of ownership transfers that ran |
//! | `unmatched_releases` | Releases that were overwritten or destroyed with no acquire |
//! | `unmatched_acquires` | Acquires with no release of the same range and layouts |
//! | `unowned` | Uses and releases by a family that is not the owner |
//! | `errors` | The last two, and batches that used a destroyed object |
//!
//! Vulkan allows an unmatched release, so it is not among the `errors`: assert on it separately.
//!
//! # Not modelled
//!
//! Wait stages (a wait holds back its whole batch), caches, accesses by draws, shaders and render
//! passes, barriers in events, sparse binding, external semaphores, and extension structures on
//! submits other than timeline values. Presenting blocks until the graphics queue has drained.

#![deny(unsafe_code)]

mod family;
#[allow(unsafe_code)]
mod hooks;
mod ownership;
#[allow(unsafe_code)]
mod queues;
mod recorder;
mod settings;
mod state;
mod texel_blocks;

/// Prints a line in one write, so that no other thread's output can split it.
fn log(message: std::fmt::Arguments<'_>) {
    let line = format!("splitq: {message}\n");
    eprint!("{line}");
}
