//! Cues: things shown or heard for a time. Playing sounds are state, so the window can match them after a replay.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Choice, EntityId, Line, World, unscaled};
use crate::action::{ActionId, Ending, Reason, leftover};
use crate::content::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CueId(pub(super) u64);

#[derive(Clone)]
pub enum Show {
    Speech(Box<Line>),
    Choice(Box<Choice>),
    Sound(Sound),
    Fade { from: Color, to: Color },
    Shake { pixels: f64 },
    Animation { entity: EntityId, frames: Vec<usize>, is_mirrored: Option<bool> },
    Flash { entity: EntityId, color: Color },
}

#[derive(Clone)]
pub struct Sound {
    pub file: Rc<str>,
    pub volume: f64,
    pub pitch: f64,
    /// The seconds into the file at which it starts.
    pub from: f64,
    pub looping: bool,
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
    /// Whether the HUD is in front of that.
    pub spares_hud: bool,
    caption: Option<CueId>,
    /// Whether any sound or music has been played in this scene.
    pub has_sounded: bool,
    pub(super) prompts: u32,
}

impl Default for Cues {
    fn default() -> Cues {
        Cues {
            all: BTreeMap::new(),
            started: 0,
            veil: Color::CLEAR,
            spares_hud: false,
            caption: None,
            has_sounded: false,
            prompts: 0,
        }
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

    pub fn shows_mut(&mut self) -> impl Iterator<Item = &mut Show> {
        self.all.values_mut().map(|cue| &mut cue.show)
    }

    pub fn prompts_so_far(&self) -> u32 {
        self.prompts
    }

    pub fn next_prompt(&mut self) -> u32 {
        self.prompts += 1;
        self.prompts
    }

    /// Takes away the colour that the last fade left.
    pub fn clear_fade(&mut self) {
        self.veil = Color::CLEAR;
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
        match &cue.show {
            &Show::Animation { entity, is_mirrored, .. } => self.begin_animation(entity, id, is_mirrored),
            &Show::Flash { entity, .. } => self.entities[entity].art.edit().flash = Some(id),
            Show::Speech(line) => {
                self.cues.has_sounded |= line.style.sound.is_some();
                match line.speaker {
                    Some(speaker) => self.entities[speaker].art.edit().speech = Some(id),
                    None => self.cues.caption = Some(id),
                }
            }
            Show::Sound(_) => self.cues.has_sounded = true,
            Show::Choice(_) | Show::Fade { .. } | Show::Shake { .. } => {}
        }
        self.cues.all.insert(id, cue);
        id
    }

    /// The action of the cue that a new one would take the place of.
    pub fn cue_like(&self, show: &Show) -> Option<ActionId> {
        let id = match show {
            Show::Animation { entity, .. } => self.entities[*entity].art.animation.as_ref()?.playing,
            Show::Flash { entity, .. } => self.entities[*entity].art.flash,
            Show::Speech(line) => line.speaker.map_or(self.cues.caption, |id| self.entities[id].art.speech),
            Show::Fade { .. } => {
                self.cues.iter().find(|(_, it)| matches!(it.show, Show::Fade { .. })).map(|it| it.0)
            }
            Show::Choice(_) | Show::Sound(_) | Show::Shake { .. } => None,
        };
        Some(self.cues.get(id?)?.action)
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
        let (scale, is_frozen) = (self.time_scale(false), self.is_frozen());
        for cue in self.cues.all.values_mut().filter(|cue| !cue.held && (cue.unpausable || !is_frozen)) {
            let scale = if cue.unpausable { 1.0 } else { scale };
            endings.extend(cue.advance(self.dt * scale, scale));
        }
    }
}

impl Cue {
    /// The seconds are its own, of which it gets `scale` for each of the tick's.
    pub fn advance(&mut self, seconds: f64, scale: f64) -> Option<Ending> {
        let left = leftover(seconds, self.seconds - self.elapsed);
        self.elapsed = if left.is_some() { self.seconds } else { self.elapsed + seconds };
        left.map(|left| Ending { action: self.action, reason: Reason::Done, left: unscaled(left, scale) })
    }
}
