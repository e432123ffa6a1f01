//! Converting a take to a list of records, and back. `docs/take-format.md` describes each record.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::version_2::{OldMoment, OldSave};
use super::{
    Checkpoint, Event, Listed, Load, Position, Progress, Save, Scene, Seeding, Slot, Slots, Start, Take,
    differences,
};
use crate::content::{BaseFiles, Bindings, Blob, Changes, File, Layout, Piece, Settings, State};
use crate::world::{Input, Persistent, VolumeRamp};

pub const MAX_RECORDS: usize = 8_000_000;
/// The limit on references to pieces, for all of a take's blobs together.
pub const MAX_PIECE_USES: usize = 32_000_000;
const MAX_BLOB_BYTES: usize = 512 << 20;
const MAX_TICKS: u64 = 1 << 32;

/// A blob, as the numbers of its pieces. A take's `Record::Piece`s are counted from 0.
type Pieces = Vec<u32>;

#[derive(Serialize, Deserialize)]
pub struct StoredSave {
    scene: String,
    state: Pieces,
    moment: Option<Pieces>,
    is_edited: bool,
}

/// New variants go at the end. From `Event` on, a record about a scene refers to the latest `Scene` record.
#[derive(Serialize, Deserialize)]
pub enum Record {
    Layout(Layout),
    /// A file as it was before any edit.
    File(String, File),
    Scene(Box<Start>),
    /// With the ticks since the scene's last event.
    Event(u64, Event),
    /// The number of ticks that the scene has had.
    Ticks(u64),
    /// The recording was ended, not cut off.
    End,
    /// The version of the rules.
    /// Format version 1 lacks this record, and implies rules 1 with seeding by text.
    Rules(u32, Seeding),
    /// The input after this position has not been played since an edit.
    Played(Position),
    /// The persistent data that the scene starts with, unless that is the default.
    Persistent(Box<Persistent>),
    /// The scene starts in full screen.
    Fullscreen,
    OldSlot(String, Option<Result<Box<OldSave>, Rc<str>>>),
    OldMoment(Box<OldMoment>),
    Piece(Piece),
    /// The `game.state` that the scene starts with.
    State(Pieces),
    /// A slot that differs between this scene's start and the previous scene's start.
    Slot(String, Option<Result<Box<StoredSave>, Rc<str>>>),
    /// What the scene has from a saved game, with the moment's blob.
    Load(Box<Load>, Option<Pieces>),
    /// Only in a moment: a call's number, a slot, and the scene and state that were listed for the slot.
    Listed(u64, String, Option<Box<(String, Pieces)>>),
    /// Only in a moment.
    Checkpoint(Checkpoint),
    /// The options of the choice that the preceding event answers.
    Options(Vec<(u32, Rc<str>)>),
    /// Inputs that complete what is held as the scene starts.
    Held(Vec<Input>),
    /// The bindings that the scene starts with.
    Bindings(Bindings),
    /// The change in the music's volume that the scene starts with.
    VolumeRamp(VolumeRamp),
}

impl Record {
    pub fn piece_uses(&self) -> usize {
        match self {
            Record::State(pieces) | Record::Load(_, Some(pieces)) => pieces.len(),
            Record::Slot(_, Some(Ok(save))) => save.state.len() + save.moment.as_ref().map_or(0, Vec::len),
            _ => 0,
        }
    }
}

/// Produces the records of a take as the take grows.
#[derive(Default)]
pub struct Encoder {
    files: BTreeSet<String>,
    /// The numbers of the pieces so far, by their hashes.
    pieces: FxHashMap<u128, u32>,
    scene_count: usize,
    /// `event_count` and `ticks` say how much of the last encoded scene has been encoded.
    event_count: usize,
    ticks: u64,
}

impl Encoder {
    /// Adds a record for each piece that is new.
    fn add_blob(&mut self, blob: &Blob, records: &mut Vec<Record>) -> Pieces {
        let numbers = blob.pieces().iter().map(|piece| {
            let next = self.pieces.len() as u32;
            *self.pieces.entry(xxh3_128(piece)).or_insert_with(|| {
                records.push(Record::Piece(piece.clone()));
                next
            })
        });
        numbers.collect()
    }

