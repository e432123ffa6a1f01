//! A blocked walker asks the members in its way to step aside.
//!
//! Members that have not moved yet in this tick yield, and ask the same of the members behind them. So the
//! first walker to move always makes progress, and neither a doorway nor a ring deadlocks.

use std::rc::Rc;

use glam::DVec2;

use super::agent::Agent;
use super::steering::{CrowdTick, Neighbour};
use super::{Member, Passage, passage};
use crate::space::{HalfPlane, nearest_velocity};

/// The impatience at which a member starts to push other walkers.
pub const IMPATIENCE_TO_PUSH: f64 = 0.25;
/// The impatience at which a walker also pushes members that are standing.
const IMPATIENCE_TO_PUSH_STANDING: f64 = 0.75;
/// For each second that a walker pushes through standing members, they go this many sizes further from home.
const PARTING_RATE: f64 = 2.0;
/// That begins after this many seconds of pushing. Until then the members stay near home, which keeps rows in order.
const PARTING_DELAY: f64 = 2.0;
/// A member that is further from home than this many sizes is only in the way, and does not occupy its home.
const MAX_SIZES_FROM_HOME: f64 = 4.0;
const MAX_CHAIN_LENGTH: u32 = 200;
/// A member that has stepped aside stops trying to return once it has got no nearer for this long.
const RETURN_TIMEOUT: f64 = 5.0;
/// The same timeout for a member that was crowded out of its goal. Both are in seconds.
const CROWDED_OUT_RETURN_TIMEOUT: f64 = 0.3;

/// A request for a member to step aside.
#[derive(Clone)]
pub struct YieldRequest {
    passage: Option<Rc<Passage>>,
    /// The direction in which the pusher is going.
    direction: DVec2,
    /// The direction straight away from the pusher.
    pub away: DVec2,
    speed: f64,
    /// The impatience of the walker that started the chain.
    impatience: f64,
    /// How far from home a standing member will go, in multiples of its size. A short distance keeps rows in
    /// order.
    max_home_distance: f64,
    /// When a walker last caused this request: now, unless a member on its way home started the chain.
    disturbed_time: f64,
    depth: u32,
}

impl YieldRequest {
    /// Starts a chain of requests, if the member has been held up for long enough.
    pub fn started_by(member: &Member, own: &Agent, now: f64) -> Option<YieldRequest> {
        let Member { progress, passage, is_walking, .. } = member;
        let disturbed_time = if *is_walking { now } else { member.disturbed_time };
        // Members on their way home push for a limited time. Otherwise two of them could push each other for ever.
        let may_push = match is_walking {
            true => passage.is_some() || own.avoids,
            false => !progress.is_crowded_out && now - disturbed_time < RETURN_TIMEOUT,
        };
        let overdue = (progress.stalled_seconds(now) - 2.0).max(0.0);
        (may_push && progress.impatience > IMPATIENCE_TO_PUSH).then(|| YieldRequest {
            passage: passage.clone(),
            direction: DVec2::ZERO,
            away: DVec2::ZERO,
            speed: own.speed,
            impatience: progress.impatience,
            max_home_distance: 1.0
                + 2.0 * overdue * overdue
                + PARTING_RATE * (progress.parting_seconds - PARTING_DELAY).max(0.0),
            disturbed_time,
            depth: 0,
        })
    }

    /// Returns the velocity with which a member yields. `preferred` is the velocity that it would otherwise
    /// have.
    pub fn velocity_for(&self, member: &Member, own: &Agent, preferred: DVec2) -> DVec2 {
        let directions = self.passage.as_ref().map(|passage| passage.yield_directions(own.pos));
        if !member.is_walking {
            // A standing member moves no further than it must.
            let beside =
                self.away.reject_from_normalized(self.direction).normalize_or(-self.direction.perp());
            let aside = directions.filter(|_| self.depth == 1).map_or(beside, |(_, aside)| aside / 4.0);
            let fraction = (0.2 + self.away.dot(self.direction)).clamp(0.1, 1.0);
            (self.away + aside).normalize_or_zero() * self.speed * fraction
        } else if member.progress.impatience < IMPATIENCE_TO_PUSH
            && preferred.dot(self.away) > 0.3 * own.speed
        {
            preferred
        } else {
            let (ahead, aside) = directions.unwrap_or((self.away, DVec2::ZERO));
            (ahead + aside + self.away).normalize_or_zero() * self.speed
        }
    }

    pub fn home_distance_limit(&self, member: &Member, own: &Agent, dt: f64) -> Option<HalfPlane> {
        let back = member.home - own.pos;
        let normal =
            back.try_normalize().filter(|_| !member.is_walking && !member.progress.is_crowded_out)?;
        Some(HalfPlane {
            normal,
            min_dot: -(self.max_home_distance * own.size - back.length()).max(0.0) / dt,
        })
    }
}

