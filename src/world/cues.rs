//! Cues: things that are shown or heard for a time.
//!
//! A playing sound is part of the world's state, so that the window can match its audio after a replay.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use super::animation::{FrameStart, Playing};
use super::{Choice, Entities, EntityId, Line, Time, animation, local_time, unscaled};
use crate::action::{ActionId, Ending, Reason, leftover};
use crate::content::Color;

/// The seconds in which the music is lowered for a voice, and in which it comes back.
const DUCK_SECONDS: f64 = 0.1;
const UNDUCK_SECONDS: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CueId(pub(super) u64);

#[derive(Clone)]
pub enum CueKind {
    Speech(Box<Line>),
    Choice(Box<Choice>),
    Sound(Sound),
    Fade {
        from: Color,
        to: Color,
    },
    Shake {
        pixels: f64,
    },
    Animation(Playing),
    Flash {
        entity: EntityId,
        color: Color,
    },
    /// `factor` is the picture's stretch at the start.
    Squash {
        entity: EntityId,
        factor: DVec2,
    },
    /// A hit-stop of one entity, or of the whole game.
    Freeze {
        entity: Option<EntityId>,
    },
}

#[derive(Clone)]
pub struct Sound {
    pub file: Rc<str>,
    pub volume: f64,
    pub pitch: f64,
    /// The position in the file at which the sound starts, in seconds.
    pub from: f64,
    pub looping: bool,
}

#[derive(Clone)]
pub struct Cue {
    pub action: ActionId,
    pub kind: CueKind,
    pub elapsed: f64,
    /// The duration, which is infinite if time does not end the cue.
    pub seconds: f64,
    pub suspended: bool,
    /// Whether the cue continues while the game is paused.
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
    /// Those of `all` that are choices, oldest first.
    pub(super) choices: Vec<CueId>,
    started: u64,
    /// The colour that the last fade left over the screen.
    fade_color: Color,
    /// Whether the HUD is drawn in front of the fade colour.
    pub fade_is_behind_hud: bool,
    caption: Option<CueId>,
    /// Whether any sound or music has been played in this scene.
    pub has_played_sound: bool,
    prompts: u32,
    /// How far the music has been lowered for a voice, from 0 to 1.
    pub(super) ducking: f64,
    /// The frames of animations that have begun, and whose events are not scheduled yet.
    pub frame_starts: Vec<FrameStart>,
}

