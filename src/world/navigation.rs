//! The walk area, and pathfinding among the world's walls.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use glam::DVec2;
use smallvec::SmallVec;

use super::route_graphs::RouteGraphCache;
use super::{
    Entities, Entity, EntityId, SpatialIndex, Spot, Time, World, overlaps, placement, route_graphs, walls,
};
use crate::content::Solid;
use crate::motion::Transform;
use crate::space::{Bounds, Convex, Edge, Pathfinder, Route, WalkArea};

/// A tile layer, with the version of its tiles, its transform and its solidity.
type LayerVersion = (EntityId, u32, Transform, Option<Solid>);

/// Identifies everything that a route depends on, except for the solids.
#[derive(Clone)]
pub struct StaticWallsVersion {
    area: u32,
    radius: f64,
    layers: SmallVec<[LayerVersion; 1]>,
    /// Set once this version has been found to be current, and to have every static layer. It stays so until the
    /// index or the walk area counts a change, or the walker's target changes.
    confirmed_for: Option<(u64, Option<EntityId>)>,
}

impl StaticWallsVersion {
    #[inline(always)]
    pub(super) fn is_current(&mut self, world: &mut World, walker: Walker) -> bool {
        let (changes, layer_count) = world.index.static_layers(&mut world.entities);
        let ignores_nothing = walker.id.is_none_or(|id| world.entities[id].extras.ignores.is_empty());
        let key = Some((changes + world.navigation.version(), walker.target))
            .filter(|_| ignores_nothing && walker.radius == self.radius);
        (key.is_some() && key == self.confirmed_for)
            || self.compare(world, walker, key.filter(|_| self.layers.len() == layer_count))
    }

    fn compare(&mut self, world: &mut World, walker: Walker, key: Option<(u64, Option<EntityId>)>) -> bool {
        let now = static_walls_version(world, walker);
        let is_current = (self.area, self.radius, &self.layers) == (now.area, now.radius, &now.layers);
        self.confirmed_for = key.filter(|_| is_current);
        is_current
    }

    /// Returns whether the world surely has no other walls. `is_current` must just have been called.
    #[inline]
    pub(super) fn has_all_walls(&self, world: &World) -> bool {
        self.confirmed_for.is_some() && world.index.all_walls().0 == self.layers.len()
    }
}

#[derive(Clone, Default)]
pub struct Navigation {
    pub(super) area: Option<Rc<WalkArea>>,
    areas_added: u32,
    pub graphs: Rc<RefCell<RouteGraphCache>>,
}

impl Navigation {
    pub fn area(&self) -> Option<&WalkArea> {
        self.area.as_deref()
    }

    /// Returns a number that changes whenever the walk area changes.
    pub(super) fn version(&self) -> u64 {
        self.areas_added.into()
    }

    /// Adds a polygon to the walk area. Returns false if the area would then be empty.
    pub fn add_area(&mut self, outline: &[DVec2], holes: &[Vec<DVec2>]) -> bool {
        let area = WalkArea::new(self.area(), outline, holes);
        if area.is_empty() {
            return false;
        }
        self.areas_added += 1;
        self.area = Some(Rc::new(area));
        true
    }
}

/// The walker that a route is for.
#[derive(Clone, Copy)]
pub struct Walker {
    pub id: Option<EntityId>,
    pub radius: f64,
    /// An entity that the walker walks up to, and so does not walk around.
    pub target: Option<EntityId>,
}

pub(super) const EVERYWHERE: Bounds = Bounds { min: DVec2::splat(-1e13), max: DVec2::splat(1e13) };

impl Walker {
    /// Returns whether a wall blocks the walker along a line. The walker may walk out of a wall that has
    /// moved over it.
    fn is_stopped_by(&self, wall: &Convex, line: &Edge) -> bool {
        // The short lines of a route around one corner may come slightly too near to another corner.
        let clearance = (self.radius * 0.99 - 1e-4).max(0.0);
        wall.comes_within(line, clearance) && !wall.comes_within(&Edge { to: line.from, ..*line }, clearance)
    }

    /// The pixels that a planned route keeps from walls.
    fn clearance(&self) -> f64 {
        (self.radius - 1.2e-5).max(1e-5)
    }
}

