//! Controls the garbage collector so that scripts cannot observe it.
//!
//! The collector's timing depends on addresses and on other allocations. So normal cycles treat a script's weak tables
//! as strong, and only `clear_weak_tables` removes their entries. Keys whose values are nil are kept in the same way.

use std::cell::Cell;
use std::ffi::c_int;

use mlua_sys as ffi;

use super::code::{IS_CODE, forwarded};
use super::layout::{self, Payload};
use super::memory::{SERIAL_BITS, stamp};
use super::{Lua, MEMORY_LIMIT, Table, WEAK_METATABLES};

/// The collector's step multiplier and step size. They spread a cycle over many ticks, where Lua's defaults would take
/// three.
const STEP_PARAMETERS: [c_int; 2] = [12, 10];
/// A cycle starts when the heap has grown by this fraction, or by the bytes given to `allow_garbage` if that is more.
const MIN_GROWTH: f64 = 0.25;

/// The weak part of one of the host's internal weak tables.
#[derive(Clone, Copy)]
pub enum Weak {
    Keys,
    Values,
}

/// A measure of the live heap. It depends only on what scripts can reach.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HeapCount {
    /// The number of objects and table keys, which measures the work of a full collection.
    pub elements: u64,
    /// The approximate size of the objects, without spare capacity.
    pub bytes: u64,
}

#[derive(Default)]
pub(super) struct Collector {
    is_clearing: Cell<bool>,
    /// Indexed by `Weak`. The registry keeps these metatables alive.
    metatables: [Cell<*mut u8>; 2],
}

impl Collector {
    pub fn is_weak_now(&self, metatable: *mut u8) -> bool {
        self.is_clearing.get() || self.metatables.iter().any(|internal| internal.get() == metatable)
    }
}

// SAFETY, for the collections below: the state is alive, and a collection runs no script, since no script has a
// finalizer.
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

    /// Pushes a weak table that any cycle may clear. Nothing that a script sees may depend on that timing.
    pub fn push_weak_table(&self, weak: Weak) -> Table<'_> {
        let table = self.push_table();
        let gc = self.machine.collector.metatables[weak as usize].get();
        self.scope(|| table.set_metatable(self.push_slot(layout::TABLE, Payload { gc }).table()));
        table
    }

    /// Lets at least `bytes` of garbage accumulate between cycles, because each cycle reads the whole heap.
    pub fn allow_garbage(&self, bytes: usize) {
        // Lua accepts no pause value above 1023.
        unsafe {
            let growth = (bytes as f64 / layout::live_bytes(self.state) as f64).clamp(MIN_GROWTH, 9.0);
            ffi::lua_gc(self.state, ffi::LUA_GCSETPAUSE, (100.0 + 100.0 * growth) as c_int);
        }
    }

    /// Collects all garbage, including the dead entries of scripts' weak tables.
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
                // Short strings are interned, so scripts share them with the libraries.
                layout::SHORT_STRING => continue,
                // Code is left out, so that a hot-reloaded world gives the same count as a fresh world.
                layout::PROTOTYPE | layout::UPVALUE => continue,
                layout::LONG_STRING if unsafe { *stamp(object.value_.gc) } & IS_CODE != 0 => continue,
                layout::LUA_FUNCTION if unsafe { forwarded(object).value_.gc != object.value_.gc } => {
                    continue;
                }
                // This userdata is the buffer for building a long string. It has a finalizer, so it survives exactly
                // one collection.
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

    /// Whether scripts use more than the limit, even after a full collection.
    pub(super) fn is_over_memory_limit(&self) -> bool {
        if self.memory_used() > MEMORY_LIMIT {
            self.clear_weak_tables();
        }
        self.memory_used() > MEMORY_LIMIT
    }
}
