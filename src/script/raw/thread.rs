//! Coroutines: the only way that Lua code is run.

use std::ffi::{CStr, c_int};
use std::sync::atomic::Ordering::Relaxed;

use mlua_sys as ffi;

use super::{Lua, Ref, State, Value, layout, watchdog};
use crate::script::Host;

/// More values than this do not pass from one coroutine to another.
const MOST_VALUES: c_int = 200_000;

/// A line of one of the game's files.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub file: String,
    pub line: u32,
}

pub struct Thread {
    state: State,
    anchor: Ref,
}

/// What is then on top of the stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Resumed {
    Returned(i32),
    Yielded(i32),
    /// The error.
    Failed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Suspended,
    /// Running, or waiting for a coroutine that it resumed.
    Active,
    Dead,
}

/// A chunk of the game's is named `@file`. Retake's own Lua, and what `load` makes, are passed over.
unsafe fn game_file(info: &ffi::lua_Debug) -> Option<String> {
    // SAFETY: callers have had `source` filled in.
    unsafe { CStr::from_ptr(info.source) }.to_string_lossy().strip_prefix('@').map(str::to_owned)
}

/// The innermost line of the game's that a coroutine is at.
pub(super) unsafe fn site_of(state: State) -> Option<Site> {
    // SAFETY: callers pass a live state. These options push nothing and allocate nothing.
    unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        (0..200)
            .map_while(|level| {
                (ffi::lua_getstack(state, level, &mut info) != 0
                    && ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut info) != 0)
                    .then(|| {
                        Some(Site { file: game_file(&info)?, line: u32::try_from(info.currentline).ok()? })
                    })
            })
            .flatten()
            .next()
    }
}

impl Thread {
    /// Whether it is as good as new: it has returned or been closed, and holds nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        // SAFETY: the anchor keeps it alive.
        unsafe { layout::is_empty(self.state) }
    }

    pub fn site(&self) -> Option<Site> {
        // SAFETY: the anchor keeps it alive.
        unsafe { site_of(self.state) }
    }

    pub fn status(&self) -> Status {
        // SAFETY: the anchor keeps it alive.
        unsafe {
            match ffi::lua_status(self.state) {
                ffi::LUA_YIELD => Status::Suspended,
                ffi::LUA_OK if self.state == self.anchor.shared.main => Status::Active,
                ffi::LUA_OK if ffi::lua_getstack(self.state, 0, &mut std::mem::zeroed()) != 0 => {
                    Status::Active
                }
                ffi::LUA_OK if ffi::lua_gettop(self.state) > 0 => Status::Suspended,
                _ => Status::Dead,
            }
        }
    }
}

impl Value<'_> {
    pub fn thread(self) -> Option<Thread> {
        let slot = self.slot();
        // SAFETY: the tag says that the payload is a coroutine.
        (slot.tag == layout::THREAD)
            .then(|| Thread { state: unsafe { slot.payload.object.cast() }, anchor: self.keep() })
    }

    /// The file of a function of the game's, with its first and last line.
    pub fn definition(self) -> Option<(String, u32, u32)> {
        // SAFETY: `>` takes the function that has just been pushed.
        self.is_function().then(|| unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            self.push();
            ffi::lua_getinfo(self.lua.state, c">S".as_ptr(), &mut info);
            Some((game_file(&info)?, info.linedefined as u32, info.lastlinedefined as u32))
        })?
    }
}

impl Lua {
    /// An empty coroutine.
    pub fn new_thread(&self) -> Thread {
        // SAFETY: there is room.
        self.scope(|| Thread {
            state: unsafe { ffi::lua_newthread(self.room(1)) },
            anchor: self.last().keep(),
        })
    }

    pub fn push_main_thread(&self) -> Value<'_> {
        // SAFETY: there is room.
        unsafe { ffi::lua_rawgeti(self.room(1), ffi::LUA_REGISTRYINDEX, ffi::LUA_RIDX_MAINTHREAD) };
        self.last()
    }

    pub fn can_yield(&self) -> bool {
        // SAFETY: the running state is alive.
        unsafe { ffi::lua_isyieldable(self.state) != 0 }
    }

    pub fn site(&self) -> Option<Site> {
        // SAFETY: the running state is alive.
        unsafe { site_of(self.state) }
    }

    #[inline(always)]
    fn inside<T>(&self, host: &mut Host, thread: State, work: impl FnOnce(State) -> T) -> T {
        let (outer, outer_host) = (self.state, self.shared.host.replace(host));
        self.shared.watch.running.store(thread, Relaxed);
        if self.shared.watch.is_halted() {
            // SAFETY: callers hold the thread's anchor.
            unsafe { watchdog::arm(thread) };
        }
        self.shared.memory.in_lua.set(true);
        let outcome = work(outer);
        self.shared.memory.in_lua.set(false);
        self.shared.watch.running.store(outer, Relaxed);
        self.shared.host.set(outer_host);
        outcome
    }

    /// Moves `count` values from the top of the stack to a coroutine that is not active, and runs it.
    /// If it is empty, the first of them is the function.
    #[inline(always)]
    pub fn resume(&self, host: &mut Host, thread: &Thread, count: i32) -> Resumed {
        let (state, count) = (thread.state, count.clamp(0, self.top()));
        // SAFETY: the anchor keeps it alive, both stacks are given room, and resuming is protected.
        unsafe {
            let is_empty = layout::is_empty(state);
            let fits = layout::has_room(state, count)
                || (count <= MOST_VALUES && ffi::lua_checkstack(state, count) != 0);
            if !fits || (is_empty && count == 0) || state == self.state {
                self.truncate(self.top() - count);
                self.push_text("too many values to pass on");
                return Resumed::Failed;
            }
            layout::hand_over(self.state, state, count);
            let mut results = 0;
            let status = self.inside(host, state, |from| {
                ffi::lua_resume(state, from, count - c_int::from(is_empty), &mut results)
            });
            let (outcome, results) = match status {
                ffi::LUA_OK | ffi::LUA_YIELD if results > MOST_VALUES => {
                    ffi::lua_pop(state, results);
                    self.push_text("too many values to pass on");
                    return Resumed::Failed;
                }
                ffi::LUA_OK => (Resumed::Returned(results), results),
                ffi::LUA_YIELD => (Resumed::Yielded(results), results),
                _ => (Resumed::Failed, 1),
            };
            layout::hand_over(state, self.room(results), results);
            outcome
        }
    }

    /// Runs the `<close>` variables of a coroutine that is not active. If it or they failed, pushes the error.
    pub fn close(&self, host: &mut Host, thread: &Thread) -> Result<(), ()> {
        if thread.status() == Status::Active {
            return Ok(());
        }
        // SAFETY: it is alive and not running, closing is protected, and there is room for the error.
        unsafe {
            if self.inside(host, thread.state, |from| ffi::lua_closethread(thread.state, from)) == ffi::LUA_OK
            {
                return Ok(());
            }
            layout::hand_over(thread.state, self.room(1), 1);
        }
        Err(())
    }
}
