//! Sets from files, as people save them.

use std::fs;
use std::path::Path;

use png::{BitDepth, ColorType, Encoder};
use tempfile::TempDir;
use voxweir_materials::voxel::{Face, Opacity, Shape};
use voxweir_materials::{LoadError, MaterialSet, Paint, Texture};

const RED: [u8; 4] = [255, 0, 0, 255];
const CLEAR: [u8; 4] = [0; 4];

pub(crate) fn png_of(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, pixels.len() as u32 / width);
    encoder.set_color(ColorType::Rgba);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(pixels.as_flattened()).unwrap();
    writer.finish().unwrap();
    file
}

/// A folder with a solid, a holed, a see-through and an animated picture.
pub(crate) fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("more")).unwrap();
    for (name, width, pixels) in [
        ("red.png", 1, &[RED][..]),
        ("holes.png", 2, &[RED, CLEAR, RED, [255, 0, 0, 40]]),
        ("mist.png", 1, &[[9, 9, 9, 100]]),
        ("more/film.png", 1, &[RED, [0, 0, 255, 255]]),
    ] {
        fs::write(folder.path().join(name), png_of(width, pixels)).unwrap();
    }
    folder
}

pub(crate) fn load(
    set: &mut MaterialSet,
    folder: &Path,
    text: impl AsRef<[u8]>,
) -> Result<(), LoadError> {
    fs::write(folder.join("materials.toml"), text).unwrap();
    set.load(folder)
}

#[test]
fn a_description_gives_blocks_and_materials() {
    let text = r##"
        ["oven[lit=true]"]
        texture = "red.png"
        north = { file = 'more\film.png', frame_seconds = 0.25, glow = 1, turn = -90 }
        tint = "#80ff00"
        light = [9, 5, 0]
        [oven]
        sides = "red.png"
        ends = "more/film.png"
        [weed]
        texture = "holes.png"
        shape = "plant"
        [fog_slab]
        texture = "mist.png"
        shape = "slab"
        light_opacity = 3
        [stool]
        colour = "#102030"
        shape = [[0, 0, 0, 16, 8, 16]]
    "##;
    let mut set = MaterialSet::new();
    load(&mut set, folder().path(), text).unwrap();
    let names: Vec<_> = set.blocks().map(|block| block.name()).collect();
    let slabs = ["fog_slab[type=bottom]", "fog_slab[type=top]"];
    assert_eq!(
        names,
        [&slabs[..], &["oven", "oven[lit=true]", "stool", "weed"]].concat()
    );

    let film = Paint::new(Texture::new(1, [RED, [0, 0, 255, 255]]).unwrap());
    let paint = |name, face: Face| set.material(name).unwrap().paint(face.index() as u8);
    assert_eq!(paint("oven", Face::NegY), &film);
    let lit = film.with_frame_millis(250).with_glow(255).with_turns(3);
    assert_eq!(
        paint("oven[lit=true]", Face::NegZ),
        &lit.with_tint([128, 255, 0])
    );
    assert_eq!(set.block("oven[lit=true]").unwrap().emission(), [9, 5, 0]);

    let [weed, fog, stool] = ["weed", "fog_slab", "stool"].map(|name| set.block(name).unwrap());
    assert!(weed.is_cut_out() && *weed.shape() == Shape::cross());
    assert_eq!(paint("weed", Face::NegX).texture().pixels()[3][3], 0);
    assert_eq!(
        (fog.opacity(), fog.light_opacity()),
        (Opacity::Translucent, 3)
    );
    assert_eq!((weed.colour(), fog.colour()), (RED, [9, 9, 9, 100]));
    assert_eq!(
        stool.shape().colliders(),
        Shape::slab(Face::NegY).colliders()
    );
    assert!(set.material("stool").is_none() && stool.colour() == [16, 32, 48, 255]);
}

#[test]
fn a_known_block_only_gets_new_textures_in_all_its_states() {
    let (before, mut set) = (MaterialSet::built_in(), MaterialSet::built_in());
    let text = "[log]\nsides = 'red.png'\nends = 'mist.png'";
    load(&mut set, folder().path(), text).unwrap();
    assert!(set.blocks().eq(before.blocks()));
    let mean = |slot| {
        set.material("log[axis=x]")
            .unwrap()
            .paint(slot)
            .texture()
            .mean()
    };
    assert_eq!([mean(0), mean(3)], [[9, 9, 9, 255], RED]);
}

