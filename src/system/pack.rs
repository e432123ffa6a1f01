//! A game's files, appended to an executable.
//!
//! After the program come the files' bytes, then an index in `postcard`'s format, and then a trailer: the
//! index's length and its XXH3, each as a little-endian `u64`, and `MAGIC`.
//! Signing a program appends more bytes after the trailer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Folder;
use crate::content::{Layout, Source};

const MAGIC: [u8; 8] = *b"RETAKEXP";
const TRAILER_BYTES: u64 = 24;
/// How many bytes may follow the trailer. A signature with its certificates takes some tens of thousands.
const MAX_SIGNATURE_BYTES: u64 = 1 << 20;

#[derive(Debug, Serialize, Deserialize)]
struct Index {
    id: String,
    layout: Layout,
    /// By file name, in Unicode NFC.
    files: BTreeMap<String, Entry>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Entry {
    /// Bytes from the file's start to the index.
    distance: u64,
    length: u64,
    /// XXH3.
    hash: u64,
}

trait Program: Read + Seek {}

impl<T: Read + Seek> Program for T {}

pub struct Pack {
    program: RefCell<Box<dyn Program>>,
    index: Index,
    index_offset: u64,
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "this copy of the game is damaged")
}

/// Reads `length` bytes, starting `distance` bytes before `offset`.
fn read_before(file: &mut dyn Program, offset: u64, distance: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset.checked_sub(distance).ok_or_else(damaged)?))?;
    file.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

/// Reads the index before the trailer that ends at `trailer_end`. Returns the index and its offset.
fn read_index(program: &mut dyn Program, trailer_end: u64) -> Option<(Index, u64)> {
    let trailer = read_before(program, trailer_end, TRAILER_BYTES, TRAILER_BYTES).ok()?;
    let [length, hash] = trailer.as_chunks::<8>().0.first_chunk()?.map(u64::from_le_bytes);
    let bytes = read_before(program, trailer_end - TRAILER_BYTES, length, length)
        .ok()
        .filter(|it| xxh3_64(it) == hash)?;
    Some((postcard::from_bytes(&bytes).ok()?, trailer_end - TRAILER_BYTES - length))
}

impl Pack {
    /// Opens the game that is appended to a program, if there is one.
    pub fn open(path: &Path) -> io::Result<Option<Pack>> {
        Pack::read(std::fs::File::open(path)?)
    }

    /// Like `open`. A game for browsers has no program before its files.
    pub fn read(mut program: impl Read + Seek + 'static) -> io::Result<Option<Pack>> {
        let end = program.seek(SeekFrom::End(0))?;
        let searched = end.min(MAX_SIGNATURE_BYTES + TRAILER_BYTES);
        let tail = read_before(&mut program, end, searched, searched)?;
        // The program itself, or a file of the game, may contain the magic bytes too.
        let mut trailer_ends =
            memchr::memmem::rfind_iter(&tail, &MAGIC).map(|at| end - searched + (at + MAGIC.len()) as u64);
        match trailer_ends.find_map(|trailer_end| read_index(&mut program, trailer_end)) {
            Some((index, index_offset)) => {
                Ok(Some(Pack { program: RefCell::new(Box::new(program)), index, index_offset }))
            }
            None if tail.ends_with(&MAGIC) => Err(damaged()),
            None => Ok(None),
        }
    }

    /// Writes everything that follows the program. An error about one of the game's files names that file.
    pub fn write(out: &mut impl Write, id: &str, folder: &Folder, names: &[String]) -> io::Result<()> {
        // Files with the same bytes, such as links to one file, are stored once.
        let mut files = BTreeMap::new();
        let mut offsets = BTreeMap::new();
        let mut written = 0;
        for name in names {
            let bytes = folder.bytes(name).map_err(|error| io::Error::other(format!("{name}: {error}")))?;
            let offset = *offsets.entry(xxh3_128(&bytes)).or_insert(written);
            files.insert(
                name.nfc().collect(),
                Entry { distance: offset, length: bytes.len() as u64, hash: xxh3_64(&bytes) },
            );
            if offset == written {
                out.write_all(&bytes)?;
                written += bytes.len() as u64;
            }
        }
        // So far, each distance counts from the start of the first file.
        files.values_mut().for_each(|entry| entry.distance = written - entry.distance);
        let index = Index { id: id.to_owned(), layout: folder.layout.clone(), files };
        let index = postcard::to_stdvec(&index).expect("the index is plain data");
        out.write_all(&index)?;
        out.write_all(
            [(index.len() as u64).to_le_bytes(), xxh3_64(&index).to_le_bytes(), MAGIC].as_flattened(),
        )
    }

    /// The name of the game's folder in the user's data folder.
    pub fn id(&self) -> &str {
        &self.index.id
    }
}

impl Source for Pack {
    fn layout(&self) -> &Layout {
        &self.index.layout
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.index.files.keys().filter(|name| Path::new(name).starts_with(folder)).cloned().collect()
    }

    fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        let Entry { distance, length, hash } =
            *self.index.files.get(&name.nfc().collect::<String>()).ok_or(io::ErrorKind::NotFound)?;
        let bytes = read_before(&mut **self.program.borrow_mut(), self.index_offset, distance, length)?;
        if xxh3_64(&bytes) == hash { Ok(bytes) } else { Err(damaged()) }
    }
}