impl Member {
    /// Updates the home of a standing member after the member has moved.
    pub(super) fn update_home(&mut self, request: Option<&YieldRequest>, now: f64) {
        let is_pushed = request.is_some();
        self.disturbed_time = request.map_or(0.0, |it| it.disturbed_time).max(self.disturbed_time);
        let progress = &mut self.progress;
        // A member that found no room at its goal tries again to close up toward the goal.
        if let Some(intent) = self.intent.filter(|_| is_pushed && progress.is_crowded_out) {
            self.home = intent.goal;
        }
        let points = || [self.home].into_iter().chain(self.way_home.iter().copied()).chain([self.pos]);
        let distance: f64 = points().zip(points().skip(1)).map(|(from, to)| from.distance(to)).sum();
        if distance < progress.best_remaining - 1.0 || is_pushed {
            progress.best_remaining = distance;
            progress.best_time = now;
        }
        let timeout = if progress.is_crowded_out { CROWDED_OUT_RETURN_TIMEOUT } else { RETURN_TIMEOUT };
        if progress.stalled_seconds(now) > timeout {
            self.home = self.pos;
            self.way_home.clear();
        }
    }
}

impl CrowdTick<'_> {
    /// Keeps the way home of a standing member that has moved from `before`. A member that is pushed around a
    /// corner cannot go home in a straight line.
    pub(super) fn update_way_home(&mut self, index: usize, before: DVec2) {
        let agent = self.agents[index];
        let member = &mut self.members[index];
        let mut is_in_sight = |point: DVec2| {
            point.distance(agent.pos) < agent.size || passage::has_no_wall_to(self.world, &agent, point)
        };
        match member.way_home[..] {
            [] if !is_in_sight(member.home) => member.way_home.push(before),
            [.., last] if !is_in_sight(last) => member.way_home.push(before),
            [ref earlier @ .., last] => {
                let next = earlier.last().copied().unwrap_or(member.home);
                if last == agent.pos || is_in_sight(next) {
                    member.way_home.pop();
                }
            }
            [] => {}
        }
    }

    /// Returns whether `other` stands at the goal of `index`, or as near to that goal as it could get.
    pub(super) fn occupies_goal(&self, index: usize, other: usize) -> bool {
        let member = &self.members[index];
        let theirs = &self.members[other];
        let has_goal = member.is_walking || member.progress.is_crowded_out;
        let is_near_home = theirs.pos.distance(theirs.home) <= MAX_SIZES_FROM_HOME * self.agents[other].size;
        let is_at_home = !theirs.is_walking && (is_near_home || theirs.progress.is_crowded_out);
        let Some(own) = member.intent.filter(|_| has_goal && is_at_home) else { return false };
        let at_goal = Agent { pos: own.goal, ..self.agents[index] };
        let home = Agent { pos: theirs.home, ..self.agents[other] };
        at_goal
            .avoidance_of(&home, self.world)
            .is_some_and(|avoidance| at_goal.gap(&home, avoidance).0 < -1e-6)
            || theirs.intent.is_some_and(|intent| {
                let has_same_target = intent.target.is_some() && intent.target == own.target;
                (theirs.progress.is_crowded_out || has_same_target)
                    && intent.goal.distance(own.goal) < at_goal.size + home.size
            })
    }

    fn yields(&self, other: usize, index: usize, request: &YieldRequest) -> bool {
        let member = &self.members[index];
        let theirs = &self.members[other];
        if theirs.is_walking {
            return request.passage.is_some();
        }
        let threshold = if member.is_walking && !theirs.progress.is_crowded_out {
            IMPATIENCE_TO_PUSH_STANDING
        } else {
            IMPATIENCE_TO_PUSH
        };
        self.agents[index].avoids
            && self.agents[other].avoids
            && request.impatience > threshold
            && (theirs.progress.is_crowded_out || !self.occupies_goal(index, other))
    }

    /// Asks the neighbours that block `velocity` to step aside. Returns whether any neighbour was asked.
    pub(super) fn push_neighbours(
        &mut self,
        index: usize,
        neighbours: &[Neighbour],
        velocity: DVec2,
        request: &YieldRequest,
    ) -> bool {
        let own = self.agents[index];
        let mut walls = Vec::new();
        let mut has_pushed = false;
        passage::add_wall_limits(self.world, &own, &mut walls);
        let direction = velocity.normalize_or_zero();
        let along_walls = nearest_velocity(velocity, own.speed, &walls).normalize_or(direction);
        let touch_distance = 2.0 * request.speed * self.world.time.step() + 0.1 * own.size;
        // The longer the walker has waited, the more room it asks for.
        let min_alignment = if request.impatience > 2.0 * IMPATIENCE_TO_PUSH { -0.3 } else { 0.1 };
        for neighbour in
            neighbours.iter().take_while(|it| it.gap < touch_distance && request.depth < MAX_CHAIN_LENGTH)
        {
            let other = neighbour.index;
            let away = -own.gap(&self.agents[neighbour.index], neighbour.avoidance).1;
            let is_in_the_way = away.dot(direction).max(away.dot(along_walls)) > min_alignment;
            if !self.has_moved[other] && is_in_the_way && self.yields(other, index, request) {
                let next = YieldRequest { direction, away, depth: request.depth + 1, ..request.clone() };
                self.step(other, Some(next));
                has_pushed = true;
            }
        }
        has_pushed
    }
}
