//! Going straight to a point along an easing curve, or in a set time.

use glam::DVec2;

use super::{Destination, Move, MoveKind, Progress};
use crate::action::{Reason, leftover};
use crate::motion::Ease;
use crate::world::entity::Place;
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

    /// The seconds that the whole of a way takes. `pace` gives pixels a second for a move with this speed of its own.
    #[inline(always)]
    fn seconds_at(self, length: impl FnOnce() -> f64, pace: impl FnOnce(Option<f64>) -> f64) -> f64 {
        match self {
            Pace::Duration(seconds) => seconds,
            _ => Some(length())
                .filter(|length| *length > 0.0)
                .map_or(0.0, |length| length / pace(self.speed())),
        }
    }

    /// The same, at an entity's present pace.
    #[inline(always)]
    pub(super) fn seconds(self, world: &World, id: EntityId, length: impl FnOnce() -> f64) -> f64 {
        self.seconds_at(length, |speed| world.entities.pace(id, speed))
    }
}

/// Adds `seconds` of a `whole` to `progress`. On reaching 1, returns the seconds that were not needed.
#[inline(always)]
pub(super) fn progress_by(progress: &mut f64, seconds: f64, whole: f64) -> Option<f64> {
    let left = leftover(seconds, (1.0 - *progress) * whole);
    *progress = if left.is_some() { 1.0 } else { *progress + seconds / whole };
    left
}

#[derive(Clone)]
pub struct Eased {
    from: DVec2,
    pub(super) to: DVec2,
    progress: f64,
    pace: Pace,
    pub(super) ease: Ease,
}

impl Eased {
    pub const MOVE_TO: &MoveKind = &MoveKind::named("move_to");
    pub const MOVE_BY: &MoveKind =
        &MoveKind { destination: Destination::Offset, ..MoveKind::named("move_by") };

    pub fn to(world: &mut World, id: EntityId, to: DVec2, pace: Pace, ease: Ease) -> Move {
        let from = world.entities.place(id).pos;
        if ease == Ease::Linear && !matches!(pace, Pace::Duration(_)) {
            return super::Straight::to(to, pace.speed());
        }
        world.entities.face(id, to - from);
        Move::Eased(Eased { from, to, progress: 0.0, pace, ease })
    }

    #[inline(always)]
    fn point(&self, share: f64) -> DVec2 {
        self.from + (self.to - self.from) * share
    }

    /// Goes on, unless that would end it. Returns whether it did. `curve` works out its own ease.
    #[inline(always)]
    pub(super) fn cruise(
        &mut self,
        place: &mut Place,
        tick: u32,
        seconds: f64,
        curve: impl Fn(&Ease, f64) -> f64,
    ) -> bool {
        let whole =
            self.pace.seconds_at(|| self.from.distance(self.to), |speed| speed.unwrap_or(place.speed));
        let mut progress = self.progress;
        let goes_on = progress_by(&mut progress, seconds, whole).is_none();
        if goes_on {
            place.step_to(self.point(curve(&self.ease, progress)), tick);
            self.progress = progress;
        }
        goes_on
    }

    pub(super) fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let whole = self.pace.seconds(world, id, || self.from.distance(self.to));
        let left = progress_by(&mut self.progress, seconds, whole);
        world
            .entities
            .step(id, if left.is_some() { self.to } else { self.point(self.ease.at(self.progress)) });
        left.map(|left| (Reason::Done, left))
    }
}
