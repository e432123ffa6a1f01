//! The spatial index: which entities' boxes meet an area.
//!
//! Each is filed under a wider box, which holds a few ticks of walking and the whole swing of a small motion, so that
//! most ticks file nothing. Answers are then narrowed to the exact boxes, and so never depend on how one was filed.
//! In a game that asks so often that narrowing costs more than filing, the exact boxes are filed.

use std::cell::Cell;
use std::collections::BTreeSet;

use glam::DVec2;
use smallvec::SmallVec;

use super::EntityId;
use super::entities::Entities;
use super::navigation::Navigation;
use crate::motion::Transform;
use crate::pages::Pages;
use crate::space::{Bounds, Grid};

/// Pixels that an entity may go from where it was filed.
const LEEWAY: f64 = 11.0;
/// Motions that swing an entity across more pixels than this would make it turn up in too many answers.
const WIDEST_SWAY: f64 = 256.0;
/// Working out a sway takes a frame for each motion above an entity, so it is not done under more than this many.
const MOST_SWAYS: usize = 4;

/// Narrowing so many candidates costs about as much as filing one entity.
const NARROWINGS_A_FILING: usize = 2;
/// Wider boxes come back once it has been asked less than half as often for so many ticks in a row.
const QUIET_TICKS: u32 = 120;

#[derive(Clone, Default)]
pub struct Index {
    /// Each is built when it is first asked for, so a game that never asks pays nothing.
    walls: Option<Grid<EntityId>>,
    everything: Option<Grid<EntityId>>,
    /// The tile layers among the walls.
    layers: Vec<EntityId>,
    /// Those of them that no motion moves, and a count of the changes to those.
    still_layers: Vec<EntityId>,
    still_version: u64,
    /// By entity slot.
    covers: Pages<Cover>,
    /// Those that are filed again whenever the clock has moved, and the time at which they last were.
    restless: BTreeSet<EntityId>,
    time: f64,
    /// The questions and the candidates narrowed in this tick.
    asked: Cell<usize>,
    narrowed: Cell<usize>,
    busy: Option<Busy>,
}

/// Exact boxes are being filed.
#[derive(Clone)]
struct Busy {
    /// The questions in the tick that led to this.
    asked: usize,
    quiet_ticks: u32,
}

impl Index {
    /// Says what it is now that it has changed.
    fn set_layer(&mut self, id: EntityId, is_layer: bool, is_still: bool) {
        self.still_version += u64::from(is_still || self.still_layers.binary_search(&id).is_ok());
        for (list, belongs) in [(&mut self.layers, is_layer), (&mut self.still_layers, is_still)] {
            match (list.binary_search(&id), belongs) {
                (Err(place), true) => list.insert(place, id),
                (Ok(place), false) => _ = list.remove(place),
                _ => {}
            }
        }
    }

    fn take_out(&mut self, id: EntityId) {
        self.set_layer(id, false, false);
        [&mut self.walls, &mut self.everything].into_iter().flatten().for_each(|grid| grid.remove(id));
    }

    /// Puts an entity's box in the grids that it belongs in.
    fn put(&mut self, id: EntityId, origin: DVec2, sway: Bounds) {
        let cover = &mut self.covers[id.slot()];
        cover.home = origin;
        // The extra pixel is for rounding.
        let margin = if self.busy.is_some() { 0.0 } else { LEEWAY + 1.0 };
        let reach = cover.bounds.swept(sway).shifted(origin).grown(margin);
        for (grid, belongs) in [&mut self.walls, &mut self.everything].into_iter().zip(cover.belongs) {
            grid.iter_mut().filter(|_| belongs).for_each(|grid| grid.insert(id, reach));
        }
    }
}

#[derive(Clone, Default)]
struct Cover {
    /// The box round all that it draws or blocks, from its place in the world.
    bounds: Bounds,
    /// That place when it was filed.
    home: DVec2,
    /// Whether it is among the walls, and among everything.
    belongs: [bool; 2],
}

impl Index {
    /// Says that any of an entity's fields may have changed, even whether it is a wall.
    pub fn invalidate(&mut self, entities: &mut Entities, id: EntityId) {
        entities.place_mut(id).rigid = false;
        if entities.stale.last() != Some(&id) {
            entities.stale.push(id);
        }
        self.limit_stale(entities);
    }

    /// The index is brought up to date when it is asked. This keeps spawns and edits from piling up until then.
    fn limit_stale(&mut self, entities: &mut Entities) {
        if entities.stale.len() > 2 * entities.count() + 1024 || !self.is_built() {
            self.refresh(entities);
        }
    }

