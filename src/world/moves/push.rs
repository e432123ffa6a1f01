//! A dash or a knock-back, which ends early at a wall.

use glam::DVec2;

use super::eased::advance_progress;
use super::{Destination, DynamicMove, MoveKind, Progress, Reference, Timing};
use crate::action::Reason;
use crate::motion::Ease;
use crate::world::{EntityId, World, walls};

#[derive(Clone)]
pub struct Push {
    offset: DVec2,
    timing: Timing,
    ease: Ease,
    /// Whether the entity turns to face the direction of the push.
    faces: bool,
    progress: f64,
    /// The fraction of the offset that has been applied so far.
    applied_fraction: f64,
}

impl Push {
    pub const KIND: &MoveKind = &MoveKind {
        stops_at_walls: true,
        destination: Destination::Offset,
        reference: Reference::Ground,
        ..MoveKind::named("push")
    };

    pub fn new(offset: DVec2, timing: Timing, ease: Ease, faces: bool) -> Push {
        Push { offset, timing, ease, faces, progress: 0.0, applied_fraction: 0.0 }
    }
}

impl DynamicMove for Push {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let duration = self.timing.duration(world, id, || self.offset.length());
        let left = advance_progress(&mut self.progress, seconds, duration);
        let fraction = if left.is_some() { 1.0 } else { self.ease.at(self.progress) };
        let step = self.offset * (fraction - std::mem::replace(&mut self.applied_fraction, fraction));
        let (pos, hit) = walls::try_step(world, id, step);
        if self.faces {
            world.entities.step_and_face(id, pos)
        } else {
            world.entities.step(id, pos)
        }
        match hit.filter(|hit| left.is_none() || hit.fraction < 1.0 - 1e-9) {
            Some(hit) => {
                walls::report_wall(world, id, &hit);
                Some((Reason::Blocked, seconds * (1.0 - hit.fraction)))
            }
            None => left.map(|left| (Reason::Done, left)),
        }
    }
}
