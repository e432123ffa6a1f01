//! Lua's C interface behind a safe one. All of Retake's `unsafe` is in this folder.
//!
//! Lua reports errors and yields by `longjmp`, which must never cross a Rust frame that owns anything. So
//! Rust only uses calls that run no Lua and, since its allocations are never refused, cannot fail. Lua code
//! runs only inside `resume`, and natives raise errors and yield by returning to `native::enter`.
#![allow(unsafe_code)]

mod layout;
mod memory;
mod native;
mod order;
mod refs;
mod shortcut;
mod thread;
mod value;
mod watchdog;

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use mlua_sys as ffi;

pub use memory::MEMORY_LIMIT;
pub use native::{Answer, Native, Reply, Stop};
pub use refs::{Ref, WeakRef, prefetch};
pub use shortcut::{Answers, Quick, Shortcut};
pub use thread::{Resumed, Site, Status, Thread};
pub use value::{Kind, Plain, Table, Type, Value};
pub use watchdog::{Halt, PATIENCE, on_stuck};

use super::Host;

type State = *mut ffi::lua_State;

/// Registry slots: Lua's own, a metatable for each `Kind`, the table of `WeakRef`s, the spare coroutine, and `Ref`s.
const METATABLES: i64 = 3;
const WEAK_REFS: i64 = 30;
const SPARE: i64 = 31;
const FIRST_REF: i32 = 32;
/// The collector's pace and step size. They spread a cycle over many ticks, where Lua's own would do it in three.
const COLLECTOR: [c_int; 2] = [12, 10];
/// It starts when the heap has grown by this share, or by the bytes that `allow_garbage` was given if those are more.
const LEAST_GROWTH: f64 = 0.4;

/// A Lua state, and the coroutine whose stack is used: for a native the one that called it, and else the main one.
pub struct Lua {
    shared: Rc<Shared>,
    state: State,
}

struct Shared {
    main: State,
    /// A coroutine that never runs, whose stack is free whenever a `Ref` is dropped.
    spare: Cell<State>,
    /// Whom natives work on. It is set, from a live `&mut`, for the length of each `resume`.
    host: Cell<*mut Host>,
    memory: Box<memory::Memory>,
    watch: Arc<watchdog::Watch>,
    refs: refs::Places,
    weak_refs: refs::Places,
    /// By `Kind`. The registry keeps them alive.
    metatables: [Cell<*mut u8>; Kind::Motion as usize + 1],
    /// Where the game was when it was halted.
    halted_at: RefCell<Option<Site>>,
    /// The standard library's functions have no serial, so they sort by this list.
    library: RefCell<Vec<usize>>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.watch.retire();
        // SAFETY: this is the last owner, so nothing is running or can reach the state again.
        unsafe { ffi::lua_close(self.main) }
    }
}

/// Memory outside Lua that counts toward the scripts' limit for as long as this is kept.
pub struct Charge(Rc<Shared>, usize);

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.memory.used.update(|used| used - self.1);
    }
}

impl Lua {
    /// A state with the libraries that reach nothing outside it, and `debug`, which the sandbox cuts down.
    pub fn new() -> Lua {
        let watch = watchdog::Watch::start();
        let memory = Box::new(memory::Memory::new(watch.clone()));
        // SAFETY: the allocator's data is boxed, and is dropped only after the state is closed.
        let main =
            unsafe { ffi::lua_newstate(memory::allocate, std::ptr::from_ref(&*memory).cast_mut().cast()) };
        assert!(!main.is_null(), "there is memory for an empty Lua state");
        watch.running.store(main, Relaxed);
        let shared = Rc::new(Shared {
            main,
            spare: Cell::new(main),
            host: Cell::new(std::ptr::null_mut()),
            memory,
            watch,
            refs: refs::Places::from(FIRST_REF),
            weak_refs: refs::Places::from(1),
            metatables: Default::default(),
            halted_at: RefCell::default(),
            library: RefCell::default(),
        });
        let lua = Lua { shared, state: main };
        let libraries: [(&CStr, ffi::lua_CFunction); 7] = [
            (c"_G", ffi::luaopen_base),
            (c"string", ffi::luaopen_string),
            (c"table", ffi::luaopen_table),
            (c"math", ffi::luaopen_math),
            (c"utf8", ffi::luaopen_utf8),
            (c"coroutine", ffi::luaopen_coroutine),
            (c"debug", ffi::luaopen_debug),
        ];
        // SAFETY: opening libraries runs no script. New coroutines copy the main one's extra space.
        unsafe {
            ffi::lua_getextraspace(main).cast::<*const Shared>().write(Rc::as_ptr(&lua.shared));
            for slot in METATABLES..FIRST_REF.into() {
                ffi::lua_pushboolean(main, 0);
                ffi::lua_rawseti(main, ffi::LUA_REGISTRYINDEX, slot);
            }
            lua.shared.spare.set(ffi::lua_newthread(main));
            ffi::lua_rawseti(main, ffi::LUA_REGISTRYINDEX, SPARE);
            ffi::lua_gc(main, ffi::LUA_GCINC, 0, COLLECTOR[0], COLLECTOR[1]);
            for (name, open) in libraries {
                ffi::luaL_requiref(main, name.as_ptr(), open, 1);
                ffi::lua_pop(main, 1);
            }
        }
        lua.make_weak_table();
        lua.list_library();
        lua
    }

    /// How many values the stack holds. In a native, at first, its arguments.
    #[inline]
    pub fn top(&self) -> i32 {
        // SAFETY: the running state is alive.
        unsafe { layout::height(self.state) }
    }

    /// Drops all but the first `count` values, or fills up to them with nil.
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

    /// The running state, with room on its stack. `native::enter` keeps the stack far from its limit.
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

    /// Pushes the compiled chunk, or else the error. Binary chunks do not load.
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
        if status == ffi::LUA_OK { Ok(self.last()) } else { Err(self.last().text().unwrap_or_default()) }
    }

    /// Lets at least so much garbage gather between cycles of the collector, each of which reads the whole heap.
    pub fn allow_garbage(&self, bytes: usize) {
        // SAFETY: the state is alive, and this only sets a number. Lua takes none above 1023.
        unsafe {
            let growth = (bytes as f64 / layout::living_bytes(self.state) as f64).clamp(LEAST_GROWTH, 9.0);
            ffi::lua_gc(self.state, ffi::LUA_GCSETPAUSE, (100.0 + 100.0 * growth) as c_int);
        }
    }

    /// Fails if that would pass the limit.
    pub fn charge(&self, bytes: usize) -> Option<Charge> {
        self.shared.memory.used.set(self.memory_used() + bytes);
        Some(Charge(self.shared.clone(), bytes)).filter(|_| !self.is_full())
    }

    /// The bytes that scripts hold.
    pub fn memory_used(&self) -> usize {
        self.shared.memory.used.get()
    }

    /// The ids of entities whose tables have been collected since the last call.
    pub fn collected_entities(&self) -> Vec<u64> {
        self.shared.memory.collected.take()
    }
}
