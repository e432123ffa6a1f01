//! Layers that scroll behind the world, each slower than the one before.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::EntityId;
use super::entities::Entities;
use super::index::Index;
use crate::content::Sheet;

/// What a layer repeats.
#[derive(Clone)]
pub enum Strip {
    Sprite(Rc<Sheet>),
    Entity(EntityId),
}

#[derive(Clone)]
pub struct ParallaxLayer {
    pub strip: Strip,
    /// Its share of the whole's speed, unless it has a `speed` of its own.
    pub share: f64,
    pub speed: Option<f64>,
    /// Its share of the camera's movement.
    pub camera: f64,
    /// With this it is one band, and does not repeat downwards.
    pub y: Option<f64>,
    /// How far it has scrolled.
    pub offset: DVec2,
}

impl ParallaxLayer {
    pub fn speed(&self, whole: f64) -> f64 {
        self.speed.unwrap_or(whole * self.share)
    }

    /// It repeats along its direction, and along any other that it has scrolled in, or it would leave the screen.
    /// What has no `y` and is too small to span the screen is a pattern, and repeats across too.
    pub fn repeats(&self, direction: DVec2, size: DVec2, screen: DVec2) -> BVec2 {
        let may_fill = BVec2::new(true, self.y.is_none() && matches!(self.strip, Strip::Sprite(_)));
        direction.cmpne(DVec2::ZERO) | self.offset.cmpne(DVec2::ZERO) | (may_fill & size.cmplt(screen))
    }
}

/// Part of an entity, whose `speed` is that of the nearest layer.
#[derive(Clone)]
pub struct Parallax {
    pub direction: DVec2,
    /// Nearest first.
    pub layers: Vec<ParallaxLayer>,
}

pub fn set_parallax(entities: &mut Entities, index: &mut Index, id: EntityId, parallax: Parallax) {
    for layer in &parallax.layers {
        if let Strip::Entity(strip) = layer.strip {
            entities[strip].extras.edit().layer_of = Some(id);
            index.invalidate(entities, strip);
        }
    }
    entities[id].extras.edit().parallax = Some(Box::new(parallax));
    entities.rosters.parallaxes.insert(id);
}

pub fn parallax_mut(entities: &mut Entities, id: EntityId) -> Option<&mut Parallax> {
    entities[id].extras.edited()?.parallax.as_deref_mut()
}

pub fn scroll_parallaxes(entities: &mut Entities, seconds: f64) {
    for id in &entities.rosters.parallaxes.clone() {
        let speed = entities.place(*id).speed;
        if let Some(Parallax { direction, layers }) = entities[*id].extras.edit().parallax.as_deref_mut() {
            layers.iter_mut().for_each(|layer| layer.offset += *direction * layer.speed(speed) * seconds);
        }
    }
}
