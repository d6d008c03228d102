//! The names by which a pack's files refer to each other.

use std::fmt;
use std::rc::Rc;

use crate::Problem;
use crate::error::excerpt;

pub(crate) const GAME: &str = "minecraft";
const MAX_BYTES: usize = 240;

/// A namespace and a path, such as `minecraft:block/stone`. It cannot lead out of a pack.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    namespace: Rc<str>,
    path: Rc<str>,
}

impl Id {
    /// A name with no namespace is the game's.
    pub(crate) fn parse(text: &str) -> Result<Self, Problem> {
        Problem::unless_within(text.len(), MAX_BYTES, "bytes in a name")?;
        let name = text.trim().to_ascii_lowercase().replace('\\', "/");
        let (namespace, path) = match name.split_once(':') {
            Some(("", path)) => (GAME, path),
            Some(both) => both,
            None => (GAME, name.as_str()),
        };
        if escapes(namespace) || escapes(path) {
            return Err(Problem::Escapes(excerpt(text)));
        }
        if path.is_empty() || namespace.contains('/') || name.contains(char::is_control) {
            return Err(Problem::Content(format!("`{text}` is not a file's name")));
        }
        let (namespace, path) = (namespace.into(), path.into());
        Ok(Self { namespace, path })
    }

    pub(crate) fn is_the_game_s(&self) -> bool {
        &*self.namespace == GAME
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    /// Another path in the same namespace.
    pub(crate) fn sibling(&self, path: &str) -> Option<Self> {
        Self::parse(&format!("{}:{path}", self.namespace)).ok()
    }

    pub(crate) fn file(&self, folder: &str, extension: &str) -> String {
        let Self { namespace, path } = self;
        format!("assets/{namespace}/{folder}/{path}.{extension}")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.namespace, self.path)
    }
}

/// Whether a path with forward slashes could leave the folder that it is joined to, on any system.
pub(crate) fn escapes(path: &str) -> bool {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    path.starts_with('/') || has_drive || path.split('/').any(|part| part == "..")
}
