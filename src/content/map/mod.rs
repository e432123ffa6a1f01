//! A Tiled map as plain data: layers in drawing order, with their groups' offsets, parallax and tints already added.

mod cells;
mod element;
mod figure;
mod json;
mod layers;
mod objects;
mod palette;
mod properties;
mod reader;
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
    /// A group comes after what is in it.
    pub layers: Vec<Layer>,
    pub warnings: Vec<Problem>,
}

#[derive(Clone)]
pub struct Style {
    pub offset: DVec2,
    /// The layer's share of the camera's movement.
    pub parallax: DVec2,
    /// The place of the camera at which parallax shifts nothing.
    pub parallax_origin: DVec2,
    pub tint: Color,
}

pub struct Layer {
    pub name: String,
    /// What messages call it.
    pub label: String,
    pub class: String,
    pub visible: bool,
    pub opacity: f64,
    pub style: Style,
    pub properties: Properties,
    pub holds: Holds,
}

pub enum Holds {
    Nothing,
    /// By their places in the map's list.
    Layers(Vec<usize>),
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
    /// What messages call it.
    pub label: String,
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
    /// Any figure but an upright box. The path is in the map's space, and the outline in the object's.
    Shape {
        path: Option<Rc<Path>>,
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

pub type Properties = BTreeMap<String, Property>;

#[derive(Clone, Debug)]
pub enum Property {
    Unset,
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(String),
    /// An object's id.
    Object(u32),
    List(Vec<Property>),
    Class(Properties),
}

fn of_ldtk(file: &str) -> Problem {
    Problem::in_file(file, "this is an LDtk project, and Retake reads Tiled's maps")
        .advise("turn on the export of Tiled TMX files in LDtk's project settings, and load a level's .tmx.")
}
