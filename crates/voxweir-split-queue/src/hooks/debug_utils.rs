//! Names and labels for queues stop here: the driver must never see the transfer queue's handle.

use ash::vk;

use super::device::Device;

pub(super) unsafe extern "system" fn set_object_name(
    device: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT<'_>,
) -> vk::Result {
    match (*info).object_type {
        vk::ObjectType::QUEUE => vk::Result::SUCCESS,
        _ => (Device::of(device)
            .debug_utils
            .set_debug_utils_object_name_ext)(device, info),
    }
}

pub(super) unsafe extern "system" fn set_object_tag(
    device: vk::Device,
    info: *const vk::DebugUtilsObjectTagInfoEXT<'_>,
) -> vk::Result {
    match (*info).object_type {
        vk::ObjectType::QUEUE => vk::Result::SUCCESS,
        _ => (Device::of(device)
            .debug_utils
            .set_debug_utils_object_tag_ext)(device, info),
    }
}

pub(super) extern "system" fn ignore_queue_label(
    _queue: vk::Queue,
    _label: *const vk::DebugUtilsLabelEXT<'_>,
) {
}

pub(super) extern "system" fn ignore_queue_label_end(_queue: vk::Queue) {}
