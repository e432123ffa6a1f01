//! Coroutines: the only way that Lua code is run.

use std::ffi::c_int;

use mlua_sys as ffi;

use super::calls::{Running, file_of, site_of};
use super::code::forwarded;
use super::refs::{prefetch, prefetch_bytes};
use super::{Context, Lua, RUNNING, Ref, Site, State, Value, hook, layout};

/// The limit on values passed from one coroutine to another.
const MAX_VALUES: c_int = 200_000;

unsafe extern "C-unwind" {
    /// `mlua-sys` declares this function only for a Lua that it has built itself.
    fn lua_closethread(state: State, from: State) -> c_int;
}

#[derive(Clone)]
pub struct Thread(Ref);

/// How a resumed coroutine stopped. The numbers count the values that are now on top of the stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Resumed {
    Returned(i32),
    Yielded(i32),
    /// The error is on top of the stack.
    Failed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Suspended,
    /// Running, or waiting for a coroutine that it resumed.
    Active,
    Dead,
}

impl Thread {
    /// Returns the coroutine's state, after checking that it is still alive.
    #[inline(always)]
    pub(super) fn state(&self) -> State {
        self.0.machine();
        self.0.object().cast()
    }

    /// Whether the coroutine can be reused: it has returned or been closed, and its stack is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        // SAFETY: the coroutine is alive.
        unsafe { layout::is_empty(self.state()) }
    }

    /// Prefetches the coroutine's state.
    #[inline]
    pub fn prefetch(&self) {
        prefetch_bytes(self.0.object().wrapping_sub(8), 208);
    }

    /// Prefetches what resuming the coroutine reads first. Call this some time after `prefetch`.
    #[inline]
    pub fn prefetch_calls(&self) {
        // SAFETY: the coroutine is alive.
        let (stack, [innermost, outermost]) = unsafe { layout::addresses_in_use(self.state()) };
        prefetch_bytes(stack.cast(), 192);
        prefetch(innermost);
        prefetch(outermost);
    }

    pub fn is_main(&self) -> bool {
        self.state() == self.0.machine().main.get()
    }

    /// Returns the number that identifies this coroutine among all objects.
    pub fn stamp(&self) -> u64 {
        // SAFETY: the coroutine is alive.
        super::memory::identity(unsafe {
            *super::memory::stamp(layout::block(layout::object(self.state().cast())))
        })
    }

    pub fn site(&self) -> Option<Site> {
        // SAFETY: the coroutine is alive.
        unsafe { site_of(self.state()) }
    }

    pub fn status(&self) -> Status {
        let state = self.state();
        // SAFETY: the coroutine is alive.
        unsafe {
            match ffi::lua_status(state) {
                ffi::LUA_YIELD => Status::Suspended,
                ffi::LUA_OK if self.is_main() => Status::Active,
                ffi::LUA_OK if ffi::lua_getstack(state, 0, &mut std::mem::zeroed()) != 0 => Status::Active,
                ffi::LUA_OK if ffi::lua_gettop(state) > 0 => Status::Suspended,
                _ => Status::Dead,
            }
        }
    }
}

impl Value<'_> {
    pub fn thread(self) -> Option<Thread> {
        (self.slot().tt_ == layout::THREAD).then(|| Thread(self.to_ref()))
    }

    /// The file that a function is written in, with its first and last line.
    pub fn definition(self) -> Option<(String, u32, u32)> {
        // SAFETY: the value is on the stack, and its tag is checked.
        unsafe {
            let closure = Some(forwarded(self.slot())).filter(|it| it.tt_ == layout::LUA_FUNCTION)?;
            let function = layout::prototype(closure);
            let file = String::from_utf8_lossy(file_of(function)?).into_owned();
            Some((file, (*function).linedefined as u32, (*function).lastlinedefined as u32))
        }
    }
}

impl Lua {
    /// An empty coroutine.
    pub fn new_thread(&self) -> Thread {
        self.scope(|| {
            // SAFETY: there is room.
            unsafe { ffi::lua_newthread(self.room(1)) };
            Thread(self.last().to_ref())
        })
    }

    /// Checks that a coroutine belongs to this state.
    pub(super) fn check_thread(&self, thread: &Thread) {
        self.check_ref(&thread.0);
    }

