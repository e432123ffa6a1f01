//! Moving straight to a point at a constant speed, and then through any further waypoints.

use glam::DVec2;

use super::{Move, Progress};
use crate::action::{Reason, leftover};
use crate::motion::{INSTANT, Looping};
use crate::world::entity::Place;
use crate::world::{EntityId, World};

#[derive(Clone)]
pub struct Straight {
    to: DVec2,
    speed: Option<f64>,
    waypoints: Option<Waypoints>,
}

#[derive(Clone)]
struct Waypoints {
    /// The waypoints of one lap.
    points: Box<[DVec2]>,
    /// The index of the waypoint that the entity is heading for.
    next: u32,
    repeats: bool,
    lap_length: f64,
}

impl Waypoints {
    /// Returns how many waypoints follow `next`, up to one lap.
    fn remaining_count(&self) -> usize {
        if self.repeats { self.points.len() } else { self.points.len() - self.next as usize - 1 }
    }
}

impl Straight {
    pub fn to(to: DVec2, speed: Option<f64>) -> Move {
        Move::Straight(Straight { to, speed, waypoints: None })
    }

    /// Goes to `entry`, which lies at the distance `along` on the line through `points`, and continues from
    /// there.
    pub fn through(
        mut points: Vec<DVec2>,
        entry: DVec2,
        along: f64,
        looping: Looping,
        speed: Option<f64>,
    ) -> Move {
        let mut passed = 0.0;
        let legs = points.windows(2).take_while(|leg| {
            passed += leg[0].distance(leg[1]);
            passed <= along
        });
        let next = legs.count();
        if looping == Looping::PingPong {
            points.extend(points.clone().into_iter().skip(1).rev().skip(1));
        }
        let leg_lengths =
            points.iter().zip(points.iter().cycle().skip(1)).map(|(from, to)| from.distance(*to));
        let lap_length = leg_lengths.sum();
        let repeats = looping != Looping::Once;
        let waypoints = Waypoints { points: points.into(), next: next as u32, repeats, lap_length };
        Move::Straight(Straight { to: entry, speed, waypoints: Some(waypoints) })
    }

    pub(super) fn shift(&mut self, by: DVec2) {
        self.to += by;
    }

    /// Advances at `speed`, unless that would reach a waypoint. Returns whether the move advanced.
    #[inline(always)]
    fn approach(&self, place: &mut Place, tick: u32, speed: f64, seconds: f64) -> bool {
        let distance = place.pos.distance(self.to);
        let arrives = distance <= speed * (seconds + INSTANT);
        if !arrives {
            let direction = (self.to - place.pos) / distance;
            place.step_to(place.pos + direction * (speed * seconds), tick);
            place.facing = direction;
        }
        !arrives
    }

    #[inline(always)]
    pub(super) fn advance_fast(&self, place: &mut Place, tick: u32, seconds: f64) -> bool {
        self.approach(place, tick, self.speed.unwrap_or(place.speed), seconds)
    }

    pub(super) fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let speed = world.entities.effective_speed(id, self.speed);
        if world.entities.update_place(id, |place, tick| self.approach(place, tick, speed, seconds)) {
            return None;
        }
        self.arrive(world, id, speed, seconds)
    }

    fn arrive(&mut self, world: &mut World, id: EntityId, speed: f64, mut seconds: f64) -> Progress {
        // The loop is bounded, because waypoints that nearly coincide could otherwise be passed forever.
        for _ in 0..=self.waypoints.as_ref().map_or(0, |waypoints| 2 * waypoints.points.len() + 2) {
            let pos = world.entities.place(id).pos;
            let distance = pos.distance(self.to);
            let Some(left) = leftover(seconds, if distance == 0.0 { 0.0 } else { distance / speed }) else {
                world.entities.face(id, self.to - pos);
                world.entities.step(id, pos + (self.to - pos) / distance * (speed * seconds));
                return None;
            };
            world.entities.step_and_face(id, self.to);
            let Some(waypoints) = self.waypoints.as_mut().filter(|waypoints| waypoints.remaining_count() > 0)
            else {
                return Some((Reason::Done, left));
            };
            waypoints.next = (waypoints.next + 1) % waypoints.points.len() as u32;
            self.to = waypoints.points[waypoints.next as usize];
            seconds = if waypoints.repeats && waypoints.lap_length > 0.0 && speed > 0.0 {
                left % (waypoints.lap_length / speed)
            } else {
                left
            };
        }
        None
    }

    pub(super) fn path_ahead(&self, pos: DVec2) -> Vec<DVec2> {
        let further = self.waypoints.iter().flat_map(|waypoints| {
            waypoints
                .points
                .iter()
                .cycle()
                .skip(waypoints.next as usize + 1)
                .take(waypoints.remaining_count())
                .copied()
        });
        [pos, self.to].into_iter().chain(further).collect()
    }
}
