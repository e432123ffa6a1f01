//! Lines and choices that wait for the player, and which gesture answers them.

use std::rc::Rc;

use glam::DVec2;

use super::{Cue, Input, Show, World};
use crate::action::ActionId;
use crate::content::Key;
use crate::space::Bounds;

/// A line or a choice that the player can answer now.
pub struct Prompt {
    /// Counts the scene's prompts from 1.
    pub number: u32,
    pub action: ActionId,
    pub is_choice: bool,
    /// The line, or each option that is offered with its position.
    pub texts: Vec<(u32, Rc<str>)>,
}

fn prompt(cue: &Cue) -> Option<Prompt> {
    let (number, is_choice, texts) = match &cue.show {
        Show::Speech { text, prompt, .. } => ((*prompt)?, false, vec![(0, text.clone())]),
        Show::Choice { options, prompt } => (
            *prompt,
            true,
            (1..).zip(options).filter_map(|(place, text)| Some((place, text.clone()?))).collect(),
        ),
        _ => return None,
    };
    Some(Prompt { number, action: cue.action, is_choice, texts })
}

fn confirms(key: Key) -> bool {
    matches!(key, Key::SPACE | Key::ENTER) || key.name() == "pad_south"
}

impl World {
    /// Seconds for which a line stays.
    pub fn reading_time(text: &str) -> f64 {
        1.0 + 0.06 * text.chars().count() as f64
    }

    /// Oldest first.
    pub fn prompts(&self) -> impl Iterator<Item = Prompt> + '_ {
        self.cues
            .iter()
            .filter(|(_, cue)| !cue.held && (cue.unpausable || !self.paused))
            .filter_map(|(_, cue)| prompt(cue))
    }

    /// Also those that are held.
    pub fn all_prompts(&self) -> impl Iterator<Item = Prompt> + '_ {
        self.cues.iter().filter_map(|(_, cue)| prompt(cue))
    }

    /// The choice on screen.
    pub fn choice(&self) -> Option<Prompt> {
        self.prompts().filter(|prompt| prompt.is_choice).last()
    }

    /// Where each of so many options lies on the screen. No font is measured, so a click means the same everywhere.
    pub fn option_boxes(&self, count: usize) -> impl Iterator<Item = Bounds> + use<> {
        let row = (self.size.y * 0.074).min(self.size.y * 0.86 / count as f64);
        let size = DVec2::new(self.size.x * 0.6, row * 0.88);
        let first = DVec2::new(self.size.x * 0.2, self.size.y * 0.9 - row * count as f64);
        (0..count).map(move |index| Bounds::sized(first + DVec2::Y * row * index as f64, size))
    }

    /// The place among those offered that the arrows have marked. None is at first, so hurrying through lines picks none.
    pub(super) fn marked_option(&self, choice: &Prompt) -> Option<usize> {
        self.controls.marked.filter(|(prompt, _)| *prompt == choice.number).map(|(_, place)| place)
    }

    pub(super) fn move_mark(&mut self, key: Key) {
        let is_down = matches!(key.name(), "down" | "pad_down");
        if let Some(choice) = self.choice().filter(|_| is_down || matches!(key.name(), "up" | "pad_up")) {
            let count = choice.texts.len();
            let place = self
                .marked_option(&choice)
                .map_or(0, |place| (place + if is_down { 1 } else { count - 1 }) % count);
            self.controls.marked = Some((choice.number, place));
        }
    }

    /// The answer that pressing `key`, with the mouse at this place of the screen, gives.
    pub(super) fn answer(&self, key: Key, mouse: DVec2) -> Option<Input> {
        if let Some(choice) = self.choice() {
            let clicked = || self.option_boxes(choice.texts.len()).position(|place| place.holds(mouse));
            // Options are shown with their positions, so a key means the same whichever others are offered.
            let typed = || choice.texts.iter().position(|(place, _)| key.name().parse() == Ok(*place));
            let marked = self.marked_option(&choice).filter(|_| confirms(key));
            let picked = if key == Key::MOUSE_LEFT { clicked() } else { marked.or_else(typed) };
            return Some(Input::Answer { prompt: choice.number, option: choice.texts[picked?].0 });
        }
        let line = self.prompts().next().filter(|_| key == Key::MOUSE_LEFT || confirms(key));
        line.map(|line| Input::Answer { prompt: line.number, option: 0 })
    }
}
