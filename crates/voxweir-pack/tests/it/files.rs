//! Writes packs.

use std::io::{Cursor, Write};
use std::path::Path;

use voxweir_pack::{Pack, Packs};
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

pub(crate) type Colour = [u8; 4];

pub(crate) const RED: Colour = [255, 0, 0, 255];
pub(crate) const GREEN: Colour = [0, 255, 0, 255];
pub(crate) const BLUE: Colour = [0, 0, 255, 255];
pub(crate) const WHITE: Colour = [255; 4];

#[derive(Clone, Default)]
pub(crate) struct Files(pub(crate) Vec<(String, Vec<u8>)>);

impl Files {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// In place of any file of that path.
    pub(crate) fn file(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.retain(|(other, _)| other != path);
        self.0.push((path.into(), bytes.into()));
        self
    }

    pub(crate) fn blockstate(self, name: &str, text: impl Into<Vec<u8>>) -> Self {
        self.file(&format!("assets/minecraft/blockstates/{name}.json"), text)
    }

    pub(crate) fn model(self, name: &str, text: impl Into<Vec<u8>>) -> Self {
        self.file(&format!("assets/minecraft/models/block/{name}.json"), text)
    }

    pub(crate) fn texture(self, file: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.file(&format!("assets/minecraft/textures/block/{file}"), bytes)
    }

    pub(crate) fn picture(
        self,
        name: &str,
        size: [usize; 2],
        pixel: impl Fn(usize, usize) -> Colour,
    ) -> Self {
        self.texture(&format!("{name}.png"), png(size, pixel))
    }

    pub(crate) fn colour(self, name: &str, colour: Colour) -> Self {
        self.picture(name, [1, 1], |_, _| colour)
    }

    /// A model and a picture of one name, for a cube of one colour.
    pub(crate) fn cube(self, name: &str, colour: Colour) -> Self {
        let text = model(&format!("block/{name}"), &[element([0; 3], [16; 3], "")]);
        self.model(name, text).colour(name, colour)
    }

    pub(crate) fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        Self(
            self.0
                .into_iter()
                .map(|(path, bytes)| (rename(&path), bytes))
                .collect(),
        )
    }

    pub(crate) fn zip_with(&self, method: CompressionMethod) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(method);
        for (path, bytes) in &self.0 {
            zip.start_file(path, options).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    pub(crate) fn zip(&self) -> Vec<u8> {
        self.zip_with(CompressionMethod::Stored)
    }

    pub(crate) fn write_to(&self, folder: &Path) {
        for (path, bytes) in &self.0 {
            std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            std::fs::write(folder.join(path), bytes).unwrap();
        }
    }

    pub(crate) fn pack(&self) -> Pack {
        Pack::from_zip("test.zip", self.zip()).unwrap()
    }

    pub(crate) fn packs(&self) -> Packs {
        Packs::from_iter([self.pack()])
    }
}

pub(crate) fn png([width, height]: [usize; 2], pixel: impl Fn(usize, usize) -> Colour) -> Vec<u8> {
    let pixels = Vec::from_iter((0..width * height).flat_map(|it| pixel(it % width, it / width)));
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::NoCompression);
    encoder.set_filter(png::Filter::NoFilter);
    (encoder.write_header().unwrap())
        .write_image_data(&pixels)
        .unwrap();
    file
}

/// A box whose six faces show `#all`, each with these further keys.
pub(crate) fn element(from: [i32; 3], to: [i32; 3], keys: &str) -> String {
    let sides = ["down", "up", "north", "south", "west", "east"];
    let faces = sides
        .map(|side| format!(r##""{side}": {{{keys} "texture": "#all"}}"##))
        .join(",");
    format!(r#"{{"from": {from:?}, "to": {to:?}, "faces": {{{faces}}}}}"#)
}

pub(crate) fn model(all: &str, elements: &[String]) -> String {
    let elements = elements.join(",");
    format!(r#"{{"textures": {{"all": "{all}"}}, "elements": [{elements}]}}"#)
}
