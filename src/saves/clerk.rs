//! The folder of saved games. Only a tick that is played for the first time writes to it, and what the disk refuses
//! goes into the take, so that a replay hears the same.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{MOST_SLOTS, Save, Slot, Slots, file};
use crate::content::{portable_name, write_durably};

/// Why one of a scene's calls could not change the folder. Takes store these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    call: u64,
    why: Rc<str>,
}

#[derive(Default)]
struct Duty {
    is_live: bool,
    refusals: Vec<Refusal>,
}

/// With no folder, saved games are only in memory.
#[derive(Clone, Default)]
pub struct Clerk {
    folder: Option<Rc<Path>>,
    duty: Rc<RefCell<Duty>>,
}

/// The files in a folder that are slots, each with its name.
fn list(folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")));
    let mut found: Vec<_> =
        paths.filter_map(|path| Some((portable_name(path.file_stem()?.to_str()?).ok()?, path))).collect();
    found.sort();
    found
}

fn locate(folder: &Path, name: &str) -> PathBuf {
    let found = list(folder).into_iter().rfind(|(other, _)| other == name);
    found.map_or_else(|| folder.join(format!("{name}.json")), |(_, path)| path)
}

/// Only the kind of an error is told, since the system's own words may have a player's folders in them.
fn read(name: &str, path: &Path) -> Slot {
    let mut bytes = Vec::new();
    let opened =
        if path.is_file() { std::fs::File::open(path) } else { Err(io::ErrorKind::InvalidData.into()) };
    let outcome = match opened.and_then(|it| it.take(file::LARGEST as u64 + 1).read_to_end(&mut bytes)) {
        Ok(_) => file::parse(bytes),
        Err(error) => Err(format!("cannot be read: {}", error.kind())),
    };
    outcome.map(Rc::new).map_err(|why| format!("the saved game \"{name}\" {why}").into())
}

impl Clerk {
    pub fn new(folder: Option<PathBuf>) -> Clerk {
        Clerk { folder: folder.map(Rc::from), duty: Rc::default() }
    }

    /// The slots as they are in the folder now.
    pub fn read_all(&self) -> Option<Slots> {
        let files = list(self.folder.as_ref()?).into_iter().take(MOST_SLOTS);
        Some(Rc::new(files.map(|(name, path)| (name.clone(), read(&name, &path))).collect()))
    }

    /// Runs a tick in which the calls of `refusals` fail, and the folder is written to if it `is_live`.
    /// Returns those refusals, and any new ones.
    pub fn attend<T>(
        &self,
        is_live: bool,
        refusals: Vec<Refusal>,
        tick: impl FnOnce() -> T,
    ) -> (T, Vec<Refusal>) {
        self.duty.replace(Duty { is_live, refusals });
        let outcome = tick();
        (outcome, self.duty.take().refusals)
    }

    fn change(&self, call: u64, work: impl FnOnce(&Path) -> Result<(), Rc<str>>) -> Result<(), Rc<str>> {
        let mut duty = self.duty.borrow_mut();
        if let Some(refusal) = duty.refusals.iter().find(|refusal| refusal.call == call) {
            return Err(refusal.why.clone());
        }
        let Some(folder) = self.folder.as_ref().filter(|_| duty.is_live) else { return Ok(()) };
        work(folder).inspect_err(|why| duty.refusals.push(Refusal { call, why: why.clone() }))
    }

    /// A file that cannot be read stays as it is, also one that has become so since the game started.
    pub(super) fn write(&self, call: u64, name: &str, save: &Save) -> Result<(), Rc<str>> {
        self.change(call, |folder| {
            let path = locate(folder, name);
            if path.exists() {
                read(name, &path)?;
            }
            let written = file::text(save).and_then(|text| {
                write_durably(&path, text.as_bytes()).map_err(|error| error.kind().to_string())
            });
            written.map_err(|why| format!("the game cannot be saved as \"{name}\": {why}").into())
        })
    }

    /// A file that cannot be read is set aside, since a newer Retake or a person may yet make sense of it.
    pub(super) fn erase(&self, call: u64, name: &str) -> Result<(), Rc<str>> {
        self.change(call, |folder| {
            let path = locate(folder, name);
            let erased = match read(name, &path) {
                _ if !path.exists() => Ok(()),
                Ok(_) => std::fs::remove_file(&path),
                Err(_) => {
                    let mut places = (1..).map(|number| folder.join(format!("{name}.erased-{number}")));
                    std::fs::rename(
                        &path,
                        places.find(|place| !place.exists()).expect("numbers do not run out"),
                    )
                }
            };
            erased.map_err(|error| {
                format!("the saved game \"{name}\" cannot be erased: {}", error.kind()).into()
            })
        })
    }
}
