//! Builds the `Start` of the next scene.

use super::{Exit, Game};
use crate::take::Start;
use crate::world::Stream;

impl Game {
    /// Whether this scene has left for another.
    pub(crate) fn has_left(&self) -> bool {
        matches!(self.host.exit, Some(Exit::Go { .. }))
    }

    /// Returns the `Start` of the next scene, if this scene has left.
    pub(crate) fn next_start(&self) -> Option<Start> {
        let Some(Exit::Go { scene, state, load, .. }) = &self.host.exit else { return None };
        let is_just_loaded = self.start.load.is_some() && self.own_tick() == 0;
        let mut persistent = self.host.world.persistent.clone();
        persistent.music.ramp = self.host.objects.tweens.volume_ramp(&self.lua).or(persistent.music.ramp);
        Some(Start {
            scene: scene.clone(),
            seed: Stream::new(self.start.seed as u64 ^ 0x9e37_79b9).next_u64() as i64,
            rate: self.start.game_rate(),
            state: state.clone(),
            held: if is_just_loaded { self.start.held } else { self.host.world.controls.held },
            seeding: self.start.seeding,
            persistent,
            fullscreen: self.is_fullscreen(),
            slots: self.host.saving.slots().clone(),
            load: self.load_for(scene, load.as_deref()),
        })
    }
}