    /// Chooses between wider and exact boxes, by how the last tick went.
    pub fn choose_padding(&mut self, entities: &mut Entities) {
        let (asked, narrowed) = (self.asked.take(), self.narrowed.take());
        let changes = match &mut self.busy {
            None => narrowed > NARROWINGS_A_FILING * entities.count(),
            Some(busy) => {
                busy.quiet_ticks = if 2 * asked < busy.asked { busy.quiet_ticks + 1 } else { 0 };
                busy.quiet_ticks > QUIET_TICKS
            }
        };
        if changes {
            self.busy = self.busy.is_none().then_some(Busy { asked, quiet_ticks: 0 });
            self.insert_all(entities);
        }
        self.limit_stale(entities);
    }

    pub fn is_built(&self) -> bool {
        self.walls.is_some() || self.everything.is_some()
    }

    #[inline]
    fn refresh(&mut self, entities: &mut Entities) {
        if !entities.stale.is_empty() || self.time != entities.clock.time() {
            self.insert_stale(entities);
        }
    }

    fn insert_stale(&mut self, entities: &mut Entities) {
        if !self.is_built() {
            return entities.stale.clear();
        }
        if std::mem::replace(&mut self.time, entities.clock.time()) != self.time {
            let mut restless = std::mem::take(&mut self.restless);
            restless.retain(|id| self.insert_now(entities, *id));
            self.restless = restless;
        }
        while let Some(id) = entities.stale.pop() {
            if !entities.is_alive(id) {
                continue;
            }
            let place = entities.place_mut(id);
            if place.rigid {
                place.indexed = true;
                let gone = (place.pos - self.covers[id.slot()].home).abs().max_element();
                if gone > LEEWAY || self.busy.is_some() {
                    self.put(id, place.pos, Bounds::default());
                }
            } else {
                self.insert(entities, id);
                let children = SmallVec::<[EntityId; 4]>::from_iter(entities[id].children());
                entities.stale.extend(children);
            }
        }
    }

    fn insert(&mut self, entities: &mut Entities, id: EntityId) {
        _ = if self.insert_now(entities, id) { self.restless.insert(id) } else { self.restless.remove(&id) };
    }

    /// Files it as it is at this time of the clock. Returns whether that may not hold at another.
    fn insert_now(&mut self, entities: &mut Entities, id: EntityId) -> bool {
        let entity = &entities[id];
        let counts = id != EntityId::CAMERA && !entities.is_hud(id) && !entity.is_scenery();
        let belongs =
            [counts && entity.is_wall() && self.walls.is_some(), counts && self.everything.is_some()];
        let (is_filed, mut is_restless) = (belongs.contains(&true), false);
        if let Some(cover) = self.covers.get_mut(id.slot()).filter(|cover| cover.belongs != belongs) {
            cover.belongs = belongs;
            self.take_out(id);
        }
        let is_layer = belongs[0] && entity.extras.tiles.is_some();
        if is_layer {
            self.set_layer(id, true, entities.lineage(id).all(|it| it.motion.is_none()));
        }
        if is_filed {
            let tiles =
                entity.extras.tiles.as_ref().map(|tiles| tiles.extent().shifted(entity.tiles_origin()));
            let area =
                tiles.unwrap_or_else(|| entity.area().union(entity.hit_area())).union(Bounds::default());
            let (frame, sway) = (entities.frame(id), self.motion_extent(entities, id));
            let bounds = area.transformed(&Transform { origin: DVec2::ZERO, ..frame });
            is_restless = sway.is_none();
            self.covers.set(id.slot(), Cover { bounds, home: frame.origin, belongs });
            self.put(id, frame.origin, sway.unwrap_or_default());
        }
        let (is_parent, is_plain) = (entity.has_children(), entities.is_plain(id));
        let place = entities.place_mut(id);
        place.indexed = is_filed || is_parent;
        place.rigid = is_filed && !is_parent && !is_layer && is_plain && !place.deep;
        is_restless
    }

