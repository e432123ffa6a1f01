//! Chasing a target or fleeing from it, along the nearest allowed direction.

use std::f64::consts::TAU;

use glam::DVec2;
use smallvec::SmallVec;

use super::{Directions, DynamicMove, MoveKind, Progress};
use crate::action::Reason;
use crate::motion::{INSTANT, heading};
use crate::world::{EntityId, Spot, World, walls};

/// A chaser with limited directions keeps each direction for this long while it gets nearer, so that it walks
/// in stair steps.
const MIN_DIRECTION_SECONDS: f64 = 0.3;

/// The options of `chase` and `flee`.
#[derive(Clone)]
pub struct ChaseOptions {
    pub target: Spot,
    pub flees: bool,
    pub directions: Directions,
    /// The minimum and maximum seconds between two choices of direction. With zero, the chaser aims in every
    /// tick.
    pub every: (f64, f64),
    /// The minimum and maximum distance from the target to the point that the chaser aims at.
    pub spread: (f64, f64),
    /// The distance from the target at which the move ends.
    pub limit: Option<f64>,
    pub speed: Option<f64>,
}

#[derive(Clone)]
pub struct Chase {
    options: ChaseOptions,
    direction: DVec2,
    /// The offset from the target to the point that the chaser aims at.
    aim_offset: Option<DVec2>,
    until_aim: f64,
    /// How long the chaser has gone in its current direction.
    direction_seconds: f64,
    /// Whether a wall stopped the chaser in the last tick. Pressing on a wall is reported only once.
    is_pressing_on_wall: bool,
}

/// Returns how far a point can move from `from` before it comes within `radius` of `centre`.
pub(super) fn distance_to_circle(from: DVec2, direction: DVec2, centre: DVec2, radius: f64) -> f64 {
    if from.distance(centre) <= radius + 1e-9 {
        return 0.0;
    }
    line_circle_intersection(from, direction, centre, radius)
        .map(|(enter, _)| enter)
        .filter(|enter| *enter >= 0.0)
        .unwrap_or(f64::INFINITY)
}

/// Returns the distances along a line from `from` at which the line enters and exits a circle. Returns `None`
/// if the line misses, or if `direction` is zero.
fn line_circle_intersection(from: DVec2, direction: DVec2, centre: DVec2, radius: f64) -> Option<(f64, f64)> {
    if direction == DVec2::ZERO {
        return None;
    }
    let ahead = (centre - from).dot(direction);
    let aside = (centre - from).perp_dot(direction).abs();
    let half = (aside <= radius + 1e-9).then(|| (radius * radius - aside * aside).max(0.0).sqrt())?;
    Some((ahead - half, ahead + half))
}

impl Chase {
    pub const CHASE: &MoveKind = &MoveKind { stops_at_walls: true, ..MoveKind::named("chase") };
    pub const FLEE: &MoveKind = &MoveKind { stops_at_walls: true, ..MoveKind::named("flee") };

    pub fn new(options: ChaseOptions) -> Chase {
        Chase {
            options,
            direction: DVec2::ZERO,
            aim_offset: None,
            until_aim: 0.0,
            direction_seconds: 0.0,
            is_pressing_on_wall: false,
        }
    }

    /// Returns how far the chaser can go in its current direction before the move ends. Any distance beyond `reach`
    /// may be given as infinity.
    #[inline(always)]
    fn distance_to_end(&self, pos: DVec2, target: DVec2, reach: f64) -> f64 {
        let is_out_of_reach = |limit: f64| match self.options.flees {
            true => pos.distance_squared(target) < (limit - reach - 1.0) * (limit - reach - 1.0).abs(),
            false => pos.distance_squared(target) > (limit + reach + 1.0) * (limit + reach + 1.0),
        };
        match self.options.limit {
            None => f64::INFINITY,
            Some(limit) if is_out_of_reach(limit) => f64::INFINITY,
            Some(within) if !self.options.flees => distance_to_circle(pos, self.direction, target, within),
            Some(beyond) if pos.distance(target) >= beyond - 1e-9 => 0.0,
            Some(_) if self.direction == DVec2::ZERO => f64::INFINITY,
            Some(beyond) => {
                line_circle_intersection(pos, self.direction, target, beyond).map_or(0.0, |(_, exit)| exit)
            }
        }
    }

