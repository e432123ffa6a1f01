//! Converts effects to the things to draw.

use std::rc::Rc;

use super::{DrawItem, DrawOrder, Drawable, Plane, draw_order, drawables, is_shown, sortable_bits};
use crate::content::Color;
use crate::motion::Transform;
use crate::world::effects::{Afterimages, Content, Effect};
use crate::world::{EntityId, World};

/// A picture leaves out the oldest effects when there are more particles than this.
const MAX_PARTICLES: u64 = 1_000_000;
/// An afterimage's opacity when it is left.
const AFTERIMAGE_ALPHA: f64 = 0.6;

/// Returns an entity's picture for an afterimage, and its place behind the entities of its `z`.
pub fn copy_of(world: &World, id: EntityId) -> (DrawOrder, Rc<[DrawItem]>) {
    let mut items = Vec::new();
    if is_shown(&world.entities, id) {
        let transform = world.entities.transform(id);
        let alpha = drawables::inherited_alpha(world, id);
        drawables::draw_within(world, &world.entities[id], transform, alpha, 0, None, &mut items);
        items.retain(|item| !item.is_silhouette);
    }
    let DrawOrder(plane, z, ..) = draw_order(&world.entities, id);
    (DrawOrder(plane, z, sortable_bits(f64::MIN), 0, id), items.into())
}

/// Passes each of an effect's items to `add`, with its place in the order of drawing.
pub fn draw_effects(world: &World, view: &Transform, mut add: impl FnMut(DrawOrder, DrawItem)) {
    let mut particle_count = 0;
    let shown = world.effects.iter().rev().take_while(|(_, effect)| {
        particle_count +=
            if let Content::Particles(particles) = &effect.content { particles.count() } else { 0 };
        particle_count <= MAX_PARTICLES
    });
    for (number, Effect { content, is_on_hud }) in Vec::from_iter(shown).into_iter().rev() {
        let view = if *is_on_hud { Transform::IDENTITY } else { *view };
        let time = Effect::clock(*is_on_hud, &world.time);
        // The camera draws nothing, so its keys are free.
        let key = |part: u64| (EntityId::CAMERA, number.rotate_left(32) ^ part);
        match content {
            Content::Particles(particles) if particles.emissions.is_empty() => {}
            Content::Particles(particles) => {
                let plane = if *is_on_hud { Plane::Hud } else { Plane::World };
                let order =
                    DrawOrder(plane, sortable_bits(particles.options.z), i64::MAX, 0, EntityId::CAMERA);
                let drawable = Drawable::Particles { particles: Rc::new(particles.clone()), time };
                let blend = particles.options.blend;
                add(
                    order,
                    DrawItem {
                        key: key(0),
                        transform: view,
                        color: Color::WHITE,
                        drawable,
                        is_silhouette: false,
                        blend,
                    },
                );
            }
            Content::Afterimages(Afterimages { life, color, copies, dropped }) => {
                for (index, (born, order, items)) in
                    (*dropped..).zip(copies).filter(|(_, it)| time - it.0 < *life)
                {
                    let alpha = AFTERIMAGE_ALPHA * (1.0 - (time - born) / life);
                    for item in items.iter() {
                        let copy = DrawItem {
                            key: key(index),
                            transform: view.compose(item.transform),
                            color: color
                                .map_or(item.color, |color| color.faded(item.color.0[3]))
                                .faded(alpha),
                            is_silhouette: color.is_some(),
                            ..item.clone()
                        };
                        add(*order, copy);
                    }
                }
            }
        }
    }
}
