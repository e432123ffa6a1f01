//! Holding Lua values from Rust, off the stack.
//!
//! A `Ref` or a `Charge` gives back what it holds when it is dropped. That would be wrong for one inside a snapshot, or
//! for one from before a restore. So each belongs to a `Lease`, and does nothing unless that is the state's present one.

use std::cell::{Cell, RefCell};
use std::num::NonZeroI32;
use std::ptr::null;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::{self, Payload, TValue};
use super::{FIRST_REF, Lua, Machine, Table, Value, WEAK_REFS, Weak};

/// Hands out the positions of a table, and takes them back.
#[derive(Clone)]
struct Places {
    free: Vec<i32>,
    next: i32,
}

impl Places {
    #[inline]
    fn take(&mut self) -> i32 {
        self.free.pop().unwrap_or_else(|| {
            self.next += 1;
            self.next - 1
        })
    }
}

/// The places of `Ref`s and of `WeakRef`s.
#[derive(Clone)]
pub(super) struct Saved {
    strong: Places,
    weak: Places,
}

struct Lease {
    /// Null unless this is that machine's present lease.
    machine: Cell<*const Machine>,
    /// While a context is being copied, the lease that the copies belong to.
    successor: RefCell<Option<Rc<Lease>>>,
}

impl Lease {
    fn new(machine: *const Machine) -> Rc<Lease> {
        Rc::new(Lease { machine: Cell::new(machine), successor: RefCell::default() })
    }

    #[inline(always)]
    fn machine(&self) -> Option<&Machine> {
        // SAFETY: a machine retires its lease before it goes.
        unsafe { self.machine.get().as_ref() }
    }

    /// Runs `copy`, in which clones of what belongs to this lease belong to `successor`.
    fn pass_to<T>(&self, successor: Rc<Lease>, copy: impl FnOnce() -> T) -> T {
        self.successor.replace(Some(successor));
        let copied = copy();
        self.successor.take();
        copied
    }
}

pub(super) struct Refs {
    places: RefCell<Saved>,
    present: RefCell<Rc<Lease>>,
    /// What is inside any snapshot belongs to this.
    in_snapshots: Rc<Lease>,
}

impl Refs {
    pub fn new() -> Refs {
        let from = |next| Places { free: Vec::new(), next };
        let places = RefCell::new(Saved { strong: from(FIRST_REF), weak: from(1) });
        Refs { places, present: RefCell::new(Lease::new(null())), in_snapshots: Lease::new(null()) }
    }

    pub fn begin(&self, machine: &Rc<Machine>) {
        self.present.replace(Lease::new(Rc::as_ptr(machine)));
    }

    pub fn retire(&self) {
        self.present.borrow().machine.set(null());
    }

    pub fn save(&self) -> Saved {
        self.places.borrow().clone()
    }

    /// Runs `copy` to make what goes into a snapshot.
    pub fn copy_out<T>(&self, copy: impl FnOnce() -> T) -> T {
        self.present.borrow().pass_to(self.in_snapshots.clone(), copy)
    }

    /// Begins a new lease, and runs `copy` to make what comes out of a snapshot.
    pub fn copy_in<T>(&self, machine: &Rc<Machine>, places: &Saved, copy: impl FnOnce() -> T) -> T {
        self.places.replace(places.clone());
        self.begin(machine);
        self.in_snapshots.pass_to(self.present.borrow().clone(), copy)
    }
}

/// Keeps a value alive.
pub struct Ref {
    lease: Rc<Lease>,
    /// Its place in the registry.
    place: i32,
    /// Lua moves no object, so this copy stays good, and pushing it reads nothing from the registry.
    payload: Payload,
    tag: u8,
}

/// Finds an object for as long as something else keeps it alive. Its place is used again once it has been taken.
#[derive(Clone)]
pub struct WeakRef(NonZeroI32);

/// Memory outside Lua that counts toward the scripts' limit for as long as this is kept.
pub struct Charge(Rc<Lease>, usize);

/// Asks the processor to fetch what lies at an address. A walk over many objects waits mostly for memory.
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
    /// The machine in which it keeps its value alive.
    #[inline(always)]
    pub(super) fn machine(&self) -> &Machine {
        self.lease.machine().expect("a Ref from before a restore is not used after it")
    }

    #[inline(always)]
    pub(super) fn object(&self) -> *mut u8 {
        // SAFETY: every payload is as large as an address.
        unsafe { self.payload.gc }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(self.object().wrapping_sub(8));
        prefetch(self.object().wrapping_add(32));
    }

    /// Best some time after `prefetch`, since it reads the table itself.
    #[inline(always)]
    pub fn prefetch_fields(&self) {
        if self.tag == layout::TABLE && self.lease.machine().is_some() {
            // SAFETY: it is a table, which this keeps alive.
            let fields = unsafe { layout::fields(TValue { value_: self.payload, tt_: self.tag }) };
            prefetch(fields);
            prefetch(fields.wrapping_add(47));
        }
    }
}

