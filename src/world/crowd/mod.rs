//! Crowds: solid walkers and avoiding walkers keep out of each other's way.
//!
//! A walker with no neighbours follows its route by itself. The other walkers are steered here, all together,
//! before moves advance.

mod agent;
mod nearby;
pub(super) mod passage;
mod pushing;
pub(super) mod steering;
mod wall_cache;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use super::{Entities, EntityId, Time, World};
use crate::content::Solid;
use crate::space::{Bounds, Convex, polygon_around_ellipse};
pub use passage::Passage;

/// A solid walker that has stopped for this long becomes a wall that routes go around.
const SECONDS_TO_SETTLE: f64 = 0.5;
/// A walker gives up when its route has been blocked for this long.
pub(super) const MAX_BLOCKED_SECONDS: f64 = 2.5;
/// If its neighbours are still moving, a walker that gets no nearer gives up only after this long.
const MAX_STALLED_SECONDS: f64 = 60.0;

/// What a walk asks of the crowd for the next tick. Positions are in world space.
#[derive(Clone, Copy)]
pub struct WalkIntent {
    pub next: DVec2,
    /// The remaining length of the route, in pixels.
    pub remaining: f64,
    pub speed: f64,
    pub goal: DVec2,
    /// Changes whenever the walk has planned a new route.
    pub route_number: u32,
    pub route_arrives: bool,
    /// The entity that the walker is walking up to.
    pub target: Option<EntityId>,
}

/// The progress of a walker that is being steered. Times are on the world's clock.
#[derive(Clone, Default)]
pub struct WalkProgress {
    /// Roughly the seconds for which the walker has been held up. The value decays once the walker moves
    /// again.
    pub impatience: f64,
    /// The shortest that the remaining route has been, and the time at which it was that short.
    best_remaining: f64,
    best_time: f64,
    /// The walker's position when it had last covered a significant distance.
    last_moving_pos: DVec2,
    /// When the walker last covered such a distance. This time also spreads from neighbour to neighbour.
    last_moving_time: f64,
    /// For how long the walker has been pushing through members that stand. The value decays afterwards.
    parting_seconds: f64,
    /// Whether the walker is as near to its goal as the members who stand there allow.
    pub is_crowded_out: bool,
}

impl WalkProgress {
    fn starting(pos: DVec2, now: f64) -> WalkProgress {
        WalkProgress {
            best_remaining: f64::INFINITY,
            best_time: now,
            last_moving_pos: pos,
            last_moving_time: now,
            ..WalkProgress::default()
        }
    }

    /// Returns the seconds since the walker last got nearer to its goal.
    pub fn stalled_seconds(&self, now: f64) -> f64 {
        now - self.best_time
    }

    pub fn should_give_up(&self, now: f64) -> bool {
        now - self.last_moving_time >= MAX_BLOCKED_SECONDS || self.stalled_seconds(now) >= MAX_STALLED_SECONDS
    }
}

#[derive(Clone, Default)]
pub struct Member {
    avoids: bool,
    /// The intent of the member's current walk, or of its last walk.
    intent: Option<WalkIntent>,
    is_walking: bool,
    /// The last time at which the member was walking.
    last_walk_time: f64,
    /// The tick in which the member was last updated, and whether the crowd steered it in that tick.
    updated_tick: u64,
    was_steered: bool,
    /// Whether steering may have left the member without a straight line to the next point of its route.
    pub is_off_route: bool,
    /// The start of the member's route, if others have room to pass anywhere along the route. A member pushes
    /// other walkers only if it has a passage.
    pub passage: Option<Rc<Passage>>,
    pub progress: WalkProgress,
    /// Where the crowd last left the member.
    pos: DVec2,
    /// Where the member returns to after it has stepped aside.
    home: DVec2,
    /// The corners around which the member was pushed away from its home. It goes back by the last one first.
    way_home: Vec<DVec2>,
    /// When a walker last made the member step aside, directly or through other members.
    disturbed_time: f64,
    velocity: DVec2,
    /// The member's velocity, averaged over the last moments.
    smoothed_velocity: DVec2,
    /// The earliest time at which the member may turn to face another side.
    next_turn_time: f64,
}

#[derive(Clone, Default)]
pub struct Crowd {
    members: BTreeMap<EntityId, Member>,
    wall_caches: wall_cache::WallCaches,
}

