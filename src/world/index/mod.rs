//! The spatial index, which finds the entities whose boxes intersect an area.
//!
//! The index stores padded boxes, which cover a few ticks of walking and the whole extent of a small motion.
//! So most ticks need no update. A query then checks the exact boxes, so its result never depends on the
//! padding. If a game queries so often that those checks cost more than the updates would, the index stores
//! exact boxes.

mod changes;

use std::cell::Cell;
use std::collections::BTreeSet;

use glam::DVec2;
use smallvec::SmallVec;

use super::navigation::EVERYWHERE;
use super::{Entities, EntityId, Navigation};
use crate::motion::Transform;
use crate::pages::Pages;
use crate::space::{Bounds, Grid};

/// How many pixels an entity may move before it must be inserted again.
const PADDING: f64 = 11.0;
/// A box that covered a motion wider than this many pixels would show up in too many queries.
const MAX_MOTION_EXTENT: f64 = 256.0;
/// Computing a motion's extent takes one transform for each motion on the entity and its ancestors. With more
/// motions than this, the extent is not computed.
const MAX_NESTED_MOTIONS: usize = 4;

/// Checking this many exact boxes costs about as much as inserting one entity.
const CHECKS_PER_INSERT: usize = 2;
/// The index returns to padded boxes once it has had less than half as many queries for this many ticks in a
/// row.
const QUIET_TICKS_BEFORE_PADDING: u32 = 120;

#[derive(Clone, Default)]
pub struct SpatialIndex {
    /// Each grid is built on its first query, so a game that makes no queries pays nothing.
    walls: Option<Grid<EntityId>>,
    everything: Option<Grid<EntityId>>,
    /// The tile layers among the walls.
    layers: Vec<EntityId>,
    /// The tile layers among the walls that no motion moves.
    static_layers: Vec<EntityId>,
    /// Counts the changes to the static layers.
    static_version: u64,
    /// Counts the changes to all walls.
    walls_version: u64,
    /// Whether a motion has ever moved a wall.
    has_moving_walls: bool,
    pub changes: changes::Changes,
    /// Indexed by entity slot.
    entries: Pages<Entry>,
    /// The entities that are inserted again whenever the clock has changed.
    clock_dependent: BTreeSet<EntityId>,
    /// The clock's time when those entities were last inserted.
    time: f64,
    /// The number of queries in this tick.
    query_count: Cell<usize>,
    /// The number of exact boxes that were checked in this tick.
    check_count: Cell<usize>,
    exact_mode: Option<ExactMode>,
}

/// The state of the index while it stores exact boxes.
#[derive(Clone)]
struct ExactMode {
    /// The number of queries in the tick that caused the switch to exact boxes.
    initial_query_count: usize,
    quiet_ticks: u32,
}

#[derive(Clone, Default)]
struct Entry {
    /// A box around everything that the entity draws or blocks, relative to its world position.
    bounds: Bounds,
    /// The entity's world position when it was inserted.
    inserted_at: DVec2,
    /// The size of the entity's hitbox.
    hit_size: DVec2,
    /// The round of `Changes` in which the entity last changed.
    changed_in: u64,
    /// Whether the entity is in `walls`, and whether it is in `everything`.
    in_grids: [bool; 2],
}

impl SpatialIndex {
    /// Tells the index that any of an entity's fields may have changed, including whether it is a wall.
    pub fn invalidate(&mut self, entities: &mut Entities, id: EntityId) {
        entities.place_mut(id).has_valid_bounds = false;
        if entities.stale.last() != Some(&id) {
            entities.stale.push(id);
        }
        self.limit_stale(entities);
    }

    /// The index is updated only when it is queried. This keeps the stale list from growing without bound
    /// until then.
    fn limit_stale(&mut self, entities: &mut Entities) {
        if entities.stale.len() > 2 * entities.count() + 1024 || !self.is_built() {
            self.refresh(entities);
        }
    }

