//! Entities, moves, bodies, input, dialogue and events as data, and the list of things to draw.

mod animation;
mod body;
mod camera;
mod charts;
mod children;
mod clock;
mod crowd;
mod cues;
mod dialogue;
mod entities;
mod entity;
mod hash;
mod holders;
mod index;
mod input;
mod keeping;
mod lasting;
mod listeners;
mod memory;
pub mod moves;
mod music;
mod navigation;
mod number_field;
mod overlaps;
mod parallax;
mod parts;
pub mod picture;
mod placement;
mod random;
mod rays;
mod staging;
mod surroundings;
mod sweeps;
mod terrains;
mod time;
#[cfg(feature = "window")]
mod voices;
mod walls;

use std::collections::BTreeSet;

use glam::DVec2;

pub use animation::{Animation, Sided};
pub use body::Physics;
pub use camera::Track;
pub use cues::{Cue, CueId, Show, Sound};
pub use dialogue::{Background, Choice, Line, Look, Offer, Prompt, REVEAL, Style, Words};
pub use entities::{DEEPEST_PARENT, MOST_ENTITIES};
pub use entity::{Entity, EntityId, Spot};
pub use hash::Fingerprint;
pub use holders::Rest;
pub use input::{Controls, Gesture, Held, Input, Notice};
pub use keeping::Footprint;
pub use lasting::{Lasting, Setting};
pub use music::{Music, Tune};
pub use number_field::NumberField;
pub use parallax::{Parallax, ParallaxLayer, Strip};
pub use parts::{Backdrop, Label, Outline, Shape};
pub use random::Stream;
pub use rays::Ray;
pub use staging::{Manner, Staging};
pub use time::unscaled;
#[cfg(feature = "window")]
pub use voices::{Voice, VoiceId};

use crate::action::Ending;
use crate::content::Color;

/// Something that befell an entity, for its handlers.
#[derive(Clone, Copy, Debug)]
pub enum Happening {
    Enter(EntityId),
    Leave(EntityId),
    /// The wall's normal, and the entity that it is, unless it is the edge of the walk area.
    Wall(DVec2, Option<EntityId>),
    Crushed,
}

/// The number of the rules that worlds follow. Any change to a result raises it: see `docs/take-format.md`.
pub const RULES: u32 = 7;

#[derive(Clone)]
pub struct World {
    /// The view, in pixels.
    pub size: DVec2,
    pub rate: f64,
    pub dt: f64,
    pub tick: u64,
    pub pacing: time::Pacing,
    /// It is set through `set_paused`.
    pub paused: bool,
    /// Whether this tick began paused, so that time stands still in it.
    pub still: bool,
    pub background: Color,
    /// Whether the window is to fill the screen. It lasts from scene to scene.
    pub fullscreen: bool,
    pub clock: clock::Clock,
    pub entities: entities::Entities,
    pub camera: camera::Camera,
    pub controls: Controls,
    pub random: random::Streams,
    pub cues: cues::Cues,
    /// The cutscenes that are playing.
    pub cutscenes: Vec<Staging>,
    pub lasting: Lasting,
    /// Places down the screen with the scale there, sorted.
    depth: Vec<(f64, f64)>,
    pub navigation: navigation::Navigation,
    pub happenings: Vec<(EntityId, Happening)>,
    moves: moves::Moves,
    crowd: crowd::Crowd,
    index: index::Index,
    overlap_listeners: listeners::Listeners,
    rosters: Rosters,
    surroundings: surroundings::Surroundings,
    sweeps: sweeps::Sweeps,
    terrains: terrains::Terrains,
}

/// The entities that need work each tick. All others cost nothing.
#[derive(Clone, Default)]
struct Rosters {
    bodies: BTreeSet<EntityId>,
    remembering: BTreeSet<EntityId>,
    animated: BTreeSet<EntityId>,
    parallaxes: BTreeSet<EntityId>,
    /// Those with a motion, which cost nothing unless there are bodies.
    in_motion: BTreeSet<EntityId>,
}

impl World {
    pub fn new(size: DVec2, rate: f64, seed: i64, held: Held) -> World {
        let mut entities = entities::Entities::new();
        let camera = camera::Camera::new(&mut entities, size);
        World {
            size,
            rate,
            dt: 1.0 / rate,
            tick: 0,
            pacing: Default::default(),
            paused: false,
            still: false,
            background: Color::from_bytes([24, 27, 38, 255]),
            fullscreen: false,
            clock: Default::default(),
            entities,
            camera,
            controls: Controls::new(held),
            random: random::Streams::new(seed),
            cues: Default::default(),
            cutscenes: Vec::new(),
            lasting: Lasting::default(),
            depth: Vec::new(),
            navigation: Default::default(),
            happenings: Vec::new(),
            moves: Default::default(),
            crowd: Default::default(),
            index: Default::default(),
            overlap_listeners: Default::default(),
            rosters: Rosters::default(),
            surroundings: Default::default(),
            sweeps: Default::default(),
            terrains: Default::default(),
        }
    }

    pub fn begin_tick(&mut self) {
        if self.tick == 0 {
            self.find_footings();
        }
        self.pass_time();
        self.tick += 1;
        self.entities.begin_tick(self.tick);
        self.review_index();
    }

    /// Moves the clock, and with it every motion and parallax layer.
    pub fn run_clock(&mut self) {
        let before = self.clock.time();
        self.clock.advance(self.rate, self.time_scale(false), self.still);
        self.clock_moved(before);
    }

    pub fn set_clock(&mut self, time: f64) {
        let before = self.clock.time();
        self.clock.set_time(time);
        self.clock_moved(before);
        self.carry_riders(false);
    }

    fn clock_moved(&mut self, before: f64) {
        if self.clock.time() != before {
            self.scroll_parallaxes(self.clock.time() - before);
        }
    }

    /// Advances every running move and cue by a tick, and lists those that ended.
    pub fn advance(&mut self, endings: &mut Vec<Ending>) {
        self.steer_crowd();
        self.advance_moves(endings);
        self.advance_cues(endings);
        self.lasting.music.advance(self.dt);
    }

    /// About the bytes that a copy takes. What it would share with an earlier copy is left out.
    pub fn copy_size(&self) -> usize {
        let index = if self.has_index() { 300 * self.entities.count() } else { 0 };
        self.entities.copy_size() + self.moves.copy_size() + self.crowd.copy_size() + index
    }

    /// Fails past the limit on entities.
    pub fn spawn(&mut self) -> Option<EntityId> {
        let id = self.entities.spawn()?;
        if self.has_index() {
            self.entities.stale.push(id);
        }
        Some(id)
    }

    /// Takes an entity out of the world. Its fields can be read until it is `release`d.
    pub fn remove(&mut self, id: EntityId) {
        self.stop_move(id);
        self.crowd.leave(id);
        self.forget_in_index(id);
        self.listen_for_overlaps(id, false);
        let Rosters { bodies, remembering, animated, parallaxes, in_motion } = &mut self.rosters;
        for roster in [bodies, remembering, animated, parallaxes, in_motion] {
            roster.remove(&id);
        }
        self.entities.remove(id);
    }
}
