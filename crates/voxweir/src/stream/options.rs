//! The renderer's settings for a command line.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use voxweir_render::{RendererOptions, UploadChoice, Validation};

use crate::cli::{GraphicsOptions, Upload};
use crate::distances::DeviceDefaults;
use crate::output;

pub(super) fn renderer_options(
    graphics: &GraphicsOptions,
    validation_messages: Arc<AtomicUsize>,
) -> RendererOptions {
    let mut options = RendererOptions::default();
    options.size = graphics.size.unwrap_or(DeviceDefaults::GPU.size);
    options.device = graphics.device.clone();
    options.upload = match graphics.upload {
        Upload::Auto => UploadChoice::Auto,
        Upload::Dedicated => UploadChoice::Dedicated,
        Upload::Shared => UploadChoice::Shared,
    };
    options.staging_bytes = graphics.staging_mib << 20;
    options.max_megabuffer_bytes = graphics.gpu_mib << 20;
    let hook = move |message: &str| {
        validation_messages.fetch_add(1, Ordering::Relaxed);
        output::log(format_args!("validation: {message}"));
    };
    // A layer that the environment loads would otherwise print among the results.
    options.validation = Some(if graphics.validate {
        Validation::require(hook)
    } else {
        Validation::listen(hook)
    });
    options
}
