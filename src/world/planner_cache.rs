//! A cache of planners for `travel_to`. Each is built for one kind of body, from the walls at rest.

use std::rc::Rc;

use glam::DVec2;

use super::navigation::EVERYWHERE;
use super::{Entities, EntityId, World, navigation, overlaps, placement, walls};
use crate::content::Solid;
use crate::motion::Transform;
use crate::space::{Abilities, Bounds, Convex, PlatformPlanner, Terrain};

const MAX_CACHED: usize = 16;

/// Everything that a planner is built from.
#[derive(Clone, PartialEq)]
struct PlannerKey {
    abilities: Abilities,
    /// The hitbox relative to the body's position.
    hitbox: Bounds,
    is_upside_down: bool,
    /// Each tile layer, with the version of its tiles, its transform and its solidity.
    layers: Vec<(EntityId, u32, Transform, Solid)>,
    /// All other walls, each with whether it is one-way.
    shapes: Vec<(Convex, bool)>,
}

/// The most recently used entry is last.
#[derive(Clone, Default)]
pub struct PlannerCache(Vec<(Rc<PlannerKey>, Rc<PlatformPlanner>)>);

/// Returns the planner for a body and the current walls, without the wall `ignored`. The same planner is
/// returned until the walls change.
pub fn planner_for(
    world: &mut World,
    id: EntityId,
    abilities: Abilities,
    ignored: Option<EntityId>,
) -> Rc<PlatformPlanner> {
    let key = planner_key(world, id, abilities, ignored);
    let entry = match world.planner_cache.0.iter().rposition(|entry| *entry.0 == key) {
        Some(index) => world.planner_cache.0.remove(index),
        None => {
            let planner = Rc::new(build_planner(&world.entities, &key));
            (Rc::new(key), planner)
        }
    };
    let entries = &mut world.planner_cache.0;
    entries.drain(..entries.len().saturating_sub(MAX_CACHED - 1));
    entries.push(entry.clone());
    entry.1
}

fn planner_key(
    world: &mut World,
    id: EntityId,
    abilities: Abilities,
    ignored: Option<EntityId>,
) -> PlannerKey {
    let is_upside_down = world.entities.body_mut(id).gravity < 0.0;
    let mut key = PlannerKey {
        abilities,
        hitbox: relative_hitbox(&world.entities, id),
        is_upside_down,
        layers: Vec::new(),
        shapes: Vec::new(),
    };
    if world.entities[id].extras.is_intangible {
        return key;
    }
    let wall_ids = world.index.wall_entities(&mut world.entities, &EVERYWHERE);
    for wall in wall_ids.into_iter().map(|wall| &world.entities[wall]) {
        let is_stable = placement::is_at_rest(&world.entities, &world.time, wall.id)
            || (world.entities.ground(id) == Some(wall.id) && !is_predictable(&world.entities, wall.id));
        if !is_stable
            || !walls::blocks_mover(&world.entities, wall, Some(id))
            || (Some(wall.id) == ignored && world.entities.ground(id) != ignored)
        {
            continue;
        }
        if wall.extras.tiles.is_some() {
            let solid = wall.solid.unwrap_or_default();
            key.layers.push((
                wall.id,
                wall.extras.tiles_version,
                navigation::tiles_transform(&world.entities, wall),
                solid,
            ));
        } else {
            overlaps::each_shape(&world.entities, wall, &EVERYWHERE, true, |shape, solid| {
                key.shapes.push((shape, solid == Solid::Top))
            });
        }
    }
    let edges = world.navigation.area().into_iter().flat_map(|area| area.edges_near(&EVERYWHERE));
    key.shapes.extend(edges.map(|(edge, _)| (edge.clone(), false)));
    key
}

fn build_planner(entities: &Entities, key: &PlannerKey) -> PlatformPlanner {
    let mut walls = key.shapes.clone();
    for (id, _, transform, solid) in &key.layers {
        for (tiles, kind) in
            entities[*id].extras.tiles.iter().flat_map(|it| [(it, Solid::Yes), (it, Solid::Top)])
        {
            let shapes = tiles.walls(*solid, kind);
            walls.extend(shapes.iter().map(|wall| (wall.transformed(transform), kind == Solid::Top)));
        }
    }
    let terrain = terrain_of(walls, key.hitbox, key.is_upside_down);
    PlatformPlanner::new(terrain, key.abilities, key.hitbox.size().x * 0.75)
}

/// Returns the hitbox relative to the body's position. Rounding makes that the same wherever the body is.
pub fn relative_hitbox(entities: &Entities, id: EntityId) -> Bounds {
    let Bounds { min, max } = entities.hitbox(id);
    let [min, max] = [min, max].map(|corner| ((corner - entities.world_pos(id)) * 1e7).round() / 1e7);
    Bounds { min, max }
}

/// Returns whether motions alone move an entity, without turning it. A plan can tell where it will be.
pub fn is_predictable(entities: &Entities, id: EntityId) -> bool {
    let now = entities.transform(id);
    let is_upright = |seconds: f64| {
        let then = entities.transform_when(id, entities.clock.time() + seconds);
        (then.angle - now.angle).abs() < 1e-6 && then.scale == now.scale
    };
    entities.self_and_ancestors(id).any(|it| it.motion.is_some())
        && entities.self_and_ancestors(id).all(|it| it.moving.is_none() && it.body.is_none())
        && [0.37, 1.13, 7.9].into_iter().all(is_upright)
}

/// Each wall comes with whether it is one-way. The terrain is in the planner's space, where gravity points down.
pub fn terrain_of(mut walls: Vec<(Convex, bool)>, mut hitbox: Bounds, is_upside_down: bool) -> Terrain {
    if is_upside_down {
        // Nothing stands on the underside of a one-way platform.
        walls.retain(|(_, is_one_way)| !is_one_way);
        walls.iter_mut().for_each(|(wall, _)| *wall = wall.upside_down());
        hitbox = Bounds::between(hitbox.min * DVec2::new(1.0, -1.0), hitbox.max * DVec2::new(1.0, -1.0));
    }
    Terrain::new(walls.iter().map(|(wall, is_one_way)| (wall, *is_one_way)), &hitbox)
}
