//! Collects what validation says. It leaves the exit code alone, so a test has to listen.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;

#[derive(Debug, Default)]
pub(crate) struct Messages(Mutex<Log>);

#[derive(Debug, Default)]
struct Log {
    texts: Vec<String>,
    /// Parts of the ids or texts of messages that are not logged.
    excused: Vec<&'static str>,
}

impl Messages {
    /// `self` must stay where it is for as long as a messenger made from this exists.
    pub(crate) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT};
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(collect))
            .user_data(std::ptr::from_ref(self).cast_mut().cast())
    }

    fn lock(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.lock().texts)
    }

    pub(crate) fn excuse(&self, part: &'static str) {
        self.lock().excused.push(part);
    }
}

unsafe extern "system" fn collect(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _types: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes valid callback data, and the pointer from `messenger_info`.
    let (id, text, messages) = unsafe {
        let (id, text) = (
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
        );
        (id, text, &*messages.cast::<Messages>())
    };
    let [id, text] = [id, text].map(|it| it.unwrap_or_default().to_string_lossy());
    let mut log = messages.lock();
    if !log
        .excused
        .iter()
        .any(|part| id.contains(part) || text.contains(part))
    {
        log.texts.push(text.into_owned());
    }
    vk::FALSE
}
