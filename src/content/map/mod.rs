//! A Tiled map as plain data: layers in drawing order, with what their groups add already added.

mod json;
mod layers;
mod objects;
mod palette;
mod reader;

use std::rc::Rc;

use glam::{BVec2, DVec2};

pub use reader::check_xml;

use super::{Color, Sheet, Tiles};
use crate::motion::Path;
use crate::space::Convex;

pub struct Map {
    pub size: DVec2,
    pub tile: DVec2,
    pub background: Option<Color>,
    pub properties: Properties,
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub struct Style {
    pub offset: DVec2,
    /// The layer's share of the camera's movement.
    pub parallax: DVec2,
    /// The place of the camera at which parallax shifts nothing.
    pub parallax_origin: DVec2,
    pub tint: Color,
    pub opacity: f64,
    pub visible: bool,
}

pub struct Layer {
    pub name: String,
    pub class: String,
    pub style: Style,
    pub properties: Properties,
    pub holds: Holds,
}

pub enum Holds {
    Nothing,
    Tiles(Tiles),
    Image {
        sprite: Rc<Sheet>,
        repeats: BVec2,
    },
    /// `in_order` is Tiled's manual drawing order; otherwise lower ones are in front.
    Objects {
        objects: Vec<Object>,
        in_order: bool,
    },
}

pub struct Object {
    pub id: u32,
    pub name: String,
    pub class: String,
    pub pos: DVec2,
    pub angle: f64,
    pub size: DVec2,
    /// The share of its size at which `pos` lies.
    pub anchor: DVec2,
    pub visible: bool,
    pub opacity: f64,
    pub properties: Properties,
    pub form: Form,
}

pub enum Form {
    Area,
    /// A polyline, polygon or ellipse. The path is in the map's space, and the outline in the object's.
    Shape {
        path: Rc<Path>,
        outline: Vec<DVec2>,
        closed: bool,
    },
    /// Its collision shapes are in the object's space.
    Tile {
        sprite: Rc<Sheet>,
        flip: BVec2,
        shapes: Vec<Convex>,
    },
    Text {
        text: String,
        size: f64,
        color: Color,
        align: DVec2,
        wraps: bool,
    },
}

/// Sorted by name.
pub type Properties = Vec<(String, Property)>;

#[derive(Clone, Debug)]
pub enum Property {
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(String),
    /// An object's id.
    Object(u32),
    List(Vec<Property>),
    Class(Properties),
}

/// The number that the file wrote, which the parser keeps in single precision.
fn written(number: f32) -> f64 {
    let number =
        if number.fract() == 0.0 { number.into() } else { number.to_string().parse().unwrap_or(0.0) };
    if f64::is_finite(number) { number.clamp(-1e9, 1e9) } else { 0.0 }
}

fn point(x: f32, y: f32) -> DVec2 {
    DVec2::new(written(x), written(y))
}

fn color(color: tiled::Color) -> Color {
    Color::from_bytes([color.red, color.green, color.blue, color.alpha])
}
