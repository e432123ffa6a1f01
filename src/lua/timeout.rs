//! Stopping scripts that never end.
//!
//! A hook that is always on would double the cost of Lua. So `config.h` has Lua spend a unit of fuel at each jump, call
//! and step of a pattern, and poll here when the fuel is gone. A poll reads the host's clock. No other thread is involved.

use std::cell::Cell;

use super::{Lua, Machine};

/// Seconds that one tick's scripts may run.
pub const TIME_LIMIT: u32 = 3;
/// The fuel between two polls. A tick that is already slow gets less, since each of its steps may be slow.
const FUEL: i32 = 1024;
const FUEL_WHEN_SLOW: i32 = 32;
pub(super) const FUEL_PER_NATIVE: i32 = 16;
const SLOW_SECONDS: f64 = 0.1;
/// The most seconds that one interval between polls can count for, so that a computer waking from sleep does not time
/// out.
const MAX_POLL_INTERVAL: f64 = 1.0;
/// Each piece of host work counts for a tenth of its time, up to a tenth of `SLOW_SECONDS`. So a slow route search
/// never times out, but an endless loop of route searches does.
const HOST_WORK_FRACTION: f64 = 0.1;
/// Scripts are slower while their lines are watched, so their time then counts for less.
const WATCHED_FRACTION: f64 = 0.25;

/// Returns the seconds since an arbitrary fixed time.
pub type Clock = fn() -> f64;

/// Why scripts are being unwound. A script cannot catch a halt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    Asked,
    Timeout,
}

#[derive(Default)]
pub(super) struct Timeout {
    /// Without a clock, scripts never time out.
    clock: Cell<Option<Clock>>,
    /// The time of this tick's last poll.
    polled_at: Cell<Option<f64>>,
    /// The seconds that count against this tick's scripts.
    used: Cell<f64>,
    /// Whether the host has done untimed work since the last poll.
    has_host_work: Cell<bool>,
}

impl Timeout {
    fn is_slow(&self) -> bool {
        self.used.get() >= SLOW_SECONDS
    }

    /// Counts `fraction` of the time since the last poll, after capping that time at `max_seconds`.
    fn count(&self, max_seconds: f64, fraction: f64) {
        let Some(now) = self.clock.get().map(|clock| clock()) else { return };
        let interval = self.polled_at.replace(Some(now)).map_or(0.0, |before| now - before);
        self.used.update(|used| used + interval.min(max_seconds) * fraction);
    }
}

impl Machine {
    /// Refills the fuel, and halts scripts if their time is up.
    #[cold]
    pub(super) fn poll(&self) {
        let timeout = &self.timeout;
        let fraction = if self.is_watching() { WATCHED_FRACTION } else { 1.0 };
        timeout.count(if timeout.has_host_work.take() { SLOW_SECONDS } else { MAX_POLL_INTERVAL }, fraction);
        self.vm.fuel.set(if timeout.is_slow() { FUEL_WHEN_SLOW } else { FUEL });
        if timeout.used.get() >= f64::from(TIME_LIMIT) {
            self.halt.set(Some(Halt::Timeout));
        }
    }

    /// If this uses up the fuel, the VM polls at its next step.
    #[inline(always)]
    pub(super) fn spend(&self, fuel: i32) {
        self.vm.fuel.update(|left| (left - fuel).max(0));
    }
}

impl Lua {
    /// Resets the time that scripts have used.
    #[inline]
    pub fn start_timeout(&self, clock: Option<Clock>) {
        let timeout = &self.machine.timeout;
        timeout.clock.set(clock);
        timeout.polled_at.set(None);
        timeout.used.set(0.0);
        self.machine.vm.fuel.set(FUEL);
    }

    /// Whether scripts have used up their time since `start_timeout`.
    pub fn is_out_of_time(&self) -> bool {
        self.machine.timeout.used.get() >= f64::from(TIME_LIMIT)
    }

    /// Runs host work that calls no script. Only a small part of its time counts toward the timeout.
    #[inline]
    pub fn without_timeout<T>(&self, work: impl FnOnce() -> T) -> T {
        let timeout = &self.machine.timeout;
        let is_timed = timeout.is_slow();
        if is_timed {
            timeout.count(MAX_POLL_INTERVAL, 1.0);
        }
        let outcome = work();
        if is_timed {
            timeout.count(SLOW_SECONDS, HOST_WORK_FRACTION);
        }
        timeout.has_host_work.set(!is_timed);
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    thread_local! {
        static NOW: Cell<f64> = const { Cell::new(0.0) };
    }

    /// Returns the seconds until a loop is halted, if each iteration takes `script` seconds of Lua and `host` seconds
    /// of host work.
    fn seconds_until_halt(script: f64, host: f64) -> f64 {
        let lua = Lua::new::<()>();
        NOW.set(0.0);
        lua.start_timeout(Some(|| NOW.get()));
        while lua.halted().is_none() {
            NOW.set(NOW.get() + script);
            if host > 0.0 {
                lua.without_timeout(|| NOW.set(NOW.get() + host));
            }
            lua.machine.poll();
        }
        NOW.get().round()
    }

    #[test]
    fn host_work_counts_for_a_tenth_and_long_host_work_or_a_system_sleep_for_less() {
        assert_eq!(seconds_until_halt(0.01, 0.0), 3.0);
        assert_eq!(seconds_until_halt(0.0, 0.01), 29.0);
        assert!(seconds_until_halt(0.0, 10.0) > 2900.0);
        assert_eq!(seconds_until_halt(3600.0, 0.0), 4.0 * 3600.0);
    }
}
