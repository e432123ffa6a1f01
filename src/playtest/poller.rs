//! Finding saved files by their sizes and times, for drives on which the system sends no events.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_millis(250);

/// A file's size and the time of its last change. A missing file has none.
type Stamp = Option<(u64, Option<SystemTime>)>;
/// Each file's name, its path, and its stamp when it was last reported.
type Known = BTreeMap<String, (PathBuf, Stamp)>;

pub struct Poller {
    known: Arc<Mutex<Known>>,
    suspects: Receiver<String>,
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.len(), it.modified().ok()))
}

fn lock(known: &Mutex<Known>) -> MutexGuard<'_, Known> {
    known.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Poller {
    /// The files are examined on another thread, since a network drive may be slow to answer.
    pub fn start() -> Poller {
        let known = Arc::<Mutex<Known>>::default();
        let (sender, suspects) = channel();
        let shared = Arc::downgrade(&known);
        std::thread::spawn(move || {
            while let Some(files) = shared.upgrade().map(|known| lock(&known).clone()) {
                let began = Instant::now();
                let changed = files.into_iter().filter(|(_, (path, seen))| stamp(path) != *seen);
                changed.for_each(|(name, _)| _ = sender.send(name));
                // This takes at most a tenth of the time.
                std::thread::sleep(INTERVAL.max(9 * began.elapsed()));
            }
        });
        Poller { known, suspects }
    }

    pub fn watch(&self, name: &str, path: impl FnOnce() -> PathBuf) {
        lock(&self.known).entry(name.to_owned()).or_insert_with(|| {
            let path = path();
            (path.clone(), stamp(&path))
        });
    }

    /// Keeps files that are about to be read from being reported a second time.
    pub fn mark_seen(&self, is_read: impl Fn(&str) -> bool) {
        let mut known = lock(&self.known);
        known.iter_mut().filter(|(name, _)| is_read(name)).for_each(|(_, (path, seen))| *seen = stamp(path));
    }

    pub fn changed(&self) -> Vec<String> {
        let differs =
            |name: &String| lock(&self.known).get(name).is_some_and(|(path, seen)| stamp(path) != *seen);
        self.suspects.try_iter().filter(differs).collect()
    }
}
