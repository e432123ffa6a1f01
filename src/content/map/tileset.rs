//! A tileset: its tiles' pictures and collision shapes.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, UVec2};

use super::element::Element;
use super::figure::{Figure, Instance};
use super::reader::Reader;
use crate::content::{Lattice, Orientation, Problem, Sheet, SpriteFrame};
use crate::motion::heading;
use crate::space::{Bounds, Convex, triangles};

/// The bits of a tile's number that say how it is flipped or turned.
pub const FLAGS: u32 = 0xf000_0000;

/// Those bits: across, down, in the diagonal, and a hexagon's third of a turn.
pub fn flags(number: u32) -> [bool; 4] {
    [31, 30, 29, 28].map(|bit| (number >> bit) & 1 == 1)
}

pub struct Tileset {
    pub element: Rc<Element>,
    tiles: BTreeMap<u32, Rc<Element>>,
    /// The image that its tiles are cut from, unless each has its own.
    sheet: Option<SpriteFrame>,
    size: DVec2,
    margin: f64,
    spacing: f64,
    /// How far its tiles are drawn from their places.
    pub offset: DVec2,
    /// What its collision shapes were drawn on, if that is isometric.
    grid: Option<Lattice>,
}

/// A tile's tileset, its id there and its picture.
pub type Found<'a> = (&'a Tileset, u32, Rc<Sheet>);

impl Tileset {
    pub fn read(reader: &mut Reader, element: Rc<Element>) -> Result<Rc<Tileset>, Problem> {
        let (sheet, size) =
            (reader.picture(&element)?, element.point(["tilewidth", "tileheight"], DVec2::ZERO)?);
        if sheet.is_some() && size.min_element() < 1.0 {
            return Err(element.refuse("it needs a tilewidth and a tileheight of at least 1"));
        }
        let grid = element.child("grid").filter(|grid| grid.get("orientation") == Some("isometric"));
        let grid = grid.map(|grid| grid.point(["width", "height"], size)).transpose()?;
        let tiles = element.all("tile").map(|tile| Ok((tile.whole("id")?.unwrap_or(0), tile.clone())));
        Ok(Rc::new(Tileset {
            tiles: tiles.collect::<Result<_, Problem>>()?,
            sheet: sheet.map(|mut sheet| sheet.frames.remove(0)),
            size,
            margin: element.number("margin", 0.0)?.max(0.0),
            spacing: element.number("spacing", 0.0)?.max(0.0),
            offset: element
                .child("tileoffset")
                .map_or(Ok(DVec2::ZERO), |it| it.point(["x", "y"], DVec2::ZERO))?,
            grid: grid.map(|tile| Lattice {
                tile: tile.max(DVec2::ONE),
                orientation: Orientation::Isometric { rows: 1 },
            }),
            element,
        }))
    }

    pub fn tile(&self, id: u32) -> Option<&Element> {
        self.tiles.get(&id).map(|tile| &**tile)
    }

    /// The columns and rows of its image as that is, whatever the tileset says. Tiled counts them so too.
    pub fn cuts(&self) -> UVec2 {
        let count = |sheet: &SpriteFrame| {
            (sheet.cut.size() - self.margin + self.spacing) / (self.size + self.spacing)
        };
        self.sheet.as_ref().map_or(UVec2::ZERO, |sheet| count(sheet).as_uvec2().max(UVec2::ONE))
    }

    /// The size at which a picture is drawn in a box.
    pub fn fitted(&self, picture: DVec2, room: DVec2) -> DVec2 {
        let keeps_its_shape = self.element.get("fillmode") == Some("preserve-aspect-fit");
        if keeps_its_shape { picture * (room / picture.max(DVec2::ONE)).min_element() } else { room }
    }

    fn frame(&self, reader: &mut Reader, id: u32) -> Result<Option<SpriteFrame>, Problem> {
        if let Some(tile) = self.tile(id)
            && let (Some(mut own), Some(image)) = (reader.picture(tile)?, tile.child("image"))
        {
            let (corner, declared) =
                (tile.point(["x", "y"], DVec2::ZERO)?, image.point(["width", "height"], own.size)?);
            let size = tile.point(["width", "height"], declared)?.max(DVec2::ZERO);
            let cut = Bounds::sized(corner, if size == declared { own.size } else { size });
            return Ok(Some(SpriteFrame { cut, ..own.frames.remove(0) }));
        }
        let (sheet, columns) =
            (self.sheet.clone().filter(|_| id < self.cuts().element_product()), self.cuts().x);
        let corner =
            || UVec2::new(id % columns, id / columns).as_dvec2() * (self.size + self.spacing) + self.margin;
        Ok(sheet.map(|sheet| SpriteFrame { cut: Bounds::sized(corner(), self.size), ..sheet }))
    }

