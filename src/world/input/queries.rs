//! What a script can ask about a player's keys, sticks and triggers.

use glam::DVec2;

use super::{Edges, Pad, Side};
use crate::content::{Key, KeySet, MAX_PADS, Player};
use crate::world::{World, cutscenes};

/// Returns the keys that are down for the game. That leaves out those that a cutscene blocks, and those whose
/// press went to dialogue or to a capture.
#[inline]
pub fn keys_down(world: &World) -> KeySet {
    world.controls.held.keys & !world.controls.consumed & cutscenes::allowed_keys(world)
}

/// Returns one of `keys` that was pressed.
#[inline]
pub fn pressed_key(world: &World, edges: Edges, keys: KeySet) -> Option<Key> {
    (edges.pressed & keys & cutscenes::allowed_keys(world)).iter().next()
}

/// A name such as `shift` is released only once none of its keys is down.
#[inline]
pub fn was_released(world: &World, edges: Edges, keys: KeySet) -> bool {
    (edges.released & keys & cutscenes::allowed_keys(world)).iter().any(|key| {
        let others = key.general().with_same_name() & keys & !KeySet::from(key);
        !keys_down(world).intersects(others)
    })
}

/// Returns the indices of the pads that a player has.
pub fn pads_of(player: Player) -> std::ops::Range<usize> {
    player.pad().map_or(0..MAX_PADS, |pad| pad..pad + 1)
}

/// Returns a player's pads, unless a cutscene blocks them.
fn audible_pads(world: &World, player: Player) -> &[Pad] {
    if world.cutscenes.is_empty() { &world.controls.held.pads[pads_of(player)] } else { &[] }
}

fn stick(world: &World, player: Player, side: Side) -> DVec2 {
    audible_pads(world, player).iter().map(|pad| pad.stick(side)).sum()
}

/// Returns the direction of a player's keys and left stick. Its length is at most 1.
pub fn direction(world: &World, player: Player) -> DVec2 {
    let down = keys_down(world);
    let [right, left, down, up] =
        world.controls.key_map.directions(player).map(|keys| f64::from(down.intersects(keys)));
    let mut tilt = stick(world, player, Side::Left);
    if tilt != DVec2::ZERO && world.cues.choice_on_screen(&world.time).is_some() {
        tilt = DVec2::ZERO;
    }
    (DVec2::new(right - left, down - up) + tilt).clamp_length_max(1.0)
}

pub fn aim(world: &World, player: Player) -> DVec2 {
    stick(world, player, Side::Right).clamp_length_max(1.0)
}

/// A trigger that reports only its button counts as fully pulled while that is down.
pub fn trigger(world: &World, player: Player, side: Side) -> f64 {
    let amount = audible_pads(world, player).iter().map(|pad| pad.trigger(side)).fold(0.0, f64::max);
    let button = Key::named(if side == Side::Left { "pad_left_trigger" } else { "pad_right_trigger" });
    let is_down = |pad| button.is_some_and(|button| keys_down(world).contains(button.on_pad(pad)));
    if amount == 0.0 && pads_of(player).any(is_down) { 1.0 } else { amount }
}

pub fn is_connected(world: &World, player: Player) -> bool {
    world.controls.held.pads[pads_of(player)].iter().any(|pad| pad.is_connected)
}
