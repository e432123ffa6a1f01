//! The names of a game's files, and where their bytes come from. No name leads outside the game's folder.

use std::io;

use serde::{Deserialize, Serialize};

use super::{File, Problem};

pub const SETTINGS: &str = "retake.toml";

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

/// Where a game's files come from: its folder, or what an export holds.
pub trait Source {
    fn layout(&self) -> &Layout;

    fn bytes(&self, name: &str) -> io::Result<Vec<u8>>;

    /// The names of the files below `folder`, sorted.
    fn list(&self, folder: &str) -> Vec<String>;

    fn read(&self, name: &str) -> File {
        File::from_read(name, self.bytes(name))
    }

    /// Help for a file that is missing, if there is one of nearly that name.
    fn near_miss(&self, _name: &str) -> Option<String> {
        None
    }
}

impl File {
    /// What an attempt to read a file's bytes has found.
    pub fn from_read(name: &str, bytes: io::Result<Vec<u8>>) -> File {
        match bytes {
            Ok(bytes) => File::of(name, bytes),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                File::Missing
            }
            Err(error) => File::Broken(format!("cannot read it: {error}")),
        }
    }
}
