//! One tick of the crowd. Its members move one at a time, and none moves into another or a wall, so none ever overlaps.
//!
//! Each avoids the others while that gets it anywhere, and pushes when it does not. The nearest to its goal goes first.

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::agent::{Agent, Regard};
use super::pushing::{BOLD, Push};
use super::{Headway, LONGEST_WAIT, Member, passage};
use crate::motion::heading;
use crate::space::{Bounds, Bvh, HalfPlane, VelocityObstacle, nearest_velocity};
use crate::world::entities::Entities;
use crate::world::moves::Moves;
use crate::world::{EntityId, Time, World};

/// Seconds that it looks ahead, and how many of its neighbours it looks out for.
const FORESIGHT: (f64, usize) = (0.6, 8);
const MOST_IMPATIENCE: f64 = 1.25;
/// The least seconds between two turns of a sprite.
const TURNING: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub index: usize,
    pub regard: Regard,
    pub gap: f64,
}

pub struct Tick<'a> {
    pub world: &'a mut World,
    pub agents: Vec<Agent>,
    pub members: Vec<Member>,
    tree: Bvh,
    pub has_moved: Vec<bool>,
    /// How many stand at each goal.
    gathered: FxHashMap<[u64; 2], f64>,
    limits: Vec<HalfPlane>,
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
        let is_stuck = impatience > BOLD && (self.passage.is_none() || self.headway.delay(now) % 2.0 > 1.0);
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
        self.tree.for_each_intersecting(&Bounds::around([own.place]).grown(own.reach), |other| {
            if other != index
                && let Some(regard) = own.regard(&self.agents[other], self.world)
            {
                found.push(Neighbour { index: other, regard, gap: own.gap(&self.agents[other], regard).0 });
            }
        });
        found.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap).then(a.index.cmp(&b.index)));
        found
    }

    /// Starts the limits afresh with those that it must keep.
    fn set_firm_limits(&mut self, index: usize, neighbours: &[Neighbour]) {
        let (own, dt) = (&self.agents[index], self.world.time.step());
        self.limits.clear();
        passage::add_wall_limits(&mut self.world, own, &mut self.limits);
        // A neighbour may have been pushed nearer since its gap was measured.
        for neighbour in neighbours.iter().filter(|it| it.gap <= (own.pace + self.agents[it.index].pace) * dt)
        {
            let gaps = own.gaps(&self.agents[neighbour.index], neighbour.regard);
            self.limits.extend(
                gaps.into_iter().map(|(gap, normal)| HalfPlane { normal, min_dot: -gap.max(0.0) / dt }),
            );
        }
    }

    /// The velocity nearest to `wanted` that keeps it clear of its neighbours for a while.
    fn avoid(&mut self, index: usize, neighbours: &[Neighbour], wanted: DVec2) -> DVec2 {
        let (own, member) = (&self.agents[index], &self.members[index]);
        let left = member.wish.filter(|_| member.is_walking).map_or(0.0, |wish| wish.remaining / own.pace);
        let seconds = FORESIGHT.0.min(left + self.world.time.step());
        for Neighbour { index: other, gap, .. } in neighbours.iter().take(FORESIGHT.1) {
            let (offset, theirs) = (self.agents[*other].place - own.place, &self.members[*other]);
            let (radius, share) = (
                (offset.length() - gap + 0.1 * own.size).min(0.999 * offset.length()),
                if theirs.is_walking { 0.5 } else { 1.0 },
            );
            let encounter =
                VelocityObstacle { offset, radius, velocity: theirs.velocity, responsibility: share };
            self.limits.extend((radius > 0.0).then(|| encounter.half_plane(member.velocity, seconds)));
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

    pub(super) fn step(&mut self, index: usize, push: Option<Push>) {
        let (own, dt, neighbours) = (self.agents[index], self.world.time.step(), self.neighbours(index));
        let member = &self.members[index];
        if neighbours.is_empty() && member.is_walking && !member.is_astray {
            self.members[index].headway.impatience = 0.0;
            return;
        }
        self.has_moved[index] = true;
        let (aim, is_pushed) = (member.aim(), push.is_some());
        let wanted = ((aim - own.place) / dt).clamp_length_max(own.pace);
        let going = push.as_ref().map_or(wanted, |push| push.velocity_for(member, &own, wanted));
        let push = push.or_else(|| Push::begun_by(member, &own, self.world.time.now()));
        let has_pushed = push.as_ref().is_some_and(|push| self.push_on(index, &neighbours, going, push));
        self.set_firm_limits(index, &neighbours);
        let firm = self.limits.len();
        let velocity = match push {
            None => self.avoid(index, &neighbours, going),
            Some(push) if is_pushed => {
                self.limits.extend(push.leash_for(&self.members[index], &own, dt));
                self.give_way(own.pace, going, push.away)
            }
            Some(_) => self.force(own.pace, going),
        };
        let is_safe =
            self.limits[..firm].iter().all(|limit| velocity.dot(limit.normal) >= limit.min_dot - 1e-6);
        let to = if is_safe { own.place + velocity * dt } else { own.place };
        self.go(index, if to.distance(aim) < 1e-9 { aim } else { to });
        self.take_stock(index, &neighbours, wanted, has_pushed);
        if !self.members[index].is_walking {
            self.members[index].review_home(is_pushed, self.world.time.now());
        }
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
        let (id, aim, now) = (agent.id, member.aim() - agent.place, world.time.now());
        member.velocity = (to - agent.place) / world.time.step();
        member.drift = member.drift.lerp(member.velocity, (world.time.step() / 0.15).min(1.0));
        if to != agent.place {
            world.entities.step(id, world.entities.to_local(id, to));
        }
        agent.place = world.entities.world_pos(id);
        if member.aim() == to && !member.is_walking {
            member.home = agent.place;
        }
        (member.place, member.turn, member.is_astray) =
            (agent.place, (world.time.tick, true), member.is_walking);
        if member.is_walking {
            let facing = world
                .entities
                .direction_for(id, aim.normalize_or_zero() + 0.5 * member.drift / agent.pace.max(1e-9));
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
    fn take_stock(&mut self, index: usize, neighbours: &[Neighbour], wanted: DVec2, has_pushed: bool) {
        let (own, now, dt) = (self.agents[index], self.world.time.now(), self.world.time.step());
        let touching = || neighbours.iter().take_while(|it| it.gap < 0.3 * own.size + own.pace * dt);
        let is_shut_out = own.avoids
            && touching().any(|it| self.agents[it.index].avoids && self.holds_goal(index, it.index));
        let walkers =
            neighbours.iter().take(FORESIGHT.1).map(|it| &self.members[it.index]).filter(|it| it.is_walking);
        let heard = walkers.map(|it| it.headway.stirred).fold(0.0, f64::max);
        let Member { headway, velocity, wish, is_walking, .. } = &mut self.members[index];
        if velocity.dot(wanted) < 0.3 * wanted.length_squared() {
            headway.impatience = (headway.impatience + dt).min(MOST_IMPATIENCE);
        } else if !has_pushed {
            headway.impatience = (headway.impatience - dt).max(0.0);
        }
        let Some(wish) = wish.filter(|_| *is_walking) else { return };
        let is_making_room = has_pushed && own.avoids && headway.delay(now) < 2.0 * LONGEST_WAIT;
        if is_making_room || own.place.distance(headway.mark) > 2.0 * own.size + 4.0 {
            (headway.mark, headway.stirred) = (own.place, now);
        }
        headway.stirred = headway.stirred.max(heard);
        // Those who stand at its goal fill about this much of a circle. The further out it is, the longer it tries.
        let gathered = self.gathered.get(&key_of(wish.goal)).unwrap_or(&1.0);
        let excess = own.place.distance(wish.goal) / (own.size * (1.0 + (gathered / 0.6).sqrt()));
        let patience = (1.5 * excess * excess * excess).min(8.0);
        headway.is_crowded_out = is_shut_out && (excess < 1.0 || headway.delay(now) > patience);
    }
}

/// Brings a member up to date with what else has become of it. Returns whether it still belongs.
fn update_member(
    entities: &mut Entities,
    time: &Time,
    moves: &mut Moves,
    id: EntityId,
    member: &mut Member,
) -> bool {
    let (place, is_walking) = (entities.world_pos(id), moves.is_on_a_walk(entities, id));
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
        (is_walking && member.is_walking, place, (time.tick, false));
    entities.move_of(id).is_none_or(|(_, kind)| kind.is_walk)
        && (is_walking || member.avoids || entities[id].is_wall())
}

pub fn steer_crowd(world: &mut World) {
    if world.crowd.members.is_empty() || world.time.is_frozen() {
        return;
    }
    let mut all = std::mem::take(&mut world.crowd.members);
    all.retain(|id, member| update_member(&mut world.entities, &world.time, &mut world.moves, *id, member));
    world.crowd.members = all;
    if !world.crowd.members.values().any(Member::is_astir) {
        return;
    }
    let agents: Vec<Agent> =
        world.crowd.members.iter().map(|(id, member)| Agent::new(world, *id, member)).collect();
    let (members, mut gathered): (Vec<Member>, _) =
        (world.crowd.members.values().cloned().collect(), FxHashMap::default());
    for wish in members.iter().filter(|member| !member.is_walking).filter_map(|member| member.wish) {
        *gathered.entry(key_of(wish.goal)).or_default() += 1.0;
    }
    let mut order: Vec<_> = members
        .iter()
        .zip(0..)
        .filter(|(it, _)| it.is_astir())
        .map(|(it, index)| (it.rank(world.time.now()), index))
        .collect();
    order.sort_unstable();
    let tree = Bvh::new(agents.iter().map(|agent| Bounds::around([agent.place]).grown(agent.reach)));
    let mut tick = Tick {
        has_moved: vec![false; agents.len()],
        world: world,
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
    world.crowd.members.values_mut().zip(members).for_each(|(kept, member)| *kept = member);
}
