//! A game's files at one moment: their contents when first read, with the later edits applied.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::source::resolve;
use super::{File, FileKind, Layout, Problem, Source};

/// Files by name.
pub type Changes = BTreeMap<String, File>;

/// The files before any edit. Each file is read once, when it is first needed. So the world never sees a file
/// change without an edit, and a take stores only the files that its game used.
pub struct BaseFiles {
    pub layout: Layout,
    cache: RefCell<Changes>,
    source: Option<Rc<dyn Source>>,
}

impl BaseFiles {
    pub fn of(source: Rc<dyn Source>) -> Rc<BaseFiles> {
        let base = BaseFiles {
            layout: source.layout().clone(),
            cache: RefCell::default(),
            source: Some(source.clone()),
        };
        // Scripts are read now, so that a script that is first needed later has a last good version to fall
        // back on.
        if base.layout == Layout::Folder {
            let scripts = source
                .list("scripts")
                .into_iter()
                .filter(|name| FileKind::of(name) == Some(FileKind::Script));
            scripts.for_each(|name| drop(base.get(&name)));
        }
        Rc::new(base)
    }

    /// Uses only the files that a take stored, and never reads the disk.
    pub fn stored(layout: Layout, files: Changes) -> Rc<BaseFiles> {
        Rc::new(BaseFiles { layout, cache: RefCell::new(files), source: None })
    }

    fn get(&self, name: &str) -> File {
        if let Some(file) = self.cache.borrow().get(name) {
            return file.clone();
        }
        let file = self.source.as_ref().map_or(File::Missing, |source| source.read(name));
        self.cache.borrow_mut().insert(name.to_owned(), file.clone());
        file
    }

    pub fn known(&self) -> std::cell::Ref<'_, Changes> {
        self.cache.borrow()
    }

    /// Records that a file did not exist at the start, unless the file has already been read.
    pub fn mark_missing(&self, name: &str) {
        self.cache.borrow_mut().entry(name.to_owned()).or_insert(File::Missing);
    }
}

#[derive(Clone)]
pub struct Files {
    pub base: Rc<BaseFiles>,
    edits: Rc<Changes>,
}

impl Files {
    pub fn new(base: Rc<BaseFiles>) -> Files {
        Files { base, edits: Rc::default() }
    }

    pub fn edit(&mut self, changes: &Changes) {
        Rc::make_mut(&mut self.edits).extend(changes.iter().map(|(name, file)| (name.clone(), file.clone())));
    }

    /// Returns these files with `others` applied as edits. Names that lead outside the game's folder are
    /// ignored.
    pub fn with(&self, others: &Changes) -> Files {
        let is_inside = |name: &str| resolve("", name).is_ok_and(|plain| plain == name);
        let mut files = self.clone();
        let mut changes = others.clone();
        changes.retain(|name, file| is_inside(name) && self.get(name) != *file);
        files.edit(&changes);
        files
    }

    /// Returns the changes that turn `older` into these files. Both must have the same base.
    pub fn since(&self, older: &Files) -> Changes {
        let edited = self.edits.keys().chain(older.edits.keys()).map(|name| (name.clone(), self.get(name)));
        edited.filter(|(name, file)| older.get(name) != *file).collect()
    }

    /// The names of the files that have been edited.
    pub fn edited(&self) -> impl Iterator<Item = &String> {
        self.edits.keys()
    }

    pub fn layout(&self) -> &Layout {
        &self.base.layout
    }

    pub fn get(&self, name: &str) -> File {
        self.edits.get(name).cloned().unwrap_or_else(|| self.base.get(name))
    }

    pub fn text(&self, name: &str) -> Result<Rc<str>, Problem> {
        match self.get(name) {
            File::Text(text) => Ok(text),
            other => Err(self.wrong_file_error(name, &other, "a text file")),
        }
    }

    /// Returns the error for a `file` that is missing, broken or not of the `wanted` kind.
    pub fn wrong_file_error(&self, name: &str, file: &File, wanted: &str) -> Problem {
        match file {
            File::Missing => {
                let guess = super::nearest(name, self.list(name.split_once('/').map_or("", |(top, _)| top)));
                Problem::in_file(name, "there is no such file")
                    .help(self.near_miss(name).or(guess.map(|it| format!("did you mean \"{it}\"?"))))
            }
            File::Broken(why) => Problem::in_file(name, why),
            _ => Problem::in_file(name, format!("this is not {wanted}")),
        }
    }

    /// Returns help for a missing file, if the disk has a file with nearly that name.
    pub fn near_miss(&self, name: &str) -> Option<String> {
        self.base.source.as_ref()?.near_miss(name)
    }

    /// Returns the names of the files below `folder` that Retake can read, for suggestions.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names = self.base.source.as_ref().map_or(Vec::new(), |source| source.list(folder));
        let known = self.base.known();
        let present = known.iter().chain(&*self.edits).filter(|(_, file)| **file != File::Missing);
        names.extend(present.map(|(name, _)| name.clone()).filter(|name| name.starts_with(folder)));
        names.retain(|name| FileKind::of(name).is_some());
        names.sort();
        names.dedup();
        names
    }

    /// Returns the file's name with its extension in lower case and in upper case.
    pub fn spellings(stem: &str, extension: &str) -> [String; 2] {
        [format!("{stem}.{extension}"), format!("{stem}.{}", extension.to_uppercase())]
    }

    /// Returns the files that `require` tries, in order.
    pub fn module_files(&self, module: &str) -> Result<Vec<String>, Problem> {
        let dotted = if module.contains("..") { module.to_owned() } else { module.replace('.', "/") };
        let stem = resolve(self.layout().scripts(), &dotted)?;
        Ok([Files::spellings(&stem, "lua"), Files::spellings(&format!("{stem}/init"), "lua")].concat())
    }

    pub fn scene_file(&self, scene: &str) -> Result<String, Problem> {
        let scripts = self.layout().scripts();
        let stem = match (scene, self.layout()) {
            ("main", Layout::Script(name)) => return Ok(name.clone()),
            ("main", Layout::Folder) => "scripts/main".to_owned(),
            _ => resolve(&format!("{scripts}scenes"), scene)?,
        };
        Files::spellings(&stem, "lua").into_iter().find(|name| self.get(name) != File::Missing).ok_or_else(
            || {
                Problem::new(format!("there is no scene \"{scene}\": {stem}.lua is missing")).help(
                    self.near_miss(&format!("{stem}.lua"))
                        .or_else(|| super::did_you_mean(scene, "scenes", self.scenes())),
                )
            },
        )
    }

    pub fn scenes(&self) -> Vec<String> {
        let folder = format!("{}scenes/", self.layout().scripts());
        let scripts =
            self.list(&folder).into_iter().filter(|name| FileKind::of(name) == Some(FileKind::Script));
        let others = scripts.map(|name| name[folder.len()..name.len() - ".lua".len()].to_owned());
        let has_main =
            Files::spellings("scripts/main", "lua").iter().any(|name| self.get(name) != File::Missing);
        (has_main || *self.layout() != Layout::Folder)
            .then(|| "main".to_owned())
            .into_iter()
            .chain(others)
            .collect()
    }
}
