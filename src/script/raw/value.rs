//! Values on the stack. Every operation here is raw: none runs a metamethod.

use std::any::Any;
use std::ffi::c_int;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::{self, Payload, Slot};
use super::memory::{SERIAL_BITS, stamp};
use super::{Lua, METATABLES, Shared, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Nil,
    Boolean,
    Number,
    Text,
    Table,
    Function,
    Userdata,
    Thread,
}

/// Which of Retake's things a table or userdata is. Each has one metatable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Entity = 1,
    Point,
    Action,
    Behavior,
    Cutscene,
    Timer,
    Path,
    Motion,
}

/// Data that lives inside a userdata. No two types may name one `KIND`, or that of a shared value.
pub trait Plain: Copy {
    const KIND: Kind;
    /// Whether it also holds one Lua value.
    const HOLDS: bool = false;
}

/// A Rust value that a userdata keeps alive, and the bytes that count toward the limit for it.
struct Owned(Option<Rc<dyn Any>>, usize);

/// A place on the stack. Once that has been dropped, it reads as nil.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub lua: &'a Lua,
    index: i32,
}

#[derive(Clone, Copy)]
pub struct Table<'a>(pub Value<'a>);

unsafe extern "C-unwind" fn drop_owned(state: State) -> c_int {
    // SAFETY: it is only the `__gc` of userdata that hold an `Owned`, whose metatables scripts cannot reach.
    unsafe {
        let owned = &mut *ffi::lua_touserdata(state, 1).cast::<Owned>();
        let used = &(&*ffi::lua_getextraspace(state).cast::<*const Shared>().read()).memory.used;
        used.set(used.get() - std::mem::take(&mut owned.1));
        owned.0 = None;
    }
    0
}