    fn choose_direction(&mut self, world: &mut World, id: EntityId, target: DVec2, walls: &[DVec2]) {
        let pos = world.entities.place(id).pos;
        let dt = world.time.step_for(&world.entities, id);
        let facing = world.entities.place(id).facing;
        let ChaseOptions { every, spread, flees, directions, .. } = self.options;
        // A chaser that aims in every tick keeps its offset until it arrives. A new offset in each tick would
        // average to zero.
        let keeps_offset = every.1 == 0.0 && walls.is_empty() && self.direction != DVec2::ZERO;
        let aim_offset =
            self.aim_offset.filter(|aim_offset| keeps_offset && pos.distance(target + *aim_offset) > 1e-6);
        let aim_offset = *self.aim_offset.insert(aim_offset.unwrap_or_else(|| match spread.1 > 0.0 {
            true => {
                heading(world.random.stream_of(&mut world.entities, id).next_f64() * TAU)
                    * world.random.stream_of(&mut world.entities, id).between(spread)
            }
            false => DVec2::ZERO,
        }));
        let toward = Some(target + aim_offset - pos)
            .filter(|direction| direction.length() > 1e-9)
            .map(DVec2::normalize);
        let wanted = if flees { Some(toward.map_or(facing, |direction| -direction)) } else { toward };
        // If the target is straight across from every allowed direction, any of them leads away from the
        // target.
        let aside = || {
            let away = wanted.filter(|_| flees)?;
            let toward =
                |side| directions.nearest(side, walls).filter(|direction| direction.dot(away) > -1e-9);
            toward(away.perp()).or_else(|| toward(-away.perp()))
        };
        let best =
            wanted.and_then(|wanted| directions.nearest(wanted, walls)).or_else(aside).unwrap_or(DVec2::ZERO);
        let is_mid_step = keeps_offset
            && !flees
            && !directions.is_any()
            && self.direction_seconds < MIN_DIRECTION_SECONDS - INSTANT;
        if best != self.direction
            && !(is_mid_step && wanted.is_some_and(|wanted| wanted.dot(self.direction) > 1e-6))
        {
            self.direction = best;
            self.direction_seconds = 0.0;
        }
        let wait = if every.0 == every.1 {
            every.0
        } else {
            world.random.stream_of(&mut world.entities, id).between(every)
        };
        self.until_aim = if wait > dt / 4.0 { wait } else { dt };
    }

    #[inline(always)]
    fn advance_toward(
        &mut self,
        world: &mut World,
        id: EntityId,
        target: DVec2,
        speed: f64,
        mut seconds: f64,
    ) -> Progress {
        let aims_every_tick = self.options.every.1 == 0.0;
        let mut walls = SmallVec::<[DVec2; 4]>::new();
        let was_pressing = self.is_pressing_on_wall;
        for _ in 0..8 {
            let pos = world.entities.place(id).pos;
            let aimed = self.direction;
            let distance_left = self.distance_to_end(pos, target, speed * seconds);
            if distance_left <= 1e-9 {
                return Some((Reason::Done, seconds));
            }
            if seconds <= INSTANT {
                break;
            }
            if aims_every_tick || self.until_aim <= INSTANT {
                self.choose_direction(world, id, target, &walls);
            }
            // The chaser does not overshoot a point that it would only turn back to.
            let stops_at_aim =
                !self.options.flees && (aims_every_tick || matches!(self.options.target, Spot::Point(_)));
            let distance_to_aim =
                (target + self.aim_offset.unwrap_or_default() - pos).dot(self.direction).max(0.0);
            let span = if aims_every_tick { seconds } else { seconds.min(self.until_aim) };
            let distance_left = if self.direction == aimed {
                distance_left
            } else {
                self.distance_to_end(pos, target, speed * seconds)
            };
            let distance = (speed * span).min(distance_left).min(if stops_at_aim {
                distance_to_aim
            } else {
                f64::INFINITY
            });
            let (to, hit) = walls::try_step(world, id, self.direction * distance);
            match to == pos {
                true => world.entities.step(id, to),
                false => world.entities.step_and_face(id, to),
            }
            let stuck = distance <= 1e-12 && hit.is_none();
            let used = if stuck { span } else { distance * hit.map_or(1.0, |hit| hit.fraction) / speed };
            seconds -= used;
            self.until_aim -= used;
            self.direction_seconds += used;
            if let Some(hit) = hit {
                if !was_pressing && walls.is_empty() {
                    walls::report_wall(world, id, &hit);
                }
                walls.push(world.entities.local_direction(id, hit.normal));
                self.until_aim = 0.0;
                // A solid target is reached as soon as it is touched, however small `within` is.
                if matches!(self.options.target, Spot::Entity(it) if hit.entity == Some(it))
                    && self.options.limit.is_some()
                    && !self.options.flees
                {
                    return Some((Reason::Done, seconds));
                }
            }
            self.is_pressing_on_wall = !walls.is_empty();
        }
        None
    }
}

impl DynamicMove for Chase {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let target = world.entities.local_spot_pos(id, self.options.target);
        let speed = world.entities.effective_speed(id, self.options.speed);
        self.advance_toward(world, id, target, speed, seconds)
    }
}
