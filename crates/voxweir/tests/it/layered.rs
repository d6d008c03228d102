//! The dedicated transfer queue, which only the split-queue layer provides on a software driver.

use crate::sandbox::{SMALL_VIEW, Sandbox};

#[test]
fn the_picture_is_the_same_through_every_upload_path() {
    let picture = |sandbox: Sandbox, options: &str, upload: &str| {
        let report = sandbox.report(&format!("render -o out.png {SMALL_VIEW} {options}"));
        assert_eq!(report["upload"], upload);
        sandbox.picture("out.png")
    };
    let shared = picture(Sandbox::new(), "--upload shared", "shared");
    assert!(shared == picture(Sandbox::new(), "--upload dedicated", "dedicated"));
    let delayed = Sandbox::new().with("SPLITQ_TRANSFER_DELAY_MS", "50");
    assert!(shared == picture(delayed, "--staging-mib 1", "dedicated"));
}

#[test]
fn frames_go_on_while_no_copy_completes_and_every_barrier_is_matched_at_the_end() {
    let sandbox = Sandbox::new().with("SPLITQ_TRANSFER_DELAY_MS", "4000");
    let output = sandbox.output("fly --frames 60 --no-draw --size 16x9 --camera=0,0,0,0,0 --view-distance 150 --json --validate");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        report["chunks"]["meshed"].as_u64() > Some(0) && report["chunks"]["uploaded"] == 0,
        "{report}"
    );
    let summary = String::from_utf8(output.stderr).unwrap();
    for count in ["errors=0", "unmatched_releases=0", "unmatched_acquires=0"] {
        assert!(
            summary.split_whitespace().any(|word| word == count),
            "{summary}"
        );
    }
}
