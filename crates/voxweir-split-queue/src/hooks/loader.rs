//! The loader's side of the layer interface, from `vk_layer.h`, which ash does not cover.

use std::ffi::{CStr, CString, c_char, c_void};

use ash::vk;

use super::chained;

pub(super) const INTERFACE_VERSION: u32 = 2;

/// Values of `VkLayerFunction`.
const LINK_INFO: i32 = 0;
const LOADER_DATA_CALLBACK: i32 = 1;

/// `VkNegotiateLayerInterface`.
#[repr(C)]
pub(super) struct Negotiation {
    structure_type: i32,
    next: *mut c_void,
    pub(super) version: u32,
    pub(super) get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    pub(super) get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
    pub(super) get_physical_device_proc_addr: *const c_void,
}

/// `VkLayerInstanceLink` and `VkLayerDeviceLink`, which differ in their last field.
#[repr(C)]
pub(super) struct Link<Last> {
    next: *mut Self,
    pub(super) get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub(super) last: Last,
}

pub(super) type InstanceLink = Link<*const c_void>;
pub(super) type DeviceLink = Link<vk::PFN_vkGetDeviceProcAddr>;

/// Makes an object of the layer's own dispatchable.
pub(super) type SetLoaderData = unsafe extern "system" fn(vk::Device, *mut c_void) -> vk::Result;

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`, with the union member in use.
#[repr(C)]
struct CreateInfo<Payload> {
    structure_type: vk::StructureType,
    next: *const c_void,
    function: i32,
    payload: Payload,
}

unsafe fn find<Payload>(
    chain: *const c_void,
    kind: vk::StructureType,
    function: i32,
) -> Option<*mut Payload> {
    let info =
        chained::<CreateInfo<Payload>>(chain, kind).find(|&at| (*at).function == function)?;
    Some(&raw mut (*info).payload)
}

/// Returns the link to the next layer, and moves the chain on for that layer's turn.
pub(super) unsafe fn take_link<'a, Last>(
    chain: *const c_void,
    kind: vk::StructureType,
) -> Option<&'a Link<Last>> {
    let head = find::<*mut Link<Last>>(chain, kind, LINK_INFO)?;
    let link = (*head).as_ref()?;
    *head = link.next;
    Some(link)
}

pub(super) unsafe fn loader_data_callback(chain: *const c_void) -> Option<SetLoaderData> {
    Some(*find(
        chain,
        vk::StructureType::LOADER_DEVICE_CREATE_INFO,
        LOADER_DATA_CALLBACK,
    )?)
}

/// In that order everything still runs, but validation sees one queue and misses every race.
pub(super) unsafe fn validation_is_below(link: &InstanceLink) -> bool {
    let mut links = std::iter::successors(Some(link), |link| link.next.as_ref());
    links.any(|link| {
        library_of(link.get_instance_proc_addr as *const c_void)
            .is_some_and(|path| path.contains("VkLayer_khronos_validation"))
    })
}

#[cfg(unix)]
unsafe fn library_of(function: *const c_void) -> Option<String> {
    let mut library: libc::Dl_info = std::mem::zeroed();
    let is_known = libc::dladdr(function, &mut library) != 0 && !library.dli_fname.is_null();
    is_known.then(|| {
        CStr::from_ptr(library.dli_fname)
            .to_string_lossy()
            .into_owned()
    })
}

#[cfg(not(unix))]
unsafe fn library_of(_function: *const c_void) -> Option<String> {
    None
}

/// Adapts a `vkGet*ProcAddr` to ash's tables.
///
/// It prefers a function's KHR name, which exists only if the application enabled the extension.
/// The core name of a promoted function may be a stub if the application asked for an old version.
pub(super) fn resolver(
    get: impl Fn(*const c_char) -> vk::PFN_vkVoidFunction,
) -> impl Fn(&CStr) -> *const c_void {
    move |name| {
        let extension_name = CString::new([name.to_bytes(), b"KHR"].concat()).unwrap_or_default();
        let function = get(extension_name.as_ptr()).or_else(|| get(name.as_ptr()));
        function.map_or(std::ptr::null(), |function| function as *const c_void)
    }
}
