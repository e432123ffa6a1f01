//! Walking the shortest route, and planning again when something blocks the route.

mod in_crowd;
mod waypoints;

use glam::DVec2;

use super::chase::distance_to_circle;
use super::{DynamicMove, MoveKind, Progress, Reference};
use crate::action::{Reason, leftover};
use crate::content::Solid;
use crate::space::{Bounds, Convex, Route, RouteStatus, SKIN, sweep};
use crate::world::body::riding::{self, CarryMeter};
use crate::world::crowd::{MAX_BLOCKED_SECONDS, WalkIntent};
use crate::world::entity::Place;
use crate::world::navigation::{StaticWallsVersion, Walker};
use crate::world::{EntityId, Spot, World, crowd, navigation, placement};
use waypoints::Waypoints;

/// The seconds between two checks of the whole route ahead.
const POLL_INTERVAL: f64 = 0.2;
/// The seconds that a walker waits for a moving solid to pass.
const WAIT_BEFORE_DETOUR: f64 = 0.1;
/// A walker gives up after this many detours that brought it no nearer.
const MAX_DETOURS: u32 = 16;
/// A detour goes around the moving solids within this many seconds of walking. Solids that are further away
/// will have moved on.
const DETOUR_RANGE_SECONDS: f64 = 1.5;

#[derive(Clone)]
pub struct Walk {
    /// A point is in the same space as the walker's `pos`.
    target: Spot,
    within: Option<f64>,
    speed: Option<f64>,
    avoids: bool,
    ahead: Waypoints,
    status: RouteStatus,
    /// How many routes have been planned.
    route_count: u32,
    /// The goal and the static walls that the route was planned for.
    basis: Option<(DVec2, StaticWallsVersion)>,
    until_poll: f64,
    /// How long the walker has been held up since it last planned a detour.
    seconds_since_retry: f64,
    /// How long the walker has been held up since it last got nearer.
    blocked_seconds: f64,
    detours: u32,
    /// The shortest that the remaining route has been.
    best_remaining: f64,
    carried: CarryMeter,
    /// The places where crowd members could not make room, which the route goes around.
    jams: Vec<Convex>,
    jam_count: u32,
}

/// Where a walk leads, in world space.
struct WalkGoal {
    point: DVec2,
    /// The walk ends as soon as the walker is in this box.
    beside: Option<Bounds>,
    walker: Walker,
}

impl Walk {
    pub const TO_POINT: &MoveKind = &MoveKind { is_walk: true, ..MoveKind::to_point("walk_to") };
    pub const TO_ENTITY: &MoveKind = &MoveKind { reference: Reference::Ground, ..*Walk::TO_POINT };

    pub fn new(target: Spot, within: Option<f64>, speed: Option<f64>, avoids: bool) -> Walk {
        Walk {
            target,
            within,
            speed,
            avoids,
            ahead: Waypoints::default(),
            status: RouteStatus::Arrives,
            route_count: 0,
            basis: None,
            until_poll: 0.0,
            seconds_since_retry: 0.0,
            blocked_seconds: 0.0,
            detours: 0,
            best_remaining: f64::INFINITY,
            carried: CarryMeter::default(),
            jams: Vec::new(),
            jam_count: 0,
        }
    }

    /// Moves the route along with the walker's ground, if the target is on that ground too.
    #[inline]
    fn follow_ground(&mut self, world: &mut World, id: EntityId) {
        let Some(target) = self.target.entity().filter(|_| world.entities[id].body.is_some()) else { return };
        let shift = self.carried.take_shift(&world.entities, id);
        if !riding::shares_ground(&world.entities, id, target) {
            return riding::leave_carrier(&mut world.entities, id);
        }
        if shift != DVec2::ZERO {
            riding::carry(world, target, true);
            let basis = self.basis.as_mut().map(|(point, _)| point);
            self.ahead.edit(|points| points.iter_mut().chain(basis).for_each(|point| *point += shift));
        }
    }

