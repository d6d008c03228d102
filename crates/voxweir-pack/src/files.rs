//! One call's reading of a stack: which pack's file wins, what has been parsed, and what was wrong.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::rc::Rc;

use voxweir_materials::Picture;

use crate::animation::Animation;
use crate::blockstate::Blockstate;
use crate::error::Place;
use crate::id::Id;
use crate::json::{self, Object};
use crate::limits::{MAX_BLOCK_BYTES, MAX_JSON_BYTES, MAX_PIXELS, MAX_PNG_BYTES, MAX_PROBLEMS};
use crate::model::Model;
use crate::sprite::Sprite;
use crate::{Pack, PackError, Problem};

/// Between blocks, all is forgotten once it has cost this much.
const MAX_KEPT_BYTES: usize = 128 << 20;
/// What a byte of JSON counts for, since it is slow to parse and its tree is larger.
const JSON_WEIGHT: usize = 16;
/// What it counts for to have looked for a file.
const LOOKUP_BYTES: usize = 512;

pub(crate) struct Files<'a> {
    /// Each pack's folders that hold `assets`, the winning one first.
    layers: Vec<(&'a Pack, &'a str)>,
    kept: HashMap<String, Kept>,
    kept_bytes: usize,
    /// Counts the blocks. Each is charged once for a file, kept or not, so that its look does not depend on the others.
    turn: u64,
    spent: usize,
    /// The base names of the blocks that have spent too much.
    refused: HashSet<Id>,
    last_read: Option<Place>,
    pub(crate) problems: Vec<PackError>,
}

struct Kept {
    value: Option<Rc<dyn Any>>,
    cost: usize,
    charged_in_turn: u64,
}

impl<'a> Files<'a> {
    pub(crate) fn new(packs: &'a [Pack], format: Option<u32>) -> Self {
        let layers = |pack: &'a Pack| pack.folders(format).map(move |folder| (pack, folder));
        Self {
            layers: packs.iter().rev().flat_map(layers).collect(),
            kept: HashMap::new(),
            kept_bytes: 0,
            turn: 0,
            spent: 0,
            refused: HashSet::new(),
            last_read: None,
            problems: packs.iter().filter_map(|it| it.problem.clone()).collect(),
        }
    }

    /// Starts a new allowance of [`MAX_BLOCK_BYTES`].
    pub(crate) fn start_turn(&mut self) {
        if self.kept_bytes > MAX_KEPT_BYTES {
            (self.kept, self.kept_bytes) = (HashMap::new(), 0);
        }
        (self.turn, self.spent) = (self.turn + 1, 0);
    }

    /// Does one block's reading, and gives nothing if that passes the allowance.
    pub(crate) fn for_block<T>(
        &mut self,
        block: &Id,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.refused.contains(block) {
            return None;
        }
        self.start_turn();
        let result = read(self);
        let what = "bytes in the files of one block";
        let Err(problem) = Problem::unless_within(self.spent, MAX_BLOCK_BYTES, what) else {
            return result;
        };
        self.refused.insert(block.clone());
        let error = self.last_read.as_ref()?.has(problem);
        self.report(error);
        None
    }

    pub(crate) fn report(&mut self, error: PackError) {
        if self.problems.len() < MAX_PROBLEMS && !self.problems.contains(&error) {
            self.problems.push(error);
        }
    }

    /// Every pack's, the winning one first, since one may describe only some of the states.
    pub(crate) fn blockstates(&mut self, id: &Id) -> Option<Rc<Vec<Blockstate>>> {
        self.kept(id.file("blockstates", "json"), |files, file| {
            let layers = 0..files.layers.len();
            let found = layers.filter_map(|layer| files.json(layer, file, Blockstate::parse));
            Some(found.collect())
        })
    }

    pub(crate) fn model(&mut self, id: &Id) -> Option<Rc<Model>> {
        self.kept(id.file("models", "json"), |files, file| {
            (0..files.layers.len()).find_map(|layer| files.json(layer, file, Model::parse))
        })
    }

    pub(crate) fn sprite(&mut self, id: &Id) -> Option<Rc<Sprite>> {
        self.kept(id.file("textures", "png"), |files, file| {
            let mut layers = 0..files.layers.len();
            let (home, picture) = layers.find_map(|it| Some((it, files.picture(it, file)?)))?;
            // A lower pack's animation was made for another picture.
            let (spent, file) = (files.spent, format!("{file}.mcmeta"));
            let parse = |object: &Object, _| Animation::parse(object, &picture);
            let animation = (0..=home).find_map(|layer| files.json(layer, &file, parse));
            let animation = match animation {
                Some(animation) => animation,
                // There is such a file, but a bad one.
                None if files.spent > spent => Animation::of_first_square(&picture),
                None => Animation::still(&picture),
            };
            Some(Sprite::new(picture, animation))
        })
    }

    fn kept<T: Any>(
        &mut self,
        file: String,
        load: impl FnOnce(&mut Self, &str) -> Option<T>,
    ) -> Option<Rc<T>> {
        if let Some(kept) = self.kept.get_mut(&file) {
            if kept.charged_in_turn != self.turn {
                kept.charged_in_turn = self.turn;
                self.spent = self.spent.saturating_add(kept.cost);
            }
            return kept.value.clone()?.downcast().ok();
        }
        let before = self.spent;
        let value = load(self, &file).map(Rc::new);
        self.spent = self.spent.saturating_add(LOOKUP_BYTES);
        if self.spent > MAX_BLOCK_BYTES {
            return None;
        }
        let kept = Kept {
            value: value.clone().map(|value| value as Rc<dyn Any>),
            cost: self.spent - before,
            charged_in_turn: self.turn,
        };
        self.kept_bytes += kept.cost;
        self.kept.insert(file, kept);
        value
    }

    fn picture(&mut self, layer: usize, file: &str) -> Option<Picture> {
        self.parsed(layer, file, MAX_PNG_BYTES, |bytes, _, spent| {
            let picture = Picture::from_png(Cursor::new(bytes), MAX_PIXELS);
            // Deflate packs about a thousand bytes into one, so a bad file may have cost that much.
            let at_worst = bytes.len().saturating_mul(1024).min(4 * MAX_PIXELS);
            *spent += bytes.len()
                + picture
                    .as_ref()
                    .map_or(at_worst, |it| 4 * it.pixels().len());
            Ok(picture?)
        })
    }

    fn json<T>(
        &mut self,
        layer: usize,
        file: &str,
        parse: impl FnOnce(&Object, Place) -> Result<T, Problem>,
    ) -> Option<T> {
        self.parsed(layer, file, MAX_JSON_BYTES, |bytes, place, spent| {
            *spent += 1 + JSON_WEIGHT * bytes.len();
            parse(&json::parse(bytes)?, place)
        })
    }

    /// A bad file is reported, and then counts as missing.
    fn parsed<T>(
        &mut self,
        layer: usize,
        file: &str,
        limit: usize,
        parse: impl FnOnce(&[u8], Place, &mut usize) -> Result<T, Problem>,
    ) -> Option<T> {
        if self.spent > MAX_BLOCK_BYTES {
            return None;
        }
        let (pack, folder) = self.layers[layer];
        let file = format!("{folder}{file}");
        let bytes = pack.read(&file, limit).transpose()?;
        let place = pack.place(&file);
        if bytes.is_err() {
            self.spent += limit;
        }
        let parsed = bytes.and_then(|bytes| parse(&bytes, place.clone(), &mut self.spent));
        let parsed = parsed.map_err(|problem| self.report(place.has(problem)));
        self.last_read = Some(place);
        parsed.ok()
    }
}