    /// `before` holds the slots that the previous scene started with.
    fn add_start(&mut self, start: &Start, before: &Slots, records: &mut Vec<Record>) {
        let state = self.add_blob(&start.state.0, records);
        let load = start.load.as_ref().map(|load| {
            Record::Load(load.clone().into(), load.moment.as_ref().map(|it| self.add_blob(it, records)))
        });
        let mut stored = |save: Rc<Save>| {
            let scene = save.progress.scene.clone();
            let state = self.add_blob(&save.progress.state.0, records);
            let moment = save.moment.as_ref().map(|moment| self.add_blob(moment, records));
            Box::new(StoredSave { scene, state, moment, is_edited: save.is_edited })
        };
        let changes =
            if Rc::ptr_eq(before, &start.slots) { Vec::new() } else { differences(before, &start.slots) };
        let slots: Vec<Record> = changes
            .into_iter()
            .map(|(name, slot)| Record::Slot(name, slot.map(|it| it.map(&mut stored))))
            .collect();
        records.push(Record::Scene(Start { state: State::default(), ..start.clone() }.into()));
        records.push(Record::State(state));
        records.extend(
            (start.persistent != Persistent::default())
                .then(|| Record::Persistent(start.persistent.clone().into())),
        );
        let Persistent { bindings, music, .. } = &start.persistent;
        records.extend((!bindings.0.is_empty()).then(|| Record::Bindings(bindings.clone())));
        records.extend(music.ramp.clone().map(Record::VolumeRamp));
        records.extend(Some(start.held.unstored()).filter(|inputs| !inputs.is_empty()).map(Record::Held));
        records.extend(start.fullscreen.then_some(Record::Fullscreen));
        records.extend(slots.into_iter().chain(load));
    }

    pub fn add_listed(&mut self, Listed { call, slot, progress }: Listed, records: &mut Vec<Record>) {
        let progress = progress.map(|it| Box::new((it.scene, self.add_blob(&it.state.0, records))));
        records.push(Record::Listed(call, slot, progress));
    }

    /// The records for what has been added to the take since the last call.
    pub fn new_records(&mut self, take: &Take) -> Vec<Record> {
        let mut records = Vec::new();
        if self.scene_count == 0 {
            let seeding = take.scenes.first().map(|scene| scene.start.seeding).unwrap_or_default();
            records
                .extend([Record::Layout(take.base_files.layout.clone()), Record::Rules(take.rules, seeding)]);
        }
        for (name, file) in take.base_files.known().iter() {
            if !self.files.contains(name) {
                self.files.insert(name.clone());
                records.push(Record::File(name.clone(), file.clone()));
            }
        }
        for (index, scene) in take.scenes.iter().enumerate().skip(self.scene_count.saturating_sub(1)) {
            if index == self.scene_count {
                let before = index.checked_sub(1).map(|index| take.scenes[index].start.slots.clone());
                self.add_start(&scene.start, &before.unwrap_or_default(), &mut records);
                self.scene_count += 1;
                self.event_count = 0;
                self.ticks = 0;
            }
            let mut last = self.event_count.checked_sub(1).map_or(0, |index| scene.events[index].0);
            for (tick, event) in &scene.events[self.event_count..] {
                records.push(Record::Event(tick - std::mem::replace(&mut last, *tick), event.clone()));
                if let Event::Answer(answer) = event
                    && !answer.options.is_empty()
                {
                    records.push(Record::Options(answer.options.clone()));
                }
            }
            records.extend((self.ticks != scene.ticks).then_some(Record::Ticks(scene.ticks)));
            self.event_count = scene.events.len();
            self.ticks = scene.ticks;
        }
        records.extend(take.has_unplayed().then_some(Record::Played(take.played)));
        records
    }
}

/// Decodes a list of records and appends them to `records`. Fails on damage, or past `MAX_RECORDS`.
pub fn decode(bytes: &[u8], records: &mut Vec<Record>) -> Option<()> {
    let (count, mut rest) = postcard::take_from_bytes::<usize>(bytes).ok()?;
    if records.len().saturating_add(count) > MAX_RECORDS {
        return None;
    }
    for _ in 0..count {
        let (record, after) = postcard::take_from_bytes(rest).ok()?;
        records.push(record);
        rest = after;
    }
    Some(())
}

/// The pieces that have been read so far.
#[derive(Default)]
struct PieceTable {
    pieces: Vec<Piece>,
    uses: usize,
}

impl PieceTable {
    fn blob(&mut self, numbers: Pieces) -> Option<Blob> {
        self.uses = Some(self.uses + numbers.len()).filter(|uses| *uses <= MAX_PIECE_USES)?;
        let blob: Blob =
            numbers.iter().map(|number| self.pieces.get(*number as usize).cloned()).collect::<Option<_>>()?;
        (blob.pieces().iter().map(|piece| piece.len() as u64).sum::<u64>() <= MAX_BLOB_BYTES as u64)
            .then_some(blob)
    }

    fn maybe_blob(&mut self, numbers: Option<Pieces>) -> Option<Option<Blob>> {
        numbers.map_or(Some(None), |numbers| self.blob(numbers).map(Some))
    }