    #[inline]
    fn walker(&self, world: &World, id: EntityId) -> Walker {
        let has_no_stand = |target: &EntityId| {
            world.entities[*target]
                .extras
                .stand
                .is_none_or(|it| it.entity().is_some_and(|it| !world.entities.is_alive(it)))
        };
        let target = self.target.entity().filter(has_no_stand);
        Walker { id: Some(id), radius: world.entities[id].extras.radius, target }
    }

    fn goal(&self, world: &World, id: EntityId) -> WalkGoal {
        let walker = self.walker(world, id);
        let target = match self.target {
            Spot::Point(pos) => {
                return WalkGoal { point: world.entities.to_world(id, pos), beside: None, walker };
            }
            Spot::Entity(target) => &world.entities[target],
        };
        let point = match target.extras.stand {
            Some(Spot::Point(point)) => target
                .parent
                .map_or(point, |parent| world.entities.child_space(parent).transform_point(point)),
            Some(Spot::Entity(marker)) if world.entities.is_alive(marker) => world.entities.world_pos(marker),
            _ => {
                let theirs = world.entities.hit_bounds(target.id);
                let own = world.entities.hitbox(id).shifted(-world.entities.world_pos(id));
                let beside = Bounds { min: theirs.min - own.max, max: theirs.max - own.min }
                    .union(theirs.grown(walker.radius));
                let beside = (self.within.is_none() || target.is_wall()).then_some(beside);
                return WalkGoal { point: world.entities.world_pos(target.id), beside, walker };
            }
        };
        WalkGoal { point, beside: None, walker }
    }

    /// Plans a route around all solids at rest. With `around_movers`, the route also avoids nearby solids
    /// that are moving.
    fn plan(&mut self, world: &mut World, id: EntityId, goal: &WalkGoal, around_movers: bool) {
        let from = world.entities.world_pos(id);
        let detour_range = world.entities.effective_speed(id, self.speed) * DETOUR_RANGE_SECONDS;
        let near = Bounds::around([from]).grown(goal.walker.radius + 8.0 + detour_range);
        let filter = |world: &World, solid| {
            is_settled(world, id, solid)
                || (around_movers
                    && !world.crowd.steers_around(&world.time, id, solid)
                    && world.entities.hit_bounds(solid).intersects(&near))
        };
        let has_arrived = self.truncate_at_goal(&[from], goal).is_some();
        let mut route = match has_arrived {
            true => Route { points: vec![from], status: RouteStatus::Arrives },
            false => navigation::plan_route(world, goal.walker, from, goal.point, &self.jams, filter),
        };
        if route.status != RouteStatus::Arrives && !self.jams.is_empty() {
            self.jams.clear();
            return self.plan(world, id, goal, around_movers);
        }
        if let Some(short) = self.truncate_at_goal(&route.points, goal) {
            route.points = short;
            route.status = RouteStatus::Arrives;
        }
        if route.status == RouteStatus::Blocked
            && let Some(points) = self.route_to_queue(world, id, goal)
        {
            route.points = points;
        }
        // If only moving solids block the new route, the walker keeps its old route and waits.
        if !around_movers || route.status == RouteStatus::Arrives || route.status == self.status {
            self.ahead.edit(|points| *points = route.points.into_iter().skip(1).collect());
            self.status = route.status;
            self.route_count += 1;
            self.basis = Some((goal.point, navigation::static_walls_version(world, goal.walker)));
        }
    }

    /// Returns the route up to where it first comes near enough to the goal, if it ever does.
    fn truncate_at_goal(&self, points: &[DVec2], goal: &WalkGoal) -> Option<Vec<DVec2>> {
        let legs = points.iter().zip(points.iter().skip(1).chain(points.last()));
        legs.enumerate().find_map(|(index, (from, to))| {
            let length = from.distance(*to);
            let direction = (*to - *from).normalize_or_zero();
            let within = self.within.map(|within| distance_to_circle(*from, direction, goal.point, within));
            let beside = goal.beside.and_then(|beside| match beside.grown(SKIN).contains(*from) {
                true => Some(0.0),
                false => sweep(&Bounds::around([*from]), *to - *from, &beside.into())
                    .map(|contact| contact.fraction * length),
            });
            let distance =
                within.into_iter().chain(beside).reduce(f64::min).filter(|distance| *distance <= length)?;
            Some([&points[..=index], &[*from + direction * distance]].concat())
        })
    }

