//! One entity's data.

use std::num::NonZeroU64;
use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::Stream;
use super::body::{Body, Physics};
use super::moves::Moving;
use super::parts::{Art, Extras, Label, Looks, Names, Outline, Part, Shape};
use crate::content::{Sheet, Solid};
use crate::motion::{Motion, Path};
use crate::space::Bounds;

/// A spawn's serial above a slot in storage. Ids sort in spawn order, and nothing may depend on the slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(NonZeroU64);

impl EntityId {
    const SLOT_BITS: u32 = 24;
    /// Has the first slot, is not in the world, and never has a field set.
    pub const BLANK: EntityId = EntityId::new(1, 0);

    /// The first entity of every world.
    pub const CAMERA: EntityId = EntityId::new(0, 1);

    pub(super) const fn new(serial: u64, slot: usize) -> EntityId {
        EntityId::from_bits(serial << Self::SLOT_BITS | slot as u64)
    }

    #[inline]
    pub const fn from_bits(bits: u64) -> EntityId {
        EntityId(NonZeroU64::new(bits).expect("only the blank entity has the first slot"))
    }

    pub fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline]
    pub fn slot(self) -> usize {
        (self.bits() & ((1 << Self::SLOT_BITS) - 1)) as usize
    }

    pub fn serial(self) -> u64 {
        self.bits() >> Self::SLOT_BITS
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
    /// Whether the box that the index has for it still holds, wherever it has gone since.
    pub(super) rigid: bool,
    /// Whether `pos` is its place in the world: it has no parent, motion or rail.
    pub(super) plain: bool,
    /// Whether `depth` scales it.
    pub deep: bool,
}

impl Default for Place {
    fn default() -> Place {
        let (zero, facing) = (DVec2::ZERO, DVec2::X);
        Place {
            pos: zero,
            step: zero,
            facing,
            speed: 100.0,
            stepped: 0,
            indexed: false,
            rigid: false,
            plain: true,
            deep: false,
        }
    }
}

impl Place {
    /// Moves it somewhere in this tick, which counts toward its velocity. The index has yet to be told.
    #[inline(always)]
    pub(super) fn step_to(&mut self, to: DVec2, tick: u32) {
        let so_far = if self.stepped == tick { self.step } else { DVec2::ZERO };
        (self.step, self.stepped, self.pos) = (so_far + (to - self.pos), tick, to);
    }

    #[inline(always)]
    pub(super) fn tell_index(&mut self, id: EntityId, stale: &mut Vec<EntityId>) {
        if self.indexed {
            self.indexed = false;
            stale.push(id);
        }
    }
}

/// A fixed point, or wherever an entity is.
#[derive(Clone, Copy, Debug)]
pub enum Spot {
    Point(DVec2),
    Entity(EntityId),
}

impl Spot {
    pub fn entity(self) -> Option<EntityId> {
        if let Spot::Entity(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone)]
pub struct Entity {
    pub id: EntityId,
    pub alive: bool,
    pub visible: bool,
    /// Whether its shape is left undrawn, as that of a map's object is until it is given a colour.
    pub bare: bool,
    pub flip: BVec2,
    pub hud: bool,
    /// `None` until it is said. A tile layer then leaves it to each tile.
    pub solid: Option<Solid>,

    pub angle: f64,
    pub scale: f64,
    pub z: f64,
    pub(super) motion: Option<Rc<Motion>>,
    pub(super) parent: Option<EntityId>,

    pub(super) body: Option<Box<Body>>,
    pub(super) moving: Option<Moving>,
    /// A tick in which a move has used its time, and the seconds that it left.
    pub(super) spent: (u64, f64),
    pub(super) stream: Option<Box<Stream>>,

    pub(super) names: Part<Names>,
    pub looks: Part<Looks>,
    pub art: Part<Art>,
    pub extras: Part<Extras>,
}

// Any more, and a page of them falls in the allocator's next size, a fifth larger. New fields go in a `Part`.
const _: () = assert!(size_of::<Entity>() <= 160);

/// One that is not in the world.
impl Default for Entity {
    fn default() -> Entity {
        Entity {
            id: EntityId::BLANK,
            alive: false,
            visible: true,
            bare: false,
            flip: BVec2::FALSE,
            hud: false,
            solid: None,
            angle: 0.0,
            scale: 1.0,
            z: 0.0,
            motion: None,
            parent: None,
            body: None,
            moving: None,
            spent: (u64::MAX, 0.0),
            stream: None,
            names: Part::default(),
            looks: Part::default(),
            art: Part::default(),
            extras: Part::default(),
        }
    }
}

impl Entity {
    /// About the bytes that a copy of its parts takes.
    pub(super) fn boxed_size(&self) -> usize {
        let Extras { tiles, memory, .. } = &*self.extras;
        let parts = self.names.size() + self.looks.size() + self.art.size() + self.extras.size();
        let small = self.body.as_ref().map_or(0, |_| size_of::<Body>())
            + self.stream.as_ref().map_or(0, |_| size_of::<Stream>());
        parts
            + small
            + tiles.as_ref().map_or(0, |tiles| tiles.unshared_bytes())
            + memory.as_ref().map_or(0, |memory| memory.bytes())
    }

