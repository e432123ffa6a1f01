//! `retake new`, and writing out any game that is built into the binary.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use super::{Failure, file_problem};
use crate::content::{Problem, SETTINGS};
use crate::system::terminal;

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");
static TYPES: Dir = include_dir!("$CARGO_MANIFEST_DIR/types");

/// Files with their paths in a game's folder.
pub type Bundle<'a> = Vec<(PathBuf, &'a [u8])>;

pub fn files_of(folder: &'static Dir, under: &str) -> Bundle<'static> {
    let each = folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(inner) => files_of(inner, under),
        DirEntry::File(file) => vec![(Path::new(under).join(file.path()), file.contents())],
    });
    each.collect()
}

/// The type stubs and the hidden files.
/// The template stores the hidden files without their dots, so that Cargo packages them.
pub fn editor_support() -> Bundle<'static> {
    let hidden = ["luarc.json", "gitignore"]
        .into_iter()
        .filter_map(|name| Some((format!(".{name}").into(), TEMPLATE.get_file(name)?.contents())));
    hidden.chain(files_of(&TYPES, "types")).collect()
}

/// Writes all the files, or none of them if any already exists.
pub fn write(folder: &Path, files: &Bundle) -> Result<(), Problem> {
    if let Some(existing) =
        files.iter().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Problem::in_file(
            &existing.display().to_string(),
            "this file is there already, so nothing was written",
        )
        .advise("name a new folder."));
    }
    files.iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.and_then(|()| std::fs::File::create_new(&path)?.write_all(bytes))
            .map_err(|error| file_problem(&path, "write it", error))
    })
}

/// A unique id for a game of this name.
pub fn unique_id(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let readable: String = words.flat_map(|word| word.chars().chain(['-'])).take(40).collect();
    format!("{}{:012x}", readable.to_lowercase(), RandomState::new().hash_one(()) >> 16)
}

#[derive(clap::Args)]
pub struct New {
    /// The folder to write the game into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut files = files_of(&TEMPLATE, "");
        files.retain(|(name, _)| !["luarc.json", "gitignore"].iter().any(|hidden| name == Path::new(hidden)));
        let id = unique_id(&self.folder.file_name().unwrap_or_default().to_string_lossy());
        let settings = TEMPLATE.get_file(SETTINGS).and_then(|file| file.contents_utf8()).unwrap_or_default();
        let settings = settings.replace("my-game", &id);
        files.retain(|(name, _)| name != Path::new(SETTINGS));
        files.push((SETTINGS.into(), settings.as_bytes()));
        write(&self.folder, &[files, editor_support()].concat())?;
        terminal::note(&format!(
            "Made a game in {0}. Play it, and edit scripts/main.lua while it runs:\n\n  retake run {0:?}",
            self.folder.display()
        ));
        Ok(())
    }
}
