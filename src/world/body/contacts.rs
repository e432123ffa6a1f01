//! The event `"wall"`, which a body gets once for each contact.

use glam::DVec2;
use smallvec::SmallVec;

use super::mover::BodyMover;
use crate::world::{World, tile_cache, walls};

/// A contact lasts while the wall is within this many pixels.
const CONTACT_DISTANCE: f64 = 0.05;

/// Neighbouring faces of a curved wall are one contact.
fn is_same_contact(one: DVec2, other: DVec2) -> bool {
    one.dot(other) > 0.95
}

/// Queues an event for each wall that the body has just begun to press against.
pub fn report_new_contacts(world: &mut World, mover: &mut BodyMover) {
    let id = mover.id;
    if mover.hits.iter().map(|hit| &hit.normal).eq(&world.entities.body_mut(id).contact_normals) {
        return;
    }
    let before = std::mem::take(&mut world.entities.body_mut(id).contact_normals);
    let has = |normals: &[DVec2], normal| normals.iter().any(|it| is_same_contact(*it, normal));
    let mut now = SmallVec::<[DVec2; 2]>::new();
    for hit in &mover.hits {
        if !has(&now, hit.normal) {
            now.push(hit.normal);
            if !has(&before, hit.normal) {
                walls::report_wall(world, id, hit);
            }
        }
    }
    // Between two walls, as at the foot of a slope, a body presses on each in some ticks only.
    for normal in before {
        if !has(&now, normal) && still_touches(world, mover, normal) {
            now.push(normal);
        }
    }
    world.entities.body_mut(id).contact_normals = now;
}

fn still_touches(world: &mut World, mover: &mut BodyMover, normal: DVec2) -> bool {
    let hitbox = mover.hitbox();
    let area = hitbox.grown(CONTACT_DISTANCE);
    let probe = -normal * CONTACT_DISTANCE;
    if let Some(tiles) = tile_cache::cached_tiles(world, mover.id, &area) {
        let mut touches = false;
        tiles.each_contact(&hitbox, probe, |contact, _| touches |= is_same_contact(contact.normal, normal));
        return touches;
    }
    let near = mover.nearby.walls(world, mover.id, area);
    let mut hits = near.iter().filter_map(|wall| walls::first_hit(&hitbox, probe, [wall]));
    hits.any(|hit| is_same_contact(hit.normal, normal))
}
