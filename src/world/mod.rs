//! The simulated world: entities, moves, bodies, input, dialogue, and the list of things to draw.

pub mod animation;
pub mod body;
pub mod camera;
mod children;
mod clock;
mod crowd;
mod cues;
pub mod cutscenes;
pub mod dialogue;
pub mod effects;
mod entities;
mod entity;
pub mod hash;
mod index;
pub mod input;
pub mod listeners;
pub mod local_time;
pub mod map_groups;
pub mod moves;
mod music;
pub mod navigation;
pub mod number_field;
pub mod overlaps;
pub mod parallax;
mod parts;
mod persistent;
pub mod picture;
pub mod placement;
mod planner_cache;
pub mod pose;
pub mod position_history;
mod random;
pub mod rays;
pub mod resuming;
mod route_graphs;
pub mod sight;
pub mod slices;
mod sweeps;
mod tile_cache;
mod time;
pub mod voices;
pub mod walls;

use glam::DVec2;

pub use animation::{Animation, DirectionalTags};
pub use body::Physics;
pub use camera::Tracking;
pub use cues::{Cue, CueId, CueKind, Sound};
pub use cutscenes::{ActiveCutscene, CutsceneOptions};
pub use dialogue::{Background, Choice, ChoiceOption, Line, LocalizedText, Look, Prompt, REVEAL, Style};
pub use entities::{MAX_ENTITIES, MAX_PARENT_DEPTH};
pub use entity::{Entity, EntityId, Spot};
pub use hash::WorldHasher;
pub use input::{Controls, Held, Input, InputEvent, KeyMap, UserInput};
pub use map_groups::LayerOrigin;
pub use music::{Music, MusicTrack, VolumeRamp};
pub use number_field::NumberField;
pub use parallax::{Parallax, ParallaxImage, ParallaxLayer};
pub use parts::{Backdrop, Blend, Label, Outline, Shape};
pub use persistent::{Persistent, Setting};
pub use pose::Pose;
pub use position_history::MAX_HISTORY_SECONDS;
pub use random::{MAX_NAMED_STREAMS, Stream};
pub use rays::Ray;
pub use time::{Time, unscaled};
pub use voices::{Voice, VoiceId};

use crate::action::Ending;
use crate::content::Color;
use body::riding;
use camera::Camera;
use crowd::{Crowd, steering};
use cues::Cues;
use entities::Entities;
use index::SpatialIndex;
use moves::Moves;
use navigation::Navigation;
use sweeps::Sweeps;

/// Something that happened to an entity, for its event handlers.
#[derive(Clone, Copy, Debug)]
pub enum EntityEvent {
    Enter(EntityId),
    Leave(EntityId),
    /// The wall's normal and its entity. The edge of the walk area has no entity.
    Wall(DVec2, Option<EntityId>),
    Crushed,
}

/// The version of the simulation's rules. Any change to a result must raise it: see `docs/take-format.md`.
pub const RULES: u32 = 7;

#[derive(Clone)]
pub struct World {
    /// The size of the view, in pixels.
    pub size: DVec2,
    pub time: Time,
    pub background: Color,
    /// Whether the window should be in full screen. This carries over from scene to scene.
    pub fullscreen: bool,
    pub entities: Entities,
    pub camera: Camera,
    pub controls: Controls,
    pub random: random::Streams,
    pub cues: Cues,
    pub effects: effects::Effects,
    /// The cutscenes that are playing.
    pub cutscenes: Vec<ActiveCutscene>,
    pub persistent: Persistent,
    pub navigation: Navigation,
    pub entity_events: Vec<(EntityId, EntityEvent)>,
    pub moves: Moves,
    pub crowd: Crowd,
    pub index: SpatialIndex,
    pub overlap_listeners: listeners::OverlapListeners,
    tile_caches: tile_cache::TileCaches,
    sweeps: Sweeps,
    local_scales: local_time::Scales,
    last_played: resuming::LastPlayed,
    planner_cache: planner_cache::PlannerCache,
}

impl World {
    pub fn new(size: DVec2, rate: f64, seed: i64, held: Held) -> World {
        let mut entities = Entities::new();
        let camera = Camera::new(&mut entities, size);
        World {
            size,
            time: Time::new(rate),
            background: Color::from_bytes([24, 27, 38, 255]),
            fullscreen: false,
            entities,
            camera,
            controls: Controls::new(held),
            random: random::Streams::new(seed),
            cues: Default::default(),
            effects: Default::default(),
            cutscenes: Vec::new(),
            persistent: Persistent::default(),
            navigation: Default::default(),
            entity_events: Vec::new(),
            moves: Default::default(),
            crowd: Default::default(),
            index: Default::default(),
            overlap_listeners: Default::default(),
            tile_caches: Default::default(),
            sweeps: Default::default(),
            local_scales: Default::default(),
            last_played: Default::default(),
            planner_cache: Default::default(),
        }
    }

    pub fn begin_tick(&mut self) {
        if self.time.tick == 0 {
            body::find_first_grounds(self);
        }
        for _ in 0..self.time.advance(self.cues.has_game_freeze()) {
            position_history::record_samples(&mut self.entities, &self.time);
        }
        self.entities.begin_tick(self.time.tick);
        self.index.choose_padding(&mut self.entities);
    }

    /// Advances the clock, and with it every motion and parallax layer.
    pub fn run_clock(&mut self) {
        let before = self.entities.clock.time();
        self.entities.clock.advance(self.time.rate, self.time.time_scale(false), self.time.began_paused);
        self.clock_moved(before);
    }

    pub fn set_clock(&mut self, time: f64) {
        let before = self.entities.clock.time();
        self.entities.clock.set_time(time);
        self.clock_moved(before);
        riding::carry_riders(self, false);
    }

    fn clock_moved(&mut self, before: f64) {
        let seconds = self.entities.clock.time() - before;
        if seconds != 0.0 {
            parallax::scroll_parallaxes(&mut self.entities, seconds);
        }
    }

    /// Advances every running move and cue by one tick. Those that ended are added to `endings`.
    pub fn advance(&mut self, endings: &mut Vec<Ending>) {
        local_time::fall_behind(self);
        resuming::before_moves(self);
        steering::steer_crowd(self);
        moves::advance_moves(self, endings);
        self.cues.advance(&self.entities, &self.time, endings);
        slices::update_slices(self);
        self.persistent.music.advance(self.time.dt);
    }

    /// Estimates the bytes that a clone takes, without the data that it would share with an earlier clone.
    pub fn copy_size(&self) -> usize {
        let index = if self.index.is_built() { 300 * self.entities.count() } else { 0 };
        self.entities.copy_size()
            + self.moves.copy_size()
            + self.crowd.copy_size()
            + self.effects.copy_size()
            + index
    }

    /// Returns `None` at the limit on entities.
    pub fn spawn(&mut self) -> Option<EntityId> {
        let id = self.entities.spawn()?;
        if self.index.is_built() {
            self.entities.stale.push(id);
        }
        Some(id)
    }

    /// Removes an entity from the world. Its fields stay readable until `Entities::release` is called.
    pub fn remove(&mut self, id: EntityId) {
        self.moves.stop_move(&mut self.entities, &self.time, id);
        self.crowd.leave(id);
        self.index.remove(id);
        listeners::listen_for_overlaps(&self.entities, &mut self.overlap_listeners, id, false);
        self.entities.remove(id);
    }
}
