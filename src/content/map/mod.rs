//! A Tiled map as plain data. Each layer already includes the offsets, parallax and tints of its groups.

mod cells;
mod element;
mod json;
mod layers;
mod objects;
mod palette;
mod project;
mod properties;
mod reader;
mod shape;
mod tileset;
mod xml;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::{Color, Problem, Sheet, Tiles};
use crate::motion::Path;
use crate::space::Convex;

pub struct Map {
    pub size: DVec2,
    pub tile: DVec2,
    pub background: Option<Color>,
    pub properties: Properties,
    /// In drawing order. A group comes after its members.
    pub layers: Vec<Layer>,
    pub warnings: Vec<Problem>,
}

#[derive(Clone)]
pub struct LayerStyle {
    pub offset: DVec2,
    /// The fraction of the camera's movement by which the layer scrolls.
    pub parallax: DVec2,
    /// The camera position at which parallax shifts nothing.
    pub parallax_origin: DVec2,
    pub tint: Color,
}

pub struct Layer {
    pub name: String,
    /// The layer's name in messages.
    pub label: String,
    pub class: String,
    pub visible: bool,
    pub opacity: f64,
    pub style: LayerStyle,
    pub properties: Properties,
    pub content: LayerContent,
}

pub enum LayerContent {
    Nothing,
    /// A group's members, as indices into the map's `layers`.
    Layers(Vec<usize>),
    Tiles(Tiles),
    Image {
        sprite: Rc<Sheet>,
        repeats: BVec2,
    },
    /// `in_order` means Tiled's manual drawing order. Otherwise, objects that are lower on screen are in
    /// front.
    Objects {
        objects: Vec<Object>,
        in_order: bool,
    },
}

pub struct Object {
    pub id: u32,
    pub name: String,
    /// The object's name in messages.
    pub label: String,
    pub class: String,
    pub pos: DVec2,
    pub angle: f64,
    pub size: DVec2,
    /// Where `pos` lies within the object, as a fraction of its size.
    pub anchor: DVec2,
    pub visible: bool,
    pub opacity: f64,
    pub properties: Properties,
    pub kind: ObjectKind,
}

pub enum ObjectKind {
    Area,
    /// Any shape but an axis-aligned box. The path is in the map's space, and the outline is in the object's
    /// space.
    Shape {
        path: Option<Rc<Path>>,
        outline: Vec<DVec2>,
        closed: bool,
    },
    /// The collision shapes are in the object's space.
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

pub type Properties = BTreeMap<String, Property>;

#[derive(Clone, Debug)]
pub enum Property {
    Unset,
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    /// An object's id.
    Object(u32),
    List(Vec<Property>),
    Class(Properties),
}

fn ldtk_error(file: &str) -> Problem {
    Problem::in_file(file, "this is an LDtk project, and Retake reads Tiled's maps")
        .advise("turn on the export of Tiled TMX files in LDtk's project settings, and load a level's .tmx.")
}
