//! Calling each entity's `update`.

use std::collections::BTreeSet;

use super::entity_tables::{BehaviorRunner, EntityRecord, EntityTables};
use crate::lua::{Calls, Lua, prefetch};
use crate::script::scheduler::{CallFrame, TaskContext};
use crate::script::{Host, scheduler};
use crate::world::{EntityId, World};

/// The tables of fewer entities than this stay in the processor's cache.
const MIN_TO_PREFETCH: usize = 1000;

/// The entities that have an `update`, in spawn order.
#[derive(Clone, Default)]
pub struct Updaters {
    all: BTreeSet<EntityId>,
    /// The entities that had an `update` when this tick's updates began. `next_index` is the position in this list.
    due: Vec<EntityId>,
    next_index: usize,
    has_changed: bool,
    /// Outside the HUD, only the entities from this serial on are updated in this tick.
    first_serial: u64,
    /// The serial of the first entity whose update a pause has put off. The updates go on from there when the
    /// pause ends, so that none is left out or run twice.
    first_put_off: Option<u64>,
}

impl Updaters {
    pub fn add(&mut self, id: EntityId) {
        self.has_changed |= self.all.insert(id);
    }

    pub fn remove(&mut self, id: EntityId) {
        self.has_changed |= self.all.remove(&id);
    }

    /// Returns whether a pause has put off no update.
    pub fn have_all_run(&self) -> bool {
        self.first_put_off.is_none()
    }

    /// Returns whether an entity is updated although a pause holds up the others.
    #[cold]
    fn runs_in_pause(&mut self, world: &World, id: EntityId) -> bool {
        let is_on_hud = world.entities.is_on_hud(id);
        if !is_on_hud && id.serial() >= self.first_serial {
            self.first_put_off = Some(id.serial());
            self.first_serial = u64::MAX;
        }
        is_on_hud
    }

    /// Returns the next entity whose `update` must be called.
    #[inline(always)]
    fn next_updater<'a>(
        &mut self,
        world: &World,
        tables: &'a EntityTables,
    ) -> Option<(EntityId, &'a EntityRecord)> {
        loop {
            let Updaters { due, next_index, .. } = self;
            *next_index += 1;
            if due.len() >= MIN_TO_PREFETCH {
                prefetch_updaters(due.get(*next_index..).unwrap_or_default(), tables);
            }
            let id = *due.get(*next_index - 1)?;
            let has_update =
                |record: &&EntityRecord| record.runner.as_ref().is_some_and(|it| it.update.is_some());
            if let Some(record) = tables.records[id.slot()].as_ref().filter(has_update)
                && record.cutscene_count == 0
                && ((!world.time.paused && id.serial() >= self.first_serial) || self.runs_in_pause(world, id))
                && !world.entities.is_frozen(id)
            {
                return Some((id, record));
            }
        }
    }
}

#[inline(always)]
fn prefetch_updaters(coming: &[EntityId], tables: &EntityTables) {
    if let [_, soon, _, later, ..] = coming
        && let (Some(soon), Some(later)) = (&tables.records[soon.slot()], &tables.records[later.slot()])
    {
        soon.table.prefetch_fields();
        later.table.prefetch();
        if let Some(runner) = &later.runner {
            prefetch(&raw const runner.update);
        }
    }
}

/// The updates that are still to come in this tick.
struct RemainingUpdates;

impl Calls<Host> for RemainingUpdates {
    #[inline(always)]
    fn next(host: &mut Host, lua: &Lua) -> bool {
        lua.truncate(0);
        let is_first = host.scheduler.frames().last().is_some_and(|frame| frame.action.is_none());
        (is_first || scheduler::can_reuse_frame(host, lua)) && push_next_update(host, lua).is_some()
    }
}

#[inline(always)]
fn push_next_update(host: &mut Host, lua: &Lua) -> Option<()> {
    let (id, record) = host.objects.updaters.next_updater(&host.world, &host.objects.entities)?;
    let BehaviorRunner { update, scope, .. } = record.runner.as_deref()?;
    lua.push_ref(update.as_ref()?);
    lua.push_ref(&record.table);
    lua.push_number(host.world.time.step_for(&host.world.entities, id));
    let context = TaskContext { entity: Some(id), ..TaskContext::default() };
    host.scheduler.reuse_frame(CallFrame::new(Some(*scope), context, Some("update")));
    Some(())
}

pub fn run_updates(host: &mut Host, lua: &Lua) {
    let Updaters { all, due, has_changed, next_index, first_serial, first_put_off } =
        &mut host.objects.updaters;
    let resumes_from = first_put_off.take().unwrap_or(u64::MAX);
    *first_serial = if host.world.time.began_paused { resumes_from } else { 0 };
    if std::mem::take(has_changed) {
        *due = all.iter().copied().collect();
    }
    *next_index = 0;
    while host.objects.updaters.next_index < host.objects.updaters.due.len() && host.exit.is_none() {
        lua.push_calls::<Host, RemainingUpdates>();
        if scheduler::call_in(host, lua, CallFrame::new(None, TaskContext::default(), None), 0).is_err() {
            scheduler::fail_call(host, lua);
        }
        lua.truncate(0);
    }
}
