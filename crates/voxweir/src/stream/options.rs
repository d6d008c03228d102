//! The renderer's settings for a command line.

use std::sync::Arc;

use voxweir_render::{RendererOptions, UploadChoice, Validation};
use voxweir_rewind::AtomicMap;

use crate::cli::{GraphicsOptions, Upload};
use crate::distances::DeviceDefaults;
use crate::output;

/// How many messages the validation layer has sent, from whichever threads.
#[derive(Clone)]
pub(super) struct MessageCount(Arc<AtomicMap<(), usize>>);

impl MessageCount {
    pub(super) fn new() -> Self {
        Self(Arc::new(AtomicMap::new(1)))
    }

    fn add_one(&self) {
        let counted = self.0.update((), |count| *count += 1);
        counted.expect("there is room for the one key");
    }

    pub(super) fn get(&self) -> usize {
        self.0.get(&()).unwrap_or(0)
    }
}

pub(super) fn renderer_options(
    graphics: &GraphicsOptions,
    validation_messages: MessageCount,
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
        validation_messages.add_one();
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
