//! Stopping Lua that runs away. A hook that was always on would double the cost of Lua, so another thread arms it.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, Weak};
use std::time::Duration;

use mlua_sys as ffi;

use super::thread::{Site, site_of};
use super::{Lua, Machine, State, layout};

/// Seconds that one tick's scripts may run.
pub const PATIENCE: u32 = 3;
/// Time is counted in looks, so that a machine that slept has used none.
const LOOKS_A_SECOND: u32 = 10;
/// A piece of the host's own work counts for one look at the most, and only one in so many does. So no route is too slow,
/// and a loop that asks for routes without end is still stopped.
const EXCUSED: u32 = 10;

/// Why scripts are being unwound. Nothing that they do can catch it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    Asked = 1,
    Overtime = 2,
}

#[derive(Default)]
pub struct Watch {
    pub(super) running: AtomicPtr<ffi::lua_State>,
    pub(super) halt: AtomicU8,
    /// Odd while scripts may run, and different each time.
    stretch: AtomicU64,
    /// The same, while the host does work of its own.
    own_work: AtomicU64,
    /// Held to arm the hook from outside. Once halted, Lua takes it to allocate or free, so nothing moves meanwhile.
    arming: Mutex<()>,
}

struct Watched {
    watch: Weak<Watch>,
    stretch: u64,
    looks: u32,
    own_work: u64,
    excused: u32,
}

static WATCHED: Mutex<Vec<Watched>> = Mutex::new(Vec::new());
static STUCK: OnceLock<fn(Option<Site>)> = OnceLock::new();

/// Sets what is done when a script is inside a C function, which no hook can stop.
pub fn on_stuck(report: fn(Option<Site>)) {
    STUCK.get_or_init(|| report);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn look(watched: &mut Watched) -> bool {
    let Some(watch) = watched.watch.upgrade() else { return false };
    let stretch = watch.stretch.load(SeqCst);
    let own_work = watch.own_work.load(SeqCst);
    let is_new = std::mem::replace(&mut watched.own_work, own_work) != own_work;
    if own_work % 2 == 1 && stretch == watched.stretch {
        watched.excused += u32::from(is_new);
        if !is_new || !watched.excused.is_multiple_of(EXCUSED) {
            return true;
        }
    }
    watched.looks = if stretch % 2 == 1 && stretch == watched.stretch { watched.looks + 1 } else { 0 };
    watched.stretch = stretch;
    let Some(late) = watched.looks.checked_sub(PATIENCE * LOOKS_A_SECOND) else { return true };
    let _arming = lock(&watch.arming);
    let state = watch.running.load(SeqCst);
    match late {
        _ if state.is_null() || watch.stretch.load(SeqCst) != stretch => {}
        0 => watch.halt.store(Halt::Overtime as u8, SeqCst),
        // SAFETY: for a second Lua has been inside one C function, and it can free nothing while the lock is held.
        15 if watch.in_lua() => {
            if let Some(report) = STUCK.get() {
                report(unsafe { site_of(state) });
            }
        }
        // SAFETY: Lua allows this call from a signal, and it can free nothing while the lock is held.
        _ => unsafe { arm(state) },
    }
    true
}

pub(super) unsafe fn arm(state: State) {
    // SAFETY: callers pass a live state. Only a count of one, left armed, beats a loop of `pcall`.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1) }
}

unsafe extern "C-unwind" fn hook(state: State, _: *mut ffi::lua_Debug) {
    // SAFETY: the state is running, and nothing here is left to drop when Lua unwinds.
    unsafe {
        let machine = &*Machine::of(state);
        if !machine.watch.is_halted() {
            return ffi::lua_sethook(state, None, 0, 0);
        }
        if machine.halted_at.borrow().is_none() {
            machine.halted_at.replace(site_of(state));
        }
        machine.watch.halt.fetch_or(UNWINDING, Relaxed);
        // Lua would run message handlers and `<close>` variables with hooks off, and they too may never end.
        layout::allow_hooks(state);
        ffi::lua_pushlightuserdata(state, std::ptr::null_mut());
        ffi::lua_error(state)
    }
}

/// Set beside the `Halt` once the hook has fired.
const UNWINDING: u8 = 4;

impl Watch {
    pub(super) fn start() -> Arc<Watch> {
        static THREAD: Once = Once::new();
        THREAD.call_once(|| {
            std::thread::spawn(|| {
                loop {
                    std::thread::sleep(Duration::from_secs(1) / LOOKS_A_SECOND);
                    lock(&WATCHED).retain_mut(look);
                }
            });
        });
        let watch = Arc::<Watch>::default();
        lock(&WATCHED).push(Watched {
            watch: Arc::downgrade(&watch),
            stretch: 0,
            looks: 0,
            own_work: 0,
            excused: 0,
        });
        watch
    }

    fn in_lua(&self) -> bool {
        self.halt.load(SeqCst) & UNWINDING == 0
    }

    #[inline]
    pub(super) fn is_halted(&self) -> bool {
        self.halt.load(Relaxed) != 0
    }

    pub(super) fn keep_out(&self) -> MutexGuard<'_, ()> {
        lock(&self.arming)
    }

    pub(super) fn retire(&self) {
        let _arming = lock(&self.arming);
        self.running.store(std::ptr::null_mut(), SeqCst);
    }
}

impl super::Value<'_> {
    /// Whether it is the error that a halt unwinds with: a light userdata, which no script can make.
    pub fn is_unwinding(self) -> bool {
        self.slot().tt_ == layout::LIGHT_USERDATA
    }
}

impl Lua {
    /// Starts the time that scripts may run for, or ends it.
    pub fn watch(&self, on: bool) {
        let stretch = &self.machine.watch.stretch;
        stretch.store((stretch.load(Relaxed) | 1) + if on { 2 } else { 1 }, Relaxed);
    }

    /// Does work that runs no script, and whose time is not held against any.
    #[inline]
    pub fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        let own_work = &self.machine.watch.own_work;
        own_work.store(own_work.load(Relaxed) | 1, Relaxed);
        let outcome = work();
        own_work.store((own_work.load(Relaxed) | 1) + 1, Relaxed);
        outcome
    }

    /// Unwinds every running script.
    pub fn halt(&self) {
        self.machine.watch.halt.fetch_or(Halt::Asked as u8, Relaxed);
    }

    #[inline]
    pub fn halted(&self) -> Option<Halt> {
        match self.machine.watch.halt.load(Relaxed) {
            0 => None,
            halt if halt & Halt::Overtime as u8 != 0 => Some(Halt::Overtime),
            _ => Some(Halt::Asked),
        }
    }

    /// Lets scripts run again, and says where they were stopped.
    pub fn end_halt(&self) -> Option<Site> {
        self.machine.watch.halt.store(0, Relaxed);
        self.machine.halted_at.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The looks that are held against a script, of 300 during which the host works on so many pieces for it.
    fn looks_counted(pieces: u64) -> u32 {
        let watch = Arc::new(Watch { stretch: 1.into(), ..Watch::default() });
        let mut watched =
            Watched { watch: Arc::downgrade(&watch), stretch: 1, looks: 0, own_work: 0, excused: 0 };
        for number in 0..300 {
            watch.own_work.store(if pieces == 0 { 0 } else { number * pieces / 300 * 2 + 1 }, SeqCst);
            look(&mut watched);
        }
        watched.looks
    }

    #[test]
    fn the_hosts_own_work_is_not_held_against_a_script_unless_it_asks_for_more_without_end() {
        assert_eq!([0, 1, 9, 300].map(looks_counted), [300, 0, 0, PATIENCE * LOOKS_A_SECOND]);
    }
}
