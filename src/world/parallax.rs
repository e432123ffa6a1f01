//! Parallax layers, which scroll behind the world, each slower than the layer in front of it.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::{Entities, EntityId, SpatialIndex};
use crate::content::Sheet;

/// The image that a layer repeats.
#[derive(Clone)]
pub enum ParallaxImage {
    Sprite(Rc<Sheet>),
    Entity(EntityId),
}

#[derive(Clone)]
pub struct ParallaxLayer {
    pub image: ParallaxImage,
    /// The layer's speed as a fraction of the parallax's speed, unless the layer has its own `speed`.
    pub speed_factor: f64,
    pub speed: Option<f64>,
    /// The fraction of the camera's movement by which the layer scrolls.
    pub camera_factor: f64,
    /// If this is set, the layer is one horizontal band and does not repeat vertically.
    pub y: Option<f64>,
    /// How far the layer has scrolled.
    pub offset: DVec2,
}

impl ParallaxLayer {
    pub fn speed(&self, parallax_speed: f64) -> f64 {
        self.speed.unwrap_or(parallax_speed * self.speed_factor)
    }

    /// Returns the axes along which the layer repeats. It repeats along its direction, and along any axis
    /// that it has scrolled on, because it would otherwise leave the screen. An image that has no `y` and is
    /// smaller than the screen is a pattern, and repeats on the other axis too.
    pub fn repeats(&self, direction: DVec2, size: DVec2, screen: DVec2) -> BVec2 {
        let may_fill = BVec2::new(true, self.y.is_none() && matches!(self.image, ParallaxImage::Sprite(_)));
        direction.cmpne(DVec2::ZERO) | self.offset.cmpne(DVec2::ZERO) | (may_fill & size.cmplt(screen))
    }
}

/// A part of an entity. The entity's `speed` is the speed of the nearest layer.
#[derive(Clone)]
pub struct Parallax {
    pub direction: DVec2,
    /// Nearest first.
    pub layers: Vec<ParallaxLayer>,
}

pub fn set_parallax(entities: &mut Entities, index: &mut SpatialIndex, id: EntityId, parallax: Parallax) {
    for layer in &parallax.layers {
        if let ParallaxImage::Entity(image) = layer.image {
            entities[image].extras.edit().layer_of = Some(id);
            index.invalidate(entities, image);
        }
    }
    entities[id].extras.edit().parallax = Some(Box::new(parallax));
    entities.active.parallaxes.insert(id);
}

pub fn parallax_mut(entities: &mut Entities, id: EntityId) -> Option<&mut Parallax> {
    entities[id].extras.get_mut()?.parallax.as_deref_mut()
}

pub(super) fn scroll_parallaxes(entities: &mut Entities, seconds: f64) {
    let parallaxes = std::mem::take(&mut entities.active.parallaxes);
    for id in &parallaxes {
        let speed = entities.place(*id).speed;
        if let Some(Parallax { direction, layers }) = entities[*id].extras.edit().parallax.as_deref_mut() {
            layers.iter_mut().for_each(|layer| layer.offset += *direction * layer.speed(speed) * seconds);
        }
    }
    entities.active.parallaxes = parallaxes;
}
