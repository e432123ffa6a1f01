//! A game's folder on disk. Nothing outside it is ever read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::spelling;
use crate::content::{BaseFiles, File, FileKind, Files, Layout, Problem, Source};

const MAX_FILE_BYTES: u64 = 64 << 20;
pub const MAX_LISTED: usize = 200_000;

#[derive(Clone, Debug)]
pub struct Folder {
    pub root: PathBuf,
    pub layout: Layout,
    /// A hash of each file as it was last read, to detect a write that changed nothing.
    digests: Rc<RefCell<BTreeMap<String, u64>>>,
}

impl Folder {
    /// Opens a game's folder, or a game that is a single script.
    pub fn open(path: &Path) -> Result<Folder, Problem> {
        let no_game = |why: String| {
            Problem::new(format!("there is no game at \"{}\": {why}", path.display())).advise(
                "name a folder that has scripts/main.lua, or a .lua file. `retake new DIR` makes a game.",
            )
        };
        let real = path.canonicalize().map_err(|error| no_game(error.to_string()))?;
        if real.is_dir() {
            return Ok(Folder { root: real, layout: Layout::Folder, digests: Rc::default() });
        }
        match (real.parent(), real.file_name().and_then(|name| name.to_str())) {
            (Some(root), Some(name)) if FileKind::of(name) == Some(FileKind::Script) => Ok(Folder {
                root: root.to_owned(),
                layout: Layout::Script(name.to_owned()),
                digests: Rc::default(),
            }),
            _ => Err(no_game("it is not a .lua file".to_owned())),
        }
    }

    /// The game's files, with no edits applied.
    pub fn files(&self) -> Files {
        Files::new(BaseFiles::of(Rc::new(self.clone())))
    }

    /// Where a file is on disk.
    pub fn locate(&self, name: &str) -> PathBuf {
        spelling::locate(&self.root, name)
    }

    pub fn digest(&self, name: &str) -> Option<u64> {
        self.digests.borrow().get(name).copied()
    }

    /// The game's name for a path inside the folder.
    /// Hidden files, such as an editor's temporary files, have no name.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str());
        let parts: Vec<&str> = parts.collect::<Option<_>>()?;
        (!parts.iter().any(|part| part.starts_with('.'))).then(|| parts.join("/"))
    }
}

impl Source for Folder {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        let path = self.locate(name).canonicalize()?;
        if !path.starts_with(&self.root) {
            return Err(io::Error::other("it is a link that leads outside the game's folder"));
        }
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!(
                "it is larger than the limit of {} MB",
                MAX_FILE_BYTES >> 20
            )));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn read(&self, name: &str) -> File {
        let bytes = self.bytes(name);
        if let Ok(bytes) = &bytes {
            self.digests.borrow_mut().insert(name.to_owned(), xxhash_rust::xxh3::xxh3_64(bytes));
        }
        File::from_read(name, bytes)
    }

    fn near_miss(&self, name: &str) -> Option<String> {
        spelling::near_miss(&self.root, name)
    }

    /// Follows links to folders that are inside the game's folder.
    fn list(&self, folder: &str) -> Vec<String> {
        // A single script may be in a folder full of unrelated files.
        let depth = if self.layout == Layout::Folder { 32 } else { 3 };
        let walk =
            WalkDir::new(self.root.join(folder)).follow_links(true).max_depth(depth).sort_by_file_name();
        let leads_outside = |entry: &walkdir::DirEntry| {
            entry.path_is_symlink()
                && entry.file_type().is_dir()
                && !entry.path().canonicalize().is_ok_and(|real| real.starts_with(&self.root))
        };
        let is_listed =
            |entry: &walkdir::DirEntry| self.name_of(entry.path()).is_some() && !leads_outside(entry);
        let listed = walk.into_iter().filter_entry(is_listed).take(MAX_LISTED).flatten();
        listed
            .filter(|entry| !entry.file_type().is_dir())
            .filter_map(|entry| self.name_of(entry.path()))
            .collect()
    }
}
