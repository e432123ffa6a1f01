//! The first wall along a ray.
//!
//! A ray may graze a wall, but not pass along a seam or between two corners that touch. So a line is followed just to
//! either side of it, and it stops where both are inside something.

use std::rc::Rc;

use glam::DVec2;

use super::entities::Entities;
use super::index::Index;
use super::navigation::Navigation;
use super::{EntityId, overlaps};
use crate::content::Solid;
use crate::space::{Bounds, Convex};

/// Pixels from the ray to each line.
const ASIDE: f64 = 1e-5;
/// Places along it that are no further apart than this are the same.
const NEAR: f64 = 1e-3;

#[derive(Default)]
pub struct Ray {
    pub from: DVec2,
    pub to: DVec2,
    /// The entity that it starts from, which does not stop it.
    pub source: Option<EntityId>,
    /// Entities with this tag stop it as walls do.
    pub tag: Option<Rc<str>>,
    pub ignores: Vec<Rc<str>>,
    pub platforms: bool,
}

pub struct RayHit {
    pub point: DVec2,
    pub normal: DVec2,
    pub distance: f64,
    /// None for the edge of the walk area.
    pub entity: Option<EntityId>,
}

/// Where one of the lines is inside a wall.
#[derive(Clone, Copy)]
struct Span {
    enter: f64,
    leave: f64,
    normal: DVec2,
    /// Where the ray itself meets that side.
    distance: f64,
    entity: Option<EntityId>,
}

/// Sorts spans by their starts, and joins those of one entity that meet.
fn join(spans: &mut Vec<Span>) {
    spans.sort_by(|a, b| a.entity.cmp(&b.entity).then(a.enter.total_cmp(&b.enter)));
    spans.dedup_by(|next, last| {
        let meets = next.entity == last.entity && next.enter <= last.leave + NEAR;
        last.leave = if meets { last.leave.max(next.leave) } else { last.leave };
        meets
    });
    spans.sort_by(|a, b| a.enter.total_cmp(&b.enter));
}

/// Calls `each` with the shapes that may stop a ray within an area.
fn shapes_for(
    entities: &mut Entities,
    index: &mut Index,
    navigation: &Navigation,
    ray: &Ray,
    area: &Bounds,
    mut each: impl FnMut(&Convex, Option<EntityId>),
) {
    let found = if ray.tag.is_some() {
        index.entities_in(entities, area)
    } else {
        index.wall_entities(entities, area)
    };
    for entity in found.into_iter().map(|id| &entities[id]) {
        let is_tagged = ray.tag.as_ref().is_some_and(|tag| entity.has(tag));
        if Some(entity.id) != ray.source && !ray.ignores.iter().any(|tag| entity.has(tag)) {
            overlaps::each_shape(entities, entity, area, !is_tagged, |shape, solid| {
                if is_tagged || solid == Solid::Yes || (solid == Solid::Top && ray.platforms) {
                    each(&shape, Some(entity.id));
                }
            });
        }
    }
    for (edge, inward) in navigation.area().into_iter().flat_map(|walk| walk.edges_near(area)) {
        if inward.dot(ray.to - ray.from) < 0.0 {
            each(edge, None);
        }
    }
}

pub fn raycast(
    entities: &mut Entities,
    index: &mut Index,
    navigation: &Navigation,
    ray: &Ray,
) -> Option<RayHit> {
    let (direction, length) = ((ray.to - ray.from).try_normalize()?, ray.from.distance(ray.to));
    let (parts, mut sides) = ((length / 256.0).ceil().min(1024.0), [Vec::new(), Vec::new()]);
    for part in 0..parts as u32 {
        let area = Bounds::around([part, part + 1].map(|end| ray.from.lerp(ray.to, f64::from(end) / parts)));
        shapes_for(entities, index, navigation, ray, &area.grown(2.0 * NEAR), |shape, entity| {
            for (spans, aside) in sides.iter_mut().zip([ASIDE, -ASIDE]) {
                let span = shape.line_intersection(ray.from + direction.perp() * aside, direction);
                spans.extend(span.map(|(enter, leave, normal)| {
                    let distance = (shape.support(normal) - ray.from.dot(normal)) / direction.dot(normal);
                    Span { enter, leave, normal, distance, entity }
                }));
            }
        });
    }
    sides.iter_mut().for_each(join);
    pass_over_what_holds_the_start(entities, &mut sides);
    let [left, right] = &sides;
    let stops = left.iter().filter_map(|one| {
        let other =
            right.iter().find(|other| other.enter <= one.leave + NEAR && one.enter <= other.leave + NEAR)?;
        // Of two sides that it meets at once, it is stopped by the one that faces it more.
        let facing = |span: &Span| span.normal.dot(direction);
        let is_one = if (one.enter - other.enter).abs() <= NEAR {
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

/// Drops what lies behind the start, and any wall that holds it. Of a tile layer, that is only the run of tiles there.
fn pass_over_what_holds_the_start(entities: &Entities, sides: &mut [Vec<Span>; 2]) {
    let holds = |span: &&Span| span.enter < -NEAR && span.leave > NEAR;
    let in_both = |span: &&Span| sides[1].iter().filter(holds).any(|other| other.entity == span.entity);
    let holding: Vec<_> = sides[0].iter().filter(holds).filter(in_both).map(|span| span.entity).collect();
    let is_layer = |span: &Span| span.entity.is_some_and(|id| entities[id].extras.tiles.is_some());
    for spans in sides {
        spans.retain(|span| {
            let is_behind = span.enter < -NEAR && span.leave <= NEAR;
            !is_behind && (!holding.contains(&span.entity) || (is_layer(span) && span.enter > NEAR))
        });
    }
}
