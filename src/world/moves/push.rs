//! A dash or a knock-back, which a wall cuts short.

use glam::DVec2;

use super::eased::progress_by;
use super::{Destination, MoveKind, Pace, Progress, Steer};
use crate::action::Reason;
use crate::motion::Ease;
use crate::world::{EntityId, World, walls};

#[derive(Clone)]
pub struct Push {
    offset: DVec2,
    pace: Pace,
    ease: Ease,
    /// Whether the entity turns the way that it goes.
    faces: bool,
    progress: f64,
    /// The share of the offset that has been made.
    made: f64,
}

impl Push {
    pub const KIND: &MoveKind =
        &MoveKind { stops_at_walls: true, destination: Destination::Offset, ..MoveKind::named("push") };

    pub fn new(offset: DVec2, pace: Pace, ease: Ease, faces: bool) -> Push {
        Push { offset, pace, ease, faces, progress: 0.0, made: 0.0 }
    }
}

impl Steer for Push {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let whole = self.pace.seconds(world, id, || self.offset.length());
        let left = progress_by(&mut self.progress, seconds, whole);
        let share = if left.is_some() { 1.0 } else { self.ease.at(self.progress) };
        let (pos, hit) =
            walls::try_step(world, id, self.offset * (share - std::mem::replace(&mut self.made, share)));
        if self.faces {
            world.entities.stride(id, pos)
        } else {
            world.entities.step(id, pos)
        }
        match hit.filter(|hit| left.is_none() || hit.share < 1.0 - 1e-9) {
            Some(hit) => {
                walls::report_wall(world, id, &hit);
                Some((Reason::Blocked, seconds * (1.0 - hit.share)))
            }
            None => left.map(|left| (Reason::Done, left)),
        }
    }
}
