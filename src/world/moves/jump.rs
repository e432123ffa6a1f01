//! Going to a point along an arc, through any wall.

use glam::DVec2;

use super::eased::progress_by;
use super::{MoveKind, Pace, Progress, Steer};
use crate::action::Reason;
use crate::world::{EntityId, World};

#[derive(Clone)]
pub struct Jump {
    from: DVec2,
    to: DVec2,
    /// The square roots of how far its top is above its start and its end. Each is in proportion to a time.
    roots: DVec2,
    pace: Pace,
    progress: f64,
}

impl Jump {
    pub const KIND: &MoveKind = &MoveKind::named("jump_to");

    /// With no duration, a body takes as long as its gravity says, and anything else goes at its `speed`.
    pub fn new(world: &mut World, id: EntityId, to: DVec2, height: f64, duration: Option<f64>) -> Jump {
        let from = world.entities.place(id).pos;
        let top = from.y.min(to.y) - height;
        let roots = DVec2::new((from.y - top).sqrt(), (to.y - top).sqrt());
        let gravity = world.entities[id].body.as_ref().map_or(0.0, |body| body.gravity.abs());
        let falling =
            (gravity > 0.0 && roots != DVec2::ZERO).then(|| roots.element_sum() * (2.0 / gravity).sqrt());
        world.entities.face(id, (to - from).with_y(0.0));
        Jump { from, to, roots, pace: duration.or(falling).map_or(Pace::Own, Pace::Duration), progress: 0.0 }
    }

    fn point(&self, share: f64) -> DVec2 {
        let past_the_top = share * self.roots.element_sum() - self.roots.x;
        let y = self.from.y - self.roots.x * self.roots.x + past_the_top * past_the_top;
        self.from.lerp(self.to, share).with_y(y)
    }
}

impl Steer for Jump {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let length = || DVec2::new(self.to.x - self.from.x, self.roots.length_squared()).length();
        let whole = self.pace.seconds(world, id, length);
        let left = progress_by(&mut self.progress, seconds, whole);
        if seconds > 0.0 || left.is_some() {
            world.entities.step(id, if left.is_some() { self.to } else { self.point(self.progress) });
        }
        if let Some(body) = world.entities[id].body.as_mut().filter(|body| body.gravity != 0.0) {
            body.velocity.y = 0.0;
        }
        left.map(|left| (Reason::Done, left))
    }

    fn way(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        let share = |step: u32| self.progress + (1.0 - self.progress) * f64::from(step) / 24.0;
        (0..=24).map(|step| world.entities.to_world(id, self.point(share(step)))).collect()
    }
}
