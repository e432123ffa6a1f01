//! A walk while the crowd steers the walker: keeping the route up to date, and deciding when it ends.

use glam::DVec2;

use super::{Walk, WalkGoal, is_settled};
use crate::action::Reason;
use crate::space::{Bounds, Convex, Edge, RouteStatus};
use crate::world::crowd::{MAX_BLOCKED_SECONDS, WalkProgress, passage};
use crate::world::moves::{DynamicMove, Progress};
use crate::world::{EntityId, Spot, World, crowd, navigation};

/// A walker that is off its route rejoins the route at a point at least this many seconds of walking away.
const REJOIN_SECONDS: f64 = 1.0;
/// The seconds between two attempts to plan a route that other walkers have blocked.
const RETRY_INTERVAL: f64 = 0.6;
/// How many times a walk goes around a jam before it gives up.
const MAX_JAMS: u32 = 8;

impl Walk {
    /// Finds a way back to the route. If the walker is held up, this also measures the room beside the route.
    pub(super) fn poll_in_crowd(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &WalkGoal,
        is_new_route: bool,
    ) {
        let Some(member) = world.crowd.get_mut(id) else { return };
        let is_held_up = member.progress.impatience > 0.0;
        let here = world.entities.world_pos(id);
        let was_off_route =
            world.crowd.get_mut(id).is_some_and(|member| std::mem::take(&mut member.is_off_route));
        if was_off_route && !is_new_route && !self.ahead.is_empty() {
            self.rejoin_route(world, id, goal);
        }
        let is_stalled = |progress: &WalkProgress| progress.stalled_seconds(world.time.now()) > 0.5;
        if is_held_up && world.crowd.progress_of(id).is_some_and(is_stalled) {
            // The walker may be held up by a solid that is not a walker.
            let next = [
                here,
                self.ahead.front().map_or(here, |next| here.move_towards(*next, goal.walker.radius + 8.0)),
            ];
            let filter = |world: &World, solid| {
                !navigation::is_in_route_graph(&world.entities, &world.time, solid)
                    && !world.crowd.steers_around(&world.time, id, solid)
            };
            if navigation::first_blocker(world, goal.walker, &next, filter).is_some() {
                self.plan(world, id, goal, true);
            }
        }
        let wants_room = is_held_up && self.status != RouteStatus::Blocked;
        let passage = wants_room
            .then(|| passage::find_passage(world, goal.walker, &self.path_ahead(world, id)))
            .flatten();
        if let Some(member) = world.crowd.get_mut(id) {
            member.passage = passage.map(Into::into);
        }
    }

    /// Heads for the last of the next points that are in a straight line from the walker. If there is none, plans a
    /// way back to the route.
    fn rejoin_route(&mut self, world: &mut World, id: EntityId, goal: &WalkGoal) {
        let here = world.entities.world_pos(id);
        let rejoin_distance = REJOIN_SECONDS * world.entities.effective_speed(id, self.speed);
        let far = self.ahead.iter().position(|point| point.distance(here) > rejoin_distance);
        let last = far.unwrap_or(self.ahead.len() - 1);
        let filter = |world: &World, solid| is_settled(world, id, solid);
        // Members never overlap, so a jam that the walker reaches into has cleared.
        let gap_to = |jam: &Convex| if jam.contains(here) { 0.0 } else { jam.nearest(here).distance(here) };
        self.jams.retain(|jam| gap_to(jam) > 0.9 * goal.walker.radius);
        let mut is_straight = |index: &usize| {
            let line = Edge { from: here, to: self.ahead[*index] };
            let enters = |jam: &Convex| jam.comes_within(&line, gap_to(jam).min(goal.walker.radius) - 1e-4);
            !self.jams.iter().any(enters) && navigation::is_straight_route(world, goal.walker, line, filter)
        };
        if let Some(next) =
            Some(last).filter(&mut is_straight).or_else(|| (0..last).take_while(is_straight).last())
        {
            return self.ahead.drop_first(next);
        }
        let back = navigation::plan_route(world, goal.walker, here, self.ahead[last], &self.jams, filter);
        if back.status != RouteStatus::Arrives {
            return self.plan(world, id, goal, false);
        }
        self.ahead.edit(|points| {
            points.drain(..=last);
            back.points.into_iter().skip(1).rev().for_each(|point| points.push_front(point));
        });
    }

    /// If only crowd members block the route, returns that route up to the first of those members.
    pub(super) fn route_to_queue(
        &self,
        world: &mut World,
        id: EntityId,
        goal: &WalkGoal,
    ) -> Option<Vec<DVec2>> {
        let has_walked = |world: &World, solid| world.crowd.get(solid).is_some();
        let filter = |world: &World, solid| is_settled(world, id, solid) && !has_walked(world, solid);
        let route =
            navigation::plan_route(world, goal.walker, world.entities.world_pos(id), goal.point, &[], filter);
        let mut points = self
            .truncate_at_goal(&route.points, goal)
            .or((route.status == RouteStatus::Arrives).then_some(route.points))?;
        let is_queuing = |world: &World, solid| has_walked(world, solid) && is_settled(world, id, solid);
        let mut is_blocked =
            |from, to| navigation::first_blocker(world, goal.walker, &[from, to], is_queuing).is_some();
        let last = points.windows(2).position(|leg| is_blocked(leg[0], leg[1]))?;
        let from = points[last];
        let mut free = points[last];
        let mut blocked = points[last + 1];
        for _ in 0..20 {
            let middle = free.midpoint(blocked);
            *if is_blocked(from, middle) { &mut blocked } else { &mut free } = middle;
        }
        points.splice(last + 1.., [free.move_towards(from, 0.5 + 0.02 * goal.walker.radius)]);
        Some(points)
    }

