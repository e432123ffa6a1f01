//! The data of one entity.

use std::num::NonZeroU64;
use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::Stream;
use super::body::{Body, Physics};
use super::moves::MoveRef;
use super::parts::{Appearance, Art, Extras, Label, Names, Outline, Part, Shape};
use crate::content::{Sheet, Solid};
use crate::motion::{Motion, Path};
use crate::space::Bounds;

/// The high bits are the spawn's serial, and the low bits are a slot in storage. Ids sort in spawn order, and
/// no result may depend on the slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(NonZeroU64);

impl EntityId {
    const SLOT_BITS: u32 = 24;
    /// The entity in slot 0, which is not in the world and never has a field set.
    pub const PLACEHOLDER: EntityId = EntityId::new(1, 0);

    /// The first entity of every world.
    pub const CAMERA: EntityId = EntityId::new(0, 1);

    pub(super) const fn new(serial: u64, slot: usize) -> EntityId {
        EntityId::from_bits(serial << Self::SLOT_BITS | slot as u64)
    }

    #[inline]
    pub const fn from_bits(bits: u64) -> EntityId {
        EntityId(NonZeroU64::new(bits).expect("only the placeholder entity has the first slot"))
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

/// Everything that a simple move reads and writes, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Place {
    pub pos: DVec2,
    /// How far moves and tweens moved the entity in the tick `step_tick`.
    pub(super) step: DVec2,
    pub facing: DVec2,
    pub speed: f64,
    pub(super) step_tick: u32,
    /// Whether the spatial index must be told about the entity's next change.
    pub(super) indexed: bool,
    /// Whether the relative bounds that the index has for the entity are still valid, wherever the entity has
    /// moved since.
    pub(super) has_valid_bounds: bool,
    /// Whether `pos` is in world space, which means that the entity has no parent, motion or rail.
    pub(super) plain: bool,
    /// Whether the scene's `depth` stops scale the entity.
    pub uses_depth: bool,
}

impl Default for Place {
    fn default() -> Place {
        Place {
            pos: DVec2::ZERO,
            step: DVec2::ZERO,
            facing: DVec2::X,
            speed: 100.0,
            step_tick: 0,
            indexed: false,
            has_valid_bounds: false,
            plain: true,
            uses_depth: false,
        }
    }
}

impl Place {
    /// Moves to a position in this tick, which counts toward the velocity. The caller must notify the spatial
    /// index.
    #[inline(always)]
    pub(super) fn step_to(&mut self, to: DVec2, tick: u32) {
        let so_far = if self.step_tick == tick { self.step } else { DVec2::ZERO };
        self.step = so_far + (to - self.pos);
        self.step_tick = tick;
        self.pos = to;
    }

    #[inline(always)]
    pub(super) fn face(&mut self, toward: DVec2) {
        let length = toward.length();
        if length > 1e-9 {
            self.facing = toward / length;
        }
    }

    #[inline(always)]
    pub(super) fn mark_stale(&mut self, id: EntityId, stale: &mut Vec<EntityId>) {
        if self.indexed {
            self.indexed = false;
            stale.push(id);
        }
    }
}

/// A fixed point, or the current position of an entity.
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
    /// Whether the entity's shape is not drawn. A map's object hides its shape until it is given a colour.
    pub hides_shape: bool,
    pub flip: BVec2,
    pub hud: bool,
    /// `None` until a script or a map sets it. With `None`, each tile of a tile layer decides for itself.
    pub solid: Option<Solid>,

    pub angle: f64,
    pub scale: f64,
    pub z: f64,
    pub(super) motion: Option<Rc<Motion>>,
    pub(super) parent: Option<EntityId>,

    pub(super) body: Option<Box<Body>>,
    pub(super) moving: Option<MoveRef>,
    /// The last tick in which a move ended, and the seconds of that tick that the move did not use.
    pub(super) unused_time: (u64, f64),
    pub(super) stream: Option<Box<Stream>>,

    pub(super) names: Part<Names>,
    pub appearance: Part<Appearance>,
    pub art: Part<Art>,
    pub extras: Part<Extras>,
}

// With a larger entity, a page falls in the allocator's next size class, which is a fifth larger. Put new
// fields in a `Part`.
const _: () = assert!(size_of::<Entity>() <= 160);

/// The default entity is not in the world.
impl Default for Entity {
    fn default() -> Entity {
        Entity {
            id: EntityId::PLACEHOLDER,
            alive: false,
            visible: true,
            hides_shape: false,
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
            unused_time: (u64::MAX, 0.0),
            stream: None,
            names: Part::default(),
            appearance: Part::default(),
            art: Part::default(),
            extras: Part::default(),
        }
    }
}

