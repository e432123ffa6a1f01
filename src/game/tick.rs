//! The order of a tick.

use std::time::Instant;

use super::Game;
use crate::content::Changes;
use crate::script::{Host, Lua, Reloaded};
use crate::world::Input;

impl Game {
    /// Runs one tick of this scene. If the scene faults or leaves in it, no more of it is run.
    pub(crate) fn step(&mut self, edit: Option<&Changes>, inputs: &[Input]) -> Reloaded {
        let (mut reloaded, mut notices) = (Reloaded::default(), Vec::new());
        // Entities removed by now are in this tick's "leave" events at the latest.
        let removed = self.host.take_removed();
        self.host.begin(&self.lua);
        self.phase("input and edits", |host, lua| {
            host.world.begin_tick();
            notices = host.world.receive(inputs);
            reloaded = edit.map(|changes| host.reload(lua, changes)).unwrap_or_default();
        });
        self.phase("motions and moves", |host, lua| {
            host.world.run_clock();
            host.advance(lua);
        });
        self.phase("riders", |host, _| host.world.carry_riders(true));
        self.phase("tasks", |host, lua| host.settle(lua, false));
        self.phase("handlers", |host, lua| {
            host.deliver_input(lua, notices);
            host.deliver_happenings(lua);
            host.settle(lua, false);
        });
        self.phase("updates", |host, lua| {
            host.run_updates(lua);
            host.settle(lua, false);
        });
        self.phase("bodies", |host, _| host.world.move_bodies());
        self.phase("overlaps", |host, lua| {
            host.world.find_overlaps();
            host.deliver_happenings(lua);
            host.settle(lua, false);
        });
        self.phase("camera and sprites", |host, lua| {
            host.world.follow_with_camera(if host.world.still { 0.0 } else { host.world.dt });
            host.world.choose_gaits();
            host.settle(lua, true);
        });
        self.host.finish(&self.lua);
        self.host.let_go(removed);
        self.host.profile.iter_mut().for_each(|stopwatch| stopwatch.ticks += 1);
        reloaded
    }

    /// Runs `start`, and what it makes due before the first tick.
    pub(super) fn time_zero(&mut self, start: impl FnOnce(&mut Host, &Lua)) {
        self.host.begin(&self.lua);
        self.phase("", start);
        self.phase("", |host, lua| {
            host.settle(lua, true);
            host.world.follow_with_camera(0.0);
        });
        self.host.finish(&self.lua);
    }

    #[inline]
    fn phase(&mut self, name: &'static str, work: impl FnOnce(&mut Host, &Lua)) {
        self.host.leave_in_test(&self.lua);
        if self.host.exit.is_none() {
            let began = self.host.profile.is_some().then(Instant::now);
            work(&mut self.host, &self.lua);
            self.host.profile.iter_mut().zip(began).for_each(|(stopwatch, began)| stopwatch.add(name, began));
        }
    }
}
