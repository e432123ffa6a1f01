//! An approximate picture of an edit's effect, to show while a long replay runs.
//!
//! The scene is started with the old files and with the new files. Each entity that differs between the two
//! at time 0 is drawn into the last picture, unless that entity has moved since.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::motion::Transform;
use crate::world::picture::{self, Picture};
use crate::world::{EntityId, World, WorldHasher};

/// A replay that takes longer than this gets a preview.
pub const DELAY: Duration = Duration::from_millis(100);

/// Each entity in spawn order, with a hash of its position and of what it draws in `view`.
fn appearance_hashes(world: &World, view: Transform) -> Vec<(EntityId, u64)> {
    let mut hashers: BTreeMap<EntityId, WorldHasher> =
        world.entities.living().map(|entity| (entity.id, WorldHasher::default())).collect();
    for item in picture::picture_with_view(world, view).items {
        item.add_to(hashers.entry(item.key.0).or_default());
    }
    let finish = |(id, mut hasher): (EntityId, WorldHasher)| {
        hasher.points(&[world.entities.world_pos(id)]);
        (id, hasher.finish())
    };
    hashers.into_iter().map(finish).collect()
}

/// The entities of `own` that have no match in `others`.
fn unmatched(own: &[(EntityId, u64)], others: &[(EntityId, u64)]) -> Vec<EntityId> {
    let mut counts = BTreeMap::<u64, usize>::new();
    others.iter().for_each(|(_, hash)| *counts.entry(*hash).or_default() += 1);
    let mut is_matched =
        |hash| counts.get_mut(hash).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    own.iter().filter(|(_, hash)| !is_matched(hash)).map(|(id, _)| *id).collect()
}

/// `current` is the world at the time when the edit was saved. `old` and `new` are at time 0.
pub fn preview(current: &World, old: &World, new: &World) -> Picture {
    let view = current.view();
    let before = appearance_hashes(old, view);
    let after = appearance_hashes(new, view);
    let mut removed = BTreeMap::<Option<&str>, Vec<EntityId>>::new();
    for id in unmatched(&before, &after).into_iter().rev() {
        removed.entry(old.entities[id].name()).or_default().push(id);
    }
    let has_stood_still = |id: &EntityId| {
        current.entities.is_alive(*id) && current.entities.transform(*id) == old.entities.transform(*id)
    };
    let hidden: BTreeSet<EntityId> = removed.values().flatten().copied().filter(has_stood_still).collect();
    // A changed entity is paired with the next old entity of the same name.
    // If there is none, the entity counts as new.
    let is_shown = |id: &EntityId| {
        removed.get_mut(&new.entities[*id].name()).and_then(Vec::pop).is_none_or(|old| hidden.contains(&old))
    };
    let shown: BTreeSet<EntityId> = unmatched(&after, &before).into_iter().filter(is_shown).collect();
    let mut picture = picture::mixed_picture(current, &hidden, new, &shown);
    if current.background == old.background {
        picture.background = new.background;
    }
    picture
}
