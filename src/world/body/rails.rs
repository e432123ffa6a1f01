//! Keeps a body on a rail in its lane. Without gravity, only the body's own `vy` changes its `y`.

use glam::DVec2;

use super::mover::BodyMover;
use crate::space::Convex;
use crate::world::{Entities, World};

/// To get back into its lane, a body goes along its rail by up to this many times its distance from the lane.
/// So a wall that lies almost along the rail does push the body aside.
const MAX_DETOUR_RATIO: f64 = 32.0;

#[inline]
fn has_lane(entities: &Entities, mover: &BodyMover) -> bool {
    mover.gravity == 0.0 && !entities.is_plain(mover.id) && entities[mover.id].rail().is_some()
}

/// Converts a wall's normal to the space of the body's `pos`. In a lane, a wall stops the body either along
/// the rail or across it.
#[inline]
pub fn local_normal(entities: &Entities, mover: &BodyMover, normal: DVec2) -> DVec2 {
    let normal = entities.local_direction(mover.id, normal);
    if !has_lane(entities, mover) {
        return normal;
    }
    let pressing = -normal * entities[mover.id].body.as_ref().map_or(DVec2::ZERO, |body| body.velocity);
    let is_across = pressing.y > pressing.x.max(0.0) || normal.x.abs() < 1.0 / MAX_DETOUR_RATIO;
    if is_across { DVec2::Y * normal.y.signum() } else { DVec2::X * normal.x.signum() }
}

/// Returns the `pos` for where a mover has got to. If walls have taken the body out of its lane, this is the
/// nearest free position in the lane.
#[inline]
pub fn final_pos(world: &mut World, mover: &mut BodyMover) -> DVec2 {
    let pos = world.entities.shifted_pos(mover.id, mover.moved);
    if has_lane(&world.entities, mover) { back_in_lane(world, mover, pos).unwrap_or(pos) } else { pos }
}

fn back_in_lane(world: &mut World, mover: &mut BodyMover, pos: DVec2) -> Option<DVec2> {
    let id = mover.id;
    let lanes = [0.0, mover.intended.0.y].map(|offset| world.entities.place(id).pos.y + offset);
    let wanted = pos.with_y(pos.y.clamp(lanes[0].min(lanes[1]), lanes[0].max(lanes[1])));
    let error = (wanted.y - pos.y).abs();
    let start = world.entities.hitbox(id).shifted(-world.entities.world_pos(id));
    let mut is_free = |along: f64| {
        let hitbox = start.shifted(world.entities.to_world(id, wanted + DVec2::X * along));
        let shape = Convex::from(hitbox);
        mover.nearby.walls(world, id, hitbox).iter().all(|wall| wall.one_way || !wall.shape.overlaps(&shape))
    };
    if is_free(0.0) {
        return Some(wanted);
    }
    let distances = std::iter::successors(Some(error / 8.0), |distance| Some(2.0 * distance));
    let distances = distances.take_while(|distance| *distance > 0.0 && *distance <= MAX_DETOUR_RATIO * error);
    let mut free = distances.flat_map(|distance| [distance, -distance]).find(|along| is_free(*along))?;
    let mut blocked = 0.0;
    for _ in 0..24 {
        let middle = (free + blocked) / 2.0;
        *if is_free(middle) { &mut free } else { &mut blocked } = middle;
    }
    Some(wanted + DVec2::X * free)
}
