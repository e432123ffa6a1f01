//! Following a path. The first pass includes the way to it; a repeat of an open path walks back to its start.

use std::rc::Rc;

use glam::DVec2;

use super::eased::progress_by;
use super::{Destination, Move, MoveKind, Pace, Progress, Steer, Straight};
use crate::action::Reason;
use crate::motion::{Ease, Looping, Path};
use crate::world::{EntityId, World};

/// How a script asked for a path to be followed.
#[derive(Clone)]
pub struct FollowOptions {
    pub path: Rc<Path>,
    pub looping: Looping,
    pub from_nearest: bool,
    pub pace: Pace,
    pub ease: Ease,
}

impl FollowOptions {
    pub const KIND: &MoveKind =
        &MoveKind { destination: Destination::Waypoints, ..MoveKind::named("follow") };

    pub fn begin(self, pos: DVec2) -> Move {
        let (entry, along) =
            if self.from_nearest { self.path.nearest(pos) } else { (self.path.at_distance(0.0), 0.0) };
        let steady = self.ease == Ease::Linear && !matches!(self.pace, Pace::Duration(_));
        match self.path.waypoints().filter(|_| steady) {
            Some(points) => Straight::through(points, entry, along, self.looping, self.pace.speed()),
            None => {
                Follow { pass: Pass::new(&self.path, pos, along, false), plan: self, progress: 0.0 }.into()
            }
        }
    }
}

/// Straight from `start` to `entry`, which lies `along` the path, then on to its end.
#[derive(Clone, Copy)]
struct Pass {
    start: DVec2,
    entry: DVec2,
    /// From the start to the entry.
    approach: f64,
    along: f64,
    backwards: bool,
}

fn on_path(path: &Path, distance: f64, backwards: bool) -> DVec2 {
    path.at_distance_extended(if backwards { path.length() - distance } else { distance })
}

impl Pass {
    fn new(path: &Path, start: DVec2, along: f64, backwards: bool) -> Pass {
        let entry = on_path(path, along, backwards);
        Pass { start, entry, approach: start.distance(entry), along, backwards }
    }
}

#[derive(Clone)]
struct Follow {
    plan: FollowOptions,
    pass: Pass,
    progress: f64,
}

impl Follow {
    fn length(&self) -> f64 {
        self.pass.approach + self.plan.path.length() - self.pass.along
    }

    fn point(&self, share: f64) -> DVec2 {
        let (Pass { start, entry, approach, along, backwards }, path) = (self.pass, &self.plan.path);
        match share * self.length() {
            _ if share == 1.0 => on_path(path, path.length(), backwards),
            early if early < approach && approach > 1e-9 => start.lerp(entry, early / approach),
            distance => on_path(path, along + distance - approach, backwards),
        }
    }
}

impl Steer for Follow {
    fn advance(&mut self, world: &mut World, id: EntityId, mut seconds: f64) -> Progress {
        for _ in 0..4 {
            let whole = self.plan.pace.seconds(world, id, || self.length());
            if self.progress == 0.0 && self.pass.along == 0.0 && whole > 0.0 && self.pass.approach < 1e-9 {
                seconds %= 2.0 * whole + if self.plan.looping == Looping::Once { f64::INFINITY } else { 0.0 };
            }
            let Some(left) = progress_by(&mut self.progress, seconds, whole) else {
                world.entities.stride(id, self.point(self.plan.ease.at(self.progress)));
                return None;
            };
            let end = self.point(1.0);
            world.entities.stride(id, end);
            if self.plan.looping == Looping::Once {
                return Some((Reason::Done, left));
            }
            let backwards = self.pass.backwards ^ (self.plan.looping == Looping::PingPong);
            (self.pass, self.progress, seconds) =
                (Pass::new(&self.plan.path, end, 0.0, backwards), 0.0, left);
        }
        None
    }

    fn way(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        self.plan.path.outline().into_iter().map(|pos| world.entities.to_world(id, pos)).collect()
    }
}
