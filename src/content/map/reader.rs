//! Opens the files of a map. Each file is parsed once, and must be inside the game's folder.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::element::{Element, SourceFile};
use super::project::{Classes, overlay};
use super::tileset::Tileset;
use super::{Map, Properties, json, ldtk_error, properties, xml};
use crate::content::file::extension;
use crate::content::{Assets, File, Problem, Sheet};

const MAX_WARNINGS: usize = 10;

pub struct Reader<'a> {
    pub assets: &'a mut Assets,
    roots: BTreeMap<String, Rc<Element>>,
    pub tilesets: BTreeMap<String, Rc<Tileset>>,
    pub warnings: Vec<Problem>,
    pub classes: Classes,
}

impl Reader<'_> {
    fn new(assets: &mut Assets) -> Reader<'_> {
        Reader {
            assets,
            roots: BTreeMap::new(),
            tilesets: BTreeMap::new(),
            warnings: Vec::new(),
            classes: Classes::default(),
        }
    }

    /// Returns the properties that an element sets itself.
    pub fn own_properties(&self, owner: &Element) -> Properties {
        properties::of(owner, self.assets.files.layout(), &self.classes)
    }

    /// Returns an element's properties over the defaults of its class. `kind` is `map`, `layer` or `tile`.
    pub fn properties(&self, owner: &Element, kind: &str) -> Properties {
        overlay(self.classes.defaults(owner.class(), kind), self.own_properties(owner))
    }

    pub fn warn(&mut self, problem: impl FnOnce() -> Problem) {
        self.warnings.extend((self.warnings.len() < MAX_WARNINGS).then(problem));
    }

    fn parse(&mut self, file: &str) -> Result<Element, Problem> {
        let error = |what: &str, advice| Err(Problem::in_file(file, what).advise(advice));
        let parse = match &extension(file)[..] {
            "ldtk" | "ldtkl" => return Err(ldtk_error(file)),
            "lua" => {
                return error(
                    "Retake does not read Tiled's Lua export",
                    "load the map's own .tmx, or export it as JSON (.tmj).",
                );
            }
            "world" => {
                return error(
                    "this is a Tiled world, which Retake does not read",
                    "load its maps one by one.",
                );
            }
            "tmj" | "tsj" | "tj" | "json" => json::parse,
            "tmx" | "tsx" | "tx" => xml::parse,
            _ => {
                return error(
                    "this is not one of Tiled's files",
                    "Tiled saves maps as .tmx or .tmj, and tilesets as .tsx or .tsj.",
                );
            }
        };
        parse(&Rc::new(SourceFile { file: file.to_owned(), text: self.assets.text(file)? }))
    }

    /// Returns the root element of a file, and checks that its tag is `tag`.
    fn root(&mut self, file: &str, tag: &str) -> Result<Rc<Element>, Problem> {
        let root = self.roots.get(file).cloned().map_or_else(|| self.parse(file).map(Rc::new), Ok)?;
        self.roots.insert(file.to_owned(), root.clone());
        if root.tag == tag {
            Ok(root)
        } else {
            Err(Problem::in_file(file, format!("this holds a {:.40}, and not a {tag}", root.tag)))
        }
    }

    /// Like `root`, for a file that `from` refers to. If the file is missing, the error points at `from`.
    pub fn follow(&mut self, from: &Element, written: &str, tag: &str) -> Result<Rc<Element>, Problem> {
        let file = from.file(written)?;
        let is_missing = self.assets.get(&file) == File::Missing;
        self.root(&file, tag).map_err(|problem| if is_missing { from.locate(problem) } else { problem })
    }

    /// Loads the image of an element, if the element has one.
    pub fn image(&mut self, owner: &Element) -> Result<Option<Sheet>, Problem> {
        let Some(image) = owner.child("image") else { return Ok(None) };
        let Some(written) = image.get("source") else {
            let embedded =
                || owner.error("its image is stored inside the file; save that as a file of its own");
            return image.child("data").map_or(Ok(None), |_| Err(embedded()));
        };
        let key =
            image.color("trans")?.map(|key| key.bytes()).map(|[red, green, blue, _]| [red, green, blue]);
        let file = image.file(written)?;
        self.assets.still_image(&file, key).map(Some).map_err(|problem| owner.locate(problem))
    }
}

impl Map {
    pub(in crate::content) fn load(assets: &mut Assets, file: &str) -> Result<Map, Problem> {
        let mut reader = Reader::new(assets);
        let root = reader.root(file, "map")?;
        reader.classes = Classes::for_map(reader.assets, file)?;
        super::layers::convert(reader, &root)
    }

    pub(in crate::content) fn check_project(assets: &mut Assets, file: &str) -> Result<(), Problem> {
        Classes::read(assets, file).map(drop)
    }

    /// Checks that a tileset or a template is valid.
    pub(in crate::content) fn check_part(assets: &mut Assets, file: &str) -> Result<(), Problem> {
        let mut reader = Reader::new(assets);
        let root = Rc::new(reader.parse(file)?);
        if root.tag == "tileset" { Tileset::read(&mut reader, root).map(drop) } else { Ok(()) }
    }
}
