//! Draws a line in a bubble, in a box, or as a caption.

use glam::{BVec2, DVec2};

use super::placement::BubbleLayout;
use super::{Colors, DARK_BACKGROUND, DialoguePainter, OFF_WHITE, SHADOW};
use crate::content::Color;
use crate::paint::text::TextBlock;
use crate::space::Bounds;
use crate::world::Look;
use crate::world::picture::{Quad, Speech};

/// A portrait on the left, and beside it a name above the text.
struct Content {
    /// The text size.
    em: f64,
    /// The side of the portrait's square, or 0 without a portrait.
    portrait: f64,
    name: Option<TextBlock>,
    text: TextBlock,
    align: f64,
}

impl Content {
    /// Returns the offset at which the text begins. The name has the same x.
    fn indent(&self) -> DVec2 {
        let beside = if self.portrait > 0.0 { self.portrait + 0.7 * self.em } else { 0.0 };
        DVec2::new(beside, self.name.as_ref().map_or(0.0, |name| name.size().y))
    }

    fn size(&self) -> DVec2 {
        let text_size = self.text.size().max(DVec2::X * self.name.as_ref().map_or(0.0, |name| name.size().x));
        (self.indent() + text_size).max(DVec2::splat(self.portrait))
    }
}

impl DialoguePainter<'_> {
    /// Lays out a line. Centred text is wrapped so that its rows are about equally long.
    fn content(&mut self, speech: &Speech, em: f64, width: f64, portrait: f64, align: f64) -> Content {
        let portrait = if speech.portrait.is_some() { portrait.min(width / 3.0) } else { 0.0 };
        let width = width - if portrait > 0.0 { portrait + 0.7 * em } else { 0.0 };
        let name =
            speech.name.as_ref().map(|name| self.layout_text(name, &speech.style, 0.85 * em, width, align));
        let mut text = self.layout_text(&speech.text, &speech.style, em, width, align);
        let mut narrow = width / 2.0;
        let mut wide = width;
        for _ in 0..if align > 0.0 && (2..20).contains(&text.lines()) { 6 } else { 0 } {
            let middle = narrow.midpoint(wide);
            match self.layout_text(&speech.text, &speech.style, em, middle, align) {
                next if next.lines() == text.lines() && !next.splits_a_word() => {
                    text = next;
                    wide = middle;
                }
                _ => narrow = middle,
            }
        }
        Content { em, portrait, name, text, align }
    }

    /// Each attempt is a text size, a width and a maximum height. Returns the first layout that fits its
    /// maximum height, or else the last layout.
    fn fitted(&mut self, speech: &Speech, attempts: &[[f64; 3]], portrait: f64, align: f64) -> Content {
        let mut all = attempts
            .iter()
            .map(|[em, width, max_height]| (self.content(speech, *em, *width, portrait, align), max_height));
        let first = all.next().expect("there is one to try");
        let (mut content, mut max_height) = first;
        while let Some(next) = (content.size().y > *max_height + 1e-6).then(|| all.next()).flatten() {
            (content, max_height) = next;
        }
        content
    }

    fn draw_content(&mut self, speech: &Speech, content: &Content, rect: Bounds, colors: &Colors) {
        if let Some((sheet, frame)) = &speech.portrait {
            let square = Bounds::sized(rect.min, DVec2::splat(content.portrait));
            let fit = content.portrait / sheet.size.max_element().max(1.0);
            // Pixel art is scaled by a whole number.
            let size = sheet.size * if fit > 2.0 { fit.floor() } else { fit };
            self.rounded(square, content.em * 0.3, colors.text.faded(0.1));
            let rect = Bounds::sized(square.max - size - DVec2::X * (content.portrait - size.x) / 2.0, size);
            self.quads(&Quad::nine_slice(sheet, *frame, rect, BVec2::FALSE, 0.0));
        }
        let indent = content.indent();
        let align = DVec2::X * content.align;
        if let Some(name) = &content.name {
            name.draw(
                self.batches,
                self.screen,
                Bounds { min: rect.min + indent.with_y(0.0), ..rect },
                align,
                colors.accent,
            );
        }
        let text_rect = Bounds { min: rect.min + indent, ..rect };
        content.text.draw_first(
            speech.visible_chars,
            self.batches,
            self.screen,
            (text_rect, align),
            colors.text,
        );
    }

    /// Draws the arrow that shows that a line waits for the player.
    fn arrow(&mut self, tip: DVec2, em: f64, color: Color) {
        let corners = [DVec2::new(-0.28, -0.36), DVec2::new(0.28, -0.36), DVec2::ZERO];
        self.batches.convex(self.screen, corners.map(|corner| tip + corner * em), color);
    }

    pub(super) fn bubble(
        &mut self,
        speech: &Speech,
        em: f64,
        speaker: Bounds,
        layout: &BubbleLayout,
    ) -> Bounds {
        let style = &*speech.style;
        let screen_height = layout.screen.size().y;
        let em = style.text_size.unwrap_or(em);
        let colors = Colors::of(style, OFF_WHITE);
        let padding = (DVec2::new(0.8, 0.45) * em).max(DVec2::splat(style.border));
        let max_width = layout.within.size().x - 2.0 * padding.x;
        // A long line first gets a wider bubble, and then smaller text.
        let default_width = max_width.min(em * if speech.portrait.is_some() { 21.0 } else { 17.0 });
        let attempts = [
            [em, default_width, 0.35 * screen_height],
            [em, max_width, 0.8 * screen_height],
            [0.7 * em, max_width, 0.8 * screen_height],
            [0.45 * em, max_width, screen_height],
        ];
        let content = self.fitted(speech, &attempts, 3.0 * em, 0.5);
        let size = (content.size() + 2.0 * padding).max(DVec2::X * 2.4 * em);
        let rect = layout.place_bubble(size, speaker, 0.7 * em);
        if !self.image(style, rect) {
            self.rounded(rect.shifted(DVec2::Y * em / 7.0), em * 0.55, SHADOW.faded(colors.background.0[3]));
            self.rounded(rect, em * 0.55, colors.background);
            if let Some([one, other, tip]) = layout.tail(rect, speaker, 0.7 * em) {
                // The tail overlaps the bubble a little, so that no seam shows.
                let inward = DVec2::Y * (one.y - tip.y).signum() / self.screen.scale * colors.background.0[3];
                self.batches.convex(self.screen, [one + inward, other + inward, tip], colors.background);
            }
        }
        self.draw_content(
            speech,
            &content,
            Bounds { min: rect.min + padding, max: rect.max - padding },
            &colors,
        );
        if speech.waits {
            self.arrow(rect.max - DVec2::new(0.5, 0.2) * em, 0.7 * em, colors.accent);
        }
        rect
    }

    /// Draws a line that rests on the lower edge of `bottom_area`.
    pub(super) fn line_at_bottom(
        &mut self,
        speech: &Speech,
        em: f64,
        bottom_area: Bounds,
        layout: &BubbleLayout,
    ) -> Bounds {
        let style = &*speech.style;
        let screen = layout.screen.size();
        let is_box = style.look == Look::Box;
        let em = style.text_size.unwrap_or(em * if is_box { 1.1 } else { 1.0 });
        let colors = Colors::of(style, DARK_BACKGROUND.faded(if is_box { 1.0 } else { 0.8 }));
        let padding =
            (DVec2::new(0.8, if is_box { 0.6 } else { 0.35 }) * em).max(DVec2::splat(style.border * 1.25));
        let width = bottom_area.size().x.min(1.5 * screen.y) - 2.0 * padding.x;
        let options = layout.taken.iter().map(|it| it.max.y).filter(|lowest| *lowest < 0.7 * screen.y);
        let max_height =
            bottom_area.max.y - options.fold(0.5 * screen.y, f64::max) - 2.0 * padding.y - em / 3.0;
        let min_height =
            if is_box { (0.22 * screen.y - 2.0 * padding.y).min(max_height).max(em) } else { 0.0 };
        let attempts =
            [1.0, 0.85, 0.7, 0.45].map(|fraction| [fraction * em, width, max_height.max(min_height)]);
        let content = self.fitted(
            speech,
            &attempts,
            if is_box { min_height } else { 3.0 * em },
            if is_box { 0.0 } else { 0.5 },
        );
        let size = content.size().max(if is_box { DVec2::new(width, min_height) } else { DVec2::ZERO })
            + 2.0 * padding;
        let rect = Bounds::sized(
            DVec2::new(bottom_area.centre().x - size.x / 2.0, bottom_area.max.y - size.y),
            size,
        );
        let border = colors.text.faded(if is_box { 0.45 } else { 0.0 });
        self.panel(style, rect, em * 0.5, [colors.background, border]);
        self.draw_content(
            speech,
            &content,
            Bounds { min: rect.min + padding, max: rect.max - padding },
            &colors,
        );
        if speech.waits {
            self.arrow(
                rect.max - padding * if is_box { 1.0 } else { 0.55 },
                em * if is_box { 1.2 } else { 0.7 },
                colors.accent,
            );
        }
        rect
    }
}
