//! One tick of crowd steering.
//!
//! Members move one at a time, and never move into another member or a wall, so they never overlap. A member
//! avoids the others while that makes progress, and pushes when it does not. The member that is nearest to
//! its goal moves first.

use std::cmp::Ordering;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::agent::{Agent, Avoidance};
use super::nearby::Nearby;
use super::pushing::{IMPATIENCE_TO_PUSH, YieldRequest};
use super::{MAX_BLOCKED_SECONDS, Member, WalkProgress, passage};
use crate::motion::heading;
use crate::space::{HalfPlane, VelocityObstacle, nearest_velocity};
use crate::world::{Entities, EntityId, Moves, Time, World};

/// ORCA's time horizon: how many seconds ahead a member avoids collisions.
const TIME_HORIZON: f64 = 0.6;
/// How many of its nearest neighbours a member avoids.
const MAX_AVOIDED_NEIGHBOURS: usize = 8;
const MAX_IMPATIENCE: f64 = 1.25;
/// The minimum seconds between two turns of a sprite.
const TURN_INTERVAL: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub index: usize,
    pub avoidance: Avoidance,
    pub gap: f64,
}

pub struct CrowdTick<'a> {
    pub world: &'a mut World,
    pub agents: Vec<Agent>,
    pub members: Vec<Member>,
    nearby: Nearby,
    pub has_moved: Vec<bool>,
    /// How many members stand at each goal.
    standing_at_goal: FxHashMap<[u64; 2], f64>,
    limits: Vec<HalfPlane>,
}

impl Member {
    /// Returns the point that the member heads for in this tick.
    fn next_pos(&self) -> DVec2 {
        match self.intent.filter(|_| self.is_walking) {
            Some(intent) => intent.next,
            None => self.way_home.last().copied().unwrap_or(self.home),
        }
    }

    fn wants_to_move(&self) -> bool {
        self.is_walking || self.pos != self.home
    }

    /// Members with a lower value move first. A member that is stuck lets the others go first every other
    /// second.
    fn priority(&self, now: f64) -> (u8, u64) {
        let WalkProgress { impatience, .. } = self.progress;
        let is_stuck = impatience > IMPATIENCE_TO_PUSH
            && (self.passage.is_none() || self.progress.stalled_seconds(now) % 2.0 > 1.0);
        (
            if self.is_walking { is_stuck.into() } else { 2 },
            self.intent.map_or(0, |intent| intent.remaining.to_bits()),
        )
    }
}

