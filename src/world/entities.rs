//! Dense storage for entities, and finding them by name and tag.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clock::Clock;
use super::entity::{Entity, EntityId, Place};
use crate::pages::{LongPages, Pages};

pub const MOST_ENTITIES: usize = 500_000;
pub const DEEPEST_PARENT: usize = 1_000;

#[derive(Clone, Default)]
pub struct Lookup(FxHashMap<Box<[u8]>, BTreeSet<EntityId>>);

impl Lookup {
    fn add(&mut self, word: &str, id: EntityId) {
        self.0.entry(word.as_bytes().into()).or_default().insert(id);
    }

    fn remove(&mut self, word: &str, id: EntityId) {
        if self.0.get_mut(word.as_bytes()).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.0.remove(word.as_bytes());
        }
    }

    #[inline]
    pub fn first(&self, word: impl AsRef<[u8]>) -> Option<EntityId> {
        self.0.get(word.as_ref())?.first().copied()
    }

    fn get(&self, word: &str) -> impl Iterator<Item = EntityId> + use<'_> {
        self.0.get(word.as_bytes()).into_iter().flatten().copied()
    }
}

/// The entities that need work each tick. All others cost nothing.
#[derive(Clone, Default)]
pub(super) struct Rosters {
    pub bodies: BTreeSet<EntityId>,
    pub remembering: BTreeSet<EntityId>,
    pub animated: BTreeSet<EntityId>,
    pub parallaxes: BTreeSet<EntityId>,
    /// Those with a motion, which cost nothing unless there are bodies.
    pub in_motion: BTreeSet<EntityId>,
}

#[derive(Clone, Default)]
pub struct Entities {
    /// The time that motions and parallax layers follow.
    pub clock: Clock,
    /// Places down the screen with the scale there, sorted.
    pub(super) depth: Vec<(f64, f64)>,
    pub(super) rosters: Rosters,
    pub(super) places: LongPages<Place>,
    all: Pages<Entity>,
    /// How many slots have been used, and those of them that are free again.
    slots: usize,
    free: Vec<usize>,
    /// Spawn order. Those that are gone are swept out once they are the greater part.
    order: Vec<EntityId>,
    living: usize,
    spawned: u64,
    names: Lookup,
    tags: Lookup,
    /// Those whose entry in the spatial index is out of date.
    pub(super) stale: Vec<EntityId>,
    /// Those that `step` has moved in this tick, and those of them that a script has put somewhere since.
    pub(super) steppers: Vec<EntityId>,
    put: FxHashSet<EntityId>,
    /// The low bits of the tick, to stamp steps with.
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

    /// Fails past the limit on entities.
    pub(super) fn spawn(&mut self) -> Option<EntityId> {
        let slot = self.free.last().copied().unwrap_or(self.slots);
        if self.living > MOST_ENTITIES || slot >= 2 * MOST_ENTITIES {
            return None;
        }
        let id = EntityId::new(self.spawned, slot);
        self.all.set(slot, Entity { id, alive: true, ..Entity::default() });
        self.places.set(slot, Place::default());
        self.slots += usize::from(self.free.pop().is_none());
        self.spawned += 1;
        self.living += 1;
        self.order.push(id);
        Some(id)
    }

    pub(super) fn remove(&mut self, id: EntityId) {
        let Rosters { bodies, remembering, animated, parallaxes, in_motion } = &mut self.rosters;
        for roster in [bodies, remembering, animated, parallaxes, in_motion] {
            roster.remove(&id);
        }
        let entity = &mut self.all[id.slot()];
        entity.alive = false;
        if let Some(old) = &entity.names.name {
            self.names.remove(old, id);
        }
        entity.names.tags.iter().for_each(|tag| self.tags.remove(tag, id));
        self.living -= 1;
        if self.order.len() > 2 * self.living + 64 {
            let all = &self.all;
            self.order.retain(|id| all[id.slot()].id == *id && all[id.slot()].alive);
        }
    }

