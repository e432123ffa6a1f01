//! Moves a body's hitbox from wall to wall during one tick. The entity itself moves only at the end.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Physics, riding};
use crate::space::Bounds;
use crate::world::walls::{Hit, MIN_FLOOR_NORMAL, NearbyWalls, Wall, first_hit};
use crate::world::{EntityId, World};

pub(super) struct BodyMover {
    pub id: EntityId,
    start: Bounds,
    /// How far the hitbox has moved, in world space.
    pub moved: DVec2,
    /// The offset by which the body intends to move its `pos`, and the same offset as a step in world space.
    pub intended: (DVec2, DVec2),
    pub gravity: f64,
    pub physics: Physics,
    pub nearby: NearbyWalls,
    /// The walls that have stopped or pushed the body.
    pub hits: SmallVec<[Hit; 4]>,
    /// The body's ground, while the body is being carried.
    pub carrier: Option<EntityId>,
    /// Whether the body has begun to walk uphill with a solid body on top.
    pub lifts_riders: bool,
    /// The offset that follows the body's own step, after a bounce off a moving wall.
    pub correction: DVec2,
    /// Whether another body is pushing this body.
    pub is_pushed: bool,
    /// The next crate of the row that has stopped a pushed body, and how far that crate must move.
    pub next_in_row: Option<(EntityId, DVec2)>,
}

impl BodyMover {
    pub fn new(id: EntityId, start: Bounds, gravity: f64, physics: Physics, margin: f64) -> BodyMover {
        BodyMover {
            id,
            start,
            moved: DVec2::ZERO,
            intended: (DVec2::ZERO, DVec2::ZERO),
            gravity,
            physics,
            nearby: NearbyWalls::new(margin),
            hits: SmallVec::new(),
            carrier: None,
            lifts_riders: false,
            correction: DVec2::ZERO,
            is_pushed: false,
            next_in_row: None,
        }
    }

    #[inline]
    pub fn hitbox(&self) -> Bounds {
        self.start.shifted(self.moved)
    }

    #[inline]
    pub fn down(&self) -> DVec2 {
        DVec2::Y * self.gravity.signum()
    }

    #[inline]
    pub fn is_floor(&self, normal: DVec2) -> bool {
        self.gravity != 0.0 && normal.dot(self.down()) <= -MIN_FLOOR_NORMAL
    }

    /// Returns whether a surface faces up, but is too steep to stand on.
    #[inline]
    pub fn is_steep(&self, normal: DVec2) -> bool {
        self.gravity != 0.0 && normal.dot(self.down()) < 0.0 && !self.is_floor(normal)
    }
}

/// Returns what would stop a step, without moving the body.
#[inline]
pub fn probe(world: &mut World, mover: &mut BodyMover, step: DVec2) -> Option<Hit> {
    let id = mover.id;
    let here = mover.hitbox();
    if mover.carrier.is_none() && !mover.lifts_riders {
        return mover.nearby.first_hit(world, id, &here, step);
    }
    let walls = mover.nearby.walls(world, id, here.union(here.shifted(step)));
    // The body's ground has already moved, and its riders will move with it, so neither blocks it.
    let moves_along = |it: Option<EntityId>| {
        (it.is_some() && it == mover.carrier) || riding::rides_on(&world.entities, it, id)
    };
    first_hit(&here, step, walls.iter().filter(|wall: &&Wall| !moves_along(wall.entity)))
}

/// Moves by a step, or up to the first wall that stops the step.
#[inline]
pub fn move_until_hit(world: &mut World, mover: &mut BodyMover, step: DVec2) -> Option<Hit> {
    let hit = probe(world, mover, step);
    mover.moved += step * hit.map_or(1.0, |hit| hit.fraction);
    hit
}

/// Moves by a step, and slides along the walls that it hits.
pub fn slide(world: &mut World, mover: &mut BodyMover, step: DVec2) {
    let mut remaining = step;
    for _ in 0..8 {
        let Some(hit) = (remaining != DVec2::ZERO).then(|| move_until_hit(world, mover, remaining)).flatten()
        else {
            return;
        };
        remaining *= 1.0 - hit.fraction;
        if mover.carrier.is_some() && hit.entity.is_some_and(|other| riding::carry_if_behind(world, other)) {
            mover.nearby.invalidate();
            continue;
        }
        mover.hits.push(hit);
        remaining = remaining.reject_from_normalized(hit.normal);
        if remaining.dot(step) <= 0.0 {
            return;
        }
    }
}
