//! The options of a choice.

use glam::DVec2;

use super::{INK, NIGHT, PAPER, Palette, Pen};
use crate::space::Bounds;
use crate::world::Choice;
use crate::world::picture::Menu;

impl Pen<'_> {
    pub(super) fn menu(&mut self, Menu { choice, highlighted, time_left }: &Menu) {
        let (style, em) = (&*choice.style, choice.text_size);
        let palette = Palette::of(style, NIGHT);
        for option in &choice.options {
            let (place, is_lit) = (option.rect, *highlighted == Some(option.position));
            let rim = if is_lit { palette.accent } else { palette.ink.faded(0.3) };
            self.panel(style, place, em * 0.48, [palette.ground, rim]);
            if is_lit {
                self.rounded(place, em * 0.48, palette.ink.faded(0.1));
            }

            let badge = Bounds::around([place.centre().with_x(place.min.x + 1.1 * em)]).grown(0.62 * em);
            self.rounded(badge, em * 0.28, palette.accent);
            let number = self.set(&option.position.to_string(), style, em * 0.84, f64::MAX, 0.5);
            number.draw(
                self.batches,
                self.screen,
                badge,
                DVec2::splat(0.5),
                if palette.accent.is_light() { INK } else { PAPER },
            );

            // Its box was made by measuring, which may come out a line short of what is set here.
            let room = Choice::text_rect(place, em);
            let mut text = self.set(&option.content.text, style, em, room.size().x, 0.0);
            if text.size().y > room.size().y {
                text = self.set(&option.content.text, style, 0.88 * em, room.size().x, 0.0);
            }
            text.draw(
                self.batches,
                self.screen,
                room,
                DVec2::Y / 2.0,
                if is_lit { palette.accent } else { palette.ink },
            );
        }
        if let Some((share, first)) = time_left.zip(choice.options.first()) {
            let size = DVec2::new(first.rect.size().x, 0.3 * em);
            let track = Bounds::sized(first.rect.min - DVec2::Y * 0.6 * em, size);
            self.rounded(track, size.y, palette.ground);
            self.rounded(Bounds::sized(track.min, size.with_x(size.x * share)), size.y, palette.accent);
        }
    }
}
