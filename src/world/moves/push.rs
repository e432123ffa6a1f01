//! A dash or a knock-back, which a wall cuts short.

use glam::DVec2;

use super::eased::progress_by;
use super::{Pace, Progress, Steer};
use crate::action::Reason;
use crate::motion::Ease;
use crate::world::{EntityId, World};

#[derive(Clone)]
pub struct Push {
    offset: DVec2,
    pace: Pace,
    ease: Ease,
    progress: f64,
    /// The share of the offset that has been made.
    made: f64,
}

impl Push {
    pub fn new(offset: DVec2, pace: Pace, ease: Ease) -> Push {
        Push { offset, pace, ease, progress: 0.0, made: 0.0 }
    }
}

impl Steer for Push {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let whole = self.pace.seconds(world, id, || self.offset.length());
        let left = progress_by(&mut self.progress, seconds, whole);
        let share = if left.is_some() { 1.0 } else { self.ease.at(self.progress) };
        let (pos, hit) = world.try_step(id, self.offset * (share - std::mem::replace(&mut self.made, share)));
        world.entities.stride(id, pos);
        match hit.filter(|hit| left.is_none() || hit.share < 1.0 - 1e-9) {
            Some(hit) => {
                world.report_wall(id, &hit);
                Some((Reason::Blocked, seconds * (1.0 - hit.share)))
            }
            None => left.map(|left| (Reason::Done, left)),
        }
    }
}
