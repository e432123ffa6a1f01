//! Who is near, at a point, or overlapping.

use glam::DVec2;
use smallvec::SmallVec;

use super::entities::Entities;
use super::index::Index;
use super::{Entity, EntityId, Shape, picture};
use crate::content::{Solid, Tile};
use crate::space::{Bounds, Convex, polygon_contains};

impl Entities {
    /// The upright box round an entity's hitbox.
    pub fn hit_bounds(&self, id: EntityId) -> Bounds {
        self[id].hit_area().transformed(&self.frame(id))
    }
}

/// Calls `each` with the shapes of an entity near `area` in the world, and how solid each is.
pub fn each_shape(
    entities: &Entities,
    entity: &Entity,
    area: &Bounds,
    walls_only: bool,
    mut each: impl FnMut(Convex, Solid),
) {
    if entity.extras.is_intangible {
        return;
    }
    let (mut frame, solid) = (entities.frame(entity.id), entity.solid.unwrap_or_default());
    if let Some(tiles) = &entity.extras.tiles {
        frame.origin = frame.transform_point(entity.tiles_origin());
        let inside = match frame.angle == 0.0 && frame.scale == 1.0 {
            true => area.shifted(-frame.origin),
            false => Bounds::around(area.corners().map(|corner| frame.inverse_transform_point(corner))),
        };
        let solidity = |tile: &Tile| tile.solidity(solid);
        tiles.for_each_near(&inside, |cell, tile| {
            if !walls_only || solidity(tile) != Solid::No {
                tiles.shapes(cell, tile, |shape| each(shape.transformed(&frame), solidity(tile)));
            }
        });
    } else if let Some(outline) = entity.hit_outline().filter(|_| entity.extras.hitbox.is_none()) {
        outline.pieces.iter().for_each(|piece| each(piece.transformed(&frame), solid));
    } else {
        each(Convex::from(entity.hit_area()).transformed(&frame), solid);
    }
}

pub fn are_overlapping(entities: &Entities, one: EntityId, other: EntityId) -> bool {
    if one == other || !entities.is_alive(one) || !entities.is_alive(other) {
        return false;
    }
    let (one, other) = if entities[one].extras.tiles.is_some() { (other, one) } else { (one, other) };
    let mut found = false;
    each_shape(entities, &entities[one], &entities.hit_bounds(other), false, |own, _| {
        if !found {
            each_shape(entities, &entities[other], &own.bounds(), false, |theirs, _| {
                found |= own.overlaps(&theirs)
            });
        }
    });
    found
}

/// All that overlap an entity, in spawn order.
pub fn all_overlapping(entities: &mut Entities, index: &mut Index, id: EntityId) -> SmallVec<[EntityId; 8]> {
    if id == EntityId::CAMERA || entities.is_hud(id) {
        return SmallVec::new();
    }
    let mut near = index.entities_in(entities, &entities.hit_bounds(id));
    near.retain(|other| are_overlapping(entities, id, *other));
    near
}

/// Nearest first.
pub fn entities_near(entities: &mut Entities, index: &mut Index, point: DVec2, radius: f64) -> Vec<EntityId> {
    let boxed = index.entities_in(entities, &Bounds::around([point]).grown(radius));
    let mut near: Vec<_> = boxed.into_iter().map(|id| (entities.world_pos(id).distance(point), id)).collect();
    near.retain(|(distance, _)| *distance <= radius);
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    near.into_iter().map(|(_, id)| id).collect()
}

/// Whether what it draws, or its hitbox, is at this point of its world or screen.
pub fn covers_point(entities: &Entities, id: EntityId, point: DVec2) -> bool {
    let (entity, frame) = (&entities[id], entities.frame(id));
    let (inside, area) = (frame.inverse_transform_point(point), entity.area());
    let drawn = match (&entity.extras.tiles, &entity.art.shape) {
        (Some(tiles), _) => {
            tiles.get(tiles.grid.cell_at(inside - entity.tiles_origin())).is_some_and(|it| !it.blank)
        }
        (_, Some(Shape::Polygon(outline))) => polygon_contains(&outline.points, inside),
        (_, Some(Shape::Circle)) => ((inside - area.centre()) / area.size()).length() <= 0.5,
        _ => area.contains(inside),
    };
    frame.scale != 0.0 && (drawn || (entity.extras.hitbox.is_some() && entity.hit_area().contains(inside)))
}

/// Topmost first.
pub fn entities_at(entities: &mut Entities, index: &mut Index, point: DVec2) -> Vec<EntityId> {
    let mut found = index.entities_in(entities, &Bounds::around([point])).into_vec();
    found.retain(|id| covers_point(entities, *id, point));
    found.sort_by_cached_key(|id| std::cmp::Reverse(picture::draw_order(entities, *id)));
    found
}

/// The visible entities under a click, the HUD first and then topmost first.
pub fn entities_under(entities: &Entities, screen: DVec2, point: DVec2) -> Vec<EntityId> {
    let shown = entities.living().map(|entity| entity.id).filter(|id| picture::is_shown(entities, *id));
    let mut found: Vec<_> = shown
        .filter(|id| covers_point(entities, *id, if entities.is_hud(*id) { screen } else { point }))
        .collect();
    found.sort_by_cached_key(|id| std::cmp::Reverse(picture::draw_order(entities, *id)));
    found
}
