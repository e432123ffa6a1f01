//! Heading for a target, or away from it, along the nearest allowed direction.

use std::f64::consts::TAU;

use glam::DVec2;
use smallvec::SmallVec;

use super::{Directions, MoveKind, Progress, Steer};
use crate::action::Reason;
use crate::motion::{INSTANT, heading};
use crate::world::{EntityId, Spot, World, walls};

/// Seconds that one with few directions keeps to each while that brings it nearer, so that it walks in steps.
const STEP: f64 = 0.3;

/// How a script asked for a chase or a flight.
#[derive(Clone)]
pub struct Aim {
    pub target: Spot,
    pub flees: bool,
    pub directions: Directions,
    /// The least and most seconds between two aims. With none, it aims in every tick.
    pub every: (f64, f64),
    /// The least and most distance from the target of the spot that it aims at.
    pub spread: (f64, f64),
    /// The distance at which it ends.
    pub limit: Option<f64>,
    pub speed: Option<f64>,
}

#[derive(Clone)]
pub struct Chase {
    aim: Aim,
    direction: DVec2,
    /// From the target to the spot.
    scatter: Option<DVec2>,
    until_aim: f64,
    /// Seconds for which it has gone in this direction.
    kept_for: f64,
    /// Whether a wall stopped it in the last tick, so that pressing on it is told only once.
    pressing: bool,
}

/// Where a line from `from` crosses a circle: the distances along it at which it enters and leaves.
/// With no direction there is no line.
fn crossing(from: DVec2, direction: DVec2, centre: DVec2, radius: f64) -> Option<(f64, f64)> {
    if direction == DVec2::ZERO {
        return None;
    }
    let (ahead, aside) = ((centre - from).dot(direction), (centre - from).perp_dot(direction).abs());
    let half = (aside <= radius + 1e-9).then(|| (radius * radius - aside * aside).max(0.0).sqrt())?;
    Some((ahead - half, ahead + half))
}

/// How far one can go from `from` before coming within `radius` of `centre`.
pub(super) fn room(from: DVec2, direction: DVec2, centre: DVec2, radius: f64) -> f64 {
    if from.distance(centre) <= radius + 1e-9 {
        return 0.0;
    }
    crossing(from, direction, centre, radius)
        .map(|(enter, _)| enter)
        .filter(|enter| *enter >= 0.0)
        .unwrap_or(f64::INFINITY)
}

impl Chase {
    pub const CHASE: &MoveKind = &MoveKind { stops_at_walls: true, ..MoveKind::named("chase") };
    pub const FLEE: &MoveKind = &MoveKind { stops_at_walls: true, ..MoveKind::named("flee") };

    pub fn new(aim: Aim) -> Chase {
        Chase { aim, direction: DVec2::ZERO, scatter: None, until_aim: 0.0, kept_for: 0.0, pressing: false }
    }

    /// How far it can go before it has ended.
    #[inline(always)]
    fn room(&self, pos: DVec2, target: DVec2) -> f64 {
        match self.aim.limit {
            None => f64::INFINITY,
            Some(within) if !self.aim.flees => room(pos, self.direction, target, within),
            Some(beyond) if pos.distance(target) >= beyond - 1e-9 => 0.0,
            Some(_) if self.direction == DVec2::ZERO => f64::INFINITY,
            Some(beyond) => crossing(pos, self.direction, target, beyond).map_or(0.0, |(_, leave)| leave),
        }
    }

