//! When garbage is collected, as far as scripts can tell. It goes by ticks and by what they hold, and by nothing else.

use crate::lua::{HeapCount, Lua};
use crate::script::Host;
use crate::world::World;

/// Bytes of garbage that may gather in any game, and for each entity, whose table a collection must read.
const GARBAGE_ALLOWANCE: usize = 256 << 10;
/// The extra bytes of garbage that are allowed for each entity, because a collection must read every entity's table.
const GARBAGE_PER_ENTITY: usize = 64;
/// The objects and keys that full collections may read for each tick, on average: some microseconds of work.
const ELEMENTS_PER_TICK: u64 = 200;
/// Those that scripts may have read at once, by asking for the count or for a step.
const MAX_DEBT: u64 = 2_000_000;
/// What the libraries count for.
const BASE: HeapCount = HeapCount { elements: 1000, bytes: 64 << 10 };

#[derive(Clone, Default)]
pub struct Garbage {
    /// What Retake's own objects came to before any script ran. It is left out, so that a new function changes no count.
    baseline: HeapCount,
    /// What the last full collection found.
    last: HeapCount,
    /// The parts that have been read for scripts, less those that ticks have paid for.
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

    /// The bytes that scripts can reach. If they ask too often, it is the last answer again.
    pub fn count_memory(&mut self, lua: &Lua) -> u64 {
        if self.debt < MAX_DEBT {
            self.store_count(lua.count_heap());
            self.debt += self.last.elements;
        }
        self.last.bytes
    }

    /// Stops or restarts the clearing of weak tables, if that is asked for. Returns whether it runs.
    pub fn run_collector(&mut self, runs: Option<bool>) -> bool {
        self.is_stopped = runs.map_or(self.is_stopped, |runs| !runs);
        !self.is_stopped
    }
}

pub fn pace_collector(world: &World, lua: &Lua) {
    lua.allow_garbage(GARBAGE_ALLOWANCE + GARBAGE_PER_ENTITY * world.entities.count());
}

/// Does what is due as a tick begins.
pub fn begin_tick(host: &mut Host, lua: &Lua) {
    pace_collector(&host.world, lua);
    let garbage = &mut host.objects.garbage;
    garbage.debt = garbage.debt.saturating_sub(ELEMENTS_PER_TICK);
    if garbage.next_clearing.is_some_and(|tick| tick <= host.world.time.tick) && !garbage.is_stopped {
        collect_garbage(host, lua);
    }
}

/// Clears weak tables now, and again in a second, or later if that would be a large share of the work.
pub fn collect_garbage(host: &mut Host, lua: &Lua) {
    // A traversal that was left unfinished holds its table's keys, and can sort them again.
    lua.scope(|| {
        let traversals = host.push_bundled(lua, "traversals").table().expect("the sandbox made it");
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
