//! Walking the shortest route, and finding another when something gets in the way.

mod among_others;

use std::collections::VecDeque;

use glam::DVec2;

use super::{MoveKind, Progress, Steer};
use crate::action::{Reason, leftover};
use crate::space::{Bounds, Route, RouteStatus, SKIN, sweep};
use crate::world::crowd::{LONGEST_WAIT, Wish};
use crate::world::navigation::{Ground, Walker};
use crate::world::{EntityId, Spot, World, crowd, navigation, placement};

/// Seconds between two looks at the whole way ahead.
const LOOK_EVERY: f64 = 0.2;
/// Seconds that it waits for a moving solid to pass.
const PATIENCE: f64 = 0.1;
/// It gives up after so many detours that brought it no nearer.
const MOST_DETOURS: u32 = 16;
/// Moving solids within this many seconds' walk are gone round. Those further off will have moved on.
const FORESIGHT: f64 = 1.5;

#[derive(Clone)]
pub struct Walk {
    /// A point is in the space of the walker's `pos`.
    target: Spot,
    within: Option<f64>,
    speed: Option<f64>,
    avoids: bool,
    /// The places in the world still to go to.
    ahead: VecDeque<DVec2>,
    reach: RouteStatus,
    /// How many it has had.
    routes: u32,
    /// What the route was made for.
    basis: Option<(DVec2, Ground)>,
    until_look: f64,
    /// Seconds held up since it last looked for a way round, and since it last got nearer.
    waited: (f64, f64),
    detours: u32,
    /// The least length that the way ahead has had.
    nearest: f64,
}

/// Where a walk leads, in the world.
struct Goal {
    point: DVec2,
    /// It is over as soon as the walker is in this box.
    beside: Option<Bounds>,
    walker: Walker,
}

impl Walk {
    pub const KIND: &MoveKind = &MoveKind { is_walk: true, ..MoveKind::named("walk_to") };

    pub fn new(target: Spot, within: Option<f64>, speed: Option<f64>, avoids: bool) -> Walk {
        let (ahead, reach, nearest) = (VecDeque::new(), RouteStatus::Arrives, f64::INFINITY);
        Walk {
            target,
            within,
            speed,
            avoids,
            ahead,
            reach,
            routes: 0,
            basis: None,
            until_look: 0.0,
            waited: (0.0, 0.0),
            detours: 0,
            nearest,
        }
    }

    fn goal(&self, world: &World, id: EntityId) -> Goal {
        let walker = Walker { id: Some(id), radius: world.entities[id].extras.radius, target: None };
        let target = match self.target {
            Spot::Point(pos) => {
                return Goal { point: world.entities.to_world(id, pos), beside: None, walker };
            }
            Spot::Entity(target) => &world.entities[target],
        };
        let point = match target.extras.stand {
            Some(Spot::Point(point)) => {
                target.parent.map_or(point, |parent| world.entities.inside(parent).transform_point(point))
            }
            Some(Spot::Entity(mark)) if world.entities.is_alive(mark) => world.entities.world_pos(mark),
            _ => {
                let (theirs, own) = (
                    world.entities.hit_bounds(target.id),
                    world.entities.hitbox(id).shifted(-world.entities.world_pos(id)),
                );
                let beside = Bounds { min: theirs.min - own.max, max: theirs.max - own.min }
                    .union(theirs.grown(walker.radius));
                let beside = (self.within.is_none() || target.is_wall()).then_some(beside);
                return Goal {
                    point: world.entities.world_pos(target.id),
                    beside,
                    walker: Walker { target: Some(target.id), ..walker },
                };
            }
        };
        Goal { point, beside: None, walker }
    }

