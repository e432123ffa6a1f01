//! Lua's one hook, and halting scripts with it.

use mlua_sys as ffi;

use super::thread::{Site, site_of};
use super::{Halt, Lua, Machine, State, Value, layout};

/// Has the hook fire at a coroutine's next instruction. `state` must be alive.
pub(super) unsafe fn arm(state: State) {
    // SAFETY: as the caller says. Only a count of one, left armed, beats a loop of `pcall`.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1) }
}

/// Raises the error that a halt unwinds with. `state` must be running, and no Rust frame up to Lua's may own anything.
pub(super) unsafe fn unwind(state: State) -> ! {
    // SAFETY: as the caller says. A stack that cannot grow has a spare slot.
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
    /// Whether it is the error that a halt unwinds with: a light userdata, which no script can make.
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

    /// Lets scripts run again, and says where they were stopped.
    pub fn end_halt(&self) -> Option<Site> {
        self.machine.halt.set(None);
        self.machine.halted_at.take()
    }
}
