//! Reads and changes any object of a Lua state, for hot reload.
//!
//! Nothing is collected while a `Heap` exists. So its handles stay valid without being on a stack, and a write needs no
//! barrier. Scripts may run while a `Heap` exists, but not during one of its methods.

use std::ffi::c_int;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use mlua_sys as ffi;
use rustc_hash::FxHashMap;

use super::bytecode::Instruction;
use super::code::{self, FORWARDS};
use super::layout::{self, Proto, TValue, UpVal};
use super::memory::{LOW_BITS, SERIAL_BITS, identity, stamp};
use super::{Kind, Lua, State, Type, Value};

unsafe extern "C-unwind" {
    /// Makes a closure with no code, and with null for each upvalue.
    fn luaF_newLclosure(state: State, upvalues: c_int) -> *mut u8;
}

/// Ties a handle to the borrow of the `Heap` that created it.
type Brand<'h> = PhantomData<&'h ()>;

pub struct Heap<'a> {
    lua: &'a Lua,
}

/// Any Lua value. Two values are equal if `rawequal` says so and they have the same subtype. NaN equals itself.
#[derive(Clone, Copy)]
pub struct HeapValue<'h>(TValue, &'h Heap<'h>);

/// A variable that closures share.
#[derive(Clone, Copy)]
pub struct Upvalue<'h>(*mut UpVal, &'h Heap<'h>);

/// A compiled function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Code<'h>(*mut Proto, *const Lua, Brand<'h>);

/// The new behavior for an existing closure.
pub enum Upgrade<'h> {
    /// Calls in progress continue in the new code if `is_same` is set, and otherwise in the old code.
    Code { code: Code<'h>, upvalues: Vec<Upvalue<'h>>, is_same: bool },
    /// The closure forwards its calls to another function.
    Forward(HeapValue<'h>),
}

/// A place that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot<'h> {
    /// A table, and a key.
    Field(HeapValue<'h>, HeapValue<'h>),
    Metatable(HeapValue<'h>),
    /// The user value of a userdata.
    UserValue(HeapValue<'h>),
    Upvalue(Upvalue<'h>),
}

/// A change to a slot, with the values before and after it.
#[derive(Clone, Copy)]
pub struct Write<'h> {
    pub slot: Slot<'h>,
    pub old: HeapValue<'h>,
    pub new: HeapValue<'h>,
}

/// A record of the values in some tables and upvalues.
pub struct Contents<'h> {
    tables: Vec<(HeapValue<'h>, Vec<(HeapValue<'h>, HeapValue<'h>)>)>,
    /// Metatables and upvalues.
    other_slots: Vec<(Slot<'h>, HeapValue<'h>)>,
}

// SAFETY, for the rest of this file: every object behind a handle is alive, because it was alive when the handle was
// made and nothing has been collected since. Each object is read as the type that its tag names.

impl PartialEq for HeapValue<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.tt_, other.0.tt_) {
            (layout::LONG_STRING, layout::LONG_STRING) => self.bytes() == other.bytes(),
            (tag, other_slots) => tag == other_slots && self.bits() == other.bits(),
        }
    }
}

impl Eq for HeapValue<'_> {}

impl Hash for HeapValue<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if self.0.tt_ == layout::LONG_STRING { self.bytes().hash(hasher) } else { self.bits().hash(hasher) }
    }
}

impl PartialEq for Upvalue<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Upvalue<'_> {}

impl Hash for Upvalue<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<'h> HeapValue<'h> {
    fn bits(self) -> u64 {
        match self.0.tt_ {
            layout::INTEGER | layout::FLOAT => unsafe { self.0.value_.i as u64 },
            layout::NIL | layout::FALSE | layout::TRUE => 0,
            _ => unsafe { self.0.value_.gc.addr() as u64 },
        }
    }

