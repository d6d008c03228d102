//! Asks the system's libraries whether they work, as a file on disk proves little.
//!
//! The four Vulkan calls are declared here because ash would triple the xtask's build time.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

use libloading::Library;

/// The places where the renderer looks for the loader.
const VULKAN_LOADERS: &[&str] = if cfg!(windows) {
    &["vulkan-1.dll"]
} else if cfg!(target_os = "macos") {
    &[
        "libvulkan.dylib",
        "/opt/homebrew/lib/libvulkan.1.dylib",
        "/usr/local/lib/libvulkan.1.dylib",
        "/opt/local/lib/libvulkan.1.dylib",
    ]
} else {
    &["libvulkan.so.1"]
};

const VERSION_1_3: u32 = 1 << 22 | 3 << 12;
const STRUCTURE_TYPE_INSTANCE_CREATE_INFO: u32 = 1;

type Handle = *mut c_void;

/// `VkInstanceCreateInfo`.
#[repr(C)]
#[derive(Default)]
struct InstanceCreateInfo {
    structure_type: u32,
    next: usize,
    flags: u32,
    application_info: usize,
    layer_count: u32,
    layer_names: usize,
    extension_count: u32,
    extension_names: usize,
}

/// `VkPhysicalDeviceProperties`, which starts with the version and takes 824 bytes.
#[repr(C, align(8))]
struct DeviceProperties {
    api_version: u32,
    rest: [u8; 1020],
}

type CreateInstance =
    unsafe extern "system" fn(*const InstanceCreateInfo, *const c_void, *mut Handle) -> i32;
type EnumerateDevices = unsafe extern "system" fn(Handle, *mut u32, *mut Handle) -> i32;
type GetProperties = unsafe extern "system" fn(Handle, *mut DeviceProperties);
type DestroyInstance = unsafe extern "system" fn(Handle, *const c_void);

pub(super) fn can_open(file: &str) -> bool {
    open(file).is_some()
}

pub(super) fn has_vulkan_loader() -> bool {
    open_vulkan_loader().is_some()
}

pub(super) fn has_vulkan_1_3_device() -> bool {
    // MoltenVK is listed only to those who enable an extension, so there the app must find out.
    cfg!(target_os = "macos") || newest_device_version() >= Some(VERSION_1_3)
}

fn open(file: &str) -> Option<ManuallyDrop<Library>> {
    // SAFETY: these are system libraries whose initialisers the app runs too. They are never
    // unloaded, so no finaliser runs early.
    unsafe { Library::new(file) }.ok().map(ManuallyDrop::new)
}

fn open_vulkan_loader() -> Option<ManuallyDrop<Library>> {
    VULKAN_LOADERS.iter().find_map(|file| open(file))
}

fn newest_device_version() -> Option<u32> {
    let loader = open_vulkan_loader()?;
    // SAFETY: each type is the function's signature in the Vulkan specification. Every pointer is
    // null where that is allowed, or points to a live value at least as large as Vulkan's. The
    // devices are used only before their instance is destroyed.
    unsafe {
        let create = loader.get::<CreateInstance>(b"vkCreateInstance").ok()?;
        let enumerate = loader
            .get::<EnumerateDevices>(b"vkEnumeratePhysicalDevices")
            .ok()?;
        let get_properties = loader
            .get::<GetProperties>(b"vkGetPhysicalDeviceProperties")
            .ok()?;
        let destroy = loader.get::<DestroyInstance>(b"vkDestroyInstance").ok()?;

        let structure_type = STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
        let info = InstanceCreateInfo {
            structure_type,
            ..Default::default()
        };
        let mut instance = null_mut();
        if create(&info, null(), &mut instance) < 0 {
            return None;
        }
        let mut devices = [null_mut(); 32];
        let mut count = devices.len() as u32;
        if enumerate(instance, &mut count, devices.as_mut_ptr()) < 0 {
            count = 0;
        }
        let versions = devices[..count as usize].iter().map(|&device| {
            let mut properties = DeviceProperties {
                api_version: 0,
                rest: [0; _],
            };
            get_properties(device, &mut properties);
            properties.api_version
        });
        let newest = versions.max();
        destroy(instance, null());
        newest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_driver_that_the_other_tests_use_is_found() {
        assert!(has_vulkan_loader() && has_vulkan_1_3_device());
        assert!(!can_open("libvoxweir-no-such-library.so"));
    }
}
