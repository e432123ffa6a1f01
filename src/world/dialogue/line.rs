//! A line of dialogue: its pages, and how much of its text has appeared.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec2;
use unicode_segmentation::UnicodeSegmentation;

use super::{Frame, LocalizedText, Look, Style};
use crate::content::{Assets, Sheet};
use crate::motion::INSTANT;
use crate::world::EntityId;

const READING_SECONDS_PER_CHARACTER: f64 = 0.06;

#[derive(Clone, Default)]
pub struct Line {
    /// A caption has no speaker.
    pub speaker: Option<EntityId>,
    pub content: LocalizedText,
    pub name: Option<LocalizedText>,
    pub portrait: Option<Rc<Sheet>>,
    pub style: Rc<Style>,
    /// A sound's file, and its length in seconds.
    pub voice: Option<(Rc<str>, f64)>,
    /// The line's number among the scene's prompts, if the player may end the line.
    pub prompt: Option<u32>,
    pub is_drawn_by_game: bool,
    /// Whether the line began while a choice was shown, and so has less room.
    pub is_below_choice: bool,
    pub progress: Progress,
}

#[derive(Clone, Default)]
pub struct Progress {
    /// For each grapheme, the byte at which it ends and the seconds until it appears. It is empty if the whole
    /// text appears at once.
    appearances: Rc<[(usize, f64)]>,
    /// The bytes of each page. It is empty if the line has only one.
    pages: Rc<[Range<usize>]>,
    page: usize,
    /// The line's elapsed time when the page was turned.
    page_began: f64,
    /// Whether the player has asked to see the whole page at once.
    is_revealed: bool,
}

impl Line {
    /// Works out the pages and the letters' times. Must be called when the line starts, and when its text changes.
    pub fn lay_out(&mut self, screen: DVec2, assets: &mut Assets) {
        self.progress.appearances = self.appearances();
        let frame = Frame::of(self, screen);
        let pages = match self.is_drawn_by_game || frame.surely_fits(self) {
            true => Vec::new(),
            false => frame.pages(self, &assets.font_stack_for_layout(&self.style.fonts)),
        };
        self.progress.page = self.progress.page.min(pages.len().saturating_sub(1));
        self.progress.pages = if pages.len() > 1 { pages.into() } else { Rc::default() };
    }

    fn appearances(&self) -> Rc<[(usize, f64)]> {
        let rich = &self.content.rich;
        if self.style.letters == 0.0 && self.pauses_before(usize::MAX) == 0.0 {
            return Rc::default();
        }
        let mut spans = rich.spans.iter().peekable();
        // Letters are counted from the start of their span, so that rounding errors do not add up.
        let mut span_began = 0.0;
        let mut count = 0.0;
        let mut rate = f64::INFINITY;
        let times = rich.text.grapheme_indices(true).map(|(at, letter)| {
            while let Some(span) = spans.next_if(|span| span.bytes.start <= at) {
                span_began += std::mem::take(&mut count) / rate + span.pause;
                rate = if self.style.letters > 0.0 {
                    self.style.letters * span.style.speed
                } else {
                    f64::INFINITY
                };
            }
            count += 1.0;
            (at + letter.len(), span_began + count / rate)
        });
        times.collect()
    }

    fn pauses_before(&self, byte: usize) -> f64 {
        self.content.rich.spans.iter().filter(|span| span.bytes.start < byte).map(|span| span.pause).sum()
    }

    /// Returns the seconds until the text before a byte has appeared, if no page has to be turned.
    fn typing_time(&self, byte: usize) -> f64 {
        let appearances = &self.progress.appearances;
        appearances[..appearances.partition_point(|(end, _)| *end <= byte)]
            .last()
            .map_or(0.0, |(_, time)| *time)
    }

    fn time_to_read(&self, byte: usize) -> f64 {
        let characters = self.content.rich.text[..byte].chars().count() as f64;
        self.typing_time(byte).max(READING_SECONDS_PER_CHARACTER * characters + self.pauses_before(byte))
    }

    /// Returns how many seconds the line stays on screen, unless a script sets a duration.
    pub fn reading_time(&self) -> f64 {
        let end = self.content.rich.text.len();
        let last_pause = self.pauses_before(usize::MAX) - self.pauses_before(end);
        (1.0 + self.time_to_read(end) + last_pause).max(self.voice_seconds())
    }

