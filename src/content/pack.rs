//! A game's files at the end of an executable.
//!
//! After the program come the files' bytes, then an index in `postcard`'s format, and then a trailer:
//! the index's length and its XXH3, each as a little-endian `u64`, and `MAGIC`.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use super::{Folder, Layout};

const MAGIC: [u8; 8] = *b"RETAKEXP";
const TRAILER: u64 = 24;

#[derive(Debug, Serialize, Deserialize)]
struct Index {
    id: String,
    layout: Layout,
    /// Each file's distance back from the index, its length and its XXH3. Accents in names are composed.
    files: BTreeMap<String, [u64; 3]>,
}

#[derive(Debug)]
pub struct Pack {
    program: std::fs::File,
    index: Index,
    index_at: u64,
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "this copy of the game is damaged")
}

/// The bytes that begin so far before a place in a file.
fn read_before(mut file: &std::fs::File, place: u64, back: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(place.checked_sub(back).ok_or_else(damaged)?))?;
    file.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

impl Pack {
    /// The game in a program, if it holds one.
    pub fn open(path: &Path) -> io::Result<Option<Pack>> {
        let program = std::fs::File::open(path)?;
        let end = program.metadata()?.len();
        let trailer = read_before(&program, end, TRAILER.min(end), TRAILER)?;
        let (&[length, hash, MAGIC], _) = trailer.as_chunks::<8>() else { return Ok(None) };
        let [length, hash] = [length, hash].map(u64::from_le_bytes);
        let index = read_before(&program, end - TRAILER, length, length)?;
        let index =
            postcard::from_bytes(&index).ok().filter(|_| xxh3_64(&index) == hash).ok_or_else(damaged)?;
        Ok(Some(Pack { program, index, index_at: end - TRAILER - length }))
    }

    /// Writes all that follows the program. An error that is about one of the files names it.
    pub fn write(out: &mut impl Write, id: &str, folder: &Folder, names: &[String]) -> io::Result<()> {
        let (mut files, mut written) = (BTreeMap::new(), 0);
        for name in names {
            let bytes = folder.bytes(name).map_err(|error| io::Error::other(format!("{name}: {error}")))?;
            out.write_all(&bytes)?;
            files.insert(name.nfc().collect(), [written, bytes.len() as u64, xxh3_64(&bytes)]);
            written += bytes.len() as u64;
        }
        files.values_mut().for_each(|[place, ..]| *place = written - *place);
        let index = Index { id: id.to_owned(), layout: folder.layout.clone(), files };
        let index = postcard::to_stdvec(&index).expect("it is plain data");
        out.write_all(&index)?;
        out.write_all(
            [(index.len() as u64).to_le_bytes(), xxh3_64(&index).to_le_bytes(), MAGIC].as_flattened(),
        )
    }

    /// What its folder in the user's data folder is called.
    pub fn id(&self) -> &str {
        &self.index.id
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.index.layout
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.index.files.keys()
    }

    pub(super) fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        let [back, length, hash] =
            *self.index.files.get(&name.nfc().collect::<String>()).ok_or(io::ErrorKind::NotFound)?;
        let bytes = read_before(&self.program, self.index_at, back, length)?;
        if xxh3_64(&bytes) == hash { Ok(bytes) } else { Err(damaged()) }
    }
}
