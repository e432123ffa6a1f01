//! Holding Lua values from Rust, off the stack.

use std::cell::{Cell, RefCell};
use std::num::NonZeroI32;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::{self, Payload, Slot};
use super::{Lua, Shared, Value, WEAK_REFS};

/// Hands out the positions of a table, and takes them back.
pub(super) struct Places {
    free: RefCell<Vec<i32>>,
    next: Cell<i32>,
}

impl Places {
    pub fn from(first: i32) -> Places {
        Places { free: RefCell::default(), next: Cell::new(first) }
    }

    #[inline]
    fn take(&self) -> i32 {
        self.free.borrow_mut().pop().unwrap_or_else(|| self.next.replace(self.next.get() + 1))
    }
}

/// Keeps a value alive.
pub struct Ref {
    pub(super) shared: Rc<Shared>,
    /// Its place in the registry.
    place: i32,
    /// Lua moves no object, so this copy stays good, and pushing it reads nothing from the registry.
    payload: Payload,
    tag: u8,
}

/// Finds an object for as long as something else keeps it alive. Its place is used again once it has been taken.
pub struct WeakRef(NonZeroI32);

/// Asks the processor to fetch what lies at an address. Ticks over many entities wait mostly for memory.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch reads nothing, at any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    let _ = address;
}

impl Ref {
    #[inline(always)]
    pub fn prefetch(&self) {
        // SAFETY: whatever the payload is, it is only used as a hint.
        let object = unsafe { self.payload.object };
        prefetch(object.wrapping_sub(8));
        prefetch(object.wrapping_add(32));
    }

    /// Best some time after `prefetch`, since it reads the table itself.
    #[inline(always)]
    pub fn prefetch_fields(&self) {
        if self.tag == layout::TABLE {
            // SAFETY: it is a table, which this keeps alive.
            let fields = unsafe { layout::fields(Slot { payload: self.payload, tag: self.tag }) };
            prefetch(fields);
            prefetch(fields.wrapping_add(47));
        }
    }
}

impl Clone for Ref {
    fn clone(&self) -> Ref {
        let spare = Lua { shared: self.shared.clone(), state: self.shared.spare.get() };
        spare.scope(|| spare.push_ref(self).keep())
    }
}

impl Drop for Ref {
    #[inline]
    fn drop(&mut self) {
        self.shared.release(self.place);
    }
}

impl Value<'_> {
    #[inline]
    pub fn keep(self) -> Ref {
        let (place, Slot { payload, tag }) = (self.lua.shared.refs.take(), self.slot());
        self.push();
        // SAFETY: the value has just been pushed.
        unsafe { ffi::lua_rawseti(self.lua.state, ffi::LUA_REGISTRYINDEX, place.into()) };
        Ref { shared: self.lua.shared.clone(), place, payload, tag }
    }

    #[inline]
    pub fn keep_weakly(self) -> WeakRef {
        let (lua, place) = (self.lua, self.lua.shared.weak_refs.take());
        lua.scope(|| lua.push_weak_table().set_item(place.into(), self));
        WeakRef(NonZeroI32::new(place).expect("places count from 1"))
    }
}

impl Lua {
    pub(super) fn make_weak_table(&self) {
        self.scope(|| {
            let (table, meta) = (self.push_table(), self.push_table());
            meta.set("__mode", self.push_text("v"));
            table.set_metatable(Some(meta));
            table.0.push();
            // SAFETY: the table has just been pushed.
            unsafe { ffi::lua_rawseti(self.state, ffi::LUA_REGISTRYINDEX, WEAK_REFS) };
        });
    }

    #[inline]
    fn push_weak_table(&self) -> super::Table<'_> {
        // SAFETY: there is room.
        unsafe { ffi::lua_rawgeti(self.room(1), ffi::LUA_REGISTRYINDEX, WEAK_REFS) };
        super::Table(self.last())
    }

    #[inline]
    pub fn push_ref(&self, kept: &Ref) -> Value<'_> {
        assert!(Rc::ptr_eq(&self.shared, &kept.shared));
        self.push_slot(kept.tag, kept.payload)
    }

    /// Pushes the object, unless it has been collected.
    #[inline]
    pub fn take_weak(&self, WeakRef(place): WeakRef) -> Option<Value<'_>> {
        self.shared.weak_refs.free.borrow_mut().push(place.get());
        self.push_weak_table().item(place.get().into()).given()
    }
}

impl Shared {
    fn release(&self, place: i32) {
        let spare = self.spare.get();
        // SAFETY: the spare stack is empty, and the place exists, so nothing is allocated.
        unsafe {
            ffi::lua_pushboolean(spare, 0);
            ffi::lua_rawseti(spare, ffi::LUA_REGISTRYINDEX, place.into());
        }
        self.refs.free.borrow_mut().push(place);
    }
}
