//! A renderer whose every validation message fails the test.

use std::ops::{Deref, DerefMut};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use voxweir_mesh::{MeshChange, QuadMesh};
use voxweir_render::{
    Backdrop, Camera, Picture, RenderError, Renderer, RendererOptions, Validation, View,
};
use voxweir_voxel::{BlockRegistry, ChunkKey};

use crate::scenery;

pub(crate) const SIZE: [u32; 2] = [96, 64];
pub(crate) const MIB: u64 = 1 << 20;
/// No block has all three channels, lit or not.
pub(crate) const BACKGROUND: [u8; 4] = [1, 127, 254, 255];

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Rig {
    // The renderer is dropped first, so that its teardown is heard too.
    renderer: Renderer,
    silence: Silence,
}

struct Silence(Receiver<String>);

impl Drop for Silence {
    fn drop(&mut self) {
        let messages: Vec<_> = self.0.try_iter().collect();
        assert!(
            messages.is_empty() || thread::panicking(),
            "validation said: {messages:#?}"
        );
    }
}

impl Rig {
    pub(crate) fn new(adjust: impl FnOnce(&mut RendererOptions)) -> Self {
        Self::try_new(adjust).unwrap()
    }

    pub(crate) fn try_new(adjust: impl FnOnce(&mut RendererOptions)) -> Result<Self, RenderError> {
        Self::with_blocks(&scenery::blocks(), adjust)
    }

    pub(crate) fn with_blocks(
        blocks: &BlockRegistry,
        adjust: impl FnOnce(&mut RendererOptions),
    ) -> Result<Self, RenderError> {
        let (sender, receiver) = mpsc::channel();
        let silence = Silence(receiver);
        let mut options = RendererOptions::default();
        options.size = SIZE;
        voxweir_vulkan_fixture::wait_for_validation();
        options.validation = Some(Validation::require(move |message| {
            drop(sender.send(message.to_owned()))
        }));
        adjust(&mut options);
        let mut renderer = Renderer::headless(options)?;
        renderer.set_blocks(blocks);
        Ok(Self { renderer, silence })
    }

    pub(crate) fn set(&mut self, key: ChunkKey, mesh: QuadMesh) {
        self.enqueue(MeshChange::Set { key, mesh }.into());
    }

    pub(crate) fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "stuck at {:?}", self.stats());
            self.frame_without_drawing(&View::new(Camera::new([0.0; 3], 0.0, 0.0)))
                .unwrap();
            thread::sleep(Duration::from_micros(200));
        }
    }

    pub(crate) fn settle(&mut self) {
        self.run_until(|rig| rig.stats().pending_groups == 0);
    }

    /// Draws what has arrived so far.
    pub(crate) fn glimpse(&mut self, view: &View) -> Picture {
        assert!(self.draw(view).unwrap().is_drawn);
        self.read_picture().unwrap()
    }

    /// Draws all that has been enqueued.
    pub(crate) fn picture(&mut self, view: &View) -> Picture {
        self.settle();
        self.glimpse(view)
    }

    /// Validation takes a submit that failed to be pending for ever, and wrongly reports all that
    /// follows from that. A leak still fails the test.
    pub(crate) fn drop_after_failed_submit(self) {
        drop(self.renderer);
        for message in self.silence.0.try_iter() {
            assert!(
                !message.contains("VUID-vkDestroyDevice-device"),
                "validation said: {message}"
            );
        }
    }

    /// Validation still listens during `then`.
    pub(crate) fn shutdown_and_then(self, then: impl FnOnce()) {
        self.renderer.shutdown().unwrap();
        then();
    }

    pub(crate) fn shutdown(self) -> Result<(), RenderError> {
        self.renderer.shutdown()
    }
}

impl Deref for Rig {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        &self.renderer
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }
}

/// With no shadows either, so that a face has one colour.
pub(crate) fn flat_view(camera: Camera) -> View {
    let mut view = View::new(camera);
    view.shadows = false;
    view.backdrop = Backdrop::Flat([BACKGROUND[0], BACKGROUND[1], BACKGROUND[2]]);
    view
}

pub(crate) fn pixel_at(picture: &Picture, [x, y]: [u32; 2]) -> [u8; 4] {
    picture.pixels()[(y * picture.size()[0] + x) as usize]
}

pub(crate) fn centre_of(picture: &Picture) -> [u8; 4] {
    pixel_at(picture, picture.size().map(|length| length / 2))
}

/// Every pixel's position, in the picture's order.
pub(crate) fn positions([width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> + Clone {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}