impl CrowdTick<'_> {
    /// Adds the neighbours to `found`, nearest first.
    fn find_neighbours(&self, index: usize, found: &mut SmallVec<[Neighbour; 32]>) {
        let own = &self.agents[index];
        for other in self.nearby.of(index) {
            if let Some(avoidance) = own.avoidance_of(&self.agents[other], self.world) {
                found.push(Neighbour {
                    index: other,
                    avoidance,
                    gap: own.gap_width(&self.agents[other], avoidance),
                });
            }
        }
        found.sort_unstable_by(|a, b| {
            (a.gap, a.index).partial_cmp(&(b.gap, b.index)).unwrap_or(Ordering::Equal)
        });
    }

    /// Resets `limits` to the limits that the member must never break.
    fn set_hard_limits(&mut self, index: usize, neighbours: &[Neighbour]) {
        let own = &self.agents[index];
        let dt = self.world.time.step();
        self.limits.clear();
        passage::add_wall_limits(self.world, own, &mut self.limits);
        // A neighbour may have been pushed nearer since its gap was measured.
        for neighbour in
            neighbours.iter().filter(|it| it.gap <= (own.speed + self.agents[it.index].speed) * dt)
        {
            let gaps = own.gaps(&self.agents[neighbour.index], neighbour.avoidance);
            let limits =
                gaps.into_iter().map(|(gap, normal)| HalfPlane { normal, min_dot: -gap.max(0.0) / dt });
            self.limits.extend(limits);
        }
    }

    /// Returns the velocity nearest to `preferred` that avoids the neighbours within the time horizon.
    fn avoid(&mut self, index: usize, neighbours: &[Neighbour], preferred: DVec2) -> DVec2 {
        let own = &self.agents[index];
        let member = &self.members[index];
        let seconds_left =
            member.intent.filter(|_| member.is_walking).map_or(0.0, |intent| intent.remaining / own.speed);
        let seconds = TIME_HORIZON.min(seconds_left + self.world.time.step());
        for Neighbour { index: other, gap, .. } in neighbours.iter().take(MAX_AVOIDED_NEIGHBOURS) {
            let offset = self.agents[*other].pos - own.pos;
            let theirs = &self.members[*other];
            let radius = (offset.length() - gap + 0.1 * own.size).min(0.999 * offset.length());
            let responsibility = if theirs.is_walking { 0.5 } else { 1.0 };
            let obstacle = VelocityObstacle { offset, radius, velocity: theirs.velocity, responsibility };
            self.limits.extend((radius > 0.0).then(|| obstacle.half_plane(member.velocity, seconds)));
        }
        let velocity = nearest_velocity(preferred, own.speed, &self.limits);
        let shortfall = 1.0 - velocity.dot(preferred) / preferred.length_squared().max(1e-9);
        if shortfall < 0.2 || seconds_left < TIME_HORIZON / 4.0 {
            return velocity;
        }
        // Every member veers to the right when it is slowed, so that a ring rotates and lanes form in a
        // doorway.
        let side = if preferred.perp_dot(velocity) < -0.2 * preferred.length_squared() { -1.0 } else { 1.0 };
        nearest_velocity(heading(side * shortfall.min(1.0)).rotate(preferred), own.speed, &self.limits)
    }

    pub(super) fn step(&mut self, index: usize, request: Option<YieldRequest>) {
        let own = self.agents[index];
        let dt = self.world.time.step();
        let mut neighbours = SmallVec::new();
        self.find_neighbours(index, &mut neighbours);
        let member = &self.members[index];
        if neighbours.is_empty() && member.is_walking && !member.is_off_route {
            self.members[index].progress.impatience = 0.0;
            return;
        }
        self.has_moved[index] = true;
        let next_pos = member.next_pos();
        let is_pushed = request.is_some();
        let preferred = ((next_pos - own.pos) / dt).clamp_length_max(own.speed);
        let desired =
            request.as_ref().map_or(preferred, |request| request.velocity_for(member, &own, preferred));
        let request = request.or_else(|| YieldRequest::started_by(member, &own, self.world.time.now()));
        let has_pushed = request
            .as_ref()
            .is_some_and(|request| self.push_neighbours(index, &neighbours, desired, request));
        self.set_hard_limits(index, &neighbours);
        let hard_count = self.limits.len();
        let velocity = match &request {
            None => self.avoid(index, &neighbours, desired),
            Some(request) if is_pushed => {
                self.limits.extend(request.home_distance_limit(&self.members[index], &own, dt));
                self.yield_velocity(own.speed, desired, request.away)
            }
            Some(_) => self.push_velocity(own.speed, desired),
        };
        let is_safe =
            self.limits[..hard_count].iter().all(|limit| velocity.dot(limit.normal) >= limit.min_dot - 1e-6);
        let to = if is_safe { own.pos + velocity * dt } else { own.pos };
        self.move_to(index, if to.distance(next_pos) < 1e-9 { next_pos } else { to });
        self.update_progress(index, &neighbours, preferred, has_pushed);
        if !self.members[index].is_walking {
            self.update_way_home(index, own.pos);
            self.members[index].update_home(request.as_ref().filter(|_| is_pushed), self.world.time.now());
        }
    }

    /// Returns the velocity nearest to `preferred` within the hard limits. If that is too slow, a velocity to
    /// one side is used instead.
    fn push_velocity(&self, speed: f64, preferred: DVec2) -> DVec2 {
        let candidates = [0.0, 0.8, -0.8]
            .into_iter()
            .map(|angle| nearest_velocity(heading(angle).rotate(preferred), speed, &self.limits));
        let mut moving = candidates.filter(|velocity| {
            velocity.length() > 0.25 * preferred.length() && velocity.dot(preferred) > -1e-9
        });
        moving.next().unwrap_or_else(|| nearest_velocity(preferred, speed, &self.limits))
    }

    /// Returns the velocity nearest to `preferred` within the hard limits. If that is too slow, the velocity
    /// that best leads `away` is used instead.
    fn yield_velocity(&self, speed: f64, preferred: DVec2, away: DVec2) -> DVec2 {
        let first = nearest_velocity(preferred, speed, &self.limits);
        if first.length() > 0.3 * preferred.length() {
            return first;
        }
        let others =
            [0.0, 0.8, -0.8, 1.5, -1.5].map(|angle| heading(angle).rotate(away) * preferred.length());
        let score = |velocity: &DVec2| velocity.dot(away) + 0.2 * velocity.length();
        let candidates = others.into_iter().map(|preferred| nearest_velocity(preferred, speed, &self.limits));
        candidates.fold(first, |best, next| if score(&next) > score(&best) { next } else { best })
    }

    fn move_to(&mut self, index: usize, to: DVec2) {
        let world = &mut *self.world;
        let agent = &mut self.agents[index];
        let member = &mut self.members[index];
        let id = agent.id;
        let to_next = member.next_pos() - agent.pos;
        let now = world.time.now();
        member.velocity = (to - agent.pos) / world.time.step();
        member.smoothed_velocity =
            member.smoothed_velocity.lerp(member.velocity, (world.time.step() / 0.15).min(1.0));
        if to != agent.pos {
            world.entities.step(id, world.entities.to_local(id, to));
        }
        agent.pos = world.entities.world_pos(id);
        if member.home == to && !member.is_walking {
            member.home = agent.pos;
        }
        member.pos = agent.pos;
        member.updated_tick = world.time.tick;
        member.was_steered = true;
        member.is_off_route = member.is_walking;
        if member.is_walking {
            let direction =
                to_next.normalize_or_zero() + 0.5 * member.smoothed_velocity / agent.speed.max(1e-9);
            let facing = world.entities.local_direction(id, direction);
            let side = |direction: DVec2| {
                (
                    direction.x < 0.0,
                    direction.x.abs() < direction.y.abs(),
                    direction.y < 0.0 && direction.x.abs() < direction.y.abs(),
                )
            };
            let is_turn = side(facing) != side(world.entities.place(id).facing);
            if !is_turn || now >= member.next_turn_time {
                world.entities.face(id, facing);
                member.next_turn_time = if is_turn { now + TURN_INTERVAL } else { member.next_turn_time };
            }
        }
    }

    /// Updates the member's `WalkProgress` after it has moved.
    fn update_progress(
        &mut self,
        index: usize,
        neighbours: &[Neighbour],
        preferred: DVec2,
        has_pushed: bool,
    ) {
        let own = self.agents[index];
        let now = self.world.time.now();
        let dt = self.world.time.step();
        let touching = || neighbours.iter().take_while(|it| it.gap < 0.3 * own.size + own.speed * dt);
        let is_shut_out = own.avoids
            && touching().any(|it| self.agents[it.index].avoids && self.occupies_goal(index, it.index));
        let walkers = neighbours
            .iter()
            .take(MAX_AVOIDED_NEIGHBOURS)
            .map(|it| &self.members[it.index])
            .filter(|it| it.is_walking);
        let neighbours_moving_time = walkers.map(|it| it.progress.last_moving_time).fold(0.0, f64::max);
        let Member { progress, velocity, intent, is_walking, .. } = &mut self.members[index];
        if velocity.dot(preferred) < 0.3 * preferred.length_squared() {
            progress.impatience = (progress.impatience + dt).min(MAX_IMPATIENCE);
        } else if !has_pushed {
            progress.impatience = (progress.impatience - dt).max(0.0);
        }
        let Some(intent) = intent.filter(|_| *is_walking) else { return };
        progress.parting_seconds = (progress.parting_seconds + if has_pushed { dt } else { -dt }).max(0.0);
        let is_making_room =
            has_pushed && own.avoids && progress.stalled_seconds(now) < 2.0 * MAX_BLOCKED_SECONDS;
        if is_making_room || own.pos.distance(progress.last_moving_pos) > 2.0 * own.size + 4.0 {
            progress.last_moving_pos = own.pos;
            progress.last_moving_time = now;
        }
        progress.last_moving_time = progress.last_moving_time.max(neighbours_moving_time);
        // The members at the goal fill about 60% of a circle. The further outside that circle a walker is,
        // the longer it keeps trying.
        let standing_at_goal = self.standing_at_goal.get(&key_of(intent.goal)).unwrap_or(&1.0);
        let excess = own.pos.distance(intent.goal) / (own.size * (1.0 + (standing_at_goal / 0.6).sqrt()));
        let patience = (1.5 * excess * excess * excess).min(8.0);
        progress.is_crowded_out = is_shut_out && (excess < 1.0 || progress.stalled_seconds(now) > patience);
    }
}

