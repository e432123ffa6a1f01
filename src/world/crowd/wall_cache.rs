//! The walls around each crowd member, which are kept from tick to tick while no wall changes.

use super::agent::Agent;
use crate::pages::Pages;
use crate::space::{Bounds, Convex};
use crate::world::navigation::Walker;
use crate::world::{EntityId, World, navigation};

/// The pixels that a member can go before its walls are gathered again.
const MARGIN: f64 = 12.0;

#[derive(Default)]
struct WallCache {
    /// The member that the cache belongs to, and the version of the walls.
    key: Option<(EntityId, u64)>,
    /// The walls are all those in this area.
    area: Option<Bounds>,
    walls: Vec<Convex>,
}

/// Indexed by entity slot. A clone of the world starts with empty caches.
#[derive(Default)]
pub struct WallCaches(Pages<WallCache>);

impl Clone for WallCaches {
    fn clone(&self) -> WallCaches {
        WallCaches::default()
    }
}

/// Adds the wall pieces near an area that a crowd member does not steer around, and the walk area's edges. Returns
/// whether the same pieces would be added until a wall changes.
pub fn add_fixed_walls(world: &mut World, walker: Walker, area: &Bounds, walls: &mut Vec<Convex>) -> bool {
    let grown = area.grown(walker.radius + 1e-3);
    let mut is_lasting = true;
    for wall in navigation::walls_near(&mut world.entities, &mut world.index, walker, area) {
        is_lasting &= world.crowd.get(wall).is_none();
        if walker.id.is_none_or(|id| !world.crowd.steers_around(&world.time, id, wall)) {
            navigation::add_pieces(&world.entities, wall, &grown, walls);
        }
    }
    if let Some(area) = world.navigation.area() {
        walls.extend(area.edges_near(&grown).map(|(edge, _)| edge.clone()));
    }
    is_lasting
}

/// Returns what `add_fixed_walls` adds for an agent, in the same order, and perhaps walls that are further away.
#[inline]
pub fn fixed_walls_around<'a>(world: &'a mut World, agent: &Agent, area: &Bounds) -> &'a [Convex] {
    let key = Some((agent.id, world.index.walls_version(&mut world.entities) + world.navigation.version()));
    let needed = area.grown(agent.radius);
    let is_valid = |it: &WallCache| it.key == key && it.area.is_some_and(|it| it.encloses(&needed));
    if agent.ignores_any || !world.crowd.wall_caches.0.get(agent.id.slot()).is_some_and(is_valid) {
        fill_cache(world, agent, area, key);
    }
    &world.crowd.wall_caches.0[agent.id.slot()].walls
}

fn fill_cache(world: &mut World, agent: &Agent, area: &Bounds, key: Option<(EntityId, u64)>) {
    let slot = agent.id.slot();
    let WallCache { key: old_key, mut walls, .. } =
        world.crowd.wall_caches.0.get_mut(slot).map(std::mem::take).unwrap_or_default();
    // Where walls change in every tick, a margin would only add work.
    let area = area.grown(if old_key == key { MARGIN } else { 0.0 });
    walls.clear();
    let is_lasting = add_fixed_walls(world, agent.walker(), &area, &mut walls) && !agent.ignores_any;
    let area = is_lasting.then(|| area.grown(agent.radius));
    world.crowd.wall_caches.0.set(slot, WallCache { key, area, walls });
}
