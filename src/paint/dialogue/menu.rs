//! Draws the options of a choice.

use glam::DVec2;

use super::{Colors, DARK_BACKGROUND, DARK_TEXT, DialoguePainter, OFF_WHITE};
use crate::space::Bounds;
use crate::world::Choice;
use crate::world::picture::Menu;

impl DialoguePainter<'_> {
    pub(super) fn menu(&mut self, Menu { choice, highlighted, time_left }: &Menu) {
        let style = &*choice.style;
        let em = choice.text_size;
        let colors = Colors::of(style, DARK_BACKGROUND);
        for option in &choice.options {
            let rect = option.rect;
            let is_highlighted = *highlighted == Some(option.position);
            let border = if is_highlighted { colors.accent } else { colors.text.faded(0.3) };
            self.panel(style, rect, em * 0.48, [colors.background, border]);
            if is_highlighted {
                self.rounded(rect, em * 0.48, colors.text.faded(0.1));
            }

            let badge = Bounds::around([rect.centre().with_x(rect.min.x + 1.1 * em)]).grown(0.62 * em);
            self.rounded(badge, em * 0.28, colors.accent);
            let number = self.layout_text(&option.position.to_string(), style, em * 0.84, f64::MAX, 0.5);
            number.draw(
                self.batches,
                self.screen,
                badge,
                DVec2::splat(0.5),
                if colors.accent.is_light() { DARK_TEXT } else { OFF_WHITE },
            );

            // The box was sized from font metrics, which may give one line less than the actual layout.
            let text_rect = Choice::text_rect(rect, em);
            let mut text = self.layout_text(&option.content.text, style, em, text_rect.size().x, 0.0);
            if text.size().y > text_rect.size().y {
                text = self.layout_text(&option.content.text, style, 0.88 * em, text_rect.size().x, 0.0);
            }
            text.draw(
                self.batches,
                self.screen,
                text_rect,
                DVec2::Y / 2.0,
                if is_highlighted { colors.accent } else { colors.text },
            );
        }
        if let Some((fraction, first)) = time_left.zip(choice.options.first()) {
            let size = DVec2::new(first.rect.size().x, 0.3 * em);
            let track = Bounds::sized(first.rect.min - DVec2::Y * 0.6 * em, size);
            self.rounded(track, size.y, colors.background);
            self.rounded(Bounds::sized(track.min, size.with_x(size.x * fraction)), size.y, colors.accent);
        }
    }
}
