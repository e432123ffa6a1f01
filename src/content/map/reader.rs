//! Handing the game's files, and no others, to the Tiled parser.

use std::io::{self, Cursor};
use std::rc::Rc;

use quick_xml::events::{BytesStart, Event};

use super::{Map, json};
use crate::content::assets::unfailing;
use crate::content::file::extension;
use crate::content::folder::resolve;
use crate::content::{Assets, Problem, Tiles};

const DEEPEST: usize = 64;

/// A name that the parser made by joining a folder and a reference, as a name in the game's folder.
pub fn name_of(path: &std::path::Path) -> Result<String, Problem> {
    resolve("", &path.to_string_lossy())
}

/// Zero if the tag lacks it.
fn number(tag: &BytesStart, name: &str) -> u64 {
    let attribute = tag.try_get_attribute(name).ok().flatten();
    attribute.and_then(|it| it.unescape_value().ok()?.parse::<u32>().ok()).map_or(0, u64::from)
}

/// Tiled has not always written a sheet's `tilecount`, which the parser insists on.
fn with_tile_counts(xml: &str) -> String {
    let (mut reader, mut counted, mut copied) = (quick_xml::Reader::from_str(xml), String::new(), 0);
    let mut uncounted = None;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if tag.name().as_ref() == b"tileset" => {
                let lacks = matches!(tag.try_get_attribute("tilecount"), Ok(None));
                uncounted = lacks.then(|| (reader.buffer_position() - ">".len(), tag));
            }
            Ok(Event::Start(image) | Event::Empty(image)) if image.name().as_ref() == b"image" => {
                let Some((end, set)) = uncounted.take() else { continue };
                let (margin, spacing) = (number(&set, "margin"), number(&set, "spacing"));
                let along = |side, tile| {
                    (number(&image, side) + spacing).saturating_sub(margin)
                        / (number(&set, tile) + spacing).max(1)
                };
                let count = along("width", "tilewidth").saturating_mul(along("height", "tileheight"));
                counted += &format!("{} tilecount=\"{}\"", &xml[copied..end], count.min(u32::MAX.into()));
                copied = end;
            }
            Ok(Event::Eof) | Err(_) => return counted + &xml[copied..],
            Ok(_) => {}
        }
    }
}

/// Finds what the parser would report without a line, or would trust: broken XML, and sizes past the limits.
pub fn check_xml(file: &str, text: &str) -> Result<(), Problem> {
    let mut reader = quick_xml::Reader::from_str(text);
    let (mut depth, mut seen, mut cells) = (0, false, 0u64);
    loop {
        let event = reader.read_event();
        let refuse = |why: String| Err(Problem::in_file(file, why).at_byte(reader.buffer_position(), text));
        match &event {
            Err(error) => return refuse(format!("cannot read this XML: {error}")),
            Ok(Event::Eof) if depth > 0 || !seen => return refuse("this file is cut short".to_owned()),
            Ok(Event::Eof) => return Ok(()),
            Ok(Event::Start(_)) if depth == DEEPEST => {
                return refuse(format!("this nests more than {DEEPEST} deep"));
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(_) => {}
        }
        if let Ok(Event::Start(tag) | Event::Empty(tag)) = &event {
            seen = true;
            let number = |name: &str| number(tag, name);
            let area = number("width") * number("height");
            let too_many = match tag.name().as_ref() {
                b"map" => area > Tiles::MOST_CELLS,
                b"layer" | b"chunk" => {
                    cells = cells.saturating_add(area);
                    area > Tiles::MOST_CELLS || cells > 2 * Tiles::MOST_CELLS
                }
                b"tileset" => number("tilecount") > 1 << 20,
                b"image" => number("width").max(number("height")) > 1 << 14,
                _ => false,
            };
            if too_many {
                return refuse(
                    "this is larger than the limit of 4096 × 4096 tiles a layer and 8192 px an image".into(),
                );
            }
        }
    }
}

/// A file being read. The count of these tells how deep references have led.
struct Reading {
    xml: Cursor<String>,
    _open: Rc<()>,
}

impl io::Read for Reading {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.xml.read(buffer)
    }
}

struct Source<'a> {
    assets: &'a mut Assets,
    /// The file that the others are read for.
    file: &'a str,
    open: Rc<()>,
}

impl tiled::ResourceReader for Source<'_> {
    type Resource = Reading;
    type Error = Problem;

    fn read_from(&mut self, path: &std::path::Path) -> Result<Reading, Problem> {
        let file = name_of(path).map_err(|problem| Problem { file: self.file.to_owned(), ..problem })?;
        if Rc::strong_count(&self.open) > 8 {
            return Err(Problem::in_file(&file, "this file refers to itself"));
        }
        let text = self.assets.text(&file)?;
        let is_json = matches!(&extension(&file)[..], "tmj" | "tsj" | "tj" | "json");
        let xml = with_tile_counts(&if is_json { json::to_xml(&file, &text)? } else { text.to_string() });
        // The parser takes the end tag of an empty tileset for the map's, and would drop all that follows.
        let xml = xml.replace("\"></tileset>", "\"/>");
        check_xml(&file, &xml)
            .map_err(|it| if is_json { Problem::in_file(&file, it.message) } else { it })?;
        Ok(Reading { xml: Cursor::new(xml), _open: self.open.clone() })
    }
}

fn parse<T>(
    assets: &mut Assets,
    file: &str,
    load: impl FnOnce(&mut tiled::Loader<tiled::DefaultResourceCache, Source>) -> tiled::Result<T>,
) -> Result<T, Problem> {
    let mut loader = tiled::Loader::with_reader(Source { assets, file, open: Rc::new(()) });
    let refuse = |why: String| Problem::in_file(file, why).advise("open it in Tiled and save it again.");
    unfailing(|| load(&mut loader)).map_err(refuse)?.map_err(|error| match error {
        tiled::Error::ResourceLoadingError { err, .. } => {
            err.downcast_ref::<Problem>().cloned().unwrap_or_else(|| refuse(err.to_string()))
        }
        error => refuse(format!("cannot read this as Tiled's: {error}")),
    })
}

impl Map {
    pub(in crate::content) fn load(assets: &mut Assets, file: &str) -> Result<Map, Problem> {
        let parsed = parse(assets, file, |loader| loader.load_tmx_map(file))?;
        let blame =
            |it: Problem| if it.file.is_empty() { Problem { file: file.to_owned(), ..it } } else { it };
        unfailing(|| super::layers::convert(assets, &parsed))
            .map_err(|why| Problem::in_file(file, why))?
            .map_err(blame)
    }

    pub(in crate::content) fn check_tileset(assets: &mut Assets, file: &str) -> Result<(), Problem> {
        parse(assets, file, |loader| loader.load_tsx_tileset(file)).map(drop)
    }
}
