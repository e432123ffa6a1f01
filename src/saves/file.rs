//! A slot's file: JSON that a person can read and change, with any moment compressed into one string.

use std::io::{self, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use serde_json::{Value as Json, json};

use super::json;
use crate::content::whole_number;
use crate::content::{Blob, File, Token};
use crate::take::{Progress, Save, migrate_moment};

/// Version 2 adds tables that occur in several places in the state.
/// A file without such tables is still written as version 1, so that an older copy of the game can read it.
const VERSION: u64 = 2;
/// The version of the take format that a moment uses.
/// Moments from the first release with saved games have no version.
const MOMENT_VERSION: u64 = 3;
/// The size limit for a file, and for a decompressed moment.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// Why a file cannot be loaded. Each message continues a sentence that starts with the slot's name.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("cannot be read: {0}")]
    Unreadable(io::ErrorKind),
    #[error("is larger than the limit of {} MB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("is from a newer version of the game")]
    Newer,
}

pub struct Parsed {
    pub save: Save,
    /// False if the file has a moment that could not be read.
    pub is_complete: bool,
}

/// A hash of the file's readable part, which shows whether that part has been edited since the moment was
/// saved.
fn checksum(file: &Json) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{}{}", file["scene"], file["state"]).as_bytes()))
}

fn compress(moment: &Blob) -> Option<String> {
    let uncompressed = Some(moment.to_vec()).filter(|uncompressed| uncompressed.len() <= MAX_FILE_BYTES)?;
    let mut compressor = ZlibEncoder::new(Vec::new(), Compression::new(3));
    compressor
        .write_all(&uncompressed)
        .and_then(|()| compressor.finish())
        .ok()
        .map(|compressed| BASE64_STANDARD.encode(compressed))
}

fn decompress(moment: &Json, scene: &str) -> Option<Blob> {
    let compressed = BASE64_STANDARD.decode(moment["take"].as_str()?).ok()?;
    let mut uncompressed = Vec::new();
    ZlibDecoder::new(&compressed[..]).take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut uncompressed).ok()?;
    match whole_number(&moment["version"]) {
        _ if uncompressed.len() > MAX_FILE_BYTES => None,
        None => migrate_moment(&uncompressed, scene),
        Some(MOMENT_VERSION) => Some(Blob::new(&uncompressed, [])),
        Some(_) => None,
    }
}

pub fn to_text(save: &Save) -> Result<String, String> {
    let too_large = || format!("it {}", Unusable::TooLarge);
    let tokens = save.progress.state.tokens();
    let version = if tokens.iter().any(|token| matches!(token, Token::Same(_))) { VERSION } else { 1 };
    let mut file =
        json!({ "version": version, "scene": save.progress.scene, "state": json::from_tokens(tokens) });
    if let Some(moment) = &save.moment {
        let take = compress(moment).ok_or_else(too_large)?;
        file["moment"] = json!({ "version": MOMENT_VERSION, "seal": checksum(&file), "take": take });
    }
    Some(format!("{file:#}\n")).filter(|text| text.len() <= MAX_FILE_BYTES).ok_or_else(too_large)
}

fn parse_json(bytes: &[u8]) -> Result<Json, String> {
    let File::Text(text) = File::of("slot.json", bytes.to_vec()) else {
        return Err("it is not text".to_owned());
    };
    serde_json::from_str(&text).map_err(|error| error.to_string())
}

/// The moment comes last and takes most of a file.
/// A file that is truncated or corrupt there still has its scene and state.
fn parse_up_to_moment(bytes: &[u8]) -> Option<Json> {
    let before = bytes[..memchr::memmem::find(bytes, b"\n  \"moment\"")?].trim_ascii_end();
    parse_json(&[before, br#""moment": {} }"#].concat()).ok()
}

pub fn is_newer(bytes: &[u8]) -> bool {
    matches!(parse(bytes), Err(Unusable::Newer))
}

pub fn parse(bytes: &[u8]) -> Result<Parsed, Unusable> {
    let damaged = |how: &str| Unusable::Damaged(how.to_owned());
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Unusable::TooLarge);
    }
    let file = parse_json(bytes).or_else(|how| parse_up_to_moment(bytes).ok_or(Unusable::Damaged(how)))?;
    match whole_number(&file["version"]) {
        Some(1..=VERSION) => {}
        Some(1..) => return Err(Unusable::Newer),
        _ => return Err(damaged("it has no version")),
    }
    let scene = file["scene"].as_str().ok_or_else(|| damaged("it names no scene"))?.to_owned();
    let state =
        json::to_state(&file["state"]).ok_or_else(|| damaged("its state is not a table of plain data"))?;
    let moment = decompress(&file["moment"], &scene);
    let is_complete = moment.is_some() || file["moment"].is_null();
    let is_edited = moment.is_some() && file["moment"]["seal"] != checksum(&file);
    Ok(Parsed { save: Save { progress: Progress { scene, state }, moment, is_edited }, is_complete })
}