    fn is_outdated(&mut self, world: &mut World, id: EntityId, goal: &WalkGoal) -> bool {
        let Some((point, static_walls)) = &mut self.basis else { return true };
        let filter = |world: &World, solid| {
            !navigation::is_in_route_graph(&world.entities, &world.time, solid)
                && is_settled(world, id, solid)
        };
        *point != goal.point
            || !static_walls.is_current(world, goal.walker)
            || (!static_walls.has_all_walls(world)
                && navigation::first_blocker(world, goal.walker, &self.path_ahead(world, id), filter)
                    .is_some())
    }

    /// Waits for a moving solid, and then tries a detour. Returns false if the walker should give up.
    fn wait_or_detour(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &WalkGoal,
        other: EntityId,
        seconds: f64,
    ) -> bool {
        let settled = is_settled(world, id, other);
        self.seconds_since_retry += seconds;
        self.blocked_seconds += seconds;
        if settled || self.seconds_since_retry >= WAIT_BEFORE_DETOUR {
            let before = self.ahead.clone();
            self.plan(world, id, goal, !settled);
            self.seconds_since_retry = 0.0;
            self.detours += u32::from(self.ahead != before);
        }
        self.detours <= MAX_DETOURS && self.blocked_seconds < MAX_BLOCKED_SECONDS
    }

    /// At the end of the route, returns whether the walk is over. Otherwise the walker should plan again.
    fn is_over(&self, goal: &WalkGoal, is_new_route: bool) -> bool {
        // The target may have moved, or a blocked route may have opened, since the route was planned.
        is_new_route
            || (self.status == RouteStatus::Arrives
                && self.basis.as_ref().is_some_and(|(point, _)| *point == goal.point))
    }

    /// Follows the route without crowd steering.
    fn advance_alone(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &WalkGoal,
        mut seconds: f64,
        mut is_new_route: bool,
    ) -> Progress {
        let speed = world.entities.effective_speed(id, self.speed);
        let has_changed = self.basis.as_mut().is_some_and(|(_, walls)| !walls.is_current(world, goal.walker));
        let is_surely_free = self.basis.as_ref().is_some_and(|(_, walls)| walls.has_all_walls(world));
        loop {
            let here = world.entities.world_pos(id);
            let Some(next) = self.ahead.front().copied() else {
                if self.wait_in_queue(world, id, goal, seconds) {
                    return None;
                } else if self.is_over(goal, is_new_route) {
                    return self.arrive(world, id, seconds);
                }
                self.plan(world, id, goal, false);
                is_new_route = true;
                continue;
            };
            let distance = here.distance(next);
            let left = leftover(seconds, if distance < 1e-9 { 0.0 } else { distance / speed });
            let to = if left.is_some() { next } else { here + (next - here) / distance * (speed * seconds) };
            let filter = |world: &World, it| {
                (has_changed || !navigation::is_in_route_graph(&world.entities, &world.time, it))
                    && !world.crowd.steers_around(&world.time, id, it)
            };
            if seconds > 0.0
                && !is_surely_free
                && let Some(other) = navigation::first_blocker(world, goal.walker, &[here, to], filter)
            {
                return (!self.wait_or_detour(world, id, goal, other, seconds))
                    .then_some((Reason::Blocked, 0.0));
            }
            if distance > 1e-3 {
                world.entities.face(id, world.entities.to_local(id, to) - world.entities.place(id).pos);
            }
            world.entities.step(id, world.entities.to_local(id, to));
            let Some(left) = left else {
                self.note_remaining(self.ahead.length_from(world.entities.world_pos(id)));
                return None;
            };
            self.ahead.drop_first(1);
            seconds = left;
        }
    }

