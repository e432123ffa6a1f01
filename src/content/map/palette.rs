//! Every tile of a map's layers, once for each way that it is flipped or turned.

use std::f64::consts::FRAC_PI_3;

use glam::{BVec2, DVec2, Vec2Swizzles};
use rustc_hash::FxHashMap;

use super::element::Element;
use super::reader::Reader;
use super::tileset::{FLAGS, Tilesets, flags};
use super::{Property, properties};
use crate::content::{Color, Problem, Solid, Tile, TileKey};
use crate::motion::heading;
use crate::space::Bounds;

/// The unused tiles that a script may set: of one tileset, and of a map.
const MOST_SPARE: (u32, usize) = (1 << 14, 1 << 17);
const MOST_KINDS: usize = 500_000;
/// Pixels from its cell that a tile's picture and shapes may reach.
const FARTHEST: f64 = 32_768.0;

fn solid(value: &Property) -> Solid {
    match value {
        Property::Flag(true) => Solid::Yes,
        Property::Text(text) if text == "true" => Solid::Yes,
        Property::Text(text) if text == "top" => Solid::Top,
        _ => Solid::No,
    }
}

pub struct Palette {
    cell: DVec2,
    /// On such a map the flags turn a tile by sixths, and never transpose it.
    is_hexagonal: bool,
    places: FxHashMap<u32, u32>,
    pub kinds: Vec<Tile>,
}

impl Palette {
    pub fn new(reader: &mut Reader, map: &Element, sets: &Tilesets, cell: DVec2) -> Result<Palette, Problem> {
        let is_hexagonal = map.get("orientation") == Some("hexagonal");
        let mut palette = Palette { cell, is_hexagonal, places: FxHashMap::default(), kinds: Vec::new() };
        // A script may set any tile of a sheet. A collection's tiles are whole images, read only if the map uses them.
        let ends = sets.0.keys().skip(1).chain([&!FLAGS]);
        let spare = sets.0.iter().zip(ends).flat_map(|((first, set), end)| {
            (*first..*end).take(set.cuts().element_product().min(MOST_SPARE.0) as usize)
        });
        for number in spare.take(MOST_SPARE.1) {
            palette.place(reader, sets, map, number)?;
        }
        Ok(palette)
    }

    /// One more than the place in `kinds` of Tiled's number with its flags, or zero for no tile.
    pub fn place(
        &mut self,
        reader: &mut Reader,
        sets: &Tilesets,
        layer: &Element,
        number: u32,
    ) -> Result<u32, Problem> {
        if let Some(place) = (number & !FLAGS == 0).then_some(&0).or_else(|| self.places.get(&number)) {
            return Ok(*place);
        }
        if self.kinds.len() >= MOST_KINDS {
            return Err(
                layer.refuse(format!("the map has more than the limit of {MOST_KINDS} different tiles"))
            );
        }
        self.kinds.push(self.tile(reader, sets, layer, number)?);
        self.places.insert(number, self.kinds.len() as u32);
        Ok(self.kinds.len() as u32)
    }

    fn tile(
        &self,
        reader: &mut Reader,
        sets: &Tilesets,
        layer: &Element,
        number: u32,
    ) -> Result<Tile, Problem> {
        let plain = Tile::plain(TileKey::Number(number & !FLAGS), self.cell);
        let Some((set, id, sprite)) = sets.find(reader, layer, number)? else {
            return Ok(Tile { color: Color::CLEAR, ..plain });
        };
        let [across, down, diagonal, third] = flags(number);
        let (flip, transposed) = (BVec2::new(across, down), diagonal && !self.is_hexagonal);
        let sixths = if self.is_hexagonal { u8::from(diagonal) + 2 * u8::from(third) } else { 0 };
        let turned = |size: DVec2| if transposed { size.yx() } else { size };

        let room =
            if set.element.get("tilerendersize") == Some("grid") { self.cell } else { turned(sprite.size) };
        let size = set.fitted(turned(sprite.size), room);
        let place = Bounds::sized(set.offset + DVec2::Y * (self.cell.y - room.y) + (room - size) / 2.0, size);
        let (middle, turn) = (place.centre(), heading(f64::from(sixths) * FRAC_PI_3));
        let shapes = set.shapes(reader, id, sprite.size, |share| {
            let point = place.min + DVec2::select(flip, 1.0 - turned(share), turned(share)) * size;
            if sixths == 0 { point } else { middle + turn.rotate(point - middle) }
        })?;
        let reach = shapes.iter().fold(place, |reach, shape| reach.union(shape.bounds()));
        if reach.max.max(-reach.min).max_element() > FARTHEST {
            let why = format!(
                "its offset or a shape takes a tile more than the limit of {FARTHEST} px from its cell"
            );
            return Err(set.tile(id).unwrap_or(&set.element).refuse(why));
        }
        let said =
            set.tile(id).map(|tile| properties::of(tile, reader.assets.files.layout())).unwrap_or_default();
        let (solid, has_collision) = (said.get("solid").map(solid), !shapes.is_empty());
        Ok(Tile {
            place,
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