    /// There is none for a tile that has been deleted from the tileset.
    fn sprite(&self, reader: &mut Reader, id: u32) -> Result<Option<Rc<Sheet>>, Problem> {
        let Some(own) = self.frame(reader, id)? else { return Ok(None) };
        let mut frames = Vec::new();
        for step in
            self.tile(id).and_then(|tile| tile.child("animation")).iter().flat_map(|it| it.all("frame"))
        {
            let seconds = step.number("duration", 100.0)?.max(1.0) / 1000.0;
            let frame = self.frame(reader, step.whole("tileid")?.unwrap_or(0))?;
            frames.extend(frame.map(|frame| SpriteFrame { seconds, ..frame }));
        }
        let size = own.cut.size();
        Ok(Some(Rc::new(Sheet {
            size,
            frames: if frames.is_empty() { vec![own] } else { frames },
            tags: vec![],
        })))
    }

    /// A tile's collision shapes. `placed` takes a share of its picture, of this size, to where that is drawn.
    pub fn shapes(
        &self,
        reader: &mut Reader,
        id: u32,
        size: DVec2,
        placed: impl Fn(DVec2) -> DVec2,
    ) -> Result<Vec<Convex>, Problem> {
        let project =
            |point| self.grid.map_or(point, |grid| grid.project(point) + DVec2::Y * (size.y - grid.tile.y));
        let mut shapes = Vec::new();
        for element in
            self.tile(id).and_then(|tile| tile.child("objectgroup")).iter().flat_map(|it| it.all("object"))
        {
            let object = Instance::of(reader, element)?;
            let (figure, pos, turn) = (object.figure()?, object.pos()?, heading(object.angle()?));
            let place = |corner| project(pos) + turn.rotate(project(corner) - project(DVec2::ZERO));
            let corners = figure
                .outline(object.size()?)
                .into_iter()
                .map(|corner| placed(place(corner) / size.max(DVec2::ONE)));
            let corners: Vec<DVec2> = corners.collect();
            let has_area = corners.len() > 2 && Bounds::around(corners.clone()).size().min_element() > 0.0;
            match figure {
                Figure::Polygon(_) if has_area => shapes.extend(triangles(&corners)),
                _ if has_area && !matches!(figure, Figure::Polyline(_)) => shapes.push(Convex::hull(corners)),
                _ => shapes.extend(
                    corners
                        .windows(2)
                        .filter(|ends| ends[0] != ends[1])
                        .map(|ends| Convex::segment(ends[0], ends[1])),
                ),
            }
        }
        Ok(shapes)
    }
}

/// The tilesets of a map or a template, by the number that it gives to the first tile of each.
pub struct Tilesets(pub BTreeMap<u32, Rc<Tileset>>);

impl Tilesets {
    pub fn of(reader: &mut Reader, owner: &Element) -> Result<Tilesets, Problem> {
        let mut sets = BTreeMap::new();
        for listed in owner.all("tileset") {
            // Those with such a name are inside Tiled itself, and mark rules for the editor.
            let set = match listed
                .get("source")
                .filter(|name| !name.starts_with(":/") && !name.starts_with("qrc:"))
            {
                Some(written) => Tilesets::external(reader, listed, written)?,
                None => Tileset::read(reader, listed.clone())?,
            };
            sets.insert(listed.whole("firstgid")?.unwrap_or(1).clamp(1, !FLAGS), set);
        }
        Ok(Tilesets(sets))
    }

    fn external(reader: &mut Reader, listed: &Element, written: &str) -> Result<Rc<Tileset>, Problem> {
        let root = reader.follow(listed, written, "tileset")?;
        let file = root.source.file.clone();
        let set = reader.tilesets.get(&file).cloned().map_or_else(|| Tileset::read(reader, root), Ok)?;
        reader.tilesets.insert(file, set.clone());
        Ok(set)
    }

    /// `user` gets a warning if there is no such tile.
    pub fn find(
        &self,
        reader: &mut Reader,
        user: &Element,
        number: u32,
    ) -> Result<Option<Found<'_>>, Problem> {
        let number = number & !FLAGS;
        if let Some((first, set)) = self.0.range(..=number).next_back()
            && let Some(sprite) = set.sprite(reader, number - first)?
        {
            return Ok(Some((set, number - first, sprite)));
        }
        reader.warn(|| user.refuse(format!("no tileset has its tile {number}, so that is not drawn")));
        Ok(None)
    }
}
