//! The terrain that each kind of travelling body sees, built from the walls at rest and kept until they change.

use std::rc::Rc;

use glam::DVec2;

use super::entities::Entities;
use super::navigation::EVERYWHERE;
use super::{EntityId, World, navigation, overlaps, placement, walls};
use crate::content::Solid;
use crate::motion::Transform;
use crate::space::{Abilities, Bounds, Convex, PlatformPlanner, Terrain};

const KEPT: usize = 16;

/// All that a planner is made from.
#[derive(Clone, PartialEq)]
struct Source {
    gait: Abilities,
    /// Counted from the body's place.
    hitbox: Bounds,
    is_upside_down: bool,
    /// Each tile layer, with the version of its tiles, where it lies and whether it is solid.
    layers: Vec<(EntityId, u32, Transform, Solid)>,
    /// All other walls, each with whether it is one-way.
    shapes: Vec<(Convex, bool)>,
}

/// The last was used last.
#[derive(Clone, Default)]
pub struct Terrains(Vec<(Rc<Source>, Rc<PlatformPlanner>)>);

fn terrain_source(world: &mut World, id: EntityId, gait: Abilities, passed: Option<EntityId>) -> Source {
    let (place, is_upside_down) = (world.entities.world_pos(id), world.entities.body_mut(id).gravity < 0.0);
    // Rounding keeps it the same wherever the body is.
    let [min, max] = [world.entities.hitbox(id).min, world.entities.hitbox(id).max]
        .map(|corner| ((corner - place) * 1e7).round() / 1e7);
    let mut source =
        Source { gait, hitbox: Bounds { min, max }, is_upside_down, layers: Vec::new(), shapes: Vec::new() };
    if world.entities[id].extras.is_intangible {
        return source;
    }
    for wall in world
        .index
        .wall_entities(&mut world.entities, &EVERYWHERE)
        .into_iter()
        .map(|wall| &world.entities[wall])
    {
        let counts = placement::is_at_rest(&world.entities, &world.time, wall.id)
            || world.entities.ground(id) == Some(wall.id);
        if !counts
            || !walls::blocks_mover(&world.entities, wall, Some(id))
            || (Some(wall.id) == passed && world.entities.ground(id) != passed)
        {
            continue;
        }
        if wall.extras.tiles.is_some() {
            let solid = wall.solid.unwrap_or_default();
            source.layers.push((
                wall.id,
                wall.extras.tiles_version,
                navigation::tiles_frame(&world.entities, wall),
                solid,
            ));
        } else {
            overlaps::each_shape(&world.entities, wall, &EVERYWHERE, true, |shape, solid| {
                source.shapes.push((shape, solid == Solid::Top))
            });
        }
    }
    let edges = world.navigation.area().into_iter().flat_map(|area| area.edges_near(&EVERYWHERE));
    source.shapes.extend(edges.map(|(edge, _)| (edge.clone(), false)));
    source
}

fn build_planner(entities: &Entities, source: &Source) -> PlatformPlanner {
    let mut walls = source.shapes.clone();
    for (id, _, frame, solid) in &source.layers {
        for (tiles, kind) in
            entities[*id].extras.tiles.iter().flat_map(|it| [(it, Solid::Yes), (it, Solid::Top)])
        {
            walls.extend(
                tiles.walls(*solid, kind).iter().map(|wall| (wall.transformed(frame), kind == Solid::Top)),
            );
        }
    }
    let mut hitbox = source.hitbox;
    if source.is_upside_down {
        // Nothing stands on the underside of a one-way platform.
        walls.retain(|(_, is_one_way)| !is_one_way);
        walls.iter_mut().for_each(|(wall, _)| *wall = wall.upside_down());
        hitbox = Bounds::between(hitbox.min * DVec2::new(1.0, -1.0), hitbox.max * DVec2::new(1.0, -1.0));
    }
    let terrain = Terrain::new(walls.iter().map(|(wall, is_one_way)| (wall, *is_one_way)), &hitbox);
    PlatformPlanner::new(terrain, source.gait, hitbox.size().x * 0.75)
}

/// The planner for a body as the walls are now, but for one that is `passed` over. It is the same one until they change.
pub fn planner_for(
    world: &mut World,
    id: EntityId,
    gait: Abilities,
    passed: Option<EntityId>,
) -> Rc<PlatformPlanner> {
    let source = terrain_source(world, id, gait, passed);
    let entry = match world.terrains.0.iter().rposition(|entry| *entry.0 == source) {
        Some(kept) => world.terrains.0.remove(kept),
        None => {
            let planner = Rc::new(build_planner(&world.entities, &source));
            (Rc::new(source), planner)
        }
    };
    let kept = &mut world.terrains.0;
    kept.drain(..kept.len().saturating_sub(KEPT - 1));
    kept.push(entry.clone());
    entry.1
}
