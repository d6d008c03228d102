//! The compiled shaders, one for each entry point.

use std::ffi::CStr;
use std::io::Cursor;
use std::rc::Rc;

use ash::vk;

use super::device::Device;
use super::owned::Owned;
use crate::RenderError;

// `MODULES` has each entry point's name, whether it is for textures and for a linear target, and its SPIR-V.
include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// An entry point, with the length of its arrays of pages filled in.
pub(super) fn module(
    device: &Rc<Device>,
    name: &CStr,
    (has_textures, is_linear): (bool, bool),
    pages: u32,
) -> Result<Owned<vk::ShaderModule>, RenderError> {
    /// The first word of a 32-bit `OpConstant`, whose fourth is its value.
    const CONSTANT: u32 = 4 << 16 | 43;
    let (.., bytes) = (MODULES.iter())
        .find(|it| (it.0, it.1, it.2) == (name, has_textures, is_linear))
        .expect("the shaders have every entry point");
    let mut words =
        ash::util::read_spv(&mut Cursor::new(bytes)).expect("the build script writes SPIR-V");
    for index in 3..words.len() {
        if (words[index - 3], words[index]) == (CONSTANT, PAGE_COUNT) {
            words[index] = pages;
        }
    }
    // SAFETY: the build script validated the module.
    unsafe { Owned::new(device, &vk::ShaderModuleCreateInfo::default().code(&words)) }
}
