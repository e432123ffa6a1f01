//! Queries for the entities that overlap another entity, are near a point, or are at a point.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Entities, Entity, EntityId, Shape, SpatialIndex, picture};
use crate::content::Solid;
use crate::motion::Transform;
use crate::space::{Bounds, Circle, Convex, polygon_around_ellipse, polygon_contains};

impl Entities {
    /// Returns the bounding box of an entity's hitbox in world space.
    pub fn hit_bounds(&self, id: EntityId) -> Bounds {
        self[id].local_hitbox().transformed(&self.transform(id))
    }

    /// Returns an entity's shape in world space, if that is an upright box.
    #[inline(always)]
    pub(super) fn as_box(&self, id: EntityId) -> Option<Bounds> {
        let transform = self[id].collides_as_box().then(|| self.transform(id))?;
        (transform.angle == 0.0).then(|| self[id].local_hitbox().transformed(&transform))
    }

    /// Returns an entity's shape in world space, if that is a true circle.
    #[inline]
    pub fn circle(&self, id: EntityId) -> Option<Circle> {
        let area = self[id].is_round().then(|| self[id].local_hitbox())?;
        let transform = self.transform(id);
        let radius = area.size().x / 2.0 * transform.scale.abs();
        (radius > 0.0 && (area.size().x - area.size().y).abs() < 1e-9)
            .then(|| Circle { centre: transform.transform_point(area.centre()), radius })
    }
}

impl Entity {
    #[inline(always)]
    pub(super) fn collides_as_box(&self) -> bool {
        !self.extras.is_intangible
            && self.extras.tiles.is_none()
            && (self.extras.hitbox.is_some() || (self.hit_outline().is_none() && !self.is_round()))
    }

    /// Returns whether the entity collides as the circle or ellipse that it is drawn as.
    #[inline]
    pub(super) fn is_round(&self) -> bool {
        matches!(self.art.shape, Some(Shape::Circle))
            && !self.extras.is_intangible
            && self.extras.hitbox.is_none()
            && self.extras.tiles.is_none()
            && self.hit_outline().is_none()
    }
}

/// Calls `each` with every shape of an entity near `area`, in world space, and with the shape's solidity.
pub(super) fn each_shape(
    entities: &Entities,
    entity: &Entity,
    area: &Bounds,
    walls_only: bool,
    mut each: impl FnMut(Convex, Solid),
) {
    any_shape(entities, entity, area, walls_only, |shape, solid| {
        each(shape, solid);
        false
    });
}

/// Like `each_shape`, but stops soon after a shape has passed `test`, and returns whether one has.
#[inline]
pub(super) fn any_shape(
    entities: &Entities,
    entity: &Entity,
    area: &Bounds,
    walls_only: bool,
    mut test: impl FnMut(Convex, Solid) -> bool,
) -> bool {
    if entity.extras.is_intangible {
        return false;
    }
    let mut transform = entities.transform(entity.id);
    let solid = entity.solid.unwrap_or_default();
    if let Some(tiles) = &entity.extras.tiles {
        transform.origin = transform.transform_point(entity.tiles_origin());
        let is_only_shifted = transform.angle == 0.0 && transform.scale == 1.0;
        let local = match is_only_shifted {
            true => area.shifted(-transform.origin),
            false => Bounds::around(area.corners().map(|corner| transform.inverse_transform_point(corner))),
        };
        tiles.any_near(&local, |cell, tile| match (tile.solidity(solid), tiles.as_box(cell, tile)) {
            (Solid::No, _) if walls_only => false,
            (solid, Some(bounds)) if is_only_shifted => test(bounds.shifted(transform.origin).into(), solid),
            (solid, _) => {
                let mut has_passed = false;
                tiles.shapes(cell, tile, |shape| has_passed |= test(shape.transformed(&transform), solid));
                has_passed
            }
        })
    } else if let Some(outline) = entity.hit_outline().filter(|_| entity.extras.hitbox.is_none()) {
        outline.pieces.iter().any(|piece| test(piece.transformed(&transform), solid))
    } else {
        test(only_shape(entities, entity, &transform), solid)
    }
}

/// Returns the shape of an entity that has neither tiles nor an outline.
#[inline]
fn only_shape(entities: &Entities, entity: &Entity, transform: &Transform) -> Convex {
    match entities.circle(entity.id) {
        Some(circle) => polygon_around_ellipse(circle.bounds(), 1.0),
        None if entity.is_round() && entity.size().min_element() > 0.0 => {
            polygon_around_ellipse(entity.local_hitbox(), transform.scale.abs()).transformed(transform)
        }
        None => Convex::from(entity.local_hitbox()).transformed(transform),
    }
}

