//! The walk area, and routes among the world's walls.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::DVec2;
use smallvec::SmallVec;

use super::charts::Charts;
use super::entities::Entities;
use super::index::Index;
use super::{Entity, EntityId, Time, World, charts, overlaps, placement, walls};
use crate::content::Solid;
use crate::motion::Transform;
use crate::space::{Bounds, Convex, Edge, Pathfinder, Route, WalkArea};

/// A tile layer, with the version of its tiles, where it lies and whether it is solid.
type Layer = (EntityId, u32, Transform, Option<Solid>);

/// All that a route rests on, but for solids.
#[derive(Clone, PartialEq)]
pub struct Ground {
    area: u32,
    radius: f64,
    layers: SmallVec<[Layer; 1]>,
}

#[derive(Clone, Default)]
pub struct Navigation {
    pub(super) area: Option<Rc<WalkArea>>,
    areas_added: u32,
    pub charts: Rc<RefCell<Charts>>,
}

impl Navigation {
    pub fn area(&self) -> Option<&WalkArea> {
        self.area.as_deref()
    }

    /// Counts the changes to the area.
    pub(super) fn version(&self) -> u64 {
        self.areas_added.into()
    }

    /// Returns whether there is then anywhere to walk.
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

/// Who asks for a route.
#[derive(Clone, Copy)]
pub struct Walker {
    pub id: Option<EntityId>,
    pub radius: f64,
    /// An entity that it walks up to, and so not round.
    pub target: Option<EntityId>,
}

pub(super) const EVERYWHERE: Bounds = Bounds { min: DVec2::splat(-1e13), max: DVec2::splat(1e13) };

impl Walker {
    /// Whether a wall is in its way along a line. One that has come over it may be walked out of.
    pub(super) fn is_stopped_by(&self, wall: &Convex, line: &Edge) -> bool {
        // A route's short lines round one corner may come a little nearer to another.
        let clearance = (self.radius * 0.99 - 1e-4).max(0.0);
        wall.comes_within(line, clearance) && !wall.comes_within(&Edge { to: line.from, ..*line }, clearance)
    }
}

/// The walls whose boxes come within a walker's radius of an area.
pub fn walls_to(
    entities: &mut Entities,
    index: &mut Index,
    walker: Walker,
    area: &Bounds,
) -> SmallVec<[EntityId; 8]> {
    let mut walls = index.wall_entities(entities, &area.grown(walker.radius + 1e-3));
    walls.retain(|id| is_wall_to(entities, walker, *id));
    walls
}

fn is_wall_to(entities: &Entities, walker: Walker, wall: EntityId) -> bool {
    Some(wall) != walker.target && walls::blocks_mover(entities, &entities[wall], walker.id)
}

/// Whether it is on the charts, and so not among the solids.
pub fn is_charted(entities: &Entities, time: &Time, id: EntityId) -> bool {
    entities[id].extras.tiles.is_some() && placement::is_at_rest(entities, time, id)
}

pub fn ground_for(world: &mut World, walker: Walker) -> Ground {
    let layers = world.index.wall_layers(&mut world.entities).into_iter().filter(|id| {
        is_wall_to(&world.entities, walker, *id) && is_charted(&world.entities, &world.time, *id)
    });
    let layers = layers
        .map(|id| &world.entities[id])
        .map(|it| (it.id, it.extras.tiles_version, tiles_frame(&world.entities, it), it.solid));
    Ground { area: world.navigation.areas_added, radius: walker.radius, layers: layers.collect() }
}

pub fn tiles_frame(entities: &Entities, layer: &Entity) -> Transform {
    entities.frame(layer.id).compose(Transform { origin: layer.tiles_origin(), ..Transform::IDENTITY })
}

/// The pieces of a wall that a walker cannot pass. Of a tile layer, only those near `area`.
pub fn pieces_of(entities: &Entities, wall: EntityId, area: &Bounds) -> Vec<Convex> {
    let mut pieces = Vec::new();
    overlaps::each_shape(entities, &entities[wall], area, true, |shape, solid| {
        pieces.extend((solid == Solid::Yes).then_some(shape))
    });
    pieces
}

/// The walls that `counts` picks near a way, each with the stretches of the way that are near it.
fn walls_along(
    world: &mut World,
    walker: Walker,
    way: &[DVec2],
    counts: &impl Fn(&World, EntityId) -> bool,
) -> BTreeMap<EntityId, Vec<Edge>> {
    let mut found = BTreeMap::<EntityId, Vec<Edge>>::new();
    for (from, to) in way.iter().zip(way.iter().skip(1).chain(way.last())) {
        let parts = (from.distance(*to) / 256.0).ceil().clamp(1.0, 1024.0);
        for part in 0..parts as u32 {
            let [from, to] = [part, part + 1].map(|end| from.lerp(*to, f64::from(end) / parts));
            for wall in walls_to(&mut world.entities, &mut world.index, walker, &Bounds::between(from, to))
                .into_iter()
                .filter(|it| counts(world, *it))
            {
                found.entry(wall).or_default().push(Edge { from, to });
            }
        }
    }
    found
}

/// The walls that `counts` picks, and that have a piece which `meets` a stretch of a way.
fn walls_met_along(
    world: &mut World,
    walker: Walker,
    way: &[DVec2],
    counts: impl Fn(&World, EntityId) -> bool,
    meets: impl Fn(&Convex, &Edge) -> bool,
) -> Vec<EntityId> {
    // Most scenes have a few tile layers for walls, and none of those may count.
    let layers = world.index.wall_layers(&mut world.entities);
    if world.index.all_walls().0 == layers.len() && !layers.iter().any(|layer| counts(world, *layer)) {
        return Vec::new();
    }
    let is_met = |world: &World, wall: EntityId, lines: &[Edge]| {
        // A tile layer gives only the pieces that are near, and any other wall gives them all.
        lines.chunks(if world.entities[wall].extras.tiles.is_some() { 1 } else { lines.len() }).any(|lines| {
            let pieces = pieces_of(&world.entities, wall, &lines[0].bounds().grown(walker.radius + 1e-3));
            pieces.iter().any(|piece| {
                let near = piece.bounds().grown(walker.radius + 1e-3);
                lines.iter().any(|line| near.intersects(&line.bounds()) && meets(piece, line))
            })
        })
    };
    let near = walls_along(world, walker, way, &counts);
    near.into_iter().filter(|(wall, lines)| is_met(world, *wall, lines)).map(|(wall, _)| wall).collect()
}

/// The oldest of the walls that `counts` picks that would stop a walker on a way.
pub fn first_blocker(
    world: &mut World,
    walker: Walker,
    way: &[DVec2],
    counts: impl Fn(&World, EntityId) -> bool,
) -> Option<EntityId> {
    walls_met_along(world, walker, way, counts, |piece, line| walker.is_stopped_by(piece, line))
        .first()
        .copied()
}

/// The shortest way between two points of the world, round the solids that `counts` picks.
///
/// It is looked for with no solids at first, and then with more and more of those round the ones that it has met.
pub fn plan_route(
    world: &mut World,
    walker: Walker,
    from: DVec2,
    to: DVec2,
    counts: impl Fn(&World, EntityId) -> bool,
) -> Route {
    let (ground, mut known, mut solids) = (ground_for(world, walker), BTreeSet::new(), Vec::new());
    let (charts, mut margin) = (world.navigation.charts.clone(), 32.0 + 2.0 * walker.radius);
    loop {
        let sources = charts::chart_sources(
            &world.entities,
            &world.navigation,
            ground.layers.iter().map(|layer| layer.0),
        );
        let route = Pathfinder::new(charts.borrow_mut().get(&sources), &sources, &solids, walker.radius)
            .route(from, to);
        let is_new = |world: &World, id| {
            !is_charted(&world.entities, &world.time, id) && !known.contains(&id) && counts(world, id)
        };
        let clearance = (walker.radius - 1.2e-5).max(1e-5);
        let met = walls_met_along(world, walker, &route.points, is_new, |piece, line| {
            piece.comes_within(line, clearance)
        });
        let mut added = BTreeSet::from_iter(met.iter().copied());
        if met.is_empty() {
            return route;
        }
        let mut covered: Option<Bounds> = None;
        for wall in met {
            let place = world.entities.hit_bounds(wall);
            if !covered.is_some_and(|it| it.grown(-margin / 2.0).contains(place.centre())) {
                let around = walls_to(
                    &mut world.entities,
                    &mut world.index,
                    walker,
                    covered.insert(place.grown(margin)),
                );
                added.extend(around.into_iter().filter(|id| is_new(world, *id)));
            }
        }
        solids.extend(added.iter().map(|id| pieces_of(&world.entities, *id, &EVERYWHERE)));
        known.append(&mut added);
        margin *= 4.0;
    }
}

/// The shortest way round all that is solid now. An end that is an entity is not in its own way.
pub fn shortest_route(world: &mut World, from: super::Spot, to: super::Spot, radius: f64) -> Route {
    let walker = Walker { id: from.entity(), radius, target: to.entity() };
    plan_route(world, walker, world.entities.spot(from), world.entities.spot(to), |_, _| true)
}
