//! Holding an entity to the way that it went in another run.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{EntityId, World};

/// An entity's `pos`, and its `vx` and `vy`, once everything has moved in a tick. Takes store these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pos: DVec2,
    velocity: DVec2,
}

impl World {
    pub fn footprint(&self, id: EntityId) -> Footprint {
        let velocity = self.entities[id].body.as_ref().map_or(DVec2::ZERO, |body| body.velocity);
        Footprint { pos: self.entities.place(id).pos, velocity }
    }

    /// It changes nothing if the entity is there already.
    pub fn hold_to(&mut self, id: EntityId, Footprint { pos, velocity }: Footprint) {
        if pos.is_finite() && pos != self.entities.place(id).pos {
            self.entities.step(id, pos);
        }
        if let Some(body) = self.entities[id].body.as_mut().filter(|_| velocity.is_finite()) {
            body.velocity = velocity;
        }
    }
}
