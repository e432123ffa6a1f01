//! Converts a map's layers, in drawing order.

use std::rc::Rc;

use glam::{BVec2, DVec2, IVec2};

use super::cells::Cells;
use super::element::{Element, color};
use super::palette::TilePalette;
use super::reader::Reader;
use super::tileset::Tilesets;
use super::{Layer, LayerContent, LayerStyle, Map, Object, ObjectKind, Property};
use crate::content::{Color, Orientation, Problem, TileGrid, Tiles};

const RENDER_ORDERS: [(&str, BVec2); 4] = [
    ("right-down", BVec2::FALSE),
    ("left-down", BVec2::new(true, false)),
    ("right-up", BVec2::new(false, true)),
    ("left-up", BVec2::TRUE),
];

fn tile_grid(map: &Element, tile: DVec2, rows: u32) -> Result<TileGrid, Problem> {
    if tile.min_element() < 1.0 || tile.max_element() > 8192.0 {
        return Err(
            map.error(format!("a tile must be from 1 to 8192 px a side, not {} × {}", tile.x, tile.y))
        );
    }
    let staggered = |side: f64| {
        let columns = map.get("staggeraxis") == Some("x");
        let odd = map.get("staggerindex") != Some("even");
        let even = (tile / 2.0).floor().max(DVec2::ONE) * 2.0;
        let side = side.clamp(0.0, if columns { even.x } else { even.y });
        TileGrid { tile: even, orientation: Orientation::Staggered { columns, odd, side } }
    };
    let skew = map.point(["skewx", "skewy"], DVec2::ZERO)?;
    let known = [
        ("orthogonal", TileGrid::square(tile)),
        ("oblique", TileGrid { tile, orientation: Orientation::Square { skew } }),
        ("isometric", TileGrid { tile, orientation: Orientation::Isometric { rows } }),
        ("staggered", staggered(0.0)),
        ("hexagonal", staggered(map.number("hexsidelength", 0.0)?)),
    ];
    Ok(map.one_of("orientation", &known)?.unwrap_or(known[0].1))
}

struct Converter<'a> {
    reader: Reader<'a>,
    grid: TileGrid,
    /// The map's size in tiles, or `None` for an infinite map.
    size: Option<DVec2>,
    tilesets: Tilesets,
    palette: TilePalette,
    layers: Vec<Layer>,
    /// The cells of each tile layer, with the layer's index in `layers`. They are converted once the palette
    /// is complete.
    cells: Vec<(usize, Cells)>,
    /// How many more cells the map may have.
    cell_budget: f64,
}

