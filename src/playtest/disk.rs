//! Turning files that were saved on disk into valid changes.
//! Contents are compared, and a broken file is held back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::watcher::{self, Watcher};
use crate::content::{Assets, Changes, File, FileKind, Files, Layout, Problem, SETTINGS, Settings, Source};
use crate::recording::Run;
use crate::reload::other_files_of_its_module;
use crate::script::check_syntax;
use crate::system::{Folder, terminal};
use crate::take::Position;

/// An empty or missing file is probably in the middle of being saved, so it is ignored for this long.
const GRACE_PERIOD: Duration = Duration::from_millis(1500);

pub struct SavedFiles {
    /// The files whose contents have changed, even if only in their pixels or sound.
    pub names: Vec<String>,
    pub at: Instant,
}

impl SavedFiles {
    pub fn add(&mut self, names: &[String]) {
        let new: Vec<String> = names.iter().filter(|name| !self.names.contains(name)).cloned().collect();
        self.names.extend(new);
    }

    pub fn summary(&self) -> String {
        match &self.names[..] {
            [first, _, _, rest @ ..] if !rest.is_empty() => format!("{first} and {} more", rest.len() + 2),
            few => few.join(", "),
        }
    }

    /// The message that says where the files have landed.
    pub fn reload_message(&self, landing_text: &str) -> String {
        format!("reloaded {}: {landing_text}, in {} ms", self.summary(), self.at.elapsed().as_millis())
    }
}