    fn take_aim(&mut self, world: &mut World, id: EntityId, target: DVec2, walls: &[DVec2]) {
        let (pos, dt, facing) = (
            world.entities.place(id).pos,
            world.time.step_for(&world.entities, id),
            world.entities.place(id).facing,
        );
        let Aim { every, spread, flees, directions, .. } = self.aim;
        // Aiming in every tick, it keeps its spot until it gets there; a new one each time would average to none.
        let keeps = every.1 == 0.0 && walls.is_empty() && self.direction != DVec2::ZERO;
        let scatter = self.scatter.filter(|scatter| keeps && pos.distance(target + *scatter) > 1e-6);
        let scatter = *self.scatter.insert(scatter.unwrap_or_else(|| match spread.1 > 0.0 {
            true => {
                heading(world.random.stream_of(&mut world.entities, id).share() * TAU)
                    * world.random.stream_of(&mut world.entities, id).between(spread)
            }
            false => DVec2::ZERO,
        }));
        let toward = Some(target + scatter - pos).filter(|way| way.length() > 1e-9).map(DVec2::normalize);
        let wanted = if flees { Some(toward.map_or(facing, |way| -way)) } else { toward };
        // Straight across from the target, any allowed way leads away from it.
        let aside = || {
            let away = wanted.filter(|_| flees)?;
            let toward = |side| directions.nearest(side, walls).filter(|way| way.dot(away) > -1e-9);
            toward(away.perp()).or_else(|| toward(-away.perp()))
        };
        let best =
            wanted.and_then(|wanted| directions.nearest(wanted, walls)).or_else(aside).unwrap_or(DVec2::ZERO);
        let is_mid_step = keeps && !flees && !directions.is_any() && self.kept_for < STEP - INSTANT;
        if best != self.direction
            && !(is_mid_step && wanted.is_some_and(|wanted| wanted.dot(self.direction) > 1e-6))
        {
            (self.direction, self.kept_for) = (best, 0.0);
        }
        let wait = if every.0 == every.1 {
            every.0
        } else {
            world.random.stream_of(&mut world.entities, id).between(every)
        };
        self.until_aim = if wait > dt / 4.0 { wait } else { dt };
    }

    #[inline(always)]
    fn go(
        &mut self,
        world: &mut World,
        id: EntityId,
        target: DVec2,
        pace: f64,
        mut seconds: f64,
    ) -> Progress {
        let always = self.aim.every.1 == 0.0;
        let (mut walls, was_pressing) = (SmallVec::<[DVec2; 4]>::new(), self.pressing);
        for _ in 0..8 {
            let pos = world.entities.place(id).pos;
            let (aimed, room) = (self.direction, self.room(pos, target));
            if room <= 1e-9 {
                return Some((Reason::Done, seconds));
            }
            if seconds <= INSTANT {
                break;
            }
            if always || self.until_aim <= INSTANT {
                self.take_aim(world, id, target, &walls);
            }
            // It does not run past a spot that it would only turn back to.
            let settles = !self.aim.flees && (always || matches!(self.aim.target, Spot::Point(_)));
            let abreast = (target + self.scatter.unwrap_or_default() - pos).dot(self.direction).max(0.0);
            let span = if always { seconds } else { seconds.min(self.until_aim) };
            let room = if self.direction == aimed { room } else { self.room(pos, target) };
            let distance = (pace * span).min(room).min(if settles { abreast } else { f64::INFINITY });
            let (to, hit) = walls::try_step(world, id, self.direction * distance);
            world.entities.stride(id, to);
            let stuck = distance <= 1e-12 && hit.is_none();
            let used = if stuck { span } else { distance * hit.map_or(1.0, |hit| hit.share) / pace };
            (seconds, self.until_aim) = (seconds - used, self.until_aim - used);
            self.kept_for += used;
            if let Some(hit) = hit {
                if !was_pressing && walls.is_empty() {
                    walls::report_wall(world, id, &hit);
                }
                walls.push(world.entities.direction_for(id, hit.normal));
                self.until_aim = 0.0;
                // A solid target is reached when it is touched, however near `within` asks for.
                if matches!(self.aim.target, Spot::Entity(it) if hit.entity == Some(it))
                    && self.aim.limit.is_some()
                    && !self.aim.flees
                {
                    return Some((Reason::Done, seconds));
                }
            }
            self.pressing = !walls.is_empty();
        }
        None
    }
}

impl Steer for Chase {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let (target, pace) =
            (world.entities.spot_for(id, self.aim.target), world.entities.pace(id, self.aim.speed));
        self.go(world, id, target, pace, seconds)
    }
}
