//! The garbage collector, which scripts must not be able to see at work.
//!
//! When it runs depends on addresses, and on what else has allocated. So its cycles take a script's weak tables for
//! ordinary ones, and only `clear_weak_tables` lets their entries go. The same holds for keys whose values are nil.

use std::cell::Cell;
use std::ffi::c_int;

use mlua_sys as ffi;

use super::code::{IS_CODE, forwarded};
use super::layout::{self, Payload};
use super::memory::{SERIAL_BITS, stamp};
use super::{Lua, MEMORY_LIMIT, Table, WEAK_METATABLES};

/// The collector's pace and step size. They spread a cycle over many ticks, where Lua's own would do it in three.
const STEP_PARAMETERS: [c_int; 2] = [12, 10];
/// It starts when the heap has grown by this share, or by the bytes that `allow_garbage` was given if those are more.
const MIN_GROWTH: f64 = 0.4;

/// What a table of our own does not keep alive.
#[derive(Clone, Copy)]
pub enum Weak {
    Keys,
    Values,
}

/// What is in use. It depends on what scripts can reach, and on nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HeapCount {
    /// Objects and their keys: a measure of the work that a full collection is.
    pub elements: u64,
    /// What they would take with no room to spare, roughly.
    pub bytes: u64,
}

#[derive(Default)]
pub(super) struct Collector {
    is_clearing: Cell<bool>,
    /// By `Weak`. The registry keeps them alive.
    metatables: [Cell<*mut u8>; 2],
}

impl Collector {
    pub fn is_weak_now(&self, metatable: *mut u8) -> bool {
        self.is_clearing.get() || self.metatables.iter().any(|internal| internal.get() == metatable)
    }
}

// SAFETY, for the collections below: the state is alive, and a collection runs no script, since no script has a finalizer.
impl Lua {
    pub(super) fn start_collector(&self) {
        unsafe { ffi::lua_gc(self.state, ffi::LUA_GCINC, 0, STEP_PARAMETERS[0], STEP_PARAMETERS[1]) };
        for (weak, mode) in [(Weak::Keys, "k"), (Weak::Values, "v")] {
            self.scope(|| {
                let meta = self.push_table();
                meta.set("__mode", self.push_text(mode));
                let address = self.register(meta, WEAK_METATABLES + weak as i64);
                self.machine.collector.metatables[weak as usize].set(address);
            });
        }
    }

    /// Pushes a table that loses its entries in any cycle. Nothing that a script sees may depend on when.
    pub fn push_weak_table(&self, weak: Weak) -> Table<'_> {
        let table = self.push_table();
        let gc = self.machine.collector.metatables[weak as usize].get();
        self.scope(|| table.set_metatable(self.push_slot(layout::TABLE, Payload { gc }).table()));
        table
    }

    /// Lets at least so much garbage gather between cycles of the collector, each of which reads the whole heap.
    pub fn allow_garbage(&self, bytes: usize) {
        // Lua takes no pause above 1023.
        unsafe {
            let growth = (bytes as f64 / layout::live_bytes(self.state) as f64).clamp(MIN_GROWTH, 9.0);
            ffi::lua_gc(self.state, ffi::LUA_GCSETPAUSE, (100.0 + 100.0 * growth) as c_int);
        }
    }

    /// Collects all garbage, and with it the entries of weak tables that nothing else keeps.
    pub fn clear_weak_tables(&self) -> HeapCount {
        self.machine.collector.is_clearing.set(true);
        let count = self.count_heap();
        self.machine.collector.is_clearing.set(false);
        count
    }

    /// Collects all garbage, and counts what is left.
    pub fn count_heap(&self) -> HeapCount {
        unsafe { ffi::lua_gc(self.state, ffi::LUA_GCCOLLECT) };
        self.machine.vm.fuel.set(0);
        let mut count = HeapCount::default();
        // SAFETY: each object is read as what its tag says, and nothing is allocated meanwhile.
        for object in unsafe { layout::objects(self.state) } {
            let (keys, bytes) = match object.tt_ {
                layout::TABLE => (unsafe { layout::key_count(object) }, 56),
                // One of these is shared by all who use its text, the libraries too.
                layout::SHORT_STRING => continue,
                // Code is left out, so that a world into which an edit has been patched counts as a fresh one does.
                layout::PROTOTYPE | layout::UPVALUE => continue,
                layout::LONG_STRING if unsafe { *stamp(object.value_.gc) } & IS_CODE != 0 => continue,
                layout::LUA_FUNCTION if unsafe { forwarded(object).value_.gc != object.value_.gc } => {
                    continue;
                }
                // It is the buffer of a long string. That has a finalizer, so it outlasts one collection and not two.
                layout::USERDATA if unsafe { *stamp(object.value_.gc) } >> SERIAL_BITS == 0 => continue,
                layout::LONG_STRING => (0, 25 + unsafe { layout::bytes(object) }.len()),
                layout::THREAD => (0, 1000),
                _ => (0, 48),
            };
            count.elements += 1 + keys as u64;
            count.bytes += (bytes + 16 * keys) as u64;
        }
        count
    }

    /// Whether scripts hold more than the limit, once all that can go has gone.
    pub(super) fn is_over_memory_limit(&self) -> bool {
        if self.memory_used() > MEMORY_LIMIT {
            self.clear_weak_tables();
        }
        self.memory_used() > MEMORY_LIMIT
    }
}
