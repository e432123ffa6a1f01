//! Cues: things shown or heard for a time. Playing sounds are state, so the window can match them after a replay.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{EntityId, World};
use crate::action::{ActionId, Ending, Reason, leftover};
use crate::content::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CueId(pub(super) u64);

#[derive(Clone)]
pub enum Show {
    /// `prompt` numbers it among the scene's prompts, if the player may end it.
    Speech {
        speaker: EntityId,
        text: Rc<str>,
        prompt: Option<u32>,
    },
    /// An option that is not offered is `None`.
    Choice {
        options: Vec<Option<Rc<str>>>,
        prompt: u32,
    },
    Sound {
        file: Rc<str>,
        volume: f64,
        looping: bool,
    },
    Fade {
        from: Color,
        to: Color,
    },
    Shake {
        pixels: f64,
    },
    Animation {
        entity: EntityId,
        frames: Vec<usize>,
    },
}

#[derive(Clone)]
pub struct Cue {
    pub action: ActionId,
    pub show: Show,
    pub elapsed: f64,
    /// Infinite if time does not end it.
    pub seconds: f64,
    pub held: bool,
    /// Whether it goes on while the game is paused.
    pub unpausable: bool,
}

impl Cue {
    pub fn progress(&self) -> f64 {
        if self.elapsed >= self.seconds { 1.0 } else { self.elapsed / self.seconds }
    }
}

#[derive(Clone)]
pub struct Cues {
    all: BTreeMap<CueId, Cue>,
    started: u64,
    /// The colour that the last fade left over the screen.
    veil: Color,
    pub(super) prompts: u32,
}

impl Default for Cues {
    fn default() -> Cues {
        Cues { all: BTreeMap::new(), started: 0, veil: Color::CLEAR, prompts: 0 }
    }
}

impl Cues {
    pub fn get(&self, id: CueId) -> Option<&Cue> {
        self.all.get(&id)
    }

    pub fn get_mut(&mut self, id: CueId) -> Option<&mut Cue> {
        self.all.get_mut(&id)
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (CueId, &Cue)> {
        self.all.iter().map(|(id, cue)| (*id, cue))
    }

    pub fn prompts_so_far(&self) -> u32 {
        self.prompts
    }

    pub fn next_prompt(&mut self) -> u32 {
        self.prompts += 1;
        self.prompts
    }

    /// The colour over the screen.
    pub fn veil(&self) -> Color {
        let fading = self.all.values().rev().find_map(|cue| match cue.show {
            Show::Fade { from, to } => {
                Some(Color(std::array::from_fn(|i| from.0[i] + (to.0[i] - from.0[i]) * cue.progress())))
            }
            _ => None,
        });
        fading.unwrap_or(self.veil)
    }
}

impl World {
    pub fn start_cue(&mut self, cue: Cue) -> CueId {
        self.cues.started += 1;
        let id = CueId(self.cues.started);
        if let Show::Animation { entity, .. } = cue.show
            && let Some(animation) = self.animation(entity)
        {
            animation.playing = Some(id);
        }
        self.cues.all.insert(id, cue);
        id
    }

    /// The action of an entity's speech or animation, whichever `show` is.
    pub fn cue_like(&self, id: EntityId, show: &Show) -> Option<ActionId> {
        let cue = match show {
            Show::Animation { .. } => self.cues.get(self.entities[id].art.animation.as_ref()?.playing?),
            _ => self
                .cues
                .all
                .values()
                .find(|cue| matches!(cue.show, Show::Speech { speaker, .. } if speaker == id)),
        };
        cue.map(|cue| cue.action)
    }

    pub fn stop_cue(&mut self, id: CueId) {
        match self.cues.get(id).map(|cue| &cue.show) {
            Some(Show::Fade { .. }) => self.cues.veil = self.cues.veil(),
            Some(Show::Animation { entity, .. }) => self.end_animation(*entity, id),
            _ => {}
        }
        self.cues.all.remove(&id);
    }

    pub(super) fn advance_cues(&mut self, endings: &mut Vec<Ending>) {
        for cue in self.cues.all.values_mut().filter(|cue| !cue.held && (cue.unpausable || !self.still)) {
            endings.extend(cue.advance(self.dt));
        }
    }
}

impl Cue {
    pub fn advance(&mut self, seconds: f64) -> Option<Ending> {
        let left = leftover(seconds, self.seconds - self.elapsed);
        self.elapsed = if left.is_some() { self.seconds } else { self.elapsed + seconds };
        left.map(|left| Ending { action: self.action, reason: Reason::Done, left })
    }
}
