//! The swapchain, in a real window on an X server of the test's own.

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::mpsc;

use ash::{khr, vk};
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XlibDisplayHandle,
    XlibWindowHandle,
};
use voxweir_mesh::MeshChange;
use voxweir_voxel::ChunkKey;
use x11_dl::xlib::{self, Xlib};

use super::choice::{Choice, try_swapchain};
use super::instance::Instance;
use crate::testing::{mesh_of, validation_turn};
use crate::{
    Backdrop, Camera, DrawHooks, OverlayPass, RenderError, Renderer, RendererOptions, Validation,
    View,
};

struct TestWindow {
    xlib: Xlib,
    display: NonNull<xlib::Display>,
    window: xlib::Window,
    server: Child,
}

impl TestWindow {
    fn open([width, height]: [u32; 2]) -> Self {
        // The server picks a free display, prints its number, and exits with its last client.
        let mut server = Command::new("Xvfb")
            .args([
                "-displayfd",
                "1",
                "-terminate",
                "-nolisten",
                "tcp",
                "-screen",
                "0",
                "256x256x24",
            ])
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let (xlib, name) = (
            Xlib::open().unwrap(),
            CString::new(format!(":{number}")).unwrap(),
        );
        // SAFETY: the name is a C string, and the display is checked before it is used.
        unsafe {
            let display = NonNull::new((xlib.XOpenDisplay)(name.as_ptr())).unwrap();
            let root = (xlib.XDefaultRootWindow)(display.as_ptr());
            let window =
                (xlib.XCreateSimpleWindow)(display.as_ptr(), root, 0, 0, width, height, 0, 0, 0);
            (xlib.XMapWindow)(display.as_ptr(), window);
            (xlib.XSync)(display.as_ptr(), 0);
            Self {
                xlib,
                display,
                window,
                server,
            }
        }
    }

    fn resize(&self, [width, height]: [u32; 2]) {
        // SAFETY: the display and the window are open.
        unsafe {
            (self.xlib.XResizeWindow)(self.display.as_ptr(), self.window, width, height);
            (self.xlib.XSync)(self.display.as_ptr(), 0);
        }
    }

    fn colour_of_last_pixel(&self, size: [u32; 2]) -> [u8; 3] {
        let [x, y] = size.map(|length| length as i32 - 1);
        // SAFETY: the window is mapped and holds this pixel, and the image is freed once.
        let [.., red, green, blue] = unsafe {
            let image = (self.xlib.XGetImage)(
                self.display.as_ptr(),
                self.window,
                x,
                y,
                1,
                1,
                !0,
                xlib::ZPixmap,
            );
            let pixel = (self.xlib.XGetPixel)(image, 0, 0);
            (self.xlib.XDestroyImage)(image);
            pixel.to_be_bytes()
        };
        [red, green, blue]
    }
}

impl Drop for TestWindow {
    fn drop(&mut self) {
        // SAFETY: the renderer has let go of the window.
        unsafe { (self.xlib.XCloseDisplay)(self.display.as_ptr()) };
        self.server.wait().unwrap();
    }
}

impl HasDisplayHandle for TestWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the display is open as long as `self` lives.
        Ok(unsafe {
            DisplayHandle::borrow_raw(XlibDisplayHandle::new(Some(self.display.cast()), 0).into())
        })
    }
}

impl HasWindowHandle for TestWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the window exists as long as `self` lives.
        Ok(unsafe { WindowHandle::borrow_raw(XlibWindowHandle::new(self.window).into()) })
    }
}

extern "system" fn failing_acquire<const RESULT: i32>(
    _: vk::Device,
    _: vk::SwapchainKHR,
    _: u64,
    _: vk::Semaphore,
    _: vk::Fence,
    _: *mut u32,
) -> vk::Result {
    vk::Result::from_raw(RESULT)
}

extern "system" fn failing_present<const RESULT: i32>(
    _: vk::Queue,
    _: *const vk::PresentInfoKHR<'_>,
) -> vk::Result {
    vk::Result::from_raw(RESULT)
}

/// What is planted here lasts until the swapchain is replaced.
fn functions(renderer: &mut Renderer) -> &mut khr::swapchain::DeviceFn {
    &mut renderer
        .painter
        .output
        .swapchain
        .as_mut()
        .unwrap()
        .functions
}

/// Draws frames of a new colour until the window shows it and all uploads have arrived. Each of
/// the first few frames adds a mesh behind the camera.
fn recover(renderer: &mut Renderer, shows: impl Fn([u8; 3]) -> bool) {
    let first = renderer.stats().uploaded_meshes as i32;
    let colour = [10, 100 + first as u8, 200];
    let view = View {
        backdrop: Backdrop::Flat(colour),
        ..View::new(Camera::new([0.0; 3], 0.0, 0.0))
    };
    let has_recovered = (0..20_000).any(|frame| {
        if frame < 4 {
            renderer.enqueue(
                MeshChange::Set {
                    key: ChunkKey::new(0, [first + frame, 0, 9]),
                    mesh: mesh_of(60, 1),
                }
                .into(),
            );
        }
        renderer.draw(&view).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(1));
        frame >= 4 && renderer.stats().pending_groups == 0 && shows(colour)
    });
    assert!(has_recovered);
}

