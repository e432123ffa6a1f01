//! Functions written in Rust, and how they return, wait and fail.

use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::Slot;
use super::{Lua, MEMORY_LIMIT, Shared, State, Value, layout, watchdog};
use crate::content::Problem;
use crate::script::Host;

/// Lua's own limit is a million slots. Natives keep well inside it, so that their pushes cannot fail.
const DEEPEST_STACK: isize = 400_000;

pub enum Reply {
    /// So many values from the top of the stack.
    Values(i32),
    /// Suspends the coroutine, with so many values from the top of the stack.
    Yield(i32),
    /// Leaves the arguments, as they are now, to the library function that this native replaced.
    Original,
}

pub enum Stop {
    /// A wrong use. Its message goes on from the native's name.
    Misuse(Box<Problem>),
    /// A problem that reads by itself.
    Problem(Box<Problem>),
    /// The value on top of the stack is the error.
    Raise,
}

pub type Answer = Result<Reply, Stop>;

/// A name as errors give it, and the function.
pub struct Native(pub &'static str, pub fn(&mut Host, &Lua) -> Answer);

impl Lua {
    /// Pushes a native. `bound` is its own to read back: the function that it replaces, or any value.
    pub fn push_native(&self, native: &'static Native, bound: Option<Value>) -> Value<'_> {
        self.push_closure(enter, native, bound)
    }

    pub(super) fn push_closure(
        &self,
        entry: ffi::lua_CFunction,
        native: &'static Native,
        bound: Option<Value>,
    ) -> Value<'_> {
        // SAFETY: there is room for both upvalues.
        unsafe {
            ffi::lua_pushlightuserdata(self.room(3), std::ptr::from_ref(native).cast_mut().cast());
            bound.map_or_else(|| self.push_nil(), Value::push);
            ffi::lua_pushcclosure(self.state, entry, 2);
        }
        self.last()
    }

    /// Pushes what the running native was bound to, or nil.
    #[inline]
    pub fn push_bound(&self) -> Value<'_> {
        assert!(self.state != self.shared.main);
        // SAFETY: only natives run on any other coroutine, and each has two upvalues.
        let Slot { payload, tag } = unsafe { layout::upvalue(self.state, 1) };
        self.push_slot(tag, payload)
    }

    pub(super) fn is_full(&self) -> bool {
        // SAFETY: a collection runs no script, since scripts have no finalizers.
        self.memory_used() > MEMORY_LIMIT
            && unsafe { ffi::lua_gc(self.state, ffi::LUA_GCCOLLECT) } >= 0
            && self.memory_used() > MEMORY_LIMIT
    }

    #[inline(always)]
    fn is_too_deep(&self) -> bool {
        // SAFETY: the running state is alive.
        unsafe { layout::depth(self.state) >= DEEPEST_STACK }
    }
}

/// Runs a native in a game that has been halted or is at a limit.
#[cold]
fn run_in_trouble(native: &Native, host: &mut Host, lua: &Lua) -> Answer {
    let refuse = |why: &str| Err(Stop::Problem(Box::new(Problem::new(why))));
    match lua.shared.watch.is_halted() {
        true => Ok(Reply::Values(0)),
        _ if lua.is_too_deep() => refuse("stack overflow"),
        _ if lua.is_full() => refuse("not enough memory"),
        _ => (native.1)(host, lua),
    }
}

/// What the native that is running on this coroutine works with.
#[inline(always)]
pub(super) unsafe fn surroundings<'a>(state: State) -> (ManuallyDrop<Lua>, &'a mut Host) {
    // SAFETY: the extra space points to the live `Shared`, which is borrowed here and not dropped. `host` comes from
    // the `&mut` that the innermost `resume` was given, and nothing else uses it.
    unsafe {
        let shared = Rc::from_raw(ffi::lua_getextraspace(state).cast::<*const Shared>().read());
        let host = &mut *shared.host.get();
        (ManuallyDrop::new(Lua { shared, state }), host)
    }
}

/// Runs a native. All that it owns is dropped by the time that this returns. `None` raises the top of the stack.
#[inline(always)]
unsafe fn run(state: State) -> Option<Reply> {
    // SAFETY: a native is running, and its first upvalue is a static `Native`.
    let ((lua, host), native) =
        unsafe { (surroundings(state), &*layout::upvalue(state, 0).payload.object.cast::<Native>()) };
    let (memory, watch) = (&*lua.shared.memory, &*lua.shared.watch);
    memory.in_lua.set(false);
    let answer = match watch.is_halted() || lua.is_too_deep() || memory.used.get() > MEMORY_LIMIT {
        true => run_in_trouble(native, host, &lua),
        false => (native.1)(host, &lua),
    };
    let reply = answer.map_err(|stop| crate::script::errors::push(&lua, native.0, stop)).ok();
    memory.in_lua.set(true);
    if watch.is_halted() {
        // SAFETY: the state is the running one.
        unsafe { watchdog::arm(state) };
    }
    reply
}

#[inline(never)]
pub(super) unsafe extern "C-unwind" fn enter(state: State) -> c_int {
    // SAFETY: this frame owns nothing, so Lua may unwind through it. Counts are held to what the stack has.
    unsafe {
        let held = |count: i32| (count as u32).min(layout::height(state) as u32) as c_int;
        match run(state) {
            Some(Reply::Values(count)) => held(count),
            Some(Reply::Yield(count)) => ffi::lua_yield(state, held(count)),
            Some(Reply::Original) => {
                ffi::lua_tocfunction(state, ffi::lua_upvalueindex(2)).map_or(0, |original| original(state))
            }
            None if layout::height(state) == 0 => 0,
            None => ffi::lua_error(state),
        }
    }
}
