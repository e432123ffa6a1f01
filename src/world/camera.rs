//! The camera: an entity at the centre of the view, with a zoom and an optional target to track.

use glam::DVec2;

use super::{Entities, EntityId, World};
use crate::motion::{Transform, heading};
use crate::space::Bounds;

#[derive(Clone, Copy)]
pub struct Tracking {
    pub target: EntityId,
    /// The seconds in which the camera closes about two thirds of the gap to its target.
    pub lag: f64,
    pub bounds: Option<Bounds>,
}

#[derive(Clone)]
pub struct Camera {
    pub zoom: f64,
    pub tracking: Option<Tracking>,
    /// Where tracking put the camera in the last tick.
    pub last_tracked_pos: Option<DVec2>,
}

impl Camera {
    pub(super) fn new(entities: &mut Entities, size: DVec2) -> Camera {
        assert_eq!(entities.spawn(), Some(EntityId::CAMERA));
        entities.set_pos(EntityId::CAMERA, size / 2.0);
        Camera { zoom: 1.0, tracking: None, last_tracked_pos: None }
    }
}

impl World {
    /// Returns the transform from world space to screen space.
    pub fn view(&self) -> Transform {
        let camera = self.entities.transform(EntityId::CAMERA);
        let zoom = self.camera.zoom;
        let origin = self.size / 2.0 - heading(-camera.angle).rotate(camera.origin) * zoom;
        Transform { origin, angle: -camera.angle, scale: zoom }
    }
}

pub fn follow_with_camera(world: &mut World, seconds: f64) {
    let id = EntityId::CAMERA;
    let last_tracked_pos = world.camera.last_tracked_pos.take();
    // A cutscene that sets or tweens the camera's position takes the camera over, just as when it starts a
    // move.
    if !world.cutscenes.is_empty() && last_tracked_pos.is_some_and(|pos| pos != world.entities.place(id).pos)
    {
        world.camera.tracking = None;
    }
    let Some(tracking) = world.camera.tracking.filter(|tracking| world.entities.is_alive(tracking.target))
    else {
        return;
    };
    let here = world.entities.world_pos(id);
    let goal = world.entities.world_pos(tracking.target);
    let mut centre =
        if tracking.lag == 0.0 { goal } else { goal.lerp(here, libm::exp(-seconds / tracking.lag)) };
    if let Some(bounds) = tracking.bounds {
        let half = (world.size / world.camera.zoom).min(bounds.size()) / 2.0;
        centre = centre.max(bounds.min + half).min(bounds.max - half);
    }
    world.entities.step(id, world.entities.to_local(id, centre));
    world.camera.last_tracked_pos = Some(world.entities.place(id).pos);
}
