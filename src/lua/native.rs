//! Natives, which are Lua functions written in Rust, and how they return, yield and fail.

use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::TValue;
use super::{
    HookEvent, Lua, MEMORY_LIMIT, Machine, RELAY, Resumed, State, Thread, Value, hook, layout, timeout,
};

/// Lua's own limit is a million slots. Natives keep well inside it, so that their pushes cannot fail.
const MAX_STACK_SLOTS: isize = 400_000;

unsafe extern "C-unwind" {
    fn luaD_callnoyield(state: State, function: *mut TValue, results: c_int);
}

/// The host data that every native receives.
pub trait Context: 'static {
    /// The error type that natives return.
    type Error;

    /// Leaves the Lua value for `error` on top of the stack.
    fn raise(lua: &Lua, native: &str, error: Self::Error);

    /// Returns the error for a native that cannot run because a limit has been reached.
    fn limit_error(why: &str) -> Self::Error;

    /// Copies the context into a snapshot or out of a snapshot.
    fn copy(&self) -> Self;

    /// Receives the events that `Lua::watch` has asked for.
    fn on_hook(&mut self, _lua: &Lua, _event: HookEvent) {}
}

/// For a state that runs no natives.
impl Context for () {
    type Error = ();

    fn raise(lua: &Lua, _: &str, (): ()) {
        lua.push_nil();
    }

    fn limit_error(_: &str) {}

    fn copy(&self) {}
}

/// How a native finishes when it succeeds.
pub enum Reply {
    /// Returns this many values from the top of the stack.
    Values(i32),
    /// Suspends the coroutine, and yields this many values from the top of the stack.
    Yield(i32),
    /// Passes the current arguments to the library function that this native replaced.
    Original,
}

type Function<C> = fn(&mut C, &Lua) -> Result<Reply, <C as Context>::Error>;

/// A native's name, as error messages show it, and its function.
pub struct Native<C: Context>(pub &'static str, pub Function<C>);

/// A series of calls to Lua functions. No call can yield, and an error ends the series.
pub trait Calls<C> {
    /// The stack holds the last call's results. Either replaces them with the next function and its arguments, or
    /// returns false, which ends the series with the values on the stack.
    fn next(context: &mut C, lua: &Lua) -> bool;
}

impl Lua {
    /// Pushes a native. The native can read `bound` with `push_bound`. It may be any value, such as the function that
    /// the native replaces.
    pub fn push_native<C: Context>(&self, native: &'static Native<C>, bound: Option<Value>) -> Value<'_> {
        self.push_upvalues(native, bound);
        // SAFETY: both have just been pushed.
        unsafe { ffi::lua_pushcclosure(self.room(1), enter::<C>, 2) };
        self.last()
    }

    pub(super) fn push_upvalues<C: Context>(&self, native: &'static Native<C>, bound: Option<Value>) {
        self.check_context::<C>();
        // SAFETY: there is room.
        unsafe { ffi::lua_pushlightuserdata(self.room(1), std::ptr::from_ref(native).cast_mut().cast()) };
        bound.map_or_else(|| self.push_nil(), |bound| self.push_own(bound));
    }

    /// Pushes a function that calls its argument, if it has one, and then makes all calls of `A`. Resuming a coroutine
    /// for each call would cost more than a short call itself.
    pub fn push_calls<C: Context, A: Calls<C>>(&self) -> Value<'_> {
        self.check_context::<C>();
        // SAFETY: there is room.
        unsafe { ffi::lua_pushcclosure(self.room(1), make_calls::<C, A>, 0) };
        self.last()
    }

    /// Pushes what the running native was bound to, or nil.
    #[inline]
    pub fn push_bound(&self) -> Value<'_> {
        // SAFETY: the frame's function is on the stack, and its upvalues are counted before one is read.
        let TValue { value_, tt_ } = unsafe {
            let function = *layout::frame(self.state);
            if layout::c_upvalue_count(function) >= 2 { layout::upvalue(function, 1) } else { TValue::NIL }
        };
        self.push_slot(tt_, value_)
    }

    #[inline(always)]
    fn is_too_deep(&self) -> bool {
        // SAFETY: the running state is alive.
        unsafe { layout::depth(self.state) >= MAX_STACK_SLOTS }
    }

    /// Returns an empty coroutine, reusing the previous one if possible.
    fn relay_thread(&self) -> Thread {
        self.scope(|| {
            // SAFETY: there is room for the one value that each call pushes or takes.
            unsafe {
                ffi::lua_rawgeti(self.room(2), ffi::LUA_REGISTRYINDEX, RELAY);
                if !self.last().thread().is_some_and(|thread| thread.is_empty()) {
                    ffi::lua_newthread(self.state);
                    ffi::lua_rawseti(self.state, ffi::LUA_REGISTRYINDEX, RELAY);
                    ffi::lua_rawgeti(self.state, ffi::LUA_REGISTRYINDEX, RELAY);
                }
            }
            self.last().thread().expect("the relay slot holds a coroutine")
        })
    }

    /// Calls the running native again on an empty coroutine, so that natives work inside a handler of a stack overflow.
    /// Returns the number of results, or `None` after an error.
    fn relay<C: Context>(&self, context: &mut C) -> Option<i32> {
        let count = self.top();
        let thread = self.relay_thread();
        // SAFETY: a native is running.
        let TValue { value_, tt_ } = unsafe { *layout::frame(self.state) };
        self.push_slot(tt_, value_);
        // SAFETY: the function has just been pushed.
        unsafe { ffi::lua_insert(self.state, 1) };
        let outer = self.machine.relay.replace(thread.state());
        let resumed = self.resume(context, &thread, count + 1);
        self.machine.relay.set(outer);
        match resumed {
            Resumed::Returned(count) => return Some(count),
            Resumed::Yielded(_) => {
                self.truncate(0);
                C::raise(self, "", C::limit_error("stack overflow"));
            }
            Resumed::Failed => {}
        }
        None
    }
}

