//! Replacing a file so that a reader, or a crash, sees all of the old one or all of the new.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// An empty file that can take the place of `path`, and that is removed if it does not.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut draft = draft_beside(path)?;
    draft.write_all(bytes)?;
    Ok(draft.persist(path)?)
}

/// It waits for the disk before the old file goes, so that one of the two outlasts a power cut too.
pub fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_beside(path)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}
