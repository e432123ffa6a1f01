//! References that keep Lua values alive from Rust, off the stack.
//!
//! Dropping a `Ref` or a `Charge` releases its registry slot or its bytes. That would be wrong for a copy inside a
//! snapshot, or for a value from before a restore. So each belongs to a `Lease`, and releases nothing unless that lease
//! is the state's current lease.

use std::cell::{Cell, RefCell};
use std::num::NonZeroI32;
use std::ptr::null;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::{self, Payload, TValue};
use super::{FIRST_REF, Lua, Machine, Table, Value, WEAK_REFS, Weak};

/// Allocates the integer keys of a table, and reuses freed keys.
#[derive(Clone)]
struct IndexAllocator {
    free: Vec<i32>,
    next: i32,
}

impl IndexAllocator {
    #[inline]
    fn take(&mut self) -> i32 {
        self.free.pop().unwrap_or_else(|| {
            self.next += 1;
            self.next - 1
        })
    }
}

/// The index allocators for `Ref`s and for `WeakRef`s.
#[derive(Clone)]
pub(super) struct SavedIndices {
    strong: IndexAllocator,
    weak: IndexAllocator,
}

struct Lease {
    /// Null unless this lease is the machine's current lease.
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
        // SAFETY: a machine retires its lease before the machine is dropped.
        unsafe { self.machine.get().as_ref() }
    }

    /// Runs `copy`. Meanwhile, a clone of anything in this lease belongs to `successor`.
    fn pass_to<T>(&self, successor: Rc<Lease>, copy: impl FnOnce() -> T) -> T {
        self.successor.replace(Some(successor));
        let copied = copy();
        self.successor.take();
        copied
    }
}

pub(super) struct Refs {
    indices: RefCell<SavedIndices>,
    current: RefCell<Rc<Lease>>,
    /// The lease of everything inside any snapshot.
    in_snapshots: Rc<Lease>,
}

impl Refs {
    pub fn new() -> Refs {
        let from = |next| IndexAllocator { free: Vec::new(), next };
        let indices = RefCell::new(SavedIndices { strong: from(FIRST_REF), weak: from(1) });
        Refs { indices, current: RefCell::new(Lease::new(null())), in_snapshots: Lease::new(null()) }
    }

    pub fn begin(&self, machine: &Rc<Machine>) {
        self.current.replace(Lease::new(Rc::as_ptr(machine)));
    }

    pub fn retire(&self) {
        self.current.borrow().machine.set(null());
    }

    pub fn save(&self) -> SavedIndices {
        self.indices.borrow().clone()
    }

    /// Runs `copy` to make the copy that goes into a snapshot.
    pub fn copy_out<T>(&self, copy: impl FnOnce() -> T) -> T {
        self.current.borrow().pass_to(self.in_snapshots.clone(), copy)
    }

    /// Begins a new lease, and runs `copy` to make the copy that comes out of a snapshot.
    pub fn copy_in<T>(&self, machine: &Rc<Machine>, indices: &SavedIndices, copy: impl FnOnce() -> T) -> T {
        self.indices.replace(indices.clone());
        self.begin(machine);
        self.in_snapshots.pass_to(self.current.borrow().clone(), copy)
    }
}

/// Keeps a value alive.
pub struct Ref {
    lease: Rc<Lease>,
    /// The value's index in the registry.
    index: i32,
    /// Lua never moves objects, so this copy stays valid, and pushing the value needs no registry lookup.
    payload: Payload,
    tag: u8,
}

/// A reference that does not keep its object alive. `Lua::take_weak` frees its index for reuse.
#[derive(Clone)]
pub struct WeakRef(NonZeroI32);

/// Memory outside Lua that counts toward the scripts' limit until the `Charge` is dropped.
pub struct Charge(Rc<Lease>, usize);

/// Asks the processor to prefetch a value. A loop over many objects mostly waits for memory.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    prefetch_bytes(address.cast(), size_of::<T>());
}

#[inline(always)]
pub(super) fn prefetch_bytes(start: *const u8, length: usize) {
    for offset in (0..length).step_by(64).chain([length.saturating_sub(1)]) {
        let address = start.wrapping_add(offset);
        // SAFETY: a prefetch reads nothing, at any address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
        }
        let _ = address;
    }
}

