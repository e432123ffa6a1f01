//! The names of a game's files, and where their bytes come from. No name leads outside the game's folder.

use std::io;

use serde::{Deserialize, Serialize};

use super::{File, Problem};

pub const SETTINGS: &str = "retake.toml";
/// Stands for the Tiled project in a folder, whatever its name. So a take records that a folder had none.
pub const TILED_PROJECT: &str = "*.tiled-project";

/// How a game's files are arranged. Every name is relative to the game's folder, and uses `/` as its
/// separator.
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

/// Resolves `name`, which is relative to the folder `from`, to a name relative to the game's folder.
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

/// Returns the folder that contains the file `name`.
pub fn parent(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Where a game's files come from: its folder, or the files packed in an export.
pub trait Source {
    fn layout(&self) -> &Layout;

    fn bytes(&self, name: &str) -> io::Result<Vec<u8>>;

    /// Returns the names of the files below `folder`, sorted.
    fn list(&self, folder: &str) -> Vec<String>;

    fn read(&self, name: &str) -> File {
        File::from_read(name, self.bytes(name))
    }

    /// Returns help for a missing file, if there is a file with nearly that name.
    fn near_miss(&self, _name: &str) -> Option<String> {
        None
    }
}

impl File {
    /// Converts the result of reading a file's bytes.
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
