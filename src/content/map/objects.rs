//! Converts a map's objects.

use std::rc::Rc;

use glam::{BVec2, DAffine2, DMat2, DVec2, Vec2Swizzles};

use super::element::Element;
use super::project::overlay;
use super::reader::Reader;
use super::shape::{Instance, ObjectShape};
use super::tileset::{FoundTile, Tileset, Tilesets, flags};
use super::{Object, ObjectKind, Properties, Property};
use crate::content::{Color, Orientation, Problem, Sheet, SpriteFrame, TileGrid};
use crate::motion::heading;
use crate::space::Bounds;

fn anchor(set: &Tileset, grid: &TileGrid) -> DVec2 {
    let is_isometric = matches!(grid.orientation, Orientation::Isometric { .. });
    let alignment = set.element.get("objectalignment").filter(|alignment| *alignment != "unspecified");
    let alignment = alignment.unwrap_or(if is_isometric { "bottom" } else { "bottomleft" });
    DVec2::new(alignment_fraction(alignment, "left", "right"), alignment_fraction(alignment, "top", "bottom"))
}

/// Converts the name of an alignment to 0 for `start`, 1 for `end` and otherwise 0.5.
fn alignment_fraction(alignment: &str, start: &str, end: &str) -> f64 {
    match (alignment.contains(start), alignment.contains(end)) {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => 0.5,
    }
}

fn text(element: &Element) -> Result<ObjectKind, Problem> {
    let horizontal = element.get("halign").filter(|alignment| *alignment != "justify").unwrap_or("left");
    Ok(ObjectKind::Text {
        text: element.text.clone(),
        size: element.number("pixelsize", 16.0)?.clamp(1.0, 512.0),
        color: element.color("color")?.unwrap_or(Color::from_bytes([0, 0, 0, 255])),
        align: DVec2::new(
            alignment_fraction(horizontal, "left", "right"),
            alignment_fraction(element.get("valign").unwrap_or("top"), "top", "bottom"),
        ),
        wraps: element.flag("wrap", false)?,
    })
}

fn rotated(sheet: &Sheet) -> Sheet {
    let rotate = |frame: &SpriteFrame| SpriteFrame {
        is_rotated: true,
        source_rect: Bounds::sized(frame.source_rect.min, frame.source_rect.size().yx()),
        ..frame.clone()
    };
    Sheet {
        size: sheet.size.yx(),
        frames: sheet.frames.iter().map(rotate).collect(),
        tags: Vec::new(),
        slices: Vec::new(),
    }
}

impl Object {
    fn set_tile(
        &mut self,
        reader: &mut Reader,
        grid: &TileGrid,
        (set, id, sprite): FoundTile,
        number: u32,
    ) -> Result<(), Problem> {
        if let Some(tile) = set.tile(id) {
            self.properties = reader.properties(tile, "tile");
            self.class = tile.class().unwrap_or_default().to_owned();
        }
        let box_size = DVec2::select(self.size.cmpgt(DVec2::ZERO), self.size, sprite.size);
        let anchor = anchor(set, grid);
        self.size = set.fitted(sprite.size, box_size);
        let anchor = if self.size == box_size {
            anchor
        } else {
            (anchor - 0.5) * box_size / self.size.max(DVec2::ONE) + 0.5
        };
        self.anchor = anchor - set.offset / sprite.size.max(DVec2::ONE);
        let [flip_x, flip_y, is_transposed, _] = flags(number);
        let shapes = set.shapes(reader, id, sprite.size, |fraction| {
            let fraction = if is_transposed { fraction.yx() } else { fraction };
            (DVec2::select(BVec2::new(flip_x, flip_y), 1.0 - fraction, fraction) - self.anchor) * self.size
        })?;
        // A quarter turn and a flip make a transposition.
        let sprite = if is_transposed { Rc::new(rotated(&sprite)) } else { sprite };
        self.kind = ObjectKind::Tile { shapes, sprite, flip: BVec2::new(flip_x, flip_y != is_transposed) };
        Ok(())
    }

    fn set_shape(&mut self, element: &Element, grid: &TileGrid, shape: &ObjectShape) -> Result<(), Problem> {
        let step = |by: DVec2| grid.project(by) - grid.project(DVec2::ZERO);
        let projection = DMat2::from_cols(step(DVec2::X), step(DVec2::Y));
        let rotation = heading(self.angle);
        let to_map = DAffine2::from_mat2_translation(
            DMat2::from_cols(rotation, rotation.perp()) * projection,
            self.pos,
        );
        let path = shape.path(self.size).map(|path| path?.transformed(to_map).map(Rc::new)).transpose();
        let path = path.map_err(|error| element.error(format!("it {error}")))?;
        let outline: Vec<DVec2> =
            shape.outline(self.size).into_iter().map(|corner| projection * corner).collect();
        let is_rectangle = matches!(shape, ObjectShape::Rectangle);
        let is_box = projection == DMat2::IDENTITY && self.size.min_element() > 0.0;
        if path.is_some() || (is_rectangle && !is_box && self.size != DVec2::ZERO) {
            let closed = outline.len() > 2 && !matches!(shape, ObjectShape::Polyline(_));
            self.kind = ObjectKind::Shape { path, outline, closed };
        } else if !is_rectangle {
            self.size = DVec2::ZERO;
        }
        Ok(())
    }

    /// `offset` is the offset of the object's layer.
    pub(super) fn read(
        reader: &mut Reader,
        grid: &TileGrid,
        tilesets: &Tilesets,
        offset: DVec2,
        element: &Element,
    ) -> Result<Object, Problem> {
        let instance = Instance::of(reader, element)?;
        let mut object = Object {
            id: element.integer("id")?.unwrap_or(0),
            name: instance.element_with("name").string("name"),
            label: format!("{}, {}", element.source.file, element.label()),
            class: String::new(),
            pos: grid.project(instance.pos()?) + offset,
            angle: instance.angle()?,
            size: instance.size()?,
            anchor: DVec2::ZERO,
            visible: instance.element_with("visible").flag("visible", true)?,
            opacity: instance.number("opacity", 1.0)?,
            properties: Properties::new(),
            kind: ObjectKind::Area,
        };
        if let Some(number) = instance.element_with("gid").integer("gid")?.filter(|number| *number != 0) {
            let template = instance.template.as_ref().filter(|_| element.get("gid").is_none());
            let own = template.map(|template| Tilesets::of(reader, template)).transpose()?;
            if let Some(tile) = own.as_ref().unwrap_or(tilesets).find(reader, element, number)? {
                object.set_tile(reader, grid, tile, number)?;
            }
        } else if let Some(kind) = instance.shape_element().filter(|kind| kind.tag == "text") {
            object.kind = text(kind)?;
        } else {
            object.set_shape(element, grid, &instance.shape()?)?;
        }
        for source in instance.template_object().into_iter().chain([element]) {
            object.properties.extend(reader.own_properties(source));
            object.class = source.class().map_or(object.class, str::to_owned);
        }
        let mut defaults = reader.classes.defaults(Some(&object.class), "object");
        // A class may offer `behavior` for its objects to fill in.
        defaults.retain(|name, value| {
            name != "behavior" || !matches!(value, Property::Text(text) if text.is_empty())
        });
        object.properties = overlay(defaults, object.properties);
        Ok(object)
    }
}
