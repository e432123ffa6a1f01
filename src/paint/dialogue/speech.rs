//! A line in a bubble, in a box, or as a caption.

use glam::{BVec2, DVec2};

use super::placing::Room;
use super::{NIGHT, PAPER, Palette, Pen, SHADOW};
use crate::content::Color;
use crate::paint::lettering::Block;
use crate::space::Bounds;
use crate::world::Look;
use crate::world::picture::{Quad, Speech};

/// A portrait at the left, and beside it a name above the text.
struct Content {
    /// The height of a letter.
    em: f64,
    /// The side of the portrait's square, or 0.
    portrait: f64,
    name: Option<Block>,
    text: Block,
    align: f64,
}

impl Content {
    /// Where the name and the text begin.
    fn indent(&self) -> DVec2 {
        let beside = if self.portrait > 0.0 { self.portrait + 0.7 * self.em } else { 0.0 };
        DVec2::new(beside, self.name.as_ref().map_or(0.0, |name| name.size().y))
    }

    fn size(&self) -> DVec2 {
        let words = self.text.size().max(DVec2::X * self.name.as_ref().map_or(0.0, |name| name.size().x));
        (self.indent() + words).max(DVec2::splat(self.portrait))
    }
}

impl Pen<'_> {
    /// With `align` in the middle, its lines are about equally long.
    fn content(&mut self, speech: &Speech, em: f64, width: f64, portrait: f64, align: f64) -> Content {
        let portrait = if speech.portrait.is_some() { portrait.min(width / 3.0) } else { 0.0 };
        let width = width - if portrait > 0.0 { portrait + 0.7 * em } else { 0.0 };
        let name = speech.name.as_ref().map(|name| self.set(name, &speech.style, 0.85 * em, width, align));
        let mut text = self.set(&speech.text, &speech.style, em, width, align);
        let (mut narrow, mut wide) = (width / 2.0, width);
        for _ in 0..if align > 0.0 && (2..20).contains(&text.lines()) { 6 } else { 0 } {
            let middle = narrow.midpoint(wide);
            match self.set(&speech.text, &speech.style, em, middle, align) {
                next if next.lines() == text.lines() && !next.splits_a_word() => {
                    (text, wide) = (next, middle)
                }
                _ => narrow = middle,
            }
        }
        Content { em, portrait, name, text, align }
    }

    /// The first of some sizes of letters and widths with which it is no higher than it may be, or else the last.
    fn fitted(&mut self, speech: &Speech, tries: &[[f64; 3]], portrait: f64, align: f64) -> Content {
        let mut all =
            tries.iter().map(|[em, width, most]| (self.content(speech, *em, *width, portrait, align), most));
        let first = all.next().expect("there is one to try");
        let (mut content, mut most) = first;
        while let Some(next) = (content.size().y > *most + 1e-6).then(|| all.next()).flatten() {
            (content, most) = next;
        }
        content
    }

    fn fill(&mut self, speech: &Speech, content: &Content, place: Bounds, palette: &Palette) {
        if let Some((sheet, frame)) = &speech.portrait {
            let square = Bounds::sized(place.min, DVec2::splat(content.portrait));
            let fit = content.portrait / sheet.size.max_element().max(1.0);
            // Pixel art is kept to a whole multiple.
            let size = sheet.size * if fit > 2.0 { fit.floor() } else { fit };
            self.rounded(square, content.em * 0.3, palette.ink.faded(0.1));
            let place = Bounds::sized(square.max - size - DVec2::X * (content.portrait - size.x) / 2.0, size);
            self.quads(&Quad::nine_slice(sheet, *frame, place, BVec2::FALSE, 0.0));
        }
        let (indent, align) = (content.indent(), DVec2::X * content.align);
        if let Some(name) = &content.name {
            name.draw(
                self.batches,
                self.screen,
                Bounds { min: place.min + indent.with_y(0.0), ..place },
                align,
                palette.accent,
            );
        }
        let words = Bounds { min: place.min + indent, ..place };
        content.text.draw_first(speech.visible_chars, self.batches, self.screen, (words, align), palette.ink);
    }

    /// The sign that a line waits for the player.
    fn arrow(&mut self, tip: DVec2, em: f64, color: Color) {
        let corners = [DVec2::new(-0.28, -0.36), DVec2::new(0.28, -0.36), DVec2::ZERO];
        self.batches.convex(self.screen, corners.map(|corner| tip + corner * em), color);
    }

    pub(super) fn bubble(&mut self, speech: &Speech, em: f64, speaker: Bounds, room: &Room) -> Bounds {
        let (style, high) = (&*speech.style, room.screen.size().y);
        let (em, palette) = (style.text_size.unwrap_or(em), Palette::of(style, PAPER));
        let padding = (DVec2::new(0.8, 0.45) * em).max(DVec2::splat(style.border));
        let widest = room.within.size().x - 2.0 * padding.x;
        // A long speech takes a wider bubble, and then smaller letters.
        let usual = widest.min(em * if speech.portrait.is_some() { 21.0 } else { 17.0 });
        let tries = [
            [em, usual, 0.35 * high],
            [em, widest, 0.8 * high],
            [0.7 * em, widest, 0.8 * high],
            [0.45 * em, widest, high],
        ];
        let content = self.fitted(speech, &tries, 3.0 * em, 0.5);
        let size = (content.size() + 2.0 * padding).max(DVec2::X * 2.4 * em);
        let place = room.place(size, speaker, 0.7 * em);
        if !self.image(style, place) {
            self.rounded(place.shifted(DVec2::Y * em / 7.0), em * 0.55, SHADOW.faded(palette.ground.0[3]));
            self.rounded(place, em * 0.55, palette.ground);
            if let Some([one, other, tip]) = room.tail(place, speaker, 0.7 * em) {
                // It reaches a little way in, so that no seam shows.
                let inward = DVec2::Y * (one.y - tip.y).signum() / self.screen.scale * palette.ground.0[3];
                self.batches.convex(self.screen, [one + inward, other + inward, tip], palette.ground);
            }
        }
        self.fill(speech, &content, Bounds { min: place.min + padding, max: place.max - padding }, &palette);
        if speech.waits {
            self.arrow(place.max - DVec2::new(0.5, 0.2) * em, 0.7 * em, palette.accent);
        }
        place
    }

    /// It stands on the lower edge of `foot`.
    pub(super) fn line_at_the_foot(&mut self, speech: &Speech, em: f64, foot: Bounds, room: &Room) -> Bounds {
        let (style, screen) = (&*speech.style, room.screen.size());
        let is_box = style.look == Look::Box;
        let em = style.text_size.unwrap_or(em * if is_box { 1.1 } else { 1.0 });
        let palette = Palette::of(style, NIGHT.faded(if is_box { 1.0 } else { 0.8 }));
        let padding =
            (DVec2::new(0.8, if is_box { 0.6 } else { 0.35 }) * em).max(DVec2::splat(style.border * 1.25));
        let width = foot.size().x.min(1.5 * screen.y) - 2.0 * padding.x;
        let options = room.taken.iter().map(|it| it.max.y).filter(|lowest| *lowest < 0.7 * screen.y);
        let most = foot.max.y - options.fold(0.5 * screen.y, f64::max) - 2.0 * padding.y - em / 3.0;
        let least = if is_box { (0.22 * screen.y - 2.0 * padding.y).min(most).max(em) } else { 0.0 };
        let tries = [1.0, 0.85, 0.7, 0.45].map(|share| [share * em, width, most.max(least)]);
        let content = self.fitted(
            speech,
            &tries,
            if is_box { least } else { 3.0 * em },
            if is_box { 0.0 } else { 0.5 },
        );
        let size =
            content.size().max(if is_box { DVec2::new(width, least) } else { DVec2::ZERO }) + 2.0 * padding;
        let place = Bounds::sized(DVec2::new(foot.centre().x - size.x / 2.0, foot.max.y - size.y), size);
        let rim = palette.ink.faded(if is_box { 0.45 } else { 0.0 });
        self.panel(style, place, em * 0.5, [palette.ground, rim]);
        self.fill(speech, &content, Bounds { min: place.min + padding, max: place.max - padding }, &palette);
        if speech.waits {
            self.arrow(
                place.max - padding * if is_box { 1.0 } else { 0.55 },
                em * if is_box { 1.2 } else { 0.7 },
                palette.accent,
            );
        }
        place
    }
}
