//! When batches run.

use std::time::{Duration, Instant};

use ash::vk;
use voxweir_vulkan_fixture::{LayerSettings, QueueInfo};

use super::rig::{DELAY_MS, Rig, slow_graphics, slow_transfer, with_rig};

fn assert_overtaken(rig: &Rig<'_>, slow: QueueInfo, quick: QueueInfo) {
    let start = Instant::now();
    let earlier = rig.submit(slow, None, |_| ()).unwrap();
    let later = rig.submit(quick, None, |_| ()).unwrap();
    rig.wait(later, u64::MAX).unwrap();
    assert_eq!(rig.wait(earlier, 0), Err(vk::Result::TIMEOUT));
    rig.wait(earlier, u64::MAX).unwrap();
    assert!(start.elapsed() >= Duration::from_millis(DELAY_MS));
}

#[test]
fn graphics_overtakes_a_delayed_transfer() {
    with_rig(slow_transfer(), |rig| {
        assert_overtaken(rig, rig.transfer, rig.graphics)
    });
}

#[test]
fn a_transfer_overtakes_delayed_graphics() {
    with_rig(slow_graphics(), |rig| {
        assert_overtaken(rig, rig.graphics, rig.transfer)
    });
}

#[test]
fn a_blocked_batch_holds_back_its_own_queue_and_not_the_other() {
    with_rig(LayerSettings::default(), |rig| {
        let gate = rig.ticket();
        rig.submit(rig.graphics, Some(gate), |_| ()).unwrap();
        let behind = rig.submit(rig.graphics, None, |_| ()).unwrap();
        rig.wait(rig.submit(rig.transfer, None, |_| ()).unwrap(), u64::MAX)
            .unwrap();
        assert_eq!(rig.wait(behind, 20_000_000), Err(vk::Result::TIMEOUT));

        let signal = vk::SemaphoreSignalInfo::default()
            .semaphore(gate.0)
            .value(1);
        // SAFETY: nothing else signals this semaphore.
        unsafe { rig.gpu.device.signal_semaphore(&signal) }.unwrap();
        rig.wait(behind, u64::MAX).unwrap();
    });
}

#[test]
fn binary_semaphores_and_fences_order_the_first_generation_of_submit() {
    let settings = LayerSettings {
        transfer_delay_ms: 50,
        ..LayerSettings::default()
    };
    let counts = with_rig(settings, |rig| {
        let device = &rig.gpu.device;
        let (mut staging, mesh, mut picture) =
            (rig.buffer_of(0), rig.buffer_of(0), rig.buffer_of(0));
        let uploaded = [rig.semaphore(&Default::default())];
        // The second round shows that a binary semaphore's first signal is used up.
        for byte in [7, 8] {
            staging.bytes_mut().fill(byte);
            let upload = [rig.record(rig.transfer, |commands| {
                rig.copy(commands, &staging, &mesh);
                rig.hand_over(commands, &mesh);
            })];
            let draw = [rig.record(rig.graphics, |commands| {
                rig.hand_over(commands, &mesh);
                rig.copy(commands, &mesh, &picture);
            })];
            let upload = vk::SubmitInfo::default()
                .command_buffers(&upload)
                .signal_semaphores(&uploaded);
            let draw = vk::SubmitInfo::default()
                .wait_semaphores(&uploaded)
                .wait_dst_stage_mask(&[vk::PipelineStageFlags::TRANSFER])
                .command_buffers(&draw);
            // SAFETY: only this thread uses the queues, and the fence is destroyed after its wait.
            unsafe {
                let fence = device.create_fence(&Default::default(), None).unwrap();
                device
                    .queue_submit(rig.transfer.handle, &[upload], vk::Fence::null())
                    .unwrap();
                device
                    .queue_submit(rig.graphics.handle, &[draw], vk::Fence::null())
                    .unwrap();
                device
                    .queue_submit(rig.graphics.handle, &[], fence)
                    .unwrap();
                device.wait_for_fences(&[fence], true, u64::MAX).unwrap();
                assert_eq!(device.get_fence_status(fence), Ok(true));
                device.destroy_fence(fence, None);
            }
            assert_eq!(picture.bytes_mut()[0], byte);
            rig.wait_idle().unwrap();
        }
    });
    counts.assert_clean();
}
