//! The Vulkan functions that the layer intercepts, and the loader's way to them.
//!
//! # Safety
//!
//! Every unsafe function here has one contract: its arguments are valid for the Vulkan function of
//! the same name, as the application promised the loader. A hook reads only what that function may
//! read, and hands the next layer arguments that are as valid for a driver with one queue family.

// Each body would otherwise be one block that repeats the contract above.
#![allow(unsafe_op_in_unsafe_fn)]

mod barriers;
mod commands;
mod copies;
mod debug_utils;
mod device;
mod instance;
mod loader;
mod objects;
mod registry;
mod submission;
mod waits;

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

use ash::vk::{self, Handle};

use self::device::Device;
use self::instance::Instance;

/// Matches a name to its hook, having the compiler check each signature.
macro_rules! find_hook {
    ($name:expr, { $($pointer_type:ident => $hook:path,)* }) => {{
        let name = $name.to_str().unwrap_or_default().trim_end_matches("KHR");
        $(if name == stringify!($pointer_type)["PFN_".len()..].trim_end_matches("KHR") {
            Some(transmute::<vk::$pointer_type, unsafe extern "system" fn()>($hook))
        } else)* { None }
    }};
}

/// The hooks that exist whatever lies below.
unsafe fn entry_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    find_hook!(name, {
        PFN_vkGetInstanceProcAddr => get_instance_proc_addr,
        PFN_vkGetDeviceProcAddr => get_device_proc_addr,
        PFN_vkCreateInstance => instance::create_instance,
        PFN_vkCreateDevice => device::create_device,
    })
}

unsafe fn instance_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    find_hook!(name, {
        PFN_vkDestroyInstance => instance::destroy_instance,
        PFN_vkGetPhysicalDeviceQueueFamilyProperties => instance::get_family_properties,
        PFN_vkGetPhysicalDeviceQueueFamilyProperties2 => instance::get_family_properties2,
        PFN_vkGetPhysicalDeviceSurfaceSupportKHR => instance::get_surface_support,
    })
}

unsafe fn device_hook(name: &CStr) -> vk::PFN_vkVoidFunction {
    find_hook!(name, {
        PFN_vkGetDeviceProcAddr => get_device_proc_addr,
        PFN_vkDestroyDevice => device::destroy_device,
        PFN_vkGetDeviceQueue => device::get_device_queue,
        PFN_vkGetDeviceQueue2 => device::get_device_queue2,
        PFN_vkQueueSubmit => submission::queue_submit,
        PFN_vkQueueSubmit2 => submission::queue_submit2,
        PFN_vkQueuePresentKHR => submission::queue_present,
        PFN_vkAcquireNextImageKHR => submission::acquire_next_image,
        PFN_vkQueueWaitIdle => waits::queue_wait_idle,
        PFN_vkDeviceWaitIdle => waits::device_wait_idle,
        PFN_vkWaitForFences => waits::wait_for_fences,
        PFN_vkGetFenceStatus => waits::get_fence_status,
        PFN_vkWaitSemaphores => waits::wait_semaphores,
        PFN_vkSignalSemaphore => waits::signal_semaphore,
        PFN_vkGetSemaphoreCounterValue => waits::get_semaphore_counter_value,
        PFN_vkGetQueryPoolResults => waits::get_query_pool_results,
        PFN_vkAllocateMemory => objects::allocate_memory,
        PFN_vkCreateSemaphore => objects::create_semaphore,
        PFN_vkDestroySemaphore => objects::destroy_semaphore,
        PFN_vkCreateBuffer => objects::create_buffer,
        PFN_vkDestroyBuffer => objects::destroy_buffer,
        PFN_vkCreateImage => objects::create_image,
        PFN_vkDestroyImage => objects::destroy_image,
        PFN_vkCreateSwapchainKHR => objects::create_swapchain,
        PFN_vkCreateCommandPool => commands::create_command_pool,
        PFN_vkDestroyCommandPool => commands::destroy_command_pool,
        PFN_vkAllocateCommandBuffers => commands::allocate_command_buffers,
        PFN_vkFreeCommandBuffers => commands::free_command_buffers,
        PFN_vkBeginCommandBuffer => commands::begin_command_buffer,
        PFN_vkCmdExecuteCommands => commands::execute_commands,
        PFN_vkCmdPipelineBarrier => barriers::pipeline_barrier,
        PFN_vkCmdPipelineBarrier2 => barriers::pipeline_barrier2,
        PFN_vkCmdCopyBuffer => copies::copy_buffer,
        PFN_vkCmdCopyBuffer2 => copies::copy_buffer2,
        PFN_vkCmdFillBuffer => copies::fill_buffer,
        PFN_vkCmdUpdateBuffer => copies::update_buffer,
        PFN_vkCmdCopyBufferToImage => copies::copy_buffer_to_image,
        PFN_vkCmdCopyBufferToImage2 => copies::copy_buffer_to_image2,
        PFN_vkCmdCopyImageToBuffer => copies::copy_image_to_buffer,
        PFN_vkCmdCopyImageToBuffer2 => copies::copy_image_to_buffer2,
        PFN_vkCmdCopyImage => copies::copy_image,
        PFN_vkCmdCopyImage2 => copies::copy_image2,
        PFN_vkCmdBlitImage => copies::blit_image,
        PFN_vkCmdBlitImage2 => copies::blit_image2,
        PFN_vkSetDebugUtilsObjectNameEXT => debug_utils::set_object_name,
        PFN_vkSetDebugUtilsObjectTagEXT => debug_utils::set_object_tag,
        PFN_vkQueueBeginDebugUtilsLabelEXT => debug_utils::ignore_queue_label,
        PFN_vkQueueInsertDebugUtilsLabelEXT => debug_utils::ignore_queue_label,
        PFN_vkQueueEndDebugUtilsLabelEXT => debug_utils::ignore_queue_label_end,
    })
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let text = CStr::from_ptr(name);
    if instance.is_null() || entry_hook(text).is_some() {
        return entry_hook(text);
    }
    // A hook is handed out only if the chain below has that function too.
    let below = (Instance::find(instance)?.next_proc_addr)(instance, name)?;
    instance_hook(text).or(device_hook(text)).or(Some(below))
}

unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let below = (Device::of(device).next_proc_addr)(device, name)?;
    device_hook(CStr::from_ptr(name)).or(Some(below))
}

/// The layer's one export.
#[unsafe(no_mangle)]
unsafe extern "system" fn vkNegotiateLoaderLayerInterfaceVersion(
    interface: &mut loader::Negotiation,
) -> vk::Result {
    if interface.version < loader::INTERFACE_VERSION {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    }
    interface.version = loader::INTERFACE_VERSION;
    interface.get_instance_proc_addr = Some(get_instance_proc_addr);
    interface.get_device_proc_addr = Some(get_device_proc_addr);
    interface.get_physical_device_proc_addr = std::ptr::null();
    vk::Result::SUCCESS
}

/// A Vulkan array, whose pointer may be null when it is empty.
unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if count == 0 {
        &[]
    } else {
        std::slice::from_raw_parts(first, count as usize)
    }
}

/// The structures of type `kind` in a `pNext` chain.
unsafe fn chained<T>(
    chain: *const c_void,
    kind: vk::StructureType,
) -> impl Iterator<Item = *mut T> {
    let present = |link: *const vk::BaseInStructure<'static>| (!link.is_null()).then_some(link);
    std::iter::successors(present(chain.cast()), move |&link| present((*link).p_next))
        .filter(move |&link| (*link).s_type == kind)
        .map(|link| link.cast_mut().cast())
}
