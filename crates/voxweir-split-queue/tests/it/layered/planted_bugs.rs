//! One upload path with each of five bugs planted in it, and which check catches each.

use voxweir_vulkan_fixture::LayerSettings;

use super::rig::{Rig, SIZE, faults, slow_graphics, slow_transfer, with_rig};

const STALE: u8 = 0;
const FIRST_MESH: u8 = 1;
const SECOND_MESH: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Bug {
    GraphicsDoesNotWait,
    StagingOverwritten,
    AcquireWithoutRelease,
    ReleaseWithoutAcquire,
    UploadWhileDrawn,
}

/// Uploads a mesh, draws it, and overwrites it with another. Returns the byte that was drawn.
///
/// A copy into a picture stands for the draw, so that what it read can be seen.
fn upload_and_draw(rig: &Rig<'_>, bug: Option<Bug>) -> u8 {
    let has = |planted| bug == Some(planted);
    let (mut staging, next_staging) = (rig.buffer_of(FIRST_MESH), rig.buffer_of(SECOND_MESH));
    let (mesh, mut picture) = (rig.buffer_of(STALE), rig.buffer_of(u8::MAX));

    let uploaded = rig.submit(rig.transfer, None, |commands| {
        rig.copy(commands, &staging, &mesh);
        if !has(Bug::AcquireWithoutRelease) {
            rig.hand_over(commands, &mesh);
        }
    });
    if has(Bug::StagingOverwritten) {
        staging.bytes_mut().fill(SECOND_MESH);
    }
    let after_upload = Some(uploaded.unwrap()).filter(|_| !has(Bug::GraphicsDoesNotWait));
    let drawn = rig.submit(rig.graphics, after_upload, |commands| {
        if !has(Bug::ReleaseWithoutAcquire) {
            rig.hand_over(commands, &mesh);
        }
        rig.copy(commands, &mesh, &picture);
    });
    let after_draw = if has(Bug::UploadWhileDrawn) {
        after_upload
    } else {
        Some(drawn.unwrap())
    };
    rig.submit(rig.transfer, after_draw, |commands| {
        rig.copy(commands, &next_staging, &mesh)
    })
    .unwrap();
    rig.wait_idle().unwrap();
    let bytes = picture.bytes_mut();
    assert!(bytes.iter().all(|byte| *byte == bytes[0]));
    bytes[0]
}

#[test]
fn a_correct_upload_counts_no_fault_with_both_queues_delayed() {
    let settings = LayerSettings {
        transfer_delay_ms: 20,
        graphics_delay_ms: 50,
        ..Default::default()
    };
    let counts = with_rig(settings, |rig| {
        assert_eq!(upload_and_draw(rig, None), FIRST_MESH)
    });
    counts.assert_clean();
    let names = [
        "transfer_submits",
        "graphics_submits",
        "transfer_bytes",
        "graphics_bytes",
    ];
    assert_eq!(names.map(|name| counts.get(name)), [2, 1, 2 * SIZE, SIZE]);
    assert_eq!(counts.get("releases"), 1);
}

#[test]
fn graphics_that_does_not_wait_for_the_copy_is_caught_by_all_three_checks() {
    let counts = with_rig(slow_transfer(), |rig| {
        assert_eq!(upload_and_draw(rig, Some(Bug::GraphicsDoesNotWait)), STALE);
        rig.expect_complaint("SYNC-HAZARD");
    });
    assert_eq!(faults(&counts), [1, 1, 0]);
}

#[test]
fn staging_overwritten_before_the_copy_is_caught_only_by_the_bytes() {
    let counts = with_rig(slow_transfer(), |rig| {
        assert_eq!(
            upload_and_draw(rig, Some(Bug::StagingOverwritten)),
            SECOND_MESH
        );
    });
    counts.assert_clean();
}

#[test]
fn an_acquire_without_a_release_is_caught_by_validation_and_the_counts() {
    let counts = with_rig(LayerSettings::default(), |rig| {
        assert_eq!(
            upload_and_draw(rig, Some(Bug::AcquireWithoutRelease)),
            FIRST_MESH
        );
        rig.expect_complaint("no matching release");
    });
    assert_eq!(faults(&counts), [0, 1, 1]);
    assert_eq!(counts.get("errors"), 2);
}

#[test]
fn a_release_without_an_acquire_is_caught_only_by_the_counts() {
    let counts = with_rig(LayerSettings::default(), |rig| {
        assert_eq!(
            upload_and_draw(rig, Some(Bug::ReleaseWithoutAcquire)),
            FIRST_MESH
        );
    });
    assert_eq!(faults(&counts), [1, 0, 1]);
}

#[test]
fn an_upload_into_a_range_still_being_drawn_is_caught_by_the_bytes_and_the_counts() {
    let counts = with_rig(slow_graphics(), |rig| {
        assert_eq!(
            upload_and_draw(rig, Some(Bug::UploadWhileDrawn)),
            SECOND_MESH
        );
        // Whether validation sees this one depends on its version.
        rig.gpu.take_validation_messages();
    });
    assert_eq!(faults(&counts), [1, 1, 1]);
}
