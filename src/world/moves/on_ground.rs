//! A `move_by` that counts from the body's ground, so that its end moves along with a lift or a raft.

use glam::DVec2;

use super::{DynamicMove, Move, Progress};
use crate::world::body::riding::CarryMeter;
use crate::world::{EntityId, World};

#[derive(Clone)]
struct OnGround {
    inner: Move,
    carried: CarryMeter,
}

/// Makes a straight or eased move count from the ground, if the entity is a body that can have one.
pub fn counted_from_ground(world: &World, id: EntityId, inner: Move) -> Move {
    let can_stand = world.entities[id].body.as_ref().is_some_and(|body| body.gravity != 0.0);
    if can_stand { OnGround { inner, carried: CarryMeter::default() }.into() } else { inner }
}

impl DynamicMove for OnGround {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let shift = self.carried.take_pos_shift(&world.entities, id);
        match &mut self.inner {
            Move::Straight(straight) => straight.shift(shift),
            Move::Eased(eased) => eased.shift(shift),
            Move::Dynamic(_) => {}
        }
        self.inner.advance(world, id, seconds)
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        self.inner.path_ahead(world, id)
    }
}
