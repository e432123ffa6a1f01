//! Values on the stack. Every operation here is raw: none runs a metamethod.

use mlua_sys as ffi;

use super::layout::{self, Payload, TValue};
use super::memory::{identity, stamp};
use super::{Lua, Operand, State};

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

/// An index into the stack. After the slot has been dropped, the value reads as nil.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub lua: &'a Lua,
    index: i32,
}

#[derive(Clone, Copy)]
pub struct Table<'a>(pub Value<'a>);

// SAFETY, for the pushes below: `room` has made space for each.
impl Lua {
    /// Returns the stack's value at `index`, which counts from 1.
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
        unsafe { layout::push(self.room(1), TValue { value_: payload, tt_: tag }) };
        self.last()
    }

    /// Pushes a copy of a value, which must be on this coroutine's stack.
    #[inline(always)]
    pub(super) fn push_own(&self, value: Value) -> Value<'_> {
        assert!(value.lua.state == self.state);
        let slot = value.slot();
        self.push_slot(slot.tt_, slot.value_)
    }

    #[inline]
    pub fn push_nil(&self) -> Value<'_> {
        self.push_slot(layout::NIL, Payload { i: 0 })
    }

    #[inline]
    pub fn push_bool(&self, flag: bool) -> Value<'_> {
        self.push_slot(if flag { layout::TRUE } else { layout::FALSE }, Payload { i: 0 })
    }

    #[inline]
    pub fn push_integer(&self, integer: i64) -> Value<'_> {
        self.push_slot(layout::INTEGER, Payload { i: integer })
    }

    #[inline]
    pub fn push_number(&self, float: f64) -> Value<'_> {
        self.push_slot(layout::FLOAT, Payload { n: float })
    }

    pub fn push_text(&self, text: impl AsRef<[u8]>) -> Value<'_> {
        unsafe { ffi::lua_pushlstring(self.room(1), text.as_ref().as_ptr().cast(), text.as_ref().len()) };
        self.last()
    }

    pub fn push_table(&self) -> Table<'_> {
        self.push_table_for(0)
    }

    /// Pushes a table that has room for this many named fields.
    pub fn push_table_for(&self, fields: u8) -> Table<'_> {
        unsafe { ffi::lua_createtable(self.room(1), 0, fields.into()) };
        Table(self.last())
    }

    /// Turns each string on the stack that reads as a number into that number, as Lua's libraries do with arguments.
    pub fn convert_numerals(&self) {
        for value in (1..=self.top()).map(|index| self.arg(index)) {
            let Some(Ok(text)) = value.with_bytes(|bytes| std::ffi::CString::new(bytes)) else { continue };
            self.scope(|| {
                if unsafe { ffi::lua_stringtonumber(self.room(1), text.as_ptr()) } != 0 {
                    value.replace_with(self.last());
                }
            });
        }
    }

    pub fn push_globals(&self) -> Table<'_> {
        unsafe { ffi::lua_rawgeti(self.room(1), ffi::LUA_REGISTRYINDEX, ffi::LUA_RIDX_GLOBALS) };
        Table(self.last())
    }
}

// SAFETY, for the reads below: each follows a check of the slot's tag or stamp.
impl<'a> Value<'a> {
    #[inline(always)]
    pub(super) fn slot(self) -> TValue {
        unsafe { layout::read(self.lua.state, self.index) }
    }

