//! Bodies: entities that the host moves by their velocity, stops at walls and carries on their ground.

mod flying;
mod pushed;
mod riding;
mod stride;
mod walking;

use std::collections::BTreeSet;

use glam::DVec2;
use smallvec::SmallVec;

use super::walls::{FLOOR, Hit, Nearby};
use super::{EntityId, World};
use crate::motion::Frame;
use crate::space::Flight;
use stride::Stride;

/// Pixels that a standing body is drawn down to keep to its ground, beyond what its walking needs.
const CLING: f64 = 0.5;
/// Pixels round a body within which walls are gathered before its step is known.
const WIDEST_LOOK: f64 = 16.0;
/// So many bodies, one on another, are carried as one.
const TALLEST_STACK: usize = 32;

/// What `set_physics` sets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Physics {
    /// The share of its speed into a wall that it gets back.
    pub bounce: f64,
    /// Pixels a second that it loses each second.
    pub friction: f64,
    /// Pixels of a ledge that it walks onto, or of a corner that it slips round.
    pub step: f64,
    pub pushable: bool,
}

#[derive(Clone, Default)]
pub struct Body {
    pub velocity: DVec2,
    pub gravity: f64,
    pub physics: Physics,
    ground: Option<Ground>,
    /// How far it went by itself in the tick `stepped`.
    pub(super) step: DVec2,
    pub(super) stepped: u64,
    /// The last tick in which it has had its turn.
    turn: u64,
    /// The planned jump or drop that it is in, and the world's time at its start. A new `travel_to` carries it on.
    pub(super) flight: Option<Box<(Flight, f64)>>,
    /// The normals of the walls that it pressed on in its last step.
    pressing: SmallVec<[DVec2; 2]>,
    crushed: bool,
}

#[derive(Clone, Copy)]
struct Ground {
    /// None for the edge of the walk area.
    entity: Option<EntityId>,
    normal: DVec2,
    /// Where the ground was when the body last moved with it.
    frame: Frame,
}

impl Body {
    pub(super) fn is_standing(&self) -> bool {
        self.ground.is_some()
    }

    fn add_step(&mut self, step: DVec2, tick: u64) {
        (self.step, self.stepped) = (if self.stepped == tick { self.step + step } else { step }, tick);
    }

    #[cold]
    fn enrolled(bodies: &mut BTreeSet<EntityId>, id: Option<EntityId>) -> Box<Body> {
        bodies.extend(id);
        Box::default()
    }
}

impl World {
    /// An entity's body, which asking for makes.
    #[inline]
    pub fn body(&mut self, id: EntityId) -> &mut Body {
        let (entity, bodies) = (&mut self.entities[id], &mut self.rosters.bodies);
        entity.body.get_or_insert_with(|| Body::enrolled(bodies, entity.alive.then_some(id)))
    }

    /// Takes away the speed that a body has of its own accord. It may still fall.
    pub fn rest_body(&mut self, id: EntityId) {
        if let Some(body) = &mut self.entities[id].body {
            body.velocity = if body.gravity == 0.0 { DVec2::ZERO } else { body.velocity.with_x(0.0) };
        }
    }

    pub fn ground(&self, id: EntityId) -> Option<EntityId> {
        self.entities[id].body.as_ref()?.ground?.entity.filter(|ground| self.entities.is_alive(*ground))
    }

    /// Grounds the bodies that a scene has placed on a floor, before that floor first moves from under them.
    pub(super) fn find_footings(&mut self) {
        for id in self.rosters.bodies.clone() {
            let Body { velocity, gravity, .. } = *self.body(id);
            if gravity != 0.0 && velocity.y * gravity >= 0.0 {
                let floor = self.floor_within(id, DVec2::Y * gravity.signum() * 1e-3, &mut Nearby::new(0.0));
                self.stand_on(id, floor);
            }
        }
    }