    /// Finds the route round all solids at rest, and with `round_movers` round those nearby that move, too.
    fn plan(&mut self, world: &mut World, id: EntityId, goal: &Goal, round_movers: bool) {
        let from = world.entities.world_pos(id);
        let near = Bounds::around([from])
            .grown(goal.walker.radius + 8.0 + world.entities.pace(id, self.speed) * FORESIGHT);
        let counts = |world: &World, solid| {
            is_settled(world, id, solid)
                || (round_movers
                    && !world.crowd.steers_round(&world.time, id, solid)
                    && world.entities.hit_bounds(solid).intersects(&near))
        };
        let is_there = self.cut_short(&[from], goal).is_some();
        let mut route = match is_there {
            true => Route { points: vec![from], status: RouteStatus::Arrives },
            false => navigation::plan_route(world, goal.walker, from, goal.point, counts),
        };
        if let Some(short) = self.cut_short(&route.points, goal) {
            (route.points, route.status) = (short, RouteStatus::Arrives);
        }
        if route.status == RouteStatus::Blocked
            && let Some(points) = self.way_to_the_queue(world, id, goal)
        {
            route.points = points;
        }
        // What only passers-by rule out is waited for.
        if !round_movers || route.status == RouteStatus::Arrives || route.status == self.reach {
            (self.ahead, self.reach) = (route.points.into_iter().skip(1).collect(), route.status);
            self.routes += 1;
            self.basis = Some((goal.point, navigation::ground_for(world, goal.walker)));
        }
    }

    /// The route up to where it first comes near enough, if it does.
    fn cut_short(&self, points: &[DVec2], goal: &Goal) -> Option<Vec<DVec2>> {
        let legs = points.iter().zip(points.iter().skip(1).chain(points.last()));
        legs.enumerate().find_map(|(index, (from, to))| {
            let (length, direction) = (from.distance(*to), (*to - *from).normalize_or_zero());
            let within = self.within.map(|within| super::chase::room(*from, direction, goal.point, within));
            let beside = goal.beside.and_then(|beside| match beside.grown(SKIN).contains(*from) {
                true => Some(0.0),
                false => sweep(&Bounds::around([*from]), *to - *from, &beside.into())
                    .map(|contact| contact.fraction * length),
            });
            let room = within.into_iter().chain(beside).reduce(f64::min).filter(|room| *room <= length)?;
            Some([&points[..=index], &[*from + direction * room]].concat())
        })
    }

    fn legs(&self, from: DVec2) -> impl Iterator<Item = (DVec2, DVec2)> {
        std::iter::once(from).chain(self.ahead.iter().copied()).zip(self.ahead.iter().copied())
    }

    fn is_outdated(&self, world: &mut World, id: EntityId, goal: &Goal) -> bool {
        let Some((point, ground)) = &self.basis else { return true };
        *point != goal.point
            || *ground != navigation::ground_for(world, goal.walker)
            || navigation::first_blocker(world, goal.walker, &self.way(world, id), |world, it| {
                !navigation::is_charted(&world.entities, &world.time, it) && is_settled(world, id, it)
            })
            .is_some()
    }

    /// Waits for a moving solid, then tries to go round. Returns whether there is still hope.
    fn give_way(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &Goal,
        other: EntityId,
        seconds: f64,
    ) -> bool {
        let settled = is_settled(world, id, other);
        self.waited = (self.waited.0 + seconds, self.waited.1 + seconds);
        if settled || self.waited.0 >= PATIENCE {
            let before = self.ahead.clone();
            self.plan(world, id, goal, !settled);
            self.waited.0 = 0.0;
            self.detours += u32::from(self.ahead != before);
        }
        self.detours <= MOST_DETOURS && self.waited.1 < LONGEST_WAIT
    }

    fn remaining(&self, world: &World, id: EntityId) -> f64 {
        self.legs(world.entities.world_pos(id)).map(|(from, to)| from.distance(to)).sum()
    }

    /// At the end of its route: whether that is the end of the walk, and not a reason to plan again.
    fn is_over(&self, goal: &Goal, is_fresh: bool) -> bool {
        // The target may have moved, or the way opened, since the route was made.
        is_fresh
            || (self.reach == RouteStatus::Arrives
                && self.basis.as_ref().is_some_and(|(point, _)| *point == goal.point))
    }

