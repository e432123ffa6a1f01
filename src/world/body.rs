//! Bodies: entities that the host moves by their velocity, stops at walls and carries on their ground.

use std::collections::BTreeSet;

use glam::DVec2;
use smallvec::SmallVec;

use super::walls::{FLOOR, Hit, Nearby, Wall, first_hit};
use super::{EntityId, Happening, World};
use crate::motion::Frame;
use crate::space::{Bounds, Convex, SKIN, exits};

/// Pixels that a standing body is drawn down to keep to its ground, beyond what its walking needs.
const CLING: f64 = 0.5;
/// Pixels round a body within which walls are gathered before its step is known.
const WIDEST_LOOK: f64 = 16.0;
/// So many bodies, one on another, are carried as one.
const TALLEST_STACK: usize = 32;

#[derive(Clone, Default)]
pub struct Body {
    pub velocity: DVec2,
    pub gravity: f64,
    ground: Option<Ground>,
    /// How far it went by itself in the tick `stepped`.
    pub(super) step: DVec2,
    pub(super) stepped: u64,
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

    /// Moves each standing body as its ground has moved. That `counts` as speed unless the clock was set.
    pub fn carry_riders(&mut self, counts: bool) {
        let bodies = std::mem::take(&mut self.rosters.bodies);
        bodies.iter().for_each(|id| self.carry(*id, counts));
        self.rosters.bodies = bodies;
    }

    /// Its ground, then that one's ground, and so on down. Bodies of opposite gravity can stand on each other.
    fn grounds(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(self.ground(id), |under| self.ground(*under)).take(TALLEST_STACK)
    }

    fn carry(&mut self, id: EntityId, counts: bool) {
        let Some(under) = self.ground(id) else { return };
        if self.ground(under).is_some() {
            let below: SmallVec<[EntityId; 4]> = self.grounds(id).collect();
            below.into_iter().rev().for_each(|rider| self.move_with_ground(rider, counts));
        }
        self.move_with_ground(id, counts);
    }

    fn move_with_ground(&mut self, id: EntityId, counts: bool) {
        let Some(under) = self.ground(id) else { return };
        let now = self.frame(under);
        let Some(ground) = self.body(id).ground.as_mut().filter(|ground| ground.frame != now) else { return };
        let before = std::mem::replace(&mut ground.frame, now);
        ground.normal = crate::motion::heading(now.angle - before.angle).rotate(ground.normal);
        if self.entities.lineage(id).any(|above| above.id == under) {
            return;
        }
        let hitbox = self.hitbox(id);
        let feet =
            hitbox.centre().with_y(if self.body(id).gravity < 0.0 { hitbox.min.y } else { hitbox.max.y });
        let shift = now.point_out(before.point_in(feet)) - feet;
        let travel = if counts { self.velocity_at(under, feet + shift) * self.dt } else { DVec2::ZERO };
        // A ground that jumps takes its rider along, past any wall between.
        let jumped = !counts || (shift - travel).length() > travel.length() + 1.0;
        let (from, pos) = (self.world_pos(id), self.entities.place(id).pos);
        let carrier = self.grounds(id).last();
        let made = if jumped {
            shift
        } else {
            self.slide(id, hitbox, shift, carrier, &mut Nearby::new(0.0), |_| true)
        };
        let to = self.to_local(id, from + made);
        self.entities.jump(id, if jumped { to - travel } else { pos });
        self.entities.step(id, to);
    }

    /// How far `hitbox` gets by `step`, sliding along each wall for which `goes_on` says so.
    /// A `carrier` is not in the way, nor is anything else that rides on it.
    fn slide(
        &mut self,
        id: EntityId,
        hitbox: Bounds,
        step: DVec2,
        carrier: Option<EntityId>,
        near: &mut Nearby,
        mut goes_on: impl FnMut(&Hit) -> bool,
    ) -> DVec2 {
        let (mut made, mut rest) = (DVec2::ZERO, step);
        for _ in 0..4 {
            if rest == DVec2::ZERO {
                break;
            }
            let here = hitbox.shifted(made);
            let walls = near.walls(self, id, here.with(here.shifted(rest)));
            let goes_along = |wall: &&Wall| {
                wall.entity.zip(carrier).is_some_and(|(it, carrier)| {
                    it == carrier || self.grounds(it).any(|under| under == carrier)
                })
            };
            let Some(hit) = first_hit(&here, rest, walls.iter().filter(|wall| !goes_along(wall))) else {
                return made + rest;
            };
            made += rest * hit.share;
            rest = (rest * (1.0 - hit.share)).reject_from_normalized(hit.normal);
            if !goes_on(&hit) || rest.dot(step) <= 0.0 {
                break;
            }
        }
        made
    }

