//! Where a tick's time goes. It reads the wall clock, and nothing in the world reads it.

use std::collections::BTreeMap;
use std::time::Instant;

use super::Services;

/// Seconds in all, over so many ticks.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub ticks: u64,
    /// In the order of a tick.
    pub phases: Vec<(String, f64)>,
    /// Dearest first.
    pub behaviors: Vec<(String, f64)>,
}

#[derive(Default)]
pub struct Stopwatch {
    ticks: u64,
    phases: Vec<(&'static str, f64)>,
    /// By the behavior's identity, with its name.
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

    pub fn count_tick(&mut self) {
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.ticks += 1;
        }
    }

    pub fn clock_phase(&mut self, phase: &'static str, began: Instant) {
        let Some(Stopwatch { phases, .. }) = &mut self.stopwatch else { return };
        match phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, seconds)) => *seconds += began.elapsed().as_secs_f64(),
            None => phases.push((phase, began.elapsed().as_secs_f64())),
        }
    }

    pub fn clock_behavior(&mut self, identity: Option<u64>, name: impl FnOnce() -> String, seconds: f64) {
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
