//! Telling those that listen for overlaps who has entered and who has left.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::entities::Entities;
use super::{EntityEvent, EntityId, World, overlaps, sweeps};
use crate::space::{Bounds, each_pair};

/// One pass over all entities is quicker than a question to the index for each listener, up to so many for each.
const ENTITIES_A_LISTENER: usize = 6;

/// Those that hear of overlaps, with whom they overlapped in the last tick.
pub type Listeners = BTreeMap<EntityId, SmallVec<[EntityId; 2]>>;

/// An entity in that pass.
struct Member {
    id: EntityId,
    /// Whether its box is all its shape.
    is_box: bool,
    is_scenery: bool,
}

pub fn listen_for_overlaps(
    entities: &Entities,
    overlap_listeners: &mut Listeners,
    id: EntityId,
    listens: bool,
) {
    if listens && entities.is_alive(id) {
        overlap_listeners.entry(id).or_default();
    } else {
        overlap_listeners.remove(&id);
    }
}

/// Each listener with each that overlaps it, in spawn order.
fn overlaps_in_one_pass(entities: &Entities, listeners: &Listeners) -> Vec<(EntityId, EntityId)> {
    let mut members = Vec::with_capacity(entities.count());
    let mut boxes: Vec<(Bounds, bool)> = Vec::with_capacity(entities.count());
    let mut listeners = listeners.keys().peekable();
    for entity in entities.living() {
        let id = entity.id;
        while listeners.next_if(|listener| **listener < id).is_some() {}
        if entity.extras.is_intangible || entities.is_hud(id) {
            continue;
        }
        let frame = entities.frame(id);
        let tiles = entity.extras.tiles.as_ref().map(|tiles| tiles.extent().shifted(entity.tiles_origin()));
        let is_box = frame.angle == 0.0
            && tiles.is_none()
            && (entity.extras.hitbox.is_some() || entity.hit_outline().is_none());
        members.push(Member { id, is_box, is_scenery: entity.is_scenery() });
        let area = tiles.unwrap_or_else(|| entity.hit_area());
        boxes.push((area.transformed(&frame), listeners.peek() == Some(&&id)));
    }
    let mut found = Vec::new();
    each_pair(&boxes, |a, b| {
        for (listener, other) in [(a, b), (b, a)] {
            let (own, theirs) = (&members[listener], &members[other]);
            let overlap = || match own.is_box && theirs.is_box {
                true => boxes[a].0.overlaps(&boxes[b].0),
                false => overlaps::are_overlapping(entities, own.id, theirs.id),
            };
            if boxes[listener].1 && !theirs.is_scenery && overlap() {
                found.push((listener as u64) << 32 | other as u64);
            }
        }
    });
    found.sort_unstable();
    found
        .into_iter()
        .map(|pair| (members[(pair >> 32) as usize].id, members[pair as u32 as usize].id))
        .collect()
}

pub fn find_overlaps(world: &mut World) {
    if world.overlap_listeners.is_empty() {
        return;
    }
    let (mut listeners, fast) = (
        std::mem::take(&mut world.overlap_listeners),
        sweeps::find_fast_movers(&world.entities, &world.time, &world.moves),
    );
    let are_many = listeners.len() * ENTITIES_A_LISTENER >= world.entities.count();
    let mut pairs =
        are_many.then(|| overlaps_in_one_pass(&world.entities, &listeners).into_iter().peekable());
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
        // What has passed right across it is entered in this tick, and left in the next.
        if !fast.is_empty() {
            now.extend(sweeps::crossed_by(&mut world.entities, &world.time, &mut world.index, *id, &fast));
            now.sort_unstable();
            now.dedup();
        }
        if !now.iter().eq(before.iter()) {
            let left = before.iter().filter(|other| now.binary_search(other).is_err());
            world.entity_events.extend(left.map(|other| (*id, EntityEvent::Leave(*other))));
            let came = now.iter().filter(|other| before.binary_search(other).is_err());
            world.entity_events.extend(came.map(|other| (*id, EntityEvent::Enter(*other))));
            *before = SmallVec::from_slice(&now);
        }
    }
    world.overlap_listeners = listeners;
}
