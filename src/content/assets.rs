//! Loads assets by the names that scripts use, and records which files a scene has used.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use super::aseprite::Export;
use super::file::extension;
use super::map::Map;
use super::source::{parent, resolve};
use super::{
    Catalog, File, FileKind, Files, FontStack, Image, PathFile, Problem, SOUND_EXTENSIONS, Sheet,
    did_you_mean,
};
use crate::motion::Path;

thread_local! {
    static DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a decoder that may panic on a damaged file, and turns the panic into an ordinary error.
pub(super) fn catch_decoder_panic<T>(decode: impl FnOnce() -> T) -> Result<T, String> {
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !DECODING.get() {
                report(panic)
            }
        }));
    });
    let outer = DECODING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(outer);
    outcome.map_err(|_| "this file is damaged".to_owned())
}

#[derive(Clone)]
pub struct Assets {
    pub files: Files,
    /// Every file that was requested, including the files that were missing.
    requested: BTreeSet<String>,
    /// The fonts whose metrics have affected the world.
    measured: BTreeSet<Rc<str>>,
    sheets: BTreeMap<String, Rc<Sheet>>,
    catalogs: BTreeMap<String, Rc<Catalog>>,
    /// The key is the name that the script gave.
    pub paths: BTreeMap<String, Rc<Path>>,
}

impl Assets {
    pub fn new(files: Files) -> Assets {
        Assets {
            files,
            requested: BTreeSet::new(),
            measured: BTreeSet::new(),
            sheets: BTreeMap::new(),
            catalogs: BTreeMap::new(),
            paths: BTreeMap::new(),
        }
    }

    /// Returns whether editing a file changes what has already happened in the scene. Editing a sound does
    /// not, nor does editing a font that was never measured.
    pub fn affects_simulation(&self, file: &str) -> bool {
        self.measured.contains(file)
            || (self.requested.contains(file)
                && !matches!(FileKind::of(file), Some(FileKind::Sound | FileKind::Font)))
    }

    pub fn was_requested(&self, file: &str) -> bool {
        self.requested.contains(file)
    }

    pub(super) fn get(&mut self, file: &str) -> File {
        self.requested.insert(file.to_owned());
        self.files.get(file)
    }

    pub(super) fn text(&mut self, file: &str) -> Result<Rc<str>, Problem> {
        self.get(file);
        self.files.text(file)
    }

    /// Returns the file that a script's asset name refers to.
    pub fn find(&mut self, name: &str) -> Result<String, Problem> {
        let folder = self.files.layout().assets();
        let file = resolve(folder, name)?;
        if self.get(&file) != File::Missing {
            return Ok(file);
        }
        let known =
            self.files.list(folder).into_iter().filter(|name| FileKind::of(name) != Some(FileKind::Script));
        let known = known.map(|name| name[folder.len()..].to_owned());
        let help = self.files.near_miss(&file).or_else(|| did_you_mean(name, "assets", known));
        Err(Problem::new(format!("there is no asset \"{name}\""))
            .help(help.or(Some(format!("save it as {file}.")))))
    }

    /// Loads an image, or the first frame of an animation.
    pub(super) fn still_image(&mut self, file: &str, key: Option<[u8; 3]>) -> Result<Sheet, Problem> {
        let (File::Aseprite(metadata) | File::Sliced(metadata, _)) = self.get(file) else {
            return self.image(file, key).map(|image| Sheet::still(image.clone(), image.bounds()));
        };
        let first = metadata.sheet(file, &[])?.frames.remove(0);
        Ok(Sheet::still(Rc::new(Image { key, ..Image::clone(&first.image) }), first.source_rect))
    }

    fn image(&mut self, file: &str, key: Option<[u8; 3]>) -> Result<Rc<Image>, Problem> {
        match self.get(file) {
            File::Image { width, height } => {
                Ok(Rc::new(Image { file: file.to_owned(), size: [width, height], key }))
            }
            other => Err(self.files.wrong_file_error(file, &other, "an image or an Aseprite sheet")),
        }
    }

    pub fn sprite(&mut self, name: &str) -> Result<Rc<Sheet>, Problem> {
        if let Some(sheet) = self.sheets.get(name) {
            return Ok(sheet.clone());
        }
        let file = self.find(name)?;
        let sheet = Rc::new(self.sheet(&file)?);
        self.sheets.insert(name.to_owned(), sheet.clone());
        Ok(sheet)
    }

    /// Whether a change to a file changes only how long the frames of a sheet last.
    pub fn only_retimes(&self, file: &str, changed: &Files) -> bool {
        let sheet = |files: &Files| Assets::new(files.clone()).sheet(file).ok();
        let is_readable = matches!(changed.get(file), File::Aseprite(_) | File::Sliced(..) | File::Text(_));
        is_readable
            && sheet(&self.files).zip(sheet(changed)).is_some_and(|(old, new)| old.has_same_frames(&new))
    }

    /// Reads again the sprites that come from a file. Returns each as it was, and as it is now.
    pub fn reload_sprites(&mut self, file: &str) -> Vec<(Rc<Sheet>, Rc<Sheet>)> {
        let Ok(new) = self.sheet(file).map(Rc::new) else { return Vec::new() };
        let folder = self.files.layout().assets();
        let own = self.sheets.iter_mut().filter(|(name, _)| resolve(folder, name).is_ok_and(|it| it == file));
        own.map(|(_, sheet)| (std::mem::replace(sheet, new.clone()), new.clone())).collect()
    }

