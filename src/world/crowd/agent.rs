//! A member of the crowd as one tick sees it: its shape, and the room between it and another.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Member, SETTLING};
use crate::content::Solid;
use crate::space::{Bounds, signed_distance};
use crate::world::{EntityId, World, walls};

/// Seconds of its walk within which it input events others, as long as that is no more than so many times its size.
const NOTICE: (f64, f64) = (0.35, 3.0);

#[derive(Clone, Copy)]
pub struct Agent {
    pub id: EntityId,
    pub place: DVec2,
    pub radius: f64,
    /// Counted from its place, if it is solid.
    pub hitbox: Option<Bounds>,
    pub avoids: bool,
    /// Whether it has stood so long that it is a wall.
    pub is_settled: bool,
    pub ignores_any: bool,
    /// About half the distance at which it passes one like itself.
    pub size: f64,
    pub pace: f64,
    /// Two are neighbours if they are within the sum of these.
    pub reach: f64,
}

/// The gap between two, and the way that widens it for the first.
pub type Gap = (f64, DVec2);

/// What one agent must keep clear of in another.
#[derive(Clone, Copy)]
pub struct Regard {
    disc: bool,
    hitbox: bool,
    /// The other keeps clear of its own hitbox too.
    mutual: bool,
}

impl Agent {
    pub fn new(world: &World, id: EntityId, member: &Member) -> Agent {
        let (entity, place, pace) =
            (&world.entities[id], world.entities.world_pos(id), member.wish.map_or(0.0, |wish| wish.pace));
        let is_solid = entity.solid == Some(Solid::Yes) && !entity.extras.is_intangible;
        let (hitbox, radius) =
            (is_solid.then(|| world.entities.hit_bounds(id).shifted(-place)), entity.extras.radius);
        let half = hitbox.map_or(0.0, |it| it.size().element_sum() / 4.0);
        let size = if member.avoids { radius } else { (radius + half) / 2.0 }.max(half);
        let extent = hitbox.map_or(0.0, |it| it.min.abs().max(it.max.abs()).length()).max(radius);
        Agent {
            id,
            place,
            radius,
            hitbox,
            avoids: member.avoids,
            is_settled: !member.is_walking && world.time.now() - member.walked >= SETTLING,
            ignores_any: !entity.extras.ignores.is_empty() || entity.has_children(),
            size,
            pace,
            reach: extent + (pace * NOTICE.0).min(size * NOTICE.1).max(2.0 * pace * world.time.step()) + 0.1,
        }
    }

    /// None if it walks on as if the other were not there, or goes round it as a wall.
    #[inline]
    pub fn regard(&self, other: &Agent, world: &World) -> Option<Regard> {
        let stops = |wall: &Agent, mover: &Agent| {
            wall.hitbox.is_some()
                && (!mover.ignores_any
                    || walls::blocks_mover(&world.entities, &world.entities[wall.id], Some(mover.id)))
        };
        let disc = self.avoids && other.avoids;
        let hitbox = stops(other, self) && (disc || !other.is_settled);
        let is_near = self.place.distance_squared(other.place)
            < (self.reach + other.reach) * (self.reach + other.reach);
        (is_near && (hitbox || (disc && self.radius + other.radius > 0.0))).then(|| Regard {
            disc,
            hitbox,
            mutual: hitbox && stops(self, other),
        })
    }

    /// One for each thing that it must keep clear of.
    #[inline]
    pub fn gaps(&self, other: &Agent, regard: Regard) -> SmallVec<[Gap; 4]> {
        // Of two in the very same place, the older goes left.
        let offset = Some(self.place - other.place).filter(|it| *it != DVec2::ZERO);
        let offset = offset.unwrap_or(DVec2::X * if self.id < other.id { -1e-6 } else { 1e-6 });
        let mut gaps = SmallVec::new();
        if regard.disc {
            gaps.push(signed_distance(offset, &Bounds::default(), self.radius + other.radius));
        }
        if let Some(theirs) = other.hitbox.filter(|_| regard.hitbox) {
            gaps.push(signed_distance(offset, &theirs, self.radius));
            if let Some(own) = self.hitbox.filter(|_| regard.mutual) {
                gaps.push(signed_distance(offset, &Bounds { min: -own.max, max: -own.min }, other.radius));
                gaps.push(signed_distance(
                    offset,
                    &Bounds { min: theirs.min - own.max, max: theirs.max - own.min },
                    0.0,
                ));
            }
        }
        gaps
    }

    /// The narrowest of them.
    #[inline]
    pub fn gap(&self, other: &Agent, regard: Regard) -> Gap {
        self.gaps(other, regard)
            .into_iter()
            .fold((f64::MAX, DVec2::X), |least, gap| if gap.0 < least.0 { gap } else { least })
    }
}

pub fn has_neighbour(world: &World, id: EntityId) -> bool {
    let Some(own) = world.crowd.get(id).map(|member| Agent::new(world, id, member)) else { return false };
    let mut others = world.crowd.members.iter().filter(|(other, _)| **other != id);
    others.any(|(other, member)| own.regard(&Agent::new(world, *other, member), world).is_some())
}