    /// The operand must be read before Lua does anything else.
    #[inline(always)]
    pub(super) fn operand(self) -> Operand<'a> {
        unsafe { Operand::new(self.slot()) }
    }

    #[inline]
    pub fn index(self) -> i32 {
        self.index
    }

    #[inline]
    pub fn type_of(self) -> Type {
        use Type::*;
        [Nil, Boolean, Userdata, Number, Text, Table, Function, Userdata, Thread]
            [usize::from(self.slot().tt_ & 15).min(8)]
    }

    #[inline]
    pub fn is_nil(self) -> bool {
        self.slot().tt_ & 15 == 0
    }

    /// Returns the value, unless it is nil.
    #[inline]
    pub fn non_nil(self) -> Option<Value<'a>> {
        (!self.is_nil()).then_some(self)
    }

    #[inline]
    pub fn is_function(self) -> bool {
        self.type_of() == Type::Function
    }

    #[inline]
    pub fn is_truthy(self) -> bool {
        !self.is_nil() && self.slot().tt_ != layout::FALSE
    }

    #[inline]
    pub fn flag(self) -> Option<bool> {
        (self.type_of() == Type::Boolean).then(|| self.is_truthy())
    }

    #[inline]
    pub fn integer(self) -> Option<i64> {
        let slot = self.slot();
        (slot.tt_ == layout::INTEGER).then_some(unsafe { slot.value_.i })
    }

    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        self.operand().number()
    }

    /// `read` must be `Send`, so it cannot capture a `Lua` and drop the string.
    #[inline(always)]
    pub fn with_bytes<T>(self, read: impl FnOnce(&[u8]) -> T + Send) -> Option<T> {
        self.operand().bytes().map(read)
    }

    pub fn text(self) -> Option<String> {
        self.with_bytes(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// Returns any table, including a table with an id.
    #[inline]
    pub fn table(self) -> Option<Table<'a>> {
        (self.slot().tt_ == layout::TABLE).then_some(Table(self))
    }

    /// Returns a number that identifies the object. Within each kind, newer objects have greater stamps.
    #[inline]
    pub fn stamp(self) -> Option<u64> {
        let slot = self.slot();
        (slot.tt_ & layout::COLLECTABLE != 0 && slot.tt_ & 15 != 4)
            .then(|| identity(unsafe { stamp(layout::block(slot)).read() }))
    }

    /// Pushes the user value of a userdata, or nil.
    pub fn user_value(self) -> Value<'a> {
        if self.slot().tt_ != layout::USERDATA {
            return self.lua.push_nil();
        }
        unsafe { ffi::lua_getiuservalue(self.lua.room(1), self.index, 1) };
        self.lua.last()
    }

    pub fn set_user_value(self, value: Value) {
        if self.slot().tt_ == layout::USERDATA {
            self.lua.push_own(value);
            unsafe { ffi::lua_setiuservalue(self.lua.state, self.index, 1) };
        }
    }

    /// Pushes a copy.
    #[inline]
    pub fn push(self) -> Value<'a> {
        let slot = self.slot();
        self.lua.push_slot(slot.tt_, slot.value_)
    }

    /// Overwrites this stack slot with `value`.
    pub fn replace_with(self, value: Value) {
        assert!(value.lua.state == self.lua.state);
        if (1..=self.lua.top()).contains(&self.index) {
            unsafe { layout::write(layout::frame(self.lua.state).add(self.index as usize), value.slot()) };
        }
    }

    pub fn same_as(self, other: Value) -> bool {
        self.lua.scope(|| unsafe {
            ffi::lua_rawequal(self.lua.state, self.push().index, self.lua.push_own(other).index) != 0
        })
    }

    /// Pushes the value's real metatable, if it has one. `__metatable` is ignored.
    pub fn metatable(self) -> Option<Table<'a>> {
        (!self.is_nil() && unsafe { ffi::lua_getmetatable(self.lua.room(1), self.index) } != 0)
            .then(|| Table(self.lua.last()))
    }

    /// Formats a number as Lua does.
    pub fn numeral(self) -> Option<String> {
        self.number()?;
        self.lua.scope(|| {
            let copy = self.push();
            unsafe { ffi::lua_tolstring(self.lua.state, copy.index, std::ptr::null_mut()) };
            copy.text()
        })
    }
}

// SAFETY, for the calls below: `checked` has confirmed that the slot still holds a table, and has made room.
impl<'a> Table<'a> {
    #[inline(always)]
    fn checked(self) -> State {
        assert!(self.0.slot().tt_ == layout::TABLE);
        self.0.lua.room(3)
    }

    /// Pushes a field.
    #[inline(always)]
    pub fn get_at(self, key: Value) -> Value<'a> {
        let state = self.checked();
        assert!(key.lua.state == state);
        match key.slot() {
            name @ TValue { tt_: layout::SHORT_STRING, .. } => unsafe {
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
            self.0.lua.push_own(key);
            self.0.lua.push_own(value);
            unsafe { ffi::lua_rawset(state, self.0.index) };
        }
    }

    pub fn set(self, name: &str, value: Value) {
        self.0.lua.scope(|| self.set_at(self.0.lua.push_text(name), value));
    }

    pub fn set_item(self, position: i64, value: Value) {
        let state = self.checked();
        self.0.lua.push_own(value);
        unsafe { ffi::lua_rawseti(state, self.0.index, position) };
    }

    pub fn len(self) -> i64 {
        unsafe { ffi::lua_rawlen(self.checked(), self.0.index) as i64 }
    }

    /// Lua checks for `__gc` only when a metatable is set. The field is hidden during that call, because a finalizer
    /// could run a script inside any allocation.
    pub fn set_metatable(self, meta: Option<Table>) {
        let lua = self.0.lua;
        lua.scope(|| {
            let finalizer = meta.and_then(|meta| Some((meta, meta.get("__gc").non_nil()?)));
            finalizer.inspect(|(meta, _)| meta.set("__gc", lua.push_nil()));
            let state = self.checked();
            meta.map_or_else(|| lua.push_nil(), |meta| lua.push_own(meta.0));
            assert!(lua.last().is_nil() || lua.last().table().is_some());
            unsafe { ffi::lua_setmetatable(state, self.0.index) };
            finalizer.inspect(|(meta, finalizer)| meta.set("__gc", *finalizer));
        });
    }

    /// Visits each key and value in Lua's own order, which scripts must never observe. If `visit` adds a key, other
    /// keys may be missed or visited twice.
    #[inline]
    pub fn try_for_each_unordered<E>(
        self,
        mut visit: impl FnMut(Value<'a>, Value<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let lua = self.0.lua;
        let mut index = 0;
        loop {
            self.checked();
            let Some((key, value, next)) = (unsafe { layout::entry_from(self.0.slot(), index) }) else {
                return Ok(());
            };
            index = next;
            lua.scope(|| visit(lua.push_slot(key.tt_, key.value_), lua.push_slot(value.tt_, value.value_)))?;
        }
    }
}
