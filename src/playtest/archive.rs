//! Where a playtest's takes are stored: `.retake/` in the game's folder, and the file that `--record` names.
//!
//! A run records into `0007.take`, and after each branch into `0007_branch_1.take` and so on.
//! Before an edit changes what was played, the take is copied to `0007_before_edit_1.take` and so on.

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
    /// The run's number. `None` if the author has renamed the take.
    run: Option<u32>,
    pub path: PathBuf,
    pub bytes: u64,
    pub written: SystemTime,
}

/// The run number in a take's file stem, if the stem is one that `Archive` generates.
fn run_of(stem: &str) -> Option<u32> {
    let (digits, suffix) = stem.split_at(stem.find('_').unwrap_or(stem.len()));
    let run = digits.parse().ok().filter(|run| format!("{run:04}") == digits)?;
    let number = suffix.strip_prefix("_branch_").or(suffix.strip_prefix("_before_edit_"));
    (suffix.is_empty() || number.is_some_and(|number| number.parse::<u32>().is_ok())).then_some(run)
}

/// Lists the takes that the author has renamed, and then the others, oldest first.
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

/// Removes all but the latest `KEPT_RUNS` runs, counting `run`, and then the oldest takes beyond `max_bytes`.
/// Takes that the author has renamed are never removed.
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

/// Removes the temporary files left by playtests that were killed while they rewrote a take.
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
    /// `branch_count` and `backup_count` are for this run.
    branch_count: u32,
    backup_count: u32,
    /// The first recorder writes into `folder`.
    /// The flag says whether the last write failed, so that a failure is reported once.
    recorders: Vec<(Recorder, bool)>,
    /// The length of the take in the files. `None` if the files have to be rewritten.
    ticks: Option<u64>,
    last_save: Instant,
    may_prune: bool,
    failures: Vec<Problem>,
}

impl Archive {
    /// `may_prune` must be false if the take that is being played may be among the oldest.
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

    /// Restarts the save interval without writing anything.
    pub fn postpone_save(&mut self) {
        self.last_save = Instant::now();
    }

    /// Makes the next `save` rewrite the files. Call this when the take's past has changed.
    pub fn start_over(&mut self) {
        self.ticks = None;
        for (recorder, _) in &mut self.recorders {
            recorder.start_over();
        }
    }

    /// Ends the current file, and continues recording in a new file.
    /// Returns the old file's path, if that file is complete.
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

    /// Copies the take so far to another file, since the current file is about to be rewritten.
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
