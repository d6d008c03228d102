//! Injected failures, and objects destroyed too soon.

use ash::vk;
use voxweir_vulkan_fixture::{Gpu, LayerSettings, layered};

use super::rig::{slow_transfer, with_rig, with_rig_on};

#[test]
fn a_lost_device_drops_queued_work_and_fails_every_later_wait() {
    const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
    let settings = LayerSettings {
        lost_at_submit: 2,
        transfer_delay_ms: 600_000,
        ..Default::default()
    };
    // Validation takes the dropped work for still pending, and complains at every clean-up.
    let counts = with_rig_on(Gpu::unvalidated, settings, |rig| {
        let (staging, mut mesh) = (rig.buffer_of(1), rig.buffer_of(0));
        let queued = rig.submit(rig.transfer, None, |commands| {
            rig.copy(commands, &staging, &mesh)
        });
        assert_eq!(rig.submit(rig.graphics, None, |_| ()).unwrap_err(), LOST);
        assert_eq!(rig.submit(rig.transfer, None, |_| ()).unwrap_err(), LOST);
        assert_eq!(rig.wait(queued.unwrap(), u64::MAX), Err(LOST));
        assert_eq!(rig.wait_idle(), Err(LOST));
        assert_eq!(mesh.bytes_mut()[0], 0);
    });
    assert_eq!(
        [counts.get("transfer_submits"), counts.get("transfer_bytes")],
        [1, 0]
    );
}

#[test]
fn a_submit_is_out_of_memory_once() {
    let counts = with_rig(
        LayerSettings {
            oom_at_submit: 2,
            ..Default::default()
        },
        |rig| {
            let errors = [(); 3].map(|()| rig.submit(rig.transfer, None, |_| ()).err());
            assert_eq!(
                errors,
                [None, Some(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY), None]
            );
            rig.wait_idle().unwrap();
        },
    );
    assert_eq!(counts.get("transfer_submits"), 2);
}

#[test]
fn an_allocation_is_out_of_memory_once() {
    layered(
        &[LayerSettings {
            oom_at_alloc: 2,
            ..Default::default()
        }],
        |_| {
            let Gpu { device, .. } = &Gpu::validated();
            let info = vk::MemoryAllocateInfo::default().allocation_size(64);
            // SAFETY: every device has a memory type 0, and the memory is never used.
            let errors = [(); 3].map(|()| unsafe {
                device
                    .allocate_memory(&info, None)
                    .map(|memory| device.free_memory(memory, None))
                    .err()
            });
            assert_eq!(
                errors,
                [None, Some(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY), None]
            );
        },
    );
}

#[test]
fn a_buffer_destroyed_before_its_copy_is_an_error_and_never_reaches_the_driver() {
    let counts = with_rig_on(Gpu::unvalidated, slow_transfer(), |rig| {
        let (staging, mut mesh) = (rig.buffer_of(1), rig.buffer_of(0));
        let copied = rig.submit(rig.transfer, None, |commands| {
            rig.copy(commands, &staging, &mesh)
        });
        drop(staging);
        // The driver may well give this one the same handle.
        let _successor = rig.buffer_of(2);
        rig.wait(copied.unwrap(), u64::MAX).unwrap();
        assert_eq!(mesh.bytes_mut()[0], 0);
    });
    assert_eq!(counts.get("errors"), 1);
}
