//! Tries the devices from the best down, until one works.

use std::rc::Rc;

use ash::{khr, vk};

use super::device::OwnDevice;
use super::instance::{Instance, has_extension};
use super::selection::{self, Candidate};
use super::swapchain::Swapchain;
use crate::error::OrRenderError;
use crate::{RenderError, RendererOptions};

pub(crate) struct Choice {
    pub(crate) device: Rc<OwnDevice>,
    /// The better devices that failed, and how.
    pub(crate) passed_over: Vec<String>,
}

impl Choice {
    pub(crate) fn make(
        instance: &Rc<Instance>,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        // SAFETY: the instance is alive.
        let physicals = match unsafe { instance.raw.enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => return Err(RenderError::NoDriver),
            other => other.or_render_error()?,
        };
        Self::among(instance, &physicals, options, try_swapchain)
    }

    /// The best of the instance's `physicals` that starts, and passes a trial.
    pub(super) fn among(
        instance: &Rc<Instance>,
        physicals: &[vk::PhysicalDevice],
        options: &RendererOptions,
        mut trial: impl FnMut(&Rc<OwnDevice>) -> Result<(), RenderError>,
    ) -> Result<Self, RenderError> {
        let describe = |&physical| describe(instance, physical);
        let candidates: Vec<_> = physicals.iter().map(describe).collect();
        let mut passed_over = Vec::new();
        for (index, family) in selection::rank_devices(&candidates, options.device.as_deref())? {
            let chosen = (physicals[index], &candidates[index]);
            let failure = match OwnDevice::new(Rc::clone(instance), chosen, family, options.upload)
            {
                Ok(device) => {
                    let device = Rc::new(device);
                    let Err(error) = trial(&device) else {
                        return Ok(Self {
                            device,
                            passed_over,
                        });
                    };
                    format!("cannot make a swapchain: {error}")
                }
                // The option is at fault, and a slower device is no answer to that.
                Err(error @ RenderError::NoDedicatedQueue(_)) => return Err(error),
                Err(error) => format!("does not start: {error}"),
            };
            passed_over.push(format!("{} {failure}", candidates[index].name));
        }
        Err(RenderError::NoSuitableDevice(passed_over.join("; ")))
    }
}

/// A device may say that it can present to a window and then fail to, as a laptop's second GPU does
/// under some compositors. The swapchain is not kept, since the window may not have its size yet.
pub(super) fn try_swapchain(device: &Rc<OwnDevice>) -> Result<(), RenderError> {
    const ANY_SIZE: [u32; 2] = [64; 2];
    match &device.own_instance.surface {
        Some(surface) => Swapchain::new(device, surface, ANY_SIZE, None).map(drop),
        None => Ok(()),
    }
}

fn describe(instance: &Instance, physical: vk::PhysicalDevice) -> Candidate {
    // SAFETY: the physical device and the surface belong to the instance.
    unsafe {
        let properties = instance.raw.get_physical_device_properties(physical);
        let families = instance
            .raw
            .get_physical_device_queue_family_properties(physical);
        let extensions = instance
            .raw
            .enumerate_device_extension_properties(physical)
            .unwrap_or_default();
        let presents = |family| {
            instance.surface.as_ref().is_none_or(|surface| {
                has_extension(&extensions, khr::swapchain::NAME)
                    && families[family as usize]
                        .queue_flags
                        .contains(vk::QueueFlags::GRAPHICS)
                    && surface.functions.get_physical_device_surface_support(
                        physical,
                        family,
                        surface.raw,
                    ) == Ok(true)
            })
        };
        Candidate {
            name: properties
                .device_name_as_c_str()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            kind: properties.device_type,
            api_version: properties.api_version,
            presents: (0..families.len() as u32).map(presents).collect(),
            families,
        }
    }
}
