//! A map object combined with its template, and the object's shape.

use std::f64::consts::{FRAC_PI_2, PI};
use std::rc::Rc;

use glam::{DAffine2, DVec2};

use super::element::{Element, number};
use super::reader::Reader;
use crate::content::Problem;
use crate::motion::{Path, PathError};
use crate::space::Bounds;

const SHAPE_TAGS: [&str; 6] = ["point", "ellipse", "capsule", "polygon", "polyline", "text"];

pub struct Instance<'a> {
    own: &'a Element,
    pub template: Option<Rc<Element>>,
}

pub enum ObjectShape {
    Point,
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Vec<DVec2>),
    Polyline(Vec<DVec2>),
}

fn points(element: &Element) -> Result<Vec<DVec2>, Problem> {
    let point = |pair: &str| pair.split_once(',').and_then(|(x, y)| Some(DVec2::new(number(x)?, number(y)?)));
    let pairs = element.get("points").unwrap_or_default().split_whitespace();
    pairs
        .map(|pair| point(pair).ok_or_else(|| element.error(format!("\"{pair:.40}\" is not a point"))))
        .collect()
}

impl<'a> Instance<'a> {
    pub fn of(reader: &mut Reader, own: &'a Element) -> Result<Instance<'a>, Problem> {
        let template =
            own.get("template").map(|written| reader.follow(own, written, "template")).transpose()?;
        Ok(Instance { own, template })
    }

    pub fn template_object(&self) -> Option<&Element> {
        self.template.as_ref()?.child("object")
    }

    /// Returns the object's own element if that has the attribute, and otherwise the template's element.
    pub fn element_with(&self, name: &str) -> &Element {
        self.template_object().filter(|_| self.own.get(name).is_none()).unwrap_or(self.own)
    }

    pub fn number(&self, name: &str, default: f64) -> Result<f64, Problem> {
        self.element_with(name).number(name, default)
    }

    pub fn pos(&self) -> Result<DVec2, Problem> {
        self.own.point(["x", "y"], DVec2::ZERO)
    }

    pub fn size(&self) -> Result<DVec2, Problem> {
        Ok(DVec2::new(self.number("width", 0.0)?, self.number("height", 0.0)?).abs())
    }

    pub fn angle(&self) -> Result<f64, Problem> {
        Ok(self.number("rotation", 0.0)?.to_radians())
    }

    /// Returns the child element that gives the object's shape. A rectangle or a tile has no such element.
    pub fn shape_element(&self) -> Option<&Element> {
        [Some(self.own), self.template_object()]
            .into_iter()
            .flatten()
            .find_map(|object| SHAPE_TAGS.iter().find_map(|tag| object.child(tag)))
    }

    pub fn shape(&self) -> Result<ObjectShape, Problem> {
        let has_area = self.size()?.min_element() > 0.0;
        Ok(match self.shape_element().map(|kind| (&kind.tag[..], kind)) {
            Some(("point", _)) => ObjectShape::Point,
            Some(("ellipse", _)) if has_area => ObjectShape::Ellipse,
            Some(("capsule", _)) if has_area => ObjectShape::Capsule,
            Some(("polygon", kind)) => ObjectShape::Polygon(points(kind)?),
            Some(("polyline", kind)) => ObjectShape::Polyline(points(kind)?),
            _ => ObjectShape::Rectangle,
        })
    }
}

fn capsule(size: DVec2) -> Result<Path, PathError> {
    let radius = size.min_element() / 2.0;
    let first = if size.x >= size.y { -FRAC_PI_2 } else { 0.0 };
    let end = |from: f64, centre| {
        Path::arc(radius, from, from + PI)?.transformed(DAffine2::from_translation(centre))
    };
    let far = end(first, size - radius)?;
    let near = end(first + PI, DVec2::splat(radius))?;
    let side = Path::line(&[far.at_distance(far.length()), near.at_distance(0.0)])?;
    far.joined(&side)?.joined(&near)?.closed()
}

impl ObjectShape {
    /// Returns the shape as a path in the object's local space. A point and a rectangle have no path.
    pub fn path(&self, size: DVec2) -> Option<Result<Path, PathError>> {
        Some(match self {
            ObjectShape::Capsule if size.x != size.y => capsule(size),
            ObjectShape::Ellipse | ObjectShape::Capsule => Path::ellipse(size / 2.0)
                .and_then(|path| path.transformed(DAffine2::from_translation(size / 2.0))),
            ObjectShape::Polygon(points) if points.len() > 1 => {
                Path::line(points).and_then(|path| path.closed())
            }
            ObjectShape::Polyline(points) if points.len() > 1 => Path::line(points),
            _ => return None,
        })
    }

    /// Returns the shape's corners in the object's local space.
    pub fn outline(&self, size: DVec2) -> Vec<DVec2> {
        let round =
            || self.path(size).and_then(Result::ok).map_or(Vec::new(), |path| path.outline()).into_iter();
        match self {
            ObjectShape::Point => Vec::new(),
            ObjectShape::Rectangle if size.min_element() == 0.0 => vec![DVec2::ZERO, size],
            ObjectShape::Rectangle => Bounds::sized(DVec2::ZERO, size).corners().into(),
            ObjectShape::Ellipse => round().skip(2).step_by(2).collect(),
            ObjectShape::Capsule => round().skip(1).collect(),
            ObjectShape::Polygon(points) | ObjectShape::Polyline(points) => points.clone(),
        }
    }
}
