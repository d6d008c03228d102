//! What can be wrong with a pack, or with one of its files.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use voxweir_materials::PictureError;

/// A pack that cannot be opened, or a file in one that cannot be used. It displays as one line that
/// names the pack, the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackError {
    place: Place,
    problem: Problem,
}

/// What was wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Reading failed.
    #[error("{1}")]
    Unreadable(io::ErrorKind, String),
    /// The file is not a zip archive, or is a damaged one.
    #[error("it is not a sound zip archive ({0})")]
    Archive(String),
    /// There is no `assets` folder at the top, or in one folder there.
    #[error(
        "it has no `assets` folder, so it is neither a resource pack nor the game's client jar"
    )]
    NotAPack,
    /// It is a pack for Bedrock Edition.
    #[error("it is a pack for Bedrock Edition, and only Java Edition's can be read")]
    Bedrock,
    /// It holds several packs, of which these are two.
    #[error("it holds several packs, such as `{0}` and `{1}`; unpack it and choose one")]
    SeveralPacks(String, String),
    /// An entry, a link or a name in a file leads out of the pack.
    #[error("the path `{0}` leads out of the pack")]
    Escapes(String),
    /// It passes one of the [limits](crate::limits).
    #[error("it passes the limit of {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most that there may be.
        limit: usize,
    },
    /// It is not JSON.
    #[error("it is not valid JSON: {0}")]
    Json(String),
    /// It is JSON, but a value is missing or wrong.
    #[error("{0}")]
    Content(String),
    /// A picture cannot be decoded.
    #[error(transparent)]
    Picture(#[from] PictureError),
    /// The model of this name is its own ancestor.
    #[error("the model `{0}` is its own ancestor")]
    ModelLoop(String),
    /// The texture reference of this name leads back to itself.
    #[error("the texture reference `#{0}` leads back to itself")]
    TextureLoop(String),
}

impl Problem {
    pub(crate) fn unless_within(
        count: usize,
        limit: usize,
        what: &'static str,
    ) -> Result<(), Self> {
        match count <= limit {
            true => Ok(()),
            false => Err(Self::TooLarge { what, limit }),
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.kind(), error.to_string())
    }
}

impl PackError {
    /// The pack's folder or archive.
    pub fn pack(&self) -> &Path {
        &self.place.pack
    }

    /// The file within the pack, unless the whole pack is at fault.
    pub fn file(&self) -> Option<&str> {
        self.place.file.as_deref()
    }

    /// What was wrong.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }
}

impl fmt::Display for PackError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pack, problem) = (self.pack().display(), &self.problem);
        let line = match self.file() {
            Some(file) => format!("{pack}: {file}: {problem}"),
            None => format!("{pack}: {problem}"),
        };
        // Names come from strangers' files, and go to a terminal.
        formatter.write_str(&line.replace(char::is_control, "\u{fffd}"))
    }
}

impl std::error::Error for PackError {}

/// A pack, or a file in one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) pack: PathBuf,
    pub(crate) file: Option<String>,
}

impl Place {
    pub(crate) fn has(&self, problem: Problem) -> PackError {
        let place = self.clone();
        PackError { place, problem }
    }
}

/// As much of a text from a file as a message should quote.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(120).collect()
}
