//! Who is in a world, and where.

use std::fmt;

use serde::{Deserialize, Serialize};
use voxweir_voxel::COORDINATE_LIMIT;

use crate::sync::Arc;

const STEPS_A_BLOCK: f64 = 64.0;
const STEPS_A_DEGREE: f64 = 64.0;

/// Names a client for as long as a server runs, through its reconnections. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub(crate) u32);

impl PlayerId {
    /// The number. On the server it is the [tag](voxweir_world::EditOptions::tag) of the player's edits.
    pub fn get(self) -> u64 {
        self.0.into()
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A client that is connected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Player {
    /// What it calls itself: up to 32 characters, none of which is a control or changes the direction of text.
    pub name: Arc<str>,
    /// Where it says that it is. A script has none.
    pub pose: Option<Pose>,
}

/// A place and a direction, to a 64th of a block and of a degree. It is always finite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pose {
    position: [i64; 3],
    yaw: u16,
    pitch: i16,
}

impl Pose {
    /// The angles are in degrees.
    pub fn new(position: [f64; 3], yaw: f64, pitch: f64) -> Self {
        Self {
            position: position.map(|blocks| (blocks * STEPS_A_BLOCK).round() as i64),
            yaw: (yaw.rem_euclid(360.0) * STEPS_A_DEGREE).round() as u16,
            pitch: (pitch * STEPS_A_DEGREE).round() as i16,
        }
    }

    /// In blocks, within the coordinate limit.
    pub fn position(self) -> [f64; 3] {
        let limit = f64::from(COORDINATE_LIMIT);
        (self.position).map(|steps| (steps as f64 / STEPS_A_BLOCK).clamp(-limit, limit))
    }

    /// In degrees, from 0 up to 360.
    pub fn yaw(self) -> f64 {
        f64::from(self.yaw) / STEPS_A_DEGREE % 360.0
    }

    /// In degrees, from -90 to 90.
    pub fn pitch(self) -> f64 {
        (f64::from(self.pitch) / STEPS_A_DEGREE).clamp(-90.0, 90.0)
    }
}

pub(crate) fn as_name(text: &str) -> Arc<str> {
    as_plain_text(text, 32).into()
}

/// The start of a stranger's text, made safe for a terminal, a log or a title.
pub(crate) fn as_plain_text(text: &str, most_characters: usize) -> String {
    let is_unsafe = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let letters = text.chars().take(most_characters);
    letters
        .map(|it| {
            if is_unsafe(it) {
                char::REPLACEMENT_CHARACTER
            } else {
                it
            }
        })
        .collect()
}
