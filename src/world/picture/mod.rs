//! The list of things to draw for one tick, as plain data in the game's screen pixels.

mod dialogue;
mod drawables;
mod effects;
mod fingerprint;
mod overlay;
mod scenery;

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::{BVec2, DVec2};
use smallvec::SmallVec;

pub use dialogue::{Menu, Speech};
pub(super) use effects::copy_of;
pub use overlay::{Overlay, corners_of, paths_overlay, walls_overlay};

use super::effects::Particles;
use super::{
    Blend, CueKind, Cues, Entities, Entity, EntityId, Label, Outline, Stream, World, camera, cutscenes,
};
use crate::content::{Color, Image};
use crate::motion::Transform;
use crate::space::{Bounds, Convex};

pub struct Picture {
    pub size: DVec2,
    pub background: Color,
    /// The transform from world space to screen space.
    pub view: Transform,
    /// Sorted back to front.
    pub items: Vec<DrawItem>,
    /// How many of the items are behind the HUD.
    pub beneath_hud: usize,
    /// How many of the items are behind the dialogue that the game draws.
    pub beneath_dialogue: usize,
    pub fade_color: Color,
    pub fade_is_behind_hud: bool,
    pub has_bars: bool,
    pub speeches: Vec<Speech>,
    /// The areas that speech bubbles avoid covering.
    pub faces: Vec<Bounds>,
    pub menu: Option<Menu>,
}

#[derive(Clone)]
pub struct DrawItem {
    /// An item has the same key in the next picture, so that the window can interpolate between the two.
    pub key: (EntityId, u64),
    pub transform: Transform,
    pub color: Color,
    pub drawable: Drawable,
    /// Whether the colour fills the opaque parts of the images, instead of tinting them.
    pub is_silhouette: bool,
    pub blend: Blend,
}

/// The coordinates are in the item's local space.
#[derive(Clone)]
pub enum Drawable {
    Quads(SmallVec<[Quad; 1]>),
    Ellipse(Bounds),
    Polygon(Rc<Outline>),
    /// The text is laid out in `rect`, which may be a point. If `rect` has a width, the text wraps to that
    /// width.
    Text {
        text: Rc<str>,
        label: Rc<Label>,
        rect: Bounds,
        align: DVec2,
    },
    /// The painter works out each particle, for a time up to `time`.
    Particles {
        particles: Rc<Particles>,
        time: f64,
    },
}

