//! Carrying on after a pause, or after `game.speed = 0`, as if no tick had passed.
//!
//! Moves, tweens and tasks run in the first part of a tick, and updates and bodies in the second. A pause that
//! begins between the two leaves the tick unfinished, and its second part runs when the pause ends.
//!
//! An entity's steps are stamped with their tick, so that they need no clearing. So when the game resumes,
//! the stamps of the last tick that was played are moved up to the present.

use super::{EntityId, World, moves};

/// The last tick in which the game was played.
#[derive(Clone, Copy, Default)]
pub struct LastPlayed {
    tick: u64,
    /// How far the motions' clock advanced in that tick.
    clock_step: f64,
}

/// Must be called in each tick, before anything moves.
pub(super) fn before_moves(world: &mut World) {
    if !world.time.is_frozen() {
        restamp(world, world.time.tick - 1);
        world.last_played = LastPlayed { tick: world.time.tick, clock_step: world.entities.clock.step };
    }
}

/// Must be called in each tick, before the updates.
pub fn before_updates(world: &mut World) {
    if world.time.began_paused && world.time.is_unfinished && !world.time.paused {
        restamp(world, world.time.tick);
        world.last_played.tick = world.time.tick;
        world.entities.clock.step = world.last_played.clock_step;
    }
}

/// Makes what happened in the last tick that was played count as having happened in the tick `to`.
#[inline]
fn restamp(world: &mut World, to: u64) {
    let from = world.last_played.tick;
    if from == to || from == 0 {
        return;
    }
    let entities = &mut world.entities;
    let played: Vec<EntityId> =
        entities.living().map(|it| it.id).filter(|id| !entities.is_hud(*id)).collect();
    for id in played {
        moves::restamp(entities, id, from, to);
        if entities.place(id).step_tick == from as u32 {
            entities.update_place(id, |place, _| place.step_tick = to as u32);
        }
        let entity = &mut entities[id];
        if entity.extras.rotation_step.0 == from as u32 {
            entity.extras.edit().rotation_step.0 = to as u32;
        }
        if let Some(body) = entity.body.as_mut().filter(|body| (from - 1..=from).contains(&body.step_tick)) {
            body.step_tick += to - from;
        }
    }
}
