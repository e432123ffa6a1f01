//! A folder on disk as the storage for saved games.

use std::any::Any;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use super::is_temp_file;
use super::writing::{with_retries, write_atomically, write_durably};
use crate::saves::Storage;

pub struct SaveFolder(pub PathBuf);

impl SaveFolder {
    /// Windows cannot lock a folder, so a lock file is used there.
    fn open_lock(&self) -> io::Result<File> {
        if cfg!(windows) { File::create(self.0.join(".lock")) } else { File::open(&self.0) }
    }

    fn try_lock(&self) -> io::Result<File> {
        let file = self.open_lock()?;
        with_retries(|| match file.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => Err(io::ErrorKind::ResourceBusy.into()),
            outcome => Ok(outcome?),
        })?;
        Ok(file)
    }

    /// The first release with saved games named its temporary files `.tmp*`, as other programs do, so the
    /// contents are checked too.
    fn is_old_temp_file(&self, name: &str) -> bool {
        let is_start_of_a_slot = |bytes: Vec<u8>| {
            let text: Vec<u8> = bytes.into_iter().filter(|byte| !byte.is_ascii_whitespace()).collect();
            !text.is_empty() && text.iter().zip(br#"{"version":1,"scene""#).all(|(a, b)| a == b)
        };
        name.starts_with(".tmp") && self.read(name, 64).is_ok_and(is_start_of_a_slot)
    }
}

impl Storage for SaveFolder {
    fn names(&self) -> Vec<String> {
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn read(&self, name: &str, max_bytes: usize) -> io::Result<Vec<u8>> {
        let path = self.0.join(name);
        let mut bytes = Vec::new();
        if !path.metadata()?.is_file() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        File::open(path)?.take(max_bytes as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn write(&self, name: &str, bytes: &[u8], is_durable: bool) -> io::Result<()> {
        let path = self.0.join(name);
        if is_durable { write_durably(&path, bytes) } else { write_atomically(&path, bytes).map(drop) }
    }

    fn back_up(&self, name: &str, new_name: &str) -> io::Result<()> {
        let path = self.0.join(name);
        let new_path = self.0.join(new_name);
        std::fs::hard_link(&path, &new_path).or_else(|_| match self.read(name, usize::MAX) {
            Ok(bytes) => write_durably(&new_path, &bytes),
            Err(_) => with_retries(|| std::fs::rename(&path, &new_path)),
        })
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        with_retries(|| std::fs::remove_file(self.0.join(name)))
    }

    /// A failure to lock is ignored: a file system without locks, or a hung copy of the game, must not
    /// prevent saving.
    fn lock(&self) -> Box<dyn Any> {
        let _ = std::fs::create_dir_all(&self.0);
        Box::new(self.try_lock())
    }

    fn remove_temp_files(&self) {
        let is_left_over = |name: &String| is_temp_file(name) || self.is_old_temp_file(name);
        if self.names().iter().any(is_left_over)
            && let Ok(_lock) = self.try_lock()
        {
            for name in self.names().into_iter().filter(is_left_over) {
                let _ = self.remove(&name);
            }
        }
    }
}