    /// Chooses between padded and exact boxes, based on the queries of the last tick.
    pub fn choose_padding(&mut self, entities: &mut Entities) {
        let query_count = self.query_count.take();
        let check_count = self.check_count.take();
        let should_switch = match &mut self.exact_mode {
            None => check_count > CHECKS_PER_INSERT * entities.count(),
            Some(exact_mode) => {
                exact_mode.quiet_ticks = if 2 * query_count < exact_mode.initial_query_count {
                    exact_mode.quiet_ticks + 1
                } else {
                    0
                };
                exact_mode.quiet_ticks > QUIET_TICKS_BEFORE_PADDING
            }
        };
        if should_switch {
            let exact_mode = ExactMode { initial_query_count: query_count, quiet_ticks: 0 };
            self.exact_mode = self.exact_mode.is_none().then_some(exact_mode);
            self.insert_all(entities);
        }
        self.limit_stale(entities);
    }

    pub fn is_built(&self) -> bool {
        self.walls.is_some() || self.everything.is_some()
    }

    #[inline(always)]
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
            self.walls_version += u64::from(self.has_moving_walls);
            let mut clock_dependent = std::mem::take(&mut self.clock_dependent);
            clock_dependent.retain(|id| self.insert_now(entities, *id));
            self.clock_dependent = clock_dependent;
        }
        while let Some(id) = entities.stale.pop() {
            if !entities.is_alive(id) {
                continue;
            }
            let place = entities.place_mut(id);
            if place.has_valid_bounds {
                place.indexed = true;
                let entry = &mut self.entries[id.slot()];
                entry.changed_in = self.changes.round;
                self.walls_version += u64::from(entry.in_grids[0]);
                let distance = (place.pos - entry.inserted_at).abs().max_element();
                if distance > PADDING || self.exact_mode.is_some() {
                    self.insert_in_grids(id, place.pos, Bounds::default());
                }
            } else {
                self.insert(entities, id);
                let children = SmallVec::<[EntityId; 4]>::from_iter(entities[id].children());
                entities.stale.extend(children);
            }
        }
    }

    fn insert(&mut self, entities: &mut Entities, id: EntityId) {
        _ = if self.insert_now(entities, id) {
            self.clock_dependent.insert(id)
        } else {
            self.clock_dependent.remove(&id)
        };
    }

    /// Inserts an entity as it is at the clock's current time. Returns whether its box may be wrong at
    /// another time.
    fn insert_now(&mut self, entities: &mut Entities, id: EntityId) -> bool {
        let entity = &entities[id];
        let is_indexable = id != EntityId::CAMERA && !entities.is_hud(id) && !entity.is_parallax_part();
        let in_grids = [
            is_indexable && entity.is_wall() && self.walls.is_some(),
            is_indexable && self.everything.is_some(),
        ];
        let is_inserted = in_grids.contains(&true);
        let mut is_clock_dependent = false;
        if let Some(entry) = self.entries.get_mut(id.slot()).filter(|entry| entry.in_grids != in_grids) {
            entry.in_grids = in_grids;
            entry.changed_in = self.changes.round;
            self.remove_from_grids(id);
        }
        if in_grids[0] {
            self.walls_version += 1;
            self.has_moving_walls |=
                !entities.is_plain(id) && entities.self_and_ancestors(id).any(|it| it.motion.is_some());
        }
        let is_layer = in_grids[0] && entity.extras.tiles.is_some();
        if is_layer {
            self.set_layer(id, true, entities.self_and_ancestors(id).all(|it| it.motion.is_none()));
        }
        if is_inserted {
            let tiles =
                entity.extras.tiles.as_ref().map(|tiles| tiles.extent().shifted(entity.tiles_origin()));
            let area = tiles
                .unwrap_or_else(|| entity.local_bounds().union(entity.local_hitbox()))
                .union(Bounds::default());
            let transform = entities.transform(id);
            let extent = self.motion_extent(entities, id);
            let bounds = area.transformed(&Transform { origin: DVec2::ZERO, ..transform });
            is_clock_dependent = extent.is_none();
            let hit_size = entity.local_hitbox().size() * entity.scale.abs();
            let (inserted_at, changed_in) = (transform.origin, self.changes.round);
            self.entries.set(id.slot(), Entry { bounds, inserted_at, hit_size, changed_in, in_grids });
            self.insert_in_grids(id, transform.origin, extent.unwrap_or_default());
        }
        let is_parent = entity.has_children();
        let is_plain = entities.is_plain(id);
        let place = entities.place_mut(id);
        place.indexed = is_inserted || is_parent;
        place.has_valid_bounds = is_inserted && !is_parent && !is_layer && is_plain && !place.uses_depth;
        is_clock_dependent
    }

    /// Records whether an entity that has changed is a layer, and whether that layer is static.
    fn set_layer(&mut self, id: EntityId, is_layer: bool, is_static: bool) {
        self.static_version += u64::from(is_static || self.static_layers.binary_search(&id).is_ok());
        for (list, belongs) in [(&mut self.layers, is_layer), (&mut self.static_layers, is_static)] {
            match (list.binary_search(&id), belongs) {
                (Err(index), true) => list.insert(index, id),
                (Ok(index), false) => _ = list.remove(index),
                _ => {}
            }
        }
    }

    fn remove_from_grids(&mut self, id: EntityId) {
        self.set_layer(id, false, false);
        self.walls_version += u64::from(self.walls.as_ref().is_some_and(|walls| walls.contains(id)));
        [&mut self.walls, &mut self.everything].into_iter().flatten().for_each(|grid| grid.remove(id));
    }

    /// Inserts an entity's box in the grids that the entity belongs in.
    fn insert_in_grids(&mut self, id: EntityId, origin: DVec2, extent: Bounds) {
        let entry = &mut self.entries[id.slot()];
        entry.inserted_at = origin;
        // The extra pixel is for rounding.
        let margin = if self.exact_mode.is_some() { 0.0 } else { PADDING + 1.0 };
        let padded = entry.bounds.swept(extent).shifted(origin).grown(margin);
        self.changes.note_insertion(padded);
        for (grid, belongs) in [&mut self.walls, &mut self.everything].into_iter().zip(entry.in_grids) {
            grid.iter_mut().filter(|_| belongs).for_each(|grid| grid.insert(id, padded));
        }
    }

    /// Returns the offsets by which motions can move an entity from its current position. Returns `None` if
    /// they are too large, or if the clock also rotates or scales the entity.
    fn motion_extent(&self, entities: &Entities, id: EntityId) -> Option<Bounds> {
        let mut extent = Bounds::default();
        let mut uses_depth = false;
        let mut motions = 0;
        for entity in entities.self_and_ancestors(id) {
            uses_depth |= entities.place(entity.id).uses_depth;
            let Some(motion) = entity.motion() else { continue };
            motions += 1;
            if uses_depth
                || entity.rail().is_some()
                || motions > MAX_NESTED_MOTIONS
                || self.exact_mode.is_some()
            {
                return None;
            }
            let (min, max) = motion.offset_bounds()?;
            let outer = entity.parent.map_or(Transform::IDENTITY, |parent| entities.child_space(parent));
            let own = Bounds { min, max }.shifted(-motion.at(entities.clock.time()));
            extent = extent.swept(own.transformed(&Transform { origin: DVec2::ZERO, ..outer }));
        }
        (extent.size().max_element() <= MAX_MOTION_EXTENT).then_some(extent)
    }

    pub fn remove(&mut self, id: EntityId) {
        self.remove_from_grids(id);
        self.clock_dependent.remove(&id);
    }

    /// Builds one of the grids if it does not exist yet, and brings the index up to date.
    #[inline(always)]
    fn prepare(
        &mut self,
        entities: &mut Entities,
        which: impl Fn(&mut SpatialIndex) -> &mut Option<Grid<EntityId>>,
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
        let passes_exact_check = |id: EntityId| {
            self.exact_mode.is_some() || {
                self.check_count.update(|count| count + 1);
                self.entries[id.slot()].bounds.shifted(entities.world_pos(id)).intersects(area)
            }
        };
        self.query_count.update(|count| count + 1);
        grid.map(|grid| grid.query_filtered(area, passes_exact_check)).unwrap_or_default()
    }

    #[inline]
    pub fn has_no_walls(&mut self, entities: &mut Entities, navigation: &Navigation) -> bool {
        self.prepare(entities, |index| &mut index.walls);
        navigation.area().is_none() && self.walls.as_ref().is_none_or(Grid::is_empty)
    }

    /// Returns the walls whose boxes intersect `area`, in spawn order.
    #[inline]
    pub fn wall_entities(&mut self, entities: &mut Entities, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        self.prepare(entities, |index| &mut index.walls);
        self.query(entities, self.walls.as_ref(), area)
    }

    /// Returns the tile layers that are walls, in spawn order.
    #[inline]
    pub fn wall_layers(&mut self, entities: &mut Entities) -> SmallVec<[EntityId; 4]> {
        self.prepare(entities, |index| &mut index.walls);
        SmallVec::from_slice(&self.layers)
    }

    /// Returns the number of entities that are walls, and those entities. Their order is arbitrary, and must
    /// not affect the game. The index must be up to date.
    pub fn all_walls(&self) -> (usize, impl Iterator<Item = EntityId>) {
        (self.walls.as_ref().map_or(0, Grid::len), self.walls.iter().flat_map(Grid::keys))
    }

    /// Returns a number that changes whenever the static tile layers change, or `None` if any other wall
    /// intersects `area`.
    #[inline(always)]
    pub fn static_version(&mut self, entities: &mut Entities, area: &Bounds) -> Option<u64> {
        self.prepare(entities, |index| &mut index.walls);
        let has_others = self.all_walls().0 > self.static_layers.len();
        (!has_others || self.has_only_static_layers_in(entities, area)).then_some(self.static_version)
    }

    /// Like `static_version`, but returns `None` if there is any other wall anywhere.
    pub fn version_if_all_walls_are_static(&mut self, entities: &mut Entities) -> Option<u64> {
        // If there were other walls at the last update, another update is not worth its cost.
        let has_others = self.all_walls().0 > self.static_layers.len();
        if has_others { None } else { self.static_version(entities, &EVERYWHERE) }
    }

    #[inline(never)]
    fn has_only_static_layers_in(&self, entities: &Entities, area: &Bounds) -> bool {
        self.query(entities, self.walls.as_ref(), &area.grown(1e-3))
            .into_iter()
            .all(|id| self.is_static_layer(id))
    }

    /// Returns a number that changes whenever the static tile layers change, and how many they are.
    #[inline]
    pub fn static_layers(&mut self, entities: &mut Entities) -> (u64, usize) {
        self.prepare(entities, |index| &mut index.walls);
        (self.static_version, self.static_layers.len())
    }

    /// Returns a number that changes whenever any wall does.
    #[inline]
    pub fn walls_version(&mut self, entities: &mut Entities) -> u64 {
        self.prepare(entities, |index| &mut index.walls);
        self.walls_version
    }

    /// Returns the size of a hitbox that only the entity's own `pos` places, if the index knows that size.
    #[inline(always)]
    pub fn hit_size(&self, entities: &Entities, id: EntityId) -> Option<DVec2> {
        entities.place(id).has_valid_bounds.then(|| self.entries[id.slot()].hit_size)
    }

    pub fn is_static_layer(&self, id: EntityId) -> bool {
        self.static_layers.binary_search(&id).is_ok()
    }

    /// Must be called before the next three methods, and before `changes` is read.
    pub fn prepare_for_overlaps(&mut self, entities: &mut Entities) {
        self.prepare(entities, |index| &mut index.everything);
    }

    /// Returns the entities that are in `area`, or that can come into it before `changes` reach it. They are in spawn
    /// order.
    pub fn entities_around(&self, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        self.everything.as_ref().map(|grid| grid.query(area)).unwrap_or_default()
    }

    /// Returns whether an entity may have changed in this round of `changes`.
    #[inline(always)]
    pub fn has_changed(&self, entities: &Entities, id: EntityId) -> bool {
        !entities.is_plain(id)
            || self.entries.get(id.slot()).is_none_or(|it| it.changed_in == self.changes.round)
    }

    /// Returns a box around all that a living entity draws or blocks, if queries can find the entity.
    #[inline(always)]
    pub fn bounds_of(&self, entities: &Entities, id: EntityId) -> Option<Bounds> {
        let entry = self.entries.get(id.slot()).filter(|entry| entry.in_grids[1])?;
        Some(entry.bounds.shifted(entities.world_pos(id)))
    }

    /// Returns the entities whose boxes intersect `area`, in spawn order.
    pub fn entities_in(&mut self, entities: &mut Entities, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        self.prepare(entities, |index| &mut index.everything);
        self.query(entities, self.everything.as_ref(), area)
    }
}