pub struct DiskFiles {
    folder: Folder,
    watcher: Option<Watcher>,
    /// The last valid version of each file.
    pub files: Files,
    rejected: BTreeMap<String, Problem>,
    /// Files that are empty or missing, and since when.
    empty_since: BTreeMap<String, Instant>,
    /// How many of the game's files have been registered with the watcher.
    watched_count: usize,
    /// The files whose pixels, sound or font have changed, until the window takes them.
    pub changed_media: Vec<String>,
    /// The files that have been saved and have not landed yet.
    pub pending: Option<SavedFiles>,
    /// If the last saved cutscene played in an earlier scene: where it began, and the files that were saved.
    pub revisit: Option<(Position, Vec<String>)>,
    /// The history's `rewrite_count` when the world was last known to have all the current files.
    pub checked_at: Option<u64>,
    /// The files that were reported as having old code after the last seek.
    pub reported_old_files: Vec<String>,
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
        let watcher = (!run.is_playback).then(|| Watcher::new(folder.clone()));
        let mut disk = DiskFiles {
            folder,
            watcher,
            files: run.game.current_files().clone(),
            rejected: BTreeMap::new(),
            empty_since: BTreeMap::new(),
            watched_count: 0,
            changed_media: Vec::new(),
            pending: None,
            revisit: None,
            checked_at: None,
            reported_old_files: Vec::new(),
        };
        disk.watch_files();
        // The empty name stands for the whole game, so the first poll finds any file saved before watching
        // began.
        disk.empty_since
            .extend(disk.watcher.is_some().then(|| (String::new(), Instant::now() - GRACE_PERIOD)));
        disk
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.rejected.values().next()
    }

    /// For tests, which call `read_changes` directly.
    #[cfg(test)]
    pub fn stop_watching(&mut self) {
        self.watcher = None;
    }

    fn watch_files(&mut self) {
        let known = self.files.base.known();
        self.watched_count = known.len();
        if let Some(watcher) = &mut self.watcher {
            watcher.watch_files(known.keys());
        }
    }

    /// The touched files that matter: files that the game has asked for, and new scripts.
    fn candidates(&self, touched: BTreeSet<String>) -> BTreeSet<String> {
        let is_touched = |name: &str| watcher::is_touched(name, &touched);
        if self.folder.layout == Layout::Folder {
            let scripts = self
                .folder
                .list("scripts")
                .into_iter()
                .filter(|name| FileKind::of(name) == Some(FileKind::Script));
            scripts.filter(|name| is_touched(name)).for_each(|name| self.files.base.mark_missing(&name));
        }
        // A new file may be the new location of a module whose file was removed earlier.
        let others: Vec<String> =
            touched.iter().flat_map(|name| other_files_of_its_module(&self.files, name)).collect();
        self.files
            .base
            .known()
            .keys()
            .filter(|name| is_touched(name) || self.rejected.contains_key(*name) || others.contains(name))
            .cloned()
            .collect()
    }

    /// Reverts scripts that have failed to load. They are tried again when any file is next saved.
    pub fn reject(&mut self, changes: &Changes, last_good: &Files, problem: Problem) {
        terminal::error(&problem);
        for name in changes.keys().filter(|name| FileKind::of(name) == Some(FileKind::Script)) {
            self.files.edit(&[(name.clone(), last_good.get(name))].into());
            self.rejected.insert(name.clone(), problem.clone());
        }
        // The other files that were saved with these scripts have yet to land.
        self.checked_at = None;
    }

    /// Whether a removed script has moved: to another file that `require` looks in, or to a new file with the
    /// same text.
    fn has_moved(&self, name: &str) -> bool {
        let text = self.files.get(name);
        let is_a_copy = |other: &String| other != name && self.folder.read(other) == text;
        let was_missing = |other: &&String| self.files.base.known().get(*other) == Some(&File::Missing);
        FileKind::of(name) == Some(FileKind::Script)
            && (other_files_of_its_module(&self.files, name)
                .iter()
                .any(|it| self.folder.read(it) != File::Missing)
                || self.folder.list(self.folder.layout.scripts()).iter().filter(was_missing).any(is_a_copy))
    }

    /// Treats `text` as if it had been saved in this file, until the file is next read.
    pub fn override_text(&mut self, name: &str, text: &str) {
        let file = File::Text(text.into());
        if self.watcher.is_some()
            && self.files.base.known().contains_key(name)
            && self.files.get(name) != file
        {
            self.files.edit(&[(name.to_owned(), file)].into());
            self.pending
                .get_or_insert(SavedFiles { names: Vec::new(), at: Instant::now() })
                .add(&[name.to_owned()]);
        }
    }

    /// Adds the files that have been saved since the last call to `pending`.
    pub fn poll(&mut self) {
        if let Some(saved) = self.newly_saved() {
            match &mut self.pending {
                Some(earlier) => earlier.add(&saved.names),
                None => self.pending = Some(saved),
            }
        }
    }

    fn newly_saved(&mut self) -> Option<SavedFiles> {
        if self.files.base.known().len() != self.watched_count {
            self.watch_files();
        }
        let overdue: BTreeSet<String> = self
            .empty_since
            .extract_if(.., |_, since| since.elapsed() >= GRACE_PERIOD)
            .map(|(name, _)| name)
            .collect();
        let (mut touched, at) = self
            .watcher
            .as_mut()?
            .poll()
            .or_else(|| (!overdue.is_empty()).then(|| (BTreeSet::new(), Instant::now())))?;
        touched.extend(overdue.iter().cloned());
        self.watch_files();
        self.read_changes(touched, &overdue, at)
    }

    /// Reads the touched files, and accepts each file that has changed and is valid.
    pub(super) fn read_changes(
        &mut self,
        touched: BTreeSet<String>,
        overdue: &BTreeSet<String>,
        at: Instant,
    ) -> Option<SavedFiles> {
        let mut changes = Changes::new();
        let mut was_rejected = BTreeMap::new();
        let mut moved = Changes::new();
        for name in self.candidates(touched) {
            let digest = self.folder.digest(&name);
            let file = self.folder.read(&name);
            let before = self.files.get(&name);
            if file == File::Missing && before != File::Missing && self.has_moved(&name) {
                self.empty_since.remove(&name);
                moved.insert(name, file);
                continue;
            }
            let is_empty = file == File::Missing
                || self.folder.locate(&name).metadata().is_ok_and(|metadata| metadata.len() == 0);
            if is_empty && file != before && !overdue.contains(&name) && !self.rejected.contains_key(&name) {
                self.empty_since.entry(name).or_insert(at);
                continue;
            }
            self.empty_since.remove(&name);
            was_rejected.extend(self.rejected.remove_entry(&name));
            if file != before
                || (!matches!(file, File::Text(_) | File::Missing) && digest != self.folder.digest(&name))
            {
                changes.insert(name, file);
            } else if was_rejected.contains_key(&name) {
                let verb = if FileKind::of(&name) == Some(FileKind::Script) { "compiles" } else { "loads" };
                terminal::note(&format!("{name} {verb} again; nothing changed"));
            }
        }
        // Files that were saved together are checked together: a map may need its new tileset.
        let mut together = self.files.clone();
        together.edit(&changes);
        changes.retain(|name, file| match check(name, &together) {
            Ok(()) => true,
            // A removed file keeps its old contents, for whatever still uses it.
            Err(_) if *file == File::Missing => {
                terminal::note(&format!("warning: {name} is gone; the game goes on with it as it was"));
                false
            }
            Err(problem) => {
                if was_rejected.get(name) != Some(&problem) {
                    terminal::error(&problem);
                }
                self.rejected.insert(name.clone(), problem);
                false
            }
        });
        self.files.edit(&changes);
        self.files.edit(&moved);
        self.changed_media.extend(
            changes.iter().filter(|(_, file)| !matches!(file, File::Text(_))).map(|(name, _)| name.clone()),
        );
        changes.append(&mut moved);
        (!changes.is_empty()).then(|| SavedFiles { names: changes.into_keys().collect(), at })
    }
}
