//! Draws the options of a choice.

use glam::DVec2;

use super::{Colors, DARK_BACKGROUND, DARK_TEXT, DialoguePainter, OFF_WHITE};
use crate::paint::text::TextPlacement;
use crate::space::Bounds;
use crate::world::Choice;
use crate::world::picture::Menu;

impl DialoguePainter<'_> {
    pub(super) fn menu(&mut self, Menu { choice, highlighted, time_left, elapsed }: &Menu) {
        let style = &*choice.style;
        let em = choice.text_size;
        let colors = Colors::of(style, DARK_BACKGROUND);
        for (index, rect) in choice.boxes() {
            let option = &choice.options[index];
            let is_highlighted = *highlighted == Some(option.position);
            let border = if is_highlighted { colors.accent } else { colors.text.faded(0.3) };
            self.panel(style, rect, em * 0.48, [colors.background, border]);
            if is_highlighted {
                self.rounded(rect, em * 0.48, colors.text.faded(0.1));
            }

            let mut text_rect = Choice::text_rect(rect, em);
            let text = self.lay_out(&option.content.rich, style, em, text_rect.size().x.max(em));
            let mut badge = Bounds::around([rect.centre().with_x(rect.min.x + 1.1 * em)]).grown(0.62 * em);
            if text.layout.rows[0].is_right_to_left {
                let mirrored =
                    |part: Bounds| part.shifted(DVec2::X * 2.0 * (rect.centre().x - part.centre().x));
                badge = mirrored(badge);
                text_rect = mirrored(text_rect);
            }
            self.rounded(badge, em * 0.28, colors.accent);
            let number = self.lay_out(&(index + 1).to_string()[..].into(), style, em * 0.84, f64::INFINITY);
            let on_badge = if colors.accent.is_light() { DARK_TEXT } else { OFF_WHITE };
            self.text(&number, TextPlacement::new(badge, DVec2::splat(0.5), on_badge));

            let color = if is_highlighted { colors.accent } else { colors.text };
            let placement = TextPlacement::new(text_rect, DVec2::Y / 2.0, color);
            self.text(&text, TextPlacement { follows_direction: true, time: *elapsed, ..placement });
        }
        for (direction, rect) in choice.arrows() {
            let size = 1.6 * em * direction as f64;
            self.rounded(
                Bounds::around([rect.centre()])
                    .grown(0.4 * rect.size().y)
                    .swept(Bounds::between(-DVec2::X * em, DVec2::X * em)),
                em,
                colors.background,
            );
            self.arrow(rect.centre() + DVec2::Y * 0.18 * size, size, colors.accent);
        }
        if let Some((fraction, (_, first))) = time_left.zip(choice.boxes().next()) {
            let size = DVec2::new(first.size().x, 0.3 * em);
            let track = Bounds::sized(first.min - DVec2::Y * 0.6 * em, size);
            self.rounded(track, size.y, colors.background);
            self.rounded(Bounds::sized(track.min, size.with_x(size.x * fraction)), size.y, colors.accent);
        }
    }
}
