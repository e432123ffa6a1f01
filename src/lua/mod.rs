//! A safe interface to Lua's C API. All of Retake's `unsafe` is in this folder, which knows nothing of games.
//!
//! Lua reports errors and yields by `longjmp`, which must never cross a Rust frame that owns anything. So Rust uses
//! only calls that run no Lua code. These calls cannot fail, because an allocation made for Rust either succeeds or
//! ends the process. Lua code runs only inside `resume`. A native, which is a Lua function written in Rust, raises an
//! error or yields by returning to `native::enter`.
#![allow(unsafe_code)]

mod arena;
mod bytecode;
mod calls;
mod code;
mod collector;
mod config;
mod fast_path;
mod heap;
mod hook;
mod kinds;
mod layout;
mod memory;
mod native;
mod operand;
mod order;
mod refs;
mod snapshot;
#[cfg(test)]
mod tests;
mod thread;
mod timeout;
mod value;

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::ptr::null_mut;
use std::rc::Rc;

use mlua_sys as ffi;

pub use bytecode::{Name, ResultUse};
pub use calls::{Call, Site, SourceLine, VariableKind};
pub use code::{Capture, Function, RunTag, Runs};
pub use collector::{HeapCount, Weak};
pub use fast_path::{Answer, Answers, FastPath, FastPathEntry};
pub use heap::{Code, Contents, Heap, HeapValue, Slot, Upgrade, Upvalue, Write};
pub use hook::{HookEvent, Watch};
pub use kinds::{Kind, Number, Plain, PlainNumber};
pub use layout::Metamethod;
pub use memory::MEMORY_LIMIT;
pub use native::{Calls, Context, Native, Reply};
pub use operand::Operand;
pub use refs::{Charge, Ref, WeakRef, prefetch};
pub use snapshot::Snapshot;
pub use thread::{Resumed, Status, Thread};
pub use timeout::{Clock, Halt, TIME_LIMIT};
pub use value::{Table, Type, Value};

type State = *mut ffi::lua_State;

/// The registry's slots, in order: Lua's own, a metatable for each `Kind`, the relay coroutine, a metatable for each
/// `Weak`, the table of `WeakRef`s, the spare coroutine, the methods of each `Kind`, and all `Ref`s.
const METATABLES: i64 = 3;
const RELAY: i64 = 27;
const WEAK_METATABLES: i64 = 28;
const WEAK_REFS: i64 = 30;
const SPARE: i64 = 31;
const METHODS: i64 = 32;
const FIRST_REF: i32 = 48;

/// A Lua state, and the coroutine whose stack is in use. Inside a native that is the calling coroutine, and otherwise
/// the main coroutine.
pub struct Lua {
    machine: Rc<Machine>,
    state: State,
}

thread_local! {
    /// The coroutine that is running on this thread, for the code in Lua's libraries that has no pointer to it.
    static RUNNING: Cell<State> = const { Cell::new(null_mut()) };
}

/// The fields that the VM accesses directly. They must match `retake_vm` in `config.h`.
#[derive(Default)]
#[repr(C)]
struct VmFields {
    fuel: Cell<i32>,
    /// How many objects have been assigned a hash number because they became table keys.
    keys_numbered: Cell<u32>,
    /// A bit for each active `RunTag`, and `hook::ALL_FUNCTIONS` while lines are watched.
    run_tags: Cell<u64>,
    fast_metamethods: fast_path::FastMetamethods,
}

/// The data that all coroutines of one state share. The state is never closed, but is freed with its arena.
#[repr(C)]
struct Machine {
    /// This field must come first, because the VM expects it there.
    vm: VmFields,
    main: Cell<State>,
    /// A coroutine that never runs, whose stack is free whenever a `Ref` is dropped.
    spare: Cell<State>,
    /// The coroutine that is running a native on behalf of a coroutine whose stack is nearly full.
    relay: Cell<State>,
    /// The context that natives receive. It is set from a live `&mut` for the duration of each `resume`.
    context: Cell<*mut ()>,
    context_type: TypeId,
    /// The innermost running coroutine, or null.
    running: Cell<*const calls::Running>,
    watch: RefCell<Watch>,
    /// `hook::report` for the context's type.
    report: unsafe fn(State, HookEvent),
    has_known_layout: Cell<bool>,
    memory: memory::Memory,
    collector: collector::Collector,
    timeout: timeout::Timeout,
    halt: Cell<Option<Halt>>,
    /// The time that functions record when they first run.
    time: Cell<u64>,
    /// Whether a `Heap` exists.
    is_paused: Cell<bool>,
    refs: refs::Refs,
    /// Indexed by `Kind`. The registry keeps these metatables alive.
    metatables: [Cell<*mut u8>; kinds::MAX_KINDS],
    /// The tables of methods that fast paths read, kept in the same way.
    methods: [Cell<*mut u8>; kinds::MAX_KINDS],
    /// Where scripts were when they were halted.
    halted_at: RefCell<Option<Site>>,
    /// The standard library's functions have no serial, so they sort by this list.
    library: RefCell<Vec<usize>>,
}

impl Machine {
    /// `state` must be alive.
    #[inline(always)]
    unsafe fn of(state: State) -> *const Machine {
        // SAFETY: every coroutine's extra space points to its machine.
        unsafe { ffi::lua_getextraspace(state).cast::<*const Machine>().read() }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.refs.retire();
    }
}

