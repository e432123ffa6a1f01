//! Replacing a file atomically, so that a reader, or a crash, sees either the whole old file or the whole new
//! file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

const TEMP_PREFIX: &str = ".retake-draft-";
/// The delays between retries of an operation that Windows has refused.
const RETRY_MILLISECONDS: [u64; 8] = [1, 5, 10, 25, 50, 100, 300, 500];

/// An empty temporary file that can be renamed to `path`.
/// The file is removed on drop unless it has been renamed.
pub fn temp_file_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(TEMP_PREFIX).make_in(folder, |path| File::create_new(path))
}

pub fn is_temp_file(file_name: &str) -> bool {
    file_name.starts_with(TEMP_PREFIX)
}

/// Windows refuses to rename or remove a file while a virus scanner, an indexer or a backup has it open.
fn is_transient(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ResourceBusy)
        || (cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION))
}

/// Retries for about a second while the system reports that the file is in use.
pub(super) fn with_retries(mut operation: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for milliseconds in RETRY_MILLISECONDS {
        match operation() {
            Err(error) if is_transient(&error) => std::thread::sleep(Duration::from_millis(milliseconds)),
            outcome => return outcome,
        }
    }
    operation()
}

fn replace(path: &Path, temp_file: NamedTempFile) -> io::Result<File> {
    let (file, mut name) = temp_file.into_parts();
    with_retries(|| std::fs::rename(&name, path))?;
    name.disable_cleanup(true);
    Ok(file)
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut temp_file = temp_file_beside(path)?;
    temp_file.write_all(bytes)?;
    replace(path, temp_file)
}

/// Syncs the new file to disk before it replaces the old file, so that one of the two survives a power cut
/// too.
pub(super) fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temp_file = temp_file_beside(path)?;
    temp_file.write_all(bytes)?;
    temp_file.as_file().sync_all()?;
    replace(path, temp_file).map(drop)
}

#[cfg(test)]
#[test]
fn only_a_transient_error_is_retried() {
    let tries_until = |kind: io::ErrorKind| {
        let mut tries = 0;
        let outcome = with_retries(|| {
            tries += 1;
            if tries <= 3 { Err(kind.into()) } else { Ok(()) }
        });
        (outcome.is_ok(), tries)
    };
    assert_eq!(tries_until(io::ErrorKind::PermissionDenied), (true, 4));
    assert_eq!(tries_until(io::ErrorKind::StorageFull), (false, 1));
}
