//! Where a tick's time goes. It reads the wall clock, and nothing in the world reads it.

use std::collections::BTreeMap;
use std::time::Instant;

use super::Host;
use crate::world::EntityId;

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
    pub ticks: u64,
    phases: Vec<(&'static str, f64)>,
    /// By the behavior's identity, with its name.
    behaviors: BTreeMap<Option<u64>, (String, f64)>,
}

impl Stopwatch {
    pub fn add(&mut self, phase: &'static str, began: Instant) {
        match self.phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, seconds)) => *seconds += began.elapsed().as_secs_f64(),
            None => self.phases.push((phase, began.elapsed().as_secs_f64())),
        }
    }

    pub fn profile(&self) -> Profile {
        let mut behaviors: Vec<_> = self.behaviors.values().cloned().collect();
        behaviors.sort_by(|a, b| b.1.total_cmp(&a.1));
        Profile {
            ticks: self.ticks,
            phases: self.phases.iter().map(|(name, seconds)| (name.to_string(), *seconds)).collect(),
            behaviors,
        }
    }
}

impl Host {
    #[cold]
    pub(super) fn clock_behavior(&mut self, lua: &super::raw::Lua, entity: Option<EntityId>, began: Instant) {
        let seconds = began.elapsed().as_secs_f64();
        lua.scope(|| {
            let runner = entity.and_then(|id| self.actor(id)?.runner.as_ref());
            let behavior = lua.push_maybe(runner, |runner| lua.push_ref(&runner.behavior));
            let name = || {
                let inline = || super::behaviors::part(behavior, "site").text();
                self.modules
                    .file_returning(behavior)
                    .or_else(inline)
                    .unwrap_or("the scene and its cutscenes".to_owned())
            };
            let identity = behavior.plain::<super::behaviors::Behavior>().map(|behavior| behavior.identity);
            if let Some(stopwatch) = &mut self.profile {
                stopwatch.behaviors.entry(identity).or_insert_with(|| (name(), 0.0)).1 += seconds;
            }
        });
    }
}
