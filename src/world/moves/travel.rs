//! A body that runs, jumps and drops to a place. It drives the real body, in steps that end where its plan turns.

use std::collections::VecDeque;
use std::rc::Rc;

use glam::DVec2;

use super::{MoveKind, Progress, Steer};
use crate::action::Reason;
use crate::motion::INSTANT;
use crate::space::{Abilities, Leg, PlatformGoal, PlatformPlanner};
use crate::world::walls::Nearby;
use crate::world::{EntityId, Spot, World, body, placement, terrains};

/// Seconds between two looks at the level and the target.
const LOOK_EVERY: f64 = 0.1;
/// The longest step in the air, in seconds. One so short leaves a parabola by far less than a flight's clearance.
const LONGEST_STEP: f64 = 1.0 / 120.0;
/// Pixels off its plan at which it makes another.
const ASTRAY: f64 = 0.5;
/// It is blocked when it has pressed on a wall for so many seconds, or so many flights in a row have gone wrong.
const PATIENCE: (f64, u32) = (2.0, 8);

#[derive(Clone)]
struct Plan {
    planner: Rc<PlatformPlanner>,
    /// Where the target was.
    target: DVec2,
    legs: VecDeque<Leg>,
}

#[derive(Clone)]
pub struct Travel {
    target: Spot,
    jump: f64,
    within: Option<f64>,
    /// Its places are in the planner's space, where gravity points down.
    plan: Option<Plan>,
    /// The world's time at which it looks again, and where it last left the body.
    next_look: f64,
    left_at: DVec2,
    stuck_for: f64,
    misses: u32,
}

/// Turns a place in the world into one where the body's gravity points down, or back.
fn upright(world: &World, id: EntityId, point: DVec2) -> DVec2 {
    let is_upside_down = world.entities[id].body.as_ref().is_some_and(|body| body.gravity < 0.0);
    if is_upside_down { point.with_y(-point.y) } else { point }
}

impl Travel {
    pub const KIND: &MoveKind = &MoveKind { stops_at_walls: true, ..MoveKind::named("travel_to") };

    pub fn new(target: Spot, jump: f64, within: Option<f64>) -> Travel {
        Travel {
            target,
            jump,
            within,
            plan: None,
            next_look: 0.0,
            left_at: DVec2::ZERO,
            stuck_for: 0.0,
            misses: 0,
        }
    }

    /// The target, or the place to stand that it names. A point is in the world.
    fn spot(&self, world: &World, id: EntityId) -> Spot {
        let target = match self.target {
            Spot::Point(pos) => return Spot::Point(world.entities.to_world(id, pos)),
            Spot::Entity(target) => &world.entities[target],
        };
        match target.extras.stand {
            Some(Spot::Point(point)) => Spot::Point(
                target.parent.map_or(point, |it| world.entities.inside(it).transform_point(point)),
            ),
            Some(Spot::Entity(mark)) if world.entities.is_alive(mark) => Spot::Entity(mark),
            _ => self.target,
        }
    }

    /// The target, if it is a solid body, which can only be stood beside.
    fn solid_target(&self, world: &World, id: EntityId) -> Option<EntityId> {
        let is_solid_body =
            |it: &EntityId| world.entities[*it].is_wall() && world.entities[*it].body.is_some();
        self.spot(world, id).entity().filter(is_solid_body)
    }

    fn distance(&self, world: &World, id: EntityId) -> f64 {
        world.entities.world_pos(id).distance(world.entities.spot(self.spot(world, id)))
    }

    fn is_there(&self, world: &World, id: EntityId) -> bool {
        let touches =
            |other| world.entities.hitbox(id).grown(0.01).overlaps(&world.entities.hit_bounds(other));
        world.entities[id].body.as_ref().is_some_and(|body| body.is_standing() && body.velocity.y == 0.0)
            && (self.distance(world, id) <= self.within.unwrap_or(0.0) + 1e-6
                || self.solid_target(world, id).is_some_and(touches))
    }

    /// Whether the target is a body in the air, whose place to stand is not known yet.
    fn is_target_falling(&self, world: &World, id: EntityId) -> bool {
        let body = self.spot(world, id).entity().and_then(|target| world.entities[target].body.as_deref());
        body.is_some_and(|body| body.gravity != 0.0 && !body.is_standing())
    }

