//! Where a playtest's takes are kept: `.retake/` in the game's folder, and the file that was asked for.
//!
//! A run records into `0007.take`, and after each branch into `0007_branch_1.take` and so on. What an edit is about to
//! change is copied to `0007_before_edit_1.take` and so on.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::content::Problem;
use crate::system::{Folder, Recorder, is_draft};
use crate::take::Take;

const KEPT_RUNS: usize = 20;
const MOST_BYTES: u64 = 500 << 20;
const SAVE_EVERY: Duration = Duration::from_millis(500);

/// A take in the folder.
pub struct Stored {
    /// None if the author has named it.
    run: Option<u32>,
    pub path: PathBuf,
    pub bytes: u64,
    pub written: SystemTime,
}

/// The run that a take is of, if the name before its extension is one that is given here.
fn run_of(stem: &str) -> Option<u32> {
    let (digits, suffix) = stem.split_at(stem.find('_').unwrap_or(stem.len()));
    let run = digits.parse().ok().filter(|run| format!("{run:04}") == digits)?;
    let number = suffix.strip_prefix("_branch_").or(suffix.strip_prefix("_before_edit_"));
    (suffix.is_empty() || number.is_some_and(|number| number.parse::<u32>().is_ok())).then_some(run)
}

/// Those that the author has named, and then the others, oldest first.
pub fn list(folder: &Path) -> Vec<Stored> {
    let stored = std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let run = run_of(name.strip_suffix(".take")?);
        let about = entry.metadata().ok()?;
        Some(Stored { run, path: entry.path(), bytes: about.len(), written: about.modified().ok()? })
    });
    let mut stored: Vec<Stored> = stored.collect();
    stored.sort_by_key(|it| (it.run, it.written, it.path.clone()));
    stored
}

/// Removes the runs before the latest twenty, of which `run` is one, and then the oldest takes past `most_bytes`.
/// It spares those that the author has named.
pub fn prune(folder: &Path, run: u32, most_bytes: u64) {
    let (mut runs, mut bytes) = (vec![run], 0);
    for (place, stored) in list(folder).iter().rev().filter(|stored| stored.run.is_some()).enumerate() {
        runs.extend(stored.run.filter(|run| !runs.contains(run)));
        bytes += stored.bytes;
        if runs.len() > KEPT_RUNS || (bytes > most_bytes && place > 0) {
            let _ = std::fs::remove_file(&stored.path);
        }
    }
}

/// Removes what a playtest that was killed has left of a take that it was writing anew.
fn clear_drafts(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().ok().and_then(|about| about.modified().ok()?.elapsed().ok());
        if is_draft(&entry.file_name().to_string_lossy()) && age > Some(Duration::from_secs(60)) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

pub struct Archive {
    folder: PathBuf,
    run: u32,
    /// How many of each there have been in this run.
    branches: u32,
    copies: u32,
    /// The first is the one in `folder`. Each with whether its last write failed, which is told of once.
    recorders: Vec<(Recorder, bool)>,
    /// The length of what the files hold, unless they are to be written anew.
    ticks: Option<u64>,
    saved: Instant,
    may_prune: bool,
    failures: Vec<Problem>,
}

impl Archive {
    /// It must not prune if the take that is being played may be among the oldest.
    pub fn new(game: &Folder, asked: Option<PathBuf>, may_prune: bool) -> Archive {
        let folder = game.root.join(".retake");
        clear_drafts(&folder);
        let run = list(&folder).last().and_then(|last| last.run).map_or(1, |last| last.saturating_add(1));
        let paths = [folder.join(format!("{run:04}.take"))].into_iter().chain(asked);
        let recorders = paths.map(|path| (Recorder::new(path), false)).collect();
        let (saved, failures) = (Instant::now(), Vec::new());
        let archive = Archive {
            folder,
            run,
            branches: 0,
            copies: 0,
            recorders,
            ticks: None,
            saved,
            may_prune,
            failures,
        };
        archive.prune();
        archive
    }

    fn prune(&self) {
        if self.may_prune {
            prune(&self.folder, self.run, MOST_BYTES);
        }
    }

    pub fn path(&self) -> &Path {
        self.recorders[0].0.path()
    }

    pub fn is_whole(&self) -> bool {
        self.recorders[0].0.is_whole()
    }

    pub fn ticks(&self) -> Option<u64> {
        self.ticks
    }

    pub fn is_due(&self) -> bool {
        self.saved.elapsed() >= SAVE_EVERY
    }

    /// Says that there is nothing to save for now.
    pub fn rest(&mut self) {
        self.saved = Instant::now();
    }

    /// Says that the take's past has changed.
    pub fn start_over(&mut self) {
        self.ticks = None;
        for (recorder, _) in &mut self.recorders {
            recorder.start_over();
        }
    }

    /// Leaves the take so far as a file of its own, and records on into a new one. Returns the old file, if it is whole.
    pub fn fork(&mut self) -> Option<PathBuf> {
        let kept = self.is_whole().then(|| self.path().to_owned());
        let _ = self.recorders[0].0.end();
        self.prune();
        self.branches += 1;
        let name = format!("{:04}_branch_{}.take", self.run, self.branches);
        self.recorders[0].0 = Recorder::new(self.folder.join(name));
        self.start_over();
        kept
    }

    /// Keeps the take so far in another file, since this one is about to be written anew.
    pub fn keep_a_copy(&mut self) {
        let is_whole = self.is_whole();
        let _ = self.recorders[0].0.end();
        self.prune();
        self.copies += 1;
        let copy = self.folder.join(format!("{:04}_before_edit_{}.take", self.run, self.copies));
        if let (Err(error), true) = (std::fs::copy(self.path(), &copy), is_whole) {
            self.failures.push(Problem::in_file(
                &copy.display().to_string(),
                format!("cannot keep the take: {error}"),
            ));
        }
        self.start_over();
    }

    /// Writes what is new in `take`.
    pub fn save(&mut self, take: &Take) {
        (self.saved, self.ticks) = (Instant::now(), Some(take.ticks()));
        self.write(|recorder| recorder.save(take));
    }

    pub fn end(&mut self) {
        self.write(Recorder::end);
    }

    fn write(&mut self, write: impl Fn(&mut Recorder) -> Result<(), Problem>) {
        for (recorder, has_failed) in &mut self.recorders {
            let failure = write(recorder).err();
            self.failures.extend(failure.filter(|_| !*has_failed));
            *has_failed = !recorder.is_whole();
        }
    }

    pub fn take_failures(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.failures)
    }
}