impl Converter<'_> {
    /// Adds the layers of a map or a group, which inherit its `solid` property. Returns their indices in
    /// `layers`.
    fn members(
        &mut self,
        group: &Element,
        style: &LayerStyle,
        solid: Option<&Property>,
    ) -> Result<Vec<usize>, Problem> {
        let is_layer =
            |it: &&Rc<Element>| matches!(&it.tag[..], "layer" | "objectgroup" | "imagelayer" | "group");
        group.children.iter().filter(is_layer).map(|layer| self.layer(layer, style, solid)).collect()
    }

    fn layer(
        &mut self,
        layer: &Element,
        group: &LayerStyle,
        solid: Option<&Property>,
    ) -> Result<usize, Problem> {
        let is_image = layer.tag == "imagelayer";
        // Old image layers have their offset as `x` and `y`.
        let old = if is_image { layer.point(["x", "y"], DVec2::ZERO)? } else { DVec2::ZERO };
        // Tiled ignores a tint that has no `#`.
        let tint = layer.get("tintcolor").filter(|tint| tint.starts_with('#')).and_then(color);
        let style = LayerStyle {
            offset: group.offset + layer.point(["offsetx", "offsety"], old)?,
            parallax: group.parallax * layer.point(["parallaxx", "parallaxy"], DVec2::ONE)?,
            tint: group.tint.tinted(tint.unwrap_or(Color::WHITE)),
            parallax_origin: group.parallax_origin,
        };
        let mut properties = self.reader.properties(layer, "layer");
        let own = properties.remove("solid");
        let solid = own.as_ref().or(solid.filter(|_| !is_image));
        if is_image || layer.tag == "layer" {
            properties.extend(solid.map(|solid| ("solid".to_owned(), solid.clone())));
        }
        let content = match &layer.tag[..] {
            "layer" => self.tiles(layer)?,
            "objectgroup" => self.objects(layer, style.offset, solid)?,
            "group" => LayerContent::Layers(self.members(layer, &style, solid)?),
            _ => {
                let repeats = BVec2::new(layer.flag("repeatx", false)?, layer.flag("repeaty", false)?);
                self.reader
                    .image(layer)?
                    .map_or(LayerContent::Nothing, |it| LayerContent::Image { sprite: Rc::new(it), repeats })
            }
        };
        self.layers.push(Layer {
            name: layer.string("name"),
            label: format!("{}, {}", layer.source.file, layer.label()),
            class: layer.class().unwrap_or_default().to_owned(),
            visible: layer.flag("visible", true)?,
            opacity: layer.number("opacity", 1.0)?,
            style,
            properties,
            content,
        });
        Ok(self.layers.len() - 1)
    }

    fn objects(
        &mut self,
        layer: &Element,
        offset: DVec2,
        solid: Option<&Property>,
    ) -> Result<LayerContent, Problem> {
        let mut objects = Vec::new();
        for element in layer.all("object") {
            let mut object = Object::read(&mut self.reader, &self.grid, &self.tilesets, offset, element)?;
            let is_point = matches!(object.kind, ObjectKind::Area) && object.size == DVec2::ZERO;
            if let Some(solid) = solid.filter(|_| !is_point || object.properties.contains_key("sprite")) {
                object.properties.entry("solid".to_owned()).or_insert_with(|| solid.clone());
            }
            objects.push(object);
        }
        Ok(LayerContent::Objects { objects, in_order: layer.get("draworder") == Some("index") })
    }

    fn tiles(&mut self, layer: &Element) -> Result<LayerContent, Problem> {
        let mut cells = Cells::read(layer, self.size, &mut self.cell_budget)?;
        for number in &mut cells.numbers {
            *number = self.palette.index_of(&mut self.reader, &self.tilesets, layer, *number)?;
        }
        self.cells.push((self.layers.len(), cells));
        Ok(LayerContent::Nothing)
    }
}

pub fn convert(mut reader: Reader, map: &Element) -> Result<Map, Problem> {
    let size = map.point(["width", "height"], DVec2::ZERO)?.max(DVec2::ZERO);
    let tile = map.point(["tilewidth", "tileheight"], DVec2::ZERO)?;
    if size.max(DVec2::ONE).element_product() > Tiles::MAX_CELLS as f64 {
        return Err(map.error("this is larger than the limit of 4096 × 4096 tiles"));
    }
    let grid = tile_grid(map, tile, size.y as u32)?;
    let tilesets = Tilesets::of(&mut reader, map)?;
    let mut converter = Converter {
        palette: TilePalette::new(&mut reader, map, &tilesets, tile)?,
        size: (!map.flag("infinite", false)?).then_some(size),
        reader,
        grid,
        tilesets,
        layers: Vec::new(),
        cells: Vec::new(),
        cell_budget: 2.0 * Tiles::MAX_CELLS as f64,
    };
    let parallax_origin = map.point(["parallaxoriginx", "parallaxoriginy"], DVec2::ZERO)?;
    converter.members(
        map,
        &LayerStyle { offset: DVec2::ZERO, parallax: DVec2::ONE, parallax_origin, tint: Color::WHITE },
        None,
    )?;

    let Converter { reader, palette, mut layers, cells, size: fixed, .. } = converter;
    let kinds = Rc::new(palette.kinds);
    let mut max_cell = None::<IVec2>;
    for (index, Cells { first, count, numbers }) in cells {
        if fixed.is_none() && !numbers.is_empty() {
            max_cell = Some(max_cell.unwrap_or_default().max(first + count));
        }
        let mut tiles = Tiles::new(grid, first, count, numbers, kinds.clone());
        tiles.draws_reversed = map.one_of("renderorder", &RENDER_ORDERS)?.unwrap_or_default();
        layers[index].content = LayerContent::Tiles(tiles);
    }
    Ok(Map {
        size: grid.bounds_of(IVec2::ZERO, max_cell.unwrap_or(size.as_ivec2())).max,
        tile,
        background: map.color("backgroundcolor")?,
        properties: reader.properties(map, "map"),
        layers,
        warnings: reader.warnings,
    })
}
