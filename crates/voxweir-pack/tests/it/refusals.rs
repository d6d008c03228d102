//! Bad packs and bad files: each is named, in little memory, and costs only its own block.

use std::io::ErrorKind;

use voxweir_pack::limits::{MAX_CHAIN, MAX_JSON_BYTES, MAX_JSON_VALUES, MAX_PARTS};
use voxweir_pack::voxel::Face;
use voxweir_pack::{Pack, Packs, Problem};
use zip::CompressionMethod;

use crate::files::{Files, GREEN, RED, element, model, png};
use crate::plain;
use crate::seen::Seen;

fn within<T>(bytes: u64, work: impl FnOnce() -> T) -> T {
    let mut result = None;
    let heap = allocation_counter::measure(|| result = Some(work()));
    assert!(heap.bytes_max < bytes, "it took {} bytes", heap.bytes_max);
    result.unwrap()
}

/// The one problem of the block `thing`, which must have fallen back.
fn refusal(packs: &Packs) -> String {
    let seen = within(8 << 20, || Seen::new(packs, &plain("thing")));
    assert_eq!(
        (&seen.block, seen.surface(Face::PosY)),
        (&plain("thing"), None)
    );
    let [problem] = seen.report.problems() else {
        panic!("{:?}", seen.report.problems());
    };
    problem
        .to_string()
        .replace("test.zip: assets/minecraft/", "")
}

fn refusal_of(zip: Vec<u8>) -> Problem {
    within(1 << 20, || Pack::from_zip("test.zip", zip))
        .unwrap_err()
        .problem()
        .clone()
}

fn slab(all: &str) -> String {
    model(all, &[element([0; 3], [16, 8, 16], "")])
}