    pub const DEFAULT_SIZE: DVec2 = DVec2::splat(32.0);

    pub fn name(&self) -> Option<&str> {
        self.names.name.as_deref()
    }

    pub fn tags(&self) -> &[Rc<str>] {
        &self.names.tags
    }

    pub fn has(&self, tag: &str) -> bool {
        self.names.tags.iter().any(|own| **own == *tag)
    }

    pub fn parent(&self) -> Option<EntityId> {
        self.parent
    }

    pub fn has_children(&self) -> bool {
        self.extras.children.is_some()
    }

    pub fn children(&self) -> impl Iterator<Item = EntityId> {
        self.extras.children.iter().flat_map(|children| children.iter())
    }

    pub fn rail(&self) -> Option<&Rc<Path>> {
        self.extras.rail.as_ref()
    }

    pub fn motion(&self) -> Option<&Rc<Motion>> {
        self.motion.as_ref()
    }

    pub fn sheet(&self) -> Option<&Rc<Sheet>> {
        self.art.sprite.as_ref().map(|(_, sheet)| sheet)
    }

    pub fn sprite_name(&self) -> Option<&str> {
        self.art.sprite.as_ref()?.0.as_deref()
    }

    pub fn text(&self) -> Option<(&Rc<str>, &Label)> {
        let label = self.art.label.as_deref()?;
        Some((label.text.as_ref()?, label))
    }

    /// Whether its text is set in a box, and not at a point.
    pub fn is_boxed(&self) -> bool {
        self.looks.size.is_some() || self.art.shape.is_some() || self.art.sprite.is_some()
    }

    pub fn outline(&self) -> Option<&Outline> {
        if let Some(Shape::Polygon(outline)) = &self.art.shape { Some(outline) } else { None }
    }

    /// What collides in place of a box, unless it has been given a `hitbox`.
    pub fn hit_outline(&self) -> Option<&Outline> {
        self.extras.hull.as_deref().or(self.outline())
    }

    #[inline]
    pub fn size(&self) -> DVec2 {
        let own = || Some(self.extras.tiles.as_ref()?.bounds().size());
        let drawn = || self.sheet().map(|sheet| sheet.size).or_else(|| Some(self.outline()?.bounds.size()));
        own().or(self.looks.size).or_else(drawn).unwrap_or(Entity::DEFAULT_SIZE)
    }

    /// A box of this size on its anchor.
    #[inline]
    pub fn anchored(&self, size: DVec2) -> Bounds {
        Bounds::sized(-size * self.art.anchor, size)
    }

    /// What it covers in its own space. Text is not measured here, so a label's box is an estimate.
    pub fn area(&self) -> Bounds {
        match (self.outline(), self.text()) {
            (Some(outline), _) => outline.bounds,
            (None, Some((text, label))) if !self.is_boxed() => {
                let widest = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
                let size = DVec2::new(widest as f64 * 0.5, text.lines().count() as f64 * 1.2) * label.size;
                Bounds::sized(-size * self.art.anchor.with_x(label.align.unwrap_or(self.art.anchor.x)), size)
            }
            _ => self.anchored(self.size()),
        }
    }

    /// Its hitbox in its own space.
    #[inline(always)]
    pub fn hit_area(&self) -> Bounds {
        match (self.extras.hitbox, self.hit_outline()) {
            (Some(size), _) => self.anchored(size),
            (None, Some(outline)) => outline.bounds,
            (None, None) => self.anchored(self.size()),
        }
    }

    /// Where a tile layer's own space begins, from its anchor.
    pub fn tiles_origin(&self) -> DVec2 {
        if self.art.anchor == DVec2::ZERO { DVec2::ZERO } else { -self.size() * self.art.anchor }
    }

    /// The way that it scrolls, if it is a parallax.
    pub fn scrolls(&self) -> Option<DVec2> {
        self.extras.parallax.as_ref().map(|parallax| parallax.direction)
    }

    pub fn physics(&self) -> Physics {
        self.body.as_ref().map(|body| body.physics).unwrap_or_default()
    }

    /// Whether it is a parallax or one of its layers, which nothing meets.
    pub(super) fn is_scenery(&self) -> bool {
        self.extras.parallax.is_some() || self.extras.layer_of.is_some()
    }

    pub fn is_wall(&self) -> bool {
        self.solid.map_or(self.extras.tiles.is_some(), |solid| solid != Solid::No)
    }
}
