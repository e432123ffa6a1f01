//! Opening a map's files: each once, and none outside the game's folder.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::element::{Element, Source};
use super::tileset::Tileset;
use super::{Map, json, of_ldtk, xml};
use crate::content::file::extension;
use crate::content::{Assets, File, Problem, Sheet};

const MOST_WARNINGS: usize = 10;

pub struct Reader<'a> {
    pub assets: &'a mut Assets,
    roots: BTreeMap<String, Rc<Element>>,
    pub tilesets: BTreeMap<String, Rc<Tileset>>,
    pub warnings: Vec<Problem>,
}

impl Reader<'_> {
    fn new(assets: &mut Assets) -> Reader<'_> {
        Reader { assets, roots: BTreeMap::new(), tilesets: BTreeMap::new(), warnings: Vec::new() }
    }

    pub fn warn(&mut self, problem: impl FnOnce() -> Problem) {
        self.warnings.extend((self.warnings.len() < MOST_WARNINGS).then(problem));
    }

    fn parse(&mut self, file: &str) -> Result<Element, Problem> {
        let refuse = |what: &str, remedy| Err(Problem::in_file(file, what).advise(remedy));
        let parse = match &extension(file)[..] {
            "ldtk" | "ldtkl" => return Err(of_ldtk(file)),
            "lua" => {
                return refuse(
                    "Retake does not read Tiled's Lua export",
                    "load the map's own .tmx, or export it as JSON (.tmj).",
                );
            }
            "tmj" | "tsj" | "tj" | "json" => json::parse,
            "tmx" | "tsx" | "tx" => xml::parse,
            _ => {
                return refuse(
                    "this is not one of Tiled's files",
                    "Tiled saves maps as .tmx or .tmj, and tilesets as .tsx or .tsj.",
                );
            }
        };
        parse(&Rc::new(Source { file: file.to_owned(), text: self.assets.text(file)? }))
    }

    /// The outermost element of a file, which must be a `tag`.
    fn root(&mut self, file: &str, tag: &str) -> Result<Rc<Element>, Problem> {
        let root = self.roots.get(file).cloned().map_or_else(|| self.parse(file).map(Rc::new), Ok)?;
        self.roots.insert(file.to_owned(), root.clone());
        if root.tag == tag {
            Ok(root)
        } else {
            Err(Problem::in_file(file, format!("this holds a {:.40}, and not a {tag}", root.tag)))
        }
    }

    /// The same for a file that an element names. If that is not there, the element is at fault.
    pub fn follow(&mut self, from: &Element, written: &str, tag: &str) -> Result<Rc<Element>, Problem> {
        let file = from.file(written)?;
        let is_missing = self.assets.get(&file) == File::Missing;
        self.root(&file, tag).map_err(|problem| if is_missing { from.blame(problem) } else { problem })
    }

    /// The picture of an element's image.
    pub fn picture(&mut self, owner: &Element) -> Result<Option<Sheet>, Problem> {
        let Some(image) = owner.child("image") else { return Ok(None) };
        let Some(written) = image.get("source") else {
            let embedded =
                || owner.refuse("its image is stored inside the file; save that as a file of its own");
            return image.child("data").map_or(Ok(None), |_| Err(embedded()));
        };
        let key =
            image.color("trans")?.map(|key| key.bytes()).map(|[red, green, blue, _]| [red, green, blue]);
        let file = image.file(written)?;
        self.assets.picture(&file, key).map(Some).map_err(|problem| owner.blame(problem))
    }
}

impl Map {
    pub(in crate::content) fn load(assets: &mut Assets, file: &str) -> Result<Map, Problem> {
        let mut reader = Reader::new(assets);
        let root = reader.root(file, "map")?;
        super::layers::convert(reader, &root)
    }

    /// Whether a tileset or a template is whole.
    pub(in crate::content) fn check_part(assets: &mut Assets, file: &str) -> Result<(), Problem> {
        let mut reader = Reader::new(assets);
        let root = Rc::new(reader.parse(file)?);
        if root.tag == "tileset" { Tileset::read(&mut reader, root).map(drop) } else { Ok(()) }
    }
}
