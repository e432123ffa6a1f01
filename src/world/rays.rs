//! Raycasts against walls.
//!
//! A ray may graze a wall, but must not pass along a seam or between two corners that touch. So two lines are
//! traced, one just to each side of the ray, and the ray stops where both lines are inside something.

use std::rc::Rc;

use glam::DVec2;

use super::{Entities, EntityId, Navigation, SpatialIndex, overlaps};
use crate::content::Solid;
use crate::space::{Bounds, Circle, Convex};

/// The pixels from the ray to each of the two lines.
const SIDE_OFFSET: f64 = 1e-5;
/// Points along the ray that are no more than this many pixels apart count as the same.
const EPSILON: f64 = 1e-3;

#[derive(Default)]
pub struct Ray {
    pub from: DVec2,
    pub to: DVec2,
    /// The entity that the ray starts from, which does not stop the ray.
    pub source: Option<EntityId>,
    /// Entities with this tag stop the ray as walls do.
    pub tag: Option<Rc<str>>,
    pub ignores: Vec<Rc<str>>,
    pub platforms: bool,
}

pub struct RayHit {
    pub point: DVec2,
    pub normal: DVec2,
    pub distance: f64,
    /// `None` for the edge of the walk area.
    pub entity: Option<EntityId>,
}

/// A range in which one of the two lines is inside a wall.
#[derive(Clone, Copy)]
struct Span {
    enter: f64,
    exit: f64,
    normal: DVec2,
    /// The distance at which the ray itself meets the face that the line entered.
    distance: f64,
    entity: Option<EntityId>,
}

enum Obstacle<'a> {
    Polygon(&'a Convex),
    Circle(Circle),
}

impl Obstacle<'_> {
    /// Returns the span of the line that is `offset` pixels beside a ray.
    fn span(&self, from: DVec2, direction: DVec2, offset: f64, entity: Option<EntityId>) -> Option<Span> {
        let through = from + direction.perp() * offset;
        match self {
            Obstacle::Polygon(shape) => {
                let (enter, exit, normal) = shape.line_intersection(through, direction)?;
                let distance = (shape.support(normal) - from.dot(normal)) / direction.dot(normal);
                Some(Span { enter, exit, normal, distance, entity })
            }
            Obstacle::Circle(circle) => {
                let (enter, exit) = circle.line_intersection(through, direction)?;
                let distance = circle.line_intersection(from, direction).map_or(enter, |(enter, _)| enter);
                let normal = (from + direction * distance - circle.centre).normalize_or(-direction);
                Some(Span { enter, exit, normal, distance, entity })
            }
        }
    }
}

pub fn raycast(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    navigation: &Navigation,
    ray: &Ray,
) -> Option<RayHit> {
    let direction = (ray.to - ray.from).try_normalize()?;
    let length = ray.from.distance(ray.to);
    let parts = (length / 256.0).ceil().min(1024.0);
    let mut sides = [Vec::new(), Vec::new()];
    for part in 0..parts as u32 {
        let area = Bounds::around([part, part + 1].map(|end| ray.from.lerp(ray.to, f64::from(end) / parts)));
        shapes_for(entities, index, navigation, ray, &area.grown(2.0 * EPSILON), |shape, entity| {
            for (spans, offset) in sides.iter_mut().zip([SIDE_OFFSET, -SIDE_OFFSET]) {
                spans.extend(shape.span(ray.from, direction, offset, entity));
            }
        });
    }
    sides.iter_mut().for_each(join);
    drop_walls_at_start(entities, &mut sides);
    let [left, right] = &sides;
    let stops = left.iter().filter_map(|one| {
        let other = right
            .iter()
            .find(|other| other.enter <= one.exit + EPSILON && one.enter <= other.exit + EPSILON)?;
        // If the ray meets two faces at once, the face that points more against the ray stops it.
        let facing = |span: &Span| span.normal.dot(direction);
        let is_one = if (one.enter - other.enter).abs() <= EPSILON {
            facing(one) <= facing(other)
        } else {
            one.enter > other.enter
        };
        Some(if is_one { one } else { other })
    });
    let first = stops.min_by(|a, b| a.enter.total_cmp(&b.enter)).filter(|it| it.distance <= length + 1e-9)?;
    let distance = first.distance.max(0.0);
    Some(RayHit {
        point: ray.from + direction * distance,
        normal: first.normal + 0.0,
        distance,
        entity: first.entity,
    })
}

/// Calls `each` with the shapes that may stop a ray within an area.
fn shapes_for(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    navigation: &Navigation,
    ray: &Ray,
    area: &Bounds,
    mut each: impl FnMut(Obstacle, Option<EntityId>),
) {
    let found = if ray.tag.is_some() {
        index.entities_in(entities, area)
    } else {
        index.wall_entities(entities, area)
    };
    for entity in found.into_iter().map(|id| &entities[id]) {
        let is_tagged = ray.tag.as_ref().is_some_and(|tag| entity.has_tag(tag));
        if Some(entity.id) != ray.source && !ray.ignores.iter().any(|tag| entity.has_tag(tag)) {
            let stops = |solid| is_tagged || solid == Solid::Yes || (solid == Solid::Top && ray.platforms);
            match entities.circle(entity.id) {
                Some(circle) if stops(entity.solid.unwrap_or_default()) => {
                    each(Obstacle::Circle(circle), Some(entity.id))
                }
                Some(_) => {}
                None => overlaps::each_shape(entities, entity, area, !is_tagged, |shape, solid| {
                    if stops(solid) {
                        each(Obstacle::Polygon(&shape), Some(entity.id));
                    }
                }),
            }
        }
    }
    for (edge, inward) in navigation.area().into_iter().flat_map(|walk| walk.edges_near(area)) {
        if inward.dot(ray.to - ray.from) < 0.0 {
            each(Obstacle::Polygon(edge), None);
        }
    }
}

/// Sorts spans by their starts, and merges the spans of one entity that touch.
fn join(spans: &mut Vec<Span>) {
    spans.sort_by(|a, b| a.entity.cmp(&b.entity).then(a.enter.total_cmp(&b.enter)));
    spans.dedup_by(|next, last| {
        let touches = next.entity == last.entity && next.enter <= last.exit + EPSILON;
        last.exit = if touches { last.exit.max(next.exit) } else { last.exit };
        touches
    });
    spans.sort_by(|a, b| a.enter.total_cmp(&b.enter));
}

/// Drops the spans behind the start, and any wall that contains the start. For a tile layer, only the run of
/// tiles at the start is dropped.
fn drop_walls_at_start(entities: &Entities, sides: &mut [Vec<Span>; 2]) {
    let contains_start = |span: &&Span| span.enter < -EPSILON && span.exit > EPSILON;
    let in_both =
        |span: &&Span| sides[1].iter().filter(contains_start).any(|other| other.entity == span.entity);
    let containing: Vec<_> =
        sides[0].iter().filter(contains_start).filter(in_both).map(|span| span.entity).collect();
    let is_layer = |span: &Span| span.entity.is_some_and(|id| entities[id].extras.tiles.is_some());
    for spans in sides {
        spans.retain(|span| {
            let is_behind = span.enter < -EPSILON && span.exit <= EPSILON;
            !is_behind && (!containing.contains(&span.entity) || (is_layer(span) && span.enter > EPSILON))
        });
    }
}
