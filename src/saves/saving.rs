//! Saved games as one scene sees them.
//! This state is part of the world: snapshots copy it, and replays repeat it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::shared_list::SharedList;
use super::store::Writer;
use super::{MAX_SLOTS, Replay, SaveStore};
use crate::content::{Changes, Files, portable_name};
use crate::take::{
    Checkpoint, Event, Listed, Moment, Progress, Refusal, Save, Scene, Slots, Start, differences,
};
use crate::world::{Held, Input, RULES, Setting};

/// The slots that can be read, by name.
pub type Listing = BTreeMap<String, Progress>;

#[derive(Clone)]
pub struct Saving {
    slots: Slots,
    /// What `game.saves` last returned.
    listing: Rc<Listing>,
    /// What the world began with. For a loaded moment, that is the start of the moment's scene.
    start: Rc<Start>,
    first_files: Files,
    /// Every event that the scene has received, each with its tick.
    events: SharedList<(u64, Event)>,
    listed: SharedList<Listed>,
    tick: u64,
    /// How many saved-game calls there have been.
    calls: u64,
    /// The player's keys, mouse and pads, without the input that scripts have simulated.
    held: Held,
    writer: Writer,
    /// Whether the game's current files lack this scene, so that the scene runs on a saved moment's files.
    pub is_scene_gone: bool,
    /// During a replay, each call returns the result that it had in the moment's past, and changes no slot.
    pub replay: Option<Box<Replay>>,
}

