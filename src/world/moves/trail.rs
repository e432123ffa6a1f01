//! Following the breadcrumbs that a leader leaves behind.

use std::collections::VecDeque;

use glam::DVec2;

use super::chase::distance_to_circle;
use super::{DynamicMove, MoveKind, Progress};
use crate::world::{EntityId, World};

/// At this many crumbs, every other crumb is dropped, so a leader that runs far ahead costs no more.
const MAX_CRUMBS: usize = 4096;

#[derive(Clone)]
pub struct Trail {
    leader: EntityId,
    within: f64,
    speed: Option<f64>,
    /// Positions in world space, oldest first.
    crumbs: VecDeque<DVec2>,
}

impl Trail {
    pub const KIND: &MoveKind = &MoveKind::named("trail");

    pub fn new(leader: EntityId, within: f64, speed: Option<f64>) -> Trail {
        Trail { leader, within, speed, crumbs: VecDeque::new() }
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
}

impl DynamicMove for Trail {
    fn copy_size(&self) -> usize {
        size_of::<Trail>() + self.crumbs.len() * size_of::<DVec2>()
    }

    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let leader = world.entities.world_pos(self.leader);
        self.drop_crumb(leader);
        let goal = world.entities.to_local(id, leader);
        let mut budget = world.entities.effective_speed(id, self.speed) * seconds;
        while budget > 0.0 {
            let pos = world.entities.place(id).pos;
            let next = self.crumbs.front().map_or(goal, |crumb| world.entities.to_local(id, *crumb));
            let distance = pos.distance(next);
            let direction = (next - pos).normalize_or_zero();
            let distance_left = distance_to_circle(pos, direction, goal, self.within);
            let step = budget.min(distance).min(distance_left);
            if step < distance || distance_left == 0.0 {
                world.entities.step_and_face(id, pos + direction * step);
                break;
            }
            world.entities.step_and_face(id, next);
            budget -= step;
            self.crumbs.pop_front()?;
        }
        None
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        std::iter::once(world.entities.world_pos(id)).chain(self.crumbs.iter().copied()).collect()
    }
}