// SAFETY, for the pushes below: `room` has made space for each.
impl Lua {
    /// From 1.
    #[inline]
    pub fn arg(&self, index: i32) -> Value<'_> {
        Value { lua: self, index }
    }

    #[inline(always)]
    pub fn last(&self) -> Value<'_> {
        self.arg(self.top())
    }

    #[inline(always)]
    pub(super) fn push_slot(&self, tag: u8, payload: Payload) -> Value<'_> {
        unsafe { layout::push(self.room(1), Slot { payload, tag }) };
        self.last()
    }

    #[inline]
    pub fn push_nil(&self) -> Value<'_> {
        self.push_slot(layout::NIL, Payload { integer: 0 })
    }

    #[inline]
    pub fn push_bool(&self, flag: bool) -> Value<'_> {
        self.push_slot(if flag { layout::TRUE } else { layout::FALSE }, Payload { integer: 0 })
    }

    #[inline]
    pub fn push_integer(&self, integer: i64) -> Value<'_> {
        self.push_slot(layout::INTEGER, Payload { integer })
    }

    #[inline]
    pub fn push_number(&self, float: f64) -> Value<'_> {
        self.push_slot(layout::FLOAT, Payload { float })
    }

    pub fn push_text(&self, text: impl AsRef<[u8]>) -> Value<'_> {
        unsafe { ffi::lua_pushlstring(self.room(1), text.as_ref().as_ptr().cast(), text.as_ref().len()) };
        self.last()
    }

    pub fn push_table(&self) -> Table<'_> {
        unsafe { ffi::lua_createtable(self.room(1), 0, 0) };
        Table(self.last())
    }

    pub fn push_globals(&self) -> Table<'_> {
        unsafe { ffi::lua_rawgeti(self.room(1), ffi::LUA_REGISTRYINDEX, ffi::LUA_RIDX_GLOBALS) };
        Table(self.last())
    }

    /// Makes and pushes the metatable of a kind, which scripts can neither read nor replace.
    pub fn define(&self, kind: Kind, name: &str) -> Table<'_> {
        let meta = self.push_table();
        meta.set("__metatable", self.push_text(name));
        meta.set("__name", self.push_text(name));
        if matches!(kind, Kind::Path | Kind::Motion) {
            unsafe { ffi::lua_pushcclosure(self.room(1), drop_owned, 0) };
            meta.set("__gc", self.last());
        }
        self.shared.metatables[kind as usize].set(unsafe { meta.0.push().slot().payload.object });
        unsafe { ffi::lua_rawseti(self.state, ffi::LUA_REGISTRYINDEX, METATABLES + kind as i64) };
        meta
    }

    /// Stamps the new object on top of the stack, and gives it its kind's metatable.
    #[inline(always)]
    fn brand(&self, kind: Kind, serial: Option<u64>) -> Value<'_> {
        let (value, metatable) = (self.last(), self.shared.metatables[kind as usize].get());
        assert!(!metatable.is_null());
        // SAFETY: callers have just pushed a table or a userdata. Only Lua's own call arranges for a `__gc`.
        unsafe {
            let slot = value.slot();
            let mark = stamp(layout::block(slot));
            mark.write((kind as u64) << SERIAL_BITS | serial.unwrap_or(mark.read()));
            if matches!(kind, Kind::Path | Kind::Motion) {
                self.push_slot(layout::TABLE, Payload { object: metatable });
                ffi::lua_setmetatable(self.state, value.index);
            } else {
                layout::set_metatable(slot, metatable);
            }
        }
        value
    }

    pub fn push_entity_table(&self, id: u64) -> Table<'_> {
        self.push_table();
        Table(self.brand(Kind::Entity, Some(id)))
    }

    #[inline(always)]
    pub fn push_plain<T: Plain>(&self, data: T) -> Value<'_> {
        unsafe {
            ffi::lua_newuserdatauv(self.room(1), size_of::<T>(), T::HOLDS.into())
                .cast::<T>()
                .write_unaligned(data)
        };
        self.brand(T::KIND, None)
    }

    /// Pushes a path or a motion, which holds `bytes` outside Lua.
    pub fn push_shared(&self, kind: Kind, shared: Rc<dyn Any>, bytes: usize) -> Value<'_> {
        assert!(matches!(kind, Kind::Path | Kind::Motion));
        self.shared.memory.used.set(self.memory_used() + bytes);
        unsafe {
            if bytes >= 1024 {
                ffi::lua_gc(self.state, ffi::LUA_GCSTEP, (bytes >> 10) as c_int);
            }
            ffi::lua_newuserdatauv(self.room(1), size_of::<Owned>(), 0)
                .cast::<Owned>()
                .write(Owned(Some(shared), bytes));
        }
        self.brand(kind, None)
    }
}

// SAFETY, for the reads below: each follows a check of the slot's tag or stamp.
impl<'a> Value<'a> {
    #[inline(always)]
    pub(super) fn slot(self) -> Slot {
        unsafe { layout::read(self.lua.state, self.index) }
    }

    #[inline]
    pub fn index(self) -> i32 {
        self.index
    }

    #[inline]
    pub fn type_of(self) -> Type {
        use Type::*;
        [Nil, Boolean, Userdata, Number, Text, Table, Function, Userdata, Thread]
            [usize::from(self.slot().tag & 15).min(8)]
    }

    #[inline]
    pub fn is_nil(self) -> bool {
        self.slot().tag & 15 == 0
    }

