//! A game's files at one moment: what they were when first read, under the edits since.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::source::resolve;
use super::{File, Kind, Layout, Problem, Source};

/// Files by name.
pub type Changes = BTreeMap<String, File>;

/// The files before any edit. Each is read when it is first needed and then never again, so to the
/// world it has been that way all along, and a take holds only the files that its game used.
pub struct Origin {
    pub layout: Layout,
    known: RefCell<Changes>,
    source: Option<Rc<dyn Source>>,
}

impl Origin {
    pub fn of(source: Rc<dyn Source>) -> Rc<Origin> {
        let origin = Origin {
            layout: source.layout().clone(),
            known: RefCell::default(),
            source: Some(source.clone()),
        };
        // Read now, a script that is needed later has a last good text to fall back on.
        if origin.layout == Layout::Folder {
            let scripts =
                source.list("scripts").into_iter().filter(|name| Kind::of(name) == Some(Kind::Script));
            scripts.for_each(|name| drop(origin.get(&name)));
        }
        Rc::new(origin)
    }

    /// The files that a take held, and no others.
    pub fn stored(layout: Layout, files: Changes) -> Rc<Origin> {
        Rc::new(Origin { layout, known: RefCell::new(files), source: None })
    }

    fn get(&self, name: &str) -> File {
        if let Some(file) = self.known.borrow().get(name) {
            return file.clone();
        }
        let file = self.source.as_ref().map_or(File::Missing, |source| source.read(name));
        self.known.borrow_mut().insert(name.to_owned(), file.clone());
        file
    }

    pub fn known(&self) -> std::cell::Ref<'_, Changes> {
        self.known.borrow()
    }

    /// Says that a file which nothing has read yet was not there at first.
    pub fn was_missing(&self, name: &str) {
        self.known.borrow_mut().entry(name.to_owned()).or_insert(File::Missing);
    }
}

#[derive(Clone)]
pub struct Files {
    pub origin: Rc<Origin>,
    edits: Rc<Changes>,
}

impl Files {
    pub fn new(origin: Rc<Origin>) -> Files {
        Files { origin, edits: Rc::default() }
    }

    pub fn edit(&mut self, changes: &Changes) {
        Rc::make_mut(&mut self.edits).extend(changes.iter().map(|(name, file)| (name.clone(), file.clone())));
    }

    /// These files, with others in their place. A name that leads outside the game's folder is left out.
    pub fn with(&self, others: &Changes) -> Files {
        let is_inside = |name: &str| resolve("", name).is_ok_and(|plain| plain == name);
        let (mut files, mut changes) = (self.clone(), others.clone());
        changes.retain(|name, file| is_inside(name) && self.get(name) != *file);
        files.edit(&changes);
        files
    }

    /// The changes that would make `older`, which has the same origin, into these.
    pub fn since(&self, older: &Files) -> Changes {
        let edited = self.edits.keys().chain(older.edits.keys()).map(|name| (name.clone(), self.get(name)));
        edited.filter(|(name, file)| older.get(name) != *file).collect()
    }

    /// The names of the files that have been edited.
    pub fn edited(&self) -> impl Iterator<Item = &String> {
        self.edits.keys()
    }

    pub fn layout(&self) -> &Layout {
        &self.origin.layout
    }

    pub fn get(&self, name: &str) -> File {
        self.edits.get(name).cloned().unwrap_or_else(|| self.origin.get(name))
    }

    pub fn text(&self, name: &str) -> Result<Rc<str>, Problem> {
        match self.get(name) {
            File::Text(text) => Ok(text),
            other => Err(self.refusal(name, &other, "a text file")),
        }
    }

    /// Why `file` is not what was `wanted`.
    pub fn refusal(&self, name: &str, file: &File, wanted: &str) -> Problem {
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

    /// Help for a file that is missing, if the disk has one of nearly that name.
    pub fn near_miss(&self, name: &str) -> Option<String> {
        self.origin.source.as_ref()?.near_miss(name)
    }

    /// The names below `folder` that Retake can read, for suggestions.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names = self.origin.source.as_ref().map_or(Vec::new(), |source| source.list(folder));
        let known = self.origin.known();
        let present = known.iter().chain(&*self.edits).filter(|(_, file)| **file != File::Missing);
        names.extend(present.map(|(name, _)| name.clone()).filter(|name| name.starts_with(folder)));
        names.retain(|name| Kind::of(name).is_some());
        names.sort();
        names.dedup();
        names
    }

    /// The names that the file `stem` with this extension may have.
    pub fn spellings(stem: &str, extension: &str) -> [String; 2] {
        [format!("{stem}.{extension}"), format!("{stem}.{}", extension.to_uppercase())]
    }

    /// The files that `require` looks for, in order.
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
        let scripts = self.list(&folder).into_iter().filter(|name| Kind::of(name) == Some(Kind::Script));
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
