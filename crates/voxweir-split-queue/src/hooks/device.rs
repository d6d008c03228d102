//! Devices, their two queue handles, and the threads behind those.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::thread::{self, JoinHandle};

use ash::prelude::VkResult;
use ash::vk::{self, Handle};

use super::instance::Instance;
use super::loader::{self, DeviceLink};
use super::registry::Registry;
use crate::family::Family;
use crate::log;
use crate::queues::Queues;

static DEVICES: Registry<Device> = Registry::new();

pub(super) struct Device {
    pub(super) next_proc_addr: vk::PFN_vkGetDeviceProcAddr,
    pub(super) swapchain: ash::khr::swapchain::DeviceFn,
    pub(super) debug_utils: ash::ext::debug_utils::DeviceFn,
    /// What the transfer queue's handle points to. The loader writes its dispatch pointer here.
    transfer_queue: Box<AtomicUsize>,
    threads: QueueThreads,
}

/// Stops the threads when dropped, abandoning any batch that has not started.
struct QueueThreads {
    queues: Arc<Queues>,
    running: Vec<(JoinHandle<()>, vk::Fence)>,
}

impl Device {
    pub(super) unsafe fn of(handle: impl Handle) -> Arc<Self> {
        DEVICES
            .get(handle)
            .expect("the device was created through this layer")
    }
}

impl Deref for Device {
    type Target = Queues;

    fn deref(&self) -> &Queues {
        &self.threads.queues
    }
}

impl QueueThreads {
    unsafe fn start(queues: Queues) -> VkResult<Self> {
        let mut threads = Self {
            queues: Arc::new(queues),
            running: Vec::new(),
        };
        for family in Family::ALL {
            let queues = Arc::clone(&threads.queues);
            let finished = queues.next.create_fence(&Default::default(), None)?;
            threads.running.push((
                thread::spawn(move || queues.serve(family, finished)),
                finished,
            ));
        }
        Ok(threads)
    }
}

impl Drop for QueueThreads {
    fn drop(&mut self) {
        self.queues.update(|state| state.is_stopping = true);
        for (thread, fence) in self.running.drain(..) {
            thread.join().expect("a queue's thread does not panic");
            // SAFETY: only the thread used the fence, and the device is destroyed after this.
            unsafe { self.queues.next.destroy_fence(fence, None) };
        }
    }
}

pub(super) unsafe extern "system" fn create_device(
    gpu: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    create(gpu, &*info, allocator, device)
        .err()
        .unwrap_or(vk::Result::SUCCESS)
}

unsafe fn create(
    gpu: vk::PhysicalDevice,
    info: &vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> VkResult<()> {
    const BROKEN_CHAIN: vk::Result = vk::Result::ERROR_INITIALIZATION_FAILED;
    let kind = vk::StructureType::LOADER_DEVICE_CREATE_INFO;
    let link: &DeviceLink = loader::take_link(info.p_next, kind).ok_or(BROKEN_CHAIN)?;
    let set_loader_data = loader::loader_data_callback(info.p_next).ok_or(BROKEN_CHAIN)?;
    let next_proc_addr = link.last;
    let instance = Instance::of(gpu).next.handle();
    let create = (link.get_instance_proc_addr)(instance, c"vkCreateDevice".as_ptr());
    let create: vk::PFN_vkCreateDevice = std::mem::transmute(create.ok_or(BROKEN_CHAIN)?);

    let one_queue = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(Family::REAL_INDEX)
        .queue_priorities(&[1.0])];
    create(gpu, &info.queue_create_infos(&one_queue), allocator, device).result()?;
    let device = *device;

    let resolve = loader::resolver(|name| next_proc_addr(device, name));
    let next = ash::Device::load_with(&resolve, device);
    let real_queue = next.get_device_queue(Family::REAL_INDEX, 0);
    let transfer_queue = Box::new(AtomicUsize::new(0));
    let threads = (set_loader_data(device, real_queue.as_raw() as _).result())
        .and_then(|()| set_loader_data(device, transfer_queue.as_ptr().cast()).result())
        .and_then(|()| QueueThreads::start(Queues::new(next.clone(), real_queue)))
        .inspect_err(|_| next.destroy_device(allocator.as_ref()))?;
    let swapchain = ash::khr::swapchain::DeviceFn::load(&resolve);
    let debug_utils = ash::ext::debug_utils::DeviceFn::load(&resolve);
    let record = Device {
        next_proc_addr,
        swapchain,
        debug_utils,
        transfer_queue,
        threads,
    };
    DEVICES.insert(device, record);
    Ok(())
}

pub(super) unsafe extern "system" fn destroy_device(
    device: vk::Device,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    let Some(record) = DEVICES.remove(device) else {
        return;
    };
    let queues = Arc::clone(&record.threads.queues);
    // No other call on the device may be under way, so this is the last reference.
    drop(record);
    let mut state = queues.lock();
    state.ledger.remove_all();
    log(format_args!("{}", state.summary()));
    queues.next.destroy_device(allocator.as_ref());
}

pub(super) unsafe extern "system" fn get_device_queue(
    device: vk::Device,
    family: u32,
    _index: u32,
    queue: *mut vk::Queue,
) {
    let device = Device::of(device);
    *queue = match Family::from_index(family) {
        Some(Family::Transfer) => vk::Queue::from_raw(device.transfer_queue.as_ptr() as u64),
        _ => device.real_queue,
    };
}

pub(super) unsafe extern "system" fn get_device_queue2(
    device: vk::Device,
    info: *const vk::DeviceQueueInfo2<'_>,
    queue: *mut vk::Queue,
) {
    get_device_queue(
        device,
        (*info).queue_family_index,
        (*info).queue_index,
        queue,
    );
}
