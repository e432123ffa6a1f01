//! One tick of the crowd. Its members move one at a time, and none moves into another or a wall, so none ever overlaps.
//!
//! Each avoids the others while that gets it anywhere. One that is held up has those in its way step aside, if they have
//! further to go than it has, and they ask the same of those behind them. So the nearest to its goal always gets on.

use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::agent::{Agent, Regard};
use super::{Headway, Member, Passage};
use crate::motion::heading;
use crate::space::{Bounds, Encounter, Limit, Tree, nearest_velocity};
use crate::world::{EntityId, World};

/// Seconds that it looks ahead, and how many of its neighbours it looks out for.
const FORESIGHT: (f64, usize) = (0.6, 8);
/// The impatience at which it makes its way through walkers, and through those who stand; and the most that it has.
const PUSHES: (f64, f64, f64) = (0.25, 0.75, 1.25);
const LONGEST_CHAIN: u32 = 200;
/// Seconds for which one that has stepped aside tries to get back while it gets no nearer; and one that was crowded out.
const HOMING: (f64, f64) = (5.0, 0.3);
/// The least seconds between two turns of a sprite.
const TURNING: f64 = 0.5;

#[derive(Clone, Copy)]
struct Neighbour {
    index: usize,
    regard: Regard,
    gap: f64,
}

/// Why one is asked to step aside.
#[derive(Clone)]
struct Push {
    passage: Option<Rc<Passage>>,
    /// The way that the one behind it is going, and the way straight out from that one.
    direction: DVec2,
    away: DVec2,
    pace: f64,
    /// That of the walker with whom the chain began.
    impatience: f64,
    /// How far from home one who stands will go for it, in that one's sizes.
    leash: f64,
    depth: u32,
}

impl Push {
    /// The velocity with which a walker clears the way.
    fn clearing(&self, place: DVec2) -> DVec2 {
        let (ahead, aside) = self.passage.as_ref().map_or((self.away, DVec2::ZERO), |it| it.way_aside(place));
        (ahead + aside + self.away).normalize_or_zero() * self.pace
    }

    /// The same for one who stands. It goes no further than it must.
    fn nudge(&self, place: DVec2) -> DVec2 {
        let beside = self.away.reject_from_normalized(self.direction).normalize_or(-self.direction.perp());
        let aside = self
            .passage
            .as_ref()
            .filter(|_| self.depth == 1)
            .map_or(beside, |it| it.way_aside(place).1 / 4.0);
        (self.away + aside).normalize_or_zero()
            * self.pace
            * (0.2 + self.away.dot(self.direction)).clamp(0.1, 1.0)
    }
}

struct Tick<'a> {
    world: &'a mut World,
    agents: Vec<Agent>,
    members: Vec<Member>,
    tree: Tree,
    has_moved: Vec<bool>,
    /// How many stand at each goal.
    gathered: FxHashMap<[u64; 2], f64>,
    limits: Vec<Limit>,
}

fn key_of(goal: DVec2) -> [u64; 2] {
    goal.to_array().map(f64::to_bits)
}

impl Member {
    /// Where it heads for in this tick.
    fn aim(&self) -> DVec2 {
        self.wish.filter(|_| self.is_walking).map_or(self.home, |wish| wish.next)
    }

    fn is_astir(&self) -> bool {
        self.is_walking || self.place != self.home
    }

    /// The lower, the more right of way it has. One that gets nowhere with it lets others try, every other second.
    fn rank(&self, now: f64) -> (u8, u64) {
        let Headway { impatience, .. } = self.headway;
        let is_stuck =
            impatience > PUSHES.0 && (self.passage.is_none() || self.headway.delay(now) % 2.0 > 1.0);
        (
            if self.is_walking { is_stuck.into() } else { 2 },
            self.wish.map_or(0, |wish| wish.remaining.to_bits()),
        )
    }
}

