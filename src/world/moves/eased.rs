//! Going straight to a point along an easing curve, or in a set time.

use glam::DVec2;

use super::{Move, Progress};
use crate::action::{Reason, leftover};
use crate::motion::Ease;
use crate::world::{EntityId, World};

#[derive(Clone, Copy)]
pub enum Pace {
    /// The entity's `speed`, read as it goes.
    Own,
    Speed(f64),
    Duration(f64),
}

impl Pace {
    pub fn speed(self) -> Option<f64> {
        if let Pace::Speed(speed) = self { Some(speed) } else { None }
    }

    /// The seconds that the whole of a way takes at the present pace.
    #[inline(always)]
    pub(super) fn seconds(self, world: &World, id: EntityId, length: impl FnOnce() -> f64) -> f64 {
        match self {
            Pace::Duration(seconds) => seconds,
            _ => Some(length())
                .filter(|length| *length > 0.0)
                .map_or(0.0, |length| length / world.pace(id, self.speed())),
        }
    }
}

/// Adds `seconds` of a `whole` to `progress`. On reaching 1, returns the seconds that were not needed.
#[inline(always)]
pub(super) fn progress_by(progress: &mut f64, seconds: f64, whole: f64) -> Option<f64> {
    let left = leftover(seconds, (1.0 - *progress) * whole);
    *progress = if left.is_some() { 1.0 } else { *progress + seconds / whole };
    left
}

pub struct Eased {
    from: DVec2,
    pub(super) to: DVec2,
    progress: f64,
    pace: Pace,
    ease: Ease,
}

impl Eased {
    pub fn to(world: &mut World, id: EntityId, to: DVec2, pace: Pace, ease: Ease) -> Move {
        let from = world.entities.place(id).pos;
        if ease == Ease::Linear && !matches!(pace, Pace::Duration(_)) {
            return super::Straight::to(to, pace.speed());
        }
        world.entities.face(id, to - from);
        Move::Eased(Eased { from, to, progress: 0.0, pace, ease })
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let whole = self.pace.seconds(world, id, || self.from.distance(self.to));
        if let Some(left) = progress_by(&mut self.progress, seconds, whole) {
            world.entities.step(id, self.to);
            return Some((Reason::Done, left));
        }
        world.entities.step(id, self.from + (self.to - self.from) * self.ease.at(self.progress));
        None
    }
}
