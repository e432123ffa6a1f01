//! Dense storage for entities, with lookup by name and by tag.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clock::Clock;
use super::entity::{Entity, EntityId, Place};
use crate::pages::{LongPages, Pages};

pub const MAX_ENTITIES: usize = 500_000;
pub const MAX_PARENT_DEPTH: usize = 1_000;

#[derive(Clone, Default)]
pub struct NameIndex(FxHashMap<Box<[u8]>, BTreeSet<EntityId>>);

impl NameIndex {
    fn add(&mut self, key: &str, id: EntityId) {
        self.0.entry(key.as_bytes().into()).or_default().insert(id);
    }

    fn remove(&mut self, key: &str, id: EntityId) {
        if self.0.get_mut(key.as_bytes()).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.0.remove(key.as_bytes());
        }
    }

    #[inline]
    pub fn first(&self, key: impl AsRef<[u8]>) -> Option<EntityId> {
        self.0.get(key.as_ref())?.first().copied()
    }

    fn get(&self, key: &str) -> impl Iterator<Item = EntityId> + use<'_> {
        self.0.get(key.as_bytes()).into_iter().flatten().copied()
    }
}

/// The entities that need work in each tick. All other entities cost nothing.
#[derive(Clone, Default)]
pub(super) struct ActiveSets {
    pub bodies: BTreeSet<EntityId>,
    pub with_history: BTreeSet<EntityId>,
    pub animated: BTreeSet<EntityId>,
    pub parallaxes: BTreeSet<EntityId>,
    /// The entities that have a motion. They cost nothing unless the scene has bodies.
    pub with_motion: BTreeSet<EntityId>,
    pub with_local_time: BTreeSet<EntityId>,
    pub slices: BTreeSet<EntityId>,
}

#[derive(Clone, Default)]
pub struct Entities {
    /// The clock that motions and parallax layers follow.
    pub clock: Clock,
    /// Pairs of a y and the scale at that y, sorted by y.
    pub(super) depth_stops: Vec<(f64, f64)>,
    pub(super) active: ActiveSets,
    pub(super) places: LongPages<Place>,
    all: Pages<Entity>,
    /// How many slots have ever been used.
    slots: usize,
    free: Vec<usize>,
    /// In spawn order. Removed entities are dropped from the list once they are the majority.
    order: Vec<EntityId>,
    living_count: usize,
    spawned: u64,
    names: NameIndex,
    tags: NameIndex,
    /// The entities whose entry in the spatial index is out of date.
    pub(super) stale: Vec<EntityId>,
    /// The entities that `step` has moved in this tick.
    pub(super) stepped_entities: Vec<EntityId>,
    /// The entities among those that a script has teleported since.
    teleported: FxHashSet<EntityId>,
    /// The entities that a script has turned since bodies last moved. Their bodies keep that facing.
    pub(super) turned_by_script: FxHashSet<EntityId>,
    /// The low bits of the tick number, which each step is stamped with.
    pub(super) tick: u32,
}

impl Index<EntityId> for Entities {
    type Output = Entity;

    #[inline]
    fn index(&self, id: EntityId) -> &Entity {
        &self.all[id.slot()]
    }
}

impl IndexMut<EntityId> for Entities {
    #[inline]
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.all[id.slot()]
    }
}

impl Entities {
    pub(super) fn new() -> Entities {
        let mut entities = Entities { slots: 1, ..Entities::default() };
        entities.all.set(0, Entity::default());
        entities.places.set(0, Place::default());
        entities
    }

    /// Returns `None` at the limit on entities.
    pub(super) fn spawn(&mut self) -> Option<EntityId> {
        let slot = self.free.last().copied().unwrap_or(self.slots);
        if self.living_count > MAX_ENTITIES || slot >= 2 * MAX_ENTITIES {
            return None;
        }
        let id = EntityId::new(self.spawned, slot);
        self.all.set(slot, Entity { id, alive: true, ..Entity::default() });
        self.places.set(slot, Place::default());
        self.slots += usize::from(self.free.pop().is_none());
        self.spawned += 1;
        self.living_count += 1;
        self.order.push(id);
        Some(id)
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        let ActiveSets { bodies, with_history, animated, parallaxes, with_motion, with_local_time, slices } =
            &mut self.active;
        for set in [bodies, with_history, animated, parallaxes, with_motion, with_local_time, slices] {
            set.remove(&id);
        }
        let entity = &mut self.all[id.slot()];
        entity.alive = false;
        if let Some(old) = &entity.names.name {
            self.names.remove(old, id);
        }
        entity.names.tags.iter().for_each(|tag| self.tags.remove(tag, id));
        self.living_count -= 1;
        if self.order.len() > 2 * self.living_count + 64 {
            let all = &self.all;
            self.order.retain(|id| all[id.slot()].id == *id && all[id.slot()].alive);
        }
    }

    /// Frees the slot of a removed entity that no script refers to any more.
    pub fn release(&mut self, id: EntityId) {
        self.all[id.slot()] = Entity { id, ..Entity::default() };
        self.free.push(id.slot());
    }

    pub(super) fn copy_size(&self) -> usize {
        self.places.size() + self.all.size() + self.all.iter().map(Entity::boxed_size).sum::<usize>()
    }

    pub fn count(&self) -> usize {
        self.living_count
    }

    #[inline]
    pub fn is_on_hud(&self, id: EntityId) -> bool {
        self.is_alive(id) && self.is_hud(id)
    }

    #[inline]
    pub fn is_alive(&self, id: EntityId) -> bool {
        self.all.get(id.slot()).is_some_and(|entity| entity.id == id && entity.alive)
    }

