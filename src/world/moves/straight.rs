//! Going straight to a point at the mover's own pace, and on through any further waypoints.

use glam::DVec2;

use super::{Move, Progress};
use crate::action::{Reason, leftover};
use crate::motion::{INSTANT, Looping};
use crate::world::{EntityId, World};

pub struct Straight {
    to: DVec2,
    speed: Option<f64>,
    rest: Option<Box<Waypoints>>,
}

struct Waypoints {
    /// One round of them.
    points: Vec<DVec2>,
    /// The place of the one that is being gone to.
    next: usize,
    /// The length of a round, if they repeat.
    lap: Option<f64>,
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
        let lap = (looping != Looping::Once).then(|| round.sum());
        Move::Straight(Straight { to: entry, speed, rest: Some(Box::new(Waypoints { points, next, lap })) })
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let (pace, pos) = (world.pace(id, self.speed), world.entities.place(id).pos);
        let distance = pos.distance(self.to);
        if distance <= pace * (seconds + INSTANT) {
            return self.arrive(world, id, pace, seconds);
        }
        let direction = (self.to - pos) / distance;
        world.entities.place_mut(id).facing = direction;
        world.entities.step(id, pos + direction * (pace * seconds));
        None
    }

    #[inline(never)]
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
            let Some(rest) =
                self.rest.as_mut().filter(|rest| rest.lap.is_some() || rest.next + 1 < rest.points.len())
            else {
                return Some((Reason::Done, left));
            };
            rest.next = (rest.next + 1) % rest.points.len();
            self.to = rest.points[rest.next];
            seconds = rest.lap.filter(|lap| *lap > 0.0 && pace > 0.0).map_or(left, |lap| left % (lap / pace));
        }
        None
    }

    pub(super) fn way(&self, pos: DVec2) -> Vec<DVec2> {
        let further = self.rest.iter().flat_map(|rest| {
            let count =
                if rest.lap.is_some() { rest.points.len() } else { rest.points.len() - rest.next - 1 };
            rest.points.iter().cycle().skip(rest.next + 1).take(count).copied()
        });
        [pos, self.to].into_iter().chain(further).collect()
    }
}