    pub fn bytes(self) -> Option<&'h [u8]> {
        matches!(self.0.tt_, layout::SHORT_STRING | layout::LONG_STRING)
            .then(|| unsafe { layout::bytes(self.0) })
    }

    pub fn integer(self) -> Option<i64> {
        (self.0.tt_ == layout::INTEGER).then(|| self.bits() as i64)
    }

    /// A list's length, without `__len`.
    pub fn length(self) -> i64 {
        self.with(|value| value.table().map_or(0, |table| table.len()))
    }

    pub fn is_nil(self) -> bool {
        self.0.tt_ == layout::NIL
    }

    pub fn push(self) -> Value<'h> {
        self.1.lua.push_slot(self.0.tt_, self.0.value_)
    }

    /// Pushes the value, calls `read`, and then restores the stack.
    pub fn with<T>(self, read: impl FnOnce(Value<'h>) -> T) -> T {
        self.1.lua.scope(|| read(self.push()))
    }

    /// Whether the value is a table that has no id.
    pub fn is_plain_table(self) -> bool {
        self.0.tt_ == layout::TABLE && !self.with(|value| value.is(Kind::WITH_ID))
    }

    pub fn is_function(self) -> bool {
        self.with(|value| value.type_of() == Type::Function)
    }

    /// Returns the object's number in creation order. Tables with an id, and values that are not objects, have no
    /// serial.
    pub fn serial(self) -> Option<u64> {
        let stamp = self.with(Value::stamp).filter(|stamp| stamp >> SERIAL_BITS != Kind::WITH_ID.number())?;
        Some((stamp & ((1 << SERIAL_BITS) - 1)) >> LOW_BITS)
    }

    /// A table's keys and values, in Lua's own order.
    pub fn entries(self) -> Vec<(HeapValue<'h>, HeapValue<'h>)> {
        let next =
            |index| (self.0.tt_ == layout::TABLE).then(|| unsafe { layout::entry_from(self.0, index) })?;
        let entries = std::iter::successors(next(0), |(.., index)| next(*index));
        entries.map(|(key, value, _)| (HeapValue(key, self.1), HeapValue(value, self.1))).collect()
    }

    /// Reads a table's field. Returns nil if the value is not a table.
    pub fn get(self, key: HeapValue<'h>) -> HeapValue<'h> {
        self.with(|table| table.table().map_or(self.1.nil(), |table| self.1.value(table.get_at(key.push()))))
    }

    pub fn set(self, key: HeapValue<'h>, value: HeapValue<'h>) {
        self.with(|table| table.table().map(|table| table.set_at(key.push(), value.push())));
    }

    pub fn metatable(self) -> HeapValue<'h> {
        self.with(|value| value.metatable().map_or(self.1.nil(), |meta| self.1.value(meta.0)))
    }

    pub fn set_metatable(self, meta: HeapValue<'h>) {
        self.with(|table| table.table().map(|table| table.set_metatable(meta.push().table())));
    }

    /// Returns the function that this value forwards its calls to, or else the value itself.
    pub fn forwarded(self) -> HeapValue<'h> {
        HeapValue(unsafe { code::forwarded(self.0) }, self.1)
    }

    pub fn code(self) -> Option<Code<'h>> {
        (self.0.tt_ == layout::LUA_FUNCTION)
            .then(|| Code(unsafe { layout::prototype(self.0) }, self.1.lua, PhantomData))
    }

    pub fn upvalues(self) -> Vec<Upvalue<'h>> {
        let count = self.code().map(|code| unsafe { layout::captures(code.0) }.len());
        let slots = count.map_or(&[][..], |count| &unsafe { layout::upvalue_slots(self.0) }[..count]);
        slots.iter().map(|upvalue| Upvalue(*upvalue, self.1)).collect()
    }

    /// Makes a Lua function use `upvalue` as its upvalue at `index`.
    pub fn join_upvalue(self, index: usize, upvalue: Upvalue<'h>) {
        assert!(index < self.upvalues().len() && std::ptr::eq(self.1, upvalue.1));
        unsafe { layout::upvalue_slots(self.0)[index] = upvalue.0 };
    }
}