    fn progress(&mut self, scene: String, state: Pieces) -> Option<Progress> {
        Some(Progress { scene, state: State(self.blob(state)?) })
    }

    fn slot(&mut self, stored: Result<Box<StoredSave>, Rc<str>>) -> Option<Slot> {
        let StoredSave { scene, state, moment, is_edited } = match stored {
            Ok(save) => *save,
            Err(why) => return Some(Err(why)),
        };
        let progress = self.progress(scene, state)?;
        let moment = self.maybe_blob(moment)?;
        Some(Ok(Rc::new(Save { progress, moment, is_edited })))
    }
}

fn set_slot(start: &mut Start, name: String, slot: Option<Slot>) {
    let slots = Rc::make_mut(&mut start.slots);
    match slot {
        Some(slot) => slots.insert(name, slot),
        None => slots.remove(&name),
    };
}

pub struct Contents {
    pub take: Take,
    /// Whether the last record is `End`.
    pub has_ended: bool,
    pub listed: Vec<Listed>,
    pub checkpoint: Option<Checkpoint>,
}

/// Fails if the records do not fit together.
pub fn assemble(records: Vec<Record>) -> Option<Contents> {
    let mut layout = Layout::Folder;
    let mut files = Changes::new();
    let mut scenes = Vec::<Scene>::new();
    let mut rules = 1;
    let mut seeding = Seeding::ByText;
    let mut played = Position::END;
    let mut table = PieceTable::default();
    let mut listed = Vec::new();
    let mut checkpoint = None;
    let has_ended = matches!(records.last(), Some(Record::End));
    for record in records {
        let scene = scenes.last_mut();
        match record {
            Record::Layout(stored) => layout = stored,
            Record::File(name, file) => drop(files.insert(name, file)),
            Record::Scene(start) if Settings::RATES.contains(&start.rate) => {
                let slots = scene.map(|scene| scene.start.slots.clone()).unwrap_or_default();
                scenes.push(Scene { start: Start { seeding, slots, ..*start }, events: Vec::new(), ticks: 0 })
            }
            Record::Event(gap, event) => {
                let events = &mut scene?.events;
                events.push((events.last().map_or(0, |(tick, _)| *tick).checked_add(gap)?, event));
            }
            Record::Options(options) => {
                let (_, Event::Answer(answer)) = scene?.events.last_mut()? else { return None };
                answer.options = options;
            }
            Record::Ticks(ticks) if ticks < MAX_TICKS => scene?.ticks = ticks,
            Record::Rules(version, stored_seeding) => {
                rules = version;
                seeding = stored_seeding;
            }
            Record::Played(position) => played = position,
            Record::Persistent(persistent) => scene?.start.persistent = *persistent,
            Record::Bindings(bindings) => scene?.start.persistent.bindings = bindings,
            Record::VolumeRamp(ramp) => scene?.start.persistent.music.ramp = Some(ramp),
            Record::Held(inputs) => {
                let held = &mut scene?.start.held;
                inputs.iter().for_each(|input| held.apply(input));
            }
            Record::Fullscreen => scene?.start.fullscreen = true,
            Record::OldSlot(name, slot) => {
                set_slot(&mut scene?.start, name, slot.map(|slot| slot.map(|old| Rc::new((*old).into()))))
            }
            Record::OldMoment(moment) => {
                let start = &mut scene?.start;
                start.load = Some(moment.into_load(start)?);
            }
            Record::Piece(piece) => table.pieces.push(piece),
            Record::State(pieces) => scene?.start.state = State(table.blob(pieces)?),
            Record::Slot(name, None) => set_slot(&mut scene?.start, name, None),
            Record::Slot(name, Some(stored)) => set_slot(&mut scene?.start, name, Some(table.slot(stored)?)),
            Record::Load(load, moment) => {
                scene?.start.load = Some(Load { moment: table.maybe_blob(moment)?, ..*load })
            }
            Record::Listed(call, slot, None) => listed.push(Listed { call, slot, progress: None }),
            Record::Listed(call, slot, Some(stored)) => {
                listed.push(Listed { call, slot, progress: Some(table.progress(stored.0, stored.1)?) })
            }
            Record::Checkpoint(stored) => checkpoint = Some(stored),
            Record::End => {}
            Record::Scene(_) | Record::Ticks(_) => return None,
        }
    }
    let is_valid =
        |start: &Start| start.first_tick() < MAX_TICKS && Settings::RATES.contains(&start.game_rate());
    scenes.iter().all(|scene| is_valid(&scene.start)).then(|| {
        let take = Take { base_files: BaseFiles::stored(layout, files), rules, scenes, played };
        Contents { take, has_ended, listed, checkpoint }
    })
}
