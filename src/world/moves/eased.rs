//! Moving straight to a point with an easing curve, or in a fixed time.

use glam::DVec2;

use super::{Destination, Move, MoveKind, Progress, Reference, Straight};
use crate::action::{Reason, leftover};
use crate::motion::Ease;
use crate::world::entity::Place;
use crate::world::{EntityId, World};

#[derive(Clone, Copy)]
pub enum Timing {
    /// Uses the entity's `speed`, which is read again in every tick.
    EntitySpeed,
    Speed(f64),
    Duration(f64),
}

impl Timing {
    pub fn speed(self) -> Option<f64> {
        if let Timing::Speed(speed) = self { Some(speed) } else { None }
    }

    /// Returns the seconds that a whole move of this length takes. `effective_speed` converts the move's own
    /// optional speed to pixels per second.
    #[inline(always)]
    fn duration_at(
        self,
        length: impl FnOnce() -> f64,
        effective_speed: impl FnOnce(Option<f64>) -> f64,
    ) -> f64 {
        match self {
            Timing::Duration(seconds) => seconds,
            _ => Some(length())
                .filter(|length| *length > 0.0)
                .map_or(0.0, |length| length / effective_speed(self.speed())),
        }
    }

    /// Like `duration_at`, with the entity's current speed.
    #[inline(always)]
    pub(super) fn duration(self, world: &World, id: EntityId, length: impl FnOnce() -> f64) -> f64 {
        self.duration_at(length, |speed| world.entities.effective_speed(id, speed))
    }
}

/// Advances `progress` by `seconds` out of `duration`. When it reaches 1, returns the seconds that were not
/// needed.
#[inline(always)]
pub(super) fn advance_progress(progress: &mut f64, seconds: f64, duration: f64) -> Option<f64> {
    let left = leftover(seconds, (1.0 - *progress) * duration);
    *progress = if left.is_some() { 1.0 } else { *progress + seconds / duration };
    left
}

#[derive(Clone)]
pub struct Eased {
    from: DVec2,
    pub(super) to: DVec2,
    progress: f64,
    timing: Timing,
    pub(super) ease: Ease,
}

impl Eased {
    pub const MOVE_TO: &MoveKind = &MoveKind::to_point("move_to");
    pub const MOVE_BY: &MoveKind = &MoveKind {
        destination: Destination::Offset,
        reference: Reference::Ground,
        ..MoveKind::named("move_by")
    };

    pub fn to(world: &mut World, id: EntityId, to: DVec2, timing: Timing, ease: Ease) -> Move {
        let from = world.entities.place(id).pos;
        if ease == Ease::Linear && !matches!(timing, Timing::Duration(_)) {
            return Straight::to(to, timing.speed());
        }
        world.entities.face(id, to - from);
        Move::Eased(Eased { from, to, progress: 0.0, timing, ease })
    }

    pub(super) fn shift(&mut self, by: DVec2) {
        self.from += by;
        self.to += by;
    }

    #[inline(always)]
    fn point(&self, fraction: f64) -> DVec2 {
        self.from + (self.to - self.from) * fraction
    }

    /// Advances the move, unless that would end it. Returns whether the move advanced. `curve` evaluates the
    /// move's ease.
    #[inline(always)]
    pub(super) fn advance_fast(
        &mut self,
        place: &mut Place,
        tick: u32,
        seconds: f64,
        curve: impl Fn(&Ease, f64) -> f64,
    ) -> bool {
        let duration =
            self.timing.duration_at(|| self.from.distance(self.to), |speed| speed.unwrap_or(place.speed));
        let mut progress = self.progress;
        let continues = advance_progress(&mut progress, seconds, duration).is_none();
        if continues {
            place.step_to(self.point(curve(&self.ease, progress)), tick);
            self.progress = progress;
        }
        continues
    }

    pub(super) fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let duration = self.timing.duration(world, id, || self.from.distance(self.to));
        let left = advance_progress(&mut self.progress, seconds, duration);
        let to = if left.is_some() { self.to } else { self.point(self.ease.at(self.progress)) };
        world.entities.step(id, to);
        left.map(|left| (Reason::Done, left))
    }
}
