//! The optional parts of an entity. A part takes no memory until one of its fields is set.

use std::ops::Deref;
use std::rc::Rc;

use glam::{BVec2, DVec2};
use smallvec::SmallVec;

use super::animation::Animation;
use super::children::Children;
use super::local_time::LocalTime;
use super::position_history::PositionHistory;
use super::{CueId, EntityId, LayerOrigin, Parallax, Spot};
use crate::content::{Color, Sheet, Tiles};
use crate::motion::Path;
use crate::space::{Bounds, Convex, triangles};

/// The value of a part until the part is edited.
pub trait ConstDefault: 'static {
    const DEFAULT: Self;
    const SHARED_DEFAULT: &'static Self;
}

#[derive(Clone)]
pub struct Part<T>(Option<Box<T>>);

impl<T> Default for Part<T> {
    fn default() -> Part<T> {
        Part(None)
    }
}

impl<T: ConstDefault> Deref for Part<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_deref().unwrap_or(T::SHARED_DEFAULT)
    }
}

impl<T: ConstDefault> Part<T> {
    pub fn edit(&mut self) -> &mut T {
        self.0.get_or_insert_with(|| Box::new(T::DEFAULT))
    }

    /// Returns the allocated size in bytes.
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(0, |_| size_of::<T>())
    }

    /// Like `edit`, but does not allocate the part if it does not exist yet.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }
}

#[derive(Clone)]
pub struct Names {
    pub name: Option<Rc<str>>,
    pub tags: SmallVec<[Rc<str>; 1]>,
}

impl ConstDefault for Names {
    const DEFAULT: Names = Names { name: None, tags: SmallVec::new_const() };
    const SHARED_DEFAULT: &Names = &Names::DEFAULT;
}

#[derive(Clone)]
pub struct Appearance {
    pub size: Option<DVec2>,
    pub color: Color,
    /// The colour as the script wrote it, if the script gave a string.
    pub color_name: Option<Rc<str>>,
    pub alpha: f64,
}

impl ConstDefault for Appearance {
    const DEFAULT: Appearance = Appearance { size: None, color: Color::WHITE, color_name: None, alpha: 1.0 };
    const SHARED_DEFAULT: &Appearance = &Appearance::DEFAULT;
}

/// How colours combine with what is behind them.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Blend {
    #[default]
    Normal,
    Add,
    Multiply,
}

impl Blend {
    pub const NAMES: [(&str, Blend); 3] =
        [("normal", Blend::Normal), ("add", Blend::Add), ("multiply", Blend::Multiply)];
}

/// How an entity is drawn, if it is more than a box centred on its position.
#[derive(Clone)]
pub struct Art {
    /// The name that the script gave, and the sheet. A tile from a map has no name.
    pub(super) sprite: Option<(Option<Rc<str>>, Rc<Sheet>)>,
    pub(super) animation: Option<Box<Animation>>,
    pub shape: Option<Shape>,
    pub label: Option<Box<Label>>,
    /// Where the entity's position lies within the entity, as a fraction of its size.
    pub anchor: DVec2,
    /// The pixels at each edge of the sprite that do not stretch.
    pub border: f64,
    /// Whether the entity belongs to dialogue that the game draws, and so is in front of everything else on
    /// the HUD.
    pub is_dialogue: bool,
    pub blend: Blend,
    /// The entity's latest cue of each kind. Any of them may have ended.
    pub(super) squash: Option<CueId>,
    pub(super) flash: Option<CueId>,
    pub(super) speech: Option<CueId>,
}

impl ConstDefault for Art {
    const DEFAULT: Art = Art {
        sprite: None,
        animation: None,
        shape: None,
        label: None,
        anchor: DVec2::splat(0.5),
        border: 0.0,
        is_dialogue: false,
        blend: Blend::Normal,
        squash: None,
        flash: None,
        speech: None,
    };
    const SHARED_DEFAULT: &Art = &Art::DEFAULT;
}