impl Crowd {
    pub fn copy_size(&self) -> usize {
        2 * self.members.len() * size_of::<Member>()
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Member> {
        self.members.get(&id)
    }

    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut Member> {
        self.members.get_mut(&id)
    }

    pub fn leave(&mut self, id: EntityId) {
        self.members.remove(&id);
    }

    /// For a member that is being steered, returns whether it moves fast enough to show its walk animation.
    pub fn appears_to_walk(&self, id: EntityId, tick: u64) -> Option<bool> {
        let member = self.get(id).filter(|member| member.updated_tick == tick && member.was_steered)?;
        Some(member.smoothed_velocity.length() > 0.15 * member.intent?.speed)
    }

    pub fn set_intent(&mut self, entities: &Entities, time: &Time, id: EntityId, intent: WalkIntent) {
        let now = time.now();
        let pos = entities.world_pos(id);
        // The crowd runs on the game's time.
        let intent = WalkIntent { speed: intent.speed * entities.local_scale(id), ..intent };
        let Some(member) = self.get_mut(id) else { return };
        let before = member.intent.replace(intent).unwrap_or(intent);
        let progress = &mut member.progress;
        progress.best_remaining += before.goal.distance(intent.goal);
        if intent.route_number != before.route_number && progress.best_remaining.is_finite() {
            progress.best_remaining = intent.remaining;
        }
        let has_opened = intent.route_arrives && !before.route_arrives;
        if intent.remaining < progress.best_remaining - (0.04 * intent.speed).min(4.0)
            || intent.speed == 0.0
            || has_opened
        {
            progress.best_remaining = intent.remaining;
            progress.best_time = now;
            progress.last_moving_time = now;
        }
        member.pos = pos;
        member.home = pos;
    }

    /// Gives a walker all its patience back, for a route around a jam.
    pub fn restart_progress(&mut self, entities: &Entities, time: &Time, id: EntityId) {
        if let Some(member) = self.get_mut(id) {
            member.progress = WalkProgress::starting(entities.world_pos(id), time.now());
            member.passage = None;
        }
    }

    pub fn progress_of(&self, id: EntityId) -> Option<&WalkProgress> {
        self.get(id).map(|member| &member.progress)
    }

    /// Ends a member's walk. The member stays in the crowd, and stands where it is.
    pub fn stop_walking(&mut self, entities: &Entities, id: EntityId) {
        let pos = entities.world_pos(id);
        if let Some(member) = self.get_mut(id) {
            member.is_walking = false;
            member.pos = pos;
            member.home = pos;
            member.way_home.clear();
            member.velocity = DVec2::ZERO;
        }
    }

    /// Returns whether a walker passes a solid by steering, in which case its route ignores that solid.
    pub fn steers_around(&self, time: &Time, walker: EntityId, solid: EntityId) -> bool {
        let (Some(own), Some(theirs)) = (self.get(walker), self.get(solid)) else { return false };
        theirs.is_walking
            || time.now() - theirs.last_walk_time < SECONDS_TO_SETTLE
            || (own.avoids && theirs.avoids)
    }
}

/// Returns the discs of the avoiding members that are close to a walker on the side of the point `next`. The discs
/// are slightly smaller than the members, so that the walker does not start inside one.
pub(super) fn members_in_the_way(world: &World, id: EntityId, next: DVec2) -> Vec<Convex> {
    let here = world.entities.world_pos(id);
    let in_the_way = close_members(world, id, 1.5).filter(|(pos, _)| (*pos - here).dot(next - here) > 0.0);
    in_the_way.map(|(pos, radius)| disc(pos, 0.97 * radius)).collect()
}

/// Returns the whole discs of the avoiding members that touch a walker on any side.
pub(super) fn touching_members(world: &World, id: EntityId) -> Vec<Convex> {
    close_members(world, id, 1.05).map(|(pos, radius)| disc(pos, radius)).collect()
}

/// Returns the position and radius of each avoiding member that is within `reach` times the distance at which it
/// would touch a walker.
fn close_members(world: &World, id: EntityId, reach: f64) -> impl Iterator<Item = (DVec2, f64)> {
    let here = world.entities.world_pos(id);
    let own_radius = world.entities[id].extras.radius;
    let others = world.crowd.members.iter().filter(move |(other, member)| **other != id && member.avoids);
    let discs = others.map(|(other, member)| (member.pos, world.entities[*other].extras.radius));
    discs.filter(move |(pos, radius)| pos.distance(here) < reach * (own_radius + radius))
}

fn disc(centre: DVec2, radius: f64) -> Convex {
    polygon_around_ellipse(Bounds::around([centre]).grown(radius), 0.0)
}

/// Adds a walker to the crowd or removes it, as needed. Returns whether the crowd moves the walker in this
/// tick, instead of its walk.
pub(super) fn update_membership(world: &mut World, id: EntityId, avoids: bool, seconds: f64) -> bool {
    if !(avoids || world.entities[id].solid == Some(Solid::Yes)) || world.entities.is_hud(id) {
        world.crowd.leave(id);
        return false;
    }
    let now = world.time.now();
    let pos = world.entities.world_pos(id);
    let member = world.crowd.members.entry(id).or_default();
    if !std::mem::replace(&mut member.is_walking, true) {
        member.progress = WalkProgress::starting(pos, now);
        member.way_home.clear();
        member.passage = None;
    }
    member.avoids = avoids;
    member.last_walk_time = now;
    if member.updated_tick == world.time.tick {
        return member.was_steered;
    }
    // The walk began in the middle of this tick.
    seconds > 0.0 && agent::has_neighbour(world, id)
}
