//! The moving platforms that a traveller can plan with: the walls that motions alone move.

use glam::DVec2;

use super::flip_for_gravity;
use crate::content::Solid;
use crate::space::MovingPlatform;
use crate::world::navigation::EVERYWHERE;
use crate::world::{EntityId, World, overlaps, planner_cache, walls};

/// Plans look at the platforms about this often, in seconds.
const SAMPLE_INTERVAL: f64 = 1.0 / 30.0;

/// Returns the seconds between two samples. They are whole ticks, because a platform is where its motion says
/// only at the end of a tick.
pub fn sample_interval(world: &World) -> f64 {
    let step = if world.time.step() > 0.0 { world.time.step() } else { world.time.dt };
    step * (SAMPLE_INTERVAL / step).round().max(1.0)
}

/// Returns the platforms in spawn order.
pub fn find(world: &mut World, traveller: EntityId) -> Vec<EntityId> {
    let mut found = world.index.wall_entities(&mut world.entities, &EVERYWHERE).into_vec();
    let entities = &world.entities;
    found.retain(|id| {
        !entities[traveller].extras.is_intangible
            && planner_cache::is_predictable(entities, *id)
            && walls::blocks_mover(entities, &entities[*id], Some(traveller))
    });
    found
}

/// Returns the platform that an entity is, is a part of, or stands on.
pub fn under(world: &World, id: EntityId) -> Option<EntityId> {
    let entities = &world.entities;
    let mut candidates =
        entities.ground(id).into_iter().chain(entities.self_and_ancestors(id).map(|it| it.id));
    candidates.find(|it| entities[*it].is_wall() && planner_cache::is_predictable(entities, *it))
}

/// Returns where a platform will be after some seconds of game time, in world space.
pub fn position_after(world: &World, id: EntityId, seconds: f64) -> DVec2 {
    let clock = &world.entities.clock;
    world.entities.transform_when(id, clock.time() + seconds * clock.scale()).origin
}

/// Describes a platform to the planner of a traveller.
pub fn describe(world: &World, traveller: EntityId, id: EntityId) -> MovingPlatform<'_> {
    let entities = &world.entities;
    let mut shapes = Vec::new();
    overlaps::each_shape(entities, &entities[id], &entities.hit_bounds(id), true, |shape, solid| {
        shapes.push((shape, solid == Solid::Top));
    });
    let is_upside_down = flip_for_gravity(world, traveller, DVec2::Y) != DVec2::Y;
    let hitbox = planner_cache::relative_hitbox(entities, traveller);
    let terrain = planner_cache::terrain_of(shapes, hitbox, is_upside_down);
    let motions = entities.self_and_ancestors(id).filter_map(|it| it.motion());
    let mut periods = motions.flat_map(|motion| motion.periods());
    let period = periods.next().filter(|first| periods.all(|period| period == *first));
    let period = period.map(|period| period / entities.clock.scale().abs());
    let now = entities.world_pos(id);
    MovingPlatform::new(terrain, period, sample_interval(world), move |seconds| {
        flip_for_gravity(world, traveller, position_after(world, id, seconds) - now)
    })
}
