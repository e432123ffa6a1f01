//! Halts scripts by means of Lua's debug hook.

use mlua_sys as ffi;

use super::thread::{Site, site_of};
use super::{Halt, Lua, Machine, State, Value, layout};

/// Makes the hook fire at the coroutine's next instruction. `state` must be alive.
pub(super) unsafe fn arm(state: State) {
    // SAFETY: the caller keeps the state alive. The hook must stay set with a count of one, or a loop of `pcall` would
    // survive.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1) }
}

/// Raises the error that unwinds a halted script. `state` must be running, and no Rust frame between here and Lua may
/// own anything.
pub(super) unsafe fn unwind(state: State) -> ! {
    // SAFETY: the caller guarantees the conditions above. Even a stack that cannot grow has a spare slot.
    unsafe {
        let machine = &*Machine::of(state);
        if machine.halted_at.borrow().is_none() {
            machine.halted_at.replace(site_of(state));
        }
        arm(state);
        // Lua would run message handlers and `<close>` variables with hooks off, and they too may never end.
        layout::allow_hooks(state);
        ffi::lua_checkstack(state, 1);
        ffi::lua_pushlightuserdata(state, std::ptr::null_mut());
        ffi::lua_error(state)
    }
}

unsafe extern "C-unwind" fn hook(state: State, _: *mut ffi::lua_Debug) {
    // SAFETY: the state is running, and this frame owns nothing.
    unsafe {
        if (*Machine::of(state)).is_halted() { unwind(state) } else { ffi::lua_sethook(state, None, 0, 0) }
    }
}

impl Machine {
    #[inline(always)]
    pub(super) fn is_halted(&self) -> bool {
        self.halt.get().is_some()
    }
}

impl Value<'_> {
    /// Whether the value is the error that unwinds a halted script. That error is a light userdata, which no script can
    /// create.
    pub fn is_unwinding(self) -> bool {
        self.slot().tt_ == layout::LIGHT_USERDATA
    }
}

impl Lua {
    /// Unwinds every running script.
    pub fn halt(&self) {
        self.machine.halt.update(|halt| halt.or(Some(Halt::Asked)));
    }

    #[inline]
    pub fn halted(&self) -> Option<Halt> {
        self.machine.halt.get()
    }

    /// Lets scripts run again, and returns the line at which they were halted.
    pub fn end_halt(&self) -> Option<Site> {
        self.machine.halt.set(None);
        self.machine.halted_at.take()
    }
}