fn key_of(goal: DVec2) -> [u64; 2] {
    goal.to_array().map(f64::to_bits)
}

pub fn steer_crowd(world: &mut World) {
    if world.crowd.members.is_empty() || world.time.is_frozen() {
        return;
    }
    let mut all = std::mem::take(&mut world.crowd.members);
    all.retain(|id, member| update_member(&mut world.entities, &world.time, &mut world.moves, *id, member));
    world.crowd.members = all;
    if !world.crowd.members.values().any(Member::wants_to_move) {
        return;
    }
    let agents: Vec<Agent> =
        world.crowd.members.iter().map(|(id, member)| Agent::new(world, *id, member)).collect();
    let members: Vec<Member> = world.crowd.members.values().cloned().collect();
    let mut standing_at_goal = FxHashMap::default();
    for intent in members.iter().filter(|member| !member.is_walking).filter_map(|member| member.intent) {
        *standing_at_goal.entry(key_of(intent.goal)).or_default() += 1.0;
    }
    let mut order: Vec<_> = members
        .iter()
        .zip(0..)
        .filter(|(it, _)| it.wants_to_move())
        .map(|(it, index)| (it.priority(world.time.now()), index))
        .collect();
    order.sort_unstable();
    let nearby = Nearby::new(&agents);
    let mut tick = CrowdTick {
        has_moved: vec![false; agents.len()],
        world,
        agents,
        members,
        nearby,
        standing_at_goal,
        limits: Vec::new(),
    };
    for (_, index) in order {
        if !tick.has_moved[index] {
            tick.step(index, None);
        }
    }
    let members = tick.members;
    world.crowd.members.values_mut().zip(members).for_each(|(stored, member)| *stored = member);
}

/// Updates a member for changes that happened outside the crowd. Returns whether it still belongs in the
/// crowd.
fn update_member(
    entities: &mut Entities,
    time: &Time,
    moves: &mut Moves,
    id: EntityId,
    member: &mut Member,
) -> bool {
    let pos = entities.world_pos(id);
    let is_walking = moves.is_walking(entities, id);
    if !is_walking && (member.is_walking || pos != member.pos) {
        member.home = pos;
        member.way_home.clear();
        member.velocity = DVec2::ZERO;
    } else if !member.was_steered {
        member.velocity = if is_walking {
            (member.next_pos() - pos).normalize_or_zero() * member.intent.map_or(0.0, |it| it.speed)
        } else {
            DVec2::ZERO
        };
        member.smoothed_velocity = member.velocity;
    }
    member.is_walking &= is_walking;
    member.pos = pos;
    member.updated_tick = time.tick;
    member.was_steered = false;
    entities.move_of(id).is_none_or(|(_, kind)| kind.is_walk)
        && (is_walking || member.avoids || entities[id].is_wall())
}
