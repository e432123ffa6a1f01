//! A walk while the crowd steers its walker: keeping its route up to date, and knowing when it is over.

use glam::DVec2;

use super::{Goal, Walk, is_settled};
use crate::action::Reason;
use crate::space::{Bounds, RouteStatus};
use crate::world::crowd::{LONGEST_WAIT, passage};
use crate::world::moves::{Progress, Steer};
use crate::world::{EntityId, Spot, World, navigation};

/// One that has been led astray heads for a point of its route at least so many seconds' walk away.
const REJOIN: f64 = 1.0;
/// Seconds between two tries of a way that walkers have shut.
const TRY_EVERY: f64 = 0.6;

impl Walk {
    /// Finds the way back to its route, and if it is being held up, the room beside that.
    pub(super) fn look_among_others(&mut self, world: &mut World, id: EntityId, goal: &Goal, is_fresh: bool) {
        let Some(member) = world.crowd.get_mut(id) else { return };
        let (is_held, here) = (member.headway.impatience > 0.0, world.entities.world_pos(id));
        let was_astray = world.crowd.get_mut(id).is_some_and(|member| std::mem::take(&mut member.is_astray));
        if was_astray && !is_fresh && !self.ahead.is_empty() {
            let far = REJOIN * world.entities.pace(id, self.speed);
            let passed = self
                .ahead
                .iter()
                .position(|point| point.distance(here) > far)
                .unwrap_or(self.ahead.len() - 1);
            let back =
                navigation::plan_route(world, goal.walker, here, self.ahead[passed], |world, solid| {
                    is_settled(world, id, solid)
                });
            if back.status == RouteStatus::Arrives {
                self.ahead.drain(..=passed);
                back.points.into_iter().skip(1).rev().for_each(|point| self.ahead.push_front(point));
            } else {
                self.plan(world, id, goal, false);
            }
        }
        if is_held && world.crowd.headway_of(id).is_some_and(|headway| headway.delay(world.time.now()) > 0.5)
        {
            // A solid that is not a walker may be what holds it up.
            let next = [
                here,
                self.ahead.front().map_or(here, |next| here.move_towards(*next, goal.walker.radius + 8.0)),
            ];
            if navigation::first_blocker(world, goal.walker, &next, |world, it| {
                !navigation::is_charted(&world.entities, &world.time, it)
                    && !world.crowd.steers_round(&world.time, id, it)
            })
            .is_some()
            {
                self.plan(world, id, goal, true);
            }
        }
        let wants_room = is_held && self.reach != RouteStatus::Blocked;
        let passage =
            wants_room.then(|| passage::find_passage(world, goal.walker, &self.way(world, id))).flatten();
        if let Some(member) = world.crowd.get_mut(id) {
            member.passage = passage.map(Into::into);
        }
    }

    /// If only those who have been walking shut its way: that way, up to the first of them.
    pub(super) fn way_to_the_queue(
        &self,
        world: &mut World,
        id: EntityId,
        goal: &Goal,
    ) -> Option<Vec<DVec2>> {
        let has_walked = |world: &World, solid| world.crowd.get(solid).is_some();
        let counts = |world: &World, solid| is_settled(world, id, solid) && !has_walked(world, solid);
        let route =
            navigation::plan_route(world, goal.walker, world.entities.world_pos(id), goal.point, counts);
        let mut points = self
            .cut_short(&route.points, goal)
            .or((route.status == RouteStatus::Arrives).then_some(route.points))?;
        let mut is_shut = |from, to| {
            navigation::first_blocker(world, goal.walker, &[from, to], |world, it| {
                has_walked(world, it) && is_settled(world, id, it)
            })
            .is_some()
        };
        let last = points.windows(2).position(|leg| is_shut(leg[0], leg[1]))?;
        let (from, mut free, mut shut) = (points[last], points[last], points[last + 1]);
        for _ in 0..20 {
            let middle = free.midpoint(shut);
            *if is_shut(from, middle) { &mut shut } else { &mut free } = middle;
        }
        points.splice(last + 1.., [free.move_towards(from, 0.5 + 0.02 * goal.walker.radius)]);
        Some(points)
    }

    /// At the end of a route that is shut by one who has been walking: whether it waits for that one to go on.
    pub(super) fn waits_its_turn(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &Goal,
        seconds: f64,
    ) -> bool {
        if self.reach != RouteStatus::Blocked || self.waited.1 >= LONGEST_WAIT {
            return false;
        }
        let around = Bounds::around([world.entities.world_pos(id)]).grown(goal.walker.radius + 1.0);
        if self.waited.1 == 0.0
            && !navigation::walls_to(&mut world.entities, &mut world.index, goal.walker, &around)
                .iter()
                .any(|it| world.crowd.get(*it).is_some())
        {
            return false;
        }
        self.waited = (self.waited.0 + seconds, self.waited.1 + seconds);
        if self.waited.0 >= TRY_EVERY {
            self.waited.0 = 0.0;
            self.plan(world, id, goal, false);
        }
        true
    }

    /// Takes note of where the crowd has moved it to.
    pub(super) fn keep_up(
        &mut self,
        world: &mut World,
        id: EntityId,
        goal: &Goal,
        seconds: f64,
        is_fresh: bool,
    ) -> Progress {
        let (here, now) = (world.entities.world_pos(id), world.time.now());
        let near =
            (1.01 * world.entities.pace(id, self.speed) * world.time.step()).max(goal.walker.radius / 4.0);
        while self
            .ahead
            .front()
            .is_some_and(|next| next.distance(here) < if self.ahead.len() > 1 { near } else { 1e-9 })
        {
            self.ahead.pop_front();
        }
        let headway = world.crowd.headway_of(id)?.clone();
        if headway.is_crowded_out || self.cut_short(&[here], goal).is_some() {
            self.reach = if self.reach == RouteStatus::Unreachable && headway.is_crowded_out {
                self.reach
            } else {
                RouteStatus::Arrives
            };
            return self.arrive(world, id, 0.0);
        }
        // Others may have got to the end of a route that does not arrive.
        if self.ahead.is_empty() || (self.reach != RouteStatus::Arrives && headway.delay(now) > LONGEST_WAIT)
        {
            if self.waits_its_turn(world, id, goal, seconds) {
                return None;
            } else if self.is_over(goal, is_fresh) {
                if let (Spot::Point(point), RouteStatus::Arrives, None) =
                    (self.target, self.reach, self.within)
                {
                    world.entities.step(id, point);
                }
                return self.arrive(world, id, 0.0);
            }
            self.plan(world, id, goal, false);
            return if self.reach == RouteStatus::Arrives
                || headway.delay(now) <= LONGEST_WAIT && !self.ahead.is_empty()
            {
                None
            } else {
                self.arrive(world, id, 0.0)
            };
        }
        if headway.delay(now) < 0.1 {
            self.waited = (0.0, 0.0);
        }
        (seconds > 0.0 && headway.is_hopeless(now)).then_some((Reason::Blocked, 0.0))
    }
}
