//! An entity's own time: its slow motion and its freezes, which its children share.
//!
//! Like `game.speed`, a change takes effect when the next tick begins.

use std::collections::BTreeMap;

use super::input::Edges;
use super::{CueKind, Entities, EntityId, Time, World};

#[derive(Clone)]
pub struct LocalTime {
    /// What a script gave `set_time_scale`.
    wanted_scale: f64,
    /// The factor for this tick, with those of the ancestors. It is 0 in a freeze.
    scale: f64,
    is_frozen: bool,
    /// The game time that the entity has lost so far.
    lag: f64,
    /// The input of the present freeze, or in the tick after a freeze, the input of that freeze.
    missed: Edges,
}

impl LocalTime {
    const NORMAL: LocalTime =
        LocalTime { wanted_scale: 1.0, scale: 1.0, is_frozen: false, lag: 0.0, missed: Edges::NONE };
}

impl Entities {
    /// Returns the entity's own time, if that differs from the game's in this tick.
    #[inline]
    fn local_time(&self, id: EntityId) -> Option<&LocalTime> {
        if self.active.with_local_time.is_empty() || !self.is_alive(id) {
            return None;
        }
        self[id].extras.local_time.as_deref()
    }

    fn local_time_mut(&mut self, id: EntityId) -> &mut LocalTime {
        self[id].extras.edit().local_time.get_or_insert_with(|| Box::new(LocalTime::NORMAL))
    }

    /// Returns how fast the entity's time runs, relative to the game's.
    #[inline]
    pub fn local_scale(&self, id: EntityId) -> f64 {
        self.local_time(id).map_or(1.0, |local| local.scale)
    }

    #[inline]
    pub fn is_frozen(&self, id: EntityId) -> bool {
        self.local_time(id).is_some_and(|local| local.is_frozen)
    }

    /// Returns the entity whose time some work follows. Work that goes on in a pause follows only a HUD entity,
    /// because the pause holds the freeze of any other, and the work would then never end.
    #[inline]
    pub fn timed_by(&self, entity: Option<EntityId>, unpausable: bool) -> Option<EntityId> {
        entity.filter(|id| !unpausable || self.is_on_hud(*id))
    }
}

impl Time {
    /// Returns the entity's own time at the end of this tick.
    #[inline]
    pub fn now_for(&self, entities: &Entities, id: EntityId) -> f64 {
        self.now() - entities[id].extras.local_time.as_ref().map_or(0.0, |local| local.lag)
    }
}

pub fn set_time_scale(entities: &mut Entities, id: EntityId, scale: f64) {
    if entities.is_alive(id) {
        entities.local_time_mut(id).wanted_scale = scale;
        entities.active.with_local_time.insert(id);
    }
}

/// Returns the input that an entity has missed, in the first tick after its freeze.
#[inline]
pub fn missed_edges(entities: &Entities, id: EntityId) -> Edges {
    entities.local_time(id).filter(|local| !local.is_frozen).map_or(Edges::NONE, |local| local.missed)
}

/// The scale of each entity whose time is not the game's. It outlasts a removed entity by one tick.
#[derive(Clone, Default)]
pub struct Scales(BTreeMap<EntityId, f64>);

/// Decides each entity's time for the coming tick. Returns the earlier scale of each whose scale has changed, if
/// there is any.
#[inline]
pub fn update_scales(world: &mut World) -> Option<BTreeMap<EntityId, f64>> {
    if world.entities.active.with_local_time.is_empty() && world.local_scales.0.is_empty() {
        return None;
    }
    // For each entity that has a freeze, whether any of its freezes is not suspended.
    let mut freezes = BTreeMap::new();
    for (_, cue) in world.cues.iter() {
        if let CueKind::Freeze { entity: Some(id) } = cue.kind {
            *freezes.entry(id).or_default() |= !cue.suspended;
        }
    }
    let entities = &mut world.entities;
    let mut affected = std::mem::take(&mut entities.active.with_local_time);
    let mut pending: Vec<EntityId> = affected.iter().copied().collect();
    while let Some(id) = pending.pop() {
        pending.extend(entities[id].children().filter(|child| affected.insert(*child)));
    }
    let mut before = std::mem::take(&mut world.local_scales.0);
    for id in affected {
        // A tick that a pause has cut short is finished at its own scales.
        if !world.time.is_unfinished || entities.is_hud(id) {
            update_scale(entities, &freezes, id);
        }
        let LocalTime { wanted_scale, scale, missed, .. } = *entities.local_time_mut(id);
        world.local_scales.0.extend((scale != 1.0).then_some((id, scale)));
        before.entry(id).or_insert(1.0);
        if wanted_scale != 1.0 || scale != 1.0 || missed != Edges::NONE || freezes.contains_key(&id) {
            entities.active.with_local_time.insert(id);
        }
    }
    before.retain(|id, scale| *scale != entities.local_scale(*id));
    (!before.is_empty()).then_some(before)
}

fn update_scale(entities: &mut Entities, freezes: &BTreeMap<EntityId, bool>, id: EntityId) {
    let is_frozen = entities.self_and_ancestors(id).any(|entity| freezes.get(&entity.id) == Some(&true));
    let wanted =
        entities.self_and_ancestors(id).filter_map(|it| Some(it.extras.local_time.as_ref()?.wanted_scale));
    let scale = wanted.product::<f64>().min(Time::MAX_SPEED);
    let local = entities.local_time_mut(id);
    local.is_frozen = is_frozen;
    local.scale = if is_frozen || scale < Time::MIN_SPEED { 0.0 } else { scale };
}

/// Counts the time and the input that each entity misses in this tick. The tick's input must have arrived.
#[inline]
pub(super) fn fall_behind(world: &mut World) {
    for (id, scale) in &world.local_scales.0 {
        if !world.entities.is_alive(*id) {
            continue;
        }
        let is_on_hud = world.entities.is_hud(*id);
        let local = world.entities.local_time_mut(*id);
        if !world.time.is_frozen() {
            local.lag += world.time.step() * (1.0 - scale);
        }
        if local.is_frozen && (is_on_hud || !world.time.began_paused) {
            local.missed = local.missed
                | if is_on_hud { world.controls.edges } else { world.controls.missed.for_game() };
        }
    }
}

/// Must be called at the end of each tick. Entities that have run in it have seen what they had missed.
#[inline]
pub fn forget_seen_input(entities: &mut Entities, time: &Time) {
    if entities.active.with_local_time.is_empty() {
        return;
    }
    let has_run = time.moves_bodies || !(time.began_paused || time.is_unfinished);
    for id in entities.active.with_local_time.clone() {
        if !entities.is_frozen(id) && (has_run || entities.is_hud(id)) {
            entities.local_time_mut(id).missed = Edges::NONE;
        }
    }
}

/// Must be called when a freeze of an entity starts.
pub(super) fn note_freeze(entities: &mut Entities, id: EntityId) {
    entities.active.with_local_time.insert(id);
}