    fn goal(&self, world: &World, id: EntityId, planner: &PlatformPlanner) -> PlatformGoal {
        let (spot, size) = (self.spot(world, id), world.entities.hitbox(id).size());
        let point = upright(world, id, world.entities.spot(spot));
        // A point may be meant for its feet or its head, and an entity is stood on, in or under.
        let reach = size.y + spot.entity().map_or(0.0, |target| world.entities.hit_bounds(target).size().y);
        let lowest_of = |it: EntityId| {
            let bounds = world.entities.hit_bounds(it);
            upright(world, id, bounds.min).y.max(upright(world, id, bounds.max).y)
        };
        let on_its_feet =
            spot.entity().filter(|it| world.entities[*it].body.is_some()).map_or(point, |target| {
                point.with_y(
                    lowest_of(target) - lowest_of(id) + upright(world, id, world.entities.world_pos(id)).y,
                )
            });
        let band = if self.is_target_falling(world, id) { (ASTRAY, f64::MAX) } else { (reach, reach) };
        let surface = planner.terrain.surface_at(on_its_feet, band, size.x / 2.0 + ASTRAY);
        let stand = surface.map(|index| (index, planner.terrain.surfaces[index].clamp(point.x, 0.0)));
        PlatformGoal { point, stand, within: self.within.unwrap_or(0.0) }
    }

    fn planner(&self, world: &mut World, id: EntityId) -> Rc<PlatformPlanner> {
        let (speed, passed, body) =
            (world.entities.place(id).speed, self.solid_target(world, id), world.entities.body_mut(id));
        let gait = Abilities { speed, gravity: body.gravity.abs(), jump: self.jump, step: body.physics.step };
        terrains::planner_for(world, id, gait, passed)
    }

    /// Plans again if anything has changed. Returns false if there is no way.
    fn look(&mut self, world: &mut World, id: EntityId, now: f64) -> bool {
        self.next_look = now + LOOK_EVERY;
        let (planner, target) = (self.planner(world, id), world.entities.spot(self.spot(world, id)));
        let holds = |plan: &Plan| plan.target == target && Rc::ptr_eq(&planner, &plan.planner);
        if self.plan.as_ref().is_some_and(holds) {
            return true;
        }
        let (here, goal) = (upright(world, id, world.entities.world_pos(id)), self.goal(world, id, &planner));
        let start = planner.terrain.surface_at(here, (ASTRAY, ASTRAY), ASTRAY);
        match start.and_then(|start| planner.plan((start, here.x), &goal)) {
            Some(legs) => self.plan = Some(Plan { planner, target, legs: legs.into() }),
            // It waits for the target to land.
            None if self.is_target_falling(world, id) => {
                self.plan = Some(Plan { planner, target, legs: VecDeque::new() })
            }
            None => return false,
        }
        true
    }

    /// Steers through the air for up to so many seconds. Returns how many that was.
    fn fly(&mut self, world: &mut World, id: EntityId, now: f64, seconds: f64) -> f64 {
        let Some(underway) = world.entities.body_mut(id).flight.take() else {
            body::drive_body(world, id, 0.0, seconds);
            self.plan = None;
            return seconds;
        };
        let (flight, time, speed) = (&underway.0, now - underway.1, world.entities.place(id).speed);
        let seconds = seconds
            .min(LONGEST_STEP)
            .min(flight.next_keyframe(time + INSTANT).map_or(f64::MAX, |turn| turn - time));
        let aim = flight.at(time + seconds).x - world.entities.world_pos(id).x;
        body::drive_body(world, id, (aim / seconds).clamp(-speed, speed), seconds);
        if !world.entities.body_mut(id).is_standing() {
            world.entities.body_mut(id).flight = Some(underway);
        } else if upright(world, id, world.entities.world_pos(id)).distance(flight.at(flight.seconds()))
            > 4.0 * ASTRAY
        {
            (self.plan, self.misses) = (None, self.misses + 1);
        } else {
            self.misses = 0;
        }
        seconds
    }

    /// Runs toward the end of its leg for up to so many seconds, and takes off if it is there. Returns how many that was.
    fn run(&mut self, world: &mut World, id: EntityId, now: f64, seconds: f64) -> f64 {
        let (x, speed) = (world.entities.world_pos(id).x, world.entities.place(id).speed);
        let to_spare = self.within.map_or(f64::MAX, |within| (self.distance(world, id) - within).max(1e-3));
        let Some(plan) = self.plan.as_mut().filter(|plan| !plan.legs.is_empty()) else { return seconds };
        let gap = plan.legs[0].to.x - x;
        let (needed, run) = (gap.abs() / speed, seconds.min(gap.abs().min(to_spare) / speed));
        if gap.abs() > 1e-9 {
            body::drive_body(world, id, speed.copysign(gap), run);
            let is_stuck = (world.entities.world_pos(id).x - x).abs() < 0.5 * speed * run;
            self.stuck_for = if is_stuck { self.stuck_for + seconds } else { 0.0 };
            if is_stuck {
                self.plan.take_if(|_| now >= self.next_look - seconds);
                return seconds;
            }
            // It falls as soon as it is past an edge, which is a hair before its drop begins.
            let drops = !world.entities.body_mut(id).is_standing() && (needed - run) * speed < ASTRAY;
            if run < needed && !drops {
                return run;
            }
        }
        let Some(leg) = plan.legs.pop_front() else { return run };
        if (upright(world, id, world.entities.world_pos(id)).y - leg.to.y).abs()
            > 2.0 * ASTRAY + world.entities.body_mut(id).physics.step
        {
            (self.plan, self.misses) = (None, self.misses + 1);
        } else if let Some(flight) = leg.flight {
            let body = world.entities.body_mut(id);
            body.velocity.y = -flight.launch * body.gravity.signum();
            body.flight = Some(Box::new((flight, now + run)));
        }
        run
    }