    pub fn move_bodies(&mut self) {
        let bodies = std::mem::take(&mut self.rosters.bodies);
        for id in &bodies {
            if !self.paused || self.entities.is_hud(*id) {
                self.carry(*id, true);
                self.move_body(*id);
            }
        }
        self.rosters.bodies = bodies;
    }

    fn move_body(&mut self, id: EntityId) {
        let (pos, tick) = (self.entities.place(id).pos, self.tick);
        let stride = self.body(id).velocity.abs().max_element() * self.dt;
        let near = &mut Nearby::new((2.0 * CLING + 2.0 * stride).min(WIDEST_LOOK));
        if self.entities[id].moving.is_some() {
            let down = self.body(id).gravity;
            let floor = self
                .body(id)
                .ground
                .and_then(|_| self.floor_within(id, DVec2::Y * down.signum() * CLING, near));
            self.stand_on(id, floor);
            self.body(id).step = DVec2::ZERO;
        } else {
            let mut hits = SmallVec::<[Hit; 4]>::new();
            self.push_out(id, near, &mut hits);
            let floor = self.travel(id, self.time_for(id), near, &mut hits);
            self.stand_on(id, floor);
            self.press(id, &hits);
            let step = self.entities.place(id).pos - pos;
            (self.body(id).step, self.body(id).stepped) = (step, tick);
        }
    }