    /// Frees the slot of a removed entity that no script can name any more.
    pub fn release(&mut self, id: EntityId) {
        self.all[id.slot()] = Entity { id, ..Entity::default() };
        self.free.push(id.slot());
    }

    pub(super) fn copy_size(&self) -> usize {
        self.places.size() + self.all.size() + self.all.iter().map(Entity::boxed_size).sum::<usize>()
    }

    pub fn count(&self) -> usize {
        self.living
    }

    #[inline]
    pub fn is_on_hud(&self, id: EntityId) -> bool {
        self.is_alive(id) && self.is_hud(id)
    }

    #[inline]
    pub fn is_alive(&self, id: EntityId) -> bool {
        self.all.get(id.slot()).is_some_and(|entity| entity.id == id && entity.alive)
    }

    /// In spawn order, without the camera.
    pub fn living(&self) -> impl Iterator<Item = &Entity> {
        self.order.iter().filter(|id| id.serial() > 0 && self.is_alive(**id)).map(|id| &self[*id])
    }

    pub fn names(&self) -> &Lookup {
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

    /// It, then its parent, and so on up.
    pub fn lineage(&self, id: EntityId) -> impl Iterator<Item = &Entity> {
        std::iter::successors(Some(&self[id]), |entity| entity.parent.map(|parent| &self[parent]))
    }

    #[inline]
    pub fn is_hud(&self, id: EntityId) -> bool {
        self.lineage(id).any(|entity| entity.hud)
    }

    #[inline]
    pub fn place(&self, id: EntityId) -> &Place {
        &self.places[id.slot()]
    }

    /// For all but `pos`, which goes through `jump` or `step`.
    #[inline]
    pub fn place_mut(&mut self, id: EntityId) -> &mut Place {
        &mut self.places[id.slot()]
    }

    /// Says that what it covers has changed.
    #[inline]
    pub fn touch(&mut self, id: EntityId) {
        self.move_with(id, |place, _| place.rigid = false);
    }

    /// Puts it somewhere, which counts as no speed.
    #[inline]
    pub fn jump(&mut self, id: EntityId, to: DVec2) {
        self.move_with(id, |place, _| place.pos = to);
    }

    /// The same, for a script that sets its place. It has then crossed nothing on its way there.
    #[inline]
    pub fn put(&mut self, id: EntityId, to: DVec2) {
        if self.place(id).stepped == self.tick && self.tick > 0 && self.place(id).pos != to {
            self.put.insert(id);
        }
        self.jump(id, to);
    }

    #[inline]
    pub(super) fn was_put(&self, id: EntityId) -> bool {
        !self.put.is_empty() && self.put.contains(&id)
    }

    pub(super) fn begin_tick(&mut self, tick: u64) {
        self.tick = tick as u32;
        self.steppers.clear();
        self.put.clear();
    }

    /// Moves it somewhere, which counts toward its velocity.
    #[inline]
    pub fn step(&mut self, id: EntityId, to: DVec2) {
        self.move_with(id, |place, tick| place.step_to(to, tick));
    }

    /// Lets `work` move its place in this tick.
    #[inline]
    pub(super) fn move_with<T>(&mut self, id: EntityId, work: impl FnOnce(&mut Place, u32) -> T) -> T {
        let place = &mut self.places[id.slot()];
        place.tell_index(id, &mut self.stale);
        let (before, outcome) = (place.stepped, work(place, self.tick));
        if place.stepped != before {
            self.steppers.push(id);
        }
        outcome
    }

    /// Steps, and faces the way that it went.
    #[inline]
    pub fn stride(&mut self, id: EntityId, to: DVec2) {
        self.face(id, to - self.place(id).pos);
        self.step(id, to);
    }

    #[inline]
    pub fn face(&mut self, id: EntityId, toward: DVec2) {
        let length = toward.length();
        if length > 1e-9 {
            self.place_mut(id).facing = toward / length;
        }
    }
}