impl Lua {
    /// Creates a state whose natives receive a `C`. It has `debug`, and the standard libraries that reach nothing
    /// outside the state.
    pub fn new<C: Context>() -> Lua {
        let machine = Rc::new(Machine {
            vm: VmFields { run_tags: Cell::new(1), ..VmFields::default() },
            main: Cell::new(null_mut()),
            spare: Cell::new(null_mut()),
            relay: Cell::new(null_mut()),
            context: Cell::new(null_mut()),
            context_type: TypeId::of::<C>(),
            running: Cell::new(std::ptr::null()),
            watch: RefCell::default(),
            report: hook::report::<C>,
            has_known_layout: Cell::new(false),
            memory: memory::Memory::new(),
            collector: Default::default(),
            timeout: Default::default(),
            halt: Cell::new(None),
            time: Cell::new(0),
            is_paused: Cell::new(false),
            refs: refs::Refs::new(),
            metatables: Default::default(),
            methods: Default::default(),
            halted_at: RefCell::default(),
            library: RefCell::default(),
        });
        // SAFETY: the machine owns the state's memory, so it outlives the state.
        let main = unsafe { ffi::lua_newstate(memory::allocate, Rc::as_ptr(&machine).cast_mut().cast()) };
        assert!(!main.is_null(), "there is memory for an empty Lua state");
        assert!(
            machine.has_known_layout.get(),
            "the Lua in this program is not laid out as Retake expects. Is another Lua linked in, or do CFLAGS change it?"
        );
        machine.main.set(main);
        machine.refs.begin(&machine);
        let lua = Lua { machine, state: main };
        lua.open_libraries();
        lua.start_collector();
        lua.make_table_of_weak_refs();
        lua.list_library();
        lua
    }

    fn open_libraries(&self) {
        let libraries: [(&CStr, ffi::lua_CFunction); 7] = [
            (c"_G", ffi::luaopen_base),
            (c"string", ffi::luaopen_string),
            (c"table", ffi::luaopen_table),
            (c"math", ffi::luaopen_math),
            (c"utf8", ffi::luaopen_utf8),
            (c"coroutine", ffi::luaopen_coroutine),
            (c"debug", ffi::luaopen_debug),
        ];
        let main = self.state;
        // SAFETY: opening libraries runs no script. New coroutines copy the main coroutine's extra space.
        unsafe {
            ffi::lua_getextraspace(main).cast::<*const Machine>().write(Rc::as_ptr(&self.machine));
            for slot in METATABLES..FIRST_REF.into() {
                ffi::lua_pushboolean(main, 0);
                ffi::lua_rawseti(main, ffi::LUA_REGISTRYINDEX, slot);
            }
            self.machine.spare.set(ffi::lua_newthread(main));
            ffi::lua_rawseti(main, ffi::LUA_REGISTRYINDEX, SPARE);
            for (name, open) in libraries {
                ffi::luaL_requiref(main, name.as_ptr(), open, 1);
                ffi::lua_pop(main, 1);
            }
        }
    }

    #[inline(always)]
    fn check_context<C: Context>(&self) {
        assert!(self.machine.context_type == TypeId::of::<C>());
    }

    /// The number of values on the stack. When a native starts, these values are its arguments.
    #[inline]
    pub fn top(&self) -> i32 {
        // SAFETY: the running state is alive.
        unsafe { layout::height(self.state) }
    }

    /// Sets the number of values on the stack to `count`, by dropping values or by pushing nil.
    #[inline]
    pub fn truncate(&self, count: i32) {
        // SAFETY: there is room, and Rust marks no slot as to be closed.
        unsafe {
            match self.top() - count.max(0) {
                excess @ 0.. => layout::pop(self.state, excess),
                missing => ffi::lua_settop(self.room(-missing), count),
            }
        }
    }

    /// Drops whatever `work` leaves on the stack.
    #[inline]
    pub fn scope<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.top();
        let outcome = work();
        self.truncate(before);
        outcome
    }

    /// Makes room for `slots` more values, and returns the running state. `native::enter` keeps the stack far from its
    /// limit.
    #[inline]
    fn room(&self, slots: c_int) -> State {
        // SAFETY: the running state is alive.
        if !unsafe { layout::has_room(self.state, slots) } {
            self.make_room(slots);
        }
        self.state
    }

    #[cold]
    fn make_room(&self, slots: c_int) {
        // SAFETY: the running state is alive.
        assert!(unsafe { ffi::lua_checkstack(self.state, slots + 8) != 0 });
    }

    /// Compiles `text` and pushes the chunk, or the error message on failure. Binary chunks are rejected.
    pub fn load(&self, name: &str, text: &str) -> Result<Value<'_>, String> {
        let name = std::ffi::CString::new(name.replace('\0', "")).unwrap_or_default();
        // SAFETY: loading is protected, and both strings outlive it.
        let status = unsafe {
            ffi::luaL_loadbufferx(
                self.room(2),
                text.as_ptr().cast(),
                text.len(),
                name.as_ptr(),
                c"t".as_ptr(),
            )
        };
        if status != ffi::LUA_OK {
            return Err(self.last().text().unwrap_or_default());
        }
        // SAFETY: a Lua function has just been pushed.
        unsafe {
            let chunk = layout::prototype(self.last().slot());
            code::flag_strings(chunk);
            calls::number_file(self, chunk);
        }
        Ok(self.last())
    }

    /// The bytes that scripts hold.
    pub fn memory_used(&self) -> usize {
        self.machine.memory.used.get()
    }
}