    /// Solid bodies go first, so that the others find every wall where it ends the tick.
    pub fn move_bodies(&mut self) {
        if self.rosters.bodies.is_empty() {
            return;
        }
        let bodies = std::mem::take(&mut self.rosters.bodies);
        for are_walls in [true, false] {
            self.find_fast_walls(&bodies);
            for id in &bodies {
                if self.entities[*id].is_wall() == are_walls {
                    self.take_turn(*id, 0);
                }
            }
        }
        // What has been pushed or lifted is somewhere else than its riders and neighbours found it.
        if std::mem::take(&mut self.sweeps.has_displaced) {
            for id in &bodies {
                if self.heeds_walls(*id) {
                    self.settle_body(*id);
                }
            }
        }
        self.rosters.bodies = bodies;
    }

    /// Whether walls push it: it has no move, or one that stops at them.
    fn heeds_walls(&self, id: EntityId) -> bool {
        self.move_of(id)
            .is_none_or(|(_, name)| matches!(name, "push" | "wander" | "chase" | "flee" | "travel_to"))
    }

    /// A body has its turn after the one that it stands on, whichever was spawned first.
    fn take_turn(&mut self, id: EntityId, height: usize) {
        let tick = self.tick;
        if std::mem::replace(&mut self.body(id).turn, tick) == tick
            || ((self.paused || self.step() == 0.0) && !self.entities.is_hud(id))
        {
            return;
        }
        if let Some(under) =
            self.ground(id).filter(|it| self.entities[*it].body.is_some() && height < TALLEST_STACK)
        {
            self.take_turn(under, height + 1);
        }
        self.carry(id, true);
        if self.stroll(id).is_none() {
            self.take_stride(id);
        }
    }

    #[inline(never)]
    fn take_stride(&mut self, id: EntityId) {
        let (stride, tick) = (&mut self.begin_stride(id), self.tick);
        if self.heeds_walls(id) {
            self.give_way_to_fast_walls(stride);
            self.push_out(stride);
        }
        if self.entities[id].moving.is_none() {
            return self.finish_stride(stride, self.time_for(id));
        }
        let body = self.body(id);
        if body.stepped != tick {
            body.step = DVec2::ZERO;
        }
        self.shift(id, stride.made);
        self.check_footing(id, &mut stride.near);
    }

    /// Finds what a body that was standing stands on, now that something else has moved it.
    pub(super) fn check_footing(&mut self, id: EntityId, near: &mut Nearby) {
        let body = self.body(id);
        let reach = body.ground.map(|_| DVec2::Y * body.gravity.signum() * CLING);
        let floor = reach.and_then(|reach| self.floor_within(id, reach, near));
        self.stand_on(id, floor);
    }

    /// Brings a body up to date with its ground, and out of any wall, without any time passing.
    pub(super) fn settle_body(&mut self, id: EntityId) {
        self.carry(id, true);
        let stride = &mut self.begin_stride(id);
        self.push_out(stride);
        self.shift(id, stride.made);
    }

    /// Moves a body for a move that drives it, by its own rules but for bounce and friction.
    pub(super) fn drive_body(&mut self, id: EntityId, vx: f64, seconds: f64) {
        self.body(id).velocity.x = vx;
        let stride = &mut self.begin_stride(id);
        (stride.physics.bounce, stride.physics.friction) = (0.0, 0.0);
        self.finish_stride(stride, seconds);
        self.body(id).velocity.x = 0.0;
    }

    #[inline(always)]
    fn begin_stride(&mut self, id: EntityId) -> Stride {
        let Body { velocity, gravity, physics, .. } = *self.body(id);
        let margin = 2.0 * CLING + 2.0 * velocity.abs().max_element() * self.step_for(id);
        Stride::new(id, self.hitbox(id), gravity, physics, margin.min(WIDEST_LOOK))
    }

