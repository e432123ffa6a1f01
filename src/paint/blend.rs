//! A moment between two ticks, so that movement is smooth at any refresh rate.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, FloatExt};
use rustc_hash::FxHashMap;

use crate::content::Color;
use crate::motion::Transform;
use crate::world::picture::{DrawItem, Picture, Speech};

/// What goes further than this many of the game's pixels in a tick has jumped, and is not drawn on the way.
const JUMP: f64 = 120.0;

pub struct Blend<'a> {
    pub before: &'a Picture,
    pub now: &'a Picture,
    /// From 0 at `before` to 1 at `now`.
    pub share: f64,
    /// How far a cutscene's bars have slid in, from 0 to 1.
    pub bars: f64,
}

impl<'a> Blend<'a> {
    pub fn of(picture: &'a Picture) -> Blend<'a> {
        Blend { before: picture, now: picture, share: 1.0, bars: f64::from(picture.has_bars) }
    }

    /// Back to front, each with where it is at this moment.
    pub fn items(&self) -> impl Iterator<Item = (&'a DrawItem, Transform)> {
        let earlier = if self.share < 1.0 { &self.before.items[..] } else { &[] };
        let frames: FxHashMap<_, _> = earlier.iter().map(|item| (item.key, &item.transform)).collect();
        self.now.items.iter().map(move |item| {
            (
                item,
                frames.get(&item.key).map_or(item.transform, |before| self.between(before, &item.transform)),
            )
        })
    }

    pub fn view(&self) -> Transform {
        self.between(&self.before.view, &self.now.view)
    }

    pub fn fade_color(&self) -> Color {
        Color(std::array::from_fn(|part| {
            self.before.fade_color.0[part].lerp(self.now.fade_color.0[part], self.share)
        }))
    }

    /// How far a bubble's speaker still is from where `now` has them.
    pub fn lag(&self, speech: &Speech) -> DVec2 {
        let Some((speaker, now)) = speech.speaker.filter(|_| self.share < 1.0) else { return DVec2::ZERO };
        let earlier = self.before.speeches.iter().filter_map(|it| it.speaker).find(|(id, _)| *id == speaker);
        let step = earlier.map(|(_, before)| before.min - now.min).filter(|step| step.length() <= JUMP);
        step.unwrap_or_default() * (1.0 - self.share)
    }

    fn between(&self, before: &Transform, now: &Transform) -> Transform {
        // The origin of a map may be far off screen, where the least zoom or turn throws it a long way.
        let centre = self.now.size / 2.0;
        let jumped = before.origin.distance(now.origin) > JUMP
            && before.transform_point(now.inverse_transform_point(centre)).distance(centre) > JUMP;
        if jumped || before == now || before.scale * now.scale <= 0.0 {
            return *now;
        }
        let turn = if before.angle == now.angle {
            0.0
        } else {
            (now.angle - before.angle + PI).rem_euclid(TAU) - PI
        };
        Transform {
            origin: before.origin.lerp(now.origin, self.share),
            angle: now.angle - turn * (1.0 - self.share),
            scale: before.scale.lerp(now.scale, self.share),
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
        let blend = Blend { before: &before, now: &world.picture(), share: 0.25, bars: 0.0 };
        blend.items().last().unwrap().1.origin.x
    }

    #[test]
    fn a_step_is_drawn_on_its_way_and_a_jump_is_not() {
        assert_eq!([a_quarter_into(8.0), a_quarter_into(400.0)], [2.0, 400.0]);
    }
}
