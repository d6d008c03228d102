//! The instance, its debug messenger and the window's surface.

use std::ffi::{CStr, c_char, c_void};
use std::rc::Rc;

use ash::{ext, khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::loader;
use crate::error::OrRenderError;
use crate::{RenderError, Validation};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Anything that Vulkan can draw in.
pub(crate) trait Window: HasWindowHandle + HasDisplayHandle {}

impl<W: HasWindowHandle + HasDisplayHandle> Window for W {}

pub(crate) struct Instance {
    pub(super) raw: ash::Instance,
    pub(super) surface: Option<Surface>,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    // The driver points to these until the instance is destroyed.
    _validation: Option<Rc<Validation>>,
    _window: Option<Box<dyn Window>>,
    _entry: ash::Entry,
}

pub(super) struct Surface {
    pub(super) functions: khr::surface::Instance,
    pub(super) raw: vk::SurfaceKHR,
}

impl Instance {
    pub(crate) fn new(
        window: Option<Box<dyn Window>>,
        validation: Option<Validation>,
    ) -> Result<Self, RenderError> {
        let entry = loader::load()?;
        // SAFETY: no layer is named.
        let offered =
            unsafe { entry.enumerate_instance_extension_properties(None) }.or_render_error()?;
        let offers = |name| has_extension(&offered, name);

        let handles = window.as_deref().map(raw_handles).transpose()?;
        let mut extensions: Vec<*const c_char> = Vec::new();
        if let Some((display, _)) = handles {
            let required = ash_window::enumerate_required_extensions(display).map_err(|_| {
                RenderError::Window("Vulkan does not know its window system".into())
            })?;
            extensions.extend(required);
        }
        let mut flags = vk::InstanceCreateFlags::empty();
        if offers(khr::portability_enumeration::NAME) {
            // The loader otherwise hides MoltenVK.
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let validation = validation
            .filter(|validation| validation.loads_layer || offers(ext::debug_utils::NAME))
            .map(Rc::new);
        let loads_layer = validation
            .as_ref()
            .is_some_and(|validation| validation.loads_layer);
        let mut messenger_info = validation.as_deref().map(describe_messenger);
        extensions.extend(messenger_info.map(|_| ext::debug_utils::NAME.as_ptr()));
        extensions.extend(loads_layer.then_some(ext::validation_features::NAME.as_ptr()));

        let application = vk::ApplicationInfo::default()
            .engine_name(c"Voxweir")
            .api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_extension_names(&extensions);
        if loads_layer {
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        if let Some(messenger_info) = &mut messenger_info {
            // This messenger hears only the instance's own creation and destruction.
            info = info.push_next(messenger_info);
        }
        // SAFETY: everything that `info` points to is alive.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(explain_failed_creation)?;

        let mut instance = Self {
            raw,
            surface: None,
            messenger: None,
            _validation: validation.clone(),
            _window: window,
            _entry: entry.clone(),
        };
        if let Some(validation) = &validation {
            let functions = ext::debug_utils::Instance::new(&entry, &instance.raw);
            // SAFETY: the extension is enabled, and the instance keeps `validation` alive.
            let messenger = unsafe {
                functions.create_debug_utils_messenger(&describe_messenger(validation), None)
            };
            instance.messenger = Some((functions, messenger.or_render_error()?));
        }
        if let Some((display, window)) = handles {
            // SAFETY: the handles are valid while their boxed window lives, and the instance owns it.
            let raw =
                unsafe { ash_window::create_surface(&entry, &instance.raw, display, window, None) };
            instance.surface = Some(Surface {
                functions: khr::surface::Instance::new(&entry, &instance.raw),
                raw: raw.or_render_error()?,
            });
        }
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each device holds the instance, so they and all their objects have been destroyed.
        unsafe {
            if let Some(surface) = &self.surface {
                surface.functions.destroy_surface(surface.raw, None);
            }
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(super) fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered
        .iter()
        .any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn raw_handles(
    window: &dyn Window,
) -> Result<
    (
        raw_window_handle::RawDisplayHandle,
        raw_window_handle::RawWindowHandle,
    ),
    RenderError,
> {
    let handles = window
        .display_handle()
        .and_then(|display| Ok((display.as_raw(), window.window_handle()?.as_raw())));
    handles.map_err(|error| RenderError::Window(error.to_string()))
}

fn explain_failed_creation(result: vk::Result) -> RenderError {
    match result {
        vk::Result::ERROR_LAYER_NOT_PRESENT => RenderError::NoValidationLayer,
        // Surface extensions come from the drivers.
        vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_EXTENSION_NOT_PRESENT => {
            RenderError::NoDriver
        }
        other => RenderError::from_vulkan(other),
    }
}

fn describe_messenger(validation: &Validation) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::{
        DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind,
    };
    // General messages are the loader's remarks on what is installed, not on how it is used.
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
        .pfn_user_callback(Some(forward_message))
        .user_data(std::ptr::from_ref(validation).cast_mut().cast())
}

unsafe extern "system" fn forward_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    validation: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes a valid message, and the pointer that `describe_messenger` gave it.
    let (message, validation) = unsafe {
        (
            (*data).message_as_c_str(),
            &*validation.cast::<Validation>(),
        )
    };
    (validation.hook)(&message.unwrap_or_default().to_string_lossy());
    vk::FALSE
}
