//! One entity's data.

use std::rc::Rc;

use glam::{BVec2, DVec2};
use smallvec::SmallVec;

use super::animation::Animation;
use super::body::Body;
use super::memory::Memory;
use super::moves::Moving;
use super::{Parallax, Stream};
use crate::content::{Color, Sheet, Solid, Tiles};
use crate::motion::{Motion, Path};
use crate::space::{Bounds, Convex, triangles};

/// A spawn's serial above a slot in storage. Ids sort in spawn order, and nothing may depend on the slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u64);

impl EntityId {
    pub(super) const SLOT_BITS: u32 = 24;

    #[inline]
    pub fn slot(self) -> usize {
        (self.0 & ((1 << Self::SLOT_BITS) - 1)) as usize
    }

    pub fn serial(self) -> u64 {
        self.0 >> Self::SLOT_BITS
    }
}

/// All that a plain move reads and writes, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Place {
    pub pos: DVec2,
    /// How far moves and tweens took it in the tick `stepped`.
    pub(super) step: DVec2,
    pub facing: DVec2,
    pub speed: f64,
    pub(super) stepped: u32,
    /// Whether the spatial index must hear of its next change.
    pub(super) indexed: bool,
    /// Whether `depth` scales it.
    pub deep: bool,
}

/// A polygon, with the convex pieces that fill it.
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

impl Default for Label {
    fn default() -> Label {
        Label { text: None, font: None, size: 20.0, align: None, align_down: None, wraps: true }
    }
}

/// How a map's layer is drawn against the camera.
pub struct Backdrop {
    pub share: DVec2,
    pub origin: DVec2,
    pub repeats: BVec2,
}

/// A fixed point, or wherever an entity is.
#[derive(Clone, Copy, Debug)]
pub enum Spot {
    Point(DVec2),
    Entity(EntityId),
}

pub struct Entity {
    pub id: EntityId,
    pub alive: bool,
    pub(super) name: Option<Rc<str>>,
    pub(super) tags: SmallVec<[Rc<str>; 1]>,

    pub angle: f64,
    pub scale: f64,
    pub z: f64,
    /// How far tweens turned it in the tick `.0`.
    pub(super) turned: (u32, f64),
    pub(super) motion: Option<Rc<Motion>>,
    pub rail: Option<Rc<Path>>,
    pub(super) parent: Option<EntityId>,
    pub(super) children: Vec<EntityId>,

    /// As the script named it, unless it is a map's tile, and the sheet.
    pub(super) sprite: Option<(Option<Rc<str>>, Rc<Sheet>)>,
    pub(super) animation: Option<Box<Animation>>,
    pub shape: Option<Shape>,
    pub size: Option<DVec2>,
    pub color: Color,
    /// The colour as the script wrote it, if that was text.
    pub color_name: Option<Rc<str>>,
    pub alpha: f64,
    pub visible: bool,
    /// Whether its shape is left undrawn, as that of a map's object is until it is given a colour.
    pub bare: bool,
    pub flip: BVec2,
    /// The share of its size at which its place lies.
    pub anchor: DVec2,
    pub hud: bool,
    pub label: Option<Box<Label>>,
    pub tiles: Option<Box<Tiles>>,
    /// Counts the changes to the walls among its tiles.
    pub tiles_version: u32,
    pub backdrop: Option<Box<Backdrop>>,
    pub(super) parallax: Option<Box<Parallax>>,
    /// The parallax that draws it as a layer.
    pub(super) layer_of: Option<EntityId>,

    /// `None` until it is said. A tile layer then leaves it to each tile.
    pub solid: Option<Solid>,
    pub hitbox: Option<DVec2>,
    /// The collision shapes of the map's tile that it shows.
    pub hull: Option<Rc<Outline>>,
    pub radius: f64,
    pub ignores: Vec<Rc<str>>,
    pub stand: Option<Spot>,
    pub(super) body: Option<Box<Body>>,
    pub(super) memory: Option<Box<Memory>>,
    pub(super) moving: Option<Moving>,
    /// A tick in which a move has used its time, and the seconds that it left.
    pub(super) spent: (u64, f64),
    pub(super) stream: Option<Box<Stream>>,
}

impl Entity {
    pub const DEFAULT_SIZE: DVec2 = DVec2::splat(32.0);

