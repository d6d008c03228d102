//! Compiles the WGSL shaders to SPIR-V, so that building needs no Vulkan SDK.

use std::path::PathBuf;
use std::{env, fs};

use naga::back::spv;
use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// WGSL has no imports, so the files are joined into one module. Those that draw have one of `COATS` too.
const DRAWING: &str = "frame daylight shadows sky blocks light corners quads water figures";
const CULLING: &str = "frame chunks culling";
const COATS: [&str; 2] = ["untextured", "textured"];

/// Stands for the length of the arrays of pages, which is known only once there is a device.
const PAGE_COUNT: u32 = 1_000_003;

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut index = format!("const PAGE_COUNT: u32 = {PAGE_COUNT};\n");
    let mut modules: Vec<Vec<u32>> = Vec::new();
    let mut rows = String::new();
    for (has_textures, is_linear) in [(false, false), (false, true), (true, false), (true, true)] {
        let drawing = format!("{DRAWING} {}", COATS[usize::from(has_textures)]);
        for (name, words) in [&drawing, CULLING]
            .map(|it| compile(it, is_linear))
            .concat()
        {
            // Many entry points are the same in every variant.
            let number = modules.iter().position(|it| *it == words);
            let number = number.unwrap_or_else(|| {
                modules.push(words);
                modules.len() - 1
            });
            rows += &format!("(c{name:?}, {has_textures}, {is_linear}, MODULE_{number}),\n");
        }
    }
    for (number, words) in modules.into_iter().enumerate() {
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(directory.join(format!("{number}.spv")), bytes).expect("a writable OUT_DIR");
        index += &format!("static MODULE_{number}: &[u8] = include_bytes!(\"{number}.spv\");\n");
    }
    index += &format!("static MODULES: &[(&CStr, bool, bool, &[u8])] = &[\n{rows}];\n");
    fs::write(directory.join("shaders.rs"), index).expect("a writable OUT_DIR");
}

/// A module for each entry point, since a driver parses all of the one that it is given.
fn compile(files: &str, is_linear: bool) -> Vec<(String, Vec<u32>)> {
    let read = |name| fs::read_to_string(format!("shaders/{name}.wgsl")).expect("a shader");
    let source = format!(
        "enable wgpu_binding_array;\n{}const TARGET_IS_LINEAR = {is_linear};\nconst PAGE_COUNT = {PAGE_COUNT};",
        files.split(' ').map(read).collect::<String>()
    );
    let whole = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let capabilities = Capabilities::STORAGE_BUFFER_BINDING_ARRAY
        | Capabilities::STORAGE_BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING;
    let validate = |module: &naga::Module| {
        (Validator::new(ValidationFlags::all(), capabilities).validate(module))
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)))
    };
    validate(&whole);
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        ..spv::Options::default()
    };
    let translate = |entry: &naga::EntryPoint| {
        let mut module = whole.clone();
        module.entry_points = vec![entry.clone()];
        compact(&mut module, KeepUnused::No);
        let words = spv::write_vec(&module, &validate(&module), &options, None);
        let words = words.expect("a valid module translates");
        (entry.name.clone(), with_uniform_indexing(&words))
    };
    whole.entry_points.iter().map(translate).collect()
}

/// A page's index is the same all through a draw, which is all that Vulkan asks. Naga cannot tell, and would
/// require descriptor indexing, which some drivers lack.
fn with_uniform_indexing(words: &[u32]) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    const EXTENSION: u32 = 10;
    const CAPABILITY: u32 = 17;
    const DECORATE: u32 = 71;
    const NON_UNIFORM: u32 = 5300;
    const INDEXING_CAPABILITIES: std::ops::RangeInclusive<u32> = 5301..=5312;
    let (mut kept, mut rest) = (words[..HEADER_WORDS].to_vec(), &words[HEADER_WORDS..]);
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        let text = || instruction[1..].iter().flat_map(|word| word.to_le_bytes());
        let is_dropped = match first & 0xffff {
            EXTENSION => (text().take_while(|&byte| byte != 0)).eq(*b"SPV_EXT_descriptor_indexing"),
            CAPABILITY => INDEXING_CAPABILITIES.contains(&instruction[1]),
            DECORATE => instruction[2] == NON_UNIFORM,
            _ => false,
        };
        if !is_dropped {
            kept.extend(instruction);
        }
    }
    kept
}
