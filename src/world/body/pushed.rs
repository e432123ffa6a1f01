//! Walls that move into a body, or right across it.

use glam::DVec2;
use smallvec::SmallVec;

use super::CLING;
use super::stride::Stride;
use crate::space::{Bounds, Convex, SKIN, exits};
use crate::world::walls::{FLOOR, Hit, Wall, first_hit};
use crate::world::{EntityId, Happening, World};

impl World {
    /// Pushes a body ahead of each wall that has come so fast that it may be through it already.
    pub(super) fn give_way_to_fast_walls(&mut self, stride: &mut Stride) {
        for (wall, way) in self.sweeps.walls_across(&stride.hitbox()) {
            let hitbox = stride.hitbox();
            if self.rides_on(Some(stride.id), wall) {
                continue;
            }
            // As the wall sees it, the body has come toward it from here.
            let before = hitbox.shifted(way);
            let shapes = stride.near.walls(self, stride.id, hitbox.with(before));
            let Some(hit) = first_hit(&before, -way, shapes.iter().filter(|it| it.entity == Some(wall)))
            else {
                continue;
            };
            let (distance, start) = (way.dot(hit.normal) * (1.0 - hit.share), stride.made);
            stride.hits.push(hit);
            // It is not in its own way.
            stride.carrier = Some(wall);
            self.slide(stride, hit.normal * distance);
            let short = distance - (stride.made - start).dot(hit.normal);
            if short > 1e-3 {
                // What has slid along a slope may yet have got clear.
                let aside = stride.made - start;
                self.slide(
                    stride,
                    aside.normalize_or_zero() * short / aside.normalize_or_zero().dot(hit.normal).max(FLOOR),
                );
            }
            stride.carrier = None;
            if distance - (stride.made - start).dot(hit.normal) > 1e-3 {
                self.crush(stride.id);
            }
        }
    }

    fn crush(&mut self, id: EntityId) {
        if !std::mem::replace(&mut self.body(id).crushed, true) {
            self.happenings.push((id, Happening::Crushed));
        }
    }

    /// Moves a body out of the walls that have come into it.
    #[inline]
    pub(super) fn push_out(&mut self, stride: &mut Stride) {
        let hitbox = stride.hitbox();
        match self.blocks(stride.id, &hitbox).is_some_and(|blocks| blocks.are_clear_of(&hitbox)) {
            true => self.body(stride.id).crushed = false,
            false => self.push_out_of_any(stride),
        }
    }

    fn push_out_of_any(&mut self, stride: &mut Stride) {
        let (id, mut pushed_by) = (stride.id, SmallVec::<[DVec2; 4]>::new());
        for _ in 0..4 {
            let hitbox = stride.hitbox();
            let (own, walls) = (Convex::from(hitbox), stride.near.walls(self, id, hitbox));
            // Its riders have yet to follow it.
            let is_in_it = |wall: &&Wall| wall.shape.overlaps(&own) && !self.rides_on(wall.entity, id);
            let inside: SmallVec<[&Wall; 4]> = walls.iter().filter(is_in_it).collect();
            let way_out = self.way_out(id, &hitbox, &inside);
            drop(inside);
            let Some((hit, distance)) = way_out else {
                self.body(id).crushed = false;
                return;
            };
            if pushed_by.iter().any(|earlier| earlier.dot(hit.normal) < -FLOOR) {
                break;
            }
            pushed_by.push(hit.normal);
            stride.hits.push(hit);
            let (start, first) = (stride.made, stride.hits.len());
            self.slide(stride, hit.normal * distance);
            let is_squeezed = stride.hits.drain(first..).any(|other| other.normal.dot(hit.normal) < -0.9);
            if is_squeezed && (stride.made - start).dot(hit.normal) < distance - 1e-3 {
                break;
            }
        }
        self.crush(id);
    }

    /// The direction and distance that clear the oldest of these walls' entities. A wall pushes the way that it goes.
    fn way_out(&self, id: EntityId, hitbox: &Bounds, walls: &[&Wall]) -> Option<(Hit, f64)> {
        let advance = |wall: &Wall| {
            wall.entity.map_or(DVec2::ZERO, |it| self.velocity_at(it, hitbox.centre()) * self.step_for(it))
        };
        let body = self.entities[id].body.as_deref()?;
        // A one-way platform lifts only what was above it before it moved, or stands on it.
        let lifts = |wall: &Wall| {
            let stood = body.ground.is_some_and(|ground| ground.entity == wall.entity);
            let rise = |axis: DVec2| {
                advance(wall).dot(axis).max(0.0) + if stood { 4.0 * CLING } else { 10.0 * SKIN }
            };
            exits(hitbox, &wall.shape).any(|(axis, depth)| axis.y <= -FLOOR && depth <= rise(axis))
        };
        let mut pushing = walls.iter().copied().filter(|wall| !wall.one_way || lifts(wall)).peekable();
        let entity = pushing.peek()?.entity;
        let group: SmallVec<[&Wall; 8]> = pushing.filter(|wall| wall.entity == entity).collect();
        let (centre, half, came) = (hitbox.centre(), hitbox.size() / 2.0, advance(group[0]));
        let axes =
            group.iter().flat_map(|wall| exits(hitbox, &wall.shape).filter(|(axis, _)| wall.faces(*axis)));
        let ways = axes.map(|(axis, _)| {
            let clear = |wall: &&Wall| wall.shape.reach(axis) - centre.dot(axis) + half.dot(axis.abs());
            (axis, group.iter().map(clear).fold(0.0, f64::max))
        });
        let cost = |(axis, distance): &(DVec2, f64)| distance - axis.dot(came).clamp(0.0, *distance) * 0.999;
        let (normal, distance) = ways.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        // In a corner between two tiles, each is left by its own face.
        let own = exits(hitbox, &group[0].shape)
            .filter(|(axis, _)| group[0].faces(*axis))
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let cornered = distance > 2.0 * came.length() + 4.0 * CLING && own.1 <= came.length() + 4.0 * CLING;
        let (normal, distance) = if cornered { own } else { (normal, distance) };
        Some((Hit { share: 0.0, normal, entity }, distance))
    }
}
