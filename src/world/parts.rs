//! The parts of an entity that many do without. Each takes no memory until one of its fields is set.

use std::ops::Deref;
use std::rc::Rc;

use glam::{BVec2, DVec2};
use smallvec::SmallVec;

use super::animation::Animation;
use super::children::Children;
use super::memory::Memory;
use super::{CueId, EntityId, Parallax, Rest, Spot};
use crate::content::{Color, Sheet, Tiles};
use crate::motion::Path;
use crate::space::{Bounds, Convex, triangles};

/// What a part is until it is edited.
pub trait Blank: 'static {
    const BLANK: Self;
    const SHARED: &'static Self;
}

#[derive(Clone)]
pub struct Part<T>(Option<Box<T>>);

impl<T> Default for Part<T> {
    fn default() -> Part<T> {
        Part(None)
    }
}

impl<T: Blank> Deref for Part<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_deref().unwrap_or(T::SHARED)
    }
}

impl<T: Blank> Part<T> {
    pub fn edit(&mut self) -> &mut T {
        self.0.get_or_insert_with(|| Box::new(T::BLANK))
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(0, |_| size_of::<T>())
    }

    /// For changing what it has already, without making it.
    pub fn edited(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }
}

#[derive(Clone)]
pub struct Names {
    pub name: Option<Rc<str>>,
    pub tags: SmallVec<[Rc<str>; 1]>,
}

impl Blank for Names {
    const BLANK: Names = Names { name: None, tags: SmallVec::new_const() };
    const SHARED: &Names = &Names::BLANK;
}

#[derive(Clone)]
pub struct Looks {
    pub size: Option<DVec2>,
    pub color: Color,
    /// The colour as the script wrote it, if that was text.
    pub color_name: Option<Rc<str>>,
    pub alpha: f64,
}

impl Blank for Looks {
    const BLANK: Looks = Looks { size: None, color: Color::WHITE, color_name: None, alpha: 1.0 };
    const SHARED: &Looks = &Looks::BLANK;
}

/// What is drawn, where that is not a box about its centre.
#[derive(Clone)]
pub struct Art {
    /// As the script named it, unless it is a map's tile, and the sheet.
    pub(super) sprite: Option<(Option<Rc<str>>, Rc<Sheet>)>,
    pub(super) animation: Option<Box<Animation>>,
    pub shape: Option<Shape>,
    pub label: Option<Box<Label>>,
    /// The share of its size at which its place lies.
    pub anchor: DVec2,
    /// Pixels at each edge of its sprite that do not stretch.
    pub border: f64,
    /// Whether it is a part of dialogue that the game draws, and so in front of all else on the HUD.
    pub is_dialogue: bool,
    /// Its latest cues of these kinds, which may have ended.
    pub(super) flash: Option<CueId>,
    pub(super) speech: Option<CueId>,
}

impl Blank for Art {
    const BLANK: Art = Art {
        sprite: None,
        animation: None,
        shape: None,
        label: None,
        anchor: DVec2::splat(0.5),
        border: 0.0,
        is_dialogue: false,
        flash: None,
        speech: None,
    };
    const SHARED: &Art = &Art::BLANK;
}

#[derive(Clone)]
pub struct Extras {
    /// How far tweens turned it in the tick `.0`.
    pub(super) turned: (u32, f64),
    pub(super) rail: Option<Rc<Path>>,
    pub(super) children: Option<Box<Children>>,
    pub(super) memory: Option<Box<Memory>>,

    pub tiles: Option<Box<Tiles>>,
    /// Counts the changes to the walls among its tiles.
    pub tiles_version: u32,
    pub backdrop: Option<Box<Backdrop>>,
    pub rest: Option<Box<Rest>>,
    pub(super) parallax: Option<Box<Parallax>>,
    /// The parallax that draws it as a layer.
    pub(super) layer_of: Option<EntityId>,

    pub hitbox: Option<DVec2>,
    /// Whether its `hitbox` is false, so that it meets and overlaps nothing.
    pub is_intangible: bool,
    /// The collision shapes of the map's tile that it shows.
    pub hull: Option<Rc<Outline>>,
    pub radius: f64,
    pub ignores: Vec<Rc<str>>,
    pub stand: Option<Spot>,
}

impl Blank for Extras {
    const BLANK: Extras = Extras {
        turned: (0, 0.0),
        rail: None,
        children: None,
        memory: None,
        tiles: None,
        tiles_version: 0,
        rest: None,
        backdrop: None,
        parallax: None,
        layer_of: None,
        hitbox: None,
        is_intangible: false,
        hull: None,
        radius: 0.0,
        ignores: Vec::new(),
        stand: None,
    };
    const SHARED: &Extras = &Extras::BLANK;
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
    /// As the script named it, and the file.
    pub font: Option<(Rc<str>, Rc<str>)>,
    pub size: f64,
    /// 0 is left or top, and 1 right or bottom. With none, the text lines up on the anchor.
    pub align: Option<f64>,
    pub align_down: Option<f64>,
    pub wraps: bool,
}

impl Label {
    pub fn fonts(&self) -> &[Rc<str>] {
        self.font.as_ref().map_or(&[], |(_, file)| std::slice::from_ref(file))
    }
}

impl Default for Label {
    fn default() -> Label {
        Label { text: None, font: None, size: 20.0, align: None, align_down: None, wraps: true }
    }
}

/// How a map's layer is drawn against the camera.
#[derive(Clone)]
pub struct Backdrop {
    pub share: DVec2,
    pub origin: DVec2,
    pub repeats: BVec2,
}