impl Tick<'_> {
    /// Nearest first.
    fn neighbours(&self, index: usize) -> SmallVec<[Neighbour; 32]> {
        let (own, mut found) = (&self.agents[index], SmallVec::<[Neighbour; 32]>::new());
        self.tree.each_meeting(&Bounds::around([own.place]).grown(own.reach), |other| {
            if other != index
                && let Some(regard) = own.regard(&self.agents[other], self.world)
            {
                found.push(Neighbour { index: other, regard, gap: own.gap(&self.agents[other], regard).0 });
            }
        });
        found.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap).then(a.index.cmp(&b.index)));
        found
    }

    /// Whether the second stands where the first is going, or as near to that as it could.
    fn holds_goal(&self, index: usize, other: usize) -> bool {
        let (theirs, room) = (&self.members[other], self.agents[index].size + self.agents[other].size);
        let Some(own) =
            self.members[index].wish.filter(|_| !theirs.is_walking && (self.members[index].is_walking || self.members[index].headway.is_crowded_out))
        else {
            return false;
        };
        let there = Agent { place: own.goal, ..self.agents[index] };
        let home = Agent { place: theirs.home, ..self.agents[other] };
        there.regard(&home, self.world).is_some_and(|regard| there.gap(&home, regard).0 < -1e-6)
            || theirs
                .wish
                .is_some_and(|wish| theirs.headway.is_crowded_out && wish.goal.distance(own.goal) < room)
            || theirs.wish.is_some_and(|wish| {
                wish.target.is_some() && wish.target == own.target && wish.goal.distance(own.goal) < room
            })
    }

    /// Has those who are in the way of a direction step aside. Returns whether there were any.
    fn push_on(&mut self, index: usize, neighbours: &[Neighbour], direction: DVec2, push: &Push) -> bool {
        let (own, mut has_pushed) = (self.agents[index], false);
        let touch = 2.0 * push.pace * self.world.dt + 0.1 * own.size;
        for Neighbour { index: other, regard, .. } in
            neighbours.iter().take_while(|it| it.gap < touch).copied()
        {
            let (agent, member) = (&self.agents[other], &self.members[other]);
            let patience = if self.members[index].is_walking && !member.headway.is_crowded_out {
                PUSHES.1
            } else {
                PUSHES.0
            };
            let is_loose = member.headway.is_crowded_out || !self.holds_goal(index, other);
            let is_willing =
                member.is_walking || (own.avoids && agent.avoids && push.impatience > patience && is_loose);
            let away = -own.gap(agent, regard).1;
            // The longer it has waited, the more room it asks for.
            let least = if push.impatience > 2.0 * PUSHES.0 { -0.3 } else { 0.1 };
            if !self.has_moved[other] && is_willing && away.dot(direction) > least {
                self.step(other, Some(Push { direction, away, depth: push.depth + 1, ..push.clone() }));
                has_pushed = true;
            }
        }
        has_pushed
    }

    /// Starts the limits afresh with those that it must keep.
    fn set_firm_limits(&mut self, index: usize, neighbours: &[Neighbour]) {
        let (own, dt) = (&self.agents[index], self.world.dt);
        self.limits.clear();
        self.world.add_wall_limits(own, &mut self.limits);
        // A neighbour may have been pushed nearer since its gap was measured.
        for neighbour in neighbours.iter().filter(|it| it.gap <= (own.pace + self.agents[it.index].pace) * dt)
        {
            let gaps = own.gaps(&self.agents[neighbour.index], neighbour.regard);
            self.limits
                .extend(gaps.into_iter().map(|(gap, normal)| Limit { normal, least: -gap.max(0.0) / dt }));
        }
    }

    /// The velocity nearest to `wanted` that keeps it clear of its neighbours for a while.
    fn avoid(&mut self, index: usize, neighbours: &[Neighbour], wanted: DVec2) -> DVec2 {
        let (own, member) = (&self.agents[index], &self.members[index]);
        let left = member.wish.filter(|_| member.is_walking).map_or(0.0, |wish| wish.remaining / own.pace);
        let seconds = FORESIGHT.0.min(left + self.world.dt);
        for Neighbour { index: other, gap, .. } in neighbours.iter().take(FORESIGHT.1) {
            let (offset, theirs) = (self.agents[*other].place - own.place, &self.members[*other]);
            let (radius, share) = (
                (offset.length() - gap + 0.1 * own.size).min(0.999 * offset.length()),
                if theirs.is_walking { 0.5 } else { 1.0 },
            );
            let encounter = Encounter { offset, radius, velocity: theirs.velocity, share };
            self.limits.extend((radius > 0.0).then(|| encounter.limit(member.velocity, seconds)));
        }
        let velocity = nearest_velocity(wanted, own.pace, &self.limits);
        let shortfall = 1.0 - velocity.dot(wanted) / wanted.length_squared().max(1e-9);
        if shortfall < 0.2 || left < FORESIGHT.0 / 4.0 {
            return velocity;
        }
        // All bear to the right when they are slowed, so that a ring turns and a door gets lanes.
        let side = if wanted.perp_dot(velocity) < -0.2 * wanted.length_squared() { -1.0 } else { 1.0 };
        nearest_velocity(heading(side * shortfall.min(1.0)).rotate(wanted), own.pace, &self.limits)
    }

    fn step(&mut self, index: usize, push: Option<Push>) {
        let (own, dt, neighbours) = (self.agents[index], self.world.dt, self.neighbours(index));
        let member = &self.members[index];
        if neighbours.is_empty() && member.is_walking && !member.is_astray {
            self.members[index].headway.impatience = 0.0;
            return;
        }
        self.has_moved[index] = true;
        let (aim, impatience) = (member.aim(), member.headway.impatience);
        let wanted = ((aim - own.place) / dt).clamp_length_max(own.pace);
        let is_bold = impatience > PUSHES.0 && if member.is_walking { member.passage.is_some() } else { !member.headway.is_crowded_out };
        let (going, push) = match push {
            Some(push) if !member.is_walking => (push.nudge(own.place), Some(push)),
            Some(push) if impatience < PUSHES.0 && wanted.dot(push.away) > 0.3 * own.pace => {
                (wanted, Some(push))
            }
            Some(push) => (push.clearing(own.place), Some(push)),
            None => {
                let push = || Push {
                    passage: member.passage.clone(),
                    direction: DVec2::ZERO,
                    away: DVec2::ZERO,
                    pace: own.pace,
                    impatience,
                    leash: 1.0 + 2.0 * (member.headway.delay(self.world.time()) - 2.0).max(0.0).powi(2),
                    depth: 0,
                };
                (wanted, is_bold.then(push))
            }
        };
        let has_pushed = push.as_ref().is_some_and(|push| {
            push.depth < LONGEST_CHAIN && self.push_on(index, &neighbours, going.normalize_or_zero(), push)
        });
        self.set_firm_limits(index, &neighbours);
        let firm = self.limits.len();
        if let Some(push) = push.as_ref().filter(|push| push.depth > 0 && !self.members[index].is_walking && !self.members[index].headway.is_crowded_out) {
            let back = aim - own.place;
            let slack = (push.leash * own.size - back.length()).max(0.0);
            self.limits.extend(back.try_normalize().map(|normal| Limit { normal, least: -slack / dt }));
        }
        let velocity = match push {
            None => self.avoid(index, &neighbours, going),
            Some(Push { depth: 0, .. }) => self.force(own.pace, going),
            Some(Push { away, .. }) => self.give_way(own.pace, going, away),
        };
        let is_safe =
            self.limits[..firm].iter().all(|limit| velocity.dot(limit.normal) >= limit.least - 1e-6);
        let to = if is_safe { own.place + velocity * dt } else { own.place };
        self.go(index, if to.distance(aim) < 1e-9 { aim } else { to });
        self.take_stock(index, &neighbours, wanted, [has_pushed, push.is_some_and(|push| push.depth > 0)]);
    }

    /// The velocity nearest to `wanted` within the firm limits, or one to the side if that gets it nowhere.
    fn force(&self, pace: f64, wanted: DVec2) -> DVec2 {
        let tries = [0.0, 0.8, -0.8]
            .into_iter()
            .map(|angle| nearest_velocity(heading(angle).rotate(wanted), pace, &self.limits));
        let mut moving = tries
            .filter(|velocity| velocity.length() > 0.25 * wanted.length() && velocity.dot(wanted) > -1e-9);
        moving.next().unwrap_or_else(|| nearest_velocity(wanted, pace, &self.limits))
    }

    /// The velocity nearest to `wanted` within the firm limits, unless that is none, and another leads `away`.
    fn give_way(&self, pace: f64, wanted: DVec2, away: DVec2) -> DVec2 {
        let first = nearest_velocity(wanted, pace, &self.limits);
        if first.length() > 0.3 * wanted.length() {
            return first;
        }
        let others = [0.0, 0.8, -0.8, 1.5, -1.5].map(|angle| heading(angle).rotate(away) * wanted.length());
        let worth = |velocity: &DVec2| velocity.dot(away) + 0.2 * velocity.length();
        let tries = others.into_iter().map(|wanted| nearest_velocity(wanted, pace, &self.limits));
        tries.fold(first, |best, next| if worth(&next) > worth(&best) { next } else { best })
    }

    fn go(&mut self, index: usize, to: DVec2) {
        let (world, agent, member) = (&mut *self.world, &mut self.agents[index], &mut self.members[index]);
        let (id, aim, now) = (agent.id, member.aim() - agent.place, world.time());
        member.velocity = (to - agent.place) / world.dt;
        member.drift = member.drift.lerp(member.velocity, (world.dt / 0.15).min(1.0));
        if to != agent.place {
            world.entities.step(id, world.to_local(id, to));
        }
        agent.place = world.world_pos(id);
        if member.aim() == to && !member.is_walking {
            member.home = agent.place;
        }
        (member.place, member.turn, member.is_astray) = (agent.place, (world.tick, true), member.is_walking);
        if member.is_walking {
            let facing =
                world.direction_for(id, aim.normalize_or_zero() + 0.5 * member.drift / agent.pace.max(1e-9));
            let side = |way: DVec2| {
                (way.x < 0.0, way.x.abs() < way.y.abs(), way.y < 0.0 && way.x.abs() < way.y.abs())
            };
            let is_turn = side(facing) != side(world.entities.place(id).facing);
            if !is_turn || now >= member.turned {
                world.entities.face(id, facing);
                member.turned = if is_turn { now + TURNING } else { member.turned };
            }
        }
    }

    /// Notes how it has got on.
    fn take_stock(
        &mut self,
        index: usize,
        neighbours: &[Neighbour],
        wanted: DVec2,
        [has_pushed, is_pushed]: [bool; 2],
    ) {
        let (own, now, dt) = (self.agents[index], self.world.time(), self.world.dt);
        let touching = || neighbours.iter().take_while(|it| it.gap < 0.3 * own.size + own.pace * dt);
        let is_shut_out = own.avoids
            && touching().any(|it| self.agents[it.index].avoids && self.holds_goal(index, it.index));
        let walkers =
            neighbours.iter().take(FORESIGHT.1).map(|it| &self.members[it.index]).filter(|it| it.is_walking);
        let heard = walkers.map(|it| it.headway.stirred).fold(0.0, f64::max);
        let Member { headway, velocity, wish, is_walking, home, .. } = &mut self.members[index];
        let is_held = velocity.dot(wanted) < 0.3 * wanted.length_squared();
        let change = if is_held {
            dt
        } else if has_pushed {
            0.0
        } else {
            -dt
        };
        headway.impatience = (headway.impatience + change).clamp(0.0, PUSHES.2);
        if !*is_walking {
            // One that found no room at its goal closes up towards it again.
            *home = wish.filter(|_| is_pushed && headway.is_crowded_out).map_or(*home, |wish| wish.goal);
            let distance = own.place.distance(*home);
            if distance < headway.best.0 - 1.0 || is_pushed {
                headway.best = (distance, now);
            }
            let patience = if headway.is_crowded_out { HOMING.1 } else { HOMING.0 };
            *home = if headway.delay(now) > patience { own.place } else { *home };
        } else if let Some(wish) = wish {
            if own.place.distance(headway.mark) > 2.0 * own.size + 4.0 || (has_pushed && own.avoids && headway.delay(now) < 5.0) {
                (headway.mark, headway.stirred) = (own.place, now);
            }
            headway.stirred = headway.stirred.max(heard);
            // So many fill about this much of a circle.
            let filled =
                own.size * (1.0 + (self.gathered.get(&key_of(wish.goal)).unwrap_or(&1.0) / 0.6).sqrt());
            let excess = own.place.distance(wish.goal) / filled;
            headway.is_crowded_out = is_shut_out && (excess < 1.0 || headway.delay(now) > (1.5 * excess * excess * excess).min(8.0));
        }
    }
}

