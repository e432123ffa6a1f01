//! Following the breadcrumbs that a leader leaves behind.

use std::collections::VecDeque;

use glam::DVec2;

use super::chase::distance_to_circle;
use super::{DynamicMove, MoveKind, Progress};
use crate::world::body::riding::{self, CarryMeter};
use crate::world::{EntityId, World, body};

/// At this many crumbs, every other crumb is dropped, so a leader that runs far ahead costs no more.
const MAX_CRUMBS: usize = 4096;

#[derive(Clone)]
pub struct Trail {
    leader: EntityId,
    within: f64,
    speed: Option<f64>,
    /// Positions in world space, oldest first.
    crumbs: VecDeque<DVec2>,
    /// For a body that has dropped from the trail to a floor, how far that floor is from the leader. The body
    /// stays there until the leader is further away than that.
    resting_distance: Option<f64>,
    carried: CarryMeter,
}

impl Trail {
    pub const KIND: &MoveKind = &MoveKind::named("trail");

    pub fn new(leader: EntityId, within: f64, speed: Option<f64>) -> Trail {
        Trail {
            leader,
            within,
            speed,
            crumbs: VecDeque::new(),
            resting_distance: None,
            carried: CarryMeter::default(),
        }
    }

    fn drop_crumb(&mut self, at: DVec2) {
        let mut newest = self.crumbs.iter().rev().copied();
        match (newest.next(), newest.next()) {
            (Some(last), _) if last == at => return,
            // A crumb on the straight line between its neighbours is redundant.
            (Some(last), Some(before))
                if before.distance(last) + last.distance(at) - before.distance(at) < 1e-9 =>
            {
                self.crumbs.pop_back();
            }
            _ => {}
        }
        if self.crumbs.len() == MAX_CRUMBS {
            self.crumbs = self.crumbs.iter().copied().step_by(2).collect();
        }
        self.crumbs.push_back(at);
    }

    /// Moves the crumbs along with a ground that carries both the follower and its leader.
    fn ride_with_leader(&mut self, world: &mut World, id: EntityId) {
        let shift = self.carried.take_shift(&world.entities, id);
        if shift != DVec2::ZERO && riding::shares_ground(&world.entities, id, self.leader) {
            riding::carry(world, self.leader, true);
            self.crumbs.iter_mut().for_each(|crumb| *crumb += shift);
        }
    }

    /// Goes from crumb to crumb, until the leader is `within` pixels away.
    fn follow_crumbs(&mut self, world: &mut World, id: EntityId, seconds: f64, within: f64) {
        let goal = world.entities.to_local(id, world.entities.world_pos(self.leader));
        let mut budget = world.entities.effective_speed(id, self.speed) * seconds;
        while budget > 0.0 {
            let pos = world.entities.place(id).pos;
            let next = self.crumbs.front().map_or(goal, |crumb| world.entities.to_local(id, *crumb));
            let distance = pos.distance(next);
            let direction = (next - pos).normalize_or_zero();
            let distance_left = distance_to_circle(pos, direction, goal, within);
            let step = budget.min(distance).min(distance_left);
            if step < distance || distance_left == 0.0 {
                return world.entities.step_and_face(id, pos + direction * step);
            }
            world.entities.step_and_face(id, next);
            budget -= step;
            if self.crumbs.pop_front().is_none() {
                return;
            }
        }
    }

    /// Brings a body that has caught up with its leader down to a floor. Over a gap, the body first goes on
    /// toward a leader that is standing.
    fn come_to_rest(&mut self, world: &mut World, id: EntityId, seconds: f64) {
        if self.resting_distance.is_none() {
            let here = world.entities.world_pos(id);
            let leader = world.entities.world_pos(self.leader);
            let sizes = world.entities.hitbox(id).size().y + world.entities.hit_bounds(self.leader).size().y;
            let is_at_leader = here.distance(leader) < 1e-6;
            let drop = body::drop_to_floor(world, id, 2.0 * self.within + sizes);
            let distance = drop.map(|drop| (here + drop).distance(leader));
            self.resting_distance =
                distance.filter(|distance| *distance <= self.within + 1e-3 || is_at_leader);
        }
        if self.resting_distance.is_some() {
            body::resolve_overlaps(world, id);
            body::drive_body(world, id, 0.0, seconds);
        } else if world.entities[self.leader].body.as_ref().is_some_and(|body| body.is_standing()) {
            self.follow_crumbs(world, id, seconds, 0.0);
        }
    }
}

impl DynamicMove for Trail {
    fn copy_size(&self) -> usize {
        size_of::<Trail>() + self.crumbs.len() * size_of::<DVec2>()
    }

    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        self.ride_with_leader(world, id);
        self.drop_crumb(world.entities.world_pos(self.leader));
        let before = world.entities.place(id).pos;
        let within = self.resting_distance.map_or(self.within, |distance| self.within.max(distance) + 1e-3);
        self.follow_crumbs(world, id, seconds, within);
        let has_moved = world.entities.place(id).pos.distance(before) > 1e-9;
        match world.entities[id].body.as_mut().filter(|body| body.gravity != 0.0 && seconds > 0.0) {
            Some(body) if has_moved => {
                body.velocity.y = 0.0;
                self.resting_distance = None;
            }
            Some(body) if !body.is_standing() => self.come_to_rest(world, id, seconds),
            _ => {}
        }
        None
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        std::iter::once(world.entities.world_pos(id)).chain(self.crumbs.iter().copied()).collect()
    }
}
