//! A slot's file: JSON that a person can read and change, with a moment packed into one string.

use std::io::{Read, Write};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use serde_json::{Value as Json, json};

use super::{Moment, Progress, Save, json};
use crate::content::File;
use crate::world::RULES;

const VERSION: u64 = 1;
/// Bytes, for a file and for a moment that is unpacked.
pub const LARGEST: usize = 64 << 20;
const MOST_TICKS: u64 = 1 << 32;

/// It tells whether the readable part has been changed since the moment was saved.
fn seal(file: &Json) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{}{}", file["scene"], file["state"]).as_bytes()))
}

fn pack(moment: &Moment) -> Option<String> {
    let plain = postcard::to_stdvec(moment).ok().filter(|plain| plain.len() <= LARGEST)?;
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::new(3));
    packer.write_all(&plain).and_then(|()| packer.finish()).ok().map(|packed| BASE64_STANDARD.encode(packed))
}

fn unpack(text: &str) -> Option<Moment> {
    let (packed, mut plain) = (BASE64_STANDARD.decode(text).ok()?, Vec::new());
    ZlibDecoder::new(&packed[..]).take(LARGEST as u64).read_to_end(&mut plain).ok()?;
    postcard::from_bytes(&plain).ok().filter(|moment: &Moment| moment.tick < MOST_TICKS)
}

pub fn text(save: &Save) -> Result<String, String> {
    let too_large = || format!("it is larger than the limit of {} MB", LARGEST >> 20);
    let Progress { scene, state } = &*save.progress;
    let mut file = json!({ "version": VERSION, "scene": scene, "state": json::of_state(state) });
    if let Some(moment) = &save.moment {
        file["moment"] =
            json!({ "rules": RULES, "seal": seal(&file), "take": pack(moment).ok_or_else(too_large)? });
    }
    Some(format!("{file:#}\n")).filter(|text| text.len() <= LARGEST).ok_or_else(too_large)
}

/// An error goes on from the slot's name.
pub fn parse(bytes: Vec<u8>) -> Result<Save, String> {
    let damaged = |how: &str| format!("is damaged: {how}");
    if bytes.len() > LARGEST {
        return Err(format!("is larger than the limit of {} MB", LARGEST >> 20));
    }
    let File::Text(text) = File::of("slot.json", bytes) else { return Err(damaged("it is not text")) };
    let file: Json = serde_json::from_str(&text).map_err(|error| damaged(&error.to_string()))?;
    match file["version"].as_u64() {
        Some(VERSION) => {}
        Some(1..) => return Err("is from a newer version of the game".to_owned()),
        _ => return Err(damaged("it has no version")),
    }
    let scene = file["scene"].as_str().ok_or_else(|| damaged("it names no scene"))?.to_owned();
    let state =
        json::to_state(&file["state"]).ok_or_else(|| damaged("its state is not a table of plain data"))?;
    let moment = &file["moment"];
    let holds = moment["rules"] == RULES && moment["seal"] == seal(&file);
    let moment = holds.then(|| {
        moment["take"].as_str().and_then(unpack).ok_or_else(|| damaged("its moment cannot be read"))
    });
    Ok(Save { progress: Rc::new(Progress { scene, state }), moment: moment.transpose()?.map(Rc::new) })
}
