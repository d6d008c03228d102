//! The names of block states, `name[key=value,...]`, and what a turn does to them.

use crate::{Face, Turn};

/// The words for the sides, in [`Face::ALL`] order.
const SIDES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];
const AXES: [&str; 3] = ["x", "y", "z"];

/// A name, taken apart. One whose brackets do not hold distinct `key=value` pairs has no states.
pub(crate) struct StateName<'a> {
    pub(crate) base: &'a str,
    /// Sorted by key.
    pub(crate) states: Vec<(&'a str, &'a str)>,
}

impl<'a> StateName<'a> {
    pub(crate) fn parse(name: &'a str) -> Self {
        Self::with_brackets(name).unwrap_or(Self {
            base: name,
            states: Vec::new(),
        })
    }

    fn with_brackets(name: &'a str) -> Option<Self> {
        let (base, list) = name.strip_suffix(']')?.split_once('[')?;
        let word = |text: &'a str| {
            Some(text.trim()).filter(|word| !word.is_empty() && !word.contains(['[', ']', '=']))
        };
        let pair = |text: &'a str| {
            let (key, value) = text.split_once('=')?;
            word(key).zip(word(value))
        };
        let pairs = list.split(',').filter(|text| !text.trim().is_empty());
        let mut states: Vec<_> = pairs.map(pair).collect::<Option<_>>()?;
        states.sort_unstable();
        let base = word(base)?;
        (states.windows(2).all(|two| two[0].0 != two[1].0)).then_some(Self { base, states })
    }

    /// The name of the state that this one becomes.
    pub(crate) fn turned(&self, turn: Turn) -> String {
        let turned = |&(key, value): &(&'a str, &str)| {
            let value = turned_value(key, value, turn).unwrap_or_else(|| value.into());
            (turned_side(key, turn).unwrap_or(key), value)
        };
        let mut states: Vec<_> = self.states.iter().map(turned).collect();
        states.sort_unstable();
        join(self.base, &states)
    }
}

/// The form in which a name is kept: lower case, with sorted keys and no spaces around them.
pub(crate) fn canonical(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    match StateName::with_brackets(&name) {
        Some(parts) => join(parts.base, &parts.states),
        None => name,
    }
}

pub(crate) fn join(base: &str, states: &[(&str, impl AsRef<str>)]) -> String {
    let mut name = base.to_owned();
    for (index, (key, value)) in states.iter().enumerate() {
        name.extend([if index == 0 { "[" } else { "," }, key, "=", value.as_ref()]);
    }
    if !states.is_empty() {
        name.push(']');
    }
    name
}

fn turned_side(word: &str, turn: Turn) -> Option<&'static str> {
    let side = SIDES.iter().position(|&side| side == word)?;
    Some(SIDES[turn.face(Face::ALL[side]).index()])
}

/// `None` if the value stays as it is.
fn turned_value(key: &str, value: &str, turn: Turn) -> Option<String> {
    let up = turn.face(Face::PosY);
    let is_upside_down = up == Face::NegY;
    // Left and right are as seen from above, which turning a block over also exchanges.
    let changes_hands = turn.is_mirror() != is_upside_down;
    match key {
        "axis" => {
            let axis = AXES.iter().position(|&axis| axis == value)?;
            Some(AXES[turn.face(Face::along(axis, true)).axis()].into())
        }
        "rotation" if up.axis() == 1 => {
            let sixteenths = value.parse::<u8>().ok().filter(|&number| number < 16)?;
            let clockwise = [Face::PosZ, Face::NegX, Face::NegZ, Face::PosX];
            let south = turn.face(Face::PosZ);
            let zero = 4 * clockwise.iter().position(|&side| side == south)? as u8;
            let step = if changes_hands {
                16 - sixteenths
            } else {
                sixteenths
            };
            Some(((zero + step) % 16).to_string())
        }
        "facing" | "vertical_direction" | "orientation" | "shape" | "half" | "type" | "hinge"
        | "face" | "attachment" => {
            let mut words: Vec<&str> = value.split('_').collect();
            for word in &mut words {
                *word = match *word {
                    "left" if changes_hands => "right",
                    "right" if changes_hands => "left",
                    "top" if is_upside_down => "bottom",
                    "bottom" if is_upside_down => "top",
                    "upper" if is_upside_down => "lower",
                    "lower" if is_upside_down => "upper",
                    "floor" if is_upside_down => "ceiling",
                    "ceiling" if is_upside_down => "floor",
                    other => turned_side(other, turn).unwrap_or(other),
                };
            }
            // A rail names its two ends in this order.
            let rank = |word: &&str| {
                ["north", "south", "east", "west"]
                    .iter()
                    .position(|it| it == word)
            };
            if key == "shape" && words.iter().all(|word| rank(word).is_some()) {
                words.sort_by_key(rank);
            }
            Some(words.join("_"))
        }
        _ => None,
    }
}
