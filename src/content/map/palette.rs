//! The distinct tiles of a map's layers. Each flip or rotation of a tile is an entry of its own.

use std::f64::consts::FRAC_PI_3;

use glam::{BVec2, DVec2, Vec2Swizzles};
use rustc_hash::FxHashMap;

use super::Property;
use super::element::Element;
use super::reader::Reader;
use super::tileset::{FLAGS, Tilesets, flags};
use crate::content::{Color, Problem, Solid, Tile, TileKey};
use crate::motion::heading;
use crate::space::Bounds;

/// Limits on the tiles that the map does not use, but that a script may set.
const MAX_UNUSED_PER_TILESET: u32 = 1 << 14;
const MAX_UNUSED_PER_MAP: usize = 1 << 17;
const MAX_KINDS: usize = 500_000;
/// How many pixels a tile's image and shapes may extend from its cell.
const MAX_TILE_OVERHANG: f64 = 32_768.0;

fn solid(value: &Property) -> Solid {
    match value {
        Property::Flag(true) => Solid::Yes,
        Property::Text(text) if text == "true" => Solid::Yes,
        Property::Text(text) if text == "top" => Solid::Top,
        _ => Solid::No,
    }
}

pub struct TilePalette {
    cell: DVec2,
    /// On a hexagonal map, the flags rotate a tile by sixths of a turn, and never transpose it.
    is_hexagonal: bool,
    indices: FxHashMap<u32, u32>,
    pub kinds: Vec<Tile>,
}

impl TilePalette {
    pub fn new(
        reader: &mut Reader,
        map: &Element,
        tilesets: &Tilesets,
        cell: DVec2,
    ) -> Result<TilePalette, Problem> {
        let is_hexagonal = map.get("orientation") == Some("hexagonal");
        let mut palette =
            TilePalette { cell, is_hexagonal, indices: FxHashMap::default(), kinds: Vec::new() };
        // A script may set any tile of a sheet. In an image collection each tile is a file, which is read
        // only if the map uses it.
        let ends = tilesets.0.keys().skip(1).chain([&!FLAGS]);
        let unused = tilesets.0.iter().zip(ends).flat_map(|((first, set), end)| {
            (*first..*end).take(set.grid_size().element_product().min(MAX_UNUSED_PER_TILESET) as usize)
        });
        for number in unused.take(MAX_UNUSED_PER_MAP) {
            palette.index_of(reader, tilesets, map, number)?;
        }
        Ok(palette)
    }

    /// Takes a tile number from Tiled, with its flags. Returns the tile's index in `kinds` plus one, or zero
    /// for no tile.
    pub fn index_of(
        &mut self,
        reader: &mut Reader,
        tilesets: &Tilesets,
        layer: &Element,
        number: u32,
    ) -> Result<u32, Problem> {
        if let Some(index) = (number & !FLAGS == 0).then_some(&0).or_else(|| self.indices.get(&number)) {
            return Ok(*index);
        }
        if self.kinds.len() >= MAX_KINDS {
            return Err(
                layer.error(format!("the map has more than the limit of {MAX_KINDS} different tiles"))
            );
        }
        self.kinds.push(self.tile(reader, tilesets, layer, number)?);
        self.indices.insert(number, self.kinds.len() as u32);
        Ok(self.kinds.len() as u32)
    }

    fn tile(
        &self,
        reader: &mut Reader,
        tilesets: &Tilesets,
        layer: &Element,
        number: u32,
    ) -> Result<Tile, Problem> {
        let plain = Tile::plain(TileKey::Number(number & !FLAGS), self.cell);
        let Some((set, id, sprite)) = tilesets.find(reader, layer, number)? else {
            return Ok(Tile { color: Color::CLEAR, ..plain });
        };
        let [flip_x, flip_y, diagonal, third] = flags(number);
        let flip = BVec2::new(flip_x, flip_y);
        let transposed = diagonal && !self.is_hexagonal;
        let sixths = if self.is_hexagonal { u8::from(diagonal) + 2 * u8::from(third) } else { 0 };
        let transpose = |size: DVec2| if transposed { size.yx() } else { size };

        let box_size = if set.element.get("tilerendersize") == Some("grid") {
            self.cell
        } else {
            transpose(sprite.size)
        };
        let size = set.fitted(transpose(sprite.size), box_size);
        let rect =
            Bounds::sized(set.offset + DVec2::Y * (self.cell.y - box_size.y) + (box_size - size) / 2.0, size);
        let middle = rect.centre();
        let rotation = heading(f64::from(sixths) * FRAC_PI_3);
        let shapes = set.shapes(reader, id, sprite.size, |fraction| {
            let point = rect.min + DVec2::select(flip, 1.0 - transpose(fraction), transpose(fraction)) * size;
            if sixths == 0 { point } else { middle + rotation.rotate(point - middle) }
        })?;
        let extent = shapes.iter().fold(rect, |extent, shape| extent.union(shape.bounds()));
        if extent.max.max(-extent.min).max_element() > MAX_TILE_OVERHANG {
            let why = format!(
                "its offset or a shape takes a tile more than the limit of {MAX_TILE_OVERHANG} px from its cell"
            );
            return Err(set.tile(id).unwrap_or(&set.element).error(why));
        }
        let properties = set.tile(id).map(|tile| reader.properties(tile, "tile")).unwrap_or_default();
        let solid = properties.get("solid").map(solid);
        let has_collision = !shapes.is_empty();
        Ok(Tile {
            rect,
            flip,
            transposed,
            sixths,
            solid,
            has_collision,
            shapes,
            sprite: Some(sprite),
            ..plain
        })
    }
}