    /// Moves a body by an offset in the world.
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
        first_hit(&hitbox, reach, near.walls(self, id, hitbox.with(hitbox.shifted(reach))))
            .filter(|hit| self.is_floor(id, hit))
    }

    fn stand_on(&mut self, id: EntityId, floor: Option<Hit>) {
        let frame = |entity: Option<EntityId>| entity.map_or(Frame::WORLD, |entity| self.frame(entity));
        self.body(id).ground =
            floor.map(|hit| Ground { entity: hit.entity, normal: hit.normal, frame: frame(hit.entity) });
    }

    /// Moves a body by its own velocity, and returns the floor that it then stands on.
    fn travel(
        &mut self,
        id: EntityId,
        seconds: f64,
        near: &mut Nearby,
        hits: &mut SmallVec<[Hit; 4]>,
    ) -> Option<Hit> {
        let pace = self.depth_factor(id) * seconds;
        let Body { velocity, gravity, ground, .. } = *self.body(id);
        let standing = ground.filter(|_| gravity != 0.0 && velocity.y * gravity >= 0.0);
        let fall = if standing.is_some() { -velocity.y } else { gravity * seconds / 2.0 };
        let offset = (velocity + DVec2::Y * fall) * pace;
        self.entities.face(id, if gravity == 0.0 { velocity } else { velocity.with_y(0.0) });

        let (pos, first) = (self.entities.place(id).pos, hits.len());
        let step =
            if self.is_plain(id) { offset } else { self.to_world(id, pos + offset) - self.world_pos(id) };
        let made = self.slide(id, self.hitbox(id), step, None, near, |hit| {
            hits.push(*hit);
            // Landing on a slope does not slide down it.
            gravity == 0.0 || step.x != 0.0 || hit.normal.y * gravity.signum() > -FLOOR
        });
        if hits.len() == first {
            self.entities.jump(id, pos + offset);
        } else {
            self.shift(id, made);
        }

        self.body(id).velocity.y += gravity * seconds;
        let landed = hits.iter().rev().find(|hit| self.is_floor(id, hit)).map(|hit| hit.normal);
        let falling = self.body(id).velocity.y * gravity >= 0.0;
        let below = standing.map(|ground| ground.normal).or(landed.filter(|_| falling));
        let reach = below
            .map(|normal| -normal * (CLING + if standing.is_some() { 1.75 * step.length() } else { 0.0 }));
        let floor = reach.and_then(|reach| {
            self.floor_within(id, reach, near).inspect(|hit| self.shift(id, reach * hit.share))
        });
        hits.extend(floor);
        for hit in hits.iter() {
            let (normal, is_floor) = (self.direction_for(id, hit.normal), self.is_floor(id, hit));
            let velocity = &mut self.body(id).velocity;
            match is_floor {
                true if floor.is_some() => velocity.y = 0.0,
                false if velocity.dot(normal) < 0.0 => *velocity = velocity.reject_from_normalized(normal),
                _ => {}
            }
        }
        floor
    }

    /// Moves a body out of the walls that have come into it.
    fn push_out(&mut self, id: EntityId, near: &mut Nearby, hits: &mut SmallVec<[Hit; 4]>) {
        let mut pushed_by: SmallVec<[DVec2; 4]> = SmallVec::new();
        for _ in 0..4 {
            let hitbox = self.hitbox(id);
            let (own, walls) = (Convex::from(hitbox), near.walls(self, id, hitbox));
            let inside: Vec<&Wall> = walls.iter().filter(|wall| wall.shape.overlaps(&own)).collect();
            let Some((hit, distance)) = self.way_out(id, &hitbox, &inside) else {
                self.body(id).crushed = false;
                return;
            };
            if pushed_by.iter().any(|earlier| earlier.dot(hit.normal) < -FLOOR) {
                break;
            }
            pushed_by.push(hit.normal);
            hits.push(hit);
            let mut squeezed = false;
            let made = self.slide(id, hitbox, hit.normal * distance, None, near, |other| {
                squeezed |= other.normal.dot(hit.normal) < -0.9;
                true
            });
            self.shift(id, made);
            if squeezed && made.dot(hit.normal) < distance - 1e-3 {
                break;
            }
        }
        if !std::mem::replace(&mut self.body(id).crushed, true) {
            self.happenings.push((id, Happening::Crushed));
        }
    }

    /// The direction and distance that clear the oldest of these walls' entities. A wall pushes the way that it goes.
    fn way_out(&self, id: EntityId, hitbox: &Bounds, walls: &[&Wall]) -> Option<(Hit, f64)> {
        let advance = |wall: &Wall| {
            wall.entity.map_or(DVec2::ZERO, |it| self.velocity_at(it, hitbox.centre()) * self.dt)
        };
        let body = self.entities[id].body.as_deref()?;
        // A one-way platform lifts only what was above it before it moved, or stands on it.
        let lifts = |wall: &Wall| {
            let stood = body.ground.is_some_and(|ground| ground.entity == wall.entity);
            let rise = |axis: DVec2| {
                advance(wall).dot(axis).max(0.0) + if stood { 4.0 * CLING } else { 10.0 * SKIN }
            };
            exits(hitbox, &wall.shape).any(|(axis, depth)| axis.y <= -FLOOR && depth <= rise(axis))
        };
        let mut pushing = walls.iter().copied().filter(|wall| !wall.one_way || lifts(wall)).peekable();
        let entity = pushing.peek()?.entity;
        let group: SmallVec<[&Wall; 8]> = pushing.filter(|wall| wall.entity == entity).collect();
        let (centre, half, came) = (hitbox.centre(), hitbox.size() / 2.0, advance(group[0]));
        let axes =
            group.iter().flat_map(|wall| exits(hitbox, &wall.shape).filter(|(axis, _)| wall.faces(*axis)));
        let ways = axes.map(|(axis, _)| {
            let clear = |wall: &&Wall| wall.shape.reach(axis) - centre.dot(axis) + half.dot(axis.abs());
            (axis, group.iter().map(clear).fold(0.0, f64::max))
        });
        let cost = |(axis, distance): &(DVec2, f64)| distance - axis.dot(came).clamp(0.0, *distance) * 0.999;
        let (normal, distance) = ways.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        // In a corner between two tiles, each is left by its own face.
        let own = exits(hitbox, &group[0].shape)
            .filter(|(axis, _)| group[0].faces(*axis))
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let cornered = distance > 2.0 * came.length() + 4.0 * CLING && own.1 <= came.length() + 4.0 * CLING;
        let (normal, distance) = if cornered { own } else { (normal, distance) };
        Some((Hit { share: 0.0, normal, entity }, distance))
    }

    /// Tells of each wall that the body has begun to press on.
    fn press(&mut self, id: EntityId, hits: &[Hit]) {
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
