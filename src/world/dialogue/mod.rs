//! Lines and choices that wait for the player, and which gesture answers them.

mod choice;
mod line;
mod style;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

pub use choice::{Choice, Offer};
pub use line::Line;
pub use style::{Background, Look, Style};

use super::{Cue, CueId, Input, Notice, Show, World};
use crate::content::Key;

/// In place of an option: the answer that shows the rest of a line's letters.
pub const REVEAL: u32 = u32::MAX;

#[derive(Clone)]
pub struct Words {
    /// As the script has them. An answer goes by these, so that it holds in any language.
    pub source: Rc<str>,
    /// In the player's language.
    pub text: Rc<str>,
}

/// A line or a choice that the player can answer.
pub struct Prompt {
    /// Counts the scene's prompts from 1.
    pub number: u32,
    pub is_choice: bool,
    /// The source of the line, or of each option with its position.
    pub texts: Vec<(u32, Rc<str>)>,
}

impl Cue {
    fn prompt_number(&self) -> Option<u32> {
        match &self.show {
            Show::Speech(line) => line.prompt,
            Show::Choice(choice) => Some(choice.prompt),
            _ => None,
        }
    }

    fn prompt(&self) -> Option<Prompt> {
        let number = self.prompt_number()?;
        let texts = match &self.show {
            Show::Speech(line) => vec![(0, line.words.source.clone())],
            Show::Choice(choice) => {
                choice.options.iter().map(|it| (it.position, it.words.source.clone())).collect()
            }
            _ => return None,
        };
        Some(Prompt { number, is_choice: matches!(self.show, Show::Choice(_)), texts })
    }
}

fn confirms(key: Key) -> bool {
    matches!(key, Key::SPACE | Key::ENTER) || key.name() == "pad_south"
}

impl World {
    /// The cues that the player can answer now, oldest first.
    fn asking(&self) -> impl DoubleEndedIterator<Item = (CueId, &Cue)> {
        self.cues
            .iter()
            .filter(|(_, cue)| cue.prompt_number().is_some() && !cue.held && (cue.unpausable || !self.paused))
    }

    /// Oldest first, and also those that are held.
    pub fn all_prompts(&self) -> impl Iterator<Item = Prompt> + '_ {
        self.cues.iter().filter_map(|(_, cue)| cue.prompt())
    }

    /// The choice on screen.
    pub fn choice(&self) -> Option<(CueId, &Choice)> {
        self.asking()
            .rev()
            .find_map(|(id, cue)| if let Show::Choice(it) = &cue.show { Some((id, &**it)) } else { None })
    }

    /// The answers that would end the lines that only the player ends.
    pub fn answers_to_waiting_lines(&self) -> Vec<Notice> {
        let lines =
            self.asking().filter(|(_, cue)| matches!(cue.show, Show::Speech(_)) && cue.seconds.is_infinite());
        lines.map(|(_, cue)| Notice::Answer { action: cue.action, option: 0 }).collect()
    }

    /// The answer of one who reads at an ordinary pace, and picks these options by their prompts, or else the first.
    pub fn likely_answer(&self, picks: &BTreeMap<u32, u32>) -> Option<Input> {
        self.asking().find_map(|(_, cue)| {
            let prompt = cue.prompt_number()?;
            let (seconds, option) = match &cue.show {
                Show::Speech(line) if cue.seconds.is_infinite() => (line.reading_time(), 0),
                Show::Choice(choice) => {
                    let picked = choice.options.iter().find(|it| picks.get(&prompt) == Some(&it.position));
                    let first = choice.options.first().filter(|_| cue.seconds.is_infinite());
                    (f64::min(1.5, cue.seconds / 2.0), picked.or(first)?.position)
                }
                _ => return None,
            };
            (cue.elapsed >= seconds).then_some(Input::Answer { prompt, option })
        })
    }

    /// An arrow moves the mark on a choice. Once there is one, the mouse does too.
    pub(super) fn move_mark(&mut self, input: &Input) {
        let marked = |choice: &Choice| {
            let (count, after) =
                (choice.options.len(), |steps| choice.marked.map_or(0, |place| place + steps));
            match *input {
                Input::Down(key) if matches!(key.name(), "down" | "pad_down") => Some(after(1) % count),
                Input::Down(key) if matches!(key.name(), "up" | "pad_up") => Some(after(count - 1) % count),
                Input::Mouse(place) => choice.marked.and(choice.option_at(self, place.as_dvec2())),
                _ => None,
            }
        };
        if let Some((id, place)) = self.choice().and_then(|(id, choice)| Some((id, marked(choice)?)))
            && let Some(Cue { show: Show::Choice(choice), .. }) = self.cues.get_mut(id)
        {
            choice.marked = Some(place);
        }
    }

    /// The answer that pressing `key`, with the mouse at this place of the screen, gives.
    pub(super) fn answer(&self, key: Key, mouse: DVec2) -> Option<Input> {
        if let Some((_, choice)) = self.choice() {
            // Options are shown with their positions, so a key means the same whichever others are offered.
            let typed = || choice.options.iter().position(|option| key.name().parse() == Ok(option.position));
            let marked = choice.marked.filter(|_| confirms(key));
            let picked =
                if key == Key::MOUSE_LEFT { choice.option_at(self, mouse) } else { marked.or_else(typed) };
            return Some(Input::Answer { prompt: choice.prompt, option: choice.options[picked?].position });
        }
        let (_, cue) = self.asking().next().filter(|_| key == Key::MOUSE_LEFT || confirms(key))?;
        let is_typing = matches!(&cue.show, Show::Speech(line) if line.is_typing(cue.elapsed));
        Some(Input::Answer { prompt: cue.prompt_number()?, option: if is_typing { REVEAL } else { 0 } })
    }

    pub(super) fn take_answer(&mut self, prompt: u32, option: u32) -> Option<Notice> {
        let (id, _) = self.asking().find(|(_, cue)| cue.prompt_number() == Some(prompt))?;
        let cue = self.cues.get_mut(id)?;
        let ends = match &mut cue.show {
            Show::Speech(line) => {
                line.is_revealed |= option == REVEAL;
                option == 0
            }
            Show::Choice(choice) => choice.options.iter().any(|it| it.position == option),
            _ => false,
        };
        ends.then_some(Notice::Answer { action: cue.action, option })
    }
}