    /// Itself, unless it is nil.
    #[inline]
    pub fn given(self) -> Option<Value<'a>> {
        (!self.is_nil()).then_some(self)
    }

    #[inline]
    pub fn is_function(self) -> bool {
        self.type_of() == Type::Function
    }

    #[inline]
    pub fn is_truthy(self) -> bool {
        !self.is_nil() && self.slot().tag != layout::FALSE
    }

    #[inline]
    pub fn flag(self) -> Option<bool> {
        (self.type_of() == Type::Boolean).then(|| self.is_truthy())
    }

    #[inline]
    pub fn integer(self) -> Option<i64> {
        let slot = self.slot();
        (slot.tag == layout::INTEGER).then_some(unsafe { slot.payload.integer })
    }

    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        match self.slot() {
            Slot { tag: layout::FLOAT, payload } => Some(unsafe { payload.float }),
            Slot { tag: layout::INTEGER, payload } => Some(unsafe { payload.integer } as f64),
            _ => None,
        }
    }

    /// `read` is `Send`, so it holds no `Lua` with which to drop the string.
    #[inline(always)]
    pub fn with_bytes<T>(self, read: impl FnOnce(&[u8]) -> T + Send) -> Option<T> {
        let slot = self.slot();
        matches!(slot.tag, layout::SHORT_STRING | layout::LONG_STRING)
            .then(|| read(unsafe { layout::bytes(slot) }))
    }

    pub fn text(self) -> Option<String> {
        self.with_bytes(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// Any table, also an entity.
    #[inline]
    pub fn table(self) -> Option<Table<'a>> {
        (self.slot().tag == layout::TABLE).then_some(Table(self))
    }

    /// What tells an object from all others, the same on every run.
    #[inline]
    pub fn stamp(self) -> Option<u64> {
        let slot = self.slot();
        (slot.tag & 64 != 0 && slot.tag & 15 != 4).then(|| unsafe { stamp(layout::block(slot)).read() })
    }

    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.serial_as(if kind == Kind::Entity { layout::TABLE } else { layout::USERDATA }, kind).is_some()
    }

    /// The serial in the stamp of a table or userdata with this tag, if it is of this kind.
    #[inline(always)]
    fn serial_as(self, tag: u8, kind: Kind) -> Option<u64> {
        let slot = self.slot();
        let stamp = (slot.tag == tag).then(|| unsafe { stamp(slot.payload.object).read() })?;
        (stamp >> SERIAL_BITS == kind as u64).then_some(stamp & ((1 << SERIAL_BITS) - 1))
    }

    #[inline(always)]
    pub fn entity_bits(self) -> Option<u64> {
        self.serial_as(layout::TABLE, Kind::Entity)
    }

    /// What is inside a userdata of this kind, which `holds` a Lua value or does not.
    #[inline(always)]
    fn data<T>(self, kind: Kind, holds: bool) -> Option<*mut T> {
        let slot = self.slot();
        self.is(kind).then(|| unsafe {
            if holds {
                ffi::lua_touserdata(self.lua.state, self.index).cast()
            } else {
                layout::contents(slot).cast()
            }
        })
    }

    #[inline(always)]
    pub fn plain<T: Plain>(self) -> Option<T> {
        self.data::<T>(T::KIND, T::HOLDS).map(|data| unsafe { data.read_unaligned() })
    }

    pub fn set_plain<T: Plain>(self, new: T) {
        if let Some(data) = self.data::<T>(T::KIND, T::HOLDS) {
            unsafe { data.write_unaligned(new) };
        }
    }

    pub fn shared<T: Any>(self) -> Option<Rc<T>> {
        let owned = self.data::<Owned>(Kind::Path, false).or_else(|| self.data(Kind::Motion, false))?;
        unsafe { &*owned }.0.clone()?.downcast().ok()
    }

    /// Pushes the Lua value that a userdata holds.
    pub fn held(self) -> Value<'a> {
        if self.slot().tag != layout::USERDATA {
            return self.lua.push_nil();
        }
        unsafe { ffi::lua_getiuservalue(self.lua.room(1), self.index, 1) };
        self.lua.last()
    }

    pub fn hold(self, value: Value) {
        if self.slot().tag == layout::USERDATA {
            value.push();
            unsafe { ffi::lua_setiuservalue(self.lua.state, self.index, 1) };
        }
    }

    /// Pushes a copy.
    #[inline]
    pub fn push(self) -> Value<'a> {
        let slot = self.slot();
        self.lua.push_slot(slot.tag, slot.payload)
    }

    /// Puts another value in this place.
    pub fn replace_with(self, value: Value) {
        if (1..=self.lua.top()).contains(&self.index) {
            value.push();
            unsafe { ffi::lua_replace(self.lua.state, self.index) };
        }
    }

    pub fn same_as(self, other: Value) -> bool {
        self.lua.scope(|| unsafe {
            ffi::lua_rawequal(self.lua.state, self.push().index, other.push().index) != 0
        })
    }

    /// Pushes its real metatable, if it has one.
    pub fn metatable(self) -> Option<Table<'a>> {
        (!self.is_nil() && unsafe { ffi::lua_getmetatable(self.lua.room(1), self.index) } != 0)
            .then(|| Table(self.lua.last()))
    }

    /// A number as Lua writes it.
    pub fn numeral(self) -> Option<String> {
        self.number()?;
        self.lua.scope(|| {
            let copy = self.push();
            unsafe { ffi::lua_tolstring(self.lua.state, copy.index, std::ptr::null_mut()) };
            copy.text()
        })
    }
}