#[derive(Clone)]
pub struct Quad {
    pub rect: Bounds,
    /// An image, and the rectangle of it that is shown. A rectangle that is larger than the image repeats the
    /// image.
    pub source: Option<(Rc<Image>, Bounds)>,
    pub flip: BVec2,
    pub transposed: bool,
    /// The clockwise rotation about the quad's centre, in sixths of a turn.
    pub sixths: u8,
    /// The shapes that a tile without an image fills instead of its whole box, relative to the box's corner.
    pub pieces: Option<Rc<Vec<Convex>>>,
    pub color: Color,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Plane {
    World,
    Hud,
    Dialogue,
}

/// Sorts from back to front.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DrawOrder(Plane, i64, i64, usize, EntityId);

impl Picture {
    /// Estimates the memory that the picture uses.
    pub fn bytes(&self) -> usize {
        let quads = self.items.iter().map(|item| {
            if let Drawable::Quads(quads) = &item.drawable { quads.len().saturating_sub(1) } else { 0 }
        });
        size_of::<Picture>() + size_of_val(&self.items[..]) + quads.sum::<usize>() * size_of::<Quad>()
    }
}

impl World {
    pub fn picture(&self) -> Picture {
        let mut view = self.view();
        view.origin += camera::shake_within_bounds(self, shake_offset(&self.cues));
        picture_with_view(self, view)
    }
}

/// Entities are sorted by whether they are on the HUD, then by `z`, then by how low they are on screen. A
/// child's `z` adds to its parent's `z`. A child is drawn just after its parent, unless the parent is a
/// layer.
pub(super) fn draw_order(entities: &Entities, id: EntityId) -> DrawOrder {
    let chain = || entities.self_and_ancestors(id);
    let group = chain()
        .skip(1)
        .take_while(|ancestor| ancestor.extras.tiles.is_none() && ancestor.extras.layer_origin.is_none())
        .enumerate()
        .last();
    let (depth, group_root) = group.map_or((0, id), |(steps, top)| (steps + 1, top.id));
    let y = if entities[group_root].extras.tiles.is_some() {
        f64::NEG_INFINITY
    } else {
        entities.world_pos(group_root).y
    };
    let plane = match entities.is_hud(id) {
        true if chain().any(|it| it.art.is_dialogue) => Plane::Dialogue,
        true => Plane::Hud,
        false => Plane::World,
    };
    let ancestor_zs =
        chain().skip(1).map(|it| it.z - it.extras.layer_origin.as_ref().map_or(0.0, |origin| origin.z));
    let z = ancestor_zs.fold(entities[id].z, |sum, z| sum + z);
    DrawOrder(plane, sortable_bits(z), sortable_bits(y), depth, id)
}

fn sortable_bits(number: f64) -> i64 {
    let bits = (number + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

pub fn is_shown(entities: &Entities, id: EntityId) -> bool {
    entities[id].visible
        && entities.self_and_ancestors(id).all(|it| it.shows_its_children() && it.extras.layer_of.is_none())
}

/// Shaking is only visual, so it does not use the world's random streams.
fn shake_offset(cues: &Cues) -> DVec2 {
    let shakes = cues.iter().filter_map(|(id, cue)| match cue.kind {
        CueKind::Shake { pixels } => Some((pixels * (1.0 - cue.progress()), id.0 ^ cue.elapsed.to_bits())),
        _ => None,
    });
    let Some((strength, seed)) = shakes.max_by(|a, b| a.0.total_cmp(&b.0)) else { return DVec2::ZERO };
    let mut noise = Stream::new(seed);
    DVec2::new(noise.between((-1.0, 1.0)), noise.between((-1.0, 1.0))) * strength
}

/// Like `World::picture`, but uses `view` instead of the camera.
pub fn picture_with_view(world: &World, view: Transform) -> Picture {
    picture_of(world, view, world.entities.living().map(|entity| (world, entity)))
}

/// A world's picture without its `hidden` entities, and with the `shown` entities of another world.
pub fn mixed_picture(
    world: &World,
    hidden: &BTreeSet<EntityId>,
    other: &World,
    shown: &BTreeSet<EntityId>,
) -> Picture {
    let own =
        world.entities.living().filter(|entity| !hidden.contains(&entity.id)).map(|entity| (world, entity));
    picture_of(world, world.view(), own.chain(shown.iter().map(|id| (other, &other.entities[*id]))))
}

/// Each entity comes with the world that it is in. All else is from `world`.
fn picture_of<'a>(
    world: &World,
    view: Transform,
    entities: impl Iterator<Item = (&'a World, &'a Entity)>,
) -> Picture {
    let mut items = Vec::new();
    let mut order: Vec<(DrawOrder, usize, usize)> = Vec::new();
    for (world, entity) in entities.filter(|(world, entity)| is_shown(&world.entities, entity.id)) {
        let first = items.len();
        drawables::draw_entity(world, entity, &view, &mut items);
        if items.len() > first {
            order.push((draw_order(&world.entities, entity.id), first, items.len()));
        }
    }
    effects::draw_effects(world, &view, |place, item| {
        order.push((place, items.len(), items.len() + 1));
        items.push(item);
    });
    order.sort_unstable();
    let [beneath_hud, beneath_dialogue] = [Plane::Hud, Plane::Dialogue]
        .map(|plane| order.iter().filter(|(key, ..)| key.0 < plane).map(|(_, first, end)| end - first).sum());
    let mut items: Vec<Option<DrawItem>> = items.into_iter().map(Some).collect();
    let items = order
        .into_iter()
        .flat_map(|(_, first, end)| first..end)
        .filter_map(|index| items[index].take())
        .collect();
    let speeches = dialogue::speech_bubbles(world, &view);
    Picture {
        size: world.size,
        background: world.background,
        view,
        items,
        beneath_hud,
        beneath_dialogue,
        fade_color: world.cues.fade_color(),
        fade_is_behind_hud: world.cues.fade_is_behind_hud,
        has_bars: cutscenes::has_bars(world),
        faces: dialogue::faces_on_screen(world, &speeches, &view),
        speeches,
        menu: dialogue::choice_menu(world),
    }
}

fn screen_transform(entities: &Entities, id: EntityId, view: &Transform) -> Transform {
    if entities.is_hud(id) { entities.transform(id) } else { view.compose(entities.transform(id)) }
}
