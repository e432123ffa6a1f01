//! A game's folder on disk, or what an export holds of it. Nothing outside it is ever read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{File, Kind, Pack, Problem};

pub const SETTINGS: &str = "retake.toml";
const LARGEST_FILE: u64 = 64 << 20;
pub const MOST_LISTED: usize = 200_000;

/// Where a game keeps its parts. Every name is relative to its folder, with `/` between the parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    Folder,
    /// One script, whose folder serves as both `scripts/` and `assets/`.
    Script(String),
}

impl Layout {
    pub fn scripts(&self) -> &'static str {
        if *self == Layout::Folder { "scripts/" } else { "" }
    }

    pub fn assets(&self) -> &'static str {
        if *self == Layout::Folder { "assets/" } else { "" }
    }
}

/// `name`, which is relative to the folder `from`, as a name in the game's folder.
pub fn resolve(from: &str, name: &str) -> Result<String, Problem> {
    let outside = || {
        Problem::new(format!("\"{name}\" is outside the game's folder"))
            .advise("copy the file into the game's folder, and name it relative to that.")
    };
    if name.starts_with(['/', '\\']) || name.get(1..2) == Some(":") {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in from.split('/').chain(name.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            part => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// The folder that holds the file `name`.
pub fn parent(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub root: PathBuf,
    pub layout: Layout,
    /// A hash of each file as it was last read, to tell a save that changed nothing.
    digests: Rc<RefCell<BTreeMap<String, u64>>>,
    /// With one, the disk is never looked at.
    pub(super) pack: Option<Rc<Pack>>,
}

impl Folder {
    /// Opens a game's folder, or its one script.
    pub fn open(path: &Path) -> Result<Folder, Problem> {
        let no_game = |why: String| {
            Problem::new(format!("there is no game at \"{}\": {why}", path.display())).advise(
                "name a folder that has scripts/main.lua, or a .lua file. `retake new DIR` makes a game.",
            )
        };
        let real = path.canonicalize().map_err(|error| no_game(error.to_string()))?;
        if real.is_dir() {
            return Ok(Folder { root: real, layout: Layout::Folder, digests: Rc::default(), pack: None });
        }
        match (real.parent(), real.file_name().and_then(|name| name.to_str())) {
            (Some(root), Some(name)) if Kind::of(name) == Some(Kind::Script) => Ok(Folder {
                root: root.to_owned(),
                layout: Layout::Script(name.to_owned()),
                digests: Rc::default(),
                pack: None,
            }),
            _ => Err(no_game("it is not a .lua file".to_owned())),
        }
    }

    pub fn packed(pack: Pack) -> Folder {
        Folder {
            root: PathBuf::new(),
            layout: pack.layout().clone(),
            digests: Rc::default(),
            pack: Some(Rc::new(pack)),
        }
    }

    pub fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        if let Some(pack) = &self.pack {
            return pack.bytes(name);
        }
        let path = self.locate(name).canonicalize()?;
        if !path.starts_with(&self.root) {
            return Err(io::Error::other("it is a link that leads outside the game's folder"));
        }
        let about = path.metadata()?;
        if !about.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        if about.len() > LARGEST_FILE {
            return Err(io::Error::other(format!(
                "it is larger than the limit of {} MB",
                LARGEST_FILE >> 20
            )));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn digest(&self, name: &str) -> Option<u64> {
        self.digests.borrow().get(name).copied()
    }

    pub fn read(&self, name: &str) -> File {
        match self.bytes(name) {
            Ok(bytes) => {
                self.digests.borrow_mut().insert(name.to_owned(), xxhash_rust::xxh3::xxh3_64(&bytes));
                File::of(name, bytes)
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                File::Missing
            }
            Err(error) => File::Broken(format!("cannot read it: {error}")),
        }
    }

    /// The name of a path inside the folder, unless it is hidden, as editors' own files are.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str());
        let parts: Vec<&str> = parts.collect::<Option<_>>()?;
        (!parts.iter().any(|part| part.starts_with('.'))).then(|| parts.join("/"))
    }

    /// The names of the files below `folder`, sorted. It follows links to folders that are inside the game's.
    pub fn list(&self, folder: &str) -> Vec<String> {
        if let Some(pack) = &self.pack {
            return pack.names().filter(|name| Path::new(name).starts_with(folder)).cloned().collect();
        }
        // A lone script may lie in a folder of anything.
        let depth = if self.layout == Layout::Folder { 32 } else { 3 };
        let walk =
            WalkDir::new(self.root.join(folder)).follow_links(true).max_depth(depth).sort_by_file_name();
        let leads_outside = |entry: &walkdir::DirEntry| {
            entry.path_is_symlink()
                && entry.file_type().is_dir()
                && !entry.path().canonicalize().is_ok_and(|real| real.starts_with(&self.root))
        };
        let is_shown =
            |entry: &walkdir::DirEntry| self.name_of(entry.path()).is_some() && !leads_outside(entry);
        let shown = walk.into_iter().filter_entry(is_shown).take(MOST_LISTED).flatten();
        shown
            .filter(|entry| !entry.file_type().is_dir())
            .filter_map(|entry| self.name_of(entry.path()))
            .collect()
    }
}
