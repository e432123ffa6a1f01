//! Continuous collision for entities that moved so far in one tick that they may have tunnelled.

use std::collections::BTreeSet;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Entities, EntityId, Moves, SpatialIndex, Time, World, overlaps, placement};
use crate::space::{Bounds, Convex, Grid};

/// A wall that moved no more than this many pixels still overlaps any body that it hit.
const MAX_SLOW_WALL_STEP: f64 = 2.0;

/// Entities and their displacements in this tick. The grid has the whole area that each entity swept.
#[derive(Clone, Default)]
pub struct FastMovers {
    displacements: FxHashMap<EntityId, DVec2>,
    grid: Grid<EntityId>,
}

impl FastMovers {
    fn add(&mut self, id: EntityId, bounds: Bounds, moved: DVec2) {
        self.displacements.insert(id, moved);
        self.grid.insert(id, bounds.union(bounds.shifted(-moved)));
    }

    pub fn is_empty(&self) -> bool {
        self.displacements.is_empty()
    }
}

#[derive(Clone, Default)]
pub struct Sweeps {
    walls: FastMovers,
    /// Whether a body has pushed or lifted another body in this tick.
    pub has_displaced: bool,
    /// The version of the static layers, as long as no body stands on anything else and every body has been
    /// carried for that version.
    pub static_grounds_version: Option<u64>,
}

impl Sweeps {
    pub fn has_fast_walls(&self) -> bool {
        !self.walls.is_empty()
    }

    /// Returns the fast walls that swept across `area`, in spawn order, each with its displacement.
    #[inline]
    pub fn fast_walls_in(&self, area: &Bounds) -> SmallVec<[(EntityId, DVec2); 2]> {
        if self.walls.is_empty() {
            return SmallVec::new();
        }
        self.walls.grid.query(area).into_iter().map(|id| (id, self.walls.displacements[&id])).collect()
    }
}

/// Finds the walls that bodies must be pushed ahead of.
pub fn find_fast_walls(world: &mut World, bodies: &BTreeSet<EntityId>) {
    let mut fast = FastMovers::default();
    if world.time.moves_bodies && !world.index.has_no_walls(&mut world.entities, &world.navigation) {
        // If there are few walls, checking each wall first usually avoids a pass over all the movers.
        let (count, mut walls) = world.index.all_walls();
        if count > bodies.len()
            || walls.any(|id| fast_wall_displacement(&world.entities, &world.time, id).is_some())
        {
            let others = bodies.iter().chain(&world.entities.active.with_motion).copied();
            each_mover(&world.entities, stepped(&world.entities, &world.moves).chain(others), |id| {
                if let Some(moved) = fast_wall_displacement(&world.entities, &world.time, id) {
                    fast.add(id, world.entities.hit_bounds(id), moved);
                }
            });
        }
    }
    world.sweeps.walls = fast;
}

fn fast_wall_displacement(entities: &Entities, time: &Time, id: EntityId) -> Option<DVec2> {
    let moved = entities[id].is_wall().then(|| displacement(entities, time, id))?;
    (moved.abs().max_element() > MAX_SLOW_WALL_STEP && moved.is_finite()).then_some(moved)
}

/// Returns how far an entity has moved in this tick since it was last teleported.
fn displacement(entities: &Entities, time: &Time, id: EntityId) -> DVec2 {
    let body = entities[id].body.as_deref().map(|body| (body.step_tick == time.tick, body.step));
    let place = entities.place(id);
    let own = body.filter(|(is_new, _)| *is_new).map_or(DVec2::ZERO, |it| it.1);
    let step = if place.step_tick == entities.tick { place.step } else { DVec2::ZERO };
    let was_teleported = entities.was_teleported(id);
    if entities.is_plain(id) {
        if was_teleported { own } else { own + step }
    } else if entities.self_and_ancestors(id).any(|ancestor| entities.was_teleported(ancestor.id)) {
        DVec2::ZERO
    } else {
        placement::velocity_of(entities, time, id) * time.step_around(entities, id)
    }
}

