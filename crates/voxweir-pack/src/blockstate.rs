//! A blockstate file: which models a state uses, and how they are turned.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::HashMap;

use serde_json::Value;
use voxweir_voxel::{Block, Face, Turn};

use crate::Problem;
use crate::error::Place;
use crate::id::Id;
use crate::json::{self, Object};

/// The values that a state most likely has for a key that its name leaves out.
const USUAL: [&str; 10] = [
    "false", "none", "0", "y", "north", "bottom", "lower", "straight", "left", "floor",
];
/// How many of a weighted list's models are kept, to try in turn.
const CHOICES: usize = 4;

/// Keys, and the value that each must have.
type Pairs = Vec<(String, String)>;

pub(crate) struct Blockstate {
    pub(crate) place: Place,
    variants: Vec<(Pairs, Vec<Choice>)>,
    parts: Vec<(Condition, Vec<Choice>)>,
}

#[derive(Clone)]
pub(crate) struct Choice {
    pub(crate) model: Id,
    pub(crate) turn: Turn,
    pub(crate) locks_uv: bool,
    /// Whether its list also has the model turned about the y axis, and tipped over.
    pub(crate) also_spins: bool,
    pub(crate) also_tips: bool,
}

enum Condition {
    All(Vec<Self>),
    Any(Vec<Self>),
    /// A key, and values between bars. A value after `!` stands for all others.
    Is(String, String),
}

/// The models of one state.
pub(crate) struct Selection<'a> {
    /// Each part's choices, the most likely first. None is empty.
    pub(crate) parts: Vec<&'a [Choice]>,
    /// Whether it rests on a key that the state's name leaves out.
    pub(crate) is_guess: bool,
}

impl Blockstate {
    pub(crate) fn parse(file: &Object, place: Place) -> Result<Self, Problem> {
        let mut variants = Vec::new();
        for (key, models) in json::object(file, "variants")?.into_iter().flatten() {
            // Before 1.13, a block with no keys had the variant `normal`, and its item `inventory`.
            let key = key.to_ascii_lowercase();
            let pairs = key.split(',').map(str::trim);
            let pairs = pairs
                .filter(|pair| !["", "normal"].contains(pair))
                .map(|pair| {
                    let (key, value) = pair.split_once('=')?;
                    Some((key.trim().to_owned(), value.trim().to_owned()))
                });
            if let Some(pairs) = pairs.collect::<Option<Vec<_>>>() {
                variants.push((pairs, choices(models)?));
            }
        }
        variants.sort_by(|a, b| a.0.cmp(&b.0));
        let part = |part: &Object| {
            let always = Ok(Condition::All(Vec::new()));
            let when = json::object(part, "when")?.map_or(always, Condition::parse)?;
            Ok((when, choices(part.get("apply").unwrap_or(&Value::Null))?))
        };
        let parts = json::objects(file, "multipart")?.into_iter().map(part);
        let parts: Vec<_> = parts.collect::<Result<_, Problem>>()?;
        if variants.is_empty() && parts.is_empty() {
            let message = "it has neither `variants` nor `multipart`";
            return Err(Problem::Content(message.into()));
        }
        Ok(Self {
            place,
            variants,
            parts,
        })
    }

    /// `None` if the file says nothing of this state.
    pub(crate) fn select(&self, block: &Block) -> Option<Selection<'_>> {
        let fitting = self.variants.iter().filter_map(|(pairs, choices)| {
            let (mut unusual, mut lacking) = (0, 0);
            for (key, wanted) in pairs {
                match block.state(key) {
                    Some(value) if is_same(value, wanted) => {}
                    Some(_) => return None,
                    None => {
                        lacking += 1;
                        unusual += usize::from(!USUAL.contains(&&**wanted));
                    }
                }
            }
            Some(((unusual, lacking, Reverse(pairs.len())), &choices[..]))
        });
        if let Some(((_, lacking, _), choices)) = fitting.min_by_key(|&(rank, _)| rank) {
            let (parts, is_guess) = (vec![choices], lacking > 0);
            return Some(Selection { parts, is_guess });
        }
        let is_guess = Cell::new(false);
        let parts = self.parts.iter().filter(|it| it.0.holds(block, &is_guess));
        (!self.parts.is_empty()).then(|| Selection {
            parts: parts.map(|(_, choices)| &choices[..]).collect(),
            is_guess: is_guess.get(),
        })
    }
}