    /// A fast path for most ticks, in which a walker outside any crowd goes part of the way to its next point. The
    /// result equals that of the full update. In any other case, this leaves the walk alone and returns `None`.
    #[inline(always)]
    fn stride(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Option<()> {
        let entity = &world.entities[id];
        let Place { pos: here, plain, uses_depth, speed, .. } = *world.entities.place(id);
        let is_alone = !self.avoids && entity.solid != Some(Solid::Yes) && world.crowd.get(id).is_none();
        let is_simple = plain && !uses_depth && (self.target.entity().is_none() || entity.body.is_none());
        if !is_alone || !is_simple || seconds <= 0.0 || self.until_poll - seconds <= 0.0 {
            return None;
        }
        let walker = self.walker(world, id);
        let speed = self.speed.unwrap_or(speed);
        let next = *self.ahead.front()?;
        let distance = here.distance(next);
        let (_, walls) = self.basis.as_mut()?;
        if distance <= speed * seconds + 1e-3 + speed * 1e-6 || !walls.is_current(world, walker) {
            return None;
        }
        let to = here + (next - here) / distance * (speed * seconds);
        let filter = |world: &World, it| !navigation::is_in_route_graph(&world.entities, &world.time, it);
        if !walls.has_all_walls(world)
            && navigation::first_blocker(world, walker, &[here, to], filter).is_some()
        {
            return None;
        }
        self.until_poll -= seconds;
        world.entities.step_and_face(id, to);
        self.note_remaining(distance - speed * seconds + self.ahead.length());
        Some(())
    }

    /// A walker that has got nearer has all its patience again.
    #[inline]
    fn note_remaining(&mut self, length: f64) {
        if length < self.best_remaining - 4.0 {
            self.best_remaining = length;
            self.detours = 0;
            self.seconds_since_retry = 0.0;
            self.blocked_seconds = 0.0;
        }
    }

    #[inline(never)]
    fn advance_fully(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        self.follow_ground(world, id);
        let goal = self.goal(world, id);
        let is_steered = crowd::update_membership(world, id, self.avoids, seconds);
        self.until_poll -= seconds;
        let mut is_new_route = false;
        if self.until_poll <= 0.0 {
            self.until_poll = POLL_INTERVAL;
            is_new_route = self.is_outdated(world, id, &goal);
            if is_new_route {
                self.plan(world, id, &goal, false);
                self.best_remaining = f64::INFINITY;
            }
            self.poll_in_crowd(world, id, &goal, is_new_route);
        }
        let progress = match is_steered {
            true => self.advance_in_crowd(world, id, &goal, seconds, is_new_route),
            false => self.advance_alone(world, id, &goal, seconds, is_new_route),
        };
        if world.crowd.get(id).is_some() {
            let intent = WalkIntent {
                next: self.ahead.front().copied().unwrap_or(world.entities.world_pos(id)),
                remaining: self.ahead.length_from(world.entities.world_pos(id)),
                speed: world.entities.effective_speed(id, self.speed),
                goal: goal.point,
                route_number: self.route_count,
                route_arrives: self.status == RouteStatus::Arrives,
                target: goal.walker.target,
            };
            world.crowd.set_intent(&world.entities, &world.time, id, intent);
            if progress.is_some() {
                world.crowd.stop_walking(&world.entities, id);
            }
        }
        progress
    }

    fn arrive(&self, world: &mut World, id: EntityId, left: f64) -> Progress {
        if let Spot::Entity(_) = self.target {
            let toward = world.entities.local_spot_pos(id, self.target) - world.entities.place(id).pos;
            world.entities.face(id, toward);
        }
        let reason = match self.status {
            RouteStatus::Arrives => Reason::Done,
            RouteStatus::Unreachable => Reason::Unreachable,
            RouteStatus::Blocked => Reason::Blocked,
        };
        Some((reason, left))
    }
}

/// Returns whether a solid is likely to stay where it is. A walker that is only waiting in a queue is not.
fn is_settled(world: &World, walker: EntityId, solid: EntityId) -> bool {
    placement::is_at_rest(&world.entities, &world.time, solid)
        && world.entities.move_of(solid).is_none_or(|(_, kind)| !kind.is_walk)
        && !world.crowd.steers_around(&world.time, walker, solid)
}

impl DynamicMove for Walk {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        if self.stride(world, id, seconds).is_some() { None } else { self.advance_fully(world, id, seconds) }
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        std::iter::once(world.entities.world_pos(id)).chain(self.ahead.iter().copied()).collect()
    }
}
