//! The selected entity's past and future, from a second world that is replayed a little beyond the first.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::DVec2;

use super::Playtest;
use super::replay::run_from;
use crate::game::Game;
use crate::take::{Event, Run};
use crate::world::EntityId;

/// Seconds each way.
const REACH: f64 = 3.0;
const SLICE: Duration = Duration::from_millis(6);

pub struct Forecast {
    /// Its place in the spawn order, which a replay keeps.
    serial: u64,
    scene: usize,
    /// With how much input and how many edits it knows of.
    ghost: Option<(Run, usize)>,
    growing: VecDeque<(u64, DVec2)>,
    shown: Vec<(u64, DVec2)>,
}

impl Forecast {
    pub fn start_over(&mut self) {
        self.ghost = None;
    }
}

fn by_serial(game: &Game, serial: u64) -> Option<EntityId> {
    game.world().entities.living().map(|entity| entity.id).find(|id| id.serial() == serial)
}

impl Playtest {
    pub fn select(&mut self, id: Option<EntityId>) {
        let scene = self.run.take.scenes.len();
        self.forecast = id.map(|id| Forecast {
            serial: id.serial(),
            scene,
            ghost: None,
            growing: VecDeque::new(),
            shown: Vec::new(),
        });
    }

    pub fn selected(&self) -> Option<EntityId> {
        by_serial(self.game(), self.forecast.as_ref()?.serial)
    }

    /// Where the selection has been, and where it will be if the input stays as it is.
    pub fn track(&self) -> (Vec<DVec2>, Vec<DVec2>) {
        let (now, places) = (self.run.tick(), self.forecast.iter().flat_map(|forecast| &forecast.shown));
        let part = |wanted: fn(u64, u64) -> bool| {
            places.clone().filter(|(tick, _)| wanted(*tick, now)).map(|(_, place)| *place).collect()
        };
        (part(|tick, now| tick <= now), part(|tick, now| tick >= now))
    }

    pub(super) fn foresee(&mut self) {
        let scenes = self.run.take.scenes.len();
        let Some(mut forecast) = self.forecast.take().filter(|forecast| forecast.scene == scenes) else {
            return;
        };
        let known = self.run.take.scenes[scenes - 1]
            .events
            .iter()
            .filter(|(_, event)| !matches!(event, Event::Hash(_)))
            .count();
        let (ghost, knows) = forecast.ghost.get_or_insert_with(|| {
            forecast.growing.clear();
            (run_from(self, &self.run.take, scenes - 1, false), known)
        });
        let (now, reach, deadline) =
            (self.run.tick(), (REACH * self.game().rate()) as u64, Instant::now() + SLICE);
        let is_done = |ghost: &Run| ghost.tick() >= now + reach || ghost.game.host.exit.is_some();
        while !is_done(ghost) && Instant::now() < deadline {
            ghost.step(None, &[]);
            ghost.game.take_output();
            let place =
                (ghost.tick() + reach >= now).then(|| by_serial(&ghost.game, forecast.serial)).flatten();
            forecast.growing.extend(place.map(|id| (ghost.tick(), ghost.game.world().world_pos(id))));
        }
        forecast.growing.retain(|(tick, _)| tick + reach >= now);
        if is_done(ghost) {
            forecast.shown = forecast.growing.iter().copied().collect();
            if *knows != known {
                forecast.start_over();
            }
        }
        self.forecast = Some(forecast);
    }
}
