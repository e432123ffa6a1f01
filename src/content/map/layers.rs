//! A parsed map's layers, flattened out of their groups.

use std::rc::Rc;

use glam::{BVec2, DVec2, IVec2};
use tiled::{ChunkData, LayerType, RenderOrder, TileLayer};

use super::objects::{object, properties};
use super::palette::{self, Palette};
use super::{Holds, Layer, Map, Style, color, point, written};
use crate::content::{Assets, Color, Lattice, Orientation, Problem, Sheet, Tiles};

fn lattice(map: &tiled::Map) -> Result<Lattice, Problem> {
    let tile = DVec2::new(map.tile_width.into(), map.tile_height.into());
    if tile.min_element() < 1.0 || tile.max_element() > 8192.0 {
        return Err(Problem::new(format!(
            "a tile must be from 1 to 8192 px a side, not {} × {}",
            tile.x, tile.y
        )));
    }
    let staggered = |side: i32| {
        let (columns, odd) =
            (map.stagger_axis == tiled::StaggerAxis::X, map.stagger_index == tiled::StaggerIndex::Odd);
        let even = (tile / 2.0).floor().max(DVec2::ONE) * 2.0;
        let side = f64::from(side).clamp(0.0, if columns { even.x } else { even.y });
        Lattice { tile: even, orientation: Orientation::Staggered { columns, odd, side } }
    };
    let skew = DVec2::new(map.skew_x.into(), map.skew_y.into());
    Ok(match map.orientation {
        tiled::Orientation::Orthogonal => Lattice::square(tile),
        tiled::Orientation::Oblique => Lattice { tile, orientation: Orientation::Square { skew } },
        tiled::Orientation::Isometric => {
            Lattice { tile, orientation: Orientation::Isometric { rows: map.height } }
        }
        tiled::Orientation::Staggered => staggered(0),
        tiled::Orientation::Hexagonal => staggered(map.hex_side_length.unwrap_or(0)),
    })
}

struct Converter<'a> {
    assets: &'a mut Assets,
    lattice: Lattice,
    palette: Palette,
    layers: Vec<Layer>,
    /// The cells of each tile layer by its place in `layers`. They wait for the palette to be whole.
    cells: Vec<(usize, IVec2, IVec2, Vec<u32>)>,
}

impl Converter<'_> {
    fn layer(&mut self, layer: tiled::Layer, group: &Style) -> Result<(), Problem> {
        let style = Style {
            offset: group.offset + point(layer.offset_x, layer.offset_y),
            parallax: group.parallax * point(layer.parallax_x, layer.parallax_y),
            tint: group.tint.tinted(layer.tint_color.map_or(Color::WHITE, color)),
            opacity: group.opacity * written(layer.opacity),
            visible: group.visible && layer.visible,
            parallax_origin: group.parallax_origin,
        };
        let holds = match layer.layer_type() {
            LayerType::Tiles(tiles) => self.tiles(&tiles).map(|()| Holds::Nothing)?,
            LayerType::Objects(group) => {
                let objects = group.objects().map(|it| object(self.assets, &self.lattice, style.offset, it));
                let in_order = group.draw_order == tiled::DrawOrder::Index;
                Holds::Objects { objects: objects.collect::<Result<_, _>>()?, in_order }
            }
            LayerType::Image(picture) => match &picture.image {
                Some(image) => {
                    let image = palette::image(self.assets, image)?;
                    let sprite = Rc::new(Sheet::still(image.clone(), image.bounds()));
                    Holds::Image { sprite, repeats: BVec2::new(picture.repeat_x, picture.repeat_y) }
                }
                None => Holds::Nothing,
            },
            LayerType::Group(group) => {
                group.layers().try_for_each(|it| self.layer(it, &style)).map(|()| Holds::Nothing)?
            }
        };
        let properties = properties(self.assets, layer.map(), &layer.properties);
        self.layers.push(Layer {
            name: layer.name.clone(),
            class: layer.user_type.clone(),
            style,
            properties,
            holds,
        });
        Ok(())
    }

    fn tiles(&mut self, layer: &TileLayer) -> Result<(), Problem> {
        let (first, count) = match layer {
            TileLayer::Finite(finite) => {
                (DVec2::ZERO, DVec2::new(finite.width().into(), finite.height().into()))
            }
            TileLayer::Infinite(infinite) => {
                let chunk = DVec2::new(ChunkData::WIDTH.into(), ChunkData::HEIGHT.into());
                let corners = infinite.chunks().map(|(at, _)| IVec2::from(at).as_dvec2() * chunk);
                let all = crate::space::Bounds::around(
                    corners.flat_map(|at| [at, at + chunk]).chain([DVec2::ZERO]),
                );
                (all.min, all.size())
            }
        };
        if count.max(DVec2::ONE).element_product() > Tiles::MOST_CELLS as f64 {
            return Err(Problem::new("a layer spreads over more than the limit of 4096 × 4096 tiles"));
        }
        let (first, count) = (first.as_ivec2(), count.as_ivec2());
        let mut cells = Vec::with_capacity(count.element_product() as usize);
        for (x, y) in (0..count.y).flat_map(|y| (0..count.x).map(move |x| (first.x + x, first.y + y))) {
            cells.push(match layer.get_tile(x, y) {
                Some(tile) => {
                    let which = (tile.tileset_index(), tile.id(), [tile.flip_h, tile.flip_v, tile.flip_d]);
                    self.palette.place(self.assets, tile.get_tileset(), which)?
                }
                None => 0,
            });
        }
        self.cells.push((self.layers.len(), first, count, cells));
        Ok(())
    }
}

pub fn convert(assets: &mut Assets, map: &tiled::Map) -> Result<Map, Problem> {
    let (lattice, palette) = (lattice(map)?, Palette::new(assets, map)?);
    let mut converter = Converter { assets, lattice, palette, layers: Vec::new(), cells: Vec::new() };
    let style = Style {
        offset: DVec2::ZERO,
        parallax: DVec2::ONE,
        parallax_origin: point(map.parallax_origin_x, map.parallax_origin_y),
        tint: Color::WHITE,
        opacity: 1.0,
        visible: true,
    };
    map.layers().try_for_each(|layer| converter.layer(layer, &style))?;
    let Converter { assets, palette, mut layers, cells, .. } = converter;
    let kinds = Rc::new(palette.kinds);
    for (index, first, count, cells) in cells {
        let mut tiles = Tiles::new(lattice, first, count, cells, kinds.clone());
        tiles.backwards = BVec2::new(
            matches!(map.render_order, RenderOrder::LeftDown | RenderOrder::LeftUp),
            matches!(map.render_order, RenderOrder::RightUp | RenderOrder::LeftUp),
        );
        layers[index].holds = Holds::Tiles(tiles);
    }
    Ok(Map {
        size: lattice.extent(IVec2::ZERO, IVec2::new(map.width as i32, map.height as i32)).max,
        tile: DVec2::new(map.tile_width.into(), map.tile_height.into()),
        background: map.background_color.map(color),
        properties: properties(assets, map, &map.properties),
        layers,
    })
}
