//! Interpolation between two ticks, so that movement is smooth at any refresh rate.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, FloatExt};
use rustc_hash::FxHashMap;

use crate::content::Color;
use crate::motion::Transform;
use crate::world::picture::{DrawItem, Picture, Speech};

/// Anything that moves more than this many of the game's pixels in one tick has teleported, and is not
/// interpolated.
const TELEPORT_DISTANCE: f64 = 120.0;

/// Seconds in which a cutscene's bars slide in or out.
const BAR_SLIDE_SECONDS: f64 = 0.25;

/// Returns how far the bars have slid in after some more seconds.
pub fn slide_bars(bars: f64, picture: &Picture, seconds: f64) -> f64 {
    let step = seconds / BAR_SLIDE_SECONDS;
    bars + (f64::from(picture.has_bars) - bars).clamp(-step, step)
}

pub struct Interpolation<'a> {
    pub before: &'a Picture,
    pub now: &'a Picture,
    /// Runs from 0 at `before` to 1 at `now`.
    pub fraction: f64,
    /// How far a cutscene's bars have slid in, from 0 to 1.
    pub bars: f64,
}

impl<'a> Interpolation<'a> {
    pub fn of(picture: &'a Picture) -> Interpolation<'a> {
        Interpolation { before: picture, now: picture, fraction: 1.0, bars: f64::from(picture.has_bars) }
    }

    /// Returns the items from back to front, each with its interpolated transform and what it was in `before`.
    pub fn items(&self) -> impl Iterator<Item = (&'a DrawItem, Transform, Option<&'a DrawItem>)> {
        let earlier = if self.fraction < 1.0 { &self.before.items[..] } else { &[] };
        let earlier: FxHashMap<_, _> = earlier.iter().map(|item| (item.key, item)).collect();
        self.now.items.iter().map(move |item| {
            let before = earlier.get(&item.key).copied();
            (item, before.map_or(item.transform, |it| self.between(&it.transform, &item.transform)), before)
        })
    }

    pub fn view(&self) -> Transform {
        self.between(&self.before.view, &self.now.view)
    }

    pub fn fade_color(&self) -> Color {
        Color(std::array::from_fn(|part| {
            self.before.fade_color.0[part].lerp(self.now.fade_color.0[part], self.fraction)
        }))
    }

    /// Returns the offset from a speaker's position in `now` to the speaker's interpolated position.
    pub fn speaker_offset(&self, speech: &Speech) -> DVec2 {
        let Some((speaker, now)) = speech.speaker.filter(|_| self.fraction < 1.0) else { return DVec2::ZERO };
        let earlier = self.before.speeches.iter().filter_map(|it| it.speaker).find(|(id, _)| *id == speaker);
        let step =
            earlier.map(|(_, before)| before.min - now.min).filter(|step| step.length() <= TELEPORT_DISTANCE);
        step.unwrap_or_default() * (1.0 - self.fraction)
    }

    fn between(&self, before: &Transform, now: &Transform) -> Transform {
        // A map's origin may be far off screen, where even a small zoom or rotation moves it a long way.
        let centre = self.now.size / 2.0;
        let teleported = before.origin.distance(now.origin) > TELEPORT_DISTANCE
            && before.transform_point(now.inverse_transform_point(centre)).distance(centre)
                > TELEPORT_DISTANCE;
        if teleported || before == now || before.scale * now.scale <= 0.0 {
            return *now;
        }
        let turn = if before.angle == now.angle {
            0.0
        } else {
            (now.angle - before.angle + PI).rem_euclid(TAU) - PI
        };
        Transform {
            origin: before.origin.lerp(now.origin, self.fraction),
            angle: now.angle - turn * (1.0 - self.fraction),
            scale: before.scale.lerp(now.scale, self.fraction),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{Held, World};

    fn a_quarter_into(step: f64) -> f64 {
        let mut world = World::new(DVec2::splat(500.0), 60.0, 0, Held::default());
        let id = world.spawn().unwrap();
        let before = world.picture();
        world.entities.set_pos(id, DVec2::X * step);
        let interpolation =
            Interpolation { before: &before, now: &world.picture(), fraction: 0.25, bars: 0.0 };
        interpolation.items().last().unwrap().1.origin.x
    }

    #[test]
    fn a_step_is_interpolated_and_a_teleport_is_not() {
        assert_eq!([a_quarter_into(8.0), a_quarter_into(400.0)], [2.0, 400.0]);
    }
}
