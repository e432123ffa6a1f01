//! The profiler, which measures where a tick's time goes. It reads the host's clock, and the world never reads its
//! results.

use std::collections::BTreeMap;

use super::Services;

/// Total seconds, summed over `ticks` ticks.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub ticks: u64,
    /// In the order of a tick.
    pub phases: Vec<(String, f64)>,
    /// Slowest first.
    pub behaviors: Vec<(String, f64)>,
}

#[derive(Default)]
pub struct Stopwatch {
    ticks: u64,
    phases: Vec<(&'static str, f64)>,
    /// The name and seconds of each behavior, keyed by its identity.
    behaviors: BTreeMap<Option<u64>, (String, f64)>,
}

impl Services {
    pub fn set_profiling(&mut self, on: bool) {
        self.stopwatch = on.then(|| self.stopwatch.take().unwrap_or_default());
    }

    #[inline]
    pub fn is_profiling(&self) -> bool {
        self.stopwatch.is_some()
    }

    /// Returns the current time if the profiler is on.
    #[inline]
    pub fn start_timing(&self) -> Option<f64> {
        self.stopwatch.as_ref().and(self.clock).map(|clock| clock())
    }

    fn seconds_since(&self, began: f64) -> f64 {
        self.start_timing().map_or(0.0, |now| now - began)
    }

    pub fn count_tick(&mut self) {
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.ticks += 1;
        }
    }

    pub fn time_phase(&mut self, phase: &'static str, began: f64) {
        let took = self.seconds_since(began);
        let Some(Stopwatch { phases, .. }) = &mut self.stopwatch else { return };
        match phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, seconds)) => *seconds += took,
            None => phases.push((phase, took)),
        }
    }

    pub fn time_behavior(&mut self, identity: Option<u64>, name: impl FnOnce() -> String, began: f64) {
        let seconds = self.seconds_since(began);
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.behaviors.entry(identity).or_insert_with(|| (name(), 0.0)).1 += seconds;
        }
    }

    pub fn profile(&self) -> Option<Profile> {
        let Stopwatch { ticks, phases, behaviors } = self.stopwatch.as_ref()?;
        let mut behaviors: Vec<_> = behaviors.values().cloned().collect();
        behaviors.sort_by(|a, b| b.1.total_cmp(&a.1));
        let phases = phases.iter().map(|(name, seconds)| (name.to_string(), *seconds)).collect();
        Some(Profile { ticks: *ticks, phases, behaviors })
    }
}
