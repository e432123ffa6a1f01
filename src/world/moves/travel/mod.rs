//! `travel_to`: a body runs, jumps and drops to a destination.
//!
//! The move drives the real body, in steps that end at the keyframes of its plan.

mod platforms;
mod ride;

use std::collections::VecDeque;
use std::rc::Rc;

use glam::DVec2;

use super::{DynamicMove, MoveKind, Progress};
use crate::action::Reason;
use crate::motion::INSTANT;
use crate::space::{Abilities, Flight, Leg, PlatformGoal, PlatformPlanner};
use crate::world::walls::NearbyWalls;
use crate::world::{EntityId, Spot, World, body, placement, planner_cache};
use ride::{NextStep, Ride, RideTarget};

/// The seconds between two checks for changes to the level or the target. This is just short of a whole
/// number of ticks, so that rounding does not decide the tick of a check.
const POLL_INTERVAL: f64 = 0.1 - 1e-6;
/// The longest step in the air, in seconds. Such a step deviates from the parabola by far less than a
/// flight's clearance.
const MAX_AIR_STEP: f64 = 1.0 / 120.0;
/// If the body is this many pixels off its plan, it plans again.
const MAX_DEVIATION: f64 = 0.5;
/// The move ends as blocked when the body has pressed on a wall for this long.
const MAX_STUCK_SECONDS: f64 = 2.0;
/// The move also ends as blocked when this many flights in a row have missed.
const MAX_MISSES: u32 = 8;

#[derive(Clone)]
struct Plan {
    planner: Rc<PlatformPlanner>,
    /// Where the target was when the plan was made, counted from any moving platform that it is on.
    target: DVec2,
    legs: VecDeque<Leg>,
    /// Whether the legs lead only as far as the place where a moving platform is boarded.
    is_approach: bool,
    ride: Option<Box<Ride>>,
}

#[derive(Clone)]
pub struct Travel {
    target: Spot,
    jump: f64,
    within: Option<f64>,
    /// The plan's positions are in the planner's space, where gravity points down.
    plan: Option<Plan>,
    /// The world's time of the next check for changes.
    next_poll: f64,
    /// Where this move last left the body.
    last_pos: DVec2,
    stuck_seconds: f64,
    misses: u32,
}

impl Travel {
    pub const KIND: &MoveKind = &MoveKind { stops_at_walls: true, ..MoveKind::named("travel_to") };

    pub fn new(target: Spot, jump: f64, within: Option<f64>) -> Travel {
        Travel {
            target,
            jump,
            within,
            plan: None,
            next_poll: 0.0,
            last_pos: DVec2::ZERO,
            stuck_seconds: 0.0,
            misses: 0,
        }
    }

    /// Returns the target, or the spot that the target's `stand` field names. A point is in world space.
    fn destination(&self, world: &World, id: EntityId) -> Spot {
        let target = match self.target {
            Spot::Point(pos) => return Spot::Point(world.entities.to_world(id, pos)),
            Spot::Entity(target) => &world.entities[target],
        };
        match target.extras.stand {
            Some(Spot::Point(point)) => Spot::Point(
                target.parent.map_or(point, |it| world.entities.child_space(it).transform_point(point)),
            ),
            Some(Spot::Entity(marker)) if world.entities.is_alive(marker) => Spot::Entity(marker),
            _ => self.target,
        }
    }

    /// Returns the target if it is a solid body, which the traveller can only stand beside.
    fn solid_target(&self, world: &World, id: EntityId) -> Option<EntityId> {
        let is_solid_body =
            |it: &EntityId| world.entities[*it].is_wall() && world.entities[*it].body.is_some();
        self.destination(world, id).entity().filter(is_solid_body)
    }

    fn distance(&self, world: &World, id: EntityId) -> f64 {
        world.entities.world_pos(id).distance(world.entities.spot_pos(self.destination(world, id)))
    }

    fn has_arrived(&self, world: &World, id: EntityId) -> bool {
        let touches =
            |other| world.entities.hitbox(id).grown(0.01).overlaps(&world.entities.hit_bounds(other));
        world.entities[id].body.as_ref().is_some_and(|body| body.is_standing() && body.velocity.y == 0.0)
            && (self.distance(world, id) <= self.within.unwrap_or(0.0) + 1e-6
                || self.solid_target(world, id).is_some_and(touches))
    }

    /// Returns whether the target is a body in the air, whose landing point is not known yet.
    fn is_target_falling(&self, world: &World, id: EntityId) -> bool {
        let body =
            self.destination(world, id).entity().and_then(|target| world.entities[target].body.as_deref());
        body.is_some_and(|body| body.gravity != 0.0 && !body.is_standing())
    }

