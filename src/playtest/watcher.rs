//! Watching for saved files. Editors save by renaming, by truncating and in bursts, so whole folders are
//! watched, and names are reported only after a short time with no events.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::poller::Poller;
use crate::content::{FileKind, Layout, TILED_PROJECT};
use crate::system::Folder;

const DEBOUNCE: Duration = Duration::from_millis(35);
/// A burst of events is reported after this long, even if it continues.
const MAX_BURST: Duration = Duration::from_secs(2);

pub struct Watcher {
    folder: Folder,
    /// `None` if the system cannot watch files.
    inner: Option<RecommendedWatcher>,
    poller: Poller,
    events: Receiver<(Instant, notify::Result<notify::Event>)>,
    watched: BTreeSet<PathBuf>,
    /// The real path of each file that is reached through a link.
    links: BTreeMap<String, PathBuf>,
    touched: BTreeSet<String>,
    /// The times of the first and the last event of the current burst.
    burst: Option<(Instant, Instant)>,
}

/// Whether a name is among those that were touched, or is in such a folder. An empty name means the whole game.
pub fn is_touched(name: &str, touched: &BTreeSet<String>) -> bool {
    let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
    folders.chain(["", name]).any(|it| touched.contains(it))
}

impl Watcher {
    pub fn new(folder: Folder) -> Watcher {
        let (sender, events) = channel();
        let inner = notify::recommended_watcher(move |event| drop(sender.send((Instant::now(), event)))).ok();
        let mut watcher = Watcher {
            folder,
            inner,
            poller: Poller::start(),
            events,
            watched: BTreeSet::new(),
            links: BTreeMap::new(),
            touched: BTreeSet::new(),
            burst: None,
        };
        watcher.watch(watcher.folder.root.clone(), RecursiveMode::NonRecursive);
        watcher
    }

    /// Watches `scripts/`, `assets/` and the folders of these files.
    /// The rest of a game's folder may hold anything, and is not watched.
    pub fn watch_files<'a>(&mut self, files: impl Iterator<Item = &'a String>) {
        let trees: &[&str] = if self.folder.layout == Layout::Folder { &["scripts", "assets"] } else { &[] };
        let root = self.folder.root.clone();
        for tree in trees {
            self.watch(root.join(tree), RecursiveMode::Recursive);
        }
        self.links.clear();
        for name in files {
            self.poller.watch(name, || self.folder.locate(name));
            let path = root.join(name);
            let real = self
                .folder
                .locate(name)
                .canonicalize()
                .ok()
                .filter(|real| *real != path && real.starts_with(&root));
            for folder in
                [Some(&path), real.as_ref()].into_iter().flatten().flat_map(|it| it.ancestors().skip(1))
            {
                if folder != root
                    && folder.starts_with(&root)
                    && !trees.iter().any(|it| folder.starts_with(root.join(it)))
                {
                    self.watch(folder.to_owned(), RecursiveMode::NonRecursive);
                }
            }
            self.links.extend(real.map(|real| (name.clone(), real)));
        }
    }

    /// Where the system cannot watch a folder, the poller still finds its saves.
    fn watch(&mut self, path: PathBuf, mode: RecursiveMode) {
        if let Some(inner) = self.inner.as_mut().filter(|_| !self.watched.contains(&path) && path.is_dir()) {
            let _ = inner.watch(&path, mode);
            self.watched.insert(path);
        }
    }

    /// The names by which the game may know a file or a folder.
    fn names_of(&self, path: &Path) -> Vec<String> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let linked =
            self.links.iter().filter(|(_, target)| target.starts_with(&real)).map(|(name, _)| name.clone());
        let is_relevant = FileKind::of(&path.to_string_lossy()).is_some() || path.is_dir();
        let project = (path.extension() == Path::new(TILED_PROJECT).extension())
            .then(|| path.with_file_name(TILED_PROJECT));
        [path, &real]
            .into_iter()
            .chain(project.as_deref())
            .filter(|_| is_relevant)
            .filter_map(|it| self.folder.name_of(it))
            .chain(linked)
            .collect()
    }

    /// The files and folders that a finished burst touched, and when the burst ended.
    /// An empty name means the whole game.
    pub fn poll(&mut self) -> Option<(BTreeSet<String>, Instant)> {
        while let Ok((at, event)) = self.events.try_recv() {
            let names: Vec<String> = match event {
                Ok(event) if matches!(event.kind, EventKind::Access(_)) => continue,
                Ok(event) if !event.need_rescan() => {
                    self.watched.retain(|folder| !event.paths.contains(folder));
                    event.paths.iter().flat_map(|path| self.names_of(path)).collect()
                }
                _ => vec![String::new()],
            };
            self.add_to_burst(names, at);
        }
        self.add_to_burst(self.poller.changed(), Instant::now());
        let (_, last) =
            self.burst.take_if(|(first, last)| last.elapsed() >= DEBOUNCE || first.elapsed() >= MAX_BURST)?;
        self.poller.mark_seen(|name| is_touched(name, &self.touched));
        Some((std::mem::take(&mut self.touched), last))
    }

    fn add_to_burst(&mut self, names: Vec<String>, at: Instant) {
        if !names.is_empty() {
            self.touched.extend(names);
            self.burst = Some((self.burst.map_or(at, |(first, _)| first), at));
        }
    }
}
