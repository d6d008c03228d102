//! Glass and emitters, and the blocks that they become.

use voxweir_voxel::{Block, Opacity};

use crate::ReadError;
use crate::cursor::{Cursor, numbers};

/// What stands in for a transparency or a strength that the file does not give.
const MIDDLING: f32 = 0.5;

const MAX_GLOW: u8 = 15;

/// What a colour index has beyond its colour. Metals and clouds are plain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Material {
    #[default]
    Plain,
    Glass {
        alpha: u8,
    },
    /// The level is that of its light's brightest colour.
    Glowing {
        level: u8,
    },
}

impl Material {
    /// Reads a `MATL` chunk after its index. Early versions of the editor call every amount `_weight`.
    pub(crate) fn parse(fields: &mut Cursor<'_>) -> Result<Self, ReadError> {
        let [kind, amounts @ ..] =
            fields.dictionary(["_type", "_weight", "_trans", "_alpha", "_emit", "_flux"])?;
        let [weight, trans, alpha, emit, flux] = amounts.map(|text| {
            let [number]: [f32; 1] = numbers(text?)?;
            number.is_finite().then_some(number)
        });
        Ok(match (kind, trans.or(alpha)) {
            (Some(b"_glass"), clearness) => Self::glass(clearness.or(weight)),
            (Some(b"_blend"), Some(clearness)) if clearness > 0.0 => Self::glass(Some(clearness)),
            (Some(b"_emit"), _) => Self::glowing(emit.or(weight), flux),
            _ => Self::Plain,
        })
    }

    /// Reads a `MATT` chunk after its index. Files had these before they had dictionaries.
    pub(crate) fn parse_early(fields: &mut Cursor<'_>) -> Result<Self, ReadError> {
        let (kind, weight) = (fields.integer()?, fields.integer()?);
        let weight = Some(f32::from_bits(weight.cast_unsigned())).filter(|it| it.is_finite());
        Ok(match kind {
            2 => Self::glass(weight),
            3 => Self::glowing(weight, None),
            _ => Self::Plain,
        })
    }

    /// The clearest glass can still be seen, since nothing here reflects or refracts.
    fn glass(clearness: Option<f32>) -> Self {
        let cover = (1.0 - clearness.unwrap_or(MIDDLING)).clamp(0.2, 0.9);
        Self::Glass {
            alpha: (255.0 * cover).round() as u8,
        }
    }

    /// The strength runs from 0 to 1, and the power from 0 to 4.
    fn glowing(strength: Option<f32>, power: Option<f32>) -> Self {
        let strength = strength.unwrap_or(MIDDLING).min(1.0);
        if strength <= 0.0 {
            return Self::Plain;
        }
        let level = 7.0 + 6.0 * strength + power.unwrap_or(0.0).clamp(0.0, 4.0);
        Self::Glowing {
            level: MAX_GLOW.min(level.round() as u8),
        }
    }

    /// The nearest that a file has to a block's look. A voxel cannot be both, so a lamp of glass is a lamp.
    pub(crate) fn of(block: &Block) -> Self {
        match (block.emission().into_iter().max(), block.opacity()) {
            (Some(level @ 1..), _) => Self::Glowing { level },
            (_, Opacity::Translucent) => Self::Glass {
                alpha: block.colour()[3],
            },
            _ => Self::Plain,
        }
    }

    /// The pairs of a `MATL` chunk that [`parse`](Self::parse) reads as this, or as the nearest that it can give.
    pub(crate) fn dictionary(self) -> Option<[(&'static str, String); 3]> {
        let (kind, amounts) = match self {
            Self::Plain => return None,
            Self::Glass { alpha } => {
                let clearness = 1.0 - f32::from(alpha) / 255.0;
                ("_glass", [("_trans", clearness), ("_alpha", clearness)])
            }
            Self::Glowing { level } => {
                let level = f32::from(level);
                let strength = ((level - 7.0) / 6.0).clamp(0.05, 1.0);
                (
                    "_emit",
                    [("_emit", strength), ("_flux", (level - 13.0).max(0.0))],
                )
            }
        };
        let [first, second] = amounts.map(|(key, amount)| (key, amount.to_string()));
        Some([("_type", kind.to_owned()), first, second])
    }

    /// The name says all that there is to the block, so two files never disagree about one.
    pub(crate) fn block(self, colour @ [r, g, b]: [u8; 3]) -> Block {
        let (plain, brightest) = (Block::of_colour(colour), u16::from(r.max(g).max(b)));
        match self {
            Self::Glass { alpha } => Block::translucent(
                &format!("{}[alpha={alpha}]", plain.name()),
                [r, g, b, alpha],
            ),
            Self::Glowing { level } if brightest > 0 => {
                let share = |it| (u16::from(it) * u16::from(level) + brightest / 2) / brightest;
                Block::opaque(&format!("{}[glow={level}]", plain.name()), colour)
                    .with_emission(colour.map(|it| share(it) as u8))
            }
            _ => plain,
        }
    }
}
