//! Compiles the WGSL shaders to SPIR-V, so that building needs no Vulkan SDK.

use std::path::PathBuf;
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// WGSL has no imports, so the files are joined into one module, with one of `COATS`.
const SOURCES: [&str; 9] = [
    "frame", "daylight", "sky", "blocks", "light", "corners", "quads", "water", "boxes",
];
const COATS: [&str; 2] = ["untextured", "textured"];

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    let read =
        |name| fs::read_to_string(format!("shaders/{name}.wgsl")).expect("a shader's source");
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for coats in COATS {
        let source = SOURCES.map(read).concat() + &read(coats);
        for (target, is_srgb) in [("unorm", false), ("srgb", true)] {
            let words = compile(&format!("{source}const TARGET_IS_SRGB = {is_srgb};"));
            let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            let file = directory.join(format!("{coats}_{target}.spv"));
            fs::write(file, bytes).expect("a writable OUT_DIR");
        }
    }
}

fn compile(source: &str) -> Vec<u32> {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let options = spv::Options {
        lang_version: (1, 3),
        // Clip space has y up in WGSL and down in Vulkan.
        flags: spv::WriterFlags::ADJUST_COORDINATE_SPACE,
        ..spv::Options::default()
    };
    spv::write_vec(&module, &info, &options, None).expect("a valid module translates")
}