/// Returns the walls whose boxes come within a walker's radius of an area.
pub(super) fn walls_near(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    walker: Walker,
    area: &Bounds,
) -> SmallVec<[EntityId; 8]> {
    let mut walls = index.wall_entities(entities, &area.grown(walker.radius + 1e-3));
    walls.retain(|id| blocks_walker(entities, walker, *id));
    walls
}

fn blocks_walker(entities: &Entities, walker: Walker, wall: EntityId) -> bool {
    Some(wall) != walker.target && walls::blocks_mover(entities, &entities[wall], walker.id)
}

/// Returns whether an entity is part of the cached visibility graph. Every other wall counts as a solid.
pub(super) fn is_in_route_graph(entities: &Entities, time: &Time, id: EntityId) -> bool {
    entities[id].extras.tiles.is_some() && placement::is_at_rest(entities, time, id)
}

pub(super) fn static_walls_version(world: &mut World, walker: Walker) -> StaticWallsVersion {
    let layers = world.index.wall_layers(&mut world.entities).into_iter().filter(|id| {
        blocks_walker(&world.entities, walker, *id) && is_in_route_graph(&world.entities, &world.time, *id)
    });
    let layers = layers
        .map(|id| &world.entities[id])
        .map(|it| (it.id, it.extras.tiles_version, tiles_transform(&world.entities, it), it.solid));
    let area = world.navigation.areas_added;
    StaticWallsVersion { area, radius: walker.radius, layers: layers.collect(), confirmed_for: None }
}

pub fn tiles_transform(entities: &Entities, layer: &Entity) -> Transform {
    entities.transform(layer.id).compose(Transform { origin: layer.tiles_origin(), ..Transform::IDENTITY })
}

/// Adds the pieces of a wall that a walker cannot pass. For a tile layer, these are only the pieces near
/// `area`.
pub(super) fn add_pieces(entities: &Entities, wall: EntityId, area: &Bounds, pieces: &mut Vec<Convex>) {
    overlaps::each_shape(entities, &entities[wall], area, true, |shape, solid| {
        if solid == Solid::Yes {
            pieces.push(shape);
        }
    });
}

/// Returns the oldest wall that passes `filter` and would stop a walker on a route.
pub(super) fn first_blocker(
    world: &mut World,
    walker: Walker,
    route: &[DVec2],
    filter: impl Fn(&World, EntityId) -> bool,
) -> Option<EntityId> {
    walls_hit_along(world, walker, route, filter, |piece, line| walker.is_stopped_by(piece, line))
        .first()
        .copied()
}

/// Returns whether a route could go straight from one point to another, among the walls that pass `filter`.
pub(super) fn is_straight_route(
    world: &mut World,
    walker: Walker,
    line: Edge,
    filter: impl Fn(&World, EntityId) -> bool,
) -> bool {
    let hits = |piece: &Convex, line: &Edge| piece.comes_within(line, walker.clearance());
    let near = line.bounds().grown(walker.radius + 1e-3);
    world.navigation.area().is_none_or(|area| !area.edges_near(&near).any(|(edge, _)| hits(edge, &line)))
        && walls_hit_along(world, walker, &[line.from, line.to], filter, hits).is_empty()
}

/// Returns the walls that pass `filter`, and that have a piece which `hits` a segment of the route.
fn walls_hit_along(
    world: &mut World,
    walker: Walker,
    route: &[DVec2],
    filter: impl Fn(&World, EntityId) -> bool,
    hits: impl Fn(&Convex, &Edge) -> bool,
) -> SmallVec<[EntityId; 4]> {
    // In most scenes the only walls are a few tile layers, and the filter often rejects them all.
    let layers = world.index.wall_layers(&mut world.entities);
    if world.index.all_walls().0 == layers.len() && !layers.iter().any(|layer| filter(world, *layer)) {
        return SmallVec::new();
    }
    let near = walls_along(world, walker, route, &filter);
    let margin = walker.radius + 1e-3;
    let is_hit = |lines: &&[(EntityId, Edge)]| {
        let wall = &world.entities[lines[0].0];
        // A tile layer returns only the nearby pieces, so it is asked for each segment. Any other wall is
        // asked once.
        lines.chunks(if wall.extras.tiles.is_some() { 1 } else { lines.len() }).any(|lines| {
            overlaps::any_shape(
                &world.entities,
                wall,
                &lines[0].1.bounds().grown(margin),
                true,
                |piece, solid| {
                    let near = piece.bounds().grown(margin);
                    solid == Solid::Yes
                        && lines.iter().any(|(_, line)| near.intersects(&line.bounds()) && hits(&piece, line))
                },
            )
        })
    };
    near.chunk_by(|a, b| a.0 == b.0).filter(is_hit).map(|lines| lines[0].0).collect()
}