    fn goal(&self, world: &World, id: EntityId, planner: &PlatformPlanner) -> (PlatformGoal, RideTarget) {
        let spot = self.destination(world, id);
        let size = world.entities.hitbox(id).size();
        let point = flip_for_gravity(world, id, world.entities.spot_pos(spot));
        // A target point may be at the body's feet or at its head. The body may stand on, in or under a
        // target entity.
        let tolerance =
            size.y + spot.entity().map_or(0.0, |target| world.entities.hit_bounds(target).size().y);
        let feet_y = |it: EntityId| {
            let bounds = world.entities.hit_bounds(it);
            flip_for_gravity(world, id, bounds.min).y.max(flip_for_gravity(world, id, bounds.max).y)
        };
        let standing_point =
            spot.entity().filter(|it| world.entities[*it].body.is_some()).map_or(point, |target| {
                point.with_y(
                    feet_y(target) - feet_y(id) + flip_for_gravity(world, id, world.entities.world_pos(id)).y,
                )
            });
        let band = if self.is_target_falling(world, id) {
            (MAX_DEVIATION, f64::MAX)
        } else {
            (tolerance, tolerance)
        };
        let is_riding = spot.entity().is_some_and(|it| platforms::under(world, it).is_some());
        let surface = planner.terrain.surface_at(standing_point, band, size.x / 2.0 + MAX_DEVIATION);
        let surface = surface.filter(|_| !is_riding);
        let stand = surface.map(|index| (index, planner.terrain.surfaces[index].clamp(point.x, 0.0)));
        let within = if is_riding { 0.0 } else { self.within.unwrap_or(0.0) };
        (
            PlatformGoal { point, stand, within },
            RideTarget { point: standing_point, band, entity: spot.entity() },
        )
    }

    fn planner(&self, world: &mut World, id: EntityId) -> Rc<PlatformPlanner> {
        let speed = world.entities.place(id).speed;
        let ignored = self.solid_target(world, id);
        let body = world.entities.body_mut(id);
        let abilities =
            Abilities { speed, gravity: body.gravity.abs(), jump: self.jump, step: body.physics.step };
        planner_cache::planner_for(world, id, abilities, ignored)
    }

    /// Plans again if the level or the target has changed. Returns false if there is no route.
    fn replan_if_needed(&mut self, world: &mut World, id: EntityId, now: f64) -> bool {
        self.next_poll = now + POLL_INTERVAL;
        let planner = self.planner(world, id);
        let spot = self.destination(world, id);
        if let Some(target) = spot.entity() {
            body::riding::carry(world, target, true);
        }
        let platform = spot.entity().and_then(|it| platforms::under(world, it));
        let target =
            world.entities.spot_pos(spot) - platform.map_or(DVec2::ZERO, |it| world.entities.world_pos(it));
        let is_current =
            |plan: &Plan| plan.target.distance(target) < 1e-6 && Rc::ptr_eq(&planner, &plan.planner);
        if self.plan.as_ref().is_some_and(is_current) {
            return true;
        }
        let here = flip_for_gravity(world, id, world.entities.world_pos(id));
        let (goal, ride_target) = self.goal(world, id, &planner);
        let start = planner.terrain.surface_at(here, (MAX_DEVIATION, MAX_DEVIATION), MAX_DEVIATION);
        let mut plan =
            Plan { planner: planner.clone(), target, legs: VecDeque::new(), is_approach: false, ride: None };
        match start.and_then(|start| planner.plan((start, here.x), &goal)) {
            Some(legs) => plan.legs = legs.into(),
            None => match ride::plan(world, id, &planner, &goal, &ride_target) {
                Some(NextStep::Approach(legs)) => (plan.legs, plan.is_approach) = (legs.into(), true),
                Some(NextStep::Ride(ride)) => plan.ride = Some(ride.into()),
                // Wait for the target to land.
                None if self.is_target_falling(world, id) => {}
                None => return false,
            },
        }
        self.plan = Some(plan);
        true
    }

