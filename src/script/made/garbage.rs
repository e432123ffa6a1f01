//! When garbage is collected, as far as scripts can tell. It goes by ticks and by what they hold, and by nothing else.

use crate::lua::{Census, Lua};
use crate::script::Host;

/// Bytes of garbage that may gather in any game, and for each entity, whose table a collection must read.
const GARBAGE: (usize, usize) = (256 << 10, 64);
/// The objects and keys that full collections may read for each tick, on average: some microseconds of work.
const PARTS_A_TICK: u64 = 200;
/// Those that scripts may have read at once, by asking for the count or for a step.
const MOST_CREDIT: u64 = 2_000_000;
/// What the libraries count for.
const BASE: Census = Census { parts: 1000, bytes: 64 << 10 };

#[derive(Clone, Default)]
pub struct Garbage {
    /// What Retake's own objects came to before any script ran. It is left out, so that a new function changes no count.
    own: Census,
    /// What the last full collection found.
    last: Census,
    /// The parts that have been read for scripts, less those that ticks have paid for.
    debt: u64,
    /// The tick in which weak tables are next cleared, once there are any.
    next_clearing: Option<u64>,
    is_stopped: bool,
}

impl Garbage {
    fn note(&mut self, Census { parts, bytes }: Census) {
        let parts = parts.saturating_sub(self.own.parts) + BASE.parts;
        self.last = Census { parts, bytes: bytes.saturating_sub(self.own.bytes) + BASE.bytes };
    }
}

impl Host {
    pub(in crate::script) fn count_garbage_from_here(&mut self, lua: &Lua) {
        self.made.garbage.own = lua.census();
    }

    pub(in crate::script) fn pace_collector(&self, lua: &Lua) {
        lua.allow_garbage(GARBAGE.0 + GARBAGE.1 * self.world.entities.count());
    }

    /// Does what is due as a tick begins.
    pub(in crate::script) fn tend_garbage(&mut self, lua: &Lua) {
        self.pace_collector(lua);
        let garbage = &mut self.made.garbage;
        garbage.debt = garbage.debt.saturating_sub(PARTS_A_TICK);
        if garbage.next_clearing.is_some_and(|tick| tick <= self.world.tick) && !garbage.is_stopped {
            self.collect_garbage(lua);
        }
    }

    pub(in crate::script) fn note_weak_table(&mut self) {
        self.made.garbage.next_clearing.get_or_insert(self.world.tick + self.world.rate as u64);
    }

    /// Clears weak tables now, and again in a second, or later if that would be a large share of the work.
    pub(in crate::script) fn collect_garbage(&mut self, lua: &Lua) {
        // A traversal that was left unfinished holds its table's keys, and can sort them again.
        lua.scope(|| {
            let traversals = self.push_bundled(lua, "traversals").table().expect("the sandbox made it");
            traversals.for_each(|table, _| traversals.set_at(table, lua.push_nil()));
        });
        self.made.garbage.note(lua.clear_weak_tables());
        let wait = (self.made.garbage.last.parts / PARTS_A_TICK).max(self.world.rate as u64);
        self.made.garbage.next_clearing = self.made.garbage.next_clearing.map(|_| self.world.tick + wait);
    }

    /// Collects, unless scripts have asked for that too often.
    pub(in crate::script) fn step_garbage(&mut self, lua: &Lua) {
        if self.made.garbage.debt < MOST_CREDIT {
            self.collect_garbage(lua);
            self.made.garbage.debt += self.made.garbage.last.parts;
        }
    }

    /// The bytes that scripts can reach. If they ask too often, it is the last answer again.
    pub(in crate::script) fn count_memory(&mut self, lua: &Lua) -> u64 {
        if self.made.garbage.debt < MOST_CREDIT {
            self.made.garbage.note(lua.census());
            self.made.garbage.debt += self.made.garbage.last.parts;
        }
        self.made.garbage.last.bytes
    }

    /// Stops or restarts the clearing of weak tables, if that is asked for. Returns whether it runs.
    pub(in crate::script) fn run_collector(&mut self, runs: Option<bool>) -> bool {
        self.made.garbage.is_stopped = runs.map_or(self.made.garbage.is_stopped, |runs| !runs);
        !self.made.garbage.is_stopped
    }
}
