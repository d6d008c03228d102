//! The names of dimensions.

use std::fmt;
use std::str::FromStr;

/// One of a world's dimensions. It parses from `overworld`, `nether`, `end` or `NAMESPACE:NAME`.
///
/// ```
/// use voxweir_anvil::Dimension;
///
/// assert_eq!("minecraft:the_nether".parse(), Ok(Dimension::Nether));
/// assert_eq!("Aether:Sky".parse(), Ok(Dimension::Custom("aether:sky".into())));
/// assert!("sky".parse::<Dimension>().is_err());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dimension {
    /// `minecraft:overworld`.
    #[default]
    Overworld,
    /// `minecraft:the_nether`.
    Nether,
    /// `minecraft:the_end`.
    End,
    /// A data pack's or a mod's, as `namespace:name`. An old mod's folder `DIM7` is `legacy:dim7`.
    Custom(String),
}

/// Some text does not name a [`Dimension`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no dimension; give overworld, nether, end or NAMESPACE:NAME")]
pub struct ParseDimensionError(String);

impl FromStr for Dimension {
    type Err = ParseDimensionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_ascii_lowercase();
        let is_word = |word: &str| {
            let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
            !matches!(word, "" | "." | "..") && word.chars().all(is_allowed)
        };
        match name.strip_prefix("minecraft:").unwrap_or(&name) {
            "overworld" => Ok(Self::Overworld),
            "nether" | "the_nether" => Ok(Self::Nether),
            "end" | "the_end" => Ok(Self::End),
            _ => match name.split_once(':') {
                Some((space, path)) if is_word(space) && path.split('/').all(is_word) => {
                    Ok(Self::Custom(name))
                }
                _ => Err(ParseDimensionError(text.into())),
            },
        }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Overworld => "overworld",
            Self::Nether => "nether",
            Self::End => "end",
            Self::Custom(name) => name,
        })
    }
}
