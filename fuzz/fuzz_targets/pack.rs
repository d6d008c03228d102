//! A resource pack's blockstates, models and animations: no panic, bounded memory, and materials that can be baked.

#![no_main]

use std::io::{Cursor, Write};

use arbitrary::Arbitrary;
use voxweir_fuzz::with_peak_bytes;
use voxweir_pack::materials::MaterialSet;
use voxweir_pack::{Pack, Packs};
use voxweir_voxel::Block;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const MAX_HEAP_BYTES: u64 = 64 << 20;

/// The keys and the values that the reader looks for.
const WORDS: &str = "variants multipart when apply OR AND model x y z uvlock weight parent textures elements from to rotation \
    origin axis angle rescale faces up down north east uv texture cullface tintindex shade light_emission sprite block/a block/b \
    #a #b a b a=1 b=2,a=1 1|2 !1 animation frames frametime index time width height interpolate pack pack_format ../a ";

#[derive(Arbitrary, Debug)]
enum Json<'a> {
    Word(u8),
    Sixteenths(i8),
    Number(f32),
    True,
    List(Vec<Json<'a>>),
    Object(Vec<(u8, Json<'a>)>),
    Raw(&'a str),
}

#[derive(Arbitrary, Debug)]
struct Element {
    corners: [[i8; 3]; 2],
    uv: [i8; 4],
    angle: f32,
    turn: u8,
}

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    /// With none, a sound file stands in, so that the next is reached.
    blockstate: Option<Json<'a>>,
    model: Option<Json<'a>>,
    elements: Vec<Element>,
    parent: Json<'a>,
    animation: Json<'a>,
    description: Option<Json<'a>>,
}

fn word(number: u8) -> String {
    format!("{:?}", WORDS.split(' ').cycle().nth(number.into()).unwrap())
}

fn joined(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(",")
}

impl Json<'_> {
    fn text(&self) -> String {
        match self {
            Self::Word(number) => word(*number),
            Self::Sixteenths(number) => number.to_string(),
            Self::Number(number) => number.to_string(),
            Self::True => "true".into(),
            Self::List(items) => format!("[{}]", joined(items.iter().map(Self::text))),
            Self::Object(fields) => {
                let fields = fields
                    .iter()
                    .map(|(key, it)| format!("{}:{}", word(*key), it.text()));
                format!("{{{}}}", joined(fields))
            }
            Self::Raw(text) => (*text).into(),
        }
    }
}

impl Element {
    fn text(&self) -> String {
        let Self {
            corners: [from, to],
            uv,
            angle,
            turn,
        } = self;
        let (axis, turn) = (
            ["x", "y", "z"][usize::from(turn % 3)],
            90 * u32::from(turn / 64),
        );
        let face = format!(r##"{{"texture":"#a","uv":{uv:?},"rotation":{turn},"cullface":"up"}}"##);
        let rotation =
            format!(r#"{{"origin":[8,8,8],"axis":"{axis}","angle":{angle},"rescale":true}}"#);
        format!(
            r#"{{"from":{from:?},"to":{to:?},"rotation":{rotation},"faces":{{"up":{face},"east":{face}}}}}"#
        )
    }
}

/// Four frames, with holes.
fn picture() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 8);
    encoder.set_color(png::ColorType::Rgba);
    let pixels = Vec::from_iter((0..64).map(|at| if at % 3 == 0 { 0 } else { 255 }));
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&pixels)
        .unwrap();
    bytes
}

fn archive(input: &Input<'_>) -> Vec<u8> {
    let or = |json: &Option<Json<'_>>, sound: &str| json.as_ref().map_or(sound.into(), Json::text);
    let elements = joined(input.elements.iter().map(Element::text));
    let model =
        format!(r#"{{"parent":"block/b","textures":{{"a":"block/a"}},"elements":[{elements}]}}"#);
    let files = [
        (
            "blockstates/a.json",
            or(
                &input.blockstate,
                r#"{"variants":{"":{"model":"block/a","y":90,"uvlock":true}}}"#,
            )
            .into(),
        ),
        ("models/block/a.json", or(&input.model, &model).into()),
        ("models/block/b.json", input.parent.text().into()),
        ("textures/block/a.png.mcmeta", input.animation.text().into()),
        ("textures/block/a.png", picture()),
    ];
    let files = files.map(|(name, bytes)| (format!("assets/minecraft/{name}"), bytes));
    let description = (
        "pack.mcmeta".into(),
        or(&input.description, r#"{"pack":{"pack_format":34}}"#).into(),
    );
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files.into_iter().chain([description]) {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(name, options).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let archive = archive(&input);
    let ((), peak) = with_peak_bytes(|| {
        let packs = Packs::from_iter([Pack::from_zip("fuzzed", archive).unwrap()]);
        let block = packs.block(&Block::opaque("minecraft:a[a=1,b=2]", [99; 3]));
        assert_eq!(block.name(), "minecraft:a[a=1,b=2]");
        let mut set = MaterialSet::new();
        packs.add_materials(&mut set, &[block], |_, _| None);
        set.bake().unwrap();
    });
    assert!(peak <= MAX_HEAP_BYTES, "it took {peak} bytes");
});