impl Saving {
    /// `has_foreign_code` means that some of the scene's code came from inside a saved moment.
    pub fn new(slots: Slots, start: &Start, first_files: Files, has_foreign_code: bool) -> Saving {
        Saving {
            slots,
            listing: Rc::default(),
            start: Rc::new(Start { slots: Slots::default(), load: None, ..start.clone() }),
            first_files,
            events: SharedList::default(),
            listed: SharedList::default(),
            tick: 0,
            calls: 0,
            held: start.held,
            writer: if has_foreign_code { Writer::Moment } else { Writer::Game },
            is_scene_gone: false,
            replay: None,
        }
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn start(&self) -> &Start {
        &self.start
    }

    /// The number of the next saved-game call.
    pub fn next_call(&self) -> u64 {
        self.calls + 1
    }

    /// Records the events that the scene receives in a tick.
    #[inline]
    pub fn note(&mut self, tick: u64, events: &[Event]) {
        self.tick = tick;
        for event in events {
            if let Event::Input(input) = event {
                self.held.apply(input);
            }
            self.events.push((tick, event.clone()));
        }
    }

    /// Applies `changes` to the files that the scene began with, for each file that began as it is in `old`.
    pub fn replace_first_files(&mut self, old: &Files, mut changes: Changes) {
        changes.retain(|name, _| self.first_files.get(name) == old.get(name));
        self.first_files.edit(&changes);
    }

    /// The files of these names, as the scene began with them.
    pub fn first_files(&self, names: Vec<String>) -> Changes {
        names.into_iter().map(|name| (name.clone(), self.first_files.get(&name))).collect()
    }

    /// The moment that the next call would save. `hash` is the world's hash at that call.
    pub fn moment(&self, files: Changes, hash: u64) -> Moment {
        let scene =
            Scene { start: Start::clone(&self.start), events: self.events.to_vec(), ticks: self.tick };
        let checkpoint = Some(Checkpoint { call: self.next_call(), hash: Some(hash) });
        Moment { rules: RULES, files, scene, listed: self.listed.to_vec(), checkpoint }
    }

    /// Counts a call that may fail, and records any failure. `work` gets the slot's name as it is spelt on
    /// disk. A call in a moment's past is not repeated. A later call in the moment's last tick is repeated,
    /// but must change nothing.
    fn counted_call<T: Default>(
        &mut self,
        slot: &str,
        work: impl FnOnce(&mut Saving, String) -> Result<T, Rc<str>>,
    ) -> Result<T, Rc<str>> {
        self.calls += 1;
        let call = self.calls;
        let outcome = match self.replay.as_ref().filter(|replay| call <= replay.last_call()) {
            Some(replay) => replay.outcome_of(call).map(|()| T::default()),
            None => self.name_of(slot).map_err(Rc::from).and_then(|name| work(self, name)),
        };
        outcome.inspect_err(|why| {
            self.events.push((self.tick, Event::Refusal(Refusal { call, why: why.clone() })))
        })
    }

    fn name_of(&self, slot: &str) -> Result<String, String> {
        let name = portable_name(slot).map_err(|why| format!("a slot's name {why}"))?;
        let lower = name.to_lowercase();
        match self.slots.keys().find(|other| !self.slots.contains_key(&name) && other.to_lowercase() == lower)
        {
            Some(other_name) => Err(format!(
                "there is a slot \"{other_name}\", and some systems cannot tell \"{name}\" from it"
            )),
            None => Ok(name),
        }
    }

    pub fn save(
        &mut self,
        slot: &str,
        progress: Progress,
        moment: Option<Moment>,
        store: &SaveStore,
    ) -> Result<(), Rc<str>> {
        let outcome = self.counted_call(slot, |saving, name| {
            let old = saving.slots.get(&name);
            if old.is_none() && saving.slots.len() >= MAX_SLOTS {
                return Err(format!("there are {MAX_SLOTS} saved games, which is the limit").into());
            }
            if saving.replay.is_none() {
                let similar = old.and_then(|old| old.as_ref().ok()?.moment.as_ref());
                let save = Save { progress, moment: moment.map(|it| it.encode(similar)), is_edited: false };
                store.write(saving.calls, &name, &save, saving.writer)?;
                Rc::make_mut(&mut saving.slots).insert(name, Ok(Rc::new(save)));
            }
            Ok(())
        });
        if let (Err(why), None) = (&outcome, &self.replay) {
            store.note_failure(why.clone());
        }
        outcome
    }

    /// Returns the slot's name and contents. In a moment's past, a call that succeeded returns `None`.
    pub fn load(&mut self, slot: &str, files: &Files) -> Result<Option<(String, Rc<Save>)>, Rc<str>> {
        self.counted_call(slot, |saving, name| {
            let missing = || match saving.slots.len() {
                ..MAX_SLOTS => format!("there is no saved game \"{name}\""),
                _ => format!(
                    "there is no saved game \"{name}\" among the first {MAX_SLOTS}, which is the limit"
                ),
            };
            let save = saving.slots.get(&name).ok_or_else(missing)?.clone()?;
            let scene = &save.progress.scene;
            let moment_has_it = || {
                let moment = save.moment.as_ref().and_then(Moment::decode);
                moment.is_some_and(|moment| files.with(&moment.files).scene_file(scene).is_ok())
            };
            if files.scene_file(scene).is_err() && !moment_has_it() {
                let why = format!(
                    "the saved game \"{name}\" is in the scene \"{scene}\", which the game does not have"
                );
                return Err(why.into());
            }
            Ok(Some((name, save)))
        })
    }

    pub fn erase(&mut self, slot: &str, store: &SaveStore) -> Result<(), Rc<str>> {
        self.counted_call(slot, |saving, name| {
            if saving.replay.is_none() {
                store.erase(saving.calls, &name, saving.writer)?;
                Rc::make_mut(&mut saving.slots).remove(&name);
            }
            Ok(())
        })
    }

    pub fn list(&mut self) -> Rc<Listing> {
        self.calls += 1;
        let call = self.calls;
        let changes = match self.replay.as_mut().filter(|replay| call <= replay.last_call()) {
            Some(replay) => {
                replay.listed_at(call).iter().map(|it| (it.slot.clone(), it.progress.clone())).collect()
            }
            None => {
                let usable = self.slots.iter().filter_map(|(name, slot)| Some((name, slot.as_ref().ok()?)));
                differences(
                    &self.listing,
                    &usable.map(|(name, save)| (name.clone(), save.progress.clone())).collect(),
                )
            }
        };
        for (slot, progress) in changes {
            self.listed.push(Listed { call, slot: slot.clone(), progress: progress.clone() });
            match progress {
                Some(progress) => Rc::make_mut(&mut self.listing).insert(slot, progress),
                None => Rc::make_mut(&mut self.listing).remove(&slot),
            };
        }
        self.listing.clone()
    }

    /// Stores a setting for the next launch, unless it is set while a moment's past is being replayed.
    pub fn store_setting(&self, setting: Setting, store: &SaveStore) {
        if self.replay.is_none() {
            store.write_setting(setting);
        }
    }

    /// The inputs that change what was held when a moment was saved into what is held now that it is loaded.
    pub fn input_changes_after_load(&self, now: Held) -> Vec<Input> {
        self.held.changes_to(&now)
    }
}
