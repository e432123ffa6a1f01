//! A map's layers, in drawing order.

use std::rc::Rc;

use glam::{BVec2, DVec2, IVec2};

use super::cells::Cells;
use super::element::{Element, color};
use super::palette::Palette;
use super::reader::Reader;
use super::tileset::Tilesets;
use super::{Form, Holds, Layer, Map, Object, Property, Style, properties};
use crate::content::{Color, Lattice, Orientation, Problem, Tiles};

const BACKWARDS: [(&str, BVec2); 4] = [
    ("right-down", BVec2::FALSE),
    ("left-down", BVec2::new(true, false)),
    ("right-up", BVec2::new(false, true)),
    ("left-up", BVec2::TRUE),
];

fn lattice(map: &Element, tile: DVec2, rows: u32) -> Result<Lattice, Problem> {
    if tile.min_element() < 1.0 || tile.max_element() > 8192.0 {
        return Err(
            map.refuse(format!("a tile must be from 1 to 8192 px a side, not {} × {}", tile.x, tile.y))
        );
    }
    let staggered = |side: f64| {
        let (columns, odd) = (map.get("staggeraxis") == Some("x"), map.get("staggerindex") != Some("even"));
        let even = (tile / 2.0).floor().max(DVec2::ONE) * 2.0;
        let side = side.clamp(0.0, if columns { even.x } else { even.y });
        Lattice { tile: even, orientation: Orientation::Staggered { columns, odd, side } }
    };
    let skew = map.point(["skewx", "skewy"], DVec2::ZERO)?;
    let known = [
        ("orthogonal", Lattice::square(tile)),
        ("oblique", Lattice { tile, orientation: Orientation::Square { skew } }),
        ("isometric", Lattice { tile, orientation: Orientation::Isometric { rows } }),
        ("staggered", staggered(0.0)),
        ("hexagonal", staggered(map.number("hexsidelength", 0.0)?)),
    ];
    Ok(map.one_of("orientation", &known)?.unwrap_or(known[0].1))
}

struct Converter<'a> {
    reader: Reader<'a>,
    lattice: Lattice,
    /// In tiles, unless the map is infinite.
    size: Option<DVec2>,
    sets: Tilesets,
    palette: Palette,
    layers: Vec<Layer>,
    /// The cells of each tile layer by its place in `layers`. They wait for the palette to be whole.
    cells: Vec<(usize, Cells)>,
    /// How many more it may have.
    room: f64,
}