impl Condition {
    fn parse(when: &Object) -> Result<Self, Problem> {
        let term = |(key, value): (&String, &Value)| {
            let list = || {
                json::objects(when, key)?
                    .into_iter()
                    .map(Self::parse)
                    .collect::<Result<_, _>>()
            };
            let is = |text: &str| Self::Is(key.trim().into(), text.to_ascii_lowercase());
            match (key.as_str(), value) {
                ("OR", _) => list().map(Self::Any),
                ("AND", _) => list().map(Self::All),
                (_, Value::String(text)) => Ok(is(text)),
                (_, Value::Bool(_) | Value::Number(_)) => Ok(is(&value.to_string())),
                _ => Err(json::wrong(key, "a value, or several between bars")),
            }
        };
        when.iter()
            .map(term)
            .collect::<Result<_, _>>()
            .map(Self::All)
    }

    fn holds(&self, block: &Block, is_guess: &Cell<bool>) -> bool {
        match self {
            Self::All(terms) => terms.iter().all(|term| term.holds(block, is_guess)),
            Self::Any(terms) => terms.iter().any(|term| term.holds(block, is_guess)),
            Self::Is(key, values) => {
                let value = block.state(key);
                is_guess.set(is_guess.get() || value.is_none());
                let is =
                    |wanted: &str| value.map_or(USUAL.contains(&wanted), |it| is_same(it, wanted));
                let mut values = values.split('|').map(str::trim);
                values.any(|it| {
                    it.strip_prefix('!')
                        .map_or_else(|| is(it), |other| !is(other))
                })
            }
        }
    }
}

/// A wall's sides were `true` and `false` until 1.16, so a world and a pack may differ.
fn is_same(a: &str, b: &str) -> bool {
    a == b || matches!((a.min(b), a.max(b)), ("low", "true") | ("false", "none"))
}

/// The models with the most weight, over all of their turns. Each has its heaviest turn.
fn choices(models: &Value) -> Result<Vec<Choice>, Problem> {
    let list = models
        .as_array()
        .map_or(std::slice::from_ref(models), Vec::as_slice);
    let mut all = list.iter().map(choice).collect::<Result<Vec<_>, _>>()?;
    all.sort_by_key(|&(_, weight)| Reverse(weight));
    let (mut merged, mut places) = (Vec::<(Choice, u64)>::new(), HashMap::new());
    for (choice, weight) in all {
        let place = *places.entry(choice.model.clone()).or_insert_with(|| {
            merged.push((choice.clone(), 0));
            merged.len() - 1
        });
        let (first, sum) = &mut merged[place];
        first.also_spins |= choice.turn != first.turn;
        first.also_tips |= choice.turn.face(Face::PosY) != first.turn.face(Face::PosY);
        *sum += weight;
    }
    merged.sort_by_key(|&(_, weight)| Reverse(weight));
    match merged.is_empty() {
        true => Err(Problem::Content("a list of models is empty".into())),
        false => Ok(merged.into_iter().take(CHOICES).map(|it| it.0).collect()),
    }
}

fn choice(value: &Value) -> Result<(Choice, u64), Problem> {
    let nameless = || Problem::Content("each variant and each part must name a `model`".into());
    let object = value.as_object().ok_or_else(nameless)?;
    let mut turn = Turn::NONE;
    for (key, side) in [("x", Face::PosX), ("y", Face::PosY), ("z", Face::PosZ)] {
        turn = turn.then(Turn::clockwise_from(
            side,
            json::quarters(object, key)?.into(),
        ));
    }
    let choice = Choice {
        model: Id::parse(json::text(object, "model")?.ok_or_else(nameless)?)?,
        turn,
        locks_uv: json::flag(object, "uvlock")?.unwrap_or(false),
        also_spins: false,
        also_tips: false,
    };
    Ok((
        choice,
        json::number(object, "weight")?.unwrap_or(1.0) as u64,
    ))
}