// SAFETY, for the calls below: `checked` has found a table still in its place, and made room.
impl<'a> Table<'a> {
    #[inline(always)]
    fn checked(self) -> State {
        assert!(self.0.slot().tag == layout::TABLE);
        self.0.lua.room(3)
    }

    /// Pushes a field.
    #[inline(always)]
    pub fn get_at(self, key: Value) -> Value<'a> {
        let state = self.checked();
        match key.slot() {
            name @ Slot { tag: layout::SHORT_STRING, .. } => unsafe {
                layout::push(state, layout::field(self.0.slot(), name))
            },
            other => unsafe {
                layout::push(state, other);
                ffi::lua_rawget(state, self.0.index);
            },
        }
        self.0.lua.last()
    }

    /// Pushes a field.
    pub fn get(self, name: &str) -> Value<'a> {
        let state = self.checked();
        self.0.lua.push_text(name);
        unsafe { ffi::lua_rawget(state, self.0.index) };
        self.0.lua.last()
    }

    /// Pushes an item.
    #[inline]
    pub fn item(self, position: i64) -> Value<'a> {
        unsafe { ffi::lua_rawgeti(self.checked(), self.0.index, position) };
        self.0.lua.last()
    }

    /// A key of nil or NaN sets nothing.
    pub fn set_at(self, key: Value, value: Value) {
        let state = self.checked();
        if !key.is_nil() && !key.number().is_some_and(f64::is_nan) {
            key.push();
            value.push();
            unsafe { ffi::lua_rawset(state, self.0.index) };
        }
    }

    pub fn set(self, name: &str, value: Value) {
        self.0.lua.scope(|| self.set_at(self.0.lua.push_text(name), value));
    }

    pub fn set_item(self, position: i64, value: Value) {
        let state = self.checked();
        value.push();
        unsafe { ffi::lua_rawseti(state, self.0.index, position) };
    }

    pub fn len(self) -> i64 {
        unsafe { ffi::lua_rawlen(self.checked(), self.0.index) as i64 }
    }

    pub fn set_metatable(self, meta: Option<Table>) {
        let state = self.checked();
        let _ = meta.map_or_else(
            || self.0.lua.push_nil(),
            |meta| {
                meta.checked();
                meta.0.push()
            },
        );
        unsafe { ffi::lua_setmetatable(state, self.0.index) };
    }

    /// Visits each key and value in Lua's own order, which no game may come to see. `visit` must add no key.
    #[inline]
    pub fn each_unordered<E>(
        self,
        mut visit: impl FnMut(Value<'a>, Value<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let lua = self.0.lua;
        lua.scope(|| {
            let key = lua.push_nil();
            while unsafe { ffi::lua_next(self.checked(), self.0.index) } != 0 {
                visit(key, lua.arg(key.index + 1))?;
                lua.truncate(key.index);
            }
            Ok(())
        })
    }
}
