//! The list of things to draw for one moment, as plain data in the game's screen pixels.

mod dialogue;
mod figures;
mod overlay;
mod scenery;

use std::rc::Rc;

use glam::{BVec2, DVec2};
use smallvec::SmallVec;

pub use dialogue::{Menu, Speech};
pub use overlay::{Overlay, corners_of, paths_overlay, walls_overlay};

use super::cues::Cues;
use super::entities::Entities;
use super::{CueKind, EntityId, Label, Outline, Stream, Time, World};
use crate::content::{Color, Image};
use crate::motion::Transform;
use crate::space::{Bounds, Convex};

pub struct Picture {
    pub size: DVec2,
    pub background: Color,
    /// The world as it lies on the screen.
    pub view: Transform,
    /// Back to front.
    pub items: Vec<Item>,
    /// How many of the items lie beneath the HUD, and how many beneath the dialogue that the game draws.
    pub beneath_hud: usize,
    pub beneath_dialogue: usize,
    pub fade_color: Color,
    pub fade_is_behind_hud: bool,
    pub has_bars: bool,
    pub speeches: Vec<Speech>,
    /// Those that bubbles keep off.
    pub faces: Vec<Bounds>,
    pub menu: Option<Menu>,
}

pub struct Item {
    /// The same thing has the same key in the next picture, so that the window can draw between the two.
    pub key: (EntityId, u64),
    pub frame: Transform,
    pub color: Color,
    pub figure: Figure,
    /// Whether its colour fills its images' outlines, and does not tint them.
    pub is_silhouette: bool,
}

/// In its item's own space.
#[derive(Clone)]
pub enum Figure {
    Quads(SmallVec<[Quad; 1]>),
    Ellipse(Bounds),
    Polygon(Rc<Outline>),
    /// The text is set in `place`, which may be a point, and wraps to its width if it has one.
    Text {
        text: Rc<str>,
        label: Rc<Label>,
        place: Bounds,
        align: DVec2,
    },
}

#[derive(Clone)]
pub struct Quad {
    pub place: Bounds,
    /// A cut that is larger than its image repeats it.
    pub cut: Option<(Rc<Image>, Bounds)>,
    pub flip: BVec2,
    pub transposed: bool,
    /// Sixths of a turn clockwise about its middle.
    pub sixths: u8,
    /// What a plain tile fills in place of its whole box, from that box's corner.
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
pub struct Layering(Plane, i64, i64, usize, EntityId);

fn ordered(number: f64) -> i64 {
    let bits = (number + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl Picture {
    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        let quads = self.items.iter().map(|item| {
            if let Figure::Quads(quads) = &item.figure { quads.len().saturating_sub(1) } else { 0 }
        });
        size_of::<Picture>() + size_of_val(&self.items[..]) + quads.sum::<usize>() * size_of::<Quad>()
    }
}

impl World {
    pub fn picture(&self) -> Picture {
        let mut view = self.view();
        view.origin += shake_offset(&self.time, &self.cues);
        picture_through(self, view)
    }
}

/// The HUD is in front, then a higher `z`, then what is lower on screen. A child's `z` adds to its parent's,
/// and it is drawn just after it, unless that parent is a layer.
pub fn draw_order(entities: &Entities, id: EntityId) -> Layering {
    let lineage = || entities.lineage(id);
    let group = lineage()
        .skip(1)
        .take_while(|above| above.extras.tiles.is_none() && above.extras.rest.is_none())
        .enumerate()
        .last();
    let (generation, leader) = group.map_or((0, id), |(steps, top)| (steps + 1, top.id));
    let y = if entities[leader].extras.tiles.is_some() {
        f64::NEG_INFINITY
    } else {
        entities.world_pos(leader).y
    };
    let plane = match entities.is_hud(id) {
        true if lineage().any(|it| it.art.is_dialogue) => Plane::Dialogue,
        true => Plane::Hud,
        false => Plane::World,
    };
    let above = lineage().skip(1).map(|it| it.z - it.extras.rest.as_ref().map_or(0.0, |rest| rest.z));
    Layering(plane, ordered(above.fold(entities[id].z, |sum, z| sum + z)), ordered(y), generation, id)
}

pub fn is_shown(entities: &Entities, id: EntityId) -> bool {
    entities[id].visible
        && entities.lineage(id).all(|it| it.shows_its_children() && it.extras.layer_of.is_none())
}

/// Shaking is only for the eye, so its randomness is no part of the world's.
fn shake_offset(time: &Time, cues: &Cues) -> DVec2 {
    let strengths = cues.iter().map(|(_, cue)| match cue.show {
        CueKind::Shake { pixels } => pixels * (1.0 - cue.progress()),
        _ => 0.0,
    });
    let mut noise = Stream::new(time.now().to_bits());
    DVec2::new(noise.between((-1.0, 1.0)), noise.between((-1.0, 1.0))) * strengths.fold(0.0, f64::max)
}

/// With the world lying on the screen as `view` says, wherever the camera is.
pub fn picture_through(world: &World, view: Transform) -> Picture {
    let mut items = Vec::new();
    let mut order: Vec<(Layering, usize, usize)> = Vec::new();
    for entity in world.entities.living().filter(|entity| is_shown(&world.entities, entity.id)) {
        let first = items.len();
        figures::draw_entity(world, entity, &view, &mut items);
        if items.len() > first {
            order.push((draw_order(&world.entities, entity.id), first, items.len()));
        }
    }
    order.sort_unstable();
    let [beneath_hud, beneath_dialogue] = [Plane::Hud, Plane::Dialogue].map(|plane| {
        order.iter().filter(|(layering, ..)| layering.0 < plane).map(|(_, first, end)| end - first).sum()
    });
    let mut items: Vec<Option<Item>> = items.into_iter().map(Some).collect();
    let items = order
        .into_iter()
        .flat_map(|(_, first, end)| first..end)
        .filter_map(|index| items[index].take())
        .collect();
    let speeches = dialogue::speech_bubbles(&world.entities, &world.cues, &view);
    Picture {
        size: world.size,
        background: world.background,
        view,
        items,
        beneath_hud,
        beneath_dialogue,
        fade_color: world.cues.fade_color(),
        fade_is_behind_hud: world.cues.is_behind_hud,
        has_bars: crate::world::cutscenes::has_bars(world),
        faces: dialogue::faces_on_screen(world, &speeches, &view),
        speeches,
        menu: dialogue::choice_menu(world),
    }
}

pub fn on_screen(entities: &Entities, id: EntityId, view: &Transform) -> Transform {
    if entities.is_hud(id) { entities.frame(id) } else { view.compose(entities.frame(id)) }
}
