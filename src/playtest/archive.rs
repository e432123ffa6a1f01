//! Where a playtest's takes are kept: `.retake/` in the game's folder, and the file that was asked for.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::content::{Folder, Problem};
use crate::take::{Recorder, Take};

const KEPT: usize = 20;
const SAVE_EVERY: Duration = Duration::from_millis(500);

pub struct Archive {
    folder: PathBuf,
    /// The first is the one in `folder`. Each with whether it has been reported to fail.
    recorders: Vec<(Recorder, bool)>,
    saved: Instant,
}

/// The path after the highest number in `folder`. The oldest takes are removed to make room for it.
fn next_path(folder: &Path) -> PathBuf {
    let names = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    let mut numbers: Vec<u32> = names.filter_map(|name| name.strip_suffix(".take")?.parse().ok()).collect();
    numbers.sort_unstable();
    let path = |number: u32| folder.join(format!("{number:04}.take"));
    numbers.iter().rev().skip(KEPT - 1).for_each(|old| drop(std::fs::remove_file(path(*old))));
    path(numbers.last().map_or(1, |last| last.saturating_add(1)))
}

impl Archive {
    pub fn new(game: &Folder, asked: Option<PathBuf>) -> Archive {
        let folder = game.root.join(".retake");
        let recorders =
            [next_path(&folder)].into_iter().chain(asked).map(|path| (Recorder::new(path), false)).collect();
        Archive { folder, recorders, saved: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        self.saved.elapsed() >= SAVE_EVERY
    }

    pub fn start_over(&mut self) {
        self.recorders.iter_mut().for_each(|(recorder, _)| recorder.start_over());
    }

    /// Leaves the take so far as a file of its own, and records on into a new one.
    pub fn fork(&mut self) {
        let _ = self.recorders[0].0.end();
        self.recorders[0].0 = Recorder::new(next_path(&self.folder));
        self.start_over();
    }

    /// Writes what is new in `take`. Returns the failures that have not been reported yet.
    pub fn save(&mut self, take: Option<&Take>, is_over: bool) -> Vec<Problem> {
        self.saved = Instant::now();
        let failures = self.recorders.iter_mut().filter_map(|(recorder, reported)| {
            let saved = take
                .map_or(Ok(()), |take| recorder.save(take))
                .and_then(|()| if is_over { recorder.end() } else { Ok(()) });
            saved.err().filter(|_| !std::mem::replace(reported, true))
        });
        failures.collect()
    }
}
