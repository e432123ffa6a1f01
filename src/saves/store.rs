//! Reading and writing saved games and settings.
//! A file that this process has not seen is backed up before it is replaced.
//!
//! Only a tick that is played for the first time writes.
//! A write that the storage refuses is recorded in the take, so that a replay gets the same result.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::file::{self, Unusable};
use super::{MAX_SLOTS, player_settings};
use crate::content::portable_name;
use crate::take::{Refusal, Save, Slots};
use crate::world::Setting;

/// The limit on failures that wait to be reported.
const MAX_FAILURES: usize = 8;

/// A flat folder of files.
pub trait Storage {
    fn names(&self) -> Vec<String>;

    /// Reads at most `max_bytes`.
    fn read(&self, name: &str, max_bytes: usize) -> io::Result<Vec<u8>>;

    /// Replaces a file atomically. If `is_durable`, either the old or the new file also survives a power cut.
    fn write(&self, name: &str, bytes: &[u8], is_durable: bool) -> io::Result<()>;

    /// Preserves a file's contents under a new name. If possible, the original file stays too.
    fn back_up(&self, name: &str, new_name: &str) -> io::Result<()>;

    fn remove(&self, name: &str) -> io::Result<()>;

    /// Stops other copies of the game from writing, until the result is dropped.
    fn lock(&self) -> Box<dyn Any>;

    /// Removes the temporary files that interrupted writes have left behind.
    fn remove_temp_files(&self);
}

/// Whose code is changing a slot.
#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    Game,
    /// Code that came inside a saved moment, which anyone may have made.
    Moment,
}

/// A slot's file as this process last read or wrote it.
struct KnownFile {
    digest: u64,
    /// `Game` also stands for a file that has only been read.
    writer: Writer,
}

#[derive(Default)]
struct Session {
    /// Whether the running tick is being played for the first time.
    is_live: bool,
    /// The refusals of the running tick.
    refusals: Vec<Refusal>,
    /// By slot. A damaged file is left out, so that it is never replaced without a backup.
    known_files: BTreeMap<String, KnownFile>,
    /// The settings as this process last read or wrote them.
    settings: toml::Table,
    failures: Vec<Rc<str>>,
}

/// With no storage, saved games are only in memory.
#[derive(Clone, Default)]
pub struct SaveStore {
    storage: Option<Rc<dyn Storage>>,
    session: Rc<RefCell<Session>>,
}

/// The slots that have files, each with the name of its file.
fn slot_files(storage: &dyn Storage) -> BTreeMap<String, String> {
    let mut names = storage.names();
    names.sort();
    let slots = names.into_iter().filter_map(|name| {
        let (stem, _) =
            name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("json"))?;
        Some((portable_name(stem).ok()?, name))
    });
    slots.collect()
}

/// Backs a file up as `STEM.WHY-N`, with the first free number from 1.
fn make_backup(storage: &dyn Storage, file: &str, stem: &str, why: &str) -> io::Result<()> {
    let taken: Vec<String> = storage.names().iter().map(|name| name.to_lowercase()).collect();
    let mut names = (1..).map(|number| format!("{stem}.{why}-{number}"));
    storage.back_up(
        file,
        &names.find(|name| !taken.contains(&name.to_lowercase())).expect("numbers do not run out"),
    )
}

/// Describes only the kind of an error, since the system's own message may contain a player's folder names.
fn describe_error(error: io::Error) -> String {
    let is_in_browser = cfg!(target_family = "wasm");
    match error.kind() {
        ErrorKind::StorageFull if is_in_browser => "the browser's storage is full".to_owned(),
        ErrorKind::PermissionDenied if is_in_browser => "the browser lets this page store nothing".to_owned(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "the disk is full".to_owned(),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "its folder may not be changed".to_owned()
        }
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
            "a file is where its folder should be".to_owned()
        }
        other => other.to_string(),
    }
}

impl Session {
    fn note_failure(&mut self, why: Rc<str>) {
        if self.is_live && self.failures.len() < MAX_FAILURES && !self.failures.contains(&why) {
            self.failures.push(why);
        }
    }

    /// Whether a slot's file is unchanged since this process last saw it, and `writer` may replace it without
    /// a backup.
    fn may_destroy(&self, slot: &str, bytes: &[u8], writer: Writer) -> bool {
        let is_allowed = |known: &KnownFile| writer == Writer::Game || known.writer == Writer::Moment;
        self.known_files.get(slot).is_some_and(|known| known.digest == xxh3_64(bytes) && is_allowed(known))
    }

    fn write_slot(
        &mut self,
        storage: &dyn Storage,
        slot: &str,
        save: &Save,
        writer: Writer,
    ) -> Result<(), String> {
        let text = file::to_text(save)?;
        let _lock = storage.lock();
        let existing = slot_files(storage).remove(slot);
        if let Some(name) = &existing {
            match storage.read(name, file::MAX_FILE_BYTES + 1) {
                Ok(bytes) if self.may_destroy(slot, &bytes, writer) => {}
                Ok(bytes) if file::is_newer(&bytes) => return Err(format!("its file {}", Unusable::Newer)),
                _ => make_backup(storage, name, slot, "replaced").map_err(describe_error)?,
            }
        }
        storage
            .write(&existing.unwrap_or(format!("{slot}.json")), text.as_bytes(), true)
            .map_err(describe_error)?;
        self.known_files.insert(slot.to_owned(), KnownFile { digest: xxh3_64(text.as_bytes()), writer });
        Ok(())
    }

