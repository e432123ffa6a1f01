//! Reading a take's file, and keeping the file up to date as the take grows or is rewritten.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::write_atomically;
use crate::content::Problem;
use crate::take::{Ending, FileEncoder, MAX_TAKE_BYTES, Take};

/// Reads a take, up to the end of its last complete chunk.
pub fn read_take(path: &Path) -> Result<(Take, Ending), Problem> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TAKE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Problem::in_file(&name, format!("cannot read this take: {error}")))?;
    Take::decode(&name, &bytes)
}

pub struct Recorder {
    path: PathBuf,
    /// `None` while the file has to be written from its start.
    file: Option<File>,
    encoder: FileEncoder,
    /// Whether the last saved take had unplayed input.
    /// That input is recorded in another form once it has been played.
    has_unplayed: bool,
    is_complete: bool,
}

impl Recorder {
    pub fn new(path: PathBuf) -> Recorder {
        Recorder {
            path,
            file: None,
            encoder: FileEncoder::default(),
            has_unplayed: false,
            is_complete: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file has all of the take that was last saved.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Makes the next `save` replace the file. Call this when the take's past has changed.
    pub fn start_over(&mut self) {
        self.file = None;
        self.encoder = FileEncoder::default();
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.file {
            Some(file) => file.write_all(bytes),
            // A device or a pipe is written to, not replaced.
            None if self.path.metadata().is_ok_and(|metadata| !metadata.is_file()) => {
                self.file.insert(File::create(&self.path)?).write_all(bytes)
            }
            None => write_atomically(&self.path, bytes).map(|file| self.file = Some(file)),
        }
    }

    fn commit(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        let failure = match self.write(bytes) {
            Err(error) => {
                self.start_over();
                Some(format!("cannot record the take: {error}"))
            }
            Ok(()) if self.encoder.is_full() => Some(format!(
                "the take has reached the limit of {} MB, so its end is left out",
                MAX_TAKE_BYTES >> 20
            )),
            Ok(()) => None,
        };
        self.is_complete = failure.is_none();
        failure.map_or(Ok(()), |why| Err(Problem::in_file(&self.path.display().to_string(), why)))
    }

    /// Writes what is new in the take. After a failure, the next call tries the whole file again.
    pub fn save(&mut self, take: &Take) -> Result<(), Problem> {
        if std::mem::replace(&mut self.has_unplayed, take.has_unplayed()) {
            self.start_over();
        }
        let bytes = self.encoder.new_bytes(take);
        self.commit(&bytes)
    }

    /// Marks the file as complete, unless the last `save` failed.
    pub fn end(&mut self) -> Result<(), Problem> {
        if self.file.is_none() {
            return Ok(());
        }
        let bytes = self.encoder.end();
        self.commit(&bytes)
    }
}
