//! What the application sees before it submits anything.

use std::env;
use std::process::Command;

use ash::vk;
use voxweir_vulkan_fixture::{Gpu, LayerSettings, layered, split_queue_is_loaded};

#[test]
fn the_second_family_is_transfer_only_with_the_granularity_asked_for() {
    let settings = [None, Some(0), Some(8)].map(|granularity| LayerSettings {
        granularity,
        ..Default::default()
    });
    layered(&settings, |settings| {
        let gpu = Gpu::validated();
        let mut families = [vk::QueueFamilyProperties2::default(); 2];
        // SAFETY: the physical device is this instance's.
        unsafe {
            let (instance, device) = (&gpu.instance, gpu.physical_device);
            assert_eq!(
                instance.get_physical_device_queue_family_properties2_len(device),
                2
            );
            instance.get_physical_device_queue_family_properties2(device, &mut families);
        }
        let [graphics, transfer] = families.map(|family| family.queue_family_properties);
        assert!(graphics.queue_flags.contains(vk::QueueFlags::GRAPHICS));
        assert_eq!(transfer.queue_flags, vk::QueueFlags::TRANSFER);
        assert_eq!(
            transfer.min_image_transfer_granularity.width,
            settings.granularity.unwrap_or(1)
        );
        assert_ne!(gpu.transfer.unwrap().handle, gpu.graphics.handle);
    });
}

#[test]
fn devices_come_and_go_in_one_process() {
    assert!(
        split_queue_is_loaded(),
        "run this through `cargo xtask test`"
    );
    for _ in 0..2 {
        let threads = [(); 2].map(|()| {
            std::thread::spawn(|| {
                let gpu = Gpu::unvalidated();
                gpu.run(gpu.transfer.unwrap(), |_| ());
            })
        });
        threads
            .into_iter()
            .for_each(|thread| thread.join().unwrap());
    }
}

/// Runs the test above with some variables changed, expecting it to fail, and returns its errors.
fn errors_with<const N: usize>(variables: [(&str, std::ffi::OsString); N]) -> String {
    let mut test = Command::new(env::current_exe().unwrap());
    let output = test
        .args(["devices_come_and_go", "--nocapture"])
        .envs(variables)
        .output()
        .unwrap();
    assert!(!output.status.success());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_mistyped_setting_stops_the_program() {
    let errors = errors_with([("SPLITQ_TRANSFER_DELAY_MS", "20ms".into())]);
    assert!(
        errors.contains("SPLITQ_TRANSFER_DELAY_MS=20ms is not a whole number"),
        "{errors}"
    );
}

#[cfg(unix)]
#[test]
fn the_layer_refuses_to_load_above_validation() {
    let errors = errors_with(["VK_INSTANCE_LAYERS", "VK_LAYER_PATH"].map(|name| {
        let list = env::var_os(name).expect("run this through `cargo xtask test`");
        let entries: Vec<_> = env::split_paths(&list).collect();
        (name, env::join_paths(entries.iter().rev()).unwrap())
    }));
    assert!(
        errors.contains("loaded above the validation layer"),
        "{errors}"
    );
}