impl Entity {
    /// Estimates the bytes that a clone of the entity's boxed parts takes.
    pub(super) fn boxed_size(&self) -> usize {
        let Extras { tiles, history, .. } = &*self.extras;
        let parts = self.names.size() + self.appearance.size() + self.art.size() + self.extras.size();
        let small = self.body.as_ref().map_or(0, |_| size_of::<Body>())
            + self.stream.as_ref().map_or(0, |_| size_of::<Stream>());
        parts
            + small
            + tiles.as_ref().map_or(0, |tiles| tiles.unshared_bytes())
            + history.as_ref().map_or(0, |history| history.bytes())
    }

    const DEFAULT_SIZE: DVec2 = DVec2::splat(32.0);

    pub fn name(&self) -> Option<&str> {
        self.names.name.as_deref()
    }

    pub fn tags(&self) -> &[Rc<str>] {
        &self.names.tags
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.names.tags.iter().any(|own| **own == *tag)
    }

    pub fn stream(&self) -> Option<&Stream> {
        self.stream.as_deref()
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

    /// Returns whether the entity's text is laid out in a box, instead of at a point.
    pub fn has_text_box(&self) -> bool {
        self.appearance.size.is_some() || self.art.shape.is_some() || self.art.sprite.is_some()
    }

    fn outline(&self) -> Option<&Outline> {
        if let Some(Shape::Polygon(outline)) = &self.art.shape { Some(outline) } else { None }
    }

    /// Returns the polygon that collides instead of a box. A `hitbox` overrides this polygon.
    pub fn hit_outline(&self) -> Option<&Outline> {
        self.extras.tile_collision.as_deref().or(self.outline())
    }

    #[inline(always)]
    pub fn size(&self) -> DVec2 {
        match (&self.extras.tiles, self.appearance.size, self.sheet()) {
            (Some(tiles), ..) => tiles.bounds().size(),
            (_, Some(size), _) => size,
            (_, _, Some(sheet)) => sheet.size,
            _ => self.outline().map_or(Entity::DEFAULT_SIZE, |outline| outline.bounds.size()),
        }
    }

    /// Returns a box of this size, positioned by the entity's anchor.
    #[inline]
    pub fn anchored(&self, size: DVec2) -> Bounds {
        Bounds::sized(-size * self.art.anchor, size)
    }

    /// Returns the area that the entity covers, in its local space. Text is not measured here, so a label's
    /// box is an estimate.
    pub fn local_bounds(&self) -> Bounds {
        match (self.outline(), self.text()) {
            (Some(outline), _) => outline.bounds,
            (None, Some((text, label))) if !self.has_text_box() => {
                let widest = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
                let size = DVec2::new(widest as f64 * 0.5, text.lines().count() as f64 * 1.2) * label.size;
                Bounds::sized(-size * self.art.anchor.with_x(label.align.unwrap_or(self.art.anchor.x)), size)
            }
            _ => self.anchored(self.size()),
        }
    }

    /// Returns the entity's hitbox in its local space.
    #[inline(always)]
    pub fn local_hitbox(&self) -> Bounds {
        match (self.extras.hitbox, self.hit_outline()) {
            (Some(size), _) => self.anchored(size),
            (None, Some(outline)) => outline.bounds,
            (None, None) => self.anchored(self.size()),
        }
    }

    /// Returns the origin of a tile layer's cells, relative to the layer's anchor.
    pub fn tiles_origin(&self) -> DVec2 {
        if self.art.anchor == DVec2::ZERO { DVec2::ZERO } else { -self.size() * self.art.anchor }
    }

    /// Returns the scroll direction, if the entity is a parallax.
    pub fn scroll_direction(&self) -> Option<DVec2> {
        self.extras.parallax.as_ref().map(|parallax| parallax.direction)
    }

    pub fn physics(&self) -> Physics {
        self.body.as_ref().map(|body| body.physics).unwrap_or_default()
    }

    /// Returns whether the entity is a parallax or one of its layers. Nothing collides with those.
    pub(super) fn is_parallax_part(&self) -> bool {
        self.extras.parallax.is_some() || self.extras.layer_of.is_some()
    }

    pub fn is_wall(&self) -> bool {
        self.solid.map_or(self.extras.tiles.is_some(), |solid| solid != Solid::No)
    }
}
