//! Why a set was not loaded.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::MaterialError;

/// Why a description was not loaded. It displays as one sentence that names the file and the line.
#[derive(Debug)]
pub struct LoadError {
    pub(super) path: PathBuf,
    pub(super) line: Option<usize>,
    pub(super) problem: LoadProblem,
}

/// What was wrong with a description, or with a picture that it names.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadProblem {
    /// The description cannot be read.
    #[error("{0}")]
    Unreadable(io::Error),
    /// The description is not TOML, is too long, or has a wrong key or value.
    #[error("{0}")]
    Description(String),
    /// A picture cannot be read, is not a sound PNG, or has a size that no texture can have.
    #[error("cannot use {}: {reason}", path.display())]
    Picture {
        /// The picture's file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The set passes a limit.
    #[error("{0}")]
    Limit(MaterialError),
}

impl LoadError {
    /// The description's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line at fault, counted from 1, unless it is the whole file.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What was wrong.
    pub fn problem(&self) -> &LoadProblem {
        &self.problem
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, problem) = (self.path.display(), &self.problem);
        match self.line {
            Some(line) => write!(formatter, "{path}, line {line}: {problem}"),
            None => write!(formatter, "{path}: {problem}"),
        }
    }
}

impl std::error::Error for LoadError {}

/// A problem, and the byte of the description at which it lies.
pub(super) struct Fault(pub(super) usize, pub(super) LoadProblem);

impl Fault {
    pub(super) fn new<T>(at: &toml::Spanned<T>, message: impl Into<String>) -> Self {
        Self(at.span().start, LoadProblem::Description(message.into()))
    }
}
