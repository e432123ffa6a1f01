//! The camera: an entity at the centre of the view, with a zoom and someone to track.

use glam::DVec2;

use super::entities::Entities;
use super::{EntityId, World};
use crate::motion::{Transform, heading};
use crate::space::Bounds;

#[derive(Clone, Copy)]
pub struct Track {
    pub target: EntityId,
    /// Seconds in which it closes about two thirds of the gap.
    pub lag: f64,
    pub bounds: Option<Bounds>,
}

#[derive(Clone)]
pub struct Camera {
    pub zoom: f64,
    pub track: Option<Track>,
    /// Where tracking put it in the last tick.
    pub left_at: Option<DVec2>,
}

impl Camera {
    pub(super) fn new(entities: &mut Entities, size: DVec2) -> Camera {
        assert_eq!(entities.spawn(), Some(EntityId::CAMERA));
        entities.jump(EntityId::CAMERA, size / 2.0);
        Camera { zoom: 1.0, track: None, left_at: None }
    }
}

impl World {
    /// The world as it lies on the screen.
    pub fn view(&self) -> Transform {
        let (camera, zoom) = (self.entities.frame(EntityId::CAMERA), self.camera.zoom);
        let origin = self.size / 2.0 - heading(-camera.angle).rotate(camera.origin) * zoom;
        Transform { origin, angle: -camera.angle, scale: zoom }
    }
}

pub fn follow_with_camera(world: &mut World, seconds: f64) {
    let (id, left_at) = (EntityId::CAMERA, world.camera.left_at.take());
    // A cutscene that sets or tweens the camera's place has taken it over, as one that moves it has.
    if !world.cutscenes.is_empty() && left_at.is_some_and(|pos| pos != world.entities.place(id).pos) {
        world.camera.track = None;
    }
    let Some(track) = world.camera.track.filter(|track| world.entities.is_alive(track.target)) else {
        return;
    };
    let (here, goal) = (world.entities.world_pos(id), world.entities.world_pos(track.target));
    let mut centre = if track.lag == 0.0 { goal } else { goal.lerp(here, libm::exp(-seconds / track.lag)) };
    if let Some(bounds) = track.bounds {
        let half = (world.size / world.camera.zoom).min(bounds.size()) / 2.0;
        centre = centre.max(bounds.min + half).min(bounds.max - half);
    }
    world.entities.step(id, world.entities.to_local(id, centre));
    world.camera.left_at = Some(world.entities.place(id).pos);
}
