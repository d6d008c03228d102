//! Device loss and lack of memory: no hang, no panic, and no leak, which dropping the device checks.

mod layered {
    use voxweir_transfer::{Lane, MegabufferError, TransferError, UploadError};
    use voxweir_vulkan_fixture::{Gpu, LayerSettings, layered};

    use crate::megabuffer::Meshes;
    use crate::rig::{NORMAL_RING, Rig, device, pattern, small};

    fn at_each(last: u64, set: fn(&mut LayerSettings, u64)) -> Vec<LayerSettings> {
        let settings = |count| {
            let mut settings = LayerSettings::default();
            set(&mut settings, count);
            settings
        };
        (1..=last).map(settings).collect()
    }

    /// Validation goes on treating a submit that failed as pending. Leaks are still reported.
    fn device_with_a_failed_submit() -> Gpu {
        let gpu = device();
        for id in [
            "vkBeginCommandBuffer-commandBuffer-00049",
            "vkQueueSubmit2-commandBuffer-03875",
            "VkSubmitInfo2-semaphore-03882",
            "CommandBufferSingleSubmitViolation",
            "vkDestroySemaphore-semaphore-01137",
            "vkDestroyCommandPool-commandPool-00041",
            "vkDestroyBuffer-buffer-00922",
        ] {
            gpu.excuse_validation_messages(id);
        }
        gpu
    }

    /// Small and split uploads, which take at least four submits to each queue.
    fn sources() -> [Vec<u8>; 3] {
        [100, 4 * NORMAL_RING, 8].map(|len| pattern(len, len))
    }

    #[test]
    fn a_lost_device_is_an_error_from_then_on() {
        layered(
            &at_each(6, |it, count| it.lost_at_submit = count),
            |settings| {
                let gpu = &device_with_a_failed_submit();
                // Each queue arrangement meets the loss at an odd and an even submit.
                let dedicated = gpu.transfer.filter(|_| settings.lost_at_submit > 2);
                let mut meshes =
                    Meshes::new(Rig::on(gpu, dedicated, &small()).unwrap(), 1 << 16, 1 << 16);
                let [first, split, _] = sources().map(|bytes| meshes.upload(&bytes).unwrap());
                meshes.free(first.0);
                let (rig, lost) = (&mut meshes.rig, TransferError::DeviceLost);
                assert_eq!(rig.transfer.flush(&mut rig.graphics), Err(lost.clone()));
                assert_eq!(rig.transfer.submit(&mut rig.graphics), Err(lost.clone()));
                assert!(!rig.transfer.is_ready(split.1));
                let slice = rig.transfer.reserve(1, Lane::Urgent);
                assert_eq!(slice.unwrap_err(), UploadError::Device(lost.clone()));
                assert_eq!(
                    meshes.upload(&[1]).unwrap_err(),
                    MegabufferError::Device(lost.clone())
                );
                meshes.free(split.0);
                assert_eq!(meshes.rig.shutdown(), Err(lost));
            },
        );
    }

    #[test]
    fn a_submit_that_runs_out_of_memory_loses_nothing() {
        let counts = layered(&at_each(5, |it, count| it.oom_at_submit = count), |_| {
            let gpu = &device_with_a_failed_submit();
            let mut meshes = Meshes::new(Rig::new(gpu, &small()), 1 << 16, 1 << 16);
            let ranges = sources().map(|bytes| meshes.upload(&bytes).unwrap().0);
            let rig = &mut meshes.rig;
            assert_eq!(
                rig.transfer.flush(&mut rig.graphics),
                Err(TransferError::OutOfMemory)
            );
            rig.flush();
            for (range, bytes) in ranges.iter().zip(sources()) {
                assert!(meshes.draw(range)() == bytes);
            }
        });
        counts.iter().for_each(|counts| counts.assert_clean());
    }

    #[test]
    fn a_shutdown_that_runs_out_of_memory_still_matches_its_barriers() {
        let counts = layered(&at_each(2, |it, count| it.oom_at_submit = count), |_| {
            let gpu = &device_with_a_failed_submit();
            let mut meshes = Meshes::new(Rig::new(gpu, &small()), 1 << 16, 1 << 16);
            let _ = meshes.upload(&[1; 8]).unwrap();
            meshes.rig.shutdown().unwrap();
        });
        for counts in counts {
            counts.assert_clean();
            assert_eq!(counts.get("acquires"), 1);
        }
    }

    #[test]
    fn an_allocation_that_fails_can_be_tried_again() {
        let counts = layered(&at_each(3, |it, count| it.oom_at_alloc = count), |_| {
            let gpu = &device();
            let mut errors = Vec::new();
            let rig = Rig::on(gpu, gpu.transfer, &small()).unwrap_or_else(|error| {
                errors.push(MegabufferError::Device(error));
                Rig::new(gpu, &small())
            });
            let mut meshes = Meshes::new(rig, 1024, 2048);
            let ranges = [1, 2].map(|value| {
                let uploaded = meshes.upload(&[value; 1024]).or_else(|error| {
                    errors.push(error);
                    meshes.upload(&[value; 1024])
                });
                uploaded.unwrap().0
            });
            assert_eq!(errors, [TransferError::OutOfMemory.into()]);
            meshes.rig.flush();
            assert_eq!(
                ranges.map(|range| meshes.draw(&range)()),
                [[1; 1024], [2; 1024]]
            );
        });
        counts.iter().for_each(|counts| counts.assert_clean());
    }
}