#[test]
fn a_bad_model_is_named_with_its_cause() {
    let parent = |name: &str| format!(r#"{{"parent": "{name}"}}"#);
    let many = vec![element([0; 3], [8; 3], ""); 171];
    for (text, cause) in [
        (String::new(), "it is not valid JSON: the file is empty"),
        (
            "{ /*\n\n*/ \"a\" 1}".into(),
            "it is not valid JSON: expected `:` at line 3",
        ),
        ("[]".into(), "it must start with `{`"),
        (
            "[".repeat(100_000),
            "it passes the limit of 64 levels of nested JSON",
        ),
        (
            format!("[{}", r#"{"":0},"#.repeat(MAX_JSON_VALUES)),
            "it passes the limit of 65536 JSON values",
        ),
        (
            " ".repeat(MAX_JSON_BYTES + 1),
            "it passes the limit of 2097152 bytes",
        ),
        (
            parent("block/thing"),
            "the model `minecraft:block/thing` is its own ancestor",
        ),
        (
            parent("block/child"),
            "the model `minecraft:block/thing` is its own ancestor",
        ),
        (
            parent("../../../../other"),
            "the path `../../../../other` leads out of the pack",
        ),
        (parent("..:other"), "the path `..:other` leads out"),
        (parent("a\\u001b[2J"), "`a\u{fffd}[2J` is not a file's name"),
        (slab("/other"), "the path `/other` leads out"),
        (
            slab("#all"),
            "the texture reference `#all` leads back to itself",
        ),
        (
            slab("a").replace("[0, 0, 0]", "[0, 0]"),
            "`from` must be a list of 3 numbers",
        ),
        (
            slab("a").replace("west", "left"),
            "`left` must be the name of a side",
        ),
        (
            model("a", &many),
            "it passes the limit of 1024 faces in a block",
        ),
    ] {
        let files = Files::new()
            .model("thing", text)
            .model("child", parent("block/thing"));
        let packs = files.cube("other", RED).packs();
        let refusal = refusal(&packs);
        assert!(
            refusal.starts_with(&format!("models/block/thing.json: {cause}")),
            "{refusal}"
        );
        assert_eq!(Seen::clean(&packs, &plain("other")).top(), RED);
    }
}

#[test]
fn a_bad_blockstate_is_named_and_the_block_s_picture_still_serves() {
    let parts = vec![r#"{"apply": {"model": "a"}}"#; MAX_PARTS + 1].join(",");
    for (text, cause) in [
        ("{}".into(), "it has neither `variants` nor `multipart`"),
        (
            r#"{"variants": {"": []}}"#.into(),
            "a list of models is empty",
        ),
        (
            r#"{"variants": {"": {"x": 90}}}"#.into(),
            "each variant and each part must name a `model`",
        ),
        (
            r#"{"variants": {"": {"model": "a", "y": 45}}}"#.into(),
            "`y` must be a multiple of 90",
        ),
        (
            format!(r#"{{"multipart": [{parts}]}}"#),
            "it passes the limit of 128 parts in one state",
        ),
    ] {
        let files = Files::new().blockstate("thing", text);
        assert_eq!(
            refusal(&files.packs()),
            format!("blockstates/thing.json: {cause}")
        );
        assert_eq!(
            Seen::new(&files.colour("thing", GREEN).packs(), &plain("thing")).top(),
            GREEN
        );
    }
}

#[test]
fn a_chain_may_reach_its_limit_and_no_more() {
    let chain = |length: usize| {
        let link = |to: usize| format!(r#"{{"parent": "block/m{to}"}}"#);
        let files = Files::new()
            .cube("m1", RED)
            .model("thing", link(length - 1));
        (2..length)
            .fold(files, |files, it| {
                files.model(&format!("m{it}"), link(it - 1))
            })
            .packs()
    };
    assert_eq!(Seen::clean(&chain(MAX_CHAIN), &plain("thing")).top(), RED);
    assert!(refusal(&chain(MAX_CHAIN + 1)).ends_with("32 models in a chain of parents"));
}

#[test]
fn a_bad_picture_is_named_with_its_cause() {
    let mut huge = Vec::new();
    drop(png::Encoder::new(&mut huge, 60_000, 60_000).write_header());
    for (bytes, cause) in [
        (
            huge,
            "it is 60000 by 60000, and a picture may have at most 16777216 pixels",
        ),
        (
            png([8, 8], |_, _| RED)[..100].to_vec(),
            "the file is cut short",
        ),
        (
            b"GIF89a".to_vec(),
            "it is not a PNG file; convert it to one",
        ),
    ] {
        let packs = Files::new().texture("thing.png", bytes).packs();
        assert_eq!(
            refusal(&packs),
            format!("textures/block/thing.png: {cause}")
        );
    }
}

#[test]
fn an_entry_that_lies_about_its_size_is_not_inflated_to_its_end() {
    let files = Files::new().model("thing", vec![b' '; MAX_JSON_BYTES + 1024]);
    let mut zip = files.zip_with(CompressionMethod::Deflated);
    let listed = zip.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    for at in [22, listed + 24] {
        zip[at..at + 4].copy_from_slice(&100_u32.to_le_bytes());
    }
    let packs = Packs::from_iter([Pack::from_zip("test.zip", zip).unwrap()]);
    assert!(refusal(&packs).starts_with("models/block/thing.json: "));
}

#[test]
fn one_block_may_not_read_without_end() {
    let parts =
        Vec::from_iter((0..20).map(|it| format!(r#"{{"apply": {{"model": "block/m{it}"}}}}"#)));
    let files = Files::new().blockstate(
        "thing",
        format!(r#"{{"multipart": [{}]}}"#, parts.join(",")),
    );
    // What follows the object counts, and is quick to skip.
    let padded = slab("a") + &" ".repeat(1 << 20);
    let files = (0..20).fold(files, |files, it| files.model(&format!("m{it}"), &*padded));
    assert_eq!(
        refusal(&files.packs()),
        "models/block/m15.json: it passes the limit of 268435456 bytes in the files of one block"
    );
}

#[test]
fn what_is_not_one_pack_is_refused() {
    let with = |paths: &[&str]| {
        refusal_of(
            paths
                .iter()
                .fold(Files::new(), |files, it| files.file(it, ""))
                .zip(),
        )
    };
    assert_eq!(with(&["level.dat", "a/b/assets/c"]), Problem::NotAPack);
    assert_eq!(with(&["pack/manifest.json"]), Problem::Bedrock);
    assert_eq!(
        with(&["a/assets/x", "b/pack.mcmeta"]),
        Problem::SeveralPacks("a/".into(), "b/".into())
    );
    for path in ["../x", "assets/../../x", "/x", "C:/x"] {
        assert_eq!(with(&["assets/x", path]), Problem::Escapes(path.into()));
    }
    assert_eq!(
        with(&["assets/x", "..\\x"]),
        Problem::Escapes("../x".into())
    );

    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        Pack::open(folder.path()).unwrap_err().problem(),
        &Problem::NotAPack
    );
    let error = Pack::open(folder.path().join("gone.zip")).unwrap_err();
    assert!(matches!(
        error.problem(),
        Problem::Unreadable(ErrorKind::NotFound, _)
    ));
    assert!(error.pack().ends_with("gone.zip") && error.file().is_none());
}

#[test]
fn every_cut_archive_is_refused() {
    let zip = Files::new().colour("thing", RED).zip();
    for length in 0..zip.len() - 2 {
        assert!(matches!(
            refusal_of(zip[..length].to_vec()),
            Problem::Archive(_)
        ));
    }
}

#[test]
fn an_archive_that_claims_millions_of_entries_is_refused_unread() {
    let claimed = 5_000_000_u64.to_le_bytes();
    let record = [
        &b"PK\x06\x06"[..],
        &44_u64.to_le_bytes(),
        &[0; 12],
        &claimed,
        &claimed,
        &[0; 16],
    ];
    let locator = [&b"PK\x06\x07"[..], &[0; 12], &1_u32.to_le_bytes()];
    let end = [&b"PK\x05\x06"[..], &[0; 4], &[0xff; 12], &[0; 2]];
    let problem = refusal_of([record.concat(), locator.concat(), end.concat()].concat());
    assert_eq!(
        problem.to_string(),
        "it passes the limit of 262144 entries in an archive"
    );
}

#[test]
fn an_overlay_outside_the_pack_is_named_and_the_rest_loads() {
    let text = r#"{"overlays": {"entries": [{"directory": "../other", "formats": [0, 99]}]}}"#;
    let packs = Files::new()
        .file("pack.mcmeta", text)
        .colour("other", RED)
        .packs();
    assert_eq!(
        refusal(&packs),
        "test.zip: pack.mcmeta: the path `../other` leads out of the pack"
    );
    assert_eq!(Seen::new(&packs, &plain("other")).top(), RED);
}

#[cfg(unix)]
#[test]
fn a_link_may_not_leave_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (pack, outside) = (
        folder.path().join("pack"),
        folder.path().join("outside.png"),
    );
    Files::new().colour("red", RED).write_to(&pack);
    let pictures = pack.join("assets/minecraft/textures/block");
    std::fs::copy(pictures.join("red.png"), &outside).unwrap();
    std::os::unix::fs::symlink(outside, pictures.join("thing.png")).unwrap();
    std::os::unix::fs::symlink("red.png", pictures.join("other.png")).unwrap();
    let packs = Packs::open([pack]).unwrap();
    assert!(refusal(&packs).ends_with("thing.png` leads out of the pack"));
    assert_eq!(Seen::clean(&packs, &plain("other")).top(), RED);
}