    pub fn voice_seconds(&self) -> f64 {
        self.voice.as_ref().map_or(0.0, |(_, seconds)| *seconds)
    }

    /// Returns the bytes of the page that is shown.
    pub fn page(&self) -> Range<usize> {
        self.progress.pages.get(self.progress.page).cloned().unwrap_or(0..self.content.rich.text.len())
    }

    pub fn has_next_page(&self) -> bool {
        self.progress.page + 1 < self.progress.pages.len()
    }

    fn turn_page(&mut self, elapsed: f64) {
        self.progress.page += 1;
        self.progress.page_began = elapsed;
        self.progress.is_revealed = false;
    }

    /// In a line that ends by itself after `seconds`, each page gets its share of that time.
    pub(in crate::world) fn turn_due_pages(&mut self, elapsed: f64, seconds: f64) {
        while self.has_next_page() && seconds.is_finite() {
            let share = self.time_to_read(self.page().end) / self.time_to_read(self.content.rich.text.len());
            if elapsed < seconds * share {
                return;
            }
            self.turn_page(seconds * share);
        }
    }

    /// Shows the rest of the page, or else the next page.
    pub(super) fn show_more(&mut self, elapsed: f64) {
        if self.is_typing(elapsed) {
            self.progress.is_revealed = true;
        } else if self.has_next_page() {
            self.turn_page(elapsed);
        }
    }

    /// Returns the time that `appearances` have reached, or `None` if the whole page is shown at once.
    fn typing_clock(&self, elapsed: f64) -> Option<f64> {
        let Progress { appearances, page_began, is_revealed, .. } = &self.progress;
        (!appearances.is_empty() && !is_revealed)
            .then(|| self.typing_time(self.page().start) + elapsed - page_began)
    }

    /// Returns how many graphemes have appeared by a time of the typing clock.
    fn typed_count(&self, clock: f64) -> usize {
        self.progress.appearances.partition_point(|(_, time)| *time <= clock + INSTANT)
    }

    /// Returns the text that has appeared, including that of earlier pages.
    pub fn visible_text(&self, elapsed: f64) -> &str {
        let page = self.page();
        let typed =
            |clock| self.progress.appearances[..self.typed_count(clock)].last().map_or(0, |(end, _)| *end);
        &self.content.rich.text
            [..self.typing_clock(elapsed).map_or(page.end, typed).clamp(page.start, page.end)]
    }

    /// Returns whether the text appears in parts.
    pub fn is_gradual(&self) -> bool {
        self.style.letters > 0.0 || !self.progress.appearances.is_empty() || !self.progress.pages.is_empty()
    }

    pub fn is_typing(&self, elapsed: f64) -> bool {
        self.visible_text(elapsed).len() < self.page().end
    }

    pub fn is_speaking(&self, elapsed: f64) -> bool {
        elapsed < self.voice_seconds()
    }

    /// Returns the index of the letter that the line's sound last played for, and the seconds since then. The
    /// sound plays at most 16 times a second, and never for a space.
    pub(in crate::world) fn last_letter_sound(&self, elapsed: f64) -> Option<(usize, f64)> {
        let clock = self.typing_clock(elapsed).filter(|_| self.style.letters > 0.0)?;
        let appearances = &self.progress.appearances;
        let on_page = appearances.partition_point(|(end, _)| *end <= self.page().end);
        let latest = self.typed_count(clock).min(on_page).checked_sub(1)?;
        let speed = self.content.rich.style_at(appearances[latest].0 - 1).speed;
        let every = (self.style.letters * speed / 16.0).ceil() as usize;
        let index = latest / every * every;
        let (end, time) = appearances[index];
        (!self.content.rich.text[..end].ends_with(char::is_whitespace))
            .then_some((index, (clock - time).max(0.0)))
    }

    /// Returns whether Retake draws the line at the bottom of the screen.
    pub fn is_at_bottom(&self) -> bool {
        !self.is_drawn_by_game && (self.speaker.is_none() || self.style.look == Look::Box)
    }
}
