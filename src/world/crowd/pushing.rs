//! One that is held up has those in its way step aside, if they have not moved yet, and they ask the same of those
//! behind them. So the first to move always gets on, and neither a door nor a ring locks.

use std::rc::Rc;

use glam::DVec2;

use super::agent::Agent;
use super::steering::{Neighbour, Tick};
use super::{Member, Passage, passage};
use crate::space::{HalfPlane, nearest_velocity};

/// The impatience at which it makes its way through walkers, and at which a walker does through those who stand.
pub const BOLD: f64 = 0.25;
const RUDE: f64 = 0.75;
const LONGEST_CHAIN: u32 = 200;
/// Seconds for which one that has stepped aside tries to get back while it gets no nearer; and one that was crowded out.
const HOMING: (f64, f64) = (5.0, 0.3);

/// Why one is asked to step aside.
#[derive(Clone)]
pub struct Push {
    passage: Option<Rc<Passage>>,
    /// The way that the one behind it is going, and the way straight out from that one.
    direction: DVec2,
    pub away: DVec2,
    pace: f64,
    /// That of the walker with whom the chain began.
    impatience: f64,
    /// How far from home one who stands will go for it, in that one's sizes. Kept short, it keeps ranks in order.
    leash: f64,
    depth: u32,
}

impl Push {
    /// The start of a chain, if the member has been held up for long enough.
    pub fn begun_by(member: &Member, own: &Agent, now: f64) -> Option<Push> {
        let Member { headway, passage, is_walking, .. } = member;
        let may_push = if *is_walking { passage.is_some() || own.avoids } else { !headway.is_crowded_out };
        let overdue = (headway.delay(now) - 2.0).max(0.0);
        (may_push && headway.impatience > BOLD).then(|| Push {
            passage: passage.clone(),
            direction: DVec2::ZERO,
            away: DVec2::ZERO,
            pace: own.pace,
            impatience: headway.impatience,
            leash: 1.0 + 2.0 * overdue * overdue,
            depth: 0,
        })
    }

    /// The velocity with which a member yields. `wanted` is what it would have had.
    pub fn velocity_for(&self, member: &Member, own: &Agent, wanted: DVec2) -> DVec2 {
        let way = self.passage.as_ref().map(|passage| passage.way_aside(own.place));
        if !member.is_walking {
            // It goes no further than it must.
            let beside =
                self.away.reject_from_normalized(self.direction).normalize_or(-self.direction.perp());
            let aside = way.filter(|_| self.depth == 1).map_or(beside, |(_, aside)| aside / 4.0);
            let share = (0.2 + self.away.dot(self.direction)).clamp(0.1, 1.0);
            (self.away + aside).normalize_or_zero() * self.pace * share
        } else if member.headway.impatience < BOLD && wanted.dot(self.away) > 0.3 * own.pace {
            wanted
        } else {
            let (ahead, aside) = way.unwrap_or((self.away, DVec2::ZERO));
            (ahead + aside + self.away).normalize_or_zero() * self.pace
        }
    }

    pub fn leash_for(&self, member: &Member, own: &Agent, dt: f64) -> Option<HalfPlane> {
        let back = member.home - own.place;
        let normal = back.try_normalize().filter(|_| !member.is_walking && !member.headway.is_crowded_out)?;
        Some(HalfPlane { normal, min_dot: -(self.leash * own.size - back.length()).max(0.0) / dt })
    }
}

impl Member {
    /// For one who stands, after it has moved.
    pub(super) fn review_home(&mut self, is_pushed: bool, now: f64) {
        let headway = &mut self.headway;
        // One that found no room at its goal closes up towards it again.
        if let Some(wish) = self.wish.filter(|_| is_pushed && headway.is_crowded_out) {
            self.home = wish.goal;
        }
        let distance = self.place.distance(self.home);
        if distance < headway.best.0 - 1.0 || is_pushed {
            headway.best = (distance, now);
        }
        if headway.delay(now) > if headway.is_crowded_out { HOMING.1 } else { HOMING.0 } {
            self.home = self.place;
        }
    }
}

impl Tick<'_> {
    /// Whether the second stands where the first is going, or as near to that as it could.
    pub(super) fn holds_goal(&self, index: usize, other: usize) -> bool {
        let (member, theirs) = (&self.members[index], &self.members[other]);
        let has_goal = member.is_walking || member.headway.is_crowded_out;
        let Some(own) = member.wish.filter(|_| has_goal && !theirs.is_walking) else { return false };
        let there = Agent { place: own.goal, ..self.agents[index] };
        let home = Agent { place: theirs.home, ..self.agents[other] };
        there.regard(&home, self.world).is_some_and(|regard| there.gap(&home, regard).0 < -1e-6)
            || theirs.wish.is_some_and(|wish| {
                let has_same_target = wish.target.is_some() && wish.target == own.target;
                (theirs.headway.is_crowded_out || has_same_target)
                    && wish.goal.distance(own.goal) < there.size + home.size
            })
    }

    fn yields(&self, other: usize, index: usize, push: &Push) -> bool {
        let (member, theirs) = (&self.members[index], &self.members[other]);
        if theirs.is_walking {
            return push.passage.is_some();
        }
        let patience = if member.is_walking && !theirs.headway.is_crowded_out { RUDE } else { BOLD };
        self.agents[index].avoids
            && self.agents[other].avoids
            && push.impatience > patience
            && (theirs.headway.is_crowded_out || !self.holds_goal(index, other))
    }

    /// Has those who are in the way of a velocity step aside. Returns whether there were any.
    pub(super) fn push_on(
        &mut self,
        index: usize,
        neighbours: &[Neighbour],
        going: DVec2,
        push: &Push,
    ) -> bool {
        let (own, mut walls, mut has_pushed) = (self.agents[index], Vec::new(), false);
        passage::add_wall_limits(&mut self.world, &own, &mut walls);
        let direction = going.normalize_or_zero();
        let along_walls = nearest_velocity(going, own.pace, &walls).normalize_or(direction);
        let touch = 2.0 * push.pace * self.world.time.step() + 0.1 * own.size;
        // The longer it has waited, the more room it asks for.
        let least = if push.impatience > 2.0 * BOLD { -0.3 } else { 0.1 };
        for neighbour in neighbours.iter().take_while(|it| it.gap < touch && push.depth < LONGEST_CHAIN) {
            let (other, away) =
                (neighbour.index, -own.gap(&self.agents[neighbour.index], neighbour.regard).1);
            let is_in_the_way = away.dot(direction).max(away.dot(along_walls)) > least;
            if !self.has_moved[other] && is_in_the_way && self.yields(other, index, push) {
                self.step(other, Some(Push { direction, away, depth: push.depth + 1, ..push.clone() }));
                has_pushed = true;
            }
        }
        has_pushed
    }
}
