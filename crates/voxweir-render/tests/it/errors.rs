//! Refusals, and their wording.

use std::env;
use std::process::Command;

use insta::assert_snapshot;
use voxweir_render::{
    Backdrop, Camera, RenderError, Renderer, RendererOptions, UploadChoice, View,
};
use voxweir_vulkan_fixture::split_queue_is_loaded;

use crate::rig::{MIB, Rig, SIZE};

#[test]
fn a_system_with_no_driver_is_told_what_to_install() {
    // The loader's settings belong to the whole process, so the test runs itself again.
    const NOWHERE: &str = "no-such-driver.json";
    if env::var("VK_DRIVER_FILES").as_deref() == Ok(NOWHERE) {
        let error = Renderer::headless(RendererOptions::default()).unwrap_err();
        return assert_eq!(error, RenderError::NoDriver);
    }
    let child = Command::new(env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact"])
        .envs([("VK_DRIVER_FILES", NOWHERE), ("VK_ICD_FILENAMES", NOWHERE)])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&child.stdout);
    assert!(report.contains("1 passed"), "{report}");
    assert_snapshot!(RenderError::NoDriver, @"found no Vulkan driver; install your GPU's, or mesa-vulkan-drivers to draw on the CPU");
}

#[test]
fn a_dedicated_queue_is_demanded_only_where_there_is_one() {
    let automatic = Rig::new(|_| {});
    let demanded = Rig::try_new(|options| options.upload = UploadChoice::Dedicated)
        .map(|rig| rig.upload_mode().to_string());
    if automatic.is_software() && !split_queue_is_loaded() {
        assert_eq!(automatic.upload_mode().to_string(), "shared");
        assert_eq!(
            demanded,
            Err(RenderError::NoDedicatedQueue(
                automatic.device_name().into()
            ))
        );
    } else if split_queue_is_loaded() {
        assert_eq!(demanded.as_deref(), Ok("dedicated"));
    }
    assert_snapshot!(RenderError::NoDedicatedQueue("llvmpipe".into()), @"llvmpipe has no dedicated transfer queue; choose the upload mode auto or shared");
}

#[test]
fn options_out_of_range_are_refused() {
    let refusal = |adjust: fn(&mut RendererOptions)| Rig::try_new(adjust).err().unwrap();
    assert_snapshot!(refusal(|options| options.staging_bytes = MIB - 1), @"the staging ring must be at least 1048576 bytes");
    assert_snapshot!(refusal(|options| options.max_megabuffer_bytes = 0), @"the megabuffer's cap must be at least 1048576 bytes");
    let too_large = refusal(|options| options.size = [1, u32::MAX]);
    let RenderError::SizePastLimit {
        limit: [width, height],
        ..
    } = too_large
    else {
        panic!("{too_large}");
    };
    assert_eq!(
        too_large.to_string(),
        format!("cannot draw 1x4294967295 pixels; this device's limit is {width}x{height}")
    );
    assert!(matches!(
        refusal(|options| options.staging_bytes = u64::MAX),
        RenderError::OutOfMemory | RenderError::Driver(_)
    ));
}

#[test]
fn a_bad_call_is_refused_and_changes_nothing() {
    let mut rig = Rig::new(|options| options.max_megabuffer_bytes = u64::MAX);
    let good = View::new(Camera::new([0.0; 3], 0.0, 0.0));
    assert_eq!(rig.read_picture(), Err(RenderError::NoPicture));
    assert!(matches!(
        rig.resize([u32::MAX, 1]),
        Err(RenderError::SizePastLimit { .. })
    ));
    let mut refusal = |spoil: fn(&mut View)| {
        let mut view = good;
        spoil(&mut view);
        rig.draw(&view).unwrap_err()
    };
    assert_snapshot!(refusal(|view| view.camera.position[1] = f64::NAN), @"cannot draw this view: the camera's coordinates must be numbers within 2^36 of zero");
    assert_snapshot!(refusal(|view| view.camera.yaw = f64::INFINITY), @"cannot draw this view: the yaw, the pitch and the time must be finite");
    assert_snapshot!(refusal(|view| view.camera.field_of_view = 180.0), @"cannot draw this view: the field of view must be from 0.01 to 179 degrees");
    assert_snapshot!(refusal(|view| view.backdrop = Backdrop::Sky { fog_distance: Some(-1.0) }), @"cannot draw this view: the fog's distance must be zero or more");
    assert_eq!(rig.picture(&good).size(), SIZE);
}
