//! Queues `Enter` and `Leave` events for the entities that listen for overlaps.

mod surroundings;

use std::collections::BTreeMap;

use glam::DVec2;
use smallvec::SmallVec;

use super::{Entities, EntityEvent, EntityId, World, overlaps, sweeps};
use crate::space::{Bounds, each_pair};
use surroundings::Surroundings;

/// One pass over all entities is faster than the spatial index if at least one in this many entities listens, and as
/// many have moved.
const MAX_ENTITIES_PER_LISTENER: usize = 6;
/// With fewer moving entities than this, the index is always faster.
const MIN_MOVERS_FOR_ONE_PASS: usize = 32;

pub type OverlapListeners = BTreeMap<EntityId, OverlapListener>;

#[derive(Clone, Default)]
pub struct OverlapListener {
    /// The entities that the listener overlapped in the last tick, and its `pos` then.
    overlapping: SmallVec<[EntityId; 2]>,
    pos: DVec2,
    surroundings: Option<Box<Surroundings>>,
}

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

#[inline]
pub fn find_overlaps(world: &mut World) {
    if !world.overlap_listeners.is_empty() {
        queue_events(world);
    }
    world.index.changes.start_round();
}

/// Updates each listener's `pos`, and returns whether one pass over all entities is the faster way in this tick.
fn prefers_one_pass(world: &World, listeners: &mut OverlapListeners) -> bool {
    let entities = &world.entities;
    let needed = entities.count().div_ceil(MAX_ENTITIES_PER_LISTENER);
    if listeners.len() < needed || entities.count() < MIN_MOVERS_FOR_ONE_PASS {
        return false;
    }
    let mut moved_listeners = 0;
    for (id, listener) in listeners {
        let place = entities.place(*id);
        moved_listeners +=
            usize::from(std::mem::replace(&mut listener.pos, place.pos) != place.pos || !place.plain);
    }
    let movers =
        world.moves.dense_movers().len() + entities.stepped_entities.len() + entities.active.bodies.len();
    moved_listeners.max(movers) >= needed.max(MIN_MOVERS_FOR_ONE_PASS)
}

fn queue_events(world: &mut World) {
    let mut listeners = std::mem::take(&mut world.overlap_listeners);
    let mut pairs = prefers_one_pass(world, &mut listeners)
        .then(|| overlaps_in_one_pass(&world.entities, &listeners).into_iter().peekable());
    if pairs.is_none() {
        world.index.prepare_for_overlaps(&mut world.entities);
    }
    let fast = sweeps::find_fast_movers(world);
    let mut now = SmallVec::<[EntityId; 8]>::new();
    for (id, OverlapListener { overlapping: before, surroundings, .. }) in &mut listeners {
        now.clear();
        if let Some(pairs) = &mut pairs {
            *surroundings = None;
            while let Some((_, other)) = pairs.next_if(|pair| pair.0 == *id) {
                now.push(other);
            }
        } else if Surroundings::are_possible(&world.entities, &world.index, *id) {
            let is_new = surroundings.is_none();
            surroundings.get_or_insert_default().update(
                &world.entities,
                &world.index,
                (*id, is_new),
                &mut now,
            );
        } else {
            *surroundings = None;
            now = overlaps::all_overlapping(&mut world.entities, &mut world.index, *id);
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
        let is_box = transform.angle == 0.0 && entity.collides_as_box();
        candidates.push(Candidate { id, is_box, is_parallax_part: entity.is_parallax_part() });
        let area = tiles.unwrap_or_else(|| entity.local_hitbox());
        boxes.push((area.transformed(&transform), listeners.peek() == Some(&&id)));
    }
    let mut found = Vec::new();
    each_pair(&boxes, |a, b| {
        for (listener, other) in [(a, b), (b, a)] {
            let own = &candidates[listener];
            let theirs = &candidates[other];
            let overlap = || match (own.is_box, theirs.is_box) {
                (true, true) => boxes[a].0.overlaps(&boxes[b].0),
                (is_box, _) => {
                    overlaps::overlaps_other(entities, own.id, is_box.then(|| &boxes[listener].0), theirs.id)
                }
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