    /// Goes on for up to so many seconds. Returns how many that was, or why it has ended.
    fn go_on(&mut self, world: &mut World, id: EntityId, now: f64, seconds: f64) -> Result<f64, Reason> {
        let body = world.entities.body_mut(id);
        if body.gravity == 0.0 {
            return Err(Reason::Unreachable);
        }
        if body.flight.is_some() || !body.is_standing() || body.velocity.y * body.gravity < 0.0 {
            if now >= self.next_look {
                self.next_look = now + LOOK_EVERY;
                let lowest = self.planner(world, id).terrain.lowest;
                if upright(world, id, world.entities.world_pos(id)).y > lowest + 1e3 {
                    return Err(Reason::Unreachable);
                }
            }
            return Ok(self.fly(world, id, now, seconds));
        }
        let is_at_the_end = self.plan.as_ref().is_some_and(|plan| plan.legs.is_empty());
        if self.is_there(world, id) {
            return Err(Reason::Done);
        } else if self.stuck_for > PATIENCE.0 || self.misses > PATIENCE.1 {
            return Err(Reason::Blocked);
        } else if world.entities.place(id).speed == 0.0 {
            return Ok(seconds);
        } else if (self.plan.is_none() || is_at_the_end || now >= self.next_look)
            && !self.look(world, id, now)
        {
            return Err(Reason::Unreachable);
        }
        if self.plan.as_ref().is_some_and(|plan| plan.legs.is_empty()) && !self.is_target_falling(world, id) {
            return Err(Reason::Done);
        }
        Ok(self.run(world, id, now, seconds))
    }
}

impl Steer for Travel {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        if seconds == 0.0 {
            return self.is_there(world, id).then_some((Reason::Done, 0.0));
        }
        body::resolve_overlaps(world, id);
        let (start, tick) = (world.entities.world_pos(id), world.time.tick);
        if start.distance(self.left_at) > ASTRAY
            && world
                .entities
                .ground(id)
                .is_none_or(|ground| placement::is_at_rest(&world.entities, &world.time, ground))
        {
            self.plan = None;
            body::check_ground(world, id, &mut Nearby::new(0.0));
        }
        // A flight that no move has steered since the last tick is over.
        let body = world.entities.body_mut(id);
        let is_over = body.is_standing() && body.velocity.y * body.gravity >= 0.0 || body.stepped + 1 < tick;
        body.flight.take_if(|_| is_over);
        let mut left = seconds;
        for _ in 0..10_000 {
            match self.go_on(world, id, world.time.now() - left, left) {
                Ok(spent) if spent < left - INSTANT => left -= spent,
                Ok(_) => break,
                // One that has got nowhere gives no time back, or a script that tries again would do so without end.
                Err(reason) => {
                    return Some((reason, if world.entities.world_pos(id) == start { 0.0 } else { left }));
                }
            }
        }
        self.left_at = world.entities.world_pos(id);
        None
    }

    fn way(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        let arc = |flight: &crate::space::Flight, from: f64| -> Vec<DVec2> {
            (0..=16)
                .map(|step| flight.at(from + (flight.seconds() - from).max(0.0) * f64::from(step) / 16.0))
                .collect()
        };
        let underway = world.entities[id].body.as_ref().and_then(|body| body.flight.as_deref());
        let mut way = underway.map_or(Vec::new(), |(flight, began)| arc(flight, world.time.now() - began));
        for leg in self.plan.iter().flat_map(|plan| &plan.legs) {
            way.extend(leg.flight.as_ref().map_or(vec![leg.to], |flight| arc(flight, 0.0)));
        }
        [world.entities.world_pos(id)]
            .into_iter()
            .chain(way.into_iter().map(|point| upright(world, id, point)))
            .collect()
    }
}
