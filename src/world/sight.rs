//! What an entity can see: its field of view, and its line of sight past walls.

use glam::DVec2;

use super::walls::{Wall, first_hit, walls_in};
use super::{Entities, EntityId, Navigation, SpatialIndex};
use crate::space::Bounds;

/// Returns whether a point is within a cone around the entity's facing direction. `width` is the cone's full
/// angle.
pub fn is_in_cone(entities: &Entities, id: EntityId, point: DVec2, width: f64) -> bool {
    let eye = entities.world_pos(id);
    let place = entities.place(id);
    let facing = entities.to_world(id, place.pos + place.facing) - eye;
    let toward = point - eye;
    toward == DVec2::ZERO
        || libm::atan2(facing.perp_dot(toward), facing.dot(toward)).abs() <= width / 2.0 + 1e-9
}

/// Returns whether no wall lies between an entity and a point. If the point is the position of `target`, the
/// target does not block the view.
pub fn sees(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    navigation: &Navigation,
    id: EntityId,
    point: DVec2,
    target: Option<EntityId>,
) -> bool {
    if index.has_no_walls(entities, navigation) {
        return true;
    }
    let eye = entities.world_pos(id);
    let Some(direction) = (point - eye).try_normalize() else { return true };
    let parts = (eye.distance(point) / 256.0).ceil().min(1024.0);
    // A line of sight may graze a wall but not pass along a seam, so a line just to each side is tested.
    let mut clear = [true; 2];
    for part in 0..parts as u32 {
        let ends = [part, part + 1].map(|end| eye.lerp(point, f64::from(end) / parts));
        let walls = walls_in(entities, index, navigation, id, &Bounds::around(ends));
        for (clear, side) in clear.iter_mut().zip([1e-4, -1e-4]) {
            let start = Bounds::around([eye + direction.perp() * side - direction * 1e-4]).grown(1e-5);
            let opaque =
                walls.iter().filter(|wall| !wall.one_way && (target.is_none() || wall.entity != target));
            // If the eye is on the floor, one of the lines starts inside the floor.
            let contains_line_start =
                |wall: &Wall| wall.shape.depth(start.centre()) > 0.0 && wall.shape.depth(eye) < 1e-5;
            let starts_inside = opaque
                .clone()
                .any(|wall| contains_line_start(wall) && wall.shape.depth(eye + direction * 1e-2) > 1e-5);
            *clear &= !starts_inside && first_hit(&start, point - eye - direction * 1e-3, opaque).is_none();
        }
        if clear == [false; 2] {
            return false;
        }
    }
    true
}