pub fn are_overlapping(entities: &Entities, one: EntityId, other: EntityId) -> bool {
    if one == other || !entities.is_alive(one) || !entities.is_alive(other) {
        return false;
    }
    match (entities.circle(one), entities.circle(other)) {
        (Some(own), Some(theirs)) => return own.overlaps_circle(&theirs),
        (Some(circle), None) => return overlaps_circle(entities, other, &circle),
        (None, Some(circle)) => return overlaps_circle(entities, one, &circle),
        (None, None) => {}
    }
    let (one, other) = if entities[one].extras.tiles.is_some() { (other, one) } else { (one, other) };
    any_shape(entities, &entities[one], &entities.hit_bounds(other), false, |own, _| {
        any_shape(entities, &entities[other], &own.bounds(), false, |theirs, _| own.overlaps(&theirs))
    })
}

/// Like `are_overlapping`, for two living entities. `own_box` is what `as_box` gives for the first.
#[inline]
pub(super) fn overlaps_other(
    entities: &Entities,
    one: EntityId,
    own_box: Option<&Bounds>,
    other: EntityId,
) -> bool {
    let Some(bounds) = own_box else { return are_overlapping(entities, one, other) };
    let entity = &entities[other];
    match entities.as_box(other) {
        Some(theirs) => one != other && bounds.overlaps(&theirs),
        None if entity.is_round() => are_overlapping(entities, one, other),
        None => any_shape(entities, entity, bounds, false, |shape, _| Convex::from(*bounds).overlaps(&shape)),
    }
}

fn overlaps_circle(entities: &Entities, id: EntityId, circle: &Circle) -> bool {
    any_shape(entities, &entities[id], &circle.bounds(), false, |shape, _| circle.overlaps(&shape))
}

/// Returns all the entities that overlap an entity, in spawn order.
pub fn all_overlapping(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    id: EntityId,
) -> SmallVec<[EntityId; 8]> {
    if id == EntityId::CAMERA || entities.is_hud(id) {
        return SmallVec::new();
    }
    let own_box = entities.as_box(id).filter(|_| entities.is_alive(id));
    let mut near = index.entities_in(entities, &own_box.unwrap_or_else(|| entities.hit_bounds(id)));
    near.retain(|other| overlaps_other(entities, id, own_box.as_ref(), *other));
    near
}

/// Returns the entities within `radius` of a point, nearest first.
pub fn entities_near(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    point: DVec2,
    radius: f64,
) -> Vec<EntityId> {
    let candidates = index.entities_in(entities, &Bounds::around([point]).grown(radius));
    let mut near: Vec<_> =
        candidates.into_iter().map(|id| (entities.world_pos(id).distance(point), id)).collect();
    near.retain(|(distance, _)| *distance <= radius);
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    near.into_iter().map(|(_, id)| id).collect()
}

/// Returns whether an entity's drawn shape or hitbox covers a point. For an entity on the HUD, the point is
/// in screen space.
pub(super) fn covers_point(entities: &Entities, id: EntityId, point: DVec2) -> bool {
    let entity = &entities[id];
    let transform = entities.transform(id);
    let local = transform.inverse_transform_point(point);
    let area = entity.local_bounds();
    let drawn = match (&entity.extras.tiles, &entity.art.shape) {
        (Some(tiles), _) => {
            tiles.get(tiles.grid.cell_at(local - entity.tiles_origin())).is_some_and(|it| !it.blank)
        }
        (_, Some(Shape::Polygon(outline))) => polygon_contains(&outline.points, local),
        (_, Some(Shape::Circle)) => ((local - area.centre()) / area.size()).length() <= 0.5,
        _ => area.contains(local),
    };
    transform.scale != 0.0
        && (drawn || (entity.extras.hitbox.is_some() && entity.local_hitbox().contains(local)))
}

/// Returns the entities at a point, topmost first.
pub fn entities_at(entities: &mut Entities, index: &mut SpatialIndex, point: DVec2) -> Vec<EntityId> {
    let mut found = index.entities_in(entities, &Bounds::around([point])).into_vec();
    found.retain(|id| covers_point(entities, *id, point));
    found.sort_by_cached_key(|id| std::cmp::Reverse(picture::draw_order(entities, *id)));
    found
}

/// Returns the visible entities under a click: the HUD first, and then topmost first.
pub fn entities_under(entities: &Entities, screen: DVec2, point: DVec2) -> Vec<EntityId> {
    let shown = entities.living().map(|entity| entity.id).filter(|id| picture::is_shown(entities, *id));
    let mut found: Vec<_> = shown
        .filter(|id| covers_point(entities, *id, if entities.is_hud(*id) { screen } else { point }))
        .collect();
    found.sort_by_cached_key(|id| std::cmp::Reverse(picture::draw_order(entities, *id)));
    found
}