impl Default for Cues {
    fn default() -> Cues {
        Cues {
            all: BTreeMap::new(),
            choices: Vec::new(),
            started: 0,
            fade_color: Color::CLEAR,
            fade_is_behind_hud: false,
            caption: None,
            has_played_sound: false,
            prompts: 0,
            ducking: 0.0,
            frame_starts: Vec::new(),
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

    pub fn kinds_mut(&mut self) -> impl Iterator<Item = &mut CueKind> {
        self.all.values_mut().map(|cue| &mut cue.kind)
    }

    pub fn prompts_so_far(&self) -> u32 {
        self.prompts
    }

    pub fn next_prompt(&mut self) -> u32 {
        self.prompts += 1;
        self.prompts
    }

    /// Removes the colour that the last fade left.
    pub fn clear_fade(&mut self) {
        self.fade_color = Color::CLEAR;
    }

    /// Returns the colour that currently covers the screen.
    pub fn fade_color(&self) -> Color {
        let fading = self.all.values().rev().find_map(|cue| match cue.kind {
            CueKind::Fade { from, to } => {
                Some(Color(std::array::from_fn(|i| from.0[i] + (to.0[i] - from.0[i]) * cue.progress())))
            }
            _ => None,
        });
        fading.unwrap_or(self.fade_color)
    }

    pub fn start(&mut self, entities: &mut Entities, cue: Cue) -> CueId {
        self.started += 1;
        let id = CueId(self.started);
        match &cue.kind {
            CueKind::Animation(playing) => animation::begin_animation(entities, playing, id),
            &CueKind::Squash { entity, .. } => entities[entity].art.edit().squash = Some(id),
            &CueKind::Freeze { entity: Some(entity) } => local_time::note_freeze(entities, entity),
            &CueKind::Flash { entity, .. } => entities[entity].art.edit().flash = Some(id),
            CueKind::Speech(line) => {
                self.has_played_sound |= line.style.sound.is_some() || line.voice.is_some();
                match line.speaker {
                    Some(speaker) => entities[speaker].art.edit().speech = Some(id),
                    None => self.caption = Some(id),
                }
            }
            CueKind::Sound(_) => self.has_played_sound = true,
            CueKind::Choice(_) => self.choices.push(id),
            CueKind::Fade { .. } | CueKind::Shake { .. } | CueKind::Freeze { entity: None } => {}
        }
        self.all.insert(id, cue);
        id
    }

    /// Returns the action of the cue that a new cue of this kind would replace.
    pub fn replaced_by(&self, entities: &Entities, kind: &CueKind) -> Option<ActionId> {
        let id = match kind {
            CueKind::Animation(playing) => entities[playing.entity].art.animation.as_ref()?.playing,
            CueKind::Squash { entity, .. } => entities[*entity].art.squash,
            CueKind::Flash { entity, .. } => entities[*entity].art.flash,
            CueKind::Speech(line) => line.speaker.map_or(self.caption, |id| entities[id].art.speech),
            CueKind::Fade { .. } => {
                self.iter().find(|(_, it)| matches!(it.kind, CueKind::Fade { .. })).map(|it| it.0)
            }
            CueKind::Choice(_) | CueKind::Sound(_) | CueKind::Shake { .. } | CueKind::Freeze { .. } => None,
        };
        Some(self.get(id?)?.action)
    }

    pub fn stop(&mut self, entities: &mut Entities, time: &Time, id: CueId) {
        match self.get(id).map(|cue| &cue.kind) {
            Some(CueKind::Fade { .. }) => self.fade_color = self.fade_color(),
            Some(CueKind::Animation(playing)) => {
                animation::end_animation(entities, time, self, playing.entity, id)
            }
            Some(CueKind::Choice(_)) => self.choices.retain(|it| *it != id),
            _ => {}
        }
        self.all.remove(&id);
    }

    /// Returns whether `game.freeze` holds the game.
    pub(super) fn has_game_freeze(&self) -> bool {
        self.all.values().any(|cue| matches!(cue.kind, CueKind::Freeze { entity: None }) && !cue.suspended)
    }

    pub fn advance(&mut self, entities: &Entities, time: &Time, endings: &mut Vec<Ending>) {
        let mut has_voice = false;
        for cue in self.all.values_mut() {
            if cue.pace(entities, time) > 0.0 {
                has_voice |= matches!(&cue.kind, CueKind::Speech(line) if line.is_speaking(cue.elapsed));
                endings.extend(cue.advance(entities, time, time.dt, &mut self.frame_starts));
            }
        }
        let change = if has_voice { time.dt / DUCK_SECONDS } else { -time.dt / UNDUCK_SECONDS };
        self.ducking = (self.ducking + change).clamp(0.0, 1.0);
    }
}

impl Cue {
    /// Returns how fast the cue's own time runs in this tick, relative to the tick's time.
    pub fn pace(&self, entities: &Entities, time: &Time) -> f64 {
        let scale = time.time_scale(self.unpausable);
        let local =
            |id| entities.timed_by(Some(id), self.unpausable).map_or(1.0, |id| entities.local_scale(id));
        match &self.kind {
            _ if self.suspended => 0.0,
            CueKind::Freeze { entity: None } => time.is_hit_stop.into(),
            CueKind::Freeze { entity: Some(id) } => (!time.began_paused || entities.is_hud(*id)).into(),
            CueKind::Sound(_) | CueKind::Shake { .. } | CueKind::Flash { .. } if time.is_hit_stop => scale,
            CueKind::Speech(line) if time.is_hit_stop && line.is_speaking(self.elapsed) => scale,
            _ if time.began_paused && !self.unpausable => 0.0,
            CueKind::Animation(playing) => scale * local(playing.entity) * playing.speed,
            CueKind::Squash { entity, .. } => scale * local(*entity),
            _ => scale,
        }
    }

    /// Advances by the last `seconds` of this tick.
    pub fn advance(
        &mut self,
        entities: &Entities,
        time: &Time,
        seconds: f64,
        frame_starts: &mut Vec<FrameStart>,
    ) -> Option<Ending> {
        let pace = self.pace(entities, time);
        let reached = self.elapsed + seconds * pace;
        let left = leftover(seconds * pace, self.seconds - self.elapsed);
        self.elapsed = if left.is_some() { self.seconds } else { reached };
        if let CueKind::Speech(line) = &mut self.kind {
            line.turn_due_pages(self.elapsed, self.seconds);
        }
        if let CueKind::Animation(playing) = &mut self.kind {
            while let Some((place, since)) = playing.next_frame_by(reached) {
                let left = if pace > 0.0 { (since / pace).min(seconds) } else { seconds };
                frame_starts.push(FrameStart { action: self.action, place, left });
            }
        }
        left.map(|left| Ending { action: self.action, reason: Reason::Done, left: unscaled(left, pace) })
    }
}
