//! Keeps an entity on the path that it took in another run.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Entities, EntityId};

/// An entity's `pos`, `vx` and `vy` after everything has moved in a tick. Takes store this struct.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pos: DVec2,
    velocity: DVec2,
}

pub fn pose_of(entities: &Entities, id: EntityId) -> Pose {
    let velocity = entities[id].body.as_ref().map_or(DVec2::ZERO, |body| body.velocity);
    Pose { pos: entities.place(id).pos, velocity }
}

/// Changes nothing if the entity already has this pose.
pub fn set_pose(entities: &mut Entities, id: EntityId, Pose { pos, velocity }: Pose) {
    if pos.is_finite() && pos != entities.place(id).pos {
        entities.step(id, pos);
    }
    if let Some(body) = entities[id].body.as_mut().filter(|_| velocity.is_finite()) {
        body.velocity = velocity;
    }
}