#[test]
fn the_window_survives_every_upset_in_mid_upload() {
    let _turn = validation_turn();
    const OUT_OF_DATE: i32 = vk::Result::ERROR_OUT_OF_DATE_KHR.as_raw();
    let (sender, messages) = mpsc::channel();
    let window = Rc::new(TestWindow::open([64, 48]));
    let validation = Some(Validation::require(move |message| {
        sender.send(message.to_owned()).unwrap()
    }));
    let options = RendererOptions {
        size: [64, 48],
        antialiasing: Some(true),
        validation,
        ..RendererOptions::default()
    };
    let mut owner = Renderer::windowed(Rc::clone(&window), options).unwrap();
    let renderer = &mut owner;
    let shows = |size| {
        let window = &window;
        move |colour| window.colour_of_last_pixel(size) == colour
    };
    recover(renderer, shows([64, 48]));

    for size in [[200, 100], [1, 1], [90, 250]] {
        window.resize(size);
        renderer.resize(size).unwrap();
        recover(renderer, shows(size));
    }
    renderer.resize([0, 0]).unwrap();
    recover(renderer, |colour| !shows([90, 250])(colour));
    renderer.resize([90, 250]).unwrap();
    recover(renderer, shows([90, 250]));

    // The window changes, and only the driver says so.
    window.resize([120, 60]);
    functions(renderer).acquire_next_image_khr = failing_acquire::<OUT_OF_DATE>;
    recover(renderer, shows([120, 60]));
    functions(renderer).queue_present_khr = failing_present::<OUT_OF_DATE>;
    recover(renderer, shows([120, 60]));
    functions(renderer).queue_present_khr =
        failing_present::<{ vk::Result::SUBOPTIMAL_KHR.as_raw() }>;
    recover(renderer, shows([120, 60]));

    let sky = View::new(Camera::new([0.0; 3], 0.0, 0.0));
    let overlay = |pass: &OverlayPass<'_>| {
        let red = vk::ClearAttachment {
            aspect_mask: vk::ImageAspectFlags::COLOR,
            color_attachment: 0,
            clear_value: vk::ClearValue {
                color: vk::ClearColorValue {
                    float32: [1.0, 0.0, 0.0, 1.0],
                },
            },
        };
        let [width, height] = pass.size();
        let whole = vk::ClearRect::default()
            .rect(vk::Extent2D { width, height }.into())
            .layer_count(1);
        // SAFETY: the pass has begun, and the rectangle is within it.
        unsafe {
            pass.device()
                .cmd_clear_attachments(pass.command_buffer(), &[red], &[whole])
        };
    };
    assert!((0..2_000).any(|_| {
        let hooks = DrawHooks::new().with_overlay(overlay);
        assert!(renderer.draw_with(&sky, hooks).unwrap().is_drawn);
        shows([120, 60])([255, 0, 0])
    }));
    assert_eq!(renderer.read_picture(), Err(RenderError::NoPicture));
    functions(renderer).acquire_next_image_khr =
        failing_acquire::<{ vk::Result::TIMEOUT.as_raw() }>;
    recover(renderer, |colour| !shows([120, 60])(colour));
    assert_eq!(renderer.stats().resident_meshes, 40);

    functions(renderer).acquire_next_image_khr =
        failing_acquire::<{ vk::Result::ERROR_SURFACE_LOST_KHR.as_raw() }>;
    insta::assert_snapshot!(renderer.draw(&sky).unwrap_err(), @"cannot draw in the window: its surface was lost");
    owner.shutdown().unwrap();
    assert_eq!(messages.try_iter().collect::<Vec<_>>(), [""; 0]);
    assert_eq!(Rc::strong_count(&window), 1);
}

fn validated(size: [u32; 2]) -> RendererOptions {
    RendererOptions {
        size,
        validation: Some(Validation::require(|message| panic!("{message}"))),
        ..RendererOptions::default()
    }
}

#[test]
fn the_hook_runs_only_before_a_present_and_a_refused_picture_is_reported() {
    let _turn = validation_turn();
    let window = TestWindow::open([64, 48]);
    let renderer = &mut Renderer::windowed(window, validated([64, 48])).unwrap();
    let hook_and_present = |renderer: &mut Renderer| {
        let mut has_run = false;
        let hooks = DrawHooks::new().with_before_present(|| has_run = true);
        let report = renderer.draw_with(&View::new(Camera::new([0.0; 3], 0.0, 0.0)), hooks);
        (has_run, report.unwrap().is_presented)
    };
    assert_eq!(hook_and_present(renderer), (true, true));
    functions(renderer).queue_present_khr =
        failing_present::<{ vk::Result::ERROR_OUT_OF_DATE_KHR.as_raw() }>;
    assert_eq!(hook_and_present(renderer), (true, false));
    assert_eq!(hook_and_present(renderer), (true, true));
    functions(renderer).acquire_next_image_khr =
        failing_acquire::<{ vk::Result::TIMEOUT.as_raw() }>;
    assert_eq!(hook_and_present(renderer), (false, false));
}

#[test]
fn the_next_device_is_used_when_one_cannot_make_a_swapchain() {
    let _turn = validation_turn();
    let mut options = validated([64, 48]);
    let window = Box::new(TestWindow::open(options.size));
    let instance = Rc::new(Instance::new(Some(window), options.validation.take()).unwrap());
    let real = Choice::make(&instance, &options).unwrap();
    assert_eq!(real.passed_over, [""; 0]);
    let (physical, name) = (real.device.physical, real.device.name.clone());
    drop(real);

    let choose = |mut failures: u32| {
        Choice::among(&instance, &[physical; 2], &options, |device| {
            failures = match failures.checked_sub(1) {
                Some(left) => left,
                None => return try_swapchain(device),
            };
            Err(RenderError::Driver("planted".into()))
        })
    };
    let line = format!("{name} cannot make a swapchain: Vulkan failed: planted");
    assert_eq!(choose(1).unwrap().passed_over, [&*line]);
    let none = RenderError::NoSuitableDevice(format!("{line}; {line}"));
    assert_eq!(choose(2).err(), Some(none));
}