/// Returns each pair of a wall that passes `filter` and a segment of the route that is near it, oldest wall first.
fn walls_along(
    world: &mut World,
    walker: Walker,
    route: &[DVec2],
    filter: &impl Fn(&World, EntityId) -> bool,
) -> SmallVec<[(EntityId, Edge); 8]> {
    let mut found = SmallVec::<[(EntityId, Edge); 8]>::new();
    for (from, to) in route.iter().zip(route.iter().skip(1).chain(route.last())) {
        let parts = (from.distance(*to) / 256.0).ceil().clamp(1.0, 1024.0);
        for part in 0..parts as u32 {
            let [from, to] = [part, part + 1].map(|end| from.lerp(*to, f64::from(end) / parts));
            let area = Bounds::between(from, to).grown(walker.radius + 1e-3);
            for wall in world.index.wall_entities(&mut world.entities, &area) {
                if filter(world, wall) && blocks_walker(&world.entities, walker, wall) {
                    found.push((wall, Edge { from, to }));
                }
            }
        }
    }
    found.sort_by_key(|(wall, _)| *wall);
    found
}

/// Returns the shortest route between two points in world space, around `obstacles` and the solids that pass `filter`.
///
/// The first search ignores all solids. Each further search adds the solids that the last route hit, and the
/// solids within a growing margin around those.
pub(super) fn plan_route(
    world: &mut World,
    walker: Walker,
    from: DVec2,
    to: DVec2,
    obstacles: &[Convex],
    filter: impl Fn(&World, EntityId) -> bool,
) -> Route {
    let version = static_walls_version(world, walker);
    let mut known = BTreeSet::new();
    let mut solids: Vec<_> = obstacles.iter().map(|it| vec![it.clone()]).collect();
    let graphs = world.navigation.graphs.clone();
    let mut margin = 32.0 + 2.0 * walker.radius;
    loop {
        let layers = version.layers.iter().map(|layer| layer.0);
        let static_walls = route_graphs::static_walls(&world.entities, &world.navigation, layers);
        // A way around a jam is of no use unless it arrives.
        let route = {
            let mut graphs = graphs.borrow_mut();
            let pathfinder =
                Pathfinder::new(graphs.get(&static_walls), &static_walls, &solids, walker.radius);
            if obstacles.is_empty() { pathfinder.route(from, to) } else { pathfinder.route_or_stay(from, to) }
        };
        let is_new = |world: &World, id| {
            !is_in_route_graph(&world.entities, &world.time, id) && !known.contains(&id) && filter(world, id)
        };
        let hit_walls = walls_hit_along(world, walker, &route.points, is_new, |piece, line| {
            piece.comes_within(line, walker.clearance())
        });
        let mut added = BTreeSet::from_iter(hit_walls.iter().copied());
        if hit_walls.is_empty() {
            return route;
        }
        let mut covered: Option<Bounds> = None;
        for wall in hit_walls {
            let bounds = world.entities.hit_bounds(wall);
            if !covered.is_some_and(|it| it.grown(-margin / 2.0).contains(bounds.centre())) {
                let area = covered.insert(bounds.grown(margin));
                let around = walls_near(&mut world.entities, &mut world.index, walker, area);
                added.extend(around.into_iter().filter(|id| is_new(world, *id)));
            }
        }
        for id in &added {
            add_pieces(&world.entities, *id, &EVERYWHERE, solids.push_mut(Vec::new()));
        }
        known.append(&mut added);
        margin *= 4.0;
    }
}

/// Returns the shortest route around everything that is solid now. An entity at either end does not block the
/// route.
pub fn shortest_route(world: &mut World, from: Spot, to: Spot, radius: f64) -> Route {
    let walker = Walker { id: from.entity(), radius, target: to.entity() };
    plan_route(world, walker, world.entities.spot_pos(from), world.entities.spot_pos(to), &[], |_, _| true)
}
