//! Following a path. The first pass includes the way to it; a repeat of an open path walks back to its start.

use std::rc::Rc;

use glam::DVec2;

use super::eased::progress_by;
use super::{Move, Pace, Progress, Steer, Straight};
use crate::action::Reason;
use crate::motion::{Ease, Looping, Path};
use crate::world::{EntityId, World};

/// How a script asked for a path to be followed.
pub struct Itinerary {
    pub path: Rc<Path>,
    pub looping: Looping,
    pub from_nearest: bool,
    pub pace: Pace,
    pub ease: Ease,
}

impl Itinerary {
    pub fn begin(self, pos: DVec2) -> Move {
        let (entry, along) =
            if self.from_nearest { self.path.nearest(pos) } else { (self.path.at_distance(0.0), 0.0) };
        let steady = self.ease == Ease::Linear && !matches!(self.pace, Pace::Duration(_));
        match self.path.waypoints().filter(|_| steady) {
            Some(points) => Straight::through(points, entry, along, self.looping, self.pace.speed()),
            None => Follow { plan: self, start: pos, along, backwards: false, progress: 0.0 }.into(),
        }
    }
}

/// One pass: straight from `start` to the point `along` the path, then on to its end.
struct Follow {
    plan: Itinerary,
    start: DVec2,
    along: f64,
    backwards: bool,
    progress: f64,
}

impl Follow {
    fn on_path(&self, distance: f64) -> DVec2 {
        self.plan.path.beyond(if self.backwards { self.plan.path.length() - distance } else { distance })
    }

    fn approach(&self) -> f64 {
        self.start.distance(self.on_path(self.along))
    }

    fn length(&self) -> f64 {
        self.approach() + self.plan.path.length() - self.along
    }

    fn point(&self, share: f64) -> DVec2 {
        let (approach, distance) = (self.approach(), share * self.length());
        match distance {
            _ if share == 1.0 => self.on_path(self.plan.path.length()),
            early if early < approach && approach > 1e-9 => {
                self.start.lerp(self.on_path(self.along), early / approach)
            }
            _ => self.on_path(self.along + distance - approach),
        }
    }
}

impl Steer for Follow {
    fn advance(&mut self, world: &mut World, id: EntityId, mut seconds: f64) -> Progress {
        for _ in 0..4 {
            let whole = self.plan.pace.seconds(world, id, || self.length());
            if self.progress == 0.0 && self.along == 0.0 && whole > 0.0 && self.approach() < 1e-9 {
                seconds %= 2.0 * whole + if self.plan.looping == Looping::Once { f64::INFINITY } else { 0.0 };
            }
            let Some(left) = progress_by(&mut self.progress, seconds, whole) else {
                world.entities.stride(id, self.point(self.plan.ease.at(self.progress)));
                return None;
            };
            self.start = self.point(1.0);
            world.entities.stride(id, self.start);
            if self.plan.looping == Looping::Once {
                return Some((Reason::Done, left));
            }
            self.backwards ^= self.plan.looping == Looping::PingPong;
            (self.along, self.progress, seconds) = (0.0, 0.0, left);
        }
        None
    }

    fn way(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        self.plan.path.outline().into_iter().map(|pos| world.to_world(id, pos)).collect()
    }
}