impl Ref {
    /// Returns the machine that owns the value.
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
        prefetch_bytes(self.object().wrapping_sub(8), 48);
    }

    /// Call this some time after `prefetch`, because it reads the table itself.
    #[inline(always)]
    pub fn prefetch_fields(&self) {
        if self.tag == layout::TABLE && self.lease.machine().is_some() {
            // SAFETY: the value is a table, which this `Ref` keeps alive.
            let fields = unsafe { layout::fields(TValue { value_: self.payload, tt_: self.tag }) };
            prefetch_bytes(fields, 48);
        }
    }
}

impl Machine {
    /// The value must be alive.
    #[inline]
    unsafe fn set_registry_slot(&self, index: i32, value: TValue) {
        // SAFETY: the spare stack is empty, so it has room.
        unsafe {
            layout::push(self.spare.get(), value);
            ffi::lua_rawseti(self.spare.get(), ffi::LUA_REGISTRYINDEX, index.into());
        }
    }

    /// The value must be alive.
    #[inline]
    unsafe fn new_ref(&self, value: TValue) -> Ref {
        let index = self.refs.indices.borrow_mut().strong.take();
        // SAFETY: the caller keeps the value alive.
        unsafe { self.set_registry_slot(index, value) };
        Ref { lease: self.refs.current.borrow().clone(), index, payload: value.value_, tag: value.tt_ }
    }
}

impl Clone for Ref {
    fn clone(&self) -> Ref {
        match self.lease.successor.borrow().clone() {
            Some(lease) => Ref { lease, ..*self },
            // SAFETY: this `Ref` keeps the value alive.
            None => unsafe { self.machine().new_ref(TValue { value_: self.payload, tt_: self.tag }) },
        }
    }
}

impl Drop for Ref {
    #[inline]
    fn drop(&mut self) {
        if let Some(machine) = self.lease.machine() {
            // SAFETY: `false` is not an object. The registry slot exists, so nothing is allocated.
            unsafe { machine.set_registry_slot(self.index, TValue { tt_: layout::FALSE, ..TValue::NIL }) };
            machine.refs.indices.borrow_mut().strong.free.push(self.index);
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
    pub fn to_ref(self) -> Ref {
        // SAFETY: the value is on the stack.
        unsafe { self.lua.machine.new_ref(self.slot()) }
    }

    #[inline]
    pub fn to_weak_ref(self) -> WeakRef {
        let lua = self.lua;
        let index = self.lua.machine.refs.indices.borrow_mut().weak.take();
        lua.scope(|| lua.push_weak_refs().set_item(index.into(), self));
        WeakRef(NonZeroI32::new(index).expect("indices count from 1"))
    }
}

impl Lua {
    /// Stores a table permanently in a reserved registry slot, and returns the table's address.
    pub(super) fn register(&self, table: Table, slot: i64) -> *mut u8 {
        // SAFETY: the table is on the stack.
        unsafe {
            self.machine.set_registry_slot(slot as i32, table.0.slot());
            table.0.slot().value_.gc
        }
    }

    /// The addresses of the registry, and of the table of `WeakRef`s.
    pub(super) fn internal_tables(&self) -> [*mut u8; 2] {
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
    pub(super) fn check_ref(&self, reference: &Ref) {
        assert!(reference.lease.machine.get() == Rc::as_ptr(&self.machine));
    }

    #[inline(always)]
    pub(super) fn slot_of(&self, reference: &Ref) -> TValue {
        self.check_ref(reference);
        TValue { value_: reference.payload, tt_: reference.tag }
    }

    #[inline]
    pub fn push_ref(&self, reference: &Ref) -> Value<'_> {
        let TValue { value_, tt_ } = self.slot_of(reference);
        self.push_slot(tt_, value_)
    }

    /// Pushes the object, unless it has been collected.
    #[inline]
    pub fn take_weak(&self, WeakRef(index): WeakRef) -> Option<Value<'_>> {
        self.machine.refs.indices.borrow_mut().weak.free.push(index.get());
        self.push_weak_refs().item(index.get().into()).non_nil()
    }

    /// Counts `bytes` toward the memory limit. Returns `None` if that would exceed the limit.
    pub fn charge(&self, bytes: usize) -> Option<Charge> {
        self.machine.memory.used.update(|used| used + bytes);
        let charge = Charge(self.machine.refs.current.borrow().clone(), bytes);
        Some(charge).filter(|_| !self.is_over_memory_limit())
    }
}
