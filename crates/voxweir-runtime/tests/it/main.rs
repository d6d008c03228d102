//! The crate, through its public interface.

mod base_bytes;
mod edit_queue;
mod frames;
mod opening;
#[cfg(feature = "save")]
mod saves;
#[cfg(feature = "render")]
mod screen;
mod walking;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;

use voxweir_runtime::world::{Threads, WorldOptions};

/// For a world that works only when it is flushed or stepped.
fn stepped() -> WorldOptions {
    let mut options = WorldOptions::default();
    options.threads = Threads::Stepped;
    options
}
