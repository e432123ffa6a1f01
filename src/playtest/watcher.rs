//! Hearing of saves. Editors save by rename, by truncating and in bursts, so folders are watched, and names are
//! given only once all has been quiet for a moment.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::content::{Folder, Kind, Layout};

const QUIET: Duration = Duration::from_millis(35);
/// A burst that goes on for this long is taken as it is.
const LONGEST_BURST: Duration = Duration::from_secs(2);

pub struct Watcher {
    folder: Folder,
    inner: RecommendedWatcher,
    events: Receiver<(Instant, notify::Result<notify::Event>)>,
    watched: BTreeSet<PathBuf>,
    touched: BTreeSet<String>,
    /// The first and last event of this burst.
    burst: Option<(Instant, Instant)>,
}

impl Watcher {
    pub fn new(folder: Folder) -> notify::Result<Watcher> {
        let (sender, events) = channel();
        let inner = notify::recommended_watcher(move |event| drop(sender.send((Instant::now(), event))))?;
        let mut watcher = Watcher {
            folder,
            inner,
            events,
            watched: BTreeSet::new(),
            touched: BTreeSet::new(),
            burst: None,
        };
        watcher.inner.watch(&watcher.folder.root, RecursiveMode::NonRecursive)?;
        Ok(watcher)
    }

    /// Watches `scripts/` and `assets/`, and the folders of these files. The rest of a game's folder may be anything.
    pub fn cover<'a>(&mut self, files: impl Iterator<Item = &'a String>) {
        let trees: &[&str] = if self.folder.layout == Layout::Folder { &["scripts", "assets"] } else { &[] };
        let outside = files.filter(|name| !trees.iter().any(|tree| name.starts_with(&format!("{tree}/"))));
        let folders = outside.flat_map(|name| {
            name.match_indices('/').map(|(end, _)| (&name[..end], RecursiveMode::NonRecursive))
        });
        for (name, mode) in trees.iter().map(|tree| (*tree, RecursiveMode::Recursive)).chain(folders) {
            let path = self.folder.root.join(name);
            if !self.watched.contains(&path) && self.inner.watch(&path, mode).is_ok() {
                self.watched.insert(path);
            }
        }
    }

    /// The files and folders that a finished burst touched, and when it ended. An empty name is the whole game.
    pub fn poll(&mut self) -> Option<(BTreeSet<String>, Instant)> {
        while let Ok((at, event)) = self.events.try_recv() {
            let names: Vec<String> = match event {
                Ok(event) if matches!(event.kind, EventKind::Access(_)) => continue,
                Ok(event) if !event.need_rescan() => {
                    self.watched.retain(|folder| !event.paths.contains(folder));
                    let matters =
                        |path: &&PathBuf| Kind::of(&path.to_string_lossy()).is_some() || path.is_dir();
                    event.paths.iter().filter(matters).filter_map(|path| self.folder.name_of(path)).collect()
                }
                _ => vec![String::new()],
            };
            if !names.is_empty() {
                self.touched.extend(names);
                self.burst = Some((self.burst.map_or(at, |(first, _)| first), at));
            }
        }
        let (_, last) = self
            .burst
            .take_if(|(first, last)| last.elapsed() >= QUIET || first.elapsed() >= LONGEST_BURST)?;
        Some((std::mem::take(&mut self.touched), last))
    }
}