impl<'h> Upvalue<'h> {
    pub fn get(self) -> HeapValue<'h> {
        self.1.normalized(unsafe { *(*self.0).v })
    }

    pub fn set(self, value: HeapValue<'h>) {
        assert!(std::ptr::eq(self.1, value.1));
        unsafe { layout::write((*self.0).v, value.0) };
    }

    /// Returns the upvalue's number in creation order.
    pub fn serial(self) -> u64 {
        unsafe { *stamp(self.0.cast()) >> LOW_BITS }
    }
}

impl<'h> Code<'h> {
    /// Lists this function and the functions nested in it, in the order of `Value::functions`.
    pub fn tree(self) -> Vec<Code<'h>> {
        unsafe { code::tree(self.0) }.into_iter().map(|proto| Code(proto, self.1, PhantomData)).collect()
    }

    /// Makes this function a later version of `old`, by copying the id and the record of runs.
    pub fn inherit_from(self, old: Code<'h>) {
        unsafe { *stamp(self.0.cast()) = *stamp(old.0.cast()) & !FORWARDS };
    }

    /// Whether a call in progress in `old` could continue in this code.
    fn can_take_over_from(self, old: Code) -> bool {
        let describe = |Code(proto, ..): Code| unsafe {
            let constants: Vec<_> = layout::constants(proto).iter().map(|it| code::constant(*it)).collect();
            // Each closure has the upvalues that its own code expects.
            let instructions =
                layout::instructions(proto).iter().map(|it| Instruction(*it).split_upvalue().0);
            ((*proto).maxstacksize, instructions.collect::<Vec<_>>(), constants)
        };
        describe(self) == describe(old)
    }
}

impl<'h> Contents<'h> {
    /// Returns the changes made since these contents were recorded.
    #[expect(clippy::mutable_key_type, reason = "the hash reads the Lua value, and not the heap's cells")]
    pub fn writes(&self) -> Vec<Write<'h>> {
        let mut writes = Vec::new();
        for (table, before) in &self.tables {
            let table = *table;
            let now = table.entries();
            if now == *before {
                continue;
            }
            let mut old: FxHashMap<HeapValue, HeapValue> = before.iter().copied().collect();
            let set = now.into_iter().map(|(key, new)| (key, old.remove(&key).unwrap_or(table.1.nil()), new));
            let mut changes: Vec<_> = set.filter(|(_, old, new)| old != new).collect();
            let cleared = before.iter().filter(|(key, _)| old.contains_key(key));
            changes.extend(cleared.map(|(key, old)| (*key, *old, table.1.nil())));
            writes.extend(changes.into_iter().map(|(key, old, new)| Write {
                slot: Slot::Field(table, key),
                old,
                new,
            }));
        }
        let now = self.other_slots.iter().map(|&(slot, old)| Write { slot, old, new: slot.get() });
        writes.extend(now.filter(|write| write.old != write.new));
        writes
    }
}

impl<'h> Slot<'h> {
    pub fn get(self) -> HeapValue<'h> {
        match self {
            Slot::Field(table, key) => table.get(key),
            Slot::Metatable(table) => table.metatable(),
            Slot::UserValue(holder) => holder.with(|value| holder.1.value(value.user_value())),
            Slot::Upvalue(upvalue) => upvalue.get(),
        }
    }

    pub fn set(self, value: HeapValue<'h>) {
        match self {
            Slot::Field(table, key) => table.set(key, value),
            Slot::Metatable(table) => table.set_metatable(value),
            Slot::UserValue(holder) => holder.with(|holder| holder.set_user_value(value.push())),
            Slot::Upvalue(upvalue) => upvalue.set(value),
        }
    }
}

