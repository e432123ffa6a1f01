//! The one owner of Lua's debug hook, which halts scripts and reports their lines.
//!
//! A line hook makes Lua several times slower. So it is switched on as a watched function is entered, and off again once
//! the coroutine has no watched function left.

use std::ffi::c_int;
use std::rc::Rc;

use mlua_sys as ffi;

use super::calls::{file_of, site_of};
use super::layout::{self, Proto};
use super::memory::LOW_MASK;
use super::native::lua_and_context;
use super::{Context, Halt, Lua, Machine, Site, State, Value};

/// The run tags that make every function take the slow path on entry, since every stamp has a serial in these bits.
pub(super) const ALL_FUNCTIONS: u64 = !LOW_MASK;
/// The hook stays on in a call stack that is deeper than this, since looking through it would cost more than the hook.
const MAX_CALLS_SEARCHED: usize = 16;

/// What the hook reports to the context. Only the lines of scripts' files are reported.
#[derive(Clone, Default)]
pub enum Watch {
    #[default]
    Nothing,
    Lines(Rc<[Site]>),
    AllLines,
    AllLinesAndReturns,
}

#[derive(Clone, Copy, PartialEq)]
pub enum HookEvent {
    /// A line is about to run.
    Line,
    /// A function is about to return. It may be a native.
    Return,
}

impl Watch {
    pub fn of_lines(sites: impl IntoIterator<Item = Site>) -> Watch {
        let sites: Rc<[Site]> = sites.into_iter().collect();
        if sites.is_empty() { Watch::Nothing } else { Watch::Lines(sites) }
    }

    fn mask(&self) -> c_int {
        match self {
            Watch::Nothing => 0,
            Watch::Lines(_) | Watch::AllLines => ffi::LUA_MASKLINE,
            Watch::AllLinesAndReturns => ffi::LUA_MASKLINE | ffi::LUA_MASKRET,
        }
    }

    /// Whether a line of this live function, for which `is_wanted` holds, is watched.
    unsafe fn has_line(&self, function: *mut Proto, is_wanted: impl Fn(c_int) -> bool) -> bool {
        // SAFETY: the caller keeps the function alive.
        let Some(file) = (unsafe { file_of(function) }) else { return false };
        match self {
            Watch::Nothing => false,
            Watch::Lines(sites) => {
                sites.iter().any(|it| is_wanted(it.line as c_int) && it.file.as_bytes() == file)
            }
            Watch::AllLines | Watch::AllLinesAndReturns => true,
        }
    }

    unsafe fn has_function(&self, function: *mut Proto) -> bool {
        // SAFETY: the caller keeps the function alive.
        unsafe {
            let lines = (*function).linedefined..=(*function).lastlinedefined;
            // A file's top level has 0 for both.
            self.has_line(function, |line| *lines.end() == 0 || lines.contains(&line))
        }
    }
}

/// Makes the hook fire at the coroutine's next instruction. `state` must be alive.
pub(super) unsafe fn arm(state: State) {
    // SAFETY: the caller keeps the state alive. The hook must stay set with a count of one, or a loop of `pcall` would
    // survive.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1) }
}

/// Switches a live coroutine's hook on for the current watch.
pub(super) unsafe fn switch_on(state: State) {
    // SAFETY: the caller keeps the state alive.
    unsafe {
        let mask = (*Machine::of(state)).watch.borrow().mask();
        if ffi::lua_gethookmask(state) != mask {
            ffi::lua_sethook(state, Some(hook), mask, 0);
        }
    }
}

/// Switches the hook on or off, as a running coroutine enters `function` or returns to it.
pub(super) unsafe fn follow_call(state: State, function: *mut Proto) {
    // SAFETY: the state is running, so its calls' functions are alive.
    unsafe {
        let watch = (*Machine::of(state)).watch.borrow();
        let may_be_watched = |(index, call): (usize, *mut layout::CallInfo)| {
            index == MAX_CALLS_SEARCHED || watch.has_function(layout::prototype(*(*call).func))
        };
        if watch.has_function(function) {
            switch_on(state);
        } else if ffi::lua_gethookmask(state) != 0
            && !layout::lua_calls(state).enumerate().any(may_be_watched)
        {
            ffi::lua_sethook(state, None, 0, 0);
        }
    }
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

/// Passes an event of a running coroutine to the context.
pub(super) unsafe fn report<C: Context>(state: State, event: HookEvent) {
    // SAFETY: the machine stores this function only for its own type of context. The context gets the main
    // coroutine's stack, because the running coroutine's stack may be full.
    let (lua, context) = unsafe { lua_and_context::<C>((*Machine::of(state)).main.get()) };
    lua.machine.memory.in_lua.set(false);
    lua.scope(|| context.on_hook(&lua, event));
    lua.machine.memory.in_lua.set(true);
}

unsafe extern "C-unwind" fn hook(state: State, info: *mut ffi::lua_Debug) {
    // SAFETY: the state is running, a line event comes from its innermost call, and this frame owns nothing when it
    // unwinds.
    unsafe {
        let machine = &*Machine::of(state);
        match (*info).event {
            _ if machine.is_halted() => {}
            // A snapshot may hold a coroutine whose hook was on.
            _ if !machine.is_watching() => ffi::lua_sethook(state, None, 0, 0),
            ffi::LUA_HOOKCOUNT => switch_on(state),
            ffi::LUA_HOOKLINE => {
                let function = layout::prototype(*layout::frame(state));
                let is_watched =
                    machine.watch.borrow().has_line(function, |line| line == (*info).currentline);
                if is_watched {
                    (machine.report)(state, HookEvent::Line);
                }
            }
            _ => (machine.report)(state, HookEvent::Return),
        }
        if machine.is_halted() {
            unwind(state)
        }
    }
}

impl Machine {
    #[inline(always)]
    pub(super) fn is_halted(&self) -> bool {
        self.halt.get().is_some()
    }

    #[inline(always)]
    pub(super) fn is_watching(&self) -> bool {
        self.vm.run_tags.get() & ALL_FUNCTIONS != 0
    }

    /// A coroutine that is resumed returns from a native before it enters any function.
    pub(super) fn watches_returns(&self) -> bool {
        matches!(*self.watch.borrow(), Watch::AllLinesAndReturns)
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
    /// Sets what is reported to `Context::on_hook`. A snapshot does not store this.
    pub fn watch(&self, watch: Watch) {
        let bits = if matches!(watch, Watch::Nothing) { 0 } else { ALL_FUNCTIONS };
        self.machine.vm.run_tags.update(|tags| tags & !ALL_FUNCTIONS | bits);
        self.machine.watch.replace(watch);
    }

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

    /// Runs `work` as if scripts had not been halted, and then restores the halt as it was.
    pub fn without_halt<T>(&self, work: impl FnOnce() -> T) -> T {
        let halt = self.halted();
        let halted_at = self.end_halt();
        let outcome = work();
        self.machine.halt.set(halt);
        self.machine.halted_at.replace(halted_at);
        outcome
    }
}