    /// Goes along its route by itself.
    fn go_alone(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &Goal,
        mut seconds: f64,
        mut is_fresh: bool,
    ) -> Progress {
        let (pace, ground) =
            (world.entities.pace(id, self.speed), navigation::ground_for(world, goal.walker));
        let has_changed = self.basis.as_ref().is_some_and(|(_, before)| *before != ground);
        loop {
            let here = world.entities.world_pos(id);
            let Some(next) = self.ahead.front().copied() else {
                if self.waits_its_turn(world, id, goal, seconds) {
                    return None;
                } else if self.is_over(goal, is_fresh) {
                    return self.arrive(world, id, seconds);
                }
                self.plan(world, id, goal, false);
                is_fresh = true;
                continue;
            };
            let distance = here.distance(next);
            let left = leftover(seconds, if distance < 1e-9 { 0.0 } else { distance / pace });
            let to = if left.is_some() { next } else { here + (next - here) / distance * (pace * seconds) };
            let counts = |world: &World, it| {
                (has_changed || !navigation::is_charted(&world.entities, &world.time, it))
                    && !world.crowd.steers_round(&world.time, id, it)
            };
            if seconds > 0.0
                && let Some(other) = navigation::first_blocker(world, goal.walker, &[here, to], counts)
            {
                return (!self.give_way(world, id, goal, other, seconds)).then_some((Reason::Blocked, 0.0));
            }
            if distance > 1e-3 {
                world.entities.face(id, world.entities.to_local(id, to) - world.entities.place(id).pos);
            }
            world.entities.step(id, world.entities.to_local(id, to));
            let Some(left) = left else {
                let length = self.remaining(world, id);
                if length < self.nearest - 4.0 {
                    (self.nearest, self.detours, self.waited) = (length, 0, (0.0, 0.0));
                }
                return None;
            };
            self.ahead.pop_front();
            seconds = left;
        }
    }

    fn arrive(&self, world: &mut World, id: EntityId, left: f64) -> Progress {
        if let Spot::Entity(_) = self.target {
            world.entities.face(id, world.entities.spot_for(id, self.target) - world.entities.place(id).pos);
        }
        let reason = match self.reach {
            RouteStatus::Arrives => Reason::Done,
            RouteStatus::Unreachable => Reason::Unreachable,
            RouteStatus::Blocked => Reason::Blocked,
        };
        Some((reason, left))
    }
}

/// Whether a solid is likely to stay where it is. A walker that only waits its turn is not.
fn is_settled(world: &World, walker: EntityId, solid: EntityId) -> bool {
    placement::is_at_rest(&world.entities, &world.time, solid)
        && world.entities.move_of(solid).is_none_or(|(_, kind)| !kind.is_walk)
        && !world.crowd.steers_round(&world.time, walker, solid)
}

impl Steer for Walk {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let (goal, is_steered) = (self.goal(world, id), crowd::is_steered(world, id, self.avoids, seconds));
        self.until_look -= seconds;
        let mut is_fresh = false;
        if self.until_look <= 0.0 {
            self.until_look = LOOK_EVERY;
            is_fresh = self.is_outdated(world, id, &goal);
            if is_fresh {
                self.plan(world, id, &goal, false);
                self.nearest = f64::INFINITY;
            }
            self.look_among_others(world, id, &goal, is_fresh);
        }
        let progress = match is_steered {
            true => self.keep_up(world, id, &goal, seconds, is_fresh),
            false => self.go_alone(world, id, &goal, seconds, is_fresh),
        };
        if world.crowd.get(id).is_some() {
            let (next, remaining) = (
                self.ahead.front().copied().unwrap_or(world.entities.world_pos(id)),
                self.remaining(world, id),
            );
            let route = (self.routes, self.reach == RouteStatus::Arrives);
            let (pace, target) = (world.entities.pace(id, self.speed), goal.walker.target);
            world.crowd.set_wish(
                &world.entities,
                &world.time,
                id,
                Wish { next, remaining, pace, goal: goal.point, route, target },
            );
            if progress.is_some() {
                world.crowd.stand_in_crowd(&world.entities, id);
            }
        }
        progress
    }

    fn way(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        std::iter::once(world.entities.world_pos(id)).chain(self.ahead.iter().copied()).collect()
    }
}