#[test]
fn a_description_means_the_same_however_it_is_saved() {
    let text = "# café\n[Lamp]\nTexture = \"red.png\"\nColor = \"0A0B0C\"\nlight-opacity = 2.0\nkind = 'Cut Out'\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        let marked = format!("\u{feff}{text}");
        marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for file in [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.chars().map(|letter| letter as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        let mut set = MaterialSet::new();
        load(&mut set, folder().path(), file).unwrap();
        let lamp = set.block("lamp").unwrap();
        assert_eq!(
            (lamp.colour(), lamp.light_opacity()),
            ([10, 11, 12, 255], 2)
        );
        assert!(lamp.is_cut_out());
    }
}

/// A PNG of two rows, each a clear black pixel and a white one.
fn two_tone(colour: ColorType, depth: BitDepth, is_interlaced: bool) -> Vec<u8> {
    let bits = colour.samples() * depth as usize;
    let packed = |whites: &[bool]| {
        let mut row = vec![0; 1 + (whites.len() * bits).div_ceil(8)];
        for bit in (0..whites.len() * bits).filter(|bit| whites[bit / bits]) {
            row[1 + bit / 8] |= 0x80 >> (bit % 8);
        }
        row
    };
    let rows = match is_interlaced {
        true => [packed(&[false]), packed(&[true]), packed(&[false, true])].concat(),
        false => packed(&[false, true]).repeat(2),
    };
    let mut info = png::Info::with_size(2, 2);
    (info.color_type, info.bit_depth, info.interlaced) = (colour, depth, is_interlaced);
    info.trns = match colour {
        ColorType::Indexed => Some(vec![0].into()),
        ColorType::Grayscale | ColorType::Rgb => Some(vec![0; 2 * colour.samples()].into()),
        _ => None,
    };
    if colour == ColorType::Indexed {
        info.palette = Some(
            [vec![0; 3], vec![255; 3 * ((1 << bits) - 1)]]
                .concat()
                .into(),
        );
    }
    // One stored block of zlib, and its checksum.
    let length = rows.len() as u8;
    let (low, high) = rows.iter().fold((1, 0), |(low, high): (u32, u32), &byte| {
        (low + u32::from(byte), high + low + u32::from(byte))
    });
    let checksum = ((high % 65521) << 16 | low).to_be_bytes();
    let data = [&[0x78, 1, 1, length, 0, !length, 255][..], &rows, &checksum].concat();
    let mut file = Vec::new();
    let mut writer = Encoder::with_info(&mut file, info)
        .unwrap()
        .write_header()
        .unwrap();
    writer.write_chunk(png::chunk::IDAT, &data).unwrap();
    drop(writer);
    file
}

#[test]
fn every_kind_of_png_gives_the_same_texture() {
    use BitDepth::{Eight, Four, One, Sixteen, Two};
    let folder = folder();
    for (colour, depths) in [
        (ColorType::Grayscale, &[One, Two, Four, Eight, Sixteen][..]),
        (ColorType::Indexed, &[One, Two, Four, Eight]),
        (ColorType::GrayscaleAlpha, &[Eight, Sixteen]),
        (ColorType::Rgb, &[Eight, Sixteen]),
        (ColorType::Rgba, &[Eight, Sixteen]),
    ] {
        for (&depth, is_interlaced) in depths.iter().flat_map(|it| [(it, false), (it, true)]) {
            fs::write(
                folder.path().join("a.png"),
                two_tone(colour, depth, is_interlaced),
            )
            .unwrap();
            let mut set = MaterialSet::new();
            load(&mut set, folder.path(), "a.texture = 'a.png'").unwrap();
            let pixels = set.material("a").unwrap().paint(0).texture().pixels();
            assert_eq!(pixels, [CLEAR, [255; 4]].repeat(2), "{colour:?} {depth:?}");
        }
    }
}
