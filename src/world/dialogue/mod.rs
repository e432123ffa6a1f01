//! Lines and choices that wait for the player, and the input that answers them.

mod choice;
pub mod frame;
mod line;
mod selection;
mod style;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

pub use choice::{Choice, ChoiceOption};
pub use frame::Frame;
pub use line::Line;
pub(super) use selection::{StickSelection, scroll_choice, select_by_key, select_by_mouse, select_by_stick};
pub use style::{Background, Look, Style};

use super::input::key_map;
use super::{Cue, CueId, CueKind, Cues, Input, InputEvent, Time, World};
use crate::content::{Key, Message, RichText};

/// A special option in an answer, which shows the rest of a line's page, or else its next page.
pub const REVEAL: u32 = u32::MAX;

/// Two cues count as having begun together if they began within this many seconds.
const SIMULTANEOUS_SECONDS: f64 = 0.1;

#[derive(Clone, Default)]
pub struct LocalizedText {
    /// The name that the script gave the text.
    pub id: Option<Rc<str>>,
    /// The text as the script wrote it. Answers are matched by the id or by this, so that they work in any language.
    pub source: Rc<str>,
    pub message: Rc<Message>,
    /// The text in the player's language.
    pub rich: RichText,
}

impl LocalizedText {
    /// The id comes first. The source also matches the answers that were recorded before the text had an id.
    fn keys(&self, position: u32) -> impl Iterator<Item = (u32, Rc<str>)> {
        self.id.iter().chain([&self.source]).map(move |key| (position, key.clone()))
    }
}

/// A line or a choice that the player can answer.
pub struct Prompt {
    /// A scene's prompts are numbered from 1.
    pub number: u32,
    pub is_choice: bool,
    /// The id and the source text of the line, or of each option, with the option's position.
    pub texts: Vec<(u32, Rc<str>)>,
}

impl Cue {
    fn prompt_number(&self) -> Option<u32> {
        match &self.kind {
            CueKind::Speech(line) => line.prompt,
            CueKind::Choice(choice) => Some(choice.prompt),
            _ => None,
        }
    }

    fn is_open_prompt(&self, time: &Time) -> bool {
        self.prompt_number().is_some() && !self.suspended && (self.unpausable || !time.paused)
    }

    fn prompt(&self) -> Option<Prompt> {
        let number = self.prompt_number()?;
        let texts = match &self.kind {
            CueKind::Speech(line) => line.content.keys(0).collect(),
            CueKind::Choice(choice) => {
                choice.options.iter().flat_map(|it| it.content.keys(it.position)).collect()
            }
            _ => return None,
        };
        Some(Prompt { number, is_choice: matches!(self.kind, CueKind::Choice(_)), texts })
    }
}

impl Cues {
    /// Returns the cues that the player can answer now, oldest first.
    fn open_prompts(&self, time: &Time) -> impl Iterator<Item = (CueId, &Cue)> {
        self.iter().filter(|(_, cue)| cue.is_open_prompt(time))
    }

    /// Returns all prompts, oldest first, including the suspended prompts.
    pub fn all_prompts(&self) -> impl Iterator<Item = Prompt> + '_ {
        self.iter().filter_map(|(_, cue)| cue.prompt())
    }

    pub fn choice_on_screen(&self, time: &Time) -> Option<(CueId, &Choice)> {
        self.choices.iter().rev().find_map(|id| {
            match &self.get(*id).filter(|cue| cue.is_open_prompt(time))?.kind {
                CueKind::Choice(choice) => Some((*id, &**choice)),
                _ => None,
            }
        })
    }

    /// Returns the answers that would end every line that only the player can end.
    pub fn answers_to_waiting_lines(&self, time: &Time) -> Vec<InputEvent> {
        let lines = self
            .open_prompts(time)
            .filter(|(_, cue)| matches!(cue.kind, CueKind::Speech(_)) && cue.seconds.is_infinite());
        lines.map(|(_, cue)| InputEvent::Answer { action: cue.action, option: 0 }).collect()
    }

    /// Returns whether a sound that began together with a line is still playing. That is how a script may voice it.
    fn has_sound_with(&self, line: &Cue) -> bool {
        self.iter().any(|(_, cue)| {
            matches!(&cue.kind, CueKind::Sound(sound) if !sound.looping)
                && !cue.suspended
                && (cue.elapsed - line.elapsed).abs() < SIMULTANEOUS_SECONDS
        })
    }

    /// Returns the answer of a simulated player who reads at an ordinary speed. `picks` maps a prompt to the
    /// option to pick, and the default is the first option.
    pub fn likely_answer(&self, time: &Time, picks: &BTreeMap<u32, u32>) -> Option<Input> {
        self.open_prompts(time).find_map(|(_, cue)| {
            let prompt = cue.prompt_number()?;
            let (seconds, option) = match &cue.kind {
                CueKind::Speech(line) if cue.seconds.is_infinite() && !self.has_sound_with(cue) => {
                    (line.reading_time(), 0)
                }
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

    pub fn apply_answer(&mut self, time: &Time, prompt: u32, option: u32) -> Option<InputEvent> {
        let (id, _) = self.open_prompts(time).find(|(_, cue)| cue.prompt_number() == Some(prompt))?;
        let cue = self.get_mut(id)?;
        let ends = match &mut cue.kind {
            CueKind::Speech(line) => {
                if option == REVEAL {
                    line.show_more(cue.elapsed);
                }
                option == 0
            }
            CueKind::Choice(choice) => choice.options.iter().any(|it| it.position == option),
            _ => false,
        };
        ends.then_some(InputEvent::Answer { action: cue.action, option })
    }
}

/// Returns the answer that pressing `key` gives, with the mouse at this position on the screen.
pub(super) fn answer_for_key(world: &World, key: Key, mouse: DVec2) -> Option<Input> {
    let confirms = world.controls.key_map.is_bound_to(key_map::CONFIRM, key);
    if let Some((_, choice)) = world.cues.choice_on_screen(&world.time) {
        let typed = || key.general().name().parse::<usize>().ok()?.checked_sub(1);
        let selected = choice.selected.filter(|_| confirms);
        let picked =
            if key == Key::MOUSE_LEFT { choice.option_at(world, mouse) } else { selected.or_else(typed) };
        return Some(Input::Answer { prompt: choice.prompt, option: choice.options.get(picked?)?.position });
    }
    let (_, cue) =
        world.cues.open_prompts(&world.time).next().filter(|_| key == Key::MOUSE_LEFT || confirms)?;
    let has_more =
        matches!(&cue.kind, CueKind::Speech(line) if line.is_typing(cue.elapsed) || line.has_next_page());
    Some(Input::Answer { prompt: cue.prompt_number()?, option: if has_more { REVEAL } else { 0 } })
}