    /// Spends `seconds` on the plan's ride, if it has one. Returns the seconds that were used.
    fn advance_ride(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Option<f64> {
        let plan = self.plan.as_mut()?;
        let ride = plan.ride.as_mut()?;
        let x = world.entities.world_pos(id).x;
        let used = ride.advance(world, id, seconds);
        let is_stuck = !ride.is_waiting() && (world.entities.world_pos(id).x - x).abs() < 1e-6;
        self.stuck_seconds = if is_stuck { self.stuck_seconds + seconds } else { 0.0 };
        plan.ride.take_if(|_| used.is_some());
        Some(used.unwrap_or(seconds))
    }

    fn depart_if_due(&mut self, world: &mut World, id: EntityId) {
        let ride = self.plan.as_ref().and_then(|plan| plan.ride.as_ref());
        if let Some(was_ready) = ride.and_then(|ride| ride.depart_if_due(world, id)) {
            self.plan = None;
            self.misses = if was_ready { 0 } else { self.misses + 1 };
        }
    }

    /// Steers through the air for up to `seconds`. Returns the seconds that were used.
    fn advance_in_air(&mut self, world: &mut World, id: EntityId, now: f64, seconds: f64) -> f64 {
        let Some(current_flight) = world.entities.body_mut(id).flight.take() else {
            body::drive_body(world, id, 0.0, seconds);
            self.plan = None;
            return seconds;
        };
        let flight = &current_flight.0;
        let time = now - current_flight.1;
        let speed = world.entities.place(id).speed;
        let seconds = seconds
            .min(MAX_AIR_STEP)
            .min(flight.next_keyframe(time + INSTANT).map_or(f64::MAX, |keyframe| keyframe - time));
        let dx = flight.at(time + seconds).x - world.entities.world_pos(id).x;
        body::drive_body(world, id, (dx / seconds).clamp(-speed, speed), seconds);
        if !world.entities.body_mut(id).is_standing() {
            world.entities.body_mut(id).flight = Some(current_flight);
        } else if flip_for_gravity(world, id, world.entities.world_pos(id))
            .distance(flight.at(flight.seconds()))
            > 4.0 * MAX_DEVIATION
        {
            self.plan = None;
            self.misses += 1;
        } else {
            self.misses = 0;
        }
        seconds
    }

    /// Runs toward the end of the current leg for up to `seconds`, and takes off on reaching it. Returns the
    /// seconds that were used.
    fn advance_on_ground(&mut self, world: &mut World, id: EntityId, now: f64, seconds: f64) -> f64 {
        let x = world.entities.world_pos(id).x;
        let speed = world.entities.place(id).speed;
        let distance_left =
            self.within.map_or(f64::MAX, |within| (self.distance(world, id) - within).max(1e-3));
        let Some(plan) = self.plan.as_mut().filter(|plan| !plan.legs.is_empty()) else { return seconds };
        let gap = plan.legs[0].to.x - x;
        let needed = gap.abs() / speed;
        let run_seconds = seconds.min(gap.abs().min(distance_left) / speed);
        if gap.abs() > 1e-9 {
            body::drive_body(world, id, speed.copysign(gap), run_seconds);
            let is_stuck = (world.entities.world_pos(id).x - x).abs() < 0.5 * speed * run_seconds;
            self.stuck_seconds = if is_stuck { self.stuck_seconds + seconds } else { 0.0 };
            if is_stuck {
                self.plan.take_if(|_| now >= self.next_poll - seconds);
                return seconds;
            }
            // The body falls as soon as it is past an edge, which is slightly before its planned drop begins.
            let drops =
                !world.entities.body_mut(id).is_standing() && (needed - run_seconds) * speed < MAX_DEVIATION;
            if run_seconds < needed && !drops {
                return run_seconds;
            }
        }
        let Some(leg) = plan.legs.pop_front() else { return run_seconds };
        if (flip_for_gravity(world, id, world.entities.world_pos(id)).y - leg.to.y).abs()
            > 2.0 * MAX_DEVIATION + world.entities.body_mut(id).physics.step
        {
            self.plan = None;
            self.misses += 1;
        } else if let Some(flight) = leg.flight {
            take_off(world, id, flight, now + run_seconds);
        }
        run_seconds
    }

    /// Advances for up to `seconds`. Returns the seconds that were used, or the reason why the move has
    /// ended.
    fn advance_once(
        &mut self,
        world: &mut World,
        id: EntityId,
        now: f64,
        seconds: f64,
    ) -> Result<f64, Reason> {
        let body = world.entities.body_mut(id);
        if body.gravity == 0.0 {
            return Err(Reason::Unreachable);
        }
        if body.flight.is_some() || !body.is_standing() || body.velocity.y * body.gravity < 0.0 {
            let is_planned =
                body.flight.as_ref().is_some_and(|it| now - it.1 < it.0.seconds() + POLL_INTERVAL);
            if now >= self.next_poll && !is_planned {
                self.next_poll = now + POLL_INTERVAL;
                let lowest = self.planner(world, id).terrain.lowest;
                if flip_for_gravity(world, id, world.entities.world_pos(id)).y > lowest + 1e3 {
                    return Err(Reason::Unreachable);
                }
            }
            return Ok(self.advance_in_air(world, id, now, seconds));
        }
        self.plan.take_if(|plan| match &plan.ride {
            Some(ride) => !ride.still_holds(world, id),
            None => plan.is_approach && plan.legs.is_empty(),
        });
        let is_at_the_end =
            self.plan.as_ref().is_some_and(|plan| plan.legs.is_empty() && plan.ride.is_none());
        if self.has_arrived(world, id) {
            return Err(Reason::Done);
        } else if self.stuck_seconds > MAX_STUCK_SECONDS || self.misses > MAX_MISSES {
            return Err(Reason::Blocked);
        } else if world.entities.place(id).speed == 0.0 {
            return Ok(seconds);
        } else if (self.plan.is_none() || is_at_the_end || now >= self.next_poll)
            && !self.replan_if_needed(world, id, now)
        {
            return Err(Reason::Unreachable);
        }
        if let Some(used) = self.advance_ride(world, id, seconds) {
            return Ok(used);
        }
        if self.plan.as_ref().is_some_and(|plan| plan.legs.is_empty()) && !self.is_target_falling(world, id) {
            return Err(Reason::Done);
        }
        Ok(self.advance_on_ground(world, id, now, seconds))
    }
}

/// Starts a flight at this time of the traveller.
fn take_off(world: &mut World, id: EntityId, flight: Flight, time: f64) {
    if flight.nudge != DVec2::ZERO {
        let nudge = flip_for_gravity(world, id, flight.nudge);
        body::leave_ground(&mut world.entities, id, nudge);
    }
    let body = world.entities.body_mut(id);
    body.velocity.y = -flight.launch * body.gravity.signum();
    body.flight = Some(Box::new((flight, time)));
    body.add_step(DVec2::ZERO, world.time.tick);
}

/// Converts a point between world space and the planner's space, where the body's gravity points down.
fn flip_for_gravity(world: &World, id: EntityId, point: DVec2) -> DVec2 {
    let is_upside_down = world.entities[id].body.as_ref().is_some_and(|body| body.gravity < 0.0);
    if is_upside_down { point.with_y(-point.y) } else { point }
}

impl DynamicMove for Travel {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        if seconds == 0.0 {
            return self.has_arrived(world, id).then_some((Reason::Done, 0.0));
        }
        body::resolve_overlaps(world, id);
        let start = world.entities.world_pos(id);
        let tick = world.time.tick;
        let is_at_rest = |ground| placement::is_at_rest(&world.entities, &world.time, ground);
        if start.distance(self.last_pos) > MAX_DEVIATION && world.entities.ground(id).is_none_or(is_at_rest) {
            self.plan = None;
            body::check_ground(world, id, &mut NearbyWalls::new(0.0));
        }
        // A flight that no move has steered since the last tick is over.
        let body = world.entities.body_mut(id);
        let is_over =
            body.is_standing() && body.velocity.y * body.gravity >= 0.0 || body.step_tick + 1 < tick;
        body.flight.take_if(|_| is_over);
        let mut left = seconds;
        for _ in 0..10_000 {
            match self.advance_once(world, id, world.time.now_for(&world.entities, id) - left, left) {
                Ok(spent) if spent < left - INSTANT => left -= spent,
                Ok(_) => break,
                // A move that got nowhere returns no time. Otherwise a script that retries at once would loop
                // forever.
                Err(reason) => {
                    return Some((reason, if world.entities.world_pos(id) == start { 0.0 } else { left }));
                }
            }
        }
        self.depart_if_due(world, id);
        self.last_pos = world.entities.world_pos(id);
        None
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        let arc = |flight: &Flight, from: f64| -> Vec<DVec2> {
            (0..=16)
                .map(|step| flight.at(from + (flight.seconds() - from).max(0.0) * f64::from(step) / 16.0))
                .collect()
        };
        let current_flight = world.entities[id].body.as_ref().and_then(|body| body.flight.as_deref());
        let mut points = current_flight.map_or(Vec::new(), |(flight, began)| {
            arc(flight, world.time.now_for(&world.entities, id) - began)
        });
        for leg in self.plan.iter().flat_map(|plan| &plan.legs) {
            points.extend(leg.flight.as_ref().map_or(vec![leg.to], |flight| arc(flight, 0.0)));
        }
        if let Some(flight) = self.plan.as_ref().and_then(|plan| plan.ride.as_ref()?.flight()) {
            points.extend(arc(flight, 0.0));
        }
        [world.entities.world_pos(id)]
            .into_iter()
            .chain(points.into_iter().map(|point| flip_for_gravity(world, id, point)))
            .collect()
    }
}