#[derive(Clone)]
pub struct Extras {
    /// A tick, and the angle by which tweens rotated the entity in that tick.
    pub(super) rotation_step: (u32, f64),
    pub(super) rail: Option<Rc<Path>>,
    pub(super) children: Option<Box<Children>>,
    pub(super) history: Option<Box<PositionHistory>>,
    pub(super) local_time: Option<Box<LocalTime>>,
    /// The name of the slice of its parent's sprite that the entity follows.
    pub(super) slice: Option<Rc<str>>,

    pub tiles: Option<Box<Tiles>>,
    /// Counts the changes to the solid tiles.
    pub tiles_version: u32,
    pub backdrop: Option<Box<Backdrop>>,
    pub layer_origin: Option<Box<LayerOrigin>>,
    pub(super) parallax: Option<Box<Parallax>>,
    /// The parallax that draws this entity as a layer.
    pub(super) layer_of: Option<EntityId>,

    pub hitbox: Option<DVec2>,
    /// Whether a script set `hitbox` to false, so that the entity collides with and overlaps nothing.
    pub is_intangible: bool,
    /// The collision shapes of the map tile that the entity shows.
    pub tile_collision: Option<Rc<Outline>>,
    pub radius: f64,
    pub ignores: Vec<Rc<str>>,
    pub stand: Option<Spot>,
}

impl ConstDefault for Extras {
    const DEFAULT: Extras = Extras {
        rotation_step: (0, 0.0),
        rail: None,
        children: None,
        history: None,
        local_time: None,
        slice: None,
        tiles: None,
        tiles_version: 0,
        layer_origin: None,
        backdrop: None,
        parallax: None,
        layer_of: None,
        hitbox: None,
        is_intangible: false,
        tile_collision: None,
        radius: 0.0,
        ignores: Vec::new(),
        stand: None,
    };
    const SHARED_DEFAULT: &Extras = &Extras::DEFAULT;
}

/// A polygon, with the convex pieces that fill it.
#[derive(Clone)]
pub struct Outline {
    pub points: Vec<DVec2>,
    pub pieces: Vec<Convex>,
    pub bounds: Bounds,
}

impl Outline {
    pub fn of_pieces(pieces: Vec<Convex>) -> Outline {
        let bounds = Bounds::around(pieces.iter().flat_map(|piece| piece.corners().iter().copied()));
        Outline { points: Vec::new(), pieces, bounds }
    }

    pub fn new(points: Vec<DVec2>, closed: bool) -> Outline {
        let edges = || points.windows(2).map(|ends| Convex::segment(ends[0], ends[1])).collect();
        let pieces = if closed { triangles(&points) } else { edges() };
        Outline { bounds: Bounds::around(points.iter().copied()), points, pieces }
    }
}

#[derive(Clone)]
pub enum Shape {
    Rect,
    Circle,
    Polygon(Rc<Outline>),
}

#[derive(Clone)]
pub struct Label {
    pub text: Option<Rc<str>>,
    /// The name that the script gave, and the font's file.
    pub font: Option<(Rc<str>, Rc<str>)>,
    pub size: f64,
    /// 0 is left or top, and 1 is right or bottom. With `None`, the text is aligned by the anchor.
    pub align: Option<f64>,
    pub vertical_align: Option<f64>,
    pub wraps: bool,
}

impl Label {
    pub fn fonts(&self) -> &[Rc<str>] {
        self.font.as_ref().map_or(&[], |(_, file)| std::slice::from_ref(file))
    }
}

impl Default for Label {
    fn default() -> Label {
        Label { text: None, font: None, size: 20.0, align: None, vertical_align: None, wraps: true }
    }
}

/// How a map's layer scrolls and repeats as the camera moves.
#[derive(Clone)]
pub struct Backdrop {
    pub scroll_factor: DVec2,
    pub origin: DVec2,
    pub repeats: BVec2,
}
