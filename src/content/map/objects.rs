//! A map's objects, and the custom properties of anything in it.

use std::rc::Rc;

use glam::{BVec2, DAffine2, DMat2, DVec2};
use tiled::{HorizontalAlignment, ObjectAlignment, ObjectShape, PropertyValue, VerticalAlignment};

use super::{Form, Object, Properties, Property, color, palette, point, written};
use crate::content::folder::{parent, resolve};
use crate::content::{Assets, Lattice, Orientation, Problem};
use crate::motion::{Path, PathError, heading};
use crate::space::Bounds;

/// Converts properties. Tiled names a file from the map, and scripts name it from `assets/`.
pub fn properties(assets: &Assets, map: &tiled::Map, all: &tiled::Properties) -> Properties {
    fn convert(assets: &Assets, map: &tiled::Map, value: &PropertyValue) -> Property {
        match value {
            PropertyValue::BoolValue(flag) => Property::Flag(*flag),
            PropertyValue::FloatValue(number) => Property::Number(written(*number)),
            PropertyValue::IntValue(whole) => Property::Whole((*whole).into()),
            PropertyValue::ColorValue(it) => Property::Text(color(*it).hex()),
            PropertyValue::StringValue(text) => Property::Text(text.clone()),
            PropertyValue::FileValue(name) => {
                let file =
                    resolve(parent(&map.source.to_string_lossy()), name).ok().filter(|_| !name.is_empty());
                let asset = file.as_ref().and_then(|file| file.strip_prefix(assets.files.layout().assets()));
                Property::Text(asset.unwrap_or(name).to_owned())
            }
            PropertyValue::ObjectValue(id) => Property::Object(*id),
            PropertyValue::ListValue(items) => {
                Property::List(items.iter().map(|it| convert(assets, map, it)).collect())
            }
            PropertyValue::ClassValue { properties: members, .. } => {
                Property::Class(properties(assets, map, members))
            }
        }
    }
    let mut all: Properties =
        all.iter().map(|(name, value)| (name.clone(), convert(assets, map, value))).collect();
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}

fn size(shape: &ObjectShape) -> DVec2 {
    match *shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height }
        | ObjectShape::Text { width, height, .. } => point(width, height).abs(),
        _ => DVec2::ZERO,
    }
}

fn ellipse(size: DVec2) -> Result<Path, PathError> {
    Path::ellipse(size / 2.0)?.transformed(DAffine2::from_translation(size / 2.0))
}

/// A shape's corners in the object's own space.
pub fn outline(shape: &ObjectShape) -> Vec<DVec2> {
    match shape {
        ObjectShape::Polygon { points } | ObjectShape::Polyline { points } => {
            points.iter().map(|(x, y)| point(*x, *y)).collect()
        }
        ObjectShape::Ellipse { .. } => ellipse(size(shape))
            .map_or(Vec::new(), |path| path.outline().into_iter().skip(2).step_by(2).collect()),
        _ => Bounds::sized(DVec2::ZERO, size(shape)).corners().into(),
    }
}

fn anchor(alignment: ObjectAlignment, lattice: &Lattice) -> DVec2 {
    DVec2::from(match alignment {
        ObjectAlignment::TopLeft => (0.0, 0.0),
        ObjectAlignment::Top => (0.5, 0.0),
        ObjectAlignment::TopRight => (1.0, 0.0),
        ObjectAlignment::Left => (0.0, 0.5),
        ObjectAlignment::Center => (0.5, 0.5),
        ObjectAlignment::Right => (1.0, 0.5),
        ObjectAlignment::BottomRight => (1.0, 1.0),
        ObjectAlignment::Bottom => (0.5, 1.0),
        ObjectAlignment::Unspecified if matches!(lattice.orientation, Orientation::Isometric { .. }) => {
            (0.5, 1.0)
        }
        ObjectAlignment::Unspecified | ObjectAlignment::BottomLeft => (0.0, 1.0),
    })
}

fn text_align(across: HorizontalAlignment, down: VerticalAlignment) -> DVec2 {
    let share = |middle: bool, end: bool| if middle { 0.5 } else { f64::from(u8::from(end)) };
    DVec2::new(
        share(across == HorizontalAlignment::Center, across == HorizontalAlignment::Right),
        share(down == VerticalAlignment::Center, down == VerticalAlignment::Bottom),
    )
}

pub fn object(
    assets: &mut Assets,
    lattice: &Lattice,
    offset: DVec2,
    parsed: tiled::Object,
) -> Result<Object, Problem> {
    let mut object = Object {
        id: parsed.id(),
        name: parsed.name.clone(),
        class: parsed.user_type.clone(),
        pos: lattice.project(point(parsed.x, parsed.y)) + offset,
        angle: written(parsed.rotation).to_radians(),
        size: size(&parsed.shape),
        anchor: DVec2::ZERO,
        visible: parsed.visible,
        opacity: written(parsed.opacity),
        properties: Vec::new(),
        form: Form::Area,
    };
    let mut said = parsed.properties.clone();
    if let Some(tile) = parsed.get_tile() {
        let set = tile.get_tileset();
        let sprite = palette::sprite(assets, set, tile.id())?;
        if let Some(kind) = tile.get_tile() {
            said = kind.properties.clone().into_iter().chain(said).collect();
            object.class = if object.class.is_empty() { kind.user_type.clone() } else { object.class };
        }
        object.size = if object.size.min_element() > 0.0 { object.size } else { sprite.size };
        let shift = DVec2::new(set.offset_x.into(), set.offset_y.into()) / sprite.size.max(DVec2::ONE);
        object.anchor = anchor(set.object_alignment, lattice) - shift;
        let flip = BVec2::new(tile.flip_h, tile.flip_v);
        let shapes = palette::shapes(set, tile.id(), |point| {
            let share = point / sprite.size.max(DVec2::ONE);
            (DVec2::select(flip, 1.0 - share, share) - object.anchor) * object.size
        });
        object.form = Form::Tile { sprite, flip, shapes };
    } else if let ObjectShape::Text { text, pixel_size, color: ink, halign, valign, wrap, .. } = &parsed.shape
    {
        let (size, align) = ((*pixel_size as f64).min(512.0), text_align(*halign, *valign));
        object.form = Form::Text { text: text.clone(), size, color: color(*ink), align, wraps: *wrap };
    } else if let Some(shape) = shape(&object, lattice, &parsed.shape) {
        object.form = shape.map_err(|error| Problem::new(format!("object {} {error}", object.id)))?;
    }
    object.properties = properties(assets, parsed.map(), &said);
    Ok(object)
}

fn shape(object: &Object, lattice: &Lattice, shape: &ObjectShape) -> Option<Result<Form, PathError>> {
    let step = |by: DVec2| lattice.project(by) - lattice.project(DVec2::ZERO);
    let (slant, corners) = (DMat2::from_cols(step(DVec2::X), step(DVec2::Y)), outline(shape));
    let path = match shape {
        ObjectShape::Polyline { .. } => Path::line(&corners),
        ObjectShape::Ellipse { .. } => ellipse(object.size),
        ObjectShape::Polygon { .. } => Path::line(&corners).and_then(|path| path.closed()),
        _ => return None,
    };
    let turn = heading(object.angle);
    let place = DAffine2::from_mat2_translation(DMat2::from_cols(turn, turn.perp()) * slant, object.pos);
    let closed = !matches!(shape, ObjectShape::Polyline { .. });
    let outline = corners.iter().map(|corner| slant * *corner).collect();
    Some(path.and_then(|path| path.transformed(place)).map(|path| Form::Shape {
        path: Rc::new(path),
        outline,
        closed,
    }))
}