    /// Moves a body by its own velocity, from wherever its stride has been pushed to.
    fn finish_stride(&mut self, stride: &mut Stride, seconds: f64) {
        let (id, tick) = (stride.id, self.tick);
        let Body { velocity, gravity, ground, .. } = *self.body(id);
        self.entities.face(id, if gravity == 0.0 { velocity } else { velocity.with_y(0.0) });
        let floor = match ground.filter(|_| gravity != 0.0 && velocity.y * gravity >= 0.0) {
            Some(ground) => self.run(stride, ground.normal, seconds),
            None => self.fly(stride, seconds),
        };
        stride.hits.extend(floor);
        self.lose_speed(stride, floor.is_some());

        let pos = self.entities.place(id).pos;
        match stride.aim {
            // A point of the world can be at several places of a rail, so it is not worked back from there.
            (offset, step) if step == stride.made && offset != DVec2::ZERO => {
                self.entities.jump(id, pos + offset)
            }
            _ => self.shift(id, stride.made),
        }
        let step = self.entities.place(id).pos - pos;
        self.body(id).add_step(step, tick);
        self.stand_on(id, floor);
        self.press(id, &stride.hits);
    }

    /// Takes away the part of its velocity that points into the walls that it has met.
    fn lose_speed(&mut self, stride: &Stride, has_floor: bool) {
        for hit in &stride.hits {
            let normal = self.direction_for(stride.id, hit.normal);
            let velocity = &mut self.body(stride.id).velocity;
            if stride.is_floor(hit.normal) {
                velocity.y = if has_floor { 0.0 } else { velocity.y };
            } else if stride.is_steep(hit.normal) || (has_floor && normal.x != 0.0) {
                velocity.x = if velocity.x * normal.x < 0.0 { 0.0 } else { velocity.x };
            } else if velocity.dot(normal) < 0.0 {
                *velocity = velocity.reject_from_normalized(normal);
            }
        }
    }

    /// Sets out to make an offset of its `pos`, scaled by its depth. Returns that as a step in the world.
    #[inline]
    fn aim(&self, stride: &mut Stride, offset: DVec2) -> DVec2 {
        let (id, offset) = (stride.id, offset * self.depth_factor(stride.id));
        let step = match self.is_plain(id) {
            true => offset,
            false => self.to_world(id, self.entities.place(id).pos + offset) - self.world_pos(id),
        };
        stride.aim = (offset, step);
        step
    }

    /// Moves a body by an offset in the world.
    #[inline]
    fn shift(&mut self, id: EntityId, by: DVec2) {
        if by != DVec2::ZERO {
            self.entities.jump(id, self.to_local(id, self.world_pos(id) + by));
        }
    }

    fn is_floor(&self, id: EntityId, hit: &Hit) -> bool {
        let gravity = self.entities[id].body.as_ref().map_or(0.0, |body| body.gravity);
        gravity != 0.0 && hit.normal.y * gravity.signum() <= -FLOOR
    }

    fn floor_within(&mut self, id: EntityId, reach: DVec2, near: &mut Nearby) -> Option<Hit> {
        let hitbox = self.hitbox(id);
        near.first_hit(self, id, &hitbox, reach).filter(|hit| self.is_floor(id, hit))
    }

    #[inline]
    fn stand_on(&mut self, id: EntityId, floor: Option<Hit>) {
        if floor.and_then(|hit| hit.entity).is_some_and(|ground| !self.is_still_layer(ground)) {
            self.sweeps.still_grounds = None;
        }
        let frame = |entity: Option<EntityId>| entity.map_or(Frame::WORLD, |entity| self.frame(entity));
        self.body(id).ground =
            floor.map(|hit| Ground { entity: hit.entity, normal: hit.normal, frame: frame(hit.entity) });
    }

    /// Tells of each wall that the body has begun to press on.
    fn press(&mut self, id: EntityId, hits: &[Hit]) {
        if hits.iter().map(|hit| &hit.normal).eq(&self.body(id).pressing) {
            return;
        }
        let before = std::mem::take(&mut self.body(id).pressing);
        let mut now = SmallVec::<[DVec2; 2]>::new();
        for hit in hits {
            let same = |normal: &DVec2| normal.dot(hit.normal) > 0.95;
            if !now.iter().any(same) {
                now.push(hit.normal);
                if !before.iter().any(same) {
                    self.report_wall(id, hit);
                }
            }
        }
        self.body(id).pressing = now;
    }
}
