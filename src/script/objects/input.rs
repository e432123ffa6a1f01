//! The parts of input that depend on scripts: bindings, captures, and which presses the running code sees.

use std::rc::Rc;

use crate::action::ActionId;
use crate::content::{Bindings, Key, KeySet, Settings};
use crate::script::scheduler::{Scheduler, TaskContext, Work};
use crate::script::values::errors::NativeError;
use crate::script::work::Activity;
use crate::world::input::{Edges, queries};
use crate::world::{KeyMap, World, local_time};

/// Replaces the bindings. A name that only `input.bind` has made is kept, since scripts may still ask for it.
pub fn set_bindings(world: &mut World, settings: &Settings, mut bindings: Bindings) {
    for (player, name, keys) in world.persistent.bindings.iter() {
        if bindings.get(player, name).is_none() && !KeyMap::has_default(&settings.input, name) {
            bindings.set(player, name, keys.to_vec());
        }
    }
    world.controls.key_map = Rc::new(KeyMap::new(&settings.input, &bindings));
    world.persistent.bindings = bindings;
}

pub fn start_capture(scheduler: &mut Scheduler, world: &mut World) -> Result<ActionId, NativeError> {
    let owner = scheduler.owner();
    let id = scheduler.start(owner, Work::Activity(Activity::Capture))?;
    if !scheduler.is_suspended(id) {
        world.controls.captures.insert(scheduler.serial(id), id);
    }
    Ok(id)
}

/// Returns the presses and releases that the running code sees. Code that a pause or a freeze has held up sees
/// those that it has missed too.
#[inline]
pub fn visible_edges(scheduler: &Scheduler, world: &World) -> Edges {
    let TaskContext { entity, from_input, is_test, .. } = scheduler.context();
    let is_live = is_test
        || (from_input && (world.time.began_paused || scheduler.is_handling_input()))
        || entity.is_some_and(|id| world.entities.is_on_hud(id));
    let edges = if is_live { world.controls.edges } else { world.controls.missed.for_game() };
    entity.map_or(edges, |id| edges | local_time::missed_edges(&world.entities, id))
}

/// Returns whether one of `keys` was pressed. If so, the running code counts as acting on that press.
#[inline]
pub fn was_pressed(scheduler: &mut Scheduler, world: &World, keys: KeySet) -> bool {
    let key = queries::pressed_key(world, visible_edges(scheduler, world), keys);
    key.inspect(|key| scheduler.note_press(*key)).is_some()
}

/// Must be called when the running code begins or ends a pause. The press that made it do so is used up.
pub fn use_press_for_pause(scheduler: &mut Scheduler, world: &mut World) {
    forget_press(world, scheduler.frames_mut().last_mut().and_then(|frame| frame.context.press.take()));
}

pub fn forget_press(world: &mut World, press: Option<Key>) {
    if let Some(key) = press {
        world.controls.missed.forget_press(key);
    }
}
