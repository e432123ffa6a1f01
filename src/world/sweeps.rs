//! What has moved so far in one tick that it may have passed right across something.

use std::collections::BTreeSet;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::entities::Entities;
use super::index::Index;
use super::moves::Moves;
use super::{EntityId, Time, World, overlaps, placement};
use crate::space::{Bounds, Convex, Grid};

/// A wall that has come no more pixels than this is still inside any body that it has met.
const SLOW_WALL: f64 = 2.0;

/// Entities with how far each has come, filed under all that they have covered on the way.
#[derive(Clone, Default)]
pub struct Fast {
    ways: FxHashMap<EntityId, DVec2>,
    grid: Grid<EntityId>,
}

impl Fast {
    fn add(&mut self, id: EntityId, now: Bounds, way: DVec2) {
        self.ways.insert(id, way);
        self.grid.insert(id, now.union(now.shifted(-way)));
    }

    pub fn is_empty(&self) -> bool {
        self.ways.is_empty()
    }
}

#[derive(Clone, Default)]
pub struct Sweeps {
    walls: Fast,
    /// Whether a body has pushed or lifted another in this tick.
    pub has_displaced: bool,
    /// The version of the still layers, while no body stands on anything else and all have kept up with those.
    pub still_grounds: Option<u64>,
}

impl Sweeps {
    pub fn has_fast_walls(&self) -> bool {
        !self.walls.is_empty()
    }

    /// In spawn order, each with how far it has come.
    #[inline]
    pub fn walls_across(&self, area: &Bounds) -> SmallVec<[(EntityId, DVec2); 2]> {
        if self.walls.is_empty() {
            return SmallVec::new();
        }
        self.walls.grid.query(area).into_iter().map(|id| (id, self.walls.ways[&id])).collect()
    }
}

/// Visits all that moves, tweens and velocities have moved in this tick, and all below them. Some come twice.
fn each_mover(
    entities: &Entities,
    moves: &Moves,
    others: impl Iterator<Item = EntityId>,
    mut visit: impl FnMut(EntityId),
) {
    let mut below: Vec<EntityId> = Vec::new();
    for id in moves.dense_movers().chain(entities.steppers.iter().copied()).chain(others) {
        if entities.is_alive(id) {
            visit(id);
            if entities[id].has_children() {
                below.extend(entities[id].children());
            }
        }
    }
    let mut seen = BTreeSet::new();
    while let Some(id) = below.pop() {
        if seen.insert(id) {
            visit(id);
            below.extend(entities[id].children());
        }
    }
}

/// How far it has come in this tick since it was last put anywhere.
fn displacement(entities: &Entities, time: &Time, id: EntityId) -> DVec2 {
    let body = entities[id].body.as_deref().map(|body| (body.stepped == time.tick, body.step));
    let (place, own) =
        (entities.place(id), body.filter(|(is_new, _)| *is_new).map_or(DVec2::ZERO, |it| it.1));
    let step = if place.stepped == entities.tick { place.step } else { DVec2::ZERO };
    let was_put = entities.was_put(id);
    if entities.is_plain(id) {
        if was_put { own } else { own + step }
    } else if entities.lineage(id).any(|above| entities.was_put(above.id)) {
        DVec2::ZERO
    } else {
        placement::velocity_of(entities, time, id) * time.step_for(entities, id)
    }
}

fn fast_wall_displacement(entities: &Entities, time: &Time, id: EntityId) -> Option<DVec2> {
    let way = entities[id].is_wall().then(|| displacement(entities, time, id))?;
    (way.abs().max_element() > SLOW_WALL && way.is_finite()).then_some(way)
}

/// Finds the walls that bodies must be pushed ahead of.
pub fn find_fast_walls(world: &mut World, bodies: &BTreeSet<EntityId>) {
    let mut fast = Fast::default();
    if !world.time.is_frozen() && !world.index.has_no_walls(&mut world.entities, &world.navigation) {
        // Where walls are few, a look at each saves one at all that moves.
        let (count, mut walls) = world.index.all_walls();
        if count > bodies.len()
            || walls.any(|id| fast_wall_displacement(&world.entities, &world.time, id).is_some())
        {
            each_mover(
                &world.entities,
                &world.moves,
                bodies.iter().chain(&world.entities.rosters.in_motion).copied(),
                |id| {
                    if let Some(way) = fast_wall_displacement(&world.entities, &world.time, id) {
                        fast.add(id, world.entities.hit_bounds(id), way);
                    }
                },
            );
        }
    }
    world.sweeps.walls = fast;
}

/// Those that have come further than their own size. Any two others that have met still overlap.
pub fn find_fast_movers(entities: &Entities, time: &Time, moves: &Moves) -> Fast {
    let mut fast = Fast::default();
    each_mover(entities, moves, entities.rosters.bodies.iter().copied(), |id| {
        let (entity, way) = (&entities[id], displacement(entities, time, id));
        if way != DVec2::ZERO && way.abs().cmpgt(entity.hit_area().size() * entity.scale.abs()).any() {
            let is_in_the_world =
                id != EntityId::CAMERA && !entities.is_hud(id) && entity.extras.tiles.is_none();
            if is_in_the_world && way.is_finite() {
                fast.add(id, entities.hit_bounds(id), way);
            }
        }
    });
    fast
}

/// Those that an entity has overlapped on its way through this tick, or on theirs. Some may come twice.
pub fn crossed_by(
    entities: &mut Entities,
    time: &Time,
    index: &mut Index,
    id: EntityId,
    fast: &Fast,
) -> SmallVec<[EntityId; 8]> {
    if id == EntityId::CAMERA || entities.is_hud(id) {
        return SmallVec::new();
    }
    let (now, way) = (entities.hit_bounds(id), displacement(entities, time, id));
    let (covered, is_fast) = (now.union(now.shifted(-way)), fast.ways.contains_key(&id));
    let mut others = fast.grid.query(&covered);
    if is_fast {
        others.extend(index.entities_in(entities, &covered));
    }
    others.retain(|other| match fast.ways.get(other) {
        _ if *other == id => false,
        Some(theirs) if !is_fast => has_crossed(entities, *other, *theirs - way, id),
        _ => has_crossed(entities, id, way - displacement(entities, time, *other), *other),
    });
    others
}

/// Whether `mover`, which has come so far as `other` sees it, has been inside that without starting there.
fn has_crossed(entities: &Entities, mover: EntityId, way: DVec2, other: EntityId) -> bool {
    let (now, mut pieces) = (entities.hit_bounds(mover), SmallVec::<[Convex; 2]>::new());
    overlaps::each_shape(entities, &entities[mover], &now, false, |piece, _| pieces.push(piece));
    let (mut has_met, mut began_inside) = (false, false);
    overlaps::each_shape(entities, &entities[other], &now.union(now.shifted(-way)), false, |theirs, _| {
        for piece in &pieces {
            let span = piece.swept_overlap(way, &theirs);
            has_met |= span.is_some();
            began_inside |= span.is_some_and(|(first, _)| first <= 0.0);
        }
    });
    has_met && !began_inside
}
