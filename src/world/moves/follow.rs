//! Following a path.
//!
//! The first pass includes the approach to the path. When an open path repeats, the entity walks back to its
//! start.

use std::rc::Rc;

use glam::DVec2;

use super::eased::advance_progress;
use super::{Destination, DynamicMove, Move, MoveKind, Progress, Straight, Timing};
use crate::action::Reason;
use crate::motion::{Ease, Looping, Path};
use crate::world::{EntityId, World};

/// The options of `follow`.
#[derive(Clone)]
pub struct FollowOptions {
    pub path: Rc<Path>,
    pub looping: Looping,
    pub from_nearest: bool,
    pub timing: Timing,
    pub ease: Ease,
}

impl FollowOptions {
    pub const KIND: &MoveKind =
        &MoveKind { destination: Destination::Waypoints, ..MoveKind::to_point("follow") };

    pub fn begin(self, pos: DVec2) -> Move {
        let (entry, along) =
            if self.from_nearest { self.path.nearest(pos) } else { (self.path.at_distance(0.0), 0.0) };
        let has_constant_speed = self.ease == Ease::Linear && !matches!(self.timing, Timing::Duration(_));
        match self.path.waypoints().filter(|_| has_constant_speed) {
            Some(points) => Straight::through(points, entry, along, self.looping, self.timing.speed()),
            None => {
                Follow { pass: Pass::new(&self.path, pos, along, false), options: self, progress: 0.0 }.into()
            }
        }
    }
}

/// One pass goes straight from `start` to `entry`, which lies at the distance `along` on the path, and then
/// on to the path's end.
#[derive(Clone, Copy)]
struct Pass {
    start: DVec2,
    entry: DVec2,
    /// The distance from `start` to `entry`.
    approach: f64,
    along: f64,
    backwards: bool,
}

impl Pass {
    fn new(path: &Path, start: DVec2, along: f64, backwards: bool) -> Pass {
        let entry = on_path(path, along, backwards);
        Pass { start, entry, approach: start.distance(entry), along, backwards }
    }
}

fn on_path(path: &Path, distance: f64, backwards: bool) -> DVec2 {
    path.at_distance_extended(if backwards { path.length() - distance } else { distance })
}

#[derive(Clone)]
struct Follow {
    options: FollowOptions,
    pass: Pass,
    progress: f64,
}

impl Follow {
    fn length(&self) -> f64 {
        self.pass.approach + self.options.path.length() - self.pass.along
    }

    fn point(&self, fraction: f64) -> DVec2 {
        let Pass { start, entry, approach, along, backwards } = self.pass;
        let path = &self.options.path;
        match fraction * self.length() {
            _ if fraction == 1.0 => on_path(path, path.length(), backwards),
            early if early < approach && approach > 1e-9 => start.lerp(entry, early / approach),
            distance => on_path(path, along + distance - approach, backwards),
        }
    }
}

impl DynamicMove for Follow {
    fn advance(&mut self, world: &mut World, id: EntityId, mut seconds: f64) -> Progress {
        for _ in 0..4 {
            let duration = self.options.timing.duration(world, id, || self.length());
            if self.progress == 0.0 && self.pass.along == 0.0 && duration > 0.0 && self.pass.approach < 1e-9 {
                seconds %=
                    2.0 * duration + if self.options.looping == Looping::Once { f64::INFINITY } else { 0.0 };
            }
            let Some(left) = advance_progress(&mut self.progress, seconds, duration) else {
                world.entities.step_and_face(id, self.point(self.options.ease.at(self.progress)));
                return None;
            };
            let end = self.point(1.0);
            world.entities.step_and_face(id, end);
            if self.options.looping == Looping::Once {
                return Some((Reason::Done, left));
            }
            let backwards = self.pass.backwards ^ (self.options.looping == Looping::PingPong);
            self.pass = Pass::new(&self.options.path, end, 0.0, backwards);
            self.progress = 0.0;
            seconds = left;
        }
        None
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        self.options.path.outline().into_iter().map(|pos| world.entities.to_world(id, pos)).collect()
    }
}
