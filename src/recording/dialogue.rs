//! Tracking a scene's dialogue prompts, so that each recorded answer goes to the line that it belongs to.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Feed;
use crate::content::{File, Files};
use crate::game::Game;
use crate::take::Answer;
use crate::world::{Input, Prompt, REVEAL};

#[derive(Clone)]
struct OpenPrompt {
    began: u64,
    texts: Vec<PromptText>,
    /// The recorded answers to this prompt, each as the ticks after `began` and the option.
    due: Vec<(u64, u32)>,
}

/// A line, or one option of a choice.
#[derive(Clone)]
struct PromptText {
    /// 0 for a line. Options count from 1.
    position: u32,
    text: Rc<str>,
    /// How many of the scene's earlier prompts had this text.
    repeats: u32,
}

/// The position of the text that an answer with this option refers to.
fn text_position(option: u32) -> u32 {
    if option == REVEAL { 0 } else { option }
}

/// The scene's prompts so far.
#[derive(Clone, Default)]
pub(super) struct PromptTracker {
    open: BTreeMap<u32, OpenPrompt>,
    seen: BTreeMap<Rc<str>, u32>,
    /// How many more prompts there have been than in the recording, as of the last prompt that was matched.
    number_offset: i64,
    /// The recorded answer to a choice that has just begun, if that answer matches none of the options.
    pub unmatched: Option<Rc<str>>,
}

fn is_in_scripts(text: &str, files: &Files) -> bool {
    let names: Vec<String> = files.base.known().keys().cloned().collect();
    let contains_text =
        |script: &str| ['"', '\''].iter().any(|quote| script.contains(&format!("{quote}{text}{quote}")));
    names.iter().any(|name| matches!(files.get(name), File::Text(script) if contains_text(&script)))
}

/// An old and a new option count as the same option if their texts are more similar than this, from 0 to 1.
const MIN_SIMILARITY: f64 = 0.5;

/// Whether the option that is now at the answer's position is a rewording of the option that was picked.
fn is_reworded_option(answer: &Answer, open: &OpenPrompt) -> bool {
    let Some(PromptText { text, .. }) = open.texts.iter().find(|it| it.position == answer.option) else {
        return false;
    };
    let is_new_or_in_place = |PromptText { position, text, .. }: &PromptText| {
        answer.options.iter().find(|old| old.1 == *text).is_none_or(|old| old.0 == *position)
    };
    let has_same_positions = answer.options.iter().map(|it| it.0).eq(open.texts.iter().map(|it| it.position));
    let was_another_option = answer.options.iter().any(|old| old.1 == *text);
    (has_same_positions && open.texts.iter().all(is_new_or_in_place))
        || (!was_another_option && strsim::normalized_levenshtein(text, &answer.text) > MIN_SIMILARITY)
}

impl PromptTracker {
    /// Registers the prompts that began in the last tick, and finds the recorded answer to each.
    pub fn update(&mut self, game: &Game, feed: &mut Feed) {
        let world = game.world();
        if world.cues.prompts_so_far() == self.open.keys().next_back().copied().unwrap_or(0) {
            return;
        }
        let newest = self.open.keys().next_back().copied().unwrap_or(0);
        for prompt in world.cues.all_prompts().filter(|prompt| prompt.number > newest) {
            let count = |(position, text): &(u32, Rc<str>)| {
                let seen = self.seen.entry(text.clone()).or_default();
                PromptText {
                    position: *position,
                    text: text.clone(),
                    repeats: std::mem::replace(seen, *seen + 1),
                }
            };
            let mut open = OpenPrompt {
                began: game.own_tick(),
                texts: prompt.texts.iter().map(count).collect(),
                due: Vec::new(),
            };
            open.due = self.claim_answers(&prompt, &open, &mut feed.answers, game.files());
            self.open.insert(prompt.number, open);
        }
        let running: Vec<u32> = world.cues.all_prompts().map(|prompt| prompt.number).collect();
        // An edit has ended the prompts of these answers too soon. Undoing that edit needs the answers again.
        feed.answers.extend(self.waiting().filter(|answer| !running.contains(&answer.prompt)));
        self.open.retain(|number, _| running.contains(number));
        self.open.entry(world.cues.prompts_so_far()).or_insert(OpenPrompt {
            began: game.own_tick(),
            texts: Vec::new(),
            due: Vec::new(),
        });
    }

    /// Finds the recorded answers to the prompts that are already open, once the feed has started to match
    /// answers by text.
    pub fn match_open(&mut self, game: &Game, feed: &mut Feed) {
        self.number_offset = 0;
        for prompt in game.world().cues.all_prompts() {
            if let Some(mut open) = self.open.remove(&prompt.number) {
                open.due = self.claim_answers(&prompt, &open, &mut feed.answers, game.files());
                self.open.insert(prompt.number, open);
            }
        }
    }

