//! A tileset: the images and collision shapes of its tiles.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, UVec2};

use super::element::Element;
use super::reader::Reader;
use super::shape::{Instance, ObjectShape};
use crate::content::{Orientation, Problem, Sheet, SpriteFrame, TileGrid};
use crate::motion::heading;
use crate::space::{Bounds, Convex, triangles};

/// The bits of a tile number that say how the tile is flipped or rotated.
pub const FLAGS: u32 = 0xf000_0000;

/// Returns the flags: horizontal flip, vertical flip, diagonal flip, and a hexagon's rotation by 120°.
pub fn flags(number: u32) -> [bool; 4] {
    [31, 30, 29, 28].map(|bit| (number >> bit) & 1 == 1)
}

/// In Tiled, an animation stops at a frame of no duration.
const FOREVER_SECONDS: f64 = 1e9;

pub struct Tileset {
    pub element: Rc<Element>,
    tiles: BTreeMap<u32, Rc<Element>>,
    /// The image that the tiles are cut from, or `None` if each tile has its own image.
    sheet: Option<SpriteFrame>,
    size: DVec2,
    margin: f64,
    spacing: f64,
    /// How far the tiles are drawn from their cells.
    pub offset: DVec2,
    /// The grid that the collision shapes were drawn on, if that grid is isometric.
    grid: Option<TileGrid>,
}

/// A tile's tileset, its id in that tileset, and its sprite.
pub type FoundTile<'a> = (&'a Tileset, u32, Rc<Sheet>);

impl Tileset {
    pub fn read(reader: &mut Reader, element: Rc<Element>) -> Result<Rc<Tileset>, Problem> {
        let sheet = reader.image(&element)?;
        let size = element.point(["tilewidth", "tileheight"], DVec2::ZERO)?;
        if sheet.is_some() && size.min_element() < 1.0 {
            return Err(element.error("it needs a tilewidth and a tileheight of at least 1"));
        }
        let grid = element.child("grid").filter(|grid| grid.get("orientation") == Some("isometric"));
        let grid = grid.map(|grid| grid.point(["width", "height"], size)).transpose()?;
        let tiles = element.all("tile").map(|tile| Ok((tile.integer("id")?.unwrap_or(0), tile.clone())));
        Ok(Rc::new(Tileset {
            tiles: tiles.collect::<Result<_, Problem>>()?,
            sheet: sheet.map(|mut sheet| sheet.frames.remove(0)),
            size,
            margin: element.number("margin", 0.0)?.max(0.0),
            spacing: element.number("spacing", 0.0)?.max(0.0),
            offset: element
                .child("tileoffset")
                .map_or(Ok(DVec2::ZERO), |it| it.point(["x", "y"], DVec2::ZERO))?,
            grid: grid.map(|tile| TileGrid {
                tile: tile.max(DVec2::ONE),
                orientation: Orientation::Isometric { rows: 1 },
            }),
            element,
        }))
    }

    pub fn tile(&self, id: u32) -> Option<&Element> {
        self.tiles.get(&id).map(|tile| &**tile)
    }

    /// Returns the columns and rows that fit in the actual image. Like Tiled, this ignores the counts in the
    /// tileset's file.
    pub fn grid_size(&self) -> UVec2 {
        let count = |sheet: &SpriteFrame| {
            (sheet.source_rect.size() - self.margin + self.spacing) / (self.size + self.spacing)
        };
        self.sheet.as_ref().map_or(UVec2::ZERO, |sheet| count(sheet).as_uvec2().max(UVec2::ONE))
    }

    /// Returns the size at which an image is drawn in a box.
    pub fn fitted(&self, image_size: DVec2, box_size: DVec2) -> DVec2 {
        let keeps_its_shape = self.element.get("fillmode") == Some("preserve-aspect-fit");
        if keeps_its_shape {
            image_size * (box_size / image_size.max(DVec2::ONE)).min_element()
        } else {
            box_size
        }
    }

    fn frame(&self, reader: &mut Reader, id: u32) -> Result<Option<SpriteFrame>, Problem> {
        if let Some(tile) = self.tile(id)
            && let (Some(mut own), Some(image)) = (reader.image(tile)?, tile.child("image"))
        {
            let corner = tile.point(["x", "y"], DVec2::ZERO)?;
            let declared = image.point(["width", "height"], own.size)?;
            let size = tile.point(["width", "height"], declared)?.max(DVec2::ZERO);
            let source_rect = Bounds::sized(corner, if size == declared { own.size } else { size });
            return Ok(Some(SpriteFrame { source_rect, ..own.frames.remove(0) }));
        }
        let sheet = self.sheet.clone().filter(|_| id < self.grid_size().element_product());
        let columns = self.grid_size().x;
        let corner =
            || UVec2::new(id % columns, id / columns).as_dvec2() * (self.size + self.spacing) + self.margin;
        Ok(sheet.map(|sheet| SpriteFrame { source_rect: Bounds::sized(corner(), self.size), ..sheet }))
    }