impl Machine {
    /// The value must be alive.
    #[inline]
    unsafe fn set_place(&self, place: i32, value: TValue) {
        // SAFETY: the spare stack is empty, so it has room.
        unsafe {
            layout::push(self.spare.get(), value);
            ffi::lua_rawseti(self.spare.get(), ffi::LUA_REGISTRYINDEX, place.into());
        }
    }

    /// The value must be alive.
    #[inline]
    unsafe fn keep(&self, value: TValue) -> Ref {
        let place = self.refs.places.borrow_mut().strong.take();
        // SAFETY: as the caller says.
        unsafe { self.set_place(place, value) };
        Ref { lease: self.refs.present.borrow().clone(), place, payload: value.value_, tag: value.tt_ }
    }
}

impl Clone for Ref {
    fn clone(&self) -> Ref {
        match self.lease.successor.borrow().clone() {
            Some(lease) => Ref { lease, ..*self },
            // SAFETY: this keeps the value alive.
            None => unsafe { self.machine().keep(TValue { value_: self.payload, tt_: self.tag }) },
        }
    }
}

impl Drop for Ref {
    #[inline]
    fn drop(&mut self) {
        if let Some(machine) = self.lease.machine() {
            // SAFETY: `false` is no object. The place exists, so nothing is allocated.
            unsafe { machine.set_place(self.place, TValue { tt_: layout::FALSE, ..TValue::NIL }) };
            machine.refs.places.borrow_mut().strong.free.push(self.place);
        }
    }
}

impl Clone for Charge {
    fn clone(&self) -> Charge {
        let successor = self.0.successor.borrow().clone();
        if let (None, Some(machine)) = (&successor, self.0.machine()) {
            machine.memory.used.update(|used| used + self.1);
        }
        Charge(successor.unwrap_or_else(|| self.0.clone()), self.1)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some(machine) = self.0.machine() {
            machine.memory.used.update(|used| used - self.1);
        }
    }
}

impl Value<'_> {
    #[inline]
    pub fn keep(self) -> Ref {
        // SAFETY: it is on the stack.
        unsafe { self.lua.machine.keep(self.slot()) }
    }

    #[inline]
    pub fn keep_weakly(self) -> WeakRef {
        let lua = self.lua;
        let place = self.lua.machine.refs.places.borrow_mut().weak.take();
        lua.scope(|| lua.push_weak_refs().set_item(place.into(), self));
        WeakRef(NonZeroI32::new(place).expect("places count from 1"))
    }
}

impl Lua {
    /// Keeps a table for good in one of the registry's own slots, and gives its address.
    pub(super) fn register(&self, table: Table, slot: i64) -> *mut u8 {
        // SAFETY: the table is on the stack.
        unsafe {
            self.machine.set_place(slot as i32, table.0.slot());
            table.0.slot().value_.gc
        }
    }

    /// The addresses of the registry, and of the table of `WeakRef`s.
    pub(super) fn own_tables(&self) -> [*mut u8; 2] {
        self.scope(|| {
            // SAFETY: there is room, and both values are tables.
            unsafe {
                ffi::lua_pushvalue(self.room(1), ffi::LUA_REGISTRYINDEX);
                [self.last().slot().value_.gc, self.push_weak_refs().0.slot().value_.gc]
            }
        })
    }

    pub(super) fn make_table_of_weak_refs(&self) {
        self.scope(|| self.register(self.push_weak_table(Weak::Values), WEAK_REFS));
    }

    #[inline]
    fn push_weak_refs(&self) -> Table<'_> {
        // SAFETY: there is room.
        unsafe { ffi::lua_rawgeti(self.room(1), ffi::LUA_REGISTRYINDEX, WEAK_REFS) };
        Table(self.last())
    }

    #[inline(always)]
    pub(super) fn check_ref(&self, kept: &Ref) {
        assert!(kept.lease.machine.get() == Rc::as_ptr(&self.machine));
    }

    #[inline(always)]
    pub(super) fn slot_of(&self, kept: &Ref) -> TValue {
        self.check_ref(kept);
        TValue { value_: kept.payload, tt_: kept.tag }
    }

    #[inline]
    pub fn push_ref(&self, kept: &Ref) -> Value<'_> {
        let TValue { value_, tt_ } = self.slot_of(kept);
        self.push_slot(tt_, value_)
    }

    /// Pushes the object, unless it has been collected.
    #[inline]
    pub fn take_weak(&self, WeakRef(place): WeakRef) -> Option<Value<'_>> {
        self.machine.refs.places.borrow_mut().weak.free.push(place.get());
        self.push_weak_refs().item(place.get().into()).given()
    }

    /// Fails if that would pass the limit.
    pub fn charge(&self, bytes: usize) -> Option<Charge> {
        self.machine.memory.used.update(|used| used + bytes);
        let charge = Charge(self.machine.refs.present.borrow().clone(), bytes);
        Some(charge).filter(|_| !self.is_full())
    }
}
