//! Finds the system's Vulkan loader.

use crate::RenderError;

/// Where Homebrew on Apple silicon, the Vulkan SDK or Homebrew on Intel, and MacPorts put it. macOS
/// looks in none of them for a library that is given by name.
const UNSEARCHED_PLACES: &[&str] = if cfg!(target_os = "macos") {
    &[
        "/opt/homebrew/lib/libvulkan.1.dylib",
        "/usr/local/lib/libvulkan.1.dylib",
        "/opt/local/lib/libvulkan.1.dylib",
    ]
} else {
    &[]
};

/// The loader stays loaded as long as the result or a clone of it.
pub(super) fn load() -> Result<ash::Entry, RenderError> {
    // SAFETY: the system's Vulkan loader is trusted.
    unsafe { ash::Entry::load() }.or_else(|error| {
        load_first(UNSEARCHED_PLACES).ok_or_else(|| RenderError::NoLoader(error.to_string()))
    })
}

fn load_first(paths: &[&str]) -> Option<ash::Entry> {
    // SAFETY: the system's Vulkan loader is trusted, wherever it is installed.
    (paths.iter()).find_map(|path| unsafe { ash::Entry::load_from(path) }.ok())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_place_with_no_loader_is_skipped() {
        let places = ["/nowhere/libvulkan.so.1", "libvulkan.so.1"];
        assert!(load_first(&places[..1]).is_none() && load_first(&places).is_some());
    }
}
