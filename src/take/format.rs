//! A take's file: a header, then self-contained chunks, so that a crash can only lose the end of the file.

use std::io::{Read, Write};

use flate2::{Compression, Crc, read::DeflateDecoder, write::DeflateEncoder};

use super::Take;
use super::records::{self, Encoder, MAX_PIECE_USES, MAX_RECORDS, Record};
use crate::content::Problem;

const MAGIC: &[u8; 8] = b"RETAKE\r\n";
const VERSION: u32 = 3;
/// The size limit for a take, both compressed and uncompressed.
pub const MAX_TAKE_BYTES: u64 = 256 << 20;
/// An upper bound on the bytes that a chunk adds to its records.
const CHUNK_OVERHEAD: u64 = 32;

/// How a take's file ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Complete,
    /// The file ends after a complete chunk: it was still being recorded, or its playtest was killed.
    Unfinished,
    Truncated,
}

/// Whether a file that begins with these bytes is a take.
pub fn is_take(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

/// The length has its own checksum, so that a damaged length is not mistaken for a truncated file.
fn chunk(uncompressed: &[u8]) -> Vec<u8> {
    let mut compressor = DeflateEncoder::new(Vec::new(), Compression::new(3));
    let compressed = compressor
        .write_all(uncompressed)
        .and_then(|()| compressor.finish())
        .expect("writing to memory cannot fail");
    let length = (compressed.len() as u32).to_le_bytes();
    [&length[..], &checksum(&length), &checksum(&compressed), &compressed].concat()
}

/// Encodes a take's file as the take grows.
/// The output stops before the limits, so that the file can always be read.
#[derive(Default)]
pub struct FileEncoder {
    encoder: Encoder,
    records: usize,
    piece_uses: usize,
    /// An upper bound on the bytes so far, compressed or uncompressed.
    bytes: u64,
    is_full: bool,
}

impl FileEncoder {
    /// Whether the take has outgrown the limits, so that its end is left out.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// The bytes for what has been added to the take since the last call.
    pub fn new_bytes(&mut self, take: &Take) -> Vec<u8> {
        let header =
            if self.records == 0 { [&MAGIC[..], &VERSION.to_le_bytes()].concat() } else { Vec::new() };
        let records = if self.is_full { Vec::new() } else { self.encoder.new_records(take) };
        [header, self.chunk_of(&records)].concat()
    }

    /// The bytes that mark the file as complete.
    pub fn end(&mut self) -> Vec<u8> {
        self.chunk_of(&[Record::End])
    }

    fn chunk_of(&mut self, records: &[Record]) -> Vec<u8> {
        let mut body = Vec::new();
        let mut count = 0_usize;
        // Where the records of the latest scene's start begin.
        // A scene is unusable with only some of those records.
        let mut scene_start = None;
        for record in records {
            match record {
                Record::Scene(_) => scene_start = Some((body.len(), count)),
                Record::Event(..) | Record::Ticks(_) => scene_start = None,
                _ => {}
            }
            let before = body.len();
            postcard::to_io(record, &mut body).expect("records are plain data");
            self.records += 1;
            self.bytes += (body.len() - before) as u64 + if count == 0 { CHUNK_OVERHEAD } else { 0 };
            self.piece_uses += record.piece_uses();
            self.is_full |= self.bytes > MAX_TAKE_BYTES - MAX_TAKE_BYTES / 256
                || self.records > MAX_RECORDS
                || self.piece_uses > MAX_PIECE_USES;
            if self.is_full {
                let (kept_bytes, kept_count) = scene_start.unwrap_or((before, count));
                body.truncate(kept_bytes);
                count = kept_count;
                break;
            }
            count += 1;
        }
        let counted = || [postcard::to_stdvec(&count).expect("a count can be encoded"), body].concat();
        if count == 0 { Vec::new() } else { chunk(&counted()) }
    }
}

/// Returns the records of all complete chunks, and whether any bytes follow those chunks.
/// `None` means damage.
fn read_chunks(mut rest: &[u8]) -> Option<(Vec<Record>, bool)> {
    let mut all_records = Vec::new();
    let mut bytes_left = MAX_TAKE_BYTES;
    // After a power cut, a file may have its full length with zeros where its end should be.
    let zeros = Some(rest.iter().rev().take_while(|byte| **byte == 0).count()).filter(|zeros| *zeros >= 4);
    let reaches_zeros = |after: &[u8]| zeros.is_some_and(|zeros| after.len() < zeros);
    while let Some((head, body)) = rest.split_first_chunk::<12>() {
        let length = match head.first_chunk().filter(|length| checksum(*length) == head[4..8]) {
            None if reaches_zeros(body) => break,
            length => u32::from_le_bytes(*length?),
        };
        let Some((compressed, after)) = body.split_at_checked(length as usize) else { break };
        match checksum(compressed) == head[8..] {
            false if reaches_zeros(after) => break,
            false => return None,
            true => {}
        }
        let mut uncompressed = Vec::new();
        DeflateDecoder::new(compressed).take(bytes_left).read_to_end(&mut uncompressed).ok()?;
        bytes_left -= uncompressed.len() as u64;
        records::decode(&uncompressed, &mut all_records)?;
        rest = after;
    }
    Some((all_records, !rest.is_empty()))
}

impl Take {
    /// Decodes a take, up to the end of its last complete chunk. Errors name `file`.
    pub fn decode(file: &str, bytes: &[u8]) -> Result<(Take, Ending), Problem> {
        let error = |why: &str| Problem::in_file(file, why);
        let Some((version, chunks)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            return Err(error("this is not a take")
                .advise("`retake run` records takes into .retake/ in the game's folder."));
        };
        match u32::from_le_bytes(*version) {
            version if version > VERSION => {
                let why = format!(
                    "this take is from a newer version of Retake: its format is {version}, and this one reads up to {VERSION}"
                );
                return Err(error(&why).advise("update Retake."));
            }
            _ if bytes.len() as u64 > MAX_TAKE_BYTES => {
                return Err(error("this take is larger than the limit of 256 MB"));
            }
            _ => {}
        }
        let contents = read_chunks(chunks)
            .and_then(|(all_records, is_truncated)| Some((records::assemble(all_records)?, is_truncated)));
        let contents = contents.filter(|_| *version != [0; 4]);
        let (records::Contents { take, has_ended, .. }, is_truncated) =
            contents.ok_or_else(|| error("this take is damaged").advise("ask for another copy of it."))?;
        if take.scenes.is_empty() {
            return Err(error("this take is cut short before its first scene, so there is nothing to play"));
        }
        let ending = match (has_ended, is_truncated) {
            (true, _) => Ending::Complete,
            (false, false) => Ending::Unfinished,
            (false, true) => Ending::Truncated,
        };
        Ok((take, ending))
    }
}
