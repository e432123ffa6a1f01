//! Jumping to a point along an arc, through any walls.

use glam::DVec2;

use super::eased::advance_progress;
use super::{DynamicMove, MoveKind, Progress, Timing};
use crate::action::Reason;
use crate::world::{EntityId, World};

#[derive(Clone)]
pub struct Jump {
    from: DVec2,
    to: DVec2,
    /// The square roots of the peak's height above the start and above the end. They are proportional to the
    /// times of the rise and the fall.
    roots: DVec2,
    timing: Timing,
    progress: f64,
}

impl Jump {
    pub const KIND: &MoveKind = &MoveKind::to_point("jump_to");

    /// Without a duration, a body's gravity decides how long the jump takes. Any other entity jumps at its
    /// `speed`.
    pub fn new(world: &mut World, id: EntityId, to: DVec2, height: f64, duration: Option<f64>) -> Jump {
        let from = world.entities.place(id).pos;
        let peak = from.y.min(to.y) - height;
        let roots = DVec2::new((from.y - peak).sqrt(), (to.y - peak).sqrt());
        let gravity = world.entities[id].body.as_ref().map_or(0.0, |body| body.gravity.abs());
        let falling =
            (gravity > 0.0 && roots != DVec2::ZERO).then(|| roots.element_sum() * (2.0 / gravity).sqrt());
        world.entities.face(id, (to - from).with_y(0.0));
        Jump {
            from,
            to,
            roots,
            timing: duration.or(falling).map_or(Timing::EntitySpeed, Timing::Duration),
            progress: 0.0,
        }
    }

    fn point(&self, fraction: f64) -> DVec2 {
        let past_the_peak = fraction * self.roots.element_sum() - self.roots.x;
        let y = self.from.y - self.roots.x * self.roots.x + past_the_peak * past_the_peak;
        self.from.lerp(self.to, fraction).with_y(y)
    }
}

impl DynamicMove for Jump {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let length = || DVec2::new(self.to.x - self.from.x, self.roots.length_squared()).length();
        let duration = self.timing.duration(world, id, length);
        let left = advance_progress(&mut self.progress, seconds, duration);
        if seconds > 0.0 || left.is_some() {
            world.entities.step(id, if left.is_some() { self.to } else { self.point(self.progress) });
        }
        if let Some(body) = world.entities[id].body.as_mut().filter(|body| body.gravity != 0.0) {
            body.velocity.y = 0.0;
        }
        left.map(|left| (Reason::Done, left))
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        let fraction_at = |step: u32| self.progress + (1.0 - self.progress) * f64::from(step) / 24.0;
        (0..=24).map(|step| world.entities.to_world(id, self.point(fraction_at(step)))).collect()
    }
}
