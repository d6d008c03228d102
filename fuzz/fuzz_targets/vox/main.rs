//! The reader of `.vox` files, and the writer on whatever that reads.

#![no_main]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../crates/voxweir-vox/tests/it/file.rs"]
mod file;
mod scene;

use voxweir_fuzz::with_peak_bytes;
use voxweir_vox::limits::{MAX_CHUNKS, MAX_VOXELS};
use voxweir_vox::{Writer, read};
use voxweir_voxel::{BlockRegistry, Model};

use crate::scene::Input;

/// The list of instances at its limit, while it grows. Nothing else is large in a small file.
const MAX_FIXED_BYTES: u64 = 96 << 20;
const MAX_BYTES_PER_BLOCK: u64 = 256;

fn assert_reads_back(model: &Model, blocks: &BlockRegistry) {
    let mut writer = Writer::new();
    for (position, id) in model.iter() {
        let [r, g, b, _] = blocks.get(id).unwrap().colour();
        writer.add(position, [r, g, b]).unwrap();
    }
    let mut same_blocks = blocks.clone();
    assert_eq!(read(&writer.finish(), &mut same_blocks).as_ref(), Ok(model));
    assert_eq!(same_blocks.as_slice(), blocks.as_slice());
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (file, mut blocks) = (input.to_file(), BlockRegistry::new());
    let (model, peak) = with_peak_bytes(|| read(&file, &mut blocks));
    let block_count = model.as_ref().map_or(0, Model::block_count);
    assert!(
        peak <= MAX_FIXED_BYTES + MAX_BYTES_PER_BLOCK * block_count,
        "it took {peak} bytes"
    );
    match model {
        Ok(model) => {
            assert!(block_count <= MAX_VOXELS && model.chunk_keys().len() <= MAX_CHUNKS);
            assert_reads_back(&model, &blocks);
        }
        Err(error) => {
            assert_eq!(blocks.as_slice(), BlockRegistry::new().as_slice());
            assert!(!error.to_string().contains(char::is_control));
        }
    }
});