impl Lua {
    /// Runs a full collection, so that only live objects remain, and then pauses the collector until the `Heap` is
    /// dropped.
    pub fn pause_collector(&self) -> Heap<'_> {
        assert!(!self.machine.is_paused.replace(true));
        unsafe {
            ffi::lua_gc(self.state, ffi::LUA_GCCOLLECT);
            layout::pause_collector(self.state, true);
        }
        Heap { lua: self }
    }
}

impl Drop for Heap<'_> {
    fn drop(&mut self) {
        unsafe { layout::pause_collector(self.lua.state, false) };
        self.lua.machine.is_paused.set(false);
    }
}

impl<'h> Heap<'h> {
    pub fn lua(&self) -> &'h Lua {
        self.lua
    }

    /// Lua has several tags for nil.
    fn normalized(&'h self, value: TValue) -> HeapValue<'h> {
        HeapValue(if value.tt_ & 15 == layout::NIL { TValue::NIL } else { value }, self)
    }

    pub fn value(&'h self, value: Value) -> HeapValue<'h> {
        assert!(value.lua.state == self.lua.state);
        self.normalized(value.slot())
    }

    pub fn nil(&'h self) -> HeapValue<'h> {
        HeapValue(TValue::NIL, self)
    }

    pub fn integer(&'h self, integer: i64) -> HeapValue<'h> {
        self.lua.scope(|| self.value(self.lua.push_integer(integer)))
    }

    /// The serial of the latest object.
    pub fn latest_serial(&self) -> u64 {
        self.lua.machine.memory.serial()
    }

    /// Lists the objects that have this type tag, oldest first.
    fn objects(&'h self, tag: u8) -> Vec<TValue> {
        let mut all: Vec<TValue> =
            unsafe { layout::objects(self.lua.state) }.filter(|it| it.tt_ == tag).collect();
        all.reverse();
        all
    }

    /// Every Lua function, oldest first.
    pub fn closures(&'h self) -> Vec<HeapValue<'h>> {
        // A chunk that has failed to compile leaves a closure with null for its upvalue.
        let is_complete = |it: &TValue| unsafe {
            let proto = layout::prototype(*it);
            !proto.is_null()
                && layout::upvalue_slots(*it)
                    .iter()
                    .take(layout::captures(proto).len())
                    .all(|it| !it.is_null())
        };
        self.objects(layout::LUA_FUNCTION)
            .into_iter()
            .filter(is_complete)
            .map(|it| HeapValue(it, self))
            .collect()
    }

    /// Every table except the state's internal tables, oldest first.
    pub fn tables(&'h self) -> Vec<HeapValue<'h>> {
        let internal = self.lua.internal_tables();
        let tables =
            self.objects(layout::TABLE).into_iter().filter(|it| !internal.contains(unsafe { &it.value_.gc }));
        tables.map(|it| HeapValue(it, self)).collect()
    }

    /// Records the current values in these tables and in all upvalues.
    pub fn contents(&'h self, tables: Vec<HeapValue<'h>>) -> Contents<'h> {
        let upvalues =
            self.objects(layout::UPVALUE).into_iter().map(|it| Upvalue(unsafe { it.value_.gc }.cast(), self));
        let slots = upvalues.map(Slot::Upvalue).chain(tables.iter().copied().map(Slot::Metatable));
        let other_slots = slots.map(|slot| (slot, slot.get())).collect();
        Contents { tables: tables.into_iter().map(|table| (table, table.entries())).collect(), other_slots }
    }

    /// Lists the calls in progress in every coroutine, each with its coroutine's stamp.
    fn calls(&'h self) -> Vec<(u64, *mut layout::CallInfo)> {
        let threads = self.objects(layout::THREAD).into_iter();
        let calls = threads.flat_map(|thread| unsafe {
            let stamp = identity(*stamp(layout::block(thread)));
            layout::lua_calls(thread.value_.gc.cast()).map(move |call| (stamp, call))
        });
        calls.collect()
    }

    /// Lists the functions that coroutines are suspended in, each with its coroutine's stamp.
    pub fn waiting_functions(&'h self) -> Vec<(u64, HeapValue<'h>)> {
        self.calls()
            .into_iter()
            .map(|(thread, call)| (thread, HeapValue(unsafe { *(*call).func }, self)))
            .collect()
    }

    fn new_closure(&'h self, code: Code, upvalues: &[Upvalue]) -> HeapValue<'h> {
        let closure = unsafe { layout::object(luaF_newLclosure(self.lua.state, upvalues.len() as c_int)) };
        self.fill(HeapValue(closure, self), code, upvalues);
        HeapValue(closure, self)
    }

    fn fill(&self, closure: HeapValue, code: Code, upvalues: &[Upvalue]) {
        let slots = unsafe { layout::upvalue_slots(closure.0) };
        assert!(std::ptr::eq(code.1, self.lua) && upvalues.iter().all(|it| std::ptr::eq(it.1.lua, self.lua)));
        assert!(upvalues.len() == unsafe { layout::captures(code.0) }.len() && upvalues.len() <= slots.len());
        slots.fill(std::ptr::null_mut());
        slots.iter_mut().zip(upvalues).for_each(|(slot, upvalue)| *slot = upvalue.0);
        unsafe { layout::set_prototype(closure.0, code.0) };
    }

    /// A closure cannot grow or be replaced in place. So the closure gets stub code whose only constant is the function
    /// to call.
    fn forward(&'h self, closure: HeapValue<'h>, target: HeapValue<'h>) {
        assert!(std::ptr::eq(target.1, self) && target.forwarded() != closure);
        let chunk = self.lua.scope(|| {
            self.lua.load("=retake", "return function(...) return ('')(...) end").map(|it| self.value(it))
        });
        let code = chunk.ok().and_then(HeapValue::code).expect("the forwarding stub compiles").tree()[1];
        unsafe {
            layout::write((*code.0).k, target.0);
            *stamp(code.0.cast()) |= FORWARDS;
        }
        self.fill(closure, code, &[]);
    }

    /// Changes Lua functions in place, so that every reference to them gets the new behavior.
    #[expect(clippy::mutable_key_type, reason = "the hash reads the Lua value, and not the heap's cells")]
    pub fn upgrade(&'h self, upgrades: Vec<(HeapValue<'h>, Upgrade<'h>)>) {
        assert!(self.lua.machine.context.get().is_null(), "no script is running");
        let mut calls = FxHashMap::<HeapValue, Vec<_>>::default();
        for (_, call) in self.calls() {
            calls.entry(HeapValue(unsafe { *(*call).func }, self)).or_default().push(call);
        }
        for (closure, upgrade) in upgrades {
            assert!(std::ptr::eq(closure.1, self));
            let old = closure.code().expect("only Lua functions are upgraded");
            let calls = calls.remove(&closure).unwrap_or_default();
            let switches_code = matches!(upgrade, Upgrade::Code { code, is_same: true, .. } if calls.is_empty() || code.can_take_over_from(old));
            let old_copy =
                (!switches_code && !calls.is_empty()).then(|| self.new_closure(old, &closure.upvalues()));
            match upgrade {
                Upgrade::Code { code, upvalues, .. }
                    if upvalues.len() <= unsafe { layout::upvalue_slots(closure.0) }.len() =>
                {
                    self.fill(closure, code, &upvalues)
                }
                Upgrade::Code { code, upvalues, .. } => {
                    self.forward(closure, self.new_closure(code, &upvalues))
                }
                Upgrade::Forward(target) => self.forward(closure, target),
            }
            let running = old_copy.unwrap_or_else(|| closure.forwarded());
            for call in calls {
                unsafe {
                    let done = (*call).savedpc.offset_from((*old.0).code);
                    (*call).savedpc = (*layout::prototype(running.0)).code.offset(done);
                    layout::write((*call).func, running.0);
                }
            }
        }
    }
}
