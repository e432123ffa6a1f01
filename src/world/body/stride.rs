//! One body's way through a tick: its box is taken from wall to wall, and the entity follows at the end.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Body, Physics, flying, riding, walking};
use crate::space::Bounds;
use crate::world::walls::{FLOOR, Hit, Nearby, Wall, first_hit};
use crate::world::{EntityId, World, body};

/// So many pushable bodies in a row are pushed as one.
const LONGEST_ROW: u32 = 64;

pub(super) struct Stride {
    pub id: EntityId,
    start: Bounds,
    /// How far the box has come, in the world.
    pub made: DVec2,
    /// The offset of its `pos` that it has set out to make, and that as a step in the world.
    pub aim: (DVec2, DVec2),
    pub gravity: f64,
    pub physics: Physics,
    pub near: Nearby,
    /// The walls that have stopped or pushed it.
    pub hits: SmallVec<[Hit; 4]>,
    /// While it is being carried, its ground.
    pub carrier: Option<EntityId>,
    /// Whether it has begun to walk uphill with a solid body on top.
    pub lifts_riders: bool,
    /// How many bodies are pushing it, one behind another.
    pushers: u32,
}

impl Stride {
    pub fn new(id: EntityId, start: Bounds, gravity: f64, physics: Physics, margin: f64) -> Stride {
        let (made, near, hits) = (DVec2::ZERO, Nearby::new(margin), SmallVec::new());
        Stride {
            id,
            start,
            made,
            aim: (made, made),
            gravity,
            physics,
            near,
            hits,
            carrier: None,
            lifts_riders: false,
            pushers: 0,
        }
    }

    #[inline]
    pub fn hitbox(&self) -> Bounds {
        self.start.shifted(self.made)
    }

    #[inline]
    pub fn down(&self) -> DVec2 {
        DVec2::Y * self.gravity.signum()
    }

    #[inline]
    pub fn is_floor(&self, normal: DVec2) -> bool {
        self.gravity != 0.0 && normal.dot(self.down()) <= -FLOOR
    }

    /// Whether it faces up, but too little to stand on.
    #[inline]
    pub fn is_steep(&self, normal: DVec2) -> bool {
        self.gravity != 0.0 && normal.dot(self.down()) < 0.0 && !self.is_floor(normal)
    }
}

/// What would stop a step. Nothing moves.
#[inline]
pub fn probe(world: &mut World, stride: &mut Stride, step: DVec2) -> Option<Hit> {
    let (id, here) = (stride.id, stride.hitbox());
    if stride.carrier.is_none() && !stride.lifts_riders {
        return stride.near.first_hit(world, id, &here, step);
    }
    let walls = stride.near.walls(world, id, here.union(here.shifted(step)));
    // Its ground has moved already, and its own riders will.
    let goes_along = |it: Option<EntityId>| {
        (it.is_some() && it == stride.carrier) || riding::rides_on(&world.entities, it, id)
    };
    first_hit(&here, step, walls.iter().filter(|wall: &&Wall| !goes_along(wall.entity)))
}

/// Goes by a step, or up to what stops it.
#[inline]
pub fn move_until_hit(world: &mut World, stride: &mut Stride, step: DVec2) -> Option<Hit> {
    let hit = probe(world, stride, step);
    stride.made += step * hit.map_or(1.0, |hit| hit.share);
    hit
}

/// Goes by a step, and slides along the walls that it meets.
pub fn slide(world: &mut World, stride: &mut Stride, step: DVec2) {
    let mut rest = step;
    for _ in 0..8 {
        let Some(hit) = (rest != DVec2::ZERO).then(|| move_until_hit(world, stride, rest)).flatten() else {
            return;
        };
        rest *= 1.0 - hit.share;
        if stride.carrier.is_some() && hit.entity.is_some_and(|other| riding::carry_if_behind(world, other)) {
            stride.near.forget();
            continue;
        }
        stride.hits.push(hit);
        rest = rest.reject_from_normalized(hit.normal);
        if rest.dot(step) <= 0.0 {
            return;
        }
    }
}

/// Pushes what it has met, if that can be pushed, by as much of `rest` as points into it. Returns whether it moved.
pub fn push_body(world: &mut World, pusher: &mut Stride, hit: &Hit, rest: DVec2) -> bool {
    let is_free = |id: &EntityId| world.entities[*id].moving.is_none() && pusher.pushers < LONGEST_ROW;
    let Some(id) = hit.entity.filter(is_free) else { return false };
    let Some(&Body { gravity, physics, ground, .. }) = world.entities[id].body.as_deref() else {
        return false;
    };
    let is_side = hit.normal.y.abs() < FLOOR || (gravity == 0.0 && pusher.gravity == 0.0);
    if !physics.pushable || !is_side || world.entities.ground(pusher.id) == Some(id) {
        return false;
    }
    let by = if gravity == 0.0 && pusher.gravity == 0.0 {
        rest.project_onto_normalized(hit.normal)
    } else {
        rest.with_y(0.0)
    };
    let mut stride = Stride {
        pushers: pusher.pushers + 1,
        ..Stride::new(id, world.entities.hitbox(id), gravity, physics, 1.0)
    };
    // While it is on its way, nothing that it pushes can push it.
    world.entities.body_mut(id).physics.pushable = false;
    let floor = match ground {
        Some(ground) => walking::walk(world, &mut stride, ground.normal, by.x),
        None => flying::move_and_slide(world, &mut stride, by),
    };
    world.entities.body_mut(id).physics.pushable = true;
    if stride.made.dot(by) <= 1e-12 {
        return false;
    }
    world.entities.step(id, world.entities.to_local(id, world.entities.world_pos(id) + stride.made));
    body::stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
    world.sweeps.has_displaced = true;
    pusher.near.forget();
    true
}
