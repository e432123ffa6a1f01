//! Queues `Enter` and `Leave` events for the entities that listen for overlaps.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Entities, EntityEvent, EntityId, World, overlaps, sweeps};
use crate::space::{Bounds, each_pair};

/// Up to this many entities per listener, one pass over all entities is faster than one query per listener.
const MAX_ENTITIES_PER_LISTENER: usize = 6;

/// The entities that listen for overlaps, each with the entities that it overlapped in the last tick.
pub type OverlapListeners = BTreeMap<EntityId, SmallVec<[EntityId; 2]>>;

/// An entity in `overlaps_in_one_pass`.
struct Candidate {
    id: EntityId,
    /// Whether the entity's shape is exactly its bounding box.
    is_box: bool,
    is_parallax_part: bool,
}

pub fn listen_for_overlaps(
    entities: &Entities,
    overlap_listeners: &mut OverlapListeners,
    id: EntityId,
    listens: bool,
) {
    if listens && entities.is_alive(id) {
        overlap_listeners.entry(id).or_default();
    } else {
        overlap_listeners.remove(&id);
    }
}

pub fn find_overlaps(world: &mut World) {
    if world.overlap_listeners.is_empty() {
        return;
    }
    let mut listeners = std::mem::take(&mut world.overlap_listeners);
    let fast = sweeps::find_fast_movers(&world.entities, &world.time, &world.moves);
    let use_one_pass = listeners.len() * MAX_ENTITIES_PER_LISTENER >= world.entities.count();
    let mut pairs =
        use_one_pass.then(|| overlaps_in_one_pass(&world.entities, &listeners).into_iter().peekable());
    let mut now = SmallVec::<[EntityId; 8]>::new();
    for (id, before) in &mut listeners {
        match &mut pairs {
            Some(pairs) => {
                now.clear();
                while let Some((_, other)) = pairs.next_if(|pair| pair.0 == *id) {
                    now.push(other);
                }
            }
            None => now = overlaps::all_overlapping(&mut world.entities, &mut world.index, *id),
        }
        // An entity that passed right across the listener enters in this tick, and leaves in the next.
        if !fast.is_empty() {
            now.extend(sweeps::crossed_by(&mut world.entities, &world.time, &mut world.index, *id, &fast));
            now.sort_unstable();
            now.dedup();
        }
        if !now.iter().eq(before.iter()) {
            let left = before.iter().filter(|other| now.binary_search(other).is_err());
            world.entity_events.extend(left.map(|other| (*id, EntityEvent::Leave(*other))));
            let entered = now.iter().filter(|other| before.binary_search(other).is_err());
            world.entity_events.extend(entered.map(|other| (*id, EntityEvent::Enter(*other))));
            *before = SmallVec::from_slice(&now);
        }
    }
    world.overlap_listeners = listeners;
}

/// Returns each pair of a listener and an entity that overlaps it, in spawn order.
fn overlaps_in_one_pass(entities: &Entities, listeners: &OverlapListeners) -> Vec<(EntityId, EntityId)> {
    let mut candidates = Vec::with_capacity(entities.count());
    let mut boxes: Vec<(Bounds, bool)> = Vec::with_capacity(entities.count());
    let mut listeners = listeners.keys().peekable();
    for entity in entities.living() {
        let id = entity.id;
        while listeners.next_if(|listener| **listener < id).is_some() {}
        if entity.extras.is_intangible || entities.is_hud(id) {
            continue;
        }
        let transform = entities.transform(id);
        let tiles = entity.extras.tiles.as_ref().map(|tiles| tiles.extent().shifted(entity.tiles_origin()));
        let is_box = transform.angle == 0.0
            && tiles.is_none()
            && !entity.is_round()
            && (entity.extras.hitbox.is_some() || entity.hit_outline().is_none());
        candidates.push(Candidate { id, is_box, is_parallax_part: entity.is_parallax_part() });
        let area = tiles.unwrap_or_else(|| entity.local_hitbox());
        boxes.push((area.transformed(&transform), listeners.peek() == Some(&&id)));
    }
    let mut found = Vec::new();
    each_pair(&boxes, |a, b| {
        for (listener, other) in [(a, b), (b, a)] {
            let own = &candidates[listener];
            let theirs = &candidates[other];
            let overlap = || match own.is_box && theirs.is_box {
                true => boxes[a].0.overlaps(&boxes[b].0),
                false => overlaps::are_overlapping(entities, own.id, theirs.id),
            };
            if boxes[listener].1 && !theirs.is_parallax_part && overlap() {
                found.push((listener as u64) << 32 | other as u64);
            }
        }
    });
    found.sort_unstable();
    found
        .into_iter()
        .map(|pair| (candidates[(pair >> 32) as usize].id, candidates[pair as u32 as usize].id))
        .collect()
}
