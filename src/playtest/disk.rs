//! Turning what was saved into changes that are whole: contents are compared, and what is broken waits.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::watcher::{Watcher, warn_of};
use crate::content::{Assets, Changes, File, FileKind, Files, Layout, Problem, SETTINGS, Settings, Source};
use crate::recording::Run;
use crate::reload::other_files_of_its_module;
use crate::script::check_syntax;
use crate::system::{Folder, terminal};
use crate::take::Position;

/// An empty or missing file is most likely in the middle of being saved, and is left alone for this long.
const GRACE: Duration = Duration::from_millis(1500);

pub struct SavedFiles {
    /// The files whose contents have changed, also where only their pixels or sound have.
    pub names: Vec<String>,
    pub at: Instant,
}

impl SavedFiles {
    pub fn add(&mut self, names: &[String]) {
        let new: Vec<String> = names.iter().filter(|name| !self.names.contains(name)).cloned().collect();
        self.names.extend(new);
    }

    pub fn in_words(&self) -> String {
        match &self.names[..] {
            [first, _, _, rest @ ..] if !rest.is_empty() => format!("{first} and {} more", rest.len() + 2),
            few => few.join(", "),
        }
    }

    /// The line that says where it has landed.
    pub fn line(&self, place: &str) -> String {
        format!("reloaded {}: {place}, in {} ms", self.in_words(), self.at.elapsed().as_millis())
    }
}

pub struct DiskFiles {
    folder: Folder,
    watcher: Option<Watcher>,
    /// The files as they were last saved whole.
    pub files: Files,
    refused: BTreeMap<String, Problem>,
    /// Files that are empty or missing, and since when.
    empty_since: BTreeMap<String, Instant>,
    /// How many of the game's files the watcher has been told of.
    covered: usize,
    /// The files whose pixels, sound or font have changed, until the window takes them.
    pub media: Vec<String>,
    /// What has been saved and has not landed yet.
    pub waiting: Option<SavedFiles>,
    /// Where the cutscene that was last saved began in an earlier scene, and the files of that save.
    pub revisit: Option<(Position, Vec<String>)>,
    /// The history's count of rewrites when the world was last known to have all of today's files.
    pub checked_at: Option<u64>,
    /// The files that the last moment sought was said to have old code of.
    pub told_as_old: Vec<String>,
}

fn check(name: &str, files: &Files) -> Result<(), Problem> {
    match FileKind::of(name) {
        _ if name == SETTINGS => Settings::read(files).map(drop),
        Some(FileKind::Script) => check_syntax(name, files),
        _ => Assets::new(files.clone()).check(name),
    }
}

impl DiskFiles {
    pub fn new(run: &Run, folder: Folder) -> DiskFiles {
        let unwatched = |error| warn_of(&folder.root, &error);
        let watcher =
            (!run.is_playback).then(|| Watcher::new(folder.clone()).map_err(unwatched).ok()).flatten();
        let (refused, empty_since) = Default::default();
        let mut saves = DiskFiles {
            folder,
            watcher,
            files: run.game.current_files().clone(),
            refused,
            empty_since,
            covered: 0,
            media: Vec::new(),
            waiting: None,
            revisit: None,
            checked_at: None,
            told_as_old: Vec::new(),
        };
        saves.cover();
        // Whatever was saved between reading the game and watching it is found by the first poll.
        saves.empty_since.extend(saves.watcher.is_some().then(|| (String::new(), Instant::now() - GRACE)));
        saves
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.refused.values().next()
    }

    /// For tests that hand their saves over themselves.
    #[cfg(test)]
    pub fn stop_watching(&mut self) {
        self.watcher = None;
    }

    fn cover(&mut self) {
        let known = self.files.base.known();
        self.covered = known.len();
        if let Some(watcher) = &mut self.watcher {
            watcher.cover(known.keys());
        }
    }

    /// The files that matter among those touched: the ones that the game has asked for, and new scripts.
    fn candidates(&self, touched: BTreeSet<String>) -> BTreeSet<String> {
        let within = |name: &str| {
            touched.iter().any(|it| {
                it.is_empty()
                    || name.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            })
        };
        if self.folder.layout == Layout::Folder {
            let scripts = self
                .folder
                .list("scripts")
                .into_iter()
                .filter(|name| FileKind::of(name) == Some(FileKind::Script));
            scripts.filter(|name| within(name)).for_each(|name| self.files.base.mark_missing(&name));
        }
        // A file that comes may be one that went earlier, in its new place.
        let others: Vec<String> =
            touched.iter().flat_map(|name| other_files_of_its_module(&self.files, name)).collect();
        self.files
            .base
            .known()
            .keys()
            .filter(|name| within(name) || self.refused.contains_key(*name) || others.contains(name))
            .cloned()
            .collect()
    }

