//! Where a playtest's takes are kept: `.retake/` in the game's folder, and the file that was asked for.
//!
//! A run records into `0007.take`, and after each branch into `0007_branch_1.take` and so on. What an edit is about to
//! change is copied to `0007_before_edit_1.take` and so on.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::content::Problem;
use crate::system::{Folder, Recorder, is_temp_file};
use crate::take::Take;

const KEPT_RUNS: usize = 20;
const MAX_BYTES: u64 = 500 << 20;
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

/// A take in the folder.
pub struct StoredTake {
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
pub fn list(folder: &Path) -> Vec<StoredTake> {
    let stored = std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let run = run_of(name.strip_suffix(".take")?);
        let metadata = entry.metadata().ok()?;
        Some(StoredTake {
            run,
            path: entry.path(),
            bytes: metadata.len(),
            written: metadata.modified().ok()?,
        })
    });
    let mut stored: Vec<StoredTake> = stored.collect();
    stored.sort_by_key(|it| (it.run, it.written, it.path.clone()));
    stored
}

/// Removes the runs before the latest twenty, of which `run` is one, and then the oldest takes past `most_bytes`.
/// It spares those that the author has named.
pub fn prune(folder: &Path, run: u32, max_bytes: u64) {
    let mut runs = vec![run];
    let mut bytes = 0;
    for (index, stored) in list(folder).iter().rev().filter(|stored| stored.run.is_some()).enumerate() {
        runs.extend(stored.run.filter(|run| !runs.contains(run)));
        bytes += stored.bytes;
        if runs.len() > KEPT_RUNS || (bytes > max_bytes && index > 0) {
            let _ = std::fs::remove_file(&stored.path);
        }
    }
}

/// Removes what a playtest that was killed has left of a take that it was writing anew.
fn remove_temp_files(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        if is_temp_file(&entry.file_name().to_string_lossy()) && age > Some(Duration::from_secs(60)) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

pub struct Archive {
    folder: PathBuf,
    run: u32,
    /// How many of each there have been in this run.
    branch_count: u32,
    backup_count: u32,
    /// The first is the one in `folder`. Each with whether its last write failed, which is told of once.
    recorders: Vec<(Recorder, bool)>,
    /// The length of what the files hold, unless they are to be written anew.
    ticks: Option<u64>,
    last_save: Instant,
    may_prune: bool,
    failures: Vec<Problem>,
}

impl Archive {
    /// It must not prune if the take that is being played may be among the oldest.
    pub fn new(game: &Folder, extra_path: Option<PathBuf>, may_prune: bool) -> Archive {
        let folder = game.root.join(".retake");
        remove_temp_files(&folder);
        let run = list(&folder).last().and_then(|last| last.run).map_or(1, |last| last.saturating_add(1));
        let paths = [folder.join(format!("{run:04}.take"))].into_iter().chain(extra_path);
        let recorders = paths.map(|path| (Recorder::new(path), false)).collect();
        let last_save = Instant::now();
        let failures = Vec::new();
        let archive = Archive {
            folder,
            run,
            branch_count: 0,
            backup_count: 0,
            recorders,
            ticks: None,
            last_save,
            may_prune,
            failures,
        };
        archive.prune();
        archive
    }

    fn prune(&self) {
        if self.may_prune {
            prune(&self.folder, self.run, MAX_BYTES);
        }
    }

    pub fn path(&self) -> &Path {
        self.recorders[0].0.path()
    }

    pub fn is_complete(&self) -> bool {
        self.recorders[0].0.is_complete()
    }

    pub fn ticks(&self) -> Option<u64> {
        self.ticks
    }

    pub fn is_due(&self) -> bool {
        self.last_save.elapsed() >= SAVE_INTERVAL
    }

    /// Says that there is nothing to save for now.
    pub fn postpone_save(&mut self) {
        self.last_save = Instant::now();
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
        let kept = self.is_complete().then(|| self.path().to_owned());
        let _ = self.recorders[0].0.end();
        self.prune();
        self.branch_count += 1;
        let name = format!("{:04}_branch_{}.take", self.run, self.branch_count);
        self.recorders[0].0 = Recorder::new(self.folder.join(name));
        self.start_over();
        kept
    }

    /// Keeps the take so far in another file, since this one is about to be written anew.
    pub fn back_up(&mut self) {
        let is_complete = self.is_complete();
        let _ = self.recorders[0].0.end();
        self.prune();
        self.backup_count += 1;
        let copy = self.folder.join(format!("{:04}_before_edit_{}.take", self.run, self.backup_count));
        if let (Err(error), true) = (std::fs::copy(self.path(), &copy), is_complete) {
            self.failures.push(Problem::in_file(
                &copy.display().to_string(),
                format!("cannot keep the take: {error}"),
            ));
        }
        self.start_over();
    }

    /// Writes what is new in `take`.
    pub fn save(&mut self, take: &Take) {
        self.last_save = Instant::now();
        self.ticks = Some(take.ticks());
        self.write(|recorder| recorder.save(take));
    }

    pub fn end(&mut self) {
        self.write(Recorder::end);
    }

    fn write(&mut self, write: impl Fn(&mut Recorder) -> Result<(), Problem>) {
        for (recorder, has_failed) in &mut self.recorders {
            let failure = write(recorder).err();
            self.failures.extend(failure.filter(|_| !*has_failed));
            *has_failed = !recorder.is_complete();
        }
    }

    pub fn take_failures(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.failures)
    }
}
