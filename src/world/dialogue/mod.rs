//! Lines and choices that wait for the player, and which user input answers them.

mod choice;
mod line;
mod style;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

pub use choice::{Choice, ChoiceOption};
pub use line::Line;
pub use style::{Background, Look, Style};

use super::cues::Cues;
use super::{Cue, CueId, CueKind, Input, InputEvent, Time, World};
use crate::content::Key;

/// In place of an option: the answer that shows the rest of a line's letters.
pub const REVEAL: u32 = u32::MAX;

#[derive(Clone)]
pub struct LocalizedText {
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
            CueKind::Speech(line) => line.prompt,
            CueKind::Choice(choice) => Some(choice.prompt),
            _ => None,
        }
    }

    fn prompt(&self) -> Option<Prompt> {
        let number = self.prompt_number()?;
        let texts = match &self.show {
            CueKind::Speech(line) => vec![(0, line.words.source.clone())],
            CueKind::Choice(choice) => {
                choice.options.iter().map(|it| (it.position, it.words.source.clone())).collect()
            }
            _ => return None,
        };
        Some(Prompt { number, is_choice: matches!(self.show, CueKind::Choice(_)), texts })
    }
}

fn confirms(key: Key) -> bool {
    matches!(key, Key::SPACE | Key::ENTER) || key.name() == "pad_south"
}

impl Cues {
    /// The cues that the player can answer now, oldest first.
    fn open_prompts(&self, time: &Time) -> impl DoubleEndedIterator<Item = (CueId, &Cue)> {
        self.iter()
            .filter(|(_, cue)| cue.prompt_number().is_some() && !cue.held && (cue.unpausable || !time.paused))
    }

    /// Oldest first, and also those that are held.
    pub fn all_prompts(&self) -> impl Iterator<Item = Prompt> + '_ {
        self.iter().filter_map(|(_, cue)| cue.prompt())
    }

    /// The choice on screen.
    pub fn choice_on_screen(&self, time: &Time) -> Option<(CueId, &Choice)> {
        self.open_prompts(time)
            .rev()
            .find_map(|(id, cue)| if let CueKind::Choice(it) = &cue.show { Some((id, &**it)) } else { None })
    }

    /// The answers that would end the lines that only the player ends.
    pub fn answers_to_waiting_lines(&self, time: &Time) -> Vec<InputEvent> {
        let lines = self
            .open_prompts(time)
            .filter(|(_, cue)| matches!(cue.show, CueKind::Speech(_)) && cue.seconds.is_infinite());
        lines.map(|(_, cue)| InputEvent::Answer { action: cue.action, option: 0 }).collect()
    }

    /// The answer of one who reads at an ordinary pace, and picks these options by their prompts, or else the first.
    pub fn likely_answer(&self, time: &Time, picks: &BTreeMap<u32, u32>) -> Option<Input> {
        self.open_prompts(time).find_map(|(_, cue)| {
            let prompt = cue.prompt_number()?;
            let (seconds, option) = match &cue.show {
                CueKind::Speech(line) if cue.seconds.is_infinite() => (line.reading_time(), 0),
                CueKind::Choice(choice) => {
                    let picked = choice.options.iter().find(|it| picks.get(&prompt) == Some(&it.position));
                    let first = choice.options.first().filter(|_| cue.seconds.is_infinite());
                    (f64::min(1.5, cue.seconds / 2.0), picked.or(first)?.position)
                }
                _ => return None,
            };
            (cue.elapsed >= seconds).then_some(Input::Answer { prompt, option })
        })
    }

    pub fn take_answer(&mut self, time: &Time, prompt: u32, option: u32) -> Option<InputEvent> {
        let (id, _) = self.open_prompts(time).find(|(_, cue)| cue.prompt_number() == Some(prompt))?;
        let cue = self.get_mut(id)?;
        let ends = match &mut cue.show {
            CueKind::Speech(line) => {
                line.is_revealed |= option == REVEAL;
                option == 0
            }
            CueKind::Choice(choice) => choice.options.iter().any(|it| it.position == option),
            _ => false,
        };
        ends.then_some(InputEvent::Answer { action: cue.action, option })
    }
}

/// An arrow moves the mark on a choice. Once there is one, the mouse does too.
pub fn move_mark(world: &mut World, input: &Input) {
    let marked = |choice: &Choice| {
        let (count, after) = (choice.options.len(), |steps| choice.marked.map_or(0, |place| place + steps));
        match *input {
            Input::Down(key) if matches!(key.name(), "down" | "pad_down") => Some(after(1) % count),
            Input::Down(key) if matches!(key.name(), "up" | "pad_up") => Some(after(count - 1) % count),
            Input::Mouse(place) => choice.marked.and(choice.option_at(world, place.as_dvec2())),
            _ => None,
        }
    };
    if let Some((id, place)) =
        world.cues.choice_on_screen(&world.time).and_then(|(id, choice)| Some((id, marked(choice)?)))
        && let Some(Cue { show: CueKind::Choice(choice), .. }) = world.cues.get_mut(id)
    {
        choice.marked = Some(place);
    }
}

/// The answer that pressing `key`, with the mouse at this place of the screen, gives.
pub fn answer_for_key(world: &World, key: Key, mouse: DVec2) -> Option<Input> {
    if let Some((_, choice)) = world.cues.choice_on_screen(&world.time) {
        // Options are shown with their positions, so a key means the same whichever others are offered.
        let typed = || choice.options.iter().position(|option| key.name().parse() == Ok(option.position));
        let marked = choice.marked.filter(|_| confirms(key));
        let picked =
            if key == Key::MOUSE_LEFT { choice.option_at(world, mouse) } else { marked.or_else(typed) };
        return Some(Input::Answer { prompt: choice.prompt, option: choice.options[picked?].position });
    }
    let (_, cue) =
        world.cues.open_prompts(&world.time).next().filter(|_| key == Key::MOUSE_LEFT || confirms(key))?;
    let is_typing = matches!(&cue.show, CueKind::Speech(line) if line.is_typing(cue.elapsed));
    Some(Input::Answer { prompt: cue.prompt_number()?, option: if is_typing { REVEAL } else { 0 } })
}
