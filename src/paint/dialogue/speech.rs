//! Draws a line in a bubble, in a box, or as a caption.

use glam::{BVec2, DVec2};

use super::placement::BubbleLayout;
use super::{Colors, DARK_BACKGROUND, DialoguePainter, OFF_WHITE, SHADOW};
use crate::paint::text::{TextBlock, TextPlacement};
use crate::space::Bounds;
use crate::world::Look;
use crate::world::dialogue::Frame;
use crate::world::picture::{Quad, Speech};

/// A line's name and text, laid out.
struct Content {
    name: Option<TextBlock>,
    text: TextBlock,
    /// The size with the portrait and the padding.
    size: DVec2,
}

impl DialoguePainter<'_> {
    /// Centred text is wrapped so that its rows are about equally long.
    fn content(&mut self, Speech { frame, name, text: page, style, .. }: &Speech) -> Content {
        let name = name.as_ref().map(|name| self.lay_out(name, style, frame.name_size(), frame.text_width()));
        let mut text = self.lay_out(page, style, frame.em, frame.text_width());
        let row_count = text.layout.rows.len();
        let mut narrow = frame.text_width() / 2.0;
        let mut wide = frame.text_width();
        for _ in 0..if style.look == Look::Bubble && (2..20).contains(&row_count) { 6 } else { 0 } {
            let middle = narrow.midpoint(wide);
            let next = self.lay_out(page, style, frame.em, middle);
            if next.layout.rows.len() == row_count && !next.layout.rows.iter().any(|row| row.splits_a_word) {
                text = next;
                wide = middle;
            } else {
                narrow = middle;
            }
        }
        let name_size = name.as_ref().map_or(DVec2::ZERO, |name| name.layout.size());
        let inside = DVec2::new(frame.indent(), name_size.y) + text.layout.size().max(name_size.with_y(0.0));
        Content {
            name,
            text,
            size: inside.max(DVec2::splat(frame.portrait)).max(frame.min_size) + 2.0 * frame.padding,
        }
    }

    fn draw_content(&mut self, speech: &Speech, content: &Content, outer: Bounds, colors: &Colors) {
        let Frame { em, padding, portrait, .. } = speech.frame;
        let mut rect = Bounds { min: outer.min + padding, max: outer.max - padding };
        if let Some((sheet, frame)) = &speech.portrait {
            let square = Bounds::sized(rect.min, DVec2::splat(portrait));
            let fit = portrait / sheet.size.max_element().max(1.0);
            // Pixel art is scaled by a whole number.
            let size = sheet.size * if fit > 2.0 { fit.floor() } else { fit };
            self.rounded(square, em * 0.3, colors.text.faded(0.1));
            let rect = Bounds::sized(square.max - size - DVec2::X * (portrait - size.x) / 2.0, size);
            self.quads(&[Quad::of(sheet, *frame, rect, BVec2::FALSE)]);
        }
        rect.min.x += speech.frame.indent();
        let align = DVec2::X * if speech.style.look == Look::Box { 0.0 } else { 0.5 };
        let placement = |rect, color| TextPlacement {
            follows_direction: true,
            time: speech.elapsed,
            ..TextPlacement::new(rect, align, color)
        };
        if let Some(name) = &content.name {
            self.text(name, placement(rect, colors.accent));
            rect.min.y += name.layout.size().y;
        }
        self.text(
            &content.text,
            TextPlacement { visible_bytes: speech.visible_bytes, ..placement(rect, colors.text) },
        );
    }

    pub(super) fn bubble(&mut self, speech: &Speech, speaker: Bounds, layout: &BubbleLayout) -> Bounds {
        let style = &*speech.style;
        let em = speech.frame.em;
        let colors = Colors::of(style, OFF_WHITE);
        let content = self.content(speech);
        let rect = layout.place_bubble(content.size.max(DVec2::X * 2.4 * em), speaker, 0.7 * em);
        if !self.image(style, rect) {
            self.rounded(rect.shifted(DVec2::Y * em / 7.0), em * 0.55, SHADOW.faded(colors.background.0[3]));
            self.rounded(rect, em * 0.55, colors.background);
            if let Some([one, other, tip]) = layout.tail(rect, speaker, 0.7 * em) {
                // The tail overlaps the bubble a little, so that no seam shows.
                let inward = DVec2::Y * (one.y - tip.y).signum() / self.screen.scale * colors.background.0[3];
                self.batches.convex(self.screen, [one + inward, other + inward, tip], colors.background);
            }
        }
        self.draw_content(speech, &content, rect, &colors);
        if speech.waits {
            self.arrow(rect.max - DVec2::new(0.5, 0.2) * em, 0.7 * em, colors.accent);
        }
        rect
    }

    /// Draws a line that rests on the lower edge of `area`.
    pub(super) fn line_at_bottom(&mut self, speech: &Speech, area: Bounds) -> Bounds {
        let style = &*speech.style;
        let Frame { em, padding, .. } = speech.frame;
        let is_box = style.look == Look::Box;
        let colors = Colors::of(style, DARK_BACKGROUND.faded(if is_box { 1.0 } else { 0.8 }));
        let content = self.content(speech);
        let rect = Bounds::sized(
            DVec2::new(area.centre().x - content.size.x / 2.0, area.max.y - content.size.y),
            content.size,
        );
        let border = colors.text.faded(if is_box { 0.45 } else { 0.0 });
        self.panel(style, rect, em * 0.5, [colors.background, border]);
        self.draw_content(speech, &content, rect, &colors);
        if speech.waits {
            // The arrow is in the padding, since a full page leaves no room for it.
            let inset = if is_box { DVec2::new(0.75, 0.3) } else { DVec2::splat(0.55) };
            self.arrow(rect.max - padding * inset, em * if is_box { 1.0 } else { 0.7 }, colors.accent);
        }
        rect
    }
}
