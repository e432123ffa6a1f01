//! A line of dialogue, and how much of it has appeared.

use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;

use super::{LocalizedText, Look, Style};
use crate::content::Sheet;
use crate::motion::INSTANT;
use crate::world::EntityId;

#[derive(Clone)]
pub struct Line {
    /// A caption has none.
    pub speaker: Option<EntityId>,
    pub words: LocalizedText,
    pub name: Option<LocalizedText>,
    pub portrait: Option<Rc<Sheet>>,
    pub style: Rc<Style>,
    /// Its number among the scene's prompts, if the player may end it.
    pub prompt: Option<u32>,
    /// Whether the player has asked for all its letters.
    pub is_revealed: bool,
    /// Whether the game draws it.
    pub is_drawn: bool,
}

impl Line {
    /// The seconds that it stays for, unless a script says.
    pub fn reading_time(&self) -> f64 {
        let (text, letters) = (&self.words.text, self.style.letters);
        let typing = if letters > 0.0 { text.graphemes(true).count() as f64 / letters } else { 0.0 };
        1.0 + typing.max(0.06 * text.chars().count() as f64)
    }

    /// How many graphemes would have appeared, were there no end to them.
    fn typed(&self, elapsed: f64) -> Option<usize> {
        let letters = self.style.letters;
        (letters > 0.0 && !self.is_revealed).then_some(((elapsed + INSTANT) * letters) as usize)
    }

    pub fn shown(&self, elapsed: f64) -> &str {
        let text = &self.words.text;
        let end = self.typed(elapsed).and_then(|count| text.grapheme_indices(true).nth(count));
        &text[..end.map_or(text.len(), |(end, _)| end)]
    }

    pub fn is_typing(&self, elapsed: f64) -> bool {
        self.shown(elapsed).len() < self.words.text.len()
    }

    /// The letter that its sound last played for, and the seconds since. That is at most 16 a second, and no space.
    pub(in crate::world) fn last_sounded(&self, elapsed: f64) -> Option<(usize, f64)> {
        let every = (self.style.letters / 16.0).ceil() as usize;
        let place = self.typed(elapsed)?.checked_sub(1)? / every * every;
        let letter = self.words.text.graphemes(true).nth(place)?;
        let since = (elapsed - (place + 1) as f64 / self.style.letters).max(0.0);
        (!letter.trim().is_empty()).then_some((place, since))
    }

    /// Whether Retake draws it at the foot of the screen.
    pub fn is_at_the_foot(&self) -> bool {
        !self.is_drawn && (self.speaker.is_none() || self.style.look == Look::Box)
    }
}
