//! What has moved so far in one tick that it may have passed right across something.

use std::collections::BTreeSet;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{EntityId, World};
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
        self.grid.put(id, now.with(now.shifted(-way)));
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
        self.walls.grid.meeting(area).into_iter().map(|id| (id, self.walls.ways[&id])).collect()
    }
}

impl World {
    /// Visits all that moves, tweens and velocities have moved in this tick, and all below them. Some come twice.
    fn each_mover(&self, others: impl Iterator<Item = EntityId>, mut visit: impl FnMut(EntityId)) {
        let mut below: Vec<EntityId> = Vec::new();
        for id in self.moves.dense_movers().chain(self.entities.steppers.iter().copied()).chain(others) {
            if self.entities.is_alive(id) {
                visit(id);
                if self.entities[id].has_children() {
                    below.extend(self.entities[id].children());
                }
            }
        }
        let mut seen = BTreeSet::new();
        while let Some(id) = below.pop() {
            if seen.insert(id) {
                visit(id);
                below.extend(self.entities[id].children());
            }
        }
    }

    /// How far it has come in this tick since it was last put anywhere.
    fn way_of(&self, id: EntityId) -> DVec2 {
        let body = self.entities[id].body.as_deref().map(|body| (body.stepped == self.tick, body.step));
        let (place, own) =
            (self.entities.place(id), body.filter(|(is_new, _)| *is_new).map_or(DVec2::ZERO, |it| it.1));
        let step = if place.stepped == self.entities.tick { place.step } else { DVec2::ZERO };
        let was_put = self.entities.was_put(id);
        if self.is_plain(id) {
            if was_put { own } else { own + step }
        } else if self.entities.lineage(id).any(|above| self.entities.was_put(above.id)) {
            DVec2::ZERO
        } else {
            self.velocity(id) * self.step_for(id)
        }
    }

    fn way_of_fast_wall(&self, id: EntityId) -> Option<DVec2> {
        let way = self.entities[id].is_wall().then(|| self.way_of(id))?;
        (way.abs().max_element() > SLOW_WALL && way.is_finite()).then_some(way)
    }

    /// Finds the walls that bodies must be pushed ahead of.
    pub(super) fn find_fast_walls(&mut self, bodies: &BTreeSet<EntityId>) {
        let mut fast = Fast::default();
        if !self.is_frozen() && !self.has_no_walls() {
            // Where walls are few, a look at each saves one at all that moves.
            let (count, mut walls) = self.all_walls();
            if count > bodies.len() || walls.any(|id| self.way_of_fast_wall(id).is_some()) {
                self.each_mover(bodies.iter().chain(&self.rosters.in_motion).copied(), |id| {
                    if let Some(way) = self.way_of_fast_wall(id) {
                        fast.add(id, self.hit_bounds(id), way);
                    }
                });
            }
        }
        self.sweeps.walls = fast;
    }

    /// Those that have come further than their own size. Any two others that have met still overlap.
    pub(super) fn find_fast_movers(&self) -> Fast {
        let mut fast = Fast::default();
        self.each_mover(self.rosters.bodies.iter().copied(), |id| {
            let (entity, way) = (&self.entities[id], self.way_of(id));
            if way != DVec2::ZERO && way.abs().cmpgt(entity.hit_area().size() * entity.scale.abs()).any() {
                let is_in_the_world =
                    id != self.camera.id && !self.entities.is_hud(id) && entity.extras.tiles.is_none();
                if is_in_the_world && way.is_finite() {
                    fast.add(id, self.hit_bounds(id), way);
                }
            }
        });
        fast
    }

    /// Those that an entity has overlapped on its way through this tick, or on theirs. Some may come twice.
    pub(super) fn crossed_by(&mut self, id: EntityId, fast: &Fast) -> SmallVec<[EntityId; 8]> {
        if id == self.camera.id || self.entities.is_hud(id) {
            return SmallVec::new();
        }
        let (now, way) = (self.hit_bounds(id), self.way_of(id));
        let (covered, is_fast) = (now.with(now.shifted(-way)), fast.ways.contains_key(&id));
        let mut others = fast.grid.meeting(&covered);
        if is_fast {
            others.extend(self.entities_in(&covered));
        }
        others.retain(|other| match fast.ways.get(other) {
            _ if *other == id => false,
            Some(theirs) if !is_fast => self.has_crossed(*other, *theirs - way, id),
            _ => self.has_crossed(id, way - self.way_of(*other), *other),
        });
        others
    }

    /// Whether `mover`, which has come so far as `other` sees it, has been inside that without starting there.
    fn has_crossed(&self, mover: EntityId, way: DVec2, other: EntityId) -> bool {
        let (now, mut pieces) = (self.hit_bounds(mover), SmallVec::<[Convex; 2]>::new());
        self.shapes(&self.entities[mover], &now, false, |piece, _| pieces.push(piece));
        let (mut has_met, mut began_inside) = (false, false);
        self.shapes(&self.entities[other], &now.with(now.shifted(-way)), false, |theirs, _| {
            for piece in &pieces {
                let span = piece.overlap_on_the_way(way, &theirs);
                has_met |= span.is_some();
                began_inside |= span.is_some_and(|(first, _)| first <= 0.0);
            }
        });
        has_met && !began_inside
    }
}
