//! Keeping a take's file up to date as the take grows or is rewritten.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Take;
use super::format::{Record, chunk, header};
use crate::content::{Problem, write_atomically};
use crate::game::Start;
use crate::saves::{self, Slots};

pub struct Recorder {
    path: PathBuf,
    /// None while the whole file is still to be written.
    file: Option<std::fs::File>,
    written: Written,
}

#[derive(Default)]
struct Written {
    files: BTreeSet<String>,
    scenes: usize,
    /// Of the last of those scenes.
    events: usize,
    ticks: u64,
    /// Input that has not been played will be recorded in another form once it has.
    has_unplayed: bool,
}

/// `before` are the slots that the scene before started with.
fn records_of(start: &Start, before: &Slots) -> Vec<Record> {
    let mut records = vec![Record::Scene(start.clone())];
    records.extend(Some(start.lasting.clone()).filter(|it| *it != Default::default()).map(Record::Lasting));
    records.extend(start.fullscreen.then_some(Record::Fullscreen));
    records.extend(
        saves::changes(before, &start.slots).into_iter().map(|(name, slot)| Record::Slot(name, slot)),
    );
    records.extend(start.moment.clone().map(Record::Moment));
    records
}

impl Recorder {
    pub fn new(path: PathBuf) -> Recorder {
        Recorder { path, file: None, written: Written::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Says that the take's past has changed, so that the next save replaces the file.
    pub fn start_over(&mut self) {
        (self.file, self.written) = (None, Written::default());
    }

    fn news(&mut self, take: &Take) -> Vec<Record> {
        let (written, mut records) = (&mut self.written, Vec::new());
        if self.file.is_none() {
            let seeding = take.scenes.first().map(|scene| scene.start.seeding).unwrap_or_default();
            records.extend([Record::Layout(take.origin.layout.clone()), Record::Rules(take.rules, seeding)]);
        }
        for (name, file) in
            take.origin.known().iter().filter(|(name, _)| !written.files.contains(*name)).collect::<Vec<_>>()
        {
            written.files.insert(name.clone());
            records.push(Record::File(name.clone(), file.clone()));
        }
        for (index, scene) in take.scenes.iter().enumerate().skip(written.scenes.saturating_sub(1)) {
            if index == written.scenes {
                let before = index.checked_sub(1).map(|index| take.scenes[index].start.slots.clone());
                records.extend(records_of(&scene.start, &before.unwrap_or_default()));
                (written.scenes, written.events, written.ticks) = (index + 1, 0, 0);
            }
            let mut last = written.events.checked_sub(1).map_or(0, |index| scene.events[index].0);
            let events = scene.events[written.events..].iter();
            records.extend(events.map(|(tick, event)| {
                Record::Event(tick - std::mem::replace(&mut last, *tick), event.clone())
            }));
            records.extend((written.ticks != scene.ticks).then_some(Record::Ticks(scene.ticks)));
            (written.events, written.ticks) = (scene.events.len(), scene.ticks);
        }
        written.has_unplayed = take.has_unplayed();
        records.extend(written.has_unplayed.then_some(Record::Played(take.played)));
        records
    }

    fn write(&mut self, records: &[Record]) -> io::Result<()> {
        match &mut self.file {
            Some(_) if records.is_empty() => Ok(()),
            Some(file) => file.write_all(&chunk(records)),
            // A device or a pipe is written to, not replaced.
            None if self.path.metadata().is_ok_and(|about| !about.is_file()) => self
                .file
                .insert(std::fs::File::create(&self.path)?)
                .write_all(&[header(), chunk(records)].concat()),
            None => write_atomically(&self.path, &[header(), chunk(records)].concat())
                .map(|file| self.file = Some(file)),
        }
    }

    fn commit(&mut self, records: &[Record]) -> Result<(), Problem> {
        self.write(records).map_err(|error| {
            self.start_over();
            Problem::in_file(&self.path.display().to_string(), format!("cannot record the take: {error}"))
        })
    }

    /// Writes what is new. After a failure, the next save tries the whole file again.
    pub fn save(&mut self, take: &Take) -> Result<(), Problem> {
        if self.written.has_unplayed {
            self.start_over();
        }
        let records = self.news(take);
        self.commit(&records)
    }

    /// Marks the file as whole.
    pub fn end(&mut self) -> Result<(), Problem> {
        if self.file.is_some() { self.commit(&[Record::End]) } else { Ok(()) }
    }
}