    fn erase_slot(&mut self, storage: &dyn Storage, slot: &str, writer: Writer) -> io::Result<()> {
        let Some(name) = slot_files(storage).remove(slot) else { return Ok(()) };
        let _lock = storage.lock();
        if !storage
            .read(&name, file::MAX_FILE_BYTES + 1)
            .is_ok_and(|bytes| self.may_destroy(slot, &bytes, writer))
        {
            make_backup(storage, &name, slot, "erased")?;
        }
        self.known_files.remove(slot);
        storage
            .remove(&name)
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }
}

fn read_settings(storage: &dyn Storage) -> io::Result<toml::Table> {
    match storage.read(player_settings::FILE, 1 << 20) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(toml::Table::new())
        }
        bytes => player_settings::parse(bytes?).ok_or(ErrorKind::InvalidData.into()),
    }
}

/// Reads the file again and changes one entry, since another copy of the game may have changed the other
/// entries.
fn write_setting(storage: &dyn Storage, setting: Setting) -> io::Result<()> {
    let _lock = storage.lock();
    let mut table = read_settings(storage).or_else(|_| {
        make_backup(storage, player_settings::FILE, player_settings::FILE, "replaced")
            .map(|()| toml::Table::new())
    })?;
    player_settings::set(&mut table, setting);
    storage.write(player_settings::FILE, table.to_string().as_bytes(), false)
}

impl SaveStore {
    pub fn new(storage: impl Storage + 'static) -> SaveStore {
        SaveStore { storage: Some(Rc::new(storage)), session: Rc::default() }
    }

    /// The slots as they are in the storage now.
    pub fn read_slots(&self) -> Option<Slots> {
        let storage = self.storage.as_deref()?;
        let known_files = &mut self.session.borrow_mut().known_files;
        storage.remove_temp_files();
        known_files.clear();
        let slots = slot_files(storage).into_iter().take(MAX_SLOTS).map(|(slot, name)| {
            let bytes = storage
                .read(&name, file::MAX_FILE_BYTES + 1)
                .map_err(|error| Unusable::Unreadable(error.kind()));
            let save = bytes.and_then(|bytes| {
                let file::Parsed { save, is_complete } = file::parse(&bytes)?;
                known_files
                    .extend(is_complete.then(|| {
                        (slot.clone(), KnownFile { digest: xxh3_64(&bytes), writer: Writer::Game })
                    }));
                Ok(Rc::new(save))
            });
            let save = save.map_err(|why| format!("the saved game \"{slot}\" {why}").into());
            (slot, save)
        });
        Some(Rc::new(slots.collect()))
    }

    /// The player's settings that have been stored.
    pub fn read_settings(&self) -> Vec<Setting> {
        let settings = &mut self.session.borrow_mut().settings;
        *settings =
            self.storage.as_deref().and_then(|storage| read_settings(storage).ok()).unwrap_or_default();
        player_settings::settings_in(settings)
    }

    /// Runs a tick in which the calls in `refusals` fail. The storage is written to only if `is_live`.
    /// Returns the tick's result, and the given refusals with any new ones.
    pub fn with_writes<T>(
        &self,
        is_live: bool,
        refusals: Vec<Refusal>,
        tick: impl FnOnce() -> T,
    ) -> (T, Vec<Refusal>) {
        self.session.borrow_mut().is_live = is_live;
        self.session.borrow_mut().refusals = refusals;
        let outcome = tick();
        let mut session = self.session.borrow_mut();
        session.is_live = false;
        (outcome, std::mem::take(&mut session.refusals))
    }

    fn change(
        &self,
        call: u64,
        work: impl FnOnce(&mut Session, &dyn Storage) -> Result<(), String>,
    ) -> Result<(), Rc<str>> {
        let session = &mut *self.session.borrow_mut();
        if let Some(refusal) = session.refusals.iter().find(|refusal| refusal.call == call) {
            return Err(refusal.why.clone());
        }
        let Some(storage) = self.storage.as_deref().filter(|_| session.is_live) else { return Ok(()) };
        let outcome = work(session, storage).map_err(Rc::<str>::from);
        outcome.inspect_err(|why| session.refusals.push(Refusal { call, why: why.clone() }))
    }

    pub(super) fn write(&self, call: u64, slot: &str, save: &Save, writer: Writer) -> Result<(), Rc<str>> {
        self.change(call, |session, storage| {
            let written = session.write_slot(storage, slot, save, writer);
            written.map_err(|why| format!("the game cannot be saved as \"{slot}\": {why}"))
        })
    }

    pub(super) fn erase(&self, call: u64, slot: &str, writer: Writer) -> Result<(), Rc<str>> {
        self.change(call, |session, storage| {
            let erased = session.erase_slot(storage, slot, writer);
            erased.map_err(|error| {
                format!("the saved game \"{slot}\" cannot be erased: {}", describe_error(error))
            })
        })
    }

    pub(super) fn write_setting(&self, setting: Setting) {
        let session = &mut *self.session.borrow_mut();
        let Some(storage) = self.storage.as_deref().filter(|_| session.is_live) else { return };
        let before = session.settings.clone();
        player_settings::set(&mut session.settings, setting.clone());
        if session.settings != before
            && let Err(error) = write_setting(storage, setting)
        {
            session.note_failure(format!("the settings cannot be saved: {}", describe_error(error)).into());
        }
    }

    pub(super) fn note_failure(&self, why: Rc<str>) {
        self.session.borrow_mut().note_failure(why);
    }

    /// Why saving has failed since the last call, as messages for the player.
    pub fn take_failures(&self) -> Vec<Rc<str>> {
        std::mem::take(&mut self.session.borrow_mut().failures)
    }
}
