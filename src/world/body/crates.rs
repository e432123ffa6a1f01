//! Pushable bodies: pushing a row of them, and dropping one into a hole that it just fits.

use glam::DVec2;
use smallvec::SmallVec;

use super::mover::BodyMover;
use super::{Body, GROUND_SNAP, airborne, mover, rails, walking};
use crate::world::walls::{Hit, MIN_FLOOR_NORMAL};
use crate::world::{EntityId, World, body};

/// How often one crate tries to move on, each time after the crates in front of it have moved.
const MAX_ATTEMPTS: u32 = 32;
/// The pixels by which a crate sinks into a hole at once, so that the hole's far side stops it.
const FIRST_DROP: f64 = 0.01;

/// A crate that is being pushed.
struct Push {
    id: EntityId,
    /// How far the crate has still to go.
    by: DVec2,
    attempts: u32,
    has_moved: bool,
}

/// If `hit` is a pushable body, pushes that body by the part of `remaining` that points into it. Returns
/// whether the pushed body moved.
pub fn push_body(world: &mut World, pusher: &mut BodyMover, hit: &Hit, remaining: DVec2) -> bool {
    let Some(id) = hit.entity.filter(|id| world.entities[*id].moving.is_none()) else { return false };
    let Some(&Body { gravity, physics, .. }) = world.entities[id].body.as_deref() else { return false };
    let is_top_down = gravity == 0.0 && pusher.gravity == 0.0;
    let is_side = hit.normal.y.abs() < MIN_FLOOR_NORMAL || is_top_down;
    if !physics.pushable || !is_side || world.entities.ground(pusher.id) == Some(id) {
        return false;
    }
    let by = if is_top_down { remaining.project_onto_normalized(hit.normal) } else { remaining.with_y(0.0) };
    if pusher.is_pushed {
        pusher.next_in_row.get_or_insert((id, by));
        return false;
    }
    let has_moved = push_row(world, id, by);
    if has_moved {
        world.sweeps.has_displaced = true;
        pusher.nearby.invalidate();
    }
    has_moved
}

/// Pushes a crate and all the crates in front of it. Returns whether the first crate moved. The row is kept
/// in a list and not in nested calls, so that it can have any length.
fn push_row(world: &mut World, first: EntityId, by: DVec2) -> bool {
    // A crate is not pushable while it is in the row, or once a wall has stopped it.
    let mut stopped = Vec::new();
    let mut row = SmallVec::<[Push; 4]>::new();
    let mut next = Some((first, by));
    let mut has_moved = false;
    loop {
        if let Some((id, by)) = next {
            world.entities.body_mut(id).physics.pushable = false;
            row.push(Push { id, by, attempts: 0, has_moved: false });
        }
        let Some(push) = row.last_mut() else { break };
        next = shove(world, push).filter(|_| push.attempts < MAX_ATTEMPTS);
        if let Some(done) = next.is_none().then(|| row.pop()).flatten() {
            has_moved = done.has_moved;
            if done.by.length() > 1e-9 || !has_moved {
                stopped.push(done.id);
            } else {
                world.entities.body_mut(done.id).physics.pushable = true;
            }
        }
    }
    for id in stopped {
        world.entities.body_mut(id).physics.pushable = true;
    }
    has_moved
}

/// Moves one crate as far as it can go by itself. Returns the crate that stopped it, and how far that one
/// must move.
fn shove(world: &mut World, push: &mut Push) -> Option<(EntityId, DVec2)> {
    let id = push.id;
    let Body { gravity, physics, ground, .. } = *world.entities.body_mut(id);
    let physics = super::Physics { pushable: true, ..physics };
    let mover = &mut BodyMover::new(id, world.entities.hitbox(id), gravity, physics, 1.0);
    mover.is_pushed = true;
    let floor = match ground {
        Some(ground) => walking::walk(world, mover, ground.normal, push.by.x),
        None => airborne::move_and_slide(world, mover, push.by),
    };
    push.attempts += 1;
    if mover.moved.dot(push.by) > 1e-12 {
        let pos = rails::final_pos(world, mover);
        world.entities.step(id, pos);
        body::stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
        push.by -= if gravity == 0.0 { mover.moved } else { mover.moved.with_y(0.0) };
        push.has_moved = true;
    }
    mover.next_in_row
}

/// Takes a crate that has just crossed level ground from `start`. If it passed over a hole that it fits, this
/// puts the crate into that hole, and returns true.
pub fn drop_into_hole(world: &mut World, mover: &mut BodyMover, start: DVec2) -> bool {
    let end = mover.moved;
    let distance = end.x - start.x;
    if distance == 0.0 || (end.y - start.y).abs() > GROUND_SNAP {
        return false;
    }
    let first = mover.hitbox().shifted(start - end);
    let reach = mover.down() * (GROUND_SNAP + mover.physics.step);
    // A hole begins where the back of the crate clears a piece of floor.
    let floors = mover.nearby.walls(world, mover.id, first.union(mover.hitbox().shifted(reach)));
    let edges = floors.iter().map(|floor| floor.shape.bounds());
    let edges = edges.map(|it| if distance > 0.0 { it.max.x - first.min.x } else { it.min.x - first.max.x });
    let mut offsets: SmallVec<[f64; 4]> = edges.filter(|it| (0.0..1.0).contains(&(it / distance))).collect();
    offsets.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    for offset in offsets {
        mover.moved = start + DVec2::X * offset;
        if mover::probe(world, mover, reach).is_none() {
            mover.moved += mover.down() * FIRST_DROP;
            mover.next_in_row = None;
            return true;
        }
    }
    mover.moved = end;
    false
}