impl World {
    /// Brings a member up to date with what else has become of it. Returns whether it still belongs.
    fn review(&mut self, id: EntityId, member: &mut Member) -> bool {
        let (place, is_walking) = (self.world_pos(id), self.is_on_a_walk(id));
        if !is_walking && (member.is_walking || place != member.place) {
            (member.home, member.velocity) = (place, DVec2::ZERO);
        } else if !member.turn.1 {
            member.velocity = if is_walking {
                (member.aim() - place).normalize_or_zero() * member.wish.map_or(0.0, |it| it.pace)
            } else {
                DVec2::ZERO
            };
            member.drift = member.velocity;
        }
        (member.is_walking, member.place, member.turn) =
            (is_walking && member.is_walking, place, (self.tick, false));
        self.move_of(id).is_none_or(|(_, name)| name == crate::world::moves::Walk::NAME)
            && (is_walking || member.avoids || self.entities[id].is_wall())
    }

    pub(in crate::world) fn steer_crowd(&mut self) {
        if self.crowd.members.is_empty() || self.still {
            return;
        }
        let mut all = std::mem::take(&mut self.crowd.members);
        all.retain(|id, member| self.review(*id, member));
        self.crowd.members = all;
        if !self.crowd.members.values().any(Member::is_astir) {
            return;
        }
        let agents: Vec<Agent> =
            self.crowd.members.iter().map(|(id, member)| Agent::new(self, *id, member)).collect();
        let (members, mut gathered): (Vec<Member>, _) =
            (self.crowd.members.values().cloned().collect(), FxHashMap::default());
        for wish in members.iter().filter(|member| !member.is_walking).filter_map(|member| member.wish) {
            *gathered.entry(key_of(wish.goal)).or_default() += 1.0;
        }
        let mut order: Vec<_> = members
            .iter()
            .zip(0..)
            .filter(|(it, _)| it.is_astir())
            .map(|(it, index)| (it.rank(self.time()), index))
            .collect();
        order.sort_unstable();
        let tree = Tree::new(agents.iter().map(|agent| Bounds::around([agent.place]).grown(agent.reach)));
        let mut tick = Tick {
            has_moved: vec![false; agents.len()],
            world: self,
            agents,
            members,
            tree,
            gathered,
            limits: Vec::new(),
        };
        for (_, index) in order {
            if !tick.has_moved[index] {
                tick.step(index, None);
            }
        }
        let members = tick.members;
        self.crowd.members.values_mut().zip(members).for_each(|(kept, member)| *kept = member);
    }
}
