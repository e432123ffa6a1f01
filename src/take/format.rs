//! A take's file: a header, then chunks that are each whole by themselves, so that it can only lose its end.

use std::io::{Read, Write};
use std::path::Path;
use std::rc::Rc;

use flate2::{Compression, Crc, read::DeflateDecoder, write::DeflateEncoder};
use serde::{Deserialize, Serialize};

use super::{Event, Position, Scene, Take};
use crate::content::{Changes, File, Layout, Origin, Problem, Settings};
use crate::game::{Seeding, Start};
use crate::saves::{Moment, Slot};
use crate::world::Lasting;

const MAGIC: &[u8; 8] = b"RETAKE\r\n";
const VERSION: u32 = 2;
/// The most that a take may hold, packed or unpacked.
const LARGEST: u64 = 256 << 20;
const MOST_TICKS: u64 = 1 << 32;

/// New kinds go at the end.
#[derive(Serialize, Deserialize)]
pub enum Record {
    Layout(Layout),
    /// A file as it was before any edit.
    File(String, File),
    Scene(Start),
    /// With the ticks since the scene's last event.
    Event(u64, Event),
    /// The scene has had so many ticks.
    Ticks(u64),
    /// The recording was ended, not cut off.
    End,
    /// The number of the rules that it was played under. Version 1 has none, and means 1 with seeding by text.
    Rules(u32, Seeding),
    /// What comes after this has not been played since an edit.
    Played(Position),
    /// What the latest scene starts with, if that is not the usual.
    Lasting(Lasting),
    /// The latest scene starts in full screen.
    Fullscreen,
    /// A slot that the latest scene starts with, where it is not as the scene before started with it.
    Slot(String, Option<Slot>),
    /// The saved moment that the latest scene goes on from.
    Moment(Rc<Moment>),
}

/// How a take's file ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Whole,
    /// After a whole chunk: it was still being recorded, or its playtest was killed.
    Open,
    CutShort,
}

/// Whether a file that begins with these bytes is a take.
pub fn is_take(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub fn header() -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes()].concat()
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

/// The length has a checksum of its own, so that damage to it is not taken for a file cut short.
pub fn chunk(records: &[Record]) -> Vec<u8> {
    let plain = postcard::to_stdvec(records).expect("records are plain data");
    let mut packer = DeflateEncoder::new(Vec::new(), Compression::new(3));
    let packed =
        packer.write_all(&plain).and_then(|()| packer.finish()).expect("writing to memory cannot fail");
    let length = (packed.len() as u32).to_le_bytes();
    [&length[..], &checksum(&length), &checksum(&packed), &packed].concat()
}

/// The records of the chunks that are whole and whether anything follows them, or `None` for damage.
fn records(mut rest: &[u8]) -> Option<(Vec<Record>, bool)> {
    let (mut all, mut room) = (Vec::new(), LARGEST);
    // After a power cut, a file may have its full length with zeros where its end should be.
    let zeros = Some(rest.iter().rev().take_while(|byte| **byte == 0).count()).filter(|zeros| *zeros >= 4);
    let reaches_zeros = |after: &[u8]| zeros.is_some_and(|zeros| after.len() < zeros);
    while let Some((head, body)) = rest.split_first_chunk::<12>() {
        let length = match head.first_chunk().filter(|length| checksum(*length) == head[4..8]) {
            None if reaches_zeros(body) => break,
            length => u32::from_le_bytes(*length?),
        };
        let Some((packed, after)) = body.split_at_checked(length as usize) else { break };
        match checksum(packed) == head[8..] {
            false if reaches_zeros(after) => break,
            false => return None,
            true => {}
        }
        let mut plain = Vec::new();
        DeflateDecoder::new(packed).take(room).read_to_end(&mut plain).ok()?;
        room -= plain.len() as u64;
        let (count, mut plain) = postcard::take_from_bytes::<usize>(&plain).ok()?;
        if all.len() + count.min(1 << 30) > 8_000_000 {
            return None;
        }
        for _ in 0..count {
            let (record, after) = postcard::take_from_bytes(plain).ok()?;
            all.push(record);
            plain = after;
        }
        rest = after;
    }
    Some((all, !rest.is_empty()))
}

/// The take, and whether it was ended.
fn assemble(records: Vec<Record>) -> Option<(Take, bool)> {
    let (mut layout, mut files, mut scenes, mut ended) =
        (Layout::Folder, Changes::new(), Vec::<Scene>::new(), false);
    let (mut rules, mut seeding, mut played) = (1, Seeding::ByText, Position::END);
    for record in records {
        ended = matches!(record, Record::End);
        match record {
            Record::Layout(said) => layout = said,
            Record::File(name, file) => drop(files.insert(name, file)),
            Record::Scene(start) if Settings::RATES.contains(&start.rate) => {
                let slots = scenes.last().map(|scene| scene.start.slots.clone()).unwrap_or_default();
                scenes.push(Scene { start: Start { seeding, slots, ..start }, events: Vec::new(), ticks: 0 })
            }
            Record::Event(gap, event) => {
                let events = &mut scenes.last_mut()?.events;
                events.push((events.last().map_or(0, |(tick, _)| *tick).checked_add(gap)?, event));
            }
            Record::Ticks(ticks) if ticks < MOST_TICKS => scenes.last_mut()?.ticks = ticks,
            Record::Rules(number, how) => (rules, seeding) = (number, how),
            Record::Played(position) => played = position,
            Record::Lasting(lasting) => scenes.last_mut()?.start.lasting = lasting,
            Record::Fullscreen => scenes.last_mut()?.start.fullscreen = true,
            Record::Slot(name, slot) => {
                let slots = Rc::make_mut(&mut scenes.last_mut()?.start.slots);
                match slot {
                    Some(slot) => slots.insert(name, slot),
                    None => slots.remove(&name),
                };
            }
            Record::Moment(moment) if moment.tick < MOST_TICKS => {
                scenes.last_mut()?.start.moment = Some(moment)
            }
            Record::End => {}
            Record::Scene(_) | Record::Ticks(_) | Record::Moment(_) => return None,
        }
    }
    Some((Take { origin: Origin::stored(layout, files), rules, scenes, played }, ended))
}

impl Take {
    /// Reads what is whole of a take.
    pub fn read(path: &Path) -> Result<(Take, Ending), Problem> {
        let refuse = |why: &str| Problem::in_file(&path.display().to_string(), why);
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(&format!("cannot read this take: {error}")))?;
        let Some((version, chunks)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            return Err(refuse("this is not a take")
                .advise("`retake run` records takes into .retake/ in the game's folder."));
        };
        match u32::from_le_bytes(*version) {
            version if version > VERSION => {
                let why = format!(
                    "this take is from a newer version of Retake: its format is {version}, and this one reads up to {VERSION}"
                );
                return Err(refuse(&why).advise("update Retake."));
            }
            _ if bytes.len() as u64 > LARGEST => {
                return Err(refuse("this take is larger than the limit of 256 MB"));
            }
            _ => {}
        }
        let whole = records(chunks).and_then(|(records, is_cut)| Some((assemble(records)?, is_cut)));
        let whole = whole.filter(|_| *version != [0; 4]);
        let ((take, ended), is_cut) =
            whole.ok_or_else(|| refuse("this take is damaged").advise("ask for another copy of it."))?;
        if take.scenes.is_empty() {
            return Err(refuse("this take is cut short before its first scene, so there is nothing to play"));
        }
        let ending = match (ended, is_cut) {
            (true, _) => Ending::Whole,
            (false, false) => Ending::Open,
            (false, true) => Ending::CutShort,
        };
        Ok((take, ending))
    }
}
