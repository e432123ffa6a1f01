//! Garbage collection as scripts observe it. It depends only on ticks and on what scripts hold.

use crate::lua::{HeapCount, Lua};
use crate::script::Host;
use crate::world::World;

/// The bytes of garbage that may accumulate between cycles in any game.
const GARBAGE_ALLOWANCE: usize = 256 << 10;
/// The extra bytes of garbage that are allowed for each entity, because a collection must read every entity's table.
const GARBAGE_PER_ENTITY: usize = 64;
/// How often the allowance is fitted to the size of the heap.
const TICKS_PER_PACING: u64 = 8;
/// The objects and keys that full collections may read per tick, on average. That is a few microseconds of work.
const ELEMENTS_PER_TICK: u64 = 200;
/// How many objects and keys scripts may make the collector read in a burst, by asking for a count or a step.
const MAX_DEBT: u64 = 2_000_000;
/// A fixed amount that stands in for the libraries.
const BASE: HeapCount = HeapCount { elements: 1000, bytes: 64 << 10 };

#[derive(Clone, Default)]
pub struct Garbage {
    /// The count of Retake's own objects before any script ran. It is subtracted, so that adding an API function
    /// changes no count.
    baseline: HeapCount,
    /// What the last full collection found.
    last: HeapCount,
    /// The objects and keys that have been read for scripts, less `ELEMENTS_PER_TICK` for each tick since.
    debt: u64,
    /// The tick in which weak tables are next cleared, once there are any.
    next_clearing: Option<u64>,
    is_stopped: bool,
}

impl Garbage {
    fn store_count(&mut self, HeapCount { elements, bytes }: HeapCount) {
        let elements = elements.saturating_sub(self.baseline.elements) + BASE.elements;
        self.last = HeapCount { elements, bytes: bytes.saturating_sub(self.baseline.bytes) + BASE.bytes };
    }

    pub fn set_baseline(&mut self, lua: &Lua) {
        self.baseline = lua.count_heap();
    }

    pub fn note_weak_table(&mut self, world: &World) {
        self.next_clearing.get_or_insert(world.time.tick + world.time.rate as u64);
    }

    /// Returns the bytes that scripts can reach. If scripts ask too often, the previous result is returned.
    pub fn count_memory(&mut self, lua: &Lua) -> u64 {
        if self.debt < MAX_DEBT {
            self.store_count(lua.count_heap());
            self.debt += self.last.elements;
        }
        self.last.bytes
    }

    /// Stops or restarts the clearing of weak tables, unless `runs` is `None`. Returns whether clearing is enabled.
    pub fn run_collector(&mut self, runs: Option<bool>) -> bool {
        self.is_stopped = runs.map_or(self.is_stopped, |runs| !runs);
        !self.is_stopped
    }
}

pub fn pace_collector(world: &World, lua: &Lua) {
    lua.allow_garbage(GARBAGE_ALLOWANCE + GARBAGE_PER_ENTITY * world.entities.count());
}

/// Pays off some debt, and clears weak tables if that is due.
pub fn begin_tick(host: &mut Host, lua: &Lua) {
    if host.world.time.tick.is_multiple_of(TICKS_PER_PACING) {
        pace_collector(&host.world, lua);
    }
    let garbage = &mut host.objects.garbage;
    garbage.debt = garbage.debt.saturating_sub(ELEMENTS_PER_TICK);
    if garbage.next_clearing.is_some_and(|tick| tick <= host.world.time.tick) && !garbage.is_stopped {
        collect_garbage(host, lua);
    }
}

/// Clears weak tables, and schedules the next clearing for a second later. A large heap waits longer, to bound the cost
/// per tick.
pub fn collect_garbage(host: &mut Host, lua: &Lua) {
    // An unfinished traversal keeps its table's keys alive. It is dropped here, and sorts the keys again if it
    // continues.
    lua.scope(|| {
        let traversals = host.push_bundled(lua, "traversals").table().expect("the sandbox made this table");
        traversals.for_each(|table, _| traversals.set_at(table, lua.push_nil()));
    });
    host.objects.garbage.store_count(lua.clear_weak_tables());
    let wait = (host.objects.garbage.last.elements / ELEMENTS_PER_TICK).max(host.world.time.rate as u64);
    host.objects.garbage.next_clearing =
        host.objects.garbage.next_clearing.map(|_| host.world.time.tick + wait);
}

/// Collects, unless scripts have asked for that too often.
pub fn step_garbage(host: &mut Host, lua: &Lua) {
    if host.objects.garbage.debt < MAX_DEBT {
        collect_garbage(host, lua);
        host.objects.garbage.debt += host.objects.garbage.last.elements;
    }
}
