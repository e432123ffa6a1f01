//! The room that Retake's own looks give a line. The world needs it to split a line into pages.

use std::ops::Range;

use glam::DVec2;

use super::{Line, Look};
use crate::content::FontStack;

/// The fraction of the screen's height that each bar covers during a cutscene.
pub const BAR_HEIGHT: f64 = 0.07;
/// A choice that leaves room for a line ends at this fraction of the screen's height.
pub const CHOICE_ABOVE_LINE: f64 = 0.67;

/// Returns the usual size of text. Lengths are multiples of it, so that dialogue suits a game of any size.
pub fn default_text_size(screen: DVec2) -> f64 {
    (screen.y / 30.0).min(screen.x / 24.0)
}

/// Returns the y at which the lowest line at the bottom of the screen ends.
pub fn bottom_edge(screen: DVec2) -> f64 {
    screen.y * (1.0 - BAR_HEIGHT) - default_text_size(screen) / 2.0
}

/// Inside the padding, a portrait is on the left, and beside it a name is above the text.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// The size of the text.
    pub em: f64,
    pub padding: DVec2,
    /// The least and the greatest size inside the padding.
    pub min_size: DVec2,
    pub max_size: DVec2,
    /// The side of the portrait's square, or 0 without a portrait.
    pub portrait: f64,
}

impl Frame {
    pub fn of(line: &Line, screen: DVec2) -> Frame {
        let style = &*line.style;
        let usual = default_text_size(screen);
        let is_box = style.look == Look::Box;
        let em = style.text_size.unwrap_or(usual * if is_box { 1.1 } else { 1.0 });
        let (padding, max_size);
        if line.is_at_bottom() {
            padding = (DVec2::new(0.8, if is_box { 0.6 } else { 0.35 }) * em)
                .max(DVec2::splat(style.border * 1.25));
            let top = screen.y * if line.is_below_choice { CHOICE_ABOVE_LINE } else { 0.5 } + em / 3.0;
            max_size =
                DVec2::new((screen.x - usual).min(1.5 * screen.y), bottom_edge(screen) - top) - 2.0 * padding;
        } else {
            padding = (DVec2::new(0.8, 0.45) * em).max(DVec2::splat(style.border));
            let width = em * if line.portrait.is_some() { 21.0 } else { 17.0 };
            max_size = DVec2::new(width.min(screen.x - usual - 2.0 * padding.x), 0.35 * screen.y);
        }
        let max_size = max_size.max(DVec2::splat(em));
        let min_size = if is_box {
            max_size.with_y((0.22 * screen.y - 2.0 * padding.y).clamp(em, max_size.y))
        } else {
            DVec2::ZERO
        };
        let side = (if is_box { min_size.y } else { 3.0 * em }).min(max_size.x / 3.0);
        Frame { em, padding, min_size, max_size, portrait: line.portrait.as_ref().map_or(0.0, |_| side) }
    }

    /// Returns the x at which the name and the text begin.
    pub fn indent(&self) -> f64 {
        if self.portrait > 0.0 { self.portrait + 0.7 * self.em } else { 0.0 }
    }

    pub fn text_width(&self) -> f64 {
        (self.max_size.x - self.indent()).max(self.em)
    }

    pub fn name_size(&self) -> f64 {
        0.85 * self.em
    }

    /// Returns whether a line is so short that it needs no measuring to be known to fit.
    pub(super) fn surely_fits(&self, line: &Line) -> bool {
        let texts = || line.name.iter().chain([&line.content]).map(|it| &it.rich.text);
        let rows =
            texts().map(|text| (1.5 * text.chars().count() as f64 * self.em / self.text_width()).ceil());
        texts().all(|text| !text.contains('\n')) && 2.0 * self.em * rows.sum::<f64>() <= self.max_size.y
    }

    fn name_height(&self, line: &Line, fonts: &FontStack) -> f64 {
        line.name
            .as_ref()
            .map_or(0.0, |name| fonts.lay_out(&name.rich, self.name_size(), self.text_width()).size().y)
    }

    /// Returns the bytes of each page. A page has at least one row.
    pub(super) fn pages(&self, line: &Line, fonts: &FontStack) -> Vec<Range<usize>> {
        let text = &line.content.rich;
        let layout = fonts.lay_out(text, self.em, self.text_width());
        let rows_per_page =
            ((self.max_size.y - self.name_height(line, fonts)) / layout.row_height + 1e-9).max(1.0);
        let pages = layout
            .rows
            .chunks(rows_per_page as usize)
            .map(|rows| rows[0].bytes.start..rows[rows.len() - 1].bytes.end);
        let mut pages: Vec<_> = pages.collect();
        let first = pages[0].clone();
        pages.retain(|page| !text.text[page.clone()].trim().is_empty());
        if pages.is_empty() { vec![first] } else { pages }
    }

    /// Returns the height of a line's tallest page, with the padding.
    pub(super) fn height(&self, line: &Line, fonts: &FontStack) -> f64 {
        let text = fonts.lay_out(&line.content.rich, self.em, self.text_width()).size().y;
        (text + self.name_height(line, fonts)).max(self.portrait).clamp(self.min_size.y, self.max_size.y)
            + 2.0 * self.padding.y
    }
}
