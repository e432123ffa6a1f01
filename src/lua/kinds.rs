//! Tables and userdata that represent the context's own types. An object's stamp says which kind it is.

use std::any::Any;
use std::ffi::c_int;
use std::rc::Rc;

use mlua_sys as ffi;

use self::sealed::Numbered;
use super::layout::TValue;
use super::memory::{SERIAL_BITS, stamp};
use super::{Lua, METATABLES, State, Table, Value, layout};

pub(super) const MAX_KINDS: usize = 1 << (u64::BITS - SERIAL_BITS);

const FIRST_SHARED: u8 = 10;

unsafe extern "C-unwind" {
    fn luaC_step(state: State);
}

/// A type of object, with one metatable. Kinds sort by their numbers, and the number decides how the object stores its
/// data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind(u8);

impl Kind {
    /// A table that carries an id. `collected_ids` returns the id once the table has been collected. As a key, the
    /// table is hashed by its id without the low 24 bits.
    pub const WITH_ID: Kind = Kind(1);

    /// A userdata that contains the `Plain` type with this `Number`.
    pub const fn numbered<const NUMBER: u8>() -> Kind {
        Kind(Number::<NUMBER>::NUMBER)
    }

    pub(super) const fn plain<T: Plain>() -> Kind {
        Kind(T::Number::NUMBER)
    }

    /// A userdata that keeps a Rust value alive. `number` is from 10 to 15. Snapshots share the value, so it must not
    /// change.
    pub const fn shared(number: u8) -> Kind {
        assert!(number >= FIRST_SHARED && (number as usize) < MAX_KINDS);
        Kind(number)
    }

    #[inline(always)]
    pub(super) fn number(self) -> u64 {
        self.0.into()
    }

    #[inline(always)]
    pub(super) fn has_external_data(number: u64) -> bool {
        number == Kind::WITH_ID.number() || number >= FIRST_SHARED.into()
    }

    #[inline(always)]
    pub(super) fn tag(self) -> u8 {
        if self == Kind::WITH_ID { layout::TABLE } else { layout::USERDATA }
    }
}

/// The number of a plain kind, from 2 to 9.
pub struct Number<const NUMBER: u8>;

mod sealed {
    pub trait Numbered {
        const NUMBER: u8;
    }
}

impl<const NUMBER: u8> Numbered for Number<NUMBER> {
    const NUMBER: u8 = {
        assert!(NUMBER > 1 && NUMBER < FIRST_SHARED);
        NUMBER
    };
}

/// Maps a `Number` to its data type. A `Number` can implement this trait only once, so no userdata is read as the wrong
/// type.
pub trait PlainNumber: Numbered {
    type Data;
}

/// Data that lives inside a userdata.
pub trait Plain: Copy + 'static {
    type Number: PlainNumber<Data = Self>;
    /// Whether the userdata also has one Lua user value.
    const HAS_USER_VALUE: bool = false;
}

