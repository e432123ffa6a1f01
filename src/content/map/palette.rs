//! The tiles of a map's tilesets: their pictures, and what is solid of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{BVec2, DVec2};
use tiled::{PropertyValue, Tileset};

use super::objects::outline;
use super::reader::name_of;
use super::{point, written};
use crate::content::{Assets, Image, Problem, Sheet, Solid, SpriteFrame, Tile, TileKey};
use crate::space::{Bounds, Convex, triangles};

pub fn image(assets: &mut Assets, image: &tiled::Image) -> Result<Rc<Image>, Problem> {
    assets.image(&name_of(&image.source)?, image.transparent_colour.map(|key| [key.red, key.green, key.blue]))
}

fn frame(assets: &mut Assets, set: &Tileset, id: u32, seconds: f64) -> Result<SpriteFrame, Problem> {
    let own = set.get_tile(id).and_then(|tile| Some((tile.image.clone()?, tile.image_rect)));
    let (image, cut) = match (own, &set.image) {
        (Some((own, cut)), _) => {
            let whole = tiled::ImageRect { x: 0, y: 0, width: own.width, height: own.height };
            let image = image(assets, &own)?;
            let cut = cut.filter(|cut| *cut != whole).map_or(image.bounds(), |cut| {
                Bounds::sized(
                    DVec2::new(cut.x.into(), cut.y.into()),
                    DVec2::new(cut.width.into(), cut.height.into()),
                )
            });
            (image, cut)
        }
        (None, Some(shared)) => {
            let image = image(assets, shared)?;
            let size = DVec2::new(set.tile_width.into(), set.tile_height.into());
            let (margin, spacing) = (f64::from(set.margin), f64::from(set.spacing));
            // Tiled counts the columns of the image as it is, whatever the tileset says.
            let columns =
                ((f64::from(image.size[0]) - margin + spacing) / (size.x + spacing)).floor().max(1.0) as u32;
            let cell = DVec2::new((id % columns).into(), (id / columns).into());
            (image, Bounds::sized(cell * (size + spacing) + margin, size))
        }
        (None, None) => return Err(Problem::new(format!("the tileset \"{}\" has no tile {id}", set.name))),
    };
    Ok(SpriteFrame { image, cut, offset: DVec2::ZERO, seconds })
}

pub fn sprite(assets: &mut Assets, set: &Tileset, id: u32) -> Result<Rc<Sheet>, Problem> {
    let own = frame(assets, set, id, 0.1)?;
    let steps = set.get_tile(id).and_then(|tile| tile.animation.clone()).unwrap_or_default();
    let steps =
        steps.iter().map(|step| frame(assets, set, step.tile_id, f64::from(step.duration.max(1)) / 1000.0));
    let frames: Vec<SpriteFrame> = steps.collect::<Result<_, _>>()?;
    Ok(Rc::new(Sheet {
        size: own.cut.size(),
        frames: if frames.is_empty() { vec![own] } else { frames },
        tags: vec![],
    }))
}

/// A tile's collision shapes. `placed` takes a point of its picture to where that is drawn.
pub fn shapes(set: &Tileset, id: u32, placed: impl Fn(DVec2) -> DVec2) -> Vec<Convex> {
    let data = set.get_tile(id);
    let drawn = data.iter().flat_map(|tile| &tile.collision).flat_map(|layer| layer.object_data());
    let mut shapes = Vec::new();
    for object in drawn {
        let turn = crate::motion::heading(written(object.rotation).to_radians());
        let corners =
            outline(&object.shape).into_iter().map(|it| placed(point(object.x, object.y) + turn.rotate(it)));
        let corners: Vec<DVec2> = corners.collect();
        match object.shape {
            tiled::ObjectShape::Polygon { .. } => shapes.extend(triangles(&corners)),
            tiled::ObjectShape::Polyline { .. } => {
                shapes.extend(corners.windows(2).map(|it| Convex::segment(it[0], it[1])))
            }
            _ if Bounds::around(corners.clone()).size().min_element() > 0.0 => {
                shapes.push(Convex::hull(corners))
            }
            _ => {}
        }
    }
    shapes
}

fn solid(value: &PropertyValue) -> Solid {
    match value {
        PropertyValue::BoolValue(true) => Solid::Yes,
        PropertyValue::StringValue(text) if text == "true" => Solid::Yes,
        PropertyValue::StringValue(text) if text == "top" => Solid::Top,
        _ => Solid::No,
    }
}

/// Every tile of a map, once for each way that it is flipped.
pub struct Palette {
    cell: DVec2,
    /// The number of each tileset's first tile.
    firsts: Vec<u32>,
    places: BTreeMap<(usize, u32, [bool; 3]), u32>,
    pub kinds: Vec<Tile>,
}

impl Palette {
    pub fn new(assets: &mut Assets, map: &tiled::Map) -> Result<Palette, Problem> {
        let cell = DVec2::new(map.tile_width.into(), map.tile_height.into());
        let mut palette = Palette { cell, firsts: Vec::new(), places: BTreeMap::new(), kinds: Vec::new() };
        let mut next = 1u32;
        for set in map.tilesets() {
            palette.firsts.push(next);
            next = next.saturating_add(set.tiles().map(|(id, _)| id.saturating_add(1)).max().unwrap_or(0));
        }
        // A script may set any tile of a sheet. A collection's tiles are whole images, read only if the map uses them.
        for (index, set) in map.tilesets().iter().enumerate().filter(|(_, set)| set.image.is_some()) {
            for id in 0..set.tilecount.min(1 << 14) {
                palette.place(assets, set, (index, id, [false; 3]))?;
            }
        }
        Ok(palette)
    }

    /// One more than the place in `kinds` of a tile with these flips: across, down and in the diagonal.
    pub fn place(
        &mut self,
        assets: &mut Assets,
        set: &Tileset,
        which: (usize, u32, [bool; 3]),
    ) -> Result<u32, Problem> {
        if let Some(place) = self.places.get(&which) {
            return Ok(*place);
        }
        let (index, id, [across, down, transposed]) = which;
        let sprite = sprite(assets, set, id)?;
        let turned = |size: DVec2| if transposed { DVec2::new(size.y, size.x) } else { size };
        let size =
            if set.tile_render_size == tiled::TileRenderSize::Grid { self.cell } else { turned(sprite.size) };
        let corner = DVec2::new(set.offset_x.into(), f64::from(set.offset_y) + self.cell.y - size.y);
        let flip = BVec2::new(across, down);
        let placed = |point: DVec2| {
            let share = turned(point / sprite.size.max(DVec2::ONE));
            corner + DVec2::select(flip, 1.0 - share, share) * size
        };
        let data = set.get_tile(id);
        let shapes = shapes(set, id, placed);
        let said = data.and_then(|tile| tile.properties.get("solid").map(solid));
        self.kinds.push(Tile {
            place: Bounds::sized(corner, size),
            flip,
            transposed,
            solid: said.or((!shapes.is_empty()).then_some(Solid::Yes)),
            shapes,
            sprite: Some(sprite),
            ..Tile::plain(TileKey::Number(self.firsts[index].saturating_add(id)), size)
        });
        self.places.insert(which, self.kinds.len() as u32);
        Ok(self.kinds.len() as u32)
    }
}