    /// Returns the living entities in spawn order, without the camera.
    pub fn living(&self) -> impl Iterator<Item = &Entity> {
        self.order.iter().filter(|id| id.serial() > 0 && self.is_alive(**id)).map(|id| &self[*id])
    }

    /// Finds a living entity, or the camera, by its serial. A serial stays the same in a replay, but a slot may not.
    pub fn find_by_serial(&self, serial: u64) -> Option<EntityId> {
        [EntityId::CAMERA]
            .into_iter()
            .chain(self.living().map(|entity| entity.id))
            .find(|id| id.serial() == serial)
    }

    pub fn names(&self) -> &NameIndex {
        &self.names
    }

    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = EntityId> + use<'_> {
        self.tags.get(tag)
    }

    pub fn set_name(&mut self, id: EntityId, name: Option<Rc<str>>) {
        let entity = &mut self.all[id.slot()];
        if let Some(old) = &entity.names.name {
            self.names.remove(old, id);
        }
        if let Some(name) = name.as_ref().filter(|_| entity.alive) {
            self.names.add(name, id);
        }
        entity.names.edit().name = name;
    }

    pub fn set_tags(&mut self, id: EntityId, tags: Vec<Rc<str>>) {
        let entity = &mut self.all[id.slot()];
        entity.names.tags.iter().for_each(|tag| self.tags.remove(tag, id));
        tags.iter().filter(|_| entity.alive).for_each(|tag| self.tags.add(tag, id));
        entity.names.edit().tags = tags.into();
    }

    /// Returns the entity, then its parent, and so on up to the root.
    #[inline(always)]
    pub fn self_and_ancestors(&self, id: EntityId) -> impl Iterator<Item = &Entity> {
        std::iter::successors(Some(&self[id]), |entity| entity.parent.map(|parent| &self[parent]))
    }

    #[inline(always)]
    pub fn is_hud(&self, id: EntityId) -> bool {
        let mut entity = &self[id];
        while let (false, Some(parent)) = (entity.hud, entity.parent) {
            entity = &self[parent];
        }
        entity.hud
    }

    #[inline]
    pub fn place(&self, id: EntityId) -> &Place {
        &self.places[id.slot()]
    }

    /// Do not change `pos` through this. Use `set_pos` or `step`, which also notify the spatial index.
    #[inline]
    pub fn place_mut(&mut self, id: EntityId) -> &mut Place {
        &mut self.places[id.slot()]
    }

    /// Tells the spatial index that the entity's bounds have changed.
    #[inline]
    pub fn invalidate_bounds(&mut self, id: EntityId) {
        self.update_place(id, |place, _| place.has_valid_bounds = false);
    }

    /// Sets the entity's position, which does not count toward its velocity.
    #[inline(always)]
    pub fn set_pos(&mut self, id: EntityId, to: DVec2) {
        self.update_place(id, |place, _| place.pos = to);
    }

    /// Like `set_pos`, for a script that assigns the position. The entity does not count as having crossed
    /// anything on its way there.
    #[inline(always)]
    pub fn teleport(&mut self, id: EntityId, to: DVec2) {
        let place = &mut self.places[id.slot()];
        let has_stepped = place.step_tick == self.tick && self.tick > 0;
        let from = std::mem::replace(&mut place.pos, to);
        place.mark_stale(id, &mut self.stale);
        if has_stepped && from != to {
            self.note_teleport(id);
        }
    }

    #[cold]
    fn note_teleport(&mut self, id: EntityId) {
        self.teleported.insert(id);
    }

    #[inline]
    pub(super) fn was_teleported(&self, id: EntityId) -> bool {
        !self.teleported.is_empty() && self.teleported.contains(&id)
    }

    pub(super) fn begin_tick(&mut self, tick: u64) {
        self.tick = tick as u32;
        self.stepped_entities.clear();
        self.teleported.clear();
    }

    /// Moves the entity to a position, which counts toward its velocity.
    #[inline]
    pub fn step(&mut self, id: EntityId, to: DVec2) {
        self.update_place(id, |place, tick| place.step_to(to, tick));
    }

    /// Lets `update` change the entity's `Place`, and keeps the spatial index and `stepped_entities`
    /// informed.
    #[inline(always)]
    pub(super) fn update_place<T>(&mut self, id: EntityId, update: impl FnOnce(&mut Place, u32) -> T) -> T {
        let place = &mut self.places[id.slot()];
        place.mark_stale(id, &mut self.stale);
        let before = place.step_tick;
        let outcome = update(place, self.tick);
        if place.step_tick != before {
            self.stepped_entities.push(id);
        }
        outcome
    }

    /// Like `step`, and also faces the direction of the step.
    #[inline(always)]
    pub fn step_and_face(&mut self, id: EntityId, to: DVec2) {
        self.update_place(id, |place, tick| {
            place.face(to - place.pos);
            place.step_to(to, tick);
        });
    }

    /// Like `face`, for a script. This wins over the direction of the entity's next step as a body.
    pub fn turn(&mut self, id: EntityId, toward: DVec2) {
        self.face(id, toward);
        if self.tick > 0 {
            self.turned_by_script.insert(id);
        }
    }

    /// Like `face`, for a body's velocity.
    #[inline(always)]
    pub(super) fn face_unless_turned(&mut self, id: EntityId, toward: DVec2) {
        if self.turned_by_script.is_empty() || !self.turned_by_script.contains(&id) {
            self.face(id, toward);
        }
    }

    #[inline]
    pub fn face(&mut self, id: EntityId, toward: DVec2) {
        self.place_mut(id).face(toward);
    }
}