    /// Whether the stack has room for `count` more values. The stack grows if necessary.
    #[inline(always)]
    fn can_hold(&self, count: c_int) -> bool {
        // SAFETY: the running state is alive.
        unsafe { layout::has_room(self.state, count) || ffi::lua_checkstack(self.state, count + 8) != 0 }
    }

    pub fn push_main_thread(&self) -> Value<'_> {
        // SAFETY: there is room.
        unsafe { ffi::lua_rawgeti(self.room(1), ffi::LUA_REGISTRYINDEX, ffi::LUA_RIDX_MAINTHREAD) };
        self.last()
    }

    pub fn can_yield(&self) -> bool {
        // SAFETY: the running state is alive.
        self.state != self.machine.relay.get() && unsafe { ffi::lua_isyieldable(self.state) != 0 }
    }

    pub fn site(&self) -> Option<Site> {
        // SAFETY: the running state is alive.
        unsafe { site_of(self.state) }
    }

    #[inline(always)]
    fn with_running<C: Context, T>(
        &self,
        context: &mut C,
        thread: State,
        work: impl FnOnce(State) -> T,
    ) -> T {
        self.check_context::<C>();
        let outer = self.state;
        let outer_context = self.machine.context.replace(std::ptr::from_mut(context).cast());
        let was_running = RUNNING.replace(thread);
        let running = Running { state: thread, resumer: self.machine.running.get() };
        self.machine.running.set(&running);
        // SAFETY: callers keep the thread alive.
        unsafe {
            if self.machine.is_halted() {
                hook::arm(thread);
            } else if self.machine.is_watching() && self.machine.watches_returns() {
                hook::switch_on(thread);
            }
        }
        self.machine.memory.in_lua.set(true);
        let outcome = work(outer);
        self.machine.memory.in_lua.set(false);
        self.machine.running.set(running.resumer);
        RUNNING.set(was_running);
        self.machine.context.set(outer_context);
        outcome
    }

    /// Moves `count` values from the top of the stack to a coroutine that is not active, and runs the coroutine. If the
    /// coroutine is empty, the first value is the function to call.
    #[inline(always)]
    pub fn resume<C: Context>(&self, context: &mut C, thread: &Thread, count: i32) -> Resumed {
        self.check_ref(&thread.0);
        let state = thread.0.object().cast();
        let count = count.clamp(0, self.top());
        // SAFETY: the coroutine is alive, both stacks are given room, and resuming is protected.
        unsafe {
            let is_empty = layout::is_empty(state);
            let fits = layout::has_room(state, count)
                || (count <= MAX_VALUES && ffi::lua_checkstack(state, count) != 0);
            if !fits || (is_empty && count == 0) || state == self.state {
                self.truncate(self.top() - count);
                self.push_text("too many values to pass on");
                return Resumed::Failed;
            }
            layout::move_values(self.state, state, count);
            let mut results = 0;
            let status = self.with_running(context, state, |from| {
                ffi::lua_resume(state, from, count - c_int::from(is_empty), &mut results)
            });
            let (outcome, results) = match status {
                ffi::LUA_OK | ffi::LUA_YIELD if results > MAX_VALUES || !self.can_hold(results) => {
                    ffi::lua_pop(state, results);
                    self.push_text("too many values to pass on");
                    return Resumed::Failed;
                }
                ffi::LUA_OK => (Resumed::Returned(results), results),
                ffi::LUA_YIELD => (Resumed::Yielded(results), results),
                _ => (Resumed::Failed, 1),
            };
            layout::move_values(state, self.room(results), results);
            outcome
        }
    }

    /// Runs the `<close>` variables of a coroutine that is not active. If the coroutine or a variable failed, pushes
    /// the error.
    pub fn close<C: Context>(&self, context: &mut C, thread: &Thread) -> Result<(), ()> {
        self.check_ref(&thread.0);
        if thread.status() == Status::Active {
            return Ok(());
        }
        // SAFETY: the coroutine is alive and not running, closing is protected, and there is room for the error.
        unsafe {
            if self.with_running(context, thread.state(), |from| lua_closethread(thread.state(), from))
                == ffi::LUA_OK
            {
                return Ok(());
            }
            layout::move_values(thread.state(), self.room(1), 1);
        }
        Err(())
    }
}
