//! An object over its template, and the figure that it draws.

use std::f64::consts::{FRAC_PI_2, PI};
use std::rc::Rc;

use glam::{DAffine2, DVec2};

use super::element::{Element, number};
use super::reader::Reader;
use crate::content::Problem;
use crate::motion::{Path, PathError};
use crate::space::Bounds;

const FIGURES: [&str; 6] = ["point", "ellipse", "capsule", "polygon", "polyline", "text"];

pub struct Instance<'a> {
    own: &'a Element,
    pub template: Option<Rc<Element>>,
}

pub enum Figure {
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
        .map(|pair| point(pair).ok_or_else(|| element.refuse(format!("\"{pair:.40}\" is not a point"))))
        .collect()
}

impl<'a> Instance<'a> {
    pub fn of(reader: &mut Reader, own: &'a Element) -> Result<Instance<'a>, Problem> {
        let template =
            own.get("template").map(|written| reader.follow(own, written, "template")).transpose()?;
        Ok(Instance { own, template })
    }

    pub fn base(&self) -> Option<&Element> {
        self.template.as_ref()?.child("object")
    }

    /// The object itself if it has this attribute, and else its template's.
    pub fn giver(&self, name: &str) -> &Element {
        self.base().filter(|_| self.own.get(name).is_none()).unwrap_or(self.own)
    }

    pub fn number(&self, name: &str, default: f64) -> Result<f64, Problem> {
        self.giver(name).number(name, default)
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

    /// The element that says what it is, unless it is a rectangle or a tile.
    pub fn kind(&self) -> Option<&Element> {
        [Some(self.own), self.base()]
            .into_iter()
            .flatten()
            .find_map(|object| FIGURES.iter().find_map(|tag| object.child(tag)))
    }

    pub fn figure(&self) -> Result<Figure, Problem> {
        let has_area = self.size()?.min_element() > 0.0;
        Ok(match self.kind().map(|kind| (&kind.tag[..], kind)) {
            Some(("point", _)) => Figure::Point,
            Some(("ellipse", _)) if has_area => Figure::Ellipse,
            Some(("capsule", _)) if has_area => Figure::Capsule,
            Some(("polygon", kind)) => Figure::Polygon(points(kind)?),
            Some(("polyline", kind)) => Figure::Polyline(points(kind)?),
            _ => Figure::Rectangle,
        })
    }
}

fn capsule(size: DVec2) -> Result<Path, PathError> {
    let (radius, first) = (size.min_element() / 2.0, if size.x >= size.y { -FRAC_PI_2 } else { 0.0 });
    let end = |from: f64, centre| {
        Path::arc(radius, from, from + PI)?.transformed(DAffine2::from_translation(centre))
    };
    let (far, near) = (end(first, size - radius)?, end(first + PI, DVec2::splat(radius))?);
    let side = Path::line(&[far.at_distance(far.length()), near.at_distance(0.0)])?;
    far.joined(&side)?.joined(&near)?.closed()
}

impl Figure {
    /// In the object's own space. A point and a rectangle have none.
    pub fn path(&self, size: DVec2) -> Option<Result<Path, PathError>> {
        Some(match self {
            Figure::Capsule if size.x != size.y => capsule(size),
            Figure::Ellipse | Figure::Capsule => Path::ellipse(size / 2.0)
                .and_then(|path| path.transformed(DAffine2::from_translation(size / 2.0))),
            Figure::Polygon(points) if points.len() > 1 => Path::line(points).and_then(|path| path.closed()),
            Figure::Polyline(points) if points.len() > 1 => Path::line(points),
            _ => return None,
        })
    }

    /// Its corners in the object's own space.
    pub fn outline(&self, size: DVec2) -> Vec<DVec2> {
        let round =
            || self.path(size).and_then(Result::ok).map_or(Vec::new(), |path| path.outline()).into_iter();
        match self {
            Figure::Point => Vec::new(),
            Figure::Rectangle if size.min_element() == 0.0 => vec![DVec2::ZERO, size],
            Figure::Rectangle => Bounds::sized(DVec2::ZERO, size).corners().into(),
            Figure::Ellipse => round().skip(2).step_by(2).collect(),
            Figure::Capsule => round().skip(1).collect(),
            Figure::Polygon(points) | Figure::Polyline(points) => points.clone(),
        }
    }
}
