//! Applies changes to a sprite sheet's frame durations without a replay.

use crate::content::{Assets, Changes};
use crate::script::Host;
use crate::world::animation;

/// Splits the changed assets that the scene has used into sheets whose timing alone has changed, and all other assets.
pub fn partition_used_assets<'a>(
    assets: &Assets,
    changes: &'a Changes,
) -> (Vec<&'a String>, Vec<&'a String>) {
    let changed = assets.files.with(changes);
    let used = changes.keys().filter(|file| assets.affects_simulation(file));
    used.partition(|file| assets.only_retimes(file, &changed))
}

/// The host must already have the new file.
pub fn retime(host: &mut Host, file: &str) {
    for (old, new) in host.assets.reload_sprites(file) {
        animation::retime(&mut host.world.entities, &mut host.world.cues, &old, &new);
    }
}
