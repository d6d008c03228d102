//! One pack: where its files are, and which of its folders count.

mod archive;
mod folder;
mod formats;
mod shared_file;

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::archive::Archive;
use self::folder::Folder;
use self::formats::Formats;
use self::shared_file::SharedFile;
use crate::error::{Place, excerpt};
use crate::json::{self, Object};
use crate::limits::MAX_JSON_BYTES;
use crate::{PackError, Problem};

/// A resource pack, a mod's jar or the game's, for a stack of [`Packs`](crate::Packs). It is only ever read.
#[derive(Clone)]
pub struct Pack {
    pub(crate) path: PathBuf,
    store: Arc<Store>,
    /// The folder that holds `assets`, with a slash at its end, or nothing for the top.
    root: String,
    formats: Formats,
    /// The format that the game reads, if this is its jar.
    pub(crate) game_format: Option<u32>,
    pub(crate) problem: Option<PackError>,
}

enum Store {
    Folder(Folder),
    Archive(Archive),
}

impl Pack {
    /// Opens a folder, its `pack.mcmeta`, or a zip archive of any name. The pack may lie one folder deep.
    ///
    /// # Errors
    /// If it cannot be read, is not one Java Edition pack, passes a [limit](crate::limits), or has an
    /// entry that leads out of it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PackError> {
        let mut path = path.as_ref().to_owned();
        if path.ends_with("pack.mcmeta") && path.is_file() {
            path.set_file_name(".");
        }
        let open = || {
            let kind = path.metadata()?;
            if kind.is_dir() {
                return Ok(Store::Folder(Folder::open(&path)?));
            }
            folder::check_is_file(&kind)?;
            Archive::open(SharedFile::on_disk(File::open(&path)?)?).map(Store::Archive)
        };
        Self::new(open(), path)
    }

    /// Opens a zip archive that is in memory. The name stands for it in errors.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_zip(name: &str, bytes: impl Into<Arc<[u8]>>) -> Result<Self, PackError> {
        let archive = Archive::open(SharedFile::in_memory(bytes.into()));
        Self::new(archive.map(Store::Archive), name.into())
    }

    fn new(store: Result<Store, Problem>, path: PathBuf) -> Result<Self, PackError> {
        let pack = path.clone();
        let refuse = |problem| Place { pack, file: None }.has(problem);
        let found = store.and_then(|store| Ok((store.root()?, store)));
        let (root, store) = found.map_err(refuse)?;
        let mut pack = Self {
            path,
            store: Arc::new(store),
            root,
            formats: Formats::default(),
            game_format: None,
            problem: None,
        };
        match (pack.json("pack.mcmeta")).and_then(|file| Formats::parse(&file)) {
            Ok(formats) => pack.formats = formats,
            Err(problem) => pack.problem = Some(pack.place("pack.mcmeta").has(problem)),
        }
        // A pack may have a file of this name for purposes of its own.
        let version = pack.json("version.json").ok();
        pack.game_format = version.and_then(|file| formats::of_the_game(&file));
        Ok(pack)
    }

    /// A missing file is an empty one.
    fn json(&self, file: &str) -> Result<Object, Problem> {
        let bytes = self.read(file, MAX_JSON_BYTES)?;
        bytes.map_or_else(|| Ok(Object::new()), |bytes| json::parse(&bytes))
    }

    /// The folders that hold `assets` in a game of this format, the winning one first.
    pub(crate) fn folders(&self, format: Option<u32>) -> impl Iterator<Item = &str> {
        self.formats.overlays_for(format).rev().chain([""])
    }

    pub(crate) fn read(&self, file: &str, limit: usize) -> Result<Option<Vec<u8>>, Problem> {
        let file = format!("{}{file}", self.root);
        match &*self.store {
            Store::Folder(folder) => folder.read(&file, limit),
            Store::Archive(archive) => archive.read(&file, limit),
        }
    }

    pub(crate) fn place(&self, file: &str) -> Place {
        Place {
            pack: self.path.clone(),
            file: Some(format!("{}{file}", self.root)),
        }
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Pack").field(&self.path).finish()
    }
}

impl Store {
    fn root(&self) -> Result<String, Problem> {
        let (mut roots, mut is_bedrock) = (BTreeSet::new(), false);
        let mut note = |path: &str| {
            let first_folder = path.find('/').map_or(0, |slash| slash + 1);
            for (root, within) in [path.split_at(0), path.split_at(first_folder)] {
                is_bedrock |= within == "manifest.json";
                let is_pack = within.starts_with("assets/") || within == "pack.mcmeta";
                if is_pack && !root.eq_ignore_ascii_case("__macosx/") {
                    roots.insert(root.to_owned());
                }
            }
        };
        match self {
            Self::Folder(folder) => folder.landmarks()?.iter().for_each(|path| note(path)),
            Self::Archive(archive) => archive.names().for_each(note),
        }
        let mut roots = roots.into_iter();
        match (roots.next(), roots.next()) {
            (Some(first), Some(second)) if !first.is_empty() => {
                Err(Problem::SeveralPacks(excerpt(&first), excerpt(&second)))
            }
            (Some(root), _) => Ok(root),
            (None, _) if is_bedrock => Err(Problem::Bedrock),
            (None, _) => Err(Problem::NotAPack),
        }
    }
}

/// The size that a file claims only refuses it early, since an archive may lie.
fn read_within(file: impl Read, claimed: u64, limit: usize) -> Result<Vec<u8>, Problem> {
    let check = |size| Problem::unless_within(size, limit, "bytes in such a file");
    let claimed = usize::try_from(claimed).unwrap_or(usize::MAX);
    check(claimed)?;
    let mut bytes = Vec::with_capacity(claimed);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    check(bytes.len()).map(|()| bytes)
}