/// Runs a native in a state that has been halted or is at a limit.
#[cold]
fn run_at_limit<C: Context>(native: &Native<C>, context: &mut C, lua: &Lua) -> Option<Reply> {
    let result = if lua.machine.is_halted() {
        Ok(Reply::Values(0))
    } else if lua.is_too_deep() {
        return lua.relay(context).map(Reply::Values);
    } else if lua.is_over_memory_limit() {
        Err(C::limit_error("not enough memory"))
    } else {
        (native.1)(context, lua)
    };
    result.map_err(|error| C::raise(lua, native.0, error)).ok()
}

/// Returns the `Lua` and the context for the native that is running on this coroutine.
#[inline(always)]
pub(super) unsafe fn lua_and_context<'a, C: Context>(state: State) -> (ManuallyDrop<Lua>, &'a mut C) {
    // SAFETY: the machine is borrowed here and not dropped. `context` comes from the `&mut` that the innermost
    // `resume` was given, nothing else uses it, and its type was checked there and where the native was pushed.
    unsafe {
        let machine = Rc::from_raw(Machine::of(state));
        let context = &mut *machine.context.get().cast();
        (ManuallyDrop::new(Lua { machine, state }), context)
    }
}

/// Runs a native. Everything that the native owns is dropped before this function returns. `None` means that the top of
/// the stack must be raised as an error.
#[inline(always)]
unsafe fn run<C: Context>(state: State) -> Option<Reply> {
    // SAFETY: a native is running, and its first upvalue is a static `Native`.
    let ((lua, context), native) = unsafe {
        (
            lua_and_context::<C>(state),
            &*layout::upvalue(*layout::frame(state), 0).value_.gc.cast::<Native<C>>(),
        )
    };
    let machine = &*lua.machine;
    let memory = &lua.machine.memory;
    machine.spend(timeout::FUEL_PER_NATIVE);
    memory.in_lua.set(false);
    let reply = match machine.is_halted() || lua.is_too_deep() || memory.used.get() > MEMORY_LIMIT {
        true => run_at_limit(native, context, &lua),
        false => (native.1)(context, &lua).map_err(|error| C::raise(&lua, native.0, error)).ok(),
    };
    memory.in_lua.set(true);
    if machine.is_halted() {
        // SAFETY: the state is the running one.
        unsafe { hook::arm(state) };
    }
    reply
}

#[inline(never)]
pub(super) unsafe extern "C-unwind" fn enter<C: Context>(state: State) -> c_int {
    // SAFETY: this frame owns nothing, so Lua may unwind through it. Counts are clamped to the height of the stack.
    unsafe {
        let clamp = |count: i32| (count as u32).min(layout::height(state) as u32) as c_int;
        match run::<C>(state) {
            Some(Reply::Values(count)) => clamp(count),
            Some(Reply::Yield(count)) => ffi::lua_yield(state, clamp(count)),
            Some(Reply::Original) => {
                ffi::lua_tocfunction(state, ffi::lua_upvalueindex(2)).map_or(0, |original| original(state))
            }
            None if layout::height(state) == 0 => 0,
            None => ffi::lua_error(state),
        }
    }
}

unsafe extern "C-unwind" fn make_calls<C: Context, A: Calls<C>>(state: State) -> c_int {
    // SAFETY: this frame owns nothing, so Lua may unwind through it. A call takes all that is in the frame.
    unsafe {
        let (lua, _) = lua_and_context::<C>(state);
        loop {
            if layout::height(state) > 0 {
                luaD_callnoyield(state, layout::frame(state).add(1), ffi::LUA_MULTRET);
            }
            lua.machine.memory.in_lua.set(false);
            let has_next = A::next(lua_and_context::<C>(state).1, &lua);
            lua.machine.memory.in_lua.set(true);
            if !has_next {
                return layout::height(state);
            }
        }
    }
}
