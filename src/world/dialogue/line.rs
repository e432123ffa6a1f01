//! A line of dialogue, and how much of its text has appeared.

use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;

use super::{LocalizedText, Look, Style};
use crate::content::Sheet;
use crate::motion::INSTANT;
use crate::world::EntityId;

#[derive(Clone)]
pub struct Line {
    /// A caption has no speaker.
    pub speaker: Option<EntityId>,
    pub content: LocalizedText,
    pub name: Option<LocalizedText>,
    pub portrait: Option<Rc<Sheet>>,
    pub style: Rc<Style>,
    /// The line's number among the scene's prompts, if the player may end the line.
    pub prompt: Option<u32>,
    /// Whether the player has asked to see the whole text at once.
    pub is_revealed: bool,
    pub is_drawn_by_game: bool,
}

impl Line {
    /// Returns how many seconds the line stays on screen, unless a script sets a duration.
    pub fn reading_time(&self) -> f64 {
        let text = &self.content.text;
        let letters = self.style.letters;
        let typing = if letters > 0.0 { text.graphemes(true).count() as f64 / letters } else { 0.0 };
        1.0 + typing.max(0.06 * text.chars().count() as f64)
    }

    /// Returns how many graphemes have appeared, without a limit at the text's length. `None` means all of
    /// them.
    fn typed_count(&self, elapsed: f64) -> Option<usize> {
        let letters = self.style.letters;
        (letters > 0.0 && !self.is_revealed).then_some(((elapsed + INSTANT) * letters) as usize)
    }

    pub fn visible_text(&self, elapsed: f64) -> &str {
        let text = &self.content.text;
        let end = self.typed_count(elapsed).and_then(|count| text.grapheme_indices(true).nth(count));
        &text[..end.map_or(text.len(), |(end, _)| end)]
    }

    pub fn is_typing(&self, elapsed: f64) -> bool {
        self.visible_text(elapsed).len() < self.content.text.len()
    }

    /// Returns the index of the letter that the line's sound last played for, and the seconds since then. The
    /// sound plays at most 16 times a second, and never for a space.
    pub(in crate::world) fn last_letter_sound(&self, elapsed: f64) -> Option<(usize, f64)> {
        let every = (self.style.letters / 16.0).ceil() as usize;
        let index = self.typed_count(elapsed)?.checked_sub(1)? / every * every;
        let letter = self.content.text.graphemes(true).nth(index)?;
        let since = (elapsed - (index + 1) as f64 / self.style.letters).max(0.0);
        (!letter.trim().is_empty()).then_some((index, since))
    }

    /// Returns whether Retake draws the line at the bottom of the screen.
    pub fn is_at_bottom(&self) -> bool {
        !self.is_drawn_by_game && (self.speaker.is_none() || self.style.look == Look::Box)
    }
}