    /// Takes a prompt's answers out of `answers`: the presses that showed more of a line, and the answer
    /// that ended the prompt.
    fn claim_answers(
        &mut self,
        prompt: &Prompt,
        open: &OpenPrompt,
        answers: &mut Vec<Answer>,
        files: &Files,
    ) -> Vec<(u64, u32)> {
        let number = i64::from(prompt.number) - self.number_offset;
        let mut claim = |reveals: bool| {
            let is_right_kind = |option: u32| {
                (option == REVEAL) == reveals && (text_position(option) > 0) == prompt.is_choice
            };
            let (index, option) = self.find(prompt, open, answers, is_right_kind, files)?;
            let answer = answers.remove(index);
            self.number_offset = i64::from(prompt.number) - i64::from(answer.prompt);
            Some((answer.after, if reveals { REVEAL } else { option }))
        };
        let mut found: Vec<_> = std::iter::from_fn(|| claim(true)).collect();
        found.extend(claim(false));
        if prompt.is_choice && found.is_empty() {
            let is_for_this_prompt = |answer: &&Answer| {
                let shares_an_option =
                    answer.options.iter().any(|old| open.texts.iter().any(|new| new.text == old.1));
                text_position(answer.option) > 0
                    && i64::from(answer.prompt) == number
                    && (shares_an_option || !is_in_scripts(&answer.text, files))
            };
            self.unmatched = answers.iter().find(is_for_this_prompt).map(|answer| answer.text.clone());
        }
        found
    }

    /// An answer belongs to the prompt that has its text.
    /// If that text has been reworded, the answer belongs to the prompt with the corresponding number.
    /// Returns the answer's index, and the option that it now picks.
    fn find(
        &self,
        prompt: &Prompt,
        open: &OpenPrompt,
        answers: &[Answer],
        is_right_kind: impl Fn(u32) -> bool,
        files: &Files,
    ) -> Option<(usize, u32)> {
        let by_text = |answer: &Answer| {
            open.texts
                .iter()
                .find(|it| it.text == answer.text && it.repeats == answer.repeats)
                .map(|it| it.position)
        };
        let by_number = |answer: &Answer| {
            let has_same_number = i64::from(answer.prompt) + self.number_offset == i64::from(prompt.number);
            let same_text = open.texts.iter().find(|it| it.text == answer.text).map(|it| it.position);
            let is_reworded = || {
                (!prompt.is_choice || is_reworded_option(answer, open)) && !is_in_scripts(&answer.text, files)
            };
            has_same_number.then(|| same_text.or_else(|| is_reworded().then_some(answer.option)))?
        };
        let candidates = || answers.iter().enumerate().filter(|(_, answer)| is_right_kind(answer.option));
        let found = candidates().find_map(|(index, answer)| Some((index, by_text(answer)?)));
        found.or_else(|| candidates().find_map(|(index, answer)| Some((index, by_number(answer)?))))
    }

    /// The recorded answers that are due in this tick.
    pub fn due(&mut self, tick: u64) -> impl Iterator<Item = Input> + '_ {
        self.open.iter_mut().flat_map(move |(prompt, OpenPrompt { began, due, .. })| {
            let now = due.extract_if(.., move |(after, _)| began.saturating_add(*after) <= tick);
            now.map(|(_, option)| Input::Answer { prompt: *prompt, option })
        })
    }

    /// The answers that have been matched to a prompt, and are not due yet.
    pub fn waiting(&self) -> impl Iterator<Item = Answer> + '_ {
        self.open.iter().flat_map(move |(prompt, open)| {
            let answer = move |(after, option): &(u64, u32)| {
                self.describe_answer(*prompt, *option, open.began.saturating_add(*after))
            };
            open.due.iter().filter_map(answer)
        })
    }

    pub fn clear_answers(&mut self) {
        self.unmatched = None;
        self.open.values_mut().for_each(|open| open.due.clear());
    }

    /// The `Answer` to record for picking `option` of `prompt` in `tick`.
    pub fn describe_answer(&self, prompt: u32, option: u32, tick: u64) -> Option<Answer> {
        let open = self.open.get(&prompt)?;
        let PromptText { text, repeats, .. } =
            open.texts.iter().find(|it| it.position == text_position(option))?.clone();
        let options =
            open.texts.iter().filter(|it| it.position > 0).map(|it| (it.position, it.text.clone())).collect();
        Some(Answer { text, repeats, prompt, after: tick - open.began, option, options })
    }
}
