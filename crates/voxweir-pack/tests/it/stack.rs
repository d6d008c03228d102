//! Several packs, overlays, and the forms in which people keep them.

use voxweir_pack::Packs;
use voxweir_pack::voxel::Shape;
use zip::CompressionMethod;

use crate::files::{BLUE, Files, GREEN, RED, WHITE, element, model, png};
use crate::plain;
use crate::seen::Seen;

fn stack(all: &[&Files]) -> Packs {
    all.iter().map(|files| files.pack()).collect()
}

#[test]
fn later_packs_win_file_by_file_and_state_by_state() {
    let both = r#"{"variants": {"a=1": {"model": "block/one"}, "a=2": {"model": "block/two"}}}"#;
    let jar = Files::new()
        .blockstate("thing", both)
        .cube("one", RED)
        .cube("two", GREEN);
    let pack = (Files::new().colour("one", BLUE).cube("three", WHITE)).blockstate(
        "thing",
        r#"{"variants": {"a=2": {"model": "block/three"}}}"#,
    );
    let tops = |packs| ["thing[a=1]", "thing[a=2]"].map(|it| Seen::clean(&packs, &plain(it)).top());
    assert_eq!(tops(stack(&[&jar, &pack])), [BLUE, WHITE]);
    assert_eq!(tops(stack(&[&pack, &jar])), [RED, GREEN]);
}

#[test]
fn a_bad_file_gives_way_to_an_earlier_pack_s() {
    let bad = Files::new()
        .model("thing", "{]")
        .texture("thing.png", "GIF89a");
    let seen = Seen::new(
        &stack(&[&Files::new().cube("thing", RED), &bad]),
        &plain("thing"),
    );
    assert_eq!((seen.top(), seen.report.problems().len()), (RED, 2));
}

#[test]
fn overlays_follow_the_jar_s_format_or_else_the_pack_s_newest() {
    let mut pack = Files::new().colour("thing", WHITE).file(
        "pack.mcmeta",
        r#"{"pack": {"pack_format": 15, "supported_formats": [15, 40]}, "overlays": {"entries": [
            {"directory": "red", "formats": {"min_inclusive": 18, "max_inclusive": 40}},
            {"directory": "green", "formats": 22},
            {"directory": "blue", "formats": [1, 2], "min_format": [65, 0], "max_format": 70}
        ]}}"#,
    );
    for (folder, colour) in [("red", RED), ("green", GREEN), ("blue", BLUE)] {
        let path = format!("{folder}/assets/minecraft/textures/block/thing.png");
        pack = pack.file(&path, png([1, 1], |_, _| colour));
    }
    let top = |packs| Seen::clean(&packs, &plain("thing")).top();
    assert_eq!(top(pack.packs()), RED);
    assert_eq!(top(pack.packs().with_format(22)), GREEN);
    for (version, colour) in [
        ("6", WHITE),
        (r#"{"resource": 22, "data": 26}"#, GREEN),
        (r#"{"resource_major": 69, "resource_minor": 0}"#, BLUE),
    ] {
        let jar = Files::new().file("version.json", format!(r#"{{"pack_version": {version}}}"#));
        assert_eq!(top(stack(&[&jar.colour("other", RED), &pack])), colour);
    }
}

#[test]
fn a_pack_is_the_same_in_every_form() {
    let clean = Files::new().cube("thing", RED).file("pack.mcmeta", "{}");
    let forms = [
        clean.clone(),
        clean
            .clone()
            .renamed(|path| format!("My Pack v2/{path}"))
            .file("__MACOSX/assets/._x", ""),
        clean.clone().renamed(|path| format!("./{path}")),
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut paths = vec![folder.path().join("0/pack.mcmeta")];
    for (number, files) in forms.iter().enumerate() {
        paths.push(folder.path().join(number.to_string()));
        files.write_to(&paths[paths.len() - 1]);
    }
    let from_windows =
        clean.renamed(|path| path.replace('/', "\\").replace("thing.png", "Thing.PNG"));
    for (number, files) in forms.iter().chain([&from_windows]).enumerate() {
        paths.push(folder.path().join(format!("{number}.jar")));
        std::fs::write(
            &paths[paths.len() - 1],
            files.zip_with(CompressionMethod::Deflated),
        )
        .unwrap();
    }
    for path in paths {
        assert_eq!(
            Seen::clean(&Packs::open([&path]).unwrap(), &plain("thing")).top(),
            RED
        );
    }
}

#[test]
fn json_is_the_same_as_people_save_it() {
    let clean = model("block/red", &[element([0; 3], [16, 8, 16], "")]);
    let seen = |text: Vec<u8>| {
        let files = Files::new().model("thing", text).colour("red", RED);
        let seen = Seen::clean(&files.packs(), &plain("thing"));
        (seen.top(), seen.block)
    };
    let with = |start: &str| clean.replacen('{', start, 1).into_bytes();
    let wide = || "\u{feff}".encode_utf16().chain(clean.encode_utf16());
    for text in [
        format!("\u{feff}{clean}").into_bytes(),
        wide().flat_map(u16::to_le_bytes).collect(),
        wide().flat_map(u16::to_be_bytes).collect(),
        format!("// it's a slab\r\n{clean}\r\n}} and more").into_bytes(),
        with("{ /* \"a\", [ * / \n */ # {\n"),
        with("{\"credit\": \"https://a.example/#b, ] /* \\\" \n C:\\pack \\'\","),
        with("{'credit': 'a \"b\"', \"parent\": null, \"textures\": {},"),
        [&b"{\"credit\": \"\xa7a\","[..], &clean.as_bytes()[1..]].concat(),
        clean
            .replace(']', ", /* last */ ]")
            .replace('}', ",\n}")
            .into_bytes(),
        clean.replace("[16, 8,", r#"[16.0, "8","#).into_bytes(),
    ] {
        assert_eq!(seen(text), seen(clean.clone().into_bytes()));
    }
}

#[test]
fn threads_read_one_archive_at_once() {
    let height = |number: i32| [16, number + 1, 16];
    let files = (0..15).fold(Files::new().colour("red", RED), |files, number| {
        files.model(
            &format!("b{number}"),
            model("block/red", &[element([0; 3], height(number), "")]),
        )
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pack.zip"), files.zip()).unwrap();
    let packs = &Packs::open([folder.path().join("pack.zip")]).unwrap();
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                for number in (0..60).map(|it| (it + 4 * thread) % 15) {
                    let block =
                        packs.block(&plain(&format!("b{number}")).with_shape(Shape::torch()));
                    assert_eq!(
                        block.shape().faces()[0].corners()[0][1] * 16.0,
                        height(number)[1] as f32
                    );
                }
            });
        }
    });
}