    /// At the end of a route that a crowd member blocks, waits for that member to move on. Returns whether
    /// the walker is still waiting.
    pub(super) fn wait_in_queue(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &WalkGoal,
        seconds: f64,
    ) -> bool {
        if self.status != RouteStatus::Blocked || self.blocked_seconds >= MAX_BLOCKED_SECONDS {
            return false;
        }
        let around = Bounds::around([world.entities.world_pos(id)]).grown(goal.walker.radius + 1.0);
        if self.blocked_seconds == 0.0
            && !navigation::walls_near(&mut world.entities, &mut world.index, goal.walker, &around)
                .iter()
                .any(|it| world.crowd.get(*it).is_some())
        {
            return false;
        }
        self.seconds_since_retry += seconds;
        self.blocked_seconds += seconds;
        if self.seconds_since_retry >= RETRY_INTERVAL {
            self.seconds_since_retry = 0.0;
            self.plan(world, id, goal, false);
        }
        true
    }

    /// Updates the walk for the position that the crowd has moved the walker to.
    pub(super) fn advance_in_crowd(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &WalkGoal,
        seconds: f64,
        is_new_route: bool,
    ) -> Progress {
        let here = world.entities.world_pos(id);
        let now = world.time.now();
        let near = (1.01
            * world.entities.effective_speed(id, self.speed)
            * world.time.step_for(&world.entities, id))
        .max(goal.walker.radius / 4.0);
        while self
            .ahead
            .front()
            .is_some_and(|next| next.distance(here) < if self.ahead.len() > 1 { near } else { 1e-9 })
        {
            self.ahead.drop_first(1);
        }
        let progress = world.crowd.progress_of(id)?.clone();
        if progress.is_crowded_out || self.truncate_at_goal(&[here], goal).is_some() {
            self.status = if self.status == RouteStatus::Unreachable && progress.is_crowded_out {
                self.status
            } else {
                RouteStatus::Arrives
            };
            return self.arrive(world, id, 0.0);
        }
        // If the route does not reach the goal, other walkers may already occupy its end.
        if self.ahead.is_empty()
            || (self.status != RouteStatus::Arrives && progress.stalled_seconds(now) > MAX_BLOCKED_SECONDS)
        {
            if self.wait_in_queue(world, id, goal, seconds) {
                return None;
            } else if self.is_over(goal, is_new_route) {
                if let (Spot::Point(point), RouteStatus::Arrives, None) =
                    (self.target, self.status, self.within)
                {
                    world.entities.step(id, point);
                }
                return self.arrive(world, id, 0.0);
            }
            self.plan(world, id, goal, false);
            return if self.status == RouteStatus::Arrives
                || progress.stalled_seconds(now) <= MAX_BLOCKED_SECONDS && !self.ahead.is_empty()
            {
                None
            } else {
                self.arrive(world, id, 0.0)
            };
        }
        if progress.stalled_seconds(now) < 0.1 {
            self.seconds_since_retry = 0.0;
            self.blocked_seconds = 0.0;
        }
        let gives_up = seconds > 0.0 && progress.should_give_up(now) && !self.go_around_jam(world, id, goal);
        gives_up.then_some((Reason::Blocked, 0.0))
    }

    /// Plans a route around the members that the walker has not got past. Returns whether there is one.
    fn go_around_jam(&mut self, world: &mut World, id: EntityId, goal: &WalkGoal) -> bool {
        if !self.avoids || self.jam_count >= MAX_JAMS {
            return false;
        }
        let next = self.ahead.front().copied().unwrap_or(goal.point);
        // A walker can also be stuck in a gap that is only just too narrow, where the member is beside it and not ahead.
        let touching = (self.jam_count > 0).then(|| crowd::touching_members(world, id));
        let discs = touching
            .filter(|it| !it.is_empty())
            .into_iter()
            .chain([crowd::members_in_the_way(world, id, next)]);
        let here = world.entities.world_pos(id);
        // The earlier jams may have cleared.
        let found = discs.flat_map(|jam| [[&self.jams[..], &jam].concat(), jam]).find(|jams| {
            let filter = |world: &World, solid| is_settled(world, id, solid);
            navigation::plan_route(world, goal.walker, here, goal.point, jams, filter).status
                == RouteStatus::Arrives
        });
        let Some(jams) = found else { return false };
        self.jams = jams;
        self.jam_count += 1;
        self.plan(world, id, goal, false);
        world.crowd.restart_progress(&world.entities, &world.time, id);
        true
    }
}