    fn sheet(&mut self, file: &str) -> Result<Sheet, Problem> {
        match self.get(file) {
            File::Aseprite(metadata) => metadata.sheet(file, &[]),
            File::Sliced(metadata, slices) => metadata.sheet(file, &slices),
            File::Text(text) if extension(file) == "json" => {
                let export = Export::parse(file, &text)?;
                let same_name = format!("{}.png", &file[..file.len() - ".json".len()]);
                let written = export.image().unwrap_or(&same_name);
                let beside = resolve(parent(file), written.rsplit(['/', '\\']).next().unwrap_or(written))?;
                let named =
                    resolve(parent(file), written).ok().filter(|named| self.get(named) != File::Missing);
                let still = self.still_image(&named.unwrap_or(beside), None)?;
                export.sheet(file, &still.frames[0].image)
            }
            _ => self.still_image(file, None),
        }
    }

    /// Returns the sound's file and its length in seconds.
    pub fn sound(&mut self, name: &str) -> Result<(String, f64), Problem> {
        let file = self.find(name)?;
        match self.get(&file) {
            File::Sound { seconds } => Ok((file, seconds)),
            other => Err(self.files.wrong_file_error(&file, &other, "a sound (.wav, .ogg, .flac or .mp3)")),
        }
    }

    /// Returns the name of the sound for a line's id: the one in the language's folder, or else the general one.
    pub fn find_voice(&mut self, id: &str, language: Option<&str>) -> Result<Option<String>, Problem> {
        let stems = language
            .map(|language| format!("voice/{language}/{id}"))
            .into_iter()
            .chain([format!("voice/{id}")]);
        for name in stems
            .flat_map(|stem| SOUND_EXTENSIONS.map(|extension| Files::spellings(&stem, extension)))
            .flatten()
        {
            if self.get(&resolve(self.files.layout().assets(), &name)?) != File::Missing {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    pub fn font(&mut self, name: &str) -> Result<String, Problem> {
        let file = self.find(name)?;
        match self.get(&file) {
            File::Font(_) | File::OldFont(_) | File::UnmeasuredFont => Ok(file),
            other => Err(self.files.wrong_file_error(&file, &other, "a font (.ttf, .otf or .ttc)")),
        }
    }

    /// Does not record the fonts as measured, so the result must not affect the world.
    pub fn font_stack(&self, fonts: &[Rc<str>]) -> Rc<FontStack> {
        let font = |file: &Rc<str>| match self.files.get(file) {
            File::Font(font) => Some(font),
            File::OldFont(metrics) => Some(metrics.to_font()),
            _ => None,
        };
        FontStack::of(&Vec::from_iter(fonts.iter().filter_map(font)))
    }

    /// Like `font_stack`, for measurements that affect the world.
    pub fn font_stack_for_layout(&mut self, fonts: &[Rc<str>]) -> Rc<FontStack> {
        self.measured.extend(fonts.iter().cloned());
        self.font_stack(fonts)
    }

    /// Returns a language's translations, if the language has a file.
    pub fn catalog(&mut self, language: &str) -> Result<Option<Rc<Catalog>>, Problem> {
        if !self.catalogs.contains_key(language) {
            let stem = resolve(self.files.layout().assets(), &format!("languages/{language}"))?;
            let file = Files::spellings(&stem, "po").into_iter().find(|file| self.get(file) != File::Missing);
            let Some(file) = file else { return Ok(None) };
            let catalog = Catalog::parse(&file, &self.text(&file)?)?;
            self.catalogs.insert(language.to_owned(), Rc::new(catalog));
        }
        Ok(self.catalogs.get(language).cloned())
    }

    pub fn path(&mut self, name: &str) -> Result<Rc<Path>, Problem> {
        if let Some(path) = self.paths.get(name) {
            return Ok(path.clone());
        }
        let stem = if extension(name) == "json" { &name[..name.len() - ".json".len()] } else { name };
        let [usual, upper] = Files::spellings(&format!("paths/{stem}"), "json");
        let file = self.find(&usual).or_else(|problem| self.find(&upper).map_err(|_| problem))?;
        let path = Rc::new(self.path_in(&file)?);
        self.paths.insert(name.to_owned(), path.clone());
        Ok(path)
    }

    fn path_in(&mut self, file: &str) -> Result<Path, Problem> {
        let path = PathFile::parse(file, &self.text(file)?)?.path();
        path.map_err(|error| Problem::in_file(file, format!("this file {error}")))
    }

    pub fn map(&mut self, name: &str) -> Result<Map, Problem> {
        let file = self.find(name)?;
        Map::load(self, &file)
    }

    /// Loads a file of any kind as a script would, to check that the file is valid.
    pub fn check(&mut self, file: &str) -> Result<(), Problem> {
        let is_path = file.starts_with(&format!("{}paths/", self.files.layout().assets()));
        match (self.get(file), &extension(file)[..]) {
            (_, "ldtk" | "ldtkl") => Map::load(self, file).map(drop),
            (unusable @ (File::Missing | File::Broken(_)), _) => {
                Err(self.files.wrong_file_error(file, &unusable, ""))
            }
            (_, "tmx" | "tmj") => Map::load(self, file).map(drop),
            (_, "tsx" | "tsj" | "tx" | "tj") => Map::check_part(self, file),
            (_, "tiled-project") => Map::check_project(self, file),
            (_, "json") if is_path => self.path_in(file).map(drop),
            (File::Text(text), "json") => match serde_json::from_str::<serde_json::Value>(&text) {
                Ok(json) if json.get("frames").or(json.get("textures")).is_some() => {
                    self.sheet(file).map(drop)
                }
                Ok(_) => Ok(()),
                Err(error) => Err(Problem::from_json_error(file, &text, &error)),
            },
            (File::Text(text), "po") => Catalog::parse(file, &text).map(drop),
            _ => Ok(()),
        }
    }
}