    /// Takes back scripts that have failed as they loaded. They are tried again with the next save.
    pub fn refuse(&mut self, changes: &Changes, last_good: &Files, problem: Problem) {
        terminal::error(&problem);
        for name in changes.keys().filter(|name| FileKind::of(name) == Some(FileKind::Script)) {
            self.files.edit(&[(name.clone(), last_good.get(name))].into());
            self.refused.insert(name.clone(), problem.clone());
        }
        // What else was saved with them has yet to land.
        self.checked_at = None;
    }

    /// Whether a script that is gone is now in another file: one that `require` also looks in, or a new one with its text.
    fn has_moved(&self, name: &str) -> bool {
        let text = self.files.get(name);
        let is_a_copy = |other: &String| other != name && self.folder.read(other) == text;
        let mark_missing = |other: &&String| self.files.base.known().get(*other) == Some(&File::Missing);
        FileKind::of(name) == Some(FileKind::Script)
            && (other_files_of_its_module(&self.files, name)
                .iter()
                .any(|it| self.folder.read(it) != File::Missing)
                || self.folder.list(self.folder.layout.scripts()).iter().filter(mark_missing).any(is_a_copy))
    }

    /// Takes a text as if it had been saved in this file, until the file is next read.
    pub fn try_out(&mut self, name: &str, text: &str) {
        let file = File::Text(text.into());
        if self.watcher.is_some()
            && self.files.base.known().contains_key(name)
            && self.files.get(name) != file
        {
            self.files.edit(&[(name.to_owned(), file)].into());
            self.waiting
                .get_or_insert(SavedFiles { names: Vec::new(), at: Instant::now() })
                .add(&[name.to_owned()]);
        }
    }

    /// Adds what has been saved since the last call to `waiting`.
    pub fn poll(&mut self) {
        if let Some(saved) = self.newly_saved() {
            match &mut self.waiting {
                Some(earlier) => earlier.add(&saved.names),
                None => self.waiting = Some(saved),
            }
        }
    }

    fn newly_saved(&mut self) -> Option<SavedFiles> {
        if self.files.base.known().len() != self.covered {
            self.cover();
        }
        let overdue: BTreeSet<String> = self
            .empty_since
            .extract_if(.., |_, since| since.elapsed() >= GRACE)
            .map(|(name, _)| name)
            .collect();
        let (mut touched, at) = self
            .watcher
            .as_mut()?
            .poll()
            .or_else(|| (!overdue.is_empty()).then(|| (BTreeSet::new(), Instant::now())))?;
        touched.extend(overdue.iter().cloned());
        self.cover();
        self.examine(touched, &overdue, at)
    }

    /// Reads what was touched, and takes in what has changed and is whole.
    pub(super) fn examine(
        &mut self,
        touched: BTreeSet<String>,
        overdue: &BTreeSet<String>,
        at: Instant,
    ) -> Option<SavedFiles> {
        let (mut changes, mut was_refused) = (Changes::new(), BTreeMap::new());
        let mut moved = Changes::new();
        for name in self.candidates(touched) {
            let (digest, file, before) =
                (self.folder.digest(&name), self.folder.read(&name), self.files.get(&name));
            if file == File::Missing && before != File::Missing && self.has_moved(&name) {
                self.empty_since.remove(&name);
                moved.insert(name, file);
                continue;
            }
            let is_empty = file == File::Missing
                || self.folder.root.join(&name).metadata().is_ok_and(|about| about.len() == 0);
            if is_empty && file != before && !overdue.contains(&name) && !self.refused.contains_key(&name) {
                self.empty_since.entry(name).or_insert(at);
                continue;
            }
            self.empty_since.remove(&name);
            was_refused.extend(self.refused.remove_entry(&name));
            if file != before
                || (!matches!(file, File::Text(_) | File::Missing) && digest != self.folder.digest(&name))
            {
                changes.insert(name, file);
            } else if was_refused.contains_key(&name) {
                let does = if FileKind::of(&name) == Some(FileKind::Script) { "compiles" } else { "loads" };
                terminal::note(&format!("{name} {does} again; nothing changed"));
            }
        }
        // Files saved together are judged together: a map may need its new tileset.
        let mut together = self.files.clone();
        together.edit(&changes);
        changes.retain(|name, file| match check(name, &together) {
            Ok(()) => true,
            // What is gone stays as it was, for whatever still uses it.
            Err(_) if *file == File::Missing => {
                terminal::note(&format!("warning: {name} is gone; the game goes on with it as it was"));
                false
            }
            Err(problem) => {
                if was_refused.get(name) != Some(&problem) {
                    terminal::error(&problem);
                }
                self.refused.insert(name.clone(), problem);
                false
            }
        });
        self.files.edit(&changes);
        self.files.edit(&moved);
        self.media.extend(
            changes.iter().filter(|(_, file)| !matches!(file, File::Text(_))).map(|(name, _)| name.clone()),
        );
        changes.append(&mut moved);
        (!changes.is_empty()).then(|| SavedFiles { names: changes.into_keys().collect(), at })
    }
}
