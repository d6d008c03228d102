//! The instance, the device, its queues and its allocator.

use std::cell::{RefCell, RefMut};
use std::ffi::CStr;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::ext::debug_utils;
use ash::vk;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use crate::messages::Messages;

const VALIDATION: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The features of Vulkan 1.0, 1.2 and 1.3 that a device is made with.
pub type Features = (
    vk::PhysicalDeviceFeatures,
    vk::PhysicalDeviceVulkan12Features<'static>,
    vk::PhysicalDeviceVulkan13Features<'static>,
);

/// A queue and its family.
#[derive(Clone, Copy, Debug)]
pub struct QueueInfo {
    /// The queue.
    pub handle: vk::Queue,
    /// Its family's index.
    pub family: u32,
}

/// A Vulkan 1.3 device with timeline semaphores and synchronization2.
///
/// Dropping it panics if validation said anything that was not
/// [taken](Self::take_validation_messages), or if the allocator still holds memory.
pub struct Gpu {
    /// The instance.
    pub instance: ash::Instance,
    /// The best physical device: a discrete GPU comes first, and a software driver last.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// The graphics queue.
    pub graphics: QueueInfo,
    /// A queue of a transfer-only family, if the device has one.
    pub transfer: Option<QueueInfo>,
    allocator: ManuallyDrop<RefCell<Allocator>>,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    messages: Arc<Messages>,
    entry: ash::Entry,
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu")
            .field("graphics", &self.graphics)
            .field("transfer", &self.transfer)
            .finish_non_exhaustive()
    }
}

impl Gpu {
    /// Creates a device under the validation layer, and any layers that the environment names.
    pub fn validated() -> Self {
        Self::validated_with(|_, _, _| {})
    }

    /// The same, with any more features that `enable` turns on for the physical device.
    pub fn validated_with(
        enable: impl FnOnce(&ash::Instance, vk::PhysicalDevice, &mut Features),
    ) -> Self {
        crate::wait_for_validation();
        Self::create(true, enable)
    }

    /// Creates a device under only the layers that the environment names, for benchmarks.
    pub fn unvalidated() -> Self {
        Self::create(false, |_, _, _| {})
    }

    fn create(
        validate: bool,
        enable: impl FnOnce(&ash::Instance, vk::PhysicalDevice, &mut Features),
    ) -> Self {
        // SAFETY: the loader is the system's own, and `Gpu` keeps it loaded.
        let entry = unsafe { ash::Entry::load() }.expect("no Vulkan loader is installed");
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION.as_ptr()];
        let extensions = [debug_utils::NAME.as_ptr()];
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            info = (info.enabled_layer_names(&layers)).enabled_extension_names(&extensions);
        }
        // SAFETY: the create info is complete.
        let instance = unsafe { entry.create_instance(&info, None) }
            .expect("no Vulkan driver, or no validation layer, is installed");

        let messages = Arc::new(Messages::default());
        let messenger = validate.then(|| {
            let utils = debug_utils::Instance::new(&entry, &instance);
            let info = messages.messenger_info();
            // SAFETY: the extension is on, and `messages` outlives the messenger.
            let messenger = unsafe { utils.create_debug_utils_messenger(&info, None) };
            (utils, messenger.expect("a debug messenger"))
        });

        // SAFETY: the instance is alive.
        let physical_devices = unsafe { instance.enumerate_physical_devices() };
        let rank = |&device: &vk::PhysicalDevice| {
            // SAFETY: the physical device is this instance's.
            match unsafe { instance.get_physical_device_properties(device) }.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
                vk::PhysicalDeviceType::CPU => 3,
                _ => 2,
            }
        };
        let physical_device = (physical_devices
            .unwrap_or_default()
            .into_iter()
            .min_by_key(rank))
        .expect("the Vulkan driver offers no device");
        let mut features = Features::default();
        enable(&instance, physical_device, &mut features);
        let (device, graphics, transfer) = create_device(&instance, physical_device, features);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: Default::default(),
        });
        Self {
            instance,
            physical_device,
            device,
            graphics,
            transfer,
            allocator: ManuallyDrop::new(RefCell::new(allocator.expect("an allocator"))),
            messenger,
            messages,
            entry,
        }
    }

    /// Borrows the allocator.
    pub fn allocator(&self) -> RefMut<'_, Allocator> {
        self.allocator.borrow_mut()
    }

    /// The Vulkan version that the installed validation layer was built for, or 0.
    pub fn validation_version(&self) -> u32 {
        // SAFETY: the loader is loaded.
        let layers = unsafe { self.entry.enumerate_instance_layer_properties() };
        (layers.unwrap_or_default().iter())
            .find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION))
            .map_or(0, |layer| layer.spec_version)
    }

    /// Drops the messages whose id or text contains `part`: only for known faults of validation.
    pub fn excuse_validation_messages(&self, part: &'static str) {
        self.messages.excuse(part);
    }

    /// Returns the validation messages so far, and forgets them: for tests that plant a bug.
    pub fn take_validation_messages(&self) -> Vec<String> {
        self.messages.take()
    }
}

fn create_device(
    instance: &ash::Instance,
    physical_device: vk::PhysicalDevice,
    (core, features12, features13): Features,
) -> (ash::Device, QueueInfo, Option<QueueInfo>) {
    use vk::QueueFlags as Flags;
    // SAFETY: the physical device is this instance's.
    let families = unsafe { instance.get_physical_device_queue_family_properties(physical_device) };
    let find = |wanted: Flags, unwanted: Flags| {
        (0..).zip(&families).find_map(|(index, family)| {
            let flags = family.queue_flags;
            (flags.contains(wanted) && !flags.intersects(unwanted)).then_some(index)
        })
    };
    let graphics = find(Flags::GRAPHICS, Flags::empty()).expect("a graphics family");
    let transfer = find(Flags::TRANSFER, Flags::GRAPHICS | Flags::COMPUTE);

    let queues: Vec<_> = ([graphics].into_iter().chain(transfer))
        .map(|family| {
            vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])
        })
        .collect();
    let mut features12 = features12.timeline_semaphore(true);
    let mut features13 = features13.synchronization2(true);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&core)
        .push_next(&mut features12)
        .push_next(&mut features13);
    // SAFETY: the families exist, and Vulkan 1.3 requires both features.
    let device = unsafe { instance.create_device(physical_device, &info, None) }
        .expect("a Vulkan 1.3 device");
    let queue = |family| QueueInfo {
        // SAFETY: the device was made with one queue of this family.
        handle: unsafe { device.get_device_queue(family, 0) },
        family,
    };
    let (graphics, transfer) = (queue(graphics), transfer.map(queue));
    (device, graphics, transfer)
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let leaked = self.allocator().generate_report().allocations;
        // SAFETY: the device is idle or lost, and children go before their parents.
        unsafe {
            // A lost device is as idle as it will get.
            let _ = self.device.device_wait_idle();
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.instance.destroy_instance(None);
        }
        let messages = self.messages.take();
        messages.iter().take(5).for_each(|text| eprintln!("{text}"));
        if !std::thread::panicking() {
            assert_eq!(messages.len(), 0, "validation was not silent");
            assert!(leaked.is_empty(), "memory was not freed: {leaked:?}");
        }
    }
}