// SAFETY, for the pushes below: `room` has made space for each.
impl Lua {
    /// Makes and pushes the metatable of a kind, which scripts can neither read nor replace.
    pub fn define(&self, Kind(number): Kind, name: &str) -> Table<'_> {
        let meta = self.push_table();
        self.scope(|| {
            meta.set("__metatable", self.push_text(name));
            meta.set("__name", self.push_text(name));
        });
        let address = self.register(meta, METATABLES + i64::from(number));
        assert!(self.machine.metatables[usize::from(number)].replace(address).is_null());
        meta
    }

    /// Stamps a new table or userdata, and gives it its kind's metatable.
    #[inline(always)]
    pub(super) unsafe fn set_kind(&self, object: TValue, kind: Kind, serial: Option<u64>) {
        let metatable = self.machine.metatables[usize::from(kind.0)].get();
        assert!(!metatable.is_null(), "a kind is defined before it is used");
        // SAFETY: the object has come from the allocator.
        unsafe {
            let header = stamp(object.value_.gc);
            header.write(kind.number() << SERIAL_BITS | serial.unwrap_or(header.read()));
            layout::set_metatable(object, metatable);
        }
    }

    #[inline(always)]
    fn stamp_last(&self, kind: Kind, serial: Option<u64>) -> Value<'_> {
        // SAFETY: callers have just pushed a table or a userdata.
        unsafe { self.set_kind(self.last().slot(), kind, serial) };
        self.last()
    }

    pub fn push_table_with_id(&self, id: u64) -> Table<'_> {
        assert!(id >> SERIAL_BITS == 0);
        self.push_table();
        Table(self.stamp_last(Kind::WITH_ID, Some(id)))
    }

    /// Takes the ids of the tables that have been collected since the last call. Nothing that a script sees may depend
    /// on these ids.
    pub fn collected_ids(&self) -> Vec<u64> {
        std::mem::take(&mut self.machine.memory.external.borrow_mut().collected)
    }

    /// Makes a userdata without Lua's help, and neither pushes it nor collects anything. Returns `None` at the memory
    /// limit, and for a type that has a user value.
    #[inline(always)]
    pub(super) fn new_plain<T: Plain>(&self, data: T) -> Option<TValue> {
        if T::HAS_USER_VALUE {
            return None;
        }
        let block = self.machine.memory.new_block(layout::userdata_size(size_of::<T>()), true);
        // SAFETY: the block is new, and has the size of this userdata.
        (!block.is_null()).then(|| unsafe {
            let userdata = layout::make_userdata(self.state, block, size_of::<T>());
            layout::contents(userdata).cast::<T>().write_unaligned(data);
            self.set_kind(userdata, Kind::plain::<T>(), None);
            userdata
        })
    }

    #[inline(always)]
    pub fn push_plain<T: Plain>(&self, data: T) -> Value<'_> {
        self.room(1);
        let Some(userdata) = self.new_plain(data) else { return self.push_plain_by_lua(data) };
        // SAFETY: the userdata is on the stack before anything is collected.
        unsafe {
            layout::push(self.state, userdata);
            if layout::is_in_debt(self.state) {
                luaC_step(self.state);
            }
        }
        self.last()
    }

    #[inline(never)]
    fn push_plain_by_lua<T: Plain>(&self, data: T) -> Value<'_> {
        unsafe {
            ffi::lua_newuserdatauv(self.room(1), size_of::<T>(), T::HAS_USER_VALUE.into())
                .cast::<T>()
                .write_unaligned(data)
        };
        self.stamp_last(Kind::plain::<T>(), None)
    }

    /// Pushes a userdata for a Rust value that occupies `bytes` outside Lua.
    pub fn push_shared(&self, kind: Kind, shared: Rc<dyn Any>, bytes: usize) -> Value<'_> {
        assert!(kind.0 >= FIRST_SHARED);
        let memory = &self.machine.memory;
        memory.used.update(|used| used + bytes);
        unsafe {
            if bytes >= 1024 {
                ffi::lua_gc(self.state, ffi::LUA_GCSTEP, (bytes >> 10) as c_int);
            }
            ffi::lua_newuserdatauv(self.room(1), 0, 0);
        }
        let value = self.stamp_last(kind, None);
        memory.external.borrow_mut().shared.extend(value.stamp().map(|stamp| (stamp, (shared, bytes))));
        value
    }
}

// SAFETY, for the reads below: each follows a check of the value's tag or stamp.
impl Value<'_> {
    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.id_as(kind).is_some()
    }

    /// Returns the id if the value is of this kind. See `Operand::id_as`.
    #[inline(always)]
    pub fn id_as(self, kind: Kind) -> Option<u64> {
        self.operand().id_as(kind)
    }

    #[inline(always)]
    fn data<T: Plain>(self) -> Option<*mut T> {
        self.is(Kind::plain::<T>()).then(|| unsafe {
            if T::HAS_USER_VALUE {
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
        let external = self.lua.machine.memory.external.borrow();
        external.shared.get(&self.stamp()?)?.0.clone().downcast().ok()
    }
}
