//! Going straight to a point at the mover's own pace, and on through any further waypoints.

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
    rest: Option<Waypoints>,
}

#[derive(Clone)]
struct Waypoints {
    /// One round of them.
    points: Box<[DVec2]>,
    /// The place of the one that is being gone to.
    next: u32,
    repeats: bool,
    /// The length of a round.
    lap: f64,
}

impl Waypoints {
    /// How many follow the next, up to a round of them.
    fn to_come(&self) -> usize {
        if self.repeats { self.points.len() } else { self.points.len() - self.next as usize - 1 }
    }
}

impl Straight {
    pub fn to(to: DVec2, speed: Option<f64>) -> Move {
        Move::Straight(Straight { to, speed, rest: None })
    }

    /// Goes to `entry`, which lies `along` the line through `points`, and on from there.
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
        let round = points.iter().zip(points.iter().cycle().skip(1)).map(|(from, to)| from.distance(*to));
        let (lap, repeats) = (round.sum(), looping != Looping::Once);
        let rest = Waypoints { points: points.into(), next: next as u32, repeats, lap };
        Move::Straight(Straight { to: entry, speed, rest: Some(rest) })
    }

    /// Goes on at this `pace`, unless that would reach a waypoint. Returns whether it did.
    #[inline(always)]
    fn approach(&self, place: &mut Place, tick: u32, pace: f64, seconds: f64) -> bool {
        let distance = place.pos.distance(self.to);
        let arrives = distance <= pace * (seconds + INSTANT);
        if !arrives {
            let direction = (self.to - place.pos) / distance;
            place.step_to(place.pos + direction * (pace * seconds), tick);
            place.facing = direction;
        }
        !arrives
    }

    #[inline(always)]
    pub(super) fn cruise(&self, place: &mut Place, tick: u32, seconds: f64) -> bool {
        self.approach(place, tick, self.speed.unwrap_or(place.speed), seconds)
    }

    pub(super) fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let pace = world.entities.pace(id, self.speed);
        if world.entities.move_with(id, |place, tick| self.approach(place, tick, pace, seconds)) {
            return None;
        }
        self.arrive(world, id, pace, seconds)
    }

    fn arrive(&mut self, world: &mut World, id: EntityId, pace: f64, mut seconds: f64) -> Progress {
        // Waypoints that are all but equal would be passed without end.
        for _ in 0..=self.rest.as_ref().map_or(0, |rest| 2 * rest.points.len() + 2) {
            let pos = world.entities.place(id).pos;
            let distance = pos.distance(self.to);
            let Some(left) = leftover(seconds, if distance == 0.0 { 0.0 } else { distance / pace }) else {
                world.entities.face(id, self.to - pos);
                world.entities.step(id, pos + (self.to - pos) / distance * (pace * seconds));
                return None;
            };
            world.entities.stride(id, self.to);
            let Some(rest) = self.rest.as_mut().filter(|rest| rest.to_come() > 0) else {
                return Some((Reason::Done, left));
            };
            rest.next = (rest.next + 1) % rest.points.len() as u32;
            self.to = rest.points[rest.next as usize];
            seconds =
                if rest.repeats && rest.lap > 0.0 && pace > 0.0 { left % (rest.lap / pace) } else { left };
        }
        None
    }

    pub(super) fn way(&self, pos: DVec2) -> Vec<DVec2> {
        let further = self.rest.iter().flat_map(|rest| {
            rest.points.iter().cycle().skip(rest.next as usize + 1).take(rest.to_come()).copied()
        });
        [pos, self.to].into_iter().chain(further).collect()
    }
}