    /// How far from where it is the clock can take it. None if that is far, or if the clock also turns or scales it.
    fn motion_extent(&self, entities: &Entities, id: EntityId) -> Option<Bounds> {
        let (mut sway, mut is_deep, mut motions) = (Bounds::default(), false, 0);
        for entity in entities.lineage(id) {
            is_deep |= entities.place(entity.id).deep;
            let Some(motion) = entity.motion() else { continue };
            motions += 1;
            if is_deep || entity.rail().is_some() || motions > MOST_SWAYS || self.busy.is_some() {
                return None;
            }
            let (min, max) = motion.offset_bounds()?;
            let outer = entity.parent.map_or(Transform::IDENTITY, |parent| entities.inside(parent));
            let own = Bounds { min, max }.shifted(-motion.at(entities.clock.time()));
            sway = sway.swept(own.transformed(&Transform { origin: DVec2::ZERO, ..outer }));
        }
        (sway.size().max_element() <= WIDEST_SWAY).then_some(sway)
    }

    pub fn remove(&mut self, id: EntityId) {
        self.take_out(id);
        self.restless.remove(&id);
    }

    /// Builds one of the grids if it is not there yet, and brings the index up to date.
    #[inline]
    fn prepare(
        &mut self,
        entities: &mut Entities,
        which: impl Fn(&mut Index) -> &mut Option<Grid<EntityId>>,
    ) {
        if which(self).is_none() {
            *which(self) = Some(Grid::default());
            self.insert_all(entities);
        }
        self.refresh(entities);
    }

    #[cold]
    fn insert_all(&mut self, entities: &mut Entities) {
        let all: Vec<EntityId> = entities.living().map(|entity| entity.id).collect();
        all.into_iter().for_each(|id| self.insert(entities, id));
    }

    fn query(
        &self,
        entities: &Entities,
        grid: Option<&Grid<EntityId>>,
        area: &Bounds,
    ) -> SmallVec<[EntityId; 8]> {
        let meets = |id: EntityId| {
            self.busy.is_some() || {
                self.narrowed.update(|count| count + 1);
                self.covers[id.slot()].bounds.shifted(entities.world_pos(id)).intersects(area)
            }
        };
        self.asked.update(|count| count + 1);
        grid.map(|grid| grid.query_filtered(area, meets)).unwrap_or_default()
    }

    #[inline]
    pub fn has_no_walls(&mut self, entities: &mut Entities, navigation: &Navigation) -> bool {
        self.prepare(entities, |index| &mut index.walls);
        navigation.area().is_none() && self.walls.as_ref().is_none_or(Grid::is_empty)
    }

    /// The walls whose boxes meet `area`, in spawn order.
    #[inline]
    pub fn wall_entities(&mut self, entities: &mut Entities, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        self.prepare(entities, |index| &mut index.walls);
        self.query(entities, self.walls.as_ref(), area)
    }

    /// The tile layers that are walls, in spawn order.
    #[inline]
    pub fn wall_layers(&mut self, entities: &mut Entities) -> SmallVec<[EntityId; 4]> {
        self.prepare(entities, |index| &mut index.walls);
        SmallVec::from_slice(&self.layers)
    }

    /// How many entities are walls, and those, in no order that a game may see. The index must be up to date.
    pub fn all_walls(&self) -> (usize, impl Iterator<Item = EntityId>) {
        (self.walls.as_ref().map_or(0, Grid::len), self.walls.iter().flat_map(Grid::keys))
    }

    /// A number that stays the same for as long as the still tile layers do. None if any other wall meets `area`.
    #[inline(always)]
    pub fn still_version(&mut self, entities: &mut Entities, area: &Bounds) -> Option<u64> {
        self.prepare(entities, |index| &mut index.walls);
        let has_others = self.all_walls().0 > self.still_layers.len();
        (!has_others || self.has_only_still_layers_in(entities, area)).then_some(self.still_version)
    }

    /// The same, if there is no other wall anywhere.
    pub fn version_if_all_walls_are_still(&mut self, entities: &mut Entities) -> Option<u64> {
        // Where there were others a moment ago, the index is not worth bringing up to date.
        let has_others = self.all_walls().0 > self.still_layers.len();
        if has_others { None } else { self.still_version(entities, &super::navigation::EVERYWHERE) }
    }

    #[inline(never)]
    fn has_only_still_layers_in(&self, entities: &Entities, area: &Bounds) -> bool {
        self.query(entities, self.walls.as_ref(), &area.grown(1e-3))
            .into_iter()
            .all(|id| self.is_still_layer(id))
    }

    pub fn is_still_layer(&self, id: EntityId) -> bool {
        self.still_layers.binary_search(&id).is_ok()
    }

    /// The entities whose boxes meet `area`, in spawn order.
    pub fn entities_in(&mut self, entities: &mut Entities, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        self.prepare(entities, |index| &mut index.everything);
        self.query(entities, self.everything.as_ref(), area)
    }
}