impl Converter<'_> {
    /// Adds the layers of a map or a group, which hands its `solid` down. Returns their places in `layers`.
    fn members(
        &mut self,
        group: &Element,
        style: &Style,
        solid: Option<&Property>,
    ) -> Result<Vec<usize>, Problem> {
        let is_layer =
            |it: &&Rc<Element>| matches!(&it.tag[..], "layer" | "objectgroup" | "imagelayer" | "group");
        group.children.iter().filter(is_layer).map(|layer| self.layer(layer, style, solid)).collect()
    }

    fn layer(&mut self, layer: &Element, group: &Style, solid: Option<&Property>) -> Result<usize, Problem> {
        let is_image = layer.tag == "imagelayer";
        // Old image layers have their offset as `x` and `y`.
        let old = if is_image { layer.point(["x", "y"], DVec2::ZERO)? } else { DVec2::ZERO };
        // Tiled passes over a tint that has no `#`.
        let tint = layer.get("tintcolor").filter(|tint| tint.starts_with('#')).and_then(color);
        let style = Style {
            offset: group.offset + layer.point(["offsetx", "offsety"], old)?,
            parallax: group.parallax * layer.point(["parallaxx", "parallaxy"], DVec2::ONE)?,
            tint: group.tint.tinted(tint.unwrap_or(Color::WHITE)),
            parallax_origin: group.parallax_origin,
        };
        let mut properties = properties::of(layer, self.reader.assets.files.layout());
        let own = properties.remove("solid");
        let solid = own.as_ref().or(solid.filter(|_| !is_image));
        if is_image || layer.tag == "layer" {
            properties.extend(solid.map(|solid| ("solid".to_owned(), solid.clone())));
        }
        let holds = match &layer.tag[..] {
            "layer" => self.tiles(layer)?,
            "objectgroup" => self.objects(layer, style.offset, solid)?,
            "group" => Holds::Layers(self.members(layer, &style, solid)?),
            _ => {
                let repeats = BVec2::new(layer.flag("repeatx", false)?, layer.flag("repeaty", false)?);
                self.reader
                    .picture(layer)?
                    .map_or(Holds::Nothing, |it| Holds::Image { sprite: Rc::new(it), repeats })
            }
        };
        self.layers.push(Layer {
            name: layer.words("name"),
            label: format!("{}, {}", layer.source.file, layer.label()),
            class: layer.class().unwrap_or_default().to_owned(),
            visible: layer.flag("visible", true)?,
            opacity: layer.number("opacity", 1.0)?,
            style,
            properties,
            holds,
        });
        Ok(self.layers.len() - 1)
    }

    fn objects(
        &mut self,
        layer: &Element,
        offset: DVec2,
        solid: Option<&Property>,
    ) -> Result<Holds, Problem> {
        let mut objects = Vec::new();
        for element in layer.all("object") {
            let mut object = Object::read(&mut self.reader, &self.lattice, &self.sets, offset, element)?;
            let is_point = matches!(object.form, Form::Area) && object.size == DVec2::ZERO;
            if let Some(solid) = solid.filter(|_| !is_point || object.properties.contains_key("sprite")) {
                object.properties.entry("solid".to_owned()).or_insert_with(|| solid.clone());
            }
            objects.push(object);
        }
        Ok(Holds::Objects { objects, in_order: layer.get("draworder") == Some("index") })
    }

    fn tiles(&mut self, layer: &Element) -> Result<Holds, Problem> {
        let mut cells = Cells::read(layer, self.size, &mut self.room)?;
        for number in &mut cells.numbers {
            *number = self.palette.place(&mut self.reader, &self.sets, layer, *number)?;
        }
        self.cells.push((self.layers.len(), cells));
        Ok(Holds::Nothing)
    }
}

pub fn convert(mut reader: Reader, map: &Element) -> Result<Map, Problem> {
    let (size, tile) = (
        map.point(["width", "height"], DVec2::ZERO)?.max(DVec2::ZERO),
        map.point(["tilewidth", "tileheight"], DVec2::ZERO)?,
    );
    if size.max(DVec2::ONE).element_product() > Tiles::MOST_CELLS as f64 {
        return Err(map.refuse("this is larger than the limit of 4096 × 4096 tiles"));
    }
    let (lattice, sets) = (lattice(map, tile, size.y as u32)?, Tilesets::of(&mut reader, map)?);
    let mut converter = Converter {
        palette: Palette::new(&mut reader, map, &sets, tile)?,
        size: (!map.flag("infinite", false)?).then_some(size),
        reader,
        lattice,
        sets,
        layers: Vec::new(),
        cells: Vec::new(),
        room: 2.0 * Tiles::MOST_CELLS as f64,
    };
    let parallax_origin = map.point(["parallaxoriginx", "parallaxoriginy"], DVec2::ZERO)?;
    converter.members(
        map,
        &Style { offset: DVec2::ZERO, parallax: DVec2::ONE, parallax_origin, tint: Color::WHITE },
        None,
    )?;

    let Converter { reader, palette, mut layers, cells, size: fixed, .. } = converter;
    let (kinds, mut reach) = (Rc::new(palette.kinds), None::<IVec2>);
    for (index, Cells { first, count, numbers }) in cells {
        if fixed.is_none() && !numbers.is_empty() {
            reach = Some(reach.unwrap_or_default().max(first + count));
        }
        let mut tiles = Tiles::new(lattice, first, count, numbers, kinds.clone());
        tiles.backwards = map.one_of("renderorder", &BACKWARDS)?.unwrap_or_default();
        layers[index].holds = Holds::Tiles(tiles);
    }
    Ok(Map {
        size: lattice.extent(IVec2::ZERO, reach.unwrap_or(size.as_ivec2())).max,
        tile,
        background: map.color("backgroundcolor")?,
        properties: properties::of(map, reader.assets.files.layout()),
        layers,
        warnings: reader.warnings,
    })
}