    /// Returns `None` for a tile that has been deleted from the tileset.
    fn sprite(&self, reader: &mut Reader, id: u32) -> Result<Option<Rc<Sheet>>, Problem> {
        let Some(own) = self.frame(reader, id)? else { return Ok(None) };
        let mut frames = Vec::new();
        for step in
            self.tile(id).and_then(|tile| tile.child("animation")).iter().flat_map(|it| it.all("frame"))
        {
            let milliseconds = step.number("duration", 100.0)?;
            let seconds = if milliseconds > 0.0 { milliseconds.max(1.0) / 1000.0 } else { FOREVER_SECONDS };
            let frame = self.frame(reader, step.integer("tileid")?.unwrap_or(0))?;
            frames.extend(frame.map(|frame| SpriteFrame { seconds, ..frame }));
        }
        let size = own.source_rect.size();
        Ok(Some(Rc::new(Sheet {
            size,
            frames: if frames.is_empty() { vec![own] } else { frames },
            tags: vec![],
            slices: vec![],
        })))
    }

    /// Returns a tile's collision shapes. `size` is the size of the tile's image, and `to_drawn` maps a
    /// fraction of that image to the position where it is drawn.
    pub fn shapes(
        &self,
        reader: &mut Reader,
        id: u32,
        size: DVec2,
        to_drawn: impl Fn(DVec2) -> DVec2,
    ) -> Result<Vec<Convex>, Problem> {
        let project =
            |point| self.grid.map_or(point, |grid| grid.project(point) + DVec2::Y * (size.y - grid.tile.y));
        let mut shapes = Vec::new();
        for element in
            self.tile(id).and_then(|tile| tile.child("objectgroup")).iter().flat_map(|it| it.all("object"))
        {
            let object = Instance::of(reader, element)?;
            let shape = object.shape()?;
            let pos = object.pos()?;
            let rotation = heading(object.angle()?);
            let to_tile = |corner| project(pos) + rotation.rotate(project(corner) - project(DVec2::ZERO));
            let corners = shape
                .outline(object.size()?)
                .into_iter()
                .map(|corner| to_drawn(to_tile(corner) / size.max(DVec2::ONE)));
            let corners: Vec<DVec2> = corners.collect();
            let has_area = corners.len() > 2 && Bounds::around(corners.clone()).size().min_element() > 0.0;
            match shape {
                ObjectShape::Polygon(_) if has_area => shapes.extend(triangles(&corners)),
                _ if has_area && !matches!(shape, ObjectShape::Polyline(_)) => {
                    shapes.push(Convex::hull(corners))
                }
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

/// The tilesets of a map or a template, keyed by the number of each tileset's first tile.
pub struct Tilesets(pub BTreeMap<u32, Rc<Tileset>>);

impl Tilesets {
    pub fn of(reader: &mut Reader, owner: &Element) -> Result<Tilesets, Problem> {
        let mut sets = BTreeMap::new();
        for listed in owner.all("tileset") {
            // Tilesets with these prefixes are built into Tiled, where they mark rules for the editor.
            let set = match listed
                .get("source")
                .filter(|name| !name.starts_with(":/") && !name.starts_with("qrc:"))
            {
                Some(written) => Tilesets::external(reader, listed, written)?,
                None => Tileset::read(reader, listed.clone())?,
            };
            sets.insert(listed.integer("firstgid")?.unwrap_or(1).clamp(1, !FLAGS), set);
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

    /// If there is no such tile, this adds a warning that points at `user`.
    pub fn find(
        &self,
        reader: &mut Reader,
        user: &Element,
        number: u32,
    ) -> Result<Option<FoundTile<'_>>, Problem> {
        let number = number & !FLAGS;
        if let Some((first, set)) = self.0.range(..=number).next_back()
            && let Some(sprite) = set.sprite(reader, number - first)?
        {
            return Ok(Some((set, number - first, sprite)));
        }
        reader.warn(|| user.error(format!("no tileset has its tile {number}, so that is not drawn")));
        Ok(None)
    }
}
