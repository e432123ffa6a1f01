//! Tables and userdata that stand for things of the context's own. A stamp tells their kinds apart.

use std::any::Any;
use std::ffi::c_int;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::TValue;
use super::memory::{SERIAL_BITS, stamp};
use super::{Lua, METATABLES, Table, Value, layout};

pub(super) const MOST_KINDS: usize = 1 << (u64::BITS - SERIAL_BITS);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    WithId,
    Plain,
    Shared,
}

/// A kind of thing, with one metatable. Kinds sort by their numbers, from 1 to 15, and no two may have the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind(u8, Form);

impl Kind {
    /// A table that carries a number, which `collected_ids` gives back in the end.
    pub const fn with_id(number: u8) -> Kind {
        Kind(number, Form::WithId)
    }

    /// A userdata with a `Plain` inside.
    pub const fn plain(number: u8) -> Kind {
        Kind(number, Form::Plain)
    }

    /// A userdata that keeps a Rust value alive. Snapshots share that value, so it must not change.
    pub const fn shared(number: u8) -> Kind {
        Kind(number, Form::Shared)
    }

    #[inline(always)]
    pub(super) fn number(self) -> u64 {
        self.0.into()
    }

    #[inline(always)]
    pub(super) fn tag(self) -> u8 {
        if self.1 == Form::WithId { layout::TABLE } else { layout::USERDATA }
    }
}

/// Data that lives inside a userdata. No two types may name one `KIND`.
pub trait Plain: Copy {
    const KIND: Kind;
    /// Whether it also holds one Lua value.
    const HOLDS: bool = false;
}

// SAFETY, for the pushes below: `room` has made space for each.
impl Lua {
    /// Makes and pushes the metatable of a kind, which scripts can neither read nor replace.
    pub fn define(&self, Kind(number, form): Kind, name: &str) -> Table<'_> {
        let (meta, memory) = (self.push_table(), &self.machine.memory);
        self.scope(|| {
            meta.set("__metatable", self.push_text(name));
            meta.set("__name", self.push_text(name));
        });
        let address = self.register(meta, METATABLES + i64::from(number));
        assert!(number > 0 && self.machine.metatables[usize::from(number)].replace(address).is_null());
        memory.kinds_with_ids.update(|kinds| kinds | u16::from(form == Form::WithId) << number);
        memory.shared_kinds.update(|kinds| kinds | u16::from(form == Form::Shared) << number);
        meta
    }

    /// Stamps a new table or userdata, and gives it its kind's metatable.
    #[inline(always)]
    pub(super) unsafe fn brand(&self, object: TValue, kind: Kind, serial: Option<u64>) {
        let metatable = self.machine.metatables[usize::from(kind.0)].get();
        assert!(!metatable.is_null(), "a kind is defined before it is used");
        // SAFETY: the object has come from the allocator.
        unsafe {
            let mark = stamp(object.value_.gc);
            mark.write(kind.number() << SERIAL_BITS | serial.unwrap_or(mark.read()));
            layout::set_metatable(object, metatable);
        }
    }

    #[inline(always)]
    fn brand_last(&self, kind: Kind, serial: Option<u64>) -> Value<'_> {
        // SAFETY: callers have just pushed a table or a userdata.
        unsafe { self.brand(self.last().slot(), kind, serial) };
        self.last()
    }

    pub fn push_table_with_id(&self, kind: Kind, id: u64) -> Table<'_> {
        assert!(kind.1 == Form::WithId && id >> SERIAL_BITS == 0);
        self.push_table();
        Table(self.brand_last(kind, Some(id)))
    }

    /// The ids of the tables that have been collected since the last call. Nothing that a script sees may depend on them.
    pub fn collected_ids(&self) -> Vec<u64> {
        std::mem::take(&mut self.machine.memory.belongings.borrow_mut().collected)
    }

    #[inline(always)]
    pub fn push_plain<T: Plain>(&self, data: T) -> Value<'_> {
        unsafe {
            ffi::lua_newuserdatauv(self.room(1), size_of::<T>(), T::HOLDS.into())
                .cast::<T>()
                .write_unaligned(data)
        };
        self.brand_last(T::KIND, None)
    }

    /// Pushes a userdata for a Rust value, which holds `bytes` outside Lua.
    pub fn push_shared(&self, kind: Kind, shared: Rc<dyn Any>, bytes: usize) -> Value<'_> {
        assert!(kind.1 == Form::Shared);
        let memory = &self.machine.memory;
        memory.used.update(|used| used + bytes);
        unsafe {
            if bytes >= 1024 {
                ffi::lua_gc(self.state, ffi::LUA_GCSTEP, (bytes >> 10) as c_int);
            }
            ffi::lua_newuserdatauv(self.room(1), 0, 0);
        }
        let value = self.brand_last(kind, None);
        memory.belongings.borrow_mut().shared.extend(value.stamp().map(|stamp| (stamp, (shared, bytes))));
        value
    }
}

// SAFETY, for the reads below: each follows a check of the value's tag or stamp.
impl Value<'_> {
    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.id_as(kind).is_some()
    }

    /// Its id or its serial, if it is of this kind.
    #[inline(always)]
    pub fn id_as(self, kind: Kind) -> Option<u64> {
        self.operand().id_as(kind)
    }

    #[inline(always)]
    fn data<T: Plain>(self) -> Option<*mut T> {
        self.is(T::KIND).then(|| unsafe {
            if T::HOLDS {
                ffi::lua_touserdata(self.lua.state, self.index()).cast()
            } else {
                layout::contents(self.slot()).cast()
            }
        })
    }

    #[inline(always)]
    pub fn plain<T: Plain>(self) -> Option<T> {
        self.data::<T>().map(|data| unsafe { data.read_unaligned() })
    }

    pub fn set_plain<T: Plain>(self, new: T) {
        if let Some(data) = self.data::<T>() {
            unsafe { data.write_unaligned(new) };
        }
    }

    pub fn shared<T: Any>(self) -> Option<Rc<T>> {
        let belongings = self.lua.machine.memory.belongings.borrow();
        belongings.shared.get(&self.stamp()?)?.0.clone().downcast().ok()
    }
}
