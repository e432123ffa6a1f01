//! Walkers that keep out of each other's way: those that are solid, and those that avoid.
//!
//! One with nobody near walks its route by itself. The others are steered here, all together, before moves advance.

mod agent;
pub mod passage;
mod pushing;
pub mod steering;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use super::entities::Entities;
use super::{EntityId, Time, World};
pub use passage::Passage;

/// Seconds after which a solid walker that has stopped is a wall that routes go round.
const SETTLING: f64 = 0.5;
/// Seconds that a way must stay shut before a walker gives up.
pub const LONGEST_WAIT: f64 = 2.5;
/// The same, while those round it are moving but it gets no nearer.
const LONGEST_JOSTLE: f64 = 60.0;

/// What a walk asks of the crowd for the next tick. Places are in the world.
#[derive(Clone, Copy)]
pub struct Wish {
    pub next: DVec2,
    /// Pixels of its route that are left.
    pub remaining: f64,
    pub pace: f64,
    pub goal: DVec2,
    /// The number of its route, and whether that leads to the goal.
    pub route: (u32, bool),
    /// The entity that it walks up to.
    pub target: Option<EntityId>,
}

/// How a walker that is being steered gets on. Times are the world's.
#[derive(Clone, Default)]
pub struct Headway {
    /// About the seconds for which it has been held up. It falls again slowly.
    pub impatience: f64,
    /// The least that has been left of its route, and when that was.
    best: (f64, f64),
    /// Where it last was after going some way.
    mark: DVec2,
    /// When it last did that, or heard of a neighbour that had.
    stirred: f64,
    /// Whether it is as near to its goal as those who stand there leave room for.
    pub is_crowded_out: bool,
}

impl Headway {
    /// Seconds since it last got nearer.
    pub fn delay(&self, now: f64) -> f64 {
        now - self.best.1
    }

    pub fn is_hopeless(&self, now: f64) -> bool {
        now - self.stirred >= LONGEST_WAIT || self.delay(now) >= LONGEST_JOSTLE
    }
}

#[derive(Clone, Default)]
pub struct Member {
    avoids: bool,
    /// That of its walk, or of its last one.
    wish: Option<Wish>,
    is_walking: bool,
    /// When it last was.
    walked: f64,
    /// The tick in which it was last looked at, and whether it was then steered.
    turn: (u64, bool),
    /// Whether it may have no straight way to the next point of its route.
    pub is_astray: bool,
    /// The start of its way, if there is room to pass it anywhere along that. It makes way through others only with one.
    pub passage: Option<Rc<Passage>>,
    pub headway: Headway,
    /// Where it was left, and where it goes back to when it has stepped aside.
    place: DVec2,
    home: DVec2,
    velocity: DVec2,
    /// Its velocity over the last moments, and when it last turned to another side.
    drift: DVec2,
    turned: f64,
}

#[derive(Clone, Default)]
pub struct Crowd {
    members: BTreeMap<EntityId, Member>,
}

impl Crowd {
    pub fn copy_size(&self) -> usize {
        2 * self.members.len() * size_of::<Member>()
    }

    pub fn get(&self, id: EntityId) -> Option<&Member> {
        self.members.get(&id)
    }

    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut Member> {
        self.members.get_mut(&id)
    }

    pub fn leave(&mut self, id: EntityId) {
        self.members.remove(&id);
    }

    /// For one that is being steered, whether it looks to be walking. A shuffle does not.
    pub fn strides(&self, id: EntityId, tick: u64) -> Option<bool> {
        let member = self.get(id).filter(|member| member.turn == (tick, true))?;
        Some(member.drift.length() > 0.15 * member.wish?.pace)
    }

    pub fn set_wish(&mut self, entities: &Entities, time: &Time, id: EntityId, wish: Wish) {
        let (now, place) = (time.now(), entities.world_pos(id));
        let Some(member) = self.get_mut(id) else { return };
        let (before, headway) = (member.wish.replace(wish).unwrap_or(wish), &mut member.headway);
        headway.best.0 += before.goal.distance(wish.goal);
        if wish.route.0 != before.route.0 && headway.best.0.is_finite() {
            headway.best.0 = wish.remaining;
        }
        let has_opened = wish.route.1 && !before.route.1;
        if wish.remaining < headway.best.0 - (0.04 * wish.pace).min(4.0) || wish.pace == 0.0 || has_opened {
            (headway.best, headway.stirred) = ((wish.remaining, now), now);
        }
        (member.place, member.home) = (place, place);
    }

    pub fn headway_of(&self, id: EntityId) -> Option<&Headway> {
        self.get(id).map(|member| &member.headway)
    }

    /// Ends a walk's part in the crowd. It stands where it is.
    pub fn stand_in_crowd(&mut self, entities: &Entities, id: EntityId) {
        let place = entities.world_pos(id);
        if let Some(member) = self.get_mut(id) {
            (member.is_walking, member.place, member.home, member.velocity) =
                (false, place, place, DVec2::ZERO);
        }
    }

    /// Whether a walker gets past a solid by steering, so that its route takes no notice of it.
    pub fn steers_round(&self, time: &Time, walker: EntityId, solid: EntityId) -> bool {
        let (Some(own), Some(theirs)) = (self.get(walker), self.get(solid)) else { return false };
        theirs.is_walking || time.now() - theirs.walked < SETTLING || (own.avoids && theirs.avoids)
    }
}

/// Keeps a walker in the crowd if it belongs there. Returns whether the crowd moves it in this tick, and not its walk.
pub fn is_steered(world: &mut World, id: EntityId, avoids: bool, seconds: f64) -> bool {
    if !(avoids || world.entities[id].solid == Some(crate::content::Solid::Yes)) || world.entities.is_hud(id)
    {
        world.crowd.leave(id);
        return false;
    }
    let (now, place) = (world.time.now(), world.entities.world_pos(id));
    let member = world.crowd.members.entry(id).or_default();
    if !std::mem::replace(&mut member.is_walking, true) {
        member.headway =
            Headway { best: (f64::INFINITY, now), mark: place, stirred: now, ..Headway::default() };
        member.passage = None;
    }
    (member.avoids, member.walked) = (avoids, now);
    match member.turn {
        (tick, is_steered) if tick == world.time.tick => is_steered,
        // It has begun in the middle of this tick.
        _ => seconds > 0.0 && agent::has_neighbour(world, id),
    }
}