    pub(super) fn new(id: EntityId) -> (Entity, Place) {
        let (zero, facing) = (DVec2::ZERO, DVec2::X);
        let place =
            Place { pos: zero, step: zero, facing, speed: 100.0, stepped: 0, indexed: false, deep: false };
        let entity = Entity {
            id,
            alive: true,
            name: None,
            tags: SmallVec::new(),
            angle: 0.0,
            scale: 1.0,
            z: 0.0,
            turned: (0, 0.0),
            motion: None,
            rail: None,
            parent: None,
            children: Vec::new(),
            sprite: None,
            animation: None,
            shape: None,
            size: None,
            color: Color::WHITE,
            color_name: None,
            alpha: 1.0,
            visible: true,
            bare: false,
            flip: BVec2::FALSE,
            anchor: DVec2::splat(0.5),
            hud: false,
            label: None,
            tiles: None,
            tiles_version: 0,
            backdrop: None,
            parallax: None,
            layer_of: None,
            solid: None,
            hitbox: None,
            hull: None,
            radius: 0.0,
            ignores: Vec::new(),
            stand: None,
            body: None,
            memory: None,
            moving: None,
            spent: (u64::MAX, 0.0),
            stream: None,
        };
        (entity, place)
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn tags(&self) -> &[Rc<str>] {
        &self.tags
    }

    pub fn has(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| **own == *tag)
    }

    pub fn parent(&self) -> Option<EntityId> {
        self.parent
    }

    pub fn children(&self) -> &[EntityId] {
        &self.children
    }

    pub fn motion(&self) -> Option<&Rc<Motion>> {
        self.motion.as_ref()
    }

    pub fn sheet(&self) -> Option<&Rc<Sheet>> {
        self.sprite.as_ref().map(|(_, sheet)| sheet)
    }

    pub fn sprite_name(&self) -> Option<&str> {
        self.sprite.as_ref()?.0.as_deref()
    }

    pub fn text(&self) -> Option<(&Rc<str>, &Label)> {
        let label = self.label.as_deref()?;
        Some((label.text.as_ref()?, label))
    }

    pub fn outline(&self) -> Option<&Outline> {
        if let Some(Shape::Polygon(outline)) = &self.shape { Some(outline) } else { None }
    }

    /// What collides in place of a box, unless it has been given a `hitbox`.
    pub fn hit_outline(&self) -> Option<&Outline> {
        self.hull.as_deref().or(self.outline())
    }

    pub fn size(&self) -> DVec2 {
        let own = || Some(self.tiles.as_ref()?.bounds().size());
        let drawn = || self.sheet().map(|sheet| sheet.size).or_else(|| Some(self.outline()?.bounds.size()));
        own().or(self.size).or_else(drawn).unwrap_or(Entity::DEFAULT_SIZE)
    }

    /// A box of this size on its anchor.
    pub fn anchored(&self, size: DVec2) -> Bounds {
        Bounds::sized(-size * self.anchor, size)
    }

    /// What it covers in its own space. Text is not measured here, so a label's box is an estimate.
    pub fn area(&self) -> Bounds {
        match (self.outline(), self.text()) {
            (Some(outline), _) => outline.bounds,
            (None, Some((text, label)))
                if self.size.is_none() && self.shape.is_none() && self.sprite.is_none() =>
            {
                let widest = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
                let size = DVec2::new(widest as f64 * 0.5, text.lines().count() as f64 * 1.2) * label.size;
                Bounds::sized(-size * self.anchor.with_x(label.align.unwrap_or(self.anchor.x)), size)
            }
            _ => self.anchored(self.size()),
        }
    }

    /// Its hitbox in its own space.
    pub fn hit_area(&self) -> Bounds {
        match (self.hitbox, self.hit_outline()) {
            (Some(size), _) => self.anchored(size),
            (None, Some(outline)) => outline.bounds,
            (None, None) => self.anchored(self.size()),
        }
    }

    /// Where a tile layer's own space begins, from its anchor.
    pub fn tiles_origin(&self) -> DVec2 {
        if self.anchor == DVec2::ZERO { DVec2::ZERO } else { -self.size() * self.anchor }
    }

    /// The way that it scrolls, if it is a parallax.
    pub fn scrolls(&self) -> Option<DVec2> {
        self.parallax.as_ref().map(|parallax| parallax.direction)
    }

    pub fn is_wall(&self) -> bool {
        self.solid.map_or(self.tiles.is_some(), |solid| solid != Solid::No)
    }
}