/// Returns the entities that a move or a tween may have moved in this tick. An entity may come twice.
fn stepped(entities: &Entities, moves: &Moves) -> impl Iterator<Item = EntityId> {
    moves.dense_movers().chain(entities.stepped_entities.iter().copied())
}

/// Visits the living movers, and all their descendants.
fn each_mover(entities: &Entities, movers: impl Iterator<Item = EntityId>, mut visit: impl FnMut(EntityId)) {
    let mut descendants: Vec<EntityId> = Vec::new();
    movers.for_each(|id| {
        if entities.is_alive(id) {
            visit(id);
            if entities[id].has_children() {
                descendants.extend(entities[id].children());
            }
        }
    });
    let mut seen = BTreeSet::new();
    while let Some(id) = descendants.pop() {
        if seen.insert(id) {
            visit(id);
            descendants.extend(entities[id].children());
        }
    }
}

/// Finds the entities that moved further than their own size. Any two other entities that met in this tick
/// still overlap.
pub fn find_fast_movers(World { entities, time, moves, index, .. }: &World) -> FastMovers {
    let mut fast = FastMovers::default();
    let may_be_fast = |id: &EntityId| {
        index.hit_size(entities, *id).is_none_or(|size| entities.place(*id).step.abs().cmpgt(size).any())
    };
    let movers = stepped(entities, moves).filter(may_be_fast).chain(entities.active.bodies.iter().copied());
    each_mover(entities, movers, |id| {
        let entity = &entities[id];
        let moved = displacement(entities, time, id);
        if moved != DVec2::ZERO && moved.abs().cmpgt(entity.local_hitbox().size() * entity.scale.abs()).any()
        {
            let is_in_the_world =
                id != EntityId::CAMERA && !entities.is_hud(id) && entity.extras.tiles.is_none();
            if is_in_the_world && moved.is_finite() {
                fast.add(id, entities.hit_bounds(id), moved);
            }
        }
    });
    fast
}

/// Returns the entities that overlapped an entity at some time during this tick, because either one moved
/// fast. The result may have duplicates.
pub fn crossed_by(
    entities: &mut Entities,
    time: &Time,
    index: &mut SpatialIndex,
    id: EntityId,
    fast: &FastMovers,
) -> SmallVec<[EntityId; 8]> {
    if id == EntityId::CAMERA || entities.is_hud(id) {
        return SmallVec::new();
    }
    let bounds = entities.hit_bounds(id);
    let moved = displacement(entities, time, id);
    let covered = bounds.union(bounds.shifted(-moved));
    let is_fast = fast.displacements.contains_key(&id);
    let mut others = fast.grid.query(&covered);
    if is_fast {
        others.extend(index.entities_in(entities, &covered));
    }
    others.retain(|other| match fast.displacements.get(other) {
        _ if *other == id => false,
        Some(theirs) if !is_fast => has_crossed(entities, *other, *theirs - moved, id),
        _ => has_crossed(entities, id, moved - displacement(entities, time, *other), *other),
    });
    others
}

/// Returns whether `mover` entered `other` during this tick, without starting inside it. `moved` is the
/// mover's displacement relative to `other`.
fn has_crossed(entities: &Entities, mover: EntityId, moved: DVec2, other: EntityId) -> bool {
    let bounds = entities.hit_bounds(mover);
    let mut pieces = SmallVec::<[Convex; 2]>::new();
    overlaps::each_shape(entities, &entities[mover], &bounds, false, |piece, _| pieces.push(piece));
    let mut has_overlapped = false;
    let mut began_inside = false;
    let swept = bounds.union(bounds.shifted(-moved));
    overlaps::each_shape(entities, &entities[other], &swept, false, |theirs, _| {
        for piece in &pieces {
            let span = piece.swept_overlap(moved, &theirs);
            has_overlapped |= span.is_some();
            began_inside |= span.is_some_and(|(first, _)| first <= 0.0);
        }
    });
    has_overlapped && !began_inside
}
