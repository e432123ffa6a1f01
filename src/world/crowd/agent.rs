//! A crowd member's shape for one tick, and the gaps between two members.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Member, SECONDS_TO_SETTLE};
use crate::content::Solid;
use crate::space::{Bounds, signed_distance};
use crate::world::navigation::Walker;
use crate::world::{EntityId, World, walls};

/// A walker notices the others that are within this many seconds of walking.
const NOTICE_SECONDS: f64 = 0.35;
/// That distance is limited to this many times the walker's size.
const MAX_NOTICE_SIZES: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Agent {
    pub id: EntityId,
    pub pos: DVec2,
    pub radius: f64,
    /// The hitbox relative to `pos`, if the agent is solid.
    pub hitbox: Option<Bounds>,
    pub avoids: bool,
    /// Whether the agent has stood still for so long that it counts as a wall.
    pub is_settled: bool,
    pub ignores_any: bool,
    /// About half the distance at which the agent passes another agent of the same shape.
    pub size: f64,
    pub speed: f64,
    /// Two agents are neighbours if their distance is less than the sum of their ranges.
    pub neighbour_range: f64,
}

/// The gap between two agents, and the direction in which the first agent widens that gap.
pub type Gap = (f64, DVec2);

/// The shapes of another agent that an agent must keep clear of.
#[derive(Clone, Copy)]
pub struct Avoidance {
    disc: bool,
    hitbox: bool,
    /// Whether the other agent also keeps clear of this agent's hitbox.
    mutual: bool,
}

impl Agent {
    pub fn new(world: &World, id: EntityId, member: &Member) -> Agent {
        let entity = &world.entities[id];
        let pos = world.entities.world_pos(id);
        let speed =
            member.intent.filter(|_| world.entities.local_scale(id) > 0.0).map_or(0.0, |intent| intent.speed);
        let is_solid = entity.solid == Some(Solid::Yes) && !entity.extras.is_intangible;
        let hitbox = is_solid.then(|| world.entities.hit_bounds(id).shifted(-pos));
        let radius = entity.extras.radius;
        let half = hitbox.map_or(0.0, |it| it.size().element_sum() / 4.0);
        let size = if member.avoids { radius } else { (radius + half) / 2.0 }.max(half);
        let extent = hitbox.map_or(0.0, |it| it.min.abs().max(it.max.abs()).length()).max(radius);
        let notice = (speed * NOTICE_SECONDS).min(size * MAX_NOTICE_SIZES);
        Agent {
            id,
            pos,
            radius,
            hitbox,
            avoids: member.avoids,
            is_settled: !member.is_walking && world.time.now() - member.last_walk_time >= SECONDS_TO_SETTLE,
            ignores_any: !entity.extras.ignores.is_empty() || entity.has_children(),
            size,
            speed,
            neighbour_range: extent + notice.max(2.0 * speed * world.time.step()) + 0.1,
        }
    }

    pub fn walker(&self) -> Walker {
        Walker { id: Some(self.id), radius: self.radius, target: None }
    }

    /// Returns `None` if this agent ignores the other agent, or routes around it as a wall.
    #[inline(always)]
    pub fn avoidance_of(&self, other: &Agent, world: &World) -> Option<Avoidance> {
        let range = self.neighbour_range + other.neighbour_range;
        if self.pos.distance_squared(other.pos) >= range * range {
            return None;
        }
        let blocks = |wall: &Agent, mover: &Agent| {
            wall.hitbox.is_some()
                && (!mover.ignores_any
                    || walls::blocks_mover(&world.entities, &world.entities[wall.id], Some(mover.id)))
        };
        let disc = self.avoids && other.avoids;
        let hitbox = blocks(other, self) && (disc || !other.is_settled);
        (hitbox || (disc && self.radius + other.radius > 0.0)).then(|| Avoidance {
            disc,
            hitbox,
            mutual: hitbox && blocks(self, other),
        })
    }

    /// Returns one gap for each pair of shapes that must stay apart.
    #[inline]
    pub fn gaps(&self, other: &Agent, avoidance: Avoidance) -> SmallVec<[Gap; 4]> {
        // If two agents have exactly the same position, the older agent goes left.
        let offset = Some(self.pos - other.pos).filter(|it| *it != DVec2::ZERO);
        let offset = offset.unwrap_or(DVec2::X * if self.id < other.id { -1e-6 } else { 1e-6 });
        let mut gaps = SmallVec::new();
        if avoidance.disc {
            gaps.push(signed_distance(offset, &Bounds::default(), self.radius + other.radius));
        }
        if let Some(other_hitbox) = other.hitbox.filter(|_| avoidance.hitbox) {
            gaps.push(signed_distance(offset, &other_hitbox, self.radius));
            if let Some(own) = self.hitbox.filter(|_| avoidance.mutual) {
                gaps.push(signed_distance(offset, &Bounds { min: -own.max, max: -own.min }, other.radius));
                let combined = Bounds { min: other_hitbox.min - own.max, max: other_hitbox.max - own.min };
                gaps.push(signed_distance(offset, &combined, 0.0));
            }
        }
        gaps
    }

    /// Returns the width of `gap`.
    #[inline(always)]
    pub fn gap_width(&self, other: &Agent, avoidance: Avoidance) -> f64 {
        match self.pos.distance(other.pos) {
            distance if distance > 1e-9 && !avoidance.hitbox => distance - (self.radius + other.radius),
            _ => self.gap(other, avoidance).0,
        }
    }

    /// Returns the narrowest of the `gaps`.
    #[inline]
    pub fn gap(&self, other: &Agent, avoidance: Avoidance) -> Gap {
        self.gaps(other, avoidance)
            .into_iter()
            .fold((f64::MAX, DVec2::X), |narrowest, gap| if gap.0 < narrowest.0 { gap } else { narrowest })
    }
}

pub fn has_neighbour(world: &World, id: EntityId) -> bool {
    let Some(own) = world.crowd.get(id).map(|member| Agent::new(world, id, member)) else { return false };
    let mut others = world.crowd.members.iter().filter(|(other, _)| **other != id);
    others.any(|(other, member)| own.avoidance_of(&Agent::new(world, *other, member), world).is_some())
}
